#include "window.h"

#include <math.h>

enum { WIDTH = 1280, HEIGHT = 720, LEAST_WIDTH = 480, LEAST_HEIGHT = 320 };

static GLFWwindow* refuse(const viewer* v, mjcl_error* error) {
  const char* cause = NULL;
  glfwGetError(&cause);
  // A run that takes commands exists for its window, and ends with it.
  const bool goes_on = !mjcl_watch_takes_commands(v->watch);
  mjcl_fail(error, MJCL_ERROR_SYSTEM,
            "no window can open here (%s). Run `mjcl view %s%s` on this machine under a display "
            "(ssh -X, VNC or xpra)%s; or write pictures or a video to a file, with `mjcl render` "
            "or a recorder",
            cause ? cause : "GLFW gives no reason", goes_on ? "--attach " : "MODEL",
            goes_on ? v->run_name : "", goes_on ? " while the run lasts" : "");
  return NULL;
}

GLFWwindow* window_open(viewer* v, mjcl_error* error) {
  if (!glfwInit()) {
    return refuse(v, error);
  }
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  GLFWwindow* window = glfwCreateWindow(WIDTH, HEIGHT, "mjcl", NULL, NULL);
  if (!window) {
    return refuse(v, error);
  }
  glfwSetWindowSizeLimits(window, LEAST_WIDTH, LEAST_HEIGHT, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSetWindowUserPointer(window, v);
  glfwMakeContextCurrent(window);
  glfwSwapInterval(1);
  input_listen(window);
  return window;
}

bool window_fit_canvas(GLFWwindow* window, canvas* c) {
  int width_px, height_px;
  float content_scale;
  glfwGetFramebufferSize(window, &width_px, &height_px);
  glfwGetWindowContentScale(window, &content_scale, NULL);
  // A whole factor keeps each pixel of an observation square.
  const int scale = (int)fmaxf(roundf(content_scale), 1);
  width_px = width_px > scale ? width_px : scale;
  height_px = height_px > scale ? height_px : scale;
  const bool fits = c->surface && scale == c->scale &&
                    width_px == cairo_image_surface_get_width(c->surface) &&
                    height_px == cairo_image_surface_get_height(c->surface);
  return fits || canvas_resize(c, width_px, height_px, scale);
}

void window_present(GLFWwindow* window, const canvas* c) {
  const int width_px = cairo_image_surface_get_width(c->surface);
  const int height_px = cairo_image_surface_get_height(c->surface);
  cairo_surface_flush(c->surface);
  glViewport(0, 0, width_px, height_px);
  glRasterPos2f(-1, 1);
  glPixelZoom(1, -1);
  glDrawPixels(width_px, height_px, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
               cairo_image_surface_get_data(c->surface));
  glfwSwapBuffers(window);
}
