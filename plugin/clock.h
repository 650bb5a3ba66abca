// Time since some fixed moment. All processes share it, and setting the date does not move it.
#ifndef MJCL_CLOCK_H_
#define MJCL_CLOCK_H_

#include <stdint.h>
#include <time.h>

static inline int64_t mjcl_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline double mjcl_now_s(void) { return 1e-9 * (double)mjcl_now_ns(); }

#endif  // MJCL_CLOCK_H_
