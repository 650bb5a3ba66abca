// The reverse of lighting/paint.cl.
//
// Radiance is linear in the light and in the albedo, so those gradients are exact. Those by
// directions and points are central differences of the forward code, at one hit.

// In radians, and in pixels along a surface.
#define TILT_PROBE 0.01f
#define SLIDE_PROBE 0.25f

// The hits of a packet, and the loss's gradient by their radiance, which is 0 outside `active`.
typedef struct {
  lanei finishes;
  lanem active;
  lane3 d_radiance;
  const sight* look;
  const surface* s;
  const hit* found;
  bool takes_shadows;
} lit_hits;

INLINE bool wants_geometry(const tally* sums) {
  return sums->ledger->wants & (MJCL_WANT_POSES | MJCL_WANT_DISTORTION | MJCL_WANT_VERTICES);
}

STAGE void answer_at(const world* w, const lit_hits* at, const patch* p,
                     response* restrict answer) {
  answer->matte = p->albedo;
  answer->color_count = 0;
  if (HAS_GLOSS && lane_any(at->finishes >= 0)) {
    find_response(w, at->finishes, p, answer);
  }
}

// As find_radiance without bakes, for a patch that may have been changed.
STAGE void radiance_at(const world* w, const lit_hits* at, const patch* p, lane3* restrict out) {
  response answer;
  answer_at(w, at, p, &answer);
  const lane3 irradiance = evaluate_terms(placed_light(w)->matte, p->normal, true);
  *out = step3(reflect_environment(w, &answer, irradiance), p->albedo, at->s->emission);
  if (has_scene_lights(w)) {
    add_scene_lights(w, at->look, at->s, p, &answer, at->found->t, at->takes_shadows, at->active,
                     out);
  }
}

INLINE lanef loss_between(const world* w, const lit_hits* at, const patch ends[2]) {
  lane3 radiance[2];
  radiance_at(w, at, ends, radiance);
  radiance_at(w, at, ends + 1, radiance + 1);
  return only(at->active, dot3(at->d_radiance, sub3(radiance[1], radiance[0])));
}

// Two unit vectors across a third.
INLINE lane3 across(lane3 unit, int which) {
  const lane3 first = tangent_along(grey3(0.0f), unit);
  return which == 0 ? first : cross3(unit, first);
}

typedef enum { OF_NORMAL, OF_EYE, OF_BRUSH } direction_kind;

INLINE lane3* direction_of(patch* p, direction_kind kind) {
  return kind == OF_NORMAL ? &p->normal : kind == OF_EYE ? &p->to_eye : &p->brush;
}

// The gradient by one of a patch's directions, which lies across it.
STAGE void tilt_backward(const world* w, const lit_hits* at, const patch* p, direction_kind kind,
                         lane3* restrict out) {
  *out = grey3(0.0f);
  patch ends[2] = {*p, *p};
  const lane3 unit = unit3(*direction_of(ends, kind));
  for (int which = 0; which < 2; which++) {
    const lane3 side = across(unit, which);
    *direction_of(ends, kind) = unit3(step3(unit, side, -TILT_PROBE));
    *direction_of(ends + 1, kind) = unit3(step3(unit, side, TILT_PROBE));
    *out = step3(*out, side, loss_between(w, at, ends) * (0.5f / TILT_PROBE));
  }
}

// What varies over a surface moves with its instance.
INLINE void finish_backward(const world* w, const lit_hits* at, const patch* p,
                            surface_gradient* d) {
  const lane3 point = at->s->corners.point[0];
  const lanef reach_m = SLIDE_PROBE * at->found->t / at->look->view->calibration.intrinsics[0];
  for (int which = 0; which < 2; which++) {
    const lane3 side = across(at->s->facing, which);
    patch ends[2] = {*p, *p};
    for (int end = 0; end < 2; end++) {
      const lane3 moved = step3(point, side, end ? reach_m : -reach_m);
      find_finishes(w, at->found, &moved, at->active, ends + end);
    }
    d->slide = add3(d->slide,
                    only3(at->active, scale3(side, loss_between(w, at, ends) / (2.0f * reach_m))));
  }
  lane3 d_brush;
  tilt_backward(w, at, p, OF_BRUSH, &d_brush);
  d->turn = add3(d->turn, only3(at->active, cross3(unit3(p->brush), d_brush)));
}

STAGE void directions_backward(const world* w, const lit_hits* at, const patch* p,
                               surface_gradient* restrict d) {
  lane3 d_unit;
  tilt_backward(w, at, p, OF_NORMAL, &d_unit);
  const lanef sign = lane_signed(1.0f, dot3(p->normal, at->s->corners.normal[0]));
  d->corners.normal[0] = add3(d->corners.normal[0], only3(at->active, scale3(d_unit, sign)));
  if (!HAS_GLOSS || !lane_any(at->finishes >= 0)) {
    return;
  }
  tilt_backward(w, at, p, OF_EYE, &d_unit);
  if (at->look->frustum->is_parallel) {
    d->frustum_turn = add3(d->frustum_turn, only3(at->active, cross3(p->to_eye, d_unit)));
  } else {
    const lane3 offset = sub3(read3(at->look->frustum->origin), at->s->corners.point[0]);
    const lane3 d_eye = only3(at->active, scale3(d_unit, rough_inverse_length(offset)));
    d->eye = add3(d->eye, d_eye);
    d->corners.point[0] = sub3(d->corners.point[0], d_eye);
  }
  bool varies = false;
  FOR_DISTINCT(index, mask, at->finishes) { varies |= has_grain(finish_at(w, index)); }
  if (varies) {
    finish_backward(w, at, p, d);
  }
}

// The reverse of add_scene_lights, but for what the patch has a part in.
STAGE void scene_lights_backward(const world* w, const lit_hits* at, const patch* p,
                                 const response* answer, surface_gradient* restrict d,
                                 const tally* sums) {
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    global const mjcl_frustum* aim = aim_of(w, at->look, id);
    arrival a;
    if (light->kind == MJCL_LIGHT_HEAD ||
        !find_arrival(1, light, aim, &at->s->corners, at->active, &a)) {
      continue;
    }
    const lanem open = find_lit(w, at->look, id, at->s, at->found->t,
                                at->takes_shadows && light->casts_shadow, at->active);
    d->lit_by |= (open & lanes_if(id < REMEMBERED_LIGHTS)) ? (lanei)(1 << (id & 31)) : (lanei)0;
    const lanem lit = open & a.reaches[0] & (dot3(p->normal, a.to_light[0]) > 0.0f);
    const lane3 d_lit = only3(lit, at->d_radiance), d_reached = only3(a.reaches[0], at->d_radiance);
    const lane3 d_diffuse = only3(lit, mul3(d_lit, reflect_light(p, answer, a.to_light[0])));
    const lane3 d_ambient = only3(a.reaches[0], mul3(d_reached, p->albedo));
    lane3 d_to_light = grey3(0.0f);
    for (int probe = 0; probe < 4; probe++) {
      const lane3 side = scale3(across(a.to_light[0], probe / 2), probe % 2 ? 1.0f : -1.0f);
      const lane3 moved = reflect_light(p, answer, unit3(step3(a.to_light[0], side, TILT_PROBE)));
      d_to_light = step3(d_to_light, side, dot3(mul3(d_lit, read3(light->diffuse)), moved));
    }
    light_gradient d_own = {0};
    const lane3 d_point = arrival_backward(
        light, aim, at->s->corners.point[0], &a,
        only3(lit, scale3(d_to_light, a.strength[0] * (0.5f / TILT_PROBE))),
        dot3(d_diffuse, read3(light->diffuse)) + dot3(d_ambient, read3(light->ambient)), &d_own);
    d->corners.point[0] = add3(d->corners.point[0], d_point);
    d_own.diffuse = only3(lit, scale3(d_diffuse, a.strength[0]));
    d_own.ambient = only3(a.reaches[0], scale3(d_ambient, a.strength[0]));
    tally_light(w, at->look, id, &d_own, d, sums);
  }
}

#include "gradient/environment.cl"

// As the paint_backward of MuJoCo's look.
INLINE paint paint_backward(const world* w, const sight* look, const surface* s, const hit* found,
                            bool is_opaque, lanem active, paint d_color, surface_gradient* d,
                            const tally* sums) {
  const ray* r = &look->rays.center;
  const paint texel = find_texel(w, s, is_opaque, active);
  const lanem is_lit = active & ((s->flags & MJCL_GEOM_UNLIT) == 0);
  patch p = start_patch(s, r, mul3(s->color.rgb, texel.rgb));
  const lane3 radiance =
      pick3(is_lit, find_radiance(w, look, s, r, found, texel.rgb, is_opaque, is_lit), p.albedo);
  const lane3 d_rgb = only3(active, not_negative_backward(radiance, d_color.rgb));
  const lanei finishes =
      HAS_GLOSS ? find_finishes(w, found, s->corners.point, is_lit, &p) : (lanei)-1;
  const lit_hits at = {finishes, is_lit, only3(is_lit, d_rgb), look, s, found, is_opaque};
  response answer;
  answer_at(w, &at, &p, &answer);
  if (wants_part(sums, MJCL_PART_HARMONICS)) {
    environment_backward(w, &at, &p, &answer, sums);
  }
  const paint color = {radiance, s->color.alpha * texel.alpha};
  // The host refuses all other gradients where there are bakes.
  if (HAS_TRANSFER || sums->ledger->wants == MJCL_WANT_PARTS) {
    return color;
  }

  lane3 ends[2];
  for (int end = 0; end < 2; end++) {
    patch plain = p;
    plain.albedo = grey3((float)end);
    radiance_at(w, &at, &plain, ends + end);
  }
  const lane3 d_albedo = pick3(is_lit, mul3(d_rgb, sub3(ends[1], ends[0])), d_rgb);
  d->color = (paint){only3(active, mul3(d_albedo, texel.rgb)), d_color.alpha * texel.alpha};
  d->emission = only(is_lit, dot3(d_rgb, p.albedo));
  const paint d_texel = {only3(active, mul3(d_albedo, s->color.rgb)),
                         d_color.alpha * s->color.alpha};
  FOR_DISTINCT(id, mask, active ? s->texture : (lanei)-1) {
    texture_backward(w, sums, id, &s->texel, mask, &d_texel, d);
  }
  scene_lights_backward(w, &at, &p, &answer, d, sums);
  if (wants_geometry(sums)) {
    directions_backward(w, &at, &p, d);
  }
  return color;
}
