#include "mosaic.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <spng.h>

#include "report.h"

static bool cannot_write(const char* path, const char* reason) {
  return report_error("cannot write %s: %s", path, reason);
}

// Where the picture will be renamed to. Renaming over a link or a device would replace the link or
// the device itself.
static bool find_target(const char* path, char target[PATH_MAX]) {
  struct stat status;
  if (stat(path, &status) == 0) {
    if (!S_ISREG(status.st_mode)) {
      return cannot_write(path, "it exists and is not a regular file");
    }
    return realpath(path, target) || cannot_write(path, strerror(errno));
  }
  if (errno != ENOENT || path[strlen(path) - 1] == '/') {
    return cannot_write(path, strerror(errno));
  }
  // stat has refused a path that is too long.
  snprintf(target, PATH_MAX, "%s", path);
  return true;
}

bool mosaic_check_path(const char* path) {
  char target[PATH_MAX];
  return find_target(path, target) &&
         (access(dirname(target), W_OK | X_OK) == 0 || cannot_write(path, strerror(errno)));
}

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

// Returns what went wrong, or NULL.
static const char* encode(FILE* file, const cli_tiles* tiles) {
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
  const char* fault = ferror(file) ? strerror(errno) : code ? spng_strerror(code) : NULL;
  spng_ctx_free(png);
  return fault;
}

bool mosaic_write(const char* path, const cli_tiles* tiles) {
  char target[PATH_MAX];
  if (!find_target(path, target)) {
    return false;
  }
  char partial[PATH_MAX + 32];
  snprintf(partial, sizeof partial, "%s.%ld.part", target, (long)getpid());
  FILE* file = fopen(partial, "wbx");
  if (!file) {
    return cannot_write(path, strerror(errno));
  }

  const char* fault = encode(file, tiles);
  if (fclose(file) != 0 && !fault) {
    fault = strerror(errno);
  }
  if (!fault && rename(partial, target) != 0) {
    fault = strerror(errno);
  }
  if (fault) {
    remove(partial);
    return cannot_write(path, fault);
  }
  return true;
}
