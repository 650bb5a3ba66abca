// Turns instances into world-space vertices and normals.
#include "anchor.h"

typedef struct {
  float3 pos, normal;
} mesh_vertex;

static mesh_vertex skin_vertex(global const mjcl_mesh_header* mesh, uint corner) {
  return (mesh_vertex){MESH_TABLE(mesh, const float4, positions)[corner].xyz,
                       MESH_TABLE(mesh, const float4, normals)[corner].xyz};
}

// In the instance's frame. The normal has any length.
static mesh_vertex sized_vertex(global const mjcl_instance* instance,
                                global const mjcl_anchor* anchor) {
  const float3 pos = load3(anchor->pos), normal = load3(anchor->normal);
  const float3 size = load3(instance->size);
  switch (instance->shape) {
    case MJCL_SHAPE_PLANE:
      return (mesh_vertex){pos * (size == MJCL_HUGE ? (float3)anchor->reach : size), normal};
    case MJCL_SHAPE_CAPSULE:
      return (mesh_vertex){pos * size.x + (float3)(0.0f, 0.0f, anchor->reach * size.z), normal};
    default:
      return (mesh_vertex){pos * size, normal * load3(instance->inverse_size)};
  }
}

INLINE float3 turned_to_world(global const mjcl_instance* instance, float3 v) {
  return v.x * load3(instance->axes[0]) + v.y * load3(instance->axes[1]) +
         v.z * load3(instance->axes[2]);
}

static mesh_vertex world_vertex(const world* w, global const mjcl_anchor* anchor) {
  global const mjcl_instance* instance = instance_of(w, anchor->instance);
  if (instance->shape == MJCL_SHAPE_NONE) {
    return (mesh_vertex){0.0f, 0.0f};
  }
  if (instance->flags & MJCL_INSTANCE_SKINNED) {
    return skin_vertex(mesh_of(w, instance), anchor->corner);
  }
  const mesh_vertex own = sized_vertex(instance, anchor);
  return (mesh_vertex){load3(instance->pos) + turned_to_world(instance, own.pos),
                       unit_or(turned_to_world(instance, own.normal), 0.0f)};
}

// Over vertices x environments. Either output may be NULL.
kernel void emit_vertices(WORLD_PARAMETERS, global const uint* vertex_count,
                          global const mjcl_anchor* anchors, global float* vertices,
                          global float* normals) {
  const uint id = get_global_id(0);
  if (id >= *vertex_count) {
    return;
  }
  const world w = WORLD(get_global_id(1));
  const mesh_vertex vertex = world_vertex(&w, anchors + id);
  const size_t at = 3 * ((size_t)w.env * *vertex_count + id);
  if (vertices) {
    store3(vertices + at, vertex.pos);
  }
  if (normals) {
    store3(normals + at, vertex.normal);
  }
}
