// The triangles of one shape, before it has a size or a pose.
#ifndef MJCL_TOPOLOGY_SURFACE_H_
#define MJCL_TOPOLOGY_SURFACE_H_

#include <mjcl/mjcl.h>

#include "kernels/anchor.h"
#include "kernels/layout.h"
#include "list.h"

typedef struct mjcl_surface {
  MJCL_LIST(mjcl_anchor) anchors;
  MJCL_LIST(uint32_t) corners;  // three for each face
} mjcl_surface;

// False if there is no memory.
static inline bool mjcl_surface_add_anchor(mjcl_surface* surface, mjcl_anchor anchor) {
  mjcl_anchor* added = MJCL_LIST_ADD(&surface->anchors);
  if (added) {
    *added = anchor;
  }
  return added != NULL;
}

// Both fill an empty surface, and return false if there is no memory.
// primitives.c. `desc` has its defaults filled in.
bool mjcl_surface_of_primitive(mjcl_surface* surface, mjcl_shape shape,
                               const mjcl_topology_desc* desc);
// weld.c. `mesh` starts a whole block.
bool mjcl_surface_of_mesh(mjcl_surface* surface, const mjcl_mesh_header* mesh);

#endif  // MJCL_TOPOLOGY_SURFACE_H_
