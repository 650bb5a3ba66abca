// The poses and sizes of geoms and sites that follow from other fields.
#include "adapters/mujoco/adapter.h"
#include "status.h"

typedef struct {
  mjcl_mujoco* adapter;
  size_t env;
  const mjcl_array* body;
  int type, data_id, size, pos, quat;
} family;

static bool is_given(const family* f, int field) {
  return mjcl_has_field(&f->adapter->fields, MJCL_LAYER_FIELDS, field, f->env);
}

static const mjcl_array* shown(const family* f, int field) {
  return mjcl_field_in(&f->adapter->model, field);
}

static mjcl_array beneath(const family* f, int field) {
  return mjcl_field_up_to(&f->adapter->fields, MJCL_LAYER_MODELS, field, f->env);
}

// What the caller has given stays.
static mjcl_status put_pose(const family* f, int64_t id, mjcl_pose pose, mjcl_error* error) {
  double* pos = mjcl_derived_field(f->adapter, f->pos);
  double* quat = mjcl_derived_field(f->adapter, f->quat);
  if (!pos || !quat) {
    return MJCL_NO_MEMORY("a field");
  }
  if (!is_given(f, f->pos)) {
    mjcl_put_vec(pose.pos, pos + 3 * id);
  }
  if (!is_given(f, f->quat)) {
    quat[4 * id] = pose.quat.w;
    mjcl_put_vec(pose.quat.axis, quat + 4 * id + 1);
  }
  return MJCL_OK;
}

// -1 unless the object is a mesh.
static int64_t mesh_of(const mjcl_model* m, const mjcl_array* types, const mjcl_array* data_ids,
                       int64_t id) {
  const int64_t mesh = mjcl_int(data_ids, id);
  return mjcl_int(types, id) >= MJ_MESH && (uint64_t)mesh < m->mesh_vertnum.count ? mesh : -1;
}

// The compiler centres and aligns a mesh, and makes up for that in the pose of each user.
static mjcl_pose mesh_frame(const mjcl_model* m, int64_t mesh) {
  return mesh < 0 ? (mjcl_pose){.quat = {.w = 1}} : mjcl_pose_at(&m->mesh_pos, &m->mesh_quat, mesh);
}

static mjcl_vec mesh_size(mjcl_fields* fields, int64_t mesh) {
  const mjcl_model* m = &fields->model;
  mjcl_vec* size = &fields->mesh_sizes.items[mesh];
  const int64_t count = mjcl_dot(*size, *size) == 0 ? mjcl_int(&m->mesh_vertnum, mesh) : 0;
  for (int64_t i = 0; i < count; i++) {
    const mjcl_vec v = mjcl_vec_at(&m->mesh_vert, mjcl_int(&m->mesh_vertadr, mesh) + i);
    *size =
        (mjcl_vec){fmax(size->x, fabs(v.x)), fmax(size->y, fabs(v.y)), fmax(size->z, fabs(v.z))};
  }
  return *size;
}

// The size of a mesh or a height field is that of its asset. It shows in the scale of a texture.
static mjcl_status follow_asset(const family* f, int64_t id, mjcl_error* error) {
  const mjcl_model* m = &f->adapter->model;
  const mjcl_array old_types = beneath(f, f->type), old_ids = beneath(f, f->data_id),
                   old_sizes = beneath(f, f->size);
  const int64_t old_mesh = mesh_of(m, &old_types, &old_ids, id),
                mesh = mesh_of(m, shown(f, f->type), shown(f, f->data_id), id);
  if (mesh != old_mesh) {
    const mjcl_array old_pos = beneath(f, f->pos), old_quat = beneath(f, f->quat);
    const mjcl_pose written = mjcl_nested_pose(mjcl_pose_at(&old_pos, &old_quat, id),
                                               mjcl_inverse_pose(mesh_frame(m, old_mesh)));
    MJCL_TRY(put_pose(f, id, mjcl_nested_pose(written, mesh_frame(m, mesh)), error));
  }
  if (mesh < 0 && mjcl_int(shown(f, f->type), id) != MJ_HFIELD) {
    return MJCL_OK;
  }
  double* sizes = mjcl_derived_field(f->adapter, f->size);
  if (!sizes || !MJCL_LIST_RESIZE(&f->adapter->fields.mesh_sizes, m->mesh_vertnum.count)) {
    return MJCL_NO_MEMORY("a field");
  }
  double terrain[4];
  mjcl_reals(&m->hfield_size, mjcl_int(shown(f, f->data_id), id), 4, terrain);
  mjcl_put_vec(mesh < 0 ? (mjcl_vec){terrain[0], terrain[1], terrain[2] / 4 + terrain[3] / 2}
               : mesh == old_mesh ? mjcl_vec_at(&old_sizes, id)
                                  : mesh_size(&f->adapter->fields, mesh),
               sizes + 3 * id);
  return MJCL_OK;
}

static mjcl_status derive_family(const family* f, mjcl_error* error) {
  const bool is_reshaped = is_given(f, f->type) || is_given(f, f->data_id) ||
                           is_given(f, f->size) || is_given(f, MJCL_FIELD_hfield_size);
  for (int64_t id = 0; is_reshaped && (size_t)id < f->body->count; id++) {
    MJCL_TRY(follow_asset(f, id, error));
  }
  return MJCL_OK;
}

mjcl_status mjcl_derive_shapes(mjcl_mujoco* adapter, size_t env, mjcl_error* error) {
#define FAMILY(name)                                                                        \
  (&(family){adapter, env, &adapter->model.name##_bodyid, MJCL_FIELD_##name##_type,         \
             MJCL_FIELD_##name##_dataid, MJCL_FIELD_##name##_size, MJCL_FIELD_##name##_pos, \
             MJCL_FIELD_##name##_quat})
  MJCL_TRY(derive_family(FAMILY(geom), error));
  return derive_family(FAMILY(site), error);
}
