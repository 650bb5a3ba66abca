// Runs the vertex stage, and makes each instance a world-space mesh of the results, as a skin is.
// Its tree is refitted, so that shadows and lenses see what the rasteriser does.

// Before anything moves: a mesh's own triangles, or those of a primitive of size 1.
INLINE global const mjcl_mesh_header* source_mesh(const world* w,
                                                  global const mjcl_instance* original) {
  return is_mesh(original)
             ? mesh_of(w, original)
             : (global const mjcl_mesh_header*)(w->mesh_pool +
                                                SHADING(w)->primitives[original->shape]);
}

// A primitive's corner has its reach (mjcl_anchor) as u, and its part (span) as v.
INLINE float3 sized_position(const world* w, global const mjcl_instance* original, float4 corner) {
  const float3 size = load3(original->size);
  if (original->shape == MJCL_SHAPE_CAPSULE) {
    return corner.xyz * size.x + (float3)(0.0f, 0.0f, corner.w * (size.z - size.x));
  }
  // An infinite plane ends beyond the far plane, and its cells grow outwards.
  const float3 square = corner.xyz * corner.xyz;
  return corner.xyz * (size == MJCL_HUGE ? square * square * 2.0f * frustum_of(w, 0)->far_m : size);
}

INLINE shader_vertex vertex_at(const world* w, uint id, global const mjcl_instance* original,
                               uint corner) {
  global const mjcl_geom* geom = geom_of(w, id);
  global const mjcl_mesh_header* mesh = source_mesh(w, original);
  const float4 position = MESH_TABLE(mesh, const float4, positions)[corner];
  const float4 normal = MESH_TABLE(mesh, const float4, normals)[corner];
  const bool is_stretched =
      original->shape != MJCL_SHAPE_CAPSULE && original->shape != MJCL_SHAPE_PLANE;
  const float3 own_normal = is_stretched ? normal.xyz * load3(original->inverse_size) : normal.xyz;
  shader_vertex vertex = {.normal = unit_or(turned_to_world(original, own_normal), 0.0f),
                          .object_position = sized_position(w, original, position),
                          .color = load3(geom->material.rgba),
                          .object_id = geom->object_id,
                          .object_type = geom->object_type};
  vertex.position = load3(original->pos) + turned_to_world(original, vertex.object_position);
#if SHADER_READS_UV
  const lane3 point = spread3(vertex.object_position);
  const chart stored = {position.w, normal.w};
  const chart c = map_chart(original, &geom->material, &point, (int)normal.w, &stored);
  vertex.uv = (float2)(FLOAT_OF(c.u, 0), FLOAT_OF(c.v, 0));
#endif
  return vertex;
}

INLINE shader_corner corner_of(const shader_scene* scene, const shader_vertex* vertex) {
  shader_corner corner = {0};
#if SHADER_MOVES
  corner.position = vertex->position;
  corner.normal = vertex->normal;
#endif
  run_vertex(STAGE_ARGUMENTS(scene), vertex, &corner);
  return corner;
}

INLINE bool needs_rebuilding(const world* w, uint id) {
  global const mjcl_instance* instance = instance_of(w, id);
  // A field has no vertices, and a mesh whose own do not move is drawn as it is.
  const bool is_kept = is_filled(w, id) || (!SHADER_MOVES && is_mesh(instance));
  return SHADER_REBUILDS && instance->shape != MJCL_SHAPE_NONE && !is_kept;
}

// A position that is not finite is hidden by collapsing its triangle.
INLINE void rebuild_triangle(const shader_scene* scene, uint id, uint triangle,
                             global mjcl_mesh_header* copy) {
  global const mjcl_instance* original = instance_of(scene->w, id);
  global const mjcl_mesh_header* mesh = source_mesh(scene->w, original);
  global float4* block = (global float4*)copy;
  bool is_sane = true;
  for (uint at = 3 * triangle; at < 3 * triangle + 3; at++) {
    const shader_vertex vertex = vertex_at(scene->w, id, original, at);
#if SHADER_MOVES
    const shader_corner moved = corner_of(scene, &vertex);
#else
    const shader_vertex moved = vertex;
#endif
    is_sane &= inner(moved.position, moved.position) < 1e20f;
    const float v = MESH_TABLE(mesh, const float4, normals)[at].w;
    block[mesh->positions_at + at] =
        (float4)(moved.position, MESH_TABLE(mesh, const float4, positions)[at].w);
    block[mesh->normals_at + at] = (float4)(moved.normal, v);
    block[mesh->skin_at + at] = (float4)(vertex.object_position, is_mesh(original) ? 0.0f : v);
  }
  for (uint at = 3 * triangle; !is_sane && at < 3 * triangle + 3; at++) {
    block[mesh->positions_at + at] = (float4)(load3(original->pos), 0.0f);
  }
}

INLINE global mjcl_mesh_header* rebuilt_mesh(const world* w, uint id) {
  return (global mjcl_mesh_header*)(SCRATCH(w, float4, skinned) +
                                    SHADER_INPUT(w, mjcl_rebuilt_place, places)[id].at);
}

#if SHADER_REBUILDS
// Where only the rasteriser looks, bounds will do. A group of many items refits the tree anyway,
// since that is how they find the bounds together.
#define NEEDS_TREE                                                               \
  (!SHADER_RASTERISES || SHADER_CASTS_RAYS || LANE_COUNT == 1 || USES(LENSES) || \
   USES(WIREFRAME) || USES(GRADIENT) || USES(SDF))

INLINE void bound_mesh(global const mjcl_mesh_header* mesh, global mjcl_mesh_header* copy) {
  global const float4* corners = (global const float4*)copy + mesh->positions_at;
  box all = empty_box();
  for (uint i = 0; i < 3 * mesh->triangle_count; i++) {
    all = box_with(all, corners[i].xyz, corners[i].xyz);
  }
  copy_header(mesh, all, copy);
}

// A work group for each (instance, environment).
kernel void rebuild_meshes(WORLD_PARAMETERS) {
  const world w = WORLD(get_global_id(1));
  const uint id = get_group_id(0);
  if (!needs_rebuilding(&w, id)) {
    return;
  }
  const shader_scene scene = open_scene(&w, view_of(&w, 0));
  global const mjcl_mesh_header* mesh = source_mesh(&w, instance_of(&w, id));
  FOR_SHARE(triangle, 0, mesh->triangle_count) {
    rebuild_triangle(&scene, id, triangle, rebuilt_mesh(&w, id));
  }
  if (NEEDS_TREE) {
    refit_tree(mesh, rebuilt_mesh(&w, id));
  } else {
    bound_mesh(mesh, rebuilt_mesh(&w, id));
  }
}
#endif

// Over instances x environments, after rebuild_meshes.
kernel void prepare_instances(WORLD_PARAMETERS) {
  const world w = WORLD(get_global_id(1));
  const uint id = get_global_id(0);
  if (id >= instance_count(&w)) {
    return;
  }
  global mjcl_instance* instance = instance_of(&w, id);
  if (needs_rebuilding(&w, id)) {
    SHADER_SCRATCH(&w, mjcl_instance, originals)[id] = *instance;
    *instance = (mjcl_instance){
        .axes = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}},
        .size = {1.0f, 1.0f, 1.0f},
        .inverse_size = {1.0f, 1.0f, 1.0f},
        .shape = MJCL_SHAPE_MESH,
        .flags = instance->flags | MJCL_INSTANCE_SKINNED | MJCL_INSTANCE_VARIES | INSTANCE_REBUILT,
        .mesh_at = SHADER_INPUT(&w, mjcl_rebuilt_place, places)[id].at};
  }
  // A chooser of the caller's own is offered back faces too.
  instance->flags |= SHADER_HAS_PRIMITIVE_CHOOSER ? MJCL_GEOM_TWO_SIDED : 0;
}
