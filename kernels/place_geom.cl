// Puts a geom into the world, as an instance.

INLINE bool is_diverged(const world* w) { return INPUT(w, uchar, diverged)[w->env] != 0; }

INLINE pose geom_pose(const world* w, global const mjcl_geom* geom) {
  const pose body = body_pose(w, geom->body);
  return (pose){pose_point(body, load3(geom->pos)),
                quat_product(body.quat, quat_unit(load4(geom->quat)))};
}

INLINE bool body_varies(const world* w, uint body) {
  const uint row = w->env * w->job->body_count + body;
  global const uint* pos = INPUT(w, uint, body_pos);
  global const uint* quat = INPUT(w, uint, body_quat);
  uint difference = quat[4 * row + 3] ^ quat[4 * body + 3];
  for (int i = 0; i < 3; i++) {
    difference |= (pos[3 * row + i] ^ pos[3 * body + i]) | (quat[4 * row + i] ^ quat[4 * body + i]);
  }
  return difference != 0;
}

INLINE float3 half_sizes(global const mjcl_geom* geom) {
  const float3 size = load3(geom->size);
  switch (geom->shape) {
    case MJCL_SHAPE_PLANE:
      return (float3)(size.xy > 0.0f ? size.xy : (float2)MJCL_HUGE, 0.0f);
    case MJCL_SHAPE_SPHERE:
      return size.xxx;
    case MJCL_SHAPE_CAPSULE:
      return size.xxz;
    case MJCL_SHAPE_MESH:
      return size > 0.0f ? size : (float3)1.0f;
    default:
      return size;
  }
}

static void place_geom(const world* w, uint id) {
  global const mjcl_geom* geom = geom_of(w, id);
  global mjcl_instance* instance = instance_of(w, id);
  instance->shape = is_diverged(w) ? MJCL_SHAPE_NONE : geom->shape;
  if (instance->shape == MJCL_SHAPE_NONE) {
    return;
  }

  pose frame = geom_pose(w, geom);
  float3 size = half_sizes(geom);
  uint flags = geom->flags | (USES(SDF) ? mark_instance(w, id) : 0);
  if (geom->material.rgba[3] < MJCL_OPAQUE_ALPHA) {
    flags |= MJCL_INSTANCE_SEE_THROUGH;
  }
  if (id >= w->job->geom_count || body_varies(w, geom->body) ||
      row_varies(w, w->job->own_geoms, id * sizeof *geom, sizeof *geom)) {
    flags |= MJCL_INSTANCE_VARIES;
  }
  if (is_mesh(instance)) {
    const mjcl_mesh_place place = INPUT(w, mjcl_mesh_place, meshes)[geom->mesh];
    instance->mesh_at = place.is_skinned ? place.skinned_at : place.at;
    if (place.is_skinned) {
      flags |= MJCL_INSTANCE_SKINNED | MJCL_INSTANCE_VARIES;
      frame = (pose){(float3)0.0f, (float4)(1.0f, 0.0f, 0.0f, 0.0f)};
      size = 1.0f;
    }
  }

  float3 axes[3];
  quat_axes(frame.quat, axes);
  for (int axis = 0; axis < 3; axis++) {
    store3(instance->axes[axis], axes[axis]);
  }
  store3(instance->pos, frame.pos);
  store3(instance->size, size);
  store3(instance->inverse_size, 1.0f / GREATER(size, (float3)1e-9f));
  instance->flags = flags;
}
