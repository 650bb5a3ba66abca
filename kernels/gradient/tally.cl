// Adds terms to an environment's sums, with the same result in any order.

#define LANE_COUNT (PACKET_SIDE * PACKET_SIDE)
#define LANE_INDEX to_lanei(LANE_COLUMN + (float)PACKET_SIDE * LANE_ROW)
#define WANTS(sums, what) (((sums)->wants & MJCL_WANT_##what) != 0)

typedef union {
  lanef all;
  float each[LANE_COUNT];
} lane_floats;

INLINE float lane_at(lanef a, int lane) { return ((lane_floats){a}).each[lane]; }
INLINE int lanei_at(lanei a, int lane) { return ((lane_array){a}).each[lane]; }

INLINE float3 lane3_at(lane3 v, int lane) {
  return (float3)(lane_at(v.x, lane), lane_at(v.y, lane), lane_at(v.z, lane));
}

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `lane`
#define FOR_LANES(lane, mask)                   \
  for (int lane = 0; lane < LANE_COUNT; lane++) \
    if (lanei_at(mask, lane))
// NOLINTEND(bugprone-macro-parentheses)

INLINE float lane_sum(lanef a) {
#pragma unroll
  for (int step = LANE_COUNT / 2; step > 0; step /= 2) {
    a += as_lanef(lane_permute(as_lanei(a), LANE_INDEX ^ step));
  }
  return lane_at(a, 0);
}

// Idle lanes may hold anything, NaN included, so they are cleared by choice and never by a product.
INLINE lanef only(lanem mask, lanef a) { return lane_pick(mask, a, 0.0f); }
INLINE lane3 only3(lanem mask, lane3 v) { return pick3(mask, v, grey3(0.0f)); }
INLINE lanem is_nonzero3(lane3 v) { return (v.x != 0.0f) | (v.y != 0.0f) | (v.z != 0.0f); }

// The gradient by a vector, from that by `unit`, which is the vector times `inverse_length`.
INLINE lane3 unit_backward(lane3 unit, lanef inverse_length, lane3 d_unit) {
  return scale3(step3(d_unit, unit, -dot3(unit, d_unit)), inverse_length);
}

// A channel that is clamped has no gradient.
INLINE lane3 saturate_backward(lane3 color, lane3 d) {
  return make3(only((color.x >= 0.0f) & (color.x <= 1.0f), d.x),
               only((color.y >= 0.0f) & (color.y <= 1.0f), d.y),
               only((color.z >= 0.0f) & (color.z <= 1.0f), d.z));
}

typedef struct {
  lane3 force, torque;
} wrench;

// Every pixel adds to these, so a work item keeps its own until it is done.
typedef struct {
  wrench on_frustum[2];  // the camera's, and its mirror image's
  wrench in_frustum[2];  // more of the same, in their own axes
  lanef focal[2], shift[2], distortion[8];
} camera_sums;

typedef struct {
  lanef seen[2];  // the packet's pixels, from the principal point and over the focal length
  global const mjcl_ledger* ledger;
  global int* digits;  // the environment's
  camera_sums* camera;
  uint wants;
  bool is_muted;  // the packet is another work item's
} tally;

static void add_to_sum(const tally* sums, uint index, float term) {
  const int bits = as_int(term);
  const int place = ((bits >> 23) & 0xff) - 150 + MJCL_SUM_FRACTION_BITS;
  if (place <= -24) {
    return;
  }
  if (place >= 32 * MJCL_SUM_DIGITS - 32) {
    atomic_or(sums->digits, 1);
    return;
  }
  const long mantissa = (bits & 0x7fffff) | 0x800000;
  const long size = place < 0 ? mantissa >> -place : mantissa << (place & 31);
  long rest = bits < 0 ? -size : size;
  // What does not fit a digit, of the term or of the total, is carried to the next.
  for (int digit = GREATER(place, 0) / 32; rest != 0 && digit < MJCL_SUM_DIGITS; digit++) {
    const int low = (int)rest;
    const long total =
        (long)low + atomic_add(sums->digits + (size_t)index * MJCL_SUM_DIGITS + digit, low);
    rest = (rest - (int)total + (total - low)) >> 32;
  }
}

INLINE void add_to_sums3(const tally* sums, uint first, float3 terms) {
  add_to_sum(sums, first, terms.x);
  add_to_sum(sums, first + 1, terms.y);
  add_to_sum(sums, first + 2, terms.z);
}

// These add up all lanes.
STAGE void tally1(const tally* sums, uint index, lanef terms) {
  add_to_sum(sums, index, lane_sum(terms));
}

INLINE void tally3(const tally* sums, uint first, lane3 terms) {
  tally1(sums, first, terms.x);
  tally1(sums, first + 1, terms.y);
  tally1(sums, first + 2, terms.z);
}

INLINE void tally_wrench(const tally* sums, uint first, wrench terms) {
  tally3(sums, first + SUM_FORCE, terms.force);
  tally3(sums, first + SUM_TORQUE, terms.torque);
}

INLINE uint geom_sums(const tally* sums, uint id) {
  return sums->ledger->first_geom + id * GEOM_SUMS;
}

INLINE uint light_sums(const tally* sums, uint id) {
  return sums->ledger->first_light + id * LIGHT_SUMS;
}

INLINE void tally_light3(const tally* sums, uint light, uint field, lane3 terms) {
  if (WANTS(sums, LIGHTS)) {
    tally3(sums, light_sums(sums, light) + field, terms);
  }
}

INLINE bool wants_part(const tally* sums, mjcl_part_id part) {
  return WANTS(sums, PARTS) && sums->ledger->part_counts[part] > 0;
}

INLINE void tally_part(const tally* sums, mjcl_part_id part, uint index, lanef terms) {
  if (WANTS(sums, PARTS) && index < sums->ledger->part_counts[part]) {
    tally1(sums, sums->ledger->first_of_part[part] + index, terms);
  }
}

// These two give 0 for an asset whose gradient is not wanted.
INLINE uint mesh_sums(const tally* sums, uint mesh) {
  return WANTS(sums, VERTICES) ? ((global const uint*)(sums->ledger + 1))[mesh] : 0;
}

INLINE uint texture_sums(const tally* sums, uint texture) {
  global const mjcl_ledger* ledger = sums->ledger;
  return WANTS(sums, TEXELS) ? ((global const uint*)(ledger + 1))[ledger->mesh_count + texture] : 0;
}

// With a shader, these bits of lit_by differ across the edges of a pattern on the surface.
#define PATTERN_BITS (USES(SHADER) ? ~0xffff : 0)

// The gradient by what shading reads at a hit. Vectors are in the world's axes.
typedef struct {
  lane3 point;   // the hit
  lane3 normal;  // exact_normal's
  lane3 facing;  // this and the next seven are those of `surface`
  facet corners;
  lanef u, v, step_square;
  paint color;
  lanef emission, specular, exponent;
  lane3 slide;    // by moving the hit along the surface, for what sticks to its triangles
  lane3 own;      // by the hit's place in the instance's frame, for what is carved from that
  lane3 turn;     // a torque on the instance, for directions that are fixed to it
  lane3 stretch;  // by the logarithm of its size along its own axes, for the same
  lane3 eye;      // by the origin of the sight's frustum
  lane3 frustum_turn;
  lane3 camera_turn;  // on the real camera, also in a mirror
  // No gradient: bits that differ across each edge that lighting makes, such as a shadow's.
  lanei lit_by;
} surface_gradient;
