// The reverse of shade and add_fragment, at the centres of a packet's pixels.

typedef struct {
  paint color;
  pull slope;  // of the colour, weighted by the loss's gradient
  lanei lit_by;
} sloped_paint;

// The reverse of paint_sky. Returns the slope.
STAGE pull sky_backward(const world* w, const sight* look, lanef t, lanem active,
                        const paint* d_color, const tally* sums) {
  const beam* b = &look->rays;
  const bool is_parallel = USES(LENSES) && look->frustum->is_parallel;
  const lane3 dir = sky_axes(
      is_parallel ? sub3(ray_point(b->center, t), read3(look->frustum->origin)) : b->center.dir);
  const lane3 right = sky_axes(is_parallel ? b->right.origin : b->right.dir);
  const lane3 down = sky_axes(is_parallel ? b->down.origin : b->down.dir);
  const uint texture = w->job->look.sky_texture;
  const lookup texel = cube_lookup(texture_of(w, texture), dir, right, down);
  surface_gradient d;
  d.u = d.v = d.step_square = 0.0f;
  texture_backward(w, sums, texture, &texel, active, d_color, &d);
  const chart c = cube_chart(dir, texel.face);
  const lane3 d_dir = only3(active, step3(scale3(c.along_u, d.u), c.along_v, d.v));
  return (pull){{dot3(d_dir, right), dot3(d_dir, down)}};
}

// The haze rises with the horizon and turns with the sky, as the ground below it does.
#define HAZE_PROBE_PX 0.02f

INLINE lanef haze_slope(const world* w, const sight* look, int axis, lanef t) {
  const lane3 dir = look->rays.center.dir;
  const lane3 step = axis == 0 ? look->rays.right.dir : look->rays.down.dir;
  return (haze_opacity(w, look->view, step3(dir, step, HAZE_PROBE_PX), t) -
          haze_opacity(w, look->view, step3(dir, step, -HAZE_PROBE_PX), t)) *
         (0.5f / HAZE_PROBE_PX);
}

INLINE lanef find_haze(const world* w, const sight* look, lanef t) {
  return !is_mirror_image(look) && look->view->haze_height_m > 0.0f
             ? haze_opacity(w, look->view, look->rays.center.dir, t)
             : (lanef)0.0f;
}

// Fills *s in the `active` lanes, of which there must be one.
INLINE void find_surfaces(const world* w, const sight* look, const hit* found, lanem active,
                          surface* s) {
  surface other;
  bool is_first = true;
  FOR_DISTINCT(id, mask, active ? found->instance : (lanei)-1) {
    find_surface(w, look, id, &look->rays.center, found->t, mask ? found->part : (lanei)0,
                 is_first ? s : &other);
    if (!is_first) {
      merge_surface(mask, &other, s);
    }
    is_first = false;
  }
}

// `d_color` is 0 outside `active`.
STAGE void shade_backward(const world* w, const sight* look, const hit* found, bool is_opaque,
                          lanem active, const paint* d_color, sloped_paint* restrict out,
                          const tally* sums) {
  global const mjcl_look* style = &w->job->look;
  const lanem on_surface = active & (found->instance >= 0);
  const lanem on_sky = active & !on_surface & lanes_if(look_has(w, MJCL_LOOK_SKY));
  const lanef haze = is_opaque ? only(active, find_haze(w, look, found->t)) : (lanef)0.0f;
  const bool has_fog = look_has(w, MJCL_LOOK_FOG);
  const float fog_rate = has_fog ? 1.0f / (style->fog_end_m - style->fog_start_m) : 0.0f;
  const lanef clear =
      has_fog ? lane_saturate((style->fog_end_m - found->t) * fog_rate) : (lanef)1.0f;
  const paint d_raw = {scale3(d_color->rgb, clear * (1.0f - haze)), d_color->alpha};
  const lane3 haze_color = read3(style->haze_color);

  paint color = {USES(BACKDROPS) ? look->backdrop : read3(style->background), 1.0f};
  *out = (sloped_paint){color};
  if (lane_any(on_sky)) {
    paint_sky(w, look, found->t, on_sky, &color);
    out->slope = sky_backward(w, look, found->t, on_sky, &d_raw, sums);
  }
#if USES(HARMONICS)
  if (LIGHTING(w)->shows_background && lane_any(active & !on_surface)) {
    paint_environment(w, &look->rays.center.dir, active & !on_surface, &color);
    out->slope = background_backward(w, look, active & !on_surface, &color, d_color, sums);
  }
#endif
  if (lane_any(on_surface)) {
    surface s;
    surface_gradient d = {0};
    find_surfaces(w, look, found, on_surface, &s);
    const paint raw = paint_backward(w, look, &s, found, is_opaque, on_surface, d_raw, &d, sums);
    color = (paint){pick3(on_surface, raw.rgb, color.rgb), raw.alpha};
    if (has_fog) {
      const lane3 contrast =
          sub3(mix3(film_color(color.rgb), haze_color, haze), read3(style->fog_color));
      distance_backward(look, found->t,
                        only(on_surface & (clear > 0.0f) & (clear < 1.0f),
                             -fog_rate * dot3(d_color->rgb, contrast)),
                        &d);
    }
    const pull slope = surface_backward(w, look, &s, found, on_surface, &d, sums);
    out->slope.along[0] += slope.along[0];
    out->slope.along[1] += slope.along[1];
    out->lit_by = d.lit_by;
  }

  lane3 rgb = film_color(color.rgb);
  rgb = pick3(on_surface | on_sky, fogged(w, rgb, found->t), rgb);
  if (lane_any(haze > 0.0f)) {
    const lane3 contrast = sub3(fogged(w, haze_color, found->t), rgb);
    for (int axis = 0; axis < 2; axis++) {
      out->slope.along[axis] +=
          only(haze > 0.0f, dot3(d_color->rgb, contrast) * haze_slope(w, look, axis, found->t));
    }
    rgb = step3(rgb, contrast, haze);
  }
  out->color = (paint){rgb, color.alpha};
}
