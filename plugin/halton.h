// Halton's sequence: evenly spread numbers from 0 to 1, the same on every run.
#ifndef MJCL_HALTON_H_
#define MJCL_HALTON_H_

#include <stddef.h>

// The digits of `index`, mirrored about the point.
static inline double mjcl_halton(size_t index, size_t base) {
  double sum = 0, place = 1;
  for (; index > 0; index /= base) {
    place /= (double)base;
    sum += place * (double)(index % base);
  }
  return sum;
}

#endif  // MJCL_HALTON_H_
