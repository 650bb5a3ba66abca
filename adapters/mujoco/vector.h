// Points and body poses, read from MuJoCo's arrays.
#ifndef MJCL_MUJOCO_VECTOR_H_
#define MJCL_MUJOCO_VECTOR_H_

#include "adapters/mujoco/model/model.h"
#include "space.h"

static inline mjcl_vec mjcl_vec_at(const mjcl_array* array, int64_t row) {
  double v[3];
  mjcl_reals(array, row, 3, v);
  return (mjcl_vec){v[0], v[1], v[2]};
}

static inline mjcl_quat mjcl_quat_at(const mjcl_array* array, int64_t row) {
  double q[4];
  mjcl_reals(array, row, 4, q);
  return (mjcl_quat){q[0], {q[1], q[2], q[3]}};
}

static inline mjcl_pose mjcl_pose_at(const mjcl_array* pos, const mjcl_array* quat, int64_t row) {
  return (mjcl_pose){mjcl_vec_at(pos, row), mjcl_quat_at(quat, row)};
}

// An array of an mjData, or one made here, to be read like those of the model.
#define MJCL_REALS(items, item_count) \
  ((mjcl_array){                      \
      .data = (items), .count = (item_count), .element_bytes = sizeof *(items), .is_real = true})

// The bodies of one environment, in the world.
typedef struct mjcl_poses {
  mjcl_array pos, quat;
} mjcl_poses;

static inline mjcl_pose mjcl_body_pose(const mjcl_poses* poses, int64_t body) {
  return mjcl_pose_at(&poses->pos, &poses->quat, body);
}

#endif  // MJCL_MUJOCO_VECTOR_H_
