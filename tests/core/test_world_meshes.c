// World-space meshes: extra geoms, scaled meshes, and a topology that no longer fits.
#include <string.h>

#include "support/meshes.h"
#include "support/rig.h"

enum { BOX_VERTICES = 24 };

static mjcl_topology tessellate(const mjcl_topology_desc* desc) {
  mjcl_topology topology;
  rig_set_scene();
  ASSERT_OK(mjcl_tessellate(rig.renderer, desc, &topology, &rig.error));
  return topology;
}

static void assert_refused(mjcl_status status, const char* words) {
  ck_assert_int_eq(status, MJCL_ERROR_ARGUMENT);
  ck_assert_msg(strstr(rig.error.message, words), "'%s' lacks '%s'", rig.error.message, words);
}

START_TEST(an_extra_geom_has_its_own_size_or_is_left_out) {
  const mjcl_geom box = {.shape = MJCL_SHAPE_BOX, .size = {1, 2, 3}, .object_id = 7};
  const mjcl_topology topology =
      tessellate(&(mjcl_topology_desc){.extra_geoms = &box, .extra_geom_count = 1});
  ck_assert_uint_eq(topology.vertex_count, BOX_VERTICES);
  ck_assert_int_eq(topology.ids[0], 7);

  mjcl_geom extra = box;
  store(extra.size, all(0.5));
  mjcl_batch batch = rig_batch();
  batch.extra_geoms = &extra;
  batch.extra_geom_count = 1;
  float positions[3 * BOX_VERTICES];
  const mjcl_vertices vertices = {.vertex_count = BOX_VERTICES, .positions = positions};
  for (int is_left_out = 0; is_left_out < 2; is_left_out++) {
    extra.shape = is_left_out ? MJCL_SHAPE_NONE : MJCL_SHAPE_BOX;
    ASSERT_OK(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error));
    for (int i = 0; i < 3 * BOX_VERTICES; i++) {
      ck_assert_float_eq(fabsf(positions[i]), is_left_out ? 0 : 0.5F);
    }
  }

  extra.shape = MJCL_SHAPE_SPHERE;
  assert_refused(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error), "extra_geoms[0]");
  batch.extra_geom_count = 0;
  assert_refused(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error),
                 "extra_geom_count is 0");
}
END_TEST

START_TEST(a_stretched_mesh_has_normals_at_right_angles_to_its_faces) {
  static const float corners[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
  static const uint32_t face[3] = {0, 1, 2};
  rig_set_mesh(0,
               (mjcl_mesh){.vertices = corners, .vertex_count = 3, .faces = face, .face_count = 1});
  rig_add_geom(MJCL_SHAPE_MESH, all(0), xyz(1, 2, 4));
  const mjcl_topology topology = tessellate(NULL);
  float positions[3][3], normals[3][3];
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(mjcl_world_meshes(rig.renderer, &batch,
                              &(mjcl_vertices){3, positions[0], normals[0], NULL}, &rig.error));
  const vec expected[3] = {xyz(1, 0, 0), xyz(0, 2, 0), xyz(0, 0, 4)};
  for (int k = 0; k < 3; k++) {
    ck_assert_double_lt(length(sub(load(positions[topology.faces[k]]), expected[k])), 1e-6);
    ck_assert_double_lt(length(sub(load(normals[k]), unit(xyz(4, 2, 1)))), 1e-6);
  }
}
END_TEST

START_TEST(a_topology_that_does_not_fit_is_refused) {
  const mjcl_batch batch = rig_batch();
  mjcl_vertices vertices = {0};
  rig_set_mesh(0, torus_mesh());
  rig_add_geom(MJCL_SHAPE_MESH, all(0), all(1));
  rig_set_scene();
  assert_refused(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error), "no topology");

  const uint32_t vertex_count = tessellate(NULL).vertex_count;
  assert_refused(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error),
                 "vertex_count is 0");
  vertices.vertex_count = vertex_count;
  ASSERT_OK(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error));

  rig_set_mesh(0, torus_mesh());
  assert_refused(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error), "have changed");
  tessellate(NULL);
  rig_add_floor();
  rig_set_scene();
  assert_refused(mjcl_world_meshes(rig.renderer, &batch, &vertices, &rig.error), "have changed");
}
END_TEST

START_TEST(a_wrong_description_is_refused) {
  mjcl_topology topology;
  assert_refused(mjcl_tessellate(rig.renderer, NULL, &topology, &rig.error), "no scene");
  rig_set_scene();
  const mjcl_geom unset_mesh = {.shape = MJCL_SHAPE_MESH, .mesh = 3};
  const struct {
    mjcl_topology_desc desc;
    const char* words;
  } cases[] = {{{.slices = 2}, "2 slices"},
               {{.stacks = 1}, "1 stacks"},
               {{.plane_half_size_m = -1}, "plane_half_size_m is -1"},
               {{.extra_geom_count = 1}, "extra_geoms is NULL"},
               {{.extra_geoms = &unset_mesh, .extra_geom_count = 1}, "mesh 3"}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_refused(mjcl_tessellate(rig.renderer, &cases[i].desc, &topology, &rig.error),
                   cases[i].words);
  }
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, an_extra_geom_has_its_own_size_or_is_left_out);
  tcase_add_test(tests, a_stretched_mesh_has_normals_at_right_angles_to_its_faces);
  tcase_add_test(tests, a_topology_that_does_not_fit_is_refused);
  tcase_add_test(tests, a_wrong_description_is_refused);
}
