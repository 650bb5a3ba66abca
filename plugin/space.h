// Points, directions and poses on the host.
#ifndef MJCL_SPACE_H_
#define MJCL_SPACE_H_

#include <math.h>
#include <stdbool.h>

#define MJCL_PI 3.14159265358979323846

typedef struct mjcl_vec {
  double x, y, z;
} mjcl_vec;

typedef struct mjcl_quat {
  double w;
  mjcl_vec axis;
} mjcl_quat;

typedef struct mjcl_pose {
  mjcl_vec pos;
  mjcl_quat quat;
} mjcl_pose;

// a + scale * b
static inline mjcl_vec mjcl_along(mjcl_vec a, mjcl_vec b, double scale) {
  return (mjcl_vec){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static inline mjcl_vec mjcl_minus(mjcl_vec a, mjcl_vec b) { return mjcl_along(a, b, -1); }

static inline mjcl_vec mjcl_mix(mjcl_vec a, mjcl_vec b, double share_of_b) {
  return mjcl_along(a, mjcl_minus(b, a), share_of_b);
}

static inline mjcl_vec mjcl_times(mjcl_vec a, double scale) {
  return (mjcl_vec){scale * a.x, scale * a.y, scale * a.z};
}

static inline double mjcl_dot(mjcl_vec a, mjcl_vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline mjcl_vec mjcl_cross(mjcl_vec a, mjcl_vec b) {
  return (mjcl_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double mjcl_length(mjcl_vec a) { return sqrt(mjcl_dot(a, a)); }
static inline double mjcl_distance(mjcl_vec a, mjcl_vec b) { return mjcl_length(mjcl_minus(a, b)); }

// Zero stays zero.
static inline mjcl_vec mjcl_unit(mjcl_vec a) {
  const double length = mjcl_length(a);
  return length > 0 ? mjcl_times(a, 1 / length) : a;
}

// The quaternion may have any length but zero.
static inline mjcl_vec mjcl_rotate(mjcl_quat q, mjcl_vec a) {
  const mjcl_vec turn =
      mjcl_times(mjcl_cross(q.axis, a), 2 / (q.w * q.w + mjcl_dot(q.axis, q.axis)));
  return mjcl_along(mjcl_along(a, turn, q.w), mjcl_cross(q.axis, turn), 1);
}

static inline mjcl_vec mjcl_unrotate(mjcl_quat q, mjcl_vec a) {
  return mjcl_rotate((mjcl_quat){-q.w, q.axis}, a);
}

// Turns by b, and then by a.
static inline mjcl_quat mjcl_quat_product(mjcl_quat a, mjcl_quat b) {
  const mjcl_vec axis = mjcl_along(mjcl_cross(a.axis, b.axis), b.axis, a.w);
  return (mjcl_quat){a.w * b.w - mjcl_dot(a.axis, b.axis), mjcl_along(axis, a.axis, b.w)};
}

static inline mjcl_vec mjcl_pose_point(mjcl_pose pose, mjcl_vec point) {
  return mjcl_along(pose.pos, mjcl_rotate(pose.quat, point), 1);
}

// `inner` is given in the frame of `outer`.
static inline mjcl_pose mjcl_nested_pose(mjcl_pose outer, mjcl_pose inner) {
  return (mjcl_pose){mjcl_pose_point(outer, inner.pos), mjcl_quat_product(outer.quat, inner.quat)};
}

static inline mjcl_pose mjcl_inverse_pose(mjcl_pose pose) {
  return (mjcl_pose){mjcl_unrotate(pose.quat, mjcl_times(pose.pos, -1)),
                     {pose.quat.w, mjcl_times(pose.quat.axis, -1)}};
}

static inline mjcl_vec mjcl_load(const float v[3]) { return (mjcl_vec){v[0], v[1], v[2]}; }

// All zeros is no rotation.
static inline mjcl_quat mjcl_load_quat(const float q[4]) {
  const bool is_zero = q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0;
  return (mjcl_quat){is_zero ? 1 : q[0], mjcl_load(q + 1)};
}

// Of a row-major (3 x 3) matrix.
static inline mjcl_vec mjcl_column(const float rows[9], int column) {
  return (mjcl_vec){rows[column], rows[3 + column], rows[6 + column]};
}

static inline void mjcl_store(mjcl_vec a, float out[3]) {
  out[0] = (float)a.x;
  out[1] = (float)a.y;
  out[2] = (float)a.z;
}

static inline void mjcl_put_vec(mjcl_vec a, double out[3]) {
  out[0] = a.x;
  out[1] = a.y;
  out[2] = a.z;
}

// Of a row-major rotation. The largest of the four terms leads, for precision.
static inline void mjcl_quat_from_matrix(const double rows[9], float quat[4]) {
  const double* r = rows;
  const double products[4][4] = {{1 + r[0] + r[4] + r[8], r[7] - r[5], r[2] - r[6], r[3] - r[1]},
                                 {r[7] - r[5], 1 + r[0] - r[4] - r[8], r[1] + r[3], r[2] + r[6]},
                                 {r[2] - r[6], r[1] + r[3], 1 - r[0] + r[4] - r[8], r[5] + r[7]},
                                 {r[3] - r[1], r[2] + r[6], r[5] + r[7], 1 - r[0] - r[4] + r[8]}};
  int largest = 0;
  for (int i = 1; i < 4; i++) {
    largest = products[i][i] > products[largest][largest] ? i : largest;
  }
  for (int i = 0; i < 4; i++) {
    quat[i] = (float)(products[largest][i] / (2 * sqrt(products[largest][largest])));
  }
}

#endif  // MJCL_SPACE_H_
