// Builds the four-wide bounding volume hierarchy of a mesh.
#ifndef MJCL_SCENE_TREE_H_
#define MJCL_SCENE_TREE_H_

#include <mjcl/mjcl.h>

#include "kernels/layout.h"
#include "list.h"

typedef struct mjcl_tree {
  MJCL_LIST(mjcl_node) nodes;  // level by level
  uint32_t* faces;             // the mesh's face for each triangle that the leaves name
  uint32_t level_count;
  uint32_t level_end[MJCL_TREE_MAX_DEPTH];
  float center[3];
  float half_size[3];
} mjcl_tree;

// `mesh` must be valid. False if there is no memory. Free the tree either way.
bool mjcl_tree_build(mjcl_tree* tree, const mjcl_mesh* mesh);
void mjcl_tree_free(mjcl_tree* tree);

#endif  // MJCL_SCENE_TREE_H_
