// How a point finds its texel, filtering, and the sky.
#include "support/meshes.h"
#include "support/oracle.h"

enum { SIDE = 32, FACE_TEXELS = SIDE * SIDE, RAMP_STEP = 8, FACE_STEP = 50 };

// Mipmaps are rounded to whole levels.
#define TEXEL_TOLERANCE (1.5 / 255)

static void set_texture(mjcl_texture texture) {
  ASSERT_OK(mjcl_renderer_set_texture(rig.renderer, 0, &texture, &rig.error));
  rig.scene.look.ambient = 1;
}

// Red grows with u, green with v and blue with the face. Filtering leaves a ramp as it is, away
// from its borders, so a pixel's colour tells where it looked.
static void set_ramps(uint32_t face_count, bool is_cube) {
  static uint8_t texels[6 * FACE_TEXELS][3];
  for (size_t i = 0; i < (size_t)face_count * FACE_TEXELS; i++) {
    texels[i][0] = (uint8_t)(RAMP_STEP * (i % SIDE));
    texels[i][1] = (uint8_t)(RAMP_STEP * (i / SIDE % SIDE));
    texels[i][2] = (uint8_t)(FACE_STEP * (i / FACE_TEXELS));
  }
  set_texture((mjcl_texture){.texels = (uint8_t*)texels,
                             .width = SIDE,
                             .height = face_count * SIDE,
                             .channels = 3,
                             .is_cube = is_cube});
}

static void set_checker_of_single_texels(void) {
  static uint8_t texels[FACE_TEXELS];
  for (size_t i = 0; i < FACE_TEXELS; i++) {
    texels[i] = (i + i / SIDE) % 2 ? 255 : 0;
  }
  set_texture((mjcl_texture){.texels = texels, .width = SIDE, .height = SIDE, .channels = 1});
}

static mjcl_material* apply(mjcl_geom* geom, mjcl_mapping mapping, vec scale) {
  geom->material.mapping = mapping;
  store(geom->material.texture_scale, scale);
  return &geom->material;
}

// Checks a pixel against the ramps at (u, v, face). False if that is too near a border to say.
static bool check_ramp(size_t pixel, vec place) {
  const double u = place.x - floor(place.x);
  const double v = place.y - floor(place.y);
  if (fabs(u - 0.5) > 0.35 || fabs(v - 0.5) > 0.35) {
    return false;
  }
  const vec levels =
      xyz(RAMP_STEP * (SIDE * u - 0.5), RAMP_STEP * (SIDE * v - 0.5), FACE_STEP * place.z);
  assert_color(pixel, times(levels, 1.0 / 255), TEXEL_TOLERANCE);
  return true;
}

static void assert_mapping(vec (*place_of)(const hit*)) {
  const vec eyes[] = {{2, -1.6, 1.5}, {-1.6, 2, 1.5}, {-2, -1.6, -1.5}};
  size_t count = 0;
  // A plane is see-through from below.
  for (size_t i = 0; i < (rig.geoms[0].shape == MJCL_SHAPE_PLANE ? 2U : 3U); i++) {
    rig_look(eyes[i], all(0));
    rig_render();
    for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
      hit h;
      // At a grazing angle, the filter is wide enough to reach the borders.
      if (clear_hit(pixel, &h) && h.geom && dot(h.normal, unit(sub(eyes[i], h.point))) > 0.4) {
        count += check_ramp(pixel, place_of(&h));
      }
    }
  }
  ck_assert_uint_ge(count, 200);
}

static vec scaled_place(const hit* h, double u, double v) {
  const mjcl_material* material = &h->geom->material;
  return xyz(material->texture_offset[0] + material->texture_scale[0] * u,
             material->texture_offset[1] + material->texture_scale[1] * v, 0);
}

static vec planar_place(const hit* h) { return scaled_place(h, h->point_geom.x, h->point_geom.y); }

static vec surface_place(const hit* h) {
  const vec q = over(h->point_geom, load(h->geom->size));
  const vec normal = h->normal_geom;
  const double azimuth = fmod(atan2(q.y, q.x) / (2 * PI) + 1, 1);
  switch (h->geom->shape) {
    case MJCL_SHAPE_SPHERE:
    case MJCL_SHAPE_ELLIPSOID:
      return scaled_place(h, azimuth, acos(q.z) / PI);
    case MJCL_SHAPE_CYLINDER:
      return normal.z == 0 ? scaled_place(h, azimuth, (1 - q.z) / 2)
                           : scaled_place(h, (1 + q.x) / 2, (1 + q.y) / 2);
    case MJCL_SHAPE_MESH:  // a sheet
      return scaled_place(h, (1 + q.x) / 2, (1 + q.y) / 2);
    default:  // a box or a plane
      return scaled_place(h, (1 + (normal.x != 0 ? q.y : q.x)) / 2,
                          (1 - (normal.z != 0 ? q.y : q.z)) / 2);
  }
}

// OpenGL's faces, in the order +x, -x, +y, -y, +z, -z.
static vec cube_place(vec direction) {
  const vec d = times(direction, 1 / largest(direction));
  const double along[6] = {d.x, -d.x, d.y, -d.y, d.z, -d.z};
  const double s[6] = {-d.z, d.z, d.x, d.x, d.x, -d.x};
  const double t[6] = {-d.y, -d.y, d.z, -d.z, -d.y, -d.y};
  int face = 0;
  for (int other = 1; other < 6; other++) {
    face = along[other] > along[face] ? other : face;
  }
  return xyz((1 + s[face]) / 2, (1 + t[face]) / 2, face);
}

static vec six_face_place(const hit* h) {
  return cube_place(mul(h->point_geom, load(h->geom->material.texture_scale)));
}

static vec one_face_place(const hit* h) { return mul(six_face_place(h), xyz(1, 1, 0)); }

static mjcl_geom* add_turned(mjcl_shape shape, vec size) {
  mjcl_geom* geom = rig_add_geom(shape, xyz(0.1, 0, 0), size);
  geom->body = 1;
  store_rotation(rig.body_quat[1], xyz(0.1, 0.2, 1), 0.3);
  return geom;
}

START_TEST(surface_mapping_follows_the_shape) {
  const mjcl_shape shapes[] = {MJCL_SHAPE_PLANE,    MJCL_SHAPE_SPHERE, MJCL_SHAPE_ELLIPSOID,
                               MJCL_SHAPE_CYLINDER, MJCL_SHAPE_BOX,    MJCL_SHAPE_MESH};
  static grid_storage sheet;
  rig_set_mesh(0, grid_mesh(&sheet, 3, 3, sheet_point));
  set_ramps(1, false);
  const vec size = shapes[_i] == MJCL_SHAPE_SPHERE ? all(0.9) : xyz(0.9, 0.8, 0.7);
  apply(add_turned(shapes[_i], size), MJCL_MAPPING_SURFACE, all(1));
  assert_mapping(surface_place);
}
END_TEST

START_TEST(texture_is_scaled_shifted_and_repeated) {
  set_ramps(1, false);
  mjcl_material* material = apply(add_turned(MJCL_SHAPE_PLANE, all(_i ? 2 : 0)),
                                  _i ? MJCL_MAPPING_SURFACE : MJCL_MAPPING_PLANAR,
                                  _i ? xyz(2, 1.5, 0) : xyz(0.5, -0.4, 0));
  material->texture_offset[0] = -0.5F;
  material->texture_offset[1] = 0.2F;
  assert_mapping(_i ? surface_place : planar_place);
}
END_TEST

START_TEST(cube_mapping_finds_the_face_and_the_place_on_it) {
  set_ramps(_i ? 6 : 1, true);
  apply(add_turned(MJCL_SHAPE_SPHERE, all(1)), MJCL_MAPPING_CUBE, xyz(1, 0.9, 1.1));
  assert_mapping(_i ? six_face_place : one_face_place);
}
END_TEST

START_TEST(sky_has_its_y_axis_up) {
  set_ramps(6, true);
  rig.scene.look.flags = MJCL_LOOK_SKY;
  const vec views[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
  for (size_t view = 0; view < 6; view++) {
    rig_look(all(3), add(all(3), add(views[view], all(0.1))));
    rig_render();
    size_t count = 0;
    for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
      const vec d = ray_of_pixel(pixel, 0, 0).direction;
      count += check_ramp(pixel, cube_place(xyz(d.x, d.z, -d.y)));
    }
    ck_assert_uint_ge(count, 2000);
    ck_assert_uint_eq(pixels_of_object(-1), PIXEL_COUNT);
  }
}
END_TEST

// A checker, seen from straight above with so many texels from one pixel to the next.
static void render_checker(double texels_per_pixel) {
  const double pixel_m = 2 * 2 * tan(PI / 8) / HEIGHT;
  rig_look(xyz(0.1, 0.2, 2), xyz(0.1, 0.2, 0));
  apply(&rig.geoms[0], MJCL_MAPPING_PLANAR, all(texels_per_pixel / pixel_m / SIDE));
  rig_render();
}

// From 1 at the centre of an even texel, straight to -1 at an odd one's.
static double zigzag(double coordinate) {
  const double pairs = (SIDE * coordinate - 0.5) / 2;
  return 1 - 4 * fabs(pairs - round(pairs));
}

// `sharpness` is the share of the finest level. All the others are grey.
static void assert_checker(double sharpness, double tolerance) {
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    const hit h = first_hit(ray_of_pixel(pixel, 0, 0));
    const vec place = planar_place(&h);
    assert_color(pixel, all(0.5 - 0.5 * sharpness * zigzag(place.x) * zigzag(place.y)), tolerance);
  }
}

START_TEST(filtering_goes_from_bilinear_to_the_mean) {
  set_checker_of_single_texels();
  rig_add_floor();
  render_checker(0.3);
  assert_checker(1, TEXEL_TOLERANCE);
  // Halfway between two levels. OpenGL allows an approximate logarithm, good to about 0.1.
  render_checker(sqrt(2));
  assert_checker(0.5, 0.05);
  render_checker(2.3);
  assert_checker(0, TEXEL_TOLERANCE);
  render_checker(500);
  assert_checker(0, TEXEL_TOLERANCE);
}
END_TEST

static mjcl_geom* add_floor_of_one_texel(const uint8_t* texel, uint32_t channels, bool is_srgb) {
  set_texture((mjcl_texture){
      .texels = texel, .width = 1, .height = 1, .channels = channels, .is_srgb = is_srgb});
  mjcl_geom* ground = rig_add_floor();
  apply(ground, MJCL_MAPPING_PLANAR, all(1));
  rig_look(xyz(0, 0, 2), all(0));
  return ground;
}

START_TEST(srgb_texels_are_decoded) {
  add_floor_of_one_texel((const uint8_t[]){127, 255, 0}, 3, true);
  rig_render();
  assert_color(MIDDLE, xyz(54.0 / 255, 1, 0), COLOR_TOLERANCE);
}
END_TEST

START_TEST(texel_multiplies_the_color_and_leaves_an_opaque_geom_opaque) {
  mjcl_geom* ground = add_floor_of_one_texel((const uint8_t[]){255, 102, 51, 0}, 4, false);
  store(ground->material.rgba, xyz(0.5, 0.5, 1));
  rig_render();
  assert_color(MIDDLE, xyz(0.5, 0.2, 0.2), COLOR_TOLERANCE);
}
END_TEST

START_TEST(each_shadow_light_is_clamped_on_its_own_before_the_texel) {
  add_floor_of_one_texel((const uint8_t[]){102}, 1, false);
  mjcl_light* light = rig_add_light(MJCL_LIGHT_DIRECTIONAL, all(0), xyz(0, 0, -1));
  store(light->diffuse, all(3));
  rig_render();
  assert_color(MIDDLE, all(0.4), COLOR_TOLERANCE);

  light->casts_shadow = 1;
  rig_render();
  assert_color(MIDDLE, all(0.8), COLOR_TOLERANCE);
}
END_TEST

START_TEST(replaced_texture_shows_in_the_next_frame) {
  add_floor_of_one_texel((const uint8_t[]){255}, 1, false);
  rig_render();
  set_texture((mjcl_texture){
      .texels = (const uint8_t[]){51, 51, 51}, .width = 3, .height = 1, .channels = 1});
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &rig.frames, &rig.error));
  assert_color(MIDDLE, all(0.2), COLOR_TOLERANCE);
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, surface_mapping_follows_the_shape, 0, 6);
  tcase_add_loop_test(tests, texture_is_scaled_shifted_and_repeated, 0, 2);
  tcase_add_loop_test(tests, cube_mapping_finds_the_face_and_the_place_on_it, 0, 2);
  tcase_add_test(tests, sky_has_its_y_axis_up);
  tcase_add_test(tests, filtering_goes_from_bilinear_to_the_mean);
  tcase_add_test(tests, srgb_texels_are_decoded);
  tcase_add_test(tests, texel_multiplies_the_color_and_leaves_an_opaque_geom_opaque);
  tcase_add_test(tests, each_shadow_light_is_clamped_on_its_own_before_the_texel);
  tcase_add_test(tests, replaced_texture_shows_in_the_next_frame);
}
