// Casts a packet of rays at the instances that a sieve lets through.

typedef struct {
  lanef t;
  lanei instance;  // -1: nothing
  lanei part;      // a mesh's triangle, or as in span
} hit;

// Which instances a trace is for: one of these, or a single instance's id.
enum { LAYER_OPAQUE = -1, LAYER_ALL = -2, LAYER_NONE = -3 };

// At equal depth the later instance shows. The slack keeps rounding from deciding that.
#define DEPTH_SLACK 1.000002f

INLINE hit no_hit(lanef t_max) { return (hit){t_max, -1, 0}; }

INLINE void hit_instance(const world* w, uint id, ray r, lanef t_min, hit* nearest) {
  global const mjcl_instance* instance = instance_of(w, id);
  const bool two_sided = instance->flags & MJCL_GEOM_TWO_SIDED;
  const ray own = ray_in_instance(instance, r);
  lanef t = nearest->t * DEPTH_SLACK;
  lanei part;
  lanem is_nearer;
  if (is_mesh(instance)) {
    is_nearer = hits_mesh(mesh_of(w, instance), ray_scaled(own, read3(instance->inverse_size)),
                          two_sided, false, t_min, &t, &part);
  } else {
    span s = primitive_span(instance, own);
    if (two_sided) {
      const ray kept = own;
      const span whole = primitive_span(instance, own);
      s.part = s.enter >= t_min ? s.part : leaving_part(instance, &kept);
      s.enter = s.enter >= t_min ? s.enter : whole.leave;
    }
    is_nearer = s.crosses & (s.enter >= t_min) & (s.enter <= t);
    t = s.enter;
    part = s.part;
  }
  nearest->t = is_nearer ? t : nearest->t;
  nearest->part = is_nearer ? part : nearest->part;
  nearest->instance = is_nearer ? (lanei)id : nearest->instance;
}

INLINE uint layer_bits(global const mjcl_sieve* sieve, region area, int layer) {
  if (layer >= 0) {
    return 1u << (layer % MJCL_WORD_BITS);
  }
  return sift(sieve, area) &
         (layer == LAYER_ALL ? sieve->opaque | sieve->see_through : sieve->opaque);
}

// The nearest hit within [t_min, t_max]. A lane with t_max < 0 is idle.
static hit trace(const world* w, uint frustum, region area, int layer, ray r, lanef t_min,
                 lanef t_max) {
  global const mjcl_sieve* sieves = sieves_of(w, frustum);
  global const mjcl_bounds* bounds = bounds_of(w, frustum);
  const uint first_word = layer >= 0 ? layer / MJCL_WORD_BITS : 0;
  const uint end_word = layer >= 0 ? first_word + 1 : w->job->word_count;
  hit nearest = no_hit(t_max);
  for (uint word = first_word; word < end_word; word++) {
    FOR_BITS(id, word, layer_bits(sieves + word, area, layer)) {
      if (lane_any(nearest.t >= bounds[id].near_m)) {
        hit_instance(w, id, r, t_min, &nearest);
      }
    }
  }
  return nearest;
}

// The lanes that meet either side of the instance within (0, t_max].
INLINE lanem is_blocked_by(const world* w, uint id, ray r, lanef t_max) {
  global const mjcl_instance* instance = instance_of(w, id);
  const ray own = ray_in_instance(instance, r);
  if (is_mesh(instance)) {
    lanei triangle;
    return hits_mesh(mesh_of(w, instance), ray_scaled(own, read3(instance->inverse_size)), true,
                     true, 0.0f, &t_max, &triangle);
  }
  const span s = primitive_span(instance, own);
  const lanef t = s.enter > 0.0f ? s.enter : s.leave;
  return s.crosses & (t > 0.0f) & (t <= t_max);
}

// Which `active` lanes a light does not reach. `own` is the instance that each point lies on, if
// that is convex; `faces_away` are the lanes that are in their own instance's shadow.
INLINE lanem in_shadow(const world* w, uint light, lane3 point, lanei own, lanem faces_away,
                       lanem active) {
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

  lanem open = active & !faces_away;
  if (!lane_any(open)) {
    return active;
  }
  region area = region_of_lanes(open, x, y, x, y);
  area.is_everywhere = lane_any(open & has_no_bin);
  global const mjcl_sieve* sieves = sieves_of(w, frustum_id);
  for (uint word = 0; word < w->job->word_count; word++) {
    FOR_BITS(id, word, layer_bits(sieves + word, area, LAYER_OPAQUE)) {
      global const mjcl_bounds* b = bounds_of(w, frustum_id) + id;
      const lanem is_behind = (x >= b->low[0]) & (x <= b->high[0]) & (y >= b->low[1]) &
                              (y <= b->high[1]) & (seen.z >= b->near_m);
      const lanem tested = open & (own != (int)id) & (is_behind | has_no_bin);
      if (lane_any(tested)) {
        open &= !is_blocked_by(w, id, r, tested ? t_max : (lanef)-1.0f);
      }
    }
  }
  return active & !open;
}
