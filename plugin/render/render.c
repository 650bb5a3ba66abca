// From a batch to frames.
#include "render/pass.h"
#include "status.h"

static void list_outputs(const mjcl_renderer* renderer, const mjcl_frames* frames,
                         mjcl_output outputs[MJCL_OUTPUT_COUNT]) {
  const size_t pixels = renderer->pixel_count;
  outputs[0] = (mjcl_output){frames->rgb, 3 * pixels};
  outputs[1] = (mjcl_output){frames->depth, sizeof(float) * pixels};
  outputs[2] = (mjcl_output){frames->segmentation, 2 * sizeof(int32_t) * pixels};
  outputs[3] = (mjcl_output){frames->normal, 3 * sizeof(float) * pixels};
  outputs[4] = (mjcl_output){frames->color, 3 * sizeof(float) * pixels};
  outputs[5] = (mjcl_output){frames->coverage, sizeof(float) * pixels};
  outputs[6] = (mjcl_output){renderer->extra_channels ? frames->extra : NULL,
                             renderer->extra_channels * sizeof(float) * pixels};
  outputs[MJCL_OUTPUT_CALIBRATION] =
      (mjcl_output){frames->calibration, sizeof(mjcl_calibration) * renderer->cameras.count};
}

mjcl_frames mjcl_frames_skip(const mjcl_renderer* renderer, const mjcl_frames* frames,
                             size_t env_count) {
  mjcl_output outputs[MJCL_OUTPUT_COUNT];
  void* moved[MJCL_OUTPUT_COUNT];
  list_outputs(renderer, frames, outputs);
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    moved[i] = mjcl_output_skip(outputs[i], env_count);
  }
  return (mjcl_frames){moved[0],
                       moved[1],
                       moved[2],
                       moved[3],
                       moved[4],
                       moved[5],
                       moved[MJCL_OUTPUT_CALIBRATION],
                       frames->diverged ? frames->diverged + env_count : NULL,
                       moved[6]};
}

static mjcl_grid draw_grid(const mjcl_renderer* renderer, const mjcl_job* job) {
  size_t width = 1, height = 1;
  for (size_t i = 0; i < renderer->cameras.count; i++) {
    const mjcl_camera* camera = &renderer->cameras.items[i];
    width = camera->width_px > width ? camera->width_px : width;
    height = camera->height_px > height ? camera->height_px : height;
  }
  if (mjcl_is_wide(renderer)) {
    width = (width - 1) / MJCL_TILE_WIDTH_PX + 1;
    height = (height - 1) / MJCL_TILE_HEIGHT_PX + 1;
  }
  const size_t runs = (job->env_count - 1) / job->envs_per_item + 1;
  return mjcl_picture_grid(renderer, width, height, runs * renderer->cameras.count);
}

static mjcl_status launch_kernels(const mjcl_chunk* chunk, mjcl_error* error) {
  MJCL_TRY(mjcl_chunk_place(chunk, chunk->outputs[MJCL_OUTPUT_CALIBRATION], error));
  if (!(chunk->program->features & (MJCL_FEATURE_COLOR | MJCL_FEATURE_GEOMETRY))) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_chunk_skin(chunk, error));
  MJCL_TRY(mjcl_chunk_cull(chunk, error));
  return mjcl_chunk_launch(chunk, "draw", chunk->outputs, MJCL_PICTURE_OUTPUTS,
                           draw_grid(chunk->renderer, chunk->job), error);
}

static void plan_outputs(const mjcl_frames* frames, mjcl_plan* plan) {
  mjcl_recipe* recipe = &plan->recipe;
  const bool has_color = frames->rgb || frames->color || frames->extra;
  recipe->features = has_color ? recipe->features | MJCL_FEATURE_COLOR
                               : recipe->features & ~(uint32_t)MJCL_FEATURE_MIRROR;
  if (frames->depth || frames->segmentation || frames->normal || frames->coverage) {
    recipe->features |= MJCL_FEATURE_GEOMETRY;
  }
  recipe->samples = has_color || frames->coverage ? plan->job.look.samples : 1;
}

mjcl_status mjcl_render(mjcl_renderer* renderer, const mjcl_batch* batch, const mjcl_frames* frames,
                        mjcl_error* error) {
  MJCL_REQUIRE(renderer && batch && frames, "the renderer, the batch or the frames are NULL");
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  if (batch->env_count == 0) {
    return MJCL_OK;
  }
  mjcl_pass pass = {
      .diverged = frames->diverged, .launch = launch_kernels, .uses_all_devices = true};
  list_outputs(renderer, frames, pass.outputs);
  MJCL_TRY(mjcl_job_plan(renderer, batch, &pass.plan, error));
  plan_outputs(frames, &pass.plan);
  MJCL_TRY(mjcl_job_plan_parts(renderer, batch, &pass.plan, error));
  return mjcl_pass_run(renderer, &pass, batch, error);
}
