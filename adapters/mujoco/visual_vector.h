// Points and directions, for placing the parts of an mjvScene.
#ifndef MJCL_MUJOCO_VISUAL_VECTOR_H_
#define MJCL_MUJOCO_VISUAL_VECTOR_H_

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct vec3 {
  double x, y, z;
} vec3;

static inline vec3 vec3_load(const float v[3]) { return (vec3){v[0], v[1], v[2]}; }

static inline void vec3_store(vec3 v, float out[3]) {
  out[0] = (float)v.x;
  out[1] = (float)v.y;
  out[2] = (float)v.z;
}

// Of a row-major (3 x 3) matrix.
static inline vec3 vec3_column(const float rows[9], int column) {
  return (vec3){rows[column], rows[3 + column], rows[6 + column]};
}

static inline vec3 vec3_scale(vec3 v, double s) { return (vec3){s * v.x, s * v.y, s * v.z}; }

static inline vec3 vec3_step(vec3 from, vec3 along, double s) {
  return (vec3){from.x + s * along.x, from.y + s * along.y, from.z + s * along.z};
}

static inline vec3 vec3_sub(vec3 a, vec3 b) { return vec3_step(a, b, -1); }
static inline vec3 vec3_mix(vec3 a, vec3 b, double s) { return vec3_step(a, vec3_sub(b, a), s); }
static inline double vec3_dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec3_length(vec3 v) { return sqrt(vec3_dot(v, v)); }
static inline vec3 vec3_unit(vec3 v) { return vec3_scale(v, 1 / vec3_length(v)); }

static inline vec3 vec3_cross(vec3 a, vec3 b) {
  return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Whether the core takes these numbers; those of a simulation that has diverged it does not.
static inline bool mjcl_are_drawable(const float* values, size_t count) {
  bool are_drawable = true;
  for (size_t i = 0; i < count; i++) {
    are_drawable &= fabsf(values[i]) <= 1e10f;
  }
  return are_drawable;
}

#endif  // MJCL_MUJOCO_VISUAL_VECTOR_H_
