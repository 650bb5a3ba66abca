// Listing OpenCL devices and choosing one.
#ifndef MJCL_DEVICE_CHOICE_H_
#define MJCL_DEVICE_CHOICE_H_

#include <CL/cl.h>

#include <mjcl/mjcl.h>

typedef struct mjcl_choice {
  cl_device_id id;
  mjcl_device_info info;
  uint64_t max_buffer_bytes;
  double speed;  // a rough rank
} mjcl_choice;

// Call it inside mjcl_startup_run.
mjcl_status mjcl_choose_device(const mjcl_device_desc* desc, mjcl_choice* choice_out,
                               mjcl_error* error);

#endif  // MJCL_DEVICE_CHOICE_H_
