// The lane types, and the only file that tests MJCL_LANES. A lane is a pixel: on a CPU a value
// holds the 16 of a 4 x 4 packet, and on a GPU one.
//
// A true mask is 1 on one lane and -1 on 16. So join masks with & and |, negate them with !,
// choose with ?:, and never do arithmetic on them.

#define INLINE static inline __attribute__((always_inline))

#ifndef __has_builtin
#define __has_builtin(name) 0
#endif

// Unlike fmin and fmax these are one instruction everywhere. Both give b if a is NaN.
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

#if MJCL_LANES == 16

typedef float16 lanef;
typedef int16 lanei;
#define as_lanef as_float16
#define as_lanei as_int16
typedef uint16 laneu;
#define as_laneu as_uint16

// A large step, which hands on its results in memory. Inlined into the loops around them, such
// steps have their work hoisted to where most packets do not need it, and spend as long again on
// spills.
#define STAGE static __attribute__((noinline))

#define PACKET_SIDE MJCL_PACKET_PX
#define TILE_WIDTH MJCL_TILE_WIDTH_PX
#define TILE_HEIGHT MJCL_TILE_HEIGHT_PX
#define LANE_COLUMN ((lanef)(0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3))
#define LANE_ROW ((lanef)(0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3))

// PoCL's any, convert_* and floor work lane by lane, at a third of the whole frame's time.
#if __has_builtin(__builtin_reduce_or) && __has_builtin(__builtin_elementwise_floor) && \
    !defined(__SPIR__)
#ifdef __AVX512DQ__
// A frame's time is mostly long chains of dependent steps, and these three are in all of them.
#define HAS_ROUGH_MATHS
INLINE bool lane_any(lanei mask) { return __builtin_ia32_cvtd2mask512(mask) != 0; }
INLINE lanef rough_inverse(lanef a) { return __builtin_ia32_rcp14ps512_mask(a, a, 0xffff); }
INLINE lanef rough_inverse_root(lanef a) { return __builtin_ia32_rsqrt14ps512_mask(a, a, 0xffff); }
#elif defined(__AVX2__)
#include "lanes_avx2.h"
#else
INLINE bool lane_any(lanei mask) { return __builtin_reduce_or(mask >> 31) != 0; }
#endif
INLINE int lane_highest(lanei a) { return __builtin_reduce_max(a); }
INLINE lanef lane_floor(lanef a) { return __builtin_elementwise_floor(a); }
INLINE lanef to_lanef(lanei a) { return __builtin_convertvector(a, lanef); }
INLINE lanei to_lanei(lanef a) { return __builtin_convertvector(a, lanei); }
#ifndef HAS_HALVES
INLINE lanei lane_permute(lanei a, lanei index) { return __builtin_shufflevector(a, index); }
#endif
#else
INLINE bool lane_any(lanei mask) { return any(mask); }
INLINE int lane_highest(lanei a) {
  const int8 eight = max(a.lo, a.hi);
  const int4 four = max(eight.lo, eight.hi);
  return max(max(four.x, four.y), max(four.z, four.w));
}
INLINE lanef lane_floor(lanef a) { return floor(a); }
INLINE lanef to_lanef(lanei a) { return convert_float16(a); }
INLINE lanei to_lanei(lanef a) { return convert_int16(a); }
INLINE lanei lane_permute(lanei a, lanei index) { return shuffle(a, as_uint16(index)); }
#endif

// From a table of 16.
INLINE lanei lane_lookup(global const uint* table, lanei index) {
  typedef int16 __attribute__((aligned(4))) loose_int16;
  return lane_permute(*(global const loose_int16*)table, index);
}

// The highest of each of four values, in one pass.
INLINE int4 lane_highest4(lanei a, lanei b, lanei c, lanei d) {
#ifdef HAS_HALVES
  lanei rows[4];
  transpose_fours(a, b, c, d, rows);
  const lanei fours = GREATER(GREATER(rows[0], rows[1]), GREATER(rows[2], rows[3]));
  const int8 twos = GREATER(fours.lo, fours.hi);
  return GREATER(twos.lo, twos.hi);
#else
  const lanei ab = GREATER((lanei)(a.even, b.even), (lanei)(a.odd, b.odd));
  const lanei cd = GREATER((lanei)(c.even, d.even), (lanei)(c.odd, d.odd));
  const lanei fours = GREATER((lanei)(ab.even, cd.even), (lanei)(ab.odd, cd.odd));
  const int8 twos = GREATER(fours.even, fours.odd);
  return GREATER(twos.even, twos.odd);
#endif
}

// Reads four words for each lane, from 8-byte unit `index`. Sixteen wide reads and a transpose beat
// four gathers several times over.
INLINE void lane_load4(global const uint2* base, lanei index, lanei words[4]) {
  typedef int4 __attribute__((aligned(8))) loose_int4;
  // Through memory, since taking 16 lanes out of a register one by one is slower.
  volatile union {
    lanei all;
    uint each[16];
  } at;
  at.all = index;
#define ROW(lane) (*(global const loose_int4*)(base + at.each[lane]))
#ifdef HAS_HALVES
#define COLUMN(k) (lanei)(ROW(k), ROW((k) + 4), ROW((k) + 8), ROW((k) + 12))
  transpose_fours(COLUMN(0), COLUMN(1), COLUMN(2), COLUMN(3), words);
#undef COLUMN
#else
  const lanei a = (lanei)(ROW(0), ROW(1), ROW(2), ROW(3));
  const lanei b = (lanei)(ROW(4), ROW(5), ROW(6), ROW(7));
  const lanei c = (lanei)(ROW(8), ROW(9), ROW(10), ROW(11));
  const lanei d = (lanei)(ROW(12), ROW(13), ROW(14), ROW(15));
  const lanei front_even = (lanei)(a.even, b.even);
  const lanei front_odd = (lanei)(a.odd, b.odd);
  const lanei back_even = (lanei)(c.even, d.even);
  const lanei back_odd = (lanei)(c.odd, d.odd);
  words[0] = (lanei)(front_even.even, back_even.even);
  words[1] = (lanei)(front_odd.even, back_odd.even);
  words[2] = (lanei)(front_even.odd, back_even.odd);
  words[3] = (lanei)(front_odd.odd, back_odd.odd);
#endif
#undef ROW
}

// Writes the low three bytes of every lane, as the rows of a whole packet.
INLINE void lane_store_rgb(global uchar* out, size_t row_bytes, lanei pixels) {
  typedef struct __attribute__((packed)) {
    uint2 front;
    uint back;
  } twelve_bytes;
  const int4 rows[4] = {pixels.s0123, pixels.s4567, pixels.s89ab, pixels.scdef};
#pragma unroll
  for (int row = 0; row < 4; row++) {
    const uint4 packed = as_uint4(as_uchar16(rows[row]).s01245689acdeffff);
    global twelve_bytes* target = (global twelve_bytes*)(out + row * row_bytes);
    target->front = packed.xy;
    target->back = packed.z;
  }
}

// Offsets from the pixel centres that, over all probes, reach the four corners of the packet.
#define CORNER_PROBES 1
INLINE lanef corner_probe_x(int probe) { return LANE_COLUMN < 2.0f ? (lanef)-0.5f : (lanef)0.5f; }
INLINE lanef corner_probe_y(int probe) { return LANE_ROW < 2.0f ? (lanef)-0.5f : (lanef)0.5f; }

#else

typedef float lanef;
typedef int lanei;
#define as_lanef as_float
#define as_lanei as_int
typedef uint laneu;
#define as_laneu as_uint

#define STAGE static

#define PACKET_SIDE 1
#define TILE_WIDTH 1
#define TILE_HEIGHT 1
#define LANE_COLUMN 0.0f
#define LANE_ROW 0.0f

INLINE bool lane_any(lanei mask) { return mask != 0; }
INLINE int lane_highest(lanei a) { return a; }
INLINE int4 lane_highest4(lanei a, lanei b, lanei c, lanei d) { return (int4)(a, b, c, d); }
INLINE lanef lane_floor(lanef a) { return floor(a); }
INLINE lanef to_lanef(lanei a) { return (float)a; }
INLINE lanei to_lanei(lanef a) { return (int)a; }
INLINE lanei lane_permute(lanei a, lanei index) { return a; }
INLINE lanei lane_lookup(global const uint* table, lanei index) { return table[index]; }

INLINE void lane_load4(global const uint2* base, lanei index, lanei words[4]) {
  const uint2 front = base[(uint)index];
  const uint2 back = base[(uint)index + 1];
  words[0] = front.x;
  words[1] = front.y;
  words[2] = back.x;
  words[3] = back.y;
}

INLINE void lane_store_rgb(global uchar* out, size_t row_bytes, lanei pixels) {
  out[0] = (uchar)pixels;
  out[1] = (uchar)(pixels >> 8);
  out[2] = (uchar)(pixels >> 16);
}

#define CORNER_PROBES 4
INLINE lanef corner_probe_x(int probe) { return (probe & 1) - 0.5f; }
INLINE lanef corner_probe_y(int probe) { return (probe >> 1) - 0.5f; }

#endif

typedef lanei lanem;

// Within 1e-4 of the result's size: enough for light, never for geometry.
#ifndef HAS_ROUGH_MATHS
INLINE lanef rough_inverse(lanef a) { return 1.0f / a; }
INLINE lanef rough_inverse_root(lanef a) { return 1.0f / sqrt(a); }
#endif

// For what has to be done lane by lane.
typedef union {
  lanei all;
  int each[PACKET_SIDE * PACKET_SIDE];
} lane_array;

#define NO_LANES ((lanem)0)
#define ALL_LANES (!NO_LANES)

INLINE lanem lanes_if(bool condition) { return condition ? ALL_LANES : NO_LANES; }
#ifndef HAS_HALVES
INLINE lanef lane_min(lanef a, lanef b) { return LESSER(a, b); }
INLINE lanef lane_max(lanef a, lanef b) { return GREATER(a, b); }
INLINE lanef lane_pick(lanem mask, lanef a, lanef b) { return mask ? a : b; }
#endif
INLINE lanef lane_abs(lanef a) { return as_lanef(as_lanei(a) & 0x7fffffff); }
INLINE lanef lane_sqrt(lanef a) { return sqrt(a); }

// NaN gives `low`, so the result is always safe as an index.
INLINE lanef lane_clamp(lanef a, lanef low, lanef high) { return lane_min(lane_max(a, low), high); }
INLINE lanef lane_saturate(lanef a) { return lane_clamp(a, 0.0f, 1.0f); }

// `magnitude`, which is not negative, with the sign of `sign`.
INLINE lanef lane_signed(lanef magnitude, lanef sign) {
  return as_lanef(as_lanei(magnitude) | (as_lanei(sign) & (int)0x80000000));
}

// 1 / a, and finite at 0.
INLINE lanef lane_inverse(lanef a) { return 1.0f / lane_signed(lane_max(lane_abs(a), 1e-15f), a); }

// For a > 0, within 2e-4 of the result's size, which keeps high powers of values near 1 right.
INLINE lanef lane_log2(lanef a) {
  const lanei exponent = (as_lanei(a) - 0x3f3504f3) >> 23;  // leaves a mantissa near 1
  const lanef x = as_lanef(as_lanei(a) - (exponent << 23)) - 1.0f;
  const lanef square = x * x;  // in pairs, for a shorter chain than Horner's
  const lanef low = to_lanef(exponent) + x * 1.4426592f;
  const lanef high = (-0.7207743f + x * 0.4847871f) + square * (-0.3868316f + x * 0.2527451f);
  return low + square * high;
}

// For -126 < a <= 0, within 2e-4 of the result's size, and exact at 0.
INLINE lanef lane_exp2(lanef a) {
  const lanef whole = lane_floor(a);
  const lanef x = a - whole;
  const lanef mantissa = (1.0f + x * 0.6951171f) + (x * x) * (0.2276438f + x * 0.0770681f);
  return as_lanef(as_lanei(mantissa) + (to_lanei(whole) << 23));
}
