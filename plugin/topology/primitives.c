// Cuts the primitives of size 1 into triangles.
#include <math.h>
#include <string.h>

#include "space.h"
#include "topology/surface.h"

// One that names a vertex twice, as at a pole, is left out.
static bool add_triangle(mjcl_surface* surface, uint32_t a, uint32_t b, uint32_t c) {
  if (a == b || b == c || c == a) {
    return true;
  }
  const size_t end = surface->corners.count;
  if (!MJCL_LIST_RESIZE(&surface->corners, end + 3)) {
    return false;
  }
  memcpy(surface->corners.items + end, (uint32_t[]){a, b, c}, 3 * sizeof a);
  return true;
}

static bool add_quad(mjcl_surface* surface, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  return add_triangle(surface, a, b, c) && add_triangle(surface, a, c, d);
}

// The square that faces `side` (1 or -1) along `axis`, and lies `height` out that way.
static bool add_square(mjcl_surface* surface, int axis, float side, float height, float reach) {
  static const float corners[4][2] = {{-1, -1}, {1, -1}, {1, 1}, {-1, 1}};
  const uint32_t first = (uint32_t)surface->anchors.count;
  for (int k = 0; k < 4; k++) {
    mjcl_anchor anchor = {.reach = reach};
    anchor.pos[axis] = side * height;
    anchor.pos[(axis + 1) % 3] = corners[k][0];
    anchor.pos[(axis + 2) % 3] = side * corners[k][1];
    anchor.normal[axis] = side;
    if (!mjcl_surface_add_anchor(surface, anchor)) {
      return false;
    }
  }
  return add_quad(surface, first, first + 1, first + 2, first + 3);
}

static bool add_box(mjcl_surface* surface) {
  bool is_added = true;
  for (int axis = 0; axis < 3 && is_added; axis++) {
    is_added = add_square(surface, axis, -1, 1, 0) && add_square(surface, axis, 1, 1, 0);
  }
  return is_added;
}

// A point of an outline that is turned about the z axis. Outlines run from the bottom to the top.
typedef struct {
  double radius, z;
  double normal_outward, normal_z;
  float reach;
} outline_point;

typedef struct {
  uint32_t first, count;  // a pole has one vertex
} ring;

typedef struct {
  mjcl_surface* surface;
  uint32_t slices;
  ring last;  // without vertices where an outline starts
} lathe;

static uint32_t ring_vertex(ring r, uint32_t slice) { return r.first + slice % r.count; }

static bool add_ring(lathe* l, outline_point point) {
  const ring below = l->last;
  const ring own = {(uint32_t)l->surface->anchors.count, point.radius > 0 ? l->slices : 1};
  l->last = own;
  bool is_added = true;
  for (uint32_t slice = 0; slice < own.count && is_added; slice++) {
    const double x = cos(2 * MJCL_PI * slice / l->slices), y = sin(2 * MJCL_PI * slice / l->slices);
    const mjcl_anchor anchor = {
        .pos = {(float)(point.radius * x), (float)(point.radius * y), (float)point.z},
        .normal = {(float)(point.normal_outward * x), (float)(point.normal_outward * y),
                   (float)point.normal_z},
        .reach = point.reach};
    is_added = mjcl_surface_add_anchor(l->surface, anchor);
  }
  for (uint32_t slice = 0; below.count > 0 && slice < l->slices && is_added; slice++) {
    is_added = add_quad(l->surface, ring_vertex(below, slice), ring_vertex(below, slice + 1),
                        ring_vertex(own, slice + 1), ring_vertex(own, slice));
  }
  return is_added;
}

// The rings from `first` to `last` of a sphere with `stacks` bands, counted from its bottom.
static bool add_latitudes(lathe* l, uint32_t stacks, uint32_t first, uint32_t last, float reach) {
  bool is_added = true;
  for (uint32_t i = first; i <= last && is_added; i++) {
    const double radius = i < stacks ? sin(MJCL_PI * i / stacks) : 0,
                 z = -cos(MJCL_PI * i / stacks);
    is_added = add_ring(l, (outline_point){radius, z, radius, z, reach});
  }
  return is_added;
}

// Its rims are sharp, so each of its three outlines has vertices of its own.
static bool add_cylinder(lathe* l) {
  static const outline_point outlines[3][2] = {{{0, -1, 0, -1, 0}, {1, -1, 0, -1, 0}},
                                               {{1, -1, 1, 0, 0}, {1, 1, 1, 0, 0}},
                                               {{1, 1, 0, 1, 0}, {0, 1, 0, 1, 0}}};
  bool is_added = true;
  for (int i = 0; i < 3 && is_added; i++) {
    l->last = (ring){0};
    is_added = add_ring(l, outlines[i][0]) && add_ring(l, outlines[i][1]);
  }
  return is_added;
}

bool mjcl_surface_of_primitive(mjcl_surface* surface, mjcl_shape shape,
                               const mjcl_topology_desc* desc) {
  lathe l = {.surface = surface, .slices = desc->slices};
  const uint32_t dome = desc->stacks / 2;
  switch (shape) {
    case MJCL_SHAPE_PLANE:
      return add_square(surface, 2, 1, 0, desc->plane_half_size_m);
    case MJCL_SHAPE_SPHERE:
    case MJCL_SHAPE_ELLIPSOID:
      return add_latitudes(&l, desc->stacks, 0, desc->stacks, 0);
    case MJCL_SHAPE_CAPSULE:
      return add_latitudes(&l, 2 * dome, 0, dome, -1) &&
             add_latitudes(&l, 2 * dome, dome, 2 * dome, 1);
    case MJCL_SHAPE_CYLINDER:
      return add_cylinder(&l);
    case MJCL_SHAPE_BOX:
      return add_box(surface);
    default:
      return true;  // MJCL_SHAPE_NONE has no triangles
  }
}
