// Writing a batch's frames as the tiles of one PNG file. It reports its own failure.
#ifndef MJCL_CLI_MOSAIC_H_
#define MJCL_CLI_MOSAIC_H_

#include <stdbool.h>
#include <stdint.h>

typedef struct cli_tiles {
  const uint8_t* rgb;  // (count x height_px x width_px x 3)
  uint32_t count;
  uint32_t width_px;
  uint32_t height_px;
} cli_tiles;

// The tiles fill the rows of a near-square grid; spare cells are black. The file is replaced whole
// or not at all.
bool mosaic_write(const char* path, const cli_tiles* tiles);

#endif  // MJCL_CLI_MOSAIC_H_
