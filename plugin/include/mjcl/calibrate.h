// Finds a camera from pictures of a scene in known poses (docs/calibration.md).
#ifndef MJCL_CALIBRATE_H_
#define MJCL_CALIBRATE_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MJCL_MAX_STARTS = 4096, MJCL_MIN_CALIBRATION_SIDE_PX = 16 };

// What may be fitted beside the pose.
typedef enum mjcl_fitted {
  MJCL_FIT_FOCAL = 1 << 0,       // fx and fy, in their present ratio
  MJCL_FIT_ASPECT = 1 << 1,      // fy alone
  MJCL_FIT_PRINCIPAL = 1 << 2,   // cx and cy
  MJCL_FIT_DISTORTION = 1 << 3,  // k1 k2 p1 p2; a fisheye's k1 k2
} mjcl_fitted;

// Zero means "default" in every field. A view is one environment of the batch, and its pictures
// have the camera's size.
typedef struct mjcl_calibrate_desc {
  uint32_t camera;  // among the renderer's. It is the first guess, and must be fixed to its body.

  // At least one of these three.
  const uint8_t* masks;  // (views x height x width): not 0 where the foreground is seen
  const float* depth;    // (views x height x width), along the axis; 0, NaN or infinity: no reading
  const uint8_t* rgb;    // (views x height x width x 3)
  // Depth and colour are compared on every geom, and not on the foreground alone. That is so anyway
  // in a scene that has no foreground.
  bool sees_surroundings;

  uint32_t intrinsics;   // mjcl_fitted
  uint32_t start_count;  // guesses to try; default 24, and 96 more if none fits well
  double search_m;       // how far they lie from the first; default: a quarter of its distance
  double search_rad;     // and how far they are turned; default 30 degrees
  // Three standard deviations of a converged pose are below this, in radians and as a share of the
  // distance to what is seen. Default 0.01.
  double tolerance;

  // Further results, in the caller's memory. Each may be NULL.
  uint8_t* overlays;        // (views x height x width x 3)
  double* view_agreements;  // (views), as mjcl_fit.agreement; NaN where nothing can be compared
} mjcl_calibrate_desc;

typedef enum mjcl_verdict {
  MJCL_FIT_CONVERGED,
  MJCL_FIT_EMPTY,         // the pictures show nothing to compare, or no start sees the foreground
  MJCL_FIT_POOR,          // no pose that was found explains the pictures
  MJCL_FIT_UNDETERMINED,  // other poses explain them as well
  MJCL_FIT_WRONG_LENS,    // other intrinsics explain them better, from another pose
} mjcl_verdict;

// In OpenCV's convention.
typedef struct mjcl_intrinsics {
  uint32_t width_px;  // these two are 0 if a file does not give them
  uint32_t height_px;
  double matrix[9];      // (3 x 3), row-major
  double distortion[8];  // as in mjcl_camera
  bool is_fisheye;
} mjcl_intrinsics;

typedef struct mjcl_fit {
  bool converged;  // if not, the rest is only the best that was found
  mjcl_verdict verdict;
  char reason[512];  // the verdict in words, with what to do about it

  // The name of the camera's body, and the camera as an element to put in it. Only
  // mjcl_mujoco_calibrate sets these two.
  char body[256];
  char mjcf[2048];

  double pos[3];   // in the frame of the camera's body
  double quat[4];  // likewise; the camera looks along its -z with +y up

  double camera_from_body[12];  // (3 x 4), row-major: OpenCV's [R | t]
  mjcl_intrinsics intrinsics;

  // (6 x 6) Of `pos`, and of a small rotation vector in the body's frame that turns `quat`.
  // Infinite on the diagonal where the views leave the pose free.
  double covariance[36];
  double intrinsics_deviation[8];  // of fx fy cx cy k1 k2 p1 p2; 0 for what was not fitted

  double residual_px;  // the mean distance between model and pictures, with outliers capped
  double agreement;    // the share of the compared points that fit, from 0 to 1
} mjcl_fit;

// A fit that did not converge is no failure: the status is MJCL_OK, and `fit_out` says why. The
// batch may have no geoms, lights, cameras or backdrops of its own. The scene is as before after
// it.
MJCL_API mjcl_status mjcl_calibrate(mjcl_renderer* renderer, const mjcl_batch* views,
                                    const mjcl_calibrate_desc* desc, mjcl_fit* fit_out,
                                    mjcl_error* error);

// "converged", "empty", "poor", "undetermined" or "wrong_lens"; NULL for any other value.
MJCL_API const char* mjcl_verdict_name(mjcl_verdict verdict);

// Reads a camera file of ROS or OpenCV, in YAML, JSON or XML. A saved fit is one too.
MJCL_API mjcl_status mjcl_intrinsics_load(const char* path, mjcl_intrinsics* intrinsics_out,
                                          mjcl_error* error);

// The version of the format that is written. Every earlier one can be read.
enum { MJCL_FIT_FORMAT = 1 };

// Replaces the file whole or not at all.
MJCL_API mjcl_status mjcl_fit_save(const mjcl_fit* fit, const char* path, mjcl_error* error);
MJCL_API mjcl_status mjcl_fit_load(const char* path, mjcl_fit* fit_out, mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_CALIBRATE_H_
