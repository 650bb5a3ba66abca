// An OpenCL driver whose hardware is missing: just enough for a loader to list its platform.
#define CL_TARGET_OPENCL_VERSION 120
#include <stdio.h>
#include <string.h>

#include <CL/cl_icd.h>

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info field, size_t capacity,
                                void* text_out, size_t* size_out) {
  (void)platform;
  const char* text = field == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "mock";
  if (text_out) {
    (void)snprintf(text_out, capacity, "%s", text);
  }
  if (size_out) {
    *size_out = strlen(text) + 1;
  }
  return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                          cl_device_id* devices_out, cl_uint* count_out) {
  (void)platform, (void)type, (void)capacity, (void)devices_out;
  if (count_out) {
    *count_out = 0;
  }
  return CL_DEVICE_NOT_FOUND;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id* platforms_out, cl_uint* count_out) {
  static const cl_icd_dispatch table = {.clGetPlatformInfo = get_platform_info,
                                        .clGetDeviceIDs = get_devices};
  static const cl_icd_dispatch* platform = &table;
  if (capacity > 0) {
    *platforms_out = (cl_platform_id)&platform;
  }
  if (count_out) {
    *count_out = 1;
  }
  return CL_SUCCESS;
}

void* clGetExtensionFunctionAddress(const char* name) {
  return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void*)get_platforms
         : strcmp(name, "clGetPlatformInfo") == 0    ? (void*)get_platform_info
                                                     : NULL;
}
