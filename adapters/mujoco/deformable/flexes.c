// Flexes: a mesh for each material of the surface, and figures for the edges and vertices.
#include "adapters/mujoco/adapter.h"
#include "hash.h"
#include "status.h"

static void draw_vertices(const mjcl_figure* figure, mjcl_sketch* sketch) {
  const mjcl_model* m = &sketch->adapter->model;
  const mjcl_binding* binding = &sketch->adapter->deformables.flex_binding;
  const int64_t flex = figure->geom.object_id, first = mjcl_int(&m->flex_vertadr, flex);
  for (int64_t vertex = first; vertex < first + mjcl_int(&m->flex_vertnum, flex); vertex++) {
    const mjcl_vec center = mjcl_bound_vertex(binding, &sketch->poses, vertex);
    mjcl_draw_link(sketch, figure, center, center);
  }
}

static void draw_edges(const mjcl_figure* figure, mjcl_sketch* sketch) {
  const mjcl_model* m = &sketch->adapter->model;
  const mjcl_binding* binding = &sketch->adapter->deformables.flex_binding;
  const int64_t flex = figure->geom.object_id, first = mjcl_int(&m->flex_edgeadr, flex);
  for (int64_t edge = first; edge < first + mjcl_int(&m->flex_edgenum, flex); edge++) {
    mjcl_vec ends[2];
    for (int k = 0; k < 2; k++) {
      const int64_t vertex = mjcl_int(&m->flex_edge, 2 * edge + k);
      ends[k] =
          mjcl_bound_vertex(binding, &sketch->poses, mjcl_int(&m->flex_vertadr, flex) + vertex);
    }
    mjcl_draw_link(sketch, figure, ends[0], ends[1]);
  }
}

static mjcl_status import_frame(mjcl_mujoco* adapter, const mjcl_geom* geom, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const uint32_t show = adapter->options.shown.show;
  const float radius_m = mjcl_float(&m->flex_radius, geom->object_id);
  mjcl_figure figure = {.geom = *geom};
  figure.geom.size[0] = figure.geom.size[1] = radius_m;
  if (radius_m > 0 && (show & MJCL_SHOW_FLEXVERT)) {
    figure.draw = draw_vertices;
    figure.geom.shape = MJCL_SHAPE_SPHERE;
    MJCL_TRY(mjcl_add_figure(adapter, &figure, mjcl_int(&m->flex_vertnum, geom->object_id), error));
  }
  if (radius_m > 0 && (show & MJCL_SHOW_FLEXEDGE)) {
    figure.draw = draw_edges;
    figure.geom.shape = MJCL_SHAPE_CYLINDER;
    MJCL_TRY(mjcl_add_figure(adapter, &figure, mjcl_int(&m->flex_edgenum, geom->object_id), error));
  }
  return MJCL_OK;
}

// Of all that can be edited and decides the faces.
static uint64_t hash_faces(const mjcl_model* m, mjcl_flex_part part) {
  uint64_t hash = mjcl_hash_word(0, part.is_smooth);
  hash = mjcl_hash_word(hash, (uint64_t)mjcl_int(&m->flex_flatskin, part.flex));
  for (int64_t element = 0; element < mjcl_int(&m->flex_elemnum, part.flex); element++) {
    hash = mjcl_hash_word(hash, mjcl_element_material(m, part.flex, element) == part.material);
  }
  return hash;
}

static mjcl_status import_surface(mjcl_mujoco* adapter, mjcl_flex_part part, size_t index,
                                  mjcl_texture_use use, mjcl_geom geom, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  mjcl_bound_mesh bound = {.object_type = MJ_OBJECT_FLEX,
                           .object_id = geom.object_id,
                           .part = index,
                           .inflate_m = mjcl_float(&m->flex_radius, part.flex),
                           .faces_hash = hash_faces(m, part)};
  if (!mjcl_find_bound_mesh(adapter, &bound)) {
    MJCL_TRY(mjcl_set_flex_mesh(adapter, part, bound.core_id, &bound.is_empty, error));
    MJCL_TRY(mjcl_note_bound_mesh(adapter, &bound, error));
  }
  if (bound.is_empty) {
    return MJCL_OK;
  }
  geom.shape = MJCL_SHAPE_MESH;
  geom.mesh = bound.core_id;
  if (mjcl_int(&m->flex_texcoordadr, part.flex) >= 0) {
    const float size[3] = {bound.inflate_m, MJ_UNSET_SIZE, MJ_UNSET_SIZE};
    MJCL_TRY(mjcl_import_mapping(adapter, use, size, true, &geom, error));
  }
  return mjcl_append_geom(adapter, &geom, error);
}

static uint32_t foreground_flag(const mjcl_mujoco* adapter, int64_t flex) {
  const mjcl_model* m = &adapter->model;
  return mjcl_int(&m->flex_interp, flex)
             ? mjcl_foreground_flag(adapter, &m->flex_nodebodyid, mjcl_int(&m->flex_nodeadr, flex),
                                    mjcl_int(&m->flex_nodenum, flex))
             : mjcl_foreground_flag(adapter, &m->flex_vertbodyid, mjcl_int(&m->flex_vertadr, flex),
                                    mjcl_int(&m->flex_vertnum, flex));
}

static mjcl_status import_part(mjcl_mujoco* adapter, int64_t flex, size_t index,
                               mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const uint32_t show = adapter->options.shown.show;
  const bool has_faces = mjcl_int(&m->flex_dim, flex) > 1;
  const mjcl_flex_part part = {flex, adapter->deformables.flex_materials.items[index],
                               has_faces && (show & MJCL_SHOW_FLEXSKIN)};
  mjcl_geom geom = {.flags = foreground_flag(adapter, flex),
                    .object_id = (int32_t)flex,
                    .object_type = MJ_OBJECT_FLEX};
  const mjcl_texture_use use =
      mjcl_import_moving_material(adapter, part.material, &m->flex_rgba, flex, &geom.material);
  if (geom.material.rgba[3] == 0) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_bind_flexes(adapter, error));
  // All edges and vertices take the first material, and a smooth surface replaces them.
  if (index == 0 && !part.is_smooth) {
    MJCL_TRY(import_frame(adapter, &geom, error));
  }
  return has_faces && (show & (MJCL_SHOW_FLEXSKIN | MJCL_SHOW_FLEXFACE))
             ? import_surface(adapter, part, index, use, geom, error)
             : MJCL_OK;
}

// In the order of their first use.
static mjcl_status list_materials(mjcl_mujoco* adapter, int64_t flex, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  mjcl_deformables* d = &adapter->deformables;
  d->flex_materials.count = 0;
  for (int64_t element = 0; element < mjcl_int(&m->flex_elemnum, flex); element++) {
    const int64_t material = mjcl_element_material(m, flex, element);
    size_t index = 0;
    while (index < d->flex_materials.count && d->flex_materials.items[index] != material) {
      index++;
    }
    if (index == d->flex_materials.count && !MJCL_LIST_RESIZE(&d->flex_materials, index + 1)) {
      return MJCL_NO_MEMORY("the materials of a flex");
    }
    d->flex_materials.items[index] = material;
  }
  return MJCL_OK;
}

mjcl_status mjcl_import_flexes(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_array* groups = &adapter->model.flex_group;
  for (int64_t flex = 0; (size_t)flex < groups->count; flex++) {
    if (mjcl_is_group_shown(adapter->options.shown.flexgroup, mjcl_int(groups, flex))) {
      MJCL_TRY(list_materials(adapter, flex, error));
      for (size_t index = 0; index < adapter->deformables.flex_materials.count; index++) {
        MJCL_TRY(import_part(adapter, flex, index, error));
      }
    }
  }
  return MJCL_OK;
}
