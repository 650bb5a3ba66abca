// Puts an mjvScene's lights, look and geoms together, and has the core draw them.
#include <string.h>

#include "adapters/mujoco/visual/visual.h"
#include "status.h"

static mjcl_light convert_light(const mjcl_visual* visual, const mjcl_mjv_light* source) {
  const bool is_directional = source->directional || source->type == MJ_LIGHT_DIRECTIONAL;
  mjcl_light light = {.kind = is_directional                   ? MJCL_LIGHT_DIRECTIONAL
                              : source->type == MJ_LIGHT_POINT ? MJCL_LIGHT_POINT
                                                               : MJCL_LIGHT_SPOT,
                      .cutoff_rad = (float)(source->cutoff * MJCL_RADIANS_PER_DEGREE),
                      .exponent = source->exponent};
  memcpy(light.mount.pos, source->pos, sizeof source->pos);
  memcpy(light.direction, source->dir, sizeof source->dir);
  memcpy(light.ambient, source->ambient, sizeof source->ambient);
  memcpy(light.diffuse, source->diffuse, sizeof source->diffuse);
  memcpy(light.specular, source->specular, sizeof source->specular);
  // OpenGL measures the distance to a light in the room.
  for (int power = 0; power < 3; power++) {
    light.attenuation[power] = source->attenuation[power] * powf(visual->room_scale, (float)power);
  }
  mjcl_import_shadow(visual->adapter, source->castshadow, &light);
  return light;
}

static mjcl_status import_light(mjcl_visual* visual, size_t index, mjcl_error* error) {
  const mjcl_mjv_light source = mjcl_mjv_read_light(&visual->layout, &visual->scene, index);
  if (source.type > MJ_LIGHT_POINT) {
    return mjcl_warn(visual->adapter, error,
                     "scene.lights[%zu] is an image light, and gives no light here", index);
  }
  if (!mjcl_are_drawable(source.pos, 3) || !mjcl_are_drawable(source.dir, 3)) {
    return mjcl_visual_warn_undrawable(visual, error);
  }
  mjcl_light* added = MJCL_LIST_ADD(&visual->adapter->lights);
  if (!added) {
    return MJCL_NO_MEMORY("the lights");
  }
  *added = convert_light(visual, &source);
  return MJCL_OK;
}

static mjcl_status import_look(mjcl_visual* visual, mjcl_look* look, mjcl_error* error) {
  const mjcl_mjv_scene* scene = &visual->scene;
  const mjcl_model* m = &visual->adapter->model;
  mjcl_mujoco_desc* switches = &visual->adapter->options.desc;
  switches->disable_shadows = !scene->flags.SHADOW;
  switches->disable_reflections = !scene->flags.REFLECTION;
  switches->disable_skybox = !scene->flags.SKYBOX;
  switches->disable_haze = !scene->flags.HAZE;
  switches->fog = scene->flags.FOG;
  MJCL_TRY(mjcl_import_look(visual->adapter, look, error));
  look->fog_start_m /= visual->room_scale;
  look->fog_end_m /= visual->room_scale;
  look->flags |= scene->flags.ADDITIVE ? MJCL_LOOK_ADDITIVE : 0;
  look->flags |= scene->flags.WIREFRAME ? MJCL_LOOK_WIREFRAME : 0;
  look->wire_width_px = mjcl_float(&m->linewidth, 0);
  look->wire_slices = (uint32_t)mjcl_int(&m->numslices, 0);
  look->wire_stacks = (uint32_t)mjcl_int(&m->numstacks, 0);
  return MJCL_OK;
}

mjcl_status mjcl_visual_draw(mjcl_visual* visual, mjcl_pass pass, const mjcl_frames* frames,
                             mjcl_error* error) {
  mjcl_mujoco* adapter = visual->adapter;
  mjcl_scene scene = {.body_count = 1, .camera_count = 1, .cameras = &visual->camera};
  visual->pass = pass;
  adapter->lights.count = 0;
  if (pass == MJCL_PASS_COLOR) {
    for (size_t i = 0; i < (size_t)visual->scene.nlight; i++) {
      MJCL_TRY(import_light(visual, i, error));
    }
    MJCL_TRY(import_look(visual, &scene.look, error));
  }
  MJCL_TRY(mjcl_visual_import_geoms(visual, error));
  scene.light_count = (uint32_t)adapter->lights.count;
  scene.lights = adapter->lights.items;
  scene.geom_count = (uint32_t)visual->geoms.count;
  scene.geoms = visual->geoms.items;
  MJCL_TRY(mjcl_renderer_set_scene(adapter->core, &scene, error));

  const mjcl_batch world = {
      .env_count = 1, .body_pos = (const float[3]){0}, .body_quat = (const float[4]){1}};
  return mjcl_render(adapter->core, &world, frames, error);
}
