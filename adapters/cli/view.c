// mjcl view: steps a model for the viewer to show, or shows a program that is running.
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include <mjcl/mujoco_publish.h>

#include "batch.h"
#include "clock.h"
#include "commands.h"
#include "report.h"

static const double frame_s = 1.0 / 60;
// Physics that cannot keep up with the clock runs slowly, and still shows this often.
static const double longest_frame_s = 0.04;

static volatile sig_atomic_t must_stop;

static void on_signal(int number) {
  (void)number;
  must_stop = true;
}

typedef struct {
  cli_batch* batch;
  int64_t* selected;   // (env_count) 0, 1, 2 and so on
  mjcl_audience seen;  // as it was at the last frame
  uint64_t step_count;
  double owed_s;  // by which physics lags behind the clock
  double speed;   // simulated seconds a second, smoothed
} show;

static void step(show* s) {
  rollout_step(s->batch->rollout);
  s->step_count++;
}

static void keep_time(show* s, double passed_s) {
  const double step_s = s->batch->model->opt.timestep, began_s = mjcl_now_s();
  const uint64_t before = s->step_count;
  s->owed_s = fmin(s->owed_s + passed_s, step_s + 2 * longest_frame_s);
  for (; s->owed_s >= step_s && mjcl_now_s() - began_s < longest_frame_s; s->owed_s -= step_s) {
    step(s);
  }
  s->speed += ((double)(s->step_count - before) * step_s - s->speed * passed_s) / (1 + passed_s);
}

static bool reset(show* s) {
  rollout_destroy(s->batch->rollout);
  s->batch->rollout = rollout_create(s->batch->model, s->batch->options->env_count);
  s->step_count = 0;
  return s->batch->rollout != NULL;
}

// Only those on screen: no policy is waiting for the others.
static mjcl_status render_shown(const show* s, size_t first, size_t count, mjcl_error* error) {
  const cli_batch* batch = s->batch;
  mjcl_renderer* core = mjcl_mujoco_core(batch->renderer);
  char text[MJCL_RUN_TEXT_BYTES];
  char pace[48] = "";
  if (s->seen.commands[MJCL_RUN_PAUSE] % 2 == 0) {
    snprintf(pace, sizeof pace, ", at %.2f times real time", s->speed);
  }
  snprintf(text, sizeof text, "step %llu, %.3f s%s", (unsigned long long)s->step_count,
           (double)s->step_count * batch->model->opt.timestep, pace);
  (void)mjcl_publish_text(core, text, NULL);
  (void)mjcl_publish_next_whole(core, NULL);
  const mjcl_mujoco_states states = {.env_count = batch->options->env_count,
                                     .qpos = rollout_qpos(batch->rollout),
                                     .selected = s->selected + first,
                                     .selected_count = count};
  return mjcl_mujoco_render_states(batch->renderer, &states, &(mjcl_frames){.rgb = batch->rgb},
                                   error);
}

static bool next_frame(show* s, const mjcl_audience* now, double passed_s) {
  const bool is_paused = now->commands[MJCL_RUN_PAUSE] % 2;
  const bool is_as_before = now->first_env == s->seen.first_env &&
                            now->env_count == s->seen.env_count &&
                            memcmp(now->commands, s->seen.commands, sizeof now->commands) == 0;
  if (now->commands[MJCL_RUN_RESET] != s->seen.commands[MJCL_RUN_RESET] && !reset(s)) {
    return false;
  }
  for (uint32_t i = s->seen.commands[MJCL_RUN_STEP]; i != now->commands[MJCL_RUN_STEP]; i++) {
    step(s);
  }
  if (!is_paused) {
    keep_time(s, passed_s);
  }
  s->seen = *now;
  mjcl_error error;
  return (is_paused && is_as_before) ||
         render_shown(s, now->first_env, now->env_count, &error) == MJCL_OK ||
         report_error("%s", error.message);
}

static bool play(show* s) {
  mjcl_renderer* core = mjcl_mujoco_core(s->batch->renderer);
  mjcl_error error;
  if (mjcl_mujoco_publish(s->batch->renderer, &(mjcl_publish_desc){.takes_commands = true},
                          &error) != MJCL_OK ||
      render_shown(s, 0, 1, &error) != MJCL_OK || mjcl_viewer_launch(core, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  const struct sigaction stop = {.sa_handler = on_signal};
  sigaction(SIGINT, &stop, NULL);
  sigaction(SIGTERM, &stop, NULL);

  bool ok = true;
  mjcl_audience audience;
  double last_s = mjcl_now_s();
  while (ok && !must_stop && mjcl_publish_audience(core, &audience, NULL) == MJCL_OK &&
         audience.is_launched_open) {
    const double now_s = mjcl_now_s();
    ok = next_frame(s, &audience, now_s - last_s);
    last_s = now_s;
    const double left_s = fmax(now_s + frame_s - mjcl_now_s(), 0);
    nanosleep(&(struct timespec){.tv_nsec = (long)(1e9 * left_s)}, NULL);
  }
  mjcl_viewer_close(core);
  return ok;
}

static bool play_model(const cli_options* options) {
  cli_batch batch;
  show s = {.batch = &batch, .selected = malloc(options->env_count * sizeof(int64_t)), .speed = 1};
  double warm_up_s;
  bool ok = batch_open(&batch, options) &&
            (s.selected || report_error("no memory for %u environments", options->env_count)) &&
            batch_warm_up(&batch, LOOK_DEFAULT, &warm_up_s);
  for (uint32_t i = 0; ok && s.selected && i < options->env_count; i++) {
    s.selected[i] = i;
  }
  ok = ok && play(&s);
  batch_close(&batch);
  free(s.selected);
  return ok;
}

static bool run(const cli_options* options) {
  char program[PATH_MAX];
  mjcl_error error;
  if (mjcl_viewer_program(program, sizeof program, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  if (options->model_path) {
    return play_model(options);
  }
  execl(program, program, options->attach_name, options->device, (char*)NULL);
  return report_error("cannot start %s: %s", program, strerror(errno));
}

static bool check(const cli_options* options) {
  if (!options->model_path == !options->attach_name) {
    return report_error("view needs either a MODEL or --attach NAME");
  }
  return options->model_path || !(options->env_count || options->width_px || options->camera) ||
         report_error("--envs, --size and --camera go with a MODEL; a run has its own");
}

static bool run_with_defaults(const cli_options* given) {
  cli_options options = *given;
  options.env_count = given->env_count ? given->env_count : 16;
  options.width_px = given->width_px ? given->width_px : 128;
  options.height_px = given->height_px ? given->height_px : 128;
  return run(&options);
}

const cli_command view_command = {
    .name = "view",
    .summary = "Watch a model's environments (16 of 128x128 by default), or a running program's",
    .syntax.takes_model = true,
    .syntax.model_is_optional = true,
    .syntax.options[OPTION_ENVS] = {.accepted = true},
    .syntax.options[OPTION_SIZE] = {.accepted = true},
    .syntax.options[OPTION_CAMERA] = {.accepted = true},
    .syntax.options[OPTION_ATTACH] = {.accepted = true},
    .syntax.options[OPTION_DEVICE] = {.accepted = true, .default_value = "auto"},
    .syntax.check = check,
    .run = run_with_defaults,
};
