// Solids that a field gives: what is within the box and has a value of 0 or less.

// The `part` of a hit on the field's own surface. Where the box cuts the solid, it is the box's.
#define MARCHED_PART (-1)

#define MAX_REFINEMENTS 8
// Shares of the box's diagonal.
#define SURFACE_TOLERANCE 4e-6f
#define CLEARANCE 1e-4f
#define NORMAL_REACH 3e-5f

// Two points of a ray, and the field's values there.
typedef struct {
  lanef outside_m, inside_m;
  lanef outside, inside;
} bracket;

INLINE lanef secant(const bracket* b) {
  return lane_mix(b->outside_m, b->inside_m, b->outside / (b->outside - b->inside));
}

// Regula falsi, in the Illinois form: halving the end that stays keeps it from stalling.
INLINE lanef refine(const field* f, const ray* r, bracket b, lanem open) {
  const float tolerance = SURFACE_TOLERANCE * f->diagonal_m;
  lanef at_m = secant(&b);
  for (int i = 0; i < MAX_REFINEMENTS && lane_any(open); i++) {
    const lanef value = field_values(f, ray_point(*r, at_m), tolerance);
    const lanem is_inside = value <= 0.0f;
    const lanef kept = i > 1 ? 0.5f : 1.0f;
    b = (bracket){is_inside ? b.outside_m : at_m, is_inside ? at_m : b.inside_m,
                  is_inside ? kept * b.outside : value, is_inside ? value : kept * b.inside};
    const lanef better_m = open ? secant(&b) : at_m;
    open &= lane_abs(better_m - at_m) > tolerance;
    at_m = better_m;
  }
  return at_m;
}

// The lanes that enter the solid within [t_min, *t], which get that place in *t and *part. One
// that starts inside must leave first, as with any other shape. `own` is in the instance's frame.
//
// This is Hart's sphere tracing with a fixed step added to each of its own. That bounds the number
// of steps, and takes the last one through the surface.
STAGE lanem hits_field(const world* w, uint id, const ray* own, bool any_will_do, lanef t_min,
                       lanef* t, lanei* part) {
  const field f = open_field(w, id);
  const passage way = find_passage(&f, *own, t_min, *t);
  if (!lane_any(way.exists)) {
    return NO_LANES;
  }
  const int steps = f.filling->steps;
  const float step_m = f.diagonal_m / steps, inverse_slope = f.filling->inverse_slope;
  // A ray that goes on from its last hit must not find that one again.
  lanef at_m = way.face < 0 ? lane_min(CLEARANCE * f.diagonal_m, way.length_m) : (lanef)0.0f;
  lanef value = field_values(&f, ray_point(way.r, at_m), step_m);
  // A distance says when the solid's own face lies in the box's. Other values have no scale.
  const float flush =
      inverse_slope > 0.0f ? SURFACE_TOLERANCE * f.diagonal_m / inverse_slope : 0.0f;
  const lanem is_cut = way.exists & (way.face >= 0) & (value <= flush);

  bracket b = {0.0f, 0.0f, 1.0f, 0.0f};
  lanem open = way.exists & !is_cut, enters = NO_LANES;
  for (int i = 0; i <= steps && lane_any(open); i++) {
    const lanef next_m = lane_min(lane_abs(value) * inverse_slope + (at_m + step_m), way.length_m);
    const lanef next = field_values(&f, ray_point(way.r, next_m), step_m);
    const lanem crosses = open & (value > 0.0f) & (next <= 0.0f);
    if (lane_any(crosses)) {
      b = (bracket){crosses ? at_m : b.outside_m, crosses ? next_m : b.inside_m,
                    crosses ? value : b.outside, crosses ? next : b.inside};
      enters |= crosses;
    }
    open &= !crosses & (next_m < way.length_m);
    at_m = next_m;
    value = next;
  }
  if (!any_will_do) {
    const lanef hit_m = enters ? refine(&f, &way.r, b, enters) : (lanef)0.0f;
    *t = way.start_t + hit_m * way.t_per_m;
    *part = is_cut ? way.face : (lanei)MARCHED_PART;
  }
  return is_cut | enters;
}

// The gradient at a point in the instance's frame, from the corners of a tetrahedron; not unit.
STAGE lane3 field_normal(const world* w, uint id, const lane3* point) {
  const field f = open_field(w, id);
  // A grid's slope jumps at every cell, so it is taken across one.
  const float3 reach = is_grid(&f) ? f.half_size / convert_float3(vload3(0, f.filling->grid_size))
                                   : (float3)(NORMAL_REACH * f.diagonal_m);
  lane3 sum = grey3(0.0f);
  for (int k = 0; k < 4; k++) {
    const float3 corner = (float3)(k & 1 ? 1 : -1, k & 2 ? 1 : -1, k == 0 || k == 3 ? 1 : -1);
    const lanef value = field_values(&f, add3(*point, spread3(corner * reach)), reach.x);
    sum = step3(sum, spread3(corner), value);
  }
  sum = mul3(sum, spread3(reach.x / reach));
  const lanef size = largest3(abs3(sum));
  return pick3(size > 1e-30f, scale3(sum, 1.0f / size), make3(0.0f, 0.0f, 1.0f));
}
