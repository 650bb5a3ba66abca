// The GLFW window: its events become the viewer's actions, and it shows the viewer's canvas.
#ifndef MJCL_VIEWER_WINDOW_H_
#define MJCL_VIEWER_WINDOW_H_

#include <GLFW/glfw3.h>

#include "viewer.h"

// NULL on failure. Call glfwTerminate afterwards in either case.
GLFWwindow* window_open(viewer* v, mjcl_error* error);

// Gives the canvas the window's size. False if there is no memory.
bool window_fit_canvas(GLFWwindow* window, canvas* c);
void window_present(GLFWwindow* window, const canvas* c);

// input.c
void input_listen(GLFWwindow* window);

#endif  // MJCL_VIEWER_WINDOW_H_
