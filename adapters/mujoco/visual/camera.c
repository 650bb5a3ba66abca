// The camera between an mjvScene's two eyes, in the model's space.
#include <string.h>

#include "adapters/mujoco/visual/visual.h"

static mjcl_vec midway(const float a[3], const float b[3]) {
  return mjcl_mix(mjcl_load(a), mjcl_load(b), 0.5);
}

// Undoes the rotation of the scene's transform.
static mjcl_vec turn_into_model(const mjcl_mjv_scene* scene, mjcl_vec room) {
  if (!scene->enabletransform) {
    return room;
  }
  return mjcl_unrotate((mjcl_quat){scene->rotate[0], mjcl_load(scene->rotate + 1)}, room);
}

// False if the camera has no direction.
static bool set_pose(mjcl_visual* visual, const mjcl_mjv_camera eyes[2]) {
  const mjcl_mjv_scene* scene = &visual->scene;
  mjcl_vec pos_room = midway(eyes[0].pos, eyes[1].pos);
  if (scene->enabletransform) {
    pos_room = mjcl_minus(pos_room, mjcl_load(scene->translate));
  }
  mjcl_store(mjcl_times(turn_into_model(scene, pos_room), 1.0 / visual->room_scale),
             visual->camera.mount.pos);

  const mjcl_vec forward =
      mjcl_unit(turn_into_model(scene, midway(eyes[0].forward, eyes[1].forward)));
  const mjcl_vec right =
      mjcl_unit(mjcl_cross(forward, turn_into_model(scene, midway(eyes[0].up, eyes[1].up))));
  const mjcl_vec up = mjcl_cross(right, forward);
  const double rows[9] = {right.x,    up.x,    -forward.x, right.y,   up.y,
                          -forward.y, right.z, up.z,       -forward.z};
  mjcl_quat_from_matrix(rows, visual->camera.quat);
  visual->forward = forward;
  return mjcl_length(right) > 0;
}

static void set_lens(mjcl_visual* visual, const mjcl_mjv_camera eyes[2]) {
#define MEAN(member) (0.5 * ((double)eyes[0].member + eyes[1].member))
  mjcl_camera* camera = &visual->camera;
  const double height = MEAN(frustum_top) - MEAN(frustum_bottom);
  // In spite of its name, frustum_width is half of the width.
  const double width = MEAN(frustum_width) != 0 ? 2 * MEAN(frustum_width)
                                                : height * camera->width_px / camera->height_px;
  const double px_per_m[2] = {camera->width_px / width, camera->height_px / height};
  const bool is_orthographic = eyes[0].orthographic;
  // A perspective frustum is measured on the near plane.
  const double focal_m = is_orthographic ? visual->room_scale : MEAN(frustum_near);
  camera->focal_px[0] = (float)(focal_m * px_per_m[0]);
  camera->focal_px[1] = (float)(focal_m * px_per_m[1]);
  camera->shift_px[0] = (float)(-MEAN(frustum_center) * px_per_m[0]);
  camera->shift_px[1] = (float)((MEAN(frustum_bottom) + 0.5 * height) * px_per_m[1]);
  camera->near_m = (float)(MEAN(frustum_near) / visual->room_scale);
  camera->far_m = (float)(MEAN(frustum_far) / visual->room_scale);
#undef MEAN
  camera->projection = is_orthographic ? MJCL_PROJECTION_ORTHOGRAPHIC
                       : eyes[0].projection == MJCL_PROJECTION_FISHEYE
                           ? MJCL_PROJECTION_FISHEYE
                           : MJCL_PROJECTION_PERSPECTIVE;
  memcpy(camera->distortion, eyes[0].distortion, sizeof camera->distortion);
}

bool mjcl_visual_place_camera(mjcl_visual* visual) {
  const mjcl_mjv_camera eyes[2] = {mjcl_mjv_read_camera(&visual->layout, &visual->scene, 0),
                                   mjcl_mjv_read_camera(&visual->layout, &visual->scene, 1)};
  visual->room_scale = visual->scene.enabletransform ? visual->scene.scale : 1;
  visual->camera = (mjcl_camera){.width_px = visual->width_px, .height_px = visual->height_px};
  const bool has_direction = set_pose(visual, eyes);
  set_lens(visual, eyes);
  return has_direction && mjcl_are_drawable(visual->camera.mount.pos, 3) &&
         mjcl_are_drawable(visual->camera.quat, 4);
}
