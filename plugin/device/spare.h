// The CPU driver that `pip install mjcl[cpu]` brings, for machines that have none of their own.
#ifndef MJCL_DEVICE_SPARE_H_
#define MJCL_DEVICE_SPARE_H_

#include <stddef.h>

#include <CL/cl.h>

// Loads it. NULL if it is not installed, or does not load.
cl_platform_id mjcl_spare_platform(void);

// Writes a sentence if it is installed but does not load, and else "".
void mjcl_spare_fault(char* text_out, size_t capacity);

#endif  // MJCL_DEVICE_SPARE_H_
