// Keeps the values that environments are given, and notes which of them changed.
#include <stdlib.h>
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// What one call does to each field of a layer.
typedef struct {
  mjcl_layer layer;
  mjcl_envs envs;
  bool is_named[MJCL_FIELD_COUNT];
  bool is_given[MJCL_FIELD_COUNT];  // else it is reset
} change;

static const char* sheet_name(int layer, int id) {
  return layer == MJCL_LAYER_MODELS ? "a list of models" : mjcl_mujoco_field_names()[id];
}

size_t mjcl_population(const mjcl_fields* fields) {
  size_t told = fields->backgrounds.env_count, seen = fields->backgrounds.is_set.count;
  for (int layer = 0; layer < MJCL_LAYER_COUNT; layer++) {
    for (size_t i = 0; i < fields->set_count; i++) {
      const mjcl_sheet* sheet = &fields->sheets[layer][fields->set_ids[i]];
      told = told ? told : sheet->env_count;
      seen = sheet->is_set.count > seen ? sheet->is_set.count : seen;
    }
  }
  return told ? told : seen + 1;
}

mjcl_status mjcl_check_population(const mjcl_fields* fields, size_t env_count, mjcl_error* error) {
  for (int layer = 0; layer < MJCL_LAYER_COUNT; layer++) {
    for (size_t i = 0; i < fields->set_count; i++) {
      const int id = fields->set_ids[i];
      MJCL_TRY(
          mjcl_sheet_check(&fields->sheets[layer][id], sheet_name(layer, id), env_count, error));
    }
  }
  return mjcl_sheet_check(&fields->backgrounds, "the background", env_count, error);
}

static bool stays(const change* c, int layer, int id) {
  return c->envs.selected || layer != (int)c->layer || !c->is_named[id];
}

// All that stays must suit the population, whose size is taken from it if the call has none.
static mjcl_status check_change(const mjcl_fields* fields, change* c, mjcl_error* error) {
  if (!c->envs.selected && !memchr(c->is_given, true, sizeof c->is_given)) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(c->envs.selected || c->envs.env_count > 0,
               "there are 0 environments; give at least one");
  for (int layer = 0; layer < MJCL_LAYER_COUNT; layer++) {
    for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
      const mjcl_sheet* sheet = &fields->sheets[layer][id];
      c->envs.env_count = c->envs.env_count ? c->envs.env_count : sheet->env_count;
      if (c->envs.env_count > 0 && sheet->is_set.count > 0 && stays(c, layer, id)) {
        MJCL_TRY(mjcl_sheet_check(sheet, sheet_name(layer, id), c->envs.env_count, error));
      }
    }
  }
  return mjcl_envs_check(&c->envs, error);
}

static mjcl_status begin(mjcl_mujoco* adapter, change* c, mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  MJCL_TRY(check_change(fields, c, error));
  MJCL_TRY(mjcl_doubt_envs(adapter, &c->envs, error));
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    if (c->is_given[id]) {
      const mjcl_array layout = mjcl_field_layout(&fields->model, id);
      c->is_given[id] = layout.count > 0;
      MJCL_TRY(mjcl_sheet_reserve(&fields->sheets[c->layer][id], &c->envs,
                                  mjcl_array_bytes(&layout), error));
    }
  }
  return MJCL_OK;
}

static void mark_stale(mjcl_fields* fields, int id, size_t env) {
  if (env < fields->stale.count) {
    fields->stale.items[env] |= (uint8_t)mjcl_field_table[id].effects;
  }
}

static void store_row(mjcl_fields* fields, mjcl_layer layer, int id, size_t env,
                      const void* values) {
  mjcl_sheet* sheet = &fields->sheets[layer][id];
  char* row = sheet->rows.items + env * sheet->row_bytes;
  if (!sheet->is_set.items[env] || memcmp(row, values, sheet->row_bytes) != 0) {
    memcpy(row, values, sheet->row_bytes);
    sheet->is_set.items[env] = true;
    mark_stale(fields, id, env);
  }
}

static void reset_rows(mjcl_fields* fields, const change* c, int id) {
  mjcl_sheet* sheet = &fields->sheets[c->layer][id];
  const size_t count = c->envs.selected ? c->envs.selected_count : sheet->is_set.count;
  for (size_t i = 0; i < count; i++) {
    const size_t env = mjcl_envs_at(&c->envs, i);
    if (mjcl_sheet_row(sheet, env)) {
      sheet->is_set.items[env] = false;
      mark_stale(fields, id, env);
    }
  }
}

static void finish(mjcl_fields* fields, const change* c) {
  uint32_t effects = 0;
  fields->set_count = 0;
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    if (c->is_named[id]) {
      if (!c->is_given[id]) {
        reset_rows(fields, c, id);
      }
      mjcl_sheet_settle(&fields->sheets[c->layer][id], &c->envs);
    }
    if (fields->sheets[MJCL_LAYER_MODELS][id].is_set.count > 0 ||
        fields->sheets[MJCL_LAYER_FIELDS][id].is_set.count > 0) {
      effects |= mjcl_field_table[id].effects;
      fields->set_ids[fields->set_count++] = (uint8_t)id;
    }
  }
  if (effects != fields->effects) {
    fields->effects = effects;
    mjcl_forget_tables(fields);
  }
}

static mjcl_status set_layer(mjcl_mujoco* adapter, mjcl_layer layer, const mjcl_envs* envs,
                             const mjcl_array* arrays, size_t count, mjcl_error* error) {
  MJCL_REQUIRE(adapter && (arrays || count == 0), "the renderer or the fields are NULL");
  MJCL_TRY(mjcl_envs_check(envs, error));
  mjcl_fields* fields = &adapter->fields;
  change c = {.layer = layer, .envs = *envs};
  const mjcl_array* values[MJCL_FIELD_COUNT] = {0};
  for (const mjcl_array* array = arrays; array < arrays + count; array++) {
    int id;
    MJCL_TRY(mjcl_field_find(&fields->model, array->name, &id, error));
    MJCL_REQUIRE(!c.is_named[id], "%s is given twice", array->name);
    c.is_named[id] = true;
    c.is_given[id] = array->data != NULL;
    values[id] = array;
    if (array->data) {
      MJCL_TRY(mjcl_field_check(&fields->model, id, array, envs, error));
      MJCL_TRY(layer == MJCL_LAYER_FIELDS ? mjcl_doubt_colors(adapter, id, array, error) : MJCL_OK);
      if (!MJCL_LIST_RESIZE(&fields->derived[id], mjcl_field_layout(&fields->model, id).count)) {
        return MJCL_NO_MEMORY("a field");
      }
    }
  }
  MJCL_TRY(begin(adapter, &c, error));
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    const mjcl_array layout = mjcl_field_layout(&fields->model, id);
    for (size_t i = 0; c.is_given[id] && i < mjcl_envs_count(envs); i++) {
      store_row(fields, layer, id, mjcl_envs_at(envs, i),
                mjcl_field_row(id, values[id], i, &layout, fields->derived[id].items));
    }
  }
  finish(fields, &c);
  return MJCL_OK;
}

mjcl_status mjcl_mujoco_set_fields(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                   const mjcl_array* fields, size_t field_count,
                                   mjcl_error* error) {
  return set_layer(renderer, MJCL_LAYER_FIELDS, envs, fields, field_count, error);
}

mjcl_status mjcl_mujoco_set_model_fields(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                         const mjcl_array* fields, size_t field_count,
                                         mjcl_error* error) {
  return set_layer(renderer, MJCL_LAYER_MODELS, envs, fields, field_count, error);
}

mjcl_status mjcl_mujoco_set_located_models(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                           const mjcl_located_model* models, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_envs_check(envs, error));
  mjcl_fields* fields = &renderer->fields;
  change c = {.layer = MJCL_LAYER_MODELS, .envs = *envs};
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    c.is_named[id] = true;
    c.is_given[id] = models && mjcl_field_in(&fields->model, id)->count > 0;
    for (size_t i = 0; c.is_given[id] && i < mjcl_envs_count(envs); i++) {
      MJCL_REQUIRE(models[i].fields[id], "models[%zu] is not from mjcl_mujoco_locate_model", i);
    }
  }
  MJCL_TRY(begin(renderer, &c, error));
  for (size_t i = 0; models && i < mjcl_envs_count(envs); i++) {
    for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
      if (c.is_given[id]) {
        store_row(fields, c.layer, id, mjcl_envs_at(envs, i), models[i].fields[id]);
      }
    }
  }
  finish(fields, &c);
  return MJCL_OK;
}

mjcl_array mjcl_field_up_to(const mjcl_fields* fields, mjcl_layer top, int id, size_t env) {
  for (int layer = (int)top; layer >= 0; layer--) {
    const void* row = mjcl_sheet_row(&fields->sheets[layer][id], env);
    if (row) {
      mjcl_array array = mjcl_field_layout(&fields->model, id);
      array.data = row;
      return array;
    }
  }
  return *mjcl_field_in(&fields->model, id);
}

void mjcl_overlay_fields(const mjcl_mujoco* adapter, size_t env, mjcl_model* model) {
  for (size_t i = 0; i < adapter->fields.set_count; i++) {
    const int id = adapter->fields.set_ids[i];
    *mjcl_field_in(model, id) = mjcl_field_up_to(&adapter->fields, MJCL_LAYER_FIELDS, id, env);
  }
}

uint32_t mjcl_layer_effects(const mjcl_fields* fields, mjcl_layer layer, size_t env) {
  uint32_t effects = 0;
  for (size_t i = 0; i < fields->set_count; i++) {
    const int id = fields->set_ids[i];
    effects |= mjcl_has_field(fields, layer, id, env) ? mjcl_field_table[id].effects : 0;
  }
  return effects;
}

void mjcl_fields_free(mjcl_fields* fields) {
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    for (int layer = 0; layer < MJCL_LAYER_COUNT; layer++) {
      mjcl_sheet_free(&fields->sheets[layer][id]);
    }
    free(fields->derived[id].items);
  }
  for (int table = 0; table < MJCL_TABLE_COUNT; table++) {
    free(fields->tables[table].bytes.items);
  }
  free(fields->stale.items);
  free(fields->mesh_sizes.items);
  free(fields->terrains.items);
  free(fields->terrain_of.items);
  mjcl_sheet_free(&fields->backgrounds);
  free(fields->shared_background.items);
}
