// The table that gives a model's joint positions in each view.
#ifndef MJCL_CLI_JOINTS_H_
#define MJCL_CLI_JOINTS_H_

#include <mujoco/mujoco.h>

#include "table.h"

typedef struct cli_joints {
  cli_table table;
  size_t count;
  double* qpos;        // (count x nq)
  const char** files;  // (count), each NULL if the table has no such column
} cli_joints;

// `angle_unit` is in radians, or 0 if the user has stated none. It reports its own failure. Call
// joints_free afterwards, whether this fails or not.
bool joints_read(const char* path, const mjModel* model, double angle_unit, cli_joints* joints);
void joints_free(cli_joints* joints);

#endif  // MJCL_CLI_JOINTS_H_
