// Takes a batch through some of the kernels, chunk by chunk.
#ifndef MJCL_RENDER_PASS_H_
#define MJCL_RENDER_PASS_H_

#include "render/job.h"

typedef struct mjcl_output {
  void* host;  // may be NULL
  size_t env_bytes;
  cl_mem buffer;  // beside or in place of `host`; the batch starts at its environment `first_env`
  size_t first_env;
} mjcl_output;

// Environments whose inputs are on a device.
typedef struct mjcl_chunk {
  mjcl_renderer* renderer;
  mjcl_station* station;
  mjcl_program* program;
  mjcl_program* placing;  // see MJCL_FEATURE_PLACING
  const mjcl_job* job;
  size_t first;  // in the batch
  size_t env_count;
  void* context;                      // the pass's
  cl_mem outputs[MJCL_OUTPUT_COUNT];  // in the order of the pass's
} mjcl_chunk;

typedef struct mjcl_pass {
  mjcl_plan plan;
  mjcl_output outputs[MJCL_OUTPUT_COUNT];
  bool* diverged;  // may be NULL
  mjcl_status (*launch)(const mjcl_chunk* chunk, mjcl_error* error);
  void* context;
  size_t other_env_bytes;  // that `launch` needs on the device, for the size of chunks
  bool uses_all_devices;   // else only the first
} mjcl_pass;

// Builds the plan's program, and returns when the outputs are complete. The batch must not be
// empty.
mjcl_status mjcl_pass_run(mjcl_renderer* renderer, const mjcl_pass* pass, const mjcl_batch* batch,
                          mjcl_error* error);

// The output's memory from environment `env` on, or NULL.
void* mjcl_output_skip(mjcl_output output, size_t env);

// Launches a kernel that takes WORLD_PARAMETERS and then `own`, which are at most 16.
mjcl_status mjcl_chunk_launch(const mjcl_chunk* chunk, const char* kernel, const cl_mem* own,
                              uint32_t own_count, mjcl_grid grid, mjcl_error* error);

// These two make the instances. `calibration` may be NULL.
mjcl_status mjcl_chunk_place(const mjcl_chunk* chunk, cl_mem calibration, mjcl_error* error);
mjcl_status mjcl_chunk_skin(const mjcl_chunk* chunk, mjcl_error* error);

// All that rays need after those: the sieves, and the work of the optional parts.
mjcl_status mjcl_chunk_cull(const mjcl_chunk* chunk, mjcl_error* error);

#endif  // MJCL_RENDER_PASS_H_
