// What a material has beside its colour: its BRDFs, its brush and its maps.
#include <stdlib.h>
#include <string.h>

#include "lighting/brdf.h"
#include "scene/check.h"
#include "status.h"

_Static_assert((int)MJCL_MOST_LAYERS == (int)MJCL_MAX_BRDF_LAYERS,
               "the kernels hold another count");

// Kernels read whole vectors of 8, past the last coefficient.
enum { SPARE_UNITS = 3 };

static mjcl_status check_map(const char* name, mjcl_surface_map map, float lowest, float highest,
                             mjcl_error* error) {
  MJCL_REQUIRE(!map.values || (map.width > 0 && map.height > 0 && map.width <= MJCL_MAX_SIDE_PX &&
                               map.height <= MJCL_MAX_SIDE_PX),
               "the %s map is %u x %u; each side must be from 1 to %d", name, map.width, map.height,
               MJCL_MAX_SIDE_PX);
  for (size_t i = 0; map.values && i < (size_t)map.width * map.height; i++) {
    MJCL_REQUIRE(map.values[i] >= lowest && map.values[i] <= highest,
                 "the %s map holds %g in row %zu; all must be from %g to %g", name, map.values[i],
                 i / map.width, lowest, highest);
  }
  return MJCL_OK;
}

// Fills in all but the layers and the maps.
static mjcl_status describe(const mjcl_brdf_desc* desc, mjcl_finish* finish, mjcl_error* error) {
  MJCL_REQUIRE(desc->layer_count <= MJCL_MAX_BRDF_LAYERS && (desc->layers || !desc->layer_count),
               "layer_count is %u; it must be at most %d, and layers must be given",
               desc->layer_count, MJCL_MAX_BRDF_LAYERS);
  MJCL_REQUIRE((desc->layer_count > 1) == (desc->blend.values != NULL),
               "%u BRDFs are given %s a blend map; that map goes with two or more",
               desc->layer_count, desc->blend.values ? "with" : "without");
  MJCL_TRY(check_map("blend", desc->blend, 0, 1, error));
  MJCL_TRY(check_map("brush", desc->brush_rad, -1e6f, 1e6f, error));
  MJCL_REQUIRE(mjcl_are_sane(desc->brush, 3) && mjcl_are_sane(desc->map_repeat, 2),
               "brush and map_repeat must be finite");

  bool is_isotropic = false;
  for (const mjcl_brdf* layer = desc->layers; layer && layer < desc->layers + desc->layer_count;
       layer++) {
    finish->is_anisotropic |= mjcl_brdf_is_anisotropic(layer);
    is_isotropic |= !mjcl_brdf_is_anisotropic(layer) && layer->kind != MJCL_BRDF_LAMBERT;
  }
  MJCL_REQUIRE(!is_isotropic || !finish->is_anisotropic,
               "an anisotropic BRDF blends only with others of its sort, or with Lambert");
  const mjcl_vec brush = mjcl_unit(mjcl_load(desc->brush));
  const bool has_brush = mjcl_length(brush) > 0;
  MJCL_REQUIRE(
      finish->is_anisotropic || !(has_brush || desc->is_brushed_around || desc->brush_rad.values),
      "a brush is given, but the BRDF is the same in all directions");
  mjcl_store(has_brush ? brush : (mjcl_vec){1, 0, 0}, finish->brush);
  finish->is_brushed_around = desc->is_brushed_around;
  finish->layer_count = desc->layer_count;
  for (int axis = 0; axis < 2; axis++) {
    finish->map_repeat[axis] = desc->map_repeat[axis] != 0 ? desc->map_repeat[axis] : 1;
  }
  return MJCL_OK;
}

static mjcl_map_place bordered(mjcl_surface_map map, size_t at) {
  return map.values ? (mjcl_map_place){(uint32_t)at, map.width + 2, map.height + 2}
                    : (mjcl_map_place){0};
}

static size_t texel_count(mjcl_map_place map) { return (size_t)map.columns * map.rows; }

static void write_map(mjcl_surface_map map, mjcl_map_place place, bool is_angle,
                      float (*texels)[4]) {
  for (size_t i = 0; i < texel_count(place); i++) {
    const size_t x = (i % place.columns + map.width - 1) % map.width;
    const size_t y = (i / place.columns + map.height - 1) % map.height;
    const float value = map.values[y * map.width + x];
    texels[place.at + i][0] = is_angle ? cosf(value) : value;
    texels[place.at + i][1] = is_angle ? sinf(value) : 0;
  }
}

static mjcl_status send_maps(const mjcl_brdf_desc* desc, mjcl_renderer* renderer,
                             mjcl_held_finish* held, mjcl_error* error) {
  mjcl_finish* finish = &held->finish;
  finish->blend_map = bordered(desc->blend, 0);
  finish->brush_map = bordered(desc->brush_rad, texel_count(finish->blend_map));
  const size_t count = texel_count(finish->blend_map) + texel_count(finish->brush_map);
  if (count == 0) {
    return MJCL_OK;
  }
  float(*texels)[4] = calloc(count, sizeof *texels);
  if (!texels) {
    return MJCL_NO_MEMORY("a material's maps");
  }
  write_map(desc->blend, finish->blend_map, false, texels);
  write_map(desc->brush_rad, finish->brush_map, true, texels);
  const mjcl_status status =
      mjcl_pool_store(&renderer->assets.mesh_pool, &renderer->device, &held->map_slot, texels,
                      count * sizeof *texels, error);
  free(texels);
  finish->blend_map.at += mjcl_slot_units(held->map_slot);
  finish->brush_map.at += mjcl_slot_units(held->map_slot);
  return status;
}

static void free_tables(mjcl_held_finish* held) {
  for (int layer = 0; layer < MJCL_MOST_LAYERS; layer++) {
    free(held->tables[layer]);
  }
}

static mjcl_status make_finish(const mjcl_brdf_desc* desc, mjcl_renderer* renderer,
                               mjcl_held_finish* held, mjcl_error* error) {
  MJCL_TRY(describe(desc, &held->finish, error));
  for (uint32_t layer = 0; layer < desc->layer_count; layer++) {
    MJCL_TRY(mjcl_brdf_project(desc->layers + layer, &renderer->device, held->finish.layers + layer,
                               held->tables + layer, error));
  }
  if (desc->layer_count == 1 && desc->layers->kind == MJCL_BRDF_LAMBERT) {
    held->finish.layer_count = 0;
  }
  return send_maps(desc, renderer, held, error);
}

mjcl_held_finish* mjcl_finish_of(const mjcl_lighting* lighting, uint32_t material) {
  for (size_t i = 0; i < lighting->finishes.count; i++) {
    if (lighting->finishes.items[i].finish.material == material) {
      return &lighting->finishes.items[i];
    }
  }
  return NULL;
}

mjcl_status mjcl_lighting_set_brdf(mjcl_renderer* renderer, uint32_t material,
                                   const mjcl_brdf_desc* desc, mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_REQUIRE(desc, "desc is NULL");
  mjcl_held_finish* old = mjcl_finish_of(lighting, material);
  old = old ? old : MJCL_LIST_ADD(&lighting->finishes);
  if (!old) {
    return MJCL_NO_MEMORY("a material");
  }
  old->finish.material = material;
  mjcl_held_finish made = {
      .finish.material = material, .table_slot = old->table_slot, .map_slot = old->map_slot};
  const mjcl_status status = make_finish(desc, renderer, &made, error);
  free_tables(status == MJCL_OK ? old : &made);
  MJCL_TRY(status);
  *old = made;
  lighting->finish_revision++;
  mjcl_lighting_changed(renderer);
  return MJCL_OK;
}

static size_t entry_count(const mjcl_brdf_table* table) {
  return (size_t)table->rows * table->columns * table->lobe_count;
}

// Sends the tables, cut down to the light's bands.
static mjcl_status send_tables(mjcl_held_finish* held, uint32_t bands, mjcl_renderer* renderer,
                               mjcl_error* error) {
  const size_t terms = (size_t)bands * bands;
  mjcl_brdf_table* layers = held->finish.layers;
  size_t starts[MJCL_MOST_LAYERS + 1] = {0};  // in units
  for (uint32_t i = 0; i < held->finish.layer_count; i++) {
    starts[i + 1] = starts[i] + entry_count(layers + i) * terms / 4 + SPARE_UNITS;
  }
  const size_t unit_count = starts[held->finish.layer_count];
  float* floats = calloc(unit_count + 1, MJCL_UNIT_BYTES);
  if (!floats) {
    return MJCL_NO_MEMORY("a BRDF's table");
  }
  for (uint32_t i = 0; i < held->finish.layer_count; i++) {
    for (size_t entry = 0; entry < entry_count(layers + i); entry++) {
      memcpy(floats + 4 * starts[i] + entry * terms, held->tables[i] + entry * MJCL_MAX_TERMS,
             terms * sizeof *floats);
    }
  }
  const mjcl_status status =
      mjcl_pool_store(&renderer->assets.mesh_pool, &renderer->device, &held->table_slot, floats,
                      unit_count * MJCL_UNIT_BYTES, error);
  free(floats);
  for (uint32_t i = 0; i < held->finish.layer_count; i++) {
    layers[i].at = mjcl_slot_units(held->table_slot) + (uint32_t)starts[i];
  }
  held->sent_bands = status == MJCL_OK ? bands : 0;
  return status;
}

mjcl_status mjcl_finishes_plan(mjcl_lighting* lighting, mjcl_renderer* renderer, mjcl_plan* plan,
                               mjcl_error* error) {
  mjcl_finish* staged = calloc(lighting->finishes.count + 1, sizeof *staged);
  mjcl_status status = staged ? MJCL_OK : MJCL_NO_MEMORY("the materials");
  uint32_t count = 0;
  for (size_t i = 0; status == MJCL_OK && i < lighting->finishes.count; i++) {
    mjcl_held_finish* held = &lighting->finishes.items[i];
    if (held->finish.layer_count > 0) {
      status = held->sent_bands == lighting->bands
                   ? MJCL_OK
                   : send_tables(held, lighting->bands, renderer, error);
      staged[count++] = held->finish;
    }
  }
  if (status == MJCL_OK) {
    status = mjcl_plan_add_input(renderer, plan, staged, count * sizeof *staged,
                                 &lighting->table.finishes_at, error);
  }
  lighting->table.finish_count = count;
  free(staged);
  return status;
}

void mjcl_finishes_free(mjcl_lighting* lighting) {
  for (size_t i = 0; i < lighting->finishes.count; i++) {
    free_tables(&lighting->finishes.items[i]);
  }
  free(lighting->finishes.items);
}
