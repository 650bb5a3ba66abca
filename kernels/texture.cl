// Trilinear texture lookups. The pool's layout is described at mjcl_texture_place.

typedef struct {
  lanef u, v;  // within [0, 1]
  lanei face;
  lanef step_square;  // of the longer step to a neighbouring pixel, in texels of level 0
} lookup;

typedef struct {
  lane3 rgb;
  lanef alpha;
} paint;

INLINE global const mjcl_texture_place* texture_of(const world* w, uint id) {
  return INPUT(w, mjcl_texture_place, textures) + id;
}

INLINE lookup pick_lookup(lanem mask, lookup a, lookup b) {
  return (lookup){mask ? a.u : b.u, mask ? a.v : b.v, mask ? a.face : b.face,
                  mask ? a.step_square : b.step_square};
}

INLINE lanef longer_square(lanef right_u, lanef right_v, lanef down_u, lanef down_v) {
  return lane_max(right_u * right_u + right_v * right_v, down_u * down_u + down_v * down_v);
}

// A direction as (across, down, out) on the cube face that the masks choose.
INLINE lane3 on_face(lane3 dir, lanem is_x, lanem is_y, lanef sign) {
  return make3(is_x   ? -sign * dir.z
               : is_y ? dir.x
                      : sign * dir.x,
               is_y ? sign * dir.z : -dir.y,
               sign * (is_x   ? dir.x
                       : is_y ? dir.y
                              : dir.z));
}

// `right` and `down` are the changes of `dir` from one pixel to the next.
INLINE lookup cube_lookup(global const mjcl_texture_place* texture, lane3 dir, lane3 right,
                          lane3 down) {
  const lane3 reach = abs3(dir);
  const lanem is_z = reach.z >= lane_max(reach.x, reach.y);
  const lanem is_x = !is_z & (reach.x > reach.y);
  const lanem is_y = !is_z & !is_x;
  const lanef major = is_x ? dir.x : is_y ? dir.y : dir.z;
  const lanef sign = lane_signed(1.0f, major);
  const lane3 at = on_face(dir, is_x, is_y, sign);
  const lane3 a = on_face(right, is_x, is_y, sign);
  const lane3 b = on_face(down, is_x, is_y, sign);
  const lanef inverse = 1.0f / at.z;
  const lanef s = at.x * inverse, t = at.y * inverse;
  const lanef texels = (0.5f * texture->width) * inverse;
  return (lookup){
      0.5f * s + 0.5f, 0.5f * t + 0.5f,
      (is_x   ? (lanei)0
       : is_y ? (lanei)2
              : (lanei)4) -
          (as_lanei(major) >> 31),
      texels * texels * longer_square(a.x - s * a.z, a.y - t * a.z, b.x - s * b.z, b.y - t * b.z)};
}

// Adds `weight` times a level's bilinear value. Channels stay where they are in the word, as
// multiples of 1, 2^8 and 2^16, until all are summed.
INLINE void add_level(const world* w, global const mjcl_texture_place* texture, const lookup* at,
                      lanei level, lanef weight, bool wants_alpha, paint* sum) {
  const lanei width = GREATER((lanei)texture->width >> level, (lanei)1);
  const lanei height = GREATER((lanei)texture->height >> level, (lanei)1);
  const lanef x = at->u * to_lanef(width) + 0.5f;
  const lanef y = at->v * to_lanef(height) + 0.5f;
  const lanei column = to_lanei(x), row = to_lanei(y);
  const lanei index = lane_lookup(texture->level_at, level) +
                      (at->face * (height + 1) + row) * (width + 2) + column;
  lanei words[4];
  lane_load4(w->texels, index, words);

  const lanef right = (x - to_lanef(column)) * weight;
  const lanef left = weight - right;
  const lanef lower = y - to_lanef(row);
  const lanef weights[4] = {left - left * lower, left * lower, right - right * lower,
                            right * lower};
#pragma unroll
  for (int k = 0; k < 4; k++) {
    const lanei word = words[k];
    sum->rgb = step3(
        sum->rgb, make3(to_lanef(word & 0xff), to_lanef(word & 0xff00), to_lanef(word & 0xff0000)),
        weights[k]);
    if (wants_alpha) {
      sum->alpha += to_lanef((word >> 24) & 0xff) * weights[k];
    }
  }
}

// Multiplies the `active` lanes of *color by their texel.
STAGE void apply_texture(const world* w, uint id, const lookup* where, lanem active,
                         bool wants_alpha, paint* restrict color) {
  lookup at = *where;
  global const mjcl_texture_place* texture = texture_of(w, id);
  const int last_level = texture->level_count - 1;
  at.u = lane_saturate(at.u);
  at.v = lane_saturate(at.v);
  at.face = active ? at.face : (lanei)0;
  const lanef detail = lane_min(
      0.5f * lane_log2(lane_max(active ? at.step_square : (lanef)1.0f, 1.0f)), (float)last_level);
  const lanei level = to_lanei(detail);
  const lanef blend = detail - to_lanef(level);

  paint sum = {grey3(0.0f), 0.0f};
  add_level(w, texture, &at, level, 1.0f - blend, wants_alpha, &sum);
  if (lane_any(blend > 0.0f)) {
    add_level(w, texture, &at, LESSER(level + 1, (lanei)last_level), blend, wants_alpha, &sum);
  }
  const lane3 texel = mul3(sum.rgb, make3(1.0f / 0xff, 1.0f / 0xff00, 1.0f / 0xff0000));
  color->rgb = pick3(active, mul3(color->rgb, texel), color->rgb);
  if (wants_alpha) {
    color->alpha = active ? color->alpha * sum.alpha * (1.0f / 0xff) : color->alpha;
  }
}
