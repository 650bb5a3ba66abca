// Calibration through the core's own interface, which has no model and no joints.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <mjcl/calibrate.h>

#include "support/rig.h"

enum { VIEWS = 3, SIDE = 128, AREA = SIDE * SIDE };

static float body_pos[VIEWS][BODY_COUNT][3];
static float body_quat[VIEWS][BODY_COUNT][4];
static float depth[VIEWS * AREA];
static float coverage[VIEWS * AREA];
static uint8_t masks[VIEWS * AREA];
static const mjcl_batch views = {
    .env_count = VIEWS, .body_pos = **body_pos, .body_quat = **body_quat};
static const mjcl_frames frames = {.depth = depth, .coverage = coverage};
static const vec eye = {1, -0.8, 0.7};

// Three bars that turn together. The scene's camera is then moved by 15 cm.
static void take_pictures(mjcl_projection projection) {
  rig_add_geom(MJCL_SHAPE_BOX, (vec){0.1, 0, 0}, (vec){0.3, 0.05, 0.04});
  rig_add_geom(MJCL_SHAPE_BOX, (vec){0, 0.1, 0.1}, (vec){0.04, 0.3, 0.05});
  rig_add_geom(MJCL_SHAPE_BOX, (vec){0.2, 0.2, 0.1}, (vec){0.05, 0.04, 0.3});
  for (int i = 0; i < 3; i++) {
    rig.geoms[i].body = 1;
    rig.geoms[i].flags = MJCL_GEOM_FOREGROUND;
  }
  for (int view = 0; view < VIEWS; view++) {
    body_quat[view][0][0] = body_quat[view][2][0] = 1;
    body_quat[view][1][0] = cosf((float)view);
    body_quat[view][1][3] = sinf((float)view);
  }
  rig.cameras[0].width_px = rig.cameras[0].height_px = SIDE;
  rig.cameras[0].projection = projection;
  rig_look(eye, all(0));
  rig_set_scene();
  ASSERT_OK(mjcl_render(rig.renderer, &views, &frames, &rig.error));
  for (int i = 0; i < VIEWS * AREA; i++) {
    masks[i] = coverage[i] > 0;
  }
  rig_look((vec){1.1, -0.7, 0.65}, (vec){0, 0.2, 0.1});
  rig_set_scene();
}

START_TEST(a_camera_is_found_and_the_scene_is_left_as_it_was) {
  take_pictures(_i ? MJCL_PROJECTION_FISHEYE : MJCL_PROJECTION_PERSPECTIVE);
  static float given[VIEWS * AREA], before[VIEWS * AREA];
  static uint8_t overlays[3 * VIEWS * AREA];
  memcpy(given, depth, sizeof depth);
  ASSERT_OK(mjcl_render(rig.renderer, &views, &frames, &rig.error));
  memcpy(before, depth, sizeof depth);

  const mjcl_calibrate_desc desc = {
      .masks = _i ? masks : NULL, .depth = given, .start_count = 4, .overlays = overlays};
  mjcl_fit fit;
  ASSERT_OK(mjcl_calibrate(rig.renderer, &views, &desc, &fit, &rig.error));
  ck_assert_msg(fit.converged, "%s", fit.reason);
  ck_assert_double_eq_tol(fit.pos[0], eye.x, 2e-3);
  ck_assert_double_eq_tol(fit.pos[1], eye.y, 2e-3);
  ck_assert_double_eq_tol(fit.pos[2], eye.z, 2e-3);
  ASSERT_OK(mjcl_render(rig.renderer, &views, &frames, &rig.error));
  ck_assert_mem_eq(depth, before, sizeof depth);

  char path[] = "fit-XXXXXX";
  close(mkstemp(path));
  mjcl_fit loaded;
  ASSERT_OK(mjcl_fit_save(&fit, path, &rig.error));
  ASSERT_OK(mjcl_fit_load(path, &loaded, &rig.error));
  unlink(path);
  ck_assert_mem_eq(loaded.covariance, fit.covariance, sizeof fit.covariance);
  ck_assert(loaded.converged && loaded.intrinsics.is_fisheye == _i);
}
END_TEST

START_TEST(a_wrong_description_is_refused) {
  take_pictures(MJCL_PROJECTION_PERSPECTIVE);
  const struct {
    mjcl_calibrate_desc desc;
    const char* words;
  } cases[] = {{{0}, "no pictures"},
               {{.masks = masks, .camera = 1}, "camera is 1"},
               {{.masks = masks, .intrinsics = 16}, "intrinsics is 16"},
               {{.masks = masks, .start_count = 5000}, "5000 starts"},
               {{.masks = masks, .search_m = -1}, "search_m is -1"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    mjcl_fit fit;
    ck_assert_int_eq(mjcl_calibrate(rig.renderer, &views, &cases[i].desc, &fit, &rig.error),
                     MJCL_ERROR_ARGUMENT);
    ck_assert_msg(strstr(rig.error.message, cases[i].words) && !fit.converged, "%s",
                  rig.error.message);
  }
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, a_camera_is_found_and_the_scene_is_left_as_it_was, 0, 2);
  tcase_add_test(tests, a_wrong_description_is_refused);
}
