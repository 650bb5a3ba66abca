// What a watch reads is what the run drew, however the frames were delivered.
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/frames.h"
#include "support/rig.h"

enum { ENVS = 6 };

static float pos[ENVS][BODY_COUNT][3], quat[ENVS][BODY_COUNT][4];

// A ball on body 1, which each environment has elsewhere.
static mjcl_batch scatter(float height_m) {
  for (int env = 0; env < ENVS; env++) {
    pos[env][1][0] = 0.2f * (float)env;
    pos[env][1][2] = height_m;
    for (int body = 0; body < BODY_COUNT; body++) {
      quat[env][body][0] = 1;
    }
  }
  return (mjcl_batch){.env_count = ENVS, .body_pos = **pos, .body_quat = **quat};
}

static mjcl_watch* publish(uint64_t memory_bytes) {
  rig_add_geom(MJCL_SHAPE_SPHERE, all(0), all(0.4))->body = 1;
  rig_add_light(MJCL_LIGHT_DIRECTIONAL, all(0), (vec){0, 1, -1});
  rig_look((vec){0, -4, 0}, all(0));
  rig_set_scene();
  char name[32];
  (void)snprintf(name, sizeof name, "check-%ld", (long)getpid());
  const mjcl_publish_desc desc = {.name = name, .memory_bytes = memory_bytes};
  ASSERT_OK(mjcl_publish(rig.renderer, &desc, &rig.error));
  mjcl_watch* watch;
  ASSERT_OK(mjcl_watch_open(name, &watch, &rig.error));
  return watch;
}

static void assert_published(const mjcl_watch* watch, size_t env, const mjcl_frames* frames,
                             size_t index) {
  mjcl_snapshot snapshot = {0};
  ASSERT_OK(mjcl_watch_read(watch, env, &snapshot, &rig.error));
  ck_assert_uint_gt(snapshot.render_number, 0);
  const mjcl_frames own = mjcl_frames_skip(rig.renderer, frames, index);
  ck_assert_mem_eq(snapshot.frames.rgb, own.rgb, sizeof(uint8_t[PIXEL_COUNT][3]));
  ck_assert_mem_eq(snapshot.frames.depth, own.depth, sizeof(float[PIXEL_COUNT]));
  ck_assert_mem_eq(snapshot.batch.body_pos, pos[index], sizeof pos[index]);
  mjcl_snapshot_free(&snapshot);
}

START_TEST(pictures_and_poses_arrive_from_each_way_of_rendering) {
  mjcl_watch* watch = publish(0);
  mjcl_frames frames = frames_create(rig.renderer, ENVS);
  mjcl_memory* memory;
  ASSERT_OK(mjcl_memory_create(rig.renderer, MJCL_MEMORY_DEVICE, sizeof(float[ENVS][PIXEL_COUNT]),
                               &memory, &rig.error));
  for (int way = 0; way < 3; way++) {
    const mjcl_batch batch = scatter(0.3f * (float)way);
    mjcl_frames target = frames;
    target.no_wait = way == 1;
    if (way == 2) {
      target.depth = NULL;
      target.on_device.depth = memory->buffer;
    }
    ASSERT_OK(mjcl_publish_next_whole(rig.renderer, &rig.error));
    ASSERT_OK(mjcl_render(rig.renderer, &batch, &target, &rig.error));
    ASSERT_OK(mjcl_wait(rig.renderer, &rig.error));
    ASSERT_OK(way == 2 ? mjcl_memory_read(memory, frames.depth, &rig.error) : MJCL_OK);
    for (size_t env = 0; env < ENVS; env++) {
      assert_published(watch, env, &frames, env);
    }
  }
  const mjcl_run_status status = mjcl_watch_poll(watch, 0, 0);
  ck_assert_uint_eq(status.env_count, ENVS);
  ck_assert_uint_eq(status.frame_count, 3 * (size_t)ENVS);
  mjcl_memory_release(memory);
  frames_destroy(&frames);
  mjcl_watch_close(watch);
}
END_TEST

START_TEST(what_a_viewer_asks_for_replaces_others_in_a_small_memory) {
  mjcl_watch* watch = publish(1);
  mjcl_frames frames = frames_create(rig.renderer, ENVS);
  mjcl_batch batch = scatter(0);
  batch.rows = (uint32_t[ENVS]){90, 3, 41, 7, 8, 9};
  batch.row_count = 100;
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
  assert_published(watch, 90, &frames, 0);

  // A wish lasts two seconds, which a busy machine may take between these lines.
  mjcl_snapshot snapshot = {0};
  for (int attempt = 0; attempt < 10 && snapshot.render_number == 0; attempt++) {
    mjcl_watch_poll(watch, 41, 1);
    ASSERT_OK(mjcl_publish_next_whole(rig.renderer, &rig.error));
    ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
    ASSERT_OK(mjcl_watch_read(watch, 41, &snapshot, &rig.error));
  }
  assert_published(watch, 41, &frames, 2);
  ASSERT_OK(mjcl_watch_read(watch, 90, &snapshot, &rig.error));
  ck_assert_uint_eq(snapshot.render_number, 0);
  frames_destroy(&frames);
  mjcl_watch_close(watch);
}
END_TEST

START_TEST(text_commands_and_the_end_get_across) {
  mjcl_watch* watch = publish(0);
  ASSERT_OK(mjcl_publish_text(rig.renderer, "return 3", &rig.error));
  mjcl_watch_command(watch, MJCL_RUN_PAUSE);
  const mjcl_run_status status = mjcl_watch_poll(watch, 0, 1);
  ck_assert_str_eq(status.text, "return 3");
  ck_assert(status.is_paused && !status.has_ended);
  mjcl_audience audience;
  ASSERT_OK(mjcl_publish_audience(rig.renderer, &audience, &rig.error));
  ck_assert_uint_eq(audience.commands[MJCL_RUN_PAUSE], 1);

  mjcl_unpublish(rig.renderer);
  ck_assert(mjcl_watch_poll(watch, 0, 1).has_ended);
  ck_assert_int_eq(mjcl_publish_text(rig.renderer, "late", &rig.error), MJCL_ERROR_ARGUMENT);
  mjcl_watch_close(watch);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, pictures_and_poses_arrive_from_each_way_of_rendering);
  tcase_add_test(tests, what_a_viewer_asks_for_replaces_others_in_a_small_memory);
  tcase_add_test(tests, text_commands_and_the_end_get_across);
}
