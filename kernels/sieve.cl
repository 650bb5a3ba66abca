// Reads which instances may be in a region (mjcl_sieve_row).

#define LAST_BIN (MJCL_BINS - 1)

// A crowd's sieve is stored row by row, so that many words can be sifted at once. Any other is
// stored word by word, which takes fewer steps to address.
INLINE size_t sieve_index(const world* w, uint row, uint word) {
  return USES(CROWD) ? (size_t)row * w->job->word_count + word
                     : (size_t)word * MJCL_SIEVE_ROWS + row;
}

// Low x y and high x y, around those of a word's instances that are no planes. Not for a crowd.
INLINE global const float* extent_of(const world* w, global const uint* sieve, uint word) {
  return (global const float*)sieve + sieve_index(w, MJCL_SIEVE_EXTENT, word);
}

// A rectangle of bins, as the four rows of a sieve to read.
typedef struct {
  int4 rows;
  bool is_everywhere;  // some ray does not go forward, so it has no bin
} region;

INLINE region region_of_bins(int low_x, int low_y, int high_x, int high_y) {
  return (region){(int4)(high_x, high_y, LAST_BIN - low_x, LAST_BIN - low_y), false};
}

// Holds the rectangles of the `active` lanes.
INLINE region region_of_lanes(lanem active, lanef low_x, lanef low_y, lanef high_x, lanef high_y) {
#define BIN(value) to_lanei(lane_clamp(value, 0.0f, (float)LAST_BIN))
  const lanei none = 0;
  return (region){
      lane_highest4(active ? BIN(high_x) : none, active ? BIN(high_y) : none,
                    active ? LAST_BIN - BIN(low_x) : none, active ? LAST_BIN - BIN(low_y) : none),
      false};
#undef BIN
}

#define IN_BINS(READ, rows) \
  (READ(4 * (rows).x) & READ(4 * (rows).y + 1) & READ(4 * (rows).z + 2) & READ(4 * (rows).w + 3))

// Those of a word's instances that may be in the region, and maybe some that are in no row.
INLINE uint in_region(const world* w, global const uint* sieve, region area, uint word) {
#define BITS(row) sieve[sieve_index(w, row, word)]
  const uint found = IN_BINS(BITS, area.rows);
#undef BITS
  return area.is_everywhere ? ~0u : found;
}

// Those of a word's instances that are in the row `kind` and may be in the region.
INLINE uint sift(const world* w, global const uint* sieve, region area, mjcl_sieve_row kind,
                 uint word) {
  const uint of_kind = sieve[sieve_index(w, kind, word)];
  // Most scenes have nothing transparent.
  return kind == MJCL_SIEVE_SEE_THROUGH && !of_kind ? 0 : in_region(w, sieve, area, word) & of_kind;
}

// A bit for each of 32 words that is not 0.
INLINE uint filled_words(uint16 front, uint16 back) {
  const uint16 bit = (uint16)1 << (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const uint16 bits = (as_uint16(front != 0) & bit) | (as_uint16(back != 0) & bit << 16);
  const uint8 eight = bits.lo | bits.hi;
  const uint4 four = eight.lo | eight.hi;
  const uint2 two = four.lo | four.hi;
  return two.x | two.y;
}

// A bit for each of a crowd's 32 words, from 32 * `group` on, in which sift finds something. What
// this reads past the end of a row is still within the sieve.
INLINE uint sift_words(const world* w, global const uint* sieve, region area, mjcl_sieve_row kind,
                       uint group) {
  typedef uint16 __attribute__((aligned(4))) loose_uint16;
  const uint first = group * MJCL_WORD_BITS, count = w->job->word_count - first;
#define FRONT(row) ((global const loose_uint16*)(sieve + sieve_index(w, row, first)))[0]
#define BACK(row) ((global const loose_uint16*)(sieve + sieve_index(w, row, first)))[1]
  const uint existing = count < MJCL_WORD_BITS ? (1u << count) - 1 : ~0u;
  if (kind == MJCL_SIEVE_SEE_THROUGH && !(filled_words(FRONT(kind), BACK(kind)) & existing)) {
    return 0;
  }
  return area.is_everywhere ? existing
                            : existing & filled_words(IN_BINS(FRONT, area.rows) & FRONT(kind),
                                                      IN_BINS(BACK, area.rows) & BACK(kind));
#undef FRONT
#undef BACK
}

// NOLINTBEGIN(bugprone-macro-parentheses): they declare `id` and `word`

// Visits the instance `id` for each bit of a word, in rising order.
#define FOR_BITS(id, word, bits)                                                                 \
  for (uint id##_left = (bits), id;                                                              \
       id##_left && (id = (word)*MJCL_WORD_BITS + popcount(~id##_left & (id##_left - 1)), true); \
       id##_left &= id##_left - 1)

// Visits each `word` in rising order. In a crowd, only those that have a bit in `filled`, which is
// a call of sift_words for `group`.
#if MJCL_FEATURES & MJCL_FEATURE_CROWD
#define FOR_WORDS(word, w, filled)                                             \
  for (uint group = 0; group * MJCL_WORD_BITS < (w)->job->word_count; group++) \
  FOR_BITS(word, group, filled)
#else
#define FOR_WORDS(word, w, filled) for (uint word = 0; word < (w)->job->word_count; word++)
#endif

// Visits each `word` in which sift may find something.
#define FOR_SIFTED_WORDS(word, w, sieve, area, kind) \
  FOR_WORDS(word, w, sift_words(w, sieve, area, kind, group))

// Visits the instance `id` for each that sift finds, in rising order.
#define FOR_SIFTED(id, w, sieve, area, kind) \
  FOR_SIFTED_WORDS(word, w, sieve, area, kind) FOR_BITS(id, word, sift(w, sieve, area, kind, word))

// NOLINTEND(bugprone-macro-parentheses)
