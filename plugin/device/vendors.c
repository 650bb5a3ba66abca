#include "device/vendors.h"

#include <dirent.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/spare.h"

#define NVIDIA_DRIVER "libnvidia-opencl.so.1"

typedef struct {
  const char* place;   // a folder of vendor files; or, for ocl-icd, one such file or a library
  bool tries_drivers;  // the loader passes over one that does not load, without a word
  size_t driver_count;
  bool lists_nvidia;
  char fault[640];  // of the first driver that does not load
} survey;

static bool is_vendor_file(const char* name) {
  const char* extension = strrchr(name, '.');
  return extension && strcmp(extension, ".icd") == 0;
}

static void note_driver(survey* found, const char* library, const char* source) {
  found->driver_count++;
  found->lists_nvidia |= strstr(library, "libnvidia-opencl") != NULL;
  // Drivers are not made to be unloaded.
  if (found->tries_drivers && !*found->fault && !dlopen(library, RTLD_LAZY)) {
    (void)snprintf(found->fault, sizeof found->fault,
                   "%.200s names a driver that does not load (%.300s). Reinstall that driver. ",
                   source, dlerror());
  }
}

static void read_vendor_file(survey* found, const char* path) {
  FILE* file = fopen(path, "re");
  if (!file) {
    return;
  }
  char library[PATH_MAX] = "";
  if (fgets(library, sizeof library, file)) {
    library[strcspn(library, "\r\n")] = '\0';
  }
  (void)fclose(file);
  if (*library) {
    note_driver(found, library, path);
  }
}

static survey survey_vendors(bool tries_drivers) {
  survey found = {.place = "/etc/OpenCL/vendors", .tries_drivers = tries_drivers};
  // The later one prevails, as in ocl-icd.
  const char* const variables[] = {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"};
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
    const char* value = getenv(variables[i]);
    found.place = value && *value ? value : found.place;
  }
  DIR* folder = opendir(found.place);
  if (folder) {
    for (const struct dirent* entry; (entry = readdir(folder));) {
      char path[PATH_MAX];
      if (is_vendor_file(entry->d_name) &&
          (size_t)snprintf(path, sizeof path, "%s/%s", found.place, entry->d_name) < sizeof path) {
        read_vendor_file(&found, path);
      }
    }
    closedir(folder);
  } else if (is_vendor_file(found.place)) {
    read_vendor_file(&found, found.place);
  } else if (strstr(found.place, ".so")) {
    note_driver(&found, found.place, "OCL_ICD_VENDORS");
  }
  return found;
}

const char* mjcl_hidden_gpu_advice(void) {
  // Khronos's loader also takes drivers from this variable.
  const char* more = getenv("OCL_ICD_FILENAMES");
  if (survey_vendors(false).lists_nvidia || (more && strstr(more, "libnvidia-opencl")) ||
      !dlopen(NVIDIA_DRIVER, RTLD_LAZY)) {
    return NULL;
  }
  return "NVIDIA's driver is here, but no vendor file lists it, as in many containers, so OpenCL "
         "sees no NVIDIA GPU. Run `mkdir -p /etc/OpenCL/vendors && echo " NVIDIA_DRIVER
         " > /etc/OpenCL/vendors/nvidia.icd`; without root, write that file in a folder of your "
         "own, and name the folder in OCL_ICD_VENDORS";
}

void mjcl_explain_no_device(bool has_driver, mjcl_error* error) {
  const char* advice = mjcl_hidden_gpu_advice();
  if (advice) {
    mjcl_fail(error, MJCL_ERROR_DEVICE, "no OpenCL device was found. %s", advice);
    return;
  }
  const survey found = survey_vendors(true);
  char cause[sizeof found.fault];
  if (*found.fault) {
    memcpy(cause, found.fault, sizeof cause);
  } else if (has_driver) {
    (void)snprintf(cause, sizeof cause,
                   "A driver is installed but offers none: its hardware is missing, or it is PoCL "
                   "and cannot write its cache folder, which POCL_CACHE_DIR sets. ");
  } else if (found.driver_count == 0) {
    (void)snprintf(cause, sizeof cause, "There is no vendor file (*.icd) in %.400s. ", found.place);
  } else {
    (void)snprintf(cause, sizeof cause,
                   "The loader took no driver from %.400s. If it reads another folder, as conda's "
                   "does, name this one in OCL_ICD_VENDORS. ",
                   found.place);
  }
  char spare_fault[512];
  mjcl_spare_fault(spare_fault, sizeof spare_fault);
  mjcl_fail(error, MJCL_ERROR_DEVICE,
            "no OpenCL device was found. %s%sFor the CPU, install PoCL (apt install "
            "pocl-opencl-icd) or, without root, mjcl[cpu] with pip; for a GPU, its maker's driver",
            cause, spare_fault);
}
