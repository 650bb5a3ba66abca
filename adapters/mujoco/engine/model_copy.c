#include "model_copy.h"

#include <stdlib.h>

enum { ALIGNMENT_BYTES = 64 };  // as in MuJoCo's own buffer

typedef struct {
  size_t pointer_offset;  // in an mjModel
  size_t size_bytes;
} model_array;

static size_t padded(size_t size_bytes) {
  return (size_bytes + ALIGNMENT_BYTES - 1) / ALIGNMENT_BYTES * ALIGNMENT_BYTES;
}

mjModel* mjcl_model_copy(const mjModel* model) {
#undef MJ_M
#define MJ_M(size) model->size
#define X(type, name, rows, columns) \
  {offsetof(mjModel, name), sizeof(type) * (size_t)model->rows * (size_t)(columns)},
  const model_array arrays[] = {MJMODEL_POINTERS};
#undef X
  const size_t array_count = sizeof arrays / sizeof *arrays;
  size_t total_bytes = padded(sizeof *model);
  for (size_t i = 0; i < array_count; i++) {
    total_bytes += padded(arrays[i].size_bytes);
  }
  mjModel* copy = aligned_alloc(ALIGNMENT_BYTES, total_bytes);
  if (!copy) {
    return NULL;
  }

  *copy = *model;
  char* next = (char*)copy + padded(sizeof *model);
  copy->buffer = next;
  for (size_t i = 0; i < array_count; i++) {
    const void* original;
    memcpy(&original, (const char*)model + arrays[i].pointer_offset, sizeof original);
    if (arrays[i].size_bytes > 0) {
      memcpy(next, original, arrays[i].size_bytes);
    }
    memcpy((char*)copy + arrays[i].pointer_offset, &next, sizeof next);
    next += padded(arrays[i].size_bytes);
  }
  return copy;
}
