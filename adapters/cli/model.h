// Loading a model file with MuJoCo.
#ifndef MJCL_CLI_MODEL_H_
#define MJCL_CLI_MODEL_H_

#include <mujoco/mujoco.h>

// Loads an .xml, .urdf or .mjb file, or reports why not and returns NULL. It first loads MuJoCo's
// own plugins and takes over MuJoCo's messages for the rest of the process.
mjModel* model_load(const char* path);

#endif  // MJCL_CLI_MODEL_H_
