// Skins: meshes whose vertices are pulled by bones.
#include <stdlib.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

static mjcl_status add_bone(const mjcl_model* m, int64_t skin, int64_t bone, mjcl_pulls* pulls,
                            mjcl_error* error) {
  const mjcl_vec bind_pos = mjcl_vec_at(&m->skin_bonebindpos, bone);
  const mjcl_quat bind_quat = mjcl_quat_at(&m->skin_bonebindquat, bone);
  const int64_t first = mjcl_int(&m->skin_bonevertadr, bone);
  for (int64_t i = first; i < first + mjcl_int(&m->skin_bonevertnum, bone); i++) {
    const int64_t vertex = mjcl_int(&m->skin_bonevertid, i);
    const mjcl_vec bound = mjcl_vec_at(&m->skin_vert, mjcl_int(&m->skin_vertadr, skin) + vertex);
    MJCL_TRY(mjcl_add_pull(pulls, vertex, mjcl_int(&m->skin_bonebodyid, bone),
                           mjcl_real(&m->skin_bonevertweight, i),
                           mjcl_unrotate(bind_quat, mjcl_minus(bound, bind_pos)), error));
  }
  return MJCL_OK;
}

static mjcl_status set_mesh(mjcl_mujoco* adapter, const mjcl_bound_mesh* bound, mjcl_pulls* pulls,
                            mjcl_binding* binding, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const int64_t id = bound->object_id, first_bone = mjcl_int(&m->skin_boneadr, id);
  const uint32_t vertex_count = (uint32_t)mjcl_int(&m->skin_vertnum, id),
                 face_count = (uint32_t)mjcl_int(&m->skin_facenum, id);
  for (int64_t bone = first_bone; bone < first_bone + mjcl_int(&m->skin_bonenum, id); bone++) {
    MJCL_TRY(add_bone(m, id, bone, pulls, error));
  }
  MJCL_TRY(mjcl_bind(binding, pulls, vertex_count, error));
  const mjcl_skin skin = {.first_influence = binding->first.items,
                          .influences = binding->influences.items,
                          .inflate_m = bound->inflate_m};
  const mjcl_mesh mesh = {
      .vertices = mjcl_rows(&m->skin_vert, mjcl_int(&m->skin_vertadr, id), vertex_count, 3),
      .vertex_count = vertex_count,
      .faces = mjcl_rows(&m->skin_face, mjcl_int(&m->skin_faceadr, id), face_count, 3),
      .face_count = face_count,
      .texcoords =
          mjcl_rows(&m->skin_texcoord, mjcl_int(&m->skin_texcoordadr, id), vertex_count, 2),
      .texcoord_count = vertex_count,
      .skin = &skin};
  MJCL_TRY(mjcl_renderer_set_mesh(adapter->core, bound->core_id, &mesh, error));
  return mjcl_note_bound_mesh(adapter, bound, error);
}

static mjcl_status import_mesh(mjcl_mujoco* adapter, mjcl_geom* geom, mjcl_error* error) {
  mjcl_bound_mesh bound = {.object_type = MJ_OBJECT_SKIN,
                           .object_id = geom->object_id,
                           .inflate_m = mjcl_float(&adapter->model.skin_inflate, geom->object_id)};
  mjcl_status status = MJCL_OK;
  if (!mjcl_find_bound_mesh(adapter, &bound)) {
    mjcl_pulls pulls = {0};
    mjcl_binding binding = {0};
    status = set_mesh(adapter, &bound, &pulls, &binding, error);
    free(pulls.items);
    mjcl_binding_free(&binding);
  }
  geom->mesh = bound.core_id;
  return status;
}

static mjcl_status import_skin(mjcl_mujoco* adapter, int64_t id, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  mjcl_geom geom = {
      .shape = MJCL_SHAPE_MESH, .object_id = (int32_t)id, .object_type = MJ_OBJECT_SKIN};
  const mjcl_texture_use use = mjcl_import_moving_material(adapter, mjcl_int(&m->skin_matid, id),
                                                           &m->skin_rgba, id, &geom.material);
  if (geom.material.rgba[3] == 0) {
    return MJCL_OK;
  }
  geom.flags = mjcl_foreground_flag(adapter, &m->skin_bonebodyid, mjcl_int(&m->skin_boneadr, id),
                                    mjcl_int(&m->skin_bonenum, id));
  MJCL_TRY(import_mesh(adapter, &geom, error));
  const float size[3] = {MJ_UNSET_SIZE, MJ_UNSET_SIZE, MJ_UNSET_SIZE};
  MJCL_TRY(mjcl_import_mapping(adapter, use, size, mjcl_int(&m->skin_texcoordadr, id) >= 0, &geom,
                               error));
  return mjcl_append_geom(adapter, &geom, error);
}

mjcl_status mjcl_import_skins(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_scene_option* shown = &adapter->options.shown;
  const mjcl_array* groups = &adapter->model.skin_group;
  for (int64_t id = 0; (size_t)id < groups->count && (shown->show & MJCL_SHOW_SKIN); id++) {
    if (mjcl_is_group_shown(shown->skingroup, mjcl_int(groups, id))) {
      MJCL_TRY(import_skin(adapter, id, error));
    }
  }
  return MJCL_OK;
}
