// Draws a real mjvScene through <mjcl/mujoco.h>. Python's tests compare the pictures.
#include <check.h>

#include <mjcl/mujoco.h>

#include "run_tests.h"

enum { SIDE_PX = 33, CENTRE = SIDE_PX * SIDE_PX / 2 };

static const char xml[] =
    "<mujoco><worldbody><camera pos='0 0 3'/><geom size='0.1' pos='9 9 0'/><geom size='0.5'/>"
    "</worldbody></mujoco>";

static mjModel* model;
static mjvScene scene;
static mjcl_error error;

static void make_scene(void) {
  mjSpec* spec = mj_parseXMLString(xml, NULL, NULL, 0);
  model = mj_compile(spec, NULL);
  mj_deleteSpec(spec);
  mjData* data = mj_makeData(model);
  mj_forward(model, data);
  mjvOption option;
  mjv_defaultOption(&option);
  mjvCamera camera = {.type = mjCAMERA_FIXED};
  mjv_defaultScene(&scene);
  mjv_makeScene(model, &scene, 8);
  mjv_updateScene(model, data, &option, NULL, &camera, mjCAT_ALL, &scene);
  mj_deleteData(data);
}

static void free_scene(void) {
  mjv_freeScene(&scene);
  mj_deleteModel(model);
}

static mjcl_visual* make_renderer(void) {
  mjcl_visual* renderer;
  const mjcl_visual_desc desc = {.width_px = SIDE_PX, .height_px = SIDE_PX};
  ck_assert_msg(mjcl_visual_create(model, &desc, &renderer, &error) == MJCL_OK, "%s",
                error.message);
  return renderer;
}

static void render(mjcl_visual* renderer, mjcl_visual_output output, void* pixels) {
  ck_assert_msg(mjcl_visual_render(renderer, &scene, output, pixels, &error) == MJCL_OK, "%s",
                error.message);
}

START_TEST(a_geom_has_its_depth_ids_and_id_color) {
  mjcl_visual* renderer = make_renderer();
  float depth_m[SIDE_PX * SIDE_PX];
  int32_t ids[SIDE_PX * SIDE_PX][2];
  uint8_t rgb[SIDE_PX * SIDE_PX][3];
  render(renderer, MJCL_VISUAL_DEPTH, depth_m);
  render(renderer, MJCL_VISUAL_SEGMENTATION, ids);
  scene.flags[mjRND_SEGMENT] = scene.flags[mjRND_IDCOLOR] = 1;
  render(renderer, MJCL_VISUAL_RGB, rgb);

  ck_assert_float_eq_tol(depth_m[CENTRE], 2.5f, 1e-4f);
  ck_assert_int_eq(ids[CENTRE][0], 1);
  ck_assert_int_eq(ids[CENTRE][1], mjOBJ_GEOM);
  ck_assert_int_eq(ids[0][0], -1);
  ck_assert_int_eq(rgb[CENTRE][0], scene.geoms[1].segid + 1);
  ck_assert_ptr_null(mjcl_visual_next_warning(renderer));
  mjcl_visual_destroy(renderer);
}
END_TEST

// Each marker points at the camera from z = 1, and its nearest point is at z = 2.
START_TEST(a_marker_that_is_added_is_in_front) {
  static const struct {
    int type;
    double size[3], z_m, tolerance_m;
  } markers[] = {{mjGEOM_ARROW, {0.2, 0.2, 2}, 1, 1e-2},
                 {mjGEOM_LINE, {3, 3, 1}, 1, 1e-4},
                 {mjGEOM_TRIANGLE, {1, 1, 0}, 2, 1e-4}};
  mjcl_visual* renderer = make_renderer();
  const double pos[3] = {-1e-4, -1e-4, markers[_i].z_m};
  mjv_initGeom(&scene.geoms[scene.ngeom], markers[_i].type, markers[_i].size, pos, NULL, NULL);
  scene.geoms[scene.ngeom].segid = scene.ngeom;
  scene.ngeom++;
  float depth_m[SIDE_PX * SIDE_PX];
  render(renderer, MJCL_VISUAL_DEPTH, depth_m);

  ck_assert_float_eq_tol(depth_m[CENTRE], 1, (float)markers[_i].tolerance_m);
  mjcl_visual_destroy(renderer);
}
END_TEST

START_TEST(a_layout_with_a_missing_or_other_field_is_refused) {
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view;
  ck_assert_int_eq(mjcl_mujoco_view(model, arrays, &view, &error), MJCL_OK);
  mjcl_scene_layout layout = mjcl_visual_layout();
  mjcl_field fields[128];
  ck_assert_uint_le(layout.field_count, sizeof fields / sizeof *fields);
  layout.fields = memcpy(fields, layout.fields, layout.field_count * sizeof *fields);
  const char* name = fields[0].name;
  fields[0] = _i ? (mjcl_field){name, 0, 8, 8} : (mjcl_field){"mjvGeom.other", 0, 4, 4};

  mjcl_visual* renderer;
  ck_assert_int_eq(mjcl_visual_create_from_view(&view, &layout, NULL, &renderer, &error),
                   MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_null(renderer);
  ck_assert_ptr_nonnull(strstr(error.message, name));
}
END_TEST

int main(void) {
  TCase* tests = tcase_create("mjvScene");
  tcase_add_checked_fixture(tests, make_scene, free_scene);
  tcase_add_test(tests, a_geom_has_its_depth_ids_and_id_color);
  tcase_add_loop_test(tests, a_marker_that_is_added_is_in_front, 0, 3);
  tcase_add_loop_test(tests, a_layout_with_a_missing_or_other_field_is_refused, 0, 2);
  return run_tests("visual", tests);
}
