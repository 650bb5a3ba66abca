// OpenGL's fixed-function Blinn-Phong, as MuJoCo sets it up.

// Each step is done for all `count` corners before the next, so that their long chains overlap.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `k`
#define FOR_CORNERS(k) _Pragma("unroll") for (int k = 0; k < 3; k++) if (k < count)

// Raises each value, which is in [0, 1], to the exponent; 0 in idle lanes. Results too small to
// show are 0 too, which spares most packets the work.
INLINE void raise(int count, lanef values[3], const lanem active[3], lanef exponent) {
  lanem shows[3];
  lanem some = NO_LANES;
  FOR_CORNERS(k) {
    shows[k] = active[k] & (exponent - values[k] * exponent < 7.0f);
    some |= shows[k];
  }
  if (!lane_any(some)) {
    FOR_CORNERS(k) { values[k] = 0.0f; }
    return;
  }
  FOR_CORNERS(k) {
    const lanef power = lane_exp2(lane_clamp(exponent * lane_log2(values[k]), -100.0f, 0.0f));
    values[k] = shows[k] ? power : (lanef)0.0f;
  }
}

// A light as it arrives at the corners.
typedef struct {
  lane3 to_light[3];
  lanef strength[3];
  lanem reaches[3];
} arrival;

// False if it reaches none. `aim` is the light's frustum, or the camera's for a headlight.
INLINE bool find_arrival(int count, global const mjcl_light* light, global const mjcl_frustum* aim,
                         const facet* corners, lanem active, arrival* a) {
  const lane3 back = scale3(read3(aim->axes[2]), -1.0f);
  FOR_CORNERS(k) {
    a->to_light[k] = back;
    a->strength[k] = 1.0f;
    a->reaches[k] = active;
  }
  if (light->kind != MJCL_LIGHT_SPOT && light->kind != MJCL_LIGHT_POINT) {
    return true;
  }

  lane3 offset[3];
  lanef inverse[3];
  FOR_CORNERS(k) {
    offset[k] = sub3(read3(aim->origin), corners->point[k]);
    inverse[k] = rough_inverse_length(offset[k]);
    a->to_light[k] = scale3(offset[k], inverse[k]);
  }
  if (light->kind == MJCL_LIGHT_SPOT) {
    lanem some = NO_LANES;
    FOR_CORNERS(k) {
      a->strength[k] = dot3(offset[k], back) * inverse[k];
      a->reaches[k] &= a->strength[k] >= aim->cos_cutoff;
      some |= a->reaches[k];
    }
    if (!lane_any(some)) {
      return false;
    }
    raise(count, a->strength, a->reaches, light->exponent);
  }
  global const float* fade = light->attenuation;
  if (fade[0] != 1.0f || fade[1] != 0.0f || fade[2] != 0.0f) {
    FOR_CORNERS(k) {
      a->strength[k] /= fade[0] + dot3(offset[k], offset[k]) * (fade[1] * inverse[k] + fade[2]);
    }
  }
  return true;
}

INLINE void find_terms(int count, global const mjcl_light* light, const arrival* a,
                       const surface* s, const lane3 to_eye[3], lane3 terms[3]) {
  lanef incidence[3], highlight[3];
  lanem shines[3];
  FOR_CORNERS(k) {
    const lane3 halfway = add3(a->to_light[k], to_eye[k]);
    incidence[k] = dot3(s->corners.normal[k], a->to_light[k]);
    highlight[k] =
        lane_max(dot3(s->corners.normal[k], halfway), 0.0f) * rough_inverse_length(halfway);
    shines[k] = a->reaches[k] & (incidence[k] > 0.0f) & (s->specular > 0.0f);
  }
  raise(count, highlight, shines, s->exponent);
  FOR_CORNERS(k) {
    const lane3 matte =
        step3(read3(light->ambient), read3(light->diffuse), lane_max(incidence[k], 0.0f));
    terms[k] =
        scale3(step3(mul3(matte, s->color.rgb), read3(light->specular), s->specular * highlight[k]),
               a->strength[k]);
  }
}

// Like MuJoCo, this clamps the sum of the shadowless lights, and each other light by itself.
typedef struct {
  lane3 to_eye[3];
  lane3 shadowless[3];
  lane3 total;
} lighting;

INLINE void add_light_at(int count, global const mjcl_light* light, global const mjcl_frustum* aim,
                         const surface* s, bool has_shadow, lanem lit, lighting* sums) {
  arrival a;
  if (!find_arrival(count, light, aim, &s->corners, lit, &a)) {
    return;
  }
  lane3 terms[3];
  find_terms(count, light, &a, s, sums->to_eye, terms);
  if (!has_shadow) {
    FOR_CORNERS(k) { sums->shadowless[k] = add3(sums->shadowless[k], terms[k]); }
    return;
  }
  lane3 total = sums->total;
  FOR_CORNERS(k) { total = step3(total, saturate3(terms[k]), s->corners.weight[k]); }
  sums->total = pick3(lit, total, sums->total);
}

STAGE void add_light(global const mjcl_light* light, global const mjcl_frustum* aim,
                     const surface* restrict s, bool has_shadow, lanem lit,
                     lighting* restrict sums) {
  if (s->corner_count == 1) {
    add_light_at(1, light, aim, s, has_shadow, lit, sums);
  } else {
    add_light_at(3, light, aim, s, has_shadow, lit, sums);
  }
}

INLINE void start_lighting(int count, const world* w, const sight* look, const surface* s,
                           lighting* sums) {
  sums->total = grey3(0.0f);
  FOR_CORNERS(k) {
    sums->to_eye[k] = rough_unit3(sub3(read3(look->frustum->origin), s->corners.point[k]));
    sums->shadowless[k] = scale3(s->color.rgb, s->emission + w->job->look.ambient);
  }
}

INLINE global const mjcl_frustum* aim_of(const world* w, const sight* look, uint light) {
  return light_of(w, light)->kind == MJCL_LIGHT_HEAD ? look->camera
                                                     : frustum_of(w, light_frustum(w, light));
}

// The light that leaves the surface, before its texture. `above` is just above the surface.
INLINE lane3 light_surface(const world* w, const sight* look, const surface* s, const lane3* above,
                           bool takes_shadows, lanem active) {
  const int count = s->corner_count;
  lighting sums;
  start_lighting(count, w, look, s, &sums);
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    const bool has_shadow = takes_shadows && light->casts_shadow;
    const lanem lit = has_shadow ? active & !in_shadow(w, look, id, s, above, -1, active) : active;
    if (lane_any(lit)) {
      const lane3 before = sums.total;
      add_light(light, aim_of(w, look, id), s, has_shadow, lit, &sums);
      if (SDF_USES(VOLUMES) && has_shadow) {
        sums.total = mix3(before, sums.total, through_volumes(w, id, *above, lit));
      }
    }
  }
  lane3 total = sums.total;
  FOR_CORNERS(k) { total = step3(total, saturate3(sums.shadowless[k]), s->corners.weight[k]); }
  return total;
}
