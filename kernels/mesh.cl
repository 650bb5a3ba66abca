// Walks a mesh's tree with a whole packet of rays, which are in the mesh's own frame.

// Rays that go into one octant and have a long axis in common, prepared for both tests.
typedef struct {
  lane3 inverse_dir;
  lane3 offset;  // -origin / dir
  lanef shear_x, shear_y;
  lanef center_x, center_y;
  lanef origin_z, inverse_z;
  int octant;
  int x, y, z;  // the mesh's axes, as the triangle test names them
} bundle;

// Takes one bundle's lanes out of `pending`.
INLINE lanem next_bundle(ray r, lanem pending, bundle* b) {
  const lane3 reach = abs3(r.dir);
  const lanef longest = largest3(reach);
  const lanei octant = ((as_lanei(r.dir.x) >> 31) & 1) | ((as_lanei(r.dir.y) >> 31) & 2) |
                       ((as_lanei(r.dir.z) >> 31) & 4);
  const lanei axis = reach.z == longest ? (lanei)2 : reach.y == longest ? (lanei)1 : (lanei)0;
  const lanei key = octant * 4 + axis;
  const int chosen = lane_highest(pending ? key : (lanei)0);
  b->octant = chosen >> 2;
  b->z = chosen & 3;
  const int next = b->z == 2 ? 0 : b->z + 1;
  const int last = 3 - b->z - next;
  // Swapped so that front faces turn the same way, whichever way the rays go.
  const bool goes_down = (b->octant >> b->z) & 1;
  b->x = goes_down ? next : last;
  b->y = goes_down ? last : next;

  b->inverse_dir = make3(lane_inverse(r.dir.x), lane_inverse(r.dir.y), lane_inverse(r.dir.z));
  b->offset = scale3(mul3(r.origin, b->inverse_dir), -1.0f);
  b->origin_z = component3(r.origin, b->z);
  b->inverse_z = component3(b->inverse_dir, b->z);
  b->shear_x = component3(r.dir, b->x) * b->inverse_z;
  b->shear_y = component3(r.dir, b->y) * b->inverse_z;
  b->center_x = component3(r.origin, b->x) - b->shear_x * b->origin_z;
  b->center_y = component3(r.origin, b->y) - b->shear_y * b->origin_z;
  // The first term keeps a NaN direction from staying pending for ever.
  return pending &
         ((key == chosen) | ((octant == b->octant) & (4.0f * component3(reach, b->z) >= longest)));
}

INLINE lanem reaches_box(const bundle* b, global const float* box, lanef t_max) {
  const int x = b->octant & 1 ? 3 : 0, y = b->octant & 2 ? 3 : 0, z = b->octant & 4 ? 3 : 0;
  const lane3 enter =
      make3(box[x] * b->inverse_dir.x + b->offset.x, box[1 + y] * b->inverse_dir.y + b->offset.y,
            box[2 + z] * b->inverse_dir.z + b->offset.z);
  const lane3 leave = make3(box[3 - x] * b->inverse_dir.x + b->offset.x,
                            box[4 - y] * b->inverse_dir.y + b->offset.y,
                            box[5 - z] * b->inverse_dir.z + b->offset.z);
  return lane_max(lane_max(enter.x, enter.y), lane_max(enter.z, 0.0f)) <=
         lane_min(lane_min(leave.x, leave.y), lane_min(leave.z, t_max));
}

// Unfused, so that the triangles on both sides of an edge get exactly opposite values.
INLINE lanef edge_side(lanef ax, lanef ay, lanef bx, lanef by) {
#pragma OPENCL FP_CONTRACT OFF
  return ax * by - ay * bx;
}

// Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013).
INLINE lanem hits_triangle(const bundle* b, global const float* corners, bool two_sided,
                           lanef t_max, lanef* t) {
  lanef x[3], y[3];
#pragma unroll
  for (int k = 0; k < 3; k++) {
    global const float* corner = corners + 4 * k;
    x[k] = corner[b->x] - (b->center_x + b->shear_x * corner[b->z]);
    y[k] = corner[b->y] - (b->center_y + b->shear_y * corner[b->z]);
  }
  const lane3 sides = make3(edge_side(x[1], y[1], x[2], y[2]), edge_side(x[2], y[2], x[0], y[0]),
                            edge_side(x[0], y[0], x[1], y[1]));
  // How far inside, as one number: a chain of masks would take longer.
  lanef inside = smallest3(sides);
  if (two_sided) {
    inside = lane_max(inside, -largest3(sides));
  }
  // A triangle seen edge-on gives NaN, which lane_min hands on.
  const lanef z = dot3(sides, make3(corners[b->z], corners[4 + b->z], corners[8 + b->z])) /
                  (sides.x + sides.y + sides.z);
  *t = (z - b->origin_z) * b->inverse_z;
  return lane_min(inside, lane_min(t_max - *t, *t)) >= 0.0f;
}

// Shortens *t_max and sets *triangle in the lanes that hit. With `any_will_do`, a lane stops at its
// first hit. Lanes with *t_max < 0 are idle.
INLINE void walk_tree(global const mjcl_mesh_header* mesh, const bundle* b, bool two_sided,
                      bool any_will_do, lanef* t_max, lanei* triangle) {
  global const mjcl_node* nodes = (global const mjcl_node*)(mesh + 1);
  global const float* corners = MESH_TABLE(mesh, const float, positions);
  uint stack[(MJCL_NODE_WIDTH - 1) * MJCL_TREE_MAX_DEPTH + 1];
  int height = 1;
  stack[0] = 0;
  do {
    const uint child = stack[--height];
    if (!(child & MJCL_LEAF)) {
      global const mjcl_node* node = nodes + child;
      const uint order = node->order[b->octant >> 2] >> (8 * (b->octant & 3));
      // No branch: which children a packet reaches is too hard to predict.
      uint reached = 0;
#pragma unroll
      for (int slot = 0; slot < MJCL_NODE_WIDTH; slot++) {
        reached |= (uint)lane_any(reaches_box(b, node->box[slot], *t_max)) << slot;
      }
#pragma unroll
      for (int k = 0; k < MJCL_NODE_WIDTH; k++) {
        const uint slot = (order >> (2 * k)) & 3;
        stack[height] = node->child[slot];
        height += (reached >> slot) & 1;
      }
      continue;
    }
    const int first = (child & ~MJCL_LEAF) >> MJCL_LEAF_COUNT_BITS;
    const int end = first + (child & ((1 << MJCL_LEAF_COUNT_BITS) - 1));
    for (int id = first; id < end; id++) {
      lanef t;
      const lanem hit = hits_triangle(b, corners + 12 * id, two_sided, *t_max, &t);
      *t_max = hit ? (any_will_do ? (lanef)-1.0f : t) : *t_max;
      *triangle = hit ? (lanei)id : *triangle;
    }
    if (any_will_do && !lane_any(*t_max >= 0.0f)) {
      return;
    }
  } while (height > 0);
}

// The lanes that hit within [t_min, *t], with their *t and *triangle.
INLINE lanem hits_mesh(global const mjcl_mesh_header* mesh, ray r, bool two_sided, bool any_will_do,
                       lanef t_min, lanef* t, lanei* triangle) {
  const span outer_box =
      box_span((ray){sub3(r.origin, read3(mesh->center)), r.dir}, load3(mesh->half_size));
  // Starting just outside the box keeps the numbers small, however far away the ray began.
  const lanef start = lane_max(outer_box.enter - 1e-4f * lane_abs(outer_box.enter), t_min);
  lanem pending = outer_box.crosses & (outer_box.leave >= t_min) & (start <= *t);
  *triangle = -1;
  r.origin = ray_point(r, start);
  while (lane_any(pending)) {
    bundle b;
    const lanem members = next_bundle(r, pending, &b);
    lanef rest = members ? *t - start : (lanef)-1.0f;
    walk_tree(mesh, &b, two_sided, any_will_do, &rest, triangle);
    *t = (members & (*triangle >= 0)) ? start + rest : *t;
    pending &= !members;
  }
  return *triangle >= 0;
}
