// The eigenvectors of a small symmetric matrix. They solve, invert and show what is undetermined.
#ifndef MJCL_CALIBRATION_EIGEN_H_
#define MJCL_CALIBRATION_EIGEN_H_

#include "calibration/optics.h"

typedef struct mjcl_eigen {
  int count;
  double values[MJCL_UNKNOWNS];                  // the least first
  double vectors[MJCL_UNKNOWNS][MJCL_UNKNOWNS];  // a row each; zero in what was left out
} mjcl_eigen;

// Of those rows and columns of a row-major matrix that have their bit in `chosen`.
mjcl_eigen mjcl_eigen_of(const double* matrix, size_t row_stride, uint32_t chosen);

#endif  // MJCL_CALIBRATION_EIGEN_H_
