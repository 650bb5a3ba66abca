// The colour picture of an mjvScene. Some flags turn it into a picture of ids or of depth.
#include <string.h>

#include "adapters/mujoco/visual/visual.h"
#include "halton.h"
#include "status.h"

static uint8_t level(double value) { return (uint8_t)lround(255 * fmin(fmax(value, 0), 1)); }

// MuJoCo's colour for a segid, or black for -1.
static void paint_segment(int32_t segid, bool is_id_color, uint8_t rgb[3]) {
  static const uint32_t bases[3] = {2, 3, 5};
  for (int channel = 0; channel < 3; channel++) {
    if (is_id_color || segid < 0) {
      rgb[channel] = (uint8_t)(((uint32_t)segid + 1) >> 8 * channel);
    } else {
      rgb[channel] = level(0.1 + 0.8 * mjcl_halton((uint32_t)segid + 10, bases[channel]));
    }
  }
}

static mjcl_status draw_segments(mjcl_visual* visual, uint8_t* rgb, mjcl_error* error) {
  const size_t count = (size_t)visual->width_px * visual->height_px;
  if (!MJCL_LIST_RESIZE(&visual->segids, 2 * count)) {
    return MJCL_NO_MEMORY("a picture of ids");
  }
  const mjcl_frames frames = {.segmentation = visual->segids.items};
  MJCL_TRY(mjcl_visual_draw(visual, MJCL_PASS_SEGIDS, &frames, error));
  for (size_t i = 0; i < count; i++) {
    paint_segment(frames.segmentation[2 * i], visual->scene.flags.IDCOLOR, rgb + 3 * i);
  }
  return MJCL_OK;
}

// OpenGL's reversed depth buffer as greys: white at the near plane, and black at the far one.
static mjcl_status draw_depth_buffer(mjcl_visual* visual, uint8_t* rgb, mjcl_error* error) {
  const size_t count = (size_t)visual->width_px * visual->height_px;
  if (!MJCL_LIST_RESIZE(&visual->depths, count)) {
    return MJCL_NO_MEMORY("a picture of depths");
  }
  const mjcl_frames frames = {.depth = visual->depths.items};
  const mjcl_pass pass = visual->scene.flags.SEGMENT ? MJCL_PASS_SEGIDS : MJCL_PASS_OPAQUE;
  MJCL_TRY(mjcl_visual_draw(visual, pass, &frames, error));
  const mjcl_camera* camera = &visual->camera;
  const bool is_linear = camera->projection == MJCL_PROJECTION_ORTHOGRAPHIC;
  for (size_t i = 0; i < count; i++) {
    const double share = (camera->far_m - frames.depth[i]) / (camera->far_m - camera->near_m);
    memset(rgb + 3 * i, level(is_linear ? share : share * camera->near_m / frames.depth[i]), 3);
  }
  return MJCL_OK;
}

static void paint_border(const mjcl_visual* visual, uint8_t* rgb) {
  const int64_t border_px = visual->scene.framewidth;
  const float* color = visual->scene.framergb;
  const uint8_t levels[3] = {level(color[0]), level(color[1]), level(color[2])};
  for (int64_t row = 0; border_px > 0 && row < visual->height_px; row++) {
    for (int64_t column = 0; column < visual->width_px; column++, rgb += 3) {
      if (row < border_px || row >= visual->height_px - border_px || column < border_px ||
          column >= visual->width_px - border_px) {
        memcpy(rgb, levels, sizeof levels);
      }
    }
  }
}

mjcl_status mjcl_visual_draw_rgb(mjcl_visual* visual, uint8_t* rgb, mjcl_error* error) {
  if (visual->scene.flags.DEPTH) {
    return draw_depth_buffer(visual, rgb, error);
  }
  MJCL_TRY(visual->scene.flags.SEGMENT
               ? draw_segments(visual, rgb, error)
               : mjcl_visual_draw(visual, MJCL_PASS_COLOR, &(mjcl_frames){.rgb = rgb}, error));
  paint_border(visual, rgb);
  return MJCL_OK;
}
