// Where the tiles of the mosaic go.
#ifndef MJCL_VIEWER_GRID_H_
#define MJCL_VIEWER_GRID_H_

#include <stdbool.h>
#include <stdint.h>

typedef struct box {
  int x, y, width, height;
} box;

static inline bool box_holds(box b, double x, double y) {
  return x >= b.x && x < b.x + b.width && y >= b.y && y < b.y + b.height;
}

// A zoom of 1 or more is a whole factor, so every pixel shows. 0 halves, -1 quarters, and so on.
enum { ZOOM_AUTO = INT16_MIN };

typedef struct grid {
  int zoom;  // never ZOOM_AUTO
  int columns;
  uint32_t capacity;
  box first;
} grid;

grid grid_lay_out(box area, uint32_t tile_width_px, uint32_t tile_height_px, uint32_t env_count,
                  int zoom);
box grid_tile(const grid* g, uint32_t index);

#endif  // MJCL_VIEWER_GRID_H_
