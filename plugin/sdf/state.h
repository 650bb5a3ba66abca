// The part of a renderer behind <mjcl/sdf.h>.
#ifndef MJCL_SDF_STATE_H_
#define MJCL_SDF_STATE_H_

#include <mjcl/sdf.h>

#include "kernels/sdf_layout.h"
#include "render/renderer.h"

// A table in the mesh pool with a row for each member of a population, or one for all of them.
typedef struct mjcl_sdf_rows {
  mjcl_slot slot;
  size_t row_count;  // 0: one for all
  mjcl_row_place place;
  char* copy;        // on the host, for a viewer
  size_t row_bytes;  // without the padding
} mjcl_sdf_rows;

// An entry that is taken off stays in its list, so that its room in the pool serves again.
typedef struct mjcl_filling_entry {
  bool is_set;
  mjcl_filling filling;
  char* source;  // NULL for a grid
  char* helpers;
  bool has_params;
  mjcl_sdf_rows params;
  mjcl_slot grid;
} mjcl_filling_entry;

typedef struct mjcl_noise_entry {
  bool is_set;
  uint32_t material_id;
  mjcl_sdf_rows rows;
} mjcl_noise_entry;

typedef struct mjcl_sdf_state {
  MJCL_LIST(mjcl_filling_entry) fillings;
  MJCL_LIST(mjcl_noise_entry) noises;
  char* program_text;  // of all formulas; NULL if there is none
  char defines[32];
} mjcl_sdf_state;

// Waits for what was submitted, and adds the part to the renderer if it is not there yet.
mjcl_status mjcl_sdf_add_part(mjcl_renderer* renderer, mjcl_sdf_state** state_out,
                              mjcl_error* error);
// The same for a caller's renderer, which must have a scene.
mjcl_status mjcl_sdf_open(mjcl_renderer* renderer, mjcl_sdf_state** state_out, mjcl_error* error);

// `data` is (row_count x row_bytes), or one row where row_count is 0.
mjcl_status mjcl_sdf_store_rows(mjcl_renderer* renderer, mjcl_sdf_rows* rows, const void* data,
                                size_t row_count, size_t row_bytes, mjcl_error* error);

// These add an entry that is not set, if there is none. NULL if there is no memory.
mjcl_filling_entry* mjcl_sdf_filling_of(mjcl_sdf_state* state, int32_t object_id,
                                        int32_t object_type);
mjcl_noise_entry* mjcl_sdf_noise_of(mjcl_sdf_state* state, uint32_t material_id);

// Gives the entry the formula of `sdf`, or leaves it as it was.
mjcl_status mjcl_sdf_set_formula(mjcl_sdf_state* state, mjcl_renderer* renderer,
                                 const mjcl_sdf* sdf, mjcl_filling_entry* entry, mjcl_error* error);

// `pairs` are laid out as mjcl_filling.grid_at says.
mjcl_status mjcl_sdf_store_pairs(mjcl_renderer* renderer, mjcl_filling_entry* entry,
                                 const uint32_t grid_size[3], const void* pairs, mjcl_error* error);

// With one entry more than there are samples, which the last read reaches without giving it weight.
static inline size_t mjcl_sdf_pairs_bytes(const uint32_t grid_size[3]) {
  return ((size_t)grid_size[0] * grid_size[1] * grid_size[2] + 1) * 2 * sizeof(float);
}

#endif  // MJCL_SDF_STATE_H_
