// Runs every kernel on a scene that is small enough for oclgrind, which interprets them.
#include "support/frames.h"
#include "support/showcase.h"

enum { SIDE_PX = 15, ENV_COUNT = 2, CAMERA_COUNT = 3 };

START_TEST(every_geom_is_seen_and_has_points) {
  showcase_build(SIDE_PX);
  const mjcl_geom extras[ENV_COUNT] = {*rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, -2, 2.3), all(0.2))};
  const int32_t geom_count = (int32_t)rig.scene.geom_count--;
  rig_set_scene();

  float body_pos[ENV_COUNT][BODY_COUNT * 3];
  float body_quat[ENV_COUNT][BODY_COUNT * 4];
  for (size_t env = 0; env < ENV_COUNT; env++) {
    showcase_pose(env, body_pos[env], body_quat[env]);
  }
  body_pos[1][3] = NAN;
  const mjcl_batch batch = {.env_count = ENV_COUNT,
                            .body_pos = (float*)body_pos,
                            .body_quat = (float*)body_quat,
                            .extra_geoms = extras,
                            .extra_geom_count = 1};
  static mjcl_calibration calibration[ENV_COUNT * CAMERA_COUNT];
  rig.frames = frames_create(rig.renderer, ENV_COUNT);
  rig.frames.calibration = calibration;
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &rig.frames, &rig.error));
  ck_assert(!rig.frames.diverged[0] && rig.frames.diverged[1]);
  for (int32_t object = 0; object < geom_count; object++) {
    ck_assert_msg(pixels_of_object(object) > 0, "geom %d is not seen", object);
  }

  static float points[CAMERA_COUNT * SIDE_PX * SIDE_PX][3];
  ASSERT_OK(mjcl_point_cloud(rig.renderer, CAMERA_COUNT, calibration, rig.frames.depth,
                             (float*)points, &rig.error));
  for (size_t pixel = 0; pixel < mjcl_renderer_pixel_count(rig.renderer); pixel++) {
    ck_assert_int_eq(isnan(points[pixel][2]) != 0, object_at(pixel) == -1);
    if (object_at(pixel) == 0) {
      ck_assert_float_eq_tol(points[pixel][2], 0, 1e-3F);
    }
  }
}
END_TEST

START_TEST(every_geom_has_a_world_mesh) {
  showcase_build(SIDE_PX);
  rig_set_scene();
  mjcl_topology topology;
  const mjcl_topology_desc coarse = {.slices = 5, .stacks = 3};
  ASSERT_OK(mjcl_tessellate(rig.renderer, &coarse, &topology, &rig.error));
  static float normals[4096][3];
  ck_assert_uint_le(topology.vertex_count, 4096);
  const mjcl_batch batch = rig_batch();
  const mjcl_vertices vertices = {.vertex_count = topology.vertex_count, .normals = normals[0]};
  ASSERT_OK(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error));
  for (uint32_t geom = 0; geom < rig.scene.geom_count; geom++) {
    ck_assert_uint_gt(topology.spans[geom].face_count, 0);
    ck_assert_double_eq_tol(length(load(normals[topology.spans[geom].first_vertex])), 1, 1e-6);
  }
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, every_geom_is_seen_and_has_points);
  tcase_add_test(tests, every_geom_has_a_world_mesh);
}
