// Noise textures.
#include <stdlib.h>

#include "scene/check.h"
#include "sdf/state.h"
#include "status.h"

#define DEFAULT_SCALE_M 0.1f
#define SMALLEST_SCALE_M 1e-9f
#define DEFAULT_GAIN 0.5f
enum { DEFAULT_OCTAVES = 3 };

static mjcl_status make_row(const mjcl_noise* noise, size_t index, mjcl_noise_row* row,
                            mjcl_error* error) {
  const float scale_m = noise->scale_m != 0 ? noise->scale_m : DEFAULT_SCALE_M;
  *row = (mjcl_noise_row){.seed = noise->seed,
                          .octaves = noise->octaves ? noise->octaves : DEFAULT_OCTAVES,
                          .frequency = 1 / scale_m,
                          .gain = noise->gain != 0 ? noise->gain : DEFAULT_GAIN};
  MJCL_REQUIRE(scale_m >= SMALLEST_SCALE_M && mjcl_are_sane(&scale_m, 1),
               "the scale of noise %zu is %g; it must be from %g to 1e10 metres", index, scale_m,
               SMALLEST_SCALE_M);
  MJCL_REQUIRE(row->octaves <= MJCL_MAX_NOISE_OCTAVES, "noise %zu has %u octaves; the limit is %d",
               index, row->octaves, MJCL_MAX_NOISE_OCTAVES);
  MJCL_REQUIRE(row->gain > 0 && row->gain <= 1,
               "the gain of noise %zu is %g; it must be above 0 and at most 1", index, row->gain);
  float weights = 0;
  for (uint32_t octave = 0; octave < row->octaves; octave++) {
    weights = 1 + row->gain * weights;
  }
  for (int channel = 0; channel < 3; channel++) {
    const float low = noise->colors[0][channel], high = noise->colors[1][channel];
    MJCL_REQUIRE(low >= 0 && low <= 1 && high >= 0 && high <= 1,
                 "the colors of noise %zu have %g and %g in channel %d; they must be from 0 to 1",
                 index, low, high, channel);
    row->middle[channel] = 0.5f * (low + high);
    row->swing[channel] = 0.5f * (high - low) / weights;
  }
  return MJCL_OK;
}

mjcl_noise_entry* mjcl_sdf_noise_of(mjcl_sdf_state* state, uint32_t material_id) {
  for (size_t i = 0; i < state->noises.count; i++) {
    if (state->noises.items[i].material_id == material_id) {
      return &state->noises.items[i];
    }
  }
  mjcl_noise_entry* added = MJCL_LIST_ADD(&state->noises);
  if (added) {
    added->material_id = material_id;
  }
  return added;
}

mjcl_status mjcl_renderer_set_noise(mjcl_renderer* renderer, uint32_t material_id,
                                    const mjcl_noise* noises, size_t row_count, mjcl_error* error) {
  mjcl_sdf_state* state = NULL;
  MJCL_TRY(mjcl_sdf_open(renderer, &state, error));
  MJCL_REQUIRE(material_id > 0, "material_id is 0, which is the id of no material");
  MJCL_REQUIRE(row_count <= UINT32_MAX, "row_count is %zu; the limit is %u", row_count, UINT32_MAX);
  mjcl_noise_entry* entry = mjcl_sdf_noise_of(state, material_id);
  if (!entry) {
    return MJCL_NO_MEMORY("a noise texture");
  }
  if (!noises) {
    renderer->part_revisions[MJCL_PART_SDF]++;
    entry->is_set = false;
    return MJCL_OK;
  }

  const size_t count = row_count ? row_count : 1;
  mjcl_noise_row* rows = calloc(count, sizeof *rows);
  mjcl_status status = rows ? MJCL_OK : MJCL_NO_MEMORY("a noise texture");
  for (size_t i = 0; status == MJCL_OK && i < count; i++) {
    status = make_row(&noises[i], i, &rows[i], error);
  }
  if (status == MJCL_OK) {
    renderer->part_revisions[MJCL_PART_SDF]++;
    status = mjcl_sdf_store_rows(renderer, &entry->rows, rows, row_count, sizeof *rows, error);
    entry->is_set = status == MJCL_OK;
  }
  free(rows);
  return status;
}
