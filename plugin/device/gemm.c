#include "device/gemm.h"

#include <pthread.h>

#include <clblast_c.h>

#include "status.h"

// CLBlast's caches belong to the whole process, and before 1.6.1 threads could race in them.
static pthread_mutex_t clblast_lock = PTHREAD_MUTEX_INITIALIZER;
static bool clblast_holds_contexts;

static CLBlastTranspose transpose_of(const mjcl_matrix* matrix) {
  return matrix->is_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

// `rows` and `columns` are those that the product sees.
static size_t stride_of(const mjcl_matrix* matrix, size_t rows, size_t columns) {
  return matrix->row_stride ? matrix->row_stride : matrix->is_transposed ? rows : columns;
}

mjcl_status mjcl_gemm(mjcl_device* device, const mjcl_product* product, mjcl_error* error) {
  const size_t m = product->rows, n = product->columns, k = product->depth;
  const mjcl_matrix *a = &product->a, *b = &product->b, *c = &product->c;
  // CLBlast would print its complaint.
  MJCL_REQUIRE(m > 0 && n > 0 && k > 0,
               "a product of (%zu x %zu) and (%zu x %zu) has a side of length 0", m, k, k, n);

  // Every other routine, the batched ones too, would build a program of its own.
  pthread_mutex_lock(&clblast_lock);
  clblast_holds_contexts = true;
  const CLBlastStatusCode code = CLBlastSgemm(
      CLBlastLayoutRowMajor, transpose_of(a), transpose_of(b), m, n, k, 1, a->memory, a->first,
      stride_of(a, m, k), b->memory, b->first, stride_of(b, k, n), product->accumulates ? 1 : 0,
      c->memory, c->first, stride_of(c, m, n), &device->queue, NULL);
  pthread_mutex_unlock(&clblast_lock);

  if (code != CLBlastSuccess) {
    return mjcl_fail(error, MJCL_ERROR_DEVICE,
                     "CLBlast failed with status %d (see clblast_c.h) to multiply (%zu x %zu) by "
                     "(%zu x %zu) on %s",
                     (int)code, m, k, k, n, device->choice.info.name);
  }
  return MJCL_OK;
}

// There is no call for one context alone. The others get their program back from the driver's
// cache.
void mjcl_gemm_forget(void) {
  pthread_mutex_lock(&clblast_lock);
  if (clblast_holds_contexts) {
    (void)CLBlastClearCache();
    clblast_holds_contexts = false;
  }
  pthread_mutex_unlock(&clblast_lock);
}
