// Real spherical harmonics: their values, and turning a function that they describe.
//
// The host defines (plugin/lighting/harmonics.c):
//   MJCL_BANDS
//   MJCL_BASIS_STEPS  the factors of Legendre's recurrence, at [m][l]
//   MJCL_SWAP_TERMS   TERM(to, from, weight) for each entry of the matrix that swaps y and z
// and, as 0 or 1, HAS_GLOSS, HAS_TRANSFER and HAS_BAKE (plugin/lighting/lighting.c).

#ifndef MJCL_BANDS  // for linters
#define MJCL_BANDS 2
#define HAS_GLOSS 1
#define HAS_TRANSFER 1
#define HAS_BAKE 1
#define MJCL_BASIS_STEPS 1
#define MJCL_SWAP_TERMS TERM(0, 0, 1)
#endif

#define TERMS (MJCL_BANDS * MJCL_BANDS)

// NOLINTBEGIN(bugprone-macro-parentheses): they declare their counters
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
// NOLINTEND(bugprone-macro-parentheses)

constant float basis_steps[MJCL_BANDS * MJCL_BANDS] = {MJCL_BASIS_STEPS};

// The clamped cosine's factor for each band, over pi.
constant float cosine_bands[MJCL_MOST_BANDS] = {1.0f, 2.0f / 3,  0.25f, 0.0f,        -1.0f / 24,
                                                0.0f, 1.0f / 64, 0.0f,  -1.0f / 128, 0.0f};

// A cosine and a sine.
typedef struct {
  lanef c, s;
} angle;

INLINE angle angle_sum(angle a, angle b) {
  return (angle){a.c * b.c - a.s * b.s, a.s * b.c + a.c * b.s};
}

// `dir` has unit length.
INLINE void find_basis(lane3 dir, lanef basis[TERMS]) {
  angle around = {1.0f, 0.0f};
  UNROLLED(m, MJCL_BANDS) {
    constant float* step = basis_steps + m * MJCL_BANDS;
    lanef value = step[m], before = 0.0f;
    UNROLLED(l, MJCL_BANDS) {
      if (l > m) {
        const lanef rise = (step[l] * dir.z) * value;
        const lanef next = l == m + 1 ? rise : rise - (step[l] / step[l - 1]) * before;
        before = value;
        value = next;
      }
      if (l >= m) {
        basis[l * (l + 1) - m] = value * around.s;
        basis[l * (l + 1) + m] = value * around.c;
      }
    }
    around = m == 0 ? (angle){dir.x, dir.y} : angle_sum(around, (angle){dir.x, dir.y});
  }
}

// How a white Lambertian surface answers to light.
INLINE void find_matte_terms(lane3 normal, lanef terms[TERMS]) {
  find_basis(normal, terms);
  UNROLLED(l, MJCL_BANDS) {
    UNROLLED(m, 2 * MJCL_BANDS - 1) {
      if (m <= 2 * l) {
        terms[l * l + m] *= cosine_bands[l];
      }
    }
  }
}

INLINE void turn_about_z(angle turn, lanef terms[TERMS]) {
  angle multiple = turn;
  UNROLLED(m, MJCL_BANDS) {
    UNROLLED(l, MJCL_BANDS) {
      if (m > 0 && l >= m) {
        const int middle = l * (l + 1);
        const angle pair = angle_sum((angle){terms[middle + m], terms[middle - m]}, multiple);
        terms[middle + m] = pair.c;
        terms[middle - m] = pair.s;
      }
    }
    multiple = m > 0 ? angle_sum(multiple, turn) : multiple;
  }
}

INLINE void swap_y_and_z(const lanef from[TERMS], lanef to[TERMS]) {
  UNROLLED(k, TERMS) { to[k] = -0.0f; }  // adding to this compiles to nothing
#define TERM(i, j, weight) to[i] += (weight)*from[j];
  MJCL_SWAP_TERMS
#undef TERM
}

// A rotation as turns about z, y and z.
typedef struct {
  angle first, tilt, last;
} rotation;

// The one that takes x and z to these unit axes.
INLINE rotation rotation_to(lane3 x_axis, lane3 z_axis) {
  const lanef square = z_axis.x * z_axis.x + z_axis.y * z_axis.y;
  const lanef inverse = inverse_root(square);
  const lanem is_tilted = square > 1e-12f;
  const angle last = {is_tilted ? z_axis.x * inverse : (lanef)1.0f,
                      is_tilted ? z_axis.y * inverse : (lanef)0.0f};
  const angle tilt = {z_axis.z, square * inverse};
  const angle first = {tilt.c * (x_axis.x * last.c + x_axis.y * last.s) - tilt.s * x_axis.z,
                       x_axis.y * last.c - x_axis.x * last.s};
  return (rotation){first, tilt, last};
}

INLINE rotation rotation_from_axes(global const float axes[3][3]) {
  return rotation_to(read3(axes[0]), read3(axes[2]));
}

INLINE rotation rotation_into_axes(global const float axes[3][3]) {
  return rotation_to(make3(axes[0][0], axes[1][0], axes[2][0]),
                     make3(axes[0][2], axes[1][2], axes[2][2]));
}

// A turn about y is one about z, the other way, between two swaps.
STAGE void rotate_terms(const rotation* restrict by, lanef* restrict terms) {
  lanef own[TERMS], swapped[TERMS];
  UNROLLED(k, TERMS) { own[k] = terms[k]; }
  turn_about_z(by->first, own);
  swap_y_and_z(own, swapped);
  turn_about_z((angle){by->tilt.c, -by->tilt.s}, swapped);
  swap_y_and_z(swapped, own);
  turn_about_z(by->last, own);
  UNROLLED(k, TERMS) { terms[k] = own[k]; }
}

// Red, green and blue coefficients that all lanes share.
typedef global const float (*shared_terms)[MJCL_MOST_TERMS];

INLINE lane3 shared_term(shared_terms terms, int k) {
  return make3(terms[0][k], terms[1][k], terms[2][k]);
}

// With `is_matte`, it leaves out the bands that a cosine has nothing of.
INLINE lane3 evaluate_terms(shared_terms terms, lane3 dir, bool is_matte) {
  lanef basis[TERMS];
  find_basis(dir, basis);
  lane3 sum = grey3(-0.0f);
  UNROLLED(l, MJCL_BANDS) {
    UNROLLED(m, 2 * MJCL_BANDS - 1) {
      if (m <= 2 * l && !(is_matte && cosine_bands[l] == 0.0f)) {
        sum = step3(sum, shared_term(terms, l * l + m), basis[l * l + m]);
      }
    }
  }
  return sum;
}

INLINE float first_lane(lanef value) {
  const lane_array array = {as_lanei(value)};
  return as_float(array.each[0]);
}
