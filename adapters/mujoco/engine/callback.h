// The render callback's end of the plugin.
#ifndef MJCL_ENGINE_CALLBACK_H_
#define MJCL_ENGINE_CALLBACK_H_

#include <stdatomic.h>

#include <mjcl/mujoco_plugin.h>

#include "host.h"

// Ties an mjData to its callback. It is no part of the state, so that neither a reset nor a copy
// disturbs the count of steps. All zeros is "not attached".
typedef struct mjcl_hook {
  _Atomic uint32_t steps_left;  // in this period
  mjcl_callback* callback;
  size_t env;
  uint64_t periods_done;
} mjcl_hook;

// Called at the end of each step.
void mjcl_hook_advance(mjcl_hook* hook, const mjData* data);

// Called before the mjData goes.
void mjcl_hook_free(mjcl_hook* hook);

#endif  // MJCL_ENGINE_CALLBACK_H_
