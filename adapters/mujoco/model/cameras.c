// The model's cameras, free and tracking ones, and those given in OpenCV's terms.
#include <math.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// mjtCamLight and mjtProjection have the values of mjcl_mount_mode and mjcl_projection.
// `positions` are the arrays *_pos, *_pos0 and *_poscom0.
mjcl_mount mjcl_import_mount(int64_t mode, int64_t body, int64_t target_body,
                             const mjcl_array* const positions[3], int64_t row) {
  const bool tracks = mode == MJCL_MOUNT_TRACK || mode == MJCL_MOUNT_TRACK_COM;
  mjcl_mount mount = {.mode = tracks || target_body >= 0 ? (uint32_t)mode : MJCL_MOUNT_FIXED,
                      .body = (uint32_t)body,
                      .target_body = target_body >= 0 ? (uint32_t)target_body : 0};
  mjcl_floats(positions[tracks ? mode : 0], row, 3, mount.pos);
  return mount;
}

static void set_orthographic(mjcl_camera* camera, double height_m) {
  camera->projection = MJCL_PROJECTION_ORTHOGRAPHIC;
  camera->focal_px[0] = camera->focal_px[1] = (float)(camera->height_px / height_m);
}

static mjcl_status set_fovy(mjcl_camera* camera, double fovy_deg, mjcl_error* error) {
  MJCL_REQUIRE(fovy_deg > 0, "a camera has a fovy of %g degrees; it must be between 0 and 180",
               fovy_deg);
  camera->fovy_rad = (float)(fovy_deg * MJCL_RADIANS_PER_DEGREE);
  return MJCL_OK;
}

static mjcl_status import_model_camera(const mjcl_model* m, int64_t id, mjcl_camera* camera,
                                       mjcl_error* error) {
  const mjcl_array* const positions[3] = {&m->cam_pos, &m->cam_pos0, &m->cam_poscom0};
  camera->mount = mjcl_import_mount(mjcl_int(&m->cam_mode, id), mjcl_int(&m->cam_bodyid, id),
                                    mjcl_int(&m->cam_targetbodyid, id), positions, id);
  if (camera->mount.mode == MJCL_MOUNT_TRACK || camera->mount.mode == MJCL_MOUNT_TRACK_COM) {
    double rows[9];
    mjcl_reals(&m->cam_mat0, id, 9, rows);
    mjcl_quat_from_matrix(rows, camera->quat);
  } else {
    mjcl_floats(&m->cam_quat, id, 4, camera->quat);
  }

  camera->projection = mjcl_camera_projection(m, id);
  mjcl_floats(&m->cam_distortion, id, 8, camera->distortion);
  if (camera->projection == MJCL_PROJECTION_ORTHOGRAPHIC) {
    set_orthographic(camera, mjcl_real(&m->cam_fovy, id));
    return MJCL_OK;
  }
  if (mjcl_real(&m->cam_sensorsize, 2 * id + 1) == 0) {
    return set_fovy(camera, mjcl_real(&m->cam_fovy, id), error);
  }
  // The sensor is stretched over the picture.
  for (int axis = 0; axis < 2; axis++) {
    const double px_per_m = (axis == 0 ? camera->width_px : camera->height_px) /
                            mjcl_real(&m->cam_sensorsize, 2 * id + axis);
    const double sign = axis == 1 && m->engine.version < MJCL_MUJOCO_3_6 ? 1 : -1;
    camera->focal_px[axis] = (float)(px_per_m * mjcl_real(&m->cam_intrinsic, 4 * id + axis));
    camera->shift_px[axis] =
        (float)(sign * px_per_m * mjcl_real(&m->cam_intrinsic, 4 * id + 2 + axis));
  }
  return MJCL_OK;
}

static mjcl_mujoco_camera default_free_camera(const mjcl_model* m) {
  mjcl_mujoco_camera free_camera = {.source = MJCL_CAMERA_FREE,
                                    .distance = 1.5 * mjcl_real(&m->extent, 0),
                                    .azimuth_deg = mjcl_real(&m->free_azimuth, 0),
                                    .elevation_deg = mjcl_real(&m->free_elevation, 0),
                                    .orthographic = mjcl_int(&m->free_orthographic, 0)};
  mjcl_reals(&m->center, 0, 3, free_camera.lookat);
  return free_camera;
}

static mjcl_status import_free_camera(const mjcl_model* m, const mjcl_mujoco_camera* source,
                                      mjcl_camera* camera, mjcl_error* error) {
  const bool tracks = source->source == MJCL_CAMERA_TRACKING;
  const double fovy = mjcl_real(&m->free_fovy, 0);
  double distance = source->distance;
  const bool is_orthographic = m->engine.version < MJCL_MUJOCO_4_0
                                   ? mjcl_int(&m->free_orthographic, 0)
                                   : source->orthographic;
  if (!is_orthographic) {
    MJCL_TRY(set_fovy(camera, fovy, error));
  } else if (m->engine.version < MJCL_MUJOCO_4_1) {
    set_orthographic(camera, fovy);
  } else {
    // The distance only zooms, and the eye stays clear of the model.
    set_orthographic(camera, 2 * distance * tan(0.5 * fovy * MJCL_RADIANS_PER_DEGREE));
    double off_center_m = 0;
    for (int axis = 0; axis < 3 && !tracks; axis++) {
      off_center_m = hypot(off_center_m, source->lookat[axis] - mjcl_real(&m->center, axis));
    }
    distance = off_center_m + 2 * mjcl_real(&m->extent, 0);
  }

  const double ca = cos(source->azimuth_deg * MJCL_RADIANS_PER_DEGREE),
               sa = sin(source->azimuth_deg * MJCL_RADIANS_PER_DEGREE);
  const double ce = cos(source->elevation_deg * MJCL_RADIANS_PER_DEGREE),
               se = sin(source->elevation_deg * MJCL_RADIANS_PER_DEGREE);
  const double rows[9] = {sa,       -se * ca, -ce * ca, -ca, -se * sa,
                          -ce * sa, 0,        ce,       -se};  // right, up, back
  mjcl_quat_from_matrix(rows, camera->quat);
  camera->mount = (mjcl_mount){.mode = tracks ? MJCL_MOUNT_TRACK_COM : MJCL_MOUNT_FIXED,
                               .body = tracks ? (uint32_t)source->id : 0};
  for (int axis = 0; axis < 3; axis++) {
    camera->mount.pos[axis] =
        (float)((tracks ? 0 : source->lookat[axis]) + distance * rows[3 * axis + 2]);
  }
  return MJCL_OK;
}

static mjcl_status import_posed_camera(const mjcl_model* m, const mjcl_mujoco_camera* source,
                                       mjcl_camera* camera, mjcl_error* error) {
  const double* pose = source->camera_from_body;
  double rows[9];
  camera->mount.body = (uint32_t)source->id;
  for (size_t axis = 0; axis < 3; axis++) {
    // The transpose, with OpenCV's y and z turned round.
    rows[3 * axis] = pose[axis];
    rows[3 * axis + 1] = -pose[4 + axis];
    rows[3 * axis + 2] = -pose[8 + axis];
    camera->mount.pos[axis] =
        (float)-(pose[axis] * pose[3] + pose[4 + axis] * pose[7] + pose[8 + axis] * pose[11]);
  }
  mjcl_quat_from_matrix(rows, camera->quat);
  return set_fovy(camera, mjcl_real(&m->free_fovy, 0), error);
}

static void apply_overrides(const mjcl_model* m, const mjcl_mujoco_camera* source,
                            mjcl_camera* camera) {
  const double extent = mjcl_real(&m->extent, 0);
  camera->near_m =
      (float)(source->near_m != 0 ? source->near_m : extent * mjcl_real(&m->map_znear, 0));
  camera->far_m = (float)(source->far_m != 0 ? source->far_m : extent * mjcl_real(&m->map_zfar, 0));
  const double* k = source->intrinsics;
  if (k[0] == 0) {
    return;
  }
  camera->projection = source->fisheye ? MJCL_PROJECTION_FISHEYE : MJCL_PROJECTION_PERSPECTIVE;
  camera->focal_px[0] = (float)k[0];
  camera->focal_px[1] = (float)k[4];
  camera->shift_px[0] = (float)(k[2] - 0.5 * (camera->width_px - 1));
  camera->shift_px[1] = (float)(k[5] - 0.5 * (camera->height_px - 1));
  for (int i = 0; i < 8; i++) {
    camera->distortion[i] = (float)source->distortion[i];
  }
}

mjcl_status mjcl_import_cameras(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  if (!MJCL_LIST_RESIZE(&adapter->cameras, adapter->options.cameras.count)) {
    return MJCL_NO_MEMORY("the cameras");
  }
  for (size_t i = 0; i < adapter->cameras.count; i++) {
    const mjcl_mujoco_camera* source = &adapter->options.cameras.items[i];
    mjcl_camera* camera = &adapter->cameras.items[i];
    *camera = (mjcl_camera){.width_px = source->width_px, .height_px = source->height_px};
    if (source->source == MJCL_CAMERA_POSED) {
      MJCL_TRY(import_posed_camera(m, source, camera, error));
    } else if (source->source == MJCL_CAMERA_MODEL && source->id >= 0) {
      MJCL_TRY(import_model_camera(m, source->id, camera, error));
    } else {
      const mjcl_mujoco_camera free_camera =
          source->source == MJCL_CAMERA_MODEL ? default_free_camera(m) : *source;
      MJCL_TRY(import_free_camera(m, &free_camera, camera, error));
    }
    apply_overrides(m, source, camera);
  }
  return MJCL_OK;
}
