// The part that bakes have in a render.
#include <stdlib.h>

#include "lighting/transfer.h"
#include "status.h"

enum { MOST_LANES = 16 };

_Static_assert(sizeof(mjcl_transfer_key) <= MJCL_CACHE_KEY_BYTES, "a cache starts with its key");
_Static_assert((int)MJCL_CACHES_LIGHT == (int)MJCL_TRANSFER_FIXED_LIGHT, "the kernels test this");

static size_t padded(size_t vertex_count) {
  return (vertex_count + MOST_LANES - 1) / MOST_LANES * MOST_LANES;
}

static mjcl_status check_geom(const mjcl_bake* bake, const mjcl_geom* geom,
                              const mjcl_lighting* lighting, const mjcl_renderer* renderer,
                              mjcl_error* error) {
  if (geom->shape == MJCL_SHAPE_NONE) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(mjcl_keys_match(bake->key, mjcl_key_of(geom, &renderer->assets)) &&
                   mjcl_has_proportions(geom, bake->facts.size),
               "geom %d has another shape than when its transfer was baked, which only scaling all "
               "axes alike leaves right; bake it again, or remove the transfer",
               bake->object.id);
  return bake->facts.is_glossy ? mjcl_check_glossy_bake(lighting, geom, error) : MJCL_OK;
}

static mjcl_status ready_cache(mjcl_bake* bake, mjcl_renderer* renderer, mjcl_error* error) {
  static const mjcl_transfer_key no_key;
  // A fixed view keeps a second half for a textured geom.
  const size_t floats = (3 * mjcl_bake_layout_of(&bake->facts).terms + 3) *
                        padded(bake->facts.vertex_count) *
                        (bake->mode == MJCL_TRANSFER_FIXED_VIEW ? 2 : 1);
  mjcl_pool* pool = &renderer->assets.mesh_pool;
  MJCL_TRY(mjcl_pool_reserve(pool, &renderer->device, &bake->cache_slot,
                             MJCL_CACHE_KEY_BYTES + floats * sizeof(float), error));
  MJCL_TRY(
      mjcl_pool_store(pool, &renderer->device, &bake->cache_slot, &no_key, sizeof no_key, error));
  bake->is_cache_ready = true;
  return MJCL_OK;
}

static mjcl_status place_bake(mjcl_bake* bake, mjcl_lighting* lighting, mjcl_renderer* renderer,
                              const mjcl_batch* batch, mjcl_transfer_place* place,
                              mjcl_error* error) {
  const mjcl_bake_facts* facts = &bake->facts;
  MJCL_REQUIRE(facts->bands == lighting->bands,
               "the transfer of geom %d has %u bands and the environment %u; they must have the "
               "same, so set the environment before the bake",
               bake->object.id, facts->bands, lighting->bands);
  for (size_t env = 0; env < (batch->geoms ? batch->env_count : 1); env++) {
    const mjcl_geom* geoms = batch->geoms
                                 ? batch->geoms + mjcl_batch_row(batch, env) * renderer->geoms.count
                                 : renderer->geoms.items;
    MJCL_TRY(check_geom(bake, geoms + place->geom, lighting, renderer, error));
  }
  const bool has_matrices = facts->is_glossy && facts->vertex_count > 0;
  place->mode = has_matrices ? bake->mode : MJCL_TRANSFER_FREE;
  MJCL_TRY(place->mode && !bake->is_cache_ready ? ready_cache(bake, renderer, error) : MJCL_OK);

  const mjcl_bake_layout layout = mjcl_bake_layout_of(facts);
  place->color_count = facts->color_count;
  place->size_x = facts->size[0];
  place->vertex_count = facts->vertex_count;
  place->first_vertex = lighting->table.vertex_count;
  place->sites_at = mjcl_slot_units(bake->slot);
  place->corners_at = place->sites_at + bake->corners_at;
  place->vectors_at = place->sites_at + bake->coefficients_at;
  place->matrices_at = has_matrices ? place->vectors_at + (uint32_t)(layout.matrices_at / 4) : 0;
  place->cache_at = mjcl_slot_units(bake->cache_slot);
  place->revision = lighting->finish_revision;
  place->grid_side = facts->grid_side;
  place->grid_at = place->vectors_at + (uint32_t)(layout.grid_at / 4);
  for (int axis = 0; axis < 3; axis++) {
    place->grid_center[axis] = facts->grid_center[axis];
    place->grid_half_size[axis] = facts->grid_half_size[axis];
  }
  lighting->table.vertex_count += (uint32_t)padded(facts->vertex_count);
  lighting->table.has_neighbourhoods |= facts->grid_side > 0;
  lighting->transfers->has_caches |= place->mode != MJCL_TRANSFER_FREE;
  return MJCL_OK;
}

static mjcl_status stage_bakes(mjcl_lighting* lighting, mjcl_renderer* renderer,
                               const mjcl_batch* batch, mjcl_plan* plan,
                               mjcl_transfer_place* places, mjcl_error* error) {
  mjcl_lighting_table* table = &lighting->table;
  lighting->transfers->has_caches = false;
  for (size_t i = 0; i < lighting->transfers->bakes.count; i++) {
    mjcl_bake* bake = &lighting->transfers->bakes.items[i];
    // A geom that is hidden keeps its bake for later.
    const int64_t index = bake->is_set ? mjcl_find_object(renderer, bake->object) : -1;
    if (index >= 0) {
      mjcl_transfer_place* place = places + table->transfer_count++;
      place->geom = (uint32_t)index;
      MJCL_TRY(place_bake(bake, lighting, renderer, batch, place, error));
    }
  }
  const size_t cameras = plan->job.camera_count;
  MJCL_TRY(mjcl_plan_add_scratch(plan, cameras * table->transfer_count * sizeof(mjcl_transfer_key),
                                 &table->keys_at, error));
  MJCL_TRY(mjcl_plan_add_scratch(plan, cameras * 2 * table->vertex_count * sizeof(float[4]),
                                 &table->radiance_at, error));
  return mjcl_plan_add_input(renderer, plan, places, table->transfer_count * sizeof *places,
                             &table->transfers_at, error);
}

mjcl_status mjcl_transfers_plan(mjcl_lighting* lighting, mjcl_renderer* renderer,
                                const mjcl_batch* batch, mjcl_plan* plan, mjcl_error* error) {
  if (!lighting->transfers || lighting->is_baking) {
    return MJCL_OK;
  }
  mjcl_transfer_place* places = calloc(lighting->transfers->bakes.count + 1, sizeof *places);
  const mjcl_status status = places ? stage_bakes(lighting, renderer, batch, plan, places, error)
                                    : MJCL_NO_MEMORY("the bakes");
  free(places);
  return status;
}

mjcl_grid mjcl_lane_grid(const mjcl_renderer* renderer, size_t count, size_t rows, size_t layers) {
  const size_t lanes = renderer->device.choice.info.lanes;
  return (mjcl_grid){{(count + lanes - 1) / lanes, rows, layers}, {lanes > 1 ? 1 : 32, 1, 1}};
}

mjcl_status mjcl_transfers_light(const mjcl_lighting* lighting, const mjcl_chunk* chunk,
                                 mjcl_error* error) {
  const size_t count = lighting->table.transfer_count, vertices = lighting->table.vertex_count;
  const size_t cameras = chunk->job->camera_count;
  if (count == 0) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_chunk_launch(chunk, "place_transfers", NULL, 0,
                             (mjcl_grid){{count, cameras, chunk->env_count}, {1, 1, 1}}, error));
  if (lighting->transfers->has_caches) {
    const cl_mem pool =
        mjcl_pool_buffer(&chunk->renderer->assets.mesh_pool, chunk->station->device)->memory;
    MJCL_TRY(mjcl_chunk_launch(chunk, "fill_caches", &pool, 1,
                               mjcl_lane_grid(chunk->renderer, vertices, 1, 1), error));
    MJCL_TRY(mjcl_chunk_launch(chunk, "label_caches", &pool, 1,
                               (mjcl_grid){{count, 1, 1}, {1, 1, 1}}, error));
  }
  const mjcl_grid grid = mjcl_lane_grid(chunk->renderer, vertices, cameras, chunk->env_count);
  return vertices ? mjcl_chunk_launch(chunk, "light_vertices", NULL, 0, grid, error) : MJCL_OK;
}

void mjcl_transfers_free(struct mjcl_transfers* transfers) {
  if (transfers) {
    for (size_t i = 0; i < transfers->bakes.count; i++) {
      free(transfers->bakes.items[i].positions.items);
    }
    free(transfers->bakes.items);
    free(transfers);
  }
}
