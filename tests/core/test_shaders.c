// Shaders through the C interface.
#include <string.h>

#include "support/rig.h"

#define ASSERT_REFUSED(call, words)                                           \
  do {                                                                        \
    ck_assert_int_eq(call, MJCL_ERROR_ARGUMENT);                              \
    ck_assert_msg(strstr(rig.error.message, words), "%s", rig.error.message); \
  } while (0)

static const mjcl_shader_field lift = {"lift", 1, (const float[]){0.25f}};
static const char* const palette = "palette";
static const mjcl_shader lifting = {
    .vertex = "out->position.z += uniforms->lift;",
    .fragment = "out->color = sample_nearest(scene, textures->palette, 0).xyz;",
    .uniforms = &lift,
    .uniform_count = 1,
    .textures = &palette,
    .texture_count = 1};

static void set_lifting(void) {
  const mjcl_shader_texture texture = {(const float[]){0.2f, 0.4f, 0.6f}, 1, 1, 3};
  ASSERT_OK(mjcl_renderer_set_shader(rig.renderer, &lifting, &rig.error));
  ASSERT_OK(mjcl_renderer_set_shader_texture(rig.renderer, palette, &texture, &rig.error));
}

START_TEST(every_primitive_follows_the_vertex_stage) {
  const mjcl_shape shape = (mjcl_shape)_i;
  const double top = shape == MJCL_SHAPE_PLANE ? 0 : shape == MJCL_SHAPE_CAPSULE ? 1 : 0.5;
  rig_add_geom(shape, xyz(0, 0, 0), xyz(0.5, 0.5, 0.5));
  rig_look(xyz(0, 0, 4), xyz(0, 0, 0));
  set_lifting();
  rig_render();
  ck_assert_double_eq_tol(rig.frames.depth[MIDDLE], 4 - top - 0.25, 1e-5);
  assert_color(MIDDLE, xyz(0.2, 0.4, 0.6), 1e-6);

  ASSERT_OK(mjcl_renderer_set_uniform(rig.renderer, "lift", (const float[]){1}, 1, 1, &rig.error));
  rig_render();
  ck_assert_double_eq_tol(rig.frames.depth[MIDDLE], 4 - top - 1, 1e-5);

  ASSERT_OK(mjcl_renderer_set_shader(rig.renderer, NULL, &rig.error));
  rig_render();
  ck_assert_double_eq_tol(rig.frames.depth[MIDDLE], 4 - top, 1e-5);
}
END_TEST

START_TEST(a_refused_shader_leaves_the_last_one) {
  rig_add_floor();
  rig_look(xyz(0, 0, 4), xyz(0, 0, 0));
  set_lifting();
  const mjcl_shader without_array = {.uniform_count = 1};
  ASSERT_REFUSED(mjcl_renderer_set_shader(rig.renderer, &without_array, &rig.error), "NULL");
  ASSERT_REFUSED(
      mjcl_renderer_set_uniform(rig.renderer, "lift", (const float[]){1, 2}, 2, 0, &rig.error),
      "is given 2 floats; it has 1");
  rig_render();
  ck_assert_double_eq_tol(rig.frames.depth[MIDDLE], 3.75, 1e-4);
}
END_TEST

START_TEST(a_texture_must_be_set_before_a_render) {
  rig_set_scene();
  ASSERT_OK(mjcl_renderer_set_shader(rig.renderer, &lifting, &rig.error));
  const mjcl_batch batch = rig_batch();
  ASSERT_REFUSED(mjcl_render(rig.renderer, &batch, &(mjcl_frames){0}, &rig.error),
                 "\"palette\" has not been set");
}
END_TEST

START_TEST(there_are_seven_built_in_shaders) {
  uint32_t count = 0;
  for (; mjcl_builtin_shader_name(count); count++) {
    const mjcl_shader* shader = mjcl_builtin_shader(mjcl_builtin_shader_name(count));
    ck_assert_ptr_nonnull(shader);
    ASSERT_OK(mjcl_renderer_set_shader(rig.renderer, shader, &rig.error));
  }
  ck_assert_uint_eq(count, 7);
  ck_assert_ptr_null(mjcl_builtin_shader("blinn"));
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_loop_test(tests, every_primitive_follows_the_vertex_stage, MJCL_SHAPE_PLANE,
                      MJCL_SHAPE_MESH);
  tcase_add_test(tests, a_refused_shader_leaves_the_last_one);
  tcase_add_test(tests, a_texture_must_be_set_before_a_render);
  tcase_add_test(tests, there_are_seven_built_in_shaders);
}
