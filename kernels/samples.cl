// Multisampling: where a pixel's samples are, when they are needed, and which share a surface.

// The standard patterns of graphics hardware, in sixteenths of a pixel right of and above its
// centre. The pattern of n samples starts at entry n - 1.
constant char sample_pattern[31][2] = {
    {0, 0},                                                                       //
    {4, 4},   {-4, -4},                                                           //
    {-2, -6}, {6, -2},  {-6, 2},  {2, 6},                                         //
    {1, -3},  {-1, 3},  {5, 1},   {-3, -5}, {-5, 5},  {-7, -1}, {3, 7}, {7, -7},  //
    {1, 1},   {-1, -3}, {-3, 2},  {4, -1},  {-5, -2}, {2, 5},   {5, 3}, {3, -5},  //
    {-2, 6},  {0, -7},  {-4, -6}, {-6, 4},  {-8, 0},  {7, -4},  {6, 7}, {-7, -8}};

// Right of and below the pixel's centre.
INLINE float2 sample_offset(int count, int index) {
  constant char* entry = sample_pattern[count - 1 + index];
  return (float2)(entry[0], -entry[1]) * (1.0f / 16.0f);
}

// The ray of a sample, in *storage unless it is the centre's.
INLINE const ray* sample_ray(const beam* b, int count, int index, ray* storage) {
  if (MJCL_SAMPLES == 1 || count == 1) {
    return &b->center;
  }
  const float2 offset = sample_offset(count, index);
  *storage = beam_ray(b, offset.x, offset.y);
  return storage;
}

// Whether none, one or more instances may be in a packet, and which if one.
INLINE uint count_candidates(const world* w, const sight* look, uint* some) {
  uint count = 0;
  FOR_SIFTED_WORDS(word, w, look->sieve, look->area, ALL_OF_THEM) {
    const uint bits = sift(w, look->sieve, look->area, ALL_OF_THEM, word);
    count += popcount(bits);
    *some = bits ? word * MJCL_WORD_BITS + popcount(bits - 1) : *some;
    if (count > 1) {
      return count;
    }
  }
  return count;
}

// One face of a convex shape that holds the four corners of a packet holds all of it.
STAGE bool covers_packet(const world* w, const sight* look, uint id) {
  global const mjcl_instance* instance = instance_of(w, id);
  if (is_mesh(instance) || is_filled(w, id) || USES(WIREFRAME) || look->is_mirrored ||
      look->view->is_distorted) {
    return false;
  }
  global const mjcl_view* view = look->view;
  int part = -1;
  for (int probe = 0; probe < CORNER_PROBES; probe++) {
    const ray r = beam_ray(&look->rays, corner_probe_x(probe), corner_probe_y(probe));
    const span s = primitive_span(instance, ray_in_instance(instance, r));
    const lanef t_max = lane_min(sky_distance(sky_radius(w, view), r.dir), view->calibration.far_m);
    part = probe == 0 ? lane_highest(s.part) : part;
    if (lane_any(!(s.crosses & (s.part == part) & (s.enter >= view->calibration.near_m) &
                   (s.enter <= t_max)))) {
      return false;
    }
  }
  return true;
}

// Only a packet that may hold an edge takes more than one sample.
INLINE int samples_needed(const world* w, const sight* look) {
  if (MJCL_SAMPLES == 1) {
    return 1;
  }
  uint some = 0;
  const uint count = count_candidates(w, look, &some);
  return count == 0 || (count == 1 && covers_packet(w, look, some)) ? 1 : MJCL_SAMPLES;
}

// Samples of a pixel that are shaded as one.
typedef struct {
  ray r;  // through their middle
  hit found;
  lanef share;  // of the pixel; 0 in lanes that had none left
} fragment;

// A marched solid can hide parts of itself. Samples that lie many pixels apart are on two of those.
INLINE lanem is_on_other_fold(const sight* look, const hit* sample, const hit* first) {
  if (!SDF_USES(SOLIDS)) {
    return NO_LANES;
  }
  const lanef pixel_m =
      (look->frustum->is_parallel ? (lanef)1.0f : first->t) / look->view->calibration.intrinsics[0];
  return (sample->part == MARCHED_PART) & (lane_abs(sample->t - first->t) > 4.0f * pixel_m);
}

// Takes, in each lane, the first sample whose bit is set in *pending and all others on its surface.
STAGE void next_fragment(const sight* look, const hit* hits, lanei* restrict pending,
                         fragment* restrict out) {
  hit first = no_hit(1.0f);
#pragma unroll
  for (int i = MJCL_SAMPLES - 1; i >= 0; i--) {
    const lanem is_pending = (*pending & (1 << i)) != 0;
    first.instance = is_pending ? hits[i].instance : first.instance;
    first.part = is_pending ? hits[i].part : first.part;
    first.t = SDF_USES(SOLIDS) ? (is_pending ? hits[i].t : first.t) : first.t;
  }

  // On a flat face 1 / t is linear over the picture (t itself, if the rays are parallel), so this
  // mean lies exactly on the face.
  const bool is_parallel = USES(LENSES) && look->frustum->is_parallel;
  lanef members = 0.0f, x_px = 0.0f, y_px = 0.0f, sum = 0.0f;
#pragma unroll
  for (int i = 0; i < MJCL_SAMPLES; i++) {
    const lanem belongs = ((*pending & (1 << i)) != 0) & (hits[i].instance == first.instance) &
                          (hits[i].part == first.part) & !is_on_other_fold(look, hits + i, &first);
    const float2 offset = sample_offset(MJCL_SAMPLES, i);
    members = belongs ? members + 1.0f : members;
    x_px = belongs ? x_px + offset.x : x_px;
    y_px = belongs ? y_px + offset.y : y_px;
    sum = belongs ? sum + (is_parallel ? hits[i].t : 1.0f / hits[i].t) : sum;
    *pending = belongs ? *pending & ~(1 << i) : *pending;
  }
  const lanef each = 1.0f / lane_max(members, 1.0f);
  first.t = members > 0.0f ? (is_parallel ? sum * each : members / sum) : first.t;
  *out = (fragment){beam_ray(&look->rays, x_px * each, y_px * each), first,
                    members * (1.0f / MJCL_SAMPLES)};
}
