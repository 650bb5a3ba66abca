// The table from which world-space meshes are made. Compiled as C11 and as OpenCL C.
#ifndef MJCL_KERNELS_ANCHOR_H_
#define MJCL_KERNELS_ANCHOR_H_

#include <mjcl/types.h>

// Where a vertex is on its instance, whatever the pose and the size.
typedef struct mjcl_anchor {
  uint32_t instance;
  uint32_t corner;  // on a skin, a triangle's corner that is at the vertex; the rest is then unused
  float pos[3];     // on the shape of size 1; a capsule's, on a sphere
  float normal[3];
  // A capsule's vertex moves by this many half-lengths along z. A plane's, along an infinite axis,
  // is this many metres out.
  float reach;
} mjcl_anchor;

#endif  // MJCL_KERNELS_ANCHOR_H_
