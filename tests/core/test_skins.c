// Meshes whose vertices follow bodies.
#include "support/meshes.h"
#include "support/oracle.h"

static skin_storage storage;

// Uneven, so that weighting normals by area makes a difference.
static vec uneven_sheet_point(double u, double v) { return sheet_point(u * u, v); }

static mjcl_mesh skinned_sheet(void) {
  static grid_storage sheet;
  return skinned(&storage, grid_mesh(&sheet, 7, 5, uneven_sheet_point));
}

// Far from the pose that the mesh was given in, so that stale bounds would lose most of it.
static void twist_and_look(void) {
  store(rig.body_pos[1], xyz(5, 0, 2));
  store(rig.body_pos[2], xyz(5.3, 0.1, 2.4));
  store_rotation(rig.body_quat[1], xyz(1, 0, 0.2), -0.4);
  store_rotation(rig.body_quat[2], xyz(1, 1, 0), 0.7);
  rig_look(xyz(5, -1, 5.5), xyz(5, 0, 2));
}

// Gives the oracle the rigid mesh that the skinned mesh 0 should have become.
static void pose_for_oracle(mjcl_mesh mesh) {
  static float vertices[3 * MAX_GRID_VERTICES];
  static float normals[3 * MAX_GRID_VERTICES];
  vec points[MAX_GRID_VERTICES] = {0};
  vec sums[MAX_GRID_VERTICES] = {0};
  for (size_t i = 0; i < 2 * (size_t)mesh.vertex_count; i++) {
    const mjcl_influence* pull = &storage.influences[i];
    const vec point =
        add(load(rig.body_pos[pull->body]), rotate(rig.body_quat[pull->body], load(pull->pos)));
    points[i / 2] = add(points[i / 2], times(point, pull->weight));
  }
  for (size_t face = 0; face < mesh.face_count; face++) {
    const uint32_t* corners = mesh.faces + 3 * face;
    const vec first = points[corners[0]];
    const vec area = cross(sub(points[corners[1]], first), sub(points[corners[2]], first));
    for (int i = 0; i < 3; i++) {
      sums[corners[i]] = add(sums[corners[i]], storage.skin.ignore_area ? unit(area) : area);
    }
  }
  for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
    const vec normal = unit(sums[vertex]);
    store(normals + 3 * vertex, normal);
    store(vertices + 3 * vertex, add(points[vertex], times(normal, storage.skin.inflate_m)));
  }
  mesh.vertices = vertices;
  mesh.normals = storage.skin.flat_face_count ? NULL : normals;
  rig.meshes[0] = mesh;
}

static void assert_twisted_skin_matches(mjcl_mesh mesh) {
  rig_set_mesh(0, mesh);
  rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0));
  twist_and_look();
  pose_for_oracle(mesh);
  ck_assert_uint_ge(assert_geometry_matches(), 600);
}

START_TEST(vertices_blend_their_bodies_and_normals_are_weighted_by_area) {
  assert_twisted_skin_matches(skinned_sheet());
}
END_TEST

START_TEST(normals_can_ignore_area) {
  const mjcl_mesh mesh = skinned_sheet();
  storage.skin.ignore_area = true;
  assert_twisted_skin_matches(mesh);
}
END_TEST

START_TEST(faces_can_be_flat) {
  const mjcl_mesh mesh = skinned_sheet();
  storage.skin.flat_face_count = mesh.face_count;
  assert_twisted_skin_matches(mesh);
}
END_TEST

START_TEST(inflation_moves_vertices_along_their_normals) {
  const mjcl_mesh mesh = skinned_sheet();
  storage.skin.inflate_m = 0.1F;
  assert_twisted_skin_matches(mesh);
}
END_TEST

START_TEST(normals_come_from_the_smoothing_faces) {
  static uint32_t reversed[6 * MAX_GRID_VERTICES];
  const mjcl_mesh mesh = skinned_sheet();
  const size_t corner_count = 3 * (size_t)mesh.face_count;
  for (size_t i = 0; i < corner_count; i++) {
    reversed[i] = mesh.faces[corner_count - 1 - i];
  }
  storage.skin.smoothing_faces = reversed;
  storage.skin.smoothing_face_count = mesh.face_count;
  storage.skin.inflate_m = 0.25F;
  rig_set_mesh(0, mesh);
  rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0));
  rig_look(xyz(0, 0, 2), all(0));
  rig_render();
  ck_assert_float_eq_tol(rig.frames.depth[MIDDLE], 2.25F, 1e-4F);
}
END_TEST

START_TEST(skin_ignores_the_pose_of_its_geom) {
  rig_set_mesh(0, skinned_sheet());
  mjcl_geom* geom = rig_add_geom(MJCL_SHAPE_MESH, xyz(0, 0, 1), all(0));
  store_rotation(geom->quat, xyz(1, 0, 0), 2);
  geom->body = 1;
  rig.body_pos[1][2] = rig.body_pos[2][2] = 0.5F;
  rig_look(xyz(0, 0, 2), all(0));
  rig_render();
  ck_assert_float_eq_tol(rig.frames.depth[MIDDLE], 1.5F, 1e-4F);
}
END_TEST

START_TEST(skin_casts_its_shadow_from_where_it_is_now) {
  const mjcl_mesh mesh = skinned_sheet();
  storage.skin.flat_face_count = mesh.face_count;
  rig_set_mesh(0, mesh);
  rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0));
  const mjcl_geom* ground = rig_add_floor();
  mjcl_light* sun = rig_add_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(0.6, 0, -1));
  sun->casts_shadow = 1;
  rig.body_pos[1][2] = rig.body_pos[2][2] = 1;
  rig_render();

  twist_and_look();
  pose_for_oracle(mesh);
  ck_assert_uint_ge(assert_shading_matches(), 2000);
  ck_assert_uint_ge(shadowed_pixel_count(ground, sun), 50);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, vertices_blend_their_bodies_and_normals_are_weighted_by_area);
  tcase_add_test(tests, normals_can_ignore_area);
  tcase_add_test(tests, faces_can_be_flat);
  tcase_add_test(tests, inflation_moves_vertices_along_their_normals);
  tcase_add_test(tests, normals_come_from_the_smoothing_faces);
  tcase_add_test(tests, skin_ignores_the_pose_of_its_geom);
  tcase_add_test(tests, skin_casts_its_shadow_from_where_it_is_now);
}
