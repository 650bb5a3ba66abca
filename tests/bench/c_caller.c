// Renders plain frames as a C program would. Python loads it, so that the two can take turns.
#include <stdio.h>

#include <mjcl/mujoco.h>

// NULL on failure.
mjcl_mujoco* caller_create(const mjModel* model, int32_t camera_id, uint32_t width_px,
                           uint32_t height_px, const char* device) {
  const mjcl_mujoco_camera camera = {.id = camera_id};
  const mjcl_mujoco_desc desc = {.width_px = width_px,
                                 .height_px = height_px,
                                 .cameras = &camera,
                                 .camera_count = 1,
                                 .samples = 1,
                                 .disable_reflections = true,
                                 .device = {.name = device}};
  mjcl_mujoco* renderer;
  mjcl_error error;
  if (mjcl_mujoco_create(model, &desc, &renderer, &error) != MJCL_OK) {
    fprintf(stderr, "%s\n", error.message);
  }
  return renderer;
}

bool caller_render(mjcl_mujoco* renderer, uint32_t env_count, const float* xpos, const float* xquat,
                   void* rgb) {
  const mjcl_mujoco_states states = {.env_count = env_count, .xpos = xpos, .xquat = xquat};
  const mjcl_frames frames = {.rgb = rgb};
  mjcl_error error;
  if (mjcl_mujoco_render_states(renderer, &states, &frames, &error) != MJCL_OK) {
    fprintf(stderr, "%s\n", error.message);
    return false;
  }
  return true;
}

void caller_destroy(mjcl_mujoco* renderer) { mjcl_mujoco_destroy(renderer); }
