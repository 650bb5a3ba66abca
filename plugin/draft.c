#define _XOPEN_SOURCE 700  // NOLINT(bugprone-reserved-identifier): POSIX's own switch, for realpath

#include "draft.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "status.h"

enum { SIBLING_BYTES = PATH_MAX + 64 };

static mjcl_status cannot_write(const char* path, const char* reason, mjcl_error* error) {
  mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot write %s: %s", path, reason);
  return MJCL_ERROR_SYSTEM;
}

mjcl_status mjcl_draft_target(const char* path, char target_out[PATH_MAX], mjcl_error* error) {
  // Renaming over a link or a device would replace the link or the device itself.
  struct stat status;
  if (stat(path, &status) == 0) {
    if (!S_ISREG(status.st_mode)) {
      return cannot_write(path, "it exists and is not a regular file", error);
    }
    return realpath(path, target_out) ? MJCL_OK : cannot_write(path, strerror(errno), error);
  }
  char folder[PATH_MAX] = "";
  const bool names_a_file = *path && path[strlen(path) - 1] != '/';
  if (errno != ENOENT || !names_a_file || (path[0] != '/' && !getcwd(folder, sizeof folder))) {
    return cannot_write(path, strerror(errno), error);
  }
  const int length = snprintf(target_out, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path);
  return length < PATH_MAX ? MJCL_OK : cannot_write(path, strerror(ENAMETOOLONG), error);
}

// Returns a new file in the target's folder, or -1. mkstemp's would be private to the user.
static int create_sibling(const char* target, char name_out[SIBLING_BYTES]) {
  const int folder_length = (int)(strrchr(target, '/') - target);
  for (unsigned attempt = 0;; attempt++) {
    snprintf(name_out, SIBLING_BYTES, "%.*s/.mjcl-%ld-%u.part", folder_length, target,
             (long)getpid(), attempt);
    const int file = open(name_out, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0 || errno != EEXIST) {
      return file;
    }
  }
}

// Returns what went wrong, or NULL. It closes the file either way.
static const char* fill(int descriptor, mjcl_encoder* encode, const void* content) {
  FILE* file = fdopen(descriptor, "wb");
  if (!file) {
    const char* fault = strerror(errno);
    close(descriptor);
    return fault;
  }
  const char* fault = encode(file, content);
  if (ferror(file)) {
    fault = strerror(errno);
  }
  if (fclose(file) != 0 && !fault) {
    fault = strerror(errno);
  }
  return fault;
}

mjcl_status mjcl_draft_write(const char* path, mjcl_encoder* encode, const void* content,
                             mjcl_error* error) {
  char target[PATH_MAX], name[SIBLING_BYTES];
  MJCL_TRY(mjcl_draft_target(path, target, error));
  const int file = create_sibling(target, name);
  if (file < 0) {
    return cannot_write(path, strerror(errno), error);
  }
  const char* fault = fill(file, encode, content);
  if (!fault && rename(name, target) != 0) {
    fault = strerror(errno);
  }
  if (fault) {
    unlink(name);
    return cannot_write(path, fault, error);
  }
  return MJCL_OK;
}

mjcl_status mjcl_draft_check(const char* path, mjcl_error* error) {
  char target[PATH_MAX];
  MJCL_TRY(mjcl_draft_target(path, target, error));
  return access(dirname(target), W_OK | X_OK) == 0 ? MJCL_OK
                                                   : cannot_write(path, strerror(errno), error);
}

mjcl_status mjcl_draft_open(const char* target, int* file_out, mjcl_error* error) {
  char name[SIBLING_BYTES];
  *file_out = create_sibling(target, name);
  return *file_out >= 0 && unlink(name) == 0 ? MJCL_OK
                                             : cannot_write(target, strerror(errno), error);
}

static const char* copy_file(FILE* to, const void* content) {
  const int* from = content;
  char block[1 << 16];
  for (off_t done = 0;;) {
    const ssize_t count = pread(*from, block, sizeof block, done);
    if (count <= 0 || fwrite(block, (size_t)count, 1, to) != 1) {
      return count == 0 ? NULL : strerror(errno);
    }
    done += count;
  }
}

// POSIX cannot give a name back to a file, so it is copied.
mjcl_status mjcl_draft_publish(int file, const char* target, mjcl_error* error) {
  return mjcl_draft_write(target, copy_file, &file, error);
}
