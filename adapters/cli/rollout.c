#include "rollout.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#include "report.h"

// Controls that changed at every step would average out, and leave all environments alike.
static const double control_period_s = 0.2;

typedef struct stepper {
  cli_rollout* rollout;
  mjData* data;
  pthread_t thread;
} stepper;

// An mjData takes hundreds of kilobytes. So each thread has one, and an environment is only a
// state.
struct cli_rollout {
  const mjModel* model;
  size_t env_count;
  size_t state_size;
  mjtNum* states;  // (env_count x state_size)
  mjtNum* qpos;    // (env_count x nq)
  uint64_t steps_done;
  atomic_size_t next_env;
  size_t stepper_count;
  stepper steppers[];
};

// SplitMix64 (Steele, Lea and Flood, 2014), as a number in [0, 1).
static double next_random(uint64_t* seed) {
  uint64_t bits = *seed += 0x9e3779b97f4a7c15u;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
  return (double)((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

static void choose_controls(const cli_rollout* rollout, size_t env, mjData* data) {
  const mjModel* model = rollout->model;
  const double period = floor((double)rollout->steps_done * model->opt.timestep / control_period_s);
  uint64_t seed = (uint64_t)env << 32 | (uint32_t)fmin(fabs(period), UINT32_MAX);
  for (ptrdiff_t i = 0; i < model->nu; i++) {
    const bool is_limited = model->actuator_ctrllimited[i];
    const mjtNum low = is_limited ? model->actuator_ctrlrange[2 * i] : -1;
    const mjtNum high = is_limited ? model->actuator_ctrlrange[2 * i + 1] : 1;
    data->ctrl[i] = low + (high - low) * next_random(&seed);
  }
  // With nothing to control, a push at the start sets the environments apart.
  if (model->nu == 0 && rollout->steps_done == 0) {
    for (ptrdiff_t i = 0; i < model->nv; i++) {
      data->qvel[i] += next_random(&seed) - 0.5;
    }
  }
}

static void store_state(cli_rollout* rollout, size_t env, const mjData* data) {
  const mjModel* model = rollout->model;
  mj_getState(model, data, rollout->states + env * rollout->state_size, mjSTATE_INTEGRATION);
  mju_copy(rollout->qpos + env * (size_t)model->nq, data->qpos, (int)model->nq);
}

static void* step_remaining_envs(void* argument) {
  const stepper* self = argument;
  cli_rollout* rollout = self->rollout;
  for (size_t env; (env = atomic_fetch_add(&rollout->next_env, 1)) < rollout->env_count;) {
    mj_setState(rollout->model, self->data, rollout->states + env * rollout->state_size,
                mjSTATE_INTEGRATION);
    choose_controls(rollout, env, self->data);
    mj_step(rollout->model, self->data);
    store_state(rollout, env, self->data);
  }
  return NULL;
}

void rollout_step(cli_rollout* rollout) {
  atomic_store(&rollout->next_env, 0);
  // If a thread cannot start, the others take its share.
  stepper* steppers = rollout->steppers;
  size_t running = 1;
  while (
      running < rollout->stepper_count &&
      !pthread_create(&steppers[running].thread, NULL, step_remaining_envs, &steppers[running])) {
    running++;
  }
  step_remaining_envs(&steppers[0]);
  for (size_t i = 1; i < running; i++) {
    pthread_join(steppers[i].thread, NULL);
  }
  rollout->steps_done++;
}

cli_rollout* rollout_create(const mjModel* model, size_t env_count) {
  const long core_count = sysconf(_SC_NPROCESSORS_ONLN);
  size_t stepper_count = 1;
  if (core_count > 1) {
    stepper_count = env_count < (size_t)core_count ? env_count : (size_t)core_count;
  }

  cli_rollout* rollout = calloc(1, sizeof *rollout + stepper_count * sizeof(stepper));
  if (!rollout) {
    goto no_memory;
  }
  rollout->model = model;
  rollout->env_count = env_count;
  rollout->stepper_count = stepper_count;
  rollout->state_size = (size_t)mj_stateSize(model, mjSTATE_INTEGRATION);
  // One allocation, which is never empty, although nq may be 0.
  rollout->states = calloc(env_count, (rollout->state_size + (size_t)model->nq) * sizeof(mjtNum));
  if (!rollout->states) {
    goto no_memory;
  }
  rollout->qpos = rollout->states + env_count * rollout->state_size;

  for (size_t i = 0; i < stepper_count; i++) {
    rollout->steppers[i] = (stepper){.rollout = rollout, .data = mj_makeData(model)};
    if (!rollout->steppers[i].data) {
      goto no_memory;
    }
  }
  for (size_t env = 0; env < env_count; env++) {
    store_state(rollout, env, rollout->steppers[0].data);
  }
  return rollout;

no_memory:
  report_error("no memory for %zu environments; lower --envs", env_count);
  rollout_destroy(rollout);
  return NULL;
}

void rollout_destroy(cli_rollout* rollout) {
  if (!rollout) {
    return;
  }
  for (size_t i = 0; i < rollout->stepper_count; i++) {
    mj_deleteData(rollout->steppers[i].data);
  }
  free(rollout->states);
  free(rollout);
}

const mjtNum* rollout_qpos(const cli_rollout* rollout) { return rollout->qpos; }
