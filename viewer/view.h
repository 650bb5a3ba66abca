// What the user has asked to see, and what comes back from the painter for that.
#ifndef MJCL_VIEWER_VIEW_H_
#define MJCL_VIEWER_VIEW_H_

#include <string.h>

#include <mjcl/watch.h>

typedef enum view_mode {
  MODE_RGB,
  MODE_DEPTH,
  MODE_SEGMENTATION,
  MODE_NORMAL,
  MODE_COVERAGE,
  MODE_COUNT
} view_mode;

enum { FREE_CAMERA = -1, NO_BODY = -1, NO_TILE = -1, GROUP_COUNT = 6, MOST_TILES = 4096 };

typedef struct view {
  uint32_t wants_facts;  // and no pictures yet
  uint32_t is_open;      // one environment, large; else the mosaic
  uint32_t first_env;
  uint32_t env_count;
  uint32_t mode;        // view_mode
  uint32_t run_camera;  // of the observations

  // The rest is for an open environment.
  int32_t camera;  // among the run's and then the spare ones; or FREE_CAMERA
  uint32_t width_px;
  uint32_t height_px;
  uint32_t flipped_groups;  // a bit for each that is the other way than in the run
  uint32_t flips_shadows;
  int32_t followed_body;  // the orbit's lookat counts from its position
  mjcl_orbit orbit;
} view;

// A view has no padding, and a float that differs only in its sign of zero costs one frame.
static inline bool view_equals(const view* a, const view* b) {
  return memcmp((const char*)a, (const char*)b, sizeof *a) == 0;
}

// What the first environment of a sheet tells of the run.
typedef struct run_facts {
  uint32_t run_camera_count;  // 0: nothing is known yet
  uint32_t camera_count;
  uint32_t tile_width_px;
  uint32_t tile_height_px;
  uint32_t modes;  // a bit for each that the run renders
  uint32_t groups;
  uint32_t hidden_groups;
  bool has_shadows;
  int32_t main_body;  // the one to follow
  float main_body_pos[3];
  bool camera_moves;  // the open view's is on a body
  mjcl_orbit whole;   // a free camera that sees the scene, for a run that gives none
  char missing[128];
} run_facts;

// Pictures of one size, one after the other, in cairo's RGB24.
typedef struct pictures {
  uint32_t* pixels;
  uint32_t width_px;
  uint32_t height_px;
} pictures;

typedef struct sheet {
  view view;
  run_facts facts;
  pictures tiles;
  double rendered_at_s[MOST_TILES];  // 0: the run has not published this one
  pictures observation;              // of an open environment; no width if the run has none
  mjcl_calibration calibration;      // of an open environment's camera
  float depth_range_m[2];
  double paint_s;
  mjcl_error error;  // empty, or why there are no pictures
} sheet;

// A point of a tile, as shares of its sides.
typedef struct probe {
  int32_t tile;
  float x, y;
} probe;

typedef struct finding {
  bool is_valid;
  uint32_t env;
  int32_t object_id;  // -1: the sky
  int32_t object_type;
  int32_t body;
  float depth_m;
} finding;

#endif  // MJCL_VIEWER_VIEW_H_
