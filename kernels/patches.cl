// Traces the samples of a packet patch by patch: a patch is all samples of a few neighbouring
// pixels. Its rays lie closer than one sample of every pixel do, so they reach less of a tree.

#define PACKET_PIXELS (PACKET_SIDE * PACKET_SIDE)
#define PATCH_PIXELS GREATER(PACKET_PIXELS / MJCL_SAMPLES, 1)

// The lane of a packet's pixel number `n` along a Z curve, which keeps patches compact.
#define Z_LANE(n) (((n)&9) | ((n)&2) << 1 | ((n)&4) >> 1)

// Wires are found with the beams of the pixels, which patches do not keep in their lanes.
INLINE bool has_patches(int sample_count) {
  const bool is_built_in = USES(MESHES) & !USES(WIREFRAME) & (PACKET_PIXELS > 1);
  return is_built_in && sample_count > 1;
}

INLINE lane3 permute3(lane3 a, lanei index) {
#define PERMUTE(v) as_lanef(lane_permute(as_lanei(v), index))
  return make3(PERMUTE(a.x), PERMUTE(a.y), PERMUTE(a.z));
#undef PERMUTE
}

INLINE ray permute_ray(ray r, lanei index) {
  return (ray){permute3(r.origin, index), permute3(r.dir, index)};
}

INLINE lanei patch_pixels(int patch) {
  const lanei n =
      patch * PATCH_PIXELS + to_lanei(LANE_COLUMN + PACKET_SIDE * LANE_ROW) % PATCH_PIXELS;
  return Z_LANE(n);
}

// Lanes hold the first sample of each of the `pixels`, then the second, and so on.
INLINE ray patch_ray(const beam* whole, lanei pixels) {
  beam b = *whole;
  // Without a lens, all else is the same in every lane.
  b.center.dir = permute3(b.center.dir, pixels);
  if (USES(LENSES)) {
    b.center.origin = permute3(b.center.origin, pixels);
    b.right = permute_ray(b.right, pixels);
    b.down = permute_ray(b.down, pixels);
  }
  lanef x_px = 0.0f, y_px = 0.0f;
#pragma unroll
  for (int i = 0; i < MJCL_SAMPLES; i++) {
    const lanem is_reached = LANE_COLUMN + PACKET_SIDE * LANE_ROW >= (float)(i * PATCH_PIXELS);
    x_px = is_reached ? (lanef)sample_offset(MJCL_SAMPLES, i).x : x_px;
    y_px = is_reached ? (lanef)sample_offset(MJCL_SAMPLES, i).y : y_px;
  }
  return beam_ray(&b, x_px, y_px);
}

// A hit, lane by lane.
typedef union {
  hit all;
  int each[3][PACKET_PIXELS];
} hit_array;

// The nearest opaque hits of all samples of the `active` pixels.
STAGE void trace_patches(const world* w, const sight* look, lanem active, hit* restrict hits) {
  hit_array samples[MJCL_SAMPLES];
  for (int patch = 0; patch < MJCL_SAMPLES; patch++) {
    const lanei pixels = patch_pixels(patch);
    const ray r = patch_ray(&look->rays, pixels);
    const lanef t_max =
        lane_permute(active, pixels) ? (lanef)look->view->calibration.far_m : (lanef)-1.0f;
    hit_array found;
    trace(w, look, OPAQUE_ONES, &r, nearest_visible(look, &r), t_max, &found.all);
#pragma unroll
    for (int lane = 0; lane < PACKET_PIXELS; lane++) {
      const int pixel = Z_LANE(patch * PATCH_PIXELS) + Z_LANE(lane % PATCH_PIXELS);
#pragma unroll
      for (int field = 0; field < 3; field++) {
        samples[lane / PATCH_PIXELS].each[field][pixel] = found.each[field][lane];
      }
    }
  }
  for (int i = 0; i < MJCL_SAMPLES; i++) {
    hits[i] = samples[i].all;
  }
}
