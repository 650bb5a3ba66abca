// Puts a model's parts together as a scene.
#include "adapters/mujoco/adapter.h"
#include "status.h"

#define SKY_RANGE 0.7f

mjcl_status mjcl_import_bodies(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const size_t count = m->body_parentid.count;
  adapter->bodies.count = 0;
  if (!MJCL_LIST_RESIZE(&adapter->bodies, count)) {
    return MJCL_NO_MEMORY("the bodies");
  }
  for (int64_t id = (int64_t)count - 1; id >= 0; id--) {
    mjcl_body* body = &adapter->bodies.items[id];
    body->mass_kg = mjcl_float(&m->body_mass, id);
    mjcl_floats(&m->body_ipos, id, 3, body->center_of_mass);
    const int64_t parent = mjcl_int(&m->body_parentid, id);
    if (parent >= 0 && parent < id) {
      adapter->bodies.items[parent].descendant_count += body->descendant_count + 1;
    }
  }
  return MJCL_OK;
}

// As OpenGL does, a count in between is rounded up.
static uint32_t model_samples(const mjcl_model* m) {
  uint32_t samples = 1;
  while (samples < 16 && samples < mjcl_int(&m->offsamples, 0)) {
    samples *= 2;
  }
  return samples;
}

mjcl_status mjcl_import_look(mjcl_mujoco* adapter, mjcl_look* look, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const mjcl_mujoco_desc* desc = &adapter->options.desc;
  const float extent = mjcl_float(&m->extent, 0);
  *look = (mjcl_look){.samples = desc->samples ? desc->samples : model_samples(m),
                      .ambient = adapter->lights.count == 0 ? MJCL_AMBIENT_WITHOUT_LIGHTS : 0,
                      .sky_range = SKY_RANGE,
                      .haze_ratio = desc->disable_haze ? 0 : mjcl_float(&m->map_haze, 0),
                      .fog_start_m = extent * mjcl_float(&m->map_fogstart, 0),
                      .fog_end_m = extent * mjcl_float(&m->map_fogend, 0)};
  look->flags |= desc->disable_shadows ? MJCL_LOOK_NO_SHADOWS : 0;
  look->flags |= desc->disable_reflections ? MJCL_LOOK_NO_MIRROR : 0;
  look->flags |= desc->pixel_lighting ? MJCL_LOOK_PIXEL_LIGHTING : 0;
  look->flags |= desc->fog ? MJCL_LOOK_FOG : 0;
  mjcl_floats(&m->rgba_haze, 0, 3, look->haze_color);
  mjcl_floats(&m->rgba_fog, 0, 3, look->fog_color);
  for (int64_t id = 0; (size_t)id < m->tex_type.count && !desc->disable_skybox; id++) {
    if (mjcl_int(&m->tex_type, id) == MJ_TEXTURE_SKYBOX) {
      bool is_cube;
      look->flags |= MJCL_LOOK_SKY;
      look->sky_texture = (uint32_t)id;
      return mjcl_import_texture(adapter, id, false, &is_cube, error);
    }
  }
  return MJCL_OK;
}

// Plugins draw through a callback that takes an mjvScene. Of MuJoCo's own, these two kinds have one
// that acts by default.
static mjcl_status warn_of_plugins(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  bool is_on_body = false, is_on_site = false;
  for (int64_t body = 0; (size_t)body < m->body_plugin.count; body++) {
    is_on_body |= mjcl_int(&m->body_plugin, body) >= 0;
  }
  for (int64_t sensor = 0; (size_t)sensor < m->sensor_plugin.count; sensor++) {
    is_on_site |= mjcl_int(&m->sensor_plugin, sensor) >= 0 &&
                  mjcl_int(&m->sensor_objtype, sensor) == MJ_OBJECT_SITE;
  }
  return is_on_body || is_on_site
             ? mjcl_warn(adapter, error, "what a plugin draws by itself, such as %s, is left out",
                         is_on_site ? "the cells of a touch grid" : "the stress in a cable")
             : MJCL_OK;
}

// In MuJoCo's order, which decides what shows at equal depth.
mjcl_status mjcl_import_objects(mjcl_mujoco* adapter, mjcl_error* error) {
  adapter->geoms.count = 0;
  adapter->figures.all.count = 0;
  adapter->figures.most_geoms = 0;
  adapter->figures.wrapping_tendon = -1;
  MJCL_TRY(mjcl_import_flexes(adapter, error));
  MJCL_TRY(mjcl_import_skins(adapter, error));
  MJCL_TRY(mjcl_import_geoms(adapter, error));
  MJCL_TRY(mjcl_import_tendons(adapter, error));
  return mjcl_import_rods(adapter, error);
}

mjcl_status mjcl_import_scene(mjcl_mujoco* adapter, mjcl_error* error) {
  mjcl_scene* scene = &adapter->scene;
  *scene = (mjcl_scene){0};
  MJCL_TRY(mjcl_import_cameras(adapter, error));
  MJCL_TRY(mjcl_import_bodies(adapter, error));
  MJCL_TRY(warn_of_plugins(adapter, error));
  MJCL_TRY(mjcl_import_objects(adapter, error));
  MJCL_TRY(mjcl_import_lights(adapter, error));
  MJCL_TRY(mjcl_match_tables(adapter, error));
  MJCL_TRY(mjcl_import_look(adapter, &scene->look, error));
  scene->body_count = (uint32_t)adapter->bodies.count;
  scene->bodies = adapter->bodies.items;
  scene->geom_count = (uint32_t)adapter->geoms.count;
  scene->geoms = adapter->geoms.items;
  scene->light_count = (uint32_t)adapter->lights.count;
  scene->lights = adapter->lights.items;
  scene->camera_count = (uint32_t)adapter->cameras.count;
  scene->cameras = adapter->cameras.items;
  const mjcl_status status = mjcl_renderer_set_scene(adapter->core, scene, error);
  if (status == MJCL_ERROR_ARGUMENT) {
    mjcl_model_name_bad_number(&adapter->model, error);
  }
  return status;
}
