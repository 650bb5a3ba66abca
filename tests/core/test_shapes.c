// Depth, normals and segmentation of each shape.
#include "support/meshes.h"
#include "support/oracle.h"

static const struct {
  mjcl_shape shape;
  vec size;
} kSolids[] = {
    {MJCL_SHAPE_SPHERE, {0.7, 0, 0}},        {MJCL_SHAPE_CAPSULE, {0.35, 0, 0.6}},
    {MJCL_SHAPE_ELLIPSOID, {0.9, 0.4, 0.6}}, {MJCL_SHAPE_CYLINDER, {0.6, 0.35, 0.7}},
    {MJCL_SHAPE_BOX, {0.7, 0.3, 0.5}},
};
enum { SOLID_COUNT = sizeof kSolids / sizeof kSolids[0] };

// Off the axis and turned twice, by its body and by itself, where a slip of frames shows.
static mjcl_geom* add_askew(mjcl_shape shape, vec size) {
  mjcl_geom* geom = rig_add_geom(shape, xyz(0.2, -0.1, 0.1), size);
  geom->body = 1;
  store_rotation(geom->quat, xyz(1, 2, 0.5), 0.9);
  store(rig.body_pos[1], xyz(-0.3, 0.1, 0.2));
  store_rotation(rig.body_quat[1], xyz(-1, 0.3, 2), 0.6);
  return geom;
}

static void assert_matches_from_all_sides(size_t least_pixel_count) {
  const vec eyes[] = {{3, 1, 1}, {-3, 1, -1}, {1, -3, 0.5}, {-1, 3, 0}, {0, 0, 3}, {0.5, 0.5, -3}};
  for (size_t i = 0; i < sizeof eyes / sizeof eyes[0]; i++) {
    rig_look(eyes[i], all(0));
    ck_assert_uint_ge(assert_geometry_matches(), least_pixel_count);
  }
}

START_TEST(solid_matches_its_closed_form) {
  add_askew(kSolids[_i].shape, kSolids[_i].size);
  assert_matches_from_all_sides(100);
}
END_TEST

START_TEST(solid_seen_along_its_axis_matches) {
  rig_add_geom(kSolids[_i].shape, all(0), kSolids[_i].size);
  rig_look(xyz(0, 0, 3), all(0));
  ck_assert_uint_ge(assert_geometry_matches(), 100);
}
END_TEST

START_TEST(camera_inside_a_solid_sees_through_it) {
  rig_add_geom(kSolids[_i].shape, all(0), kSolids[_i].size);
  rig_look(all(0.1), xyz(1, 0, 0));
  rig_render();
  ck_assert_uint_eq(pixels_of_object(-1), PIXEL_COUNT);
}
END_TEST

START_TEST(small_far_sphere_keeps_its_shape) {
  rig_add_geom(MJCL_SHAPE_SPHERE, all(0), all(0.05));
  rig_look(xyz(0, 0, 20), all(0));
  rig.cameras[0].fovy_rad = 0.007F;
  ck_assert_uint_ge(assert_geometry_matches(), 700);
}
END_TEST

START_TEST(depth_is_along_the_optical_axis) {
  rig_add_floor();
  rig_look(xyz(0, 0, 2), all(0));
  rig.cameras[0].fovy_rad = (float)(PI / 2);
  rig_render();
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    ck_assert_float_eq_tol(rig.frames.depth[pixel], 2, 1e-4F);
  }
}
END_TEST

START_TEST(plane_ends_only_along_axes_with_a_size) {
  const vec sizes[] = {{0.8, 0.5, 0}, {0, 0.5, 0}, {0.8, 0, 0}, {0, 0, 0}};
  add_askew(MJCL_SHAPE_PLANE, sizes[_i]);
  rig_look(xyz(1, -1, 3), all(0));
  ck_assert_uint_ge(assert_geometry_matches(), 200);
}
END_TEST

START_TEST(row_zero_is_the_top_and_column_zero_the_left) {
  rig_add_geom(MJCL_SHAPE_BOX, xyz(-2, 2, 0), xyz(1.5, 1.5, 0.01));
  rig_look(xyz(0, 0, 3), all(0));
  rig_render();
  ck_assert_int_eq(object_at(0), 0);
  ck_assert_int_eq(object_at(WIDTH - 1), -1);
  ck_assert_int_eq(object_at(PIXEL_COUNT - WIDTH), -1);
}
END_TEST

START_TEST(nearest_of_overlapping_geoms_shows) {
  for (int i = 0; i < SOLID_COUNT; i++) {
    const vec pos = xyz(0.5 * cos(1.3 * i), 0.5 * sin(1.3 * i), 0.07 * i);
    rig_add_geom(kSolids[i].shape, pos, kSolids[i].size);
  }
  assert_matches_from_all_sides(400);
}
END_TEST

START_TEST(later_geom_wins_at_equal_depth) {
  add_askew(kSolids[_i].shape, kSolids[_i].size);
  add_askew(kSolids[_i].shape, kSolids[_i].size);
  rig_look(xyz(3, 1, 1), all(0));
  rig_render();
  ck_assert_uint_eq(pixels_of_object(0), 0);
  ck_assert_uint_ge(pixels_of_object(1), 100);
}
END_TEST

START_TEST(near_and_far_planes_clip) {
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, -1.1), xyz(9, 9, 0.1));
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, -3.1), xyz(9, 9, 0.1));
  rig.cameras[0].near_m = 1.01F;
  rig.cameras[0].far_m = 3.01F;
  rig_render();
  ck_assert_uint_eq(pixels_of_object(1), PIXEL_COUNT);

  rig.cameras[0].far_m = 2.99F;
  rig_render();
  ck_assert_uint_eq(pixels_of_object(-1), PIXEL_COUNT);
  ck_assert_float_eq(rig.frames.depth[MIDDLE], 2.99F);
}
END_TEST

START_TEST(mesh_matches_its_triangles) {
  rig_set_mesh(0, _i ? ball_mesh() : torus_mesh());
  add_askew(MJCL_SHAPE_MESH, all(0));
  assert_matches_from_all_sides(200);
}
END_TEST

START_TEST(scaled_cube_mesh_matches_a_box) {
  rig_set_mesh(0, cube_mesh());
  add_askew(MJCL_SHAPE_MESH, xyz(0.7, 0.3, 0.5));
  assert_matches_from_all_sides(100);
}
END_TEST

START_TEST(scaling_a_mesh_tilts_its_normals) {
  rig_set_mesh(0, torus_mesh());
  add_askew(MJCL_SHAPE_MESH, xyz(0.6, 1.1, 2));
  assert_matches_from_all_sides(100);
}
END_TEST

static vec far_sheet_point(double u, double v) { return add(sheet_point(u, v), xyz(9, 0, 0)); }

START_TEST(mesh_far_from_its_own_origin_is_whole) {
  static grid_storage storage;
  rig_set_mesh(0, grid_mesh(&storage, 6, 6, far_sheet_point));
  rig_add_geom(MJCL_SHAPE_MESH, xyz(-9, 0, 0), all(0));
  rig_look(xyz(1, -2, 3), all(0));
  ck_assert_uint_ge(assert_geometry_matches(), 500);
}
END_TEST

// On the ray of every second pixel, so that each ray passes through a vertex or along an edge.
static vec point_on_a_ray(double u, double v) {
  const ray r = ray_through(u * (WIDTH + 3) - 1.5, (1 - v) * (HEIGHT + 3) - 1.5);
  return add(r.origin, times(r.direction, 3 + 0.2 * sin(17 * u + 11 * v)));
}

START_TEST(no_ray_slips_between_triangles) {
  static grid_storage storage;
  rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0));
  for (int view = 0; view < 8; view++) {
    rig_look(xyz(0.7 * view, -0.3 * view, 3), all(0));
    rig_set_mesh(0, grid_mesh(&storage, (WIDTH + 3) / 2, (HEIGHT + 3) / 2, point_on_a_ray));
    rig_render();
    ck_assert_uint_eq(pixels_of_object(0), PIXEL_COUNT);
  }
}
END_TEST

START_TEST(back_of_a_mesh_shows_only_when_two_sided) {
  static grid_storage storage;
  rig_set_mesh(0, grid_mesh(&storage, 2, 2, sheet_point));
  mjcl_geom* sheet = rig_add_geom(MJCL_SHAPE_MESH, all(0), all(5));
  rig_look(xyz(0, 0, -2), all(0));
  rig_render();
  ck_assert_uint_eq(pixels_of_object(0), 0);

  sheet->flags = MJCL_GEOM_TWO_SIDED;
  rig_render();
  ck_assert_uint_eq(pixels_of_object(0), PIXEL_COUNT);
}
END_TEST

START_TEST(crease_keeps_a_cube_flat) {
  mjcl_mesh cube = cube_mesh();
  static float normals[8 * 3];
  for (size_t vertex = 0; vertex < 8; vertex++) {
    store(normals + 3 * vertex, unit(load(cube.vertices + 3 * vertex)));
  }
  cube.normals = normals;
  cube.normal_count = 8;
  cube.crease_cosine = 0.8F;
  rig_set_mesh(0, cube);
  rig.meshes[0] = cube_mesh();  // what the oracle reads
  add_askew(MJCL_SHAPE_MESH, all(0.6));
  assert_matches_from_all_sides(100);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, solid_matches_its_closed_form, 0, SOLID_COUNT);
  tcase_add_loop_test(tests, solid_seen_along_its_axis_matches, 0, SOLID_COUNT);
  tcase_add_loop_test(tests, camera_inside_a_solid_sees_through_it, 0, SOLID_COUNT);
  tcase_add_test(tests, small_far_sphere_keeps_its_shape);
  tcase_add_test(tests, depth_is_along_the_optical_axis);
  tcase_add_loop_test(tests, plane_ends_only_along_axes_with_a_size, 0, 4);
  tcase_add_test(tests, row_zero_is_the_top_and_column_zero_the_left);
  tcase_add_test(tests, nearest_of_overlapping_geoms_shows);
  tcase_add_loop_test(tests, later_geom_wins_at_equal_depth, 0, SOLID_COUNT);
  tcase_add_test(tests, near_and_far_planes_clip);
  tcase_add_loop_test(tests, mesh_matches_its_triangles, 0, 2);
  tcase_add_test(tests, scaled_cube_mesh_matches_a_box);
  tcase_add_test(tests, scaling_a_mesh_tilts_its_normals);
  tcase_add_test(tests, mesh_far_from_its_own_origin_is_whole);
  tcase_add_test(tests, no_ray_slips_between_triangles);
  tcase_add_test(tests, back_of_a_mesh_shows_only_when_two_sided);
  tcase_add_test(tests, crease_keeps_a_cube_flat);
}
