#include "step_copy.h"

#include <stdlib.h>

mjcl_step_copy_layout mjcl_step_copy_layout_for(const mjModel* model, size_t env_count) {
#define ARRAY(name, rows, columns) \
  {offsetof(mjData, name), sizeof *((mjData*)0)->name * (size_t)model->rows * (columns), 0}
  mjcl_step_copy_layout layout = {
      .arrays = {ARRAY(qpos, nq, 1), ARRAY(mocap_pos, nmocap, 3), ARRAY(mocap_quat, nmocap, 4),
                 ARRAY(xpos, nbody, 3), ARRAY(xquat, nbody, 4), ARRAY(ten_length, ntendon, 1),
                 ARRAY(ten_wrapadr, ntendon, 1), ARRAY(ten_wrapnum, ntendon, 1),
                 ARRAY(wrap_obj, nwrap, 2), ARRAY(wrap_xpos, nwrap, 6),
                 ARRAY(flexvert_xpos, nflexvert, 3)},
      .env_count = env_count};
#undef ARRAY
  for (size_t i = 0; i < MJCL_STEP_COPY_ARRAYS; i++) {
    layout.arrays[i].row_offset = layout.row_bytes;
    const size_t numbers = (layout.arrays[i].size_bytes + sizeof(mjtNum) - 1) / sizeof(mjtNum);
    layout.row_bytes += numbers * sizeof(mjtNum);
  }
  return layout;
}

// An mjData takes over 100 KB, but its pointers lie close together. So the stand-ins overlap, each
// starting this much after the one before.
static size_t stand_in_stride(const mjcl_step_copy_layout* layout) {
  size_t first = SIZE_MAX, last = 0;
  for (size_t i = 0; i < MJCL_STEP_COPY_ARRAYS; i++) {
    const size_t offset = layout->arrays[i].pointer_offset;
    first = offset < first ? offset : first;
    last = offset > last ? offset : last;
  }
  return last - first + sizeof(void*);
}

mjcl_step_copy* mjcl_step_copy_create(const mjcl_step_copy_layout* layout) {
  mjcl_step_copy* copy = malloc(sizeof *copy);
  if (!copy) {
    return NULL;
  }
  const size_t stride = stand_in_stride(layout);
  *copy = (mjcl_step_copy){layout, calloc(layout->env_count, sizeof(void*)),
                           calloc(layout->env_count + sizeof(mjData) / stride, stride),
                           calloc(layout->env_count, layout->row_bytes),
                           calloc(layout->env_count, sizeof(double))};
  if (!copy->datas || !copy->stand_ins || !copy->rows || !copy->times) {
    mjcl_step_copy_destroy(copy);
    return NULL;
  }
  for (size_t env = 0; env < layout->env_count; env++) {
    char* stand_in = copy->stand_ins + env * stride;
    for (size_t i = 0; i < MJCL_STEP_COPY_ARRAYS; i++) {
      const void* array = copy->rows + env * layout->row_bytes + layout->arrays[i].row_offset;
      memcpy(stand_in + layout->arrays[i].pointer_offset, &array, sizeof array);
    }
    copy->datas[env] = stand_in;
  }
  return copy;
}

void mjcl_step_copy_destroy(mjcl_step_copy* copy) {
  if (copy) {
    free(copy->datas);
    free(copy->stand_ins);
    free(copy->rows);
    free(copy->times);
    free(copy);
  }
}

void mjcl_step_copy_store(mjcl_step_copy* copy, size_t env, const mjData* data) {
  const mjcl_step_copy_layout* layout = copy->layout;
  copy->times[env] = data->time;
  char* row = copy->rows + env * layout->row_bytes;
  for (size_t i = 0; i < MJCL_STEP_COPY_ARRAYS; i++) {
    const void* array;
    memcpy(&array, (const char*)data + layout->arrays[i].pointer_offset, sizeof array);
    if (layout->arrays[i].size_bytes > 0) {
      memcpy(row + layout->arrays[i].row_offset, array, layout->arrays[i].size_bytes);
    }
  }
}
