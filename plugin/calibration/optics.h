// One guess at the camera: where it puts a point, and how it is moved.
#ifndef MJCL_CALIBRATION_OPTICS_H_
#define MJCL_CALIBRATION_OPTICS_H_

#include <mjcl/calibrate.h>

#include "space.h"

// A step has a number for each of these, all scaled so that 0.01 is a like change. A turn is about
// the point ahead at `distance_m`, since about the eye it would look almost like a shift.
typedef enum mjcl_unknown {
  MJCL_TURN,                   // three: a rotation vector of the scene, in OpenCV's axes
  MJCL_SHIFT = MJCL_TURN + 3,  // three: of the scene, as a share of the distance
  MJCL_SWELL = MJCL_SHIFT + 3,
  MJCL_FOCAL,
  MJCL_ASPECT,
  MJCL_PRINCIPAL,                        // two, in focal lengths
  MJCL_DISTORTION = MJCL_PRINCIPAL + 2,  // four
  MJCL_UNKNOWNS = MJCL_DISTORTION + 4
} mjcl_unknown;

enum { MJCL_POSE_UNKNOWNS = 6, MJCL_POSE_BITS = (1 << MJCL_POSE_UNKNOWNS) - 1 };

typedef struct mjcl_optics {
  mjcl_pose body_from_eye;  // the eye has OpenCV's axes
  double focal_px[2];
  double center_px[2];
  double distortion[8];
  bool is_fisheye;
  // Masks tend to be too fat or too thin all round, which would otherwise be read as distance.
  double swell_px;
  double distance_m;  // typical of what it sees
} mjcl_optics;

// `camera` has its defaults filled in.
mjcl_optics mjcl_optics_from_camera(const mjcl_camera* camera);
// Replaces the pose and the lens of a camera, which has the size that these optics are for.
void mjcl_optics_to_camera(const mjcl_optics* optics, mjcl_camera* camera);
// The orientation for a camera that looks along its -z with +y up.
mjcl_quat mjcl_optics_quat(const mjcl_optics* optics);

// For a picture in which a pixel stands for `factor` x `factor` of these optics.
mjcl_optics mjcl_optics_shrunk(const mjcl_optics* optics, int factor);
mjcl_optics mjcl_optics_moved(const mjcl_optics* optics, const double step[MJCL_UNKNOWNS]);
// The step that moves `from` to `to`, but for the swell and the distortion.
void mjcl_optics_step(const mjcl_optics* from, const mjcl_optics* to, double step[MJCL_UNKNOWNS]);
// About the eye, by a rotation vector in the eye's axes.
void mjcl_optics_turn(mjcl_optics* optics, mjcl_vec rotation);
// The larger of the angle between two poses, and their distance as a share of a's `distance_m`.
double mjcl_optics_gap(const mjcl_optics* a, const mjcl_optics* b);

static inline mjcl_vec mjcl_to_eye(const mjcl_optics* optics, mjcl_vec point_body) {
  const mjcl_pose* pose = &optics->body_from_eye;
  return mjcl_unrotate(pose->quat, mjcl_minus(point_body, pose->pos));
}

// False for a point that is not in front of the eye.
bool mjcl_optics_project(const mjcl_optics* optics, mjcl_vec point_eye, double pixel[2]);
// The direction with z = 1 that a pixel sees. False if there is none.
bool mjcl_optics_unproject(const mjcl_optics* optics, const double pixel[2], mjcl_vec* ray_eye);

// The derivative by each unknown of: slope[0] * column + slope[1] * row + slope[2] * depth of a
// point, + slope[3] * the swell.
void mjcl_optics_derive(const mjcl_optics* optics, mjcl_vec point_eye, const float slope[4],
                        bool needs_distortion, double derivative[MJCL_UNKNOWNS]);

#endif  // MJCL_CALIBRATION_OPTICS_H_
