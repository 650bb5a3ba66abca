// Between these two, the calling thread reads and writes numbers with a decimal point, whatever
// locale the program has set.
#ifndef MJCL_CALIBRATION_NUMBERS_H_
#define MJCL_CALIBRATION_NUMBERS_H_

#include <locale.h>

static inline locale_t mjcl_plain_numbers_begin(void) {
  const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  return plain ? uselocale(plain) : plain;
}

static inline void mjcl_plain_numbers_end(locale_t before) {
  if (before) {
    freelocale(uselocale(before));
  }
}

#endif  // MJCL_CALIBRATION_NUMBERS_H_
