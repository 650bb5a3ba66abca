// <mjcl/sdf.h>, on pictures that are small enough for oclgrind. The pytest suite has the rest.
#include <math.h>
#include <string.h>

#include "support/rig.h"

enum { SIDE_PX = 5, CENTER = SIDE_PX * SIDE_PX / 2, ENV_COUNT = 3 };
enum { BALL, GROUND, FOG, MATERIAL_ID = 4 };

static mjcl_status set_sdf(int32_t object_id, mjcl_sdf sdf) {
  return mjcl_renderer_set_sdf(rig.renderer, object_id, OBJECT_TYPE, &sdf, &rig.error);
}

// Three boxes on the camera's axis.
static void build_scene(void) {
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, 0), all(0.5))->flags = MJCL_GEOM_UNLIT;
  mjcl_geom* ground = rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, -2), xyz(4, 4, 1));
  ground->flags = MJCL_GEOM_UNLIT;
  ground->material.id = MATERIAL_ID;
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, 2), xyz(2, 2, 0.5));
  rig.cameras[0].width_px = rig.cameras[0].height_px = SIDE_PX;
  rig_look(xyz(0, 0, 4), xyz(0, 0, 0));
  rig_set_scene();
}

START_TEST(rows_and_times_reach_their_environments_in_every_chunk) {
  const uint32_t lanes = rig.lanes;
  rig_stop();
  rig_start(lanes, 1);
  build_scene();
  const float radii_m[] = {0.1F, 0.2F, -1, 0.3F}, heights_m[] = {0, 0, 0.5F, 0.5F};
  const float densities[8] = {0.7F, 0.7F, 0.7F, 0.7F, 0.7F, 0.7F, 0.7F, 0.7F};
  ASSERT_OK(set_sdf(BALL, (mjcl_sdf){.source = "return sdf_sphere(p, twice(params[0]) / 2 + time);",
                                     .helpers = "float twice(float x) { return 2 * x; }",
                                     .params = radii_m,
                                     .param_count = 1,
                                     .row_count = 4}));
  ASSERT_OK(set_sdf(
      GROUND, (mjcl_sdf){.kind = MJCL_SDF_HEIGHT, .grid = heights_m, .grid_size = {2, 2, 1}}));
  ASSERT_OK(set_sdf(
      FOG, (mjcl_sdf){.kind = MJCL_SDF_DENSITY, .grid = densities, .grid_size = {2, 2, 2}}));
  const mjcl_noise grey = {.colors = {{0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}}, .scale_m = 50};
  ASSERT_OK(mjcl_renderer_set_noise(rig.renderer, MATERIAL_ID, &grey, 0, &rig.error));

  const float body_pos[ENV_COUNT][BODY_COUNT][3] = {0}, times[ENV_COUNT] = {0.01F, 0.02F, 0};
  float body_quat[ENV_COUNT][BODY_COUNT][4];
  for (int env = 0; env < ENV_COUNT; env++) {
    memcpy(body_quat[env], rig.body_quat, sizeof rig.body_quat);
  }
  const mjcl_batch batch = {.env_count = ENV_COUNT,
                            .body_pos = (const float*)body_pos,
                            .body_quat = (float*)body_quat,
                            .time = times,
                            .row_count = 4,
                            .rows = (uint32_t[]){3, 0, 2}};
  float depth[ENV_COUNT][SIDE_PX * SIDE_PX], color[ENV_COUNT][SIDE_PX * SIDE_PX][3];
  const mjcl_frames frames = {.depth = (float*)depth, .color = (float*)color};
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
  ck_assert_float_eq_tol(depth[0][CENTER], 4 - 0.31F, 1e-5F);
  ck_assert_float_eq_tol(depth[1][CENTER], 4 - 0.12F, 1e-5F);
  ck_assert_float_eq_tol(depth[2][CENTER], 6 - 0.25F, 1e-5F);
  ck_assert_float_eq_tol(color[0][CENTER][0], expf(-0.7F), 1e-3F);
  ck_assert_float_eq_tol(color[2][CENTER][0], 0.5F * expf(-0.7F), 1e-3F);
}
END_TEST

START_TEST(a_wrong_description_is_refused_with_its_cause) {
  build_scene();
  const float grid[8] = {0};
  const struct {
    mjcl_sdf sdf;
    const char* cause;
  } cases[] = {
      {{.kind = MJCL_SDF_DISTANCE}, "source and grid are NULL"},
      {{.source = "return 0;", .grid = grid}, "both source and grid"},
      {{.kind = MJCL_SDF_KIND_COUNT, .source = "return 0;"}, "kind is 4"},
      {{.source = "return 0;", .param_count = 2}, "params is NULL"},
      {{.source = "return 0;", .slope = NAN}, "slope is nan"},
      {{.kind = MJCL_SDF_DENSITY, .source = "return 0;", .slope = 1}, "takes fixed steps"},
      {{.kind = MJCL_SDF_HEIGHT, .grid = grid, .grid_size = {2, 2, 2}}, "1 along z"},
      {{.grid = grid, .grid_size = {1U << 31, 1U << 31, 4}}, "the limit is"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    ck_assert_int_eq(set_sdf(BALL, cases[i].sdf), MJCL_ERROR_ARGUMENT);
    ck_assert_msg(strstr(rig.error.message, cases[i].cause), "%s", rig.error.message);
  }
  const mjcl_noise noise = {.octaves = MJCL_MAX_NOISE_OCTAVES + 1};
  ck_assert_int_eq(mjcl_renderer_set_noise(rig.renderer, 1, &noise, 0, &rig.error),
                   MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "13 octaves"));
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, rows_and_times_reach_their_environments_in_every_chunk);
  tcase_add_test(tests, a_wrong_description_is_refused_with_its_cause);
}
