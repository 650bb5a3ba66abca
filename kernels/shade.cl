// The colour of one surface in each pixel of a packet.

// Environment lighting, after Kautz, Sloan and Snyder, "Fast, Arbitrary BRDF Shading for
// Low-Frequency Lighting Using Spherical Harmonics" (2002).
#if USES(HARMONICS)
// clang-format off
#include "lighting/tables.h"
#include "lighting/harmonics.cl"
#include "lighting/environment.cl"
#include "lighting/packed.cl"
#include "lighting/gloss.cl"
#if HAS_TRANSFER || HAS_BAKE
#include "lighting/transfer.cl"
#endif
#if HAS_TRANSFER
#include "lighting/vertices.cl"
#include "lighting/baked.cl"
#endif
#if HAS_BAKE
#include "lighting/bake.cl"
#endif
#include "lighting/paint.cl"
// clang-format on
#endif

// What a pixel's sum is written as: to `color`, and from that to `rgb`, from 0 to 1.
#if USES(HARMONICS)
INLINE lane3 film_color(lane3 sum) { return not_negative3(sum); }
INLINE lane3 film_rgb(const world* w, lane3 color) { return exposed(w, color); }
#else
INLINE lane3 film_color(lane3 sum) { return saturate3(sum); }
INLINE lane3 film_rgb(const world* w, lane3 color) { return color; }
#endif

// Paints the `active` lanes, which all hit something. No block can serve instance `tried`.
STAGE void paint_surfaces(const world* w, const sight* look, const ray* r, const hit* found,
                          bool is_opaque, int tried, lanem active, paint* restrict color) {
  surface s, other;
  bool is_first = true;
  FOR_DISTINCT(id, mask, active ? found->instance : (lanei)-1) {
    if (is_opaque && id != tried && paint_from_block(w, look, id, r, found, mask, color)) {
      active &= !mask;
      continue;
    }
    find_surface(w, look, id, r, found->t, mask ? found->part : (lanei)0, is_first ? &s : &other);
    if (!is_first) {
      merge_surface(mask, &other, &s);
    }
    is_first = false;
  }

  if (is_first) {
    return;
  }

#if USES(HARMONICS)
  paint_in_environment(w, look, &s, r, found, is_opaque, active, color);
#else
  const lanem is_lit = active & ((s.flags & MJCL_GEOM_UNLIT) == 0);
  const lane3 above = lifted(ray_point(*r, found->t), s.facing, found->t);
  const lane3 light =
      light_surface(w, look, &s, &above, is_opaque && !is_mirror_image(look), is_lit);
  color->rgb = pick3(is_lit, light, pick3(active, s.color.rgb, color->rgb));
  color->alpha = active ? s.color.alpha : color->alpha;
  FOR_DISTINCT(id, mask, active ? s.texture : (lanei)-1) {
    apply_texture(w, id, &s.texel, mask, !is_opaque, color);
  }
#endif
}

// `found` lies on `r`. Active lanes that hit nothing show the sky.
INLINE paint shade(const world* w, const sight* look, const ray* r, const hit* found,
                   bool is_opaque, lanem active) {
  paint color = {USES(BACKDROPS) ? look->backdrop : read3(w->job->look.background), 1.0f};
  const lanem on_surface = active & (found->instance >= 0);
  const lanem on_sky = active & !on_surface & lanes_if(look_has(w, MJCL_LOOK_SKY));
  // Most packets are on the face that the last one was on. Trying that first also spares them the
  // wait for which instances they hold.
  lanem rest = on_surface;
  const int likely = is_opaque && look->block ? look->block->key.x : -1;
  const lanem on_likely = on_surface & (found->instance == likely);
  if (lane_any(on_likely) && paint_from_block(w, look, likely, r, found, on_likely, &color)) {
    rest &= !on_likely;
  }
  if (lane_any(rest)) {
    paint_surfaces(w, look, r, found, is_opaque, likely, rest, &color);
  }
  if (lane_any(on_sky)) {
    paint_sky(w, look, found->t, on_sky, &color);
  }
#if USES(HARMONICS)
  if (LIGHTING(w)->shows_background && lane_any(active & !on_surface)) {
    paint_environment(w, &r->dir, active & !on_surface, &color);
  }
#endif
  const lane3 rgb = film_color(color.rgb);
  return (paint){pick3(on_surface | on_sky, fogged(w, rgb, found->t), rgb), color.alpha};
}
