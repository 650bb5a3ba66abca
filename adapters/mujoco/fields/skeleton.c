// mj_kinematics takes an mjModel, so an environment's fields reach it through a copy of that struct
// in which some pointers are replaced. The struct's layout is unknown here, but the addresses that
// it holds are not.
#include <stdlib.h>
#include <string.h>

#include "adapters/mujoco/fields/fields.h"
#include "status.h"

enum { MOST_WORDS = 1 << 14 };  // far more than any release's mjModel has

// An mjModel ends with its pointers, all into one buffer. Those to the names come late.
static size_t count_words(const mjcl_model* m) {
  const uintptr_t* words = m->engine.model;
  const uintptr_t first = (uintptr_t)m->body_parentid.data, late = (uintptr_t)m->name_bodyadr.data;
  size_t count = 0;
  while (count < MOST_WORDS && words[count] != late) {
    count++;
  }
  while (count < MOST_WORDS && words[count] >= first && words[count] <= late + UINT32_MAX) {
    count++;
  }
  return count;
}

// An empty array has the address of the next one, so the last match is the right one.
static size_t find_word(const uintptr_t* words, size_t count, const mjcl_array* array) {
  size_t found = 0;
  for (size_t i = 0; array->count > 0 && i < count; i++) {
    found = words[i] == (uintptr_t)array->data ? i : found;
  }
  return found;
}

mjcl_status mjcl_skeleton_copy(mjcl_skeleton* skeleton, const mjcl_model* model,
                               mjcl_error* error) {
  const size_t count = count_words(model);
  MJCL_REQUIRE(count < MOST_WORDS, "the view's arrays are not those of its engine's mjModel");
  if (!MJCL_LIST_RESIZE(&skeleton->words, 2 * count) ||  // with room for what follows the pointers
      !MJCL_LIST_RESIZE(&skeleton->zeros, model->geom_type.count + model->site_type.count)) {
    return MJCL_NO_MEMORY("a copy of the model");
  }
  uintptr_t* words = memcpy(skeleton->words.items, model->engine.model, count * sizeof *words);
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    const bool is_read = mjcl_field_table[id].effects & (MJCL_ON_POSES | MJCL_ON_WRAPS);
    skeleton->word_of[id] = is_read ? find_word(words, count, mjcl_field_in(model, id)) : 0;
  }
  // With sleep enabled, the kinematics would leave static bodies where the last model put them.
  if (model->engine.enableflags_offset > 0) {
    memset((char*)words + model->engine.enableflags_offset, 0, sizeof(int));
  }
  // These say that a pose need not be read, as it was the body's when the model was compiled.
  const mjcl_array* const shortcuts[] = {&model->geom_sameframe, &model->site_sameframe};
  for (int i = 0; i < 2; i++) {
    const size_t word = find_word(words, count, shortcuts[i]);
    words[word] = word ? (uintptr_t)skeleton->zeros.items : words[word];
  }
  return MJCL_OK;
}

void mjcl_skeleton_dress(const mjcl_skeleton* skeleton, mjcl_model* model) {
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    if (skeleton->word_of[id]) {
      skeleton->words.items[skeleton->word_of[id]] = (uintptr_t)mjcl_field_in(model, id)->data;
    }
  }
  model->engine.model = skeleton->words.items;
}

void mjcl_skeleton_free(mjcl_skeleton* skeleton) {
  free(skeleton->words.items);
  free(skeleton->zeros.items);
}
