// mjcl-viewer NAME [DEVICE]: the window on a run that publishes. `mjcl view` and
// mjcl_viewer_launch start it.
#include <stdio.h>
#include <stdlib.h>

#include "loop.h"

enum { EXIT_USAGE = 2 };

static volatile sig_atomic_t must_stop;

static void on_signal(int number) {
  (void)number;
  must_stop = true;
}

static mjcl_status show(viewer* v, GLFWwindow* window, const char* device, mjcl_error* error) {
  painter* p = painter_start(v->watch, device, glfwPostEmptyEvent);
  if (!p) {
    return mjcl_fail(error, MJCL_ERROR_MEMORY, "cannot start a thread");
  }
  const mjcl_status status = loop_run(v, window, p, &must_stop, error);
  // What is left may take seconds.
  glfwHideWindow(window);
  const mjcl_status finished = recording_finish(&v->recording, status == MJCL_OK ? error : NULL);
  painter_stop(p);
  return status == MJCL_OK ? finished : status;
}

int main(int argc, char** argv) {
  if (argc < 2 || argc > 3) {
    (void)fputs("Usage: mjcl-viewer NAME [DEVICE], which is what `mjcl view --attach NAME` runs\n",
                stderr);
    return EXIT_USAGE;
  }
  // These end a recording properly. A run that launched the viewer has stopped reading its errors.
  const struct sigaction stop = {.sa_handler = on_signal};
  sigaction(SIGINT, &stop, NULL);
  sigaction(SIGTERM, &stop, NULL);
  sigaction(SIGHUP, &stop, NULL);
  sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);

  viewer v = {.run_name = argv[1],
              .view.followed_body = NO_BODY,
              .zoom = ZOOM_AUTO,
              .canvas = {.scale = 1, .pointer_x = -1, .pointer_y = -1},
              .must_draw = true};
  mjcl_error error;
  mjcl_status status = mjcl_watch_open(v.run_name, &v.watch, &error);
  if (status == MJCL_OK) {
    GLFWwindow* window = window_open(&v, &error);
    status = window ? show(&v, window, argv[2], &error) : MJCL_ERROR_SYSTEM;
    glfwTerminate();
  }
  canvas_free(&v.canvas);
  mjcl_watch_close(v.watch);
  if (status != MJCL_OK) {
    (void)fprintf(stderr, "mjcl: error: %s\n", error.message);
  }
  return status == MJCL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
