// Finds, starts and ends the viewer's process.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier): for dladdr, pipe2 and a new session
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "publish/publisher.h"
#include "render/renderer.h"
#include "status.h"

#define PROGRAM "mjcl-viewer"
enum { PATIENCE_MS = 30000, POLL_MS = 10 };

static bool is_program_in(const char* folder, size_t length, const char* below, char* path,
                          size_t capacity) {
  return (size_t)snprintf(path, capacity, "%.*s%s/" PROGRAM, (int)length, folder, below) <
             capacity &&
         access(path, X_OK) == 0;
}

mjcl_status mjcl_viewer_program(char* path_out, size_t capacity, mjcl_error* error) {
  MJCL_REQUIRE(path_out, "path_out is NULL");
  // In an installation or a wheel, in a build folder, and in Debian's lib/ARCHITECTURE.
  static const char* const from_library[] = {"/../bin", "/bin", "/../../bin"};
  Dl_info library;
  const char* slash = dladdr(from_library, &library) ? strrchr(library.dli_fname, '/') : NULL;
  for (size_t i = 0; slash && i < sizeof from_library / sizeof *from_library; i++) {
    if (is_program_in(library.dli_fname, (size_t)(slash - library.dli_fname), from_library[i],
                      path_out, capacity)) {
      return MJCL_OK;
    }
  }
  for (const char* folder = getenv("PATH"); folder && *folder;) {
    const size_t length = strcspn(folder, ":");
    if (folder[0] == '/' && is_program_in(folder, length, "", path_out, capacity)) {
      return MJCL_OK;
    }
    folder += length + (folder[length] == ':');
  }
  return mjcl_fail(
      error, MJCL_ERROR_SYSTEM,
      "this mjcl was built without its viewer. Install GLFW, OpenGL and cairo (on "
      "Debian or Ubuntu: libglfw3-dev libgl-dev libcairo2-dev libspng-dev) and build or install "
      "mjcl again; or write pictures to a file with `mjcl render`");
}

// The viewer shares neither the run's Ctrl-C nor its streams, which would keep a reader waiting.
static int spawn(char* program, char* name, int message_pipe, pid_t* pid_out) {
  posix_spawn_file_actions_t streams;
  posix_spawnattr_t attributes;
  sigset_t no_signals;
  sigemptyset(&no_signals);
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, message_pipe, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&streams, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&streams, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &no_signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK);
  const int code =
      posix_spawn(pid_out, program, &streams, &attributes, (char*[]){program, name, NULL}, environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&streams);
  return code;
}

// A viewer takes a seat once it has a window.
static bool is_seated(const mjcl_publisher* publisher) {
  bool is = false;
  for (int i = 0; i < MJCL_SEAT_COUNT; i++) {
    is |= publisher->header->seats[i].pid == publisher->viewer;
  }
  return is;
}

static mjcl_status await_window(mjcl_publisher* publisher, int message_pipe, mjcl_error* error) {
  char message[1024] = "";
  size_t length = 0;
  const int64_t deadline_ns = mjcl_now_ns() + (int64_t)PATIENCE_MS * 1000000;
  while (!is_seated(publisher)) {
    if (mjcl_now_ns() > deadline_ns) {
      return mjcl_fail(error, MJCL_ERROR_SYSTEM, "the viewer has opened no window in %d s",
                       PATIENCE_MS / 1000);
    }
    if (poll(&(struct pollfd){message_pipe, POLLIN, 0}, 1, POLL_MS) <= 0) {
      continue;
    }
    // What drivers say first makes way for the viewer's own last words.
    length = length + 1 < sizeof message ? length : 0;
    const ssize_t count = read(message_pipe, message + length, sizeof message - 1 - length);
    if (count == 0) {
      message[length - (length > 0 && message[length - 1] == '\n')] = '\0';
      const char* const mark = "mjcl: error: ";
      const char* cause = strstr(message, mark);
      return mjcl_fail(error, MJCL_ERROR_SYSTEM, "the viewer did not start: %s",
                       cause ? cause + strlen(mark) : message);
    }
    length += count > 0 ? (size_t)count : 0;
  }
  return MJCL_OK;
}

mjcl_status mjcl_viewer_launch(mjcl_renderer* renderer, mjcl_error* error) {
  MJCL_TRY(mjcl_publisher_check(renderer, error));
  mjcl_publisher* publisher = renderer->publisher;
  char program[PATH_MAX];
  MJCL_TRY(mjcl_viewer_program(program, sizeof program, error));
  mjcl_publisher_release_viewer(publisher);
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot start the viewer: %s", strerror(errno));
  }
  pid_t pid;
  const int code = spawn(program, publisher->name, ends[1], &pid);
  close(ends[1]);
  publisher->viewer = code == 0 ? pid : 0;
  const mjcl_status status = code == 0 ? await_window(publisher, ends[0], error)
                                       : mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot start %s: %s",
                                                   program, strerror(code));
  close(ends[0]);
  if (status != MJCL_OK) {
    mjcl_viewer_close(renderer);
  }
  return status;
}

bool mjcl_publisher_has_viewer(mjcl_publisher* publisher) {
  if (publisher->viewer && waitpid(publisher->viewer, NULL, WNOHANG) != 0) {
    publisher->viewer = 0;
  }
  return publisher->viewer != 0;
}

static void* reap(void* pid) {
  while (waitpid((pid_t)(intptr_t)pid, NULL, 0) < 0 && errno == EINTR) {
  }
  return NULL;
}

void mjcl_publisher_release_viewer(mjcl_publisher* publisher) {
  pthread_t thread;
  if (mjcl_publisher_has_viewer(publisher) &&
      pthread_create(&thread, NULL, reap, (void*)(intptr_t)publisher->viewer) == 0) {
    pthread_detach(thread);
  }
  publisher->viewer = 0;
}

void mjcl_viewer_close(mjcl_renderer* renderer) {
  if (mjcl_publisher_check(renderer, NULL) == MJCL_OK &&
      mjcl_publisher_has_viewer(renderer->publisher)) {
    kill(renderer->publisher->viewer, SIGTERM);
    mjcl_publisher_release_viewer(renderer->publisher);
  }
}
