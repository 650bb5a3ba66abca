#include "meshes.h"

#include <check.h>
#include <string.h>

mjcl_mesh grid_mesh(grid_storage* storage, uint32_t column_count, uint32_t row_count,
                    vec (*point)(double u, double v)) {
  const uint32_t stride = column_count + 1;
  const uint32_t vertex_count = stride * (row_count + 1);
  ck_assert_uint_le(vertex_count, MAX_GRID_VERTICES);
  uint32_t* face = storage->faces;
  for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
    const uint32_t column = vertex % stride;
    const uint32_t row = vertex / stride;
    const double u = (double)column / column_count;
    const double v = (double)row / row_count;
    store(storage->vertices + 3 * (size_t)vertex, point(u, v));
    storage->texcoords[2 * (size_t)vertex] = (float)u;
    storage->texcoords[2 * (size_t)vertex + 1] = (float)v;
    if (column < column_count && row < row_count) {
      const uint32_t above = vertex + stride;
      const uint32_t corners[6] = {vertex, vertex + 1, above + 1, vertex, above + 1, above};
      memcpy(face, corners, sizeof corners);
      face += 6;
    }
  }
  return (mjcl_mesh){.vertices = storage->vertices,
                     .vertex_count = vertex_count,
                     .faces = storage->faces,
                     .face_count = 2 * column_count * row_count,
                     .texcoords = storage->texcoords,
                     .texcoord_count = vertex_count};
}

vec sheet_point(double u, double v) { return xyz(2 * u - 1, 2 * v - 1, 0); }

mjcl_mesh cube_mesh(void) {
  static const float vertices[] = {-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1,
                                   -1, -1, 1,  1, -1, 1,  -1, 1, 1,  1, 1, 1};
  static const uint32_t faces[] = {0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6, 0, 1, 5, 0, 5, 4,
                                   2, 6, 7, 2, 7, 3, 0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};
  return (mjcl_mesh){.vertices = vertices, .vertex_count = 8, .faces = faces, .face_count = 12};
}

// The angle of a whole turn is exactly 0, so that a seam closes.
static double turn_rad(double share) { return 2 * PI * fmod(share, 1); }

static vec ball_point(double u, double v) {
  const double radius = sin(PI * fmod(v, 1));
  return xyz(radius * cos(turn_rad(u)), radius * sin(turn_rad(u)), -cos(PI * v));
}

mjcl_mesh ball_mesh(void) {
  static grid_storage storage;
  mjcl_mesh mesh = grid_mesh(&storage, 20, 10, ball_point);
  mesh.normals = mesh.vertices;
  mesh.normal_count = mesh.vertex_count;
  return mesh;
}

static vec torus_point(double u, double v) {
  const double radius = 0.7 + 0.3 * cos(turn_rad(v));
  return xyz(radius * cos(turn_rad(u)), radius * sin(turn_rad(u)), 0.3 * sin(turn_rad(v)));
}

mjcl_mesh torus_mesh(void) {
  static grid_storage storage;
  return grid_mesh(&storage, 16, 8, torus_point);
}

mjcl_mesh skinned(skin_storage* storage, mjcl_mesh mesh) {
  for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
    const float* p = mesh.vertices + 3 * vertex;
    const float share = (1 + p[0]) / 2;
    storage->influences[2 * vertex] = (mjcl_influence){1, 1 - share, {p[0], p[1], p[2]}};
    storage->influences[2 * vertex + 1] = (mjcl_influence){2, share, {p[0], p[1], p[2]}};
    storage->first_influence[vertex + 1] = (uint32_t)(2 * vertex + 2);
  }
  storage->first_influence[0] = 0;
  storage->skin =
      (mjcl_skin){.first_influence = storage->first_influence, .influences = storage->influences};
  mesh.skin = &storage->skin;
  return mesh;
}
