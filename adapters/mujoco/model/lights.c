// The headlight and the model's lights.
#include <math.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

#define WIDEST_WINDOW_RAD (80 * MJCL_RADIANS_PER_DEGREE)

void mjcl_import_shadow(const mjcl_mujoco* adapter, bool casts_shadow, mjcl_light* light) {
  const mjcl_model* m = &adapter->model;
  const double extent = mjcl_real(&m->extent, 0);
  const double window =
      light->kind == MJCL_LIGHT_DIRECTIONAL
          ? extent * mjcl_real(&m->map_shadowclip, 0)
          : tan(fmin(light->cutoff_rad * mjcl_real(&m->map_shadowscale, 0), WIDEST_WINDOW_RAD));
  light->casts_shadow = casts_shadow && mjcl_int(&m->shadowsize, 0) > 0;
  // To the core a window of 0 is none at all.
  light->shadow_window = adapter->options.desc.unlimited_shadows ? 0 : (float)fmax(window, 1e-9);
  light->shadow_near_m = (float)(extent * mjcl_real(&m->map_znear, 0));
}

static mjcl_light read_light(const mjcl_mujoco* adapter, int64_t id, int64_t type) {
  const mjcl_model* m = &adapter->model;
  const mjcl_array* const positions[3] = {&m->light_pos, &m->light_pos0, &m->light_poscom0};
  mjcl_light light = {
      .kind = type == MJ_LIGHT_SPOT    ? MJCL_LIGHT_SPOT
              : type == MJ_LIGHT_POINT ? MJCL_LIGHT_POINT
                                       : MJCL_LIGHT_DIRECTIONAL,
      .mount = mjcl_import_mount(mjcl_int(&m->light_mode, id), mjcl_int(&m->light_bodyid, id),
                                 mjcl_int(&m->light_targetbodyid, id), positions, id),
      .cutoff_rad = (float)(mjcl_real(&m->light_cutoff, id) * MJCL_RADIANS_PER_DEGREE),
      .exponent = mjcl_float(&m->light_exponent, id)};
  const bool tracks =
      light.mount.mode == MJCL_MOUNT_TRACK || light.mount.mode == MJCL_MOUNT_TRACK_COM;
  mjcl_floats(tracks ? &m->light_dir0 : &m->light_dir, id, 3, light.direction);
  mjcl_floats(&m->light_ambient, id, 3, light.ambient);
  mjcl_floats(&m->light_diffuse, id, 3, light.diffuse);
  mjcl_floats(&m->light_specular, id, 3, light.specular);
  mjcl_floats(&m->light_attenuation, id, 3, light.attenuation);
  mjcl_import_shadow(adapter, mjcl_int(&m->light_castshadow, id), &light);
  return light;
}

mjcl_status mjcl_import_lights(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  if (!MJCL_LIST_RESIZE(&adapter->lights, m->light_mode.count + 1)) {
    return MJCL_NO_MEMORY("the lights");
  }
  mjcl_light* next = adapter->lights.items;
  if (mjcl_int(&m->headlight_active, 0)) {
    *next = (mjcl_light){.kind = MJCL_LIGHT_HEAD};
    mjcl_floats(&m->headlight_ambient, 0, 3, next->ambient);
    mjcl_floats(&m->headlight_diffuse, 0, 3, next->diffuse);
    mjcl_floats(&m->headlight_specular, 0, 3, next->specular);
    next++;
  }
  for (int64_t id = 0; (size_t)id < m->light_mode.count; id++) {
    const int64_t type = mjcl_int(m->light_type.count ? &m->light_type : &m->light_directional, id);
    if (!mjcl_int(&m->light_active, id)) {
      continue;
    }
    if (type > MJ_LIGHT_POINT) {
      MJCL_TRY(mjcl_warn(adapter, error, "light %d is an image light, and gives no light here",
                         (int)id));
    } else {
      *next++ = read_light(adapter, id, type);
    }
  }
  adapter->lights.count = (size_t)(next - adapter->lights.items);
  return MJCL_OK;
}
