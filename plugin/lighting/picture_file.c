// Reads pictures of radiance from files.
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <stb_image.h>
#include <tinyexr.h>

#include <mjcl/lighting.h>

#include "srgb.h"
#include "status.h"

// stb reads zeros past the end of an HDR file, and then either says nothing or never returns.
typedef struct {
  FILE* file;
  bool is_cut_short;
} source;

static int read_bytes(void* context, char* data, int size) {
  source* from = context;
  const size_t count = fread(data, 1, (size_t)size, from->file);
  // stb asks for a whole row, or for its buffer's worth, of which the file's end gives a part.
  from->is_cut_short |= count == 0 && size > 0;
  if (from->is_cut_short) {
    memset(data, '\n', (size_t)size);
    return size;
  }
  return (int)count;
}

static void skip_bytes(void* context, int count) {
  (void)fseek(((source*)context)->file, count, SEEK_CUR);
}

static int is_at_end(void* context) { return ((source*)context)->is_cut_short; }

static mjcl_status read_with_stb(const char* path, FILE* file, bool is_hdr,
                                 mjcl_radiance_picture* picture, mjcl_error* error) {
  int width = 0, height = 0;
  source from = {file, false};
  const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
  void* decoded =
      is_hdr ? (void*)stbi_loadf_from_callbacks(&callbacks, &from, &width, &height, NULL, 3)
             : (void*)stbi_load_from_file_16(file, &width, &height, NULL, 3);
  const size_t count = (size_t)width * (size_t)height * 3;
  if (!decoded || from.is_cut_short || count == 0) {
    stbi_image_free(decoded);
    const char* reason = stbi_failure_reason();
    return MJCL_REFUSE("%s cannot be decoded: %s", path,
                       from.is_cut_short || !reason ? "it is cut short" : reason);
  }
  float* values = malloc(count * sizeof *values);
  for (size_t i = 0; values && i < count; i++) {
    values[i] = is_hdr ? ((float*)decoded)[i]
                       : (float)mjcl_linear_of_srgb(((uint16_t*)decoded)[i] / 65535.0);
  }
  stbi_image_free(decoded);
  *picture = (mjcl_radiance_picture){values, (uint32_t)width, (uint32_t)height};
  return values ? MJCL_OK : MJCL_NO_MEMORY("a picture");
}

static mjcl_status read_exr(const char* path, mjcl_radiance_picture* picture, mjcl_error* error) {
  int width = 0, height = 0;
  float* rgba = NULL;
  const char* reason = NULL;
  if (LoadEXR(&rgba, &width, &height, path, &reason) != TINYEXR_SUCCESS) {
    const mjcl_status status =
        MJCL_REFUSE("%s cannot be decoded: %s", path, reason ? reason : "it is damaged");
    FreeEXRErrorMessage(reason);
    return status;
  }
  for (size_t i = 0; i < (size_t)width * (size_t)height; i++) {
    memmove(rgba + 3 * i, rgba + 4 * i, 3 * sizeof *rgba);
  }
  *picture = (mjcl_radiance_picture){rgba, (uint32_t)width, (uint32_t)height};
  return MJCL_OK;
}

mjcl_status mjcl_radiance_picture_read(const char* path, mjcl_radiance_picture* picture_out,
                                       mjcl_error* error) {
  MJCL_REQUIRE(path && picture_out, "path or picture_out is NULL");
  *picture_out = (mjcl_radiance_picture){0};
  FILE* file = fopen(path, "rbe");
  if (!file) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot open %s: %s", path, strerror(errno));
  }
  char start[4] = {0};
  const bool is_read =
      fread(start, 1, sizeof start, file) == sizeof start && fseek(file, 0, SEEK_SET) == 0;
  const bool is_hdr = memcmp(start, "#?", 2) == 0;
  const mjcl_status status = is_read && memcmp(start, "v/1\x01", 4) == 0
                                 ? read_exr(path, picture_out, error)
                             : is_read && (is_hdr || memcmp(start, "\x89PNG", 4) == 0)
                                 ? read_with_stb(path, file, is_hdr, picture_out, error)
                                 : MJCL_REFUSE("%s is no Radiance HDR, OpenEXR or PNG file", path);
  (void)fclose(file);
  return status;
}

void mjcl_radiance_picture_free(mjcl_radiance_picture* picture) {
  if (picture) {
    free(picture->values);
    *picture = (mjcl_radiance_picture){0};
  }
}
