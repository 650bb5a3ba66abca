// What may be amiss with the machine's OpenCL drivers, even though it has a device.
#ifndef MJCL_DRIVERS_H_
#define MJCL_DRIVERS_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

// The cause and its remedy if NVIDIA's driver is installed but no vendor file lists it, as in many
// containers; else NULL. The text is static.
MJCL_API const char* mjcl_hidden_gpu_advice(void);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_DRIVERS_H_
