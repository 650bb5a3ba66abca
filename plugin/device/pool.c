#include "device/pool.h"

#include "status.h"

enum { SLOT_ALIGNMENT = 128 };

// Kernels index a pool in units of 8 bytes, with 32 bits.
#define MAX_POOL_BYTES ((uint64_t)8 << 31)

static mjcl_status grow(mjcl_pool* pool, mjcl_device* device, size_t needed_bytes,
                        mjcl_error* error) {
  MJCL_REQUIRE(needed_bytes <= MAX_POOL_BYTES,
               "the meshes or the textures need %zu bytes together; the limit is 16 GiB",
               needed_bytes);
  const size_t doubled = 2 * pool->buffer.size_bytes;
  const bool can_double = doubled > needed_bytes && doubled <= device->choice.max_buffer_bytes &&
                          doubled <= MAX_POOL_BYTES;
  mjcl_buffer larger = {0};
  mjcl_status status =
      mjcl_buffer_reserve(device, &larger, can_double ? doubled : needed_bytes, error);
  if (status == MJCL_OK && pool->used_bytes > 0) {
    status =
        mjcl_device_check(clEnqueueCopyBuffer(device->queue, pool->buffer.memory, larger.memory, 0,
                                              0, pool->used_bytes, 0, NULL, NULL),
                          "clEnqueueCopyBuffer", error);
  }
  status = mjcl_device_finish(device, status, error);
  mjcl_buffer_release(status == MJCL_OK ? &pool->buffer : &larger);
  if (status == MJCL_OK) {
    pool->buffer = larger;
  }
  return status;
}

mjcl_status mjcl_pool_store(mjcl_pool* pool, mjcl_device* device, mjcl_slot* slot, const void* data,
                            size_t size_bytes, mjcl_error* error) {
  mjcl_slot target = *slot;
  size_t used_bytes = pool->used_bytes;
  if (size_bytes > slot->capacity_bytes) {
    // A slot that moves doubles, which bounds the space that its old places waste.
    const size_t wanted =
        size_bytes > 2 * slot->capacity_bytes ? size_bytes : 2 * slot->capacity_bytes;
    target =
        (mjcl_slot){used_bytes, (wanted + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT};
    used_bytes += target.capacity_bytes;
    if (used_bytes > pool->buffer.size_bytes) {
      MJCL_TRY(grow(pool, device, used_bytes, error));
    }
  }
  MJCL_TRY(mjcl_device_finish(
      device, mjcl_buffer_write(device, &pool->buffer, target.at_bytes, data, size_bytes, error),
      error));
  *slot = target;
  pool->used_bytes = used_bytes;
  return MJCL_OK;
}
