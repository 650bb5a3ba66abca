// From a point of a shape, in the instance's frame, to a texture lookup.

// Surface coordinates and their gradients.
typedef struct {
  lanef u, v;
  lane3 along_u, along_v;
} chart;

// Where a pixel lands on a surface, and the steps to where its neighbours would.
typedef struct {
  lane3 point;
  lane3 right, down;
} footprint;

// Where the next pixel's ray meets the tangent plane, from where this pixel's does.
INLINE lane3 step_on_tangent(const ray* change, lanef t, lane3 dir, lane3 normal_over_slope) {
  const lane3 moved = USES(LENSES) ? step3(change->origin, change->dir, t) : scale3(change->dir, t);
  return step3(moved, dir, -dot3(moved, normal_over_slope));
}

// `point` is in the instance's frame already; the rest is in the world.
INLINE footprint find_footprint(global const mjcl_instance* instance, const beam* b, lane3 dir,
                                lanef t, lane3 point, lane3 normal) {
  const lane3 over_slope = scale3(normal, rough_inverse(dot3(normal, dir)));
  return (footprint){point,
                     into_axes(instance->axes, step_on_tangent(&b->right, t, dir, over_slope)),
                     into_axes(instance->axes, step_on_tangent(&b->down, t, dir, over_slope))};
}

INLINE chart box_chart(global const mjcl_instance* instance, lane3 point, lanei part) {
  const lane3 half_inverse = scale3(read3(instance->inverse_size), 0.5f);
  const lanef zero = 0.0f;
  const lane3 along_u =
      make3(part == 0 ? zero : half_inverse.x, part == 0 ? half_inverse.y : zero, zero);
  const lane3 along_v =
      make3(zero, part == 2 ? -half_inverse.y : zero, part == 2 ? zero : -half_inverse.z);
  return (chart){0.5f + dot3(along_u, point), 0.5f + dot3(along_v, point), along_u, along_v};
}

// Spheres, ellipsoids, capsules and cylinders.
STAGE chart round_chart(global const mjcl_instance* instance, const lane3* at, lanei part) {
  const lane3 point = *at;
  const lane3 inverse = read3(instance->inverse_size);
  const lane3 q = mul3(point, inverse);
  const lanef ring_square = lane_max(q.x * q.x + q.y * q.y, 1e-12f);
  const lanef ring = lane_sqrt(ring_square);
  const lanef turn = atan2(q.y, q.x) * (0.5f * M_1_PI_F);
  chart c = {turn - lane_floor(turn), 0.5f - 0.5f * q.z,
             scale3(make3(-q.y * inverse.x, q.x * inverse.y, 0.0f), 0.5f * M_1_PI_F / ring_square),
             make3(0.0f, 0.0f, -0.5f * inverse.z)};

  if (instance->shape == MJCL_SHAPE_CYLINDER) {
    const lanem on_cap = part == 2;
    return (chart){on_cap ? 0.5f + 0.5f * q.x : c.u, on_cap ? 0.5f + 0.5f * q.y : c.v,
                   pick3(on_cap, make3(0.5f * inverse.x, 0.0f, 0.0f), c.along_u),
                   pick3(on_cap, make3(0.0f, 0.5f * inverse.y, 0.0f), c.along_v)};
  }

  // A sphere has the texture once from pole to pole, and each dome of a capsule has it once.
  const bool is_capsule = instance->shape == MJCL_SHAPE_CAPSULE;
  const float half_length = is_capsule ? instance->size[2] : 0.0f;
  const float per_radian = is_capsule ? M_2_PI_F : M_1_PI_F;
  const lanef inverse_z = is_capsule ? inverse.x : inverse.z;
  const lanef height = (point.z - lane_signed(half_length, point.z)) * inverse_z;
  const lanef from_pole = atan2(ring, height) * per_radian;
  const lanem on_dome = lane_abs(point.z) >= half_length;
  const lanef outward = height / ring;
  c.v = on_dome ? ((lanes_if(is_capsule) & (point.z < 0.0f)) ? from_pole - 1.0f : from_pole) : c.v;
  c.along_v =
      pick3(on_dome,
            scale3(make3(q.x * outward * inverse.x, q.y * outward * inverse.y, -ring * inverse_z),
                   per_radian),
            c.along_v);
  return c;
}

// `stored` is a mesh's own chart, and `point` is f.point.
INLINE lookup find_lookup(const world* w, global const mjcl_instance* instance,
                          global const mjcl_material* material, footprint f, const lane3* point,
                          lanei part, const chart* stored) {
  global const mjcl_texture_place* texture = texture_of(w, material->texture);
  if (material->mapping == MJCL_MAPPING_CUBE) {
    const lane3 scale = read3(material->texture_scale);
    if (instance->shape == MJCL_SHAPE_CAPSULE) {
      // A dome counts as one half-length more, however long the capsule is.
      const lanef beyond_m = lane_abs(f.point.z) - instance->size[2];
      const lanef stretch =
          beyond_m > 0.0f ? (lanef)(instance->size[2] * instance->inverse_size[0]) : (lanef)1.0f;
      f.point.z = lane_signed(instance->size[2] + beyond_m * stretch, f.point.z);
      f.right.z *= stretch;
      f.down.z *= stretch;
    }
    return cube_lookup(texture, mul3(f.point, scale), mul3(f.right, scale), mul3(f.down, scale));
  }

  lanef u = f.point.x, right_u = f.right.x, down_u = f.down.x;
  lanef v = f.point.y, right_v = f.right.y, down_v = f.down.y;
  if (material->mapping == MJCL_MAPPING_SURFACE) {
    const bool is_flat = instance->shape == MJCL_SHAPE_BOX || instance->shape == MJCL_SHAPE_PLANE;
    const chart c = is_mesh(instance) ? *stored
                    : is_flat         ? box_chart(instance, f.point, part)
                                      : round_chart(instance, point, part);
    u = c.u;
    v = c.v;
    right_u = dot3(c.along_u, f.right);
    right_v = dot3(c.along_v, f.right);
    down_u = dot3(c.along_u, f.down);
    down_v = dot3(c.along_v, f.down);
  }
  global const float* scale = material->texture_scale;
  u = u * scale[0] + material->texture_offset[0];
  v = v * scale[1] + material->texture_offset[1];
  const float across = scale[0] * texture->width, along = scale[1] * texture->height;
  return (lookup){
      u - lane_floor(u), v - lane_floor(v), 0,
      longer_square(right_u * across, right_v * along, down_u * across, down_v * along)};
}
