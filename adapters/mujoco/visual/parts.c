// Builds the core's geoms, which are the parts of an mjvGeom.
#include <string.h>

#include "adapters/mujoco/visual/visual.h"
#include "status.h"

mjcl_status mjcl_visual_warn_undrawable(mjcl_visual* visual, mjcl_error* error) {
  return mjcl_warn(visual->adapter, error,
                   "geoms and lights that hold NaN or infinity are left out of the picture");
}

mjcl_status mjcl_visual_add(mjcl_visual* visual, const mjcl_geom* part, mjcl_error* error) {
  if (!mjcl_are_drawable(part->pos, 3) || !mjcl_are_drawable(part->quat, 4) ||
      !mjcl_are_drawable(part->size, 3)) {
    return mjcl_visual_warn_undrawable(visual, error);
  }
  mjcl_geom* added = MJCL_LIST_ADD(&visual->geoms);
  if (!added) {
    return MJCL_NO_MEMORY("the geoms");
  }
  *added = *part;
  return MJCL_OK;
}

mjcl_status mjcl_visual_add_rod(mjcl_visual* visual, const mjcl_geom* base, mjcl_vec from,
                                mjcl_vec to, double radius_m, mjcl_error* error) {
  const mjcl_vec span = mjcl_minus(to, from);
  const double length_m = mjcl_length(span);
  if (length_m == 0) {
    return MJCL_OK;
  }
  // A rod is the same either way round, so take the way that is under a quarter turn from +z.
  const mjcl_vec axis = mjcl_times(span, copysign(1 / length_m, span.z));
  mjcl_geom rod = *base;
  rod.shape = MJCL_SHAPE_CYLINDER;
  rod.quat[0] = (float)(1 + axis.z);
  mjcl_store((mjcl_vec){-axis.y, axis.x, 0}, rod.quat + 1);
  mjcl_store(mjcl_mix(from, to, 0.5), rod.pos);
  mjcl_store((mjcl_vec){radius_m, radius_m, 0.5 * length_m}, rod.size);
  return mjcl_visual_add(visual, &rod, error);
}

static bool count_up_to(mjcl_visual* visual, size_t end) {
  const size_t start = visual->counting.count;
  if (end > start && !MJCL_LIST_RESIZE(&visual->counting, end)) {
    return false;
  }
  for (size_t i = start; i < end; i++) {
    visual->counting.items[i] = (uint32_t)i;
  }
  return true;
}

static bool take_mesh_id(mjcl_visual* visual, uint32_t* id_out) {
  if (visual->used_passing_meshes == visual->passing_meshes.count) {
    uint32_t* added = MJCL_LIST_ADD(&visual->passing_meshes);
    if (!added) {
      return false;
    }
    *added = visual->adapter->mesh_count++;
  }
  *id_out = visual->passing_meshes.items[visual->used_passing_meshes++];
  return true;
}

mjcl_status mjcl_visual_add_mesh(mjcl_visual* visual, const mjcl_geom* part, mjcl_mesh mesh,
                                 mjcl_error* error) {
  if (!mjcl_are_drawable(mesh.vertices, 3 * (size_t)mesh.vertex_count) ||
      !mjcl_are_drawable(mesh.normals, 3 * (size_t)mesh.normal_count)) {
    return mjcl_visual_warn_undrawable(visual, error);
  }
  mjcl_geom geom = *part;
  geom.shape = MJCL_SHAPE_MESH;
  if (!take_mesh_id(visual, &geom.mesh) ||
      (!mesh.faces && !count_up_to(visual, mesh.vertex_count))) {
    return MJCL_NO_MEMORY("a mesh");
  }
  if (!mesh.faces) {
    mesh.faces = visual->counting.items;
    mesh.face_count = mesh.vertex_count / 3;
  }
  MJCL_TRY(mjcl_renderer_set_mesh(visual->adapter->core, geom.mesh, &mesh, error));
  return mjcl_visual_add(visual, &geom, error);
}

static bool is_rotation(const float rows[9]) {
  bool is_close = true;
  for (int axis = 0; axis < 3; axis++) {
    const mjcl_vec own = mjcl_column(rows, axis);
    const mjcl_vec implied =
        mjcl_cross(mjcl_column(rows, (axis + 1) % 3), mjcl_column(rows, (axis + 2) % 3));
    // Room for numbers typed with 3 digits.
    is_close &= mjcl_distance(own, implied) < 1e-2 && fabs(mjcl_length(own) - 1) < 1e-2;
  }
  return is_close;
}

mjcl_status mjcl_visual_pose(mjcl_visual* visual, const mjcl_mjv_geom* source, mjcl_geom* part,
                             mjcl_error* error) {
  double rows[9];
  for (int i = 0; i < 9; i++) {
    rows[i] = source->mat[i];
  }
  mjcl_quat_from_matrix(rows, part->quat);
  memcpy(part->pos, source->pos, sizeof part->pos);
  return is_rotation(source->mat)
             ? MJCL_OK
             : mjcl_warn(
                   visual->adapter, error,
                   "a geom's mat is no rotation; its stretch, shear or mirroring is not drawn");
}

mjcl_vec mjcl_visual_point(const mjcl_mjv_geom* source, mjcl_vec point_geom) {
  mjcl_vec point = mjcl_along(mjcl_load(source->pos), mjcl_column(source->mat, 0), point_geom.x);
  point = mjcl_along(point, mjcl_column(source->mat, 1), point_geom.y);
  return mjcl_along(point, mjcl_column(source->mat, 2), point_geom.z);
}

mjcl_texture_use mjcl_visual_texture(const mjcl_visual* visual, const mjcl_mjv_geom* source) {
  if (visual->layout.has_geom_textures) {
    return (mjcl_texture_use){.texture = source->texid,
                              .repeat = {source->texrepeat[0], source->texrepeat[1]},
                              .is_uniform = source->texuniform};
  }
  mjcl_material unused;
  return mjcl_import_material(visual->adapter, source->matid, source->rgba, &unused);
}
