#include "showcase.h"

#include "meshes.h"

enum { TORUS, SKIN };
enum { FLAT_TEXTURE, CUBE_TEXTURE };

static void set_assets(void) {
  static grid_storage sheet;
  static skin_storage skin;
  rig_set_mesh(TORUS, torus_mesh());
  rig_set_mesh(SKIN, skinned(&skin, grid_mesh(&sheet, 3, 3, sheet_point)));

  uint8_t texels[6 * 4 * 4 * 3];
  for (size_t i = 0; i < sizeof texels; i++) {
    texels[i] = (uint8_t)(37 * i);
  }
  // Sides that are no power of two make for uneven mipmaps.
  const mjcl_texture flat = {.texels = texels, .width = 7, .height = 5, .channels = 4};
  const mjcl_texture cube = {
      .texels = texels, .width = 4, .height = 24, .channels = 3, .is_cube = true};
  ASSERT_OK(mjcl_renderer_set_texture(rig.renderer, FLAT_TEXTURE, &flat, &rig.error));
  ASSERT_OK(mjcl_renderer_set_texture(rig.renderer, CUBE_TEXTURE, &cube, &rig.error));
}

static mjcl_geom* add_textured(mjcl_shape shape, vec pos, vec size, mjcl_mapping mapping) {
  mjcl_geom* geom = rig_add_geom(shape, pos, size);
  geom->material = (mjcl_material){
      .rgba = {0.9F, 0.7F, 0.5F, 1},
      .specular = 0.5F,
      .shininess = 0.3F,
      .mapping = mapping,
      .texture = mapping == MJCL_MAPPING_CUBE ? CUBE_TEXTURE : FLAT_TEXTURE,
      .texture_scale = {1, 1, 1},
  };
  return geom;
}

static void add_geoms(void) {
  mjcl_geom* ground = add_textured(MJCL_SHAPE_PLANE, all(0), all(0), MJCL_MAPPING_PLANAR);
  ground->material.reflectance = 0.3F;
  store(ground->cell_m, all(0.5));

  add_textured(MJCL_SHAPE_SPHERE, xyz(-1.2, -0.8, 0.5), all(0.45), MJCL_MAPPING_CUBE)->body = 1;
  add_textured(MJCL_SHAPE_CAPSULE, xyz(-1.3, 0.8, 1.2), all(0.45), MJCL_MAPPING_SURFACE);
  add_textured(MJCL_SHAPE_CYLINDER, xyz(1.3, 0.8, 1.2), all(0.5), MJCL_MAPPING_SURFACE)->body = 2;
  store(add_textured(MJCL_SHAPE_BOX, xyz(1.2, -0.8, 0.4), all(0.4), MJCL_MAPPING_SURFACE)->cell_m,
        all(0.2));
  add_textured(MJCL_SHAPE_ELLIPSOID, xyz(0, -1.4, 0.3), xyz(0.6, 0.4, 0.3), MJCL_MAPPING_NONE)
      ->material.rgba[3] = 0.5F;

  mjcl_geom* torus = add_textured(MJCL_SHAPE_MESH, xyz(0, 1, 1.4), all(0.8), MJCL_MAPPING_SURFACE);
  torus->mesh = TORUS;
  torus->flags = MJCL_GEOM_FOREGROUND;
  mjcl_geom* skin = add_textured(MJCL_SHAPE_MESH, all(0), all(0), MJCL_MAPPING_SURFACE);
  skin->mesh = SKIN;
  skin->flags = MJCL_GEOM_TWO_SIDED;
}

static void add_lights(void) {
  store(rig_add_light(MJCL_LIGHT_HEAD, all(0), xyz(0, 0, -1))->specular, all(0.5));
  rig_add_light(MJCL_LIGHT_DIRECTIONAL, xyz(0, 0, 5), xyz(1, 1, -2))->shadow_window = 2;
  rig_add_light(MJCL_LIGHT_SPOT, xyz(0, -2, 4), xyz(0, 1, -2))->mount.body = 1;
  rig_add_light(MJCL_LIGHT_POINT, xyz(2, -1, 3), xyz(0, 0, -1));
  for (uint32_t index = 0; index < rig.scene.light_count; index++) {
    store(rig.lights[index].diffuse, all(0.25));
    rig.lights[index].casts_shadow = index > 0;
  }
}

static void add_cameras(uint32_t side_px) {
  rig_look(xyz(0, -4, 2.6), xyz(0, 0, 0.7));
  mjcl_camera* cameras = rig.cameras;
  cameras[0].width_px = side_px;
  cameras[0].height_px = side_px - 2;
  cameras[0].fovy_rad = 1;
  cameras[1] = cameras[2] = cameras[0];
  cameras[0].distortion[0] = 0.05F;

  cameras[1].projection = MJCL_PROJECTION_ORTHOGRAPHIC;
  cameras[1].width_px = side_px / 2;
  cameras[1].focal_px[0] = cameras[1].focal_px[1] = (float)side_px / 4;

  cameras[2].projection = MJCL_PROJECTION_FISHEYE;
  cameras[2].height_px = side_px / 3;
  cameras[2].mount.mode = MJCL_MOUNT_TARGET;
  cameras[2].mount.target_body = 2;
  rig.scene.camera_count = 3;
}

void showcase_build(uint32_t side_px) {
  set_assets();
  add_geoms();
  add_lights();
  add_cameras(side_px);
  rig.scene.look = (mjcl_look){
      .flags = MJCL_LOOK_SKY | MJCL_LOOK_FOG,
      .samples = 4,
      .ambient = 0.1F,
      .sky_texture = CUBE_TEXTURE,
      .sky_range = 0.7F,
      .haze_ratio = 0.3F,
      .haze_color = {1, 1, 1},
      .fog_start_m = 3,
      .fog_end_m = 200,
  };
  showcase_pose(0, (float*)rig.body_pos, (float*)rig.body_quat);
}

void showcase_pose(size_t state, float* body_pos, float* body_quat) {
  for (size_t body = 0; body < BODY_COUNT; body++) {
    const double phase = (double)(state + 3 * body);
    const double reach = body == 0 ? 0 : 0.1;
    store(body_pos + 3 * body, times(xyz(sin(phase), cos(phase), 3), reach));
    store_rotation(body_quat + 4 * body, xyz(1, 2, 3), reach * sin(2 * phase));
  }
}
