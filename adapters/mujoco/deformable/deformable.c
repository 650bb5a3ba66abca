#include <stdlib.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

void mjcl_deformables_free(mjcl_deformables* deformables) {
  free(deformables->meshes.items);
  mjcl_binding_free(&deformables->flex_binding);
  free(deformables->flex_rest_pose.items);
  free(deformables->flex_materials.items);
}

mjcl_status mjcl_add_pull(mjcl_pulls* pulls, int64_t vertex, int64_t body, double weight,
                          mjcl_vec point_body, mjcl_error* error) {
  mjcl_pull* pull = MJCL_LIST_ADD(pulls);
  if (!pull) {
    return MJCL_NO_MEMORY("the weights of a skin or flex");
  }
  *pull = (mjcl_pull){(uint32_t)vertex, {.body = (uint32_t)body, .weight = (float)weight}};
  mjcl_store(point_body, pull->influence.pos);
  return MJCL_OK;
}

mjcl_status mjcl_bind(mjcl_binding* binding, const mjcl_pulls* pulls, size_t vertex_count,
                      mjcl_error* error) {
  binding->first.count = 0;
  if (!MJCL_LIST_RESIZE(&binding->first, vertex_count + 1) ||
      !MJCL_LIST_RESIZE(&binding->influences, pulls->count)) {
    return MJCL_NO_MEMORY("the weights of a skin or flex");
  }
  // A counting sort: each entry starts as its vertex's end, and comes down to its start.
  uint32_t* first = binding->first.items;
  for (size_t i = 0; i < pulls->count; i++) {
    MJCL_REQUIRE(pulls->items[i].vertex < vertex_count,
                 "a skin or flex has a weight for vertex %u, of %zu", pulls->items[i].vertex,
                 vertex_count);
    first[pulls->items[i].vertex]++;
  }
  for (size_t vertex = 0; vertex < vertex_count; vertex++) {
    first[vertex + 1] += first[vertex];
  }
  for (size_t i = pulls->count; i-- > 0;) {
    binding->influences.items[--first[pulls->items[i].vertex]] = pulls->items[i].influence;
  }
  return MJCL_OK;
}

void mjcl_binding_free(mjcl_binding* binding) {
  free(binding->first.items);
  free(binding->influences.items);
}

mjcl_vec mjcl_bound_vertex(const mjcl_binding* binding, const mjcl_poses* poses, int64_t vertex) {
  mjcl_vec sum = {0};
  if (vertex < 0 || (size_t)vertex + 1 >= binding->first.count) {
    return sum;
  }
  for (uint32_t i = binding->first.items[vertex]; i < binding->first.items[vertex + 1]; i++) {
    const mjcl_influence* influence = &binding->influences.items[i];
    const mjcl_vec point_body = {influence->pos[0], influence->pos[1], influence->pos[2]};
    sum = mjcl_along(sum, mjcl_pose_point(mjcl_body_pose(poses, influence->body), point_body),
                     influence->weight);
  }
  return sum;
}

static mjcl_bound_mesh* noted_mesh(const mjcl_mujoco* adapter, const mjcl_bound_mesh* mesh) {
  for (size_t i = 0; i < adapter->deformables.meshes.count; i++) {
    mjcl_bound_mesh* noted = &adapter->deformables.meshes.items[i];
    if (noted->object_type == mesh->object_type && noted->object_id == mesh->object_id &&
        noted->part == mesh->part) {
      return noted;
    }
  }
  return NULL;
}

bool mjcl_find_bound_mesh(const mjcl_mujoco* adapter, mjcl_bound_mesh* mesh) {
  const mjcl_bound_mesh* noted = noted_mesh(adapter, mesh);
  mesh->core_id = noted ? noted->core_id : adapter->mesh_count;
  if (!noted || noted->inflate_m != mesh->inflate_m || noted->faces_hash != mesh->faces_hash) {
    return false;
  }
  mesh->is_empty = noted->is_empty;
  return true;
}

mjcl_status mjcl_note_bound_mesh(mjcl_mujoco* adapter, const mjcl_bound_mesh* mesh,
                                 mjcl_error* error) {
  mjcl_bound_mesh* noted = noted_mesh(adapter, mesh);
  if (!noted) {
    noted = MJCL_LIST_ADD(&adapter->deformables.meshes);
    if (!noted) {
      return MJCL_NO_MEMORY("the meshes");
    }
    adapter->mesh_count++;
  }
  *noted = *mesh;
  return MJCL_OK;
}
