// What the manual's C snippets take for granted. test_snippets.py puts each into main.
#ifndef MJCL_TESTS_SURROUNDINGS_H_
#define MJCL_TESTS_SURROUNDINGS_H_

#include <mjcl/mujoco.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 2, CAMERAS = 2, PIXELS = 84 * 84, NGEOM = 5 };

mjModel* model;
mjData* datas[COUNT];
mjvScene scene;
mjcl_mujoco* adapter;
mjcl_renderer* core;
mjcl_error error;
double qpos[COUNT];
mjcl_mujoco_states states = {.env_count = COUNT, .qpos = qpos};
const uint32_t count = COUNT, view_count = COUNT, geom_id = 4, box_id = 1, material_id = 0;
const uint32_t w = 8, h = 4;
float map[8 * 4 * 3], by_cam_pos[COUNT * CAMERAS * 3];
float depth[COUNT * CAMERAS * PIXELS], by_depth[COUNT * CAMERAS * PIXELS];
uint8_t masks[COUNT * PIXELS], rgb[640 * 480 * 3];

static void surround(void) {
  model = mj_loadXML("robot.xml", NULL, NULL, 0);
  for (int i = 0; i < COUNT; i++) {
    datas[i] = mj_makeData(model);
    mj_forward(model, datas[i]);
  }
  for (int i = 0; i < COUNT * PIXELS; i++) {
    masks[i] = i % PIXELS < PIXELS / 2;
  }
  mjvOption option;
  mjvCamera camera;
  mjv_defaultOption(&option);
  mjv_defaultFreeCamera(model, &camera);
  mjv_makeScene(model, &scene, 100);
  mjv_updateScene(model, datas[0], &option, NULL, &camera, mjCAT_ALL, &scene);
  if (mjcl_mujoco_create(model, NULL, &adapter, &error) == MJCL_OK) {
    core = mjcl_mujoco_core(adapter);
  }
}

#endif  // MJCL_TESTS_SURROUNDINGS_H_
