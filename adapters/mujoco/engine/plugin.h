// The plugin as MuJoCo knows it.
#ifndef MJCL_ENGINE_PLUGIN_H_
#define MJCL_ENGINE_PLUGIN_H_

#include "callback.h"

#define MJCL_PLUGIN_NAME "mjcl.camera"

// The hook of the first instance of the plugin in `data`, or NULL if it has none.
mjcl_hook* mjcl_plugin_hook_of(const mjData* data);

#endif  // MJCL_ENGINE_PLUGIN_H_
