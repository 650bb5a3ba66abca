// The inside of a renderer.
#ifndef MJCL_RENDER_RENDERER_H_
#define MJCL_RENDER_RENDERER_H_

#include "device/program.h"
#include "scene/assets.h"
#include "topology/topology.h"

// The pictures of mjcl_frames in the order that the draw kernel takes them, then the calibration.
enum { MJCL_PICTURE_OUTPUTS = 6, MJCL_OUTPUT_CALIBRATION = 6, MJCL_OUTPUT_COUNT };

struct mjcl_renderer {
  mjcl_device device;
  mjcl_programs programs;
  mjcl_assets assets;

  // The scene, with its defaults filled in. There is none while there is no camera.
  MJCL_LIST(mjcl_body) bodies;
  MJCL_LIST(mjcl_geom) geoms;
  MJCL_LIST(mjcl_light) lights;
  MJCL_LIST(mjcl_camera) cameras;
  mjcl_look look;
  size_t pixel_count;

  mjcl_tessellation tessellation;  // empty until mjcl_tessellate

  // Kept from one render to the next, only to spare allocations.
  MJCL_LIST(char) staging;
  mjcl_buffer inputs;
  mjcl_buffer scratch;
  mjcl_buffer outputs[MJCL_OUTPUT_COUNT];
};

// Fails without a scene, and in a forked child.
mjcl_status mjcl_renderer_check_ready(const mjcl_renderer* renderer, mjcl_error* error);

static inline bool mjcl_is_wide(const mjcl_renderer* renderer) {
  return renderer->device.choice.info.lanes > 1;
}

// A grid of work items over pictures, grouped as suits the lane width.
mjcl_grid mjcl_picture_grid(const mjcl_renderer* renderer, size_t columns, size_t rows,
                            size_t pictures);

#endif  // MJCL_RENDER_RENDERER_H_
