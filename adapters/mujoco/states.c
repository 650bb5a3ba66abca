// Hands the states of a batch to the core, part by part.
#include "adapters/mujoco/adapter.h"
#include "adapters/mujoco/gradient/gradient.h"
#include "scene/check.h"
#include "status.h"

// A batch is gathered in parts of this size, so that its length costs no memory.
enum { PART_BYTES = 8 << 20 };

static mjcl_status check_states(const mjcl_mujoco_states* states, mjcl_error* error) {
  MJCL_TRY(mjcl_check_env_count(states->env_count, error));
  MJCL_TRY(mjcl_check_env_count(states->selected_count, error));
  MJCL_REQUIRE(!states->xpos == !states->xquat, "xpos and xquat must be given together");
  const int kinds = !!states->datas + !!states->qpos + !!states->xpos;
  MJCL_REQUIRE(kinds == 1 || (kinds == 0 && states->env_count == 0),
               "%d of datas, qpos, and xpos with xquat are given; exactly one is needed", kinds);
  MJCL_REQUIRE(states->qpos || !(states->mocap_pos || states->mocap_quat),
               "mocap_pos and mocap_quat go only with qpos");
  MJCL_REQUIRE(states->selected || states->selected_count == 0,
               "selected_count is %zu, but selected is NULL", states->selected_count);
  for (size_t i = 0; states->selected && i < states->selected_count; i++) {
    MJCL_REQUIRE((uint64_t)states->selected[i] < states->env_count,
                 "envs[%zu] selects environment %lld, but there are %zu", i,
                 (long long)states->selected[i], states->env_count);
  }
  for (size_t i = 0; states->datas && i < states->env_count; i++) {
    MJCL_REQUIRE(states->datas[i], "datas[%zu] is NULL", i);
  }
  for (size_t i = 0; states->time && i < states->env_count; i++) {
    MJCL_REQUIRE(isfinite((float)states->time[i]), "time[%zu] is %g; it must be finite", i,
                 states->time[i]);
  }
  return MJCL_OK;
}

static double time_of(const mjcl_model* m, const mjcl_mujoco_states* states, size_t env) {
  if (states->time) {
    return states->time[env];
  }
  return states->datas && m->engine.time_offset
             ? *(const double*)((const char*)states->datas[env] + m->engine.time_offset)
             : 0;
}

// Gives a posed batch its times, its rows and all that its environments have of their own.
static mjcl_status complete_batch(mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                                  const mjcl_envs* envs, size_t first, mjcl_batch* batch,
                                  mjcl_error* error) {
  if (!MJCL_LIST_RESIZE(&adapter->times, batch->env_count) ||
      !MJCL_LIST_RESIZE(&adapter->rows, batch->env_count)) {
    return MJCL_NO_MEMORY("the batch");
  }
  for (size_t i = 0; i < batch->env_count; i++) {
    const size_t env = mjcl_envs_at(envs, first + i);
    adapter->rows.items[i] = (uint32_t)env;
    adapter->times.items[i] = (float)time_of(&adapter->model, states, env);
  }
  batch->time = adapter->times.items;
  batch->rows = adapter->rows.items;
  batch->row_count = envs->env_count;
  mjcl_attach_tables(adapter, batch);
  return mjcl_attach_backgrounds(adapter, batch, error);
}

static mjcl_status warn_of_poses(mjcl_mujoco* adapter, const mjcl_envs* envs, mjcl_error* error) {
  if (adapter->figures.wrapping_tendon >= 0) {
    MJCL_TRY(
        mjcl_warn(adapter, error,
                  "xpos and xquat hold no wrap points, so a tendon that wraps around a geom is "
                  "drawn straight between its sites; render from mjData or qpos to wrap it"));
  }
  for (size_t i = 0; (adapter->fields.effects & MJCL_ON_POSES) && i < mjcl_envs_count(envs); i++) {
    if (mjcl_layer_effects(&adapter->fields, MJCL_LAYER_FIELDS, mjcl_envs_at(envs, i)) &
        MJCL_ON_POSES) {
      return mjcl_warn(adapter, error,
                       "bodies are drawn where xpos and xquat put them, whatever body_pos, "
                       "body_quat and the joints' fields are set to; render from mjData or qpos to "
                       "move them, or give the models that the poses come from to set_models");
    }
  }
  return MJCL_OK;
}

mjcl_status mjcl_feed_states(mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                             mjcl_part_taker* take, const void* target, mjcl_error* error) {
  MJCL_TRY(check_states(states, error));
  const mjcl_envs envs = {states->env_count, states->selected, states->selected_count};
  MJCL_TRY(mjcl_import_envs(adapter, &envs, error));
  MJCL_TRY(states->xpos ? warn_of_poses(adapter, &envs, error) : MJCL_OK);

  const size_t env_bytes =
      7 * sizeof(float) * adapter->bodies.count + sizeof(mjcl_geom) * adapter->figures.most_geoms;
  const size_t total = mjcl_envs_count(&envs), step = PART_BYTES / env_bytes + 1;
  for (size_t first = 0, count; first < total; first += count) {
    count = mjcl_background_run(&adapter->fields, &envs, first,
                                total - first < step ? total - first : step);
    mjcl_batch batch;
    MJCL_TRY(mjcl_pose_states(adapter, states, first, count, &batch, error));
    MJCL_TRY(complete_batch(adapter, states, &envs, first, &batch, error));
    MJCL_TRY(take(adapter, &batch, first, target, error));
  }
  return MJCL_OK;
}

typedef struct {
  const mjcl_mujoco_states* states;
  const mjcl_frames* frames;
} render_target;

static mjcl_status render_part(mjcl_mujoco* adapter, const mjcl_batch* batch, size_t first,
                               const void* context, mjcl_error* error) {
  const render_target* target = context;
  const mjcl_frames rest = mjcl_frames_skip(adapter->core, target->frames, first);
  MJCL_TRY(mjcl_render(adapter->core, batch, &rest, error));
  return rest.tape ? mjcl_note_batch(adapter, target->states, batch, rest.tape, error) : MJCL_OK;
}

mjcl_status mjcl_mujoco_render_states(mjcl_mujoco* renderer, const mjcl_mujoco_states* states,
                                      const mjcl_frames* frames, mjcl_error* error) {
  MJCL_REQUIRE(renderer && states && frames, "the renderer, the states or the frames are NULL");
  return mjcl_feed_states(renderer, states, render_part, &(render_target){states, frames}, error);
}
