// Gathers the environments' poses period by period, and delivers each period that all have ended.
#include "callback.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "plugin.h"
#include "status.h"
#include "step_copy.h"

enum { PATIENCE_S = 1 };

typedef struct {
  mjcl_step_copy* copy;  // made when first needed
  size_t stored_count;
} period;

struct mjcl_callback {
  mjcl_mujoco* renderer;
  mjcl_callback_desc desc;
  mjcl_step_copy_layout layout;
  mjcl_hook** hooks;  // (env_count); NULL where the mjData is gone
  period* periods;    // (max_lead), from the oldest that is not yet delivered
  uint64_t delivered_count;
  uint64_t arrival_count;  // shows a waiting thread that others are still stepping
  size_t reference_count;  // the owner, and each step that is ending a period
  bool is_detached;
  bool is_in_user_code;
  pthread_t user_code_thread;
  bool is_failure_reported;
  mjcl_status status;
  mjcl_error error;
};

// One lock for all callbacks and hooks, since either may go while the other is in use. A step takes
// it only at the end of a period, and nothing renders under it.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void release(mjcl_callback* callback) {
  if (--callback->reference_count > 0) {
    return;
  }
  for (size_t i = 0; callback->periods && i < callback->desc.max_lead; i++) {
    mjcl_step_copy_destroy(callback->periods[i].copy);
  }
  free(callback->periods);
  free(callback->hooks);
  free(callback);
}

static bool is_running(const mjcl_callback* callback) {
  return callback->status == MJCL_OK && !callback->is_detached;
}

// The first failure is the one that explains the rest.
static void stop(mjcl_callback* callback, mjcl_status status, const mjcl_error* cause) {
  if (callback->status == MJCL_OK) {
    callback->status = status;
    callback->error = *cause;
    pthread_cond_broadcast(&changed);
  }
}

//--------------------------------------------------------------------------- the caller's functions

static bool is_called_from_user_code(const mjcl_callback* callback) {
  return callback->is_in_user_code && pthread_equal(callback->user_code_thread, pthread_self());
}

static void enter_user_code(mjcl_callback* callback) {
  callback->is_in_user_code = true;
  callback->user_code_thread = pthread_self();
  pthread_mutex_unlock(&lock);
}

static void leave_user_code(mjcl_callback* callback) {
  pthread_mutex_lock(&lock);
  callback->is_in_user_code = false;
  pthread_cond_broadcast(&changed);
}

static mjcl_status hand_over(const mjcl_callback* callback, const mjcl_step_copy* copy,
                             mjcl_error* error) {
  const mjcl_callback_desc* desc = &callback->desc;
  const mjcl_mujoco_states states = {
      .env_count = callback->layout.env_count, .datas = copy->datas, .time = copy->times};
  // For a function that fails without saying why.
  mjcl_fail(error, MJCL_OK, "%s returned a failure", desc->on_states ? "on_states" : "on_frames");
  if (desc->on_states) {
    return desc->on_states(desc->context, &states, error);
  }
  MJCL_TRY(mjcl_mujoco_render_states(callback->renderer, &states, &desc->frames, error));
  return desc->on_frames(desc->context, &desc->frames, error);
}

static void report_failure_once(mjcl_callback* callback) {
  if (callback->status != MJCL_OK && callback->desc.on_failure && !callback->is_failure_reported &&
      !callback->is_detached && !callback->is_in_user_code) {
    callback->is_failure_reported = true;
    enter_user_code(callback);
    callback->desc.on_failure(callback->desc.context);
    leave_user_code(callback);
  }
}

//------------------------------------------------------------------------------------------ periods

// The freed copy goes to the first period without poses, so that few copys are ever made.
static void drop_oldest_period(mjcl_callback* callback) {
  period* periods = callback->periods;
  const period freed = {periods[0].copy, 0};
  size_t i = 0;
  for (; i + 1 < callback->desc.max_lead && periods[i + 1].stored_count > 0; i++) {
    periods[i] = periods[i + 1];
  }
  periods[i] = freed;
  callback->delivered_count++;
}

static mjcl_status deliver_oldest_period(mjcl_callback* callback, mjcl_error* error) {
  const mjcl_step_copy* copy = callback->periods[0].copy;
  enter_user_code(callback);
  const mjcl_status status = hand_over(callback, copy, error);
  leave_user_code(callback);
  drop_oldest_period(callback);
  return status;
}

static size_t slowest_env(const mjcl_callback* callback) {
  size_t env = 0;
  while (env + 1 < callback->layout.env_count &&
         callback->hooks[env]->periods_done > callback->delivered_count) {
    env++;
  }
  return env;
}

// Returns false if no environment ended a period in all the time that it waited.
static bool wait_for_others(const mjcl_callback* callback) {
  const uint64_t arrival_count = callback->arrival_count;
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += PATIENCE_S;
  return pthread_cond_timedwait(&changed, &lock, &deadline) != ETIMEDOUT ||
         callback->arrival_count != arrival_count || !is_running(callback);
}

// Waits during a delivery too: the thread that renders would otherwise fall behind the rest.
static mjcl_status wait_for_room(const mjcl_callback* callback, size_t env, uint64_t period_number,
                                 mjcl_error* error) {
  MJCL_REQUIRE(!is_called_from_user_code(callback),
               "environment %zu was stepped from inside the render callback; step it outside", env);
  const uint32_t max_lead = callback->desc.max_lead;
  while (is_running(callback)) {
    if (callback->is_in_user_code) {
      pthread_cond_wait(&changed, &lock);
    } else if (period_number - callback->delivered_count < max_lead) {
      break;
    } else {
      MJCL_REQUIRE(wait_for_others(callback),
                   "environment %zu is more than %u periods ahead of environment %zu; step every "
                   "attached environment, in turn, or raise max_lead",
                   env, max_lead, slowest_env(callback));
    }
  }
  return MJCL_OK;
}

static mjcl_status end_period(mjcl_callback* callback, mjcl_hook* hook, const mjData* data,
                              mjcl_error* error) {
  MJCL_TRY(wait_for_room(callback, hook->env, hook->periods_done, error));
  if (!is_running(callback)) {
    return MJCL_OK;
  }
  period* ended = &callback->periods[hook->periods_done - callback->delivered_count];
  if (!ended->copy) {
    ended->copy = mjcl_step_copy_create(&callback->layout);
  }
  if (!ended->copy) {
    return MJCL_NO_MEMORY("the poses of a period");
  }
  mjcl_step_copy_store(ended->copy, hook->env, data);
  hook->periods_done++;
  callback->arrival_count++;
  // Each environment ends its periods in order, so only the oldest can become complete.
  const bool is_complete = ++ended->stored_count == callback->layout.env_count;
  return is_complete ? deliver_oldest_period(callback, error) : MJCL_OK;
}

void mjcl_hook_advance(mjcl_hook* hook, const mjData* data) {
  // The exchange fails only if the callback is being detached.
  uint32_t left = hook->steps_left;
  if (left == 0 || !atomic_compare_exchange_strong(&hook->steps_left, &left, left - 1) ||
      left > 1) {
    return;
  }
  pthread_mutex_lock(&lock);
  mjcl_callback* callback = hook->callback;
  if (callback) {
    hook->steps_left = callback->desc.every;
    callback->reference_count++;
    mjcl_error error;
    const mjcl_status status = end_period(callback, hook, data, &error);
    if (status != MJCL_OK) {
      stop(callback, status, &error);
    }
    report_failure_once(callback);
    release(callback);
  }
  pthread_mutex_unlock(&lock);
}

void mjcl_hook_free(mjcl_hook* hook) {
  pthread_mutex_lock(&lock);
  if (hook->callback) {
    mjcl_error error;
    const mjcl_status status = mjcl_fail(
        &error, MJCL_ERROR_ARGUMENT,
        "the mjData of environment %zu was deleted or recompiled; detach before that", hook->env);
    stop(hook->callback, status, &error);
    hook->callback->hooks[hook->env] = NULL;
  }
  pthread_mutex_unlock(&lock);
}

//-------------------------------------------------------------------------- attaching and detaching

static mjcl_status check_desc(const mjcl_callback_desc* desc, mjcl_error* error) {
  MJCL_REQUIRE(desc && !desc->on_frames != !desc->on_states,
               "desc must have exactly one of on_frames and on_states");
  const mjcl_frames* frames = &desc->frames;
  MJCL_REQUIRE(desc->on_states || frames->rgb || frames->depth || frames->segmentation ||
                   frames->normal || frames->color || frames->coverage,
               "desc.frames has no picture to fill; set its rgb or another output");
  MJCL_REQUIRE(desc->max_lead <= MJCL_MAX_LEAD, "max_lead is %u; it must be at most %d",
               desc->max_lead, MJCL_MAX_LEAD);
  return MJCL_OK;
}

static mjcl_status check_environments(const mjcl_mujoco* renderer, const mjModel* model,
                                      mjData* const* datas, size_t count, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_REQUIRE(count > 0, "datas is empty; it must hold at least one mjData");
  MJCL_TRY(mjcl_mujoco_check_datas(model, datas, count, error));
  const uint32_t body_count = mjcl_mujoco_scene(renderer)->body_count;
  MJCL_REQUIRE((uint32_t)model->nbody == body_count,
               "the model has %d bodies; the renderer's has %u", (int)model->nbody, body_count);
  return MJCL_OK;
}

static mjcl_status tie_hooks(mjcl_callback* callback, mjData* const* datas, mjcl_error* error) {
  for (size_t env = 0; env < callback->layout.env_count; env++) {
    mjcl_hook* hook = mjcl_plugin_hook_of(datas[env]);
    MJCL_REQUIRE(hook,
                 "the model of datas[%zu] has no instance of " MJCL_PLUGIN_NAME
                 "; declare one, or call mjcl.add_hook (in C, mjcl_plugin_add_hook) on its spec "
                 "before compiling it",
                 env);
    MJCL_REQUIRE(hook->callback != callback, "datas[%zu] is also datas[%zu]; give each once", env,
                 hook->env);
    MJCL_REQUIRE(!hook->callback, "datas[%zu] is attached to another callback; detach that", env);
    hook->callback = callback;
    hook->env = env;
    hook->periods_done = 0;
    hook->steps_left = callback->desc.every;
    callback->hooks[env] = hook;
  }
  return MJCL_OK;
}

static void untie_hooks(mjcl_callback* callback) {
  for (size_t env = 0; callback->hooks && env < callback->layout.env_count; env++) {
    if (callback->hooks[env]) {
      callback->hooks[env]->steps_left = 0;
      callback->hooks[env]->callback = NULL;
    }
  }
}

static mjcl_status start(mjcl_callback* callback, mjData* const* datas, mjcl_error* error) {
  mjcl_callback_desc* desc = &callback->desc;
  desc->every = desc->every ? desc->every : 1;
  desc->max_lead = desc->max_lead ? desc->max_lead : MJCL_DEFAULT_MAX_LEAD;
  callback->hooks = calloc(callback->layout.env_count, sizeof(mjcl_hook*));
  callback->periods = calloc(desc->max_lead, sizeof(period));
  if (!callback->hooks || !callback->periods) {
    return MJCL_NO_MEMORY("a callback");
  }
  pthread_mutex_lock(&lock);
  const mjcl_status status = tie_hooks(callback, datas, error);
  pthread_mutex_unlock(&lock);
  return status;
}

mjcl_status mjcl_callback_attach(mjcl_mujoco* renderer, const mjModel* model, mjData* const* datas,
                                 size_t count, const mjcl_callback_desc* desc,
                                 mjcl_callback** callback_out, mjcl_error* error) {
  MJCL_REQUIRE(callback_out, "callback_out is NULL; it receives the callback");
  *callback_out = NULL;
  MJCL_TRY(mjcl_plugin_register(error));
  MJCL_TRY(check_desc(desc, error));
  MJCL_TRY(check_environments(renderer, model, datas, count, error));
  mjcl_callback* callback = malloc(sizeof *callback);
  if (!callback) {
    return MJCL_NO_MEMORY("a callback");
  }
  *callback = (mjcl_callback){.renderer = renderer,
                              .desc = *desc,
                              .layout = mjcl_step_copy_layout_for(model, count),
                              .reference_count = 1};
  const mjcl_status status = start(callback, datas, error);
  if (status != MJCL_OK) {
    (void)mjcl_callback_detach(callback, NULL);
    return status;
  }
  *callback_out = callback;
  return MJCL_OK;
}

static mjcl_status status_of(const mjcl_callback* callback, mjcl_error* error) {
  return callback->status == MJCL_OK
             ? MJCL_OK
             : mjcl_fail(error, callback->status, "%s", callback->error.message);
}

mjcl_status mjcl_callback_status(const mjcl_callback* callback, mjcl_error* error) {
  MJCL_REQUIRE(callback, "the callback is NULL");
  pthread_mutex_lock(&lock);
  const mjcl_status status = status_of(callback, error);
  pthread_mutex_unlock(&lock);
  return status;
}

mjcl_status mjcl_callback_detach(mjcl_callback* callback, mjcl_error* error) {
  if (!callback) {
    return MJCL_OK;
  }
  pthread_mutex_lock(&lock);
  callback->is_detached = true;
  untie_hooks(callback);
  pthread_cond_broadcast(&changed);
  while (callback->is_in_user_code && !is_called_from_user_code(callback)) {
    pthread_cond_wait(&changed, &lock);
  }
  const mjcl_status status = status_of(callback, error);
  release(callback);
  pthread_mutex_unlock(&lock);
  return status;
}
