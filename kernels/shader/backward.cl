// A shader's side of the seam in kernels/gradient/seam.cl.

// The gradient by each lane's shader_point.
typedef struct {
  lane3 position, normal, object_position;
  lanef u, v;
  lane3 tangent, bitangent, normal_texel;
  lane3 color, texel;
  lanef emission, specular, exponent, depth;
  lanef weights[3];
  shader_corner varyings[LANE_COUNT];
} point_gradients;

INLINE void spread_gradient(const shader_point* d, int lane, point_gradients* all) {
#define VECTOR(name) set_vector(&all->name, lane, d->name)
#define NUMBER(name) FLOAT_OF(all->name, lane) = d->name
  VECTOR(position), VECTOR(normal), VECTOR(object_position), VECTOR(color), VECTOR(texel);
  NUMBER(emission), NUMBER(specular), NUMBER(exponent), NUMBER(depth);
#if SHADER_READS_TANGENTS
  VECTOR(tangent), VECTOR(bitangent), VECTOR(normal_texel);
#endif
#if SHADER_READS_UV
  FLOAT_OF(all->u, lane) = d->uv.x;
  FLOAT_OF(all->v, lane) = d->uv.y;
#endif
#undef VECTOR
#undef NUMBER
}

// The reverse of interpolate_corners. A marched solid's point is its own vertex.
INLINE void varyings_backward(const shader_scene* scene, uint id, const shader_point* point,
                              const corner_cache* cache, int lane, shader_point* d,
                              point_gradients* all, shared_gradient* total) {
#define TAKE(type, name, size)                                                     \
  all->varyings[lane].name = d->name;                                              \
  for (int k = 0; k < 3; k++) {                                                    \
    FLOAT_OF(all->weights[k], lane) += quick_dot(d->name, cache->corners[k].name); \
  }
  SHADER_VARYINGS(TAKE)
#undef TAKE
  if (is_marched(scene->w, id)) {
    const shader_vertex vertex = vertex_of_point(point);
    shader_vertex d_vertex = {0};
    vertex_stage_backward(scene, &vertex, all->varyings[lane], &d_vertex, total);
    d->position += d_vertex.position;
    d->normal += d_vertex.normal;
    d->object_position += d_vertex.object_position;
    d->color += d_vertex.color;
  }
}

// Runs the stages and their derivatives. *color gets the `mask` lanes' colour before its clamping.
STAGE void fragments_backward(const world* w, const sight* look, uint id, const hit* found,
                              const shader_points* points, const lane3* d_color, lanem mask,
                              lane3* color, point_gradients* restrict all, const tally* sums) {
  const shader_scene scene = open_scene(w, look->view);
  const pixel_places places = places_of(look);
  shared_gradient total = no_shared_gradient(sums);
  corner_cache cache = {-1};
  FOR_LANES(lane, mask) {
    shader_point point = point_of(&scene, id, points, &places, found, lane);
    if (SHADER_INTERPOLATES) {
      interpolate_corners(&scene, id, INT_OF(found->part, lane), weights_of(points, lane), &cache,
                          &point);
    }
    shader_fragment made;
    make_fragment(&scene, &point, &made);
    set_vector(color, lane, made.color);

    const shader_fragment d_made = {
        made.color >= 0.0f && made.color <= 1.0f ? vector_of(d_color, lane) : (float3)0.0f};
    shader_point d = {0};
    shared_gradient d_shared = no_shared_gradient(sums);
    if (!SHADER_HAS_FRAGMENT) {
      albedo_derivative(&point, 1.0f, d_made.color, &d);
    }
    run_fragment_derivative(STAGE_ARGUMENTS(&scene), &point, &d_made, &d, &d_shared.scene,
                            &d_shared.uniforms);
    add_shared(d_shared, &total);
    if (SHADER_INTERPOLATES) {
      varyings_backward(&scene, id, &point, &cache, lane, &d, all, &total);
    }
    spread_gradient(&d, lane, all);
  }
  tally_shared(&scene, &total);
}

// `map` is as in mjcl_material.
INLINE void texel_backward(const world* w, uint map, const lookup* where, lane3 d_texel, lanem mask,
                           const tally* sums) {
  if (map && texture_sums(sums, map - 1)) {
    const lookup middle = nearest_lookup(texture_of(w, map - 1), where);
    const paint d_paint = {d_texel, 0.0f};
    surface_gradient unused = {0};
    texture_backward(w, sums, map - 1, &middle, mask, &d_paint, &unused);
  }
}

INLINE void maps_backward(const world* w, uint id, const shader_points* p,
                          const point_gradients* given, lanem mask, surface_gradient* d,
                          const tally* sums) {
  global const mjcl_material* material = &geom_of(w, id)->material;
  const lookup flat = wrapped_lookup(&p->map);
  const bool has_texels = material->mapping != MJCL_MAPPING_NONE && !has_noise(w, id);
  texel_backward(w, has_texels ? material->texture + 1 : 0, &p->where, given->texel, mask, sums);
  texel_backward(w, material->specular_map, &flat, make3(255.0f * given->exponent, 0.0f, 0.0f),
                 mask, sums);
  texel_backward(w, SHADER_READS_TANGENTS ? material->normal_map : 0, &flat,
                 scale3(given->normal_texel, 2.0f), mask, sums);
  d->exponent += material->specular_map ? (lanef)0.0f : given->exponent;
}

// The reverse of across_normal, for the gradient of a texture coordinate.
INLINE void tangent_backward(const world* w, uint id, const surface* s, const shader_points* p,
                             lane3 gradient, lane3 d_tangent, lanem mask, lane3* d_normal,
                             surface_gradient* d) {
  const lane3 flat = step3(gradient, p->facing, -dot3(gradient, p->facing));
  const lanef inverse = 1.0f / dot3(p->facing, p->normal);
  const lanef rise = dot3(flat, p->normal) * inverse;
  const lane3 tilted = step3(flat, p->facing, -rise);
  mask &= dot3(tilted, tilted) > 1e-30f;
  const lanef scale = inverse_root(dot3(tilted, tilted));
  const lane3 d_tilted = unit_backward(scale3(tilted, scale), scale, d_tangent);
  const lanef d_rise = -dot3(d_tilted, p->facing) * inverse;
  const lane3 d_flat = step3(d_tilted, p->normal, d_rise);
  *d_normal = add3(*d_normal, only3(mask, scale3(tilted, d_rise)));
  d->facing = add3(d->facing, only3(mask, scale3(d_flat, -rise)));

  // That gradient is fixed to the instance, unless it follows a triangle's corners.
  global const mjcl_instance* instance = instance_of(w, id);
  const bool is_planar = geom_of(w, id)->material.mapping == MJCL_MAPPING_PLANAR;
  if (!is_mesh(instance) || (is_planar && !is_rebuilt(instance))) {
    d->facing = sub3(d->facing, only3(mask, scale3(d_flat, dot3(gradient, p->facing))));
    d->turn = add3(d->turn, only3(mask, cross3(gradient, d_flat)));
    d->stretch = sub3(d->stretch,
                      only3(mask & lanes_if(!is_planar), stretch_of(instance, gradient, d_flat)));
    return;
  }
  const lane3* corners = s->corners.point;
  const lane3 area = cross3(sub3(corners[1], corners[0]), sub3(corners[2], corners[0]));
  for (int k = 0; k < 3; k++) {
    const lane3 opposite = sub3(corners[(k + 2) % 3], corners[(k + 1) % 3]);
    const lanef share = dot3(cross3(area, opposite), d_flat) / dot3(area, area);
    d->corners.point[k] = sub3(d->corners.point[k], only3(mask, scale3(flat, share)));
  }
}

INLINE void shape_backward(const world* w, const sight* look, uint id, const surface* s,
                           const shader_points* p, const point_gradients* given, lanem mask,
                           surface_gradient* d) {
  global const mjcl_instance* instance = instance_of(w, id);
  lane3 d_normal = given->normal;
  if (SHADER_READS_TANGENTS) {
    const lane3 up = scale3(p->map.along_v, -1.0f);
    tangent_backward(w, id, s, p, p->map.along_u, given->tangent, mask, &d_normal, d);
    tangent_backward(w, id, s, p, up, given->bitangent, mask, &d_normal, d);
  }
  d->normal = add3(d->normal, pick3(p->is_front, d_normal, scale3(d_normal, -1.0f)));

  const lane3 along_axis = scale3(read3(look->frustum->axes[2]), given->depth);
  const lane3 arm = only3(mask, sub3(p->position, read3(look->frustum->origin)));
  d->point = add3(d->point, add3(given->position, along_axis));
  d->eye = sub3(d->eye, along_axis);
  d->frustum_turn = sub3(d->frustum_turn, cross3(arm, along_axis));

  lane3* carved = is_rebuilt(instance) ? &d->slide : &d->own;
  *carved = add3(*carved, only3(mask, along_slopes(p->slopes, given->object_position)));
  d->stretch = add3(d->stretch, only3(mask, mul3(p->object_position, given->object_position)));
  if (SHADER_READS_UV) {
    d->slide = add3(d->slide,
                    only3(mask, step3(scale3(p->map.along_u, given->u), p->map.along_v, given->v)));
  }
}

// Texels are flat, so a map's whole slope lies in the edges between them. This differs across
// those of the maps that count, so that differences stand in for the slope there. Tangents jump
// between triangles, and on a round solid they make it differ everywhere.
INLINE lanei pattern_of(const world* w, uint id, lanei part, const shader_points* p,
                        const point_gradients* d) {
  lanef sum = 0.0f;
  if (lane_any(is_nonzero3(d->texel) | (d->exponent != 0.0f))) {
    sum = dot3(p->texel.rgb, make3(1.0f, M_PI_F, M_E_F)) + p->exponent * M_SQRT2_F;
  }
  if (SHADER_READS_TANGENTS && lane_any(is_nonzero3(d->normal_texel))) {
    sum += dot3(p->normal_texel, make3(M_LN2_F, M_LN10_F, M_2_PI_F));
  }
  if (SHADER_READS_TANGENTS && lane_any(is_nonzero3(d->tangent) | is_nonzero3(d->bitangent))) {
    sum += is_mesh(instance_of(w, id)) ? to_lanef(part) : p->tangent.x + M_PI_F * p->bitangent.y;
  }
  return (as_lanei(sum) ^ (as_lanei(sum) << 16)) & PATTERN_BITS;
}

// The nearest fragment that is kept at each pixel's centre.
INLINE void trace_kept(const world* w, const sight* look, lanem active, hit* found) {
  trace_solid(w, look, &look->rays.center, active, found);
  if (SHADER_PEELS) {
    staged_pixels pixels;
    run_stages(w, look, &look->rays.center, found, active, &pixels);
    *found = pixels.nearest;
  }
}

INLINE paint shader_backward(const world* w, const sight* look, const surface* s, const hit* found,
                             lanem active, const lane3* d_color, surface_gradient* d,
                             const tally* sums) {
  paint color = {grey3(0.0f), 1.0f};
  FOR_DISTINCT(id, mask, active ? found->instance : (lanei)-1) {
    shader_points points;
    point_gradients given = {0};
    find_points(w, look, id, &look->rays.center, found, mask, &points);
    fragments_backward(w, look, id, found, &points, d_color, mask, &color.rgb, &given, sums);
    maps_backward(w, id, &points, &given, mask, d, sums);
    shape_backward(w, look, id, s, &points, &given, mask, d);
    d->color.rgb = add3(d->color.rgb, given.color);
    d->emission += given.emission;
    d->specular += given.specular;
    const lanei shadows = (points.shadow_bits | points.shadow_bits >> 16) & ~PATTERN_BITS;
    d->lit_by = mask ? shadows | pattern_of(w, id, found->part, &points, &given) : d->lit_by;

    if (SHADER_INTERPOLATES && is_mesh(instance_of(w, id))) {
      facet still = {0};
      for (int k = 0; k < 3; k++) {
        d->corners.weight[k] += given.weights[k];
        still.weight[k] = points.weights[k];
      }
      vertices_backward(w, look->view, id, mask ? found->part : (lanei)0, &still, given.varyings,
                        mask, sums);
    }
  }
  return color;
}
