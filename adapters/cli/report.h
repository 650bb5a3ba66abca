// Everything that goes to stderr: errors, warnings, and the progress bar that they must not garble.
// Any thread may call these.
#ifndef MJCL_CLI_REPORT_H_
#define MJCL_CLI_REPORT_H_

#include <stdbool.h>

// Returns false, so that a failing function can end with `return report_error(...)`.
bool report_error(const char* format, ...) __attribute__((format(printf, 1, 2)));
void report_warning(const char* format, ...) __attribute__((format(printf, 1, 2)));

// Draws or redraws the bar, if stderr is a terminal. `share` runs from 0 to 1.
void report_progress(const char* activity, double share);
void report_progress_end(void);

#endif  // MJCL_CLI_REPORT_H_
