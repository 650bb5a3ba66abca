// Wireframes: a hit counts only near an edge of the polygons that MuJoCo would cut the shape into.

// Whether a line that is `away` off is within half a wire's width. `slope` is the gradient of that.
INLINE lanem is_near_line(const world* w, const footprint* f, lanef away, lane3 slope) {
  const lanef per_pixel = lane_max(lane_abs(dot3(slope, f->right)), lane_abs(dot3(slope, f->down)));
  return lane_abs(away) <= 0.5f * w->job->look.wire_width_px * per_pixel;
}

// The lines are where `count` times the value is whole.
INLINE lanem is_near_grid(const world* w, const footprint* f, lanef value, lane3 slope,
                          lanef count) {
  return is_near_line(w, f, value - lane_floor(value * count + 0.5f) / count, slope);
}

// `along` is a unit axis that lies in the face, in the `active` lanes.
INLINE lanem is_near_cell_side(const world* w, const footprint* f, cell c, lane3 along,
                               lanem active) {
  return active & (is_near_line(w, f, c.to_low, along) | is_near_line(w, f, c.to_high, along));
}

static lanem is_on_flat_wire(const world* w, const sight* look, uint id, const footprint* f,
                             lanei part) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_geom* geom = geom_of(w, id);
  lanem is_near = NO_LANES;
  for (int axis = 0; axis < (instance->shape == MJCL_SHAPE_PLANE ? 2 : 3); axis++) {
    const lanef at = component3(f->point, axis);
    const float size = instance->size[axis];
    const cell c = geom->cell_m[axis] > 0.0f
                       ? cell_along(instance, geom, axis, at, load3(look->camera->origin))
                       : (cell){0.0f, -size - at, size - at};
    is_near |= is_near_cell_side(w, f, c, spread3((float3)(axis == 0, axis == 1, axis == 2)),
                                 part != axis);
  }
  return is_near;
}

static lanem is_on_round_wire(const world* w, global const mjcl_instance* instance,
                              const footprint* f, lanei part) {
  const float slices = w->job->look.wire_slices, stacks = w->job->look.wire_stacks;
  chart c = round_chart(instance, &f->point, (lanei)0);
  lanem is_halved = NO_LANES;  // domes and caps have half the stacks
  if (instance->shape == MJCL_SHAPE_CAPSULE) {
    is_halved = lane_abs(f->point.z) > instance->size[2];
  } else if (instance->shape == MJCL_SHAPE_CYLINDER) {
    const lane3 inverse = make3(instance->inverse_size[0], instance->inverse_size[1], 0.0f);
    const lane3 q = mul3(f->point, inverse);
    is_halved = part == 2;
    c.v = is_halved ? lane_sqrt(dot3(q, q)) : c.v;
    c.along_v = pick3(is_halved, mul3(unit3(q), inverse), c.along_v);
  }
  return is_near_grid(w, f, c.u, c.along_u, slices) |
         is_near_grid(w, f, c.v, c.along_v, is_halved ? (lanef)(0.5f * stacks) : (lanef)stacks);
}

static lanem is_on_wire(const world* w, const sight* look, uint id, const ray* r,
                        const hit* found) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lane3 point = point_in_instance(instance, r, found->t);
  facet corners;
  chart unused;
  const lane3 facing = is_mesh(instance)
                           ? read_triangle(w, instance, point, found->part, &corners, &unused)
                           : own_normal(w, id, point, found->part);
  const footprint f = find_footprint(instance, &look->rays, r->dir, found->t, point,
                                     from_axes(instance->axes, facing));
  if (!is_mesh(instance)) {
    const bool is_flat = instance->shape == MJCL_SHAPE_PLANE || instance->shape == MJCL_SHAPE_BOX;
    return is_flat ? is_on_flat_wire(w, look, id, &f, found->part)
                   : is_on_round_wire(w, instance, &f, found->part);
  }
  lanem is_near = NO_LANES;
  for (int k = 0; k < 3; k++) {
    const lane3 inward = cross3(facing, sub3(corners.point[(k + 1) % 3], corners.point[k]));
    is_near |= is_near_line(w, &f, dot3(inward, sub3(point, corners.point[k])), inward);
  }
  return is_near;
}

// As hit_instance, but it sees through each face to the wires of the next.
STAGE void hit_wires(const world* w, const sight* look, uint id, const ray* r, lanef t_min,
                     hit* nearest) {
  for (int face = 0; face < MAX_PEELS; face++) {
    hit found = no_hit(nearest->t);
    hit_instance(w, id, r, t_min, &found);
    if (!lane_any(found.instance >= 0)) {
      return;
    }
    const lanem shows = (found.instance >= 0) & is_on_wire(w, look, id, r, &found);
    *nearest = (hit){shows ? found.t : nearest->t, shows ? found.instance : nearest->instance,
                     shows ? found.part : nearest->part};
    t_min = ((found.instance >= 0) & !shows) ? just_beyond(found.t) : (lanef)MJCL_HUGE;
  }
}
