// What a process's renderers on one device have in common: an OpenCL context, and the programs
// built in it. A build takes a tenth of a second even from the driver's cache on disk.
#ifndef MJCL_DEVICE_CONTEXT_H_
#define MJCL_DEVICE_CONTEXT_H_

#include <pthread.h>

#include "device/program.h"

typedef struct mjcl_context {
  cl_device_id device_id;
  cl_context handle;
  size_t users;
  pthread_mutex_t programs_lock;
  mjcl_programs programs;  // without kernels, whose arguments threads could not share
  struct mjcl_context* next;
} mjcl_context;

// Any thread may call these. `context` may be NULL.
mjcl_status mjcl_context_join(const mjcl_choice* choice, mjcl_context** context_out,
                              mjcl_error* error);
void mjcl_context_leave(mjcl_context* context);

#endif  // MJCL_DEVICE_CONTEXT_H_
