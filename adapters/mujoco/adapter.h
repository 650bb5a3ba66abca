// The inside of a MuJoCo renderer, and the steps that turn its model into a scene.
#ifndef MJCL_MUJOCO_ADAPTER_H_
#define MJCL_MUJOCO_ADAPTER_H_

#include "adapters/mujoco/deformable/deformable.h"
#include "adapters/mujoco/fields/fields.h"
#include "adapters/mujoco/figures/figures.h"
#include "adapters/mujoco/model/model.h"
#include "list.h"
#include "space.h"

#define MJCL_RADIANS_PER_DEGREE (MJCL_PI / 180)
// What MuJoCo lights a scene with that has no light at all.
#define MJCL_AMBIENT_WITHOUT_LIGHTS 0.3f

// mjcl_mujoco_desc with its defaults filled in, its names resolved and its arrays copied.
typedef struct mjcl_options {
  mjcl_mujoco_desc desc;  // only its numbers and switches
  mjcl_scene_option shown;
  MJCL_LIST(mjcl_mujoco_camera) cameras;
  MJCL_LIST(bool) is_foreground;  // per body
} mjcl_options;

// The sources of meshes. Each has its own range of ids in the core.
typedef enum mjcl_mesh_kind {
  MJCL_MESH_PLAIN,
  MJCL_MESH_HULL,
  MJCL_MESH_HFIELD,
  MJCL_MESH_KINDS
} mjcl_mesh_kind;

typedef struct mjcl_warning {
  char text[320];
} mjcl_warning;

// What a thread needs to run MuJoCo's kinematics.
typedef struct mjcl_poser {
  void* data;  // an mjData
  mjcl_skeleton skeleton;
} mjcl_poser;

struct mjcl_mujoco {
  mjcl_model model;
  mjcl_options options;
  mjcl_renderer* core;

  // Assets go to the device when something first shows them: collision meshes mostly never do.
  MJCL_LIST(uint32_t) mesh_ids[MJCL_MESH_KINDS];  // the core's id + 1; 0: not set yet
  uint32_t mesh_count;
  MJCL_LIST(bool) has_texture;
  bool has_white_texture;
  mjcl_deformables deformables;

  // Imported again at each render.
  MJCL_LIST(mjcl_body) bodies;
  MJCL_LIST(mjcl_geom) geoms;
  MJCL_LIST(mjcl_light) lights;
  MJCL_LIST(mjcl_camera) cameras;
  mjcl_figures figures;
  mjcl_scene scene;

  mjcl_fields fields;

  MJCL_LIST(float) poses;             // of the environments being rendered
  MJCL_LIST(mjcl_geom) figure_geoms;  // likewise
  MJCL_LIST(size_t) figure_geom_counts;
  MJCL_LIST(float) times;
  MJCL_LIST(uint32_t) rows;
  MJCL_LIST(mjcl_poser) posers;  // one for each thread that has done kinematics

  MJCL_LIST(mjcl_geom) slots;         // the extra geoms of the last topology
  bool has_slots_only;                // the scene's geoms are among them
  MJCL_LIST(mjcl_geom) spread_geoms;  // those of a batch, each in its slot

  MJCL_LIST(mjcl_warning) warnings;
  size_t returned_warnings;
};

// Queues a warning, unless the same one was queued before.
mjcl_status mjcl_warn(mjcl_mujoco* adapter, mjcl_error* error, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// options.c. After a failure, too, the options must be freed.
mjcl_status mjcl_options_resolve(mjcl_options* options, const mjcl_model* model,
                                 const mjcl_mujoco_desc* desc, mjcl_error* error);
void mjcl_options_free(mjcl_options* options);

// model/assets.c. Both set the asset on the core if it is not there yet, or if `again` says so.
mjcl_status mjcl_import_mesh(mjcl_mujoco* adapter, mjcl_mesh_kind kind, int64_t id, bool again,
                             uint32_t* core_id_out, mjcl_error* error);
mjcl_status mjcl_import_texture(mjcl_mujoco* adapter, int64_t id, bool again, bool* is_cube_out,
                                mjcl_error* error);
mjcl_status mjcl_set_hfield(mjcl_mujoco* adapter, int64_t id, uint32_t core_id, mjcl_error* error);

// model/material.c
typedef struct mjcl_texture_use {
  int64_t texture;  // -1: none
  float repeat[2];
  bool is_uniform;
  uint32_t normal_map;  // a texture + 1; 0: none
} mjcl_texture_use;

// Sets the colour and terms of *material, and returns its texture.
mjcl_texture_use mjcl_import_material(const mjcl_mujoco* adapter, int64_t material_id,
                                      const float own_rgba[4], mjcl_material* material);

// The same for what always counts as moving, and so fades under MJCL_SHOW_TRANSPARENT.
mjcl_texture_use mjcl_import_moving_material(const mjcl_mujoco* adapter, int64_t material_id,
                                             const mjcl_array* own_rgbas, int64_t row,
                                             mjcl_material* material);
bool mjcl_is_default_rgba(const float rgba[4]);

// For a geom whose shape is set. `size` is that of its mjvGeom.
mjcl_status mjcl_import_mapping(mjcl_mujoco* adapter, mjcl_texture_use use, const float size[3],
                                bool has_texcoords, mjcl_geom* geom, mjcl_error* error);

// model/geoms.c
typedef struct mjcl_shape_source {
  int64_t type;     // MJ_PLANE to MJ_SDF
  int64_t data_id;  // of its mesh or height field
  bool shows_hull;
  float size[3];  // as in mjvGeom
} mjcl_shape_source;

// Sets a geom's shape, size, cells and texture mapping.
mjcl_status mjcl_import_shape(mjcl_mujoco* adapter, const mjcl_shape_source* source,
                              mjcl_texture_use use, mjcl_geom* geom, mjcl_error* error);
bool mjcl_is_group_shown(const uint8_t groups[6], int64_t group);
// MJCL_GEOM_FOREGROUND if any of `count` bodies, listed from `first` on, is foreground; else 0.
uint32_t mjcl_foreground_flag(const mjcl_mujoco* adapter, const mjcl_array* bodies, int64_t first,
                              int64_t count);
mjcl_status mjcl_append_geom(mjcl_mujoco* adapter, const mjcl_geom* geom, mjcl_error* error);
mjcl_status mjcl_import_geoms(mjcl_mujoco* adapter, mjcl_error* error);

// model/cameras.c
mjcl_mount mjcl_import_mount(int64_t mode, int64_t body, int64_t target_body,
                             const mjcl_array* const positions[3], int64_t row);
mjcl_status mjcl_import_cameras(mjcl_mujoco* adapter, mjcl_error* error);

// model/lights.c
mjcl_status mjcl_import_lights(mjcl_mujoco* adapter, mjcl_error* error);
// Sets the shadow fields of a light whose kind and cutoff are set.
void mjcl_import_shadow(const mjcl_mujoco* adapter, bool casts_shadow, mjcl_light* light);

// model/scene.c
mjcl_status mjcl_import_bodies(mjcl_mujoco* adapter, mjcl_error* error);
// All geoms and figures.
mjcl_status mjcl_import_objects(mjcl_mujoco* adapter, mjcl_error* error);
mjcl_status mjcl_import_look(mjcl_mujoco* adapter, mjcl_look* look, mjcl_error* error);
// Reads the whole model again and sets the scene on the core.
mjcl_status mjcl_import_scene(mjcl_mujoco* adapter, mjcl_error* error);

// kinematics.c
size_t mjcl_mocap_count(const mjcl_model* m);
bool mjcl_uses_skeleton(const mjcl_mujoco* adapter);
bool mjcl_needs_kinematics(const mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                           size_t index);
// An mjData with the poses of one state: its own, or `scratch` if it needs kinematics.
const void* mjcl_posed_data(const mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                            size_t index, size_t mocaps, void* scratch);
// Makes the first `count` of the adapter's posers ready.
mjcl_status mjcl_prepare_posers(mjcl_mujoco* adapter, size_t count, mjcl_error* error);
void mjcl_drop_posers(mjcl_mujoco* adapter);

// posing.c. The poses and figures of `count` environments, from `first` on among those that
// are selected. The batch points into the adapter.
mjcl_status mjcl_pose_states(mjcl_mujoco* adapter, const mjcl_mujoco_states* states, size_t first,
                             size_t count, mjcl_batch* batch_out, mjcl_error* error);

// states.c. `batch` is the environments from `first` on, among those that are selected, with all
// that they have of their own.
typedef mjcl_status mjcl_part_taker(mjcl_mujoco* adapter, const mjcl_batch* batch, size_t first,
                                    const void* target, mjcl_error* error);
// Imports the scene, and hands the states on part by part.
mjcl_status mjcl_feed_states(mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                             mjcl_part_taker* take, const void* target, mjcl_error* error);

#endif  // MJCL_MUJOCO_ADAPTER_H_
