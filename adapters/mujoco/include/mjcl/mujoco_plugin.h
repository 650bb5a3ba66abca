// The engine plugin mjcl.camera, and the render callback that hooks in through it.
//
// Link libmjcl_plugin, which works with the one release of MuJoCo that it was built for. A program
// that only wants camera sensors needs no header: it gives that library to mj_loadPluginLibrary.
#ifndef MJCL_MUJOCO_PLUGIN_H_
#define MJCL_MUJOCO_PLUGIN_H_

#include <mjcl/mujoco_view.h>

#ifdef __cplusplus
extern "C" {
#endif

struct mjData_;
struct mjModel_;
struct mjSpec_;

// Registers mjcl.camera with the MuJoCo that the process has loaded. Call it before compiling a
// model that names the plugin. Further calls do nothing.
MJCL_API mjcl_status mjcl_plugin_register(mjcl_error* error);

// Registers the plugin and, unless `spec` has an instance of it, adds one without a sensor. Call it
// after other edits: attaching and deleting bodies drop the instances that nothing refers to.
MJCL_API mjcl_status mjcl_plugin_add_hook(struct mjSpec_* spec, mjcl_error* error);

enum { MJCL_DEFAULT_MAX_LEAD = 32, MJCL_MAX_LEAD = 4096 };

// The functions run one at a time, inside the mj_step that completes a period. A status other than
// MJCL_OK stops the callback.
typedef struct mjcl_callback_desc {
  uint32_t every;  // the steps in a period; default 1
  // The periods that an environment may finish ahead of the slowest. Beyond that its mj_step waits
  // for the others, and the callback fails once they have stood still for a second.
  uint32_t max_lead;  // default MJCL_DEFAULT_MAX_LEAD
  void* context;

  mjcl_frames frames;  // your arrays, for all environments; each batch overwrites them
  mjcl_status (*on_frames)(void* context, const mjcl_frames* frames, mjcl_error* error);
  // In place of those two, for a caller that renders by itself. The states last for the call, and
  // are good only for mjcl_mujoco_render_states.
  mjcl_status (*on_states)(void* context, const mjcl_mujoco_states* states, mjcl_error* error);

  // Optional. Runs once, inside the mj_step that finds the callback stopped by a failure.
  void (*on_failure)(void* context);
} mjcl_callback_desc;

typedef struct mjcl_callback mjcl_callback;

// From now on, renders a batch whenever each of `datas` has taken `every` more steps, on whichever
// threads. It shows each as mjcl_mujoco_render would have right after that mj_step.
//
// `model` is that of the datas: it has an instance of mjcl.camera and the sizes of the renderer's
// model. The renderer must outlive the callback, and be idle when a period ends. None of the datas
// may be in a step during this call. On failure *callback_out is NULL.
MJCL_API mjcl_status mjcl_callback_attach(mjcl_mujoco* renderer, const struct mjModel_* model,
                                          struct mjData_* const* datas, size_t count,
                                          const mjcl_callback_desc* desc,
                                          mjcl_callback** callback_out, mjcl_error* error);

// The failure that has stopped the callback, if any. The physics goes on without it.
MJCL_API mjcl_status mjcl_callback_status(const mjcl_callback* callback, mjcl_error* error);

// Ends and frees the callback, which may be NULL, and returns its status. It waits for a batch that
// another thread is delivering, and drops unfinished periods. Any thread may call it at any time,
// from the callback's own functions too.
MJCL_API mjcl_status mjcl_callback_detach(mjcl_callback* callback, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_PLUGIN_H_
