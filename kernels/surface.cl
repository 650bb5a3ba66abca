// What a packet of hits looks like before it is lit.

typedef struct {
  facet corners;
  int corner_count;  // 1 if that will do for all lanes, else 3
  lane3 facing;      // unit, on the viewer's side
  lanei convex;      // the instance, unless it can shadow itself
  lanei flags;
  paint color;
  lanef emission, specular, exponent;
  lanei texture;  // -1: none
  lookup texel;
} surface;

// In the instance's frame, and not unit.
INLINE lane3 primitive_normal(global const mjcl_instance* instance, lane3 point, lanei part) {
  const lane3 inverse = read3(instance->inverse_size);
  const lanef zero = 0.0f;
  const lane3 side =
      make3(lane_signed(1.0f, point.x), lane_signed(1.0f, point.y), lane_signed(1.0f, point.z));
  const lane3 slope = mul3(mul3(point, inverse), inverse);
  switch (instance->shape) {
    case MJCL_SHAPE_PLANE:
      return make3(zero, zero, 1.0f);
    case MJCL_SHAPE_CAPSULE:
      return make3(point.x, point.y,
                   point.z - lane_clamp(point.z, -instance->size[2], instance->size[2]));
    case MJCL_SHAPE_BOX:
      return make3(part == 0 ? side.x : zero, part == 1 ? side.y : zero, part == 2 ? side.z : zero);
    case MJCL_SHAPE_CYLINDER:
      return pick3(part == 2, make3(zero, zero, side.z), make3(slope.x, slope.y, zero));
    default:
      return slope;
  }
}

// Likewise, for all that is no mesh.
INLINE lane3 own_normal(const world* w, uint id, lane3 point, lanei part) {
  const lane3 normal = primitive_normal(instance_of(w, id), point, part);
  return is_marched(w, id) ? pick3(part == MARCHED_PART, field_normal(w, id, &point), normal)
                           : normal;
}

// The part whose chart a hit takes. On a marched solid, it is the face of the box that the surface
// is most nearly parallel to.
INLINE lanei charted_part(const world* w, uint id, lane3 facing, lanei part) {
  if (!is_marched(w, id)) {
    return part;
  }
  const lane3 along = abs3(into_axes(instance_of(w, id)->axes, facing));
  return along.z >= lane_max(along.x, along.y) ? (lanei)2 : along.x > along.y ? (lanei)0 : (lanei)1;
}

// Seen from inside, a convex shape can too.
INLINE bool can_shadow_itself(const world* w, uint id) {
  global const mjcl_instance* instance = instance_of(w, id);
  return is_mesh(instance) || is_marched(w, id) || instance->flags & MJCL_GEOM_TWO_SIDED;
}

INLINE lane3 load_corner(global const uint2* table, lanei corner, lanef* extra) {
  lanei words[4];
  lane_load4(table, 2 * corner, words);
  *extra = as_lanef(words[3]);
  return make3(as_lanef(words[0]), as_lanef(words[1]), as_lanef(words[2]));
}

// Fills `corners`, in the instance's frame, and `stored`. Returns the triangle's unit normal.
// `triangle` must be a valid one in every lane.
INLINE lane3 read_triangle(const world* w, global const mjcl_instance* instance, lane3 point,
                           lanei triangle, facet* corners, chart* stored) {
  global const mjcl_mesh_header* mesh = mesh_of(w, instance);
  lanef u[3], v[3];
#pragma unroll
  for (int k = 0; k < 3; k++) {
    corners->point[k] =
        mul3(load_corner(MESH_TABLE(mesh, const uint2, positions), 3 * triangle + k, u + k),
             read3(instance->size));
    corners->normal[k] =
        mul3(load_corner(MESH_TABLE(mesh, const uint2, normals), 3 * triangle + k, v + k),
             read3(instance->inverse_size));
  }
  const lane3 edge_1 = sub3(corners->point[1], corners->point[0]);
  const lane3 edge_2 = sub3(corners->point[2], corners->point[0]);
  const lane3 area = cross3(edge_1, edge_2);
  const lanef inverse_area = inverse_root(dot3(area, area));
  const lane3 facing = scale3(area, inverse_area);
  const lane3 along_1 = scale3(cross3(edge_2, facing), inverse_area);
  const lane3 along_2 = scale3(cross3(facing, edge_1), inverse_area);
  const lane3 from_corner = sub3(point, corners->point[0]);
  const lanef weight_1 = lane_saturate(dot3(along_1, from_corner));
  const lanef weight_2 = lane_clamp(dot3(along_2, from_corner), 0.0f, 1.0f - weight_1);
  corners->weight[0] = 1.0f - weight_1 - weight_2;
  corners->weight[1] = weight_1;
  corners->weight[2] = weight_2;

  const lanef u_1 = u[1] - u[0], u_2 = u[2] - u[0], v_1 = v[1] - v[0], v_2 = v[2] - v[0];
  *stored =
      (chart){u[0] + weight_1 * u_1 + weight_2 * u_2, v[0] + weight_1 * v_1 + weight_2 * v_2,
              step3(scale3(along_1, u_1), along_2, u_2), step3(scale3(along_1, v_1), along_2, v_2)};
  return facing;
}

INLINE lane3 blended_normal(const facet* corners) {
  return step3(
      step3(scale3(corners->normal[0], corners->weight[0]), corners->normal[1], corners->weight[1]),
      corners->normal[2], corners->weight[2]);
}

INLINE lane3 point_in_instance(global const mjcl_instance* instance, const ray* r, lanef t) {
  return into_axes(instance->axes, step3(sub3(r->origin, read3(instance->pos)), r->dir, t));
}

// The unit normal for shading, in the world.
STAGE lane3 exact_normal(const world* w, uint id, const ray* r, lanef t, lanei part) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lane3 point = point_in_instance(instance, r, t);
  if (!is_mesh(instance)) {
    return unit3(from_axes(instance->axes, own_normal(w, id, point, part)));
  }
  facet corners;
  chart unused;
  read_triangle(w, instance, point, part, &corners, &unused);
  return unit3(from_axes(instance->axes, blended_normal(&corners)));
}

INLINE void light_at_pixel(lane3 point, lane3 normal, surface* s) {
  s->corner_count = 1;
  s->corners.point[0] = point;
  s->corners.normal[0] = normal;
  s->corners.weight[0] = 1.0f;
}

// Sets the facing and the corners of *s.
INLINE void shape_mesh(const world* w, global const mjcl_instance* instance, lane3 point, lane3 own,
                       lanei triangle, chart* stored, surface* s) {
  facet corners;
  s->facing =
      from_axes(instance->axes, read_triangle(w, instance, own, triangle, &corners, stored));
  if (look_has(w, MJCL_LOOK_PIXEL_LIGHTING)) {
    light_at_pixel(point, rough_unit3(from_axes(instance->axes, blended_normal(&corners))), s);
    return;
  }
  s->corner_count = 3;
#pragma unroll
  for (int k = 0; k < 3; k++) {
    s->corners.point[k] = add3(from_axes(instance->axes, corners.point[k]), read3(instance->pos));
    s->corners.normal[k] = rough_unit3(from_axes(instance->axes, corners.normal[k]));
    s->corners.weight[k] = corners.weight[k];
  }
}

// Likewise.
INLINE void shape_primitive(const world* w, const sight* look, uint id, lane3 point, lane3 own,
                            lanei part, surface* s) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_geom* geom = geom_of(w, id);
  const float3 eye = load3(look->camera->origin);
  const bool is_lit_at_corners = has_cells(w, look, id);
  if (is_lit_at_corners && instance->shape == MJCL_SHAPE_PLANE) {
    s->facing = read3(instance->axes[2]);
    cell_corners(point, read3(instance->axes[0]), read3(instance->axes[1]),
                 cell_along(instance, geom, 0, own.x, eye),
                 cell_along(instance, geom, 1, own.y, eye), &s->corners);
  } else {
    s->facing = rough_unit3(from_axes(instance->axes, own_normal(w, id, own, part)));
    if (!is_lit_at_corners) {
      light_at_pixel(point, s->facing, s);
      return;
    }
    box_corners(instance, geom, point, own, part, &s->corners);
  }
  s->corner_count = 3;
  s->corners.normal[0] = s->corners.normal[1] = s->corners.normal[2] = s->facing;
}

// Sets what lighting needs of *s, beside its corners.
INLINE void set_material(const world* w, const sight* look, uint id, surface* s) {
  global const mjcl_material* material = &geom_of(w, id)->material;
  const float dimming =
      is_mirror_image(look) ? geom_of(w, look->view->mirror)->material.reflectance : 1.0f;
  const bool is_faint = is_seen_from_behind(instance_of(w, id), load3(look->camera->origin));
  s->color.rgb = spread3(dimming * load3(material->rgba));
  s->color.alpha = material->rgba[3] * (is_faint ? 0.3f : 1.0f);
  s->emission = material->emission;
  s->specular = material->specular;
  s->exponent = 128.0f * material->shininess;
}

INLINE uint texture_id(const world* w, uint id) {
  return has_noise(w, id) ? NOISE_TEXTURE : geom_of(w, id)->material.texture;
}

INLINE bool is_textured(const world* w, uint id) {
  return has_noise(w, id) || geom_of(w, id)->material.mapping != MJCL_MAPPING_NONE;
}

// Sets the texture and the texel of *s, from its facing. `own` is r(t) in the instance's frame.
INLINE void set_texel(const world* w, const sight* look, uint id, const ray* r, lanef t,
                      const lane3* own, lanei part, const chart* stored, surface* restrict s) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_material* material = &geom_of(w, id)->material;
  const footprint f = find_footprint(instance, &look->rays, r->dir, t, *own, s->facing);
  s->texture = texture_id(w, id);
  s->texel = has_noise(w, id) ? known_texel(noise_color(w, id, &f))
                              : find_lookup(w, instance, material, f, own,
                                            charted_part(w, id, s->facing, part), stored);
}

// Fills *s as if all lanes hit instance `id` at r(t). `part` must be a valid one in every lane.
STAGE void find_surface(const world* w, const sight* look, uint id, const ray* r, lanef t,
                        lanei part, surface* restrict s) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lane3 own = point_in_instance(instance, r, t);
  chart stored;
  if (is_mesh(instance)) {
    shape_mesh(w, instance, ray_point(*r, t), own, part, &stored, s);
  } else {
    shape_primitive(w, look, id, ray_point(*r, t), own, part, s);
  }
  const bool two_sided = instance->flags & MJCL_GEOM_TWO_SIDED;
  if (two_sided) {
    s->facing = scale3(s->facing, lane_signed(1.0f, -dot3(s->facing, r->dir)));
  }
  s->convex = can_shadow_itself(w, id) ? -1 : (int)id;
  s->flags = instance->flags;
  set_material(w, look, id, s);
  if (!is_textured(w, id)) {
    s->texture = -1;
    s->texel = (lookup){0.0f, 0.0f, 0, 0.0f};
  } else {
    set_texel(w, look, id, r, t, &own, part, &stored, s);
  }
}

// Copies the lanes `mask` of *from.
STAGE void merge_surface(lanem mask, const surface* restrict from, surface* restrict s) {
  // Corners that a lane does not use are copies of its first, without weight.
  for (int k = GREATER(from->corner_count, s->corner_count) - 1; k >= 0; k--) {
    const int theirs = k < from->corner_count ? k : 0, ours = k < s->corner_count ? k : 0;
    s->corners.point[k] = pick3(mask, from->corners.point[theirs], s->corners.point[ours]);
    s->corners.normal[k] = pick3(mask, from->corners.normal[theirs], s->corners.normal[ours]);
    s->corners.weight[k] = mask ? (theirs == k ? from->corners.weight[k] : (lanef)0.0f)
                                : (ours == k ? s->corners.weight[k] : (lanef)0.0f);
  }
  s->corner_count = GREATER(from->corner_count, s->corner_count);
  s->facing = pick3(mask, from->facing, s->facing);
  s->convex = mask ? from->convex : s->convex;
  s->flags = mask ? from->flags : s->flags;
  s->color.rgb = pick3(mask, from->color.rgb, s->color.rgb);
  s->color.alpha = mask ? from->color.alpha : s->color.alpha;
  s->emission = mask ? from->emission : s->emission;
  s->specular = mask ? from->specular : s->specular;
  s->exponent = mask ? from->exponent : s->exponent;
  s->texture = mask ? from->texture : s->texture;
  s->texel = pick_lookup(mask, from->texel, s->texel);
}

// Visits each value that is not negative in some lane of `values`, with the `mask` of its lanes.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `value` and `mask`
#define FOR_DISTINCT(value, mask, values)                                                \
  for (lanei rest = (values), mask; lane_any(rest >= 0); rest = mask ? (lanei)-1 : rest) \
    for (int value = lane_highest(rest), once = (mask = rest == value, 1); once; once = 0)
// NOLINTEND(bugprone-macro-parentheses)
