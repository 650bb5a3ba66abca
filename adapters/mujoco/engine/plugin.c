// Registers mjcl.camera, and passes MuJoCo's calls on to the sensors and the hook.
#include "plugin.h"

#include <stdlib.h>

#include "sensor.h"
#include "status.h"
#include "trial.h"

// What an mjData holds for one instance.
typedef struct {
  mjcl_sensors sensors;
  mjcl_hook hook;
  bool skips_next_compute;
} instance_data;

static instance_data* data_of(const mjData* data, int instance) {
  return (instance_data*)data->plugin_data[instance];
}

// MuJoCo's callbacks have no other way to fail.
static bool succeeds(mjcl_status status, const mjcl_error* error) {
  if (status != MJCL_OK) {
    mjcl_trial_forget();
    mjcl_host_raise(error->message);
  }
  return status == MJCL_OK;
}

// The plugin has no state. But the compiler asks every instance, so this is where to check it.
static int state_size(const mjModel* model, int instance) {
  mjcl_config config;
  mjcl_error error;
  return succeeds(mjcl_config_read(model, instance, &config, &error), &error) ? 0 : -1;
}

static int sensor_size(const mjModel* model, int instance, int sensor) {
  mjcl_trial_note_size_query(model, sensor);
  mjcl_config config;
  mjcl_error error;
  mjcl_status status = mjcl_config_read(model, instance, &config, &error);
  if (status == MJCL_OK && !mjcl_trial_is_sensor_blank(model, sensor)) {
    status = mjcl_sensor_check(model, sensor, &error);
  }
  return succeeds(status, &error) ? (int)mjcl_sensor_size(&config) : -1;
}

static int init(const mjModel* model, mjData* data, int instance) {
  data->plugin_data[instance] = 0;
  instance_data* made = calloc(1, sizeof *made);
  if (!made || mjcl_config_read(model, instance, &made->sensors.config, NULL) != MJCL_OK) {
    free(made);
    return -1;
  }
  made->skips_next_compute = mjcl_trial_is_next(model);
  data->plugin_data[instance] = (uintptr_t)made;
  return 0;
}

static void destroy(mjData* data, int instance) {
  instance_data* own = data_of(data, instance);
  if (own) {
    mjcl_hook_free(&own->hook);
    mjcl_sensors_free(&own->sensors);
    free(own);
    data->plugin_data[instance] = 0;
  }
}

static void copy(mjData* to, const mjModel* model, const mjData* from, int instance) {
  (void)model;
  mjcl_sensors_copy(&data_of(to, instance)->sensors, &data_of(from, instance)->sensors);
}

static void reset(const mjModel* model, mjtNum* state, void* own, int instance) {
  (void)model, (void)state, (void)instance;
  if (own) {
    mjcl_sensors_reset(&((instance_data*)own)->sensors);
  }
}

static void compute(const mjModel* model, mjData* data, int instance, int capability) {
  (void)capability;
  instance_data* own = data_of(data, instance);
  mjcl_trial_forget();
  if (own->skips_next_compute) {
    own->skips_next_compute = false;
    return;
  }
  mjcl_error error;
  (void)succeeds(mjcl_sensors_compute(&own->sensors, model, data, instance, &error), &error);
}

static void advance(const mjModel* model, mjData* data, int instance) {
  instance_data* own = data_of(data, instance);
  mjcl_sensors_advance(&own->sensors, model, data);
  mjcl_hook_advance(&own->hook, data);
}

static const mjpPlugin plugin = {.name = MJCL_PLUGIN_NAME,
                                 .nattribute = MJCL_CONFIG_KEY_COUNT,
                                 .attributes = mjcl_config_keys,
                                 .capabilityflags = mjPLUGIN_SENSOR,
                                 .needstage = mjSTAGE_POS,
                                 .nstate = state_size,
                                 .nsensordata = sensor_size,
                                 .init = init,
                                 .destroy = destroy,
                                 .copy = copy,
                                 .reset = reset,
                                 .compute = compute,
                                 .advance = advance};

static _Atomic int slot = -1;

mjcl_status mjcl_plugin_register(mjcl_error* error) {
  if (slot >= 0) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_host_bind(error));
  const mjpPlugin* existing = mjp_getPlugin(MJCL_PLUGIN_NAME, NULL);
  MJCL_REQUIRE(!existing || existing->init == init,
               "another copy of libmjcl_plugin has registered " MJCL_PLUGIN_NAME "; load only one");
  slot = mjp_registerPlugin(&plugin);
  return MJCL_OK;
}

// For mj_loadPluginLibrary. An mju_error would jump out of the dynamic loader, which is locked.
__attribute__((constructor)) static void register_on_load(void) {
  mjcl_error error;
  if (mjcl_plugin_register(&error) != MJCL_OK) {
    mjcl_host_warn(error.message);
  }
}

mjcl_hook* mjcl_plugin_hook_of(const mjData* data) {
  for (int instance = 0; instance < data->nplugin; instance++) {
    if (data->plugin[instance] == slot && data_of(data, instance)) {
      return &data_of(data, instance)->hook;
    }
  }
  return NULL;
}
