// What only C can do to the plugin: free things in any order, and use the callback's own frames.
#include <check.h>

#include <mjcl/mujoco.h>

#include "run_tests.h"

// The sensor of the example has this size.
enum { ENVS = 3, WIDTH = 64, HEIGHT = 48, PICTURE_BYTES = 3 * WIDTH * HEIGHT };

static mjModel* model;
static mjData* datas[ENVS];
static mjcl_mujoco* renderer;
static mjcl_callback* callback;
static mjcl_error error;
static uint8_t delivered[ENVS][PICTURE_BYTES], expected[ENVS][PICTURE_BYTES];
static int batch_count, failure_count;

#define ASSERT_OK(call) ck_assert_msg((call) == MJCL_OK, "%s", error.message)
#define ASSERT_FAILS(call, words)                                     \
  do {                                                                \
    ck_assert_int_ne((call), MJCL_OK);                                \
    ck_assert_msg(strstr(error.message, words), "%s", error.message); \
  } while (0)

static mjModel* load_example(void) {
  mjModel* loaded =
      mj_loadXML(EXAMPLES "/camera_sensor.xml", NULL, error.message, sizeof error.message);
  ck_assert_msg(loaded, "%s", error.message);
  return loaded;
}

static void start(void) {
  ASSERT_OK(mjcl_plugin_register(&error));
  model = load_example();
  for (int env = 0; env < ENVS; env++) {
    datas[env] = mj_makeData(model);
    datas[env]->qvel[0] = 5.0 * (env + 1);
  }
  const mjcl_mujoco_desc desc = {.width_px = WIDTH, .height_px = HEIGHT};
  ASSERT_OK(mjcl_mujoco_create(model, &desc, &renderer, &error));
  batch_count = failure_count = 0;
}

static void stop(void) {
  mjcl_mujoco_destroy(renderer);
  for (int env = 0; env < ENVS; env++) {
    mj_deleteData(datas[env]);
  }
  mj_deleteModel(model);
}

static void step_all(int steps) {
  for (int i = 0; i < steps * ENVS; i++) {
    if (datas[i % ENVS]) {
      mj_step(model, datas[i % ENVS]);
    }
  }
}

static void render_expected(void) {
  const mjcl_frames frames = {.rgb = (uint8_t*)expected};
  ASSERT_OK(mjcl_mujoco_render(renderer, model, datas, ENVS, &frames, &error));
  ck_assert_mem_ne(expected[0], expected[1], PICTURE_BYTES);
}

static void assert_sensor_shows(const mjData* data, const uint8_t* picture) {
  int wrong_count = 0;
  for (int i = 0; i < PICTURE_BYTES; i++) {
    wrong_count += data->sensordata[i] != picture[i];
  }
  ck_assert_int_eq(wrong_count, 0);
}

static mjcl_status count_batch(void* context, const mjcl_frames* frames, mjcl_error* error_out) {
  (void)error_out;
  ck_assert_ptr_eq(context, &batch_count);
  ck_assert_ptr_eq(frames->rgb, delivered);
  batch_count++;
  return MJCL_OK;
}

static mjcl_status fail_batch(void* context, const mjcl_frames* frames, mjcl_error* error_out) {
  (void)count_batch(context, frames, error_out);
  return mjcl_fail(error_out, MJCL_ERROR_MEMORY, "the disk is full");
}

static mjcl_status detach_self(void* context, const mjcl_frames* frames, mjcl_error* error_out) {
  (void)count_batch(context, frames, error_out);
  return mjcl_callback_detach(callback, error_out);
}

static void count_failure(void* context) {
  (void)context;
  failure_count++;
}

static mjcl_status attach(mjcl_status (*on_frames)(void*, const mjcl_frames*, mjcl_error*)) {
  const mjcl_callback_desc desc = {.every = 3,
                                   .frames = {.rgb = (uint8_t*)delivered},
                                   .on_frames = on_frames,
                                   .on_failure = count_failure,
                                   .context = &batch_count};
  return mjcl_callback_attach(renderer, model, datas, ENVS, &desc, &callback, &error);
}

START_TEST(sensor_outlives_its_first_model_and_data) {
  mjModel* first_model = load_example();
  mjData* first_data = mj_copyData(NULL, first_model, datas[1]);
  for (int step = 0; step < 2; step++) {
    mj_step(first_model, first_data);
  }
  step_all(2);
  mjData* copied = mj_copyData(NULL, first_model, first_data);
  mj_deleteModel(first_model);
  mj_deleteData(first_data);

  for (int step = 0; step < 3; step++) {
    mj_step(model, copied);
  }
  step_all(3);
  render_expected();
  assert_sensor_shows(copied, expected[1]);
  mj_deleteData(copied);
}
END_TEST

START_TEST(frames_equal_a_direct_render_and_a_copy_into_a_data_keeps_its_count) {
  ASSERT_OK(attach(count_batch));
  mjData* saved = mj_copyData(NULL, model, datas[2]);
  step_all(4);
  mj_copyData(datas[2], model, saved);
  mj_deleteData(saved);
  step_all(2);
  ck_assert_int_eq(batch_count, 2);
  render_expected();
  ck_assert_mem_eq(delivered, expected, sizeof expected);
  ASSERT_OK(mjcl_callback_detach(callback, &error));
}
END_TEST

START_TEST(failure_of_the_function_stops_it_and_is_kept) {
  ASSERT_OK(attach(fail_batch));
  ASSERT_OK(mjcl_callback_status(callback, &error));
  step_all(9);
  ck_assert_int_eq(batch_count, 1);
  ck_assert_int_eq(failure_count, 1);
  ck_assert_int_eq(mjcl_callback_status(callback, NULL), MJCL_ERROR_MEMORY);
  ASSERT_FAILS(mjcl_callback_detach(callback, &error), "the disk is full");
}
END_TEST

START_TEST(deleting_an_attached_data_is_a_failure) {
  ASSERT_OK(attach(count_batch));
  mj_deleteData(datas[1]);
  datas[1] = NULL;
  step_all(6);
  ck_assert_int_eq(batch_count, 0);
  ck_assert_int_eq(failure_count, 1);
  ASSERT_FAILS(mjcl_callback_detach(callback, &error), "environment 1 was deleted");
}
END_TEST

START_TEST(function_may_detach) {
  ASSERT_OK(attach(detach_self));
  step_all(9);
  ck_assert_int_eq(batch_count, 1);
  ck_assert_int_eq(failure_count, 0);
}
END_TEST

START_TEST(wrong_arguments_are_named) {
  ck_assert_ptr_null(mjcl_mujoco_next_warning(NULL));
  ASSERT_FAILS(attach(NULL), "on_frames");
  ck_assert_ptr_null(callback);
  mjcl_callback_desc desc = {.on_frames = count_batch};
  ASSERT_FAILS(mjcl_callback_attach(renderer, model, datas, ENVS, &desc, &callback, &error),
               "desc.frames");
  desc.frames.rgb = (uint8_t*)delivered;
  ASSERT_FAILS(mjcl_callback_attach(NULL, model, datas, ENVS, &desc, &callback, &error),
               "renderer is NULL");
  desc.max_lead = MJCL_MAX_LEAD + 1;
  ASSERT_FAILS(mjcl_callback_attach(renderer, model, datas, ENVS, &desc, &callback, &error),
               "max_lead");
  ASSERT_FAILS(mjcl_plugin_add_hook(NULL, &error), "spec is NULL");
}
END_TEST

int main(void) {
  TCase* tests = tcase_create("plugin");
  tcase_add_checked_fixture(tests, start, stop);
  tcase_add_test(tests, sensor_outlives_its_first_model_and_data);
  tcase_add_test(tests, frames_equal_a_direct_render_and_a_copy_into_a_data_keeps_its_count);
  tcase_add_test(tests, failure_of_the_function_stops_it_and_is_kept);
  tcase_add_test(tests, deleting_an_attached_data_is_a_failure);
  tcase_add_test(tests, function_may_detach);
  tcase_add_test(tests, wrong_arguments_are_named);
  return run_tests("engine", tests);
}
