// Steps 64 environments of a model, and renders colour and depth for all of them in one call.
//
//   render_batch examples/pendulum.xml
#include <stdio.h>
#include <stdlib.h>

#include <mjcl/mujoco.h>

enum { ENVS = 64, STEPS = 20, WIDTH = 96, HEIGHT = 64 };

static uint8_t rgb[ENVS][HEIGHT][WIDTH][3];
static float depth_m[ENVS][HEIGHT][WIDTH];

int main(int argc, char** argv) {
  char message[1024] = "usage: render_batch MODEL.xml";
  mjModel* model = argc == 2 ? mj_loadXML(argv[1], NULL, message, sizeof message) : NULL;
  if (!model) {
    fprintf(stderr, "%s\n", message);
    return EXIT_FAILURE;
  }
  mjData* datas[ENVS];
  for (int env = 0; env < ENVS; env++) {
    datas[env] = mj_makeData(model);
    mju_fill(datas[env]->ctrl, 2.0 * env / ENVS - 1, (int)model->nu);
  }

  const mjcl_mujoco_camera camera = {.id = -1};  // the free camera; or {.name = "front"}
  const mjcl_mujoco_desc desc = {
      .width_px = WIDTH, .height_px = HEIGHT, .cameras = &camera, .camera_count = 1};
  const mjcl_frames frames = {.rgb = (uint8_t*)rgb, .depth = (float*)depth_m};
  mjcl_mujoco* renderer;
  mjcl_error error;
  mjcl_status status = mjcl_mujoco_create(model, &desc, &renderer, &error);

  for (int step = 0; step < STEPS && status == MJCL_OK; step++) {
    for (int env = 0; env < ENVS; env++) {
      mj_step(model, datas[env]);
    }
    status = mjcl_mujoco_render(renderer, model, datas, ENVS, &frames, &error);
  }

  if (status == MJCL_OK) {
    const uint8_t* pixel = rgb[0][HEIGHT / 2][WIDTH / 2];
    printf("the first frame's centre has colour %d %d %d and is %.2f m away\n", pixel[0], pixel[1],
           pixel[2], depth_m[0][HEIGHT / 2][WIDTH / 2]);
  } else {
    fprintf(stderr, "%s\n", error.message);
  }

  mjcl_mujoco_destroy(renderer);
  for (int env = 0; env < ENVS; env++) {
    mj_deleteData(datas[env]);
  }
  mj_deleteModel(model);
  return status == MJCL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
