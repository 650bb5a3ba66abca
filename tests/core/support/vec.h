// Vectors in double precision, so that expected values are far more exact than the renderer's.
#ifndef MJCL_TESTS_VEC_H_
#define MJCL_TESTS_VEC_H_

#include <math.h>

#define PI 3.14159265358979323846

typedef struct vec {
  double x, y, z;
} vec;

static inline vec xyz(double x, double y, double z) { return (vec){x, y, z}; }
static inline vec all(double value) { return xyz(value, value, value); }
static inline vec load(const float* a) { return xyz(a[0], a[1], a[2]); }

static inline void store(float* to, vec a) {
  to[0] = (float)a.x;
  to[1] = (float)a.y;
  to[2] = (float)a.z;
}

static inline vec add(vec a, vec b) { return xyz(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline vec sub(vec a, vec b) { return xyz(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline vec mul(vec a, vec b) { return xyz(a.x * b.x, a.y * b.y, a.z * b.z); }
static inline vec over(vec a, vec b) { return xyz(a.x / b.x, a.y / b.y, a.z / b.z); }
static inline vec times(vec a, double factor) { return mul(a, all(factor)); }
static inline vec mix(vec a, vec b, double share) { return add(a, times(sub(b, a), share)); }
static inline double dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length(vec a) { return sqrt(dot(a, a)); }
static inline vec unit(vec a) { return times(a, 1 / length(a)); }
static inline double largest(vec a) { return fmax(fabs(a.x), fmax(fabs(a.y), fabs(a.z))); }
static inline double clamp01(double value) { return fmin(fmax(value, 0), 1); }

static inline vec cross(vec a, vec b) {
  return xyz(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline void store_rotation(float* quat, vec axis, double angle_rad) {
  quat[0] = (float)cos(angle_rad / 2);
  store(quat + 1, times(unit(axis), sin(angle_rad / 2)));
}

// A quaternion of zeros is no rotation.
static inline vec rotate(const float* quat, vec a) {
  const vec axis = load(quat + 1);
  const vec twice = times(cross(axis, a), 2);
  return add(a, add(times(twice, quat[0]), cross(axis, twice)));
}

static inline vec unrotate(const float* quat, vec a) {
  const float inverse[4] = {-quat[0], quat[1], quat[2], quat[3]};
  return rotate(inverse, a);
}

#endif  // MJCL_TESTS_VEC_H_
