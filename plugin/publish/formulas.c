// Takes one environment's distance fields and noise from one renderer to another. Grids are too
// large for that, and go with the assets.
#include <string.h>

#include <mjcl/watch.h>

#include "publish/publisher.h"
#include "sdf/formulas.h"
#include "status.h"

enum { UNIT_BYTES = 16 };

typedef enum { ROW, SOURCE, HELPERS, TAIL_COUNT } tail;

// Each is followed by its tails, in their order. Texts include their ends, and an absent one is
// empty.
typedef struct {
  uint32_t material_id;  // of a noise; 0: it is a filling
  mjcl_filling filling;
  uint32_t tail_bytes[TAIL_COUNT];
} item;

// With `to` NULL, it only counts.
static size_t write_item(item head, const mjcl_sdf_rows* rows, size_t env, const char* source,
                         const char* helpers, char* to) {
  const char* tails[TAIL_COUNT] = {rows ? rows->copy + env * rows->place.stride * UNIT_BYTES : NULL,
                                   source, helpers};
  head.tail_bytes[ROW] = rows ? (uint32_t)rows->row_bytes : 0;
  size_t at = sizeof head;
  for (int i = 0; i < TAIL_COUNT; i++) {
    if (tails[i] && i != ROW) {
      head.tail_bytes[i] = (uint32_t)strlen(tails[i]) + 1;
    }
    if (tails[i] && to) {
      memcpy(to + at, tails[i], head.tail_bytes[i]);
    }
    at += head.tail_bytes[i];
  }
  if (to) {
    memcpy(to, &head, sizeof head);
  }
  return at;
}

size_t mjcl_shared_formulas_write(const mjcl_renderer* renderer, size_t env, char* to) {
  const mjcl_sdf_state* state = renderer->parts[MJCL_PART_SDF].state;
  size_t at = 0;
  for (size_t i = 0; state && i < state->fillings.count; i++) {
    const mjcl_filling_entry* entry = &state->fillings.items[i];
    if (entry->is_set) {
      at += write_item((item){.filling = entry->filling}, entry->has_params ? &entry->params : NULL,
                       env, entry->source, entry->helpers, to ? to + at : NULL);
    }
  }
  for (size_t i = 0; state && i < state->noises.count; i++) {
    const mjcl_noise_entry* entry = &state->noises.items[i];
    if (entry->is_set) {
      at += write_item((item){.material_id = entry->material_id}, &entry->rows, env, NULL, NULL,
                       to ? to + at : NULL);
    }
  }
  return at;
}

typedef mjcl_status item_step(mjcl_renderer* renderer, mjcl_sdf_state* state, const item* head,
                              const char* const* tails, mjcl_error* error);

static mjcl_status load_noise(mjcl_renderer* renderer, mjcl_sdf_state* state, const item* head,
                              const char* row, mjcl_error* error) {
  MJCL_REQUIRE(head->tail_bytes[ROW] == sizeof(mjcl_noise_row), "the run's noise is damaged");
  mjcl_noise_entry* entry = mjcl_sdf_noise_of(state, head->material_id);
  if (!entry) {
    return MJCL_NO_MEMORY("a noise texture");
  }
  MJCL_TRY(mjcl_sdf_store_rows(renderer, &entry->rows, row, 0, sizeof(mjcl_noise_row), error));
  entry->is_set = true;
  return MJCL_OK;
}

static mjcl_status load_filling(mjcl_renderer* renderer, mjcl_sdf_state* state, const item* head,
                                const char* const* tails, mjcl_error* error) {
  const mjcl_filling* given = &head->filling;
  MJCL_REQUIRE(given->steps - 1 < MJCL_MAX_SDF_STEPS, "the run's distance fields are damaged");
  mjcl_filling_entry* entry = mjcl_sdf_filling_of(state, given->object_id, given->object_type);
  if (!entry) {
    return MJCL_NO_MEMORY("a distance field");
  }
  const mjcl_sdf sdf = {.source = tails[SOURCE],
                        .helpers = tails[HELPERS],
                        .param_count = head->tail_bytes[ROW] / sizeof(float)};
  MJCL_TRY(mjcl_sdf_set_formula(state, renderer, &sdf, entry, error));
  if (entry->has_params) {
    MJCL_TRY(
        mjcl_sdf_store_rows(renderer, &entry->params, tails[ROW], 0, head->tail_bytes[ROW], error));
  }
  const mjcl_filling own = entry->filling;
  entry->filling = *given;
  entry->filling.formula = own.formula;
  entry->filling.params = entry->params.place;
  entry->filling.grid_at = own.grid_at;
  memcpy(entry->filling.grid_size, own.grid_size, sizeof own.grid_size);
  // The assets may be a moment older or newer than this environment.
  entry->is_set = sdf.source || (own.grid_size[0] && (own.grid_size[2] == 1) == given->is_height);
  return MJCL_OK;
}

static mjcl_status load(mjcl_renderer* renderer, mjcl_sdf_state* state, const item* head,
                        const char* const* tails, mjcl_error* error) {
  return head->material_id ? load_noise(renderer, state, head, tails[ROW], error)
                           : load_filling(renderer, state, head, tails, error);
}

static mjcl_status keep_if_same(mjcl_renderer* renderer, mjcl_sdf_state* state, const item* head,
                                const char* const* tails, mjcl_error* error) {
  (void)renderer;
  if (head->material_id) {
    return MJCL_OK;
  }
  mjcl_filling_entry* entry =
      mjcl_sdf_filling_of(state, head->filling.object_id, head->filling.object_type);
  if (!entry) {
    return MJCL_NO_MEMORY("a distance field");
  }
  entry->is_set =
      mjcl_formula_is_same(entry, &(mjcl_filling_entry){.source = (char*)tails[SOURCE],
                                                        .helpers = (char*)tails[HELPERS],
                                                        .has_params = tails[ROW] != NULL});
  return MJCL_OK;
}

// Returns the item's size with its tails, or 0 if it is damaged.
static size_t read_item(const char* from, size_t size_bytes, item* head, const char** tails) {
  size_t at = sizeof *head;
  if (size_bytes < at) {
    return 0;
  }
  memcpy(head, from, at);
  for (int i = 0; i < TAIL_COUNT; i++) {
    const size_t tail_bytes = head->tail_bytes[i];
    if (tail_bytes > size_bytes - at || (i != ROW && tail_bytes && from[at + tail_bytes - 1])) {
      return 0;
    }
    tails[i] = tail_bytes ? from + at : NULL;
    at += tail_bytes;
  }
  return at;
}

static mjcl_status each_item(const mjcl_snapshot* snapshot, item_step* step,
                             mjcl_renderer* renderer, mjcl_error* error) {
  for (size_t at = 0; at < snapshot->formula_bytes;) {
    item head;
    const char* tails[TAIL_COUNT];
    const size_t item_bytes =
        read_item((const char*)snapshot->formulas + at, snapshot->formula_bytes - at, &head, tails);
    MJCL_REQUIRE(item_bytes > 0, "the run's distance fields are damaged");
    MJCL_TRY(step(renderer, renderer->parts[MJCL_PART_SDF].state, &head, tails, error));
    at += item_bytes;
  }
  return MJCL_OK;
}

mjcl_status mjcl_snapshot_load_formulas(const mjcl_snapshot* snapshot, mjcl_renderer* renderer,
                                        mjcl_error* error) {
  MJCL_REQUIRE(snapshot && renderer, "the snapshot or the renderer is NULL");
  mjcl_sdf_state* state = renderer->parts[MJCL_PART_SDF].state;
  if (!state && snapshot->formula_bytes == 0) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_sdf_add_part(renderer, &state, error));
  renderer->part_revisions[MJCL_PART_SDF]++;
  for (size_t i = 0; i < state->fillings.count; i++) {
    state->fillings.items[i].is_set = false;
  }
  for (size_t i = 0; i < state->noises.count; i++) {
    state->noises.items[i].is_set = false;
  }
  // A formula that is gone must leave first, since a new one's helpers may have the same names.
  MJCL_TRY(each_item(snapshot, keep_if_same, renderer, error));
  for (size_t i = 0; i < state->fillings.count; i++) {
    mjcl_filling_entry* entry = &state->fillings.items[i];
    MJCL_TRY(entry->is_set ? MJCL_OK
                           : mjcl_sdf_set_formula(state, renderer, &(mjcl_sdf){0}, entry, error));
  }
  return each_item(snapshot, load, renderer, error);
}
