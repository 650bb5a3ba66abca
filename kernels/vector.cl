// Three-component maths: float3 for what a packet shares, lane3 for what differs by lane.

typedef struct {
  lanef x, y, z;
} lane3;

typedef struct {
  lane3 origin;
  lane3 dir;  // of any length: distances along a ray are multiples of it
} ray;

INLINE float3 load3(global const float* v) { return (float3)(v[0], v[1], v[2]); }
INLINE float4 load4(global const float* v) { return (float4)(v[0], v[1], v[2], v[3]); }

INLINE void store3(global float* out, float3 v) {
  out[0] = v.x;
  out[1] = v.y;
  out[2] = v.z;
}

INLINE float inner(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE float3 outer(float3 a, float3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
INLINE float magnitude(float3 a) { return sqrt(inner(a, a)); }

INLINE float3 unit_or(float3 a, float3 fallback) {
  const float size = magnitude(a);
  return size > 1e-18f ? a / size : fallback;
}

INLINE lane3 make3(lanef x, lanef y, lanef z) { return (lane3){x, y, z}; }
INLINE lane3 grey3(lanef v) { return make3(v, v, v); }
INLINE lane3 spread3(float3 v) { return make3(v.x, v.y, v.z); }
INLINE lane3 read3(global const float* v) { return make3(v[0], v[1], v[2]); }
INLINE lane3 add3(lane3 a, lane3 b) { return make3(a.x + b.x, a.y + b.y, a.z + b.z); }
INLINE lane3 sub3(lane3 a, lane3 b) { return make3(a.x - b.x, a.y - b.y, a.z - b.z); }
INLINE lane3 mul3(lane3 a, lane3 b) { return make3(a.x * b.x, a.y * b.y, a.z * b.z); }
INLINE lane3 scale3(lane3 a, lanef s) { return make3(a.x * s, a.y * s, a.z * s); }
INLINE lane3 abs3(lane3 a) { return make3(lane_abs(a.x), lane_abs(a.y), lane_abs(a.z)); }
INLINE lanef dot3(lane3 a, lane3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
INLINE lanef largest3(lane3 a) { return lane_max(lane_max(a.x, a.y), a.z); }
INLINE lanef smallest3(lane3 a) { return lane_min(lane_min(a.x, a.y), a.z); }
INLINE lanef component3(lane3 a, int axis) { return axis == 0 ? a.x : axis == 1 ? a.y : a.z; }

// a + b * s
INLINE lane3 step3(lane3 a, lane3 b, lanef s) {
  return make3(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s);
}

INLINE lane3 mix3(lane3 a, lane3 b, lanef share) { return step3(a, sub3(b, a), share); }

INLINE lane3 cross3(lane3 a, lane3 b) {
  return make3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

INLINE lane3 pick3(lanem mask, lane3 a, lane3 b) {
  return make3(lane_pick(mask, a.x, b.x), lane_pick(mask, a.y, b.y), lane_pick(mask, a.z, b.z));
}

INLINE lane3 saturate3(lane3 a) {
  return make3(lane_saturate(a.x), lane_saturate(a.y), lane_saturate(a.z));
}

INLINE lanef inverse_root(lanef a) { return 1.0f / lane_sqrt(lane_max(a, 1e-36f)); }
INLINE lane3 unit3(lane3 a) { return scale3(a, inverse_root(dot3(a, a))); }

INLINE lanef rough_inverse_length(lane3 a) {
  return rough_inverse_root(1e-30f + a.x * a.x + a.y * a.y + a.z * a.z);
}
INLINE lane3 rough_unit3(lane3 a) { return scale3(a, rough_inverse_length(a)); }

// The components of v along three axes, and back.
INLINE lane3 into_axes(global const float axes[3][3], lane3 v) {
  return make3(dot3(read3(axes[0]), v), dot3(read3(axes[1]), v), dot3(read3(axes[2]), v));
}

INLINE lane3 from_axes(global const float axes[3][3], lane3 v) {
  return step3(step3(scale3(read3(axes[0]), v.x), read3(axes[1]), v.y), read3(axes[2]), v.z);
}

INLINE lane3 ray_point(ray r, lanef t) { return step3(r.origin, r.dir, t); }
INLINE ray ray_scaled(ray r, lane3 s) { return (ray){mul3(r.origin, s), mul3(r.dir, s)}; }

// Quaternions are (w, x, y, z) in components 0 to 3.
INLINE float4 quat_product(float4 a, float4 b) {
  return a.s0 * b + a.s1 * (float4)(-b.s1, b.s0, -b.s3, b.s2) +
         a.s2 * (float4)(-b.s2, b.s3, b.s0, -b.s1) + a.s3 * (float4)(-b.s3, -b.s2, b.s1, b.s0);
}

INLINE float4 quat_unit(float4 q) {
  const float square = q.s0 * q.s0 + inner(q.s123, q.s123);
  return square > 0.0f ? q * (1.0f / sqrt(square)) : (float4)(1.0f, 0.0f, 0.0f, 0.0f);
}

INLINE float3 quat_rotate(float4 q, float3 v) {
  const float3 twice = 2.0f * outer(q.s123, v);
  return v + q.s0 * twice + outer(q.s123, twice);
}

INLINE void quat_axes(float4 q, float3 axes[3]) {
  const float w = q.s0, x = q.s1, y = q.s2, z = q.s3;
  axes[0] = (float3)(1.0f - 2.0f * (y * y + z * z), 2.0f * (x * y + w * z), 2.0f * (x * z - w * y));
  axes[1] = (float3)(2.0f * (x * y - w * z), 1.0f - 2.0f * (x * x + z * z), 2.0f * (y * z + w * x));
  axes[2] = (float3)(2.0f * (x * z + w * y), 2.0f * (y * z - w * x), 1.0f - 2.0f * (x * x + y * y));
}
