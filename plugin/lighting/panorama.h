// Pictures of all directions: their coefficients, and their form as a background.
#ifndef MJCL_LIGHTING_PANORAMA_H_
#define MJCL_LIGHTING_PANORAMA_H_

#include "device/device.h"
#include "lighting/harmonics.h"
#include "list.h"

typedef struct mjcl_panorama {
  uint32_t face_count;  // 1: equirectangular; 6: a cube
  uint32_t width;
  uint32_t height;  // of one face
} mjcl_panorama;

static inline size_t mjcl_panorama_floats(mjcl_panorama shape) {
  return (size_t)shape.face_count * shape.height * shape.width * 3;
}

// The direction, not of unit length, at s across and t down a cube's face. Both are in [-1, 1].
mjcl_vec mjcl_cube_direction(uint32_t face, double s, double t);

// The weights of the last projection, which the next is likely to need again. Zeroed, it is empty.
typedef struct mjcl_projector {
  mjcl_panorama shape;
  uint32_t bands;
  MJCL_LIST(float) weights;
} mjcl_projector;

// Projects `count` pictures into (count x bands^2 x 3) coefficients.
mjcl_status mjcl_project(mjcl_projector* projector, mjcl_device* device, mjcl_panorama shape,
                         uint32_t bands, const float* pictures, size_t count, float* coefficients,
                         mjcl_error* error);

// An octahedral map, which a kernel reads without trigonometry: (side x side x 4).
uint32_t mjcl_background_side(mjcl_panorama shape);
void mjcl_write_background(mjcl_panorama shape, const float* picture, float* texels);

#endif  // MJCL_LIGHTING_PANORAMA_H_
