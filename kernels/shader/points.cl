// What a packet of hits on one instance is to a shader, worked out over lanes.

// One lane's value, and all lanes' as one.
#define LANE_COUNT (PACKET_SIDE * PACKET_SIDE)
#define FLOAT_OF(values, lane) (((float*)&(values))[lane])
#define INT_OF(values, lane) (((int*)&(values))[lane])

INLINE float3 vector_of(const lane3* v, int lane) {
  return (float3)(FLOAT_OF(v->x, lane), FLOAT_OF(v->y, lane), FLOAT_OF(v->z, lane));
}

INLINE void set_vector(lane3* v, int lane, float3 value) {
  FLOAT_OF(v->x, lane) = value.x;
  FLOAT_OF(v->y, lane) = value.y;
  FLOAT_OF(v->z, lane) = value.z;
}

typedef struct {
  lane3 position, normal;
  lane3 facing;  // on the viewer's side, as the normal is
  lane3 object_position;
  lane3 slopes[3];  // the gradient of each of its coordinates, in the world
  lanem is_front;
  lanef weights[3];  // of a triangle's corners
  chart map;         // the texture's coordinates, with their gradients in the world
  lookup where;      // of the material's texture
  paint texel;
  lanef exponent;
  lane3 tangent, bitangent, normal_texel;
  lanei shadow_bits;
} shader_points;

// In which instance `id` is as it was before any vertex moved. Textures stick to that.
INLINE world before_rebuilding(const world* w, uint id) {
  world before = *w;
  if (is_rebuilt(instance_of(w, id))) {
    before.instances = SHADER_SCRATCH(w, mjcl_instance, originals);
  }
  return before;
}

INLINE global const mjcl_instance* original_of(const world* w, uint id) {
  const world before = before_rebuilding(w, id);
  return instance_of(&before, id);
}

#define SHADER_CASTS_RAYS (SHADER_READS_SHADOW || SHADER_READS_SHADOW_BITS)
#define NEEDS_SLOPES (SHADER_READS_TANGENTS || USES(GRADIENT))

// The coordinates of a material's 2D maps at a point of the instance's frame, and their gradients
// there. `stored` is a mesh's own chart.
INLINE chart map_chart(global const mjcl_instance* instance, global const mjcl_material* material,
                       const lane3* point, lanei part, const chart* stored) {
  const bool is_mapped =
      material->mapping == MJCL_MAPPING_SURFACE || material->mapping == MJCL_MAPPING_PLANAR;
  const bool is_flat = instance->shape == MJCL_SHAPE_BOX || instance->shape == MJCL_SHAPE_PLANE;
  const float down = is_mapped ? 1.0f : -1.0f;
  const chart c =
      material->mapping == MJCL_MAPPING_PLANAR || (!is_mapped && is_endless_plane(instance))
          ? (chart){point->x, down * point->y, make3(1.0f, 0.0f, 0.0f), make3(0.0f, down, 0.0f)}
      : is_mesh(instance) ? *stored
      : is_flat           ? box_chart(instance, *point, part)
                          : round_chart(instance, point, part);
  float2 scale = vload2(0, material->texture_scale);
  if (!is_mapped) {
    scale = material->mapping == MJCL_MAPPING_NONE && scale.x != 0.0f ? scale : (float2)1.0f;
  }
  return (chart){c.u * scale.x + material->texture_offset[0],
                 c.v * scale.y + material->texture_offset[1], scale3(c.along_u, scale.x),
                 scale3(c.along_v, scale.y)};
}

INLINE lookup wrapped_lookup(const chart* c) {
  return (lookup){c->u - lane_floor(c->u), c->v - lane_floor(c->v), 0, 0.0f};
}

// The lookup at the middle of the nearest texel.
INLINE lookup nearest_lookup(global const mjcl_texture_place* texture, const lookup* where) {
  const float width = texture->width, height = texture->height;
  return (lookup){(lane_floor(lane_clamp(where->u * width, 0.0f, width - 1.0f)) + 0.5f) / width,
                  (lane_floor(lane_clamp(where->v * height, 0.0f, height - 1.0f)) + 0.5f) / height,
                  where->face, 0.0f};
}

STAGE paint nearest_texel(const world* w, uint id, const lookup* where) {
  global const mjcl_texture_place* texture = texture_of(w, id);
  const int width = texture->width, height = texture->height;
  const lanei column = to_lanei(lane_clamp(where->u * (float)width, 0.0f, width - 1.0f));
  const lanei row = to_lanei(lane_clamp(where->v * (float)height, 0.0f, height - 1.0f));
  lanei words[4];
  lane_load4(w->texels,
             (int)texture->level_at[0] + (where->face * (height + 1) + row) * (width + 2) + column,
             words);
#define CHANNEL(shift) (to_lanef((words[3] >> (shift)) & 0xff) * (1.0f / 255.0f))
  return (paint){{CHANNEL(0), CHANNEL(8), CHANNEL(16)}, CHANNEL(24)};
#undef CHANNEL
}

// A gradient along the facet, tilted to lie across the shading normal.
INLINE lane3 across_normal(lane3 gradient, const shader_points* p) {
  const lane3 flat = step3(gradient, p->facing, -dot3(gradient, p->facing));
  return unit3(step3(flat, p->facing, -dot3(flat, p->normal) / dot3(p->facing, p->normal)));
}

// Where a rebuilt triangle's point lies on the original, and on which of its parts. *slopes gets
// how each of that point's coordinates changes over the triangle.
INLINE lane3 original_point(global const mjcl_mesh_header* mesh, lanei triangle,
                            const facet* corners, lane3 facing, lanei* part, lane3 slopes[3]) {
  lane3 own[3];
  lanef code;
#pragma unroll
  for (int k = 0; k < 3; k++) {
    own[k] = load_corner(MESH_TABLE(mesh, const uint2, skin), 3 * triangle + k, &code);
  }
  *part = to_lanei(code);
  const lane3 edge_1 = sub3(corners->point[1], corners->point[0]);
  const lane3 edge_2 = sub3(corners->point[2], corners->point[0]);
  const lane3 step_1 = sub3(own[1], own[0]), step_2 = sub3(own[2], own[0]);
  for (int axis = 0; NEEDS_SLOPES && axis < 3; axis++) {
    const lane3 rise =
        step3(scale3(edge_2, component3(step_1, axis)), edge_1, -component3(step_2, axis));
    slopes[axis] = scale3(cross3(rise, facing), 1.0f / dot3(cross3(edge_1, edge_2), facing));
  }
  return step3(step3(own[0], step_1, corners->weight[1]), step_2, corners->weight[2]);
}

INLINE lane3 along_slopes(const lane3 slopes[3], lane3 v) {
  return step3(step3(scale3(slopes[0], v.x), slopes[1], v.y), slopes[2], v.z);
}

// Sets all of *p that comes from the shape. The normals are those of its front.
INLINE void find_shape(const world* w, uint id, const ray* r, lanef t, lanei part,
                       shader_points* p) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_material* material = &geom_of(w, id)->material;
  for (int axis = 0; NEEDS_SLOPES && axis < 3; axis++) {
    p->slopes[axis] = read3(instance->axes[axis]);
  }
  chart stored;
  p->position = ray_point(*r, t);
  p->object_position = point_in_instance(instance, r, t);
  if (is_mesh(instance)) {
    facet corners;
    p->facing = from_axes(instance->axes,
                          read_triangle(w, instance, p->object_position, part, &corners, &stored));
    p->normal = unit3(from_axes(instance->axes, blended_normal(&corners)));
    for (int k = 0; k < 3; k++) {
      p->weights[k] = corners.weight[k];
    }
    if (is_rebuilt(instance)) {
      p->object_position =
          original_point(mesh_of(w, instance), part, &corners, p->facing, &part, p->slopes);
    }
  } else {
    p->normal = p->facing = exact_normal(w, id, r, t, part);
    part = charted_part(w, id, p->facing, part);
  }
  if (SHADER_READS_UV || SHADER_READS_TANGENTS || material->specular_map ||
      (material->mapping != MJCL_MAPPING_NONE && material->mapping != MJCL_MAPPING_CUBE)) {
    p->map = map_chart(original_of(w, id), material, &p->object_position, part, &stored);
    // A rebuilt mesh's own chart has its gradients in the world already.
    const bool is_in_world = is_rebuilt(instance) && is_mesh(original_of(w, id)) &&
                             material->mapping != MJCL_MAPPING_PLANAR;
    if (NEEDS_SLOPES && !is_in_world) {
      p->map.along_u = along_slopes(p->slopes, p->map.along_u);
      p->map.along_v = along_slopes(p->slopes, p->map.along_v);
    }
  }
}

INLINE void find_maps(const world* w, uint id, lanem active, shader_points* p) {
  global const mjcl_material* material = &geom_of(w, id)->material;
  const lookup flat = wrapped_lookup(&p->map);
  p->where = flat;
  if (material->mapping == MJCL_MAPPING_CUBE) {
    const footprint f = {p->object_position, grey3(0.0f), grey3(0.0f)};
    p->where = find_lookup(w, original_of(w, id), material, f, &p->object_position, 0, 0);
    p->where.face = active ? p->where.face : (lanei)0;
  }
  p->texel = material->mapping == MJCL_MAPPING_NONE
                 ? (paint){grey3(1.0f), 1.0f}
                 : nearest_texel(w, material->texture, &p->where);
  p->exponent = material->specular_map
                    ? 255.0f * nearest_texel(w, material->specular_map - 1, &flat).rgb.x
                    : (lanef)(128.0f * material->shininess);
  if (SHADER_READS_TANGENTS) {
    // v runs down a picture, and a normal map's green points up it.
    p->tangent = across_normal(p->map.along_u, p);
    p->bitangent = across_normal(scale3(p->map.along_v, -1.0f), p);
    p->normal_texel =
        material->normal_map
            ? step3(grey3(-1.0f), nearest_texel(w, material->normal_map - 1, &flat).rgb, 2.0f)
            : make3(0.0f, 0.0f, 1.0f);
  }
}

INLINE lanei find_shadows(const world* w, const sight* look, uint id, lanef t, lanem active,
                          const shader_points* p) {
  global const mjcl_instance* instance = instance_of(w, id);
  const int convex = can_shadow_itself(w, id) ? -1 : (int)id;
  surface s;
  s.facing = p->facing;
  s.flags = instance->flags;
  s.convex = convex;
  const lane3 above = lifted(p->position, p->facing, t);
  const uint chosen = main_light(w);
  lanei bits = 0;
  for (uint light = 0; light < min(w->job->light_count, (uint)MJCL_WORD_BITS); light++) {
    if ((light == chosen || SHADER_READS_SHADOW_BITS) && light_of(w, light)->casts_shadow) {
      bits = in_shadow(w, look, light, &s, &above, convex, active) ? bits | (1 << light) : bits;
    }
  }
  return bits;
}

// Fills the `active` lanes of *p, which all hit instance `id`.
STAGE void find_points(const world* w, const sight* look, uint id, const ray* r, const hit* found,
                       lanem active, shader_points* restrict p) {
  find_shape(w, id, r, found->t, active ? found->part : (lanei)0, p);
  p->is_front = ALL_LANES;
  if (instance_of(w, id)->flags & MJCL_GEOM_TWO_SIDED) {
    p->is_front = dot3(p->facing, r->dir) <= 0.0f;
    p->facing = pick3(p->is_front, p->facing, scale3(p->facing, -1.0f));
    p->normal = pick3(p->is_front, p->normal, scale3(p->normal, -1.0f));
  }
  find_maps(w, id, active, p);
  if (has_noise(w, id)) {
    const footprint f = find_footprint(instance_of(w, id), &look->rays, r->dir, found->t,
                                       p->object_position, p->facing);
    p->texel = (paint){noise_color(w, id, &f), 1.0f};
  }
  p->shadow_bits = SHADER_CASTS_RAYS ? find_shadows(w, look, id, found->t, active, p) : (lanei)0;
}
