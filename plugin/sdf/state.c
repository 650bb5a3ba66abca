#include "sdf/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "render/job.h"
#include "render/submission.h"
#include "status.h"

enum { UNIT_BYTES = 16 };

mjcl_status mjcl_sdf_store_rows(mjcl_renderer* renderer, mjcl_sdf_rows* rows, const void* data,
                                size_t row_count, size_t row_bytes, mjcl_error* error) {
  const size_t count = row_count ? row_count : 1;
  const size_t units = (row_bytes + UNIT_BYTES - 1) / UNIT_BYTES;
  char* padded = calloc(count, units * UNIT_BYTES);
  if (!padded) {
    return MJCL_NO_MEMORY("the parameters");
  }
  for (size_t row = 0; row < count; row++) {
    memcpy(padded + row * units * UNIT_BYTES, (const char*)data + row * row_bytes, row_bytes);
  }
  const mjcl_status status =
      mjcl_pool_store(&renderer->assets.mesh_pool, &renderer->device, &rows->slot, padded,
                      count * units * UNIT_BYTES, error);
  free(status == MJCL_OK ? rows->copy : padded);
  MJCL_TRY(status);
  rows->copy = padded;
  rows->row_bytes = row_bytes;
  rows->row_count = row_count;
  rows->place = (mjcl_row_place){(uint32_t)(rows->slot.at_bytes / UNIT_BYTES),
                                 row_count ? (uint32_t)units : 0};
  return MJCL_OK;
}

static bool fits(const mjcl_sdf_rows* rows, const mjcl_batch* batch) {
  return rows->row_count == 0 || rows->row_count == mjcl_batch_row_count(batch);
}

// What the entries that are set add up to.
typedef struct {
  MJCL_LIST(mjcl_filling) fillings;
  MJCL_LIST(mjcl_noise_place) noises;
  uint32_t uses;  // MJCL_SDF_*
  bool reads_time;
} summary;

static mjcl_status summarize(const mjcl_sdf_state* state, const mjcl_batch* batch, summary* sum,
                             mjcl_error* error) {
  if (!MJCL_LIST_RESIZE(&sum->fillings, state->fillings.count) ||
      !MJCL_LIST_RESIZE(&sum->noises, state->noises.count)) {
    return MJCL_NO_MEMORY("the distance fields");
  }
  sum->fillings.count = sum->noises.count = 0;
  for (size_t i = 0; i < state->fillings.count; i++) {
    const mjcl_filling_entry* entry = &state->fillings.items[i];
    if (entry->is_set) {
      MJCL_REQUIRE(!entry->has_params || fits(&entry->params, batch),
                   "the params of geom %d are set for %zu environments, but the batch has %zu",
                   entry->filling.object_id, entry->params.row_count, mjcl_batch_row_count(batch));
      sum->fillings.items[sum->fillings.count++] = entry->filling;
      sum->uses |= entry->filling.is_volume ? MJCL_SDF_VOLUMES : MJCL_SDF_SOLIDS;
      sum->uses |= entry->source ? MJCL_SDF_FORMULAS : MJCL_SDF_GRIDS;
      sum->reads_time |= entry->filling.reads_time != 0;
    }
  }
  for (size_t i = 0; i < state->noises.count; i++) {
    const mjcl_noise_entry* entry = &state->noises.items[i];
    if (entry->is_set) {
      MJCL_REQUIRE(fits(&entry->rows, batch),
                   "a material's noise is set for %zu environments, but the batch has %zu",
                   entry->rows.row_count, mjcl_batch_row_count(batch));
      sum->noises.items[sum->noises.count++] =
          (mjcl_noise_place){entry->material_id, entry->rows.place};
      sum->uses |= MJCL_SDF_NOISE;
    }
  }
  return MJCL_OK;
}

static mjcl_status stage(mjcl_sdf_state* state, const summary* sum, mjcl_renderer* renderer,
                         const mjcl_batch* batch, mjcl_plan* plan, mjcl_error* error) {
  const uint32_t color_gradient = MJCL_FEATURE_GRADIENT | MJCL_FEATURE_COLOR;
  MJCL_REQUIRE(
      !(sum->uses & MJCL_SDF_VOLUMES) || (plan->recipe.features & color_gradient) != color_gradient,
      "a volume is set, and colours have no gradient through one; take it off, or use only the "
      "gradients of depth and coverage");
  mjcl_sdf_table table = {.filling_count = (uint32_t)sum->fillings.count,
                          .noise_count = (uint32_t)sum->noises.count};
  MJCL_TRY(mjcl_plan_add_input(renderer, plan, sum->fillings.items,
                               table.filling_count * sizeof(mjcl_filling), &table.fillings_at,
                               error));
  MJCL_TRY(mjcl_plan_add_input(renderer, plan, sum->noises.items,
                               table.noise_count * sizeof(mjcl_noise_place), &table.noises_at,
                               error));
  if (sum->reads_time && batch->time) {
    MJCL_TRY(mjcl_plan_add_input(renderer, plan, batch->time, batch->env_count * sizeof(float),
                                 &table.times_at, error));
  }
  const size_t instance_count = (size_t)plan->job.geom_count + plan->job.extra_count;
  MJCL_TRY(
      mjcl_plan_add_scratch(plan, instance_count * sizeof(mjcl_sdf_marks), &table.marks_at, error));

  (void)snprintf(state->defines, sizeof state->defines, "#define MJCL_SDF_USES %u", sum->uses);
  plan->recipe.features |= MJCL_FEATURE_SDF;
  plan->recipe.defines[MJCL_PART_SDF] = state->defines;
  plan->recipe.sources[MJCL_PART_SDF] = sum->uses & MJCL_SDF_FORMULAS ? state->program_text : NULL;
  // No sieve records where a volume's shadow falls.
  plan->copies_nothing |= (sum->uses & MJCL_SDF_VOLUMES) != 0;
  return mjcl_plan_add_input(renderer, plan, &table, sizeof table,
                             &plan->job.parts_at[MJCL_PART_SDF], error);
}

static mjcl_status plan_batch(void* state, mjcl_renderer* renderer, const mjcl_batch* batch,
                              mjcl_plan* plan, mjcl_error* error) {
  summary sum = {0};
  mjcl_status status = summarize(state, batch, &sum, error);
  if (status == MJCL_OK && sum.uses) {
    status = stage(state, &sum, renderer, batch, plan, error);
  }
  free(sum.fillings.items);
  free(sum.noises.items);
  return status;
}

static void destroy(void* context) {
  mjcl_sdf_state* state = context;
  for (size_t i = 0; i < state->fillings.count; i++) {
    free(state->fillings.items[i].source);
    free(state->fillings.items[i].helpers);
    free(state->fillings.items[i].params.copy);
  }
  for (size_t i = 0; i < state->noises.count; i++) {
    free(state->noises.items[i].rows.copy);
  }
  free(state->fillings.items);
  free(state->noises.items);
  free(state->program_text);
  free(state);
}

mjcl_status mjcl_sdf_add_part(mjcl_renderer* renderer, mjcl_sdf_state** state_out,
                              mjcl_error* error) {
  static const mjcl_part_hooks hooks = {.plan = plan_batch, .destroy = destroy};
  mjcl_submission_join(renderer->submission);
  mjcl_part* part = &renderer->parts[MJCL_PART_SDF];
  if (!part->state) {
    part->state = calloc(1, sizeof(mjcl_sdf_state));
    if (!part->state) {
      return MJCL_NO_MEMORY("the distance fields");
    }
    part->hooks = &hooks;
  }
  *state_out = part->state;
  return MJCL_OK;
}

mjcl_status mjcl_sdf_open(mjcl_renderer* renderer, mjcl_sdf_state** state_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  return mjcl_sdf_add_part(renderer, state_out, error);
}
