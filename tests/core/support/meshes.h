// Meshes for tests. They have flat faces unless they say otherwise.
#ifndef MJCL_TESTS_MESHES_H_
#define MJCL_TESTS_MESHES_H_

#include <mjcl/mjcl.h>

#include "vec.h"

enum { MAX_GRID_VERTICES = 1024 };

typedef struct grid_storage {
  float vertices[3 * MAX_GRID_VERTICES];
  float texcoords[2 * MAX_GRID_VERTICES];
  uint32_t faces[6 * MAX_GRID_VERTICES];
} grid_storage;

// A surface over (u, v) in the unit square, which are its texture coordinates too. From the front,
// u runs right and v up.
mjcl_mesh grid_mesh(grid_storage* storage, uint32_t column_count, uint32_t row_count,
                    vec (*point)(double u, double v));

vec sheet_point(double u, double v);  // from -1 to 1 along x and y, facing +z

mjcl_mesh cube_mesh(void);   // from -1 to 1
mjcl_mesh ball_mesh(void);   // of radius 1, with smooth normals
mjcl_mesh torus_mesh(void);  // around z, with radii 0.7 and 0.3

// Room for a skin in which each vertex follows bodies 1 and 2.
typedef struct skin_storage {
  mjcl_skin skin;
  uint32_t first_influence[MAX_GRID_VERTICES + 1];
  mjcl_influence influences[2 * MAX_GRID_VERTICES];
} skin_storage;

// Body 2 has a share of (1 + x) / 2 in a vertex, and body 1 the rest. With both at the origin, the
// mesh is as it was.
mjcl_mesh skinned(skin_storage* storage, mjcl_mesh mesh);

#endif  // MJCL_TESTS_MESHES_H_
