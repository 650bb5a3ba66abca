// Many environments of one model, stepped on threads under random controls. An environment's motion
// depends only on its index, and not on the run, the batch size or the number of threads.
#ifndef MJCL_CLI_ROLLOUT_H_
#define MJCL_CLI_ROLLOUT_H_

#include <stddef.h>

#include <mujoco/mujoco.h>

typedef struct cli_rollout cli_rollout;

// Every environment starts at the model's qpos0. Reports a failure and returns NULL.
cli_rollout* rollout_create(const mjModel* model, size_t env_count);
void rollout_destroy(cli_rollout* rollout);

// One mj_step in every environment.
void rollout_step(cli_rollout* rollout);

// (env_count x nq)
const mjtNum* rollout_qpos(const cli_rollout* rollout);

#endif  // MJCL_CLI_ROLLOUT_H_
