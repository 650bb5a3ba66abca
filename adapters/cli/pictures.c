#include "pictures.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <mjcl/core.h>
#include <stb_image.h>

#include "report.h"

enum { WHITE = UINT16_MAX, RGBA = 4 };
static const size_t pixel_bytes[PICTURE_KINDS] = {1, sizeof(float), 3};

int pictures_stem_length(const char* name) {
  const char* dot = strrchr(name, '.');
  const bool has_ending = dot && (strcasecmp(dot, ".png") == 0 || strcasecmp(dot, ".jpg") == 0 ||
                                  strcasecmp(dot, ".jpeg") == 0);
  return (int)(has_ending ? (size_t)(dot - name) : strlen(name));
}

static int is_picture(const struct dirent* entry) {
  return entry->d_name[0] != '.' && entry->d_name[pictures_stem_length(entry->d_name)] != '\0';
}

// As a person counts: 9 before 10, with or without zeros in front. versionsort puts 010 before 09.
static int compare_names(const struct dirent** first, const struct dirent** second) {
  const char *a = (*first)->d_name, *b = (*second)->d_name;
  for (; *a && *b; a++, b++) {
    if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b)) {
      // What follows a decimal point is a fraction, as in a timestamp.
      const bool is_fraction =
          a > (*first)->d_name + 1 && a[-1] == '.' && isdigit((unsigned char)a[-2]);
      a += is_fraction ? 0 : strspn(a, "0");
      b += is_fraction ? 0 : strspn(b, "0");
      const size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
      int order = is_fraction ? strncmp(a, b, a_digits < b_digits ? a_digits : b_digits) : 0;
      order = order                  ? order
              : a_digits != b_digits ? (a_digits < b_digits ? -1 : 1)
                                     : strncmp(a, b, a_digits);
      if (order) {
        return order;
      }
      a += (ptrdiff_t)a_digits - 1;
      b += (ptrdiff_t)b_digits - 1;
    } else if (tolower((unsigned char)*a) != tolower((unsigned char)*b)) {
      return tolower((unsigned char)*a) - tolower((unsigned char)*b);
    }
  }
  return strcmp((*first)->d_name, (*second)->d_name);
}

// Its folder and ending play no part, so that one column serves masks, depth and colour.
static bool find_named(cli_pictures* p, size_t view, const char* path) {
  const char* name = path;
  for (const char* c = path; *c; c++) {
    name = *c == '/' || *c == '\\' ? c + 1 : name;
  }
  const int length = pictures_stem_length(name);
  for (size_t i = 0; i < p->listed_count; i++) {
    const char* own = p->listed[i]->d_name;
    if (pictures_stem_length(own) == length && strncmp(own, name, (size_t)length) == 0) {
      if (p->names[view]) {
        return report_error("%s has both %s and %s; remove one", p->folder, p->names[view], own);
      }
      p->names[view] = own;
    }
  }
  return p->names[view] ||
         report_error("the table names '%s', but %s has no such PNG or JPEG file", path, p->folder);
}

static bool choose_files(cli_pictures* p, const cli_joints* joints) {
  const int count = scandir(p->folder, &p->listed, is_picture, compare_names);
  if (count < 0) {
    return report_error("cannot read the folder %s: %s", p->folder, strerror(errno));
  }
  p->listed_count = (size_t)count;
  if (!joints->files[0] && p->listed_count != joints->count) {
    return report_error(
        "%s has %d PNG or JPEG files, and the table has %zu rows; give a picture for "
        "each row, or name the pictures in a column called file",
        p->folder, count, joints->count);
  }
  p->names = calloc(joints->count, sizeof *p->names);
  bool ok = p->names || report_error("no memory for the names of the pictures");
  for (size_t view = 0; ok && p->names && view < joints->count; view++) {
    if (joints->files[0]) {
      ok = find_named(p, view, joints->files[view]);
    } else {
      p->names[view] = p->listed[view]->d_name;
    }
  }
  return ok && p->names;
}

static uint16_t brightest_of(const uint16_t* rgb) {
  const uint16_t red_or_green = rgb[0] > rgb[1] ? rgb[0] : rgb[1];
  return red_or_green > rgb[2] ? red_or_green : rgb[2];
}

// A cut-out's mask is its opacity. A bright mask is cut halfway, for soft edges and JPEG's ringing.
// A dark PNG holds labels, of which only 0 is the background.
static void take_mask(const uint16_t* rgba, size_t count, bool is_lossless, uint8_t* mask) {
  uint16_t brightest = 0;
  bool is_cut_out = false;
  for (const uint16_t* pixel = rgba; pixel < rgba + RGBA * count; pixel += RGBA) {
    brightest = brightest_of(pixel) > brightest ? brightest_of(pixel) : brightest;
    is_cut_out |= pixel[3] < WHITE / 2;
  }
  const int background = is_lossless && brightest < WHITE / 2 ? 0 : brightest / 2;
  for (size_t i = 0; i < count; i++) {
    mask[i] =
        is_cut_out ? rgba[RGBA * i + 3] >= WHITE / 2 : brightest_of(rgba + RGBA * i) > background;
  }
}

static void take_pixels(const cli_pictures* p, size_t view, const uint16_t* rgba) {
  const size_t count = (size_t)p->width_px * p->height_px;
  void* out = (char*)p->pixels + view * count * pixel_bytes[p->kind];
  if (p->kind == PICTURE_MASK) {
    const char* name = p->names[view];
    take_mask(rgba, count, strcasecmp(name + pictures_stem_length(name), ".png") == 0, out);
  }
  for (size_t i = 0; p->kind == PICTURE_DEPTH && i < count; i++) {
    ((float*)out)[i] = rgba[RGBA * i] == WHITE ? 0 : (float)(rgba[RGBA * i] * p->depth_unit_m);
  }
  for (size_t i = 0; p->kind == PICTURE_RGB && i < 3 * count; i++) {
    ((uint8_t*)out)[i] = (uint8_t)(rgba[RGBA * (i / 3) + i % 3] >> 8);
  }
}

static bool cannot_read(const char* path) {
  return report_error("cannot read %s as a PNG or JPEG file: %s", path, stbi_failure_reason());
}

static bool read_view(cli_pictures* p, size_t view, size_t view_count) {
  char path[PATH_MAX + NAME_MAX + 2];
  snprintf(path, sizeof path, "%s/%s", p->folder, p->names[view]);
  int width, height, channels;
  if (!stbi_info(path, &width, &height, &channels)) {
    return cannot_read(path);
  }
  if (width > MJCL_MAX_SIDE_PX || height > MJCL_MAX_SIDE_PX) {
    return report_error("%s is %dx%d; the longest side is %d", path, width, height,
                        MJCL_MAX_SIDE_PX);
  }
  if (p->kind == PICTURE_DEPTH && (channels != 1 || !stbi_is_16_bit(path))) {
    return report_error("%s is not a 16-bit grey PNG file, which a depth picture must be", path);
  }
  if (view == 0) {
    p->width_px = (uint32_t)width;
    p->height_px = (uint32_t)height;
    p->pixels = calloc(view_count, (size_t)width * (size_t)height * pixel_bytes[p->kind]);
    if (!p->pixels) {
      return report_error("no memory for %zu pictures of %dx%d", view_count, width, height);
    }
  }
  uint16_t* rgba = stbi_load_16(path, &width, &height, &channels, RGBA);
  if (!rgba) {
    return cannot_read(path);
  }
  const bool fits = (uint32_t)width == p->width_px && (uint32_t)height == p->height_px;
  if (fits) {
    take_pixels(p, view, rgba);
  }
  stbi_image_free(rgba);
  return fits || report_error("%s is %dx%d and %s is %ux%u; all pictures must have one size", path,
                              width, height, p->names[0], p->width_px, p->height_px);
}

bool pictures_read(cli_pictures* pictures, const cli_joints* joints) {
  bool ok = choose_files(pictures, joints);
  for (size_t view = 0; ok && view < joints->count; view++) {
    report_progress("reading pictures", (double)view / (double)joints->count);
    ok = read_view(pictures, view, joints->count);
  }
  report_progress_end();
  return ok;
}

void pictures_free(cli_pictures* pictures) {
  for (size_t i = 0; i < pictures->listed_count; i++) {
    free(pictures->listed[i]);
  }
  free(pictures->listed);
  free(pictures->names);
  free(pictures->pixels);
}
