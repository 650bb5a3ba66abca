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

static inline void mjcl_put_vec(mjcl_vec a, double out[3]) {
  out[0] = a.x;
  out[1] = a.y;
  out[2] = a.z;
}

// `inner` is given in the frame of `outer`.
static inline mjcl_pose mjcl_nested_pose(mjcl_pose outer, mjcl_pose inner) {
  const mjcl_quat a = outer.quat, b = inner.quat;
  const mjcl_vec axis =
      mjcl_along(mjcl_along(mjcl_cross(a.axis, b.axis), b.axis, a.w), a.axis, b.w);
  return (mjcl_pose){mjcl_pose_point(outer, inner.pos),
                     {a.w * b.w - mjcl_dot(a.axis, b.axis), axis}};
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
