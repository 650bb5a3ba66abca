// The reverse of a texture lookup: to the texels, and to where the lookup is.

INLINE lanei level_side(uint side, lanei level) { return GREATER((lanei)side >> level, (lanei)1); }

// `entry` is the quad's in the pool, where a face has one row less than among the sums.
STAGE void tally_quad(global const mjcl_texture_place* texture, uint first_sum, lanei face,
                      lanei level, lanei entry, const quad* q, const paint* d, lanem active,
                      const tally* sums) {
  const lanei pitch = level_side(texture->width, level) + 2;
  lanei first = entry - (int)texture->level_at[0] + face * pitch;
  for (int before = 0; before < (int)texture->level_count; before++) {
    first += level > before ? SPARE_ROWS * (level_side(texture->width, before) + 2) : (lanei)0;
  }
  for (int k = 0; k < 4; k++) {
    const lanei texel = first + k / 2 + k % 2 * pitch;
    FOR_LANES(lane, active) {
      const uint at = first_sum + TEXEL_SUMS * lanei_at(texel, lane);
      const float weight = lane_at(q->weights[k], lane);
      add_to_sums3(sums, at, weight * lane3_at(d->rgb, lane));
      add_to_sum(sums, at + 3, weight * lane_at(d->alpha, lane));
    }
  }
}

// As in quad_channel, a channel stays where it is in the word, and `d` makes up for that.
INLINE lanef weighed_texel(lanei word, const paint* d, bool has_alpha) {
  const lanef rgb = to_lanef(word & 0xff) * d->rgb.x + to_lanef(word & 0xff00) * d->rgb.y +
                    to_lanef(word & 0xff0000) * d->rgb.z;
  return has_alpha ? rgb + to_lanef((word >> 24) & 0xff) * d->alpha : rgb;
}

// Adds to the u, v and step_square of *d, as apply_texture reads them in the `active` lanes.
STAGE void texture_backward(const world* w, const tally* sums, uint id, const lookup* where,
                            lanem active, const paint* d_texel, surface_gradient* restrict d) {
  if (SDF_USES(NOISE) && id == NOISE_TEXTURE) {
    d->u += only(active, d_texel->rgb.x);
    d->v += only(active, d_texel->rgb.y);
    d->step_square += only(active, d_texel->rgb.z);
    return;
  }
  global const mjcl_texture_place* texture = texture_of(w, id);
  const lookup at = {lane_saturate(where->u), lane_saturate(where->v),
                     active ? where->face : (lanei)0};
  const int one = as_int(1.0f), last = one + ((texture->level_count - 1) << 24);
  const lanei bits = as_lanei(where->step_square);
  const lanem blends = active & (bits > one) & (bits < last);
  const lanei detail = active ? LESSER(GREATER(bits, (lanei)one), (lanei)last) - one : (lanei)0;
  const lanef blend = to_lanef(detail & 0xffffff) * 0x1p-24f;
  const int count = lane_any(blends) ? 2 : 1;

  const paint d_word = {mul3(d_texel->rgb, make3(1.0f / 0xff, 1.0f / 0xff00, 1.0f / 0xff0000)),
                        d_texel->alpha * (1.0f / 0xff)};
  const bool has_alpha = lane_any(active & (d_texel->alpha != 0.0f));
  lanef d_blend = 0.0f;
  for (int i = 0; i < count; i++) {
    const lanei level = LESSER((detail >> 24) + i, (lanei)(texture->level_count - 1));
    const lanef share = i == 0 ? 1.0f - blend : blend;
    quad q;
    const lanei entry = find_quad(texture, &at, level, 1.0f, &q);
    lane_load4(w->texels, entry, q.words);
    lanef values[4];
#pragma unroll
    for (int k = 0; k < 4; k++) {
      values[k] = weighed_texel(q.words[k], &d_word, has_alpha);
      d_blend += (i == 0 ? -q.weights[k] : q.weights[k]) * values[k];
    }
    const lanef right = q.weights[2] + q.weights[3], lower = q.weights[1] + q.weights[3];
    const lanef twist = values[3] - values[2] - values[1] + values[0];
    d->u += only(active, share * to_lanef(level_side(texture->width, level)) *
                             (values[2] - values[0] + lower * twist));
    d->v += only(active, share * to_lanef(level_side(texture->height, level)) *
                             (values[1] - values[0] + right * twist));
    if (texture_sums(sums, id)) {
      const paint d_level = {scale3(d_texel->rgb, share), d_texel->alpha * share};
      tally_quad(texture, texture_sums(sums, id), at.face, level, entry, &q, &d_level, active,
                 sums);
    }
  }
  d->step_square += only(blends, d_blend * 0.5f / as_lanef(bits & 0x7f800000));
}

// The gradients of cube_lookup's u and v.
INLINE chart cube_chart(lane3 dir, lanei face) {
  const lanem is_x = face < 2, is_y = (face >= 2) & (face < 4);
  const lanef sign = (face & 1) != 0 ? (lanef)-1.0f : (lanef)1.0f;
  const lane3 at = on_face(dir, is_x, is_y, sign);
  const lane3 x = on_face(make3(1.0f, 0.0f, 0.0f), is_x, is_y, sign);
  const lane3 y = on_face(make3(0.0f, 1.0f, 0.0f), is_x, is_y, sign);
  const lane3 z = on_face(make3(0.0f, 0.0f, 1.0f), is_x, is_y, sign);
  const lanef inverse = 1.0f / at.z;
  const lane3 out = make3(x.z, y.z, z.z);
  return (chart){0.0f, 0.0f,
                 scale3(step3(make3(x.x, y.x, z.x), out, -at.x * inverse), 0.5f * inverse),
                 scale3(step3(make3(x.y, y.y, z.y), out, -at.y * inverse), 0.5f * inverse)};
}

// The gradients of find_lookup's u and v, in the instance's frame.
INLINE chart lookup_chart(global const mjcl_instance* instance,
                          global const mjcl_material* material, lane3 own, lanei part, lanei face,
                          const chart* stored) {
  lane3 scale = read3(material->texture_scale);
  if (material->mapping == MJCL_MAPPING_CUBE) {
    lanef stretch = 1.0f;
    if (instance->shape == MJCL_SHAPE_CAPSULE) {
      const lanef beyond_m = lane_abs(own.z) - instance->size[2];
      stretch = beyond_m > 0.0f ? (lanef)(instance->size[2] * instance->inverse_size[0]) : stretch;
      own.z = lane_signed(instance->size[2] + beyond_m * stretch, own.z);
    }
    const chart c = cube_chart(mul3(own, scale), face);
    scale.z *= stretch;
    return (chart){0.0f, 0.0f, mul3(c.along_u, scale), mul3(c.along_v, scale)};
  }
  const bool is_flat = instance->shape == MJCL_SHAPE_BOX || instance->shape == MJCL_SHAPE_PLANE;
  const chart planar = {0.0f, 0.0f, make3(1.0f, 0.0f, 0.0f), make3(0.0f, 1.0f, 0.0f)};
  const chart c = material->mapping == MJCL_MAPPING_PLANAR ? planar
                  : is_mesh(instance)                      ? *stored
                  : is_flat                                ? box_chart(instance, own, part)
                                                           : round_chart(instance, &own, part);
  return (chart){0.0f, 0.0f, scale3(c.along_u, scale.x), scale3(c.along_v, scale.y)};
}

// The level of detail follows the longer of a pixel's steps on the surface. `across` and `along`
// give texels per metre. Returns that step.
INLINE lane3 detail_backward(global const mjcl_instance* instance, const sight* look, lanef t,
                             lane3 facing, lane3 across, lane3 along, lanem mask,
                             surface_gradient* d, const tally* sums) {
  const lane3 right = surface_step(look, 0, t, facing), down = surface_step(look, 1, t, facing);
  const lanef right_u = dot3(across, right), right_v = dot3(along, right);
  const lanef down_u = dot3(across, down), down_v = dot3(along, down);
  const lanem is_down = down_u * down_u + down_v * down_v >= right_u * right_u + right_v * right_v;
  const lane3 step = pick3(is_down, down, right);
  const lane3 spread = pick3(is_down, pixel_step(look, 1, t), pixel_step(look, 0, t));
  const lane3 d_step =
      scale3(step3(scale3(across, is_down ? down_u : right_u), along, is_down ? down_v : right_v),
             2.0f * d->step_square);

  // step = spread - dir * (spread . facing) / (dir . facing)
  const lane3 dir = look->rays.center.dir;
  const lanef inverse = lane_inverse(dot3(facing, dir));
  const lanef share = dot3(d_step, dir) * inverse;
  const lane3 d_spread = only3(mask, step3(d_step, facing, -share));
  const lane3 d_dir = scale3(d_spread, only(mask, -dot3(spread, facing) * inverse));
  const lanef d_scale = only(mask, dot3(d_spread, spread));
  d->facing = add3(d->facing, only3(mask, scale3(step, -share)));
  d->turn = add3(d->turn, only3(mask, cross3(d_step, step)));
  if (WANTS(sums, SIZES)) {
    d->stretch = sub3(d->stretch, only3(mask, stretch_of(instance, step, d_step)));
  }
  d->frustum_turn = add3(d->frustum_turn, only3(mask, cross3(spread, d_spread)));
  if (USES(LENSES) && look->frustum->is_parallel) {
    d->frustum_turn = add3(d->frustum_turn, cross3(dir, d_dir));
  } else {
    const lane3 force = only3(mask, scale3(d_dir, 1.0f / t));
    d->point = add3(d->point, force);
    d->eye = sub3(d->eye, force);
    distance_backward(look, t, only(mask, d_scale / t), d);
  }
  global const float* intrinsics = look->view->calibration.intrinsics;
  sums->camera->focal[0] -= only(!is_down, d_scale / intrinsics[0]);
  sums->camera->focal[1] -= only(is_down, d_scale / intrinsics[4]);
  return step;
}

// The share of a pixel's step over which a curved chart is probed.
#define CHART_PROBE 0.02f

// From the u, v and step_square of *d to the geometry, in the lanes that hit instance `id`.
STAGE void lookup_backward(const world* w, const sight* look, uint id, const surface* s,
                           const hit* found, const chart* stored, lanem mask,
                           surface_gradient* restrict d, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_material* material = &geom_of(w, id)->material;
  const lane3 own = point_in_instance(instance, &look->rays.center, found->t);
  const lanei part = charted_part(w, id, s->facing, found->part);
  const chart c = lookup_chart(instance, material, own, part, s->texel.face, stored);
  const lane3 along_u = from_axes(instance->axes, c.along_u);
  const lane3 along_v = from_axes(instance->axes, c.along_v);
  lane3* target = material->mapping == MJCL_MAPPING_SURFACE ? &d->slide : &d->own;
  *target = add3(*target, only3(mask, step3(scale3(along_u, d->u), along_v, d->v)));
  mask &= d->step_square != 0.0f;
  if (!lane_any(mask)) {
    return;
  }
  global const mjcl_texture_place* texture = texture_of(w, material->texture);
  const float width = texture->width, height = texture->height;
  const lane3 step = detail_backward(instance, look, found->t, s->facing, scale3(along_u, width),
                                     scale3(along_v, height), mask, d, sums);
  const bool is_round = !is_mesh(instance) && instance->shape != MJCL_SHAPE_BOX &&
                        instance->shape != MJCL_SHAPE_PLANE;
  if (material->mapping == MJCL_MAPPING_CUBE ||
      (material->mapping == MJCL_MAPPING_SURFACE && is_round)) {
    // Second derivatives are symmetric, so the chart's change along the step is their reverse too.
    const chart next =
        lookup_chart(instance, material, step3(own, into_axes(instance->axes, step), CHART_PROBE),
                     part, s->texel.face, stored);
    const lane3 bend =
        step3(scale3(sub3(next.along_u, c.along_u), width * width * dot3(along_u, step)),
              sub3(next.along_v, c.along_v), height * height * dot3(along_v, step));
    *target = add3(*target, only3(mask, scale3(from_axes(instance->axes, bend),
                                               d->step_square * (2.0f / CHART_PROBE))));
  }
}
