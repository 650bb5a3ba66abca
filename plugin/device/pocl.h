// What PoCL, the usual driver for CPUs, needs of the machine.
#ifndef MJCL_DEVICE_POCL_H_
#define MJCL_DEVICE_POCL_H_

#include <mjcl/mjcl.h>

#define MJCL_LINKER_REMEDY "PoCL needs the linker \"ld\" on PATH (apt install binutils)"

// Without a cache that it can write, PoCL offers no device. If the usual place will not do, this
// points POCL_CACHE_DIR at a temporary folder. Call it before the driver is loaded.
void mjcl_pocl_provide_cache(void);

bool mjcl_is_pocl(const mjcl_device_info* device);

// Fails where PoCL would abort the process at the first kernel that it has to link.
mjcl_status mjcl_pocl_check_linker(const mjcl_device_info* device, mjcl_error* error);

#endif  // MJCL_DEVICE_POCL_H_
