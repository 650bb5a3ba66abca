// Where each lane reads its own coefficients from memory, it is those of one lane that fill a
// vector.

#define LANE_COUNT (PACKET_SIDE * PACKET_SIDE)
#define LANE_INDEX to_lanei(LANE_COLUMN + (float)PACKET_SIDE * LANE_ROW)
#define PARTS ((TERMS + 7) / 8)

// What lies past the last term is finite, and of no meaning.
typedef union {
  float8 parts[PARTS];
  float each[8 * PARTS];
} packed_terms;

INLINE float8 load_part(global const float* terms, int part) {
  typedef float8 __attribute__((aligned(4))) loose_float8;
  return ((global const loose_float8*)terms)[part];
}

INLINE void add_row(global const float* row, float weight, packed_terms* sum) {
  UNROLLED(part, PARTS) { sum->parts[part] += weight * load_part(row, part); }
}

// `light` is 0 past its last term.
INLINE float dot_row(global const float* row, global const float* light) {
  float8 sum = 0.0f;
  UNROLLED(part, PARTS) { sum += load_part(row, part) * load_part(light, part); }
  const float4 four = sum.lo + sum.hi;
  return (four.x + four.z) + (four.y + four.w);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): it is a place to write to
#define IN_LANE(value, lane) ((float*)&(value))[lane]
