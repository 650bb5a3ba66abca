// The backward pass: from the gradient of a loss by each pixel to that by the scene, for each
// environment. docs/gradients.md says which terms it has.
#ifndef MJCL_GRADIENT_H_
#define MJCL_GRADIENT_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

// Remembers what was drawn. A render with mjcl_frames.tape adds a copy of its scene and its batch
// to those on the tape, which must be of the same renderer and the same sizes.
typedef struct mjcl_tape mjcl_tape;

MJCL_API mjcl_status mjcl_tape_create(mjcl_tape** tape_out, mjcl_error* error);
MJCL_API void mjcl_tape_destroy(mjcl_tape* tape);
MJCL_API void mjcl_tape_clear(mjcl_tape* tape);
MJCL_API size_t mjcl_tape_env_count(const mjcl_tape* tape);

// The gradient of the loss by each output, laid out as in mjcl_frames. NULL counts as zeros.
typedef struct mjcl_pixel_gradients {
  const float* color;
  const float* depth;
  const float* coverage;
} mjcl_pixel_gradients;

// In these three, a field is the gradient by the field of that name. A quaternion or a direction is
// normalised where it is used, so its gradient is at right angles to it.
typedef struct mjcl_geom_gradient {
  float pos[3];
  float quat[4];
  float size[3];  // a sphere's as an ellipsoid's; a texture is taken to stretch with it
  float rgba[4];
  float emission;
  float specular;
  float shininess;
  float reflectance;
} mjcl_geom_gradient;

typedef struct mjcl_light_gradient {
  float pos[3];
  float direction[3];
  float ambient[3];
  float diffuse[3];
  float specular[3];
  float attenuation[3];
  float exponent;
} mjcl_light_gradient;

typedef struct mjcl_camera_gradient {
  float pos[3];
  float quat[4];
  float fovy_rad;  // with focal lengths that differ, as if only the second followed it
  float focal_px[2];
  float shift_px[2];
  float distortion[8];
} mjcl_camera_gradient;

// The gradient by a rigid mesh's vertices (vertex_count x 3), or by a texture's bytes
// (height x width x channels). Entries that share memory add up there.
typedef struct mjcl_asset_gradient {
  uint32_t id;
  float* values;      // (env_count) rows
  size_t env_stride;  // in floats, from row to row; default: the rows are packed
} mjcl_asset_gradient;

// The gradient by what an optional part keeps: see <mjcl/shader.h> and <mjcl/lighting.h>.
typedef enum mjcl_gradient_part {
  MJCL_GRADIENT_SHADER,
  MJCL_GRADIENT_HARMONICS,
  MJCL_GRADIENT_SDF,
  MJCL_GRADIENT_PART_COUNT
} mjcl_gradient_part;

typedef struct mjcl_part_gradient {
  float* values;  // (env_count x count)
  uint32_t count;
} mjcl_part_gradient;

// Where the results go: the caller's memory. One left NULL costs nothing.
typedef struct mjcl_gradients {
  mjcl_camera_gradient* cameras;  // (env_count x camera_count)
  mjcl_light_gradient* lights;    // (env_count x light_count)
  mjcl_geom_gradient* geoms;      // (env_count x geom_count)
  float* body_pos;                // (env_count x body_count x 3)
  float* body_quat;               // (env_count x body_count x 4)
  const mjcl_asset_gradient* meshes;
  uint32_t mesh_count;
  const mjcl_asset_gradient* textures;
  uint32_t texture_count;
  mjcl_part_gradient parts[MJCL_GRADIENT_PART_COUNT];
  bool* diverged;  // (env_count), as in mjcl_frames
} mjcl_gradients;

// For all environments on the tape, whatever has been drawn or set since. It fails if a mesh or a
// texture that they show has been replaced. A diverged environment gets zeros.
MJCL_API mjcl_status mjcl_backward(mjcl_renderer* renderer, const mjcl_tape* tape,
                                   const mjcl_pixel_gradients* pixels,
                                   const mjcl_gradients* gradients, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_GRADIENT_H_
