// <mjcl/lighting.h> and <mjcl/transfer.h>, with the fewest bands. The pytest suite has the rest.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/meshes.h"
#include "support/rig.h"

enum { BANDS = 2, MATERIAL_ID = 3 };
static const mjcl_object ring = {0, OBJECT_TYPE};

static bool white_lambert(void* context, const float view[3], const float* lights, size_t count,
                          float* values) {
  (void)context, (void)view, (void)lights;
  for (size_t i = 0; i < 3 * count; i++) {
    values[i] = (float)(1 / acos(-1));
  }
  return true;
}

// A white torus over a white floor, seen from above, in a furnace.
static void build_scene(void) {
  rig_set_mesh(0, torus_mesh());
  rig_add_geom(MJCL_SHAPE_MESH, xyz(0, 0, 0.4), all(1))->material.id = MATERIAL_ID;
  rig_add_floor();
  rig_look(xyz(0, 0, 4), xyz(0, 0, 0));
  rig_set_scene();
  const float white[3] = {1, 1, 1};
  const mjcl_environment furnace = {
      .values = white, .width = 1, .height = 1, .bands = BANDS, .is_background = true};
  const mjcl_brdf brdf = {.kind = MJCL_BRDF_FUNCTION, .function = white_lambert};
  ASSERT_OK(mjcl_lighting_enable(rig.renderer, true, &rig.error));
  ASSERT_OK(mjcl_lighting_set_environment(rig.renderer, &furnace, &rig.error));
  ASSERT_OK(mjcl_lighting_set_brdf(
      rig.renderer, MATERIAL_ID, &(mjcl_brdf_desc){.layers = &brdf, .layer_count = 1}, &rig.error));
}

static double mean_of(int32_t object_id) {
  double sum = 0;
  for (size_t pixel = 0; pixel < PIXEL_COUNT; pixel++) {
    sum += object_at(pixel) == object_id ? color_at(pixel).y : 0;
  }
  return sum / (double)pixels_of_object(object_id);
}

START_TEST(bounces_give_back_what_a_white_shape_takes_from_a_furnace) {
  build_scene();
  mjcl_transfer_desc desc = {.is_glossy = true, .directions = 128, .grid_side = 12};
  ASSERT_OK(mjcl_transfer_bake(rig.renderer, ring, &desc, &rig.error));
  rig_render();
  const double shaded = mean_of(ring.id);
  ck_assert_double_lt(shaded, 0.97);
  ck_assert_double_lt(color_at(MIDDLE).y, 0.8);

  char path[] = "transfer-XXXXXX";
  close(mkstemp(path));
  ASSERT_OK(mjcl_transfer_save(rig.renderer, ring, path, &rig.error));
  desc.light = MJCL_TRANSFER_INTERREFLECTED;
  ASSERT_OK(mjcl_transfer_bake(rig.renderer, ring, &desc, &rig.error));
  for (mjcl_transfer_mode mode = 0; mode < MJCL_TRANSFER_MODE_COUNT; mode++) {
    ASSERT_OK(mjcl_transfer_set_mode(rig.renderer, ring, mode, &rig.error));
    rig_render();
    ck_assert_double_eq_tol(mean_of(ring.id), 1, 0.01);
    ck_assert_double_eq_tol(color_at(MIDDLE).y, 1, 0.03);
  }

  ASSERT_OK(mjcl_transfer_load(rig.renderer, ring, path, &rig.error));
  unlink(path);
  rig_render();
  ck_assert_double_eq_tol(mean_of(ring.id), shaded, 1e-6);
}
END_TEST

static bool use_the_renderer(void* context, double share) {
  *(mjcl_status*)context = mjcl_transfer_remove(rig.renderer, ring, &rig.error);
  return share < 1;
}

START_TEST(wrong_calls_are_refused_with_their_cause) {
  ck_assert_int_eq(mjcl_lighting_set_exposure(rig.renderer, 2, &rig.error), MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "mjcl_lighting_enable"));
  build_scene();
  const float values[6] = {0};
  const struct {
    mjcl_environment environment;
    const char* cause;
  } cases[] = {
      {{.width = 1, .height = 1}, "are NULL"},
      {{.values = values}, "0 x 0"},
      {{.kind = MJCL_ENVIRONMENT_CUBE, .values = values, .width = 1, .height = 2}, "six squares"},
      {{.kind = MJCL_ENVIRONMENT_KIND_COUNT}, "kind is 4"},
      {{.bands = 1}, "bands is 1"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    ck_assert_int_eq(mjcl_lighting_set_environment(rig.renderer, &cases[i].environment, &rig.error),
                     MJCL_ERROR_ARGUMENT);
    ck_assert_msg(strstr(rig.error.message, cases[i].cause), "%s", rig.error.message);
  }

  mjcl_status inner = MJCL_OK;
  mjcl_transfer_desc desc = {.light = MJCL_TRANSFER_UNSHADOWED};
  ASSERT_OK(mjcl_transfer_bake(rig.renderer, ring, &desc, &rig.error));
  desc.progress = use_the_renderer;
  desc.context = &inner;
  ck_assert_int_eq(mjcl_transfer_bake(rig.renderer, ring, &desc, &rig.error), MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "was stopped"));
  ck_assert_int_eq(inner, MJCL_ERROR_ARGUMENT);
  ASSERT_OK(mjcl_transfer_remove(rig.renderer, ring, &rig.error));
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, bounces_give_back_what_a_white_shape_takes_from_a_furnace);
  tcase_add_test(tests, wrong_calls_are_refused_with_their_cause);
}
