#include "lighting/product.h"

#include "status.h"

// For products past some size CLBlast takes other kernels, which it would have to build, and which
// round otherwise. This many multiplications stay below that.
enum { MOST_MULTIPLICATIONS = 1 << 25, ROW_TILE = 32 };

mjcl_status mjcl_multiply(mjcl_device* device, const mjcl_product* product, mjcl_error* error) {
  const size_t fitting = MOST_MULTIPLICATIONS / (product->columns * product->depth);
  const size_t step = fitting > ROW_TILE ? fitting / ROW_TILE * ROW_TILE : fitting + (fitting == 0);
  for (size_t row = 0; row < product->rows; row += step) {
    mjcl_product piece = *product;
    piece.rows = product->rows - row < step ? product->rows - row : step;
    piece.a.first += row * product->depth;
    piece.c.first += row * product->columns;
    MJCL_TRY(mjcl_gemm(device, &piece, error));
  }
  return MJCL_OK;
}

mjcl_status mjcl_buffer_fill(mjcl_device* device, mjcl_buffer* buffer, const void* data,
                             size_t size_bytes, mjcl_error* error) {
  MJCL_TRY(mjcl_buffer_reserve(device, buffer, size_bytes, error));
  return mjcl_buffer_write(device, buffer, 0, data, size_bytes, error);
}

mjcl_status mjcl_pool_read(const mjcl_pool* pool, mjcl_device* device, size_t at_bytes, void* data,
                           size_t size_bytes, mjcl_error* error) {
  return mjcl_device_check(clEnqueueReadBuffer(device->queue, pool->buffer.memory, CL_TRUE,
                                               at_bytes, size_bytes, data, 0, NULL, NULL),
                           "clEnqueueReadBuffer", error);
}

static mjcl_status enqueue(mjcl_device* device, mjcl_product product, const float* a,
                           const float* b, float* c, mjcl_buffer buffers[3], mjcl_error* error) {
  const size_t c_bytes = product.rows * product.columns * sizeof *c;
  MJCL_TRY(mjcl_buffer_fill(device, buffers, a, product.rows * product.depth * sizeof *a, error));
  MJCL_TRY(
      mjcl_buffer_fill(device, buffers + 1, b, product.depth * product.columns * sizeof *b, error));
  MJCL_TRY(mjcl_buffer_reserve(device, buffers + 2, c_bytes, error));
  product.a.memory = buffers[0].memory;
  product.b.memory = buffers[1].memory;
  product.c.memory = buffers[2].memory;
  MJCL_TRY(mjcl_multiply(device, &product, error));
  return mjcl_buffer_read(device, buffers + 2, c, c_bytes, error);
}

mjcl_status mjcl_multiply_on_host(mjcl_device* device, size_t rows, size_t columns, size_t depth,
                                  const float* a, const float* b, float* c, mjcl_error* error) {
  mjcl_buffer buffers[3] = {0};
  const mjcl_status status = mjcl_device_finish(
      device,
      enqueue(device, (mjcl_product){.rows = rows, .columns = columns, .depth = depth}, a, b, c,
              buffers, error),
      error);
  for (int i = 0; i < 3; i++) {
    mjcl_buffer_release(buffers + i);
  }
  return status;
}
