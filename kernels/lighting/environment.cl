// Each environment's light: placing it in the world, showing it, and developing its pictures.

#define LIGHTING(w) PART(w, mjcl_lighting_table, HARMONICS)
// NOLINTNEXTLINE(bugprone-macro-parentheses): `type` is a type
#define LIGHTING_SCRATCH(w, type, table) ((global type*)((w)->block + LIGHTING(w)->table##_at))

INLINE global const mjcl_placed_light* placed_light(const world* w) {
  return LIGHTING_SCRATCH(w, const mjcl_placed_light, lights);
}

INLINE global const float* own_or(const world* w, mjcl_row_place own, global const float* shared) {
  return own.stride ? (global const float*)own_row(w, own) : shared;
}

// `given` is one colour of (terms x 3).
INLINE void read_windowed(const world* w, global const float* given, lanef terms[TERMS]) {
  for (int l = 0, k = 0; l < MJCL_BANDS; l++) {
    for (; k < (l + 1) * (l + 1); k++) {
      terms[k] = given[3 * k] * LIGHTING(w)->window[l];
    }
  }
}

// Over environments.
kernel void place_environment(WORLD_PARAMETERS) {
  if (get_global_id(0) >= JOB->env_count) {
    return;
  }
  const world w = WORLD(get_global_id(0));
  global const mjcl_lighting_table* table = LIGHTING(&w);
  global mjcl_placed_light* placed = LIGHTING_SCRATCH(&w, mjcl_placed_light, lights);
  float3 axes[3];
  quat_axes(quat_unit(load4(own_or(&w, table->own_quat, table->quat))), axes);
  for (int axis = 0; axis < 3; axis++) {
    store3(placed->axes[axis], axes[axis]);
  }
  const rotation turn = rotation_to(spread3(axes[0]), spread3(axes[2]));
  for (int color = 0; color < 3; color++) {
    lanef terms[TERMS];
    read_windowed(&w, own_or(&w, table->own_light, table->light[0]) + color, terms);
    rotate_terms(&turn, terms);
    for (int k = 0; k < TERMS; k++) {
      placed->background[color][k] = first_lane(terms[k]);
    }
    if (table->sampled_light.stride) {
      read_windowed(&w, own_or(&w, table->sampled_light, 0) + color, terms);
    }
    for (int l = 0, k = 0; l < MJCL_BANDS; l++) {
      for (; k < (l + 1) * (l + 1); k++) {
        placed->light[color][k] = first_lane(terms[k]);
        placed->matte[color][k] = first_lane(terms[k]) * cosine_bands[l];
      }
    }
  }
}

// The first three floats of each lane's 16-byte unit.
INLINE lane3 load_units(global const float4* units, lanei index) {
  lanef unused;
  return load_corner((global const uint2*)units, index, &unused);
}

// The cell of a row of `count` nodes that `share` of the way along falls in, and where in it.
INLINE lanei find_interval(lanef share, int count, lanef* within) {
  const lanef along = lane_saturate(share) * (float)(count - 1);
  const lanei cell = LESSER(to_lanei(along), (lanei)GREATER(count - 2, 0));
  *within = along - to_lanef(cell);
  return cell;
}

STAGE void sample_map(global const float4* texels, mjcl_map_place map, lanef u, lanef v,
                      lane3* restrict out) {
  lanef right, lower;
  const lanei at =
      find_interval(u, map.columns, &right) + find_interval(v, map.rows, &lower) * (int)map.columns;
  global const float4* above = texels + map.at;
  global const float4* below = above + map.columns;
  *out = mix3(mix3(load_units(above, at), load_units(above + 1, at), right),
              mix3(load_units(below, at), load_units(below + 1, at), right), lower);
}

// Paints the `active` lanes with what lies in direction `dir`.
STAGE void paint_environment(const world* w, const lane3* dir, lanem active,
                             paint* restrict color) {
  global const mjcl_lighting_table* table = LIGHTING(w);
  lane3 seen;
  if (table->background.columns) {
    const lane3 own = into_axes(placed_light(w)->axes, *dir), reach = abs3(own);
    const lanef half_inverse = 0.5f / (reach.x + reach.y + reach.z);
    const lanem is_below = own.z < 0.0f;
    const lanef x = lane_signed(is_below ? reach.x + reach.z : reach.x, own.x);
    const lanef y = lane_signed(is_below ? reach.y + reach.z : reach.y, own.y);
    sample_map(own_row(w, (mjcl_row_place){0, table->background_stride}), table->background,
               0.5f + x * half_inverse, 0.5f + y * half_inverse, &seen);
  } else {
    seen = evaluate_terms(placed_light(w)->background, unit3(*dir), false);
  }
  color->rgb = pick3(active, seen, color->rgb);
}

INLINE lane3 not_negative3(lane3 a) {
  return make3(lane_max(a.x, 0.0f), lane_max(a.y, 0.0f), lane_max(a.z, 0.0f));
}

INLINE lanef srgb_of(lanef linear) {
  const lanef value = lane_saturate(linear);
  const lanef power = lane_exp2(lane_log2(lane_max(value, 1e-3f)) * (1.0f / 2.4f));
  return value <= 0.0031308f ? 12.92f * value : 1.055f * power - 0.055f;
}

INLINE lane3 exposed(const world* w, lane3 radiance) {
  const lane3 linear = scale3(radiance, LIGHTING(w)->exposure);
  return make3(srgb_of(linear.x), srgb_of(linear.y), srgb_of(linear.z));
}
