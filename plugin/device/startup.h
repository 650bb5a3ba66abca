// Keeps the start of OpenCL from harming the process around it.
#ifndef MJCL_DEVICE_STARTUP_H_
#define MJCL_DEVICE_STARTUP_H_

#include <mjcl/mjcl.h>

// Runs `work`, which may load and start drivers, and undoes what they do to signal handlers.
mjcl_status mjcl_startup_run(mjcl_status (*work)(void* context, mjcl_error* error), void* context,
                             mjcl_error* error);

// Fails in a child that was forked after OpenCL started, where any OpenCL call may hang.
mjcl_status mjcl_startup_check_process(mjcl_error* error);

#endif  // MJCL_DEVICE_STARTUP_H_
