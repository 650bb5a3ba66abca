// mjcl render: a rollout of many environments, and a picture of how it ends or a video of it.
#include <stdio.h>

#include "batch.h"
#include "commands.h"
#include "export.h"
#include "mosaic.h"
#include "output.h"
#include "report.h"

static bool start_video(cli_batch* batch) {
  const cli_options* options = batch->options;
  const mjcl_video_desc desc = {.path = options->output_path,
                                .width_px = options->width_px,
                                .height_px = options->height_px,
                                .tile_count = options->env_count,
                                .frames_per_s = options->frames_per_s};
  mjcl_error error;
  return mjcl_video_create(&desc, &batch->video, &error) == MJCL_OK ||
         report_error("%s", error.message);
}

static bool render_to_file(cli_batch* batch) {
  double warm_up_s;
  if (!batch_warm_up(batch, LOOK_DEFAULT, &warm_up_s)) {
    return false;
  }
  batch_describe(batch);
  printf("warm-up    %.2f s\n", warm_up_s);

  cli_timing timing;
  if (!batch_run(batch, &timing)) {
    return false;
  }
  printf("physics    %.2f s\n", timing.physics_s);
  printf("rendering  %.2f s, %zu frames, %.0f frames per second\n", timing.render_s,
         timing.frame_count, (double)timing.frame_count / timing.render_s);

  if (batch->video) {
    mjcl_error error;
    return mjcl_video_finish(batch->video, &error) == MJCL_OK || report_error("%s", error.message);
  }
  const cli_options* options = batch->options;
  const cli_tiles tiles = {{options->env_count, options->width_px, options->height_px}, batch->rgb};
  return mosaic_write(options->output_path, &tiles);
}

static bool export_frames(const cli_options* options) {
  cli_batch batch;
  const bool ok = batch_open(&batch, options) &&
                  (!mjcl_video_has_ending(options->output_path) || start_video(&batch)) &&
                  render_to_file(&batch);
  batch_close(&batch);
  return ok;
}

static bool run(const cli_options* options) {
  if (!output_check_path(options->output_path) ||
      !(options->output_is_obj ? export_meshes(options) : export_frames(options))) {
    return false;
  }
  printf("wrote      %s\n", options->output_path);
  return true;
}

static bool check(const cli_options* options) {
  const double rate = options->frames_per_s;
  if ((options->steps_per_frame > 0 || rate > 0) && !mjcl_video_has_ending(options->output_path)) {
    return report_error("--every and --fps are for a video, such as -o out.mp4");
  }
  return rate == 0 || (rate >= 0.01 && rate <= 1000) ||
         report_error("--fps is %g; it must be from 0.01 to 1000", rate);
}

const cli_command render_command = {
    .name = "render",
    .summary = "Step and render environments under random controls; save a picture or a video",
    .syntax.takes_model = true,
    .syntax.options[OPTION_OUTPUT] = {.accepted = true, .required = true},
    .syntax.options[OPTION_ENVS] = {.accepted = true, .default_value = "16"},
    .syntax.options[OPTION_SIZE] = {.accepted = true, .default_value = "128x128"},
    .syntax.options[OPTION_CAMERA] = {.accepted = true},
    .syntax.options[OPTION_STEPS] = {.accepted = true, .default_value = "50"},
    .syntax.options[OPTION_EVERY] = {.accepted = true},
    .syntax.options[OPTION_FPS] = {.accepted = true},
    .syntax.options[OPTION_DEVICE] = {.accepted = true, .default_value = "auto"},
    .syntax.check = check,
    .run = run,
};
