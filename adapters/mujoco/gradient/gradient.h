// From the gradients by the core's scene to those by a model's fields.
#ifndef MJCL_MUJOCO_GRADIENT_INSIDE_H_
#define MJCL_MUJOCO_GRADIENT_INSIDE_H_

#include <mjcl/mujoco_gradient.h>

#include "adapters/mujoco/adapter.h"
#include "adapters/mujoco/vector.h"
#include "gradient/sums.h"

// What a field's gradient takes of the core.
enum {
  MJCL_NEEDS_CAMERAS = 1 << 0,
  MJCL_NEEDS_LIGHTS = 1 << 1,
  MJCL_NEEDS_GEOMS = 1 << 2,
  MJCL_NEEDS_BODIES = 1 << 3,
  MJCL_NEEDS_TREE = MJCL_NEEDS_BODIES | MJCL_NEEDS_CAMERAS | MJCL_NEEDS_LIGHTS,
  MJCL_NEEDS_ASSETS = 1 << 4,
};

// (name, an array of the model and the floats for each of its elements, what it needs)
// clang-format off
#define MJCL_GRADIENT_FIELDS(X)                                                                    \
  X(cam_pos, cam_mode, 3, CAMERAS) X(cam_quat, cam_mode, 4, CAMERAS)                               \
  X(cam_fovy, cam_mode, 1, CAMERAS) X(cam_intrinsic, cam_mode, 4, CAMERAS)                         \
  X(cam_distortion, cam_mode, 8, CAMERAS)                                                          \
  X(light_pos, light_mode, 3, LIGHTS) X(light_dir, light_mode, 3, LIGHTS)                          \
  X(light_ambient, light_mode, 3, LIGHTS) X(light_diffuse, light_mode, 3, LIGHTS)                  \
  X(light_specular, light_mode, 3, LIGHTS) X(light_attenuation, light_mode, 3, LIGHTS)             \
  X(light_exponent, light_mode, 1, LIGHTS)                                                         \
  X(vis_headlight_ambient, headlight_ambient, 1, LIGHTS)                                           \
  X(vis_headlight_diffuse, headlight_diffuse, 1, LIGHTS)                                           \
  X(vis_headlight_specular, headlight_specular, 1, LIGHTS)                                         \
  X(geom_pos, geom_type, 3, GEOMS) X(geom_quat, geom_type, 4, GEOMS)                               \
  X(geom_size, geom_type, 3, GEOMS) X(geom_rgba, geom_type, 4, GEOMS)                              \
  X(site_pos, site_type, 3, GEOMS) X(site_quat, site_type, 4, GEOMS)                               \
  X(site_size, site_type, 3, GEOMS) X(site_rgba, site_type, 4, GEOMS)                              \
  X(geom_scale, geom_type, 3, GEOMS) X(skin_rgba, skin_rgba, 1, GEOMS)                             \
  X(mat_rgba, mat_emission, 4, GEOMS) X(mat_emission, mat_emission, 1, GEOMS)                      \
  X(mat_specular, mat_emission, 1, GEOMS) X(mat_shininess, mat_emission, 1, GEOMS)                 \
  X(mat_reflectance, mat_emission, 1, GEOMS)                                                       \
  X(xpos, body_pos, 1, BODIES) X(xquat, body_quat, 1, BODIES)                                      \
  X(body_pos, body_pos, 1, TREE) X(body_quat, body_quat, 1, TREE)                                  \
  X(mesh_vert, mesh_vert, 1, ASSETS) X(tex_data, tex_data, 1, ASSETS)
// clang-format on

typedef enum mjcl_gradient_id {
#define ID(name, ...) MJCL_BY_##name,
  MJCL_GRADIENT_FIELDS(ID)
#undef ID
      MJCL_BY_COUNT
} mjcl_gradient_id;

// note.c. What the model was like in each environment on a tape, as far as the core does not know.
typedef struct mjcl_noted_env {
  size_t first_copy;  // in the note's list
  bool has_joints;    // its poses come from kinematics, and not from the caller
  bool has_mocap;     // those of mocap bodies come from the model
} mjcl_noted_env;

typedef struct mjcl_note {
  MJCL_LIST(mjcl_noted_env) envs;
  MJCL_LIST(size_t) copies;  // where each noted array of an environment starts
  MJCL_LIST(double) values;
  MJCL_LIST(int64_t) camera_ids;  // per camera of the renderer: the model's, or -1
  MJCL_LIST(bool) has_own_lens;
  bool shows_transparent;
} mjcl_note;

// For a batch that has just been put on the tape.
mjcl_status mjcl_note_batch(const mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                            const mjcl_batch* batch, mjcl_tape* tape, mjcl_error* error);
// Gives *model, a copy of the renderer's, the noted arrays of an environment on the tape.
void mjcl_note_overlay(const mjcl_note* note, size_t env, mjcl_model* model);

// One environment, on its way from the core's gradients to the fields'.
typedef struct mjcl_mapping_job {
  const mjcl_model* model;
  const mjcl_note* note;
  mjcl_noted_env noted;
  mjcl_taken_env taken;
  float* rows[MJCL_BY_COUNT];  // NULL where it is not wanted
  // A wrench for each body, in the world: as it is posed, then as it is in qpos0. Tracking cameras
  // and lights take their offsets from the latter.
  mjcl_wrench* posed;
  mjcl_wrench* resting;
} mjcl_mapping_job;

// Adds `scale` times `width` values to a row of a field, if that is wanted.
static inline void mjcl_add_gradient(const mjcl_mapping_job* job, int field, int64_t row, int width,
                                     const float* values, double scale) {
  for (int i = 0; job->rows[field] && i < width; i++) {
    job->rows[field][row * width + i] += (float)(scale * values[i]);
  }
}

// At the length that it has.
static inline mjcl_quat mjcl_given_quat(const mjcl_array* array, int64_t row) {
  float q[4];
  mjcl_floats(array, row, 4, q);
  return mjcl_load_quat(q);
}

// mounts.c
void mjcl_map_cameras(const mjcl_mapping_job* job, const mjcl_camera_gradient* cameras);
void mjcl_map_lights(const mjcl_mapping_job* job, const mjcl_light_gradient* lights);

// objects.c. Bodies come after cameras and lights.
void mjcl_map_geoms(const mjcl_mapping_job* job, const mjcl_geom_gradient* geoms);
void mjcl_map_bodies(const mjcl_mapping_job* job, const float* pos, const float* quat);

#endif  // MJCL_MUJOCO_GRADIENT_INSIDE_H_
