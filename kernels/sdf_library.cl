// What callers' formulas can use (docs/distance-fields.md). Shapes are centred on the origin, with
// their axis along z, and follow Quilez, "Distance Functions".
//
// On a CPU a formula runs once for each lane, so nothing here branches or calls.

INLINE float sdf_union(float a, float b) { return LESSER(a, b); }
INLINE float sdf_intersection(float a, float b) { return GREATER(a, b); }
INLINE float sdf_subtraction(float a, float b) { return sdf_intersection(a, -b); }

// They blend where the two are within `width` of each other.
INLINE float sdf_smooth_union(float a, float b, float width) {
  const float overlap = GREATER(width - fabs(a - b), 0.0f);
  return sdf_union(a, b) - overlap * overlap * (0.25f / GREATER(width, 1e-20f));
}
INLINE float sdf_smooth_intersection(float a, float b, float width) {
  return -sdf_smooth_union(-a, -b, width);
}
INLINE float sdf_smooth_subtraction(float a, float b, float width) {
  return sdf_smooth_intersection(a, -b, width);
}

INLINE float sdf_round(float distance_m, float radius) { return distance_m - radius; }
INLINE float sdf_shell(float distance_m, float thickness) {
  return fabs(distance_m) - 0.5f * thickness;
}

INLINE float sdf_length(float3 p) { return magnitude(p); }
INLINE float from_axis(float3 p) { return sqrt(p.x * p.x + p.y * p.y); }

// To the corner that three planes cut out, from the distances to each.
INLINE float to_corner(float x, float y, float z) {
  return magnitude((float3)(GREATER(x, 0.0f), GREATER(y, 0.0f), GREATER(z, 0.0f))) +
         sdf_union(sdf_intersection(sdf_intersection(x, y), z), 0.0f);
}

INLINE float sdf_sphere(float3 p, float radius) { return magnitude(p) - radius; }
INLINE float sdf_plane(float3 p, float3 unit_normal, float offset) {
  return inner(p, unit_normal) - offset;
}
INLINE float sdf_box(float3 p, float3 half_size) {
  return to_corner(fabs(p.x) - half_size.x, fabs(p.y) - half_size.y, fabs(p.z) - half_size.z);
}
INLINE float sdf_cylinder(float3 p, float radius, float half_length) {
  return to_corner(from_axis(p) - radius, fabs(p.z) - half_length, -MJCL_HUGE);
}
INLINE float sdf_capsule(float3 p, float radius, float half_length) {
  return sdf_sphere((float3)(p.x, p.y, sdf_intersection(fabs(p.z) - half_length, 0.0f)), radius);
}
INLINE float sdf_torus(float3 p, float ring_radius, float tube_radius) {
  return from_axis((float3)(from_axis(p) - ring_radius, p.z, 0.0f)) - tube_radius;
}

// These two never exceed the true distance. The cone's tip is at +z.
INLINE float sdf_ellipsoid(float3 p, float3 radii) {
  return sdf_sphere(p / radii, 1.0f) * sdf_union(sdf_union(radii.x, radii.y), radii.z);
}
INLINE float sdf_cone(float3 p, float radius, float half_length) {
  const float length_m = 2.0f * half_length;
  const float side = (from_axis(p) * length_m + (p.z - half_length) * radius) /
                     from_axis((float3)(radius, length_m, 0.0f));
  return sdf_intersection(side, -p.z - half_length);
}

INLINE float repeated(float x, float period) {
  return period > 0.0f ? x - period * ROUND_DOWN(x / period + 0.5f) : x;
}

// The point within its cell of a lattice. A period of 0 leaves that axis alone.
INLINE float3 sdf_repeat(float3 p, float3 period) {
  return (float3)(repeated(p.x, period.x), repeated(p.y, period.y), repeated(p.z, period.z));
}

// Within 1e-6, and 2e-7 more for each radian. PoCL's own sine takes several times as long.
INLINE float sine_of_turns(float turns) {
  const float within = turns - ROUND_DOWN(turns + 0.5f);
  const float folded = sdf_intersection(sdf_union(within, 0.5f - within), -0.5f - within);
  const float x = 2.0f * M_PI_F * folded, square = x * x;
  float series = 1.0f;
#pragma unroll
  for (int n = 11; n > 1; n -= 2) {
    series = 1.0f - series * square * (1.0f / (float)(n * (n - 1)));
  }
  return x * series;
}
INLINE float sdf_sin(float angle) { return sine_of_turns(0.5f * M_1_PI_F * angle); }
INLINE float sdf_cos(float angle) { return sine_of_turns(0.5f * M_1_PI_F * angle + 0.25f); }

// The point at which to ask a shape, for the shape to be turned by `angle` about `unit_axis`.
INLINE float3 sdf_rotate(float3 p, float3 unit_axis, float angle) {
  const float3 along = inner(p, unit_axis) * unit_axis;
  return along + sdf_cos(angle) * (p - along) - sdf_sin(angle) * outer(unit_axis, p);
}

// Likewise, for a turn about z that grows with z.
INLINE float3 sdf_twist(float3 p, float radians_per_m) {
  return sdf_rotate(p, (float3)(0.0f, 0.0f, 1.0f), radians_per_m * p.z);
}

// The mean of octaves that each have twice the frequency and half the weight of the last.
INLINE float sdf_fractal_noise(float3 p, uint seed, int octaves) {
  float4 sum = 0.0f, scale = (float4)(1.0f, 2.0f, 4.0f, 8.0f);
  float4 weights = 0.0f;
  for (int first = 0; first < octaves; first += 4) {
    const int4 octave = first + (int4)(0, 1, 2, 3);
    const float4 shift = OCTAVE_SHIFT * (scale - 1.0f);
    const float4 value = four_simplex(p.x * scale + shift, p.y * scale + shift, p.z * scale + shift,
                                      OCTAVE_KEY(seed, as_uint4(octave)));
    sum += octave < octaves ? value / scale : (float4)0.0f;
    weights += octave < octaves ? 1.0f / scale : (float4)0.0f;
    scale *= 16.0f;
  }
  return ((sum.x + sum.y) + (sum.z + sum.w)) *
         (1.0f / ((weights.x + weights.y) + (weights.z + weights.w)));
}

INLINE float sdf_noise(float3 p, uint seed) { return sdf_fractal_noise(p, seed, 1); }
