// A model's environments with a renderer and their frames: what `render` and `bench` both run.
// Each function reports its own failure.
#ifndef MJCL_CLI_BATCH_H_
#define MJCL_CLI_BATCH_H_

#include <mjcl/mujoco.h>
#include <mjcl/video.h>

#include "options.h"
#include "rollout.h"

typedef struct cli_batch {
  const cli_options* options;
  mjModel* model;
  cli_rollout* rollout;
  mjcl_mujoco* renderer;
  uint8_t* rgb;       // (env_count x height x width x 3), of the last render
  bool* diverged;     // (env_count)
  mjcl_video* video;  // if set, it gets the frames of batch_run, and batch_close destroys it
} cli_batch;

typedef enum cli_look {
  LOOK_DEFAULT,  // the model's own
  LOOK_PLAIN,    // one sample a pixel, shadows, no mirror
} cli_look;

typedef struct cli_timing {
  size_t frame_count;
  double render_s;  // from qpos in host memory to rgb in host memory
  double physics_s;
} cli_timing;

// Loads the model. Call batch_close afterwards, whether this fails or not.
bool batch_open(cli_batch* batch, const cli_options* options);
void batch_close(cli_batch* batch);

// Makes a new renderer and renders once, which builds its kernels.
bool batch_warm_up(cli_batch* batch, cli_look look, double* seconds_out);

// Takes the options' steps, and renders after each, or after every steps_per_frame and the last.
// With no steps, renders the present state.
bool batch_run(cli_batch* batch, cli_timing* timing_out);

// Prints the device and the batch's shape. Needs a renderer.
void batch_describe(const cli_batch* batch);

#endif  // MJCL_CLI_BATCH_H_
