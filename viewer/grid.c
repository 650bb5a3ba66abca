#include "grid.h"

#include "view.h"

enum { GAP = 4, LEAST_SIDE = 16, COMFORTABLE_SIDE = 64, MOST_COMFORTABLE_SIDE = 320 };

static int at_least(int value, int least) { return value > least ? value : least; }

static int zoomed(uint32_t side_px, int zoom) {
  return at_least(zoom > 0 ? (int)side_px * zoom : (int)side_px >> (1 - zoom), 1);
}

// It has no capacity if not even one tile fits.
static grid filled(box area, uint32_t width_px, uint32_t height_px, int zoom) {
  const box tile = {0, 0, zoomed(width_px, zoom), zoomed(height_px, zoom)};
  const int columns = (area.width - GAP) / (tile.width + GAP);
  const int count = columns * ((area.height - GAP) / (tile.height + GAP));
  return (grid){zoom, columns, (uint32_t)(count < MOST_TILES ? count : MOST_TILES), tile};
}

static int longer_side(const grid* g) { return at_least(g->first.width, g->first.height); }

grid grid_lay_out(box area, uint32_t tile_width_px, uint32_t tile_height_px, uint32_t env_count,
                  int zoom) {
  // From the smallest tiles up to those asked for, or else to the largest that show them all.
  grid g = filled(area, tile_width_px, tile_height_px, 1);
  while (longer_side(&g) >= 2 * LEAST_SIDE) {
    g = filled(area, tile_width_px, tile_height_px, g.zoom - 1);
  }
  for (;;) {
    const grid next = filled(area, tile_width_px, tile_height_px, g.zoom + 1);
    const bool is_better = next.capacity >= env_count || longer_side(&g) < COMFORTABLE_SIDE ||
                           (next.zoom <= 1 && longer_side(&next) <= MOST_COMFORTABLE_SIDE);
    if (next.capacity == 0 || !(zoom == ZOOM_AUTO ? is_better : next.zoom <= zoom)) {
      break;
    }
    g = next;
  }

  // A batch that fits is kept compact, in the middle.
  g.capacity = (uint32_t)at_least((int)g.capacity, 1);
  const int count = at_least((int)(env_count < g.capacity ? env_count : g.capacity), 1);
  const int rows = (count - 1) / at_least(g.columns, 1) + 1;
  g.columns = (count - 1) / rows + 1;
  g.first.x = area.x + (area.width - g.columns * (g.first.width + GAP) + GAP) / 2;
  g.first.y = area.y + (area.height - rows * (g.first.height + GAP) + GAP) / 2;
  return g;
}

box grid_tile(const grid* g, uint32_t index) {
  box tile = g->first;
  tile.x += (int)index % g->columns * (tile.width + GAP);
  tile.y += (int)index / g->columns * (tile.height + GAP);
  return tile;
}
