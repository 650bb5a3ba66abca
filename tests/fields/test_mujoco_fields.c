// Sets fields and models through <mjcl/mujoco.h>. Python's tests go through every field.
#include <check.h>

#include <mjcl/mujoco.h>

#include "run_tests.h"

enum { SIDE_PX = 33, PIXEL_COUNT = SIDE_PX * SIDE_PX, ENV_COUNT = 3 };

#define ASSERT_OK(call) ck_assert_msg((call) == MJCL_OK, "%s", error.message)

// The top of the ball is 2.5 m below the camera, at the height of its joint.
static const char xml[] =
    "<mujoco><worldbody><camera pos='0 0 3'/>"
    "<body><joint type='slide' axis='0 0 1'/><geom size='0.5'/></body></worldbody></mujoco>";
static const double qpos[ENV_COUNT] = {0, 0, 0.25};

static mjModel* model;
static mjcl_mujoco* renderer;
static mjcl_error error;

static void start(void) {
  mjSpec* spec = mj_parseXMLString(xml, NULL, NULL, 0);
  model = mj_compile(spec, NULL);
  mj_deleteSpec(spec);
  const mjcl_mujoco_desc desc = {.width_px = SIDE_PX, .height_px = SIDE_PX};
  ASSERT_OK(mjcl_mujoco_create(model, &desc, &renderer, &error));
}

static void stop(void) {
  mjcl_mujoco_destroy(renderer);
  mj_deleteModel(model);
}

static void assert_depths(const float expected_m[ENV_COUNT]) {
  static float depth[ENV_COUNT][PIXEL_COUNT];
  const mjcl_mujoco_states states = {.env_count = ENV_COUNT, .qpos = qpos};
  ASSERT_OK(
      mjcl_mujoco_render_states(renderer, &states, &(mjcl_frames){.depth = depth[0]}, &error));
  for (int env = 0; env < ENV_COUNT; env++) {
    ck_assert_float_eq_tol(depth[env][PIXEL_COUNT / 2], expected_m[env], 1e-5F);
  }
}

START_TEST(fields_are_set_and_reset_for_the_selected_environments) {
  const float sizes[2][3] = {{1}, {0.125F}};
  const double positions[2][2][3] = {{{0}, {0, 0, -1}}};
  const mjcl_array fields[] = {{"geom_size", sizes, 6, sizeof(float), true},
                               {"body_pos", positions, 12, sizeof(double), true}};
  const mjcl_envs envs = {ENV_COUNT, (const int64_t[]){2, 0}, 2};
  ASSERT_OK(mjcl_mujoco_set_fields(renderer, &envs, fields, 2, &error));
  assert_depths((const float[]){2.875F, 2.5F, 2.75F});

  ASSERT_OK(mjcl_mujoco_set_fields(renderer, &envs, &(mjcl_array){.name = "body_pos"}, 1, &error));
  assert_depths((const float[]){2.875F, 2.5F, 1.75F});
}
END_TEST

START_TEST(models_are_copied_when_they_are_set) {
  mjModel* other = mj_copyModel(NULL, model);
  mjcl_located_model located[ENV_COUNT];
  for (int env = 0; env < ENV_COUNT; env++) {
    ASSERT_OK(mjcl_mujoco_locate(renderer, env == 1 ? other : model, &located[env], &error));
  }
  other->cam_pos[2] = 4;
  other->body_pos[5] = 0.5;
  const mjcl_envs all = {.env_count = ENV_COUNT};
  ASSERT_OK(mjcl_mujoco_set_located_models(renderer, &all, located, &error));
  mj_deleteModel(other);
  assert_depths((const float[]){2.5F, 3, 2.25F});

  ASSERT_OK(mjcl_mujoco_set_located_models(renderer, &all, NULL, &error));
  assert_depths((const float[]){2.5F, 2.5F, 2.25F});
}
END_TEST

START_TEST(bad_field_is_named_and_changes_nothing) {
  const float sizes[ENV_COUNT][3] = {{1}, {1}, {1}};
  const mjcl_array bad[] = {{"geom_colour", sizes, 9, sizeof(float), true},
                            {"cam_pos", sizes, 6, sizeof(float), true},
                            {"cam_pos", sizes, 9, 2, true},
                            {"geom_size", sizes, 9, sizeof(float), true}};
  const mjcl_array fields[] = {{"geom_size", sizes, 9, sizeof(float), true}, bad[_i]};
  const mjcl_envs all = {.env_count = ENV_COUNT};
  ck_assert_int_eq(mjcl_mujoco_set_fields(renderer, &all, fields, 2, &error), MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(error.message, bad[_i].name));
  assert_depths((const float[]){2.5F, 2.5F, 2.25F});
}
END_TEST

int main(void) {
  TCase* tests = tcase_create("mjModel");
  tcase_add_checked_fixture(tests, start, stop);
  tcase_add_test(tests, fields_are_set_and_reset_for_the_selected_environments);
  tcase_add_test(tests, models_are_copied_when_they_are_set);
  tcase_add_loop_test(tests, bad_field_is_named_and_changes_nothing, 0, 4);
  return run_tests("fields", tests);
}
