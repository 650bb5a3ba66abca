#include "mosaic.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <spng.h>

#include "output.h"
#include "report.h"

// Row by row, so that the mosaic is never in memory. Returns an spng_errno.
static int encode_rows(spng_ctx* png, const cli_tiles* tiles, const struct spng_ihdr* header) {
  const size_t column_count = header->width / tiles->width_px;
  const size_t tile_row_bytes = (size_t)tiles->width_px * 3;
  const size_t row_bytes = column_count * tile_row_bytes;
  uint8_t* row = malloc(row_bytes);
  int code = row ? SPNG_OK : SPNG_EMEM;
  for (uint32_t y = 0; y < header->height && code == SPNG_OK; y++) {
    report_progress("writing the picture", (double)y / header->height);
    memset(row, 0, row_bytes);
    const size_t first_tile = y / tiles->height_px * column_count;
    for (size_t column = 0; column < column_count && first_tile + column < tiles->count; column++) {
      const size_t tile_row = (first_tile + column) * tiles->height_px + y % tiles->height_px;
      memcpy(row + column * tile_row_bytes, tiles->rgb + tile_row * tile_row_bytes, tile_row_bytes);
    }
    code = spng_encode_row(png, row, row_bytes);
  }
  report_progress_end();
  free(row);
  return code == SPNG_EOI ? SPNG_OK : code;
}

static const char* encode(FILE* file, const void* content) {
  const cli_tiles* tiles = content;
  // Both sides fit: at most 46,341 tiles of 16,384 pixels.
  const uint32_t column_count = (uint32_t)ceil(sqrt(tiles->count));
  const uint32_t row_count = (tiles->count + column_count - 1) / column_count;
  struct spng_ihdr header = {.width = column_count * tiles->width_px,
                             .height = row_count * tiles->height_px,
                             .bit_depth = 8,
                             .color_type = SPNG_COLOR_TYPE_TRUECOLOR};

  spng_ctx* png = spng_ctx_new(SPNG_CTX_ENCODER);
  int code = png ? spng_set_png_file(png, file) : SPNG_EMEM;
  if (code == SPNG_OK) {
    code = spng_set_ihdr(png, &header);
  }
  if (code == SPNG_OK) {
    code = spng_encode_image(png, NULL, 0, SPNG_FMT_PNG,
                             SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
  }
  if (code == SPNG_OK) {
    code = encode_rows(png, tiles, &header);
  }
  spng_ctx_free(png);
  return code == SPNG_OK ? NULL : spng_strerror(code);
}

bool mosaic_write(const char* path, const cli_tiles* tiles) {
  return output_write(path, encode, tiles);
}
