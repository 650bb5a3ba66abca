// Makes each allocation and each OpenCL call of a workload fail in turn. The arguments are the lane
// width and a workload's name, which may be followed by "gpu".
#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults.h"
#include "run_tests.h"
#include "workloads.h"

static uint32_t lanes;
static int workload;
static bool as_gpu;

START_TEST(failure_leaks_nothing_and_spoils_no_result) {
  workloads_prepare();
  faults_install(as_gpu);
  // The process keeps what the first run builds.
  const outcome expected = workload_run(workload, lanes);
  ck_assert_int_eq(expected.failure_count, 0);
  const holdings before = faults_holdings();
  long number = 0, reported = 0;
  for (;; number++) {
    faults_arm(number);
    const outcome result = workload_run(workload, lanes);
    const holdings after = faults_holdings();
    const char* failed = faults_failed_function();
    ck_assert_msg(result.hash == expected.hash && memcmp(&after, &before, sizeof after) == 0,
                  "call %ld, to %s: the results are %s; %ld blocks, %ld OpenCL references and %ld "
                  "files are left",
                  number, failed ? failed : "none",
                  result.hash == expected.hash ? "right" : "wrong", after.blocks - before.blocks,
                  after.opencl_references - before.opencl_references, after.files - before.files);
    reported += result.failure_count;
    if (!failed) {
      break;
    }
  }
  // The rest do no harm: work that gets no thread, for one, is done without.
  printf("%s: %ld calls failed, and %ld gave a status\n", workload_name(workload), number,
         reported);
  ck_assert_int_gt(reported, number / 2);
}
END_TEST

int main(int argc, char** argv) {
  while (argc > 2 && workload < WORKLOAD_COUNT && strcmp(argv[2], workload_name(workload)) != 0) {
    workload++;
  }
  if (argc < 3 || workload == WORKLOAD_COUNT) {
    fprintf(stderr, "usage: %s LANES WORKLOAD [gpu]\n", argv[0]);
    return 2;
  }
  lanes = (uint32_t)strtoul(argv[1], NULL, 10);
  as_gpu = argc > 3;
  TCase* tests = tcase_create(argv[2]);
  tcase_add_test(tests, failure_leaks_nothing_and_spoils_no_result);
  return run_tests("faults", tests);
}
