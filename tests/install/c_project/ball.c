// Looks at a ball of radius 0.5 m from 3 m away.
#include <stdio.h>

#include <mjcl/mjcl.h>

int main(void) {
  const mjcl_geom ball = {
      .shape = MJCL_SHAPE_SPHERE, .size = {0.5f}, .material.rgba = {1, 0, 0, 1}};
  const mjcl_camera camera = {.mount.pos = {0, 0, 3}, .width_px = 1, .height_px = 1};
  const mjcl_scene scene = {
      .body_count = 1, .geom_count = 1, .geoms = &ball, .camera_count = 1, .cameras = &camera};
  const float pos[3] = {0, 0, 0}, quat[4] = {1, 0, 0, 0};
  const mjcl_batch batch = {.env_count = 1, .body_pos = pos, .body_quat = quat};
  float depth_m = 0;

  mjcl_renderer* renderer;
  mjcl_error error;
  const bool failed = mjcl_renderer_create(NULL, &renderer, &error) ||
                      mjcl_renderer_set_scene(renderer, &scene, &error) ||
                      mjcl_render(renderer, &batch, &(mjcl_frames){.depth = &depth_m}, &error);
  if (failed) {
    puts(error.message);
  } else {
    printf("mjcl %s: the ball is %.2f m away\n", mjcl_version(), depth_m);
  }
  mjcl_renderer_destroy(renderer);
  return failed;
}
