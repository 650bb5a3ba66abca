#include "device/context.h"

#include <stdlib.h>

#include "device/gemm.h"
#include "status.h"

static pthread_mutex_t contexts_lock = PTHREAD_MUTEX_INITIALIZER;
static mjcl_context* contexts;

// The link that leads to the device's context, or the one at the end. Hold the lock.
static mjcl_context** link_to(cl_device_id device_id) {
  mjcl_context** link = &contexts;
  while (*link && (*link)->device_id != device_id) {
    link = &(*link)->next;
  }
  return link;
}

static mjcl_status create(const mjcl_choice* choice, mjcl_context** context_out,
                          mjcl_error* error) {
  cl_int code;
  cl_context handle = clCreateContext(NULL, 1, &choice->id, NULL, NULL, &code);
  MJCL_TRY(mjcl_device_check(code, "clCreateContext", error));
  *context_out = malloc(sizeof **context_out);
  if (!*context_out) {
    clReleaseContext(handle);
    return MJCL_NO_MEMORY("an OpenCL context");
  }
  // A CPU's context has the process as a user, and so stays. A GPU's goes with its last renderer,
  // because it holds memory that a learner needs, and a fault in a kernel ruins it for good.
  **context_out = (mjcl_context){.device_id = choice->id,
                                 .handle = handle,
                                 .users = choice->info.kind == MJCL_DEVICE_CPU,
                                 .programs_lock = PTHREAD_MUTEX_INITIALIZER};
  return MJCL_OK;
}

mjcl_status mjcl_context_join(const mjcl_choice* choice, mjcl_context** context_out,
                              mjcl_error* error) {
  pthread_mutex_lock(&contexts_lock);
  mjcl_context** link = link_to(choice->id);
  const mjcl_status status = *link ? MJCL_OK : create(choice, link, error);
  *context_out = *link;
  if (*link) {
    (*link)->users++;
  }
  pthread_mutex_unlock(&contexts_lock);
  return status;
}

void mjcl_context_leave(mjcl_context* context) {
  if (!context) {
    return;
  }
  pthread_mutex_lock(&contexts_lock);
  const bool is_last = --context->users == 0;
  if (is_last) {
    *link_to(context->device_id) = context->next;
  }
  pthread_mutex_unlock(&contexts_lock);
  if (is_last) {
    mjcl_gemm_forget();
    mjcl_programs_release(&context->programs);
    clReleaseContext(context->handle);
    free(context);
  }
}
