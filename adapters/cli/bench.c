// mjcl bench: frames per second on one model, with plain settings and with the model's own look.
#include <stdio.h>
#include <sys/resource.h>

#include "batch.h"
#include "commands.h"
#include "report.h"

// Environments all start alike. These steps, which are not timed, give each its own pose.
static void spread_out(cli_batch* batch) {
  enum { STEP_COUNT = 30 };
  for (int i = 0; i < STEP_COUNT; i++) {
    report_progress("stepping", (double)i / STEP_COUNT);
    rollout_step(batch->rollout);
  }
  report_progress_end();
}

static bool measure(cli_batch* batch, cli_look look) {
  double first_s;
  cli_timing timing;
  if (!batch_warm_up(batch, look, &first_s) || !batch_run(batch, &timing)) {
    return false;
  }
  if (look == LOOK_PLAIN) {
    batch_describe(batch);
  }
  const mjcl_look* used = &mjcl_mujoco_scene(batch->renderer)->look;
  printf("%-10s %.0f frames per second, %.2f s to the first frames (samples %u, mirror %s)\n",
         look == LOOK_PLAIN ? "plain" : "default", (double)timing.frame_count / timing.render_s,
         first_s, used->samples ? used->samples : 1,
         used->flags & MJCL_LOOK_NO_MIRROR ? "off" : "on");
  return true;
}

static double peak_memory_bytes(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
#ifdef __APPLE__
  return (double)usage.ru_maxrss;
#else
  return 1024.0 * (double)usage.ru_maxrss;
#endif
}

static bool run(const cli_options* options) {
  cli_batch batch;
  bool ok = batch_open(&batch, options);
  if (ok) {
    spread_out(&batch);
    ok = measure(&batch, LOOK_PLAIN) && measure(&batch, LOOK_DEFAULT);
  }
  batch_close(&batch);
  if (ok) {
    printf("memory     %.0f MB at the peak, in the whole process\n", 1e-6 * peak_memory_bytes());
    puts(
        "\nRates run from qpos to rgb in host memory, after warm-up and without physics. The "
        "first\n"
        "frames include building the kernels, unless the driver has cached them on an earlier "
        "run.");
  }
  return ok;
}

const cli_command bench_command = {
    .name = "bench",
    .summary = "Measure frames per second, with plain settings and with the model's own",
    .syntax.takes_model = true,
    .syntax.options[OPTION_ENVS] = {.accepted = true, .default_value = "1024"},
    .syntax.options[OPTION_SIZE] = {.accepted = true, .default_value = "84x84"},
    .syntax.options[OPTION_CAMERA] = {.accepted = true},
    .syntax.options[OPTION_STEPS] = {.accepted = true, .default_value = "20"},
    .syntax.options[OPTION_DEVICE] = {.accepted = true, .default_value = "auto"},
    .run = run,
};
