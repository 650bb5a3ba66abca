#include "palette.h"

#include <math.h>

enum { DEPTH_LEVELS = 256 };

// NaN gives 0.
static uint32_t level(float value) {
  return value > 0 ? (uint32_t)((value < 1 ? value : 1) * 255 + 0.5f) : 0;
}

static uint32_t pack(float red, float green, float blue) {
  return level(red) << 16 | level(green) << 8 | level(blue);
}

// It darkens all the way, so it reads without colour vision too.
uint32_t palette_depth(float share) {
  static const float stops[][3] = {{1.00f, 0.95f, 0.62f},
                                   {0.98f, 0.60f, 0.26f},
                                   {0.82f, 0.27f, 0.40f},
                                   {0.42f, 0.16f, 0.55f},
                                   {0.10f, 0.10f, 0.32f}};
  const float at = 4 * fminf(fmaxf(share, 0), 1);
  const int first = at < 3 ? (int)at : 3;
  const float *a = stops[first], *b = stops[first + 1], mix = at - (float)first;
  return pack(a[0] + mix * (b[0] - a[0]), a[1] + mix * (b[1] - a[1]), a[2] + mix * (b[2] - a[2]));
}

static bool is_hit(const raw_picture* raw, float depth_m) {
  return depth_m > 0 && depth_m < raw->far_m;
}

void palette_measure_depth(const raw_picture* raw, size_t pixel_count, float range_m[2]) {
  for (size_t i = 0; i < pixel_count; i++) {
    const float depth_m = raw->frames.depth[i];
    if (is_hit(raw, depth_m)) {
      range_m[0] = depth_m < range_m[0] ? depth_m : range_m[0];
      range_m[1] = depth_m > range_m[1] ? depth_m : range_m[1];
    }
  }
}

// By inverse depth, or a floor that reaches the horizon would leave the robot one colour.
static void color_depth(const raw_picture* raw, const float range_m[2], size_t pixel_count,
                        uint32_t* pixels) {
  uint32_t colors[DEPTH_LEVELS];
  for (int i = 0; i < DEPTH_LEVELS; i++) {
    colors[i] = palette_depth((float)i / (DEPTH_LEVELS - 1));
  }
  const float nearest = 1 / range_m[0], per_span = 1 / (nearest - 1 / range_m[1]);
  for (size_t i = 0; i < pixel_count; i++) {
    const float depth_m = raw->frames.depth[i];
    pixels[i] = is_hit(raw, depth_m) ? colors[level((nearest - 1 / depth_m) * per_span)] : 0;
  }
}

// Steps of the golden ratio round the hues keep neighbouring ids apart.
static uint32_t object_color(int32_t id, int32_t type) {
  if (id < 0) {
    return 0;
  }
  const float hue = (float)fmod(0.618033988749895 * id + 0.11 * type, 1);
  const float value = 0.95f - 0.14f * (float)(id % 3);
  float rgb[3];
  for (int i = 0; i < 3; i++) {
    rgb[i] = value * (0.62f + 0.38f * cosf(6.2831853f * (hue - (float)i / 3)));
  }
  return pack(rgb[0], rgb[1], rgb[2]);
}

static void color_segmentation(const int32_t* ids, size_t pixel_count, uint32_t* pixels) {
  for (size_t i = 0; i < pixel_count; i++, ids += 2) {
    const bool is_as_before = i > 0 && ids[0] == ids[-2] && ids[1] == ids[-1];
    pixels[i] = is_as_before ? pixels[i - 1] : object_color(ids[0], ids[1]);
  }
}

static uint32_t normal_color(const float n[3]) {
  return n[0] == 0 && n[1] == 0 && n[2] == 0 ? 0
                                             : pack((n[0] + 1) / 2, (n[1] + 1) / 2, (n[2] + 1) / 2);
}

void palette_color(const raw_picture* raw, view_mode mode, const float depth_range_m[2],
                   size_t pixel_count, uint32_t* pixels_out) {
  const mjcl_frames* f = &raw->frames;
  if (mode == MODE_DEPTH) {
    color_depth(raw, depth_range_m, pixel_count, pixels_out);
  } else if (mode == MODE_SEGMENTATION) {
    color_segmentation(f->segmentation, pixel_count, pixels_out);
  } else if (mode == MODE_RGB && f->rgb) {
    const uint8_t* rgb = f->rgb;
    for (size_t i = 0; i < pixel_count; i++, rgb += 3) {
      pixels_out[i] = (uint32_t)(rgb[0] << 16 | rgb[1] << 8 | rgb[2]);
    }
  } else {
    for (size_t i = 0; i < pixel_count; i++) {
      pixels_out[i] = mode == MODE_NORMAL ? normal_color(f->normal + 3 * i)
                      : mode == MODE_RGB
                          ? pack(f->color[3 * i], f->color[3 * i + 1], f->color[3 * i + 2])
                          : level(f->coverage[i]) * 0x010101;
    }
  }
}
