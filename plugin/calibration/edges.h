// The edges of a picture, to a fraction of a pixel. Given and rendered pictures go through the same
// detector, so that its bias cancels.
#ifndef MJCL_CALIBRATION_EDGES_H_
#define MJCL_CALIBRATION_EDGES_H_

#include <mjcl/core.h>

#include "list.h"

typedef struct mjcl_edge {
  float x, y;
  float normal[2];  // unit, towards the brighter side
  uint32_t source;  // for the owner to use
} mjcl_edge;

// Zeroed, it is empty.
typedef struct mjcl_edges {
  MJCL_LIST(mjcl_edge) all;
  MJCL_LIST(uint32_t) row_ends;  // in `all`, once that is sorted
} mjcl_edges;

// A picture with one plane of bytes after the other, and the part of it that is searched.
typedef struct mjcl_planes {
  const uint8_t* levels;
  int count;
  int width_px, height_px;
  int left, top, right, bottom;  // the last two are past the end
} mjcl_planes;

// Kept between calls only to spare allocations.
typedef struct mjcl_edge_scratch {
  MJCL_LIST(int16_t) slopes;
  MJCL_LIST(int32_t) strengths;
  MJCL_LIST(mjcl_edge) unsorted;
} mjcl_edge_scratch;

// Replaces `edges` by the steps of at least `contrast` levels in any plane, unsorted.
mjcl_status mjcl_edges_find(const mjcl_planes* planes, int contrast, mjcl_edge_scratch* scratch,
                            mjcl_edges* edges, mjcl_error* error);

// Replaces `edges` by the places where one surface ends in front of another, unsorted. The nearer
// side counts as the brighter. Every depth is positive; where there is no reading, infinite.
mjcl_status mjcl_edges_find_steps(const float* depth_m, int width_px, int height_px,
                                  mjcl_edges* edges, mjcl_error* error);

// Sorts them by row and column, for mjcl_edges_nearest.
mjcl_status mjcl_edges_sort(mjcl_edges* edges, int height_px, mjcl_edge_scratch* scratch,
                            mjcl_error* error);

// The nearest within `reach_px` that runs much as `query` does, or NULL. Unless `is_signed`, it may
// be brighter on the other side.
const mjcl_edge* mjcl_edges_nearest(const mjcl_edges* edges, const mjcl_edge* query, float reach_px,
                                    bool is_signed);

void mjcl_edges_free(mjcl_edges* edges);
void mjcl_edge_scratch_free(mjcl_edge_scratch* scratch);

#endif  // MJCL_CALIBRATION_EDGES_H_
