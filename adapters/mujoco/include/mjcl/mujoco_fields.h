// Gives each environment of a batch its own values of a model's fields, and its own background.
//
// An environment shows the renderer's model, then its own model over that, then its fields over
// both. All that is given is copied. After a failure nothing has changed.
#ifndef MJCL_MUJOCO_FIELDS_H_
#define MJCL_MUJOCO_FIELDS_H_

#include <mjcl/mujoco_view.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MJCL_MAX_FIELDS = 128, MJCL_MAX_FIELD_ENVS = 16777216 };

// The environments that a call sets. What it is given has a row for each of them.
typedef struct mjcl_envs {
  // Of the whole population. While anything is set, a render of another number fails. It may be 0
  // beside `selected`: then any population that holds those will do.
  size_t env_count;
  const int64_t* selected;  // NULL: all
  size_t selected_count;
} mjcl_envs;

// The name of each field that can differ between environments, then NULL. They are MuJoCo's, and
// some exist only in some releases. geom_scale (ngeom x 3), geom_visible (ngeom) and cam_distortion
// (ncam x 8) exist in all.
MJCL_API const char* const* mjcl_mujoco_field_names(void);

// Each of `fields` is (rows x the model's field), of any element type; NULL data resets those rows.
// A field means what it would if the model were compiled with it, so cam_pos moves a tracking
// camera too. "_" may stand for "." in a name.
MJCL_API mjcl_status mjcl_mujoco_set_fields(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                            const mjcl_array* fields, size_t field_count,
                                            mjcl_error* error);

// The same for the fields of the environments' own models, which are read as MuJoCo reads them at
// run time: nothing is derived from them, and the poses of an mjData are taken to hold them.
MJCL_API mjcl_status mjcl_mujoco_set_model_fields(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                                  const mjcl_array* fields, size_t field_count,
                                                  mjcl_error* error);

// Where one model keeps its fields. It holds for as long as that model lives.
typedef struct mjcl_located_model {
  const void* fields[MJCL_MAX_FIELDS];
} mjcl_located_model;

// Fails, and names the field, if the model differs from the renderer's in something that would show
// and cannot differ between environments. That compares meshes and textures, so do it once.
MJCL_API mjcl_status mjcl_mujoco_locate_model(const mjcl_mujoco* renderer,
                                              const mjcl_model_view* view,
                                              mjcl_located_model* located_out, mjcl_error* error);

// Sets all model fields from a model for each row. It is cheap enough to call before every render.
// NULL for `models` resets them.
MJCL_API mjcl_status mjcl_mujoco_set_located_models(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                                    const mjcl_located_model* models,
                                                    mjcl_error* error);

// As mjcl_mujoco_tessellate, but only for what `envs` show. A geom has vertices for each shape,
// mesh and height field that it has in any of them, and those that an environment lacks are zero
// there.
MJCL_API mjcl_status mjcl_mujoco_tessellate_envs(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                                 mjcl_topology* topology_out, mjcl_error* error);

// Pictures of one size, with row 0 at the top. Each is stretched over its camera's.
typedef struct mjcl_backgrounds {
  const uint8_t* rgb;  // (rows x height x width x 3)
  uint32_t width_px;
  uint32_t height_px;
  bool per_camera;  // then `rgb` is (rows x cameras x height x width x 3)
} mjcl_backgrounds;

// Shows pictures in place of the sky. With NULL for `envs`, one row serves every environment of any
// population. NULL for `backgrounds` resets the rows.
MJCL_API mjcl_status mjcl_mujoco_set_background(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                                const mjcl_backgrounds* backgrounds,
                                                mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_FIELDS_H_
