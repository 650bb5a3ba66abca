#include "device/program.h"

#include <stdio.h>
#include <stdlib.h>

#include "status.h"

// kernels/program.cl with all that it includes; the build generates it.
extern const char mjcl_kernel_source[];

static const char* const kernel_names[MJCL_KERNEL_COUNT] = {"place", "skin",      "cull",
                                                            "draw",  "unproject", "emit_vertices"};

static void release(mjcl_program* program) {
  for (int i = 0; i < MJCL_KERNEL_COUNT; i++) {
    if (program->kernels[i]) {
      clReleaseKernel(program->kernels[i]);
    }
  }
  if (program->program) {
    clReleaseProgram(program->program);
  }
}

static mjcl_status fail_with_log(const mjcl_device* device, cl_program program, cl_int code,
                                 mjcl_error* error) {
  size_t size = 0;
  clGetProgramBuildInfo(program, device->choice.id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* log = calloc(size + 1, 1);
  if (log) {
    clGetProgramBuildInfo(program, device->choice.id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  }
  mjcl_fail(error, MJCL_ERROR_DEVICE, "clBuildProgram failed on %s with OpenCL error %d:\n%s",
            device->choice.info.name, code, log ? log : "");
  free(log);
  return MJCL_ERROR_DEVICE;
}

static mjcl_status build(mjcl_program* program, const mjcl_device* device, mjcl_error* error) {
  const char* source = mjcl_kernel_source;
  cl_int code;
  program->program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
  MJCL_TRY(mjcl_device_check(code, "clCreateProgramWithSource", error));

  // No fast maths: every build must round alike, or the features in use would show in the bytes.
  // -w, because PoCL prints notes on wide vectors to stderr.
  char options[160];
  (void)snprintf(
      options, sizeof options,
      "-cl-std=CL1.2 -w -cl-denorms-are-zero -DMJCL_LANES=%u -DMJCL_SAMPLES=%u -DMJCL_FEATURES=%u",
      device->choice.info.lanes, program->samples, program->features);
  code = clBuildProgram(program->program, 1, &device->choice.id, options, NULL, NULL);
  if (code != CL_SUCCESS) {
    return fail_with_log(device, program->program, code, error);
  }
  for (int i = 0; i < MJCL_KERNEL_COUNT; i++) {
    program->kernels[i] = clCreateKernel(program->program, kernel_names[i], &code);
    MJCL_TRY(mjcl_device_check(code, "clCreateKernel", error));
  }
  return MJCL_OK;
}

mjcl_status mjcl_programs_get(mjcl_programs* programs, mjcl_device* device, uint32_t features,
                              uint32_t samples, const mjcl_program** program_out,
                              mjcl_error* error) {
  for (size_t i = 0; i < programs->count; i++) {
    if (programs->items[i].features == features && programs->items[i].samples == samples) {
      *program_out = &programs->items[i];
      return MJCL_OK;
    }
  }
  mjcl_program* program = MJCL_LIST_ADD(programs);
  if (!program) {
    return MJCL_NO_MEMORY("a program");
  }
  program->features = features;
  program->samples = samples;
  const mjcl_status status = build(program, device, error);
  if (status != MJCL_OK) {
    release(program);
    programs->count--;
  }
  *program_out = program;
  return status;
}

void mjcl_programs_release(mjcl_programs* programs) {
  for (size_t i = 0; i < programs->count; i++) {
    release(&programs->items[i]);
  }
  free(programs->items);
}
