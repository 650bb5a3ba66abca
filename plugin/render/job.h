// Lays out and fills the input buffer for a batch (mjcl_job).
#ifndef MJCL_RENDER_JOB_H_
#define MJCL_RENDER_JOB_H_

#include "render/renderer.h"

typedef struct mjcl_plan {
  mjcl_job job;         // the parts that all chunks share
  uint32_t features;    // that the scene and the batch need
  size_t shared_bytes;  // of the input buffer, before the rows of the environments
  size_t row_bytes;     // that an environment adds to it
} mjcl_plan;

// Checks that `count` extra geoms are given, and that an environment has room for them.
mjcl_status mjcl_job_check_extras(const mjcl_renderer* renderer, const mjcl_geom* extra_geoms,
                                  uint32_t count, mjcl_error* error);

// Checks the batch, and stages what all of its environments share.
mjcl_status mjcl_job_plan(mjcl_renderer* renderer, const mjcl_batch* batch, mjcl_plan* plan_out,
                          mjcl_error* error);

// How many environments one work item draws its tile of, in a chunk of `env_count`.
uint32_t mjcl_job_envs_per_item(const mjcl_renderer* renderer, size_t env_count);

// Stages `count` environments from `first` on. `diverged`, which may be NULL, gets their flags.
mjcl_status mjcl_job_stage(mjcl_renderer* renderer, const mjcl_plan* plan, const mjcl_batch* batch,
                           size_t first, size_t count, bool* diverged, mjcl_error* error);

#endif  // MJCL_RENDER_JOB_H_
