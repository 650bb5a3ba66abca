#include "device/pocl.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// From this release on, a failed link shows in the launch's event.
enum { REPORTING_RELEASE = 7 };

static const char* variable_or(const char* name, const char* otherwise) {
  const char* value = getenv(name);
  return value && *value ? value : otherwise;
}

// Whether the folder can be written, or made. It shortens `path`.
static bool can_provide(char* path) {
  while (access(path, W_OK | X_OK) != 0) {
    char* slash = strrchr(path, '/');
    if (errno != ENOENT || !slash || strcmp(path, "/") == 0) {
      return false;
    }
    slash[slash == path] = '\0';
  }
  return true;
}

// Kernels are loaded from it as code, so it must be nobody else's.
static bool make_private_folder(const char* path) {
  struct stat found;
  (void)mkdir(path, S_IRWXU);
  return lstat(path, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == geteuid() &&
         (found.st_mode & (S_IRWXU | S_IWGRP | S_IWOTH)) == S_IRWXU;
}

void mjcl_pocl_provide_cache(void) {
  const char *caches = variable_or("XDG_CACHE_HOME", NULL), *home = getenv("HOME");
  if (getenv("POCL_CACHE_DIR") || !(caches || home)) {
    return;
  }
  char path[PATH_MAX];
  (void)snprintf(path, sizeof path, "%s%s/pocl/kcache", caches ? caches : home,
                 caches ? "" : "/.cache");
  if (can_provide(path)) {
    return;
  }
  const char* temporary = variable_or("TMPDIR", "/tmp");
  (void)snprintf(path, sizeof path, "%s/mjcl-kernels-%u", temporary, geteuid());
  if (!make_private_folder(path)) {
    (void)snprintf(path, sizeof path, "%s/mjcl-kernels-XXXXXX", temporary);
    if (!mkdtemp(path)) {
      return;
    }
  }
  (void)setenv("POCL_CACHE_DIR", path, 0);
}

bool mjcl_is_pocl(const mjcl_device_info* device) {
  return device->kind == MJCL_DEVICE_CPU &&
         strcmp(device->platform, "Portable Computing Language") == 0;
}

static bool is_on_path(const char* pattern) {
  bool is_found = false;
  for (const char* rest = variable_or("PATH", ""); *rest && !is_found; rest += *rest == ':') {
    const size_t length = strcspn(rest, ":");
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s/%s", (int)length, rest, pattern);
    glob_t matches = {0};
    is_found = access(path, X_OK) == 0 || glob(path, GLOB_NOSORT, NULL, &matches) == 0;
    globfree(&matches);
    rest += length;
  }
  return is_found;
}

mjcl_status mjcl_pocl_check_linker(const mjcl_device_info* device, mjcl_error* error) {
  // conda's linker has only the longer name.
  if (!mjcl_is_pocl(device) || strtol(device->driver, NULL, 10) >= REPORTING_RELEASE ||
      is_on_path("ld") || is_on_path("*-linux-gnu-ld")) {
    return MJCL_OK;
  }
  return mjcl_fail(error, MJCL_ERROR_DEVICE, MJCL_LINKER_REMEDY "; PATH is \"%s\"",
                   variable_or("PATH", ""));
}
