#ifndef MJCL_VIEWER_CLOCK_H_
#define MJCL_VIEWER_CLOCK_H_

#include <time.h>

static inline double clock_read_s(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

// The clock that the run stamps its renders with.
static inline double clock_now_s(void) { return clock_read_s(CLOCK_MONOTONIC); }

#endif  // MJCL_VIEWER_CLOCK_H_
