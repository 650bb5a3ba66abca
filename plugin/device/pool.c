#include "device/pool.h"

#include "status.h"

enum { SLOT_ALIGNMENT = 128 };

// Kernels index a pool in units of 8 bytes, with 32 bits.
#define MAX_POOL_BYTES ((uint64_t)8 << 31)

mjcl_buffer* mjcl_pool_buffer(mjcl_pool* pool, const mjcl_device* device) {
  return device->rank == 0 ? &pool->buffer : &pool->other_buffers[device->rank - 1];
}

static mjcl_status grow(mjcl_pool* pool, mjcl_device* device, size_t needed_bytes,
                        mjcl_error* error) {
  mjcl_buffer* buffer = mjcl_pool_buffer(pool, device);
  if (needed_bytes <= buffer->size_bytes) {
    return MJCL_OK;
  }
  const size_t doubled = 2 * buffer->size_bytes;
  const bool can_double = doubled > needed_bytes && doubled <= device->choice.max_buffer_bytes &&
                          doubled <= MAX_POOL_BYTES;
  mjcl_buffer larger = {0};
  mjcl_status status =
      mjcl_buffer_reserve(device, &larger, can_double ? doubled : needed_bytes, error);
  if (status == MJCL_OK && pool->used_bytes > 0) {
    status = mjcl_device_check(clEnqueueCopyBuffer(device->queue, buffer->memory, larger.memory, 0,
                                                   0, pool->used_bytes, 0, NULL, NULL),
                               "clEnqueueCopyBuffer", error);
  }
  status = mjcl_device_finish(device, status, error);
  mjcl_buffer_release(status == MJCL_OK ? buffer : &larger);
  if (status == MJCL_OK) {
    *buffer = larger;
  }
  return status;
}

// A slot that moves doubles, which bounds the space that its old places waste.
static size_t moved_bytes(const mjcl_slot* slot, size_t size_bytes) {
  return size_bytes > 2 * slot->capacity_bytes ? size_bytes : 2 * slot->capacity_bytes;
}

mjcl_status mjcl_pool_check_room(const mjcl_pool* pool, const mjcl_device* device,
                                 const mjcl_slot* slot, size_t size_bytes, mjcl_error* error) {
  const size_t wanted = size_bytes <= slot->capacity_bytes ? 0 : moved_bytes(slot, size_bytes);
  MJCL_REQUIRE(wanted <= MAX_POOL_BYTES - pool->used_bytes,
               "the meshes or the textures need %zu bytes more than their %zu; the limit is 16 GiB",
               wanted, pool->used_bytes);
  for (; device; device = device->next) {
    MJCL_TRY(mjcl_buffer_check_size(device, pool->used_bytes + wanted, error));
  }
  return MJCL_OK;
}

mjcl_status mjcl_pool_reserve(mjcl_pool* pool, mjcl_device* device, mjcl_slot* slot,
                              size_t size_bytes, mjcl_error* error) {
  if (size_bytes <= slot->capacity_bytes) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_pool_check_room(pool, device, slot, size_bytes, error));
  const size_t wanted = moved_bytes(slot, size_bytes);
  const mjcl_slot moved = {pool->used_bytes,
                           (wanted + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT};
  for (; device; device = device->next) {
    MJCL_TRY(grow(pool, device, moved.at_bytes + moved.capacity_bytes, error));
  }
  *slot = moved;
  pool->used_bytes += moved.capacity_bytes;
  return MJCL_OK;
}

mjcl_status mjcl_pool_write(mjcl_pool* pool, mjcl_device* device, size_t at_bytes, const void* data,
                            size_t size_bytes, mjcl_error* error) {
  for (; device; device = device->next) {
    MJCL_TRY(mjcl_buffer_write(device, mjcl_pool_buffer(pool, device), at_bytes, data, size_bytes,
                               error));
  }
  return MJCL_OK;
}

mjcl_status mjcl_pool_finish(mjcl_device* device, mjcl_status so_far, mjcl_error* error) {
  for (; device; device = device->next) {
    so_far = mjcl_device_finish(device, so_far, error);
  }
  return so_far;
}

mjcl_status mjcl_pool_store(mjcl_pool* pool, mjcl_device* device, mjcl_slot* slot, const void* data,
                            size_t size_bytes, mjcl_error* error) {
  mjcl_slot target = *slot;
  MJCL_TRY(mjcl_pool_reserve(pool, device, &target, size_bytes, error));
  MJCL_TRY(mjcl_pool_finish(
      device, mjcl_pool_write(pool, device, target.at_bytes, data, size_bytes, error), error));
  *slot = target;
  return MJCL_OK;
}

void mjcl_pool_release(mjcl_pool* pool) {
  mjcl_buffer_release(&pool->buffer);
  for (int i = 0; i < MJCL_MAX_DEVICES - 1; i++) {
    mjcl_buffer_release(&pool->other_buffers[i]);
  }
}
