// A table on the device with a row for each member of a population. Only rows that changed are
// sent.
#ifndef MJCL_RENDER_ROWS_H_
#define MJCL_RENDER_ROWS_H_

#include "device/pool.h"
#include "kernels/layout.h"
#include "list.h"

// Zeroed, it is empty.
typedef struct mjcl_rows {
  mjcl_slot slot;  // in the mesh pool
  size_t row_bytes;
  MJCL_LIST(char) sent;  // what the device has
  MJCL_LIST(bool) is_sent;
} mjcl_rows;

typedef struct mjcl_row_source {
  const char* name;  // for messages
  const void* data;  // (row_count x row_bytes); NULL: there is no table
  size_t row_count;
  size_t row_bytes;
  // May be NULL. Checks a row that changed, before it is sent.
  mjcl_status (*check)(const mjcl_renderer* renderer, const void* row, mjcl_error* error);
} mjcl_row_source;

static inline size_t mjcl_batch_row_count(const mjcl_batch* batch) {
  return batch->row_count ? batch->row_count : batch->env_count;
}

static inline size_t mjcl_batch_row(const mjcl_batch* batch, size_t env) {
  return batch->rows ? batch->rows[env] : env;
}

// Brings the rows that `batch` draws up to date; kernels find them by own_row(w, *place_out). Fails
// if the batch is part of a population of another size.
mjcl_status mjcl_rows_send(mjcl_rows* rows, mjcl_renderer* renderer, const mjcl_row_source* source,
                           const mjcl_batch* batch, mjcl_row_place* place_out, mjcl_error* error);

// Has every row checked and sent again.
static inline void mjcl_rows_forget(mjcl_rows* rows) { rows->is_sent.count = 0; }
void mjcl_rows_free(mjcl_rows* rows);

#endif  // MJCL_RENDER_ROWS_H_
