// Turns one camera's frames into a learner's observations: grey, channels first, and stacked.
#ifndef MJCL_STACK_H_
#define MJCL_STACK_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mjcl_stack_pixels {
  MJCL_STACK_RGB,    // from `rgb`: three uint8 channels
  MJCL_STACK_GREY,   // from `rgb`: one uint8 channel, with Gymnasium's weights, rounded
  MJCL_STACK_DEPTH,  // from `depth`: one float channel
} mjcl_stack_pixels;

// One stack holds the channels of `frame_count` frames, the oldest first.
typedef struct mjcl_stack_desc {
  mjcl_stack_pixels pixels;
  uint32_t pixel_count;  // height x width
  uint32_t frame_count;
  bool channels_first;  // (channels x pixels), and not (pixels x channels)
} mjcl_stack_desc;

// New frames of some environments.
typedef struct mjcl_stack_frames {
  size_t count;
  const void* pictures;
  size_t stride_bytes;  // from one picture to the next
  const int64_t* envs;  // (count) the stack of each; default: 0, 1, 2 ...
  const bool* starts;   // (count) a frame that starts an episode fills its stack; default: none
} mjcl_stack_frames;

// Adds each frame to its stack among the `stack_count` in `stacks`, and drops the oldest.
// `copies_out`, if given, gets the frames->count new stacks.
MJCL_API mjcl_status mjcl_stack_push(const mjcl_stack_desc* desc, const mjcl_stack_frames* frames,
                                     void* stacks, size_t stack_count, void* copies_out,
                                     mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_STACK_H_
