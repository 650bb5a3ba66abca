#include "sensor.h"

#include <math.h>
#include <stdlib.h>

#include "hash.h"
#include "status.h"

size_t mjcl_sensor_size(const mjcl_config* config) {
  static const size_t channels[] = {
      [MJCL_SENSOR_RGB] = 3, [MJCL_SENSOR_DEPTH] = 1, [MJCL_SENSOR_SEGMENTATION] = 2};
  return channels[config->output] * config->width_px * config->height_px;
}

mjcl_status mjcl_sensor_check(const mjModel* model, int sensor, mjcl_error* error) {
  const char* name = mj_id2name(model, mjOBJ_SENSOR, sensor);
  MJCL_REQUIRE(model->sensor_objtype[sensor] == mjOBJ_CAMERA && model->sensor_objid[sensor] >= 0,
               "sensor %d (\"%s\") is not on a camera; it needs objtype=\"camera\" and an objname",
               sensor, name ? name : "");
  return MJCL_OK;
}

static mjcl_status reserve_pixels(mjcl_sensors* sensors, mjcl_frames* frames_out,
                                  mjcl_error* error) {
  const mjcl_sensor_output output = sensors->config.output;
  if (!sensors->pixels) {
    const size_t number_bytes = output == MJCL_SENSOR_RGB ? sizeof(uint8_t) : sizeof(int32_t);
    sensors->pixels = calloc(mjcl_sensor_size(&sensors->config), number_bytes);
  }
  if (!sensors->pixels) {
    return MJCL_NO_MEMORY("a picture");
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
  const size_t size = mjcl_sensor_size(config);
  MJCL_REQUIRE(size == (size_t)model->sensor_dim[sensor],
               "sensor %d has room for %d numbers, but the mjData was made for a picture of %zu; "
               "make a new mjData for this model",
               sensor, model->sensor_dim[sensor], size);
  if (sensors->scene_model != model) {
    MJCL_TRY(mjcl_shared_scene_find(model, config->device, &sensors->scene, error));
    sensors->scene_model = model;
  }
  const mjcl_mujoco_camera camera = {.id = model->sensor_objid[sensor]};
  const mjcl_mujoco_desc desc = {.width_px = config->width_px,
                                 .height_px = config->height_px,
                                 .cameras = &camera,
                                 .camera_count = 1,
                                 .samples = config->samples,
                                 .disable_shadows = config->disable_shadows,
                                 .device = {.name = config->device}};
  mjcl_frames frames;
  MJCL_TRY(reserve_pixels(sensors, &frames, error));
  MJCL_TRY(mjcl_shared_scene_render(sensors->scene, model, data, &desc, &frames, error));
  widen(&frames, size, data->sensordata + model->sensor_adr[sensor]);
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
