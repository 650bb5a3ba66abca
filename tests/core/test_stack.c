// Frame stacks, on pictures small enough to write out.
#include <string.h>

#include <mjcl/stack.h>

#include "support/rig.h"

static const uint8_t first[6] = {1, 2, 3, 4, 5, 6}, second[6] = {7, 8, 9, 10, 11, 12};

START_TEST(a_start_fills_its_own_stack_and_the_next_frame_goes_last) {
  const mjcl_stack_desc desc = {.pixel_count = 2, .frame_count = 2, .channels_first = _i};
  const uint8_t expected[2][12] = {{1, 2, 3, 7, 8, 9, 4, 5, 6, 10, 11, 12},
                                   {1, 4, 2, 5, 3, 6, 7, 10, 8, 11, 9, 12}};
  uint8_t stacks[2][12] = {0}, copy[12];
  mjcl_stack_frames frames = {
      .count = 1, .pictures = first, .envs = (const int64_t[]){1}, .starts = (const bool[]){true}};
  ASSERT_OK(mjcl_stack_push(&desc, &frames, stacks, 2, NULL, &rig.error));
  frames.pictures = second;
  frames.starts = NULL;
  ASSERT_OK(mjcl_stack_push(&desc, &frames, stacks, 2, copy, &rig.error));

  ck_assert_mem_eq(stacks[0], (uint8_t[12]){0}, 12);
  ck_assert_mem_eq(stacks[1], expected[_i], 12);
  ck_assert_mem_eq(copy, expected[_i], 12);
}
END_TEST

START_TEST(an_unknown_stack_is_refused_before_any_is_changed) {
  const mjcl_stack_desc desc = {.pixel_count = 2, .frame_count = 1};
  const mjcl_stack_frames frames = {
      .count = 2, .pictures = first, .envs = (const int64_t[]){0, _i ? -1 : 1}};
  uint8_t stack[6] = {0};
  ck_assert_int_eq(mjcl_stack_push(&desc, &frames, stack, 1, NULL, &rig.error),
                   MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "frame 1 is for stack"));
  ck_assert_mem_eq(stack, (uint8_t[6]){0}, 6);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, a_start_fills_its_own_stack_and_the_next_frame_goes_last, 0, 2);
  tcase_add_loop_test(tests, an_unknown_stack_is_refused_before_any_is_changed, 0, 2);
}
