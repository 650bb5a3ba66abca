// The backward pass through the C API.
#include <string.h>

#include "support/rig.h"

static float by_pixel[2 * PIXEL_COUNT], depth[2 * PIXEL_COUNT];

// A wall that fills the picture, three metres off.
static mjcl_tape* tape_of_wall(void) {
  mjcl_tape* tape;
  ASSERT_OK(mjcl_tape_create(&tape, &rig.error));
  rig_add_floor()->body = 1;
  rig_look(xyz(0, 0, 3), all(0));
  rig_set_scene();
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(
      mjcl_render(rig.renderer, &batch, &(mjcl_frames){.depth = depth, .tape = tape}, &rig.error));
  for (int i = 0; i < 2 * PIXEL_COUNT; i++) {
    by_pixel[i] = 1.0F / PIXEL_COUNT;
  }
  return tape;
}

START_TEST(mean_depth_follows_the_camera_and_the_wall_as_they_were_drawn) {
  mjcl_tape* tape = tape_of_wall();
  // The second render is from the side of a wall that stands up.
  store_rotation(rig.body_quat[1], xyz(0, 1, 0), acos(0));
  rig_look(xyz(2, 0, 0), all(0));
  rig_set_scene();
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(
      mjcl_render(rig.renderer, &batch, &(mjcl_frames){.depth = depth, .tape = tape}, &rig.error));
  ck_assert_uint_eq(mjcl_tape_env_count(tape), 2);

  mjcl_camera_gradient cameras[2];
  mjcl_geom_gradient geoms[2];
  float body_pos[2][BODY_COUNT][3];
  const mjcl_gradients gradients = {.cameras = cameras, .geoms = geoms, .body_pos = body_pos[0][0]};
  ASSERT_OK(mjcl_backward(rig.renderer, tape, &(mjcl_pixel_gradients){.depth = by_pixel},
                          &gradients, &rig.error));
  const vec away[2] = {xyz(0, 0, 1), xyz(1, 0, 0)};
  for (int env = 0; env < 2; env++) {
    ck_assert_double_lt(length(sub(load(cameras[env].pos), away[env])), 1e-4);
    ck_assert_double_lt(length(add(load(body_pos[env][1]), away[env])), 1e-4);
    ck_assert_double_lt(length(sub(load(geoms[env].pos), xyz(0, 0, -1))), 1e-4);
    ck_assert_float_eq_tol(cameras[env].fovy_rad, 0, 1e-4F);
  }
  mjcl_tape_clear(tape);
  ck_assert_uint_eq(mjcl_tape_env_count(tape), 0);
  mjcl_tape_destroy(tape);
}
END_TEST

static void assert_refused(mjcl_status status, const char* words) {
  ck_assert_int_eq(status, MJCL_ERROR_ARGUMENT);
  ck_assert_msg(strstr(rig.error.message, words), "%s", rig.error.message);
}

START_TEST(bad_requests_are_refused) {
  mjcl_tape* tape = tape_of_wall();
  const mjcl_pixel_gradients pixels = {.depth = by_pixel};
  const mjcl_asset_gradient unknown = {.id = 7, .values = depth};
#define BACKWARD(pixels, ...) \
  mjcl_backward(rig.renderer, tape, pixels, &(mjcl_gradients){__VA_ARGS__}, &rig.error)
  assert_refused(BACKWARD(&(mjcl_pixel_gradients){0}, 0), "at least one");
  assert_refused(BACKWARD(&pixels, .meshes = &unknown, .mesh_count = 1), "rigid mesh");
  assert_refused(BACKWARD(&pixels, .textures = &unknown, .texture_count = 1), "id 7");
  assert_refused(BACKWARD(&pixels, .texture_count = 1), "is NULL");
#undef BACKWARD
  rig_add_floor();
  rig_set_scene();
  const mjcl_batch batch = rig_batch();
  assert_refused(
      mjcl_render(rig.renderer, &batch, &(mjcl_frames){.depth = depth, .tape = tape}, &rig.error),
      "other sizes");
  mjcl_tape_destroy(tape);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, mean_depth_follows_the_camera_and_the_wall_as_they_were_drawn);
  tcase_add_test(tests, bad_requests_are_refused);
}
