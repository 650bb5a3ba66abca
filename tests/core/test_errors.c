// Bad input gets a status and a message, and leaves the renderer as it was.
#include <string.h>

#include "support/frames.h"
#include "support/meshes.h"
#include "support/rig.h"

// A lit, textured cube, whose picture stays in rig.frames.
static void render_good_scene(void) {
  const mjcl_texture texture = {
      .texels = (const uint8_t[]){200}, .width = 1, .height = 1, .channels = 1};
  ASSERT_OK(mjcl_renderer_set_texture(rig.renderer, 0, &texture, &rig.error));
  rig_set_mesh(0, cube_mesh());
  rig_add_geom(MJCL_SHAPE_MESH, all(0), all(0))->material.mapping = MJCL_MAPPING_PLANAR;
  rig_add_light(MJCL_LIGHT_POINT, xyz(2, 3, 4), all(1));
  rig_look(xyz(3, 2, 3), all(0));
  rig_render();
  ck_assert_uint_gt(pixels_of_object(0), 500);
}

static void assert_still_renders_good_scene(void) {
  mjcl_frames frames = frames_create(rig.renderer, 1);
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &frames, &rig.error));
  ck_assert(frames_equal(rig.renderer, &frames, 0, &rig.frames, 0));
  frames_destroy(&frames);
}

static void assert_refused(mjcl_status status, const char* mistake, const char* word) {
  ck_assert_msg(status == MJCL_ERROR_ARGUMENT, "%s gave status %d", mistake, status);
  ck_assert_msg(strstr(rig.error.message, word), "%s gave \"%s\", which lacks \"%s\"", mistake,
                rig.error.message, word);
  rig.error.message[0] = '\0';
  assert_still_renders_good_scene();
}

// Each of these makes one mistake in a good argument. The message must hold `word`.

#define REFUSE_SCENE(mistake, word)                                                            \
  do {                                                                                         \
    mjcl_geom geom = rig.geoms[0];                                                             \
    mjcl_light light = rig.lights[0];                                                          \
    mjcl_camera camera = rig.cameras[0];                                                       \
    mjcl_scene scene = rig.scene;                                                              \
    scene.geoms = &geom;                                                                       \
    scene.lights = &light;                                                                     \
    scene.cameras = &camera;                                                                   \
    (mistake);                                                                                 \
    assert_refused(mjcl_renderer_set_scene(rig.renderer, &scene, &rig.error), #mistake, word); \
  } while (0)

#define REFUSE_MESH(mistake, word)                                                              \
  do {                                                                                          \
    mjcl_mesh mesh = cube_mesh();                                                               \
    (mistake);                                                                                  \
    assert_refused(mjcl_renderer_set_mesh(rig.renderer, 0, &mesh, &rig.error), #mistake, word); \
  } while (0)

#define REFUSE_TEXTURE(mistake, word)                                                          \
  do {                                                                                         \
    mjcl_texture texture = {.texels = kZeros, .width = 2, .height = 2, .channels = 3};         \
    (mistake);                                                                                 \
    assert_refused(mjcl_renderer_set_texture(rig.renderer, 0, &texture, &rig.error), #mistake, \
                   word);                                                                      \
  } while (0)

#define REFUSE_BATCH(mistake, word)                                                             \
  do {                                                                                          \
    mjcl_batch batch = rig_batch();                                                             \
    (mistake);                                                                                  \
    assert_refused(mjcl_render(rig.renderer, &batch, &rig.frames, &rig.error), #mistake, word); \
  } while (0)

static const uint8_t kZeros[64];

START_TEST(unknown_id_is_refused) {
  render_good_scene();
  REFUSE_SCENE(geom.body = 77, "77");
  REFUSE_SCENE(geom.body = BODY_COUNT, "body");
  REFUSE_SCENE(geom.shape = 77, "77");
  REFUSE_SCENE(geom.mesh = 77, "77");
  REFUSE_SCENE(geom.material.texture = 77, "77");
  REFUSE_SCENE(geom.material.mapping = 77, "77");
  REFUSE_SCENE(light.kind = 77, "77");
  REFUSE_SCENE(light.mount.body = 77, "77");
  REFUSE_SCENE(camera.mount.body = 77, "77");
  REFUSE_SCENE(camera.mount.mode = 77, "77");
  REFUSE_SCENE((camera.mount.mode = MJCL_MOUNT_TARGET, camera.mount.target_body = 77), "77");
  REFUSE_SCENE(camera.projection = 77, "77");
  REFUSE_SCENE((scene.look.flags = MJCL_LOOK_SKY, scene.look.sky_texture = 77), "77");
}
END_TEST

START_TEST(texture_of_the_wrong_kind_is_refused) {
  render_good_scene();
  REFUSE_SCENE(geom.material.mapping = MJCL_MAPPING_CUBE, "cube");
  REFUSE_SCENE(scene.look.flags = MJCL_LOOK_SKY, "cube");
}
END_TEST

START_TEST(bad_count_is_refused) {
  render_good_scene();
  REFUSE_SCENE(scene.camera_count = 0, "camera");
  REFUSE_SCENE(scene.camera_count = MJCL_MAX_CAMERAS + 1, "1025");
  REFUSE_SCENE(scene.light_count = MJCL_MAX_LIGHTS + 1, "1025");
  REFUSE_SCENE(scene.geom_count = MJCL_MAX_GEOMS + 1, "1048577");
  REFUSE_SCENE(scene.body_count = MJCL_MAX_BODIES + 1, "1048577");
  REFUSE_SCENE(scene.geoms = NULL, "geom");
  REFUSE_SCENE(scene.look.samples = 3, "samples");
  REFUSE_SCENE(camera.width_px = 0, "camera");
  REFUSE_SCENE(camera.height_px = MJCL_MAX_SIDE_PX + 1, "16385");

  const mjcl_body bodies[BODY_COUNT] = {[1] = {.descendant_count = 2}};
  REFUSE_SCENE(scene.bodies = bodies, "descendant");
}
END_TEST

START_TEST(number_that_is_not_finite_is_refused) {
  render_good_scene();
  REFUSE_SCENE(geom.pos[1] = NAN, "geom");
  REFUSE_SCENE(geom.quat[3] = NAN, "geom");
  REFUSE_SCENE(geom.size[0] = INFINITY, "geom");
  REFUSE_SCENE(geom.material.rgba[2] = NAN, "geom");
  REFUSE_SCENE(geom.material.texture_scale[0] = INFINITY, "geom");
  REFUSE_SCENE(light.direction[0] = NAN, "light");
  REFUSE_SCENE(light.mount.pos[2] = -INFINITY, "light");
  REFUSE_SCENE(camera.quat[0] = NAN, "camera");
  REFUSE_SCENE(camera.distortion[7] = NAN, "camera");
  REFUSE_SCENE(scene.look.background[1] = NAN, "look");
}
END_TEST

START_TEST(impossible_camera_is_refused) {
  render_good_scene();
  REFUSE_SCENE(camera.fovy_rad = 4, "fovy");
  REFUSE_SCENE(camera.near_m = -1, "near");
  REFUSE_SCENE(camera.near_m = 200, "far");
  REFUSE_SCENE(camera.projection = MJCL_PROJECTION_ORTHOGRAPHIC, "focal");
}
END_TEST

START_TEST(bad_mesh_is_refused) {
  render_good_scene();
  const uint32_t past_the_end[3 * 12] = {[35] = 77};
  const float with_nan[3 * 8] = {[23] = NAN};
  REFUSE_MESH(mesh.faces = past_the_end, "77");
  REFUSE_MESH(mesh.vertex_count = 7, "7");
  REFUSE_MESH(mesh.vertices = NULL, "vert");
  REFUSE_MESH(mesh.vertices = with_nan, "vert");
  REFUSE_MESH(mesh.face_count = MJCL_MAX_TRIANGLES + 1, "16777217");
  REFUSE_MESH((mesh.normals = mesh.vertices, mesh.normal_count = 7), "normal");
  REFUSE_MESH(
      (mesh.texcoords = mesh.vertices, mesh.texcoord_count = 8, mesh.face_texcoords = past_the_end),
      "77");

  const mjcl_mesh cube = cube_mesh();
  assert_refused(mjcl_renderer_set_mesh(rig.renderer, MJCL_MAX_ASSETS, &cube, &rig.error),
                 "an id past the limit", "1048576");
}
END_TEST

START_TEST(bad_skin_is_refused) {
  static skin_storage storage;
  render_good_scene();
  REFUSE_MESH((mesh = skinned(&storage, mesh), storage.first_influence[3] = 1), "influence");
  REFUSE_MESH((mesh = skinned(&storage, mesh), storage.influences[5].weight = NAN), "influence");
  REFUSE_MESH((mesh = skinned(&storage, mesh), storage.skin.flat_face_count = 77), "77");

  // A mesh may be replaced under a scene, so only a render knows both the skin and the bodies.
  const mjcl_mesh stray = skinned(&storage, cube_mesh());
  storage.influences[5].body = 77;
  rig_set_mesh(0, stray);
  const mjcl_batch batch = rig_batch();
  const mjcl_status status = mjcl_render(rig.renderer, &batch, &rig.frames, &rig.error);
  rig_set_mesh(0, cube_mesh());
  assert_refused(status, "a skin on an unknown body", "77");
}
END_TEST

START_TEST(bad_texture_is_refused) {
  render_good_scene();
  REFUSE_TEXTURE(texture.texels = NULL, "texels");
  REFUSE_TEXTURE(texture.width = 0, "0");
  REFUSE_TEXTURE(texture.height = MJCL_MAX_SIDE_PX + 1, "16385");
  REFUSE_TEXTURE(texture.channels = 2, "channels");
  REFUSE_TEXTURE((texture.is_cube = true, texture.height = 4), "cube");
}
END_TEST

START_TEST(bad_batch_is_refused) {
  render_good_scene();
  const mjcl_geom stray = {.shape = MJCL_SHAPE_MESH, .mesh = 77};
  REFUSE_BATCH(batch.body_pos = NULL, "body_pos");
  REFUSE_BATCH(batch.body_quat = NULL, "body_quat");
  REFUSE_BATCH(batch.extra_geom_count = 1, "extra_geoms");
  REFUSE_BATCH((batch.extra_geom_count = 1, batch.extra_geoms = &stray), "77");
}
END_TEST

START_TEST(render_needs_a_scene) {
  const mjcl_batch batch = rig_batch();
  float depth = 0;
  ck_assert_int_eq(mjcl_render(rig.renderer, &batch, &(mjcl_frames){.depth = &depth}, &rig.error),
                   MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "scene"));
  render_good_scene();
}
END_TEST

START_TEST(message_is_optional) {
  render_good_scene();
  rig.geoms[0].body = 77;
  ck_assert_int_eq(mjcl_renderer_set_scene(rig.renderer, &rig.scene, NULL), MJCL_ERROR_ARGUMENT);
  assert_still_renders_good_scene();
}
END_TEST

START_TEST(unknown_device_is_refused_with_the_known_ones) {
  mjcl_renderer* other = rig.renderer;
  const mjcl_device_desc device = {.name = _i ? "77" : "abacus"};
  ck_assert_int_ne(mjcl_renderer_create(&device, &other, &rig.error), MJCL_OK);
  ck_assert_ptr_null(other);
  ck_assert_ptr_nonnull(strstr(rig.error.message, device.name));
  ck_assert_ptr_nonnull(strstr(rig.error.message, mjcl_renderer_device(rig.renderer)->name));
}
END_TEST

START_TEST(unknown_lane_width_is_refused) {
  mjcl_renderer* other = rig.renderer;
  ck_assert_int_eq(mjcl_renderer_create(&(mjcl_device_desc){.lanes = 77}, &other, &rig.error),
                   MJCL_ERROR_ARGUMENT);
  ck_assert_ptr_null(other);
  ck_assert_ptr_nonnull(strstr(rig.error.message, "77"));
}
END_TEST

void add_tests(TCase* tests) {
  tcase_add_test(tests, unknown_id_is_refused);
  tcase_add_test(tests, texture_of_the_wrong_kind_is_refused);
  tcase_add_test(tests, bad_count_is_refused);
  tcase_add_test(tests, number_that_is_not_finite_is_refused);
  tcase_add_test(tests, impossible_camera_is_refused);
  tcase_add_test(tests, bad_mesh_is_refused);
  tcase_add_test(tests, bad_skin_is_refused);
  tcase_add_test(tests, bad_texture_is_refused);
  tcase_add_test(tests, bad_batch_is_refused);
  tcase_add_test(tests, render_needs_a_scene);
  tcase_add_test(tests, message_is_optional);
  tcase_add_loop_test(tests, unknown_device_is_refused_with_the_known_ones, 0, 2);
  tcase_add_test(tests, unknown_lane_width_is_refused);
}
