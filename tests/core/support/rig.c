#include "rig.h"

#include "frames.h"

#define CAPACITY(array) (sizeof(array) / sizeof((array)[0]))

test_rig rig;

void rig_start(uint32_t lanes, uint64_t chunk_bytes) {
  rig = (test_rig){
      .lanes = lanes,
      .scene = {.body_count = BODY_COUNT,
                .geoms = rig.geoms,
                .lights = rig.lights,
                .camera_count = 1,
                .cameras = rig.cameras},
      .cameras = {{.width_px = WIDTH,
                   .height_px = HEIGHT,
                   .fovy_rad = (float)(PI / 4),
                   .near_m = 0.01F,
                   .far_m = 100}},
  };
  for (int body = 0; body < BODY_COUNT; body++) {
    rig.body_quat[body][0] = 1;
  }
  const mjcl_device_desc device = {.lanes = lanes, .chunk_bytes = chunk_bytes};
  ASSERT_OK(mjcl_renderer_create(&device, &rig.renderer, &rig.error));
  ck_assert_uint_eq(mjcl_renderer_device(rig.renderer)->lanes, lanes);
}

void rig_stop(void) {
  frames_destroy(&rig.frames);
  mjcl_renderer_destroy(rig.renderer);
  rig.renderer = NULL;
}

mjcl_geom* rig_add_geom(mjcl_shape shape, vec pos, vec size) {
  const uint32_t index = rig.scene.geom_count++;
  ck_assert_uint_lt(index, CAPACITY(rig.geoms));
  mjcl_geom* geom = &rig.geoms[index];
  *geom = (mjcl_geom){.shape = shape,
                      .object_id = (int32_t)index,
                      .object_type = OBJECT_TYPE,
                      .material = {.rgba = {1, 1, 1, 1}}};
  store(geom->pos, pos);
  store(geom->size, size);
  return geom;
}

mjcl_geom* rig_add_floor(void) { return rig_add_geom(MJCL_SHAPE_PLANE, all(0), all(0)); }

mjcl_light* rig_add_light(mjcl_light_kind kind, vec pos, vec direction) {
  const uint32_t index = rig.scene.light_count++;
  ck_assert_uint_lt(index, CAPACITY(rig.lights));
  mjcl_light* light = &rig.lights[index];
  *light = (mjcl_light){.kind = kind, .attenuation = {1, 0, 0}, .cutoff_rad = (float)(PI / 4)};
  store(light->mount.pos, pos);
  store(light->direction, unit(direction));
  store(light->diffuse, all(0.7));
  return light;
}

void rig_set_mesh(uint32_t id, mjcl_mesh mesh) {
  ck_assert_uint_lt(id, CAPACITY(rig.meshes));
  rig.meshes[id] = mesh;
  ASSERT_OK(mjcl_renderer_set_mesh(rig.renderer, id, &mesh, &rig.error));
}

void rig_look(vec eye, vec target) {
  const vec back = unit(sub(eye, target));
  // A tilt about x, then a turn about z.
  const double half_tilt = acos(back.z) / 2;
  const double half_turn = back.x == 0 && back.y == 0 ? 0 : atan2(back.x, -back.y) / 2;
  mjcl_camera* camera = &rig.cameras[0];
  store(camera->mount.pos, eye);
  camera->quat[0] = (float)(cos(half_turn) * cos(half_tilt));
  store(camera->quat + 1, xyz(cos(half_turn) * sin(half_tilt), sin(half_turn) * sin(half_tilt),
                              sin(half_turn) * cos(half_tilt)));
}

mjcl_batch rig_batch(void) {
  return (mjcl_batch){
      .env_count = 1, .body_pos = (float*)rig.body_pos, .body_quat = (float*)rig.body_quat};
}

void rig_set_scene(void) {
  ASSERT_OK(mjcl_renderer_set_scene(rig.renderer, &rig.scene, &rig.error));
}

void rig_render(void) {
  rig_set_scene();
  frames_destroy(&rig.frames);
  rig.frames = frames_create(rig.renderer, 1);
  const mjcl_batch batch = rig_batch();
  ASSERT_OK(mjcl_render(rig.renderer, &batch, &rig.frames, &rig.error));
}

size_t pixels_of_object(int32_t object_id) {
  size_t count = 0;
  for (size_t pixel = 0; pixel < mjcl_renderer_pixel_count(rig.renderer); pixel++) {
    count += object_at(pixel) == object_id;
  }
  return count;
}

void assert_color(size_t pixel, vec expected, double tolerance) {
  const vec color = color_at(pixel);
  const uint8_t* rgb = rig.frames.rgb + 3 * pixel;
  const double rounding = largest(sub(xyz(rgb[0], rgb[1], rgb[2]), times(color, 255)));
  // Not ck_assert, which writes to a file each time it passes. largest() drops a NaN.
  if (isnan(length(color)) || largest(sub(color, expected)) > tolerance || rounding > 0.501) {
    ck_abort_msg("row %zu, column %zu is (%.4f %.4f %.4f), rgb (%d %d %d), not (%.4f %.4f %.4f)",
                 pixel / WIDTH, pixel % WIDTH, color.x, color.y, color.z, rgb[0], rgb[1], rgb[2],
                 expected.x, expected.y, expected.z);
  }
}
