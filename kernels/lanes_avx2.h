// The steps of lanes.h that the compiler does badly when 16 lanes are two AVX2 registers.

#define HAS_HALVES
#define HAS_ROUGH_MATHS

#define ON_HALVES(step, a, b) ((lanef)(step((a).lo, (b).lo), step((a).hi, (b).hi)))

INLINE bool lane_any(lanei mask) {
  const float8 either = as_float8(mask.lo | mask.hi);
  return !__builtin_ia32_vtestzps256(either, either);
}

INLINE lanef lane_min(lanef a, lanef b) { return ON_HALVES(__builtin_ia32_minps256, a, b); }
INLINE lanef lane_max(lanef a, lanef b) { return ON_HALVES(__builtin_ia32_maxps256, a, b); }

// With ?:, a mask from memory is packed into bytes and widened again.
INLINE lanef lane_pick(lanei mask, lanef a, lanef b) {
  return (lanef)(__builtin_ia32_blendvps256(b.lo, a.lo, as_float8(mask.lo)),
                 __builtin_ia32_blendvps256(b.hi, a.hi, as_float8(mask.hi)));
}

// The estimates have only 12 bits. After a step of Newton's method, that of 1 / a gains nothing.
INLINE lanef rough_inverse(lanef a) { return 1.0f / a; }
INLINE lanef rough_inverse_root(lanef a) {
  const lanef guess = (lanef)(__builtin_ia32_rsqrtps256(a.lo), __builtin_ia32_rsqrtps256(a.hi));
  return (0.5f * guess) * (3.0f - (a * guess) * guess);
}

// A shuffle across two registers would go lane by lane, through memory.
INLINE lanei lane_permute(lanei a, lanei index) {
#define FROM(eight)                                              \
  as_lanef((lanei)(__builtin_ia32_permvarsi256(eight, index.lo), \
                   __builtin_ia32_permvarsi256(eight, index.hi)))
  return as_lanei(lane_pick(index << 28, FROM(a.hi), FROM(a.lo)));
#undef FROM
}

// Transposes each group of four lanes of the four values. Only shuffles within those are cheap.
INLINE void transpose_fours(lanei a, lanei b, lanei c, lanei d, lanei out[4]) {
#define GROUP(first, p, q, r, s) (first) + (p), (first) + (q), (first) + (r), (first) + (s)
#define ZIP(x, y, p, q, r, s)                                                                     \
  __builtin_shufflevector(x, y, GROUP(0, p, q, r, s), GROUP(4, p, q, r, s), GROUP(8, p, q, r, s), \
                          GROUP(12, p, q, r, s))
  const lanei ab_front = ZIP(a, b, 0, 16, 1, 17), ab_back = ZIP(a, b, 2, 18, 3, 19);
  const lanei cd_front = ZIP(c, d, 0, 16, 1, 17), cd_back = ZIP(c, d, 2, 18, 3, 19);
  out[0] = ZIP(ab_front, cd_front, 0, 1, 16, 17);
  out[1] = ZIP(ab_front, cd_front, 2, 3, 18, 19);
  out[2] = ZIP(ab_back, cd_back, 0, 1, 16, 17);
  out[3] = ZIP(ab_back, cd_back, 2, 3, 18, 19);
#undef ZIP
#undef GROUP
}
