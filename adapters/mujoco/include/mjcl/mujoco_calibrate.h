// Calibrates a camera against a MuJoCo model (docs/calibration.md).
#ifndef MJCL_MUJOCO_CALIBRATE_H_
#define MJCL_MUJOCO_CALIBRATE_H_

#include <mjcl/calibrate.h>
#include <mjcl/mujoco_view.h>

#ifdef __cplusplus
extern "C" {
#endif

// As mjcl_calibrate, with a state for each view. A camera that rides on the robot sees mostly the
// room, so `sees_surroundings` is set for it unless the renderer names a foreground.
MJCL_API mjcl_status mjcl_mujoco_calibrate(mjcl_mujoco* renderer, const mjcl_mujoco_states* views,
                                           const mjcl_calibrate_desc* desc, mjcl_fit* fit_out,
                                           mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_CALIBRATE_H_
