// Paints a packet in MuJoCo's order: what is opaque, with the sky and the haze; then each
// transparent instance.

// Front faces of one transparent mesh along a ray; any more add nothing that shows.
#define MAX_PEELS 32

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

// The transparent instance of the packet that comes after `layer`, from near to far.
INLINE int next_layer(const world* w, const sight* look, int layer) {
  global const mjcl_sieve* sieves = sieves_of(w, look->frustum);
  global const mjcl_bounds* bounds = bounds_of(w, look->frustum);
  int next = LAYER_NONE;
  for (uint word = 0; word < w->job->word_count; word++) {
    const uint see_through = sieves[word].see_through;
    FOR_BITS(id, word, see_through ? sift(sieves + word, look->area) & see_through : 0) {
      const float sort_m = bounds[id].sort_m;
      const bool is_later = layer < 0 || sort_m > bounds[layer].sort_m ||
                            (sort_m == bounds[layer].sort_m && (int)id > layer);
      if (is_later && (next < 0 || sort_m < bounds[next].sort_m)) {
        next = id;
      }
    }
  }
  return next;
}

// A mirror's image starts at the mirror.
INLINE lanef nearest_visible(const world* w, const sight* look, ray r) {
  global const mjcl_view* view = view_of(w, look->camera);
  if (!USES(MIRROR) || !look->is_mirrored) {
    return view->calibration.near_m;
  }
  const lane3 normal = read3(view->mirror_normal);
  const lane3 from_eye = sub3(r.origin, read3(frustum_of(w, look->frustum)->origin));
  const lanef t = (view->mirror_height_m - dot3(from_eye, normal)) / dot3(r.dir, normal);
  return lane_max(t * 1.00001f, view->calibration.near_m);
}

// Shades the samples whose bits are in `pending`. The sum is premultiplied.
INLINE paint paint_layer(const world* w, const sight* look, const hit* hits, int count,
                         bool is_opaque, lanei pending, lanef* mirror_share) {
  global const mjcl_view* view = view_of(w, look->camera);
  paint sum = {grey3(0.0f), 0.0f};
  while (lane_any(pending != 0)) {
    const fragment f = next_fragment(w, look, hits, count, &pending);
    const lanem active = f.share > 0.0f;
    paint p = shade(w, look, f.r, f.found, is_opaque, active);
    lanef share = f.share;
    if (!is_opaque) {
      const lanef alpha = lane_saturate(p.alpha);
      share *= look_has(w, MJCL_LOOK_ADDITIVE) ? alpha : alpha * (2.0f - alpha);
    } else if (!look->is_mirrored) {
      lanef haze = 0.0f;
      if (view->haze_height_m > 0.0f) {
        haze = haze_opacity(w, view, look->rays.center.dir, f.found.t);
        p.rgb = mix3(p.rgb, fogged(w, read3(w->job->look.haze_color), f.found.t), haze);
      }
      if (USES(MIRROR) && view->mirror >= 0) {
        const lanem on_mirror = (f.found.instance == view->mirror) & (f.found.part == 2);
        *mirror_share += on_mirror ? share * (1.0f - haze) : (lanef)0.0f;
      }
    }
    sum.rgb = pick3(active, step3(sum.rgb, p.rgb, share), sum.rgb);
    sum.alpha = active ? sum.alpha + share : sum.alpha;
  }
  return sum;
}

// If the hits at the pixels' centres come up anyway, and no transparent instance can be in front of
// them, they go to *solid_out and *has_solid_out is set.
INLINE canvas paint_sight(const world* w, const sight* look, lanem active, hit* solid_out,
                          bool* has_solid_out) {
  global const mjcl_view* view = view_of(w, look->camera);
  const int count = samples_needed(w, look);
  const float sky_m = look->is_mirrored ? MJCL_HUGE : sky_radius(w, view);
  canvas back = {grey3(0.0f), 0.0f};
  second_pass again = {grey3(0.0f), 1.0f};
  hit hits[MJCL_SAMPLES];
  lanef opaque_t[MJCL_SAMPLES];
  int peel = 0;
  for (int layer = LAYER_OPAQUE; layer != LAYER_NONE;) {
    const bool is_opaque = layer == LAYER_OPAQUE;
    lanei pending = 0;
    for (int i = 0; i < count; i++) {
      const ray r = sample_ray(&look->rays, count, i);
      const lanef t_min = peel > 0 ? hits[i].t * 1.00001f : nearest_visible(w, look, r);
      const lanef t_max = !is_opaque ? opaque_t[i]
                          : active   ? (lanef)view->calibration.far_m
                                     : (lanef)-1.0f;
      hit found = trace(w, look->frustum, look->area, layer, r, t_min, t_max);
      lanem shows = found.instance >= 0;
      if (USES(GEOMETRY) && !look->is_mirrored) {
        *solid_out = found;
        *has_solid_out = is_opaque && count == 1;
      }
      if (is_opaque && !look->is_mirrored) {
        const lanef sky_t = sky_distance(sky_m, r.dir);
        found.instance = found.t > sky_t ? (lanei)-1 : found.instance;
        found.part = found.t > sky_t ? (lanei)0 : found.part;
        found.t = lane_min(found.t, sky_t);
        shows = active;
      }
      opaque_t[i] = is_opaque ? found.t : opaque_t[i];
      hits[i] = found;
      pending = shows ? pending | (1 << i) : pending;
    }

    const paint sum = paint_layer(w, look, hits, count, is_opaque, pending, &back.mirror_share);
    if (is_opaque || look_has(w, MJCL_LOOK_ADDITIVE)) {
      back.color = add3(back.color, sum.rgb);
    } else {
      blend_twice(sum, &back, &again);
    }

    const bool has_more_faces =
        !is_opaque &&
        (is_mesh(instance_of(w, layer)) || instance_of(w, layer)->flags & MJCL_GEOM_TWO_SIDED) &&
        lane_any(pending != 0) && peel + 1 < MAX_PEELS;
    peel = has_more_faces ? peel + 1 : 0;
    layer = has_more_faces ? layer : next_layer(w, look, layer);
  }
  back.color = step3(again.front, back.color, again.clear);
  return back;
}
