// Undoing a lens's distortion takes as long as drawing a plain packet. So a work item keeps the
// result for as long as its environments have the same optics.

// A distorted packet's beam in the camera's frame, and the bins that it reaches.
typedef struct {
  lane3 dir, right, down;
  lanem exists;
  region area;
} bent_packet;

INLINE bool has_distortion(global const mjcl_view* view) {
  return USES(LENSES) && view->is_distorted;
}

// Whether the environment before this one has the same rays in the camera's frame.
static bool keeps_optics(const world* w, uint camera) {
  const world before = other_world(w, w->env - 1);
  global const mjcl_calibration* ours = &view_of(w, camera)->calibration;
  global const mjcl_calibration* theirs = &view_of(&before, camera)->calibration;
  uint difference = ours->projection ^ theirs->projection;
  for (int i = 0; i < 9; i++) {
    difference |= as_uint(ours->intrinsics[i]) ^ as_uint(theirs->intrinsics[i]);
  }
  for (int i = 0; i < 8; i++) {
    difference |= as_uint(ours->distortion[i]) ^ as_uint(theirs->distortion[i]);
  }
  return !difference;
}

STAGE void bend_packet(const sight* look, int x, int y, bent_packet* restrict out) {
  const beam own =
      pixel_beam(&look->view->calibration, true, (float)x + LANE_COLUMN, (float)y + LANE_ROW);
  *out = (bent_packet){own.center.dir, own.right.dir, own.down.dir, own.exists,
                       distorted_region(look->camera, &own)};
}
