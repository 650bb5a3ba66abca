// The meshes that stand for primitives of size 1 in the vertex stage.
#include <math.h>
#include <stdlib.h>

#include "shader/shading.h"
#include "status.h"
#include "topology/surface.h"

// Cuts each square of a plane or a box into cells, so that it can bend and be lit unevenly.
static bool cut_squares(const mjcl_surface* squares, uint32_t cells, mjcl_surface* cut) {
  const uint32_t side = cells + 1;
  const size_t count = squares->anchors.count / 4;
  if (!MJCL_LIST_RESIZE(&cut->anchors, count * side * side) ||
      !MJCL_LIST_RESIZE(&cut->corners, count * cells * cells * 6)) {
    return false;
  }
  uint32_t* corner = cut->corners.items;
  for (uint32_t i = 0; i < cut->anchors.count; i++) {
    const uint32_t column = i % side, row = i / side % side;
    const mjcl_anchor* square = squares->anchors.items + 4 * (size_t)(i / (side * side));
    // From the middle, so that squares agree to the bit along their shared edges.
    const float x = (2.0f * (float)column - (float)cells) / (float)cells;
    const float y = (2.0f * (float)row - (float)cells) / (float)cells;
    for (int axis = 0; axis < 3; axis++) {
      const float start = square[0].pos[axis];
      cut->anchors.items[i].pos[axis] =
          0.5f * ((start + square[2].pos[axis]) + x * (square[1].pos[axis] - start) +
                  y * (square[3].pos[axis] - start));
      cut->anchors.items[i].normal[axis] = square->normal[axis];
    }
    const uint32_t cell[6] = {i, i + 1, i + side + 1, i, i + side + 1, i + side};
    for (int k = 0; column < cells && row < cells && k < 6; k++) {
      *corner++ = cell[k];
    }
  }
  return true;
}

// As a ray's span numbers them: the axis of a flat face, else 0.
static float part_of(mjcl_shape shape, const float normal[3]) {
  const bool has_caps =
      shape == MJCL_SHAPE_BOX || shape == MJCL_SHAPE_PLANE || shape == MJCL_SHAPE_CYLINDER;
  if (has_caps && fabsf(normal[2]) == 1) {
    return 2;
  }
  return shape == MJCL_SHAPE_BOX && normal[1] != 0 ? 1 : 0;
}

static mjcl_status store_surface(mjcl_shader_part* part, mjcl_renderer* renderer, mjcl_shape shape,
                                 const mjcl_surface* surface, mjcl_error* error) {
  const size_t count = surface->anchors.count;
  float* positions = calloc(count, 8 * sizeof(float));
  if (!positions) {
    return MJCL_NO_MEMORY("the triangles of a geom");
  }
  float *normals = positions + 3 * count, *texcoords = normals + 3 * count;
  for (size_t i = 0; i < count; i++) {
    const mjcl_anchor* anchor = &surface->anchors.items[i];
    for (size_t axis = 0; axis < 3; axis++) {
      positions[3 * i + axis] = anchor->pos[axis] + (axis == 2 ? anchor->reach : 0);
      normals[3 * i + axis] = anchor->normal[axis];
    }
    texcoords[2 * i] = anchor->reach;
    texcoords[2 * i + 1] = part_of(shape, anchor->normal);
  }
  const mjcl_mesh mesh = {.vertices = positions,
                          .vertex_count = (uint32_t)count,
                          .faces = surface->corners.items,
                          .face_count = (uint32_t)(surface->corners.count / 3),
                          .normals = normals,
                          .normal_count = (uint32_t)count,
                          .texcoords = texcoords,
                          .texcoord_count = (uint32_t)count};
  // They share the pool with the caller's meshes, but not their ids.
  part->primitives.mesh_pool = renderer->assets.mesh_pool;
  const mjcl_status status =
      mjcl_assets_set_mesh(&part->primitives, &renderer->device, shape, &mesh, error);
  renderer->assets.mesh_pool = part->primitives.mesh_pool;
  free(positions);
  return status;
}

mjcl_status mjcl_shader_cut_primitive(mjcl_shader_part* part, mjcl_renderer* renderer,
                                      mjcl_shape shape, mjcl_error* error) {
  if (part->is_cut[shape]) {
    return MJCL_OK;
  }
  const uint32_t stacks = part->fineness.stacks;
  const uint32_t cells = shape == MJCL_SHAPE_PLANE ? stacks
                         : shape == MJCL_SHAPE_BOX ? stacks / 2
                                                   : 0;
  mjcl_surface whole = {0}, cut = {0};
  const mjcl_status status =
      mjcl_surface_of_primitive(&whole, shape, &part->fineness) &&
              (cells == 0 || cut_squares(&whole, cells, &cut))
          ? store_surface(part, renderer, shape, cells ? &cut : &whole, error)
          : MJCL_NO_MEMORY("the triangles of a geom");
  free(whole.anchors.items);
  free(whole.corners.items);
  free(cut.anchors.items);
  free(cut.corners.items);
  part->is_cut[shape] = status == MJCL_OK;
  return status;
}
