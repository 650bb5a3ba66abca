// Compares each pixel with its four neighbours, and hands on the pull that follows.
//
// Where they are on one smooth surface, that is the exact slope. Elsewhere it is the jump between
// the two centres, which goes to the surface whose edge lies between them, after Pidhorskyi and
// others, "Rasterized Edge Gradients" (2024). Beside an edge, differences take the place of the
// exact slope, so that the terms along a row add up to the whole change in it.

// Where each lane's neighbour on one side is: so many lanes on, in this packet or the next.
typedef struct {
  int within, beyond;
  lanem is_beyond;
} shift;

INLINE shift shift_to(int side) {
  const int step = (side % 2 ? 1 : -1) * (1 + SIDE_AXIS(side) * (PACKET_SIDE - 1));
  const lanef places[2] = {LANE_COLUMN, LANE_ROW}, place = places[SIDE_AXIS(side)];
  return (shift){step, step * (1 - PACKET_SIDE), place == (side % 2 ? PACKET_SIDE - 1.0f : 0.0f)};
}

// Two loose reads are far cheaper than a permutation. They run over into the fields around.
INLINE lanei shifted(shift by, const void* own, const void* next) {
  typedef lanei __attribute__((aligned(4), may_alias)) loose_lanei;
  return by.is_beyond ? *(const loose_lanei*)((const int*)next + by.beyond)
                      : *(const loose_lanei*)((const int*)own + by.within);
}

#define WORDS_BESIDE(field) shifted(by, &own->field, &next->field)
#define BESIDE(field) as_lanef(WORDS_BESIDE(field))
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
  const hit other = {BESIDE(found.t), WORDS_BESIDE(found.instance), WORDS_BESIDE(found.part)};
  const lanem is_pair = (own->found.instance != ABSENT) & (other.instance != ABSENT);
  const lane3 other_facing = BESIDE3(facing);
  // Mostly, only one of a packet's two sides along an axis has another face.
  const lanem is_other = (other.instance != own->found.instance) | (other.part != own->found.part);
  meeting m = {ALL_LANES, NO_LANES, NO_LANES, NO_LANES};
  if (lane_any(is_pair & (is_other | lanes_if(SDF_USES(SOLIDS))))) {
    m = find_meeting(look, side, own, &other, other_facing);
  }
  out->has_step |= is_pair & !m.is_joined;

  // The change toward the neighbour, by our gradient and by theirs.
  const lanef depth_change = BESIDE(value.depth) - own->value.depth;
  const lanef coverage_change = BESIDE(value.coverage) - own->value.coverage;
  const lanef geometry = depth_change * own->d.depth + coverage_change * own->d.coverage;
  const lanef theirs = depth_change * BESIDE(d.depth) + coverage_change * BESIDE(d.coverage);
  lanef color = 0.0f, their_color = 0.0f;
  lanei missing = 0;
  if (USES(COLOR)) {
    const lane3 change = sub3(sub3(BESIDE3(value.color), own->value.color),
                              only3(m.is_joined, sub3(BESIDE3(borrowed), own->borrowed)));
    color = dot3(change, own->d.color);
    their_color = dot3(change, BESIDE3(d.color));
    const lanei marks = own->marks | WORDS_BESIDE(marks);
    const lanem is_smooth = (own->found.part == other.part) |
                            ((marks & (MARK_MESH | MARK_FLAT)) == MARK_MESH) |
                            (dot3(own->facing, other_facing) > SAME_NORMAL);
    out->has_crease |= is_pair & !(m.is_joined & is_smooth);
    const lanei changes = own->lit_by ^ WORDS_BESIDE(lit_by);
    out->has_shadow |= is_pair & (changes != 0);
    out->has_crease |= is_pair & ((changes & PATTERN_BITS) != 0);
    const lanei dark = USES(SHADER) ? own->lit_by : ~own->lit_by;  // a shader marks its shadows
    missing = (is_pair & m.is_joined & is_smooth) ? changes & dark & ~PATTERN_BITS : missing;
  }

  const float half_way = -0.5f * SIDE_SIGN(side);
  const lanem cuts = is_pair & m.cuts, shares = is_pair & !(m.hides | m.is_hidden | m.cuts);
  out->color += only(shares, half_way * color);
  out->geometry += only(shares, half_way * geometry);
  out->cut_color += only(cuts, half_way * color);
  out->cut_geometry += only(cuts, half_way * geometry);
  const lanef jump = -0.5f * (color + their_color + geometry + theirs);
  edges->sides |= (is_pair & m.hides & (jump != 0.0f)) ? (lanei)(1 << side) : (lanei)0;
  edges->jump[side] = jump;
  edges->limit[side] =
      other.instance < 0 ? (lanef)look->view->calibration.far_m : 0.5f * (own->found.t + other.t);
  if (wants_motion(sums) && lane_any(cuts)) {
    push_cut(w, look, side, own, &other_facing, jump, cuts, sums);
  }
  if (USES(COLOR) && (wants_motion(sums) || WANTS(sums, LIGHTS)) && lane_any(missing != 0)) {
    pull_shadows(w, look, side, own, missing, -0.5f * (color + their_color), sums);
  }
}

INLINE int3 find_throughout(const survey* own) {
  const hit* found = &own->found;
  if (!lane_any(found->instance != ABSENT)) {
    return ABSENT;
  }
  const int3 first =
      (int3)(lanei_at(found->instance, 0), lanei_at(found->part, 0), lanei_at(own->lit_by, 0));
  const lanei change =
      (found->instance ^ first.x) | (found->part ^ first.y) | (own->lit_by ^ first.z);
  return lane_any(change != 0) || (SDF_USES(SOLIDS) && first.x >= 0) ? (int3)MIXED : first;
}

// Most packets are plain along both axes for this reason, which is far quicker to find.
INLINE bool is_amid_its_like(const survey* own, const survey* const around[4]) {
  bool is_alike = own->throughout.x != MIXED;
#pragma unroll
  for (int side = 0; side < 4; side++) {
    const int3 next = around[side]->throughout, change = next ^ own->throughout;
    is_alike &= next.x == ABSENT || (change.x | change.y | change.z) == 0;
  }
  return is_alike;
}

// Whether both neighbours of every lane along an axis are on the same face of the same solid as it
// is, and in the same light.
INLINE bool is_plain(int axis, const survey* own, const survey* const around[4]) {
  lanem differs = NO_LANES;
#pragma unroll
  for (int side = 2 * axis; side < 2 * axis + 2; side++) {
    const shift by = shift_to(side);
    const survey* next = around[side];
    const lanei instance = WORDS_BESIDE(found.instance);
    lanei change = (instance ^ own->found.instance) | (WORDS_BESIDE(found.part) ^ own->found.part);
    if (USES(COLOR)) {
      change |= WORDS_BESIDE(lit_by) ^ own->lit_by;
    }
    // A marched solid has one face, and may hide itself.
    const lanem may_fold = lanes_if(SDF_USES(SOLIDS)) & (instance >= 0);
    differs |= ((change != 0) | may_fold) & (instance != ABSENT);
  }
  return !lane_any(differs);
}

// `around` holds the same layer of the packets on the four sides. Where nothing is rough and only a
// pinhole's gradient is wanted, the sight's rays are not read.
STAGE void pull_layer(const world* w, const sight* look, const survey* own,
                      const survey* const around[4], int2 is_rough, const tally* sums) {
  pull on_surface, on_camera;
  outline edges;
  edges.sides = 0;
#pragma unroll
  for (int axis = 0; axis < 2; axis++) {
    const lanef color = USES(COLOR) ? -own->color_slope.along[axis] : (lanef)0.0f;
    const lanef depth = -own->depth_slope.along[axis];
    on_surface.along[axis] = on_camera.along[axis] = color + depth;
    if (!(axis == 0 ? is_rough.x : is_rough.y)) {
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
