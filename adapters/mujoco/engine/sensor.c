#include "sensor.h"

#include <math.h>
#include <stdlib.h>

#include "hash.h"
#include "status.h"

enum { DEFAULT_SIDE_PX = 84 };

static size_t channel_count(mjcl_sensor_output output) {
  return output == MJCL_SENSOR_RGB ? 3 : output == MJCL_SENSOR_SEGMENTATION ? 2 : 1;
}

static uint32_t side_px(uint32_t configured_px, int resolution_px) {
  // A camera without a resolution has 1 x 1.
  return configured_px       ? configured_px
         : resolution_px > 1 ? (uint32_t)resolution_px
                             : DEFAULT_SIDE_PX;
}

static mjcl_mujoco_camera camera_of(const mjModel* model, const mjcl_config* config, int sensor) {
  const int id = model->sensor_objid[sensor];
  const int* resolution_px = model->cam_resolution + 2 * (ptrdiff_t)id;
  return (mjcl_mujoco_camera){.id = id,
                              .width_px = side_px(config->width_px, resolution_px[0]),
                              .height_px = side_px(config->height_px, resolution_px[1])};
}

mjcl_status mjcl_sensor_size(const mjModel* model, const mjcl_config* config, int sensor,
                             int* size_out, mjcl_error* error) {
  const char* name = mj_id2name(model, mjOBJ_SENSOR, sensor);
  MJCL_REQUIRE(model->sensor_objtype[sensor] == mjOBJ_CAMERA && model->sensor_objid[sensor] >= 0,
               "sensor %d (\"%s\") is not on a camera; it needs objtype=\"camera\" and an objname",
               sensor, name ? name : "");
  const mjcl_mujoco_camera camera = camera_of(model, config, sensor);
  MJCL_REQUIRE(camera.width_px <= MJCL_MAX_SIDE_PX && camera.height_px <= MJCL_MAX_SIDE_PX,
               "the camera of sensor %d (\"%s\") has a resolution of %u x %u; set a width and a "
               "height of at most %d",
               sensor, name ? name : "", camera.width_px, camera.height_px, MJCL_MAX_SIDE_PX);
  *size_out = (int)(channel_count(config->output) * camera.width_px * camera.height_px);
  return MJCL_OK;
}

static mjcl_status reserve_pixels(mjcl_sensors* sensors, size_t count, mjcl_frames* frames_out,
                                  mjcl_error* error) {
  const mjcl_sensor_output output = sensors->config.output;
  const size_t size_bytes = count * (output == MJCL_SENSOR_RGB ? 1 : 4);
  if (size_bytes > sensors->pixels_bytes) {
    void* grown = realloc(sensors->pixels, size_bytes);
    if (!grown) {
      return MJCL_NO_MEMORY("a picture");
    }
    sensors->pixels = grown;
    sensors->pixels_bytes = size_bytes;
  }
  *frames_out =
      (mjcl_frames){.rgb = output == MJCL_SENSOR_RGB ? sensors->pixels : NULL,
                    .depth = output == MJCL_SENSOR_DEPTH ? sensors->pixels : NULL,
                    .segmentation = output == MJCL_SENSOR_SEGMENTATION ? sensors->pixels : NULL};
  return MJCL_OK;
}

static void widen(const mjcl_frames* frames, size_t count, mjtNum* values) {
  for (size_t i = 0; frames->rgb && i < count; i++) {
    values[i] = frames->rgb[i];
  }
  for (size_t i = 0; frames->depth && i < count; i++) {
    values[i] = frames->depth[i];
  }
  for (size_t i = 0; frames->segmentation && i < count; i++) {
    values[i] = frames->segmentation[i];
  }
}

static mjcl_status take_picture(mjcl_sensors* sensors, const mjModel* model, mjData* data,
                                int sensor, mjcl_error* error) {
  const mjcl_config* config = &sensors->config;
  int size;
  MJCL_TRY(mjcl_sensor_size(model, config, sensor, &size, error));
  MJCL_REQUIRE(size == model->sensor_dim[sensor],
               "sensor %d has room for %d numbers, but its picture has %d; compile the model again "
               "after changing cam_resolution",
               sensor, model->sensor_dim[sensor], size);
  if (sensors->scene_model != model) {
    MJCL_TRY(mjcl_shared_scene_find(model, config->device, &sensors->scene, error));
    sensors->scene_model = model;
  }
  const mjcl_mujoco_camera camera = camera_of(model, config, sensor);
  const mjcl_mujoco_desc desc = {.cameras = &camera,
                                 .camera_count = 1,
                                 .samples = config->samples,
                                 .disable_shadows = config->disable_shadows,
                                 .device = {.name = config->device}};
  mjcl_frames frames;
  MJCL_TRY(reserve_pixels(sensors, (size_t)size, &frames, error));
  MJCL_TRY(mjcl_shared_scene_render(sensors->scene, model, data, &desc, &frames, error));
  widen(&frames, (size_t)size, data->sensordata + model->sensor_adr[sensor]);
  return MJCL_OK;
}

// Never 0.
static uint64_t hash_state(const mjModel* model, const mjData* data) {
  const uint64_t hash = mjcl_hash_bytes(0, &data->time, sizeof data->time);
  return mjcl_hash_bytes(hash, data->qpos, (size_t)model->nq * sizeof *data->qpos) | 1;
}

// The schedule follows the time, which is part of the state, so that a restored state replays it.
// A state that no step led to gets a picture at once: mujoco.rollout runs one environment after
// another in the same mjData, and the last one's picture must not show.
static bool is_due(const mjcl_sensors* sensors, const mjModel* model, const mjData* data) {
  const double step = round(data->time / model->opt.timestep);
  return fmod(step, sensors->config.every) == 0 || sensors->held_for != hash_state(model, data);
}

mjcl_status mjcl_sensors_compute(mjcl_sensors* sensors, const mjModel* model, mjData* data,
                                 int instance, mjcl_error* error) {
  if (!is_due(sensors, model, data)) {
    return MJCL_OK;
  }
  sensors->held_for = 0;
  for (int sensor = 0; sensor < model->nsensor; sensor++) {
    if (model->sensor_type[sensor] == mjSENS_PLUGIN && model->sensor_plugin[sensor] == instance) {
      MJCL_TRY(take_picture(sensors, model, data, sensor, error));
      sensors->held_for = hash_state(model, data);
    }
  }
  return MJCL_OK;
}

void mjcl_sensors_advance(mjcl_sensors* sensors, const mjModel* model, const mjData* data) {
  const bool was_computed = !(model->opt.disableflags & mjDSBL_SENSOR);
  sensors->held_for = sensors->held_for && was_computed ? hash_state(model, data) : 0;
}

void mjcl_sensors_reset(mjcl_sensors* sensors) {
  sensors->held_for = 0;
  sensors->scene_model = NULL;  // an episode may start with new terrain or textures
}

void mjcl_sensors_copy(mjcl_sensors* to, const mjcl_sensors* from) {
  mjcl_shared_scene* replaced = to->scene;
  to->scene = mjcl_shared_scene_retain(from->scene);
  to->scene_model = from->scene_model;
  to->held_for = from->held_for;
  mjcl_shared_scene_release(replaced);
}

void mjcl_sensors_free(mjcl_sensors* sensors) {
  mjcl_shared_scene_release(sensors->scene);
  free(sensors->pixels);
}
