// Reads what another process, or this one, publishes through <mjcl/publish.h>. The viewer is built
// on this. All that it returns is a checked copy, which the run cannot change any more. What takes
// a const watch may be called on any thread.
#ifndef MJCL_WATCH_H_
#define MJCL_WATCH_H_

#include <mjcl/publish.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mjcl_watch mjcl_watch;

typedef struct mjcl_run_status {
  bool has_ended;  // or has been killed
  bool takes_commands;
  bool is_paused;    // MJCL_RUN_PAUSE has been given an odd number of times
  size_t env_count;  // of its last render's population
  uint64_t render_count;
  uint64_t frame_count;  // pictures: one for each environment and camera of each render
  double rendered_at_s;  // when its last render ended, by CLOCK_MONOTONIC
  char text[MJCL_RUN_TEXT_BYTES];
  char fault[MJCL_RUN_TEXT_BYTES];  // why nothing could be copied; else empty
} mjcl_run_status;

// One environment as one render saw it. Zeroed, it is empty. Its arrays lie in `memory`.
typedef struct mjcl_snapshot {
  size_t env;
  uint64_t render_number;  // from 1; 0 while it is empty
  double rendered_at_s;    // as in mjcl_run_status
  mjcl_scene scene;        // with the environment's own geoms, lights and cameras
  mjcl_batch batch;        // of this one environment: its poses, extra geoms and time
  const void* formulas;    // for mjcl_snapshot_load_formulas
  size_t formula_bytes;
  mjcl_spares spares;
  mjcl_frames frames;  // the run's own pictures
  // What the run draws with that the scene and the assets do not hold, in words; else empty.
  char missing[128];
  void* memory;
} mjcl_snapshot;

// If there is no such run, the error lists those that there are.
MJCL_API mjcl_status mjcl_watch_open(const char* name, mjcl_watch** watch_out, mjcl_error* error);
MJCL_API void mjcl_watch_close(mjcl_watch* watch);

// Asks the run for `env_count` environments from `first_env` on. The wish holds for two seconds.
MJCL_API mjcl_run_status mjcl_watch_poll(mjcl_watch* watch, size_t first_env, size_t env_count);

// Replaces *snapshot if the run has a newer or another one. It is left empty if it was of another
// environment, and the run has not copied this one.
MJCL_API mjcl_status mjcl_watch_read(const mjcl_watch* watch, size_t env, mjcl_snapshot* snapshot,
                                     mjcl_error* error);
MJCL_API void mjcl_snapshot_free(mjcl_snapshot* snapshot);

// Sets the run's meshes, textures and grids on a renderer, unless *revision, which starts at 0,
// says that it has them.
MJCL_API mjcl_status mjcl_watch_load_assets(const mjcl_watch* watch, mjcl_renderer* renderer,
                                            uint64_t* revision, mjcl_error* error);

// After the assets: gives the renderer the environment's distance fields and noise, and no others.
MJCL_API mjcl_status mjcl_snapshot_load_formulas(const mjcl_snapshot* snapshot,
                                                 mjcl_renderer* renderer, mjcl_error* error);

// NULL if the run has no label for it.
MJCL_API const mjcl_label* mjcl_watch_label(const mjcl_watch* watch, int32_t object_type,
                                            int32_t object_id);
MJCL_API mjcl_orbit mjcl_watch_free_camera(const mjcl_watch* watch);
// As in mjcl_run_status, but without counting as one of the run's viewers.
MJCL_API bool mjcl_watch_takes_commands(const mjcl_watch* watch);
MJCL_API void mjcl_watch_command(mjcl_watch* watch, mjcl_run_command command);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_WATCH_H_
