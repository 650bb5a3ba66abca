#include "config.h"

#include <stdio.h>
#include <stdlib.h>

#include "status.h"

// Not the camera's resolution: MuJoCo asks for a sensor's size before it says which camera it is
// on.
enum { DEFAULT_SIDE_PX = 84 };

const char* const mjcl_config_keys[MJCL_CONFIG_KEY_COUNT] = {
    "width", "height", "output", "samples", "shadows", "every", "device"};

typedef struct {
  const char* key;
  const char* value;  // empty if it is not set
} entry;

static entry find(const mjModel* model, int instance, const char* key) {
  const char* value = mj_getPluginConfig(model, instance, key);
  return (entry){key, value ? value : ""};
}

// These two leave *value_out alone if the key is not set.
static mjcl_status read_count(entry given, long highest, uint32_t* value_out, mjcl_error* error) {
  if (!given.value[0]) {
    return MJCL_OK;
  }
  char* end;
  const long long value = strtoll(given.value, &end, 10);
  MJCL_REQUIRE(!*end && value >= 1 && value <= highest,
               "%s is \"%s\"; it must be a whole number from 1 to %ld", given.key, given.value,
               highest);
  *value_out = (uint32_t)value;
  return MJCL_OK;
}

// `choices` is a list such as "a, b", and the value is a position in it.
static mjcl_status read_choice(entry given, const char* choices, uint32_t* value_out,
                               mjcl_error* error) {
  if (!given.value[0]) {
    return MJCL_OK;
  }
  const char* rest = choices;
  for (uint32_t position = 0; *rest; position++) {
    const size_t length = strcspn(rest, ",");
    if (strlen(given.value) == length && strncmp(given.value, rest, length) == 0) {
      *value_out = position;
      return MJCL_OK;
    }
    rest += length + strspn(rest + length, ", ");
  }
  return MJCL_REFUSE("%s is \"%s\"; it must be one of %s", given.key, given.value, choices);
}

static mjcl_status read_samples(entry given, uint32_t* samples_out, mjcl_error* error) {
  uint32_t doublings = 0;
  MJCL_TRY(read_choice(given, "1, 2, 4, 8, 16", &doublings, error));
  *samples_out = given.value[0] ? 1u << doublings : 0;
  return MJCL_OK;
}

static mjcl_status read_device(entry given, mjcl_config* config, mjcl_error* error) {
  const int length =
      snprintf(config->device, sizeof config->device, "%s", given.value[0] ? given.value : "auto");
  MJCL_REQUIRE((size_t)length < sizeof config->device,
               "%s has %d characters; it must have fewer than %zu", given.key, length,
               sizeof config->device);
  return MJCL_OK;
}

mjcl_status mjcl_config_read(const mjModel* model, int instance, mjcl_config* config,
                             mjcl_error* error) {
  *config = (mjcl_config){.width_px = DEFAULT_SIDE_PX, .height_px = DEFAULT_SIDE_PX, .every = 1};
  uint32_t output = MJCL_SENSOR_RGB, has_shadows = true;
  MJCL_TRY(read_count(find(model, instance, "width"), MJCL_MAX_SIDE_PX, &config->width_px, error));
  MJCL_TRY(
      read_count(find(model, instance, "height"), MJCL_MAX_SIDE_PX, &config->height_px, error));
  MJCL_TRY(read_count(find(model, instance, "every"), INT32_MAX, &config->every, error));
  MJCL_TRY(
      read_choice(find(model, instance, "output"), "rgb, depth, segmentation", &output, error));
  MJCL_TRY(read_choice(find(model, instance, "shadows"), "false, true", &has_shadows, error));
  MJCL_TRY(read_samples(find(model, instance, "samples"), &config->samples, error));
  config->output = (mjcl_sensor_output)output;
  config->disable_shadows = !has_shadows;
  return read_device(find(model, instance, "device"), config, error);
}
