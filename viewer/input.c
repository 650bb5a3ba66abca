// From GLFW's events to the viewer's actions.
#include <ctype.h>

#include "window.h"

#define ZOOM_PER_NOTCH 0.02

// Letters come as characters, so they are the same on every keyboard layout.
static void on_character(GLFWwindow* window, unsigned int character) {
  static const action actions[128] = {['m'] = ACTION_NEXT_MODE,   ['['] = ACTION_PREVIOUS_CAMERA,
                                      [']'] = ACTION_NEXT_CAMERA, ['f'] = ACTION_FREE_CAMERA,
                                      ['t'] = ACTION_FOLLOW,      ['s'] = ACTION_SHADOWS,
                                      ['o'] = ACTION_OVERLAYS,    ['+'] = ACTION_LARGER,
                                      ['='] = ACTION_LARGER,      ['-'] = ACTION_SMALLER,
                                      [' '] = ACTION_PAUSE,       ['.'] = ACTION_STEP,
                                      ['u'] = ACTION_FULL_SPEED,  ['p'] = ACTION_SCREENSHOT,
                                      ['v'] = ACTION_RECORD,      ['h'] = ACTION_HELP,
                                      ['?'] = ACTION_HELP,        ['q'] = ACTION_QUIT};
  if (character < 128) {
    viewer_act(glfwGetWindowUserPointer(window), character - '0' < GROUP_COUNT
                                                     ? ACTION_GROUP + character - '0'
                                                     : actions[tolower((int)character)]);
  }
}

static void on_key(GLFWwindow* window, int key, int code, int state, int modifiers) {
  static const action actions[GLFW_KEY_LAST + 1] = {
      [GLFW_KEY_LEFT] = ACTION_PREVIOUS,    [GLFW_KEY_RIGHT] = ACTION_NEXT,
      [GLFW_KEY_PAGE_UP] = ACTION_PREVIOUS, [GLFW_KEY_PAGE_DOWN] = ACTION_NEXT,
      [GLFW_KEY_HOME] = ACTION_FIRST,       [GLFW_KEY_END] = ACTION_LAST,
      [GLFW_KEY_ENTER] = ACTION_OPEN,       [GLFW_KEY_ESCAPE] = ACTION_BACK,
      [GLFW_KEY_BACKSPACE] = ACTION_RESET,  [GLFW_KEY_F1] = ACTION_HELP};
  (void)code;
  (void)modifiers;
  if (state != GLFW_RELEASE && key >= 0 && key <= GLFW_KEY_LAST && actions[key] != ACTION_NONE) {
    viewer_act(glfwGetWindowUserPointer(window), actions[key]);
  }
}

static bool is_held(GLFWwindow* window, int mouse_button) {
  return glfwGetMouseButton(window, mouse_button) == GLFW_PRESS;
}

static void on_pointer(GLFWwindow* window, double x, double y) {
  viewer* v = glfwGetWindowUserPointer(window);
  canvas* c = &v->canvas;
  int width, width_px;
  glfwGetWindowSize(window, &width, NULL);
  glfwGetFramebufferSize(window, &width_px, NULL);
  const double points = width > 0 ? (double)width_px / width / c->scale : 1;
  if (v->is_dragging) {
    const bool has_shift = glfwGetKey(window, GLFW_KEY_LEFT_SHIFT) == GLFW_PRESS ||
                           glfwGetKey(window, GLFW_KEY_RIGHT_SHIFT) == GLFW_PRESS;
    const orbit_move move = is_held(window, GLFW_MOUSE_BUTTON_RIGHT)
                                ? (has_shift ? ORBIT_SLIDE : ORBIT_PAN)
                            : is_held(window, GLFW_MOUSE_BUTTON_LEFT) ? ORBIT_TURN
                                                                      : ORBIT_ZOOM;
    viewer_drag(v, move, points * x - c->pointer_x, points * y - c->pointer_y);
  } else {
    v->must_draw = true;
  }
  c->pointer_x = points * x;
  c->pointer_y = points * y;
}

static void on_enter(GLFWwindow* window, int has_entered) {
  viewer* v = glfwGetWindowUserPointer(window);
  if (!has_entered && !v->is_dragging) {
    on_pointer(window, -1, -1);
  }
}

static void on_button(GLFWwindow* window, int mouse_button, int state, int modifiers) {
  viewer* v = glfwGetWindowUserPointer(window);
  (void)modifiers;
  v->is_dragging = state == GLFW_PRESS && v->view.is_open && !v->shows_help &&
                   box_holds(viewer_area(v), v->canvas.pointer_x, v->canvas.pointer_y);
  if (state == GLFW_PRESS && mouse_button == GLFW_MOUSE_BUTTON_LEFT) {
    viewer_click(v);
  }
  v->must_draw = true;
}

static void on_wheel(GLFWwindow* window, double right, double up) {
  viewer* v = glfwGetWindowUserPointer(window);
  (void)right;
  if (v->view.is_open) {
    viewer_drag(v, ORBIT_ZOOM, 0, -ZOOM_PER_NOTCH * up * viewer_area(v).height);
    return;
  }
  // A touchpad sends parts of a notch.
  v->notches += up;
  if (v->notches >= 1 || v->notches <= -1) {
    viewer_act(v, v->notches > 0 ? ACTION_PREVIOUS : ACTION_NEXT);
    v->notches = 0;
  }
}

static void on_refresh(GLFWwindow* window) {
  ((viewer*)glfwGetWindowUserPointer(window))->must_draw = true;
}

static void on_resize(GLFWwindow* window, int width_px, int height_px) {
  (void)width_px;
  (void)height_px;
  on_refresh(window);
}

void input_listen(GLFWwindow* window) {
  glfwSetCharCallback(window, on_character);
  glfwSetKeyCallback(window, on_key);
  glfwSetCursorPosCallback(window, on_pointer);
  glfwSetCursorEnterCallback(window, on_enter);
  glfwSetMouseButtonCallback(window, on_button);
  glfwSetScrollCallback(window, on_wheel);
  glfwSetWindowRefreshCallback(window, on_refresh);
  glfwSetFramebufferSizeCallback(window, on_resize);
}
