// Lays out and fills the input buffer for a batch (mjcl_job).
#ifndef MJCL_RENDER_JOB_H_
#define MJCL_RENDER_JOB_H_

#include "render/renderer.h"

typedef struct mjcl_plan {
  mjcl_job job;         // the parts that all chunks share
  mjcl_recipe recipe;   // that the scene and the batch need
  size_t shared_bytes;  // of the input buffer, before the rows of the environments
  size_t row_bytes;     // that an environment adds to it
  // Environments differ in a way that kernels/repeat.cl knows nothing of.
  bool copies_nothing;
} mjcl_plan;

// Checks that `count` extra geoms are given, and that an environment has room for them.
mjcl_status mjcl_job_check_extras(const mjcl_renderer* renderer, const mjcl_geom* extra_geoms,
                                  uint32_t count, mjcl_error* error);

// Checks the batch, and stages what all of its environments share.
mjcl_status mjcl_job_plan(mjcl_renderer* renderer, const mjcl_batch* batch, mjcl_plan* plan_out,
                          mjcl_error* error);

// own_tables.c, for mjcl_job_plan.
mjcl_status mjcl_job_send_own_tables(mjcl_renderer* renderer, const mjcl_batch* batch,
                                     mjcl_plan* plan, mjcl_error* error);
bool mjcl_has_lens(const mjcl_camera* camera);

// Lets each optional part add to a plan whose recipe has the outputs' features and the samples.
mjcl_status mjcl_job_plan_parts(mjcl_renderer* renderer, const mjcl_batch* batch, mjcl_plan* plan,
                                mjcl_error* error);

// Adds a table to the input buffer. *at_out is where it starts, in bytes from the job.
mjcl_status mjcl_plan_add_input(mjcl_renderer* renderer, mjcl_plan* plan, const void* data,
                                size_t size_bytes, uint32_t* at_out, mjcl_error* error);

// Adds room to each environment's block of the scratch buffer. *at_out is a multiple of 64.
mjcl_status mjcl_plan_add_scratch(mjcl_plan* plan, size_t size_bytes, uint32_t* at_out,
                                  mjcl_error* error);

// Stages `count` environments from `first` on, and completes their job. `diverged`, which may be
// NULL, gets their flags. The station must have what the plan has staged on the first one.
mjcl_status mjcl_job_stage(mjcl_station* station, const mjcl_plan* plan, const mjcl_batch* batch,
                           size_t first, size_t count, bool* diverged, mjcl_job* job_out,
                           mjcl_error* error);

#endif  // MJCL_RENDER_JOB_H_
