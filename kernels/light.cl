// OpenGL's fixed-function Blinn-Phong, as MuJoCo sets it up.

// base^exponent for base in [0, 1], and 0 in idle lanes. Results too small to show are 0 too, which
// spares most packets the work.
INLINE lanef power_where(lanem active, lanef base, lanef exponent) {
  active &= (1.0f - base) * exponent < 7.0f;
  if (!lane_any(active)) {
    return 0.0f;
  }
  const lanef power =
      lane_exp2(lane_clamp(exponent * lane_log2(lane_max(base, 1e-30f)), -100.0f, 0.0f));
  return active ? power : (lanef)0.0f;
}

// One light's term at one corner. `aim` is the light's frustum, or the camera's for a headlight.
INLINE lane3 light_term(global const mjcl_light* light, global const mjcl_frustum* aim,
                        const surface* s, int corner, lane3 to_eye, lanem active) {
  const lane3 normal = s->corners.normal[corner];
  lane3 to_light = scale3(read3(aim->axes[2]), -1.0f);
  lanef strength = 1.0f;
  if (light->kind == MJCL_LIGHT_SPOT || light->kind == MJCL_LIGHT_POINT) {
    const lane3 offset = sub3(read3(aim->origin), s->corners.point[corner]);
    const lanef square = dot3(offset, offset);
    const lanef inverse = inverse_root(square);
    if (light->kind == MJCL_LIGHT_SPOT) {
      const lanef cosine = dot3(offset, to_light) * inverse;
      active &= cosine >= aim->cos_cutoff;
      if (!lane_any(active)) {
        return grey3(0.0f);
      }
      strength = power_where(active, cosine, light->exponent);
    }
    global const float* a = light->attenuation;
    strength /= a[0] + square * (a[1] * inverse + a[2]);
    to_light = scale3(offset, inverse);
  }

  const lanef incidence = dot3(normal, to_light);
  const lane3 halfway = add3(to_light, to_eye);
  const lanef alignment = dot3(normal, halfway) * inverse_root(dot3(halfway, halfway));
  const lanef highlight =
      s->specular *
      power_where(active & (incidence > 0.0f) & (s->specular > 0.0f), alignment, s->exponent);
  const lane3 matte =
      step3(read3(light->ambient), read3(light->diffuse), lane_max(incidence, 0.0f));
  return scale3(step3(mul3(matte, s->color.rgb), read3(light->specular), highlight), strength);
}

INLINE lanem is_shadowed(const world* w, uint light, const surface* s, lane3 point, lanem active) {
  global const mjcl_frustum* aim = frustum_of(w, light_frustum(w, light));
  const lane3 to_light =
      aim->is_parallel ? scale3(read3(aim->axes[2]), -1.0f) : sub3(read3(aim->origin), point);
  const lanem faces_away =
      (dot3(s->facing, to_light) <= 0.0f) & ((s->flags & MJCL_GEOM_NO_SHADOW) == 0);
  return in_shadow(w, light, point, s->convex, faces_away, active);
}

// The light that leaves the surface, before its texture. `point` is just above the surface.
// Like MuJoCo, it clamps the sum of the shadowless lights, and each other light by itself.
INLINE lane3 light_surface(const world* w, uint camera, float3 eye, const surface* s, lane3 point,
                           bool takes_shadows, lanem active) {
  lane3 to_eye[3], base[3];
  for (int k = 0; k < s->corner_count; k++) {
    to_eye[k] = unit3(sub3(spread3(eye), s->corners.point[k]));
    base[k] = scale3(s->color.rgb, s->emission + w->job->look.ambient);
  }

  lane3 total = grey3(0.0f);
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = INPUT(w, mjcl_light, lights) + id;
    global const mjcl_frustum* aim =
        frustum_of(w, light->kind == MJCL_LIGHT_HEAD ? camera : light_frustum(w, id));
    const bool has_shadow = takes_shadows && light->casts_shadow;
    lane3 own = grey3(0.0f);
    for (int k = 0; k < s->corner_count; k++) {
      const lanef weight = s->corners.weight[k];
      const lane3 term = light_term(light, aim, s, k, to_eye[k], active & (weight > 0.0f));
      if (has_shadow) {
        own = step3(own, saturate3(term), weight);
      } else {
        base[k] = add3(base[k], term);
      }
    }
    const lanem is_lit = active & (largest3(own) > 0.0f);
    if (lane_any(is_lit)) {
      total = pick3(is_shadowed(w, id, s, point, is_lit), total, add3(total, own));
    }
  }

  for (int k = 0; k < s->corner_count; k++) {
    total = step3(total, saturate3(base[k]), s->corners.weight[k]);
  }
  return total;
}
