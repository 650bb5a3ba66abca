// Matrix products, by CLBlast. The first one in a process builds CLBlast's program, which takes
// seconds until the driver has it in its cache, so a plain render never comes here.
#ifndef MJCL_DEVICE_GEMM_H_
#define MJCL_DEVICE_GEMM_H_

#include "device/device.h"

// Row-major floats in a buffer.
typedef struct mjcl_matrix {
  cl_mem memory;
  size_t first;        // in floats
  size_t row_stride;   // in floats, as it is stored; default: no gap between rows
  bool is_transposed;  // the product takes the transpose of what is stored
} mjcl_matrix;

// c = a b, where a is (rows x depth), b is (depth x columns) and c is (rows x columns).
typedef struct mjcl_product {
  size_t rows, columns, depth;
  mjcl_matrix a, b, c;  // c is never transposed
  bool accumulates;     // c += a b
} mjcl_product;

// Only enqueues. Any thread may call it.
mjcl_status mjcl_gemm(mjcl_device* device, const mjcl_product* product, mjcl_error* error);

// Makes CLBlast let go of a context that is being released.
void mjcl_gemm_forget(void);

#endif  // MJCL_DEVICE_GEMM_H_
