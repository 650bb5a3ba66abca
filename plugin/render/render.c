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
  return (mjcl_frames){
      moved[0], moved[1], moved[2], moved[3],
      moved[4], moved[5], moved[6], frames->diverged ? frames->diverged + env_count : NULL};
}

static mjcl_grid draw_grid(const mjcl_renderer* renderer, size_t env_count) {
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
  const size_t runs = (env_count - 1) / mjcl_job_envs_per_item(renderer, env_count) + 1;
  return mjcl_picture_grid(renderer, width, height, runs * renderer->cameras.count);
}

static mjcl_status launch_kernels(const mjcl_chunk* chunk, mjcl_error* error) {
  MJCL_TRY(mjcl_chunk_place(chunk, chunk->outputs[MJCL_OUTPUT_CALIBRATION], error));
  if (!(chunk->program->features & (MJCL_FEATURE_COLOR | MJCL_FEATURE_GEOMETRY))) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_chunk_skin(chunk, error));
  const mjcl_job* job = chunk->job;
  const size_t sieves = (2 * (size_t)job->camera_count + job->light_count) * job->word_count;
  const mjcl_grid cull_grid = {{sieves, chunk->env_count, 1},
                               {1, mjcl_is_wide(chunk->renderer) ? 4 : 32, 1}};
  MJCL_TRY(mjcl_chunk_launch(chunk, MJCL_KERNEL_CULL, NULL, 0, cull_grid, error));
  return mjcl_chunk_launch(chunk, MJCL_KERNEL_DRAW, chunk->outputs, MJCL_PICTURE_OUTPUTS,
                           draw_grid(chunk->renderer, chunk->env_count), error);
}

static mjcl_status find_program(mjcl_renderer* renderer, const mjcl_plan* plan,
                                const mjcl_frames* frames, const mjcl_program** program_out,
                                mjcl_error* error) {
  const bool has_color = frames->rgb || frames->color;
  uint32_t features = has_color ? plan->features | MJCL_FEATURE_COLOR
                                : plan->features & ~(uint32_t)MJCL_FEATURE_MIRROR;
  if (frames->depth || frames->segmentation || frames->normal || frames->coverage) {
    features |= MJCL_FEATURE_GEOMETRY;
  }
  const uint32_t samples = has_color || frames->coverage ? renderer->look.samples : 1;
  return mjcl_programs_get(&renderer->programs, &renderer->device, features, samples, program_out,
                           error);
}

mjcl_status mjcl_render(mjcl_renderer* renderer, const mjcl_batch* batch, const mjcl_frames* frames,
                        mjcl_error* error) {
  MJCL_REQUIRE(renderer && batch && frames, "the renderer, the batch or the frames are NULL");
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  if (batch->env_count == 0) {
    return MJCL_OK;
  }
  mjcl_pass pass = {.diverged = frames->diverged, .launch = launch_kernels};
  list_outputs(renderer, frames, pass.outputs);
  MJCL_TRY(mjcl_job_plan(renderer, batch, &pass.plan, error));
  MJCL_TRY(find_program(renderer, &pass.plan, frames, &pass.program, error));
  return mjcl_pass_run(renderer, &pass, batch, error);
}
