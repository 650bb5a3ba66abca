// The Blinn-Phong terms of each kind of light, without shadows.
#include "support/meshes.h"
#include "support/oracle.h"

static void make_glossy(mjcl_geom* geom, vec color, float shininess) {
  store(geom->material.rgba, color);
  geom->material.specular = 0.6F;
  geom->material.shininess = shininess;
}

static void add_ball_on_floor(void) {
  make_glossy(rig_add_floor(), xyz(0.5, 0.7, 0.9), 0.1F);
  make_glossy(rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0.2, 0, 0.7), all(0.7)), xyz(0.9, 0.6, 0.3),
              0.4F);
  rig_look(xyz(1, -3, 3), xyz(0, 0, 0.4));
}

// Every channel of every term differs, so that none can stand in for another.
static mjcl_light* add_colored_light(mjcl_light_kind kind) {
  mjcl_light* light = rig_add_light(kind, xyz(-1, -1, 3), xyz(0.3, 0.4, -1));
  store(light->ambient, xyz(0.05, 0.1, 0.15));
  store(light->diffuse, xyz(0.6, 0.5, 0.4));
  store(light->specular, xyz(0.3, 0.5, 0.7));
  return light;
}

START_TEST(diffuse_light_follows_the_cosine) {
  store(rig_add_floor()->material.rgba, xyz(1, 0.5, 0.2));
  rig_add_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(sin(PI / 3), 0, -cos(PI / 3)));
  rig_look(xyz(0, 0, 2), all(0));
  rig_render();
  assert_color(MIDDLE, xyz(0.35, 0.175, 0.07), COLOR_TOLERANCE);
}
END_TEST

START_TEST(each_kind_of_light_matches_its_formula) {
  add_ball_on_floor();
  add_colored_light((mjcl_light_kind)_i);
  ck_assert_uint_ge(assert_shading_matches(), 2500);
}
END_TEST

START_TEST(light_weakens_with_distance) {
  add_ball_on_floor();
  store(add_colored_light(_i ? MJCL_LIGHT_SPOT : MJCL_LIGHT_POINT)->attenuation,
        xyz(0.4, 0.1, 0.05));
  ck_assert_uint_ge(assert_shading_matches(), 2500);
}
END_TEST

START_TEST(spot_fades_from_its_axis_and_ends_at_its_cutoff) {
  add_ball_on_floor();
  mjcl_light* spot = add_colored_light(MJCL_LIGHT_SPOT);
  spot->cutoff_rad = 0.35F;
  spot->exponent = 10;
  ck_assert_uint_ge(assert_shading_matches(), 2500);
  assert_color(0, all(0), 0);
}
END_TEST

START_TEST(light_moves_with_its_body) {
  add_ball_on_floor();
  add_colored_light(MJCL_LIGHT_SPOT)->mount.body = 2;
  store(rig.body_pos[2], xyz(1, 0.5, 0.2));
  store_rotation(rig.body_quat[2], xyz(0.2, 0.1, 1), 1.1);
  ck_assert_uint_ge(assert_shading_matches(), 2500);
}
END_TEST

START_TEST(a_dozen_lights_add_up_and_clamp) {
  add_ball_on_floor();
  for (int i = 0; i < 12; i++) {
    mjcl_light* light = rig_add_light(MJCL_LIGHT_POINT, xyz(2 * cos(i), 2 * sin(i), 3), all(1));
    store(light->diffuse, xyz(0.5, 0.05, 0.01 * i));
  }
  ck_assert_uint_ge(assert_shading_matches(), 2500);
  ck_assert_double_eq(color_at(MIDDLE).x, 1);
}
END_TEST

START_TEST(emission_and_ambient_need_no_light) {
  mjcl_geom* ground = rig_add_floor();
  store(ground->material.rgba, xyz(1, 0.5, 0.2));
  ground->material.emission = 0.2F;
  rig.scene.look.ambient = 0.3F;
  rig_look(xyz(0, 0, 2), all(0));
  rig_render();
  assert_color(MIDDLE, xyz(0.5, 0.25, 0.1), COLOR_TOLERANCE);
}
END_TEST

START_TEST(unlit_geom_shows_its_own_color) {
  add_ball_on_floor();
  add_colored_light(MJCL_LIGHT_DIRECTIONAL);
  rig.geoms[1].flags = MJCL_GEOM_UNLIT;
  rig_render();
  assert_color(MIDDLE, xyz(0.9, 0.6, 0.3), COLOR_TOLERANCE);
}
END_TEST

START_TEST(smooth_mesh_can_be_lit_at_every_pixel) {
  rig_set_mesh(0, ball_mesh());
  make_glossy(rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0)), xyz(0.9, 0.6, 0.3), 0.4F);
  add_colored_light(MJCL_LIGHT_POINT);
  rig.scene.look.flags = MJCL_LOOK_PIXEL_LIGHTING;
  rig_look(xyz(1, -2, 2), all(0));
  ck_assert_uint_ge(assert_shading_matches(), 800);
}
END_TEST

// Cells of 2 m around the origin, under a spot that reaches none of their corners.
static mjcl_light* add_spot_over_a_cell(void) {
  store(rig_add_geom(MJCL_SHAPE_PLANE, all(0), all(4))->cell_m, all(2));
  mjcl_light* spot = rig_add_light(MJCL_LIGHT_SPOT, xyz(1, 1, 2), xyz(0, 0, -1));
  spot->cutoff_rad = 0.3F;
  rig_look(xyz(1, 1, 3), xyz(1, 1, 0));
  return spot;
}

START_TEST(plane_with_cells_is_lit_at_their_corners) {
  mjcl_light* spot = add_spot_over_a_cell();
  rig_render();
  assert_color(MIDDLE, all(0), COLOR_TOLERANCE);

  // Now it reaches all four, each at the same angle.
  spot->cutoff_rad = 1;
  rig_render();
  assert_color(MIDDLE, all(0.7 * 2 / sqrt(6)), COLOR_TOLERANCE);
}
END_TEST

START_TEST(pixel_lighting_ignores_cells) {
  add_spot_over_a_cell();
  rig.scene.look.flags = MJCL_LOOK_PIXEL_LIGHTING;
  ck_assert_uint_ge(assert_shading_matches(), 2500);
  assert_color(MIDDLE, all(0.7), COLOR_TOLERANCE);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, diffuse_light_follows_the_cosine);
  tcase_add_loop_test(tests, each_kind_of_light_matches_its_formula, 0, MJCL_LIGHT_COUNT);
  tcase_add_loop_test(tests, light_weakens_with_distance, 0, 2);
  tcase_add_test(tests, spot_fades_from_its_axis_and_ends_at_its_cutoff);
  tcase_add_test(tests, light_moves_with_its_body);
  tcase_add_test(tests, a_dozen_lights_add_up_and_clamp);
  tcase_add_test(tests, emission_and_ambient_need_no_light);
  tcase_add_test(tests, unlit_geom_shows_its_own_color);
  tcase_add_test(tests, smooth_mesh_can_be_lit_at_every_pixel);
  tcase_add_test(tests, plane_with_cells_is_lit_at_their_corners);
  tcase_add_test(tests, pixel_lighting_ignores_cells);
}
