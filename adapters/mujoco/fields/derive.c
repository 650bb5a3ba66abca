// MuJoCo's compiler derives the offsets of tracking cameras and lights from their fields, in qpos0.
#include "adapters/mujoco/adapter.h"
#include "status.h"

double* mjcl_derived_field(mjcl_mujoco* adapter, int id) {
  mjcl_array* array = mjcl_field_in(&adapter->model, id);
  if (!MJCL_LIST_RESIZE(&adapter->fields.derived[id], array->count)) {
    return NULL;
  }
  double* values = adapter->fields.derived[id].items;
  if (array->data != values) {
    mjcl_reals(array, 0, (int)array->count, values);
    *array = MJCL_REALS(values, array->count);
    adapter->fields.derived_ids[adapter->fields.derived_count++] = (uint8_t)id;
  }
  return values;
}

void mjcl_drop_derived(mjcl_mujoco* adapter) {
  mjcl_fields* fields = &adapter->fields;
  while (fields->derived_count > 0) {
    const int id = fields->derived_ids[--fields->derived_count];
    *mjcl_field_in(&adapter->model, id) = *mjcl_field_in(&fields->model, id);
  }
}

// In qpos0 no joint moves its body.
mjcl_pose mjcl_rest_pose(const mjcl_model* m, int64_t body) {
  mjcl_pose pose = {.quat = {.w = 1}};
  for (int64_t below = INT64_MAX; body > 0 && body < below;) {
    pose = mjcl_nested_pose(mjcl_pose_at(&m->body_pos, &m->body_quat, body), pose);
    below = body;
    body = mjcl_int(&m->body_parentid, body);
  }
  return pose;
}

static mjcl_vec find_rest_center(const mjcl_model* m, int64_t root) {
  mjcl_vec moment = {0};
  double mass_kg = 0;
  // A subtree's bodies follow each other.
  for (int64_t body = root; (size_t)body < m->body_parentid.count &&
                            (body == root || mjcl_int(&m->body_parentid, body) >= root);
       body++) {
    const mjcl_vec center =
        mjcl_pose_point(mjcl_rest_pose(m, body), mjcl_vec_at(&m->body_ipos, body));
    moment = mjcl_along(moment, center, mjcl_real(&m->body_mass, body));
    mass_kg += mjcl_real(&m->body_mass, body);
  }
  return mass_kg > 0 ? mjcl_times(moment, 1 / mass_kg)
                     : mjcl_pose_point(mjcl_rest_pose(m, root), mjcl_vec_at(&m->body_ipos, root));
}

// Most environments have the bodies of the one before.
static mjcl_vec rest_center(mjcl_mujoco* adapter, int64_t body) {
  const mjcl_model* m = &adapter->model;
  mjcl_rest_center* last = &adapter->fields.rest_center;
  if (last->body != body || last->sources[0] != m->body_pos.data ||
      last->sources[1] != m->body_quat.data || last->sources[2] != m->body_ipos.data ||
      last->sources[3] != m->body_mass.data) {
    *last = (mjcl_rest_center){
        body,
        {m->body_pos.data, m->body_quat.data, m->body_ipos.data, m->body_mass.data},
        find_rest_center(m, body)};
  }
  return last->center;
}

// The fields that cameras and lights both have. `turn` is cam_quat or light_dir.
typedef struct {
  const mjcl_array* body;
  int mode, target, pos, turn, pos0, poscom0, turn0;
} family;

static mjcl_status derive_offset(mjcl_mujoco* adapter, const family* f, int64_t id, int offset,
                                 mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const int64_t body = mjcl_int(f->body, id), target = mjcl_int(mjcl_field_in(m, f->target), id);
  const mjcl_pose rest = mjcl_rest_pose(m, body);
  const mjcl_vec origin =
      offset == f->pos0 ? rest.pos : rest_center(adapter, target >= 0 ? target : body);
  const mjcl_vec pos = mjcl_pose_point(rest, mjcl_vec_at(mjcl_field_in(m, f->pos), id));
  double* offsets = mjcl_derived_field(adapter, offset);
  if (!offsets) {
    return MJCL_NO_MEMORY("a field");
  }
  mjcl_put_vec(mjcl_minus(pos, origin), offsets + 3 * id);
  return MJCL_OK;
}

static mjcl_status derive_turn(mjcl_mujoco* adapter, const family* f, int64_t id,
                               mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const mjcl_pose rest = mjcl_rest_pose(m, mjcl_int(f->body, id));
  double* turns = mjcl_derived_field(adapter, f->turn0);
  if (!turns) {
    return MJCL_NO_MEMORY("a field");
  }
  if (f->turn == MJCL_FIELD_light_dir) {
    mjcl_put_vec(mjcl_rotate(rest.quat, mjcl_vec_at(&m->light_dir, id)), turns + 3 * id);
    return MJCL_OK;
  }
  const mjcl_quat turn = mjcl_nested_pose(rest, mjcl_pose_at(&m->cam_pos, &m->cam_quat, id)).quat;
  for (int64_t row = 0; row < 3; row++) {
    const mjcl_vec axis = {row == 0, row == 1, row == 2};
    mjcl_put_vec(mjcl_unrotate(turn, axis), turns + 9 * id + 3 * row);
  }
  return MJCL_OK;
}

static mjcl_status derive_mounts(mjcl_mujoco* adapter, const family* f, size_t env,
                                 mjcl_error* error) {
#define HAS(id) mjcl_has_field(&adapter->fields, MJCL_LAYER_FIELDS, id, env)
  const bool is_turned = HAS(MJCL_FIELD_body_quat) || HAS(f->turn);
  const bool is_moved = HAS(MJCL_FIELD_body_quat) || HAS(MJCL_FIELD_body_pos) || HAS(f->pos) ||
                        HAS(MJCL_FIELD_body_ipos) || HAS(MJCL_FIELD_body_mass) || HAS(f->target);
  for (int64_t id = 0; (size_t)id < f->body->count; id++) {
    const int64_t mode = mjcl_int(mjcl_field_in(&adapter->model, f->mode), id);
    if (mode != MJCL_MOUNT_TRACK && mode != MJCL_MOUNT_TRACK_COM) {
      continue;
    }
    const int offset = mode == MJCL_MOUNT_TRACK ? f->pos0 : f->poscom0;
    if (is_moved && !HAS(offset)) {
      MJCL_TRY(derive_offset(adapter, f, id, offset, error));
    }
    if (is_turned && !HAS(f->turn0)) {
      MJCL_TRY(derive_turn(adapter, f, id, error));
    }
  }
  return MJCL_OK;
#undef HAS
}

mjcl_status mjcl_derive_fields(mjcl_mujoco* adapter, size_t env, uint32_t effects,
                               mjcl_error* error) {
#define FAMILY(name, turn, turn0)                                                               \
  (&(family){&adapter->model.name##_bodyid, MJCL_FIELD_##name##_mode,                           \
             MJCL_FIELD_##name##_targetbodyid, MJCL_FIELD_##name##_pos,                         \
             MJCL_FIELD_##name##_##turn, MJCL_FIELD_##name##_pos0, MJCL_FIELD_##name##_poscom0, \
             MJCL_FIELD_##name##_##turn0})
  if (effects & MJCL_ON_CAMERAS) {
    MJCL_TRY(derive_mounts(adapter, FAMILY(cam, quat, mat0), env, error));
  }
  if (effects & MJCL_ON_LIGHTS) {
    MJCL_TRY(derive_mounts(adapter, FAMILY(light, dir, dir0), env, error));
  }
  return effects & MJCL_ON_OBJECTS ? mjcl_derive_shapes(adapter, env, error) : MJCL_OK;
}
