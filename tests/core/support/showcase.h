// One scene that uses every feature of the renderer.
#ifndef MJCL_TESTS_SHOWCASE_H_
#define MJCL_TESTS_SHOWCASE_H_

#include "rig.h"

// Fills the rig, with a perspective, an orthographic and a fisheye camera of different sizes, the
// largest about `side_px` across. Geoms, a skin, a light and a camera follow bodies 1 and 2.
void showcase_build(uint32_t side_px);

// Poses that differ for every `state`: (BODY_COUNT x 3) and (BODY_COUNT x 4).
void showcase_pose(size_t state, float* body_pos, float* body_quat);

#endif  // MJCL_TESTS_SHOWCASE_H_
