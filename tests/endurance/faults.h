// Stands between libmjcl and the allocator and OpenCL, to make a chosen call fail and to count what
// is held. It rewrites the library's table of imports, so the library is the one that users get,
// and the calls of drivers and sanitizers pass by.
#ifndef MJCL_TESTS_FAULTS_H_
#define MJCL_TESTS_FAULTS_H_

#include <stdbool.h>
#include <stddef.h>

// With `as_gpu`, every device says that it is one.
void faults_install(bool as_gpu);

// Counts calls from 0 again, and has the one of this number fail; -1: none. Calls from a stack that
// has been seen twice are not counted, or loops would make the test endless.
void faults_arm(long number);
const char* faults_failed_function(void);  // NULL until one has failed

typedef struct holdings {
  long blocks;
  long opencl_references;
  long files;
} holdings;

holdings faults_holdings(void);

#endif  // MJCL_TESTS_FAULTS_H_
