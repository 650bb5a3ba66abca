// Hands out the blocks of <mjcl/memory.h>, and keeps a few released ones for the next frames.
#ifndef MJCL_DEVICE_STORE_H_
#define MJCL_DEVICE_STORE_H_

#include <mjcl/memory.h>

#include "device/device.h"

typedef struct mjcl_block_store mjcl_block_store;

mjcl_status mjcl_store_open(const mjcl_device* device, mjcl_block_store** store_out,
                            mjcl_error* error);

// It ends once its last block is released too.
void mjcl_store_close(mjcl_block_store* store);

mjcl_status mjcl_store_take(mjcl_block_store* store, mjcl_memory_kind kind, size_t size_bytes,
                            mjcl_memory** memory_out, mjcl_error* error);

#endif  // MJCL_DEVICE_STORE_H_
