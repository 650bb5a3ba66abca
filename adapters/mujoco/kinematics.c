// Has MuJoCo pose the states that hold no poses, or not those of their environment.
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

size_t mjcl_mocap_count(const mjcl_model* m) {
  size_t count = 0;
  for (int64_t body = 0; (size_t)body < m->body_mocapid.count; body++) {
    count += mjcl_int(&m->body_mocapid, body) >= 0;
  }
  return count;
}

// Until its first mj_kinematics, all the quaternions of an mjData are zero. Until its first
// mj_tendon, it has no wrap points.
static bool has_poses(const mjcl_mujoco* adapter, const void* data) {
  const mjcl_model* m = &adapter->model;
  const int64_t tendon = adapter->figures.wrapping_tendon;
  if (tendon >= 0 && ((const int*)MJCL_DATA(m, data, ten_wrapnum))[tendon] == 0) {
    return false;
  }
  const double* last = (const double*)MJCL_DATA(m, data, xquat) + 4 * (m->body_parentid.count - 1);
  return last[0] != 0 || last[1] != 0 || last[2] != 0 || last[3] != 0;
}

bool mjcl_uses_skeleton(const mjcl_mujoco* adapter) {
  return adapter->fields.effects & (MJCL_ON_POSES | MJCL_ON_WRAPS);
}

// An mjData knows nothing of fields that move bodies, or that a tendon wraps around.
bool mjcl_needs_kinematics(const mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                           size_t index) {
  if (!states->datas) {
    return states->qpos;
  }
  const uint32_t moving =
      MJCL_ON_POSES | (adapter->figures.wrapping_tendon >= 0 ? MJCL_ON_WRAPS : 0);
  return !has_poses(adapter, states->datas[index]) ||
         ((adapter->fields.effects & moving) &&
          (mjcl_layer_effects(&adapter->fields, MJCL_LAYER_FIELDS, index) & moving));
}

// The mocap arrays may be NULL.
static void run_kinematics(const mjcl_model* m, void* data, const double* qpos,
                           const double* mocap_pos, const double* mocap_quat) {
  if (m->qpos0.count > 0) {
    memcpy(MJCL_DATA(m, data, qpos), qpos, m->qpos0.count * sizeof *qpos);
  }
  for (int64_t body = 0; (size_t)body < m->body_mocapid.count; body++) {
    const int64_t id = mjcl_int(&m->body_mocapid, body);
    for (int64_t i = 0; id >= 0 && i < 3; i++) {
      ((double*)MJCL_DATA(m, data, mocap_pos))[3 * id + i] =
          mocap_pos ? mocap_pos[3 * id + i] : mjcl_real(&m->body_pos, 3 * body + i);
    }
    for (int64_t i = 0; id >= 0 && i < 4; i++) {
      ((double*)MJCL_DATA(m, data, mocap_quat))[4 * id + i] =
          mocap_quat ? mocap_quat[4 * id + i] : mjcl_real(&m->body_quat, 4 * body + i);
    }
  }
  m->engine.mj_kinematics(m->engine.model, data);
}

const void* mjcl_posed_data(const mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                            size_t index, size_t mocaps, void* scratch) {
  const mjcl_model* m = &adapter->model;
  if (!states->datas) {
    run_kinematics(m, scratch, states->qpos + index * m->qpos0.count,
                   states->mocap_pos ? states->mocap_pos + index * 3 * mocaps : NULL,
                   states->mocap_quat ? states->mocap_quat + index * 4 * mocaps : NULL);
    return scratch;
  }
  const void* data = states->datas[index];
  if (!mjcl_needs_kinematics(adapter, states, index)) {
    return data;
  }
  run_kinematics(m, scratch, MJCL_DATA(m, data, qpos), MJCL_DATA(m, data, mocap_pos),
                 MJCL_DATA(m, data, mocap_quat));
  return scratch;
}

void mjcl_drop_posers(mjcl_mujoco* adapter) {
  for (size_t i = 0; i < adapter->posers.count; i++) {
    adapter->model.engine.mj_deleteData(adapter->posers.items[i].data);
    mjcl_skeleton_free(&adapter->posers.items[i].skeleton);
  }
  adapter->posers.count = 0;
}

mjcl_status mjcl_prepare_posers(mjcl_mujoco* adapter, size_t count, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  // Their static bodies may be where an environment's fields put them.
  if (!mjcl_uses_skeleton(adapter) && adapter->posers.count > 0 &&
      adapter->posers.items[0].skeleton.words.count > 0) {
    mjcl_drop_posers(adapter);
  }
  while (adapter->posers.count < count) {
    void* data = m->engine.mj_makeData(m->engine.model);
    mjcl_poser* added = data ? MJCL_LIST_ADD(&adapter->posers) : NULL;
    if (!added) {
      m->engine.mj_deleteData(data);
      return MJCL_NO_MEMORY("an mjData");
    }
    added->data = data;
  }
  for (size_t i = 0; mjcl_uses_skeleton(adapter) && i < count; i++) {
    MJCL_TRY(mjcl_skeleton_copy(&adapter->posers.items[i].skeleton, m, error));
  }
  return MJCL_OK;
}
