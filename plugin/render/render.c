// From a batch to frames.
#include "gradient/tape.h"
#include "publish/publisher.h"
#include "render/submission.h"
#include "status.h"

static void list_outputs(const mjcl_renderer* renderer, const mjcl_frames* frames,
                         mjcl_output outputs[MJCL_OUTPUT_COUNT]) {
  const size_t pixels = renderer->pixel_count, words = sizeof(float) * pixels;
#define OUTPUT(name, env_bytes) \
  (mjcl_output){frames->name, env_bytes, frames->on_device.name, frames->on_device.first_env}
  outputs[0] = OUTPUT(rgb, 3 * pixels);
  outputs[1] = OUTPUT(depth, words);
  outputs[2] = OUTPUT(segmentation, 2 * words);
  outputs[3] = OUTPUT(normal, 3 * words);
  outputs[4] = OUTPUT(color, 3 * words);
  outputs[5] = OUTPUT(coverage, words);
  outputs[6] =
      renderer->extra_channels ? OUTPUT(extra, renderer->extra_channels * words) : (mjcl_output){0};
#undef OUTPUT
  outputs[MJCL_OUTPUT_CALIBRATION] = (mjcl_output){
      .host = frames->calibration, .env_bytes = sizeof(mjcl_calibration) * renderer->cameras.count};
}

mjcl_frames mjcl_frames_skip(const mjcl_renderer* renderer, const mjcl_frames* frames,
                             size_t env_count) {
  mjcl_output outputs[MJCL_OUTPUT_COUNT];
  list_outputs(renderer, frames, outputs);
  mjcl_frames moved = *frames;
  moved.rgb = mjcl_output_skip(outputs[0], env_count);
  moved.depth = mjcl_output_skip(outputs[1], env_count);
  moved.segmentation = mjcl_output_skip(outputs[2], env_count);
  moved.normal = mjcl_output_skip(outputs[3], env_count);
  moved.color = mjcl_output_skip(outputs[4], env_count);
  moved.coverage = mjcl_output_skip(outputs[5], env_count);
  moved.extra = mjcl_output_skip(outputs[6], env_count);
  moved.calibration = mjcl_output_skip(outputs[MJCL_OUTPUT_CALIBRATION], env_count);
  moved.diverged = frames->diverged ? frames->diverged + env_count : NULL;
  moved.on_device.first_env += env_count;
  return moved;
}

static mjcl_status check_buffer(const mjcl_renderer* renderer, const mjcl_output* output,
                                size_t env_count, mjcl_error* error) {
  MJCL_REQUIRE(renderer->station_count == 1,
               "frames can stay on the device only where there is one, and the renderer has %u",
               renderer->station_count);
  size_t size_bytes = 0;
  cl_context context = NULL;
  clGetMemObjectInfo(output->buffer, CL_MEM_SIZE, sizeof size_bytes, &size_bytes, NULL);
  clGetMemObjectInfo(output->buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
  MJCL_REQUIRE(context == renderer->device.context,
               "on_device holds a buffer that is not of the renderer's OpenCL context");
  const size_t room = size_bytes / output->env_bytes;
  MJCL_REQUIRE(output->first_env <= room && env_count <= room - output->first_env,
               "on_device holds a buffer with room for %zu environments; it needs %zu", room,
               output->first_env + env_count);
  return MJCL_OK;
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
#define WANTS(name) (frames->name || frames->on_device.name)
  const bool has_color = WANTS(rgb) || WANTS(color) || WANTS(extra);
  recipe->features = has_color ? recipe->features | MJCL_FEATURE_COLOR
                               : recipe->features & ~(uint32_t)MJCL_FEATURE_MIRROR;
  if (WANTS(depth) || WANTS(segmentation) || WANTS(normal) || WANTS(coverage)) {
    recipe->features |= MJCL_FEATURE_GEOMETRY;
  }
  recipe->samples = has_color || WANTS(coverage) ? plan->job.look.samples : 1;
#undef WANTS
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
  for (const mjcl_output* output = pass.outputs; output < pass.outputs + MJCL_OUTPUT_COUNT;
       output++) {
    MJCL_TRY(output->buffer ? check_buffer(renderer, output, batch->env_count, error) : MJCL_OK);
  }
  MJCL_TRY(mjcl_job_plan(renderer, batch, &pass.plan, error));
  plan_outputs(frames, &pass.plan);
  MJCL_TRY(mjcl_job_plan_parts(renderer, batch, &pass.plan, error));
  MJCL_TRY(frames->tape ? mjcl_tape_record(frames->tape, renderer, batch, error) : MJCL_OK);
  if (renderer->publisher &&
      (pass.plan.recipe.features & (MJCL_FEATURE_COLOR | MJCL_FEATURE_GEOMETRY))) {
    mjcl_publisher_begin(renderer, batch, frames, pass.plan.recipe.features);
  }
  const mjcl_status status =
      (frames->no_wait ? mjcl_pass_submit : mjcl_pass_run)(renderer, &pass, batch, error);
  if (!frames->no_wait || status != MJCL_OK) {
    mjcl_publisher_end(renderer, status == MJCL_OK);
  }
  return status;
}
