// The transfer function of sRGB, for levels from 0 to 1.
#ifndef MJCL_SRGB_H_
#define MJCL_SRGB_H_

#include <math.h>

static inline double mjcl_linear_of_srgb(double level) {
  return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

#endif  // MJCL_SRGB_H_
