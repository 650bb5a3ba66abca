#include "render/pass.h"

#include "status.h"

enum {
  WORLD_ARGUMENTS = 4,  // WORLD_PARAMETERS in the kernels
  // GPUs allow 65,535 groups along this axis of a grid, and past that PoCL compiles again.
  MAX_CHUNK_PICTURES = 32768,
};

void* mjcl_output_skip(mjcl_output output, size_t env) {
  return output.host ? (char*)output.host + env * output.env_bytes : NULL;
}

mjcl_status mjcl_chunk_launch(const mjcl_chunk* chunk, mjcl_kernel kernel, const cl_mem* own,
                              uint32_t own_count, mjcl_grid grid, mjcl_error* error) {
  mjcl_renderer* renderer = chunk->renderer;
  cl_mem arguments[WORLD_ARGUMENTS + MJCL_OUTPUT_COUNT] = {
      renderer->inputs.memory, renderer->scratch.memory, renderer->assets.mesh_pool.buffer.memory,
      renderer->assets.texture_pool.buffer.memory};
  for (uint32_t i = 0; i < own_count; i++) {
    arguments[WORLD_ARGUMENTS + i] = own[i];
  }
  return mjcl_device_launch(&renderer->device, chunk->program->kernels[kernel], arguments,
                            WORLD_ARGUMENTS + own_count, grid, error);
}

mjcl_status mjcl_chunk_place(const mjcl_chunk* chunk, cl_mem calibration, mjcl_error* error) {
  const mjcl_job* job = chunk->job;
  const size_t objects =
      (size_t)job->geom_count + job->extra_count + job->camera_count + job->light_count;
  const mjcl_grid grid = {{objects, chunk->env_count, 1},
                          {8, mjcl_is_wide(chunk->renderer) ? 4 : 8, 1}};
  return mjcl_chunk_launch(chunk, MJCL_KERNEL_PLACE, &calibration, 1, grid, error);
}

mjcl_status mjcl_chunk_skin(const mjcl_chunk* chunk, mjcl_error* error) {
  if (chunk->job->skin_count == 0) {
    return MJCL_OK;
  }
  const size_t group = mjcl_is_wide(chunk->renderer) ? 1 : 64;
  const mjcl_grid grid = {{chunk->job->skin_count * group, chunk->env_count, 1}, {group, 1, 1}};
  return mjcl_chunk_launch(chunk, MJCL_KERNEL_SKIN, NULL, 0, grid, error);
}

// For the staged environments, which are `count` from `first` on.
static mjcl_status enqueue_chunk(mjcl_renderer* renderer, const mjcl_pass* pass, size_t first,
                                 size_t count, mjcl_error* error) {
  mjcl_device* device = &renderer->device;
  const mjcl_output* outputs = pass->outputs;
  mjcl_chunk chunk = {renderer, pass->program, &pass->plan.job, count, {NULL}};
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    if (outputs[i].host) {
      MJCL_TRY(mjcl_buffer_for_output(device, &renderer->outputs[i],
                                      mjcl_output_skip(outputs[i], first),
                                      count * outputs[i].env_bytes, error));
      chunk.outputs[i] = renderer->outputs[i].memory;
    }
  }
  MJCL_TRY(mjcl_buffer_reserve(device, &renderer->scratch, count * chunk.job->env_bytes, error));
  MJCL_TRY(mjcl_buffer_reserve(device, &renderer->inputs, renderer->staging.count, error));
  MJCL_TRY(mjcl_buffer_write(device, &renderer->inputs, 0, renderer->staging.items,
                             renderer->staging.count, error));
  MJCL_TRY(pass->launch(&chunk, error));
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    if (outputs[i].host) {
      MJCL_TRY(mjcl_buffer_read(device, &renderer->outputs[i], mjcl_output_skip(outputs[i], first),
                                count * outputs[i].env_bytes, error));
    }
  }
  return MJCL_OK;
}

static size_t chunk_size(const mjcl_renderer* renderer, const mjcl_pass* pass, size_t env_count) {
  size_t env_bytes = pass->plan.row_bytes + pass->plan.job.env_bytes;
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    env_bytes += pass->outputs[i].host ? pass->outputs[i].env_bytes : 0;
  }
  size_t most = renderer->device.chunk_bytes / env_bytes;
  if (most > MAX_CHUNK_PICTURES / renderer->cameras.count) {
    most = MAX_CHUNK_PICTURES / renderer->cameras.count;
  }
  // Chunks of equal size, so that the last is not too small to fill the device.
  const size_t chunk_count = most > 0 ? (env_count - 1) / most + 1 : env_count;
  return (env_count - 1) / chunk_count + 1;
}

mjcl_status mjcl_pass_run(mjcl_renderer* renderer, const mjcl_pass* pass, const mjcl_batch* batch,
                          mjcl_error* error) {
  const size_t step = chunk_size(renderer, pass, batch->env_count);
  for (size_t first = 0; first < batch->env_count; first += step) {
    const size_t count = batch->env_count - first < step ? batch->env_count - first : step;
    bool* diverged = pass->diverged ? pass->diverged + first : NULL;
    MJCL_TRY(mjcl_job_stage(renderer, &pass->plan, batch, first, count, diverged, error));
    const mjcl_status status = mjcl_device_finish(
        &renderer->device, enqueue_chunk(renderer, pass, first, count, error), error);
    for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
      mjcl_buffer_return(&renderer->outputs[i]);
    }
    MJCL_TRY(status);
  }
  return MJCL_OK;
}
