// The edges of a depth picture.
#include <math.h>

#include "calibration/edges.h"
#include "status.h"

enum { MARGIN_PX = 3 };
#define LEAST_RATIO 1.04f  // of the far side's depth to the near side's
// Of 48 for a straight edge. A lone pixel without a reading stays far below it.
#define LEAST_SLOPE 26.0f

// Whether the depth jumps from `near` to near[next], and does not only slope there.
static bool is_step(const float* near, ptrdiff_t next) {
  const float rise = 1 / near[0] - 1 / near[next];
  return rise > 3 * (1 / near[-next] - 1 / near[0]) &&
         rise > 3 * (1 / near[next] - 1 / near[2 * next]);
}

// Sobel's filter over the pixels that are nearer than halfway. False where they form no edge.
static bool find_normal(const float* near, ptrdiff_t next, ptrdiff_t width_px, float normal[2]) {
  static const float smooth[5] = {1, 4, 6, 4, 1}, slope[5] = {-1, -2, 0, 2, 1};
  const float halfway_m = 2 / (1 / near[0] + 1 / near[next]);
  float across = 0, down = 0;
  for (ptrdiff_t y = 0; y < 5; y++) {
    for (ptrdiff_t x = 0; x < 5; x++) {
      if (near[(y - 2) * width_px + x - 2] < halfway_m) {
        across += slope[x] * smooth[y];
        down += smooth[x] * slope[y];
      }
    }
  }
  const float length = hypotf(across, down);
  normal[0] = across / length;
  normal[1] = down / length;
  return length >= LEAST_SLOPE;
}

mjcl_status mjcl_edges_find_steps(const float* depth_m, int width_px, int height_px,
                                  mjcl_edges* edges, mjcl_error* error) {
  edges->all.count = 0;
  for (int y = MARGIN_PX; y < height_px - MARGIN_PX; y++) {
    for (int x = MARGIN_PX; x < width_px - MARGIN_PX; x++) {
      const float* here = depth_m + (ptrdiff_t)y * width_px + x;
      for (int axis = 0; axis < 2; axis++) {
        const ptrdiff_t next = axis == 0 ? 1 : width_px;
        const bool rises = here[next] > LEAST_RATIO * here[0];
        if (!rises && !(here[0] > LEAST_RATIO * here[next])) {
          continue;
        }
        const float* near = rises ? here : here + next;
        const ptrdiff_t outwards = rises ? next : -next;
        mjcl_edge edge = {.x = (float)x + (axis == 0 ? 0.5f : 0),
                          .y = (float)y + (axis == 1 ? 0.5f : 0)};
        if (is_step(near, outwards) && find_normal(near, outwards, width_px, edge.normal)) {
          mjcl_edge* added = MJCL_LIST_ADD(&edges->all);
          if (!added) {
            return MJCL_NO_MEMORY("the edges of a picture");
          }
          *added = edge;
        }
      }
    }
  }
  return MJCL_OK;
}
