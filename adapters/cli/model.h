// Loading a model file with MuJoCo.
#ifndef MJCL_CLI_MODEL_H_
#define MJCL_CLI_MODEL_H_

#include <mjcl/mujoco.h>

// Loads an .xml, .urdf or .mjb file, or reports why not and returns NULL. It first loads MuJoCo's
// own plugins and takes over MuJoCo's messages for the rest of the process.
mjModel* model_load(const char* path);

// The camera that --camera means. `text` may be NULL.
mjcl_mujoco_camera model_choose_camera(const mjModel* model, const char* text);

// Passes on the renderer's new warnings.
void model_report_warnings(mjcl_mujoco* renderer);

#endif  // MJCL_CLI_MODEL_H_
