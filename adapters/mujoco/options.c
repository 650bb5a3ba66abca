// Checks a caller's options against the model.
#include <math.h>
#include <stdlib.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

enum { DEFAULT_SIDE_PX = 84 };

static const mjcl_scene_option default_scene_option = {{1, 1, 1},
                                                       {1, 1, 1},
                                                       {1, 1, 1},
                                                       {1, 1, 1},
                                                       {1, 1, 1},
                                                       MJCL_SHOW_TEXTURE | MJCL_SHOW_TENDON |
                                                           MJCL_SHOW_STATIC | MJCL_SHOW_SKIN |
                                                           MJCL_SHOW_FLEXEDGE | MJCL_SHOW_FLEXSKIN};

static bool is_rotation(const double pose[12]) {
  bool is_orthonormal = true;
  double determinant = 0;
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++) {
      const double product = pose[4 * i] * pose[4 * j] + pose[4 * i + 1] * pose[4 * j + 1] +
                             pose[4 * i + 2] * pose[4 * j + 2];
      is_orthonormal &= fabs(product - (i == j)) < 1e-3;  // room for numbers typed with 4 digits
    }
    determinant += pose[i] * (pose[4 + (i + 1) % 3] * pose[8 + (i + 2) % 3] -
                              pose[4 + (i + 2) % 3] * pose[8 + (i + 1) % 3]);
  }
  return is_orthonormal && determinant > 0;
}

static mjcl_status check_lens(const mjcl_mujoco_camera* camera, size_t index, mjcl_error* error) {
  const double* k = camera->intrinsics;
  bool has_matrix = false, has_lens = camera->fisheye;
  for (int i = 0; i < 9; i++) {
    has_matrix |= k[i] != 0;
    has_lens |= i < 8 && camera->distortion[i] != 0;
  }
  MJCL_REQUIRE(has_matrix || !has_lens,
               "cameras[%zu] has distortion or a fisheye, which need intrinsics too", index);
  MJCL_REQUIRE(!has_matrix || (k[0] > 0 && k[4] > 0 && k[1] == 0 && k[3] == 0 && k[6] == 0 &&
                               k[7] == 0 && k[8] == 1),
               "cameras[%zu] has the matrix [[%g %g %g] [%g %g %g] [%g %g %g]]; intrinsics must be "
               "[[fx 0 cx] [0 fy cy] [0 0 1]] with fx and fy positive",
               index, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8]);
  return MJCL_OK;
}

static mjcl_status resolve_camera(const mjcl_model* model, mjcl_mujoco_camera* camera, size_t index,
                                  mjcl_error* error) {
  const char* name = camera->name;
  camera->name = NULL;
  MJCL_TRY(check_lens(camera, index, error));
  switch (camera->source) {
    case MJCL_CAMERA_MODEL:
      return !name && camera->id == -1
                 ? MJCL_OK
                 : mjcl_model_find(model, &model->name_camadr, "camera", name, &camera->id, error);
    case MJCL_CAMERA_FREE:
      return MJCL_OK;
    case MJCL_CAMERA_POSED:
      MJCL_REQUIRE(
          is_rotation(camera->camera_from_body),
          "the pose of cameras[%zu] must be [R | t], and its first three columns are no rotation",
          index);
      return mjcl_model_find(model, &model->name_bodyadr, "body", name, &camera->id, error);
    case MJCL_CAMERA_TRACKING:
      return mjcl_model_find(model, &model->name_bodyadr, "body", name, &camera->id, error);
  }
  return MJCL_REFUSE("cameras[%zu] has the source %d, which is no mjcl_camera_source", index,
                     (int)camera->source);
}

static mjcl_status resolve_cameras(mjcl_options* options, const mjcl_model* model,
                                   const mjcl_mujoco_desc* desc, mjcl_error* error) {
  MJCL_REQUIRE(desc->cameras || desc->camera_count == 0, "camera_count is %u, but cameras is NULL",
               desc->camera_count);
  const size_t own_count = model->cam_mode.count;
  const size_t count = desc->camera_count ? desc->camera_count : own_count ? own_count : 1;
  MJCL_REQUIRE(count <= MJCL_MAX_CAMERAS, "there are %zu cameras; the limit is %d", count,
               MJCL_MAX_CAMERAS);
  if (!MJCL_LIST_RESIZE(&options->cameras, count)) {
    return MJCL_NO_MEMORY("the cameras");
  }
  for (size_t i = 0; i < count; i++) {
    mjcl_mujoco_camera* camera = &options->cameras.items[i];
    *camera = desc->camera_count ? desc->cameras[i]
                                 : (mjcl_mujoco_camera){.id = own_count ? (int32_t)i : -1};
    camera->width_px = camera->width_px ? camera->width_px
                       : desc->width_px ? desc->width_px
                                        : DEFAULT_SIDE_PX;
    camera->height_px = camera->height_px ? camera->height_px
                        : desc->height_px ? desc->height_px
                                          : DEFAULT_SIDE_PX;
    MJCL_TRY(resolve_camera(model, camera, i, error));
  }
  return MJCL_OK;
}

static mjcl_status resolve_foreground(mjcl_options* options, const mjcl_model* model,
                                      const mjcl_mujoco_desc* desc, mjcl_error* error) {
  MJCL_REQUIRE(desc->foreground || desc->foreground_count == 0,
               "foreground_count is %u, but foreground is NULL", desc->foreground_count);
  const int64_t body_count = (int64_t)model->body_parentid.count;
  if (!MJCL_LIST_RESIZE(&options->is_foreground, (size_t)body_count)) {
    return MJCL_NO_MEMORY("the foreground");
  }
  bool* is_foreground = options->is_foreground.items;
  for (uint32_t i = 0; i < desc->foreground_count; i++) {
    int32_t id = desc->foreground[i].id;
    MJCL_TRY(
        mjcl_model_find(model, &model->name_bodyadr, "body", desc->foreground[i].name, &id, error));
    is_foreground[id] = true;
  }
  for (int64_t body = 0; body < body_count && desc->foreground_count == 0; body++) {
    is_foreground[mjcl_int(&model->body_rootid, body)] |= mjcl_int(&model->body_jntnum, body) > 0;
  }
  for (int64_t body = 1; body < body_count; body++) {
    is_foreground[body] |= is_foreground[mjcl_int(&model->body_parentid, body)];
  }
  return MJCL_OK;
}

mjcl_status mjcl_options_resolve(mjcl_options* options, const mjcl_model* model,
                                 const mjcl_mujoco_desc* desc, mjcl_error* error) {
  *options = (mjcl_options){
      .desc = *desc, .shown = desc->scene_option ? *desc->scene_option : default_scene_option};
  options->desc.cameras = NULL;
  options->desc.scene_option = NULL;
  options->desc.foreground = NULL;
  options->desc.device.name = NULL;
  MJCL_TRY(resolve_cameras(options, model, desc, error));
  return resolve_foreground(options, model, desc, error);
}

void mjcl_options_free(mjcl_options* options) {
  free(options->cameras.items);
  free(options->is_foreground.items);
}
