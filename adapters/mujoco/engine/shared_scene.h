// One renderer for all the sensors, in all the mjData, of models with the same assets.
//
// MuJoCo tells a plugin neither when a model is freed nor when it is copied, and may step one
// mjData with many models. So a scene draws a copy of its own, and knows models by their contents.
#ifndef MJCL_ENGINE_SHARED_SCENE_H_
#define MJCL_ENGINE_SHARED_SCENE_H_

#include "host.h"

typedef struct mjcl_shared_scene mjcl_shared_scene;

// Replaces *scene, which may be NULL, with a reference to the scene for `model`. This reads all of
// the model's assets. After a failure *scene is unchanged.
mjcl_status mjcl_shared_scene_find(const mjModel* model, const char* device,
                                   mjcl_shared_scene** scene, mjcl_error* error);

// Both accept NULL.
mjcl_shared_scene* mjcl_shared_scene_retain(mjcl_shared_scene* scene);
void mjcl_shared_scene_release(mjcl_shared_scene* scene);

// Draws one environment with the colours, sizes, lights and cameras that `model` has now. `desc`
// names the scene's device. Threads take turns.
mjcl_status mjcl_shared_scene_render(mjcl_shared_scene* scene, const mjModel* model,
                                     const mjData* data, const mjcl_mujoco_desc* desc,
                                     const mjcl_frames* frames, mjcl_error* error);

#endif  // MJCL_ENGINE_SHARED_SCENE_H_
