// The <config> keys of an instance of mjcl.camera.
#ifndef MJCL_ENGINE_CONFIG_H_
#define MJCL_ENGINE_CONFIG_H_

#include "host.h"

typedef enum mjcl_sensor_output {
  MJCL_SENSOR_RGB,
  MJCL_SENSOR_DEPTH,
  MJCL_SENSOR_SEGMENTATION
} mjcl_sensor_output;

typedef struct mjcl_config {
  uint32_t width_px;
  uint32_t height_px;
  mjcl_sensor_output output;
  uint32_t samples;  // 0: the model's
  bool disable_shadows;
  uint32_t every;
  char device[128];
} mjcl_config;

enum { MJCL_CONFIG_KEY_COUNT = 7 };
extern const char* const mjcl_config_keys[MJCL_CONFIG_KEY_COUNT];

mjcl_status mjcl_config_read(const mjModel* model, int instance, mjcl_config* config,
                             mjcl_error* error);

#endif  // MJCL_ENGINE_CONFIG_H_
