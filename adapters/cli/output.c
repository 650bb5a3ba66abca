#include "output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report.h"

static bool cannot_write(const char* path, const char* reason) {
  return report_error("cannot write %s: %s", path, reason);
}

// Where the file will be renamed to. Renaming over a link or a device would replace the link or
// the device itself.
static bool find_target(const char* path, char target[PATH_MAX]) {
  struct stat status;
  if (stat(path, &status) == 0) {
    if (!S_ISREG(status.st_mode)) {
      return cannot_write(path, "it exists and is not a regular file");
    }
    return realpath(path, target) || cannot_write(path, strerror(errno));
  }
  if (errno != ENOENT || path[strlen(path) - 1] == '/') {
    return cannot_write(path, strerror(errno));
  }
  // stat has refused a path that is too long.
  snprintf(target, PATH_MAX, "%s", path);
  return true;
}

bool output_check_path(const char* path) {
  char target[PATH_MAX];
  return find_target(path, target) &&
         (access(dirname(target), W_OK | X_OK) == 0 || cannot_write(path, strerror(errno)));
}

bool output_write(const char* path, cli_encoder* encode, const void* content) {
  char target[PATH_MAX];
  if (!find_target(path, target)) {
    return false;
  }
  char partial[PATH_MAX + 32];
  snprintf(partial, sizeof partial, "%s.%ld.part", target, (long)getpid());
  FILE* file = fopen(partial, "wbx");
  if (!file) {
    return cannot_write(path, strerror(errno));
  }

  const char* fault = encode(file, content);
  if (ferror(file)) {
    fault = strerror(errno);
  }
  if (fclose(file) != 0 && !fault) {
    fault = strerror(errno);
  }
  if (!fault && rename(partial, target) != 0) {
    fault = strerror(errno);
  }
  if (fault) {
    remove(partial);
    return cannot_write(path, fault);
  }
  return true;
}
