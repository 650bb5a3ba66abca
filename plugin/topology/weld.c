// Finds shared vertices among the separate triangles that the kernels keep a mesh as.
#include <stdlib.h>

#include "topology/surface.h"

// Corners at one point stay apart if their normals have a cosine below this: 37 degrees.
#define SHARP_COSINE 0.8f

typedef struct {
  float pos[3];
  uint32_t corner;
} located_corner;

static const void* table(const mjcl_mesh_header* mesh, uint32_t at) {
  return (const float(*)[4])mesh + at;
}

static int compare_points(const float a[3], const float b[3]) {
  for (int axis = 0; axis < 3; axis++) {
    if (a[axis] != b[axis]) {
      return a[axis] < b[axis] ? -1 : 1;
    }
  }
  return 0;
}

// No two are equal, so that every qsort gives the same order.
static int compare_corners(const void* left, const void* right) {
  const located_corner *a = left, *b = right;
  const int order = compare_points(a->pos, b->pos);
  return order ? order : (a->corner > b->corner) - (a->corner < b->corner);
}

static float dot(const float a[3], const float b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Either may have any length. That of a triangle without area is zero, and agrees with all.
static bool do_normals_agree(const float a[3], const float b[3]) {
  const float product = dot(a, b);
  return product >= 0 && product * product >= SHARP_COSINE * SHARP_COSINE * dot(a, a) * dot(b, b);
}

// Corners must come sorted, so that the vertices at their point are the last ones.
static bool join_vertex(mjcl_surface* surface, const located_corner* corner,
                        const float normal[3]) {
  mjcl_anchor* anchor = NULL;
  for (size_t i = surface->anchors.count; i > 0 && !anchor; i--) {
    mjcl_anchor* known = &surface->anchors.items[i - 1];
    if (compare_points(known->pos, corner->pos) != 0) {
      break;
    }
    anchor = do_normals_agree(known->normal, normal) ? known : NULL;
  }
  anchor = anchor ? anchor : MJCL_LIST_ADD(&surface->anchors);
  if (!anchor) {
    return false;
  }
  for (int axis = 0; axis < 3; axis++) {
    anchor->pos[axis] = corner->pos[axis];
    anchor->normal[axis] += normal[axis];
  }
  surface->corners.items[corner->corner] = (uint32_t)(anchor - surface->anchors.items);
  return true;
}

static bool weld_rigid(mjcl_surface* surface, const mjcl_mesh_header* mesh) {
  const float* positions = table(mesh, mesh->positions_at);
  const float* normals = table(mesh, mesh->normals_at);
  const size_t count = surface->corners.count;
  located_corner* sorted = calloc(count, sizeof *sorted);
  if (!sorted) {
    return false;
  }
  for (size_t i = 0; i < count; i++) {
    const float* pos = positions + 4 * i;
    sorted[i] = (located_corner){{pos[0], pos[1], pos[2]}, (uint32_t)i};
  }
  qsort(sorted, count, sizeof *sorted, compare_corners);
  bool is_joined = true;
  for (size_t i = 0; i < count && is_joined; i++) {
    is_joined = join_vertex(surface, &sorted[i], normals + 4 * (size_t)sorted[i].corner);
  }
  free(sorted);
  return is_joined;
}

// The skin's own vertices come first, in their order. A corner of a flat face shares with none.
static size_t skin_key(const mjcl_mesh_header* mesh, size_t corner) {
  const uint32_t* face = (const uint32_t*)table(mesh, mesh->corners_at) + 4 * (corner / 3);
  const bool is_flat = face[3] != 0;
  return is_flat ? mesh->vertex_count + corner : face[corner % 3];
}

static bool weld_skin(mjcl_surface* surface, const mjcl_mesh_header* mesh) {
  const size_t corner_count = surface->corners.count;
  const size_t key_count = mesh->vertex_count + corner_count;
  struct {
    bool is_used;
    uint32_t corner, vertex;
  }* keys = calloc(key_count, sizeof *keys);
  bool is_joined = keys != NULL;
  for (size_t corner = 0; corner < corner_count && is_joined; corner++) {
    keys[skin_key(mesh, corner)].is_used = true;
    keys[skin_key(mesh, corner)].corner = (uint32_t)corner;
  }
  for (size_t key = 0; key < key_count && is_joined; key++) {
    keys[key].vertex = (uint32_t)surface->anchors.count;
    is_joined = !keys[key].is_used ||
                mjcl_surface_add_anchor(surface, (mjcl_anchor){.corner = keys[key].corner});
  }
  for (size_t corner = 0; corner < corner_count && is_joined; corner++) {
    surface->corners.items[corner] = keys[skin_key(mesh, corner)].vertex;
  }
  free(keys);
  return is_joined;
}

bool mjcl_surface_of_mesh(mjcl_surface* surface, const mjcl_mesh_header* mesh) {
  const bool is_skin = mesh->vertex_count > 0;
  return MJCL_LIST_RESIZE(&surface->corners, 3 * (size_t)mesh->triangle_count) &&
         (is_skin ? weld_skin(surface, mesh) : weld_rigid(surface, mesh));
}
