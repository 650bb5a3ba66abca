// Turns the link states of Brax into the body poses that mjcl renders.
#ifndef MJCL_BRAX_H_
#define MJCL_BRAX_H_

#include <mjcl/mjcl.h>

#ifdef __cplusplus
extern "C" {
#endif

// The `x` of a batch of pipeline states. Link i is body i + 1: the world has no row.
typedef struct mjcl_brax_links {
  size_t env_count;
  size_t link_count;
  const float* pos;  // (env_count x link_count x 3), in the world
  const float* rot;  // (env_count x link_count x 4), as w x y z
} mjcl_brax_links;

// Writes the poses that mjcl_batch and mjcl_mujoco_states take, for a model of `body_count` bodies:
// (env_count x body_count x 3) positions and (env_count x body_count x 4) quaternions. Neither may
// overlap the links.
MJCL_API mjcl_status mjcl_brax_poses(const mjcl_brax_links* links, size_t body_count,
                                     float* body_pos_out, float* body_quat_out, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_BRAX_H_
