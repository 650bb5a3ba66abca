// The bakes that a renderer holds.
#ifndef MJCL_LIGHTING_TRANSFER_H_
#define MJCL_LIGHTING_TRANSFER_H_

#include <mjcl/transfer.h>

#include "lighting/lighting.h"

// All about a bake that its file holds beside the coefficients. It has no padding.
typedef struct mjcl_bake_facts {
  uint64_t shape_hash;
  uint32_t bands;
  uint32_t is_glossy;
  uint32_t color_count;
  uint32_t vertex_count;
  uint32_t grid_side;
  float size[3];  // as mjcl_instance.size
  float grid_center[3];
  float grid_half_size[3];
} mjcl_bake_facts;

// The coefficients of a bake, in floats: its vectors, its matrices and its grid, one after another.
typedef struct mjcl_bake_layout {
  size_t terms;
  size_t node_count;
  size_t matrices_at;
  size_t grid_at;
  size_t end;
} mjcl_bake_layout;

mjcl_bake_layout mjcl_bake_layout_of(const mjcl_bake_facts* facts);

// Where transfer is baked. Zeroed, it is empty.
typedef struct mjcl_sites {
  MJCL_LIST(mjcl_site) all;     // the vertices, then the grid's nodes
  MJCL_LIST(uint32_t) corners;  // four words for each triangle
} mjcl_sites;

typedef struct mjcl_bake {
  mjcl_object object;
  bool is_set;
  mjcl_geom_key key;
  mjcl_bake_facts facts;
  mjcl_transfer_mode mode;
  MJCL_LIST(float) positions;
  mjcl_slot slot;
  uint32_t corners_at;  // these two in units from the slot's start, where the sites are
  uint32_t coefficients_at;
  mjcl_slot cache_slot;
  bool is_cache_ready;  // it has room for the mode, and holds nothing from before
} mjcl_bake;

struct mjcl_transfers {
  MJCL_LIST(mjcl_bake) bakes;
  bool has_caches;  // in the last plan
};

// sites.c
void mjcl_instance_size(const mjcl_geom* geom, float size_out[3]);
// Finds the vertices of a geom that has facts->size, and sets the hash, the count of vertices, and
// the grid's box to the geom's own.
mjcl_status mjcl_sites_of_geom(mjcl_renderer* renderer, const mjcl_geom* geom,
                               mjcl_bake_facts* facts, mjcl_sites* sites, mjcl_error* error);
mjcl_status mjcl_sites_add_grid(const mjcl_bake_facts* facts, mjcl_sites* sites, mjcl_error* error);
// From 1 near the geom down to 0 at the grid's edge.
double mjcl_grid_fade(uint32_t side, size_t node);
void mjcl_sites_free(mjcl_sites* sites);

// transfer.c
// The first of the scene's geoms with these ids, or -1.
int64_t mjcl_find_object(const mjcl_renderer* renderer, mjcl_object object);
// The same, but it must be there, and be one that can be baked.
mjcl_status mjcl_bakeable_geom(const mjcl_renderer* renderer, mjcl_object object,
                               uint32_t* index_out, mjcl_error* error);
bool mjcl_has_proportions(const mjcl_geom* geom, const float size[3]);
mjcl_status mjcl_check_glossy_bake(const mjcl_lighting* lighting, const mjcl_geom* geom,
                                   mjcl_error* error);
// Fails if the object has none.
mjcl_status mjcl_bake_of(mjcl_renderer* renderer, mjcl_object object, mjcl_bake** bake_out,
                         mjcl_error* error);
// Gives the bake to the geom at `index`, in place of any other.
mjcl_status mjcl_bake_install(mjcl_lighting* lighting, mjcl_renderer* renderer, uint32_t index,
                              const mjcl_bake_facts* facts, const mjcl_sites* sites,
                              const float* coefficients, mjcl_error* error);

// transfer_plan.c
mjcl_status mjcl_transfers_plan(mjcl_lighting* lighting, mjcl_renderer* renderer,
                                const mjcl_batch* batch, mjcl_plan* plan, mjcl_error* error);
mjcl_status mjcl_transfers_light(const mjcl_lighting* lighting, const mjcl_chunk* chunk,
                                 mjcl_error* error);
void mjcl_transfers_free(struct mjcl_transfers* transfers);

// A grid of work items that each take a lane's worth of `count` things.
mjcl_grid mjcl_lane_grid(const mjcl_renderer* renderer, size_t count, size_t rows, size_t layers);

#endif  // MJCL_LIGHTING_TRANSFER_H_
