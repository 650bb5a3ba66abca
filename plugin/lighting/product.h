// The matrix products of lighting, in one shape, so that CLBlast builds few kernels.
#ifndef MJCL_LIGHTING_PRODUCT_H_
#define MJCL_LIGHTING_PRODUCT_H_

#include "device/gemm.h"
#include "device/pool.h"

// As mjcl_gemm, for matrices that are neither transposed nor strided. A row's result does not
// depend on how many rows there are.
mjcl_status mjcl_multiply(mjcl_device* device, const mjcl_product* product, mjcl_error* error);

// The same for row-major matrices on the host. It returns when `c` is complete.
mjcl_status mjcl_multiply_on_host(mjcl_device* device, size_t rows, size_t columns, size_t depth,
                                  const float* a, const float* b, float* c, mjcl_error* error);

// Makes room and enqueues the copy: `data` must stay until mjcl_device_finish.
mjcl_status mjcl_buffer_fill(mjcl_device* device, mjcl_buffer* buffer, const void* data,
                             size_t size_bytes, mjcl_error* error);

// Fetches bytes of a pool from a renderer's first device.
mjcl_status mjcl_pool_read(const mjcl_pool* pool, mjcl_device* device, size_t at_bytes, void* data,
                           size_t size_bytes, mjcl_error* error);

#endif  // MJCL_LIGHTING_PRODUCT_H_
