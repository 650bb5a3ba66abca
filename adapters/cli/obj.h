// Writing one environment's meshes as a Wavefront OBJ file.
#ifndef MJCL_CLI_OBJ_H_
#define MJCL_CLI_OBJ_H_

#include <mjcl/mujoco.h>

typedef struct cli_meshes {
  const mjModel* model;  // for the objects' names
  mjcl_topology topology;
  mjcl_vertices vertices;  // with positions and normals
} cli_meshes;

// The file is replaced whole or not at all. Reports its own failure.
bool obj_write(const char* path, const cli_meshes* meshes);

#endif  // MJCL_CLI_OBJ_H_
