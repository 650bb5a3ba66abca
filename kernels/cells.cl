// The cells that MuJoCo cuts planes and the faces of boxes into, and lights at the corners of.

// OpenGL lights the three corners of a triangle and blends the results. A lane that is lit where
// it is has all its weight on corner 0.
typedef struct {
  lane3 point[3];
  lane3 normal[3];
  lanef weight[3];
} facet;

// A cell of a flat face, along one axis.
typedef struct {
  lanef index;
  lanef to_low, to_high;  // the way from a point to its two sides
} cell;

INLINE lanef cell_side(lanef index, lanef start, lanef width, lanef half_size) {
  return lane_clamp(start + width * index, -half_size, half_size);
}

INLINE lanef in_cells(lanef at, lanef start, lanef width) { return (at - start) * (1.0f / width); }

INLINE cell find_cell(lanef at, lanef start, lanef width, lanef half_size) {
  const lanef index = lane_floor(in_cells(at, start, width));
  return (cell){index, cell_side(index, start, width, half_size) - at,
                cell_side(index + 1.0f, start, width, half_size) - at};
}

// Where a plane's or a box's cell 0 starts, along an axis.
INLINE float cell_start(global const mjcl_instance* instance, global const mjcl_geom* geom,
                        int axis, float3 eye) {
  if (instance->shape == MJCL_SHAPE_BOX) {
    return -instance->size[axis];
  }
  const float snap_m = geom->cell_snap_m[axis];
  if (snap_m <= 0.0f) {
    return 0.0f;
  }
  return snap_m *
         floor(inner(eye - load3(instance->pos), load3(instance->axes[axis])) / snap_m + 0.5f);
}

INLINE cell cell_along(global const mjcl_instance* instance, global const mjcl_geom* geom, int axis,
                       lanef at, float3 eye) {
  return find_cell(at, cell_start(instance, geom, axis, eye), geom->cell_m[axis],
                   instance->size[axis]);
}

// From 0 at a cell's low side to 1 at its high one.
INLINE lanef way_across(cell c) {
  return lane_saturate(c.to_low * rough_inverse(c.to_low - c.to_high));
}

// A cell is cut into two triangles, which share corner 1 (high a, low b) and corner 2 (low a,
// high b). Returns the lanes whose corner 0 is (high a, high b), and not (low a, low b).
INLINE lanem cell_weights(lanef along_a, lanef along_b, lanef weights[3]) {
  const lanef over = along_a + along_b - 1.0f;
  const lanem is_far = over > 0.0f;
  weights[0] = lane_abs(over);
  weights[1] = is_far ? 1.0f - along_b : along_a;
  weights[2] = is_far ? 1.0f - along_a : along_b;
  return is_far;
}

INLINE void cell_corners(lane3 point, lane3 axis_a, lane3 axis_b, cell a, cell b, facet* corners) {
  const lanem is_far = cell_weights(way_across(a), way_across(b), corners->weight);
  corners->point[0] = step3(step3(point, axis_a, is_far ? a.to_high : a.to_low), axis_b,
                            is_far ? b.to_high : b.to_low);
  corners->point[1] = step3(step3(point, axis_a, a.to_high), axis_b, b.to_low);
  corners->point[2] = step3(step3(point, axis_a, a.to_low), axis_b, b.to_high);
}

// -1 on the faces of a box that wind the other way, and so are cut along their other diagonal.
INLINE lanef box_winding(lane3 own, lanei part) {
  return lane_signed(1.0f, part == 0 ? own.x : part == 2 ? own.z : -own.y);
}

// `own` is `point` in the instance's frame.
INLINE void box_corners(global const mjcl_instance* instance, global const mjcl_geom* geom,
                        lane3 point, lane3 own, lanei part, facet* corners) {
  const lanem a_is_y = part == 0, b_is_y = part == 2;
  const lane3 size = read3(instance->size), width = read3(geom->cell_m);
  const lanef size_a = a_is_y ? size.y : size.x, size_b = b_is_y ? size.y : size.z;
  const lanef winding = box_winding(own, part);
  cell_corners(
      point, pick3(a_is_y, read3(instance->axes[1]), read3(instance->axes[0])),
      scale3(pick3(b_is_y, read3(instance->axes[1]), read3(instance->axes[2])), winding),
      find_cell(a_is_y ? own.y : own.x, -size_a, a_is_y ? width.y : width.x, size_a),
      find_cell(winding * (b_is_y ? own.y : own.z), -size_b, b_is_y ? width.y : width.z, size_b),
      corners);
}

// Whether an instance is lit at the corners of its cells. Where those are all smaller than a pixel,
// lighting at the pixel gives the same for a third of the work.
INLINE bool has_cells(const world* w, const sight* look, uint id) {
  const uint shape = instance_of(w, id)->shape;
  global const float* cell_m = geom_of(w, id)->cell_m;
  if ((shape != MJCL_SHAPE_PLANE && shape != MJCL_SHAPE_BOX) || cell_m[0] <= 0.0f ||
      is_filled(w, id) || look_has(w, MJCL_LOOK_PIXEL_LIGHTING)) {
    return false;
  }
  const float widest_m = GREATER(GREATER(cell_m[0], cell_m[1]), cell_m[2]);
  const float depth_m = look->frustum->is_parallel ? 1.0f : look->bounds[id].near_m;
  return widest_m * look->view->calibration.intrinsics[0] >= depth_m;
}
