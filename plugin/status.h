// Shorthands for passing a status up. They expect an `mjcl_error* error` in scope.
#ifndef MJCL_STATUS_H_
#define MJCL_STATUS_H_

#include <mjcl/mjcl.h>

#define MJCL_TRY(call)                       \
  do {                                       \
    const mjcl_status tried_status = (call); \
    if (tried_status != MJCL_OK) {           \
      return tried_status;                   \
    }                                        \
  } while (0)

// The commas show static analysis that these are never MJCL_OK.
#define MJCL_REFUSE(...) \
  (mjcl_fail(error, MJCL_ERROR_ARGUMENT, __VA_ARGS__), (mjcl_status)MJCL_ERROR_ARGUMENT)
#define MJCL_NO_MEMORY(what)                                           \
  (mjcl_fail(error, MJCL_ERROR_MEMORY, "no host memory for %s", what), \
   (mjcl_status)MJCL_ERROR_MEMORY)

#define MJCL_REQUIRE(condition, ...)   \
  do {                                 \
    if (!(condition)) {                \
      return MJCL_REFUSE(__VA_ARGS__); \
    }                                  \
  } while (0)

#endif  // MJCL_STATUS_H_
