#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for O_TMPFILE and F_OFD_SETLK
#include "publish/registry.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "status.h"

#define FOLDER "/dev/shm"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

typedef struct {
  char text[MJCL_RUN_NAME_BYTES + 48];
} run_path;

static run_path path_of(const char* name) {
  run_path path;
  (void)snprintf(path.text, sizeof path.text, FOLDER "/mjcl-%u-%.*s", getuid(), MJCL_RUN_NAME_BYTES,
                 name);
  return path;
}

static mjcl_status check_name(const char* name, mjcl_error* error) {
  MJCL_REQUIRE(name, "the run's name is NULL");
  const size_t length = strspn(name, NAME_LETTERS);
  MJCL_REQUIRE(length > 0 && length < MJCL_RUN_NAME_BYTES && !name[length],
               "the run's name is \"%s\"; it must be 1 to %d letters, digits, '-', '_' and '.'",
               name, MJCL_RUN_NAME_BYTES - 1);
  return MJCL_OK;
}

// Anyone can put something under such a name. Returns -1 for all but a private file of this user.
static int open_own(const char* name) {
  const int file = open(path_of(name).text, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat status;
  if (file >= 0 && (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) ||
                    status.st_uid != geteuid() || (status.st_mode & (S_IRWXG | S_IRWXO)))) {
    close(file);
    return -1;
  }
  return file;
}

static uint64_t own_pid_namespace(void) {
  struct stat status;
  return stat("/proc/self/ns/pid", &status) == 0 ? status.st_ino : 0;
}

bool mjcl_registry_is_alive(int file) {
  struct flock lock = {.l_type = F_WRLCK};
  if (fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK) {
    return false;
  }
  // The forked workers of a killed run still hold its lock.
  mjcl_shared_owner owner;
  return pread(file, &owner, sizeof owner, 0) != sizeof owner ||
         owner.pid_namespace != own_pid_namespace() || kill((pid_t)owner.pid, 0) == 0 ||
         errno != ESRCH;
}

void mjcl_registry_remove(int file, const char* name) {
  // Of two that remove one file, the second must not take the next run's in its place.
  const bool is_locked = flock(file, LOCK_EX) == 0;
  struct stat own, named;
  const run_path path = path_of(name);
  if (fstat(file, &own) == 0 && lstat(path.text, &named) == 0 && own.st_ino == named.st_ino) {
    unlink(path.text);
  }
  if (is_locked) {
    flock(file, LOCK_UN);
  }
}

// Removes the files of dead runs, and lists the names of the others.
static void sweep(char* names, size_t capacity) {
  names[0] = '\0';
  const run_path start = path_of("");
  const char* prefix = start.text + sizeof FOLDER;
  DIR* folder = opendir(FOLDER);
  if (!folder) {
    return;
  }
  for (const struct dirent* entry; (entry = readdir(folder));) {
    if (strncmp(entry->d_name, prefix, strlen(prefix)) != 0) {
      continue;
    }
    const char* name = entry->d_name + strlen(prefix);
    const int file = open_own(name);
    if (file < 0) {
      continue;
    }
    if (mjcl_registry_is_alive(file)) {
      const size_t used = strlen(names);
      (void)snprintf(names + used, capacity - used, "%s%s", used ? ", " : "", name);
    } else {
      mjcl_registry_remove(file, name);
    }
    close(file);
  }
  closedir(folder);
}

mjcl_status mjcl_registry_create(int* file_out, mjcl_shared_owner* owner_out, mjcl_error* error) {
  char names[1];
  sweep(names, sizeof names);
  *owner_out = (mjcl_shared_owner){mjcl_shared_build(), getpid(), own_pid_namespace()};
  *file_out = open(FOLDER, O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR);
  if (*file_out < 0 || fcntl(*file_out, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot make a file in " FOLDER ": %s",
                     strerror(errno));
  }
  return MJCL_OK;
}

mjcl_status mjcl_registry_enter(int file, const char* name, mjcl_error* error) {
  MJCL_TRY(check_name(name, error));
  char unnamed[32];
  (void)snprintf(unnamed, sizeof unnamed, "/proc/self/fd/%d", file);
  if (linkat(AT_FDCWD, unnamed, AT_FDCWD, path_of(name).text, AT_SYMLINK_FOLLOW) == 0) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(errno != EEXIST, "another run publishes as \"%s\"; choose another name", name);
  return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot make %s: %s", path_of(name).text,
                   strerror(errno));
}

mjcl_status mjcl_registry_open(const char* name, int* file_out, mjcl_error* error) {
  MJCL_TRY(check_name(name, error));
  char names[1024];
  sweep(names, sizeof names);
  *file_out = open_own(name);
  MJCL_REQUIRE(*file_out >= 0, "no run of this user publishes as \"%s\"; %s%s", name,
               *names ? "those that do are " : "none publishes at all", names);
  return MJCL_OK;
}
