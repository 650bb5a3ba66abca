// Takes a batch through the kernels, chunk by chunk.
#include "device/startup.h"
#include "render/job.h"
#include "status.h"

enum {
  WORLD_ARGUMENTS = 4,  // WORLD_PARAMETERS in the kernels
  // GPUs allow 65,535 groups along this axis of a grid, and past that PoCL compiles again.
  MAX_CHUNK_PICTURES = 32768,
};

typedef struct {
  void* host;  // NULL if it is not asked for
  size_t env_bytes;
} output;

static void list_outputs(const mjcl_renderer* renderer, const mjcl_frames* frames,
                         output outputs[MJCL_OUTPUT_COUNT]) {
  const size_t pixels = renderer->pixel_count;
  outputs[0] = (output){frames->rgb, 3 * pixels};
  outputs[1] = (output){frames->depth, sizeof(float) * pixels};
  outputs[2] = (output){frames->segmentation, 2 * sizeof(int32_t) * pixels};
  outputs[3] = (output){frames->normal, 3 * sizeof(float) * pixels};
  outputs[4] = (output){frames->color, 3 * sizeof(float) * pixels};
  outputs[5] = (output){frames->coverage, sizeof(float) * pixels};
  outputs[MJCL_OUTPUT_CALIBRATION] =
      (output){frames->calibration, sizeof(mjcl_calibration) * renderer->cameras.count};
}

mjcl_frames mjcl_frames_skip(const mjcl_renderer* renderer, const mjcl_frames* frames,
                             size_t env_count) {
  output outputs[MJCL_OUTPUT_COUNT];
  void* moved[MJCL_OUTPUT_COUNT];
  list_outputs(renderer, frames, outputs);
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    moved[i] = outputs[i].host ? (char*)outputs[i].host + env_count * outputs[i].env_bytes : NULL;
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
  if (renderer->device.choice.info.lanes > 1) {
    width = (width - 1) / MJCL_TILE_WIDTH_PX + 1;
    height = (height - 1) / MJCL_TILE_HEIGHT_PX + 1;
  }
  const size_t runs = (env_count - 1) / mjcl_job_envs_per_item(renderer, env_count) + 1;
  return mjcl_picture_grid(renderer, width, height, runs * renderer->cameras.count);
}

static mjcl_status launch_kernels(mjcl_renderer* renderer, const mjcl_program* program,
                                  const mjcl_job* job, size_t env_count,
                                  const cl_mem outputs[MJCL_OUTPUT_COUNT], mjcl_error* error) {
  mjcl_device* device = &renderer->device;
  const bool is_wide = device->choice.info.lanes > 1;
  cl_mem arguments[WORLD_ARGUMENTS + MJCL_PICTURE_OUTPUTS] = {
      renderer->inputs.memory, renderer->scratch.memory, renderer->assets.mesh_pool.buffer.memory,
      renderer->assets.texture_pool.buffer.memory, outputs[MJCL_OUTPUT_CALIBRATION]};

  const size_t objects =
      (size_t)job->geom_count + job->extra_count + job->camera_count + job->light_count;
  MJCL_TRY(mjcl_device_launch(
      device, program->kernels[MJCL_KERNEL_PLACE], arguments, WORLD_ARGUMENTS + 1,
      (mjcl_grid){{objects, env_count, 1}, {8, is_wide ? 4 : 8, 1}}, error));
  if (!(program->features & (MJCL_FEATURE_COLOR | MJCL_FEATURE_GEOMETRY))) {
    return MJCL_OK;
  }
  if (job->skin_count > 0) {
    const size_t group = is_wide ? 1 : 64;
    MJCL_TRY(mjcl_device_launch(
        device, program->kernels[MJCL_KERNEL_SKIN], arguments, WORLD_ARGUMENTS,
        (mjcl_grid){{job->skin_count * group, env_count, 1}, {group, 1, 1}}, error));
  }
  const size_t sieves = (2 * (size_t)job->camera_count + job->light_count) * job->word_count;
  MJCL_TRY(
      mjcl_device_launch(device, program->kernels[MJCL_KERNEL_CULL], arguments, WORLD_ARGUMENTS,
                         (mjcl_grid){{sieves, env_count, 1}, {1, is_wide ? 4 : 32, 1}}, error));

  for (int i = 0; i < MJCL_PICTURE_OUTPUTS; i++) {
    arguments[WORLD_ARGUMENTS + i] = outputs[i];
  }
  return mjcl_device_launch(device, program->kernels[MJCL_KERNEL_DRAW], arguments,
                            WORLD_ARGUMENTS + MJCL_PICTURE_OUTPUTS, draw_grid(renderer, env_count),
                            error);
}

// The staged environments go to the start of `frames`.
static mjcl_status enqueue_chunk(mjcl_renderer* renderer, const mjcl_program* program,
                                 const mjcl_job* job, size_t env_count, const mjcl_frames* frames,
                                 mjcl_error* error) {
  mjcl_device* device = &renderer->device;
  output outputs[MJCL_OUTPUT_COUNT];
  cl_mem memories[MJCL_OUTPUT_COUNT] = {NULL};
  list_outputs(renderer, frames, outputs);
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    if (outputs[i].host) {
      MJCL_TRY(mjcl_buffer_for_output(device, &renderer->outputs[i], outputs[i].host,
                                      env_count * outputs[i].env_bytes, error));
      memories[i] = renderer->outputs[i].memory;
    }
  }
  MJCL_TRY(mjcl_buffer_reserve(device, &renderer->scratch, env_count * job->env_bytes, error));
  MJCL_TRY(mjcl_buffer_reserve(device, &renderer->inputs, renderer->staging.count, error));
  MJCL_TRY(mjcl_buffer_write(device, &renderer->inputs, 0, renderer->staging.items,
                             renderer->staging.count, error));
  MJCL_TRY(launch_kernels(renderer, program, job, env_count, memories, error));
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    if (outputs[i].host) {
      MJCL_TRY(mjcl_buffer_read(device, &renderer->outputs[i], outputs[i].host,
                                env_count * outputs[i].env_bytes, error));
    }
  }
  return MJCL_OK;
}

static size_t chunk_size(const mjcl_renderer* renderer, const mjcl_plan* plan,
                         const mjcl_frames* frames, size_t env_count) {
  output outputs[MJCL_OUTPUT_COUNT];
  list_outputs(renderer, frames, outputs);
  size_t env_bytes = plan->row_bytes + plan->job.env_bytes;
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    env_bytes += outputs[i].host ? outputs[i].env_bytes : 0;
  }
  size_t most = renderer->device.chunk_bytes / env_bytes;
  if (most > MAX_CHUNK_PICTURES / renderer->cameras.count) {
    most = MAX_CHUNK_PICTURES / renderer->cameras.count;
  }
  // Chunks of equal size, so that the last is not too small to fill the device.
  const size_t chunk_count = most > 0 ? (env_count - 1) / most + 1 : env_count;
  return (env_count - 1) / chunk_count + 1;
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
  MJCL_REQUIRE(renderer->cameras.count > 0,
               "there is no scene; call mjcl_renderer_set_scene first");
  MJCL_TRY(mjcl_startup_check_process(error));
  if (batch->env_count == 0) {
    return MJCL_OK;
  }
  mjcl_plan plan;
  const mjcl_program* program = NULL;
  MJCL_TRY(mjcl_job_plan(renderer, batch, &plan, error));
  MJCL_TRY(find_program(renderer, &plan, frames, &program, error));

  const size_t step = chunk_size(renderer, &plan, frames, batch->env_count);
  for (size_t first = 0; first < batch->env_count; first += step) {
    const size_t count = batch->env_count - first < step ? batch->env_count - first : step;
    const mjcl_frames part = mjcl_frames_skip(renderer, frames, first);
    MJCL_TRY(mjcl_job_stage(renderer, &plan, batch, first, count, part.diverged, error));
    const mjcl_status status = mjcl_device_finish(
        &renderer->device, enqueue_chunk(renderer, program, &plan.job, count, &part, error), error);
    for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
      mjcl_buffer_return(&renderer->outputs[i]);
    }
    MJCL_TRY(status);
  }
  return MJCL_OK;
}
