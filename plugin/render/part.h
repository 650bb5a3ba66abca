// An optional part of a renderer, such as a shader. One that is not in use costs nothing.
//
// What a part keeps on the device goes into the renderer's pools, which every device has a copy of.
#ifndef MJCL_RENDER_PART_H_
#define MJCL_RENDER_PART_H_

#include <mjcl/core.h>

struct mjcl_plan;
struct mjcl_chunk;

// Runs on a thread for each device at once, so it only reads `state`, and reaches the device only
// through the chunk.
typedef mjcl_status mjcl_chunk_hook(const void* state, const struct mjcl_chunk* chunk,
                                    mjcl_error* error);

// Any hook may be NULL.
typedef struct mjcl_part_hooks {
  // Once for each batch: adds to the plan's recipe, and stages what the part's kernels read.
  mjcl_status (*plan)(void* state, mjcl_renderer* renderer, const mjcl_batch* batch,
                      struct mjcl_plan* plan, mjcl_error* error);
  mjcl_chunk_hook* before_cull;  // the instances are placed and skinned
  mjcl_chunk_hook* before_draw;
  void (*destroy)(void* state);  // frees host memory
  // For the backward pass, all three or none. `remember` copies what a caller may set at every step
  // (NULL without memory), and `exchange` swaps that copy with what `state` has.
  void* (*remember)(const void* state);
  void (*exchange)(void* state, void* remembered);
  void (*forget)(void* remembered);
} mjcl_part_hooks;

typedef struct mjcl_part {
  const mjcl_part_hooks* hooks;  // NULL: not in use
  void* state;
} mjcl_part;

#endif  // MJCL_RENDER_PART_H_
