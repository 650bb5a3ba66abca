#include "render/rows.h"

#include <stdlib.h>
#include <string.h>

#include "render/renderer.h"
#include "status.h"

enum { UNIT_BYTES = 16 };

static size_t stride_of(size_t row_bytes) {
  return (row_bytes + UNIT_BYTES - 1) / UNIT_BYTES * UNIT_BYTES;
}

static mjcl_status make_room(mjcl_rows* rows, mjcl_renderer* renderer,
                             const mjcl_row_source* source, mjcl_error* error) {
  if (rows->is_sent.count == source->row_count && rows->row_bytes == source->row_bytes) {
    return MJCL_OK;
  }
  mjcl_rows_forget(rows);
  size_t bytes;
  MJCL_REQUIRE(!__builtin_mul_overflow(source->row_count, stride_of(source->row_bytes), &bytes),
               "%s has %zu rows, which no memory holds", source->name, source->row_count);
  MJCL_TRY(
      mjcl_pool_reserve(&renderer->assets.mesh_pool, &renderer->device, &rows->slot, bytes, error));
  rows->row_bytes = source->row_bytes;
  return MJCL_LIST_RESIZE(&rows->sent, bytes) && MJCL_LIST_RESIZE(&rows->is_sent, source->row_count)
             ? MJCL_OK
             : MJCL_NO_MEMORY(source->name);
}

// Neighbouring rows go in one write.
typedef struct {
  size_t first, end;
} run;

static mjcl_status send_run(mjcl_rows* rows, mjcl_renderer* renderer, run r, mjcl_error* error) {
  const size_t stride = stride_of(rows->row_bytes);
  renderer->sent_row_count += r.end - r.first;
  return r.first == r.end ? MJCL_OK
                          : mjcl_pool_write(&renderer->assets.mesh_pool, &renderer->device,
                                            rows->slot.at_bytes + r.first * stride,
                                            rows->sent.items + r.first * stride,
                                            (r.end - r.first) * stride, error);
}

static mjcl_status send_changed(mjcl_rows* rows, mjcl_renderer* renderer,
                                const mjcl_row_source* source, const mjcl_batch* batch,
                                mjcl_error* error) {
  run pending = {0, 0};
  for (size_t env = 0; env < batch->env_count; env++) {
    const size_t row = mjcl_batch_row(batch, env);
    const char* given = (const char*)source->data + row * rows->row_bytes;
    char* sent = rows->sent.items + row * stride_of(rows->row_bytes);
    if (rows->is_sent.items[row] && memcmp(given, sent, rows->row_bytes) == 0) {
      continue;
    }
    mjcl_error cause;
    MJCL_REQUIRE(!source->check || source->check(renderer, given, &cause) == MJCL_OK,
                 "in environment %zu, %s", row, cause.message);
    memcpy(sent, given, rows->row_bytes);
    rows->is_sent.items[row] = true;
    if (row != pending.end) {
      MJCL_TRY(send_run(rows, renderer, pending, error));
      pending.first = row;
    }
    pending.end = row + 1;
  }
  return send_run(rows, renderer, pending, error);
}

mjcl_status mjcl_rows_send(mjcl_rows* rows, mjcl_renderer* renderer, const mjcl_row_source* source,
                           const mjcl_batch* batch, mjcl_row_place* place_out, mjcl_error* error) {
  *place_out = (mjcl_row_place){0};
  if (!source->data || source->row_bytes == 0) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(source->row_count == mjcl_batch_row_count(batch),
               "%s is set for %zu environments, but the batch has %zu", source->name,
               source->row_count, mjcl_batch_row_count(batch));
  MJCL_TRY(make_room(rows, renderer, source, error));
  const mjcl_status status = mjcl_pool_finish(
      &renderer->device, send_changed(rows, renderer, source, batch, error), error);
  if (status != MJCL_OK) {
    mjcl_rows_forget(rows);
    return status;
  }
  *place_out = (mjcl_row_place){(uint32_t)(rows->slot.at_bytes / UNIT_BYTES),
                                (uint32_t)(stride_of(rows->row_bytes) / UNIT_BYTES)};
  return MJCL_OK;
}

void mjcl_rows_free(mjcl_rows* rows) {
  free(rows->sent.items);
  free(rows->is_sent.items);
}
