// Compares each pixel with its four neighbours, and hands on the pull that follows.
//
// Where they are on one smooth surface, that is the exact slope. Elsewhere it is the jump between
// the two centres, which goes to the surface whose edge lies between them, after Pidhorskyi and
// others, "Rasterized Edge Gradients" (2024). Beside an edge, differences take the place of the
// exact slope, so that the terms along a row add up to the whole change in it.

// Sides go left, right, up, down.
#define SIDE_AXIS(side) ((side) / 2)
#define SIDE_SIGN(side) ((side) % 2 ? 1.0f : -1.0f)

// Where each lane's neighbour on one side is.
typedef struct {
  lanei lane;
  lanem is_beyond;  // in the next packet
} shift;

INLINE shift shift_to(int side) {
  const int step = (int)SIDE_SIGN(side);
  const lanei column = to_lanei(LANE_COLUMN) + (SIDE_AXIS(side) == 0 ? step : 0);
  const lanei row = to_lanei(LANE_ROW) + (SIDE_AXIS(side) == 1 ? step : 0);
  return (shift){(column & (PACKET_SIDE - 1)) + PACKET_SIDE * (row & (PACKET_SIDE - 1)),
                 ((column | row) & ~(PACKET_SIDE - 1)) != 0};
}

INLINE lanei shifted(shift by, lanei own, lanei next) {
  return by.is_beyond ? lane_permute(next, by.lane) : lane_permute(own, by.lane);
}

#define BESIDE(field) as_lanef(shifted(by, as_lanei(own->field), as_lanei(next->field)))
// NOLINTNEXTLINE(bugprone-macro-parentheses): `field` is a member
#define BESIDE3(field) make3(BESIDE(field.x), BESIDE(field.y), BESIDE(field.z))

// Where another ray meets the plane of a hit. `origin_step` leads to where that ray starts.
INLINE lanef reach_of(lanef t, lane3 facing, lane3 origin_step, lane3 dir, lane3 other_dir) {
  return (t * dot3(facing, dir) - dot3(facing, origin_step)) *
         lane_inverse(dot3(facing, other_dir));
}

// How two neighbours' surfaces lie to each other.
typedef struct {
  lanem is_joined;  // one unbroken surface
  lanem hides, is_hidden;
  lanem cuts;  // they meet in a line between the pixels
} meeting;

// Gaps within this share of a pixel's width are none, and beyond this many widths no fold.
#define GAP_SLACK 0.25f
#define STEEPEST_FOLD 4.0f

// A gap is how far the other pixel's plane lies behind a pixel's hit.
INLINE meeting find_meeting(const sight* look, int side, const survey* own, const hit* other,
                            lane3 other_facing) {
  const ray* change = SIDE_AXIS(side) == 0 ? &look->rays.right : &look->rays.down;
  const float sign = SIDE_SIGN(side);
  const lane3 dir = look->rays.center.dir, other_dir = step3(dir, change->dir, sign);
  const lane3 apart = USES(LENSES) ? scale3(change->origin, sign) : grey3(0.0f);
  const lanef t = own->found.t;
  const lanef ours = reach_of(t, own->facing, apart, dir, other_dir);
  const lanef theirs = reach_of(other->t, other_facing, scale3(apart, -1.0f), other_dir, dir);
  // A plane that a ray does not meet ahead is beyond its horizon.
  const lanef gap = theirs > 0.0f ? theirs - t : (lanef)MJCL_HUGE;
  const lanef other_gap = ours > 0.0f ? ours - other->t : (lanef)MJCL_HUGE;
  const lane3 spread = pixel_step(look, SIDE_AXIS(side), lane_min(t, other->t));
  const lanef width = lane_sqrt(dot3(spread, spread)), slack = GAP_SLACK * width;

  const lanem is_same = own->found.instance == other->instance;
  const lanem has_both = (own->found.instance >= 0) & (other->instance >= 0);
  const lanef least = is_same ? slack : (lanef)0.0f;
  const lanem is_steep = lane_abs(t - other->t) > STEEPEST_FOLD * width;
  const lanem is_level = lane_max(lane_abs(gap), lane_abs(other_gap)) < slack;
  const lanem hides = (gap > least) & (other_gap < -least);
  const lanem is_hidden = (other_gap > least) & (gap < -least);
  const lanem has_step = has_both & !is_level;
  // A silhouette's own plane may run off anywhere, so a long way down is a step too.
  const lanem falls = has_step & is_steep & !(hides | is_hidden) &
                      (lane_min(lane_abs(gap), lane_abs(other_gap)) > STEEPEST_FOLD * width);
  meeting m;
  m.hides = (has_step & hides) | (falls & (t < other->t)) |
            ((own->found.instance >= 0) & (other->instance < 0));
  m.is_hidden = (has_step & is_hidden) | (falls & (t > other->t)) |
                ((own->found.instance < 0) & (other->instance >= 0));
  m.is_joined = is_same & !(m.hides | m.is_hidden);
  m.cuts = has_step & !is_same & !falls & (gap > 0.0f) & (other_gap > 0.0f);
  return m;
}

// The line in which two surfaces cut moves as either rises. `jump` is the gradient by its moving
// toward the neighbour.
STAGE void push_cut(const world* w, const sight* look, int side, const survey* own,
                    const lane3* other_facing, lanef jump, lanem active, const tally* sums) {
  const lanef t = own->found.t;
  lanef widening[2];
  for (int axis = 0; axis < 2; axis++) {
    widening[axis] =
        distance_slope(look, axis, t, own->facing) - distance_slope(look, axis, t, *other_facing);
  }
  const lanef d_t = -jump * lane_abs(widening[SIDE_AXIS(side)]) *
                    lane_inverse(widening[0] * widening[0] + widening[1] * widening[1]);
  const lane3 point = ray_point(look->rays.center, t);
  const lane3 force =
      scale3(own->facing, d_t * lane_inverse(dot3(own->facing, look->rays.center.dir)));
  push_surface(w, &own->found, &point, &force, active, sums);
}

// The edges that a packet's own surfaces have, on each side.
typedef struct {
  lanei sides;     // a bit each
  lanef jump[4];   // the gradient by the edge's moving outward
  lanef limit[4];  // a t between the two surfaces
} outline;

// Halvings of the way to the neighbour. A silhouette lies well behind the last pixel's hit.
#define SOLID_HALVINGS 5
#define MESH_HALVINGS 3

// Finds a point close to each edge, and pulls on that.
STAGE void pull_outline(const world* w, const sight* look, const survey* own, const outline* edges,
                        const tally* sums) {
  for (lanei rest = edges->sides; lane_any(rest != 0); rest &= rest - 1) {
    const lanei bit = rest & -rest;
    lanef jump = 0.0f, limit = 0.0f, x = 0.0f, y = 0.0f;
#pragma unroll
    for (int side = 0; side < 4; side++) {
      const lanem is_side = bit == 1 << side;
      jump = is_side ? edges->jump[side] : jump;
      limit = is_side ? edges->limit[side] : limit;
      x = (is_side & lanes_if(SIDE_AXIS(side) == 0)) ? (lanef)SIDE_SIGN(side) : x;
      y = (is_side & lanes_if(SIDE_AXIS(side) == 1)) ? (lanef)SIDE_SIGN(side) : y;
    }
    hit edge = own->found;
    lanef inside = 0.0f;
    FOR_DISTINCT(id, mask, bit != 0 ? edge.instance : (lanei)-1) {
      const int halvings = is_mesh(instance_of(w, id)) ? MESH_HALVINGS : SOLID_HALVINGS;
      for (int i = 1; i <= halvings; i++) {
        const lanef way = inside + 1.0f / (1 << i);
        const ray r = beam_ray(&look->rays, x * way, y * way);
        hit probe = no_hit(mask ? limit : (lanef)-1.0f);
        hit_instance(w, id, &r, nearest_visible(look, &r), &probe);
        const lanem holds = mask & (probe.instance >= 0);
        inside = holds ? way : inside;
        edge.t = holds ? probe.t : edge.t;
        edge.part = holds ? probe.part : edge.part;
      }
    }
    const ray r = beam_ray(&look->rays, x * inside, y * inside);
    const pull p = {{x * jump, y * jump}};
    tally at_edge = *sums;
    at_edge.seen[0] += x * inside / look->view->calibration.intrinsics[0];
    at_edge.seen[1] += y * inside / look->view->calibration.intrinsics[4];
    pull_camera(look, &r, edge.t, &p, NO_LANES, bit != 0, &at_edge);
    pull_surface(w, look, &r, &edge, p, bit != 0, sums);
  }
}

// What stands in for the exact slope along one axis, and in which lanes.
typedef struct {
  lanef color, geometry;          // for the surface
  lanef cut_color, cut_geometry;  // and what only the camera has beside that
  lanem has_step;                 // in depth and coverage
  lanem has_crease;               // or any other edge in colour that moves with the surface
  lanem has_shadow;
} differences;

STAGE void compare_side(const world* w, const sight* look, int side, const survey* own,
                        const survey* next, differences* restrict out, outline* restrict edges,
                        const tally* sums) {
  const shift by = shift_to(side);
  const hit other = {BESIDE(found.t), as_lanei(BESIDE(found.instance)),
                     as_lanei(BESIDE(found.part))};
  const lanem is_pair = (own->found.instance != ABSENT) & (other.instance != ABSENT);
  const lane3 other_facing = BESIDE3(facing);
  const meeting m = find_meeting(look, side, own, &other, other_facing);
  out->has_step |= is_pair & !m.is_joined;

  // The change toward the neighbour, by our gradient and by theirs.
  const lanef depth_change = BESIDE(value.depth) - own->value.depth;
  const lanef coverage_change = BESIDE(value.coverage) - own->value.coverage;
  const lanef geometry = depth_change * own->d.depth + coverage_change * own->d.coverage;
  lanef theirs = depth_change * BESIDE(d.depth) + coverage_change * BESIDE(d.coverage);
  lanef color = 0.0f;
  if (USES(COLOR)) {
    const lane3 change = sub3(BESIDE3(value.color), own->value.color);
    color = dot3(change, own->d.color);
    theirs += dot3(change, BESIDE3(d.color));
    const lanei marks = own->marks | as_lanei(BESIDE(marks));
    const lanem is_smooth = (own->found.part == other.part) |
                            ((marks & (MARK_MESH | MARK_FLAT)) == MARK_MESH) |
                            (dot3(own->facing, other_facing) > SAME_NORMAL);
    out->has_crease |= is_pair & !(m.is_joined & is_smooth);
    const lanei changes = own->lit_by ^ as_lanei(BESIDE(lit_by));
    out->has_shadow |= is_pair & (changes != 0);
    out->has_crease |= is_pair & ((changes & PATTERN_BITS) != 0);
  }

  const float half_way = -0.5f * SIDE_SIGN(side);
  const lanem cuts = is_pair & m.cuts, shares = is_pair & !(m.hides | m.is_hidden | m.cuts);
  out->color += only(shares, half_way * color);
  out->geometry += only(shares, half_way * geometry);
  out->cut_color += only(cuts, half_way * color);
  out->cut_geometry += only(cuts, half_way * geometry);
  const lanef jump = -0.5f * (color + geometry + theirs);
  edges->sides |= (is_pair & m.hides & (jump != 0.0f)) ? (lanei)(1 << side) : (lanei)0;
  edges->jump[side] = jump;
  edges->limit[side] =
      other.instance < 0 ? (lanef)look->view->calibration.far_m : 0.5f * (own->found.t + other.t);
  if (wants_motion(sums) && lane_any(cuts)) {
    push_cut(w, look, side, own, &other_facing, jump, cuts, sums);
  }
}

// Whether every lane's neighbour is on the same face of the same solid, and in the same light.
INLINE bool is_plain(int side, const survey* own, const survey* next) {
  const shift by = shift_to(side);
  const lanei instance = as_lanei(BESIDE(found.instance));
  const lanei differs = (instance ^ own->found.instance) |
                        (as_lanei(BESIDE(found.part)) ^ own->found.part) |
                        (as_lanei(BESIDE(lit_by)) ^ own->lit_by);
  // A marched solid has one face, and may hide itself.
  const lanem may_fold = lanes_if(SDF_USES(SOLIDS)) & (instance >= 0);
  return !lane_any(((differs != 0) | may_fold) & (instance != ABSENT));
}

// `around` holds the same layer of the packets on the four sides.
STAGE void pull_layer(const world* w, const sight* look, const survey* own,
                      const survey* const around[4], const tally* sums) {
  pull on_surface, on_camera;
  outline edges;
  edges.sides = 0;
#pragma unroll
  for (int axis = 0; axis < 2; axis++) {
    const lanef color = USES(COLOR) ? -own->color_slope.along[axis] : (lanef)0.0f;
    const lanef depth = -own->depth_slope.along[axis];
    on_surface.along[axis] = on_camera.along[axis] = color + depth;
    if (is_plain(2 * axis, own, around[2 * axis]) &&
        is_plain(2 * axis + 1, own, around[2 * axis + 1])) {
      continue;
    }
    differences d = {0};
    compare_side(w, look, 2 * axis, own, around[2 * axis], &d, &edges, sums);
    compare_side(w, look, 2 * axis + 1, own, around[2 * axis + 1], &d, &edges, sums);
    const lanef geometry = d.has_step ? d.geometry : depth;
    on_surface.along[axis] = geometry + (d.has_crease ? d.color : color);
    // A shadow's edge moves across the picture with the camera, but not with the ground.
    on_camera.along[axis] =
        geometry + d.cut_geometry + d.cut_color + (d.has_crease | d.has_shadow ? d.color : color);
  }
  const lanei instance = own->found.instance;
  pull_camera(look, &look->rays.center, own->found.t, &on_camera, instance < 0, instance != ABSENT,
              sums);
  pull_surface(w, look, &look->rays.center, &own->found, on_surface, instance >= 0, sums);
  if (lane_any(edges.sides != 0)) {
    pull_outline(w, look, own, &edges, sums);
  }
}
