// Turns the sums that the backward kernel leaves for an environment into gradients.
#ifndef MJCL_GRADIENT_SUMS_H_
#define MJCL_GRADIENT_SUMS_H_

#include "gradient/tape.h"
#include "kernels/gradient/layout.h"
#include "space.h"

typedef struct mjcl_sums {
  const mjcl_ledger* ledger;
  const int32_t* digits;
} mjcl_sums;

static inline double mjcl_sum(mjcl_sums sums, size_t index) {
  const int32_t* digits = sums.digits + index * MJCL_SUM_DIGITS;
  double total = 0;
  for (int i = MJCL_SUM_DIGITS - 1; i >= 0; i--) {
    total = total * 0x1p32 + digits[i];
  }
  _Static_assert(MJCL_SUM_FRACTION_BITS == 72, "the scale below");
  return total * 0x1p-72;
}

// A force, and a torque about the position of what it acts on.
typedef struct mjcl_wrench {
  mjcl_vec force, torque;
} mjcl_wrench;

// Adds a wrench that acts `arm` away.
static inline void mjcl_wrench_add(mjcl_wrench* total, mjcl_wrench part, mjcl_vec arm) {
  total->force = mjcl_along(total->force, part.force, 1);
  total->torque =
      mjcl_along(mjcl_along(total->torque, part.torque, 1), mjcl_cross(arm, part.force), 1);
}

static inline mjcl_pose mjcl_taken_pose(const mjcl_taken_env* env, size_t body) {
  return (mjcl_pose){mjcl_load(env->body_pos + 3 * body),
                     mjcl_load_quat(env->body_quat + 4 * body)};
}

static inline bool mjcl_is_tracking(const mjcl_mount* mount) {
  return mount->mode == MJCL_MOUNT_TRACK || mount->mode == MJCL_MOUNT_TRACK_COM;
}

// chain.c. The share of a body in the centre of mass of the subtree at `root`.
double mjcl_mass_share(const mjcl_body* bodies, uint32_t root, uint32_t body);

// Between a torque, in the axes that `q` turns into, and the gradient by `q`, which may
// have any length.
void mjcl_quat_gradient(mjcl_quat q, mjcl_vec torque, float gradient[4]);
mjcl_vec mjcl_torque_of(mjcl_quat q, const float gradient[4]);

// Fills row `row` of the cameras, lights, geoms and bodies that are wanted. `bodies` is room for a
// wrench each.
void mjcl_chain_sums(mjcl_sums sums, const mjcl_taken_env* env, mjcl_wrench* bodies,
                     const mjcl_gradients* gradients, size_t row);

// request.c. The floats that one environment's gradient by an asset has. It must have been set.
size_t mjcl_mesh_gradient_size(const mjcl_renderer* renderer, uint32_t id);
size_t mjcl_texture_gradient_size(const mjcl_renderer* renderer, uint32_t id);

#endif  // MJCL_GRADIENT_SUMS_H_
