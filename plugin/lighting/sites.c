// The points at which a geom's transfer is baked.
#include <stdlib.h>
#include <string.h>

#include "hash.h"
#include "lighting/transfer.h"
#include "status.h"
#include "topology/surface.h"

// A vertex in a crease lies on the face across it too, and one anywhere on its own. So its site is
// moved this share of the way into its faces, and lifted by this share of that way.
#define INSET 0.01
#define LIFT 0.005
// Covers that move, and rounding, when faces that look away are skipped.
#define COSINE_SLACK 0.03
// The share of the grid's half-size past which it fades, so that its edge does not show.
#define FADE_START 0.6

void mjcl_instance_size(const mjcl_geom* geom, float size_out[3]) {
  for (int axis = 0; axis < 3; axis++) {
    const bool is_radius =
        geom->shape == MJCL_SHAPE_SPHERE || (geom->shape == MJCL_SHAPE_CAPSULE && axis < 2);
    const float size = geom->size[is_radius ? 0 : axis];
    size_out[axis] = geom->shape == MJCL_SHAPE_MESH && size <= 0 ? 1 : size;
  }
}

static mjcl_vec scaled(const float v[3], const float size[3]) {
  return (mjcl_vec){v[0] * size[0], v[1] * size[1], v[2] * size[2]};
}

// Sums over the faces round a vertex.
typedef struct {
  uint32_t site;  // + 1; 0: it has none yet
  uint32_t face_count;
  mjcl_vec to_middles;
  double reach_m;
  double least_cosine;  // between its normal and theirs
} surround;

// Vertices are numbered as the triangles come, so that those of a packet lie together.
static void add_face(const mjcl_surface* surface, size_t face, const float size[3],
                     surround* rounds, uint32_t* site_count, mjcl_sites* sites) {
  const uint32_t* anchors = surface->corners.items + 3 * face;
  mjcl_vec points[3], middle = {0};
  for (int k = 0; k < 3; k++) {
    points[k] = scaled(surface->anchors.items[anchors[k]].pos, size);
    middle = mjcl_along(middle, points[k], 1.0 / 3);
  }
  const mjcl_vec facing =
      mjcl_unit(mjcl_cross(mjcl_minus(points[1], points[0]), mjcl_minus(points[2], points[0])));
  for (int k = 0; k < 3; k++) {
    surround* round = rounds + anchors[k];
    if (!round->site) {
      *round = (surround){.site = ++*site_count, .least_cosine = 1};
    }
    mjcl_site* site = &sites->all.items[round->site - 1];
    const float inverse[3] = {1 / size[0], 1 / size[1], 1 / size[2]};
    mjcl_vec normal = mjcl_unit(scaled(surface->anchors.items[anchors[k]].normal, inverse));
    normal = mjcl_length(normal) > 0 ? normal : (mjcl_vec){0, 0, 1};
    round->face_count++;
    round->to_middles = mjcl_along(round->to_middles, mjcl_minus(middle, points[k]), 1);
    round->reach_m = fmax(round->reach_m, mjcl_distance(middle, points[k]));
    if (mjcl_length(facing) > 0) {
      round->least_cosine = fmin(round->least_cosine, mjcl_dot(facing, normal));
    }
    const mjcl_vec inset = mjcl_along(points[k], round->to_middles, INSET / round->face_count);
    mjcl_store(mjcl_along(inset, normal, LIFT * round->reach_m), site->pos);
    mjcl_store(normal, site->normal);
    const double cosine = round->least_cosine;
    site->least_cosine =
        (float)(cosine > 0 ? -sqrt(fmax(1 - cosine * cosine, 0)) - COSINE_SLACK : -2);
    sites->corners.items[4 * face + (size_t)k] = round->site - 1;
  }
}

static bool add_vertices(const mjcl_mesh_header* mesh, const float size[3], mjcl_sites* sites) {
  mjcl_surface surface = {0};
  surround* rounds = NULL;
  const bool has_room = mjcl_surface_of_mesh(&surface, mesh) &&
                        MJCL_LIST_RESIZE(&sites->all, surface.anchors.count) &&
                        MJCL_LIST_RESIZE(&sites->corners, 4 * (size_t)mesh->triangle_count) &&
                        (rounds = calloc(surface.anchors.count, sizeof *rounds));
  uint32_t site_count = 0;
  for (size_t face = 0; has_room && face < mesh->triangle_count; face++) {
    add_face(&surface, face, size, rounds, &site_count, sites);
  }
  free(rounds);
  free(surface.anchors.items);
  free(surface.corners.items);
  return has_room;
}

// Of the corners and their normals, without the texture's coordinates.
static uint64_t hash_mesh(const mjcl_mesh_header* mesh) {
  const float(*units)[4] = (const float(*)[4])mesh;
  uint64_t hash = 0;
  for (size_t corner = 0; corner < 3 * (size_t)mesh->triangle_count; corner++) {
    hash = mjcl_hash_bytes(hash, units[mesh->positions_at + corner], sizeof(float[3]));
    hash = mjcl_hash_bytes(hash, units[mesh->normals_at + corner], sizeof(float[3]));
  }
  return hash;
}

mjcl_status mjcl_sites_of_geom(mjcl_renderer* renderer, const mjcl_geom* geom,
                               mjcl_bake_facts* facts, mjcl_sites* sites, mjcl_error* error) {
  facts->shape_hash = geom->shape;
  facts->vertex_count = 0;
  if (geom->shape != MJCL_SHAPE_MESH) {
    memcpy(facts->grid_half_size, facts->size, sizeof facts->size);
    facts->grid_half_size[2] += geom->shape == MJCL_SHAPE_CAPSULE ? facts->size[0] : 0;
    return MJCL_OK;
  }
  mjcl_mesh_header* mesh;
  MJCL_TRY(mjcl_assets_read_mesh(&renderer->assets, &renderer->device, geom->mesh, &mesh, error));
  const bool has_room = add_vertices(mesh, facts->size, sites);
  facts->shape_hash = hash_mesh(mesh);
  facts->vertex_count = (uint32_t)sites->all.count;
  mjcl_store(scaled(mesh->center, facts->size), facts->grid_center);
  mjcl_store(scaled(mesh->half_size, facts->size), facts->grid_half_size);
  free(mesh);
  return has_room ? MJCL_OK : MJCL_NO_MEMORY("a mesh's vertices");
}

// Along an axis, from -1 to 1. find_nodes in kernels/lighting/baked.cl is the inverse.
static double node_offset(uint32_t side, size_t node, int axis) {
  const size_t index = (axis == 0 ? node : axis == 1 ? node / side : node / side / side) % side;
  const double even = 2.0 * (double)index / (side - 1) - 1;
  return even / (2 - fabs(even));
}

mjcl_status mjcl_sites_add_grid(const mjcl_bake_facts* facts, mjcl_sites* sites,
                                mjcl_error* error) {
  const size_t count = mjcl_bake_layout_of(facts).node_count;
  if (!MJCL_LIST_RESIZE(&sites->all, facts->vertex_count + count)) {
    return MJCL_NO_MEMORY("a neighbourhood");
  }
  for (size_t node = 0; node < count; node++) {
    for (int axis = 0; axis < 3; axis++) {
      sites->all.items[facts->vertex_count + node].pos[axis] =
          (float)(facts->grid_center[axis] +
                  facts->grid_half_size[axis] * node_offset(facts->grid_side, node, axis));
    }
  }
  return MJCL_OK;
}

double mjcl_grid_fade(uint32_t side, size_t node) {
  // By the fourth norm, since a shadow that fades along a box's sides looks square.
  double sum = 0;
  for (int axis = 0; axis < 3; axis++) {
    sum += pow(node_offset(side, node, axis), 4);
  }
  const double rest = fmin(fmax((1 - pow(sum, 0.25)) / (1 - FADE_START), 0), 1);
  return rest * rest * (3 - 2 * rest);
}

void mjcl_sites_free(mjcl_sites* sites) {
  free(sites->all.items);
  free(sites->corners.items);
}
