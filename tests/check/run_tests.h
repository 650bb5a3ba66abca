#ifndef MJCL_TESTS_RUN_TESTS_H_
#define MJCL_TESTS_RUN_TESTS_H_

#include <check.h>

// Runs and frees `tests`, and returns the program's exit status. Check forks for each test, which
// OpenCL would not survive, so open a device only in a test or in a checked fixture.
int run_tests(const char* suite_name, TCase* tests);

#endif  // MJCL_TESTS_RUN_TESTS_H_
