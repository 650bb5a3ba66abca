// Where shadows fall, and where they must not.
#include <string.h>

#include "support/meshes.h"
#include "support/oracle.h"

static const mjcl_light_kind kCasters[] = {MJCL_LIGHT_DIRECTIONAL, MJCL_LIGHT_SPOT,
                                           MJCL_LIGHT_POINT};

static mjcl_light* add_shadow_light(mjcl_light_kind kind, vec pos, vec direction) {
  mjcl_light* light = rig_add_light(kind, pos, direction);
  light->casts_shadow = 1;
  light->cutoff_rad = 1.2F;
  rig.scene.look.ambient = 0.2F;
  return light;
}

// Every clear pixel is as it should be, and enough of them are a shadow on `receiver`.
static void assert_shadow_falls_on(const mjcl_geom* receiver, size_t least_pixel_count) {
  ck_assert_uint_ge(assert_shading_matches(), 500);
  ck_assert_uint_ge(shadowed_pixel_count(receiver, &rig.lights[0]), least_pixel_count);
}

// A ball 1 m over the floor, which the middle pixel sees 1 m along x, in the ball's shadow.
static mjcl_geom* add_ball_with_shadow_in_the_middle(void) {
  rig_add_floor();
  add_shadow_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(1, 0, -1));
  rig_look(xyz(1, 0, 4), xyz(1, 0, 0));
  return rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 0, 1), all(0.3));
}

START_TEST(shadow_takes_its_lights_whole_term_and_nothing_else) {
  add_ball_with_shadow_in_the_middle();
  store(rig.lights[0].ambient, all(0.1));
  store(rig_add_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(0, 0, -1))->diffuse, xyz(0.1, 0, 0));
  rig_render();
  assert_color(MIDDLE, xyz(0.3, 0.2, 0.2), COLOR_TOLERANCE);
  assert_color(0, add(xyz(0.4, 0.3, 0.3), all(0.7 * sqrt(0.5))), COLOR_TOLERANCE);
}
END_TEST

START_TEST(shadows_can_be_turned_off_by_geom_light_or_look) {
  mjcl_geom* ball = add_ball_with_shadow_in_the_middle();
  ball->flags = _i == 0 ? MJCL_GEOM_NO_SHADOW : 0;
  rig.lights[0].casts_shadow = _i != 1;
  rig.scene.look.flags = _i == 2 ? MJCL_LOOK_NO_SHADOWS : 0;
  rig_render();
  assert_color(MIDDLE, all(0.2 + 0.7 * sqrt(0.5)), COLOR_TOLERANCE);
}
END_TEST

START_TEST(transparent_geom_casts_a_full_shadow) {
  add_ball_with_shadow_in_the_middle()->material.rgba[3] = 0.05F;
  rig_render();
  assert_color(MIDDLE, all(0.2), COLOR_TOLERANCE);
}
END_TEST

START_TEST(geom_behind_the_camera_casts) {
  store(add_ball_with_shadow_in_the_middle()->pos, xyz(-19, 0, 20));
  assert_shadow_falls_on(&rig.geoms[0], 50);
  ck_assert_uint_eq(pixels_of_object(1), 0);
}
END_TEST

START_TEST(every_shape_casts_its_outline) {
  const mjcl_geom* ground = rig_add_floor();
  rig_set_mesh(0, torus_mesh());
  for (int shape = MJCL_SHAPE_PLANE; shape < MJCL_SHAPE_COUNT; shape++) {
    const vec pos = xyz(1.2 * cos(0.9 * shape), 1.2 * sin(0.9 * shape), 0.7);
    store_rotation(rig_add_geom((mjcl_shape)shape, pos, xyz(0.3, 0.25, 0.35))->quat,
                   xyz(1, 0.5, 0.2), 0.5);
  }
  add_shadow_light(kCasters[_i], xyz(-1.5, 1, 4), xyz(0.5, -0.3, -1));
  rig.scene.look.flags = MJCL_LOOK_PIXEL_LIGHTING;
  rig_look(xyz(1, -2, 4.5), all(0));
  assert_shadow_falls_on(ground, 100);
}
END_TEST

static bool is_at_shadow_edge(const mjcl_light* light, size_t pixel) {
  int dark_count = 0;
  for (int corner = 0; corner < 4; corner++) {
    const hit h =
        first_hit(ray_of_pixel(pixel, corner & 1 ? 0.02 : -0.02, corner & 2 ? 0.02 : -0.02));
    dark_count += is_shadowed(light, &h);
  }
  return dark_count % 4 != 0;
}

// A floor with cells is lit by blocks, which look for shadows only around the casters.
START_TEST(shadow_is_whole_on_a_turned_floor_with_cells) {
  mjcl_geom* ground = rig_add_geom(MJCL_SHAPE_PLANE, xyz(3, -2, -0.5), all(20));
  store_rotation(ground->quat, xyz(0.1, 0.15, 1), 0.8);
  store(ground->cell_m, all(0.7));
  rig_add_geom(_i / 3 ? MJCL_SHAPE_PLANE : MJCL_SHAPE_BOX, xyz(-0.5, 0.3, 1), all(0.3));
  mjcl_light* light = add_shadow_light(kCasters[_i % 3], xyz(-1.5, 1, 4), xyz(0.5, -0.3, -1));
  light->shadow_window = light->kind == MJCL_LIGHT_SPOT ? 1 : 0;
  light->shadow_near_m = 0.1F;
  rig_look(xyz(1, -2, 3.5), all(0));
  rig_render();
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    hit h;
    if (clear_hit(pixel, &h) && h.geom == ground && !is_at_shadow_edge(light, pixel)) {
      ck_assert_int_eq(color_at(pixel).x < 0.2 + COLOR_TOLERANCE, is_shadowed(light, &h));
    }
  }
  ck_assert_uint_ge(shadowed_pixel_count(ground, light), 50);
}
END_TEST

START_TEST(each_light_has_its_own_shadows) {
  add_ball_with_shadow_in_the_middle();
  store(rig.lights[0].diffuse, xyz(0.7, 0, 0));
  store(add_shadow_light(MJCL_LIGHT_SPOT, xyz(-1, 1, 3), xyz(0, 0, -1))->diffuse, xyz(0, 0.7, 0));
  store(add_shadow_light(MJCL_LIGHT_POINT, xyz(-2, -1, 3), all(1))->diffuse, xyz(0, 0, 0.7));
  assert_shadow_falls_on(&rig.geoms[0], 50);
  ck_assert_uint_ge(shadowed_pixel_count(&rig.geoms[0], &rig.lights[1]), 50);
  ck_assert_uint_ge(shadowed_pixel_count(&rig.geoms[0], &rig.lights[2]), 50);
}
END_TEST

START_TEST(point_light_casts_in_every_direction_but_not_past_itself) {
  const mjcl_geom* ground = rig_add_floor();
  for (int i = 0; i < 4; i++) {
    rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0.4 * cos(1.6 * i), 0.4 * sin(1.6 * i), 0.4), all(0.15));
  }
  rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 0, 1.3), all(0.3));
  add_shadow_light(MJCL_LIGHT_POINT, xyz(0, 0, 0.8), all(1));
  rig_look(xyz(0.5, -2, 4), all(0));
  assert_shadow_falls_on(ground, 100);
}
END_TEST

START_TEST(plane_casts_from_either_side) {
  const mjcl_geom* ground = rig_add_floor();
  mjcl_geom* awning = rig_add_geom(MJCL_SHAPE_PLANE, xyz(0, 0, 5), all(0.5));
  store_rotation(awning->quat, xyz(1, 0, 0), _i * PI);
  add_shadow_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(0, 0, -1));
  rig_look(xyz(0, 0, 3), all(0));
  assert_shadow_falls_on(ground, 300);
}
END_TEST

START_TEST(mesh_casts_onto_itself) {
  rig_set_mesh(0, torus_mesh());
  const mjcl_geom* torus = rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0));
  add_shadow_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(1, 0.1, -0.25));
  rig_look(xyz(-1.2, 0, 2), all(0));
  assert_shadow_falls_on(torus, 30);
}
END_TEST

START_TEST(shadow_starts_at_the_contact) {
  const mjcl_geom* ground = rig_add_floor();
  // A coin 1 mm thick, seen from so near that a pixel is 0.1 mm wide.
  rig_add_geom(MJCL_SHAPE_BOX, xyz(-0.05, 0, 0.0005), xyz(0.05, 0.05, 0.0005));
  add_shadow_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(1, 0, -1));
  rig_look(xyz(0.00003, 0, 0.5), xyz(0.00003, 0, 0));
  rig.cameras[0].fovy_rad = 0.0001F * HEIGHT / 0.5F;
  rig_render();
  for (size_t step = 0; step < 5; step++) {
    ck_assert_int_eq(object_at(MIDDLE + step), ground->object_id);
    assert_color(MIDDLE + step, all(0.2), COLOR_TOLERANCE);
  }
  assert_color(MIDDLE + 11, all(0.2 + 0.7 * sqrt(0.5)), COLOR_TOLERANCE);
}
END_TEST

// A convex geom, alone, must look the same with shadows wherever it clearly faces the light.
static void assert_free_of_acne(vec light_direction) {
  static float unshadowed[3 * PIXEL_COUNT];
  rig.lights[0].casts_shadow = 0;
  rig_render();
  memcpy(unshadowed, rig.frames.color, sizeof unshadowed);
  rig.lights[0].casts_shadow = 1;
  rig_render();

  size_t count = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    // Below this, a facet of the ball may face away though its smooth normal does not.
    if (-dot(load(rig.frames.normal + 3 * pixel), unit(light_direction)) > 0.25) {
      assert_color(pixel, load(unshadowed + 3 * pixel), COLOR_TOLERANCE);
      count++;
    }
  }
  ck_assert_uint_ge(count, 100);
}

START_TEST(lit_surface_has_no_acne_even_far_from_the_origin) {
  const vec light_direction = xyz(-1, 0.3, -0.4);
  rig_set_mesh(0, ball_mesh());
  const mjcl_shape shape = (mjcl_shape)_i;
  mjcl_geom* geom = rig_add_geom(shape, all(0), all(shape == MJCL_SHAPE_PLANE ? 0 : 0.7));
  geom->body = 1;
  store_rotation(geom->quat, xyz(0.2, 1, 0.4), 0.1);
  add_shadow_light(MJCL_LIGHT_DIRECTIONAL, all(0), light_direction);

  const vec places[] = {{0, 0, 0}, {40, -30, 2}, {-700, 900, 60}};
  for (size_t i = 0; i < sizeof places / sizeof places[0]; i++) {
    store(rig.body_pos[1], places[i]);
    rig_look(add(places[i], xyz(2.5, -1.5, 1)), places[i]);
    assert_free_of_acne(light_direction);
  }
}
END_TEST

// A roof out of view, 2 m under a light that points down.
static mjcl_light* add_roof_under(mjcl_light_kind kind) {
  rig_add_floor();
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, 4), xyz(9, 9, 0.1));
  rig_look(xyz(0, 0, 3), all(0));
  return add_shadow_light(kind, xyz(0.2, 0.1, 6), xyz(0, 0, -1));
}

START_TEST(shadows_end_at_the_window) {
  mjcl_light* light = add_roof_under(kCasters[_i]);
  light->shadow_window = light->kind == MJCL_LIGHT_SPOT ? 0.1F : 0.6F;
  light->shadow_near_m = 0.1F;
  assert_shadow_falls_on(&rig.geoms[0], 400);
  ck_assert_double_gt(color_at(0).x, 0.8);
}
END_TEST

START_TEST(with_a_window_only_what_is_past_the_near_plane_casts) {
  mjcl_light* light = add_roof_under(kCasters[_i]);
  light->shadow_window = 1;
  light->shadow_near_m = 2.2F;
  ck_assert_uint_ge(assert_shading_matches(), 2500);
  ck_assert_double_gt(color_at(MIDDLE).x, 0.8);
}
END_TEST

START_TEST(without_a_window_shadows_have_no_limit) {
  mjcl_light* light = add_roof_under(MJCL_LIGHT_DIRECTIONAL);
  store(light->mount.pos, xyz(500, 0, 1));
  store(rig.geoms[1].pos, xyz(0, 0, 300));
  assert_shadow_falls_on(&rig.geoms[0], PIXEL_COUNT);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, shadow_takes_its_lights_whole_term_and_nothing_else);
  tcase_add_loop_test(tests, shadows_can_be_turned_off_by_geom_light_or_look, 0, 3);
  tcase_add_test(tests, transparent_geom_casts_a_full_shadow);
  tcase_add_test(tests, geom_behind_the_camera_casts);
  tcase_add_loop_test(tests, every_shape_casts_its_outline, 0, 3);
  tcase_add_loop_test(tests, shadow_is_whole_on_a_turned_floor_with_cells, 0, 6);
  tcase_add_test(tests, each_light_has_its_own_shadows);
  tcase_add_test(tests, point_light_casts_in_every_direction_but_not_past_itself);
  tcase_add_loop_test(tests, plane_casts_from_either_side, 0, 2);
  tcase_add_test(tests, mesh_casts_onto_itself);
  tcase_add_test(tests, shadow_starts_at_the_contact);
  tcase_add_loop_test(tests, lit_surface_has_no_acne_even_far_from_the_origin, MJCL_SHAPE_PLANE,
                      MJCL_SHAPE_COUNT);
  tcase_add_loop_test(tests, shadows_end_at_the_window, 0, 2);
  tcase_add_loop_test(tests, with_a_window_only_what_is_past_the_near_plane_casts, 0, 2);
  tcase_add_test(tests, without_a_window_shadows_have_no_limit);
}
