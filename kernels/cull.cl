// Finds where in each frustum each instance may be seen (mjcl_bounds and mjcl_sieve).

INLINE float least8(float8 v) {
  const float4 four = LESSER(v.lo, v.hi);
  const float2 two = LESSER(four.lo, four.hi);
  return LESSER(two.x, two.y);
}

// The least of each of four, in one pass.
INLINE float4 least8x4(float8 a, float8 b, float8 c, float8 d) {
  const float8 ab = LESSER((float8)(a.even, b.even), (float8)(a.odd, b.odd));
  const float8 cd = LESSER((float8)(c.even, d.even), (float8)(c.odd, d.odd));
  const float8 twos = LESSER((float8)(ab.even, cd.even), (float8)(ab.odd, cd.odd));
  return LESSER(twos.even, twos.odd);
}

// A box with rounded edges that holds an instance, in the instance's frame.
typedef struct {
  float3 center;
  float3 half_size;
  float radius;
} hull;

INLINE hull hull_of(const world* w, global const mjcl_instance* instance) {
  const float3 size = load3(instance->size);
  if (is_mesh(instance)) {
    global const mjcl_mesh_header* mesh = mesh_of(w, instance);
    return (hull){size * load3(mesh->center), size * load3(mesh->half_size), 0.0f};
  }
  if (instance->shape == MJCL_SHAPE_SPHERE) {
    return (hull){(float3)0.0f, (float3)0.0f, size.x};
  }
  if (instance->shape == MJCL_SHAPE_CAPSULE) {
    return (hull){(float3)0.0f, (float3)(0.0f, 0.0f, size.z), size.x};
  }
  return (hull){(float3)0.0f, size, 0.0f};
}

typedef struct {
  float8 x, y, z;
} corners;

INLINE float3 seen_from(global const mjcl_frustum* frustum, float3 v) {
  return (float3)(inner(load3(frustum->axes[0]), v), inner(load3(frustum->axes[1]), v),
                  inner(load3(frustum->axes[2]), v));
}

INLINE corners corners_of(global const mjcl_frustum* frustum, global const mjcl_instance* instance,
                          float3 center, float3 half_size) {
  const float8 along_x = center.x + half_size.x * (float8)(-1, 1, -1, 1, -1, 1, -1, 1);
  const float8 along_y = center.y + half_size.y * (float8)(-1, -1, 1, 1, -1, -1, 1, 1);
  const float8 along_z = center.z + half_size.z * (float8)(-1, -1, -1, -1, 1, 1, 1, 1);
  const float3 pos = load3(instance->pos) - load3(frustum->origin);
  global const float(*own)[3] = instance->axes;
  const float8 x = pos.x + along_x * own[0][0] + along_y * own[1][0] + along_z * own[2][0];
  const float8 y = pos.y + along_x * own[0][1] + along_y * own[1][1] + along_z * own[2][1];
  const float8 z = pos.z + along_x * own[0][2] + along_y * own[1][2] + along_z * own[2][2];
  global const float(*axes)[3] = frustum->axes;
  return (corners){x * axes[0][0] + y * axes[0][1] + z * axes[0][2],
                   x * axes[1][0] + y * axes[1][1] + z * axes[1][2],
                   x * axes[2][0] + y * axes[2][1] + z * axes[2][2]};
}

// The least side / z of a box that reaches behind the eye. That of its corners in front holds if
// the plane through it and the eye has all other corners on its inner side.
static float least_slope_across_eye(float8 side, float8 z) {
  const int8 in_front = z > 1e-6f;
  const float slope = least8(in_front ? side / z : (float8)MJCL_HUGE);
  const float8 clearance = side - slope * z - 1e-5f * GREATER(side, -side);
  return slope < MJCL_HUGE && least8(in_front ? (float8)1.0f : clearance) > 0.0f ? slope
                                                                                 : -MJCL_HUGE;
}

// The least x, y, -x and -y of the hull, over z unless the frustum is parallel.
INLINE float4 least_sides(global const mjcl_frustum* frustum, global const mjcl_instance* instance,
                          hull h, corners c, float nearest_m) {
  if (frustum->is_parallel) {
    return least8x4(c.x, c.y, -c.x, -c.y) - h.radius;
  }
  if (nearest_m <= 1e-3f * h.radius + 1e-6f) {
    c = corners_of(frustum, instance, h.center, h.half_size + h.radius);
    return (float4)(least_slope_across_eye(c.x, c.z), least_slope_across_eye(c.y, c.z),
                    least_slope_across_eye(-c.x, c.z), least_slope_across_eye(-c.y, c.z));
  }
  // The tangents from the eye to the ball at each corner.
  const float8 depth_m2 = c.z * c.z - h.radius * h.radius;
  const float8 scale = 1.0f / depth_m2;
  const float8 x = c.x * c.z * scale;
  const float8 y = c.y * c.z * scale;
  const float8 reach_x = h.radius * scale * sqrt(c.x * c.x + depth_m2);
  const float8 reach_y = h.radius * scale * sqrt(c.y * c.y + depth_m2);
  return least8x4(x - reach_x, y - reach_y, -x - reach_x, -y - reach_y);
}

// False if no ray that goes forward in the frustum can reach the instance.
INLINE bool find_bounds(const world* w, global const mjcl_frustum* frustum,
                        global const mjcl_instance* instance, global mjcl_bounds* bounds,
                        float4* sides) {
  *sides = (float4)(-MJCL_HUGE, -MJCL_HUGE, MJCL_HUGE, MJCL_HUGE);
  bounds->near_m = -MJCL_HUGE;
  if (is_endless_plane(instance)) {
    return true;
  }

  const hull h = hull_of(w, instance);
  const corners c = corners_of(frustum, instance, h.center, h.half_size);
  const float nearest_m = least8(c.z) - h.radius;
  const float farthest_m = h.radius - least8(-c.z);
  if (farthest_m < (frustum->is_parallel ? frustum->near_m : 0.0f) || nearest_m > frustum->far_m) {
    *sides = -*sides;
    return false;
  }
  // Both margins are for rounding, which differs between here and the rays.
  bounds->near_m = nearest_m - 1e-5f * (GREATER(nearest_m, -nearest_m) + farthest_m - nearest_m);
  const float4 least = least_sides(frustum, instance, h, c, nearest_m);
  const float2 scale = (float2)(frustum->bin_scale[0], frustum->bin_scale[1]);
  const float2 offset = (float2)(frustum->bin_offset[0], frustum->bin_offset[1]);
  *sides = (float4)(offset + scale * least.xy - 0.01f, offset - scale * least.zw + 0.01f);
  return true;
}

INLINE bool is_seen_from_behind(global const mjcl_instance* instance, float3 eye) {
  return instance->shape == MJCL_SHAPE_PLANE && !(instance->flags & MJCL_GEOM_TWO_SIDED) &&
         inner(eye - load3(instance->pos), load3(instance->axes[2])) < 0.0f;
}

// MuJoCo's order: by the distance to a bounding sphere, and planes last.
static float sort_distance(const world* w, global const mjcl_instance* instance, float3 eye) {
  if (instance->shape == MJCL_SHAPE_PLANE) {
    return MJCL_HUGE;
  }
  const hull h = hull_of(w, instance);
  const float3 reach = GREATER(h.center, -h.center) + h.half_size;
  float radius_m = magnitude(reach) + h.radius;
  if (instance->shape == MJCL_SHAPE_CYLINDER) {
    radius_m = magnitude((float3)(reach.x, 0.0f, reach.z));
  } else if (instance->shape == MJCL_SHAPE_ELLIPSOID) {
    radius_m = fmax(fmax(reach.x, reach.y), reach.z);
  }
  return magnitude(load3(instance->pos) - eye) - radius_m;
}

// A word of four rows, from `first` on.
INLINE void store_rows(const world* w, global uint* sieve, uint first, uint word, uint4 bits) {
  global uint* out = sieve + sieve_index(w, first, word);
  const size_t step = sieve_index(w, 1, 0);
  out[0] = bits.x;
  out[step] = bits.y;
  out[2 * step] = bits.z;
  out[3 * step] = bits.w;
}

// Over (words of 32 instances, for each frustum) x environments.
kernel void cull(WORLD_PARAMETERS) {
  if (get_global_id(1) >= JOB->env_count) {
    return;
  }
  const world w = WORLD(get_global_id(1));
  const uint frustum_id = get_global_id(0) / JOB->word_count;
  const uint word = get_global_id(0) % JOB->word_count;
  if (frustum_id >= light_frustum(&w, JOB->light_count) ||
      frustum_of(&w, frustum_id)->use == MJCL_FRUSTUM_IDLE) {
    return;
  }
  global const mjcl_frustum* frustum = frustum_of(&w, frustum_id);
  const bool for_shadows = frustum->use == MJCL_FRUSTUM_SHADOW;
  const float3 eye = load3(frustum->origin);

  uint bins[MJCL_BINS][4] = {{0}};
  uint opaque = 0;
  uint see_through = 0;
  uint varying = 0;
  uint planes = 0;
  float2 low = MJCL_HUGE, high = -MJCL_HUGE;
  const uint end = min((word + 1) * MJCL_WORD_BITS, instance_count(&w));
  for (uint id = word * MJCL_WORD_BITS; id < end; id++) {
    global const mjcl_instance* instance = instance_of(&w, id);
    global mjcl_bounds* bounds = bounds_of(&w, frustum_id) + id;
    if (instance->shape == MJCL_SHAPE_NONE || (int)id == frustum->left_out ||
        (for_shadows && instance->flags & MJCL_GEOM_NO_SHADOW)) {
      continue;
    }

    const uint bit = 1u << id % MJCL_WORD_BITS;
    varying |= instance->flags & MJCL_INSTANCE_VARIES ? bit : 0;
    if (for_shadows ||
        !(instance->flags & MJCL_INSTANCE_SEE_THROUGH || is_seen_from_behind(instance, eye))) {
      opaque |= bit;
    } else {
      see_through |= bit;
      bounds->sort_m = sort_distance(&w, instance, eye);
    }

    float4 sides;
    if (find_bounds(&w, frustum, instance, bounds, &sides)) {
      const float4 above = GREATER(sides, (float4)0.0f);
      const float4 inside = LESSER(above, (float4)LAST_BIN);
      bins[(int)inside.x][0] |= bit;
      bins[(int)inside.y][1] |= bit;
      bins[LAST_BIN - (int)inside.z][2] |= bit;
      bins[LAST_BIN - (int)inside.w][3] |= bit;
    }
    if (instance->shape == MJCL_SHAPE_PLANE) {
      planes |= bit;
    } else {
      low = LESSER(sides.xy, low);
      high = GREATER(sides.zw, high);
    }
    bounds->low[0] = sides.x;
    bounds->low[1] = sides.y;
    bounds->high[0] = sides.z;
    bounds->high[1] = sides.w;
  }

  global uint* sieve = sieve_of(&w, frustum_id);
  uint4 so_far = 0;
  for (int bin = 0; bin < MJCL_BINS; bin++) {
    so_far |= (uint4)(bins[bin][0], bins[bin][1], bins[bin][2], bins[bin][3]);
    store_rows(&w, sieve, 4 * bin, word, so_far);
  }
  store_rows(&w, sieve, MJCL_SIEVE_ALL, word,
             (uint4)(opaque | see_through, opaque, see_through, varying));
  sieve[sieve_index(&w, MJCL_SIEVE_PLANES, word)] = planes;
  store_rows(&w, sieve, MJCL_SIEVE_EXTENT, word, as_uint4((float4)(low, high)));
}
