#include "report.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "clock.h"

// What the terminal shows now, guarded by stderr's lock.
static struct {
  const char* activity;  // NULL: no bar
  int columns;
  double drawn_at_s;
} bar;

static void erase_bar(void) {
  if (bar.activity) {
    fprintf(stderr, "\r%*s\r", bar.columns, "");
    bar.activity = NULL;
  }
}

__attribute__((format(printf, 2, 0))) static void print_line(const char* kind, const char* format,
                                                             va_list arguments) {
  fflush(stdout);  // keeps the order where both streams go to one file
  flockfile(stderr);
  erase_bar();
  fprintf(stderr, "mjcl: %s: ", kind);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  funlockfile(stderr);
}

bool report_error(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line("error", format, arguments);
  va_end(arguments);
  return false;
}

void report_warning(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  print_line("warning", format, arguments);
  va_end(arguments);
}

void report_progress(const char* activity, double share) {
  static const char full[] = "##############################";
  const int width = sizeof full - 1;
  const double redraw_period_s = 0.1;

  flockfile(stderr);
  const double now_s = mjcl_now_s();
  const bool is_due = activity != bar.activity || now_s - bar.drawn_at_s >= redraw_period_s;
  if (is_due && isatty(STDERR_FILENO)) {
    erase_bar();
    bar.columns = fprintf(stderr, "[%-*.*s] %3.0f%% %s", width, (int)(share * width), full,
                          100 * share, activity);
    bar.activity = activity;
    bar.drawn_at_s = now_s;
  }
  funlockfile(stderr);
}

void report_progress_end(void) {
  flockfile(stderr);
  erase_bar();
  funlockfile(stderr);
}
