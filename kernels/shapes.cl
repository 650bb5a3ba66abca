// Where a ray enters and leaves each primitive. Rays are in the instance's frame.

// `part` tells the faces of a shape apart: a box's axis, or a cylinder's side (0) and caps (2).
typedef struct {
  lanef enter;
  lanef leave;
  lanei part;
  lanem crosses;
} span;

INLINE ray ray_in_instance(global const mjcl_instance* instance, ray r) {
  return (ray){into_axes(instance->axes, sub3(r.origin, read3(instance->pos))),
               into_axes(instance->axes, r.dir)};
}

// Where a ray is at distance 1 from a centre or an axis. Its moment is origin x dir. That avoids
// the textbook discriminant, which cancels on small, far shapes, and the root need not wait for the
// division.
INLINE span unit_round_span(lanef dir_square, lanef origin_along, lanef moment_square) {
  const lanef room = dir_square - moment_square;
  const lanef root = lane_sqrt(lane_max(room, 0.0f));
  const lanef inverse = -1.0f / dir_square;
  return (span){(origin_along + root) * inverse, (origin_along - root) * inverse, 0, room >= 0.0f};
}

INLINE span unit_sphere_span(ray r) {
  const lane3 moment = cross3(r.origin, r.dir);
  return unit_round_span(dot3(r.dir, r.dir), dot3(r.origin, r.dir), dot3(moment, moment));
}

INLINE span unit_tube_span(ray r) {
  // A ray along the axis is turned a little, so that it meets the tube very far away.
  const lanef x = lane_signed(lane_max(lane_abs(r.dir.x), 1e-12f), r.dir.x), y = r.dir.y;
  const lanef moment = r.origin.x * y - r.origin.y * x;
  return unit_round_span(x * x + y * y, r.origin.x * x + r.origin.y * y, moment * moment);
}

INLINE span slab_span(lanef origin, lanef dir, float half_size, int part) {
  const lanef inverse = lane_inverse(dir);
  const lanef reach = lane_signed(half_size, inverse);
  return (span){(-reach - origin) * inverse, (reach - origin) * inverse, part, ALL_LANES};
}

INLINE span span_overlap(span a, span b) {
  const lanef enter = lane_max(a.enter, b.enter);
  const lanef leave = lane_min(a.leave, b.leave);
  return (span){enter, leave, a.enter > b.enter ? a.part : b.part,
                a.crosses & b.crosses & (enter <= leave)};
}

INLINE span box_span(ray r, float3 half_size) {
  return span_overlap(span_overlap(slab_span(r.origin.x, r.dir.x, half_size.x, 0),
                                   slab_span(r.origin.y, r.dir.y, half_size.y, 1)),
                      slab_span(r.origin.z, r.dir.z, half_size.z, 2));
}

// A capsule is met where the ball is that is level with where its endless tube is met.
INLINE span ball_on_axis(ray r, lanef tube_t, float half_length) {
  r.origin.z -= lane_clamp(r.origin.z + r.dir.z * tube_t, -half_length, half_length);
  return unit_sphere_span(r);
}

INLINE span unit_capsule_span(ray r, float half_length) {
  const span tube = unit_tube_span(r);
  const span first = ball_on_axis(r, tube.enter, half_length);
  const span last = ball_on_axis(r, tube.leave, half_length);
  return (span){first.enter, last.leave, 0, tube.crosses & first.crosses};
}

INLINE span plane_span(ray r, float3 half_size) {
  const lanef t = -r.origin.z / r.dir.z;
  const lane3 point = abs3(ray_point(r, t));
  return (span){t, t, 2, (point.x <= half_size.x) & (point.y <= half_size.y)};
}

INLINE span primitive_span(global const mjcl_instance* instance, ray r) {
  const float3 size = load3(instance->size);
  const lane3 inverse = read3(instance->inverse_size);
  switch (instance->shape) {
    case MJCL_SHAPE_PLANE:
      return plane_span(r, size);
    case MJCL_SHAPE_CAPSULE:
      return unit_capsule_span(ray_scaled(r, grey3(inverse.x)), size.z * instance->inverse_size[0]);
    case MJCL_SHAPE_BOX:
      return box_span(r, size);
    case MJCL_SHAPE_CYLINDER:
      return span_overlap(unit_tube_span(ray_scaled(r, inverse)),
                          slab_span(r.origin.z, r.dir.z, size.z, 2));
    default:
      return unit_sphere_span(ray_scaled(r, inverse));
  }
}

// Lanes that enter before t_min get the face through which they leave: the one that they would
// enter by, going the other way. `r` is in the world.
STAGE void take_back_faces(global const mjcl_instance* instance, const ray* r, lanef t_min,
                           lanef* t, lanei* part) {
  const span back =
      primitive_span(instance, ray_in_instance(instance, (ray){r->origin, scale3(r->dir, -1.0f)}));
  *part = *t >= t_min ? *part : back.part;
  *t = *t >= t_min ? *t : -back.enter;
}
