// OpenGL's fixed-function Blinn-Phong, as MuJoCo sets it up.

// Each step is done for all corners before the next, so that their long chains overlap. `count` is
// a constant wherever these functions are inlined.
#define FOR_CORNERS(k) _Pragma("unroll") for (int k = 0; k < 3; k++) if (k < count)

// Raises each value, which is in [0, 1], to the exponent; 0 in idle lanes. Results too small to show
// are 0 too, which spares most packets the work.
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

INLINE void find_terms(int count, global const mjcl_light* light, const arrival* a, const surface* s,
                       const lane3 to_eye[3], lane3 terms[3]) {
  lanef incidence[3], highlight[3];
  lanem shines[3];
  FOR_CORNERS(k) {
    const lane3 halfway = add3(a->to_light[k], to_eye[k]);
    incidence[k] = dot3(s->corners.normal[k], a->to_light[k]);
    highlight[k] = lane_max(dot3(s->corners.normal[k], halfway), 0.0f) * rough_inverse_length(halfway);
    shines[k] = a->reaches[k] & (incidence[k] > 0.0f) & (s->specular > 0.0f);
  }
  raise(count, highlight, shines, s->exponent);
  FOR_CORNERS(k) {
    const lane3 matte = step3(read3(light->ambient), read3(light->diffuse), lane_max(incidence[k], 0.0f));
    terms[k] = scale3(step3(mul3(matte, s->color.rgb), read3(light->specular), s->specular * highlight[k]), a->strength[k]);
  }
}

INLINE lanem is_shadowed(const world* w, uint light, const surface* s, lane3 point, lanem active) {
  global const mjcl_frustum* aim = frustum_of(w, light_frustum(w, light));
  const lane3 to_light =
      aim->is_parallel ? scale3(read3(aim->axes[2]), -1.0f) : sub3(read3(aim->origin), point);
  const lanem faces_away =
      (dot3(s->facing, to_light) <= 0.0f) & ((s->flags & MJCL_GEOM_NO_SHADOW) == 0);
  return in_shadow(w, light, point, s->convex, faces_away, active);
}

// Like MuJoCo, this clamps the sum of the shadowless lights, and each other light by itself.
INLINE lane3 sum_lights(int count, const world* w, uint camera, float3 eye, const surface* s, lane3 point,
                        bool takes_shadows, lanem active) {
  lane3 to_eye[3], base[3];
  FOR_CORNERS(k) {
    to_eye[k] = rough_unit3(sub3(spread3(eye), s->corners.point[k]));
    base[k] = scale3(s->color.rgb, s->emission + w->job->look.ambient);
  }

  lane3 total = grey3(0.0f);
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = INPUT(w, mjcl_light, lights) + id;
    global const mjcl_frustum* aim = frustum_of(w, light->kind == MJCL_LIGHT_HEAD ? camera : light_frustum(w, id));
    arrival a;
    if (!find_arrival(count, light, aim, &s->corners, active, &a)) {
      continue;
    }
    lane3 terms[3];
    find_terms(count, light, &a, s, to_eye, terms);
    if (!takes_shadows || !light->casts_shadow) {
      FOR_CORNERS(k) { base[k] = add3(base[k], terms[k]); }
      continue;
    }
    lane3 with_it = total;
    lanem reaches = NO_LANES;
    FOR_CORNERS(k) {
      with_it = step3(with_it, saturate3(terms[k]), s->corners.weight[k]);
      reaches |= a.reaches[k];
    }
    total = pick3(is_shadowed(w, id, s, point, reaches), total, with_it);
  }
  FOR_CORNERS(k) { total = step3(total, saturate3(base[k]), s->corners.weight[k]); }
  return total;
}

// The light that leaves the surface, before its texture. `point` is just above the surface.
INLINE lane3 light_surface(const world* w, uint camera, float3 eye, const surface* s, lane3 point,
                           bool takes_shadows, lanem active) {
  return s->corner_count == 1 ? sum_lights(1, w, camera, eye, s, point, takes_shadows, active)
                              : sum_lights(3, w, camera, eye, s, point, takes_shadows, active);
}
