// Links become body poses, with the world in front.
#include <check.h>
#include <string.h>

#include <mjcl/brax.h>

#include "run_tests.h"

enum { ENV_COUNT = 2, LINK_COUNT = 2, BODY_COUNT = LINK_COUNT + 1 };

static const float link_pos[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
static const float link_rot[] = {0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0.5f, -0.5f, 0.5f, 0.5f};
static const mjcl_brax_links links = {ENV_COUNT, LINK_COUNT, link_pos, link_rot};

static float body_pos[ENV_COUNT * BODY_COUNT * 3];
static float body_quat[ENV_COUNT * BODY_COUNT * 4];
static mjcl_error error;

// So that a row which is never written cannot pass for zeros.
static void spoil_poses(void) {
  memset(body_pos, 0xff, sizeof body_pos);
  memset(body_quat, 0xff, sizeof body_quat);
}

static void assert_refused(mjcl_status status, const char* words) {
  ck_assert_int_eq(status, MJCL_ERROR_ARGUMENT);
  ck_assert_msg(strstr(error.message, words), "\"%s\" lacks \"%s\"", error.message, words);
}

START_TEST(each_environment_is_the_world_and_then_its_links) {
  const float pos[ENV_COUNT][BODY_COUNT][3] = {{{0, 0, 0}, {1, 2, 3}, {4, 5, 6}},
                                               {{0, 0, 0}, {7, 8, 9}, {10, 11, 12}}};
  const float quat[ENV_COUNT][BODY_COUNT][4] = {
      {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
      {{1, 0, 0, 0}, {0, 0, 0, 1}, {0.5f, -0.5f, 0.5f, 0.5f}}};

  ck_assert_int_eq(mjcl_brax_poses(&links, BODY_COUNT, body_pos, body_quat, &error), MJCL_OK);

  ck_assert_mem_eq(body_pos, pos, sizeof pos);
  ck_assert_mem_eq(body_quat, quat, sizeof quat);
}
END_TEST

START_TEST(a_model_without_links_is_only_the_world) {
  const mjcl_brax_links none = {.env_count = ENV_COUNT};
  const float pos[ENV_COUNT][3] = {{0}};
  const float quat[ENV_COUNT][4] = {{1, 0, 0, 0}, {1, 0, 0, 0}};

  ck_assert_int_eq(mjcl_brax_poses(&none, 1, body_pos, body_quat, &error), MJCL_OK);

  ck_assert_mem_eq(body_pos, pos, sizeof pos);
  ck_assert_mem_eq(body_quat, quat, sizeof quat);
}
END_TEST

START_TEST(an_empty_batch_needs_no_arrays) {
  const mjcl_brax_links empty = {.link_count = LINK_COUNT};
  ck_assert_int_eq(mjcl_brax_poses(&empty, BODY_COUNT, NULL, NULL, &error), MJCL_OK);
}
END_TEST

START_TEST(links_of_another_model_are_refused) {
  assert_refused(mjcl_brax_poses(&links, 6, body_pos, body_quat, &error),
                 "2 links, but the model has 5 bodies besides the world");
  assert_refused(mjcl_brax_poses(&links, LINK_COUNT, body_pos, body_quat, &error), "sys.mj_model");
  assert_refused(mjcl_brax_poses(&links, 0, body_pos, body_quat, &error), "body_count is 0");
}
END_TEST

START_TEST(a_missing_array_is_named) {
  const mjcl_brax_links no_pos = {ENV_COUNT, LINK_COUNT, NULL, link_rot};
  const mjcl_brax_links no_rot = {ENV_COUNT, LINK_COUNT, link_pos, NULL};
  assert_refused(mjcl_brax_poses(NULL, BODY_COUNT, body_pos, body_quat, &error), "links is NULL");
  assert_refused(mjcl_brax_poses(&no_pos, BODY_COUNT, body_pos, body_quat, &error), "links.pos");
  assert_refused(mjcl_brax_poses(&no_rot, BODY_COUNT, body_pos, body_quat, &error), "links.rot");
  assert_refused(mjcl_brax_poses(&links, BODY_COUNT, NULL, body_quat, &error), "body_pos_out");
  assert_refused(mjcl_brax_poses(&links, BODY_COUNT, body_pos, NULL, &error), "body_quat_out");
}
END_TEST

int main(void) {
  TCase* tests = tcase_create("links");
  tcase_add_checked_fixture(tests, spoil_poses, NULL);
  tcase_add_test(tests, each_environment_is_the_world_and_then_its_links);
  tcase_add_test(tests, a_model_without_links_is_only_the_world);
  tcase_add_test(tests, an_empty_batch_needs_no_arrays);
  tcase_add_test(tests, links_of_another_model_are_refused);
  tcase_add_test(tests, a_missing_array_is_named);
  return run_tests("brax", tests);
}
