// Writes packets to the outputs.

typedef struct {
  global uchar* rgb;
  global float* depth;
  global int* segmentation;
  global float* normal;
  global float* color;
  global float* coverage;
  global float* extra;
} outputs;

// Where a packet, or a row of them, lies in the outputs, and how much of it is inside the picture.
typedef struct {
  size_t first_pixel;
  uint row_px;
  int columns, rows;
} placement;

INLINE void store_rectangle(global int* restrict out, uint row_px, int columns, int rows,
                            int channels, const lane_array* values) {
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      for (int channel = 0; channel < channels; channel++) {
        out[(size_t)row * row_px * channels + column * channels + channel] =
            values[channel].each[row * PACKET_SIDE + column];
      }
    }
  }
}

INLINE void store_words(global void* output, placement at, int channels, const lane_array* values) {
  global int* out = (global int*)output + at.first_pixel * channels;
  // With constant sizes, the compiler makes a few wide stores of it.
  if (at.columns == PACKET_SIDE && at.rows == PACKET_SIDE) {
    store_rectangle(out, at.row_px, PACKET_SIDE, PACKET_SIDE, channels, values);
  } else {
    store_rectangle(out, at.row_px, at.columns, at.rows, channels, values);
  }
}

INLINE void store_floats(global float* output, placement at, lanef values) {
  const lane_array array = {as_lanei(values)};
  store_words(output, at, 1, &array);
}

INLINE void store_triples(global float* output, placement at, lane3 v) {
  const lane_array arrays[3] = {{as_lanei(v.x)}, {as_lanei(v.y)}, {as_lanei(v.z)}};
  store_words(output, at, 3, arrays);
}

INLINE void store_rgb(global uchar* output, placement at, lane3 color) {
  const lane3 level = step3(grey3(0.5f), color, 255.0f);
  const lane_array pixels = {to_lanei(level.x) | to_lanei(level.y) << 8 | to_lanei(level.z) << 16};
  global uchar* out = output + 3 * at.first_pixel;
  if (at.columns == PACKET_SIDE && at.rows == PACKET_SIDE) {
    lane_store_rgb(out, 3 * at.row_px, pixels.all);
    return;
  }
  for (int row = 0; row < at.rows; row++) {
    for (int column = 0; column < at.columns; column++) {
      for (int channel = 0; channel < 3; channel++) {
        out[3 * (row * at.row_px + column) + channel] =
            (uchar)(pixels.each[row * PACKET_SIDE + column] >> (8 * channel));
      }
    }
  }
}

INLINE void store_color(const world* w, const outputs* out, placement at, lane3 color) {
  const lane3 shown = film_color(color);
  if (out->rgb) {
    store_rgb(out->rgb, at, film_rgb(w, shown));
  }
  if (out->color) {
    store_triples(out->color, at, shown);
  }
}

INLINE lane3 load_rgb(global const uchar* input, placement at) {
  lane_array levels[3] = {{0}, {0}, {0}};
  for (int row = 0; row < at.rows; row++) {
    for (int column = 0; column < at.columns; column++) {
      for (int channel = 0; channel < 3; channel++) {
        levels[channel].each[row * PACKET_SIDE + column] =
            input[3 * (at.first_pixel + (size_t)row * at.row_px + column) + channel];
      }
    }
  }
  return scale3(make3(to_lanef(levels[0].all), to_lanef(levels[1].all), to_lanef(levels[2].all)),
                1.0f / 255.0f);
}

// Four pixels of rgb, at any address.
typedef struct {
  uchar bytes[12];
} piece;

INLINE void copy_pixels(global void* output, placement at, size_t pixels_back, int bytes) {
  const int count = at.columns * bytes, pieces = count / (int)sizeof(piece);
  for (int row = 0; output && row < at.rows; row++) {
    global uchar* restrict to =
        (global uchar*)output + (at.first_pixel + (size_t)row * at.row_px) * bytes;
    global const uchar* restrict from = to - pixels_back * bytes;
    for (int i = 0; i < pieces; i++) {
      ((global piece*)to)[i] = ((global const piece*)from)[i];
    }
    for (int i = pieces * (int)sizeof(piece); i < count; i++) {
      to[i] = from[i];
    }
  }
}

// Copies a row of packets from `pixels_back` pixels earlier, in every output.
INLINE void copy_packets(const outputs* out, placement at, size_t pixels_back) {
  if (USES(COLOR)) {
    copy_pixels(out->rgb, at, pixels_back, 3);
    copy_pixels(out->color, at, pixels_back, 12);
#if USES(SHADER)
    copy_pixels(out->extra, at, pixels_back, 4 * SHADER_CHANNELS);
#endif
  }
  if (USES(GEOMETRY)) {
    copy_pixels(out->depth, at, pixels_back, 4);
    copy_pixels(out->segmentation, at, pixels_back, 8);
    copy_pixels(out->normal, at, pixels_back, 12);
    copy_pixels(out->coverage, at, pixels_back, 4);
  }
}
