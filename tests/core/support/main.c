// Runs one subject's tests at the lane width given on the command line.
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"
#include "run_tests.h"

static uint32_t lanes;

static void start_rig(void) { rig_start(lanes, 0); }

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s LANES\n", argv[0]);
    return 2;
  }
  lanes = (uint32_t)strtoul(argv[1], NULL, 10);

  TCase* tests = tcase_create(argv[1]);
  tcase_add_checked_fixture(tests, start_rig, rig_stop);
  add_tests(tests);
  return run_tests(argv[0], tests);
}
