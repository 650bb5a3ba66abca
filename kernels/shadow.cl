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
  if (is_marched(w, id)) {
    lanei part;
    return hits_field(w, id, &own, true, 0.0f, &t_max, &part);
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

INLINE bool has_window(global const mjcl_frustum* frustum) { return frustum->near_m > -MJCL_HUGE; }

// Points as a light sees them.
typedef struct {
  lanef x, y;  // in bins
  lanef depth_m;
} spot;

// How far inside a rectangle, as one number: a chain of masks would take longer.
INLINE lanef depth_inside(const spot* at, global const float* low, global const float* high) {
  return lane_min(lane_min(at->x - low[0], high[0] - at->x),
                  lane_min(at->y - low[1], high[1] - at->y));
}

INLINE uint without(uint bits, uint word, int id) {
  return (uint)id / MJCL_WORD_BITS == word ? bits & ~(1u << id % MJCL_WORD_BITS) : bits;
}

// Which `active` lanes something stands between them and the light.
STAGE lanem cast_shadow_rays(const world* w, const sight* look, uint light, const surface* s,
                             const lane3* above, const spot* at, int own, lanem active) {
  const uint frustum_id = light_frustum(w, light);
  global const mjcl_frustum* frustum = frustum_of(w, frustum_id);
  // Casters count up to the near plane or, without one, up to the light.
  ray r = {*above, sub3(read3(frustum->origin), *above)};
  lanef t_max = 1.0f;
  lanem has_no_bin = NO_LANES;
  if (frustum->is_parallel) {
    r.dir = scale3(read3(frustum->axes[2]), -1.0f);
    t_max = at->depth_m - frustum->near_m;
  } else if (has_window(frustum)) {
    t_max -= frustum->near_m / at->depth_m;
  } else {
    has_no_bin = at->depth_m < 1e-4f;
  }

  lanem open = active;
  region area = region_of_lanes(open, at->x, at->y, at->x, at->y);
  area.is_everywhere = lane_any(open & has_no_bin);
  if (look->log) {
    log_shadow(look->log, light, area);
  }
  global const uint* sieve = sieve_of(w, frustum_id);
  global const mjcl_bounds* bounds = bounds_of(w, frustum_id);
  FOR_SIFTED_WORDS(word, w, sieve, area, OPAQUE_ONES) {
    FOR_BITS(id, word, without(sift(w, sieve, area, OPAQUE_ONES, word), word, own)) {
      global const mjcl_bounds* b = bounds + id;
      const lanem is_behind =
          lane_min(depth_inside(at, b->low, b->high), at->depth_m - b->near_m) >= 0.0f;
      const lanem tested = open & (s->convex != (int)id) & (is_behind | has_no_bin);
      if (lane_any(tested)) {
        open &= !is_blocked_by(w, id, &r, tested ? t_max : (lanef)-1.0f);
      }
    }
  }
  return active & !open;
}

// Most of a floor is nowhere near a shadow, and this finds that out in a few steps. For a crowd,
// sifting takes fewer.
INLINE bool is_clear(const world* w, uint frustum, const spot* at, int own, lanem active) {
  if (USES(CROWD)) {
    return false;
  }
  global const uint* sieve = sieve_of(w, frustum);
  for (uint word = 0; word < w->job->word_count; word++) {
    global const float* extent = extent_of(w, sieve, word);
    if (without(sieve[sieve_index(w, MJCL_SIEVE_PLANES, word)], word, own) ||
        lane_any(active & (depth_inside(at, extent, extent + 2) >= 0.0f))) {
      return false;
    }
  }
  return true;
}

// Which `active` lanes a light does not reach. `above` is just above the surface. `own` is the
// convex instance that all of them are on, or -1.
INLINE lanem in_shadow(const world* w, const sight* look, uint light, const surface* s,
                       const lane3* above, int own, lanem active) {
  global const mjcl_frustum* frustum = frustum_of(w, light_frustum(w, light));
  const lane3 from_light = sub3(*above, read3(frustum->origin));
  const lane3 seen = into_axes(frustum->axes, from_light);
  const lanef spread = frustum->is_parallel ? (lanef)1.0f : 1.0f / seen.z;
  const spot at = {frustum->bin_offset[0] + frustum->bin_scale[0] * seen.x * spread,
                   frustum->bin_offset[1] + frustum->bin_scale[1] * seen.y * spread, seen.z};
  if (has_window(frustum)) {
    const lanef off_axis =
        lane_max(lane_abs(at.x - 0.5f * MJCL_BINS), lane_abs(at.y - 0.5f * MJCL_BINS));
    active &= (seen.z > frustum->near_m) & (off_axis <= 0.5f * MJCL_INNER_BINS);
  }
  // Those that face away are in their own instance's shadow, if it casts one.
  const lane3 ahead = frustum->is_parallel ? read3(frustum->axes[2]) : from_light;
  const lanem faces_away =
      (dot3(s->facing, ahead) >= 0.0f) & ((s->flags & MJCL_GEOM_NO_SHADOW) == 0);
  const lanem open = active & !faces_away;
  // A packet that may be copied needs its bins logged, however clear it is here.
  const bool may_skip = own >= 0 && !look->log && (has_window(frustum) || frustum->is_parallel);
  if (!lane_any(open) || (may_skip && is_clear(w, light_frustum(w, light), &at, own, open))) {
    return active & faces_away;
  }
  return (active & faces_away) | cast_shadow_rays(w, look, light, s, above, &at, own, open);
}
