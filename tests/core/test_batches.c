// Many environments and cameras in one call.
#include <string.h>

#include "support/frames.h"
#include "support/showcase.h"

enum { SIDE_PX = 37, ENV_COUNT = 19 };

static float body_pos[ENV_COUNT][BODY_COUNT * 3];
static float body_quat[ENV_COUNT][BODY_COUNT * 4];

static mjcl_batch batch_of_states(size_t first_state, size_t env_count) {
  for (size_t env = 0; env < env_count; env++) {
    showcase_pose(first_state + env, body_pos[env], body_quat[env]);
  }
  return (mjcl_batch){
      .env_count = env_count, .body_pos = (float*)body_pos, .body_quat = (float*)body_quat};
}

static mjcl_frames render(mjcl_batch batch) {
  rig_set_scene();
  const mjcl_frames frames = frames_create(rig.renderer, batch.env_count);
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
  return frames;
}

START_TEST(state_gives_the_same_bytes_in_any_slot_and_batch) {
  showcase_build(SIDE_PX);
  mjcl_frames whole = render(batch_of_states(0, ENV_COUNT));
  ck_assert(!frames_equal(rig.renderer, &whole, 0, &whole, 1));

  const size_t env_counts[] = {1, 7, 2, ENV_COUNT};
  for (size_t i = 0; i < sizeof env_counts / sizeof env_counts[0]; i++) {
    const size_t first = ENV_COUNT - env_counts[i];
    mjcl_frames part = render(batch_of_states(first, env_counts[i]));
    for (size_t env = 0; env < env_counts[i]; env++) {
      ck_assert(frames_equal(rig.renderer, &whole, first + env, &part, env));
    }
    frames_destroy(&part);
  }
  frames_destroy(&whole);
}
END_TEST

START_TEST(chunks_do_not_change_a_byte) {
  // One environment at a time, and a few with some left over.
  const uint64_t chunk_bytes[] = {1, 500000};
  showcase_build(SIDE_PX);
  mjcl_frames whole = render(batch_of_states(0, ENV_COUNT));

  rig_stop();
  rig_start(rig.lanes, chunk_bytes[_i]);
  showcase_build(SIDE_PX);
  mjcl_frames chunked = render(batch_of_states(0, ENV_COUNT));
  for (size_t env = 0; env < ENV_COUNT; env++) {
    ck_assert(frames_equal(rig.renderer, &whole, env, &chunked, env));
  }
  frames_destroy(&whole);
  frames_destroy(&chunked);
}
END_TEST

// Sieves of many words are stored and read in another way.
START_TEST(hidden_crowd_does_not_change_a_byte) {
  enum { SPACING = 151, COUNT = 5 };
  static mjcl_geom crowd[sizeof rig.geoms / sizeof rig.geoms[0] * SPACING];
  showcase_build(SIDE_PX);
  rig.lights[2].mount.body = 0;  // so that packets are copied
  mjcl_frames few = render(batch_of_states(0, COUNT));

  for (size_t i = 0; i < (size_t)rig.scene.geom_count * SPACING; i++) {
    crowd[i] = rig.geoms[i / SPACING];
    crowd[i].shape = i % SPACING == SPACING - 1 ? crowd[i].shape : MJCL_SHAPE_NONE;
  }
  rig.scene.geoms = crowd;
  rig.scene.geom_count *= SPACING;
  mjcl_frames many = render(batch_of_states(0, COUNT));
  for (size_t env = 0; env < COUNT; env++) {
    ck_assert(frames_equal(rig.renderer, &few, env, &many, env));
  }
  frames_destroy(&few);
  frames_destroy(&many);
}
END_TEST

static void assert_nothing_is_seen(const mjcl_frames* batch_frames, size_t env) {
  const mjcl_frames frames = mjcl_frames_skip(rig.renderer, batch_frames, env);
  for (size_t pixel = 0; pixel < mjcl_renderer_pixel_count(rig.renderer); pixel++) {
    const uint8_t* rgb = frames.rgb + 3 * pixel;
    const bool is_empty =
        rgb[0] + rgb[1] + rgb[2] == 0 && frames.coverage[pixel] == 0 &&
        frames.depth[pixel] == rig.cameras[0].far_m && frames.segmentation[2 * pixel] == -1 &&
        frames.segmentation[2 * pixel + 1] == -1 && length(load(frames.normal + 3 * pixel)) == 0 &&
        length(load(frames.color + 3 * pixel)) == 0;
    if (!is_empty) {
      ck_abort_msg("pixel %zu of environment %zu is not empty", pixel, env);
    }
  }
}

START_TEST(diverged_environment_is_black_and_flagged_and_spares_its_neighbours) {
  enum { COUNT = 11 };
  showcase_build(SIDE_PX);
  const mjcl_batch batch = batch_of_states(0, COUNT);
  mjcl_frames healthy = render(batch);
  body_pos[1][3] = NAN;
  body_pos[3][8] = -INFINITY;
  body_pos[5][4] = 1e11F;
  body_quat[7][11] = NAN;
  memset(&body_quat[9][4], 0, 4 * sizeof(float));
  mjcl_frames frames = render(batch);

  for (size_t env = 0; env < COUNT; env++) {
    ck_assert(!healthy.diverged[env]);
    ck_assert_int_eq(frames.diverged[env], env % 2 == 1);
    if (env % 2 == 1) {
      assert_nothing_is_seen(&frames, env);
    } else {
      ck_assert(frames_equal(rig.renderer, &healthy, env, &frames, env));
    }
  }
  frames_destroy(&healthy);
  frames_destroy(&frames);
}
END_TEST

START_TEST(each_camera_gives_what_it_would_alone) {
  showcase_build(SIDE_PX);
  mjcl_frames together = render(batch_of_states(0, 2));
  size_t first_pixel = mjcl_renderer_pixel_count(rig.renderer);  // of the second environment
  const size_t end_pixel = 2 * first_pixel;

  rig.scene.camera_count = 1;
  for (size_t camera = 0; camera < 3; camera++) {
    rig.scene.cameras = &rig.cameras[camera];
    mjcl_frames alone = render(batch_of_states(1, 1));
    const size_t count = (size_t)rig.cameras[camera].width_px * rig.cameras[camera].height_px;
    ck_assert_uint_eq(mjcl_renderer_pixel_count(rig.renderer), count);
    // Another program may draw it, so the last bits can differ.
    for (size_t pixel = 0; pixel < count; pixel++) {
      const size_t other = first_pixel + pixel;
      ck_assert_int_eq(alone.segmentation[2 * pixel], together.segmentation[2 * other]);
      ck_assert_double_lt(
          length(sub(load(alone.color + 3 * pixel), load(together.color + 3 * other))),
          COLOR_TOLERANCE);
    }
    first_pixel += count;
    frames_destroy(&alone);
  }
  ck_assert_uint_eq(first_pixel, end_pixel);
  frames_destroy(&together);
}
END_TEST

START_TEST(picture_of_any_size_is_filled) {
  const uint32_t sizes[][2] = {{1, 1}, {1, 70}, {70, 1}, {3, 5}, {64, 64}, {129, 17}};
  rig_add_floor();
  rig.scene.look.ambient = 0.2F;
  rig_look(xyz(0, 0, 2), all(0));
  for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
    rig.cameras[0].width_px = sizes[i][0];
    rig.cameras[0].height_px = sizes[i][1];
    rig_render();
    for (size_t pixel = 0; pixel < (size_t)sizes[i][0] * sizes[i][1]; pixel++) {
      assert_color(pixel, all(0.2), COLOR_TOLERANCE);
    }
  }
}
END_TEST

START_TEST(each_environment_has_its_own_extra_geoms) {
  rig.scene.look.ambient = 1;
  rig_look(xyz(0, 0, 3), all(0));
  rig_add_floor();
  const mjcl_geom ball = *rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 0, 1), all(0.5));
  const mjcl_geom box = *rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, 1), all(0.25));
  const mjcl_geom none = {.shape = MJCL_SHAPE_NONE};
  const mjcl_geom extras[] = {box, ball, none, none, none, box};
  rig.scene.geom_count = (uint32_t)_i;  // with the floor, and as the whole list

  mjcl_batch batch = batch_of_states(0, 3);
  batch.extra_geoms = extras;
  batch.extra_geom_count = 2;
  rig.frames = render(batch);
  const int32_t objects[] = {1, _i ? 0 : -1, 2};
  const float depths_m[] = {1.5F, _i ? 3 : 100, 1.75F};
  for (size_t env = 0; env < 3; env++) {
    const size_t pixel = env * PIXEL_COUNT + MIDDLE;
    ck_assert_int_eq(object_at(pixel), objects[env]);
    ck_assert_float_eq_tol(rig.frames.depth[pixel], depths_m[env], 1e-4F);
    assert_color(pixel, all(objects[env] >= 0), COLOR_TOLERANCE);
  }
}
END_TEST

START_TEST(extra_geom_casts_a_shadow_in_its_environment_only) {
  rig_look(xyz(0, 0, 3), all(0));
  rig_add_floor();
  rig_add_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(0, 0, -1))->casts_shadow = 1;
  const mjcl_geom extras[2] = {{0}, *rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 0, 5), all(0.5))};
  rig.scene.geom_count = 1;

  mjcl_batch batch = batch_of_states(0, 2);
  batch.extra_geoms = extras;
  batch.extra_geom_count = 1;
  rig.frames = render(batch);
  assert_color(MIDDLE, all(0.7), COLOR_TOLERANCE);
  assert_color(PIXEL_COUNT + MIDDLE, all(0), COLOR_TOLERANCE);
}
END_TEST

START_TEST(output_is_the_same_when_it_is_the_only_one) {
  store(rig_add_geom(MJCL_SHAPE_SPHERE, all(0), all(0.5))->material.rgba, xyz(1, 0.6, 0.2));
  rig.scene.look.ambient = 1;
  rig_look(xyz(0, 0, 3), all(0));
  rig_render();

  static uint8_t rgb[3 * PIXEL_COUNT];
  static int32_t segmentation[2 * PIXEL_COUNT];
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &(mjcl_frames){.rgb = rgb}, &rig.error));
  ASSERT_OK(
      mjcl_render(rig.renderer, &batch, &(mjcl_frames){.segmentation = segmentation}, &rig.error));
  ck_assert(memcmp(rgb, rig.frames.rgb, sizeof rgb) == 0);
  ck_assert(memcmp(segmentation, rig.frames.segmentation, sizeof segmentation) == 0);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, state_gives_the_same_bytes_in_any_slot_and_batch);
  tcase_add_loop_test(tests, chunks_do_not_change_a_byte, 0, 2);
  tcase_add_test(tests, hidden_crowd_does_not_change_a_byte);
  tcase_add_test(tests, diverged_environment_is_black_and_flagged_and_spares_its_neighbours);
  tcase_add_test(tests, each_camera_gives_what_it_would_alone);
  tcase_add_test(tests, picture_of_any_size_is_filled);
  tcase_add_loop_test(tests, each_environment_has_its_own_extra_geoms, 0, 2);
  tcase_add_test(tests, extra_geom_casts_a_shadow_in_its_environment_only);
  tcase_add_test(tests, output_is_the_same_when_it_is_the_only_one);
}
