// Multisampling, the mirror, transparency, fog and haze.
#include "support/meshes.h"
#include "support/oracle.h"

static const vec kRed = {1, 0, 0};
static const vec kGreen = {0, 1, 0};
static const vec kBlue = {0, 0, 1};

// Geoms show their own colour, to a camera 2 m over the origin.
static void look_down_in_even_light(void) {
  rig.scene.look.ambient = 1;
  rig_look(xyz(0, 0, 2), all(0));
}

static mjcl_geom* painted(mjcl_geom* geom, vec color, float alpha) {
  store(geom->material.rgba, color);
  geom->material.rgba[3] = alpha;
  return geom;
}

static mjcl_geom* add_slab(double top_m, vec color, float alpha) {
  return painted(rig_add_geom(MJCL_SHAPE_BOX, xyz(0, 0, top_m - 0.05), xyz(9, 9, 0.05)), color,
                 alpha);
}

// A red strip on a blue background, between two distances from the middle pixel's left side.
static void render_strip(double from_px, double to_px) {
  const double pixel_m = 2 * 2 * tan(PI / 8) / HEIGHT;
  rig.scene.geom_count = 0;
  mjcl_geom* strip =
      rig_add_geom(MJCL_SHAPE_PLANE, xyz(((from_px + to_px) / 2 - 0.5) * pixel_m, 0, 0),
                   xyz((to_px - from_px) / 2 * pixel_m, 9, 0));
  painted(strip, kRed, 1)->flags = MJCL_GEOM_FOREGROUND;
  store(rig.scene.look.background, kBlue);
  look_down_in_even_light();
  rig_render();
}

static void assert_covered(size_t pixel, double share, double tolerance) {
  ck_assert_double_eq_tol(rig.frames.coverage[pixel], share, tolerance);
  assert_color(pixel, mix(kBlue, kRed, rig.frames.coverage[pixel]), COLOR_TOLERANCE);
}

START_TEST(four_samples_cover_an_edge_in_quarters) {
  rig.scene.look.samples = 4;
  for (int quarters = 0; quarters <= 4; quarters++) {
    render_strip(-10, quarters / 4.0);
    for (size_t pixel = WIDTH / 2; pixel < PIXEL_COUNT; pixel += WIDTH) {
      assert_covered(pixel - 1, 1, 1e-6);
      assert_covered(pixel, quarters / 4.0, 1e-6);
      assert_covered(pixel + 1, 0, 1e-6);
    }
  }
}
END_TEST

START_TEST(any_number_of_samples_covers_an_edge_to_within_one) {
  const uint32_t samples[] = {1, 2, 8, 16};
  rig.scene.look.samples = samples[_i];
  for (int step = 0; step < 10; step++) {
    const double share = 0.047 + 0.1 * step;
    render_strip(-10, share);
    assert_covered(MIDDLE, share, 1.0 / samples[_i]);
  }
}
END_TEST

START_TEST(samples_find_a_strip_that_misses_every_pixel_centre) {
  rig.scene.look.samples = 4;
  render_strip(0, 0.25);
  assert_covered(MIDDLE, 0.25, 1e-6);
  ck_assert_uint_eq(pixels_of_object(0), 0);
}
END_TEST

// Colour traces the samples of a mesh in patches, and coverage one by one.
START_TEST(samples_of_a_mesh_stay_with_their_pixels) {
  rig.scene.look.samples = 4;
  rig_set_mesh(0, torus_mesh());
  painted(rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0.7)), kRed, 1)->flags = MJCL_GEOM_FOREGROUND;
  store(rig.scene.look.background, kBlue);
  look_down_in_even_light();
  rig_render();
  size_t edge_count = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    const float share = rig.frames.coverage[pixel];
    assert_color(pixel, mix(kBlue, kRed, share), COLOR_TOLERANCE);
    edge_count += share > 0 && share < 1;
  }
  ck_assert_uint_ge(edge_count, 80);
}
END_TEST

START_TEST(depth_and_segmentation_stay_at_the_pixel_centre) {
  rig.scene.look.samples = 4;
  rig_add_geom(MJCL_SHAPE_SPHERE, xyz(-0.2, 0, 0), all(0.4));
  rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 0, 4), all(0.4));
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0.3, 0.1, 0), all(0.3));
  look_down_in_even_light();
  ck_assert_uint_ge(assert_geometry_matches(), 500);
  ck_assert_uint_eq(pixels_of_object(-1) + pixels_of_object(0) + pixels_of_object(2), PIXEL_COUNT);
}
END_TEST

START_TEST(only_foreground_that_is_seen_counts_as_coverage) {
  add_slab(0, kRed, 1)->flags = MJCL_GEOM_FOREGROUND;
  rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 0, 0.5), all(0.2));
  look_down_in_even_light();
  rig_render();
  ck_assert_float_eq(rig.frames.coverage[0], 1);
  ck_assert_float_eq(rig.frames.coverage[MIDDLE], 0);
}
END_TEST

static void add_ball_over_mirror(bool mirror_is_box) {
  mjcl_geom* mirror = mirror_is_box ? add_slab(0, kBlue, 1) : rig_add_floor();
  painted(mirror, xyz(0.2, 0.2, 0.5), 1)->material.reflectance = 0.4F;
  painted(rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0.3, 0, 0.7), all(0.5)), xyz(1, 0.5, 0), 1);
  // Behind the mirror, so it has no image.
  painted(rig_add_geom(MJCL_SHAPE_SPHERE, xyz(-0.8, 0, -0.7), all(0.4)), kGreen, 1);
  store(rig.scene.look.background, kGreen);
  rig.scene.look.ambient = 1;
  rig_look(xyz(0.5, -3.5, 2), all(0));
}

static const mjcl_geom* mirrored_geom(size_t pixel, double right_px, double down_px) {
  const ray r = ray_of_pixel(pixel, right_px, down_px);
  return first_hit((ray){add(first_hit(r).point, xyz(0, 0, 1e-6)), mul(r.direction, xyz(1, 1, -1))})
      .geom;
}

START_TEST(mirror_adds_an_image_to_its_own_color) {
  add_ball_over_mirror(_i);
  rig_render();
  size_t image_count = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    hit h;
    if (!clear_hit(pixel, &h) || h.geom != &rig.geoms[0]) {
      continue;
    }
    const mjcl_geom* image = mirrored_geom(pixel, 0.05, 0.05);
    if (image == mirrored_geom(pixel, -0.05, -0.05) && image == mirrored_geom(pixel, 0.05, -0.05) &&
        image == mirrored_geom(pixel, -0.05, 0.05)) {
      assert_color(pixel, image ? xyz(0.6, 0.4, 0.5) : xyz(0.2, 0.2, 0.5), COLOR_TOLERANCE);
      ck_assert_int_eq(object_at(pixel), 0);
      image_count += image != NULL;
    }
  }
  ck_assert_uint_ge(image_count, 100);
}
END_TEST

START_TEST(mirror_can_be_turned_off) {
  add_ball_over_mirror(false);
  rig.scene.look.flags = MJCL_LOOK_NO_MIRROR;
  ck_assert_uint_ge(assert_shading_matches(), 2000);
}
END_TEST

START_TEST(only_the_first_reflective_geom_is_a_mirror) {
  rig_add_geom(MJCL_SHAPE_BOX, xyz(0, -50, -9), all(0.1))->material.reflectance = 0.5F;
  add_ball_over_mirror(false);
  ck_assert_uint_ge(assert_shading_matches(), 2000);
}
END_TEST

START_TEST(transparent_geom_is_blended_twice_and_is_solid_in_depth) {
  add_slab(0, kBlue, 1);
  add_slab(1, kRed, 0.5F);
  add_slab(-1, kGreen, 0.5F);
  look_down_in_even_light();
  ck_assert_uint_eq(assert_geometry_matches(), PIXEL_COUNT);
  assert_color(MIDDLE, mix(kBlue, kRed, 0.75), COLOR_TOLERANCE);
}
END_TEST

START_TEST(transparent_layers_go_near_to_far_and_back) {
  // In either order in the scene.
  add_slab(_i ? 1 : 0, _i ? kRed : kGreen, 0.4F);
  add_slab(_i ? 0 : 1, _i ? kGreen : kRed, 0.4F);
  store(rig.scene.look.background, kBlue);
  look_down_in_even_light();
  rig_render();
  const vec there = mix(mix(kBlue, kRed, 0.4), kGreen, 0.4);
  assert_color(MIDDLE, mix(mix(there, kGreen, 0.4), kRed, 0.4), COLOR_TOLERANCE);
}
END_TEST

START_TEST(plane_is_see_through_from_behind_unless_two_sided) {
  mjcl_geom* ground = painted(rig_add_floor(), kRed, 1);
  store(rig.scene.look.background, kBlue);
  rig.scene.look.ambient = 1;
  rig_look(xyz(0, 0, -2), all(0));
  rig_render();
  assert_color(MIDDLE, mix(kBlue, kRed, 0.51), COLOR_TOLERANCE);
  ck_assert_uint_eq(pixels_of_object(0), PIXEL_COUNT);

  ground->flags = MJCL_GEOM_TWO_SIDED;
  rig_render();
  assert_color(MIDDLE, kRed, COLOR_TOLERANCE);
}
END_TEST

START_TEST(fog_thickens_with_depth) {
  painted(rig_add_floor(), kRed, 1);
  rig.scene.look = (mjcl_look){.flags = MJCL_LOOK_FOG,
                               .ambient = 1,
                               .fog_start_m = 2.5F,
                               .fog_end_m = 4,
                               .fog_color = {0, 1}};
  rig_look(xyz(0, -2, 2), all(0));
  rig_render();
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    const double depth_m = first_hit(ray_of_pixel(pixel, 0, 0)).distance;
    assert_color(pixel, mix(kRed, kGreen, clamp01((depth_m - 2.5) / 1.5)), COLOR_TOLERANCE);
  }
}
END_TEST

// Blue, 7 m from a camera that is 1 m high and looks level.
static void add_sky(void) {
  const mjcl_texture sky = {
      .texels = (const uint8_t[]){0, 0, 255}, .width = 1, .height = 1, .channels = 3, .is_cube = 1};
  ASSERT_OK(mjcl_renderer_set_texture(rig.renderer, 0, &sky, &rig.error));
  rig.scene.look = (mjcl_look){.flags = MJCL_LOOK_SKY, .ambient = 1, .sky_range = 0.7F};
  rig.cameras[0].far_m = 10;
  rig_look(xyz(0, 0, 1), xyz(0, 1, 1));
}

START_TEST(sky_hides_what_is_beyond_it_except_in_depth) {
  add_sky();
  mjcl_geom* ball = painted(rig_add_geom(MJCL_SHAPE_SPHERE, xyz(0, 7.4, 1), all(0.5)), kRed, 1);
  rig_render();
  assert_color(MIDDLE, kRed, COLOR_TOLERANCE);

  ball->pos[1] = 7.6F;
  rig_render();
  assert_color(MIDDLE, kBlue, COLOR_TOLERANCE);
  ck_assert_float_eq_tol(rig.frames.depth[MIDDLE], 7.1F, 1e-4F);
}
END_TEST

START_TEST(haze_fades_an_infinite_plane_into_the_sky) {
  const double ratio = 0.3;
  add_sky();
  painted(rig_add_floor(), kBlue, 1);
  rig.scene.look.haze_ratio = (float)ratio;
  store(rig.scene.look.haze_color, kRed);
  rig_render();
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    const vec d = ray_of_pixel(pixel, 0, 0).direction;
    const double drop = fmax(0, 7 * -d.z / hypot(d.x, d.y));
    const double w = drop / (1 + ratio * drop);
    const double alpha = clamp01((1 + ratio) * fmin(w, (1 - w) / ratio));
    assert_color(pixel, mix(kBlue, kRed, alpha), COLOR_TOLERANCE);
  }
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, four_samples_cover_an_edge_in_quarters);
  tcase_add_loop_test(tests, any_number_of_samples_covers_an_edge_to_within_one, 0, 4);
  tcase_add_test(tests, samples_find_a_strip_that_misses_every_pixel_centre);
  tcase_add_test(tests, samples_of_a_mesh_stay_with_their_pixels);
  tcase_add_test(tests, depth_and_segmentation_stay_at_the_pixel_centre);
  tcase_add_test(tests, only_foreground_that_is_seen_counts_as_coverage);
  tcase_add_loop_test(tests, mirror_adds_an_image_to_its_own_color, 0, 2);
  tcase_add_test(tests, mirror_can_be_turned_off);
  tcase_add_test(tests, only_the_first_reflective_geom_is_a_mirror);
  tcase_add_test(tests, transparent_geom_is_blended_twice_and_is_solid_in_depth);
  tcase_add_loop_test(tests, transparent_layers_go_near_to_far_and_back, 0, 2);
  tcase_add_test(tests, plane_is_see_through_from_behind_unless_two_sided);
  tcase_add_test(tests, fog_thickens_with_depth);
  tcase_add_test(tests, sky_hides_what_is_beyond_it_except_in_depth);
  tcase_add_test(tests, haze_fades_an_infinite_plane_into_the_sky);
}
