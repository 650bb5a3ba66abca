// Packs a mesh into the block that the kernels read (mjcl_mesh_header).
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/assets.h"
#include "scene/check.h"
#include "scene/tree.h"
#include "status.h"

enum { UNIT_BYTES = 16 };

// Sets aside room for a table, and returns where it starts.
static uint32_t reserve(size_t* units, size_t size_bytes) {
  const size_t at = *units;
  *units += (size_bytes + UNIT_BYTES - 1) / UNIT_BYTES;
  return (uint32_t)at;
}

static void* table(mjcl_mesh_header* header, uint32_t at) {
  return (char*)header + (size_t)at * UNIT_BYTES;
}

static bool normalize(float v[3]) {
  const double length = sqrt((double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2]);
  for (int axis = 0; length > 0 && axis < 3; axis++) {
    v[axis] = (float)(v[axis] / length);
  }
  return length > 0;
}

static void write_triangle(const mjcl_mesh* mesh, size_t face, float positions[3][4],
                           float normals[3][4], uint32_t corners[4]) {
  memcpy(corners, mesh->faces + 3 * face, 3 * sizeof *corners);
  for (size_t k = 0; k < 3; k++) {
    memcpy(positions[k], mesh->vertices + 3 * (size_t)mesh->faces[3 * face + k], 3 * sizeof(float));
  }
  float own[3];
  for (int axis = 0; axis < 3; axis++) {
    const int a = (axis + 1) % 3, b = (axis + 2) % 3;
    own[axis] = (positions[1][a] - positions[0][a]) * (positions[2][b] - positions[0][b]) -
                (positions[1][b] - positions[0][b]) * (positions[2][a] - positions[0][a]);
  }
  normalize(own);

  for (size_t k = 0; k < 3; k++) {
    float* normal = normals[k];
    if (mesh->normals) {
      const uint32_t* indices = mesh->face_normals ? mesh->face_normals : mesh->faces;
      memcpy(normal, mesh->normals + 3 * (size_t)indices[3 * face + k], sizeof own);
    }
    if (!normalize(normal) ||
        (mesh->crease_cosine != 0.0f &&
         normal[0] * own[0] + normal[1] * own[1] + normal[2] * own[2] < mesh->crease_cosine)) {
      memcpy(normal, own, sizeof own);
      corners[3] |= 1u << k;
    }
    if (mesh->texcoords) {
      const uint32_t* indices = mesh->face_texcoords ? mesh->face_texcoords : mesh->faces;
      positions[k][3] = mesh->texcoords[2 * (size_t)indices[3 * face + k]];
      normal[3] = mesh->texcoords[2 * (size_t)indices[3 * face + k] + 1];
    }
  }
}

typedef struct {
  const uint32_t* corners;
  size_t corner_count;
} face_list;

static face_list smoothing_faces(const mjcl_mesh* mesh) {
  const mjcl_skin* skin = mesh->skin;
  return skin->smoothing_faces
             ? (face_list){skin->smoothing_faces, 3 * (size_t)skin->smoothing_face_count}
             : (face_list){mesh->faces, 3 * (size_t)mesh->face_count};
}

// Lists the faces around each vertex, so that the kernel can sum its normal in a fixed order.
static void write_wedges(const mjcl_mesh* mesh, mjcl_mesh_header* header) {
  uint32_t* first = table(header, header->first_wedge_at);
  uint32_t(*wedges)[2] = table(header, header->wedges_at);
  const face_list faces = smoothing_faces(mesh);
  for (size_t i = 0; i < faces.corner_count; i++) {
    first[faces.corners[i]]++;
  }
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    first[vertex + 1] += first[vertex];
  }
  // Each entry is now its vertex's end, and filling moves it back to the start.
  for (size_t i = 0; i < faces.corner_count; i++) {
    const uint32_t* face = faces.corners + i / 3 * 3;
    uint32_t* wedge = wedges[--first[faces.corners[i]]];
    wedge[0] = face[(i + 1) % 3];
    wedge[1] = face[(i + 2) % 3];
  }
}

// Returns one past the highest body.
static uint32_t write_skin(const mjcl_mesh* mesh, const mjcl_tree* tree, mjcl_mesh_header* header) {
  const mjcl_skin* skin = mesh->skin;
  uint32_t(*corners)[4] = table(header, header->corners_at);
  for (uint32_t i = 0; i < mesh->face_count; i++) {
    corners[i][3] = tree->faces[i] >= mesh->face_count - skin->flat_face_count ? 7 : 0;
  }
  write_wedges(mesh, header);
  memcpy(table(header, header->first_influence_at), skin->first_influence,
         ((size_t)mesh->vertex_count + 1) * sizeof(uint32_t));
  mjcl_influence* influences = table(header, header->influences_at);
  uint32_t body_end = 0;
  for (uint32_t i = 0; i < skin->first_influence[mesh->vertex_count]; i++) {
    influences[i] = skin->influences[i];
    body_end = influences[i].body >= body_end ? influences[i].body + 1 : body_end;
  }
  return body_end;
}

// Returns the size of the block, in units.
static size_t plan(const mjcl_mesh* mesh, const mjcl_tree* tree, mjcl_mesh_header* header) {
  *header =
      (mjcl_mesh_header){.triangle_count = mesh->face_count, .level_count = tree->level_count};
  memcpy(header->center, tree->center, sizeof header->center);
  memcpy(header->half_size, tree->half_size, sizeof header->half_size);
  memcpy(header->level_end, tree->level_end, sizeof header->level_end);
  size_t units = 0;
  reserve(&units, sizeof *header + tree->nodes.count * sizeof(mjcl_node));
  header->positions_at = reserve(&units, (size_t)mesh->face_count * 3 * UNIT_BYTES);
  header->normals_at = reserve(&units, (size_t)mesh->face_count * 3 * UNIT_BYTES);
  header->skin_at = (uint32_t)units;
  header->corners_at = reserve(&units, (size_t)mesh->face_count * UNIT_BYTES);

  const mjcl_skin* skin = mesh->skin;
  if (skin) {
    const size_t index_bytes = ((size_t)mesh->vertex_count + 1) * sizeof(uint32_t);
    header->vertex_count = mesh->vertex_count;
    header->ignore_area = skin->ignore_area;
    header->inflate_m = skin->inflate_m;
    header->first_influence_at = reserve(&units, index_bytes);
    header->first_wedge_at = reserve(&units, index_bytes);
    header->wedges_at = reserve(&units, smoothing_faces(mesh).corner_count * 2 * sizeof(uint32_t));
    header->influences_at =
        reserve(&units, skin->first_influence[mesh->vertex_count] * sizeof(mjcl_influence));
  }
  return units;
}

static mjcl_status store(mjcl_assets* assets, mjcl_device* device, mjcl_mesh_asset* asset,
                         const mjcl_mesh* mesh, const mjcl_tree* tree, mjcl_error* error) {
  mjcl_mesh_header planned;
  const size_t units = plan(mesh, tree, &planned);
  mjcl_mesh_header* header = calloc(units, UNIT_BYTES);
  if (!header) {
    return MJCL_NO_MEMORY("a mesh");
  }
  *header = planned;
  memcpy(header + 1, tree->nodes.items, tree->nodes.count * sizeof(mjcl_node));
  float(*positions)[3][4] = table(header, header->positions_at);
  float(*normals)[3][4] = table(header, header->normals_at);
  uint32_t(*corners)[4] = table(header, header->corners_at);
  for (uint32_t i = 0; i < mesh->face_count; i++) {
    write_triangle(mesh, tree->faces[i], positions[i], normals[i], corners[i]);
  }
  const uint32_t body_end = mesh->skin ? write_skin(mesh, tree, header) : 0;

  const mjcl_status status =
      mjcl_pool_store(&assets->mesh_pool, device, &asset->slot, header, units * UNIT_BYTES, error);
  if (status == MJCL_OK) {
    asset->revision++;
    asset->vertex_count = mesh->vertex_count;
    asset->triangle_count = mesh->face_count;
    asset->rigid_bytes = (size_t)header->skin_at * UNIT_BYTES;
    asset->body_end = body_end;
    asset->skinned_bytes =
        mesh->skin ? (header->skin_at + 2 * (size_t)mesh->vertex_count) * UNIT_BYTES : 0;
  }
  free(header);
  return status;
}

mjcl_status mjcl_assets_set_mesh(mjcl_assets* assets, mjcl_device* device, uint32_t id,
                                 const mjcl_mesh* mesh, mjcl_error* error) {
  MJCL_TRY(mjcl_check_mesh(id, mesh, error));
  if (id >= assets->meshes.count && !MJCL_LIST_RESIZE(&assets->meshes, (size_t)id + 1)) {
    return MJCL_NO_MEMORY("a mesh");
  }
  mjcl_tree tree;
  const mjcl_status status =
      mjcl_tree_build(&tree, mesh)
          ? store(assets, device, &assets->meshes.items[id], mesh, &tree, error)
          : MJCL_NO_MEMORY("a mesh's tree");
  mjcl_tree_free(&tree);
  return status;
}

mjcl_status mjcl_assets_read_mesh(const mjcl_assets* assets, mjcl_device* device, uint32_t id,
                                  mjcl_mesh_header** block_out, mjcl_error* error) {
  const mjcl_slot slot = assets->meshes.items[id].slot;
  mjcl_mesh_header* block = malloc(slot.capacity_bytes);
  if (!block) {
    return MJCL_NO_MEMORY("a mesh");
  }
  const cl_int code = clEnqueueReadBuffer(device->queue, assets->mesh_pool.buffer.memory, CL_TRUE,
                                          slot.at_bytes, slot.capacity_bytes, block, 0, NULL, NULL);
  if (code != CL_SUCCESS) {
    free(block);
    block = NULL;
  }
  *block_out = block;
  return mjcl_device_check(code, "clEnqueueReadBuffer", error);
}
