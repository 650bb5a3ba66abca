#include "lighting/harmonics.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/check.h"
#include "status.h"

enum { MAX_BAND_TERMS = 2 * MJCL_MAX_BANDS - 1 };

mjcl_basis mjcl_basis_of(uint32_t bands) {
  mjcl_basis basis = {.bands = bands};
  double start = sqrt(0.25 / MJCL_PI);
  for (uint32_t m = 0; m < bands; m++) {
    start *= m > 0 ? sqrt((2.0 * m + 1) / (2.0 * m)) : 1;
    basis.steps[m][m] = m > 0 ? sqrt(2) * start : start;
    for (uint32_t l = m + 1; l < bands; l++) {
      basis.steps[m][l] = sqrt((4.0 * l * l - 1) / (l * l - m * m));
    }
  }
  return basis;
}

void mjcl_basis_at(const mjcl_basis* basis, mjcl_vec dir, float* values) {
  double cosine = 1, sine = 0;  // the parts of (x + iy)^m
  for (uint32_t m = 0; m < basis->bands; m++) {
    const double* step = basis->steps[m];
    double value = step[m], before = 0;
    for (uint32_t l = m; l < basis->bands; l++) {
      if (l > m) {
        const double next = step[l] * (dir.z * value - before);
        before = value / step[l];
        value = next;
      }
      values[l * (l + 1) - m] = (float)(value * sine);
      values[l * (l + 1) + m] = (float)(value * cosine);
    }
    const double next_cosine = cosine * dir.x - sine * dir.y;
    sine = sine * dir.x + cosine * dir.y;
    cosine = next_cosine;
  }
}

double mjcl_cosine_band(uint32_t band) {
  double factor = band == 1 ? 2.0 / 3 : band % 2 ? 0 : 1;
  for (uint32_t l = 2; l <= band; l += 2) {
    factor *= (3.0 - l) / (l + 2);
  }
  return factor;
}

// Fejer's first rule along z, and equal steps round it.
double mjcl_sphere_node(uint32_t side, uint32_t index, mjcl_vec* dir_out) {
  const uint32_t ring = index / side;
  const double polar = MJCL_PI * (ring + 0.5) / side, around = 2 * MJCL_PI * (index % side) / side;
  double weight = 1;
  for (uint32_t j = 1; 2 * j <= side; j++) {
    weight -= 2 * cos(2 * j * polar) / (4.0 * j * j - 1);
  }
  *dir_out = (mjcl_vec){sin(polar) * cos(around), sin(polar) * sin(around), cos(polar)};
  return weight * 4 * MJCL_PI / (side * side);
}

// A row for each coefficient, over the coefficients of its band.
typedef struct {
  double rows[MJCL_MAX_TERMS][MAX_BAND_TERMS];
} band_matrix;

// What an orthogonal map, which takes x, y and z to `axes`, does to coefficients.
static void find_matrix(uint32_t bands, const mjcl_vec axes[3], band_matrix* matrix) {
  const mjcl_basis basis = mjcl_basis_of(bands);
  memset(matrix, 0, sizeof *matrix);
  for (uint32_t node = 0; node < 4 * bands * bands; node++) {
    mjcl_vec dir;
    const double weight = mjcl_sphere_node(2 * bands, node, &dir);
    const mjcl_vec moved =
        mjcl_along(mjcl_along(mjcl_times(axes[0], dir.x), axes[1], dir.y), axes[2], dir.z);
    float from[MJCL_MAX_TERMS] = {0}, to[MJCL_MAX_TERMS] = {0};
    mjcl_basis_at(&basis, dir, from);
    mjcl_basis_at(&basis, moved, to);
    for (uint32_t l = 0, i = 0; l < bands; l++) {
      for (; i < (l + 1) * (l + 1); i++) {
        for (uint32_t j = 0; j <= 2 * l; j++) {
          matrix->rows[i][j] += weight * to[i] * from[l * l + j];
        }
      }
    }
  }
}

// As a whole number times a power of two, since %f would follow the caller's locale.
static void print_number(FILE* text, double value) {
  (void)fprintf(text, "%ld*0x1p-26f", lround(ldexp(value, 26)));
}

char* mjcl_harmonic_defines(uint32_t bands) {
  char* defines = NULL;
  size_t size = 0;
  FILE* text = open_memstream(&defines, &size);
  if (!text) {
    return NULL;
  }
  const mjcl_basis basis = mjcl_basis_of(bands);
  (void)fprintf(text, "#define MJCL_BANDS %u\n#define MJCL_BASIS_STEPS ", bands);
  for (uint32_t i = 0; i < bands * bands; i++) {
    print_number(text, basis.steps[i / bands][i % bands]);
    (void)fputs(",", text);
  }
  band_matrix swap;
  find_matrix(bands, (const mjcl_vec[3]){{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}, &swap);
  (void)fputs("\n#define MJCL_SWAP_TERMS", text);
  for (uint32_t l = 0, i = 0; l < bands; l++) {
    for (; i < (l + 1) * (l + 1); i++) {
      for (uint32_t j = 0; j <= 2 * l; j++) {
        const double weight = swap.rows[i][j];
        if (fabs(weight) > 1e-5) {
          (void)fprintf(text, " TERM(%u,%u,", i, l * l + j);
          // An exact 1 compiles to nothing.
          print_number(text, fabs(weight) > 1 - 1e-5 ? round(weight) : weight);
          (void)fputs(")", text);
        }
      }
    }
  }
  const bool has_failed = ferror(text) != 0;
  if (fclose(text) != 0 || has_failed) {
    free(defines);
    return NULL;
  }
  return defines;
}

mjcl_status mjcl_check_bands(uint32_t bands, mjcl_error* error) {
  MJCL_REQUIRE(bands >= MJCL_MIN_BANDS && bands <= MJCL_MAX_BANDS,
               "bands is %u; it must be from %d to %d", bands, MJCL_MIN_BANDS, MJCL_MAX_BANDS);
  return MJCL_OK;
}

bool mjcl_is_rotation(const float quat[4]) {
  return mjcl_are_sane(quat, 4) &&
         quat[0] * quat[0] + quat[1] * quat[1] + quat[2] * quat[2] + quat[3] * quat[3] > 1e-30f;
}

mjcl_status mjcl_harmonics_rotate(uint32_t bands, const float quat[4], const float* coefficients,
                                  float* turned, mjcl_error* error) {
  MJCL_TRY(mjcl_check_bands(bands, error));
  MJCL_REQUIRE(quat && coefficients && turned, "quat, coefficients or turned is NULL");
  MJCL_REQUIRE(mjcl_is_rotation(quat), "quat is (%g, %g, %g, %g); it must be finite and not zero",
               quat[0], quat[1], quat[2], quat[3]);
  mjcl_vec axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (int axis = 0; axis < 3; axis++) {
    axes[axis] = mjcl_rotate((mjcl_quat){quat[0], mjcl_load(quat + 1)}, axes[axis]);
  }
  band_matrix matrix;
  find_matrix(bands, axes, &matrix);
  float sums[MJCL_MAX_TERMS][3];
  for (size_t l = 0, i = 0; l < bands; l++) {
    for (; i < (l + 1) * (l + 1); i++) {
      mjcl_vec sum = {0};
      for (size_t j = 0; j <= 2 * l; j++) {
        sum = mjcl_along(sum, mjcl_load(coefficients + 3 * (l * l + j)), matrix.rows[i][j]);
      }
      mjcl_store(sum, sums[i]);
    }
  }
  memcpy(turned, sums, sizeof sums[0] * bands * bands);
  return MJCL_OK;
}
