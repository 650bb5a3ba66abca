// Short uses of each part of the library, from making a renderer to destroying it.
#ifndef MJCL_TESTS_WORKLOADS_H_
#define MJCL_TESTS_WORKLOADS_H_

#include <stddef.h>
#include <stdint.h>

// A call that fails is made once more, and must then succeed.
typedef struct outcome {
  uint64_t hash;  // of all results
  int failure_count;
} outcome;

enum { WORKLOAD_COUNT = 10 };

const char* workload_name(int workload);
outcome workload_run(int workload, uint32_t lanes);

// Call it before the first workload, on one thread.
void workloads_prepare(void);

#endif  // MJCL_TESTS_WORKLOADS_H_
