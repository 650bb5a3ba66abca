#include "device/startup.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "device/pocl.h"
#include "status.h"

// The classic signals; no driver touches the real-time ones.
enum { SIGNAL_END = 32 };

// Drivers and signal handlers belong to the whole process, so this state has to as well.
static pthread_mutex_t startup_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t started_in;

mjcl_status mjcl_startup_check_process(mjcl_error* error) {
  const pid_t owner = started_in;
  if (owner != 0 && owner != getpid()) {
    return mjcl_fail(error, MJCL_ERROR_DEVICE,
                     "this process was forked after OpenCL had started, and OpenCL does not "
                     "survive a fork. Start workers with the \"spawn\" or \"forkserver\" method, "
                     "or fork before the first renderer is made");
  }
  return MJCL_OK;
}

mjcl_status mjcl_startup_run(mjcl_status (*work)(void* context, mjcl_error* error), void* context,
                             mjcl_error* error) {
  MJCL_TRY(mjcl_startup_check_process(error));
  started_in = getpid();
  pthread_mutex_lock(&startup_lock);
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, mjcl_pocl_provide_cache);
  // The LLVM inside CPU drivers takes over 15 signals.
  struct sigaction handlers[SIGNAL_END];
  bool is_saved[SIGNAL_END];
  for (int number = 1; number < SIGNAL_END; number++) {
    is_saved[number] = sigaction(number, NULL, &handlers[number]) == 0;
  }

  const mjcl_status status = work(context, error);

  for (int number = 1; number < SIGNAL_END; number++) {
    struct sigaction now;
    if (is_saved[number] && sigaction(number, NULL, &now) == 0 &&
        now.sa_handler != handlers[number].sa_handler) {
      sigaction(number, &handlers[number], NULL);
    }
  }
  pthread_mutex_unlock(&startup_lock);
  return status;
}
