// Runs each workload on several threads at once. It is meant for ThreadSanitizer.
#include <check.h>
#include <pthread.h>

#include "run_tests.h"
#include "workloads.h"

enum { THREAD_COUNT = 4, ROUNDS = 3 };

typedef struct {
  int workload;
  outcome outcomes[ROUNDS];
} worker;

static void* work(void* context) {
  worker* w = context;
  for (int round = 0; round < ROUNDS; round++) {
    w->outcomes[round] = workload_run(w->workload, 16);
  }
  return NULL;
}

// The threads come first, so that they also race to start OpenCL and to build programs.
START_TEST(threads_get_the_bytes_that_one_gets) {
  workloads_prepare();
  pthread_t threads[THREAD_COUNT];
  worker workers[THREAD_COUNT];
  for (int i = 0; i < THREAD_COUNT; i++) {
    workers[i].workload = _i;
    ck_assert_int_eq(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
  }
  for (int i = 0; i < THREAD_COUNT; i++) {
    pthread_join(threads[i], NULL);
  }
  const outcome alone = workload_run(_i, 16);
  for (int i = 0; i < THREAD_COUNT * ROUNDS; i++) {
    const outcome* got = &workers[i / ROUNDS].outcomes[i % ROUNDS];
    ck_assert_msg(got->hash == alone.hash && got->failure_count == 0, "%s", workload_name(_i));
  }
}
END_TEST

int main(void) {
  TCase* tests = tcase_create("threads");
  tcase_add_loop_test(tests, threads_get_the_bytes_that_one_gets, 0, WORKLOAD_COUNT);
  return run_tests("threads", tests);
}
