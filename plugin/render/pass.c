#include "render/pass.h"

#include <pthread.h>
#include <string.h>

#include "device/interrupt.h"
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

static mjcl_status launch(const mjcl_chunk* chunk, mjcl_program* program, const char* kernel,
                          const cl_mem* own, uint32_t own_count, mjcl_grid grid,
                          mjcl_error* error) {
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
  MJCL_TRY(mjcl_program_kernel(program, kernel, &found, error));
  return mjcl_device_launch(station->device, found, arguments, WORLD_ARGUMENTS + own_count, grid,
                            error);
}

mjcl_status mjcl_chunk_launch(const mjcl_chunk* chunk, const char* kernel, const cl_mem* own,
                              uint32_t own_count, mjcl_grid grid, mjcl_error* error) {
  return launch(chunk, chunk->program, kernel, own, own_count, grid, error);
}

mjcl_status mjcl_chunk_place(const mjcl_chunk* chunk, cl_mem calibration, mjcl_error* error) {
  const mjcl_job* job = chunk->job;
  const size_t objects =
      (size_t)job->geom_count + job->extra_count + job->camera_count + job->light_count;
  const mjcl_grid grid = {{objects, chunk->env_count, 1},
                          {8, mjcl_is_wide(chunk->renderer) ? 4 : 8, 1}};
  return launch(chunk, chunk->placing, "place", &calibration, 1, grid, error);
}

mjcl_status mjcl_chunk_skin(const mjcl_chunk* chunk, mjcl_error* error) {
  if (chunk->job->skin_count == 0) {
    return MJCL_OK;
  }
  const size_t group = mjcl_is_wide(chunk->renderer) ? 1 : 64;
  const mjcl_grid grid = {{chunk->job->skin_count * group, chunk->env_count, 1}, {group, 1, 1}};
  return launch(chunk, chunk->placing, "skin", NULL, 0, grid, error);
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
  MJCL_TRY(launch(chunk, chunk->placing, "cull", NULL, 0, grid, error));
  return run_hooks(chunk, true, error);
}

static bool is_wanted(const mjcl_output* output) { return output->host || output->buffer; }

static mjcl_status open_output(mjcl_chunk* chunk, int index, const mjcl_output* output,
                               mjcl_error* error) {
  mjcl_station* station = chunk->station;
  mjcl_buffer* own = &station->outputs[index];
  const size_t size_bytes = chunk->env_count * output->env_bytes;
  // A kernel's argument has no offset, so later chunks are copied into the caller's buffer.
  if (!output->host && output->first_env + chunk->first == 0) {
    chunk->outputs[index] = output->buffer;
    return MJCL_OK;
  }
  MJCL_TRY(output->host
               ? mjcl_buffer_for_output(station->device, own,
                                        mjcl_output_skip(*output, chunk->first), size_bytes, error)
               : mjcl_buffer_reserve(station->device, own, size_bytes, error));
  chunk->outputs[index] = own->memory;
  return MJCL_OK;
}

static mjcl_status deliver_output(const mjcl_chunk* chunk, int index, const mjcl_output* output,
                                  mjcl_error* error) {
  mjcl_station* station = chunk->station;
  const size_t size_bytes = chunk->env_count * output->env_bytes;
  if (output->buffer && output->buffer != chunk->outputs[index]) {
    const size_t at_bytes = (output->first_env + chunk->first) * output->env_bytes;
    MJCL_TRY(mjcl_device_check(
        clEnqueueCopyBuffer(station->device->queue, chunk->outputs[index], output->buffer, 0,
                            at_bytes, size_bytes, 0, NULL, NULL),
        "clEnqueueCopyBuffer", error));
  }
  return output->host ? mjcl_buffer_read(station->device, &station->outputs[index],
                                         mjcl_output_skip(*output, chunk->first), size_bytes, error)
                      : MJCL_OK;
}

// For the staged environments.
static mjcl_status enqueue_chunk(mjcl_chunk chunk, const mjcl_pass* pass, mjcl_error* error) {
  mjcl_station* station = chunk.station;
  mjcl_device* device = station->device;
  const mjcl_output* outputs = pass->outputs;
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    MJCL_TRY(is_wanted(&outputs[i]) ? open_output(&chunk, i, &outputs[i], error) : MJCL_OK);
  }
  MJCL_TRY(mjcl_buffer_reserve(device, &station->scratch, chunk.env_count * chunk.job->env_bytes,
                               error));
  MJCL_TRY(mjcl_buffer_reserve(device, &station->inputs, station->staging.count, error));
  MJCL_TRY(mjcl_buffer_write(device, &station->inputs, 0, station->staging.items,
                             station->staging.count, error));
  MJCL_TRY(pass->launch(&chunk, error));
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    MJCL_TRY(deliver_output(&chunk, i, &outputs[i], error));
  }
  return MJCL_OK;
}

static size_t chunk_size(const mjcl_device* device, const mjcl_pass* pass, size_t env_count) {
  size_t env_bytes = pass->plan.row_bytes + pass->plan.job.env_bytes + pass->other_env_bytes;
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    env_bytes += is_wanted(&pass->outputs[i]) ? pass->outputs[i].env_bytes : 0;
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
  const mjcl_recipe* whole = &pass->plan.recipe;
  const mjcl_recipe placing = {.features = MJCL_FEATURE_PLACING | MJCL_FEATURE_MESHES |
                                           (whole->features & MJCL_PLACING_FEATURES),
                               .samples = 1,
                               .defines[MJCL_PART_SDF] = whole->defines[MJCL_PART_SDF]};
  MJCL_TRY(mjcl_programs_get(&station->placing_programs, station->device, &placing, &chunk.placing,
                             error));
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

typedef struct {
  mjcl_renderer* renderer;
  mjcl_station* station;
  const mjcl_pass* pass;
  const mjcl_batch* batch;
  size_t first, end;
  pthread_t thread;
  bool has_thread;
  bool heeds_interrupt;
  mjcl_status status;
  mjcl_error error;
} share;

static void* run_on_thread(void* context) {
  share* s = context;
  mjcl_interrupt_heed(s->heeds_interrupt);
  if (s->first < s->end) {
    s->status = run_share(s->renderer, s->station, s->pass, s->batch, s->first, s->end, &s->error);
  }
  return NULL;
}

static mjcl_status run_on_all(mjcl_renderer* renderer, const mjcl_pass* pass,
                              const mjcl_batch* batch, mjcl_error* error) {
  const uint32_t count = renderer->station_count;
  double total_speed = 0, speed_so_far = 0;
  for (mjcl_station* station = renderer->stations; station < renderer->stations + count;
       station++) {
    total_speed += station->device->choice.speed + 1;
    if (!MJCL_LIST_RESIZE(&station->staging, pass->plan.shared_bytes)) {
      return MJCL_NO_MEMORY("the scene");
    }
    memmove(station->staging.items, renderer->stations[0].staging.items, pass->plan.shared_bytes);
  }
  share shares[MJCL_MAX_DEVICES];
  for (uint32_t i = 0; i < count; i++) {
    speed_so_far += renderer->stations[i].device->choice.speed + 1;
    const size_t end = (size_t)((double)batch->env_count * speed_so_far / total_speed + 0.5);
    share* s = &shares[i];
    *s = (share){renderer,
                 &renderer->stations[i],
                 pass,
                 batch,
                 .first = i > 0 ? shares[i - 1].end : 0,
                 .end = end,
                 .heeds_interrupt = mjcl_interrupt_is_heeded()};
    s->has_thread = i > 0 && pthread_create(&s->thread, NULL, run_on_thread, s) == 0;
  }
  mjcl_status status = MJCL_OK;
  for (share* s = shares; s < shares + count; s++) {
    if (s->has_thread) {
      pthread_join(s->thread, NULL);
    } else {
      run_on_thread(s);
    }
    if (status == MJCL_OK && s->status != MJCL_OK) {
      status = mjcl_fail(error, s->status, "%s", s->error.message);
    }
  }
  return status;
}

mjcl_status mjcl_pass_run(mjcl_renderer* renderer, const mjcl_pass* pass, const mjcl_batch* batch,
                          mjcl_error* error) {
  return pass->uses_all_devices && renderer->station_count > 1
             ? run_on_all(renderer, pass, batch, error)
             : run_share(renderer, renderer->stations, pass, batch, 0, batch->env_count, error);
}
