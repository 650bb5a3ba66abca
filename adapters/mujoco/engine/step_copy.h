// What a renderer reads from each mjData of a batch, kept while the environments step on.
#ifndef MJCL_ENGINE_STEP_COPY_H_
#define MJCL_ENGINE_STEP_COPY_H_

#include "host.h"

// A view reaches an mjData's arrays only through mjcl_data_offsets, so these are all that it reads.
enum { MJCL_STEP_COPY_ARRAYS = sizeof(mjcl_data_offsets) / sizeof(size_t) };

typedef struct mjcl_step_copy_layout {
  struct {
    size_t pointer_offset;  // in an mjData
    size_t size_bytes;
    size_t row_offset;
  } arrays[MJCL_STEP_COPY_ARRAYS];
  size_t row_bytes;  // of one environment
  size_t env_count;
} mjcl_step_copy_layout;

typedef struct mjcl_step_copy {
  const mjcl_step_copy_layout* layout;
  const void** datas;  // (env_count) stand-ins for mjcl_mujoco_states.datas
  char* stand_ins;
  char* rows;
  double* times;  // (env_count)
} mjcl_step_copy;

mjcl_step_copy_layout mjcl_step_copy_layout_for(const mjModel* model, size_t env_count);

// `layout` must outlive it. NULL if there is no memory.
mjcl_step_copy* mjcl_step_copy_create(const mjcl_step_copy_layout* layout);
void mjcl_step_copy_destroy(mjcl_step_copy* copy);

void mjcl_step_copy_store(mjcl_step_copy* copy, size_t env, const mjData* data);

#endif  // MJCL_ENGINE_STEP_COPY_H_
