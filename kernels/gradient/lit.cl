// Lights a surface as light_surface does, and keeps what the reverse needs.

// The first so many lights have a bit each in surface_gradient.lit_by.
#define REMEMBERED_LIGHTS 31

// The lanes that a light's shadows, and its cone where that has a sharp edge, leave lit.
STAGE lanem find_lit(const world* w, const sight* look, uint id, const surface* s, lanef t,
                     bool has_shadow, lanem active) {
  if (light_of(w, id)->kind == MJCL_LIGHT_SPOT) {
    global const mjcl_frustum* aim = aim_of(w, look, id);
    const lane3 offset = sub3(s->corners.point[0], read3(aim->origin));
    active &= (s->corners.weight[0] != 1.0f) |
              (dot3(offset, read3(aim->axes[2])) * rough_inverse_length(offset) >= aim->cos_cutoff);
  }
  const lane3 above = lifted(ray_point(look->rays.center, t), s->facing, t);
  return has_shadow && lane_any(active) ? active & !in_shadow(w, look, id, s, &above, -1, active)
                                        : active;
}

typedef struct {
  lighting sums;
  lane3 at_corner[3];  // all the light
  uint shining;        // a bit for each light that has a highlight
} light_memory;

// As add_light_at. Returns whether there is a highlight.
INLINE bool remember_light_at(int count, global const mjcl_light* light,
                              global const mjcl_frustum* aim, const surface* s, bool has_shadow,
                              lanem lit, light_memory* memory) {
  arrival a;
  if (!find_arrival(count, light, aim, &s->corners, lit, &a)) {
    return false;
  }
  lane3 terms[3];
  find_terms(count, light, &a, s, memory->sums.to_eye, terms);
  lanem shines = NO_LANES;
  FOR_CORNERS(k) {
    // A little wider than where `raise` gives anything.
    const lane3 halfway = add3(a.to_light[k], memory->sums.to_eye[k]);
    const lanef cosine =
        lane_max(dot3(s->corners.normal[k], halfway), 0.0f) * rough_inverse_length(halfway);
    shines |= a.reaches[k] & (s->exponent - cosine * s->exponent < 7.1f);
    if (has_shadow) {
      memory->at_corner[k] = add3(memory->at_corner[k], only3(lit, saturate3(terms[k])));
    } else {
      memory->sums.shadowless[k] = add3(memory->sums.shadowless[k], terms[k]);
    }
  }
  const float3 tint = load3(light->specular);
  return inner(tint, tint) > 0.0f && lane_any(shines & (s->specular > 0.0f));
}

STAGE bool remember_light(global const mjcl_light* light, global const mjcl_frustum* aim,
                          const surface* restrict s, bool has_shadow, lanem lit,
                          light_memory* restrict memory) {
  return s->corner_count == 1 ? remember_light_at(1, light, aim, s, has_shadow, lit, memory)
                              : remember_light_at(3, light, aim, s, has_shadow, lit, memory);
}

INLINE lane3 light_and_remember(const world* w, const sight* look, const surface* s, lanef t,
                                bool takes_shadows, lanem active, light_memory* memory,
                                lanei* lit_by) {
  const int count = s->corner_count;
  start_lighting(count, w, look, s, &memory->sums);
  FOR_CORNERS(k) { memory->at_corner[k] = grey3(0.0f); }
  memory->shining = 0;
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    const bool has_shadow = takes_shadows && light->casts_shadow;
    const lanem lit = find_lit(w, look, id, s, t, has_shadow, active);
    const int bit = id < REMEMBERED_LIGHTS ? 1 << id : 0;
    *lit_by |= lit ? (lanei)bit : (lanei)0;
    if (lane_any(lit) && remember_light(light, aim_of(w, look, id), s, has_shadow, lit, memory)) {
      memory->shining |= bit;
    }
  }
  lane3 total = grey3(0.0f);
  FOR_CORNERS(k) {
    memory->at_corner[k] = add3(memory->at_corner[k], saturate3(memory->sums.shadowless[k]));
    total = step3(total, memory->at_corner[k], s->corners.weight[k]);
  }
  return total;
}
