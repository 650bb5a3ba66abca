// Runs one subject's tests at the lane width given on the command line.
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

// A test may build several programs, on a busy machine and under a sanitizer.
#define TIMEOUT_S 300

static uint32_t lanes;

static void start_rig(void) { rig_start(lanes, 0); }

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s LANES\n", argv[0]);
    return 2;
  }
  lanes = (uint32_t)strtoul(argv[1], NULL, 10);

  TCase* tests = tcase_create(argv[1]);
  // A checked fixture runs after Check's fork, which OpenCL would not survive.
  tcase_add_checked_fixture(tests, start_rig, rig_stop);
  tcase_set_timeout(tests, TIMEOUT_S);
  add_tests(tests);

  Suite* suite = suite_create(argv[0]);
  suite_add_tcase(suite, tests);
  SRunner* runner = srunner_create(suite);
  srunner_run_all(runner, CK_ENV);
  const int failure_count = srunner_ntests_failed(runner);
  srunner_free(runner);
  return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
