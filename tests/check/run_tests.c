#include "run_tests.h"

#include <stdlib.h>

// A test may build several programs, on a busy machine and under a sanitizer.
#define TIMEOUT_S 300

int run_tests(const char* suite_name, TCase* tests) {
  tcase_set_timeout(tests, TIMEOUT_S);
  Suite* suite = suite_create(suite_name);
  suite_add_tcase(suite, tests);
  SRunner* runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  const int failure_count = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
