// 3D simplex noise (Perlin, "Noise Hardware", 2001), within [-1, 1].
//
// Space is cut into tetrahedra, and each corner adds a ramp along a hashed gradient that fades out
// at a distance of sqrt(0.5): the most at which the sum is continuous. The hash is of integers, so
// every device agrees on it.

// Large odd numbers, so that no small step on the lattice leads back to the same sum.
#define NOISE_STRIDE_X 0x9e3779b1u
#define NOISE_STRIDE_Y 0x85ebca77u
#define NOISE_STRIDE_Z 0xc2b2ae3du
#define NOISE_MIXER 0x27d4eb2fu
// With the worst gradients, from a cube of half-size 1, the sum reaches 1 / 62.15.
#define NOISE_SCALE (62.0f * 0x1p-31f)

INLINE uint scrambled_seed(uint seed) {
  const uint bits = (seed ^ (seed >> 16)) * NOISE_MIXER + NOISE_STRIDE_X;
  return (bits ^ (bits >> 15)) * NOISE_STRIDE_Y;
}

// A texture takes it for the lanes of a packet, and a caller's formula for four octaves at once. R,
// I and U are the real, signed and unsigned types.
// NOLINTBEGIN(bugprone-macro-parentheses): some of its parameters are types
#define DEFINE_SIMPLEX(name, R, I, U, round_down, to_real, to_whole)                           \
  INLINE R name##_corner(R x, R y, R z, U sum) {                                               \
    const U bits = (sum ^ (sum >> 15)) * NOISE_MIXER;                                          \
    const R ramp = x * to_real(as_##I(bits)) + y * to_real(as_##I(bits << 8)) +                \
                   z * to_real(as_##I(bits << 16));                                            \
    const R room = 0.5f - x * x - y * y - z * z;                                               \
    const R fade = GREATER(room, (R)0.0f);                                                     \
    return (fade * fade) * (fade * fade) * ramp;                                               \
  }                                                                                            \
  INLINE R name##_between(R x, R y, R z, U sum, I on_x, I on_y, I on_z, float shift) {         \
    return name##_corner(                                                                      \
        x + (on_x ? (R)(shift - 1.0f) : (R)shift), y + (on_y ? (R)(shift - 1.0f) : (R)shift),  \
        z + (on_z ? (R)(shift - 1.0f) : (R)shift),                                             \
        sum + (on_x ? (U)NOISE_STRIDE_X : (U)0) + (on_y ? (U)NOISE_STRIDE_Y : (U)0) +          \
            (on_z ? (U)NOISE_STRIDE_Z : (U)0));                                                \
  }                                                                                            \
  INLINE R name(R px, R py, R pz, U key) {                                                     \
    const R skew = (px + py + pz) * (1.0f / 3.0f);                                             \
    const R i = round_down(px + skew), j = round_down(py + skew), k = round_down(pz + skew);   \
    const R unskew = (i + j + k) * (1.0f / 6.0f);                                              \
    const R x = px - i + unskew, y = py - j + unskew, z = pz - k + unskew;                     \
    const U sum = key + as_##U(to_whole(i)) * NOISE_STRIDE_X +                                 \
                  as_##U(to_whole(j)) * NOISE_STRIDE_Y + as_##U(to_whole(k)) * NOISE_STRIDE_Z; \
    /* The way to the far corner goes along the axes in the order of the offset's sizes. */    \
    const I xy = x >= y, yz = y >= z, xz = x >= z;                                             \
    return NOISE_SCALE *                                                                       \
           ((name##_corner(x, y, z, sum) +                                                     \
             name##_between(x, y, z, sum, xy & xz, yz & !xy, !(xz | yz), 1.0f / 6.0f)) +       \
            (name##_between(x, y, z, sum, xy | xz, yz | !xy, !(xz & yz), 1.0f / 3.0f) +        \
             name##_corner(x - 0.5f, y - 0.5f, z - 0.5f,                                       \
                           sum + (NOISE_STRIDE_X + NOISE_STRIDE_Y + NOISE_STRIDE_Z))));        \
  }
// NOLINTEND(bugprone-macro-parentheses)

// PoCL's floor branches, and so do its conversions.
#if __has_builtin(__builtin_elementwise_floor) && !defined(__SPIR__)
#define ROUND_DOWN __builtin_elementwise_floor
#else
#define ROUND_DOWN floor
#endif
INLINE float4 four_floats(int4 a) { return (float4)(a.x, a.y, a.z, a.w); }
INLINE int4 four_ints(float4 a) { return (int4)(a.x, a.y, a.z, a.w); }

DEFINE_SIMPLEX(lane_simplex, lanef, lanei, laneu, lane_floor, to_lanef, to_lanei)
DEFINE_SIMPLEX(four_simplex, float4, int4, uint4, ROUND_DOWN, four_floats, four_ints)

// Each octave has a lattice of its own, so that they do not all vanish at the origin.
#define OCTAVE_SHIFT 0.37f
#define OCTAVE_KEY(seed, octave) (scrambled_seed(seed) + (octave)*NOISE_MIXER)
