// The reverse of find_surface: from a surface_gradient to materials, poses and vertices, and to the
// picture's slope.

// The gradient by a move within a triangle, from that by its weights. False where it has no area.
INLINE lanem weights_backward(const lane3 points[3], const lanef d_weights[3], lane3* slide) {
  const lane3 edge_1 = sub3(points[1], points[0]), edge_2 = sub3(points[2], points[0]);
  const lane3 area = cross3(edge_1, edge_2);
  const lanef square = dot3(area, area);
  const lane3 mixed =
      step3(scale3(edge_2, d_weights[1] - d_weights[0]), edge_1, d_weights[0] - d_weights[2]);
  const lanem has_area = square > 1e-36f;
  *slide = add3(*slide, only3(has_area, scale3(cross3(mixed, area), 1.0f / square)));
  return has_area;
}

// A lane that is lit where it is has no corners but its own point and normal.
INLINE void corners_backward(const surface* s, lanem active, surface_gradient* d) {
  const lanem is_own = s->corner_count == 1
                           ? active
                           : !weights_backward(s->corners.point, d->corners.weight, &d->slide);
  d->point = add3(d->point, only3(is_own, d->corners.point[0]));
  d->normal = add3(d->normal, only3(is_own, d->corners.normal[0]));
  d->corners.point[0] = only3(!is_own, d->corners.point[0]);
  d->corners.normal[0] = only3(!is_own, d->corners.normal[0]);
}

// How far to either side the normal of a curved solid is probed, over the solid's least size.
#define CURVATURE_PROBE 0.01f

// The change of the normal along a surface is a symmetric map, so its reverse is one difference.
// That serves any solid that has a normal near its surface.
STAGE lane3 curvature_backward(const world* w, uint id, const lane3* point, lanei part,
                               const lane3* d_tangent) {
  const float3 size = load3(instance_of(w, id)->size);
  const float reach_m = CURVATURE_PROBE * LESSER(size.x, LESSER(size.y, size.z));
  const lanef inverse = inverse_root(dot3(*d_tangent, *d_tangent));
  const ray probe = {*point, scale3(*d_tangent, inverse)};
  return scale3(
      sub3(exact_normal(w, id, &probe, reach_m, part), exact_normal(w, id, &probe, -reach_m, part)),
      0.5f / (reach_m * inverse));
}

// From the normal and the facing of *d, which are one, to its turn and its slide.
INLINE void solid_backward(const world* w, const sight* look, uint id, const surface* s,
                           const hit* found, lanem mask, surface_gradient* d) {
  const bool is_curved = instance_of(w, id)->shape != MJCL_SHAPE_PLANE &&
                         (instance_of(w, id)->shape != MJCL_SHAPE_BOX || is_marched(w, id));
  const lane3 point = ray_point(look->rays.center, found->t);
  const lane3 normal = exact_normal(w, id, &look->rays.center, found->t, found->part);
  const lane3 d_normal = step3(d->normal, d->facing, lane_signed(1.0f, dot3(normal, s->facing)));
  d->turn = add3(d->turn, only3(mask, cross3(normal, d_normal)));
  if (is_curved) {
    const lane3 d_tangent = unit_backward(normal, 1.0f, d_normal);
    d->stretch = sub3(d->stretch, only3(mask, stretch_of(instance_of(w, id), normal, d_tangent)));
    d->slide =
        add3(d->slide, only3(mask, curvature_backward(w, id, &point, found->part, &d_tangent)));
  }
}

// Likewise on a mesh, and on to its vertices.
STAGE void mesh_backward(const world* w, uint id, const surface* s, const triangle* shape,
                         lanei part, lanem mask, surface_gradient* restrict d, const tally* sums) {
  const facet* corners = &shape->corners;
  const lane3 blend = blended_normal(corners);
  const lanef inverse = inverse_root(dot3(blend, blend));
  const lane3 d_blend = only3(mask, unit_backward(scale3(blend, inverse), inverse, d->normal));
  const lanef d_weights[3] = {dot3(corners->normal[0], d_blend), dot3(corners->normal[1], d_blend),
                              dot3(corners->normal[2], d_blend)};
  weights_backward(corners->point, d_weights, &d->slide);
  d->turn = add3(d->turn, only3(mask, add3(cross3(blend, d_blend), cross3(s->facing, d->facing))));
  if (WANTS(sums, SIZES)) {
    const lane3 d_tilt = unit_backward(s->facing, 1.0f, d->facing);
    d->stretch =
        sub3(d->stretch, only3(mask, add3(stretch_of(instance_of(w, id), blend, d_blend),
                                          stretch_of(instance_of(w, id), s->facing, d_tilt))));
  }
  if (!wants_corners(w, id, sums)) {
    return;
  }
  triangle d_shape;
  d_shape.facing = scale3(d->facing, lane_signed(1.0f, dot3(shape->facing, s->facing)));
  for (int k = 0; k < 3; k++) {
    const lanef size = lane_sqrt(dot3(corners->normal[k], corners->normal[k]));
    d_shape.corners.point[k] =
        step3(d->corners.point[k], add3(d->point, d->own), corners->weight[k]);
    d_shape.corners.normal[k] = step3(d->corners.normal[k], d_blend, corners->weight[k] * size);
  }
  push_corners(w, id, shape, part, &d_shape, mask, sums);
}

INLINE void material_backward(const world* w, const sight* look, uint id, const surface_gradient* d,
                              lanem mask, const tally* sums) {
  const uint first = geom_sums(sums, id);
  lane3 d_rgb = only3(mask, d->color.rgb);
  if (is_mirror_image(look)) {
    tally1(sums, geom_sums(sums, look->view->mirror) + GEOM_REFLECTANCE,
           dot3(d_rgb, read3(geom_of(w, id)->material.rgba)));
    d_rgb = scale3(d_rgb, geom_of(w, look->view->mirror)->material.reflectance);
  }
  const bool is_faint = is_seen_from_behind(instance_of(w, id), load3(look->camera->origin));
  tally3(sums, first + GEOM_RGBA, d_rgb);
  tally1(sums, first + GEOM_RGBA + 3, only(mask, d->color.alpha) * (is_faint ? 0.3f : 1.0f));
  tally1(sums, first + GEOM_EMISSION, only(mask, d->emission));
  tally1(sums, first + GEOM_SPECULAR, only(mask, d->specular));
  tally1(sums, first + GEOM_SHININESS, only(mask, d->exponent) * 128.0f);
}

INLINE void pose_backward(const world* w, uint id, const surface* s, lane3 point,
                          const surface_gradient* d, lanem mask, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
  lane3 force = d->point, torque = d->turn, stretch = d->stretch;
  for (int k = 0; k < s->corner_count; k++) {
    if (WANTS(sums, SIZES)) {
      const lane3 normal = s->corners.normal[k];
      stretch = add3(
          stretch,
          sub3(stretch_of(instance, sub3(s->corners.point[k], point), d->corners.point[k]),
               stretch_of(instance, normal, unit_backward(normal, 1.0f, d->corners.normal[k]))));
    }
    force = add3(force, d->corners.point[k]);
    torque = add3(torque, add3(cross3(sub3(s->corners.point[k], point), d->corners.point[k]),
                               cross3(s->corners.normal[k], d->corners.normal[k])));
  }
  push_instance(w, id, point, force, torque, &stretch, mask, sums);
}

// Hands on all of *d in the `active` lanes, whose surface is *s. Returns the picture's slope there,
// weighted by the loss's gradient.
STAGE pull surface_backward(const world* w, const sight* look, const surface* s, const hit* found,
                            lanem active, surface_gradient* restrict d, const tally* sums) {
  const lane3 point = ray_point(look->rays.center, found->t);
  corners_backward(s, active, d);
  FOR_DISTINCT(id, mask, active ? found->instance : (lanei)-1) {
    const bool has_triangles = is_mesh(instance_of(w, id));
    const bool has_lookup =
        is_textured(w, id) &&
        lane_any(mask & ((d->u != 0.0f) | (d->v != 0.0f) | (d->step_square != 0.0f)));
    const bool needs_triangle = has_triangles && (has_lookup || wants_corners(w, id, sums) ||
                                                  lane_any(mask & is_nonzero3(d->normal)));
    const lanei part = mask ? found->part : (lanei)0;
    triangle shape;
    if (needs_triangle) {
      find_triangle(w, id, &point, part, &shape);
    }
    if (has_lookup && has_noise(w, id)) {
      noise_backward(w, look, id, s, found->t, mask, d, sums);
    } else if (has_lookup) {
      lookup_backward(w, look, id, s, found, &shape.stored, mask, d, sums);
    }
    if (needs_triangle) {
      mesh_backward(w, id, s, &shape, part, mask, d, sums);
    } else if (!has_triangles &&
               (WANTS(sums, POSES) || instance_of(w, id)->shape != MJCL_SHAPE_PLANE)) {
      solid_backward(w, look, id, s, found, mask, d);
    }
    if (WANTS(sums, MATERIALS)) {
      material_backward(w, look, id, d, mask, sums);
    }
    if (WANTS(sums, POSES)) {
      pose_backward(w, id, s, point, d, mask, sums);
    }
  }

  wrench* total = frustum_sums(sums, look);
  total->force = add3(total->force, only3(active, d->eye));
  total->torque = add3(total->torque, only3(active, d->frustum_turn));
  total = sums->camera->on_frustum;
  total->torque = add3(total->torque, only3(active, d->camera_turn));
  const lane3 slide = add3(add3(d->slide, d->own), d->point);
  return (pull){{only(active, dot3(slide, surface_step(look, 0, found->t, s->facing))),
                 only(active, dot3(slide, surface_step(look, 1, found->t, s->facing)))}};
}
