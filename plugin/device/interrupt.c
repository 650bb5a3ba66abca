#include "device/interrupt.h"

#include <signal.h>
#include <stdatomic.h>

// Signals belong to the whole process, so these two have to as well.
static void (*_Atomic own_handler)(int);
static atomic_bool has_come;
static _Thread_local bool heeds;

static void note_and_pass_on(int number) {
  has_come = true;
  own_handler(number);
}

void mjcl_watch_sigint(bool is_on) {
  heeds = is_on;
  has_come = false;
  struct sigaction action;
  if (sigaction(SIGINT, NULL, &action) != 0 || (action.sa_flags & SA_SIGINFO) ||
      action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
      (action.sa_handler == note_and_pass_on) == is_on) {
    return;
  }
  if (is_on) {
    own_handler = action.sa_handler;
  }
  action.sa_handler = is_on ? note_and_pass_on : own_handler;
  sigaction(SIGINT, &action, NULL);
}

mjcl_status mjcl_interrupt_check(mjcl_error* error) {
  return has_come && heeds ? mjcl_fail(error, MJCL_ERROR_INTERRUPTED, "interrupted by SIGINT")
                           : MJCL_OK;
}

bool mjcl_interrupt_is_heeded(void) { return heeds; }
void mjcl_interrupt_heed(bool is_heeded) { heeds = is_heeded; }
