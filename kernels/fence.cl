// Most of a floor is nowhere near a shadow. A fence finds that out in the floor's own coordinates,
// without taking any point into the light's.

// Around all that may cast a shadow on the plane `own`, in bins: low x and y, then high x and y.
INLINE float4 caster_extent(const world* w, uint frustum, int own) {
  const float4 signs = (float4)(1.0f, 1.0f, -1.0f, -1.0f);
  const float4 vast = 1e9f;  // leaves room for squares
  global const uint* sieve = sieve_of(w, frustum);
  float4 least = vast;
  for (uint word = 0; word < w->job->word_count; word++) {
    const float4 sides = signs * load4(extent_of(w, sieve, word));
    const uint planes = sieve[sieve_index(w, MJCL_SIEVE_PLANES, word)];
    least = without(planes, word, own) ? -vast : LESSER(sides, least);
  }
  return signs * GREATER(least, -vast);
}

// A fence that holds everything.
#define NO_FENCE ((fence){0.0f, 0.0f, 0.0f})

// Where the four sides of the light's view of its casters cut the plane `id`.
INLINE fence find_fence(const world* w, const sight* look, uint id, uint light) {
  global const mjcl_instance* plane = instance_of(w, id);
  global const mjcl_frustum* frustum = frustum_of(w, light_frustum(w, light));
  const float3 from_light = load3(plane->pos) - load3(frustum->origin);
  const float rounding_m = 1e-5f * (magnitude(load3(plane->pos)) + magnitude(from_light) +
                                    magnitude(load3(look->frustum->origin)));
  const float3 normal = load3(plane->axes[2]);
  const bool is_in_front = frustum->is_parallel
                               ? inner(normal, load3(frustum->axes[2])) < -1e-5f
                               : has_window(frustum) && inner(normal, from_light) < -rounding_m;
  if (!is_in_front || USES(CROWD)) {
    return NO_FENCE;
  }

  // The sides as planes in the light's frame, with unit normals that point inward.
  const float2 offset = vload2(0, frustum->bin_offset), scale = vload2(0, frustum->bin_scale);
  const float4 inward = (float4)(1.0f, 1.0f, -1.0f, -1.0f);
  const float4 sides = (caster_extent(w, light_frustum(w, light), id) - offset.xyxy) / scale.xyxy;
  const float4 slope = frustum->is_parallel ? (float4)0.0f : sides;
  const float4 unit = inward / sqrt(1.0f + slope * slope);
  const float3 middle = seen_from(frustum, from_light);
  const float3 x = seen_from(frustum, load3(plane->axes[0]));
  const float3 y = seen_from(frustum, load3(plane->axes[1]));
  return (fence){
      unit * (x.xyxy - slope * x.z), unit * (y.xyxy - slope * y.z),
      unit * (middle.xyxy - sides * (frustum->is_parallel ? 1.0f : middle.z)) + rounding_m};
}

// The lanes that may be in shadow. `own` is in the plane's frame, and t along a ray from the eye.
INLINE lanem is_fenced_in(const fence* f, lane3 own, lanef t) {
#define INSIDE(side) (f->at_middle_m.side + f->along_x.side * own.x + f->along_y.side * own.y)
  const lanef inside_m =
      lane_min(lane_min(INSIDE(s0), INSIDE(s1)), lane_min(INSIDE(s2), INSIDE(s3)));
#undef INSIDE
  return inside_m >= -1e-4f * t;  // more than a point is lifted by
}
