// Lets Ctrl-C end a call between two launches: see mjcl_watch_sigint.
#ifndef MJCL_DEVICE_INTERRUPT_H_
#define MJCL_DEVICE_INTERRUPT_H_

#include <mjcl/mjcl.h>

// Fails once SIGINT has come, on a thread that heeds it.
mjcl_status mjcl_interrupt_check(mjcl_error* error);

// A thread that works for another takes this over from it.
bool mjcl_interrupt_is_heeded(void);
void mjcl_interrupt_heed(bool is_heeded);

#endif  // MJCL_DEVICE_INTERRUPT_H_
