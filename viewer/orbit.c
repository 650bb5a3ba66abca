#include "orbit.h"

#include <math.h>

#define RADIANS_PER_DEGREE 0.017453292519943295f

static float fovy_rad(const mjcl_orbit* orbit) {
  return (orbit->fovy_deg > 0 ? orbit->fovy_deg : 45) * RADIANS_PER_DEGREE;
}

static void find_forward(const mjcl_orbit* orbit, float forward[3]) {
  const float azimuth = orbit->azimuth_deg * RADIANS_PER_DEGREE;
  const float elevation = orbit->elevation_deg * RADIANS_PER_DEGREE;
  forward[0] = cosf(elevation) * cosf(azimuth);
  forward[1] = cosf(elevation) * sinf(azimuth);
  forward[2] = sinf(elevation);
}

static float clamp(float value, float least, float most) {
  return fminf(fmaxf(value, least), most);
}

void orbit_drag(mjcl_orbit* orbit, const mjcl_orbit* home, orbit_move move, float right,
                float down) {
  if (move == ORBIT_TURN) {
    orbit->azimuth_deg = remainderf(orbit->azimuth_deg - 180 * right, 360);
    orbit->elevation_deg = clamp(orbit->elevation_deg - 180 * down, -89, 89);
  } else if (move == ORBIT_ZOOM) {
    const float extent_m = home->distance_m / 1.5f;
    const float step_m = 9 * extent_m * logf(1 + orbit->distance_m / (3 * extent_m));
    orbit->distance_m = clamp(orbit->distance_m - down * step_m, extent_m / 100, 100 * extent_m);
  } else {
    // What lies at lookat stays under the pointer.
    const float height_m = 2 * orbit->distance_m * tanf(fovy_rad(orbit) / 2);
    const float azimuth = orbit->azimuth_deg * RADIANS_PER_DEGREE;
    const float ahead = move == ORBIT_SLIDE ? down : 0;
    orbit->lookat[0] += height_m * (ahead * cosf(azimuth) - right * sinf(azimuth));
    orbit->lookat[1] += height_m * (ahead * sinf(azimuth) + right * cosf(azimuth));
    orbit->lookat[2] += height_m * (down - ahead);
  }
}

void orbit_adopt(mjcl_orbit* orbit, const mjcl_calibration* camera, const float target[3]) {
  const float* pose = camera->camera_from_world;
  const float* forward = pose + 8;
  orbit->azimuth_deg = atan2f(forward[1], forward[0]) / RADIANS_PER_DEGREE;
  orbit->elevation_deg = clamp(asinf(clamp(forward[2], -1, 1)) / RADIANS_PER_DEGREE, -89, 89);
  if (camera->projection == MJCL_PROJECTION_PERSPECTIVE) {
    orbit->fovy_deg =
        2 * atanf(0.5f * (float)camera->height_px / camera->intrinsics[4]) / RADIANS_PER_DEGREE;
  }
  const float along_m =
      forward[0] * target[0] + forward[1] * target[1] + forward[2] * target[2] + pose[11];
  // A camera in a robot's head has the robot behind it.
  orbit->distance_m = fmaxf(along_m, orbit->distance_m / 4);
  for (int axis = 0; axis < 3; axis++) {
    const float eye = -(pose[axis] * pose[3] + pose[4 + axis] * pose[7] + forward[axis] * pose[11]);
    orbit->lookat[axis] = eye + orbit->distance_m * forward[axis];
  }
}

mjcl_camera orbit_camera(const mjcl_orbit* orbit, const float shift[3], uint32_t width_px,
                         uint32_t height_px) {
  // Half of a turn about z, after half of a tilt about x from looking straight down.
  const float turn = (orbit->azimuth_deg - 90) * RADIANS_PER_DEGREE / 2;
  const float tilt = (orbit->elevation_deg + 90) * RADIANS_PER_DEGREE / 2;
  mjcl_camera camera = {.mount.mode = MJCL_MOUNT_TRACK,
                        .quat = {cosf(turn) * cosf(tilt), cosf(turn) * sinf(tilt),
                                 sinf(turn) * sinf(tilt), sinf(turn) * cosf(tilt)},
                        .width_px = width_px,
                        .height_px = height_px,
                        .fovy_rad = fovy_rad(orbit),
                        .near_m = orbit->near_m,
                        .far_m = orbit->far_m};
  float forward[3];
  find_forward(orbit, forward);
  for (int axis = 0; axis < 3; axis++) {
    camera.mount.pos[axis] = orbit->lookat[axis] + shift[axis] - orbit->distance_m * forward[axis];
  }
  return camera;
}
