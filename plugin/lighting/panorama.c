#include "lighting/panorama.h"

#include <stdlib.h>
#include <string.h>

#include "lighting/product.h"
#include "status.h"

// Both count steps over half a turn. Ten bands cannot tell finer bins apart, and a bin is
// integrated in steps at least this fine, so that a coarse picture gives exact coefficients too.
enum { MOST_BINS = 256, LEAST_STEPS = 128 };
enum { MOST_FLOATS_AT_ONCE = 1 << 22, MOST_BACKGROUND_SIDE = 2049 };

mjcl_vec mjcl_cube_direction(uint32_t face, double s, double t) {
  const mjcl_vec directions[6] = {{1, s, -t}, {-1, -s, -t}, {s, -t, 1},
                                  {s, t, -1}, {s, -1, -t},  {-s, 1, -t}};
  return directions[face];
}

// One axis of a face, in bins of whole texels.
typedef struct {
  size_t texels, bins, steps;
} binning;

static binning bin_axis(mjcl_panorama shape, bool is_across) {
  const size_t quarter_turns = shape.face_count > 1 ? 1 : is_across ? 4 : 2;
  const size_t texels = is_across ? shape.width : shape.height;
  const size_t most = MOST_BINS * quarter_turns / 2, bins = texels < most ? texels : most;
  return (binning){texels, bins, (LEAST_STEPS * quarter_turns / 2 - 1) / bins + 1};
}

static size_t bin_start(binning axis, size_t bin) { return bin * axis.texels / axis.bins; }

// Where a step of a bin starts, from 0 to 1.
static double step_start(binning axis, size_t bin, size_t step) {
  const double start = (double)bin_start(axis, bin), end = (double)bin_start(axis, bin + 1);
  return (start + (end - start) * (double)step / (double)axis.steps) / (double)axis.texels;
}

// The solid angle from a face's middle to a point of it.
static double corner_angle(double s, double t) { return atan2(s * t, sqrt(1 + s * s + t * t)); }

// Returns the solid angle of a rectangle of a face, and finds its middle.
static double measure(mjcl_panorama shape, uint32_t face, const double u[2], const double v[2],
                      mjcl_vec* middle) {
  if (shape.face_count > 1) {
    const double s[2] = {2 * u[0] - 1, 2 * u[1] - 1}, t[2] = {2 * v[0] - 1, 2 * v[1] - 1};
    *middle = mjcl_unit(mjcl_cube_direction(face, (s[0] + s[1]) / 2, (t[0] + t[1]) / 2));
    return corner_angle(s[0], t[0]) - corner_angle(s[0], t[1]) - corner_angle(s[1], t[0]) +
           corner_angle(s[1], t[1]);
  }
  const double top = cos(MJCL_PI * v[0]), bottom = cos(MJCL_PI * v[1]);
  const double z = (top + bottom) / 2, around = MJCL_PI * (1 - u[0] - u[1]);
  *middle = (mjcl_vec){sqrt(1 - z * z) * cos(around), sqrt(1 - z * z) * sin(around), z};
  return 2 * MJCL_PI * (u[1] - u[0]) * (top - bottom);
}

static void integrate_bins(mjcl_panorama shape, uint32_t bands, float* weights) {
  const binning across = bin_axis(shape, true), down = bin_axis(shape, false);
  const mjcl_basis basis = mjcl_basis_of(bands);
  const size_t terms = (size_t)bands * bands;
  for (size_t bin = 0; bin < shape.face_count * down.bins * across.bins; bin++) {
    const size_t column = bin % across.bins, row = bin / across.bins % down.bins;
    double sums[MJCL_MAX_TERMS] = {0};
    for (size_t step = 0; step < across.steps * down.steps; step++) {
      const size_t x = step % across.steps, y = step / across.steps;
      const double u[2] = {step_start(across, column, x), step_start(across, column, x + 1)};
      const double v[2] = {step_start(down, row, y), step_start(down, row, y + 1)};
      mjcl_vec middle;
      const double angle = measure(shape, (uint32_t)(bin / across.bins / down.bins), u, v, &middle);
      float values[MJCL_MAX_TERMS];
      mjcl_basis_at(&basis, middle, values);
      for (size_t k = 0; k < terms; k++) {
        sums[k] += angle * values[k];
      }
    }
    for (size_t k = 0; k < terms; k++) {
      weights[bin * terms + k] = (float)sums[k];
    }
  }
}

// Writes the mean of each bin, as (3 x bin_count).
static void average_bins(mjcl_panorama shape, const float* picture, size_t bin_count,
                         float* means) {
  const binning across = bin_axis(shape, true), down = bin_axis(shape, false);
  const bool is_whole = 3 * bin_count == mjcl_panorama_floats(shape);
  for (size_t bin = 0; bin < bin_count; bin++) {
    mjcl_vec mean = mjcl_load(picture + 3 * bin);
    if (!is_whole) {
      const size_t column = bin % across.bins, row = bin / across.bins;
      const size_t left = bin_start(across, column), width = bin_start(across, column + 1) - left;
      const size_t top = bin_start(down, row), height = bin_start(down, row + 1) - top;
      mean = (mjcl_vec){0};
      for (size_t y = top; y < top + height; y++) {
        for (size_t x = left; x < left + width; x++) {
          mean = mjcl_along(mean, mjcl_load(picture + 3 * (y * shape.width + x)), 1);
        }
      }
      mean = mjcl_times(mean, 1 / (double)(width * height));
    }
    means[bin] = (float)mean.x;
    means[bin_count + bin] = (float)mean.y;
    means[2 * bin_count + bin] = (float)mean.z;
  }
}

mjcl_status mjcl_project(mjcl_projector* projector, mjcl_device* device, mjcl_panorama shape,
                         uint32_t bands, const float* pictures, size_t count, float* coefficients,
                         mjcl_error* error) {
  const size_t terms = (size_t)bands * bands;
  const size_t bins = shape.face_count * bin_axis(shape, true).bins * bin_axis(shape, false).bins;
  if (projector->bands != bands || memcmp(&projector->shape, &shape, sizeof shape) != 0) {
    if (!MJCL_LIST_RESIZE(&projector->weights, bins * terms)) {
      return MJCL_NO_MEMORY("an environment map's weights");
    }
    integrate_bins(shape, bands, projector->weights.items);
    projector->bands = bands;
    projector->shape = shape;
  }

  const size_t most = MOST_FLOATS_AT_ONCE / (3 * (bins + terms)),
               step = count < most ? count : most;
  float* means = malloc(3 * step * (bins + terms) * sizeof *means);
  mjcl_status status = means ? MJCL_OK : MJCL_NO_MEMORY("environment maps");
  for (size_t first = 0; status == MJCL_OK && first < count; first += step) {
    const size_t some = count - first < step ? count - first : step;
    float* products = means + 3 * step * bins;
    for (size_t i = 0; i < some; i++) {
      average_bins(shape, pictures + (first + i) * mjcl_panorama_floats(shape), bins,
                   means + 3 * i * bins);
    }
    status = mjcl_multiply_on_host(device, 3 * some, terms, bins, means, projector->weights.items,
                                   products, error);
    for (size_t row = 0; status == MJCL_OK && row < 3 * some; row++) {
      for (size_t k = 0; k < terms; k++) {
        coefficients[((first + row / 3) * terms + k) * 3 + row % 3] = products[row * terms + k];
      }
    }
  }
  free(means);
  return status;
}

//-------------------------------------------------------------------------------------- backgrounds

static size_t texel_index(double position, uint32_t count, bool wraps) {
  return (size_t)(wraps ? fmod(position + count, count) : fmin(fmax(position, 0), count - 1));
}

// Returns the face that `dir` meets, and finds where, from 0 to 1.
static uint32_t locate(mjcl_panorama shape, mjcl_vec dir, double* u, double* v) {
  if (shape.face_count == 1) {
    *u = 0.5 - atan2(dir.y, dir.x) / (2 * MJCL_PI);
    *v = atan2(hypot(dir.x, dir.y), dir.z) / MJCL_PI;
    return 0;
  }
  const double x = fabs(dir.x), y = fabs(dir.y), z = fabs(dir.z);
  const uint32_t face = x >= y && x >= z ? dir.x < 0 : z >= y ? 2 + (dir.z < 0) : 4 + (dir.y > 0);
  const mjcl_vec out = mjcl_cube_direction(face, 0, 0);
  const mjcl_vec aside = mjcl_minus(mjcl_times(dir, 1 / mjcl_dot(dir, out)), out);
  *u = 0.5 + 0.5 * mjcl_dot(aside, mjcl_cube_direction(face, 1, 0));
  *v = 0.5 + 0.5 * mjcl_dot(aside, mjcl_cube_direction(face, 0, 1));
  return face;
}

static mjcl_vec look_up(mjcl_panorama shape, const float* picture, mjcl_vec dir) {
  double u, v;
  const size_t face = locate(shape, dir, &u, &v);
  const double x = u * shape.width - 0.5, y = v * shape.height - 0.5;
  mjcl_vec rows[2];
  for (int i = 0; i < 2; i++) {
    const size_t row = face * shape.height + texel_index(floor(y) + i, shape.height, false);
    const float* texels = picture + 3 * row * shape.width;
    const bool wraps = shape.face_count == 1;
    rows[i] = mjcl_mix(mjcl_load(texels + 3 * texel_index(floor(x), shape.width, wraps)),
                       mjcl_load(texels + 3 * texel_index(floor(x) + 1, shape.width, wraps)),
                       x - floor(x));
  }
  return mjcl_mix(rows[0], rows[1], y - floor(y));
}

uint32_t mjcl_background_side(mjcl_panorama shape) {
  // About twice as many texels, and an odd side, so that the map's folds run through them.
  const double side = 2 * ceil(sqrt((double)mjcl_panorama_floats(shape) / 6)) + 1;
  return (uint32_t)fmin(fmax(side, 33), MOST_BACKGROUND_SIDE);
}

void mjcl_write_background(mjcl_panorama shape, const float* picture, float* texels) {
  const uint32_t side = mjcl_background_side(shape);
  for (uint32_t row = 0; row < side; row++) {
    for (uint32_t column = 0; column < side; column++, texels += 4) {
      const double x = 2.0 * column / (side - 1) - 1, y = 2.0 * row / (side - 1) - 1;
      const double z = 1 - fabs(x) - fabs(y), fold = fmin(z, 0);
      const mjcl_vec dir = {copysign(fabs(x) + fold, x), copysign(fabs(y) + fold, y), z};
      mjcl_store(look_up(shape, picture, dir), texels);
      texels[3] = 0;
    }
  }
}
