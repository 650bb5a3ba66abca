// Environments with their own bodies, geoms, lights and cameras.
#include <string.h>

#include "support/frames.h"
#include "support/showcase.h"

enum { SIDE_PX = 37, ROW_COUNT = 4, GEOM_COUNT = 8, LIGHT_COUNT = 4, CAMERA_COUNT = 3 };

static float body_pos[ROW_COUNT][BODY_COUNT * 3];
static float body_quat[ROW_COUNT][BODY_COUNT * 4];
static mjcl_body bodies[ROW_COUNT][BODY_COUNT];
static mjcl_geom geoms[ROW_COUNT][GEOM_COUNT];
static mjcl_light lights[ROW_COUNT][LIGHT_COUNT];
static mjcl_camera cameras[ROW_COUNT][CAMERA_COUNT];

// All have the same poses, and each row differs from the others in one table. So a packet that was
// copied from another environment would show.
static mjcl_batch make_population(void) {
  showcase_build(SIDE_PX);
  ck_assert(rig.scene.geom_count == GEOM_COUNT && rig.scene.light_count == LIGHT_COUNT);
  rig.cameras[0].distortion[0] = 0;
  rig.cameras[2].mount.mode = MJCL_MOUNT_TARGET_COM;
  for (size_t row = 0; row < ROW_COUNT; row++) {
    showcase_pose(0, body_pos[row], body_quat[row]);
    bodies[row][2] = (mjcl_body){.mass_kg = 1};
    memcpy(geoms[row], rig.geoms, sizeof geoms[row]);
    memcpy(lights[row], rig.lights, sizeof lights[row]);
    memcpy(cameras[row], rig.cameras, sizeof cameras[row]);
  }
  bodies[0][2].center_of_mass[0] = 1;
  geoms[1][2].shape = MJCL_SHAPE_NONE;
  geoms[1][4].material.rgba[0] = 0;
  lights[2][1].direction[0] = -1;
  cameras[3][0].fovy_rad = 0.7F;
  cameras[3][2].distortion[0] = 0.3F;
  rig_set_scene();
  return (mjcl_batch){.env_count = ROW_COUNT,
                      .body_pos = (float*)body_pos,
                      .body_quat = (float*)body_quat,
                      .bodies = (mjcl_body*)bodies,
                      .geoms = (mjcl_geom*)geoms,
                      .lights = (mjcl_light*)lights,
                      .cameras = (mjcl_camera*)cameras};
}

static mjcl_frames render(mjcl_batch batch) {
  const mjcl_frames frames = frames_create(rig.renderer, batch.env_count);
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
  return frames;
}

static void assert_shows_row(const mjcl_frames* frames, size_t env, size_t row) {
  mjcl_scene scene = rig.scene;
  scene.bodies = bodies[row];
  scene.geoms = geoms[row];
  scene.lights = lights[row];
  scene.cameras = cameras[row];
  ASSERT_OK(mjcl_renderer_set_scene(rig.renderer, &scene, &rig.error));
  mjcl_frames alone = render(rig_batch());
  ck_assert(frames_equal(rig.renderer, frames, env, &alone, 0));
  frames_destroy(&alone);
  rig_set_scene();
}

START_TEST(each_environment_is_as_a_scene_made_of_its_rows) {
  mjcl_frames frames = render(make_population());
  for (size_t row = 0; row < ROW_COUNT; row++) {
    ck_assert(!frames_equal(rig.renderer, &frames, row, &frames, (row + 1) % ROW_COUNT));
    assert_shows_row(&frames, row, row);
  }
  frames_destroy(&frames);
}
END_TEST

START_TEST(only_rows_that_are_drawn_and_have_changed_are_sent) {
  mjcl_batch batch = make_population();
  batch.env_count = 2;
  batch.row_count = ROW_COUNT;
  batch.rows = (const uint32_t[]){3, 1};
  geoms[0][0].shape = MJCL_SHAPE_COUNT;
  mjcl_frames frames = render(batch);
  const size_t sent = mjcl_renderer_sent_rows(rig.renderer);
  ck_assert_uint_eq(sent, 8);  // two of each table

  lights[1][3].diffuse[0] = 1;
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
  ck_assert_uint_eq(mjcl_renderer_sent_rows(rig.renderer), sent + 1);
  assert_shows_row(&frames, 0, 3);
  assert_shows_row(&frames, 1, 1);
  frames_destroy(&frames);
}
END_TEST

START_TEST(bad_row_is_named_and_renders_once_it_is_mended) {
  const mjcl_batch good = make_population();
  const uint32_t rows[] = {0, 1, ROW_COUNT, 3};
  mjcl_batch batch = good;
  if (_i == 0) {
    geoms[2][1].body = BODY_COUNT;
  } else if (_i == 1) {
    lights[2][1].diffuse[0] = NAN;
  } else if (_i == 2) {
    cameras[2][1].width_px++;
  } else {
    batch.rows = rows;
  }
  mjcl_frames frames = frames_create(rig.renderer, ROW_COUNT);
  ck_assert_int_eq(mjcl_render(rig.renderer, &batch, &frames, &rig.error), MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "environment 2"));

  geoms[2][1] = rig.geoms[1];
  lights[2][1] = rig.lights[1];
  cameras[2][1] = rig.cameras[1];
  ASSERT_OK(mjcl_render(rig.renderer, &good, &frames, &rig.error));
  assert_shows_row(&frames, 2, 2);
  frames_destroy(&frames);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, each_environment_is_as_a_scene_made_of_its_rows);
  tcase_add_test(tests, only_rows_that_are_drawn_and_have_changed_are_sent);
  tcase_add_loop_test(tests, bad_row_is_named_and_renders_once_it_is_mended, 0, 4);
}
