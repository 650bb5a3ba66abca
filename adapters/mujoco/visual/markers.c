// Arrows, triangles and discs.
#include <stdlib.h>

#include "adapters/mujoco/visual/visual.h"
#include "status.h"

#define WEDGE_RADIUS 1.75f  // of an arrow's head, over that of its shaft
enum { MOST_SLICES = 1024 };

static uint32_t slice_count(const mjcl_visual* visual) {
  return (uint32_t)fmin(fmax(mjcl_real(&visual->adapter->model.numslices, 0), 3), MOST_SLICES);
}

static mjcl_vec on_circle(uint32_t slice, uint32_t slices, double radius, double z) {
  const double angle_rad = 360 * MJCL_RADIANS_PER_DEGREE * (slice % slices) / slices;
  return (mjcl_vec){radius * cos(angle_rad), radius * sin(angle_rad), z};
}

// Returns where the next triangle goes.
static float* put_triangle(float* corners, mjcl_vec a, mjcl_vec b, mjcl_vec c) {
  mjcl_store(a, corners);
  mjcl_store(b, corners + 3);
  mjcl_store(c, corners + 6);
  return corners + 9;
}

// Its base is the unit circle, and its tip is at z = 1. `faces` counts up, as no vertex is shared.
static void shape_cone(uint32_t slices, float* vertices, float* normals, uint32_t* faces) {
  const mjcl_vec down = {0, 0, -1};
  for (uint32_t i = 0; i < slices; i++) {
    const mjcl_vec left = on_circle(i, slices, 1, 0), right = on_circle(i + 1, slices, 1, 0);
    vertices = put_triangle(vertices, left, right, (mjcl_vec){0, 0, 1});
    normals = put_triangle(normals, on_circle(i, slices, 1, 1), on_circle(i + 1, slices, 1, 1),
                           on_circle(2 * i + 1, 2 * slices, 1, 1));
    vertices = put_triangle(vertices, right, left, (mjcl_vec){0, 0, 0});
    normals = put_triangle(normals, down, down, down);
  }
  for (uint32_t i = 0; i < 6 * slices; i++) {
    faces[i] = i;
  }
}

static mjcl_status set_cone(mjcl_visual* visual, mjcl_error* error) {
  const uint32_t slices = slice_count(visual), corner_count = 6 * slices;
  float* vertices = calloc(corner_count, 3 * sizeof *vertices);
  float* normals = calloc(corner_count, 3 * sizeof *normals);
  uint32_t* faces = calloc(corner_count, sizeof *faces);
  mjcl_status status = vertices && normals && faces ? MJCL_OK : MJCL_NO_MEMORY("an arrow");
  if (status == MJCL_OK) {
    shape_cone(slices, vertices, normals, faces);
    const mjcl_mesh cone = {.vertices = vertices,
                            .vertex_count = corner_count,
                            .normals = normals,
                            .normal_count = corner_count,
                            .faces = faces,
                            .face_count = corner_count / 3};
    status =
        mjcl_renderer_set_mesh(visual->adapter->core, visual->adapter->mesh_count, &cone, error);
  }
  visual->cone_mesh = status == MJCL_OK ? ++visual->adapter->mesh_count : 0;
  free(vertices);
  free(normals);
  free(faces);
  return status;
}

// Half a turn about the part's own x axis.
static void turn_over(mjcl_geom* part) {
  const float w = part->quat[0], x = part->quat[1], y = part->quat[2], z = part->quat[3];
  part->quat[0] = -x;
  mjcl_store((mjcl_vec){w, z, -y}, part->quat + 1);
}

// Along its z, an arrow's shaft ends at a third of size[2] and its head at a half.
mjcl_status mjcl_visual_add_arrow(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                  const mjcl_geom* base, mjcl_error* error) {
  const float radii_m[2] = {fabsf(source->size[0]), fabsf(source->size[1])};
  const float sixth_m = fabsf(source->size[2]) / 6;
  if (radii_m[0] == 0 || radii_m[1] == 0 || sixth_m == 0) {
    return MJCL_OK;
  }
  if (!visual->cone_mesh) {
    MJCL_TRY(set_cone(visual, error));
  }
  const bool has_two_heads = source->type == MJ_ARROW_BOTH_WAYS;
  const double neck_m = source->size[2] / 3;
  mjcl_geom shaft = *base;
  MJCL_TRY(mjcl_visual_pose(visual, source, &shaft, error));
  if (neck_m < 0) {
    turn_over(&shaft);
  }
  mjcl_geom head = shaft;
  shaft.shape = MJCL_SHAPE_CYLINDER;
  mjcl_store(mjcl_visual_point(source, (mjcl_vec){0, 0, has_two_heads ? 0 : neck_m / 2}),
             shaft.pos);
  mjcl_store((mjcl_vec){radii_m[0], radii_m[1], has_two_heads ? 2 * sixth_m : sixth_m}, shaft.size);
  MJCL_TRY(mjcl_visual_add(visual, &shaft, error));

  const float widening = source->type == MJ_ARROW_WITHOUT_WEDGES ? 1 : WEDGE_RADIUS;
  head.shape = MJCL_SHAPE_MESH;
  head.mesh = visual->cone_mesh - 1;
  mjcl_store((mjcl_vec){widening * radii_m[0], widening * radii_m[1], sixth_m}, head.size);
  mjcl_store(mjcl_visual_point(source, (mjcl_vec){0, 0, neck_m}), head.pos);
  MJCL_TRY(mjcl_visual_add(visual, &head, error));
  if (!has_two_heads) {
    return MJCL_OK;
  }
  turn_over(&head);
  mjcl_store(mjcl_visual_point(source, (mjcl_vec){0, 0, -neck_m}), head.pos);
  return mjcl_visual_add(visual, &head, error);
}

// In world space, because the columns of a triangle's mat follow its sides, at any angle.
mjcl_status mjcl_visual_add_triangle(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                     const mjcl_geom* base, mjcl_error* error) {
  float corners[9];
  put_triangle(corners, mjcl_load(source->pos),
               mjcl_visual_point(source, (mjcl_vec){source->size[0], 0, 0}),
               mjcl_visual_point(source, (mjcl_vec){0, source->size[1], 0}));
  mjcl_geom triangle = *base;
  if (visual->adapter->model.engine.version >= MJCL_MUJOCO_3_3_5) {
    triangle.flags |= MJCL_GEOM_TWO_SIDED;
  }
  return mjcl_visual_add_mesh(visual, &triangle,
                              (mjcl_mesh){.vertices = corners, .vertex_count = 3}, error);
}

// Each side has its own triangles, as each is lit by its own normal.
mjcl_status mjcl_visual_add_disc(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                 const mjcl_geom* base, mjcl_error* error) {
  mjcl_geom disc = *base;
  disc.flags &= ~(uint32_t)MJCL_GEOM_TWO_SIDED;
  MJCL_TRY(mjcl_visual_pose(visual, source, &disc, error));
  const uint32_t slices = slice_count(visual), corner_count = 12 * slices;
  float* corners = calloc(corner_count, 3 * sizeof *corners);
  if (!corners) {
    return MJCL_NO_MEMORY("a disc");
  }
  float* next = corners;
  for (uint32_t i = 0; i < slices; i++) {
    for (uint32_t side = 0; side < 2; side++) {
      const mjcl_vec outer[2] = {on_circle(i + side, slices, source->size[0], 0),
                                 on_circle(i + 1 - side, slices, source->size[0], 0)};
      const mjcl_vec inner[2] = {on_circle(i + side, slices, source->size[1], 0),
                                 on_circle(i + 1 - side, slices, source->size[1], 0)};
      next = put_triangle(next, inner[0], outer[0], outer[1]);
      next = put_triangle(next, inner[0], outer[1], inner[1]);
    }
  }
  const mjcl_status status = mjcl_visual_add_mesh(
      visual, &disc, (mjcl_mesh){.vertices = corners, .vertex_count = corner_count}, error);
  free(corners);
  return status;
}
