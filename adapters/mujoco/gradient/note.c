// Keeps, beside a tape, the arrays of the model that the way back to its fields reads.
#include <stdlib.h>

#include "adapters/mujoco/gradient/gradient.h"
#include "status.h"

#define NOTED(name) offsetof(mjcl_model, name)
static const size_t noted[] = {NOTED(body_pos),       NOTED(body_quat),        NOTED(cam_quat),
                               NOTED(cam_sensorsize), NOTED(light_dir),        NOTED(light_active),
                               NOTED(light_type),     NOTED(headlight_active), NOTED(geom_rgba),
                               NOTED(site_rgba),      NOTED(skin_rgba),        NOTED(flex_rgba),
                               NOTED(geom_type),      NOTED(site_type),        NOTED(map_alpha)};
#undef NOTED
enum { NOTED_COUNT = sizeof noted / sizeof *noted };

static mjcl_array* array_of(mjcl_model* model, int index) {
  return (mjcl_array*)((char*)model + noted[index]);
}

static void free_note(void* pointer) {
  mjcl_note* note = pointer;
  free(note->envs.items);
  free(note->copies.items);
  free(note->values.items);
  free(note->camera_ids.items);
  free(note->has_own_lens.items);
  free(note);
}

static bool note_options(mjcl_note* note, const mjcl_options* options) {
  if (!MJCL_LIST_RESIZE(&note->camera_ids, options->cameras.count) ||
      !MJCL_LIST_RESIZE(&note->has_own_lens, options->cameras.count)) {
    return false;
  }
  for (size_t i = 0; i < options->cameras.count; i++) {
    const mjcl_mujoco_camera* camera = &options->cameras.items[i];
    note->camera_ids.items[i] = camera->source == MJCL_CAMERA_MODEL ? camera->id : -1;
    note->has_own_lens.items[i] = camera->intrinsics[0] != 0;
  }
  note->shows_transparent = options->shown.show & MJCL_SHOW_TRANSPARENT;
  return true;
}

// Copies the arrays that are not those of `sources`, which were the last to be copied.
static bool note_arrays(mjcl_note* note, mjcl_model* model, const void* sources[NOTED_COUNT],
                        size_t copies[NOTED_COUNT]) {
  bool has_changed = note->copies.count == 0;
  for (int i = 0; i < NOTED_COUNT; i++) {
    const mjcl_array* array = array_of(model, i);
    if (array->data == sources[i]) {
      continue;
    }
    has_changed = true;
    sources[i] = array->data;
    copies[i] = note->values.count;
    if (!MJCL_LIST_RESIZE(&note->values, copies[i] + array->count)) {
      return false;
    }
    mjcl_reals(array, 0, (int)array->count, note->values.items + copies[i]);
  }
  for (int i = 0; has_changed && i < NOTED_COUNT; i++) {
    size_t* added = MJCL_LIST_ADD(&note->copies);
    if (!added) {
      return false;
    }
    *added = copies[i];
  }
  return true;
}

mjcl_status mjcl_note_batch(const mjcl_mujoco* adapter, const mjcl_mujoco_states* states,
                            const mjcl_batch* batch, mjcl_tape* tape, mjcl_error* error) {
  if (!tape->note) {
    tape->note = calloc(1, sizeof(mjcl_note));
    tape->free_note = free_note;
  }
  mjcl_note* note = tape->note;
  if (!note || !note_options(note, &adapter->options)) {
    return MJCL_NO_MEMORY("the tape");
  }
  mjcl_model model = adapter->model;
  const void* sources[NOTED_COUNT] = {0};
  size_t copies[NOTED_COUNT] = {0};
  for (size_t env = 0; env < batch->env_count; env++) {
    mjcl_overlay_fields(adapter, batch->rows ? batch->rows[env] : env, &model);
    const bool is_new = env == 0 || adapter->fields.effects;
    mjcl_noted_env* added =
        !is_new || note_arrays(note, &model, sources, copies) ? MJCL_LIST_ADD(&note->envs) : NULL;
    if (!added) {
      return MJCL_NO_MEMORY("the tape");
    }
    *added = (mjcl_noted_env){note->copies.count - NOTED_COUNT, !states->xpos,
                              states->qpos && !states->mocap_pos && !states->mocap_quat};
  }
  return MJCL_OK;
}

void mjcl_note_overlay(const mjcl_note* note, size_t env, mjcl_model* model) {
  const size_t* copies = note->copies.items + note->envs.items[env].first_copy;
  for (int i = 0; i < NOTED_COUNT; i++) {
    mjcl_array* array = array_of(model, i);
    *array = MJCL_REALS(note->values.items + copies[i], array->count);
  }
}
