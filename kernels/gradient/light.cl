// The reverse of light.cl: MuJoCo's Blinn-Phong.

// The gradient by what one light is made of, summed over the corners.
typedef struct {
  lane3 pos, forward, ambient, diffuse, specular, attenuation;
  lanef exponent;
} light_gradient;

// The reverse of find_arrival at one point. Returns the gradient by that point.
INLINE lane3 arrival_backward(global const mjcl_light* light, global const mjcl_frustum* aim,
                              lane3 point, const arrival* a, lane3 d_to_light, lanef d_strength,
                              light_gradient* d) {
  const lanem reaches = a->reaches[0];
  if (light->kind != MJCL_LIGHT_SPOT && light->kind != MJCL_LIGHT_POINT) {
    d->forward = sub3(d->forward, only3(reaches, d_to_light));
    return grey3(0.0f);
  }
  const lane3 to_light = a->to_light[0], offset = sub3(read3(aim->origin), point);
  const lanef distance_m = dot3(offset, to_light);
  const lanef d_log = only(reaches, d_strength * a->strength[0]);
  if (light->kind == MJCL_LIGHT_SPOT) {
    const lanef cosine = lane_max(-dot3(to_light, read3(aim->axes[2])), 1e-6f);
    const lanef d_cosine = d_log * light->exponent * rough_inverse(cosine);
    d_to_light = step3(d_to_light, read3(aim->axes[2]), -d_cosine);
    d->forward = sub3(d->forward, only3(reaches, scale3(to_light, d_cosine)));
    d->exponent += d_log * lane_log2(cosine) * M_LN2_F;
  }
  global const float* fade = light->attenuation;
  const lanef d_fade =
      -d_log * rough_inverse(fade[0] + distance_m * (fade[1] + distance_m * fade[2]));
  d->attenuation =
      add3(d->attenuation,
           only3(reaches, scale3(make3(1.0f, distance_m, distance_m * distance_m), d_fade)));
  const lane3 d_offset =
      only3(reaches, step3(unit_backward(to_light, rough_inverse(distance_m), d_to_light), to_light,
                           d_fade * (fade[1] + 2.0f * fade[2] * distance_m)));
  d->pos = add3(d->pos, d_offset);
  return scale3(d_offset, -1.0f);
}

// The slope of max(cosine, 0). Level cameras and upright walls often sit right on its corner, and
// take the mean of both sides.
INLINE lanef incidence_slope(lanef cosine) {
  return lane_abs(cosine) < 1e-6f ? (lanef)0.5f : only(cosine > 0.0f, 1.0f);
}

// What the reverse needs of one corner, and gives back for it.
typedef struct {
  lane3 to_eye, d_to_eye;
  lane3 d_shadowless;
} corner_state;

// The reverse of add_light_at, at corner k, but for headlight_backward. `d_light` is 0 outside
// `lit`.
INLINE void corner_backward(global const mjcl_light* light, global const mjcl_frustum* aim,
                            const surface* s, int k, bool has_shadow, lanem lit, lane3 d_light,
                            bool needs_corner, corner_state* state, surface_gradient* d,
                            light_gradient* d_own, const tally* sums) {
  facet corner;
  corner.point[0] = s->corners.point[k];
  arrival a;
  if (!find_arrival(1, light, aim, &corner, lit, &a)) {
    return;
  }
  const lanem reaches = a.reaches[0];
  const lane3 normal = s->corners.normal[k], to_light = a.to_light[0];
  const lanef inverse = rough_inverse_length(add3(to_light, state->to_eye));
  const lane3 halfway = scale3(add3(to_light, state->to_eye), inverse);
  const lanef incidence = lane_max(dot3(normal, to_light), 0.0f);
  const lanef cosine = lane_max(dot3(normal, halfway), 1e-6f);
  lanef highlight[3] = {cosine};
  // Without a highlight, the gradient by its strength is still there.
  const lanem shines[3] = {reaches & (incidence > 0.0f) &
                           ((s->specular > 0.0f) | lanes_if(WANTS(sums, MATERIALS)))};
  raise(1, highlight, shines, s->exponent);
  const lane3 matte = step3(read3(light->ambient), read3(light->diffuse), incidence);
  const lane3 core =
      step3(mul3(matte, s->color.rgb), read3(light->specular), s->specular * highlight[0]);

  lane3 d_term = state->d_shadowless;
  if (has_shadow) {
    d_term = saturate_backward(scale3(core, a.strength[0]), scale3(d_light, s->corners.weight[k]));
  }
  const lane3 d_core = only3(reaches, scale3(d_term, a.strength[0]));
  const lane3 d_matte = mul3(d_core, s->color.rgb);
  const lanef d_incidence =
      incidence_slope(dot3(normal, to_light)) * dot3(d_matte, read3(light->diffuse));
  const lanef d_specular = dot3(d_core, read3(light->specular)) * highlight[0];
  const lanef d_cosine = d_specular * s->specular * s->exponent * rough_inverse(cosine);
  const lane3 d_halfway = only3(reaches, unit_backward(halfway, inverse, scale3(normal, d_cosine)));
  state->d_to_eye = add3(state->d_to_eye, d_halfway);
  if (!needs_corner && light->kind != MJCL_LIGHT_HEAD) {
    return;
  }
  d->corners.normal[k] =
      add3(d->corners.normal[k],
           only3(reaches, step3(scale3(to_light, d_incidence), halfway, d_cosine)));
  d->corners.point[k] =
      add3(d->corners.point[k],
           arrival_backward(
               light, aim, corner.point[0], &a,
               light->kind == MJCL_LIGHT_HEAD ? d_halfway : step3(d_halfway, normal, d_incidence),
               dot3(d_term, core), d_own));
  if (WANTS(sums, MATERIALS)) {
    d->color.rgb = add3(d->color.rgb, mul3(d_core, matte));
    d->specular += d_specular;
    d->exponent += d_specular * s->specular * lane_log2(cosine) * M_LN2_F;
  }
  if (WANTS(sums, LIGHTS)) {
    d_own->ambient = add3(d_own->ambient, d_matte);
    d_own->diffuse = step3(d_own->diffuse, d_matte, incidence);
    d_own->specular = step3(d_own->specular, d_core, s->specular * highlight[0]);
  }
}

// A headlight turns with the camera.
INLINE void tally_light(const world* w, const sight* look, uint id, const light_gradient* d_own,
                        surface_gradient* d, const tally* sums) {
  if (light_of(w, id)->kind == MJCL_LIGHT_HEAD) {
    d->camera_turn = add3(d->camera_turn, cross3(read3(look->camera->axes[2]), d_own->forward));
  } else if (WANTS(sums, LIGHTS)) {
    tally_light3(sums, id, LIGHT_POS, d_own->pos);
    tally_light3(sums, id, LIGHT_FORWARD, d_own->forward);
    tally_light3(sums, id, LIGHT_ATTENUATION, d_own->attenuation);
    tally1(sums, light_sums(sums, id) + LIGHT_EXPONENT, d_own->exponent);
  }
  tally_light3(sums, id, LIGHT_AMBIENT, d_own->ambient);
  tally_light3(sums, id, LIGHT_DIFFUSE, d_own->diffuse);
  tally_light3(sums, id, LIGHT_SPECULAR, d_own->specular);
}

// A headlight's matte part, which is all that most corners feel of the camera.
INLINE void headlight_backward(const sight* look, global const mjcl_light* light, const surface* s,
                               const corner_state states[3], lanem lit, surface_gradient* d) {
  const lane3 forward = read3(look->camera->axes[2]);
  const lane3 tint = mul3(s->color.rgb, read3(light->diffuse));
  lane3 d_to_light = grey3(0.0f);
  for (int k = 0; k < s->corner_count; k++) {
    const lane3 normal = s->corners.normal[k];
    d_to_light =
        step3(d_to_light, normal,
              incidence_slope(-dot3(normal, forward)) * dot3(states[k].d_shadowless, tint));
  }
  d->camera_turn = add3(d->camera_turn, only3(lit, cross3(d_to_light, forward)));
}

// The reverse of light_and_remember. `d_light` is 0 outside `active`.
STAGE void light_backward(const world* w, const sight* look, const surface* s, lanef t,
                          bool takes_shadows, lanem active, const light_memory* memory,
                          const lane3* d_light, surface_gradient* restrict d, const tally* sums) {
  // A corner that stays where it is feels the camera only through highlights and the headlight.
  const bool needs_corner = wants_motion(sums) || WANTS(sums, LIGHTS) || s->corner_count == 1 ||
                            lane_any(active & (s->corners.weight[0] == 1.0f));
  corner_state states[3];
  for (int k = 0; k < s->corner_count; k++) {
    const lane3 d_shadowless =
        saturate_backward(memory->sums.shadowless[k], scale3(*d_light, s->corners.weight[k]));
    states[k] = (corner_state){memory->sums.to_eye[k], grey3(0.0f), only3(active, d_shadowless)};
    d->corners.weight[k] += dot3(*d_light, memory->at_corner[k]);
    if (WANTS(sums, MATERIALS)) {
      d->color.rgb =
          step3(d->color.rgb, states[k].d_shadowless, s->emission + w->job->look.ambient);
      d->emission += dot3(states[k].d_shadowless, s->color.rgb);
    }
  }
  bool has_shone = false;
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    const bool has_shadow = takes_shadows && light->casts_shadow;
    const bool is_remembered = id < REMEMBERED_LIGHTS;
    const lanem lit = is_remembered ? active & ((d->lit_by & (1 << id)) != 0)
                                    : find_lit(w, look, id, s, t, has_shadow, active);
    if (light->kind == MJCL_LIGHT_HEAD) {
      headlight_backward(look, light, s, states, lit, d);
    }
    const bool shines = !is_remembered || (memory->shining >> id & 1);
    if (!(needs_corner || shines) || !lane_any(lit)) {
      continue;
    }
    has_shone = true;
    light_gradient d_own = {0};
    for (int k = 0; k < s->corner_count; k++) {
      corner_backward(light, aim_of(w, look, id), s, k, has_shadow, lit, only3(lit, *d_light),
                      needs_corner, states + k, d, &d_own, sums);
    }
    tally_light(w, look, id, &d_own, d, sums);
  }
  for (int k = 0; has_shone && k < s->corner_count; k++) {
    const lanef inverse =
        rough_inverse_length(sub3(read3(look->frustum->origin), s->corners.point[k]));
    const lane3 d_eye = only3(active, unit_backward(states[k].to_eye, inverse, states[k].d_to_eye));
    d->eye = add3(d->eye, d_eye);
    d->corners.point[k] = sub3(d->corners.point[k], d_eye);
  }
}
