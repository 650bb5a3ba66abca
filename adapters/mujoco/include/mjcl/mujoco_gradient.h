// The backward pass in terms of a MuJoCo model's fields. <mjcl/gradient.h> has the tape.
#ifndef MJCL_MUJOCO_GRADIENT_H_
#define MJCL_MUJOCO_GRADIENT_H_

#include <mjcl/mujoco_view.h>

#ifdef __cplusplus
extern "C" {
#endif

// The name of each field that has a gradient, then NULL. Beside the model's there are xpos and
// xquat, and geom_scale and cam_distortion as in <mjcl/mujoco_fields.h>.
MJCL_API const char* const* mjcl_mujoco_gradient_names(void);

typedef struct mjcl_field_gradient {
  const char* name;
  float* values;  // (env_count x the field)
  size_t count;   // of floats in all
} mjcl_field_gradient;

// Where the results go. One left NULL costs nothing.
typedef struct mjcl_mujoco_gradients {
  const mjcl_field_gradient* fields;
  size_t field_count;
  // (env_count x the renderer's cameras), whether those are the model's or not.
  mjcl_camera_gradient* cameras;
  mjcl_part_gradient parts[MJCL_GRADIENT_PART_COUNT];
} mjcl_mujoco_gradients;

// As mjcl_backward, for a tape that renders of this renderer have filled. A field means what it
// does in mjcl_mujoco_set_fields.
MJCL_API mjcl_status mjcl_mujoco_backward(mjcl_mujoco* renderer, const mjcl_tape* tape,
                                          const mjcl_pixel_gradients* pixels,
                                          const mjcl_mujoco_gradients* gradients,
                                          mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_GRADIENT_H_
