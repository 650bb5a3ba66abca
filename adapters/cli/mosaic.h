// Writing a batch's frames as the tiles of one PNG file. It reports its own failure.
#ifndef MJCL_CLI_MOSAIC_H_
#define MJCL_CLI_MOSAIC_H_

#include <mjcl/video.h>

typedef struct cli_tiles {
  mjcl_mosaic mosaic;
  const uint8_t* rgb;  // (tile_count x tile_height_px x tile_width_px x 3)
} cli_tiles;

// The file is replaced whole or not at all.
bool mosaic_write(const char* path, const cli_tiles* tiles);

#endif  // MJCL_CLI_MOSAIC_H_
