// What environments have of their own: values of the model's fields, and the tables of the core
// that are imported from them.
#ifndef MJCL_MUJOCO_FIELDS_INSIDE_H_
#define MJCL_MUJOCO_FIELDS_INSIDE_H_

#include "adapters/mujoco/fields/table.h"
#include "adapters/mujoco/figures/figures.h"
#include "list.h"

// Something that some environments have a row of. Zeroed, none has.
typedef struct mjcl_sheet {
  size_t env_count;  // 0: no call has told it
  MJCL_LIST(bool) is_set;
  MJCL_LIST(char) rows;
  size_t row_bytes;
} mjcl_sheet;

// Each lies over the one before.
typedef enum mjcl_layer { MJCL_LAYER_MODELS, MJCL_LAYER_FIELDS, MJCL_LAYER_COUNT } mjcl_layer;

// A list for each environment. The shorter ones are padded with zeros, which draw nothing.
typedef struct mjcl_own_table {
  MJCL_LIST(char) bytes;
  size_t width;  // items in a row
} mjcl_own_table;

typedef enum mjcl_table_id {
  MJCL_TABLE_GEOMS,
  MJCL_TABLE_FIGURES,
  MJCL_TABLE_LIGHTS,
  MJCL_TABLE_CAMERAS,
  MJCL_TABLE_BODIES,
  MJCL_TABLE_COUNT
} mjcl_table_id;

// A height field on the core, which all environments that have the same heights share.
typedef struct mjcl_terrain {
  uint64_t hash;
  uint32_t core_id;
  size_t user_count;
} mjcl_terrain;

// The centre of mass of a subtree in qpos0, and what it was found from.
typedef struct mjcl_rest_center {
  int64_t body;
  const void* sources[4];
  mjcl_vec center;
} mjcl_rest_center;

typedef struct mjcl_fields {
  mjcl_model model;  // the renderer's own, while the adapter's shows an environment's
  mjcl_sheet sheets[MJCL_LAYER_COUNT][MJCL_FIELD_COUNT];
  uint32_t effects;                   // of all that are set
  uint8_t set_ids[MJCL_FIELD_COUNT];  // of those, so that an overlay passes over the rest
  size_t set_count;

  uint64_t model_hash;       // when the tables were imported
  MJCL_LIST(uint8_t) stale;  // per environment: mjcl_effect
  mjcl_own_table tables[MJCL_TABLE_COUNT];
  size_t most_figure_geoms;

  MJCL_LIST(double) derived[MJCL_FIELD_COUNT];  // of the environment being imported
  uint8_t derived_ids[MJCL_FIELD_COUNT];        // of those that the adapter's model shows
  size_t derived_count;
  mjcl_rest_center rest_center;
  MJCL_LIST(mjcl_vec) mesh_sizes;  // zero: not measured yet

  MJCL_LIST(mjcl_terrain) terrains;
  MJCL_LIST(uint32_t) terrain_of;  // (environments x nhfield) an index + 1; 0: none yet
  uint32_t* own_terrains;          // the row of the environment being imported, if it has its own

  mjcl_sheet backgrounds;
  MJCL_LIST(uint8_t) shared_background;
} mjcl_fields;

// sheet.c
static inline const void* mjcl_sheet_row(const mjcl_sheet* sheet, size_t env) {
  return env < sheet->is_set.count && sheet->is_set.items[env]
             ? sheet->rows.items + env * sheet->row_bytes
             : NULL;
}
// Fails unless the sheet suits a population of this size.
mjcl_status mjcl_sheet_check(const mjcl_sheet* sheet, const char* name, size_t env_count,
                             mjcl_error* error);
// Makes room for `envs`, without a change to what is set.
mjcl_status mjcl_sheet_reserve(mjcl_sheet* sheet, const mjcl_envs* envs, size_t row_bytes,
                               mjcl_error* error);
// Ends a change to `envs`.
void mjcl_sheet_settle(mjcl_sheet* sheet, const mjcl_envs* envs);
void mjcl_sheet_free(mjcl_sheet* sheet);

// store.c
void mjcl_fields_free(mjcl_fields* fields);
// Gives *model, a copy of the renderer's, the fields of an environment.
void mjcl_overlay_fields(const mjcl_mujoco* adapter, size_t env, mjcl_model* model);
// An environment's field, as the layers up to `top` have it.
mjcl_array mjcl_field_up_to(const mjcl_fields* fields, mjcl_layer top, int id, size_t env);
// The effects of all that an environment has in a layer.
uint32_t mjcl_layer_effects(const mjcl_fields* fields, mjcl_layer layer, size_t env);
// The size of the population or, if no call has told it, one that holds every kind of environment.
size_t mjcl_population(const mjcl_fields* fields);
// Fails unless all that is set suits a population of this size.
mjcl_status mjcl_check_population(const mjcl_fields* fields, size_t env_count, mjcl_error* error);

static inline bool mjcl_has_field(const mjcl_fields* fields, mjcl_layer layer, int id, size_t env) {
  return mjcl_sheet_row(&fields->sheets[layer][id], env) != NULL;
}

// derive.c. Brings the adapter's model, which shows `env`, to what MuJoCo would work from.
mjcl_status mjcl_derive_fields(mjcl_mujoco* adapter, size_t env, uint32_t effects,
                               mjcl_error* error);
// A copy of the adapter's array, which takes its place until mjcl_drop_derived. NULL without
// memory.
double* mjcl_derived_field(mjcl_mujoco* adapter, int id);
void mjcl_drop_derived(mjcl_mujoco* adapter);
// In qpos0.
mjcl_pose mjcl_rest_pose(const mjcl_model* model, int64_t body);

// doubts.c. Both take what has been checked.
mjcl_status mjcl_doubt_envs(mjcl_mujoco* adapter, const mjcl_envs* envs, mjcl_error* error);
mjcl_status mjcl_doubt_colors(mjcl_mujoco* adapter, int id, const mjcl_array* values,
                              mjcl_error* error);

// derive_shapes.c
mjcl_status mjcl_derive_shapes(mjcl_mujoco* adapter, size_t env, mjcl_error* error);

// terrain.c
// Before an environment's objects are imported.
mjcl_status mjcl_open_terrains(mjcl_mujoco* adapter, size_t env, bool have_changed,
                               mjcl_error* error);
mjcl_status mjcl_import_terrain(mjcl_mujoco* adapter, int64_t id, uint32_t* core_id_out,
                                mjcl_error* error);
void mjcl_release_terrains(mjcl_fields* fields);

// own_tables.c
// Brings the tables of the environments that are drawn up to date, and imports the scene.
mjcl_status mjcl_import_envs(mjcl_mujoco* adapter, const mjcl_envs* envs, mjcl_error* error);
// Until it is closed, after a failure too, the adapter's model is that of an environment whose
// tables are up to date. `effects` says what will be imported from it.
mjcl_status mjcl_open_env(mjcl_mujoco* adapter, size_t env, uint32_t effects, mjcl_error* error);
void mjcl_close_env(mjcl_mujoco* adapter);
// Makes the adapter's lists and the environments' equally long.
mjcl_status mjcl_match_tables(mjcl_mujoco* adapter, mjcl_error* error);
// Sets those tables of a batch in which any of its rows differs from the scene.
void mjcl_attach_tables(const mjcl_mujoco* adapter, mjcl_batch* batch);
// These are for an environment whose tables are up to date. It has as many geoms as the scene.
const mjcl_geom* mjcl_env_geoms(const mjcl_mujoco* adapter, size_t env);
mjcl_figures mjcl_env_figures(const mjcl_mujoco* adapter, size_t env);
// Has everything imported again.
static inline void mjcl_forget_tables(mjcl_fields* fields) { fields->stale.count = 0; }

// skeleton.c
// A shallow copy of the mjModel, through which MuJoCo's kinematics see an environment's fields.
typedef struct mjcl_skeleton {
  MJCL_LIST(uintptr_t) words;
  MJCL_LIST(uint8_t) zeros;
  size_t word_of[MJCL_FIELD_COUNT];  // 0: the field plays no part
} mjcl_skeleton;

mjcl_status mjcl_skeleton_copy(mjcl_skeleton* skeleton, const mjcl_model* model, mjcl_error* error);
// Points the copy to the arrays of *model, and makes it that model's mjModel.
void mjcl_skeleton_dress(const mjcl_skeleton* skeleton, mjcl_model* model);
void mjcl_skeleton_free(mjcl_skeleton* skeleton);

// background.c
// How many of `count` environments, from `first` on among `envs`, are as that one in having a
// background or none.
size_t mjcl_background_run(const mjcl_fields* fields, const mjcl_envs* envs, size_t first,
                           size_t count);
// For a batch whose rows are such a run.
mjcl_status mjcl_attach_backgrounds(mjcl_mujoco* adapter, mjcl_batch* batch, mjcl_error* error);

#endif  // MJCL_MUJOCO_FIELDS_INSIDE_H_
