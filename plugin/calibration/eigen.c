// Jacobi's method, with the rotations in cyclic order.
#include "calibration/eigen.h"

#include <float.h>

enum { N = MJCL_UNKNOWNS, MOST_SWEEPS = 30 };

static void rotate(double* a, double* b, double cosine, double sine) {
  const double old_a = *a;
  *a = cosine * old_a - sine * *b;
  *b = sine * old_a + cosine * *b;
}

// False once nothing is left beside the diagonal.
static bool sweep(double a[N][N], double vectors[N][N], int count) {
  bool has_turned = false;
  for (int p = 0; p < count; p++) {
    for (int q = p + 1; q < count; q++) {
      if (!(fabs(a[p][q]) > DBL_EPSILON * (fabs(a[p][p]) + fabs(a[q][q])))) {
        continue;
      }
      const double ratio = (a[q][q] - a[p][p]) / (2 * a[p][q]);
      const double tangent = copysign(1, ratio) / (fabs(ratio) + sqrt(ratio * ratio + 1));
      const double cosine = 1 / sqrt(tangent * tangent + 1), sine = tangent * cosine;
      for (int k = 0; k < count; k++) {
        rotate(&a[k][p], &a[k][q], cosine, sine);
      }
      for (int k = 0; k < count; k++) {
        rotate(&a[p][k], &a[q][k], cosine, sine);
        rotate(&vectors[p][k], &vectors[q][k], cosine, sine);
      }
      has_turned = true;
    }
  }
  return has_turned;
}

mjcl_eigen mjcl_eigen_of(const double* matrix, size_t row_stride, uint32_t chosen) {
  mjcl_eigen eigen = {0};
  size_t index[N];
  for (size_t i = 0; i < N; i++) {
    if (chosen >> i & 1) {
      index[eigen.count++] = i;
    }
  }
  double a[N][N] = {{0}}, vectors[N][N] = {{0}};
  for (int i = 0; i < eigen.count; i++) {
    vectors[i][i] = 1;
    for (int k = 0; k < eigen.count; k++) {
      a[i][k] = matrix[index[i] * row_stride + index[k]];
    }
  }
  for (int i = 0; i < MOST_SWEEPS && sweep(a, vectors, eigen.count); i++) {
  }
  for (int i = 0; i < eigen.count; i++) {
    int rank = 0;
    for (int k = 0; k < eigen.count; k++) {
      rank += a[k][k] < a[i][i] || (a[k][k] == a[i][i] && k < i);
    }
    eigen.values[rank] = a[i][i];
    for (int k = 0; k < eigen.count; k++) {
      eigen.vectors[rank][index[k]] = vectors[i][k];
    }
  }
  return eigen;
}
