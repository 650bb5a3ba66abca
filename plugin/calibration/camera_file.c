// The intrinsics in a file of ROS's camera_calibration, a CameraInfo message, or OpenCV's
// FileStorage.
#include <math.h>
#include <string.h>
#include <strings.h>

#include "calibration/entries.h"
#include "status.h"

enum { MOST_TERMS = 14 };  // OpenCV's, with the thin prism and the tilt

#define FIND(entry, ...) \
  MJCL_TRY(mjcl_entries_find(entries, (const char* const[]){__VA_ARGS__, NULL}, &(entry), error))

static mjcl_status check_format(const mjcl_entries* entries, mjcl_error* error) {
  const mjcl_entry* entry;
  double format = MJCL_FIT_FORMAT;
  FIND(entry, MJCL_FORMAT_KEY);
  MJCL_TRY(entry ? mjcl_entry_numbers(entries, entry, 1, &format, error) : MJCL_OK);
  MJCL_REQUIRE(format >= 1 && format <= MJCL_FIT_FORMAT,
               "%s has the format %g, and mjcl %s reads formats up to %d; upgrade mjcl",
               entries->path, format, mjcl_version(), MJCL_FIT_FORMAT);
  return MJCL_OK;
}

static mjcl_status read_size(const mjcl_entries* entries, mjcl_intrinsics* out, mjcl_error* error) {
  const mjcl_entry *width, *height, *both;
  double size[2] = {0, 0};
  FIND(width, "image_width", "width");
  FIND(height, "image_height", "height");
  FIND(both, "image_size", "imageSize", "cameraResolution");
  MJCL_REQUIRE(!width == !height, "%s gives only one of the width and the height", entries->path);
  if (width) {
    MJCL_TRY(mjcl_entry_numbers(entries, width, 1, &size[0], error));
    MJCL_TRY(mjcl_entry_numbers(entries, height, 1, &size[1], error));
  } else if (both) {
    MJCL_TRY(mjcl_entry_numbers(entries, both, 2, size, error));
  }
  for (int i = 0; i < 2 && (width || both); i++) {
    MJCL_REQUIRE(size[i] >= 1 && size[i] <= MJCL_MAX_SIDE_PX && size[i] == floor(size[i]),
                 "%s is for pictures of %g x %g; each side must be a whole number from 1 to %d",
                 entries->path, size[0], size[1], MJCL_MAX_SIDE_PX);
  }
  out->width_px = (uint32_t)size[0];
  out->height_px = (uint32_t)size[1];
  return MJCL_OK;
}

static mjcl_status read_matrix(const mjcl_entries* entries, double k[9], mjcl_error* error) {
  const mjcl_entry* entry;
  FIND(entry, "camera_matrix", "cameraMatrix", "K", "mtx", "intrinsic_matrix");
  MJCL_REQUIRE(entry, "%s has no camera_matrix or K; it must be a camera file of ROS or OpenCV",
               entries->path);
  MJCL_TRY(mjcl_entry_numbers(entries, entry, 9, k, error));
  MJCL_REQUIRE(
      k[0] > 0 && k[4] > 0 && isfinite(k[0] + k[2] + k[4] + k[5]) && k[1] == 0 && k[3] == 0 &&
          k[6] == 0 && k[7] == 0 && k[8] == 1,
      "%s, line %zu: the camera matrix is [%g, %g, %g, %g, %g, %g, %g, %g, %g]; it must be "
      "[fx, 0, cx, 0, fy, cy, 0, 0, 1], with positive fx and fy",
      entries->path, entry->line, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7], k[8]);
  return MJCL_OK;
}

// Whether the file says which kind of lens it has goes to *is_stated_out.
static mjcl_status read_model(const mjcl_entries* entries, bool* is_fisheye_out,
                              bool* is_stated_out, mjcl_error* error) {
  static const char* const ordinary[] = {"",       "plumb_bob", "rational_polynomial",
                                         "radtan", "0",         "false"};
  static const char* const fisheye[] = {"equidistant", "fisheye", "kannala_brandt", "1", "true"};
  const mjcl_entry* entry;
  FIND(entry, "distortion_model", "fisheye_model");
  const char* name = mjcl_entry_text(entries, entry);
  bool is_ordinary = false;
  for (size_t i = 0; i < sizeof ordinary / sizeof *ordinary; i++) {
    is_ordinary |= strcasecmp(name, ordinary[i]) == 0;
  }
  for (size_t i = 0; i < sizeof fisheye / sizeof *fisheye; i++) {
    *is_fisheye_out |= strcasecmp(name, fisheye[i]) == 0;
  }
  *is_stated_out = *name;
  MJCL_REQUIRE(is_ordinary || *is_fisheye_out,
               "%s has the distortion model \"%s\"; it must be plumb_bob, rational_polynomial or "
               "equidistant",
               entries->path, name);
  return MJCL_OK;
}

static mjcl_status read_distortion(const mjcl_entries* entries, mjcl_intrinsics* out,
                                   mjcl_error* error) {
  bool is_stated;
  MJCL_TRY(read_model(entries, &out->is_fisheye, &is_stated, error));
  const mjcl_entry* entry;
  FIND(entry, "distortion_coefficients", "dist_coeffs", "distCoeffs", "dist_coeff", "D", "dist",
       "distortion", "distortion_coeffs");
  MJCL_REQUIRE(entry, "%s has no distortion_coefficients or D; for a perfect lens, give five zeros",
               entries->path);
  const size_t count = entry->count;
  MJCL_REQUIRE(count <= MOST_TERMS && (count == 0 || count >= 4),
               "%s, line %zu: there are %zu distortion coefficients; there must be 4, 5 or 8",
               entries->path, entry->line, count);
  MJCL_REQUIRE(count != 4 || is_stated,
               "%s, line %zu: four distortion coefficients may be a fisheye's or k1 k2 p1 p2; add "
               "distortion_model, as equidistant or plumb_bob",
               entries->path, entry->line);
  double terms[MOST_TERMS] = {0};
  MJCL_TRY(mjcl_entry_numbers(entries, entry, count, terms, error));
  const size_t known = out->is_fisheye ? 4 : 8;
  for (size_t i = 0; i < count; i++) {
    MJCL_REQUIRE(i < known ? isfinite(terms[i]) : terms[i] == 0,
                 "%s, line %zu: distortion coefficient %zu is %g; this lens has %zu finite ones",
                 entries->path, entry->line, i + 1, terms[i], known);
  }
  memcpy(out->distortion, terms, sizeof out->distortion);
  return MJCL_OK;
}

mjcl_status mjcl_entries_intrinsics(const mjcl_entries* entries, mjcl_intrinsics* intrinsics,
                                    mjcl_error* error) {
  *intrinsics = (mjcl_intrinsics){0};
  MJCL_TRY(check_format(entries, error));
  MJCL_TRY(read_matrix(entries, intrinsics->matrix, error));
  MJCL_TRY(read_size(entries, intrinsics, error));
  return read_distortion(entries, intrinsics, error);
}

mjcl_status mjcl_intrinsics_load(const char* path, mjcl_intrinsics* intrinsics_out,
                                 mjcl_error* error) {
  MJCL_REQUIRE(path && intrinsics_out, "the path or intrinsics_out is NULL");
  mjcl_entries entries;
  mjcl_status status = mjcl_entries_load(path, &entries, error);
  status = status == MJCL_OK ? mjcl_entries_intrinsics(&entries, intrinsics_out, error) : status;
  mjcl_entries_free(&entries);
  return status;
}
