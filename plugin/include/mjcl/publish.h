// Publishes what a renderer draws, for the viewer (docs/viewer.md).
//
// Each mjcl_render then copies some environments, with their pictures, into shared memory that only
// this user can open. It never waits for a viewer, and copies only as much as fits into a small
// share of the run's time; what a viewer is showing comes first.
#ifndef MJCL_PUBLISH_H_
#define MJCL_PUBLISH_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  MJCL_RUN_NAME_BYTES = 64,  // these three include the final zero
  MJCL_LABEL_BYTES = 64,
  MJCL_RUN_TEXT_BYTES = 256,
};

// The kinds of label beside those of a geom's object_type. They have the values of mjtObj.
enum { MJCL_LABEL_BODY = 1, MJCL_LABEL_CAMERA = 7 };

// Names a body, a geom, or a camera by its place among the scene's and then the spare ones.
typedef struct mjcl_label {
  int32_t object_type;
  int32_t object_id;
  int32_t group;  // 0 to 5, by which a viewer shows and hides geoms; -1: none
  char name[MJCL_LABEL_BYTES];
} mjcl_label;

// A free camera, as an mjvCamera.
typedef struct mjcl_orbit {
  float lookat[3];
  float distance_m;  // 0: the viewer chooses the whole camera
  float azimuth_deg;
  float elevation_deg;
  float fovy_deg;
  float near_m;  // these two as in mjcl_camera
  float far_m;
} mjcl_orbit;

// What the run does not draw, but a viewer may switch on.
typedef struct mjcl_spares {
  const mjcl_geom* geoms;
  uint32_t geom_count;
  const mjcl_camera* cameras;
  uint32_t camera_count;
} mjcl_spares;

// Called inside mjcl_render for each environment that is copied, with its row in the population.
// The arrays must hold until the next call. It may add meshes and textures, but set no scene.
typedef mjcl_status mjcl_spares_source(void* context, size_t row, mjcl_spares* spares_out,
                                       mjcl_error* error);

// Zero means "default" in every field.
typedef struct mjcl_publish_desc {
  // Letters, digits, '-', '_' and '.'. Default: "run-" and a number.
  const char* name;
  // The most shared memory for environments. When it cannot hold all, those that a viewer asks for
  // replace others. Default: 256 MiB, or a quarter of what is free if that is less.
  uint64_t memory_bytes;
  bool takes_commands;  // the viewer offers pause, step and reset: see mjcl_audience
  const mjcl_label* labels;
  uint32_t label_count;
  mjcl_orbit free_camera;
  mjcl_spares_source* spares;
  void* spares_context;
  void (*free_spares)(void* context);  // called when publishing ends, if it has begun
} mjcl_publish_desc;

typedef enum mjcl_run_command {
  MJCL_RUN_PAUSE,  // or resume
  MJCL_RUN_STEP,
  MJCL_RUN_RESET,
  MJCL_RUN_COMMAND_COUNT
} mjcl_run_command;

// Who is watching.
typedef struct mjcl_audience {
  uint32_t viewer_count;
  bool is_launched_open;  // the viewer of the last mjcl_viewer_launch still runs
  size_t first_env;       // these two span all that they show
  size_t env_count;
  uint32_t commands[MJCL_RUN_COMMAND_COUNT];  // how often each has been given so far
} mjcl_audience;

// `desc`, which may be NULL, is copied. Fails if the renderer publishes already, or if another run
// of this user has the name. It also removes what killed runs have left in shared memory.
MJCL_API mjcl_status mjcl_publish(mjcl_renderer* renderer, const mjcl_publish_desc* desc,
                                  mjcl_error* error);

// Tells viewers that the run has ended. mjcl_renderer_destroy does so too.
MJCL_API void mjcl_unpublish(mjcl_renderer* renderer);

// NULL unless it publishes.
MJCL_API const char* mjcl_published_name(const mjcl_renderer* renderer);

// A line of UTF-8 for viewers to show, of less than MJCL_RUN_TEXT_BYTES.
MJCL_API mjcl_status mjcl_publish_text(mjcl_renderer* renderer, const char* text,
                                       mjcl_error* error);

// Has the next render copied whatever that costs: for the last one before a pause.
MJCL_API mjcl_status mjcl_publish_next_whole(mjcl_renderer* renderer, mjcl_error* error);

MJCL_API mjcl_status mjcl_publish_audience(mjcl_renderer* renderer, mjcl_audience* audience_out,
                                           mjcl_error* error);

// Starts the viewer as a process of its own, and returns once its window is open. The renderer must
// publish, and goes on doing so after a failure. With no display, or no viewer program, that is
// MJCL_ERROR_SYSTEM, and the error names the alternatives.
MJCL_API mjcl_status mjcl_viewer_launch(mjcl_renderer* renderer, mjcl_error* error);

// Closes the viewer of the last mjcl_viewer_launch, if it is open. It does not wait.
MJCL_API void mjcl_viewer_close(mjcl_renderer* renderer);

// Where the program mjcl-viewer is: with the library that was loaded, or else on the PATH.
MJCL_API mjcl_status mjcl_viewer_program(char* path_out, size_t capacity, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_PUBLISH_H_
