// The builds of the kernels that a renderer has needed so far.
#ifndef MJCL_DEVICE_PROGRAM_H_
#define MJCL_DEVICE_PROGRAM_H_

#include "device/device.h"
#include "list.h"

typedef enum mjcl_kernel {
  MJCL_KERNEL_PLACE,
  MJCL_KERNEL_SKIN,
  MJCL_KERNEL_CULL,
  MJCL_KERNEL_DRAW,
  MJCL_KERNEL_UNPROJECT,
  MJCL_KERNEL_EMIT_VERTICES,
  MJCL_KERNEL_COUNT
} mjcl_kernel;

typedef struct mjcl_program {
  uint32_t features;  // mjcl_feature
  uint32_t samples;
  cl_program program;
  cl_kernel kernels[MJCL_KERNEL_COUNT];
} mjcl_program;

typedef MJCL_LIST(mjcl_program) mjcl_programs;

// Builds it on first use. *program_out is valid until the next call.
mjcl_status mjcl_programs_get(mjcl_programs* programs, mjcl_device* device, uint32_t features,
                              uint32_t samples, const mjcl_program** program_out,
                              mjcl_error* error);
void mjcl_programs_release(mjcl_programs* programs);

#endif  // MJCL_DEVICE_PROGRAM_H_
