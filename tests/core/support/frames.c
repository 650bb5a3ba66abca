#include "frames.h"

#include <check.h>
#include <stdlib.h>
#include <string.h>

static void* allocate(size_t size_bytes) {
  void* memory = malloc(size_bytes);
  ck_assert_ptr_nonnull(memory);
  return memset(memory, 0x7b, size_bytes);
}

mjcl_frames frames_create(const mjcl_renderer* renderer, size_t env_count) {
  const size_t pixel_count = env_count * mjcl_renderer_pixel_count(renderer);
  return (mjcl_frames){
      .rgb = allocate(3 * pixel_count),
      .depth = allocate(pixel_count * sizeof(float)),
      .segmentation = allocate(2 * pixel_count * sizeof(int32_t)),
      .normal = allocate(3 * pixel_count * sizeof(float)),
      .color = allocate(3 * pixel_count * sizeof(float)),
      .coverage = allocate(pixel_count * sizeof(float)),
      .diverged = allocate(env_count * sizeof(bool)),
  };
}

void frames_destroy(mjcl_frames* frames) {
  free(frames->rgb);
  free(frames->depth);
  free(frames->segmentation);
  free(frames->normal);
  free(frames->color);
  free(frames->coverage);
  free(frames->diverged);
  *frames = (mjcl_frames){0};
}

static bool same_bytes(const void* a, const void* b, size_t size_bytes) {
  return memcmp(a, b, size_bytes) == 0;
}

bool frames_equal(const mjcl_renderer* renderer, const mjcl_frames* a, size_t env_of_a,
                  const mjcl_frames* b, size_t env_of_b) {
  const size_t count = mjcl_renderer_pixel_count(renderer);
  const mjcl_frames x = mjcl_frames_skip(renderer, a, env_of_a);
  const mjcl_frames y = mjcl_frames_skip(renderer, b, env_of_b);
  return same_bytes(x.rgb, y.rgb, 3 * count) &&
         same_bytes(x.depth, y.depth, count * sizeof(float)) &&
         same_bytes(x.segmentation, y.segmentation, 2 * count * sizeof(int32_t)) &&
         same_bytes(x.normal, y.normal, 3 * count * sizeof(float)) &&
         same_bytes(x.color, y.color, 3 * count * sizeof(float)) &&
         same_bytes(x.coverage, y.coverage, count * sizeof(float));
}
