#define _XOPEN_SOURCE 700  // NOLINT(bugprone-reserved-identifier): POSIX's own switch, for realpath

#include "video/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIBLING_BYTES = PATH_MAX + 64 };

static mjcl_status cannot_write(const char* path, int code, mjcl_error* error) {
  return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(code));
}

mjcl_status mjcl_draft_target(const char* path, char target_out[PATH_MAX], mjcl_error* error) {
  // Renaming over a link or a device would replace the link or the device itself.
  struct stat status;
  if (stat(path, &status) == 0) {
    if (!S_ISREG(status.st_mode)) {
      return mjcl_fail(error, MJCL_ERROR_SYSTEM,
                       "cannot write %s: it exists and is not a regular file", path);
    }
    return realpath(path, target_out) ? MJCL_OK : cannot_write(path, errno, error);
  }
  char folder[PATH_MAX] = "";
  if (errno != ENOENT || (path[0] != '/' && !getcwd(folder, sizeof folder))) {
    return cannot_write(path, errno, error);
  }
  const int length = snprintf(target_out, PATH_MAX, "%s%s%s", folder, *folder ? "/" : "", path);
  return length < PATH_MAX ? MJCL_OK : cannot_write(path, ENAMETOOLONG, error);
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

mjcl_status mjcl_draft_open(const char* target, int* file_out, mjcl_error* error) {
  char name[SIBLING_BYTES];
  *file_out = create_sibling(target, name);
  return *file_out >= 0 && unlink(name) == 0 ? MJCL_OK : cannot_write(target, errno, error);
}

// Returns an errno, or 0.
static int copy_file(int from, int to) {
  char block[1 << 16];
  for (off_t done = 0;;) {
    const ssize_t available = pread(from, block, sizeof block, done);
    const ssize_t written = available > 0 ? write(to, block, (size_t)available) : available;
    if (written <= 0) {
      return written < 0 ? errno : 0;
    }
    done += written;
  }
}

// POSIX cannot give a name back to a file, so it is copied.
mjcl_status mjcl_draft_publish(int file, const char* target, mjcl_error* error) {
  char name[SIBLING_BYTES];
  const int copy = create_sibling(target, name);
  if (copy < 0) {
    return cannot_write(target, errno, error);
  }
  int code = copy_file(file, copy);
  if (close(copy) != 0 && code == 0) {
    code = errno;
  }
  if (code == 0 && rename(name, target) != 0) {
    code = errno;
  }
  if (code != 0) {
    unlink(name);
    return cannot_write(target, code, error);
  }
  return MJCL_OK;
}
