// Hands forces on a surface to its instance, to a mesh's vertices, or to the bodies of a skin.

INLINE bool is_skin(global const mjcl_instance* instance) {
  return is_mesh(instance) && instance->flags & MJCL_INSTANCE_SKINNED;
}

INLINE bool wants_motion(const tally* sums) {
#if USES(SHADER) && SHADER_MOVES
  return !sums->is_muted;  // a vertex stage may move them by anything
#else
  return WANTS(sums, POSES) || WANTS(sums, VERTICES);
#endif
}

INLINE bool wants_corners(const world* w, uint id, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
#if USES(SHADER)
  if (is_rebuilt(instance)) {
    return wants_motion(sums);
  }
#endif
  return is_skin(instance) ? WANTS(sums, POSES)
                           : is_mesh(instance) && mesh_sums(sums, geom_of(w, id)->mesh);
}

// The gradient by the logarithm of an instance's size, for a vector that grows with it.
INLINE lane3 stretch_of(global const mjcl_instance* instance, lane3 v, lane3 d_v) {
  return mul3(into_axes(instance->axes, v), into_axes(instance->axes, d_v));
}

// `stretch` is added to that of a force at `point`.
STAGE void push_size(const world* w, uint id, const lane3* point, const lane3* force,
                     const lane3* stretch, lanem mask, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lane3 own = into_axes(instance->axes, sub3(*point, read3(instance->pos)));
  const lane3 own_force = into_axes(instance->axes, *force);
  lane3 d_log = add3(mul3(own, own_force), *stretch);
  if (instance->shape == MJCL_SHAPE_CAPSULE) {
    // Its domes stay round.
    const lanef along = lane_clamp(own.z, -instance->size[2], instance->size[2]) * own_force.z;
    d_log = make3(dot3(own, own_force) - along, 0.0f, along);
  }
  const float3 size = load3(instance->size);
  const float3 inverse =
      size > 0.0f && size < MJCL_HUGE ? load3(instance->inverse_size) : (float3)0.0f;
  tally3(sums, geom_sums(sums, id) + GEOM_SIZE, only3(mask, mul3(d_log, spread3(inverse))));
}

// `torque` is about `point`. Without `stretch`, the size plays no part.
INLINE void push_instance(const world* w, uint id, lane3 point, lane3 force, lane3 torque,
                          const lane3* stretch, lanem mask, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
  if (WANTS(sums, POSES) && !is_skin(instance)) {
    torque = add3(torque, cross3(sub3(point, read3(instance->pos)), force));
    tally_wrench(sums, geom_sums(sums, id), (wrench){only3(mask, force), only3(mask, torque)});
    if (WANTS(sums, SIZES) && stretch) {
      push_size(w, id, &point, &force, stretch, mask, sums);
    }
  }
}

static void push_skin_position(const world* w, global const mjcl_mesh_header* mesh, uint vertex,
                               float3 force, const tally* sums) {
  global const uint* first = MESH_TABLE(mesh, const uint, first_influence);
  for (uint i = first[vertex]; i < first[vertex + 1]; i++) {
    global const mjcl_influence* influence = MESH_TABLE(mesh, const mjcl_influence, influences) + i;
    const float3 arm = quat_rotate(body_pose(w, influence->body).quat, load3(influence->pos));
    const uint body = sums->ledger->first_body + influence->body * BODY_SUMS;
    add_to_sums3(sums, body + SUM_FORCE, influence->weight * force);
    add_to_sums3(sums, body + SUM_TORQUE, influence->weight * outer(arm, force));
  }
}

INLINE float3 direction_backward(float3 v, float3 d_unit) {
  const float size = magnitude(v);
  return size > 1e-18f ? (d_unit - v * (inner(v, d_unit) / (size * size))) / size : (float3)0.0f;
}

// The reverse of skinned_position and skinned_normal.
static void push_skin_vertex(const world* w, global const mjcl_mesh_header* mesh,
                             global const float4* positions, uint vertex, float3 force,
                             float3 d_normal, const tally* sums) {
  global const uint* first = MESH_TABLE(mesh, const uint, first_wedge);
  global const uint2* wedges = MESH_TABLE(mesh, const uint2, wedges);
  d_normal += mesh->inflate_m * force;
  float3 sum = 0.0f;
  for (int pass = 0; pass < 2 && inner(d_normal, d_normal) > 0.0f; pass++) {
    for (uint i = first[vertex]; i < first[vertex + 1]; i++) {
      const float3 a = positions[wedges[i].x].xyz - positions[vertex].xyz;
      const float3 b = positions[wedges[i].y].xyz - positions[vertex].xyz;
      const float3 area = outer(a, b);
      if (pass == 0) {
        sum += mesh->ignore_area ? unit_or(area, 0.0f) : area;
        continue;
      }
      const float3 d_sum = direction_backward(sum, d_normal);
      const float3 d_area = mesh->ignore_area ? direction_backward(area, d_sum) : d_sum;
      push_skin_position(w, mesh, wedges[i].x, outer(b, d_area), sums);
      push_skin_position(w, mesh, wedges[i].y, outer(d_area, a), sums);
      force -= outer(b - a, d_area);
    }
  }
  push_skin_position(w, mesh, vertex, force, sums);
}

// A triangle of a mesh, in the world's axes. Its normals are not of unit length.
typedef struct {
  facet corners;  // the points are from the instance's origin
  lane3 facing;
  chart stored;  // in the instance's frame
} triangle;

STAGE void find_triangle(const world* w, uint id, const lane3* point, lanei part,
                         triangle* restrict out) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lane3 own = into_axes(instance->axes, sub3(*point, read3(instance->pos)));
  out->facing =
      from_axes(instance->axes, read_triangle(w, instance, own, part, &out->corners, &out->stored));
#pragma unroll
  for (int k = 0; k < 3; k++) {
    out->corners.point[k] = from_axes(instance->axes, out->corners.point[k]);
    out->corners.normal[k] = from_axes(instance->axes, out->corners.normal[k]);
  }
}

INLINE void add_facing_forces(const triangle* shape, triangle* d) {
  const lane3* points = shape->corners.point;
  const lane3 area = cross3(sub3(points[1], points[0]), sub3(points[2], points[0]));
  const lane3 d_area = unit_backward(shape->facing, inverse_root(dot3(area, area)), d->facing);
  for (int k = 0; k < 3; k++) {
    const lane3 opposite = sub3(points[(k + 1) % 3], points[(k + 2) % 3]);
    d->corners.point[k] = add3(d->corners.point[k], cross3(opposite, d_area));
  }
}

// *d holds the gradient by the triangle's corners, by their unit normals and by its facing.
STAGE void push_mesh_corners(const world* w, uint id, const triangle* shape, lanei part,
                             triangle* d, lanem mask, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
  const uint mesh_id = geom_of(w, id)->mesh;
  global const mjcl_mesh_header* mesh =
      (global const mjcl_mesh_header*)(w->mesh_pool +
                                       INPUT(w, mjcl_mesh_place, meshes)[mesh_id].at);
  lanei vertices[4];  // and then which corners take the triangle's own normal
  lane_load4(MESH_TABLE(mesh, const uint2, corners), 2 * part, vertices);
  for (int k = 0; k < 3; k++) {
    const lanem is_flat = (vertices[3] & (1 << k)) != 0;
    d->facing = add3(d->facing, only3(is_flat, d->corners.normal[k]));
    d->corners.normal[k] = only3(!is_flat, d->corners.normal[k]);
  }
  add_facing_forces(shape, d);
  for (int k = 0; k < 3; k++) {
    const lane3 force = d->corners.point[k];
    const lane3 own = mul3(into_axes(instance->axes, force), read3(instance->size));
    FOR_LANES(lane, mask) {
      const uint vertex = lanei_at(vertices[k], lane);
      if (is_skin(instance)) {
        push_skin_vertex(w, mesh, (global const float4*)mesh_of(w, instance) + mesh->skin_at,
                         vertex, lane3_at(force, lane), lane3_at(d->corners.normal[k], lane), sums);
      } else {
        add_to_sums3(sums, mesh_sums(sums, mesh_id) + 3 * vertex, lane3_at(own, lane));
      }
    }
  }
}

#if USES(SHADER)
#include "shader/vertex_backward.cl"
#endif

INLINE void push_corners(const world* w, uint id, const triangle* shape, lanei part, triangle* d,
                         lanem mask, const tally* sums) {
#if USES(SHADER)
  if (is_rebuilt(instance_of(w, id))) {
    push_rebuilt(w, id, shape, part, d, mask, sums);
    return;
  }
#endif
  push_mesh_corners(w, id, shape, part, d, mask, sums);
}

// Applies a force to the point of a surface that each `active` lane has hit.
STAGE void push_surface(const world* w, const hit* found, const lane3* point, const lane3* force,
                        lanem active, const tally* sums) {
  FOR_DISTINCT(id, mask, (active & is_nonzero3(*force)) ? found->instance : (lanei)-1) {
    const lane3 zero = grey3(0.0f);
    push_instance(w, id, *point, *force, zero, &zero, mask, sums);
    if (wants_corners(w, id, sums)) {
      const lanei part = mask ? found->part : (lanei)0;
      triangle shape, d = {0};
      find_triangle(w, id, point, part, &shape);
      for (int k = 0; k < 3; k++) {
        d.corners.point[k] = scale3(*force, shape.corners.weight[k]);
      }
      push_corners(w, id, &shape, part, &d, mask, sums);
    }
  }
}

// Likewise for a pull on r(found->t).
INLINE void pull_surface(const world* w, const sight* look, const ray* r, const hit* found, pull p,
                         lanem active, const tally* sums) {
  if (wants_motion(sums)) {
    const lane3 point = ray_point(*r, found->t), force = force_of_pull(look, r->dir, found->t, p);
    push_surface(w, found, &point, &force, active, sums);
  }
}
