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

// A noise texture has no texels to look up, so its lookup carries the colour itself.
#define NOISE_TEXTURE INT_MAX
INLINE lookup known_texel(lane3 rgb) { return (lookup){rgb.x, rgb.y, 0, rgb.z}; }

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

// The four texels around a point of one level, and their weights.
typedef struct {
  lanei words[4];
  lanef weights[4];
} quad;

// Returns the quad's entry in the pool.
INLINE lanei find_quad(global const mjcl_texture_place* texture, const lookup* at, lanei level,
                       lanef weight, quad* q) {
  const lanei width = GREATER((lanei)texture->width >> level, (lanei)1);
  const lanei height = GREATER((lanei)texture->height >> level, (lanei)1);
  const lanef x = at->u * to_lanef(width) + 0.5f;
  const lanef y = at->v * to_lanef(height) + 0.5f;
  const lanei column = to_lanei(x), row = to_lanei(y);
  const lanef right = (x - to_lanef(column)) * weight;
  const lanef left = weight - right;
  const lanef lower = y - to_lanef(row);
  q->weights[0] = left - left * lower;
  q->weights[1] = left * lower;
  q->weights[2] = right - right * lower;
  q->weights[3] = right * lower;
  return lane_lookup(texture->level_at, level) + column +
         (at->face * (height + 1) + row) * (width + 2);
}

// A channel stays where it is in the word, as a multiple of its lowest bit.
INLINE lanef quad_channel(const quad* q, int shift, int bits) {
#define TEXEL(k) to_lanef((q->words[k] >> shift) & bits)
  return (TEXEL(0) * q->weights[0] + TEXEL(1) * q->weights[1]) +
         (TEXEL(2) * q->weights[2] + TEXEL(3) * q->weights[3]);
#undef TEXEL
}

// `count` is a constant. Both levels are fetched before either is used, so that they overlap.
INLINE paint filter_levels(int count, const world* w, global const mjcl_texture_place* texture,
                           const lookup* at, lanei level, lanef blend, bool wants_alpha) {
  quad quads[2];
  lanei entries[2];
#pragma unroll
  for (int i = 0; i < count; i++) {
    entries[i] = find_quad(texture, at,
                           i == 0 ? level : LESSER(level + 1, (lanei)(texture->level_count - 1)),
                           i == 0 ? 1.0f - blend : blend, quads + i);
  }
#pragma unroll
  for (int i = 0; i < count; i++) {
    lane_load4(w->texels, entries[i], quads[i].words);
  }
#define CHANNEL(shift, bits)                                                                \
  ((count == 1 ? quad_channel(quads, shift, bits)                                           \
               : quad_channel(quads, shift, bits) + quad_channel(quads + 1, shift, bits)) * \
   (1.0f / (bits)))
  return (paint){{CHANNEL(0, 0xff), CHANNEL(0, 0xff00), CHANNEL(0, 0xff0000)},
                 wants_alpha ? CHANNEL(24, 0xff) : (lanef)1.0f};
#undef CHANNEL
}

// Multiplies the `active` lanes of *color by their texel.
STAGE void apply_texture(const world* w, uint id, const lookup* where, lanem active,
                         bool wants_alpha, paint* restrict color) {
  if (SDF_USES(NOISE) && id == NOISE_TEXTURE) {
    const lane3 rgb = make3(where->u, where->v, where->step_square);
    color->rgb = pick3(active, mul3(color->rgb, rgb), color->rgb);
    return;
  }
  global const mjcl_texture_place* texture = texture_of(w, id);
  const lookup at = {lane_saturate(where->u), lane_saturate(where->v),
                     active ? where->face : (lanei)0};
  // A float's bits are its logarithm, linear between powers of two, which is what drivers use too.
  const int one = as_int(1.0f), last = one + ((texture->level_count - 1) << 24);
  const lanei bits = as_lanei(where->step_square);
  const lanei detail = active ? LESSER(GREATER(bits, (lanei)one), (lanei)last) - one : (lanei)0;
  const lanei level = detail >> 24, fraction = detail & 0xffffff;
  const lanef blend = to_lanef(fraction) * 0x1p-24f;

  const paint texel = lane_any(fraction != 0)
                          ? filter_levels(2, w, texture, &at, level, blend, wants_alpha)
                          : filter_levels(1, w, texture, &at, level, blend, wants_alpha);
  color->rgb = pick3(active, mul3(color->rgb, texel.rgb), color->rgb);
  if (wants_alpha) {
    color->alpha = active ? color->alpha * texel.alpha : color->alpha;
  }
}
