// Pulls on the edges at which a surface ends. A silhouette lies well behind the last pixel's hit,
// and a pull at that hit would have a ball's outline move as the ball spins.

// Sides go left, right, up, down.
#define SIDE_AXIS(side) ((side) / 2)
#define SIDE_SIGN(side) ((side) % 2 ? 1.0f : -1.0f)

// The edges that a packet's own surfaces have.
typedef struct {
  lanei sides;     // a bit each
  lanef jump[4];   // the gradient by the edge's moving outward
  lanef limit[4];  // a t between the two surfaces
} outline;

#define EXIT_HALVINGS 8

// Where the `active` lanes, which enter a marched solid at t, first leave it.
STAGE lanef leave_field(const world* w, uint id, const ray* own, lanef t, lanem active) {
  const field f = open_field(w, id);
  const passage way = find_passage(&f, *own, t, MJCL_HUGE);
  const float step_m = f.diagonal_m / f.filling->steps;
  lanef inside_m = 0.0f, outside_m = way.length_m, value = 0.0f;
  lanem open = active & way.exists;
  for (int i = 0; i <= f.filling->steps && lane_any(open); i++) {
    const lanef next_m =
        lane_min(inside_m + step_m - value * f.filling->inverse_slope, way.length_m);
    value = field_values(&f, ray_point(way.r, next_m), step_m);
    outside_m = open ? next_m : outside_m;
    inside_m = (open & (value <= 0.0f)) ? next_m : inside_m;
    open &= (value <= 0.0f) & (next_m < way.length_m);
  }
  for (int i = 0; i < EXIT_HALVINGS; i++) {
    const lanef middle_m = 0.5f * (inside_m + outside_m);
    const lanem is_inside = field_values(&f, ray_point(way.r, middle_m), step_m) <= 0.0f;
    inside_m = is_inside ? middle_m : inside_m;
    outside_m = is_inside ? outside_m : middle_m;
  }
  return way.start_t + inside_m * way.t_per_m;
}

// A ray just inside a solid's silhouette passes it half way through the solid. Not for meshes,
// whose vertices need a point on a triangle.
STAGE lanef middle_of_chord(const world* w, uint id, const ray* r, lanef t, lanem active) {
  global const mjcl_instance* instance = instance_of(w, id);
  const ray own = ray_in_instance(instance, *r);
  if (is_marched(w, id)) {
    return 0.5f * (t + leave_field(w, id, &own, t, active));
  }
  const span s = primitive_span(instance, own);
  return lane_max(0.5f * (s.enter + s.leave), t);
}

#define HALVINGS 3

// Moves the hits on meshes toward the next pixel, (x, y) away, for as long as they stay on
// their surface. Sets *way to how far that is.
STAGE void approach_edge(const world* w, const sight* look, lanef x, lanef y, lanef limit,
                         lanem active, hit* restrict edge, lanef* restrict way) {
  *way = only(!active, *way);
  FOR_DISTINCT(id, mask, active ? edge->instance : (lanei)-1) {
    for (int i = 1; i <= HALVINGS; i++) {
      const lanef tried = *way + 1.0f / (1 << i);
      const ray r = beam_ray(&look->rays, x * tried, y * tried);
      hit probe = no_hit(mask ? limit : (lanef)-1.0f);
      hit_instance(w, id, &r, nearest_visible(look, &r), &probe);
      const lanem holds = mask & (probe.instance >= 0);
      *way = holds ? tried : *way;
      edge->t = holds ? probe.t : edge->t;
      edge->part = holds ? probe.part : edge->part;
    }
  }
}

// The most that a surface is followed to its edge, in widths of a pixel.
#define LONGEST_DESCENT 4.0f

STAGE void pull_outline(const world* w, const sight* look, const survey* own, const outline* edges,
                        const tally* sums) {
  const lanef t = own->found.t;
  lanef middle = t;
  lanem is_known = NO_LANES;
  FOR_DISTINCT(id, mask, edges->sides != 0 ? own->found.instance : (lanei)-1) {
    if (!is_mesh(instance_of(w, id))) {
      middle = mask ? middle_of_chord(w, id, &look->rays.center, t, mask) : middle;
      is_known |= mask;
    }
  }
  for (lanei rest = edges->sides; lane_any(rest != 0); rest &= rest - 1) {
    const lanei bit = rest & -rest;
    lanef jump = 0.0f, limit = 0.0f;
#pragma unroll
    for (int side = 0; side < 4; side++) {
      jump = bit == 1 << side ? edges->jump[side] : jump;
      limit = bit == 1 << side ? edges->limit[side] : limit;
    }
    const lanef x = only(bit == 2, 1.0f) - only(bit == 1, 1.0f);
    const lanef y = only(bit == 8, 1.0f) - only(bit == 4, 1.0f);
    const pull p = {{x * jump, y * jump}};

    // On average the edge is half way. To the camera, only its distance matters beside that.
    const ray halfway = beam_ray(&look->rays, 0.5f * x, 0.5f * y);
    const lane3 step = step3(scale3(pixel_step(look, 0, t), x), pixel_step(look, 1, t), y);
    const lanef descent = lane_min(lane_abs(0.5f * dot3(step, own->facing) *
                                            lane_inverse(dot3(own->facing, look->rays.center.dir))),
                                   LONGEST_DESCENT * lane_sqrt(dot3(step, step)));
    // The chord may go on into a bulk behind, but the edge is in front of what the neighbour shows.
    const lanef edge_t = lane_min(middle, lane_max(2.0f * limit - t, t));
    hit edge = {is_known ? edge_t : t + descent, own->found.instance, own->found.part};
    tally at_edge = *sums;
    at_edge.seen[0] += x * (0.5f / look->view->calibration.intrinsics[0]);
    at_edge.seen[1] += y * (0.5f / look->view->calibration.intrinsics[4]);
    pull_camera(look, &halfway, edge.t, &p, NO_LANES, bit != 0, &at_edge);

    if (wants_motion(sums)) {
      lanef way = 0.5f;
      edge.t = edge_t;
      approach_edge(w, look, x, y, limit, (bit != 0) & !is_known, &edge, &way);
      const ray r = beam_ray(&look->rays, x * way, y * way);
      pull_surface(w, look, &r, &edge, p, bit != 0, sums);
    }
  }
}
