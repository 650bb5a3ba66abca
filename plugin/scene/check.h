// Checks all that callers hand in, so that no kernel can be led out of bounds.
#ifndef MJCL_SCENE_CHECK_H_
#define MJCL_SCENE_CHECK_H_

#include "scene/assets.h"

#define MJCL_DEFAULT_NEAR_M 0.01f
#define MJCL_DEFAULT_FAR_M 100.0f

// Whether all are finite and within 1e10, where MuJoCo too calls a simulation diverged.
bool mjcl_are_sane(const float* values, size_t count);

mjcl_status mjcl_check_mesh(uint32_t id, const mjcl_mesh* mesh, mjcl_error* error);
mjcl_status mjcl_check_texture(uint32_t id, const mjcl_texture* texture, mjcl_error* error);
mjcl_status mjcl_check_env_count(size_t count, mjcl_error* error);
mjcl_status mjcl_check_scene(const mjcl_scene* scene, const mjcl_assets* assets, mjcl_error* error);

mjcl_status mjcl_check_bodies(const mjcl_body* bodies, uint32_t count, mjcl_error* error);
mjcl_status mjcl_check_geoms(const mjcl_geom* geoms, size_t count, uint32_t body_count,
                             const mjcl_assets* assets, mjcl_error* error);
mjcl_status mjcl_check_light(const mjcl_light* light, uint32_t index, uint32_t body_count,
                             mjcl_error* error);
mjcl_status mjcl_check_camera(const mjcl_camera* camera, uint32_t index, uint32_t body_count,
                              mjcl_error* error);

// Its pose and size, which in a list that a simulation made may have diverged.
bool mjcl_is_geom_sane(const mjcl_geom* geom);

// All the rest of it. The message calls it `list`[`index`].
mjcl_status mjcl_check_geom(const mjcl_geom* geom, const char* list, size_t index,
                            uint32_t body_count, const mjcl_assets* assets, mjcl_error* error);

#endif  // MJCL_SCENE_CHECK_H_
