#include <stdarg.h>
#include <stdio.h>

#include <mjcl/mjcl.h>

mjcl_status mjcl_fail(mjcl_error* error, mjcl_status status, const char* format, ...) {
  if (error) {
    va_list arguments;
    va_start(arguments, format);
    // A message that is cut short is still the best that can be said.
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
  }
  return status;
}

const char* mjcl_version(void) { return MJCL_VERSION; }
