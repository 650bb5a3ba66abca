// Paints a packet in MuJoCo's order: what is opaque, with the sky and the haze; then each
// transparent instance.

typedef struct {
  lane3 color;
  lanef mirror_share;  // how much of the mirror's image is still to be added
} canvas;

// MuJoCo blends its sorted transparent objects twice: near to far, then far to near. The second
// pass is summed from the front here, so that one walk serves both.
typedef struct {
  lane3 front;
  lanef clear;
} second_pass;

// `sum` is the premultiplied result of one object by itself, which is 1 - (1 - a)^2 opaque.
INLINE void blend_twice(paint sum, canvas* back, second_pass* again) {
  const lanef clear = lane_sqrt(lane_saturate(1.0f - sum.alpha));
  const lane3 once = scale3(sum.rgb, 1.0f / (1.0f + clear));
  back->color = step3(once, back->color, clear);
  back->mirror_share *= clear * clear;
  again->front = step3(again->front, once, again->clear);
  again->clear *= clear;
}

INLINE void blend_sum(const world* w, paint sum, canvas* back, second_pass* again) {
  if (look_has(w, MJCL_LOOK_ADDITIVE)) {
    back->color = add3(back->color, sum.rgb);
  } else {
    blend_twice(sum, back, again);
  }
}

// The transparent instance of the packet that comes after `last`, from near to far, or -1.
INLINE int next_see_through(const world* w, const sight* look, int last) {
  global const mjcl_bounds* bounds = look->bounds;
  int next = -1;
  FOR_SIFTED(id, w, look->sieve, look->area, MJCL_SIEVE_SEE_THROUGH) {
    const float sort_m = bounds[id].sort_m;
    const bool is_later = last < 0 || sort_m > bounds[last].sort_m ||
                          (sort_m == bounds[last].sort_m && (int)id > last);
    if (is_later && (next < 0 || sort_m < bounds[next].sort_m)) {
      next = id;
    }
  }
  return next;
}

// The premultiplied sum over the samples of a pixel.
typedef struct {
  paint sum;
  lanef mirror_share;
} layer;

INLINE void add_fragment(const world* w, const sight* look, const ray* r, const hit* found,
                         lanef share, bool is_opaque, layer* out) {
  global const mjcl_view* view = look->view;
  const lanem active = share > 0.0f;
  paint p = shade(w, look, r, found, is_opaque, active);
  if (!is_opaque) {
    const lanef alpha = lane_saturate(p.alpha);
    share *= look_has(w, MJCL_LOOK_ADDITIVE) ? alpha : alpha * (2.0f - alpha);
  } else if (!is_mirror_image(look)) {
    lanef haze = 0.0f;
    if (view->haze_height_m > 0.0f) {
      haze = haze_opacity(w, view, look->rays.center.dir, found->t);
      p.rgb = mix3(p.rgb, fogged(w, read3(w->job->look.haze_color), found->t), haze);
    }
    if (USES(MIRROR) && view->mirror >= 0) {
      const lanem on_mirror = (found->instance == view->mirror) & (found->part == 2);
      out->mirror_share += on_mirror ? share * (1.0f - haze) : (lanef)0.0f;
    }
  }
  out->sum.rgb = step3(out->sum.rgb, p.rgb, share);
  out->sum.alpha += share;
}

// Shades the samples whose bits are in `pending`.
INLINE layer paint_layer(const world* w, const sight* look, const hit* hits, int count,
                         bool is_opaque, lanei pending) {
  layer out = {{grey3(0.0f), 0.0f}, 0.0f};
  if (MJCL_SAMPLES == 1 || count == 1) {
    add_fragment(w, look, &look->rays.center, hits, pending != 0 ? (lanef)1.0f : (lanef)0.0f,
                 is_opaque, &out);
    return out;
  }
  while (lane_any(pending != 0)) {
    fragment f;
    next_fragment(look, hits, &pending, &f);
    add_fragment(w, look, &f.r, &f.found, f.share, is_opaque, &out);
  }
  return out;
}

// Blends the front faces of a transparent instance, from near to far.
STAGE void blend_instance(const world* w, const sight* look, uint id, const hit* opaque, int count,
                          canvas* back, second_pass* again) {
  global const mjcl_instance* instance = instance_of(w, id);
  if (is_volume(w, id)) {
    const lanef t_min = nearest_visible(look, &look->rays.center);
    blend_sum(w, paint_volume(w, look, id, t_min, opaque, count), back, again);
    return;
  }
  const int most_faces = is_mesh(instance) || is_marched(w, id)  ? MAX_PEELS
                         : instance->flags & MJCL_GEOM_TWO_SIDED ? 2
                                                                 : 1;
  hit hits[MJCL_SAMPLES];
  for (int face = 0; face < most_faces; face++) {
    lanei pending = 0;
    for (int i = 0; i < count; i++) {
      ray storage;
      const ray* r = sample_ray(&look->rays, count, i, &storage);
      const lanef t_min = face > 0 ? just_beyond(hits[i].t) : nearest_visible(look, r);
      hits[i] = no_hit(opaque[i].t);
      hit_shown(w, look, id, r, t_min, hits + i);
      pending = hits[i].instance >= 0 ? pending | (1 << i) : pending;
    }
    if (!lane_any(pending != 0)) {
      return;
    }
    blend_sum(w, paint_layer(w, look, hits, count, false, pending).sum, back, again);
  }
}

STAGE void blend_see_through(const world* w, const sight* look, int first, const hit* opaque,
                             int count, canvas* back) {
  second_pass again = {grey3(0.0f), 1.0f};
  for (int id = first; id >= 0; id = next_see_through(w, look, id)) {
    blend_instance(w, look, id, opaque, count, back, &again);
  }
  back->color = step3(again.front, back->color, again.clear);
}

// For a shader, which blends all else by itself: puts the packet's volumes in front of `color`.
INLINE lane3 behind_volumes(const world* w, const sight* look, const hit* nearest, int count,
                            lane3 color) {
  if (!SDF_USES(VOLUMES)) {
    return color;
  }
  canvas back = {color, 0.0f};
  second_pass again = {grey3(0.0f), 1.0f};
  for (int id = next_see_through(w, look, -1); id >= 0; id = next_see_through(w, look, id)) {
    if (is_volume(w, id)) {
      blend_instance(w, look, id, nearest, count, &back, &again);
    }
  }
  return step3(again.front, back.color, again.clear);
}

// The sky hides what lies beyond it.
INLINE void stop_at_sky(const world* w, const sight* look, const ray* r, hit* found) {
  const lanef sky_t = sky_distance(sky_radius(w, look->view), r->dir);
  const lanem is_hidden = found->t > sky_t;
  // A branch, so that shading need not wait for the comparison.
  if (lane_any(is_hidden)) {
    *found = (hit){is_hidden ? sky_t : found->t, is_hidden ? (lanei)-1 : found->instance,
                   is_hidden ? (lanei)0 : found->part};
  }
}

// Returns whether the nearest hits at the pixels' centres came up along the way. They are then in
// *solid, if that is given.
STAGE bool paint_sight(const world* w, const sight* look, lanem active, canvas* restrict out,
                       hit* solid) {
  const int count = samples_needed(w, look);
  hit hits[MJCL_SAMPLES];
  if (has_patches(count)) {
    trace_patches(w, look, active, hits);
  }
  lanei pending = 0;
  for (int i = 0; i < count; i++) {
    ray storage;
    const ray* r = sample_ray(&look->rays, count, i, &storage);
    if (!has_patches(count)) {
      trace(w, look, OPAQUE_ONES, r, nearest_visible(look, r),
            active ? (lanef)look->view->calibration.far_m : (lanef)-1.0f, hits + i);
    }
    if (USES(GEOMETRY) && solid) {
      *solid = hits[i];
    }
    // Neither the sky nor the background shows in a mirror.
    if (!is_mirror_image(look)) {
      stop_at_sky(w, look, r, hits + i);
    }
    pending =
        (is_mirror_image(look) ? hits[i].instance >= 0 : active) ? pending | (1 << i) : pending;
  }
  const layer opaque = paint_layer(w, look, hits, count, true, pending);
  *out = (canvas){opaque.sum.rgb, opaque.mirror_share};

  const int see_through = next_see_through(w, look, -1);
  if (see_through >= 0) {
    blend_see_through(w, look, see_through, hits, count, out);
  }
  return count == 1 && see_through < 0;
}
