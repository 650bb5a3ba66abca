// Smoke and fog: a density that absorbs light, and scatters the scene's lights once, evenly.

// Below this share of the light, nothing behind can show in a level of 255.
#define DARK_SHARE 1e-3f

// The light that comes from no lamp.
INLINE lane3 light_all_round(const world* w) {
#if USES(HARMONICS)
  // The environment's mean: its first term, times that harmonic's constant.
  global const mjcl_placed_light* placed = placed_light(w);
  return scale3(make3(placed->light[0][0], placed->light[1][0], placed->light[2][0]),
                0.25f * M_2_SQRTPI_F);
#else
  return grey3(w->job->look.ambient);
#endif
}

// The light that falls on points in the world, in the `active` lanes.
STAGE lane3 light_in_volume(const world* w, const sight* look, const lane3* point, lanem active) {
  // It has no side to face away with, and is on no instance.
  surface s;
  s.corners.point[0] = *point;
  s.facing = grey3(0.0f);
  s.convex = -1;
  s.flags = MJCL_GEOM_NO_SHADOW;
  lane3 sum = light_all_round(w);
  for (uint id = 0; id < w->job->light_count; id++) {
    global const mjcl_light* light = light_of(w, id);
    arrival a;
    if ((USES(HARMONICS) && light->kind == MJCL_LIGHT_HEAD) ||
        !find_arrival(1, light, aim_of(w, look, id), &s.corners, active, &a)) {
      continue;
    }
    lanef strength = a.strength[0];
    if (light->casts_shadow) {
      const lanem lit = a.reaches[0] & !in_shadow(w, look, id, &s, point, -1, a.reaches[0]);
      strength = lit ? strength * through_volumes(w, id, *point, lit) : (lanef)0.0f;
    }
    sum = step3(sum, add3(read3(light->ambient), read3(light->diffuse)), strength);
  }
  return sum;
}

// The volume's premultiplied colour, in front of the `count` samples' opaque hits. They share the
// ray through the pixel's centre, and each step counts for the share of them that reach it.
STAGE paint paint_volume(const world* w, const sight* look, uint id, lanef t_min, const hit* opaque,
                         int count) {
  const field f = open_field(w, id);
  global const mjcl_material* material = &geom_of(w, id)->material;
  const ray* r = &look->rays.center;
  lanef t_max = opaque[0].t;
  for (int k = 1; k < count; k++) {
    t_max = lane_max(t_max, opaque[k].t);
  }
  const passage way = find_passage(&f, ray_in_instance(instance_of(w, id), *r), t_min, t_max);
  const float step_m = f.diagonal_m / f.filling->steps;
  const float dimming =
      is_mirror_image(look) ? geom_of(w, look->view->mirror)->material.reflectance : 1.0f;

  paint sum = {grey3(0.0f), 0.0f};
  lanef clear = 1.0f;
  for (int i = 0; i < f.filling->steps; i++) {
    const lanef length_m = lane_min(way.length_m - i * step_m, step_m);
    const lanem open = (length_m > 0.0f) & (clear > DARK_SHARE);
    if (!lane_any(open)) {
      break;
    }
    const lanef middle_m = i * step_m + 0.5f * length_m;
    const lanef depth = material->rgba[3] * length_m * density_at(&f, ray_point(way.r, middle_m));
    const lanem absorbs = open & (depth > 0.0f);
    if (!lane_any(absorbs)) {
      continue;
    }
    const lanef t = way.start_t + middle_m * way.t_per_m;
    lanef reached = 0.0f;
    for (int k = 0; k < count; k++) {
      reached += lane_saturate((opaque[k].t - t) / (length_m * way.t_per_m) + 0.5f);
    }
    const lanef absorbed = absorbs ? clear - clear * clear_share(depth) : (lanef)0.0f;
    const lanef share = absorbed * reached * (1.0f / count);
    const lane3 point = ray_point(*r, t);
    const lane3 light = add3(light_in_volume(w, look, &point, absorbs), grey3(material->emission));
    const lane3 color = film_color(mul3(light, spread3(dimming * load3(material->rgba))));
    sum.rgb = pick3(absorbs, step3(sum.rgb, fogged(w, color, t), share), sum.rgb);
    sum.alpha += share;
    clear -= absorbed;
  }
  return sum;
}
