// Fills boxes with formulas and grids.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "scene/check.h"
#include "sdf/formulas.h"
#include "status.h"

#define SMALLEST_SLOPE 1e-6f
enum { TRACED_STEPS = 512, FIXED_STEPS = 128, VOLUME_STEPS = 64 };

static mjcl_status check_box(const mjcl_renderer* renderer, int32_t object_id, int32_t object_type,
                             mjcl_error* error) {
  bool is_drawn = false, is_box = false;
  for (size_t i = 0; i < renderer->geoms.count; i++) {
    const mjcl_geom* geom = &renderer->geoms.items[i];
    const bool is_named = geom->object_id == object_id && geom->object_type == object_type;
    is_drawn |= is_named;
    is_box |= is_named && geom->shape == MJCL_SHAPE_BOX;
  }
  MJCL_REQUIRE(is_drawn, "the scene has no geom %d of object type %d; it must be one that is drawn",
               object_id, object_type);
  MJCL_REQUIRE(is_box, "geom %d is no box; only a box can be filled", object_id);
  return MJCL_OK;
}

static mjcl_status check_grid(const mjcl_sdf* sdf, mjcl_error* error) {
  const uint32_t* size = sdf->grid_size;
  const bool is_height = sdf->kind == MJCL_SDF_HEIGHT;
  MJCL_REQUIRE(size[0] >= 2 && size[1] >= 2 && (is_height ? size[2] == 1 : size[2] >= 2),
               "the grid has %u x %u x %u samples; it needs at least 2 along %s", size[0], size[1],
               size[2], is_height ? "x and y, and 1 along z" : "each axis");
  MJCL_REQUIRE((double)size[0] * size[1] * size[2] <= MJCL_MAX_SDF_SAMPLES,
               "the grid has %u x %u x %u samples; the limit is %d in all", size[0], size[1],
               size[2], MJCL_MAX_SDF_SAMPLES);
  MJCL_REQUIRE(mjcl_are_sane(sdf->grid, (size_t)size[0] * size[1] * size[2]),
               "the grid holds NaN or a value beyond 1e10; its samples must be finite");
  MJCL_REQUIRE(!sdf->helpers && sdf->param_count == 0,
               "a grid is given with helpers or params; those are for a formula");
  return MJCL_OK;
}

static mjcl_status check_sdf(const mjcl_sdf* sdf, mjcl_error* error) {
  MJCL_REQUIRE((uint32_t)sdf->kind < MJCL_SDF_KIND_COUNT, "kind is %d; it must be an mjcl_sdf_kind",
               sdf->kind);
  MJCL_REQUIRE(!sdf->source != !sdf->grid, "%s; give one of them",
               sdf->source ? "both source and grid are given" : "source and grid are NULL");
  MJCL_REQUIRE(sdf->steps <= MJCL_MAX_SDF_STEPS, "steps is %u; the limit is %d", sdf->steps,
               MJCL_MAX_SDF_STEPS);
  MJCL_REQUIRE(sdf->slope == 0 || (sdf->slope >= SMALLEST_SLOPE && mjcl_are_sane(&sdf->slope, 1)),
               "slope is %g; it must be from %g to 1e10", sdf->slope, SMALLEST_SLOPE);
  MJCL_REQUIRE(sdf->slope == 0 || sdf->kind != MJCL_SDF_DENSITY,
               "slope is %g, but a density takes fixed steps", sdf->slope);
  MJCL_REQUIRE(sdf->param_count <= MJCL_MAX_SDF_PARAMS && sdf->row_count <= UINT32_MAX,
               "params has %zu rows of %u; the limits are %u and %d", sdf->row_count,
               sdf->param_count, UINT32_MAX, MJCL_MAX_SDF_PARAMS);
  MJCL_REQUIRE(sdf->params || sdf->param_count == 0, "param_count is %u, but params is NULL",
               sdf->param_count);
  MJCL_REQUIRE(mjcl_are_sane(sdf->params, (sdf->row_count ? sdf->row_count : 1) * sdf->param_count),
               "params holds NaN or a value beyond 1e10; it must be finite");
  return sdf->grid ? check_grid(sdf, error) : mjcl_formula_check(sdf, error);
}

static void describe(const mjcl_sdf* sdf, mjcl_filling* filling) {
  filling->is_volume = sdf->kind == MJCL_SDF_DENSITY;
  filling->is_height = sdf->kind == MJCL_SDF_HEIGHT;
  // Environments can share the pixels of a formula that stands still.
  filling->reads_time = sdf->source && strstr(sdf->source, "time");
  filling->reads_time |= sdf->helpers && strstr(sdf->helpers, "time");
  const float slope = sdf->slope == 0 && sdf->kind == MJCL_SDF_DISTANCE ? 1 : sdf->slope;
  // The kernels march z minus the height, which is steeper than the height alone.
  filling->inverse_slope = slope == 0 ? 0 : 1 / (filling->is_height ? hypotf(1, slope) : slope);
  filling->steps = sdf->steps           ? sdf->steps
                   : filling->is_volume ? VOLUME_STEPS
                   : slope > 0          ? TRACED_STEPS
                                        : FIXED_STEPS;
}

mjcl_status mjcl_sdf_store_pairs(mjcl_renderer* renderer, mjcl_filling_entry* entry,
                                 const uint32_t grid_size[3], const void* pairs,
                                 mjcl_error* error) {
  renderer->asset_revision++;
  MJCL_TRY(mjcl_pool_store(&renderer->assets.mesh_pool, &renderer->device, &entry->grid, pairs,
                           mjcl_sdf_pairs_bytes(grid_size), error));
  entry->filling.grid_at = (uint32_t)(entry->grid.at_bytes / 16);
  memcpy(entry->filling.grid_size, grid_size, sizeof entry->filling.grid_size);
  return MJCL_OK;
}

static mjcl_status store_grid(mjcl_renderer* renderer, const mjcl_sdf* sdf,
                              mjcl_filling_entry* entry, mjcl_error* error) {
  const size_t depth = sdf->grid_size[2];
  const size_t count = (size_t)sdf->grid_size[0] * sdf->grid_size[1] * depth;
  float(*pairs)[2] = calloc(1, mjcl_sdf_pairs_bytes(sdf->grid_size));
  if (!pairs) {
    return MJCL_NO_MEMORY("the grid");
  }
  for (size_t i = 0; i < count; i++) {
    pairs[i][0] = sdf->grid[i];
    pairs[i][1] = i + depth < count ? sdf->grid[i + depth] : 0;
  }
  const mjcl_status status = mjcl_sdf_store_pairs(renderer, entry, sdf->grid_size, pairs, error);
  free(pairs);
  return status;
}

static mjcl_status store(mjcl_renderer* renderer, const mjcl_sdf* sdf, mjcl_filling_entry* entry,
                         mjcl_error* error) {
  describe(sdf, &entry->filling);
  entry->filling.params = (mjcl_row_place){0};
  if (entry->has_params) {
    MJCL_TRY(mjcl_sdf_store_rows(renderer, &entry->params, sdf->params, sdf->row_count,
                                 sdf->param_count * sizeof(float), error));
    entry->filling.params = entry->params.place;
  }
  return sdf->grid ? store_grid(renderer, sdf, entry, error) : MJCL_OK;
}

mjcl_status mjcl_sdf_set_formula(mjcl_sdf_state* state, mjcl_renderer* renderer,
                                 const mjcl_sdf* sdf, mjcl_filling_entry* entry,
                                 mjcl_error* error) {
  mjcl_filling_entry spare = *entry;
  entry->source = sdf->source ? strdup(sdf->source) : NULL;
  entry->helpers = sdf->helpers ? strdup(sdf->helpers) : NULL;
  entry->has_params = sdf->param_count > 0;
  mjcl_status status = MJCL_OK;
  if (!entry->source != !sdf->source || !entry->helpers != !sdf->helpers) {
    status = MJCL_NO_MEMORY("a formula");
  } else if (!mjcl_formula_is_same(entry, &spare)) {
    status = mjcl_formulas_update(state, renderer, sdf->source != NULL, error);
  }
  if (status != MJCL_OK) {
    const mjcl_filling_entry refused = *entry;
    *entry = spare;
    spare = refused;
  }
  free(spare.source);
  free(spare.helpers);
  return status;
}

mjcl_filling_entry* mjcl_sdf_filling_of(mjcl_sdf_state* state, int32_t object_id,
                                        int32_t object_type) {
  for (size_t i = 0; i < state->fillings.count; i++) {
    const mjcl_filling* filling = &state->fillings.items[i].filling;
    if (filling->object_id == object_id && filling->object_type == object_type) {
      return &state->fillings.items[i];
    }
  }
  mjcl_filling_entry* added = MJCL_LIST_ADD(&state->fillings);
  if (added) {
    added->filling =
        (mjcl_filling){.object_id = object_id, .object_type = object_type, .formula = -1};
  }
  return added;
}

mjcl_status mjcl_renderer_set_sdf(mjcl_renderer* renderer, int32_t object_id, int32_t object_type,
                                  const mjcl_sdf* sdf, mjcl_error* error) {
  mjcl_sdf_state* state = NULL;
  MJCL_TRY(mjcl_sdf_open(renderer, &state, error));
  if (sdf) {
    MJCL_TRY(check_box(renderer, object_id, object_type, error));
    MJCL_TRY(check_sdf(sdf, error));
  }
  mjcl_filling_entry* entry = mjcl_sdf_filling_of(state, object_id, object_type);
  if (!entry) {
    return MJCL_NO_MEMORY("a distance field");
  }
  MJCL_TRY(mjcl_sdf_set_formula(state, renderer, sdf ? sdf : &(mjcl_sdf){0}, entry, error));
  renderer->part_revisions[MJCL_PART_SDF]++;
  const mjcl_status status = sdf ? store(renderer, sdf, entry, error) : MJCL_OK;
  entry->is_set = sdf && status == MJCL_OK;
  return status;
}
