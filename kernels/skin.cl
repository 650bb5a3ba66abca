// Gives each environment its own world-space copy of the meshes that follow several bodies, and
// refits their trees. The items of a work group share the work on one mesh.

// NOLINTBEGIN(bugprone-macro-parentheses): it declares `i`
#define FOR_SHARE(i, first, end) \
  for (uint i = (first) + get_local_id(0); i < (end); i += get_local_size(0))
// NOLINTEND(bugprone-macro-parentheses)

static float3 skinned_position(const world* w, global const mjcl_mesh_header* mesh, uint vertex) {
  global const uint* first = MESH_TABLE(mesh, const uint, first_influence);
  global const mjcl_influence* influences = MESH_TABLE(mesh, const mjcl_influence, influences);
  float3 sum = 0.0f;
  for (uint i = first[vertex]; i < first[vertex + 1]; i++) {
    global const mjcl_influence* influence = influences + i;
    sum += influence->weight * pose_point(body_pose(w, influence->body), load3(influence->pos));
  }
  return sum;
}

static float3 skinned_normal(global const mjcl_mesh_header* mesh, global const float4* positions,
                             uint vertex) {
  global const uint* first = MESH_TABLE(mesh, const uint, first_wedge);
  global const uint2* wedges = MESH_TABLE(mesh, const uint2, wedges);
  const float3 center = positions[vertex].xyz;
  float3 sum = 0.0f;
  for (uint i = first[vertex]; i < first[vertex + 1]; i++) {
    const float3 area =
        outer(positions[wedges[i].x].xyz - center, positions[wedges[i].y].xyz - center);
    sum += mesh->ignore_area ? unit_or(area, 0.0f) : area;
  }
  return unit_or(sum, (float3)(0.0f, 0.0f, 1.0f));
}

static void write_triangle(global const mjcl_mesh_header* mesh, global mjcl_mesh_header* copy,
                           global const float4* positions, global const float4* normals,
                           uint triangle) {
  global const uint* corners = MESH_TABLE(mesh, const uint, corners) + 4 * triangle;
  float3 points[3];
  for (int k = 0; k < 3; k++) {
    points[k] = positions[corners[k]].xyz + mesh->inflate_m * normals[corners[k]].xyz;
  }
  const bool is_flat = corners[3] != 0;
  const float3 own =
      is_flat ? unit_or(outer(points[1] - points[0], points[2] - points[0]), 0.0f) : (float3)0.0f;
  for (int k = 0; k < 3; k++) {
    const uint at = 3 * triangle + k;
    const float u = MESH_TABLE(mesh, const float4, positions)[at].w;
    const float v = MESH_TABLE(mesh, const float4, normals)[at].w;
    ((global float4*)copy)[mesh->positions_at + at] = (float4)(points[k], u);
    ((global float4*)copy)[mesh->normals_at + at] =
        (float4)(is_flat ? own : normals[corners[k]].xyz, v);
  }
}

typedef struct {
  float3 low, high;
} box;

INLINE box empty_box(void) { return (box){(float3)MJCL_HUGE, (float3)-MJCL_HUGE}; }

INLINE box box_with(box a, float3 low, float3 high) {
  return (box){LESSER(low, a.low), GREATER(high, a.high)};
}

static box node_box(global const mjcl_node* node) {
  box all = empty_box();
  for (int slot = 0; slot < MJCL_NODE_WIDTH; slot++) {
    all = box_with(all, load3(node->box[slot]), load3(node->box[slot] + 3));
  }
  return all;
}

static box leaf_box(global const float4* corners, uint leaf) {
  const uint first = (leaf & ~MJCL_LEAF) >> MJCL_LEAF_COUNT_BITS;
  const uint count = leaf & ((1 << MJCL_LEAF_COUNT_BITS) - 1);
  box all = empty_box();
  for (uint i = 3 * first; i < 3 * (first + count); i++) {
    const float3 point = corners[i].xyz;
    // Covers the rounding of the slab test, which grows with the coordinates.
    const float3 margin = 1e-6f * (GREATER(point, -point) + 1.0f);
    all = box_with(all, point - margin, point + margin);
  }
  return all;
}

static void refit_node(global const mjcl_mesh_header* mesh, global mjcl_mesh_header* copy,
                       uint id) {
  global mjcl_node* nodes = (global mjcl_node*)(copy + 1);
  nodes[id] = ((global const mjcl_node*)(mesh + 1))[id];
  for (int slot = 0; slot < MJCL_NODE_WIDTH; slot++) {
    const uint child = nodes[id].child[slot];
    const box fitted = child & MJCL_LEAF
                           ? leaf_box((global const float4*)copy + mesh->positions_at, child)
                           : node_box(nodes + child);
    store3(nodes[id].box[slot], fitted.low);
    store3(nodes[id].box[slot] + 3, fitted.high);
  }
}

INLINE void copy_header(global const mjcl_mesh_header* mesh, box all,
                        global mjcl_mesh_header* copy) {
  *copy = *mesh;
  store3(copy->center, 0.5f * (all.low + all.high));
  store3(copy->half_size, 0.5001f * (all.high - all.low));
}

// Gives `copy` the tree of `mesh`, fitted to its own triangles. The whole work group calls it.
INLINE void refit_tree(global const mjcl_mesh_header* mesh, global mjcl_mesh_header* copy) {
  for (uint level = mesh->level_count; level > 0; level--) {
    barrier(CLK_GLOBAL_MEM_FENCE);
    FOR_SHARE(node, level > 1 ? mesh->level_end[level - 2] : 0, mesh->level_end[level - 1]) {
      refit_node(mesh, copy, node);
    }
  }
  // The item that fitted the root.
  if (get_local_id(0) == 0) {
    copy_header(mesh, node_box((global const mjcl_node*)(copy + 1)), copy);
  }
}

// A work group for each (skin, environment).
kernel void skin(WORLD_PARAMETERS) {
  const world w = WORLD(get_global_id(1));
  const uint mesh_id = INPUT(&w, uint, skins)[get_group_id(0)];
  const mjcl_mesh_place place = INPUT(&w, mjcl_mesh_place, meshes)[mesh_id];
  global const mjcl_mesh_header* mesh = (global const mjcl_mesh_header*)(mesh_pool + place.at);
  global float4* block = SCRATCH(&w, float4, skinned) + place.skinned_at;
  global mjcl_mesh_header* copy = (global mjcl_mesh_header*)block;
  global float4* positions = block + mesh->skin_at;
  global float4* normals = positions + mesh->vertex_count;

  FOR_SHARE(vertex, 0, mesh->vertex_count) {
    positions[vertex] = (float4)(skinned_position(&w, mesh, vertex), 0.0f);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  FOR_SHARE(vertex, 0, mesh->vertex_count) {
    normals[vertex] = (float4)(skinned_normal(mesh, positions, vertex), 0.0f);
  }
  barrier(CLK_GLOBAL_MEM_FENCE);
  FOR_SHARE(triangle, 0, mesh->triangle_count) {
    write_triangle(mesh, copy, positions, normals, triangle);
  }
  refit_tree(mesh, copy);
}
