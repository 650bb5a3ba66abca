// Geoms and sites.
#include <math.h>
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// The most cells that MuJoCo cuts a plane into, along an axis.
#define PLANE_CELLS 200.0f

static void set_plane_cells(const mjcl_mujoco* adapter, const float size[3], mjcl_texture_use use,
                            mjcl_geom* geom) {
  const mjcl_model* m = &adapter->model;
  // An infinite plane is drawn a little wider than the sky, and follows the camera.
  const float width_m = 2.1f * mjcl_float(&m->map_zfar, 0) * mjcl_float(&m->extent, 0);
  for (int axis = 0; axis < 2; axis++) {
    if (size[axis] > 0) {
      geom->size[axis] = size[axis];
      geom->cell_m[axis] = 2 * fmaxf(size[2], size[axis] / (PLANE_CELLS - 2));
    } else {
      geom->cell_snap_m[axis] =
          2 * (use.repeat[axis] > 0 ? 2 / use.repeat[axis] : width_m / (PLANE_CELLS - 2));
      geom->cell_m[axis] = (width_m + geom->cell_snap_m[axis]) / PLANE_CELLS;
    }
  }
}

mjcl_status mjcl_import_shape(mjcl_mujoco* adapter, const mjcl_shape_source* source,
                              mjcl_texture_use use, mjcl_geom* geom, mjcl_error* error) {
  static const mjcl_shape shapes[] = {MJCL_SHAPE_PLANE,   MJCL_SHAPE_MESH,      MJCL_SHAPE_SPHERE,
                                      MJCL_SHAPE_CAPSULE, MJCL_SHAPE_ELLIPSOID, MJCL_SHAPE_CYLINDER,
                                      MJCL_SHAPE_BOX,     MJCL_SHAPE_MESH,      MJCL_SHAPE_MESH};
  const mjcl_model* m = &adapter->model;
  if (source->type < MJ_PLANE || source->type > MJ_SDF) {
    geom->shape = MJCL_SHAPE_NONE;
    return mjcl_warn(adapter, error, "geoms of type %d (mjtGeom) are not drawn", (int)source->type);
  }
  geom->shape = shapes[source->type];
  bool has_texcoords = false;
  if (geom->shape == MJCL_SHAPE_PLANE) {
    set_plane_cells(adapter, source->size, use, geom);
  } else if (source->type == MJ_HFIELD) {
    MJCL_TRY(mjcl_import_terrain(adapter, source->data_id, &geom->mesh, error));
  } else if (geom->shape == MJCL_SHAPE_MESH) {
    const bool is_hull = source->shows_hull && mjcl_int(&m->mesh_graphadr, source->data_id) >= 0;
    MJCL_TRY(mjcl_import_mesh(adapter, is_hull ? MJCL_MESH_HULL : MJCL_MESH_PLAIN, source->data_id,
                              false, &geom->mesh, error));
    has_texcoords = mjcl_int(&m->mesh_texcoordadr, source->data_id) >= 0;
  } else {
    memcpy(geom->size, source->size, sizeof geom->size);
  }
  for (int axis = 0; geom->shape == MJCL_SHAPE_BOX && axis < 3; axis++) {
    geom->cell_m[axis] = 2 * source->size[axis] / fmaxf(mjcl_float(&m->numquads, 0), 1);
  }
  return mjcl_import_mapping(adapter, use, source->size, has_texcoords, geom, error);
}

bool mjcl_is_group_shown(const uint8_t groups[6], int64_t group) {
  return groups[group < 0 ? 0 : group > 5 ? 5 : group];
}

uint32_t mjcl_foreground_flag(const mjcl_mujoco* adapter, const mjcl_array* bodies, int64_t first,
                              int64_t count) {
  for (int64_t i = first; i < first + count; i++) {
    const uint64_t body = (uint64_t)mjcl_int(bodies, i);
    if (body < adapter->options.is_foreground.count && adapter->options.is_foreground.items[body]) {
      return MJCL_GEOM_FOREGROUND;
    }
  }
  return 0;
}

mjcl_status mjcl_append_geom(mjcl_mujoco* adapter, const mjcl_geom* geom, mjcl_error* error) {
  mjcl_geom* added = MJCL_LIST_ADD(&adapter->geoms);
  if (!added) {
    return MJCL_NO_MEMORY("the geoms");
  }
  *added = *geom;
  return MJCL_OK;
}

// The arrays that geoms and sites both have.
typedef struct {
  int32_t object_type;
  const uint8_t* groups;
  const mjcl_array *type, *body, *data_id, *material, *group, *size, *pos, *quat, *rgba;
} family;

static mjcl_shape_source read_shape(const mjcl_mujoco* adapter, const family* f, int64_t id) {
  const mjcl_model* m = &adapter->model;
  const bool collides = f->object_type == MJ_OBJECT_SITE || mjcl_int(&m->geom_contype, id) ||
                        mjcl_int(&m->geom_conaffinity, id);
  mjcl_shape_source source = {mjcl_int(f->type, id),
                              mjcl_int(f->data_id, id),
                              collides && (adapter->options.shown.show & MJCL_SHOW_CONVEXHULL),
                              {0}};
  float* size = source.size;
  mjcl_floats(f->size, id, 3, size);
  if (source.type == MJ_SPHERE || source.type == MJ_CAPSULE || source.type == MJ_CYLINDER) {
    size[2] = source.type == MJ_SPHERE ? size[0] : size[1];
    size[1] = size[0];
  }
  return source;
}

static mjcl_status import_object(mjcl_mujoco* adapter, const family* f, int64_t id,
                                 mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const uint32_t show = adapter->options.shown.show;
  const int64_t body = mjcl_int(f->body, id);
  const bool is_static = mjcl_int(&m->body_weldid, body) == 0 &&
                         mjcl_int(&m->body_mocapid, mjcl_int(&m->body_rootid, body)) < 0;
  const bool is_geom = f->object_type == MJ_OBJECT_GEOM;
  if (!mjcl_is_group_shown(f->groups, mjcl_int(f->group, id)) ||
      (is_geom && m->geom_visible.count > 0 && !mjcl_int(&m->geom_visible, id)) ||
      (is_static && !(show & MJCL_SHOW_STATIC))) {
    return MJCL_OK;
  }

  mjcl_geom geom = {
      .body = (uint32_t)body, .object_id = (int32_t)id, .object_type = f->object_type};
  float rgba[4];
  mjcl_floats(f->rgba, id, 4, rgba);
  const mjcl_texture_use use =
      mjcl_import_material(adapter, mjcl_int(f->material, id), rgba, &geom.material);
  if (!is_static && (show & MJCL_SHOW_TRANSPARENT)) {
    geom.material.rgba[3] *= mjcl_float(&m->map_alpha, 0);
  }
  if (geom.material.rgba[3] == 0) {
    return MJCL_OK;
  }
  mjcl_floats(f->pos, id, 3, geom.pos);
  mjcl_floats(f->quat, id, 4, geom.quat);
  if (is_geom && m->geom_castshadow.count > 0 && !mjcl_int(&m->geom_castshadow, id)) {
    geom.flags |= MJCL_GEOM_NO_SHADOW;
  }
  geom.flags |= mjcl_foreground_flag(adapter, f->body, id, 1);
  mjcl_shape_source source = read_shape(adapter, f, id);
  if (is_geom && m->geom_scale.count > 0 && (source.type == MJ_HFIELD || source.type >= MJ_MESH)) {
    mjcl_floats(&m->geom_scale, id, 3, geom.size);
    for (int axis = 0; axis < 3; axis++) {
      source.size[axis] *= geom.size[axis];
    }
  }
  MJCL_TRY(mjcl_import_shape(adapter, &source, use, &geom, error));
  return mjcl_append_geom(adapter, &geom, error);
}

mjcl_status mjcl_import_geoms(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
#define FAMILY(name, object_type)                                                               \
  {                                                                                             \
    object_type, adapter->options.shown.name##group, &m->name##_type, &m->name##_bodyid,        \
        &m->name##_dataid, &m->name##_matid, &m->name##_group, &m->name##_size, &m->name##_pos, \
        &m->name##_quat, &m->name##_rgba                                                        \
  }
  const family families[2] = {FAMILY(geom, MJ_OBJECT_GEOM), FAMILY(site, MJ_OBJECT_SITE)};
#undef FAMILY
  for (const family* f = families; f < families + 2; f++) {
    for (int64_t id = 0; (size_t)id < f->type->count; id++) {
      MJCL_TRY(import_object(adapter, f, id, error));
    }
  }
  return MJCL_OK;
}
