// How much light gets through smoke.

// A ray toward a light takes this share of a volume's steps.
#define LIGHT_STEP_SHARE 4

INLINE lanef density_at(const field* f, lane3 point) {
  return lane_max(field_values(f, point, 0.0f), 0.0f);
}

// Beer and Lambert's law. lane_exp2 is too rough for a product of many thin steps.
INLINE lanef clear_share(lanef optical_depth) {
  const lanef thin = 1.0f - optical_depth * (1.0f - 0.5f * optical_depth);
  return optical_depth < 0.05f ? thin : lane_exp2(lane_max(-M_LOG2E_F * optical_depth, -100.0f));
}

// The integral of a volume's density along a ray in the world, up to t_max.
STAGE lanef optical_depth_along(const world* w, uint id, const ray* r, lanef t_max) {
  const field f = open_field(w, id);
  const passage way = find_passage(&f, ray_in_instance(instance_of(w, id), *r), 0.0f, t_max);
  const int steps = (f.filling->steps - 1) / LIGHT_STEP_SHARE + 1;
  const float step_m = f.diagonal_m / steps;
  lanef sum = 0.0f;
  for (int i = 0; i < steps && lane_any(way.length_m > i * step_m); i++) {
    const lanef length_m = lane_clamp(way.length_m - i * step_m, 0.0f, step_m);
    sum += length_m * density_at(&f, ray_point(way.r, i * step_m + 0.5f * length_m));
  }
  return sum;
}

// The share of a light that the volumes let through to the `active` lanes' points in the world.
INLINE lanef through_volumes(const world* w, uint light, lane3 point, lanem active) {
  if (!SDF_USES(VOLUMES)) {
    return 1.0f;
  }
  global const mjcl_frustum* frustum = frustum_of(w, light_frustum(w, light));
  const ray r = {point, frustum->is_parallel ? scale3(read3(frustum->axes[2]), -1.0f)
                                             : sub3(read3(frustum->origin), point)};
  const lanef t_max = active ? (lanef)(frustum->is_parallel ? MJCL_HUGE : 1.0f) : (lanef)-1.0f;
  lanef depth = 0.0f;
  for (uint id = 0; id < instance_count(w); id++) {
    if (instance_of(w, id)->shape == MJCL_SHAPE_BOX && is_volume(w, id) &&
        !(geom_of(w, id)->flags & MJCL_GEOM_NO_SHADOW)) {
      depth += optical_depth_along(w, id, &r, t_max);
    }
  }
  return clear_share(depth);
}
