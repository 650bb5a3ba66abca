// The life of a renderer of mjvScenes, and the checks of its arguments.
#include "adapters/mujoco/visual/visual.h"

#include <stdlib.h>
#include <string.h>

#include "status.h"

enum { DEFAULT_WIDTH_PX = 320, DEFAULT_HEIGHT_PX = 240 };

static mjcl_status open_visual(mjcl_visual* visual, const mjcl_model_view* view,
                               const mjcl_scene_layout* layout, const mjcl_visual_desc* desc,
                               mjcl_error* error) {
  MJCL_TRY(mjcl_mjv_bind(&visual->layout, layout, error));
  visual->width_px = desc->width_px ? desc->width_px : DEFAULT_WIDTH_PX;
  visual->height_px = desc->height_px ? desc->height_px : DEFAULT_HEIGHT_PX;
  // The adapter itself shows nothing, so an asset reaches the device only when a scene has it.
  const mjcl_mujoco_desc hidden = {.width_px = visual->width_px,
                                   .height_px = visual->height_px,
                                   .cameras = &(mjcl_mujoco_camera){.id = -1},
                                   .camera_count = 1,
                                   .scene_option = &(mjcl_scene_option){.show = MJCL_SHOW_TEXTURE},
                                   .device = desc->device};
  MJCL_TRY(mjcl_mujoco_create_from_view(view, &hidden, &visual->adapter, error));
  // Its warnings so far are about how a batch would draw the model.
  visual->adapter->warnings.count = 0;
  return MJCL_OK;
}

mjcl_status mjcl_visual_create_from_view(const mjcl_model_view* view,
                                         const mjcl_scene_layout* layout,
                                         const mjcl_visual_desc* desc, mjcl_visual** renderer_out,
                                         mjcl_error* error) {
  MJCL_REQUIRE(renderer_out, "renderer_out is NULL; it receives the renderer");
  *renderer_out = NULL;
  mjcl_visual* visual = calloc(1, sizeof *visual);
  if (!visual) {
    return MJCL_NO_MEMORY("a renderer");
  }
  const mjcl_status status =
      open_visual(visual, view, layout, desc ? desc : &(mjcl_visual_desc){0}, error);
  if (status != MJCL_OK) {
    mjcl_visual_destroy(visual);
    return status;
  }
  *renderer_out = visual;
  return MJCL_OK;
}

void mjcl_visual_destroy(mjcl_visual* renderer) {
  if (!renderer) {
    return;
  }
  mjcl_mujoco_destroy(renderer->adapter);
  free(renderer->geoms.items);
  free(renderer->passing_meshes.items);
  free(renderer->counting.items);
  free(renderer->segids.items);
  free(renderer->depths.items);
  free(renderer);
}

static void draw_nothing(const mjcl_visual* visual, mjcl_visual_output output, void* pixels) {
  const size_t count = (size_t)visual->width_px * visual->height_px;
  const mjcl_model* m = &visual->adapter->model;
  const float far_m = mjcl_float(&m->extent, 0) * mjcl_float(&m->map_zfar, 0);
  if (output == MJCL_VISUAL_RGB) {
    memset(pixels, 0, 3 * count);
  } else if (output == MJCL_VISUAL_SEGMENTATION) {
    memset(pixels, -1, 2 * count * sizeof(int32_t));
  } else {
    for (size_t i = 0; i < count; i++) {
      ((float*)pixels)[i] = far_m;
    }
  }
}

static mjcl_status draw_depth(mjcl_visual* visual, float* depth, mjcl_error* error) {
  MJCL_TRY(mjcl_visual_draw(visual, MJCL_PASS_OBJECT_IDS, &(mjcl_frames){.depth = depth}, error));
  const size_t count = (size_t)visual->width_px * visual->height_px;
  for (size_t i = 0; visual->room_scale != 1 && i < count; i++) {
    depth[i] *= visual->room_scale;
  }
  return MJCL_OK;
}

static mjcl_status draw(mjcl_visual* visual, mjcl_visual_output output, void* pixels,
                        mjcl_error* error) {
  if (output == MJCL_VISUAL_RGB) {
    return mjcl_visual_draw_rgb(visual, pixels, error);
  }
  if (output == MJCL_VISUAL_DEPTH) {
    return draw_depth(visual, pixels, error);
  }
  return mjcl_visual_draw(visual, MJCL_PASS_OBJECT_IDS, &(mjcl_frames){.segmentation = pixels},
                          error);
}

mjcl_status mjcl_visual_render(mjcl_visual* renderer, const void* scene, mjcl_visual_output output,
                               void* pixels, mjcl_error* error) {
  MJCL_REQUIRE(renderer && scene && pixels, "the renderer, the scene or `pixels` is NULL");
  MJCL_REQUIRE((unsigned)output <= MJCL_VISUAL_SEGMENTATION,
               "the output is %d, which is no mjcl_visual_output", (int)output);
  const mjcl_mjv_scene* read = &renderer->scene;
  MJCL_TRY(mjcl_mjv_read_scene(&renderer->layout, scene, &renderer->scene, error));
  MJCL_REQUIRE(!read->enabletransform || read->scale > 0,
               "scene.scale is %g; with enabletransform it must be positive", read->scale);
  if (mjcl_mjv_read_camera(&renderer->layout, read, 0).frustum_near == 0) {
    // A scene that has never been updated has no camera yet.
    MJCL_REQUIRE(read->ngeom == 0,
                 "the scene has geoms, but its camera's frustum_near is 0; update the scene first");
    draw_nothing(renderer, output, pixels);
    return MJCL_OK;
  }
  if (!mjcl_visual_place_camera(renderer)) {
    draw_nothing(renderer, output, pixels);
    return mjcl_warn(renderer->adapter, error,
                     "the scene's camera holds NaN or infinity, or has no direction, so the "
                     "picture is empty");
  }
  if (read->stereo) {
    MJCL_TRY(mjcl_warn(renderer->adapter, error,
                       "scene.stereo is not drawn; the picture is from between the eyes"));
  }
  return draw(renderer, output, pixels, error);
}

mjcl_status mjcl_visual_upload(mjcl_visual* renderer, mjcl_asset asset, int32_t id,
                               mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  return mjcl_mujoco_upload(renderer->adapter, asset, id, error);
}

const char* mjcl_visual_next_warning(mjcl_visual* renderer) {
  return renderer ? mjcl_mujoco_next_warning(renderer->adapter) : NULL;
}
