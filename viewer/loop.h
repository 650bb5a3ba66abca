// Decides when to look at the run, when to paint and when to draw.
#ifndef MJCL_VIEWER_LOOP_H_
#define MJCL_VIEWER_LOOP_H_

#include <signal.h>

#include "window.h"

// Returns when the window is closed, or once *must_stop is set.
mjcl_status loop_run(viewer* v, GLFWwindow* window, painter* p,
                     const volatile sig_atomic_t* must_stop, mjcl_error* error);

#endif  // MJCL_VIEWER_LOOP_H_
