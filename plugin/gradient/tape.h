// Copies of what renders have drawn.
#ifndef MJCL_GRADIENT_TAPE_H_
#define MJCL_GRADIENT_TAPE_H_

#include <mjcl/gradient.h>

#include "kernels/layout.h"
#include "list.h"
#include "render/part.h"

// One render. All that it points to is its own.
typedef struct mjcl_take {
  mjcl_scene scene;
  mjcl_batch batch;
  uint32_t* mesh_revisions;
  uint32_t* texture_revisions;
  mjcl_part parts[MJCL_PART_COUNT];  // with what `remember` has made as their state
  uint32_t part_revisions[MJCL_PART_COUNT];
  MJCL_LIST(void*) blocks;
} mjcl_take;

struct mjcl_tape {
  const mjcl_renderer* renderer;
  MJCL_LIST(mjcl_take) takes;
  size_t env_count;
  size_t pixel_count;
  // What an adapter remembers beside that.
  void* note;
  void (*free_note)(void* note);
};

// For a batch that has been checked.
mjcl_status mjcl_tape_record(mjcl_tape* tape, const mjcl_renderer* renderer,
                             const mjcl_batch* batch, mjcl_error* error);

// False without memory. Either way the take must be freed.
bool mjcl_take_copy_scene(mjcl_take* take, const mjcl_renderer* renderer);
void mjcl_take_free(mjcl_take* take);

// One environment of a take, with its own tables in place of the scene's.
typedef struct mjcl_taken_env {
  mjcl_scene scene;
  const float* body_pos;
  const float* body_quat;
  const mjcl_geom* extra_geoms;
  uint32_t extra_geom_count;
} mjcl_taken_env;

mjcl_taken_env mjcl_take_env(const mjcl_take* take, size_t env);

// Fails unless the renderer has made the tape, and still has the assets that it shows.
mjcl_status mjcl_tape_check(const mjcl_tape* tape, const mjcl_renderer* renderer,
                            mjcl_error* error);

// Runs `work` while the renderer has the take's scene and parts in place of its own.
typedef mjcl_status mjcl_take_work(mjcl_renderer* renderer, const mjcl_take* take, void* context,
                                   mjcl_error* error);
mjcl_status mjcl_take_replay(const mjcl_take* take, mjcl_renderer* renderer, mjcl_take_work* work,
                             void* context, mjcl_error* error);

#endif  // MJCL_GRADIENT_TAPE_H_
