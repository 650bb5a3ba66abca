#include <string.h>

#include <mjcl/stack.h>

#include "status.h"

// Splitting triples of bytes vectorises only with a byte shuffle, which plain x86-64 lacks.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#define WITH_SHUFFLES __attribute__((target_clones("avx2", "default")))
#else
#define WITH_SHUFFLES
#endif

enum { BLOCK_PIXELS = 1024 };

WITH_SHUFFLES static void to_grey(const uint8_t* restrict rgb, size_t count,
                                  uint8_t* restrict grey) {
  for (size_t i = 0; i < count; i++) {
    // 0.2125, 0.7154 and 0.0721, times 2^15.
    const int sum = 6963 * rgb[3 * i] + 23442 * rgb[3 * i + 1] + 2363 * rgb[3 * i + 2];
    grey[i] = (uint8_t)((sum + (1 << 14)) >> 15);
  }
}

WITH_SHUFFLES static void to_planes(const uint8_t* restrict rgb, size_t count,
                                    uint8_t* restrict red, uint8_t* restrict green,
                                    uint8_t* restrict blue) {
  for (size_t i = 0; i < count; i++) {
    red[i] = rgb[3 * i];
    green[i] = rgb[3 * i + 1];
    blue[i] = rgb[3 * i + 2];
  }
}

// Inlined with a constant `bytes`, the copy is a move or two.
static inline void scatter(const uint8_t* from, size_t count, size_t bytes, uint8_t* to,
                           size_t stride) {
  for (size_t i = 0; i < count; i++) {
    memcpy(to + i * stride, from + i * bytes, bytes);
  }
}

static size_t pixel_bytes(const mjcl_stack_desc* desc) {
  return desc->pixels == MJCL_STACK_GREY ? 1 : desc->pixels == MJCL_STACK_RGB ? 3 : sizeof(float);
}

static void write_whole(const mjcl_stack_desc* desc, const uint8_t* picture, uint8_t* to) {
  const size_t count = desc->pixel_count;
  if (desc->pixels == MJCL_STACK_GREY) {
    to_grey(picture, count, to);
  } else if (desc->pixels == MJCL_STACK_RGB && desc->channels_first) {
    to_planes(picture, count, to, to + count, to + 2 * count);
  } else {
    memcpy(to, picture, count * pixel_bytes(desc));
  }
}

static void write_interleaved(const mjcl_stack_desc* desc, const uint8_t* picture, uint8_t* to) {
  const size_t count = desc->pixel_count, stride = pixel_bytes(desc) * desc->frame_count;
  if (desc->pixels == MJCL_STACK_RGB) {
    scatter(picture, count, 3, to, stride);
  } else if (desc->pixels == MJCL_STACK_DEPTH) {
    scatter(picture, count, sizeof(float), to, stride);
  } else {
    uint8_t grey[BLOCK_PIXELS];
    for (size_t first = 0; first < count; first += BLOCK_PIXELS) {
      const size_t length = count - first < BLOCK_PIXELS ? count - first : BLOCK_PIXELS;
      to_grey(picture + 3 * first, length, grey);
      scatter(grey, length, 1, to + first * stride, stride);
    }
  }
}

static void push(const mjcl_stack_desc* desc, const uint8_t* picture, bool starts, uint8_t* stack) {
  const bool is_whole = desc->channels_first || desc->frame_count == 1;
  const size_t frame_bytes = pixel_bytes(desc) * desc->pixel_count;
  // From one frame's channels to the next one's. In either layout, moving the stack down by this
  // much ages every frame.
  const size_t step = is_whole ? frame_bytes : pixel_bytes(desc);
  if (!starts) {
    memmove(stack, stack + step, frame_bytes * desc->frame_count - step);
  }
  for (size_t frame = starts ? 0 : desc->frame_count - 1; frame < desc->frame_count; frame++) {
    (is_whole ? write_whole : write_interleaved)(desc, picture, stack + frame * step);
  }
}

mjcl_status mjcl_stack_push(const mjcl_stack_desc* desc, const mjcl_stack_frames* frames,
                            void* stacks, size_t stack_count, void* copies_out, mjcl_error* error) {
  MJCL_REQUIRE(desc && frames && frames->pictures && stacks,
               "the desc, the frames, their pictures or the stacks are NULL");
  MJCL_REQUIRE((unsigned)desc->pixels <= MJCL_STACK_DEPTH,
               "pixels is %d; it must be an mjcl_stack_pixels", (int)desc->pixels);
  MJCL_REQUIRE(desc->pixel_count > 0 && desc->frame_count > 0,
               "pixel_count is %u and frame_count is %u; each must be at least 1",
               desc->pixel_count, desc->frame_count);
  for (size_t i = 0; i < frames->count; i++) {
    const int64_t env = frames->envs ? frames->envs[i] : (int64_t)i;
    MJCL_REQUIRE((uint64_t)env < stack_count, "frame %zu is for stack %lld, but there are %zu", i,
                 (long long)env, stack_count);
  }

  const size_t stack_bytes = pixel_bytes(desc) * desc->pixel_count * desc->frame_count;
  for (size_t i = 0; i < frames->count; i++) {
    uint8_t* stack = (uint8_t*)stacks + (frames->envs ? (size_t)frames->envs[i] : i) * stack_bytes;
    push(desc, (const uint8_t*)frames->pictures + i * frames->stride_bytes,
         frames->starts && frames->starts[i], stack);
    if (copies_out) {
      memcpy((uint8_t*)copies_out + i * stack_bytes, stack, stack_bytes);
    }
  }
  return MJCL_OK;
}
