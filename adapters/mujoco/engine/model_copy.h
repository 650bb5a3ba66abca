// Copies a model without mj_copyModel, which raises an mju_error for the models of mujoco.batch:
// their arrays do not lie in one buffer.
#ifndef MJCL_ENGINE_MODEL_COPY_H_
#define MJCL_ENGINE_MODEL_COPY_H_

#include "host.h"

// One allocation, for free(). NULL if there is no memory.
mjModel* mjcl_model_copy(const mjModel* model);

#endif  // MJCL_ENGINE_MODEL_COPY_H_
