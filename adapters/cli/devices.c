// mjcl devices: what --device can choose from.
#include <stdio.h>

#include <mjcl/drivers.h>

#include "commands.h"
#include "report.h"

static void print_device(const mjcl_device_info* device) {
  static const char* const kinds[] = {
      [MJCL_DEVICE_CPU] = "cpu", [MJCL_DEVICE_GPU] = "gpu", [MJCL_DEVICE_OTHER] = "other"};
  printf("%u: %s\n", device->index, device->name);
  printf("   %s, %u compute units, %.1f GB, %u floats a vector, lanes %u\n", kinds[device->kind],
         device->compute_units, 1e-9 * (double)device->memory_bytes, device->vector_width,
         device->lanes);
  printf("   %s %s\n", device->platform, device->driver);
}

static bool run(const cli_options* options) {
  (void)options;
  enum { MOST_SHOWN = 64 };
  mjcl_device_info devices[MOST_SHOWN];
  uint32_t count;
  mjcl_error error;
  if (mjcl_devices(devices, MOST_SHOWN, &count, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  for (uint32_t i = 0; i < count && i < MOST_SHOWN; i++) {
    print_device(&devices[i]);
  }
  if (count > MOST_SHOWN) {
    printf("and %u more\n", count - MOST_SHOWN);
  }
  const char* advice = mjcl_hidden_gpu_advice();
  if (advice) {
    report_warning("%s", advice);
  }
  return true;
}

const cli_command devices_command = {
    .name = "devices",
    .summary = "List the OpenCL devices",
    .run = run,
};
