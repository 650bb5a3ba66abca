#include "batch.h"

#include <stdio.h>
#include <stdlib.h>

#include "clock.h"
#include "model.h"
#include "report.h"

static bool render(cli_batch* batch) {
  const mjcl_mujoco_states states = {.env_count = batch->options->env_count,
                                     .qpos = rollout_qpos(batch->rollout)};
  const mjcl_frames frames = {.rgb = batch->rgb, .diverged = batch->diverged};
  mjcl_error error;
  const mjcl_status status = mjcl_mujoco_render_states(batch->renderer, &states, &frames, &error);
  model_report_warnings(batch->renderer);
  return status == MJCL_OK || report_error("%s", error.message);
}

static void warn_of_divergence(const cli_batch* batch) {
  uint32_t count = 0;
  for (uint32_t env = 0; env < batch->options->env_count; env++) {
    count += batch->diverged[env];
  }
  if (count > 0) {
    report_warning("%u of %u environments have diverged, and their frames are black", count,
                   batch->options->env_count);
  }
}

bool batch_open(cli_batch* batch, const cli_options* options) {
  *batch = (cli_batch){.options = options, .model = model_load(options->model_path)};
  if (!batch->model) {
    return false;
  }
  const size_t frame_bytes = (size_t)options->width_px * options->height_px * 3;
  batch->rgb = calloc(options->env_count, frame_bytes);
  batch->diverged = calloc(options->env_count, sizeof *batch->diverged);
  if (!batch->rgb || !batch->diverged) {
    return report_error("no memory for %u frames of %ux%u (%.1f GB); lower --envs or --size",
                        options->env_count, options->width_px, options->height_px,
                        1e-9 * (double)frame_bytes * options->env_count);
  }
  batch->rollout = rollout_create(batch->model, options->env_count);
  return batch->rollout != NULL;
}

void batch_close(cli_batch* batch) {
  mjcl_video_destroy(batch->video);
  mjcl_mujoco_destroy(batch->renderer);
  rollout_destroy(batch->rollout);
  mj_deleteModel(batch->model);
  free(batch->rgb);
  free(batch->diverged);
}

bool batch_warm_up(cli_batch* batch, cli_look look, double* seconds_out) {
  const cli_options* options = batch->options;
  const mjcl_mujoco_camera camera = model_choose_camera(batch->model, options->camera);
  const mjcl_mujoco_desc desc = {
      .width_px = options->width_px,
      .height_px = options->height_px,
      .cameras = &camera,
      .camera_count = 1,
      .samples = look == LOOK_PLAIN ? 1 : 0,
      .disable_reflections = look == LOOK_PLAIN,
      .device = {.name = options->device},
  };
  mjcl_mujoco_destroy(batch->renderer);

  report_progress("preparing kernels", 0);
  const double start_s = mjcl_now_s();
  mjcl_error error;
  if (mjcl_mujoco_create(batch->model, &desc, &batch->renderer, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  if (mjcl_mujoco_scene(batch->renderer)->geom_count == 0) {
    report_warning(
        "the model has no visible geom. From a URDF file MuJoCo drops the <visual> shapes, "
        "unless it holds <mujoco><compiler discardvisual=\"false\"/></mujoco>");
  }
  const bool ok = render(batch);
  *seconds_out = mjcl_now_s() - start_s;
  report_progress_end();
  return ok;
}

bool batch_run(cli_batch* batch, cli_timing* timing_out) {
  const uint32_t step_count = batch->options->step_count;
  const uint32_t steps_per_frame = batch->options->steps_per_frame;
  *timing_out = (cli_timing){0};

  uint32_t step = 0;
  do {
    const double start_s = mjcl_now_s();
    for (bool is_due = false; step < step_count && !is_due; step++) {
      report_progress("stepping and rendering", (double)step / step_count);
      rollout_step(batch->rollout);
      is_due = steps_per_frame == 0 || (step + 1) % steps_per_frame == 0;
    }
    const double stepped_s = mjcl_now_s();
    if (!render(batch)) {
      return false;
    }
    timing_out->render_s += mjcl_now_s() - stepped_s;
    timing_out->physics_s += stepped_s - start_s;
    timing_out->frame_count += batch->options->env_count;

    mjcl_error error;
    if (batch->video && mjcl_video_write(batch->video, batch->rgb, &error) != MJCL_OK) {
      return report_error("%s", error.message);
    }
  } while (step < step_count);
  report_progress_end();
  warn_of_divergence(batch);
  return true;
}

void batch_describe(const cli_batch* batch) {
  const mjcl_device_info* device = mjcl_renderer_device(mjcl_mujoco_core(batch->renderer));
  const cli_options* options = batch->options;
  printf("device     %s\n", device->name);
  printf("driver     %s %s, %u compute units, %u floats a vector\n", device->platform,
         device->driver, device->compute_units, device->vector_width);
  printf("lanes      %u\n", device->lanes);
  printf("batch      %u environments, %ux%u pixels, %u steps\n", options->env_count,
         options->width_px, options->height_px, options->step_count);
}
