// All that mjcl does with MuJoCo, from C or C++: it renders an mjModel and its mjData, and brings
// in the stand-in for mjr_render, the engine plugin and the render callback.
//
// The layout of MuJoCo's structs changes with every release. So the code that knows it lives in
// headers and is compiled with your program, against your MuJoCo (3.3.0 or later). Link libmjcl
// and libmujoco, and libmjcl_plugin if you call what <mjcl/mujoco_plugin.h> declares. Options and
// the rest of the renderer are in <mjcl/mujoco_view.h>.
#ifndef MJCL_MUJOCO_H_
#define MJCL_MUJOCO_H_

#include <string.h>

#include <mjcl/mujoco_calibrate.h>
#include <mjcl/mujoco_fields.h>
#include <mjcl/mujoco_gradient.h>
#include <mjcl/mujoco_model.h>
#include <mjcl/mujoco_plugin.h>
#include <mjcl/mujoco_publish.h>
#include <mjcl/mujoco_visual.h>

//--------------------------------------------------------------------------------------- rendering

// The model must outlive the renderer; free that with mjcl_mujoco_destroy. `desc` may be NULL. On
// failure *renderer_out is NULL.
static inline mjcl_status mjcl_mujoco_create(const mjModel* model, const mjcl_mujoco_desc* desc,
                                             mjcl_mujoco** renderer_out, mjcl_error* error) {
  if (renderer_out) {
    *renderer_out = NULL;
  }
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view;
  const mjcl_status status = mjcl_mujoco_view(model, arrays, &view, error);
  if (status != MJCL_OK) {
    return status;
  }
  return mjcl_mujoco_create_from_view(&view, desc, renderer_out, error);
}

// The checks of mjcl_mujoco_render, for a caller of mjcl_mujoco_render_states.
static inline mjcl_status mjcl_mujoco_check_datas(const mjModel* model, mjData* const* datas,
                                                  size_t count, mjcl_error* error) {
  if (!model) {
    return mjcl_fail(error, MJCL_ERROR_ARGUMENT, "model is NULL; it must be an mjModel");
  }
  if (!datas) {
    return mjcl_fail(error, MJCL_ERROR_ARGUMENT, "datas is NULL; it must point to %zu mjData*",
                     count);
  }
  for (size_t i = 0; i < count; i++) {
    if (!datas[i]) {
      return mjcl_fail(error, MJCL_ERROR_ARGUMENT, "datas[%zu] is NULL; it must be an mjData", i);
    }
    if (!mjcl_mujoco_data_fits(model, datas[i])) {
      return mjcl_fail(error, MJCL_ERROR_ARGUMENT,
                       "datas[%zu] belongs to a model of other sizes; it must come from one with "
                       "nq %d, nbody %d, ngeom %d and the other sizes of the renderer's model",
                       i, (int)model->nq, (int)model->nbody, (int)model->ngeom);
    }
  }
  return MJCL_OK;
}

// Renders `count` environments, which it only reads. `model` is the one the renderer was made from.
static inline mjcl_status mjcl_mujoco_render(mjcl_mujoco* renderer, const mjModel* model,
                                             mjData* const* datas, size_t count,
                                             const mjcl_frames* frames, mjcl_error* error) {
  const mjcl_status status = mjcl_mujoco_check_datas(model, datas, count, error);
  if (status != MJCL_OK) {
    return status;
  }
  mjcl_mujoco_states states;
  memset(&states, 0, sizeof states);
  states.env_count = count;
  states.datas = (const void* const*)datas;
  return mjcl_mujoco_render_states(renderer, &states, frames, error);
}

//------------------------------------------------------------------------------------------ fields

// For mjcl_mujoco_set_located_models, which gives each environment a model of its own.
static inline mjcl_status mjcl_mujoco_locate(const mjcl_mujoco* renderer, const mjModel* model,
                                             mjcl_located_model* located_out, mjcl_error* error) {
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view;
  const mjcl_status status = mjcl_mujoco_view(model, arrays, &view, error);
  return status == MJCL_OK ? mjcl_mujoco_locate_model(renderer, &view, located_out, error) : status;
}

//----------------------------------------------------------------------------------------- options

// For mjcl_mujoco_desc.cameras. Fails on mjCAMERA_USER, whose pose is not in the mjvCamera.
static inline mjcl_status mjcl_mujoco_camera_from_mjv(const mjvCamera* camera,
                                                      mjcl_mujoco_camera* camera_out,
                                                      mjcl_error* error) {
  if (!camera || !camera_out) {
    return mjcl_fail(error, MJCL_ERROR_ARGUMENT, "%s is NULL; it must point to a camera",
                     camera ? "camera_out" : "camera");
  }
  memset(camera_out, 0, sizeof *camera_out);
  switch (camera->type) {
    case mjCAMERA_FIXED:
      camera_out->source = MJCL_CAMERA_MODEL;
      camera_out->id = camera->fixedcamid;
      return MJCL_OK;
    case mjCAMERA_FREE:
      camera_out->source = MJCL_CAMERA_FREE;
      break;
    case mjCAMERA_TRACKING:
      camera_out->source = MJCL_CAMERA_TRACKING;
      camera_out->id = camera->trackbodyid;
      break;
    default:
      return mjcl_fail(error, MJCL_ERROR_ARGUMENT,
                       "camera.type is %d; it must be mjCAMERA_FREE, mjCAMERA_TRACKING or "
                       "mjCAMERA_FIXED (for a pose of your own, use MJCL_CAMERA_POSED)",
                       camera->type);
  }
  for (int axis = 0; axis < 3; axis++) {
    camera_out->lookat[axis] = camera->lookat[axis];
  }
  camera_out->distance = camera->distance;
  camera_out->azimuth_deg = camera->azimuth;
  camera_out->elevation_deg = camera->elevation;
  camera_out->orthographic = camera->orthographic != 0;
  return MJCL_OK;
}

// For mjcl_mujoco_desc.scene_option: the groups, and the flags that mjcl_show lists. NULL gives
// MuJoCo's defaults.
static inline mjcl_scene_option mjcl_scene_option_from_mjv(const mjvOption* option) {
  mjvOption defaults;
  if (!option) {
    mjv_defaultOption(&defaults);
    option = &defaults;
  }
  mjcl_scene_option result;
  memset(&result, 0, sizeof result);
  memcpy(result.geomgroup, option->geomgroup, sizeof result.geomgroup);
  memcpy(result.sitegroup, option->sitegroup, sizeof result.sitegroup);
  memcpy(result.tendongroup, option->tendongroup, sizeof result.tendongroup);
  memcpy(result.flexgroup, option->flexgroup, sizeof result.flexgroup);
  memcpy(result.skingroup, option->skingroup, sizeof result.skingroup);
#define MJCL_SHOWN(flag) (option->flags[mjVIS_##flag] ? (uint32_t)MJCL_SHOW_##flag : 0)
  result.show = MJCL_SHOWN(TEXTURE) | MJCL_SHOWN(TENDON) | MJCL_SHOWN(STATIC) | MJCL_SHOWN(SKIN) |
                MJCL_SHOWN(FLEXVERT) | MJCL_SHOWN(FLEXEDGE) | MJCL_SHOWN(FLEXFACE) |
                MJCL_SHOWN(FLEXSKIN) | MJCL_SHOWN(TRANSPARENT) | MJCL_SHOWN(CONVEXHULL);
#undef MJCL_SHOWN
  return result;
}

#endif  // MJCL_MUJOCO_H_
