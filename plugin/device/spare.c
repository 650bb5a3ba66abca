// pip registers no vendor file. Pointing the loader at the driver would take environment variables
// that hide the system's GPUs and pass on to child processes. So the driver is asked for its
// platform directly; the loader hands on every later call through the object's own table.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for dladdr
#include "device/spare.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool find_driver(char path_out[PATH_MAX]) {
  // From PREFIX/lib/pythonX.Y/site-packages/mjcl/lib to PREFIX/lib.
  static const char from_library[] = "/mjcl/lib/../../../../libintelocl.so";
  Dl_info library;
  const char* slash = dladdr(from_library, &library) ? strrchr(library.dli_fname, '/') : NULL;
  return slash &&
         snprintf(path_out, PATH_MAX, "%.*s/../..%s", (int)(slash - library.dli_fname),
                  library.dli_fname, from_library) < PATH_MAX &&
         access(path_out, R_OK) == 0;
}

cl_platform_id mjcl_spare_platform(void) {
  char path[PATH_MAX];
  void* driver = find_driver(path) ? dlopen(path, RTLD_LAZY) : NULL;
  // The two entries that the extension cl_khr_icd asks of every driver.
  typedef void* look_up_function(const char*);
  typedef cl_int list_function(cl_uint, cl_platform_id*, cl_uint*);
  look_up_function* look_up =
      driver ? (look_up_function*)dlsym(driver, "clGetExtensionFunctionAddress") : NULL;
  list_function* list = look_up ? (list_function*)look_up("clIcdGetPlatformIDsKHR") : NULL;
  cl_platform_id platform = NULL;
  return list && list(1, &platform, NULL) == CL_SUCCESS ? platform : NULL;
}

void mjcl_spare_fault(char* text_out, size_t capacity) {
  char path[PATH_MAX];
  *text_out = '\0';
  if (find_driver(path) && !dlopen(path, RTLD_LAZY)) {
    (void)snprintf(text_out, capacity, "The driver of mjcl[cpu] does not load (%.400s). ",
                   dlerror());
  }
}
