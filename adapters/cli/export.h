// mjcl render -o OUT.obj: a rollout of one environment, and its meshes at the end.
#ifndef MJCL_CLI_EXPORT_H_
#define MJCL_CLI_EXPORT_H_

#include "options.h"

// Reports its own failure.
bool export_meshes(const cli_options* options);

#endif  // MJCL_CLI_EXPORT_H_
