// Measured BRDFs, in the format of Matusik et al., "A Data-Driven Reflectance Model" (2003).
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lighting/brdf.h"
#include "status.h"

enum { POLAR_STEPS = 90, AROUND_STEPS = 180, PLANE = POLAR_STEPS * POLAR_STEPS * AROUND_STEPS };

static mjcl_status read_planes(const char* path, FILE* file, float* values, mjcl_error* error) {
  const int32_t wanted[3] = {POLAR_STEPS, POLAR_STEPS, AROUND_STEPS};
  const double scales[3] = {1 / 1500.0, 1.15 / 1500, 1.66 / 1500};
  int32_t sides[3];
  MJCL_REQUIRE(fread(sides, sizeof sides, 1, file) == 1 && memcmp(sides, wanted, sizeof sides) == 0,
               "%s is no MERL file: it must start with the sides 90, 90 and 180", path);
  for (size_t at = 0; at < (size_t)3 * PLANE; at += AROUND_STEPS) {
    double row[AROUND_STEPS];
    MJCL_REQUIRE(fread(row, sizeof row, 1, file) == 1,
                 "%s is cut short: a MERL file has 34,992,012 bytes", path);
    for (size_t i = 0; i < AROUND_STEPS; i++) {
      MJCL_REQUIRE(fabs(row[i]) < MJCL_HUGE, "%s is damaged: value %zu is %g", path, at + i,
                   row[i]);
      // A negative one was not measured.
      values[3 * (at % PLANE + i) + at / PLANE] = (float)fmax(row[i] * scales[at / PLANE], 0);
    }
  }
  MJCL_REQUIRE(fgetc(file) == EOF, "%s is too long: a MERL file has 34,992,012 bytes", path);
  return MJCL_OK;
}

mjcl_status mjcl_merl_read(const char* path, float** values_out, mjcl_error* error) {
  *values_out = malloc(PLANE * sizeof(float[3]));
  if (!*values_out) {
    return MJCL_NO_MEMORY("a measured BRDF");
  }
  FILE* file = fopen(path, "rbe");
  if (!file) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot open %s: %s", path, strerror(errno));
  }
  const mjcl_status status = read_planes(path, file, *values_out, error);
  (void)fclose(file);
  return status;
}

static size_t step_of(double share, int steps) {
  return (size_t)fmin(fmax(share * steps, 0), steps - 1);
}

mjcl_vec mjcl_merl_at(const float* values, mjcl_vec view, mjcl_vec light) {
  const mjcl_vec half = mjcl_unit(mjcl_along(view, light, 1));
  const double half_polar = atan2(hypot(half.x, half.y), half.z);
  const mjcl_vec side = mjcl_unit((mjcl_vec){-half.y, half.x + (half_polar == 0), 0});
  const double x = mjcl_dot(light, mjcl_cross(side, half)), y = mjcl_dot(light, side);
  const double polar = atan2(hypot(x, y), mjcl_dot(light, half)), around = atan2(y, x) / MJCL_PI;
  const size_t row = POLAR_STEPS * step_of(sqrt(2 * half_polar / MJCL_PI), POLAR_STEPS) +
                     step_of(2 * polar / MJCL_PI, POLAR_STEPS);
  return mjcl_load(values +
                   3 * (AROUND_STEPS * row + step_of(around + (around < 0), AROUND_STEPS)));
}
