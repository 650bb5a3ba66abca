// One device buffer that holds many assets, so that a kernel can reach any of them.
#ifndef MJCL_DEVICE_POOL_H_
#define MJCL_DEVICE_POOL_H_

#include "device/device.h"

// With several devices, each has a copy.
typedef struct mjcl_pool {
  mjcl_buffer buffer;
  mjcl_buffer other_buffers[MJCL_MAX_DEVICES - 1];
  size_t used_bytes;
} mjcl_pool;

typedef struct mjcl_slot {
  size_t at_bytes;
  size_t capacity_bytes;  // 0: none yet
} mjcl_slot;

// Below, `device` is a renderer's first one.

// Whether mjcl_pool_reserve is within the limits: ask before preparing much data.
mjcl_status mjcl_pool_check_room(const mjcl_pool* pool, const mjcl_device* device,
                                 const mjcl_slot* slot, size_t size_bytes, mjcl_error* error);

// Gives the slot room for so many bytes. If it has to move for that, its contents are lost. After a
// failure it is unchanged.
mjcl_status mjcl_pool_reserve(mjcl_pool* pool, mjcl_device* device, mjcl_slot* slot,
                              size_t size_bytes, mjcl_error* error);

// Only enqueues: `data` must stay until mjcl_pool_finish. `at_bytes` counts from the pool's start.
mjcl_status mjcl_pool_write(mjcl_pool* pool, mjcl_device* device, size_t at_bytes, const void* data,
                            size_t size_bytes, mjcl_error* error);
mjcl_status mjcl_pool_finish(mjcl_device* device, mjcl_status so_far, mjcl_error* error);

// All three in one.
mjcl_status mjcl_pool_store(mjcl_pool* pool, mjcl_device* device, mjcl_slot* slot, const void* data,
                            size_t size_bytes, mjcl_error* error);

mjcl_buffer* mjcl_pool_buffer(mjcl_pool* pool, const mjcl_device* device);
void mjcl_pool_release(mjcl_pool* pool);

#endif  // MJCL_DEVICE_POOL_H_
