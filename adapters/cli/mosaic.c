#include "mosaic.h"

#include <stdlib.h>

#include <spng.h>

#include "output.h"
#include "report.h"

// Row by row, so that the mosaic is never in memory. Returns an spng_errno.
static int encode_rows(spng_ctx* png, const cli_tiles* tiles, const struct spng_ihdr* header) {
  const size_t row_bytes = (size_t)header->width * 3;
  uint8_t* row = malloc(row_bytes);
  int code = row ? SPNG_OK : SPNG_EMEM;
  for (uint32_t y = 0; y < header->height && code == SPNG_OK; y++) {
    report_progress("writing the picture", (double)y / header->height);
    mjcl_mosaic_row(&tiles->mosaic, tiles->rgb, y, row);
    code = spng_encode_row(png, row, row_bytes);
  }
  report_progress_end();
  free(row);
  return code == SPNG_EOI ? SPNG_OK : code;
}

static const char* encode(FILE* file, const void* content) {
  const cli_tiles* tiles = content;
  struct spng_ihdr header = {.width = mjcl_mosaic_width_px(&tiles->mosaic),
                             .height = mjcl_mosaic_height_px(&tiles->mosaic),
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
