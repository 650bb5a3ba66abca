// The sums that the backward kernel keeps for each environment. Compiled as C11 and as OpenCL C.
//
// A force is the gradient by a position, and a torque that by a small rotation about the thing's
// own origin. Both are in the world's axes.
#ifndef MJCL_KERNELS_GRADIENT_LAYOUT_H_
#define MJCL_KERNELS_GRADIENT_LAYOUT_H_

#include <mjcl/types.h>

// A sum is a fixed-point number of so many signed 32-bit digits, the least first. Integers add up
// alike in any order, which floats do not.
enum { MJCL_SUM_DIGITS = 4, MJCL_SUM_FRACTION_BITS = 72 };

// The side of what one work item walks, in packets.
#define MJCL_GRADIENT_TILE(lanes) ((lanes) > 1 ? 24 : 8)

// Where each value is among the sums of one camera, light, geom or body.
enum { SUM_FORCE = 0, SUM_TORQUE = 3, BODY_SUMS = 6 };
enum { CAMERA_FOCAL = 6, CAMERA_SHIFT = 8, CAMERA_DISTORTION = 10, CAMERA_SUMS = 18 };
enum {
  GEOM_RGBA = 6,
  GEOM_EMISSION = 10,
  GEOM_SPECULAR,
  GEOM_SHININESS,
  GEOM_REFLECTANCE,
  GEOM_SIZE,
  GEOM_SUMS = GEOM_SIZE + 3
};
enum {
  LIGHT_POS = 0,
  LIGHT_FORWARD = 3,
  LIGHT_AMBIENT = 6,
  LIGHT_DIFFUSE = 9,
  LIGHT_SPECULAR = 12,
  LIGHT_ATTENUATION = 15,
  LIGHT_EXPONENT = 18,
  LIGHT_SUMS
};
// A level of a texture has the entries that it has in the pool, and a row more for each face.
enum { TEXEL_SUMS = 4, SPARE_ROWS = 6 };

// A camera's pose and intrinsics are always summed.
enum {
  MJCL_WANT_POSES = 1 << 0,
  MJCL_WANT_MATERIALS = 1 << 1,
  MJCL_WANT_LIGHTS = 1 << 2,
  MJCL_WANT_DISTORTION = 1 << 3,
  MJCL_WANT_VERTICES = 1 << 4,
  MJCL_WANT_TEXELS = 1 << 5,
  MJCL_WANT_PARTS = 1 << 6,
  MJCL_WANT_SIZES = 1 << 7,
};

// Fields named first_* count sums. Sum 0 is set when a term was not finite, so 0 means "none".
typedef struct mjcl_ledger {
  uint32_t wants;
  uint32_t sum_count;
  uint32_t first_camera;
  uint32_t first_light;
  uint32_t first_geom;
  uint32_t first_body;
  uint32_t first_of_part[MJCL_PART_COUNT];
  uint32_t part_counts[MJCL_PART_COUNT];
  uint32_t mesh_count;
  // Then follows the first sum of each mesh, and of each texture. A mesh has three for each vertex.
  // A texture has its levels in turn, each face with a border of one texel.
} mjcl_ledger;

#endif  // MJCL_KERNELS_GRADIENT_LAYOUT_H_
