// Imports an environment as the model itself is imported, with its fields laid over the model's,
// and keeps the result until one of them or the model changes.
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "hash.h"
#include "status.h"

static const struct {
  uint32_t effect;
  size_t item_bytes;
} kinds[MJCL_TABLE_COUNT] = {
    [MJCL_TABLE_GEOMS] = {MJCL_ON_OBJECTS, sizeof(mjcl_geom)},
    [MJCL_TABLE_FIGURES] = {MJCL_ON_OBJECTS, sizeof(mjcl_figure)},
    [MJCL_TABLE_LIGHTS] = {MJCL_ON_LIGHTS, sizeof(mjcl_light)},
    [MJCL_TABLE_CAMERAS] = {MJCL_ON_CAMERAS, sizeof(mjcl_camera)},
    [MJCL_TABLE_BODIES] = {MJCL_ON_MASSES, sizeof(mjcl_body)},
};

static char* row_of(const mjcl_fields* fields, mjcl_table_id id, size_t env) {
  return fields->tables[id].bytes.items + env * fields->tables[id].width * kinds[id].item_bytes;
}

static bool is_used(const mjcl_fields* fields, mjcl_table_id id) {
  return fields->stale.count > 0 && (fields->effects & kinds[id].effect);
}

static mjcl_status widen(mjcl_fields* fields, mjcl_table_id id, size_t width, mjcl_error* error) {
  mjcl_own_table* table = &fields->tables[id];
  if (width <= table->width) {
    return MJCL_OK;
  }
  const size_t old_bytes = table->width * kinds[id].item_bytes,
               new_bytes = width * kinds[id].item_bytes;
  if (!MJCL_LIST_RESIZE(&table->bytes, fields->stale.count * new_bytes)) {
    return MJCL_NO_MEMORY("the scenes of the environments");
  }
  for (size_t env = fields->stale.count; old_bytes > 0 && env-- > 0;) {
    char* row = table->bytes.items + env * new_bytes;
    memmove(row, table->bytes.items + env * old_bytes, old_bytes);
    memset(row + old_bytes, 0, new_bytes - old_bytes);
  }
  table->width = width;
  return MJCL_OK;
}

static mjcl_status keep_row(mjcl_fields* fields, mjcl_table_id id, size_t env, const void* items,
                            size_t count, mjcl_error* error) {
  MJCL_TRY(widen(fields, id, count, error));
  const size_t width = fields->tables[id].width, item_bytes = kinds[id].item_bytes;
  if (count > 0) {
    memcpy(row_of(fields, id, env), items, count * item_bytes);
  }
  if (count < width) {
    memset(row_of(fields, id, env) + count * item_bytes, 0, (width - count) * item_bytes);
  }
  return MJCL_OK;
}

#define KEEP(table, list) \
  keep_row(&adapter->fields, MJCL_TABLE_##table, env, (list).items, (list).count, error)

// All environments share the look, so the glow of a scene without lights must be a light here.
static void add_glow(mjcl_mujoco* adapter) {
  if (adapter->lights.count == 0) {
    const float glow = MJCL_AMBIENT_WITHOUT_LIGHTS;
    adapter->lights.items[adapter->lights.count++] =
        (mjcl_light){.kind = MJCL_LIGHT_HEAD, .ambient = {glow, glow, glow}};
  }
}

mjcl_status mjcl_open_env(mjcl_mujoco* adapter, size_t env, uint32_t effects, mjcl_error* error) {
  if (!adapter->fields.effects) {
    return MJCL_OK;
  }
  mjcl_overlay_fields(adapter, env, &adapter->model);
  MJCL_TRY(mjcl_derive_fields(adapter, env, effects, error));
  return effects & MJCL_ON_OBJECTS
             ? mjcl_open_terrains(adapter, env, effects & MJCL_ON_HEIGHTS, error)
             : MJCL_OK;
}

void mjcl_close_env(mjcl_mujoco* adapter) {
  mjcl_drop_derived(adapter);
  adapter->model = adapter->fields.model;
  adapter->fields.own_terrains = NULL;
}

static mjcl_status import_env(mjcl_mujoco* adapter, size_t env, uint32_t stale, mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  MJCL_TRY(mjcl_open_env(adapter, env, stale, error));
  if (stale & MJCL_ON_OBJECTS) {
    MJCL_TRY(mjcl_import_objects(adapter, error));
    MJCL_TRY(KEEP(GEOMS, adapter->geoms));
    MJCL_TRY(KEEP(FIGURES, adapter->figures.all));
    if (adapter->figures.most_geoms > fields->most_figure_geoms) {
      fields->most_figure_geoms = adapter->figures.most_geoms;
    }
  }
  if (stale & MJCL_ON_LIGHTS) {
    MJCL_TRY(mjcl_import_lights(adapter, error));
    add_glow(adapter);
    MJCL_TRY(KEEP(LIGHTS, adapter->lights));
  }
  if (stale & MJCL_ON_CAMERAS) {
    MJCL_TRY(mjcl_import_cameras(adapter, error));
    MJCL_TRY(KEEP(CAMERAS, adapter->cameras));
  }
  if (stale & MJCL_ON_MASSES) {
    MJCL_TRY(mjcl_import_bodies(adapter, error));
    MJCL_TRY(KEEP(BODIES, adapter->bodies));
  }
  const bool moves_fog = adapter->options.desc.fog && mjcl_real(&adapter->model.extent, 0) !=
                                                          mjcl_real(&fields->model.extent, 0);
  return moves_fog ? mjcl_warn(adapter, error,
                               "fog follows the stat.extent of the renderer's model, and not that "
                               "of each environment")
                   : MJCL_OK;
}

// Of all whose edits show without an upload.
static uint64_t hash_model(const mjcl_model* m) {
  const mjcl_array* const assets[] = {
      &m->names,         &m->mesh_vert,       &m->mesh_normal,        &m->mesh_texcoord,
      &m->mesh_face,     &m->mesh_facenormal, &m->mesh_facetexcoord,  &m->mesh_graph,
      &m->hfield_data,   &m->tex_data,        &m->skin_vert,          &m->skin_face,
      &m->skin_texcoord, &m->skin_bonevertid, &m->skin_bonevertweight};
  uint64_t hash = 0;
  for (size_t i = 0; i < MJCL_MODEL_ARRAY_COUNT; i++) {
    const mjcl_array* array = mjcl_model_array(m, i);
    bool is_passed_over = array->count == 0;
    for (size_t k = 0; !is_passed_over && k < sizeof assets / sizeof assets[0]; k++) {
      is_passed_over = array == assets[k];
    }
    hash = is_passed_over ? hash : mjcl_hash_bytes(hash, array->data, mjcl_array_bytes(array));
  }
  return hash;
}

static mjcl_status start_tables(mjcl_fields* fields, size_t env_count, mjcl_error* error) {
  const uint64_t hash = hash_model(&fields->model);
  if (hash == fields->model_hash && env_count == fields->stale.count) {
    return MJCL_OK;
  }
  mjcl_release_terrains(fields);
  for (int id = 0; id < MJCL_TABLE_COUNT; id++) {
    fields->tables[id].width = fields->tables[id].bytes.count = 0;
  }
  fields->most_figure_geoms = 0;
  if (!MJCL_LIST_RESIZE(&fields->stale, env_count)) {
    mjcl_forget_tables(fields);
    return MJCL_NO_MEMORY("the scenes of the environments");
  }
  memset(fields->stale.items, (int)fields->effects, env_count);
  fields->model_hash = hash;
  return MJCL_OK;
}

static mjcl_status import_stale_envs(mjcl_mujoco* adapter, const mjcl_envs* envs,
                                     mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  MJCL_TRY(mjcl_check_population(fields, envs->env_count, error));
  if (!fields->effects || envs->env_count == 0) {
    return MJCL_OK;
  }
  MJCL_TRY(start_tables(fields, envs->env_count, error));
  fields->rest_center = (mjcl_rest_center){0};
  mjcl_status status = MJCL_OK;
  for (size_t i = 0; status == MJCL_OK && i < mjcl_envs_count(envs); i++) {
    const size_t env = mjcl_envs_at(envs, i);
    if (fields->stale.items[env]) {
      mjcl_error cause;
      status = import_env(adapter, env, fields->stale.items[env], &cause);
      mjcl_drop_derived(adapter);
      if (status == MJCL_OK) {
        fields->stale.items[env] = 0;
      } else {
        mjcl_fail(error, status, "in environment %zu, %s", env, cause.message);
      }
    }
  }
  mjcl_close_env(adapter);
  return status;
}

mjcl_status mjcl_import_envs(mjcl_mujoco* adapter, const mjcl_envs* envs, mjcl_error* error) {
  // An environment's import overwrites the adapter's lists, so the scene comes last in any case.
  const mjcl_status status = import_stale_envs(adapter, envs, error);
  MJCL_TRY(mjcl_import_scene(adapter, error));
  return status;
}

mjcl_status mjcl_match_tables(mjcl_mujoco* adapter, mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  bool has_room = true;
  if (is_used(fields, MJCL_TABLE_GEOMS)) {
    MJCL_TRY(widen(fields, MJCL_TABLE_GEOMS, adapter->geoms.count, error));
    has_room &= MJCL_LIST_RESIZE(&adapter->geoms, fields->tables[MJCL_TABLE_GEOMS].width);
    if (fields->most_figure_geoms > adapter->figures.most_geoms) {
      adapter->figures.most_geoms = fields->most_figure_geoms;
    }
  }
  if (is_used(fields, MJCL_TABLE_LIGHTS)) {
    add_glow(adapter);
    MJCL_TRY(widen(fields, MJCL_TABLE_LIGHTS, adapter->lights.count, error));
    has_room &= MJCL_LIST_RESIZE(&adapter->lights, fields->tables[MJCL_TABLE_LIGHTS].width);
  }
  return has_room ? MJCL_OK : MJCL_NO_MEMORY("the scene");
}

static const void* differing(const mjcl_fields* fields, mjcl_table_id id, const mjcl_batch* batch,
                             const void* shared) {
  const size_t row_bytes =
      is_used(fields, id) ? fields->tables[id].width * kinds[id].item_bytes : 0;
  for (size_t env = 0; row_bytes > 0 && env < batch->env_count; env++) {
    if (memcmp(row_of(fields, id, batch->rows[env]), shared, row_bytes) != 0) {
      return fields->tables[id].bytes.items;
    }
  }
  return NULL;
}

void mjcl_attach_tables(const mjcl_mujoco* adapter, mjcl_batch* batch) {
  const mjcl_fields* fields = &adapter->fields;
  batch->geoms = differing(fields, MJCL_TABLE_GEOMS, batch, adapter->geoms.items);
  batch->lights = differing(fields, MJCL_TABLE_LIGHTS, batch, adapter->lights.items);
  batch->cameras = differing(fields, MJCL_TABLE_CAMERAS, batch, adapter->cameras.items);
  batch->bodies = differing(fields, MJCL_TABLE_BODIES, batch, adapter->bodies.items);
}

const mjcl_geom* mjcl_env_geoms(const mjcl_mujoco* adapter, size_t env) {
  const mjcl_fields* fields = &adapter->fields;
  return is_used(fields, MJCL_TABLE_GEOMS) && adapter->geoms.count > 0
             ? (const mjcl_geom*)row_of(fields, MJCL_TABLE_GEOMS, env)
             : adapter->geoms.items;
}

mjcl_figures mjcl_env_figures(const mjcl_mujoco* adapter, size_t env) {
  const mjcl_fields* fields = &adapter->fields;
  mjcl_figures figures = adapter->figures;
  if (is_used(fields, MJCL_TABLE_FIGURES)) {
    const size_t width = fields->tables[MJCL_TABLE_FIGURES].width;
    figures.all.items = width ? (mjcl_figure*)row_of(fields, MJCL_TABLE_FIGURES, env) : NULL;
    figures.all.count = 0;
    while (figures.all.count < width && figures.all.items[figures.all.count].draw) {
      figures.all.count++;
    }
  }
  return figures;
}
