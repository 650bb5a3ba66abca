// The radiance that leaves a packet's surfaces, under the environment and the scene's lights.

// As in MuJoCo, a light whose diffuse colour is 1 shows a white surface that faces it as 1.
INLINE lane3 reflect_light(const patch* p, const response* answer, lane3 to_light) {
  lane3 gloss = grey3(0.0f);
  if (HAS_GLOSS && answer->color_count > 0) {
    reflect_beam(answer, &to_light, &gloss);
  }
  return step3(scale3(gloss, M_PI_F), answer->matte, dot3(p->normal, to_light));
}

// `irradiance` is over pi.
INLINE lane3 reflect_environment(const world* w, const response* answer, lane3 irradiance) {
  lane3 gloss = grey3(-0.0f);
  if (HAS_GLOSS && answer->color_count > 0) {
    reflect_shared(answer, placed_light(w)->light, &gloss);
  }
  return add3(gloss, mul3(answer->matte, irradiance));
}

STAGE void add_scene_lights(const world* w, const sight* look, const surface* s, const patch* p,
                            const response* answer, lanef t, bool takes_shadows, lanem active,
                            lane3* restrict radiance) {
  const lane3 above = lifted(s->corners.point[0], s->facing, t);
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    arrival a;
    if (light->kind == MJCL_LIGHT_HEAD ||
        !find_arrival(1, light, aim_of(w, look, id), &s->corners, active, &a)) {
      continue;
    }
    lanem lit = a.reaches[0] & (dot3(p->normal, a.to_light[0]) > 0.0f);
    if (takes_shadows && light->casts_shadow && lane_any(lit)) {
      lit &= !in_shadow(w, look, id, s, &above, -1, lit);
    }
    lane3 reflected = lane_any(lit) ? reflect_light(p, answer, a.to_light[0]) : grey3(0.0f);
    if (SDF_USES(VOLUMES) && takes_shadows && light->casts_shadow) {
      reflected = scale3(reflected, through_volumes(w, id, above, lit));
    }
    const lane3 sum = add3(pick3(lit, mul3(reflected, read3(light->diffuse)), grey3(0.0f)),
                           mul3(p->albedo, read3(light->ambient)));
    *radiance = pick3(a.reaches[0], step3(*radiance, sum, a.strength[0]), *radiance);
  }
}

INLINE bool has_scene_lights(const world* w) {
  const uint count = w->job->light_count;
  return count > 1 || (count == 1 && light_of(w, 0)->kind != MJCL_LIGHT_HEAD);
}

// The patch of a surface that is lit at every pixel, but for what its finish adds.
INLINE patch start_patch(const surface* s, const ray* r, lane3 albedo) {
  const lane3 normal = s->corners.normal[0];
  const lanem is_back = ((s->flags & MJCL_GEOM_TWO_SIDED) != 0) & (dot3(normal, s->facing) < 0.0f);
  return (patch){pick3(is_back, scale3(normal, -1.0f), normal),
                 scale3(r->dir, -rough_inverse_length(r->dir)), albedo};
}

// `texel` is the texture's part in the albedo. The result may be negative, where the light rings.
INLINE lane3 find_radiance(const world* w, const sight* look, const surface* s, const ray* r,
                           const hit* found, lane3 texel, bool takes_shadows, lanem active) {
  patch p = start_patch(s, r, mul3(s->color.rgb, texel));
  lane3 irradiance = evaluate_terms(placed_light(w)->matte, p.normal, true);  // over pi
  lane3 radiance = scale3(p.albedo, s->emission);
  lanem is_baked = NO_LANES;  // its vertices have all that it reflects of the environment
#if HAS_TRANSFER
  is_baked = read_vertices(w, look, r, found, &texel, active, &irradiance, &radiance);
#endif

  response answer;
  answer.matte = p.albedo;
  answer.color_count = 0;
  if (HAS_GLOSS) {
    const bool has_other_light = has_scene_lights(w) || LIGHTING(w)->has_neighbourhoods;
    const lanem answers = active & (!is_baked | lanes_if(has_other_light));
    const lanei finishes = find_finishes(w, found, s->corners.point, answers, &p);
    if (lane_any(finishes >= 0)) {
      find_response(w, finishes, &p, &answer);
    }
  }
  const lane3 reflected = reflect_environment(w, &answer, irradiance);
  radiance = pick3(is_baked, radiance, add3(radiance, reflected));
#if HAS_TRANSFER
  if (LIGHTING(w)->has_neighbourhoods) {
    add_neighbourhoods(w, found, s->corners.point, &p, &answer, active, &radiance);
  }
#endif
  if (has_scene_lights(w)) {
    add_scene_lights(w, look, s, &p, &answer, found->t, takes_shadows, active, &radiance);
  }
  return radiance;
}

INLINE paint find_texel(const world* w, const surface* s, bool is_opaque, lanem active) {
  paint texel = {grey3(1.0f), 1.0f};
  FOR_DISTINCT(id, mask, active ? s->texture : (lanei)-1) {
    apply_texture(w, id, &s->texel, mask, !is_opaque, &texel);
  }
  return texel;
}

// Paints the `active` lanes, whose surface is *s.
INLINE void paint_in_environment(const world* w, const sight* look, const surface* s, const ray* r,
                                 const hit* found, bool is_opaque, lanem active, paint* color) {
  const paint texel = find_texel(w, s, is_opaque, active);
  const lanem is_lit = active & ((s->flags & MJCL_GEOM_UNLIT) == 0);
  const lane3 radiance = find_radiance(w, look, s, r, found, texel.rgb, is_opaque, is_lit);
  color->rgb = pick3(is_lit, radiance, pick3(active, mul3(s->color.rgb, texel.rgb), color->rgb));
  color->alpha = active ? s->color.alpha * texel.alpha : color->alpha;
}
