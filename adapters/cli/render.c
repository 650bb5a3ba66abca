// mjcl render: a rollout of many environments, and a picture of how it ends.
#include <stdio.h>

#include "batch.h"
#include "commands.h"
#include "export.h"
#include "mosaic.h"
#include "output.h"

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

  const cli_options* options = batch->options;
  const cli_tiles tiles = {batch->rgb, options->env_count, options->width_px, options->height_px};
  return mosaic_write(options->output_path, &tiles);
}

static bool export_picture(const cli_options* options) {
  cli_batch batch;
  const bool ok = batch_open(&batch, options) && render_to_file(&batch);
  batch_close(&batch);
  return ok;
}

static bool run(const cli_options* options) {
  if (!output_check_path(options->output_path) ||
      !(options->output_is_obj ? export_meshes(options) : export_picture(options))) {
    return false;
  }
  printf("wrote      %s\n", options->output_path);
  return true;
}

const cli_command render_command = {
    .name = "render",
    .summary = "Step and render environments under random controls; save the last frames",
    .syntax.takes_model = true,
    .syntax.options[OPTION_OUTPUT] = {.accepted = true, .required = true},
    .syntax.options[OPTION_ENVS] = {.accepted = true, .default_value = "16"},
    .syntax.options[OPTION_SIZE] = {.accepted = true, .default_value = "128x128"},
    .syntax.options[OPTION_CAMERA] = {.accepted = true},
    .syntax.options[OPTION_STEPS] = {.accepted = true, .default_value = "50"},
    .syntax.options[OPTION_DEVICE] = {.accepted = true, .default_value = "auto"},
    .run = run,
};
