// The part of a renderer that lights it by an environment.
#ifndef MJCL_LIGHTING_LIGHTING_H_
#define MJCL_LIGHTING_LIGHTING_H_

#include "kernels/layout.h"
#include "kernels/lighting/tables.h"
#include "lighting/panorama.h"
#include "render/pass.h"

enum { MJCL_UNIT_BYTES = 16 };

// Where a slot of the mesh pool is to a kernel.
static inline uint32_t mjcl_slot_units(mjcl_slot slot) {
  return (uint32_t)(slot.at_bytes / MJCL_UNIT_BYTES);
}

// A material's BRDFs.
typedef struct mjcl_held_finish {
  mjcl_finish finish;
  float* tables[MJCL_MOST_LAYERS];  // with the most bands, so that any light can follow
  uint32_t sent_bands;              // of the tables on the device; 0: they are not there yet
  mjcl_slot table_slot;
  mjcl_slot map_slot;
} mjcl_held_finish;

// What a caller may set at every step, and so what a tape remembers.
typedef struct mjcl_light_setting {
  size_t light_count;  // 0: one for all
  float* coefficients;
  bool is_windowed;
  bool is_background;
  size_t quat_count;  // likewise
  MJCL_LIST(float) quats;
} mjcl_light_setting;

typedef struct mjcl_lighting {
  uint32_t bands;
  mjcl_light_setting set;
  float exposure;
  mjcl_rows light_rows, quat_rows;
  mjcl_projector projector;

  mjcl_slot background_slot;
  uint32_t background_side;  // 0: there is no picture

  bool has_probe;
  bool is_probing;  // the probe's own render is under way
  mjcl_light_probe probe;
  mjcl_projector probe_projector;
  MJCL_LIST(float) sampled;  // coefficients, for each member of the population
  mjcl_rows sampled_rows;

  MJCL_LIST(mjcl_held_finish) finishes;
  uint32_t finish_revision;

  struct mjcl_transfers* transfers;  // NULL until the first
  bool is_baking;

  mjcl_lighting_table table;  // of the last plan
  uint32_t defined_bands;
  char* harmonic_defines;
  MJCL_LIST(char) defines;
} mjcl_lighting;

// Fails unless environment lighting is on. It waits for what was submitted.
mjcl_status mjcl_lighting_of(mjcl_renderer* renderer, mjcl_lighting** lighting_out,
                             mjcl_error* error);

// Tells the backward pass of a change that a tape does not remember.
static inline void mjcl_lighting_changed(mjcl_renderer* renderer) {
  renderer->part_revisions[MJCL_PART_HARMONICS]++;
}

// backward.c: the hooks of mjcl_part_hooks, and what the last plan has no gradient for.
void* mjcl_lighting_remember(const void* state);
void mjcl_lighting_exchange(void* state, void* remembered);
void mjcl_lighting_forget(void* remembered);
struct mjcl_ledger;
mjcl_status mjcl_lighting_check_gradient(const mjcl_renderer* renderer,
                                         const struct mjcl_ledger* ledger, mjcl_error* error);

// probe.c: draws the probe's cubes and sends their light, if there is a probe.
mjcl_status mjcl_probe_plan(mjcl_lighting* lighting, mjcl_renderer* renderer,
                            const mjcl_batch* batch, mjcl_row_place* place_out, mjcl_error* error);

// finish.c: stages the materials that are not Lambertian.
mjcl_status mjcl_finishes_plan(mjcl_lighting* lighting, mjcl_renderer* renderer, mjcl_plan* plan,
                               mjcl_error* error);
// NULL if the material has never had one.
mjcl_held_finish* mjcl_finish_of(const mjcl_lighting* lighting, uint32_t material);
void mjcl_finishes_free(mjcl_lighting* lighting);

#endif  // MJCL_LIGHTING_LIGHTING_H_
