#include "render/pass.h"

#include "status.h"

enum {
  WORLD_ARGUMENTS = 4,  // WORLD_PARAMETERS in the kernels
  MAX_OWN_ARGUMENTS = 16,
  // GPUs allow 65,535 groups along this axis of a grid, and past that PoCL compiles again.
  MAX_CHUNK_PICTURES = 32768,
};

void* mjcl_output_skip(mjcl_output output, size_t env) {
  return output.host ? (char*)output.host + env * output.env_bytes : NULL;
}

mjcl_status mjcl_chunk_launch(const mjcl_chunk* chunk, const char* kernel, const cl_mem* own,
                              uint32_t own_count, mjcl_grid grid, mjcl_error* error) {
  mjcl_station* station = chunk->station;
  mjcl_assets* assets = &chunk->renderer->assets;
  cl_mem arguments[WORLD_ARGUMENTS + MAX_OWN_ARGUMENTS] = {
      station->inputs.memory, station->scratch.memory,
      mjcl_pool_buffer(&assets->mesh_pool, station->device)->memory,
      mjcl_pool_buffer(&assets->texture_pool, station->device)->memory};
  for (uint32_t i = 0; i < own_count; i++) {
    arguments[WORLD_ARGUMENTS + i] = own[i];
  }
  cl_kernel found = NULL;
  MJCL_TRY(mjcl_program_kernel(chunk->program, kernel, &found, error));
  return mjcl_device_launch(station->device, found, arguments, WORLD_ARGUMENTS + own_count, grid,
                            error);
}

mjcl_status mjcl_chunk_place(const mjcl_chunk* chunk, cl_mem calibration, mjcl_error* error) {
  const mjcl_job* job = chunk->job;
  const size_t objects =
      (size_t)job->geom_count + job->extra_count + job->camera_count + job->light_count;
  const mjcl_grid grid = {{objects, chunk->env_count, 1},
                          {8, mjcl_is_wide(chunk->renderer) ? 4 : 8, 1}};
  return mjcl_chunk_launch(chunk, "place", &calibration, 1, grid, error);
}

mjcl_status mjcl_chunk_skin(const mjcl_chunk* chunk, mjcl_error* error) {
  if (chunk->job->skin_count == 0) {
    return MJCL_OK;
  }
  const size_t group = mjcl_is_wide(chunk->renderer) ? 1 : 64;
  const mjcl_grid grid = {{chunk->job->skin_count * group, chunk->env_count, 1}, {group, 1, 1}};
  return mjcl_chunk_launch(chunk, "skin", NULL, 0, grid, error);
}

static mjcl_status run_hooks(const mjcl_chunk* chunk, bool is_culled, mjcl_error* error) {
  const mjcl_part* parts = chunk->renderer->parts;
  for (const mjcl_part* part = parts; part < parts + MJCL_PART_COUNT; part++) {
    mjcl_chunk_hook* hook = !part->hooks ? NULL
                            : is_culled  ? part->hooks->before_draw
                                         : part->hooks->before_cull;
    MJCL_TRY(hook ? hook(part->state, chunk, error) : MJCL_OK);
  }
  return MJCL_OK;
}

mjcl_status mjcl_chunk_cull(const mjcl_chunk* chunk, mjcl_error* error) {
  const mjcl_job* job = chunk->job;
  const size_t sieves = (2 * (size_t)job->camera_count + job->light_count) * job->word_count;
  const mjcl_grid grid = {{sieves, chunk->env_count, 1},
                          {1, mjcl_is_wide(chunk->renderer) ? 4 : 32, 1}};
  MJCL_TRY(run_hooks(chunk, false, error));
  MJCL_TRY(mjcl_chunk_launch(chunk, "cull", NULL, 0, grid, error));
  return run_hooks(chunk, true, error);
}

// For the staged environments.
static mjcl_status enqueue_chunk(mjcl_chunk chunk, const mjcl_pass* pass, mjcl_error* error) {
  mjcl_station* station = chunk.station;
  mjcl_device* device = station->device;
  const mjcl_output* outputs = pass->outputs;
  const size_t first = chunk.first, count = chunk.env_count;
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    if (outputs[i].host) {
      MJCL_TRY(mjcl_buffer_for_output(device, &station->outputs[i],
                                      mjcl_output_skip(outputs[i], first),
                                      count * outputs[i].env_bytes, error));
      chunk.outputs[i] = station->outputs[i].memory;
    }
  }
  MJCL_TRY(mjcl_buffer_reserve(device, &station->scratch, count * chunk.job->env_bytes, error));
  MJCL_TRY(mjcl_buffer_reserve(device, &station->inputs, station->staging.count, error));
  MJCL_TRY(mjcl_buffer_write(device, &station->inputs, 0, station->staging.items,
                             station->staging.count, error));
  MJCL_TRY(pass->launch(&chunk, error));
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    if (outputs[i].host) {
      MJCL_TRY(mjcl_buffer_read(device, &station->outputs[i], mjcl_output_skip(outputs[i], first),
                                count * outputs[i].env_bytes, error));
    }
  }
  return MJCL_OK;
}

static size_t chunk_size(const mjcl_device* device, const mjcl_pass* pass, size_t env_count) {
  size_t env_bytes = pass->plan.row_bytes + pass->plan.job.env_bytes + pass->other_env_bytes;
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    env_bytes += pass->outputs[i].host ? pass->outputs[i].env_bytes : 0;
  }
  size_t most = device->chunk_bytes / env_bytes;
  if (most > MAX_CHUNK_PICTURES / pass->plan.job.camera_count) {
    most = MAX_CHUNK_PICTURES / pass->plan.job.camera_count;
  }
  // Chunks of equal size, so that the last is not too small to fill the device.
  const size_t chunk_count = most > 0 ? (env_count - 1) / most + 1 : env_count;
  return (env_count - 1) / chunk_count + 1;
}

// Takes the environments from `first` up to `end` through one device.
static mjcl_status run_share(mjcl_renderer* renderer, mjcl_station* station, const mjcl_pass* pass,
                             const mjcl_batch* batch, size_t first, size_t end, mjcl_error* error) {
  mjcl_job job;
  mjcl_chunk chunk = {
      .renderer = renderer, .station = station, .job = &job, .context = pass->context};
  MJCL_TRY(mjcl_programs_get(&station->programs, station->device, &pass->plan.recipe,
                             &chunk.program, error));
  const size_t step = chunk_size(station->device, pass, end - first);
  for (chunk.first = first; chunk.first < end; chunk.first += step) {
    chunk.env_count = end - chunk.first < step ? end - chunk.first : step;
    bool* diverged = pass->diverged ? pass->diverged + chunk.first : NULL;
    MJCL_TRY(mjcl_job_stage(station, &pass->plan, batch, chunk.first, chunk.env_count, diverged,
                            &job, error));
    const mjcl_status status =
        mjcl_device_finish(station->device, enqueue_chunk(chunk, pass, error), error);
    for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
      mjcl_buffer_return(&station->outputs[i]);
    }
    MJCL_TRY(status);
  }
  return MJCL_OK;
}

mjcl_status mjcl_pass_run(mjcl_renderer* renderer, const mjcl_pass* pass, const mjcl_batch* batch,
                          mjcl_error* error) {
  return run_share(renderer, renderer->stations, pass, batch, 0, batch->env_count, error);
}
