// Hard shadows, by a ray from each point toward the light.

// Lifts a point off its surface by more than it may be off through rounding.
INLINE lane3 lifted(lane3 point, lane3 facing, lanef t) {
  return step3(point, facing, 1e-6f * largest3(abs3(point)) + 1e-5f * t);
}

// The lanes that meet either side of the instance within (0, t_max].
STAGE lanem is_blocked_by(const world* w, uint id, const ray* r, lanef t_max) {
  global const mjcl_instance* instance = instance_of(w, id);
  const ray own = ray_in_instance(instance, *r);
  if (is_mesh(instance)) {
    lanei triangle;
    return hits_mesh(mesh_of(w, instance), ray_scaled(own, read3(instance->inverse_size)), true,
                     true, 0.0f, &t_max, &triangle);
  }
  const span s = primitive_span(instance, own);
  const lanef t = s.enter > 0.0f ? s.enter : s.leave;
  return s.crosses & (t > 0.0f) & (t <= t_max);
}

INLINE void log_shadow(shadow_log* log, uint light, region area) {
  if (light >= LOGGED_LIGHTS || area.is_everywhere) {
    log->lights |= 1 << LOGGED_LIGHTS;
    return;
  }
  const char4 rows = (char4)(area.rows.x, area.rows.y, area.rows.z, area.rows.w);
  log->rows[light] = log->lights & 1 << light ? GREATER(rows, log->rows[light]) : rows;
  log->lights |= 1 << light;
}

// Which `active` lanes a light does not reach. `above` is just above the surface.
// `own` is the convex instance that all of them are on, or -1.
STAGE lanem in_shadow(const world* w, const sight* look, uint light, const surface* s,
                      const lane3* above, int own, lanem active) {
  const lane3 point = *above;
  const uint frustum_id = light_frustum(w, light);
  global const mjcl_frustum* frustum = frustum_of(w, frustum_id);
  const lane3 to_light = sub3(read3(frustum->origin), point);
  const lane3 seen = scale3(into_axes(frustum->axes, to_light), -1.0f);
  const lanef spread = frustum->is_parallel ? (lanef)1.0f : 1.0f / seen.z;
  const lanef x = frustum->bin_offset[0] + frustum->bin_scale[0] * spread * seen.x;
  const lanef y = frustum->bin_offset[1] + frustum->bin_scale[1] * spread * seen.y;

  // Casters count up to the near plane or, without one, up to the light.
  ray r = {point, to_light};
  lanef t_max = 1.0f - lane_max(frustum->near_m, 0.0f) * spread;
  lanem has_no_bin = NO_LANES;
  if (frustum->is_parallel) {
    r.dir = scale3(read3(frustum->axes[2]), -1.0f);
    t_max = seen.z - frustum->near_m;
  }
  if (frustum->near_m > -MJCL_HUGE) {
    const lanef off_axis = lane_max(lane_abs(x - 0.5f * MJCL_BINS), lane_abs(y - 0.5f * MJCL_BINS));
    active &= (seen.z > frustum->near_m) & (off_axis <= 0.5f * MJCL_INNER_BINS);
  } else if (!frustum->is_parallel) {
    has_no_bin = seen.z < 1e-4f;
    t_max = 1.0f;
  }

  // Those that face away are in their own instance's shadow, if it casts one.
  lanem open = active & ((dot3(s->facing, r.dir) > 0.0f) | ((s->flags & MJCL_GEOM_NO_SHADOW) != 0));
  if (!lane_any(open)) {
    return active;
  }
  region area = region_of_lanes(open, x, y, x, y);
  area.is_everywhere = lane_any(open & has_no_bin);
  log_shadow(look->log, light, area);
  global const mjcl_sieve* sieves = sieves_of(w, frustum_id);
  global const mjcl_bounds* bounds = bounds_of(w, frustum_id);
  for (uint word = 0; word < w->job->word_count; word++) {
    const uint own_bit = (uint)own / MJCL_WORD_BITS == word ? 1u << own % MJCL_WORD_BITS : 0;
    FOR_BITS(id, word, selected_bits(sieves + word, area, OPAQUE_ONES) & ~own_bit) {
      global const mjcl_bounds* b = bounds + id;
      // One comparison, as a chain of masks is slow.
      const lanem is_behind = lane_min(lane_min(lane_min(x - b->low[0], b->high[0] - x),
                                                lane_min(y - b->low[1], b->high[1] - y)),
                                       seen.z - b->near_m) >= 0.0f;
      const lanem tested = open & (s->convex != (int)id) & (is_behind | has_no_bin);
      if (lane_any(tested)) {
        open &= !is_blocked_by(w, id, &r, tested ? t_max : (lanef)-1.0f);
      }
    }
  }
  return active & !open;
}
