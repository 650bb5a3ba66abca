// The inside of a renderer.
#ifndef MJCL_RENDER_RENDERER_H_
#define MJCL_RENDER_RENDERER_H_

#include "device/program.h"
#include "device/store.h"
#include "render/part.h"
#include "render/rows.h"
#include "scene/assets.h"
#include "topology/topology.h"

// The pictures of mjcl_frames in the order that the draw kernel takes them, then the calibration.
enum { MJCL_PICTURE_OUTPUTS = 7, MJCL_OUTPUT_CALIBRATION = 7, MJCL_OUTPUT_COUNT };

// What a device needs for its share of a batch. Buffers are kept only to spare allocations.
typedef struct mjcl_station {
  mjcl_device* device;
  mjcl_programs programs;
  mjcl_programs placing_programs;
  MJCL_LIST(char) staging;
  mjcl_buffer inputs;
  mjcl_buffer scratch;
  mjcl_buffer outputs[MJCL_OUTPUT_COUNT];
} mjcl_station;

struct mjcl_renderer {
  mjcl_device device;  // the first; it leads to the others
  mjcl_device other_devices[MJCL_MAX_DEVICES - 1];
  mjcl_station stations[MJCL_MAX_DEVICES];
  uint32_t station_count;
  mjcl_block_store* store;
  struct mjcl_submission* submission;  // NULL until the first
  struct mjcl_publisher* publisher;    // NULL unless it publishes
  mjcl_assets assets;
  uint64_t asset_revision;  // how often a mesh, a texture or a grid has been set
  mjcl_part parts[MJCL_PART_COUNT];
  uint32_t part_revisions[MJCL_PART_COUNT];  // count the changes that `remember` does not cover
  uint32_t extra_channels;                   // of mjcl_frames.extra

  // The scene, with its defaults filled in. There is none while there is no camera.
  MJCL_LIST(mjcl_body) bodies;
  MJCL_LIST(mjcl_geom) geoms;
  MJCL_LIST(mjcl_light) lights;
  MJCL_LIST(mjcl_camera) cameras;
  mjcl_look look;
  size_t pixel_count;

  mjcl_tessellation tessellation;  // empty until mjcl_tessellate

  mjcl_rows own_bodies, own_geoms, own_lights, own_cameras, backdrops;
  MJCL_LIST(mjcl_light) completed_lights;  // a batch's own, with their defaults filled in
  MJCL_LIST(mjcl_camera) completed_cameras;
  size_t sent_row_count;
};

// Waits for what was submitted. Fails without a scene, and in a forked child.
mjcl_status mjcl_renderer_check_ready(const mjcl_renderer* renderer, mjcl_error* error);

mjcl_light mjcl_light_with_defaults(mjcl_light light, const mjcl_look* look);
mjcl_camera mjcl_camera_with_defaults(mjcl_camera camera);

static inline bool mjcl_is_wide(const mjcl_renderer* renderer) {
  return renderer->device.choice.info.lanes > 1;
}

// A grid of work items over pictures, grouped as suits the lane width.
mjcl_grid mjcl_picture_grid(const mjcl_renderer* renderer, size_t columns, size_t rows,
                            size_t pictures);

#endif  // MJCL_RENDER_RENDERER_H_
