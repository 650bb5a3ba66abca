// Stand-ins for the functions of OpenCL that shaders use most. PoCL's own are calls that take most
// of a fragment's time, in care for infinite and denormal numbers. The host renames them in a
// shader's text.

#define QUICK INLINE __attribute__((overloadable))

QUICK float quick_dot(float a, float b) { return a * b; }
QUICK float quick_dot(float2 a, float2 b) { return a.x * b.x + a.y * b.y; }
QUICK float quick_dot(float3 a, float3 b) { return inner(a, b); }
QUICK float quick_dot(float4 a, float4 b) { return inner(a.xyz, b.xyz) + a.w * b.w; }

// Within 2e-5 of the result's size, and within 1e-6 for a result from 0.001 to 1000.
QUICK float quick_pow(float base, float exponent) {
  if (!(base >= FLT_MIN && base <= FLT_MAX && exponent >= -FLT_MAX)) {
    return base == 0.0f && exponent > 0.0f ? 0.0f : pow(base, exponent);
  }
  const int octave = (as_int(base) - 0x3f3504f3) >> 23;  // leaves a mantissa near 1
  const float mantissa = as_float(as_int(base) - (octave << 23));
  const float s = (mantissa - 1.0f) / (mantissa + 1.0f), s2 = s * s;
  const float series = (2.8853901f + s2 * 0.9617967f) + (s2 * s2) * (0.5767144f + s2 * 0.4317177f);
  const float power = exponent * (octave + s * series);
  if (!(power > -126.0f && power < 127.0f)) {
    return power < 0.0f ? 0.0f : pow(base, exponent);
  }
  const int whole = (int)(power + 127.5f);
  const float x = power - (whole - 127), x2 = x * x;
  const float high = (9.6181290e-3f + x * 1.3398874e-3f) + x2 * 1.5353362e-4f;
  const float low = (1.0f + x * 0.69314720f) + x2 * (0.24022648f + x * 0.055503325f);
  return (low + (x2 * x2) * high) * as_float(whole << 23);
}

QUICK float2 quick_pow(float2 a, float2 b) {
  return (float2)(quick_pow(a.x, b.x), quick_pow(a.y, b.y));
}
QUICK float3 quick_pow(float3 a, float3 b) {
  return (float3)(quick_pow(a.xy, b.xy), quick_pow(a.z, b.z));
}
QUICK float4 quick_pow(float4 a, float4 b) {
  return (float4)(quick_pow(a.xy, b.xy), quick_pow(a.zw, b.zw));
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define QUICK_LENGTHS(type)                                                                   \
  QUICK float quick_length(type a) { return sqrt(quick_dot(a, a)); }                          \
  QUICK float quick_distance(type a, type b) { return quick_length(a - b); }                  \
  QUICK type quick_normalize(type a) {                                                        \
    const float square = quick_dot(a, a);                                                     \
    return square >= FLT_MIN && square <= FLT_MAX ? a * (1.0f / sqrt(square)) : normalize(a); \
  }
// NOLINTEND(bugprone-macro-parentheses)
QUICK_LENGTHS(float)
QUICK_LENGTHS(float2)
QUICK_LENGTHS(float3)
QUICK_LENGTHS(float4)
