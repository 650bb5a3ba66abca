#include "calibration/optics.h"

#include <string.h>

enum { NEWTON_STEPS = 20 };
#define DIFFERENCE_STEP 1e-7
#define LEAST_DEPTH_M 1e-6

static mjcl_quat normalised(mjcl_quat q) {
  const double length = hypot(q.w, mjcl_length(q.axis));
  return length > 0 ? (mjcl_quat){q.w / length, mjcl_times(q.axis, 1 / length)}
                    : (mjcl_quat){.w = 1};
}

mjcl_optics mjcl_optics_from_camera(const mjcl_camera* camera) {
  const mjcl_quat quat = normalised(mjcl_load_quat(camera->quat));
  mjcl_optics optics = {.body_from_eye = {mjcl_load(camera->mount.pos),
                                          mjcl_quat_product(quat, (mjcl_quat){.axis.x = 1})},
                        .focal_px = {camera->focal_px[0], camera->focal_px[1]},
                        .center_px = {0.5 * (camera->width_px - 1) + camera->shift_px[0],
                                      0.5 * (camera->height_px - 1) + camera->shift_px[1]},
                        .is_fisheye = camera->projection == MJCL_PROJECTION_FISHEYE,
                        .distance_m = 1};
  for (int i = 0; i < 8; i++) {
    optics.distortion[i] = camera->distortion[i];
  }
  return optics;
}

mjcl_quat mjcl_optics_quat(const mjcl_optics* optics) {
  return mjcl_quat_product(optics->body_from_eye.quat, (mjcl_quat){.axis.x = -1});
}

void mjcl_optics_to_camera(const mjcl_optics* optics, mjcl_camera* camera) {
  const mjcl_quat quat = mjcl_optics_quat(optics);
  const uint32_t sides_px[2] = {camera->width_px, camera->height_px};
  mjcl_store(optics->body_from_eye.pos, camera->mount.pos);
  camera->quat[0] = (float)quat.w;
  mjcl_store(quat.axis, camera->quat + 1);
  for (int axis = 0; axis < 2; axis++) {
    camera->focal_px[axis] = (float)optics->focal_px[axis];
    camera->shift_px[axis] = (float)(optics->center_px[axis] - 0.5 * (sides_px[axis] - 1));
  }
  for (int i = 0; i < 8; i++) {
    camera->distortion[i] = (float)optics->distortion[i];
  }
}

mjcl_optics mjcl_optics_shrunk(const mjcl_optics* optics, int factor) {
  mjcl_optics shrunk = *optics;
  for (int axis = 0; axis < 2; axis++) {
    shrunk.focal_px[axis] /= factor;
    shrunk.center_px[axis] = (shrunk.center_px[axis] + 0.5) / factor - 0.5;
  }
  shrunk.swell_px /= factor;
  return shrunk;
}

void mjcl_optics_turn(mjcl_optics* optics, mjcl_vec rotation) {
  const double half_rad = 0.5 * mjcl_length(rotation);
  const mjcl_quat turn = {cos(half_rad), mjcl_times(mjcl_unit(rotation), sin(half_rad))};
  optics->body_from_eye.quat = normalised(mjcl_quat_product(optics->body_from_eye.quat, turn));
}

mjcl_optics mjcl_optics_moved(const mjcl_optics* optics, const double step[MJCL_UNKNOWNS]) {
  const double *turn = step + MJCL_TURN, *shift = step + MJCL_SHIFT;
  const double distance_m = optics->distance_m;
  const mjcl_vec pivot_body = mjcl_pose_point(optics->body_from_eye, (mjcl_vec){0, 0, distance_m});
  mjcl_optics moved = *optics;
  mjcl_optics_turn(&moved, (mjcl_vec){-turn[0], -turn[1], -turn[2]});
  const mjcl_vec to_pivot =
      mjcl_rotate(moved.body_from_eye.quat, (mjcl_vec){shift[0], shift[1], shift[2] + 1});
  moved.body_from_eye.pos = mjcl_along(pivot_body, to_pivot, -distance_m);

  moved.swell_px += step[MJCL_SWELL] * optics->focal_px[0];
  for (int axis = 0; axis < 2; axis++) {
    moved.focal_px[axis] *= exp(step[MJCL_FOCAL] + axis * step[MJCL_ASPECT]);
    moved.center_px[axis] += step[MJCL_PRINCIPAL + axis] * optics->focal_px[axis];
  }
  for (int i = 0; i < 4; i++) {
    moved.distortion[i] += step[MJCL_DISTORTION + i];
  }
  return moved;
}

// The rotation vector, in a's axes, that turns it into b.
static mjcl_vec turn_between(const mjcl_optics* a, const mjcl_optics* b) {
  const mjcl_quat from = a->body_from_eye.quat;
  const mjcl_quat turn = mjcl_quat_product((mjcl_quat){-from.w, from.axis}, b->body_from_eye.quat);
  const double angle_rad = 2 * atan2(mjcl_length(turn.axis), fabs(turn.w));
  return mjcl_times(mjcl_unit(turn.axis), copysign(angle_rad, turn.w));
}

void mjcl_optics_step(const mjcl_optics* from, const mjcl_optics* to, double step[MJCL_UNKNOWNS]) {
  const mjcl_vec pivot_body =
      mjcl_pose_point(from->body_from_eye, (mjcl_vec){0, 0, from->distance_m});
  const mjcl_vec shift = mjcl_times(mjcl_to_eye(to, pivot_body), 1 / from->distance_m);
  const mjcl_vec turn = turn_between(from, to);
  const double zoom = log(to->focal_px[0] / from->focal_px[0]);
  const double all[MJCL_UNKNOWNS] = {-turn.x,
                                     -turn.y,
                                     -turn.z,
                                     shift.x,
                                     shift.y,
                                     shift.z - 1,
                                     0,
                                     zoom,
                                     log(to->focal_px[1] / from->focal_px[1]) - zoom,
                                     (to->center_px[0] - from->center_px[0]) / from->focal_px[0],
                                     (to->center_px[1] - from->center_px[1]) / from->focal_px[1]};
  memcpy(step, all, sizeof all);
}

double mjcl_optics_gap(const mjcl_optics* a, const mjcl_optics* b) {
  return fmax(mjcl_length(turn_between(a, b)),
              mjcl_distance(a->body_from_eye.pos, b->body_from_eye.pos) / a->distance_m);
}

static bool has_lens(const mjcl_optics* optics) {
  static const double none[8];
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): a -0 only takes the slower way
  return optics->is_fisheye || memcmp(optics->distortion, none, sizeof none) != 0;
}

// OpenCV's two lens models, on the plane z = 1.
static void distort(const double k[8], bool is_fisheye, double x, double y, double seen[2]) {
  const double q = x * x + y * y;
  if (is_fisheye) {
    const double radius = sqrt(q), angle = atan(radius), a = angle * angle;
    const double bent = angle * (1 + a * (k[0] + a * (k[1] + a * (k[2] + a * k[3]))));
    const double gain = radius > 0 ? bent / radius : 1;
    seen[0] = gain * x;
    seen[1] = gain * y;
    return;
  }
  const double gain =
      (1 + q * (k[0] + q * (k[1] + q * k[4]))) / (1 + q * (k[5] + q * (k[6] + q * k[7])));
  seen[0] = gain * x + 2 * k[2] * x * y + k[3] * (q + 2 * x * x);
  seen[1] = gain * y + k[2] * (q + 2 * y * y) + 2 * k[3] * x * y;
}

typedef struct {
  double seen[2], by_x[2], by_y[2];
} lens_slopes;

static lens_slopes slopes_at(const mjcl_optics* optics, double x, double y) {
  lens_slopes lens = {{x, y}, {1, 0}, {0, 1}};
  if (has_lens(optics)) {
    distort(optics->distortion, optics->is_fisheye, x, y, lens.seen);
    distort(optics->distortion, optics->is_fisheye, x + DIFFERENCE_STEP, y, lens.by_x);
    distort(optics->distortion, optics->is_fisheye, x, y + DIFFERENCE_STEP, lens.by_y);
    for (int axis = 0; axis < 2; axis++) {
      lens.by_x[axis] = (lens.by_x[axis] - lens.seen[axis]) / DIFFERENCE_STEP;
      lens.by_y[axis] = (lens.by_y[axis] - lens.seen[axis]) / DIFFERENCE_STEP;
    }
  }
  return lens;
}

bool mjcl_optics_project(const mjcl_optics* optics, mjcl_vec point_eye, double pixel[2]) {
  if (!(point_eye.z > LEAST_DEPTH_M)) {
    return false;
  }
  double seen[2] = {point_eye.x / point_eye.z, point_eye.y / point_eye.z};
  if (has_lens(optics)) {
    distort(optics->distortion, optics->is_fisheye, seen[0], seen[1], seen);
  }
  for (int axis = 0; axis < 2; axis++) {
    pixel[axis] = optics->focal_px[axis] * seen[axis] + optics->center_px[axis];
  }
  return true;
}

bool mjcl_optics_unproject(const mjcl_optics* optics, const double pixel[2], mjcl_vec* ray_eye) {
  const double seen_x = (pixel[0] - optics->center_px[0]) / optics->focal_px[0];
  const double seen_y = (pixel[1] - optics->center_px[1]) / optics->focal_px[1];
  *ray_eye = (mjcl_vec){seen_x, seen_y, 1};
  for (int i = 0; i < NEWTON_STEPS; i++) {
    const lens_slopes lens = slopes_at(optics, ray_eye->x, ray_eye->y);
    const double miss_x = lens.seen[0] - seen_x, miss_y = lens.seen[1] - seen_y;
    const double determinant = lens.by_x[0] * lens.by_y[1] - lens.by_y[0] * lens.by_x[1];
    if (fabs(miss_x) + fabs(miss_y) < 1e-8) {
      return determinant > 0;
    }
    ray_eye->x -= (lens.by_y[1] * miss_x - lens.by_y[0] * miss_y) / determinant;
    ray_eye->y -= (lens.by_x[0] * miss_y - lens.by_x[1] * miss_x) / determinant;
  }
  return false;
}

void mjcl_optics_derive(const mjcl_optics* optics, mjcl_vec point_eye, const float slope[4],
                        bool needs_distortion, double derivative[MJCL_UNKNOWNS]) {
  const double nearness = 1 / point_eye.z, x = point_eye.x * nearness, y = point_eye.y * nearness;
  const lens_slopes lens = slopes_at(optics, x, y);
  const double across = slope[0] * optics->focal_px[0], down = slope[1] * optics->focal_px[1];
  const double by_x = (across * lens.by_x[0] + down * lens.by_x[1]) * nearness;
  const double by_y = (across * lens.by_y[0] + down * lens.by_y[1]) * nearness;
  const mjcl_vec by_point = {by_x, by_y, slope[2] - by_x * x - by_y * y};
  const mjcl_vec arm = {point_eye.x, point_eye.y, point_eye.z - optics->distance_m};
  const mjcl_vec by_turn = mjcl_cross(arm, by_point);
  const mjcl_vec by_shift = mjcl_times(by_point, optics->distance_m);

  const double pose[] = {by_turn.x, by_turn.y, by_turn.z, by_shift.x, by_shift.y, by_shift.z};
  memcpy(derivative, pose, sizeof pose);
  derivative[MJCL_SWELL] = slope[3] * optics->focal_px[0];
  derivative[MJCL_FOCAL] = across * lens.seen[0] + down * lens.seen[1];
  derivative[MJCL_ASPECT] = down * lens.seen[1];
  derivative[MJCL_PRINCIPAL] = across;
  derivative[MJCL_PRINCIPAL + 1] = down;
  for (int i = 0; i < 4 && needs_distortion; i++) {
    double k[8], seen[2];
    memcpy(k, optics->distortion, sizeof k);
    k[i] += DIFFERENCE_STEP;
    distort(k, optics->is_fisheye, x, y, seen);
    derivative[MJCL_DISTORTION + i] =
        (across * (seen[0] - lens.seen[0]) + down * (seen[1] - lens.seen[1])) / DIFFERENCE_STEP;
  }
}
