#ifndef MJCL_CLI_STOPWATCH_H_
#define MJCL_CLI_STOPWATCH_H_

#include <time.h>

// Seconds since some fixed moment; setting the system's clock does not move it.
static inline double stopwatch_now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif  // MJCL_CLI_STOPWATCH_H_
