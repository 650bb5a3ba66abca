// The builds of the kernels that a renderer has needed so far.
#ifndef MJCL_DEVICE_PROGRAM_H_
#define MJCL_DEVICE_PROGRAM_H_

#include "device/device.h"
#include "kernels/layout.h"
#include "list.h"

// All that tells one build from another.
typedef struct mjcl_recipe {
  uint32_t features;  // MJCL_FEATURE_*
  uint32_t samples;
  // Each part may put text before the kernels' source, and the caller's own code after it.
  const char* defines[MJCL_PART_COUNT];
  const char* sources[MJCL_PART_COUNT];
} mjcl_recipe;

typedef struct mjcl_named_kernel {
  const char* name;
  cl_kernel kernel;
} mjcl_named_kernel;

typedef struct mjcl_program {
  uint32_t features;
  uint32_t samples;
  uint32_t lanes;
  char* defines;  // those of the recipe, joined
  char* sources;
  cl_program program;
  MJCL_LIST(mjcl_named_kernel) kernels;
} mjcl_program;

typedef MJCL_LIST(mjcl_program) mjcl_programs;

// Builds it unless some renderer already has. *program_out is valid until the next call. A fault in
// the recipe's sources is MJCL_ERROR_ARGUMENT, with the compiler's log.
mjcl_status mjcl_programs_get(mjcl_programs* programs, mjcl_device* device,
                              const mjcl_recipe* recipe, mjcl_program** program_out,
                              mjcl_error* error);
void mjcl_programs_release(mjcl_programs* programs);

// `name` must outlive the program.
mjcl_status mjcl_program_kernel(mjcl_program* program, const char* name, cl_kernel* kernel_out,
                                mjcl_error* error);

#endif  // MJCL_DEVICE_PROGRAM_H_
