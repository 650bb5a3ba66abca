// The camera sensors of one plugin instance in one mjData.
#ifndef MJCL_ENGINE_SENSOR_H_
#define MJCL_ENGINE_SENSOR_H_

#include "config.h"
#include "shared_scene.h"

typedef struct mjcl_sensors {
  mjcl_config config;
  mjcl_shared_scene* scene;
  const mjModel* scene_model;  // only compared; NULL: look for the scene again
  // The hash of a time and qpos for which the pictures in sensordata still stand; 0: none.
  uint64_t held_for;
  void* pixels;  // one picture as the renderer writes it
} mjcl_sensors;

// The numbers that each sensor takes in sensordata.
size_t mjcl_sensor_size(const mjcl_config* config);

// Fails if the sensor is not on a camera.
mjcl_status mjcl_sensor_check(const mjModel* model, int sensor, mjcl_error* error);

// Fills sensordata, unless the pictures there are to be held.
mjcl_status mjcl_sensors_compute(mjcl_sensors* sensors, const mjModel* model, mjData* data,
                                 int instance, mjcl_error* error);

void mjcl_sensors_advance(mjcl_sensors* sensors, const mjModel* model, const mjData* data);
void mjcl_sensors_reset(mjcl_sensors* sensors);
void mjcl_sensors_copy(mjcl_sensors* to, const mjcl_sensors* from);
void mjcl_sensors_free(mjcl_sensors* sensors);

#endif  // MJCL_ENGINE_SENSOR_H_
