#include "device/choice.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "device/device.h"
#include "device/spare.h"
#include "device/startup.h"
#include "device/vendors.h"
#include "list.h"
#include "status.h"

enum { MAX_PLATFORMS = 64, MAX_PLATFORM_DEVICES = 256, TEXT_BYTES = 1024 };

typedef MJCL_LIST(mjcl_choice) choice_list;

// Drivers' texts may be longer than our fields.
static void copy_text(char* out, size_t out_bytes, const char* text) {
  (void)snprintf(out, out_bytes, "%.*s", (int)out_bytes - 1, text);
}

static mjcl_status describe(cl_platform_id platform, mjcl_choice* choice, mjcl_error* error) {
  mjcl_device_info* info = &choice->info;
  char text[TEXT_BYTES];
  MJCL_TRY(mjcl_device_check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, NULL),
                             "clGetPlatformInfo", error));
  copy_text(info->platform, sizeof info->platform, text);

  cl_device_type type = 0;
  cl_uint clock_mhz = 0;
  cl_bool shares_memory = CL_FALSE;
#define QUERY(field, target) clGetDeviceInfo(choice->id, field, sizeof(target), &(target), NULL)
#define NEED(field, target) \
  MJCL_TRY(mjcl_device_check(QUERY(field, target), "clGetDeviceInfo", error))
  NEED(CL_DEVICE_NAME, text);
  copy_text(info->name, sizeof info->name, text);
  NEED(CL_DRIVER_VERSION, text);
  copy_text(info->driver, sizeof info->driver, text);
  NEED(CL_DEVICE_TYPE, type);
  NEED(CL_DEVICE_MAX_COMPUTE_UNITS, info->compute_units);
  NEED(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, info->vector_width);
  NEED(CL_DEVICE_GLOBAL_MEM_SIZE, info->memory_bytes);
  NEED(CL_DEVICE_MAX_MEM_ALLOC_SIZE, choice->max_buffer_bytes);
  // These only rank the devices, and OpenCL 2 deprecated the second.
  QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, clock_mhz);
  QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, shares_memory);
#undef NEED
#undef QUERY
  info->kind = type & CL_DEVICE_TYPE_CPU   ? MJCL_DEVICE_CPU
               : type & CL_DEVICE_TYPE_GPU ? MJCL_DEVICE_GPU
                                           : MJCL_DEVICE_OTHER;
  info->lanes = info->kind == MJCL_DEVICE_CPU ? 16 : 1;

  // Floats per clock in a compute unit. An integrated GPU reports each small core as a unit.
  const double unit_width = info->kind == MJCL_DEVICE_CPU   ? info->vector_width
                            : info->kind != MJCL_DEVICE_GPU ? 0
                            : shares_memory                 ? 8
                                                            : 128;
  choice->speed = unit_width * info->compute_units * (clock_mhz ? clock_mhz : 1000);
  return MJCL_OK;
}

static mjcl_status add_devices(choice_list* list, cl_platform_id platform, mjcl_error* error) {
  cl_device_id ids[MAX_PLATFORM_DEVICES];
  cl_uint count = 0;
  if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MAX_PLATFORM_DEVICES, ids, &count) !=
      CL_SUCCESS) {
    return MJCL_OK;  // a driver without its hardware
  }
  for (cl_uint d = 0; d < count && d < MAX_PLATFORM_DEVICES; d++) {
    mjcl_choice* choice = MJCL_LIST_ADD(list);
    if (!choice) {
      return MJCL_NO_MEMORY("the list of devices");
    }
    choice->id = ids[d];
    choice->info.index = (uint32_t)list->count - 1;
    MJCL_TRY(describe(platform, choice, error));
  }
  return MJCL_OK;
}

static bool has_cpu(const choice_list* list) {
  bool has = false;
  for (size_t i = 0; i < list->count; i++) {
    has |= list->items[i].info.kind == MJCL_DEVICE_CPU;
  }
  return has;
}

static mjcl_status list_devices(choice_list* list, mjcl_error* error) {
  cl_platform_id platforms[MAX_PLATFORMS];
  cl_uint platform_count = 0;
  if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS) {
    platform_count = 0;
  }
  for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
    MJCL_TRY(add_devices(list, platforms[p], error));
  }
  cl_platform_id spare = has_cpu(list) ? NULL : mjcl_spare_platform();
  if (spare) {
    MJCL_TRY(add_devices(list, spare, error));
  }
  if (list->count == 0) {
    mjcl_explain_no_device(platform_count > 0, error);
    return MJCL_ERROR_DEVICE;
  }
  return MJCL_OK;
}

static bool contains(const char* text, const char* part) {
  const size_t length = strlen(part);
  for (; *text; text++) {
    if (strncasecmp(text, part, length) == 0) {
      return true;
    }
  }
  return false;
}

static bool answers_to(const mjcl_device_info* info, const char* name) {
  if (!name || strcasecmp(name, "auto") == 0) {
    return true;
  }
  if (strcasecmp(name, "cpu") == 0) {
    return info->kind == MJCL_DEVICE_CPU;
  }
  if (strcasecmp(name, "gpu") == 0) {
    return info->kind == MJCL_DEVICE_GPU;
  }
  // One or two digits are an index; more, such as 4090, are a part of a name.
  char* end = NULL;
  const long index = strtol(name, &end, 10);
  if (*end == '\0' && (end - name <= 2 || index < 0)) {
    return end != name && index == info->index;
  }
  return contains(info->name, name) || contains(info->platform, name);
}

static mjcl_status pick(const choice_list* list, const char* name, mjcl_choice* choice_out,
                        mjcl_error* error) {
  const mjcl_choice* best = NULL;
  char known[TEXT_BYTES] = "";
  for (const mjcl_choice* choice = list->items; choice < list->items + list->count; choice++) {
    if (answers_to(&choice->info, name) && (!best || choice->speed > best->speed)) {
      best = choice;
    }
    const size_t used = strlen(known);
    (void)snprintf(known + used, sizeof known - used, "%sdevice %u is %s", used ? "; " : "",
                   choice->info.index, choice->info.name);
  }
  const char* advice = best ? NULL : mjcl_hidden_gpu_advice();
  MJCL_REQUIRE(best, "device \"%s\" matches no OpenCL device (%s)%s%s", name ? name : "auto", known,
               advice ? ". " : "", advice ? advice : "");
  *choice_out = *best;
  return MJCL_OK;
}

static mjcl_status set_lanes(uint32_t lanes, mjcl_device_info* info, mjcl_error* error) {
  const char* variable = getenv("MJCL_LANES");
  if (lanes == 0 && variable && *variable) {
    lanes = strcmp(variable, "1") == 0 ? 1 : strcmp(variable, "16") == 0 ? 16 : 0;
    MJCL_REQUIRE(lanes, "MJCL_LANES is \"%s\"; it must be 1 or 16", variable);
  }
  MJCL_REQUIRE(lanes == 0 || lanes == 1 || lanes == 16, "lanes is %u; it must be 1 or 16", lanes);
  info->lanes = lanes ? lanes : info->lanes;
  return MJCL_OK;
}

mjcl_status mjcl_choose_device(const mjcl_device_desc* desc, mjcl_choice* choice_out,
                               mjcl_error* error) {
  choice_list list = {0};
  mjcl_status status = list_devices(&list, error);
  if (status == MJCL_OK) {
    status = pick(&list, desc->name, choice_out, error);
  }
  free(list.items);
  return status == MJCL_OK ? set_lanes(desc->lanes, &choice_out->info, error) : status;
}

static mjcl_status list_at_startup(void* list, mjcl_error* error) {
  return list_devices(list, error);
}

mjcl_status mjcl_devices(mjcl_device_info* devices, uint32_t capacity, uint32_t* count_out,
                         mjcl_error* error) {
  MJCL_REQUIRE(count_out && (devices || capacity == 0), "devices or count_out is NULL");
  choice_list list = {0};
  const mjcl_status status = mjcl_startup_run(list_at_startup, &list, error);
  *count_out = status == MJCL_OK ? (uint32_t)list.count : 0;
  for (size_t i = 0; i < list.count && i < capacity; i++) {
    devices[i] = list.items[i].info;
  }
  free(list.items);
  return status;
}
