#include <math.h>
#include <string.h>

#include <mjcl/video.h>

static uint32_t column_count(const mjcl_mosaic* mosaic) {
  return (uint32_t)ceil(sqrt(fmax(mosaic->tile_count, 1)));
}

// Both sides fit: at most 46,341 tiles of 16,384 pixels.
uint32_t mjcl_mosaic_width_px(const mjcl_mosaic* mosaic) {
  return column_count(mosaic) * mosaic->tile_width_px;
}

uint32_t mjcl_mosaic_height_px(const mjcl_mosaic* mosaic) {
  const uint32_t columns = column_count(mosaic);
  return (mosaic->tile_count + columns - 1) / columns * mosaic->tile_height_px;
}

void mjcl_mosaic_row(const mjcl_mosaic* mosaic, const uint8_t* rgb, uint32_t y, uint8_t* row_out) {
  const size_t columns = column_count(mosaic), height = mosaic->tile_height_px;
  const size_t tile_row_bytes = (size_t)mosaic->tile_width_px * 3;
  for (size_t column = 0; column < columns; column++) {
    const size_t tile = y / height * columns + column;
    uint8_t* target = row_out + column * tile_row_bytes;
    if (tile < mosaic->tile_count) {
      memcpy(target, rgb + (tile * height + y % height) * tile_row_bytes, tile_row_bytes);
    } else {
      memset(target, 0, tile_row_bytes);
    }
  }
}
