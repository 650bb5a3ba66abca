// One device buffer that holds many assets, so that a kernel can reach any of them.
#ifndef MJCL_DEVICE_POOL_H_
#define MJCL_DEVICE_POOL_H_

#include "device/device.h"

typedef struct mjcl_pool {
  mjcl_buffer buffer;
  size_t used_bytes;
} mjcl_pool;

typedef struct mjcl_slot {
  size_t at_bytes;
  size_t capacity_bytes;  // 0: none yet
} mjcl_slot;

// Writes `data` into the slot, which moves if it is too small. After a failure it is unchanged.
mjcl_status mjcl_pool_store(mjcl_pool* pool, mjcl_device* device, mjcl_slot* slot, const void* data,
                            size_t size_bytes, mjcl_error* error);

#endif  // MJCL_DEVICE_POOL_H_
