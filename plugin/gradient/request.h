// What a backward pass is asked for, and where each of those sums is.
#ifndef MJCL_GRADIENT_REQUEST_H_
#define MJCL_GRADIENT_REQUEST_H_

#include "gradient/sums.h"
#include "render/renderer.h"

typedef struct mjcl_request {
  const mjcl_gradients* gradients;
  mjcl_ledger* ledger;  // with its tables
  size_t ledger_bytes;
  float** slopes;  // for each of the gradients' textures
} mjcl_request;

// Checks the gradients, and zeroes those of assets. After a failure, too, it must be closed.
mjcl_status mjcl_request_open(mjcl_request* request, mjcl_renderer* renderer, const mjcl_tape* tape,
                              const mjcl_gradients* gradients, mjcl_error* error);
void mjcl_request_close(mjcl_request* request);

// Fills row `row` of the gradients by assets and parts.
mjcl_status mjcl_request_read(const mjcl_request* request, const mjcl_renderer* renderer,
                              mjcl_sums sums, size_t row, mjcl_error* error);

// texels.c
size_t mjcl_texture_sum_count(const mjcl_texture_asset* asset);
// For an sRGB texture, *slopes_out gets the slope of the decoding at each value, and must be freed.
mjcl_status mjcl_texture_slopes(mjcl_renderer* renderer, uint32_t id, float** slopes_out,
                                mjcl_error* error);
// Adds to `values`. `slopes` may be NULL.
mjcl_status mjcl_fold_texels(mjcl_sums sums, size_t first_sum, const mjcl_texture_asset* asset,
                             const float* slopes, float* values, mjcl_error* error);

#endif  // MJCL_GRADIENT_REQUEST_H_
