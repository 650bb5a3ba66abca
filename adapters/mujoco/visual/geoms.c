// The geoms of an mjvScene: what all have in common, and the shapes that a model has too.
#include <string.h>

#include "adapters/mujoco/visual/visual.h"
#include "status.h"

static void set_plane_cells(const mjcl_visual* visual, const mjcl_mjv_geom* source,
                            mjcl_geom* plane) {
  const float quads = fmaxf(mjcl_float(&visual->adapter->model.numquads, 0), 1);
  for (int axis = 0; axis < 2; axis++) {
    // MuJoCo has already moved an infinite plane under the camera.
    plane->cell_snap_m[axis] = 0;
    if (source->dataid < 0) {
      plane->cell_m[axis] = 2 * plane->size[axis] / quads;
    }
  }
}

static mjcl_shape_source shape_source(const mjcl_mjv_geom* source) {
  const float* size = source->size;
  mjcl_shape_source shape = {.type = source->type,
                             .data_id = source->dataid,
                             .size = {fabsf(size[0]), fabsf(size[1]), fabsf(size[2])}};
  if (source->type == MJ_MESH || source->type == MJ_SDF) {
    shape.data_id = source->dataid / 2;
    shape.shows_hull = source->dataid % 2;
  } else if (source->type == MJ_SPHERE && (size[1] != size[0] || size[2] != size[0])) {
    shape.type = MJ_ELLIPSOID;
  } else if (source->type == MJ_PLANE && source->dataid >= 0) {
    memcpy(shape.size, size, sizeof shape.size);  // negative is infinite too
  }
  return shape;
}

static bool is_empty(const mjcl_mjv_geom* source) {
  if (source->dataid >= 0) {
    return false;
  }
  // Only a plane of the model can be infinite.
  return source->type == MJ_PLANE
             ? source->size[0] == 0 || source->size[1] == 0
             : source->type == MJ_HFIELD || source->type == MJ_MESH || source->type == MJ_SDF;
}

static mjcl_status add_shape(mjcl_visual* visual, const mjcl_mjv_geom* source,
                             const mjcl_geom* base, mjcl_error* error) {
  if (is_empty(source)) {
    return MJCL_OK;
  }
  if (source->type == MJ_CAPSULE && source->size[1] != source->size[0]) {
    MJCL_TRY(mjcl_warn(visual->adapter, error,
                       "a capsule's size[1] differs from its size[0]; it is drawn round"));
  }
  mjcl_geom geom = *base;
  const mjcl_shape_source shape = shape_source(source);
  MJCL_TRY(mjcl_visual_pose(visual, source, &geom, error));
  MJCL_TRY(mjcl_import_shape(visual->adapter, &shape, mjcl_visual_texture(visual, source), &geom,
                             error));
  if (source->type == MJ_PLANE) {
    set_plane_cells(visual, source, &geom);
  }
  return mjcl_visual_add(visual, &geom, error);
}

static mjcl_part_maker* part_maker(int32_t type) {
  switch (type) {
    case MJ_ARROW:
    case MJ_ARROW_WITHOUT_WEDGES:
    case MJ_ARROW_BOTH_WAYS:
      return mjcl_visual_add_arrow;
    case MJ_LINE:
      return mjcl_visual_add_line;
    case MJ_LINE_BOX:
      return mjcl_visual_add_line_box;
    case MJ_VISUAL_FLEX:
      return mjcl_visual_add_flex;
    case MJ_VISUAL_SKIN:
      return mjcl_visual_add_skin;
    case MJ_TRIANGLE:
      return mjcl_visual_add_triangle;
    case MJ_DISC:
      return mjcl_visual_add_disc;
    default:
      return add_shape;  // which warns of a type that it does not know
  }
}

static mjcl_geom base_of(const mjcl_visual* visual, const mjcl_mjv_geom* source) {
  const bool can_mirror = source->type == MJ_PLANE || source->type == MJ_BOX;
  mjcl_geom base = {.object_id = visual->pass == MJCL_PASS_SEGIDS ? source->segid : source->objid,
                    .object_type = source->objtype,
                    .material = {.emission = source->emission,
                                 .specular = source->specular,
                                 .shininess = source->shininess,
                                 .reflectance = can_mirror ? source->reflectance : 0}};
  memcpy(base.material.rgba, source->rgba, sizeof source->rgba);
  if (source->category == MJ_CATEGORY_DECOR ||
      (visual->layout.has_geom_castshadow && !source->castshadow)) {
    base.flags |= MJCL_GEOM_NO_SHADOW;
  }
  // A plane is never culled, and is transparent from behind whatever the flag says.
  if (!visual->scene.flags.CULL_FACE && source->type != MJ_PLANE) {
    base.flags |= MJCL_GEOM_TWO_SIDED;
  }
  return base;
}

static bool is_in_pass(const mjcl_visual* visual, const mjcl_mjv_geom* source) {
  if (visual->pass != MJCL_PASS_OPAQUE) {
    return visual->pass == MJCL_PASS_COLOR || source->segid >= 0;
  }
  const mjcl_vec to_eye = mjcl_minus(mjcl_load(visual->camera.mount.pos), mjcl_load(source->pos));
  return source->rgba[3] >= MJ_OPAQUE_ALPHA &&
         (source->type != MJ_PLANE || mjcl_dot(to_eye, mjcl_column(source->mat, 2)) >= 0);
}

static mjcl_status import_geom(mjcl_visual* visual, const mjcl_mjv_geom* source,
                               mjcl_error* error) {
  if (source->label[0] && visual->pass == MJCL_PASS_COLOR) {
    MJCL_TRY(mjcl_warn(visual->adapter, error, "text labels (mjvGeom.label) are not drawn"));
  }
  if (source->type == MJ_LABEL || source->type == MJ_NO_GEOM || !is_in_pass(visual, source)) {
    return MJCL_OK;
  }
  if (!mjcl_are_drawable(source->pos, 3) || !mjcl_are_drawable(source->mat, 9) ||
      !mjcl_are_drawable(source->size, 3) || !mjcl_are_drawable(source->rgba, 4)) {
    return mjcl_visual_warn_undrawable(visual, error);
  }
  const mjcl_geom base = base_of(visual, source);
  return part_maker(source->type)(visual, source, &base, error);
}

mjcl_status mjcl_visual_import_geoms(mjcl_visual* visual, mjcl_error* error) {
  visual->geoms.count = 0;
  visual->used_passing_meshes = 0;
  for (size_t i = 0; i < (size_t)visual->scene.ngeom; i++) {
    const mjcl_mjv_geom source = mjcl_mjv_read_geom(&visual->layout, &visual->scene, i);
    mjcl_error cause;
    const mjcl_status status = import_geom(visual, &source, &cause);
    if (status != MJCL_OK) {
      return mjcl_fail(error, status, "scene.geoms[%zu]: %s", i, cause.message);
    }
  }
  return MJCL_OK;
}
