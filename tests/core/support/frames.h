// Memory for every output of a batch.
#ifndef MJCL_TESTS_FRAMES_H_
#define MJCL_TESTS_FRAMES_H_

#include <mjcl/mjcl.h>

// For the renderer's present scene. It starts full of a pattern that no render gives.
mjcl_frames frames_create(const mjcl_renderer* renderer, size_t env_count);
void frames_destroy(mjcl_frames* frames);

// Whether all the pictures of one environment of each hold the same bytes.
bool frames_equal(const mjcl_renderer* renderer, const mjcl_frames* a, size_t env_of_a,
                  const mjcl_frames* b, size_t env_of_b);

#endif  // MJCL_TESTS_FRAMES_H_
