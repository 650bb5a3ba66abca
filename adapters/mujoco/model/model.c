#include "adapters/mujoco/model/model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "status.h"

const char* const* mjcl_mujoco_array_names(void) {
#define NAME(name) #name,
#define PATH(name, path) path,
  static const char* const names[] = {MJCL_MODEL_ARRAYS(NAME, NAME, PATH) NULL};
  return names;
}

typedef struct {
  size_t offset;
  bool is_needed;
} slot;

mjcl_status mjcl_model_bind(mjcl_model* model, const mjcl_model_view* view, mjcl_error* error) {
  MJCL_REQUIRE(view && view->arrays, "the model's view or its arrays are NULL");
  const mjcl_engine* engine = &view->engine;
  MJCL_REQUIRE(engine->version >= MJCL_MUJOCO_3_3,
               "the model is from MuJoCo version %d; mjcl needs 3.3.0 or later", engine->version);
  MJCL_REQUIRE(engine->model && engine->mj_makeData && engine->mj_deleteData &&
                   engine->mj_kinematics && engine->mj_comPos && engine->mj_tendon &&
                   engine->mj_flex && engine->mju_free,
               "the view's engine lacks its model or one of its functions");
  *model = (mjcl_model){.engine = *engine};

#define NEEDED(name) {offsetof(mjcl_model, name), true},
#define OPTIONAL(name) {offsetof(mjcl_model, name), false},
#define NEEDED_MEMBER(name, path) NEEDED(name)
  static const slot slots[] = {MJCL_MODEL_ARRAYS(NEEDED, OPTIONAL, NEEDED_MEMBER)};
  for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
    const char* name = mjcl_mujoco_array_names()[i];
    const mjcl_array* array = view->arrays;
    while (array < view->arrays + view->array_count && strcmp(array->name, name) != 0) {
      array++;
    }
    if (array == view->arrays + view->array_count) {
      MJCL_REQUIRE(!slots[i].is_needed,
                   "the model of MuJoCo version %d has no %s, which mjcl needs", engine->version,
                   name);
      continue;
    }
    const uint32_t bytes = array->element_bytes;
    MJCL_REQUIRE((array->data || array->count == 0) &&
                     (bytes == 4 || bytes == 8 || (bytes == 1 && !array->is_real)),
                 "the model's %s is NULL or has elements of %u bytes", name, bytes);
    mjcl_array* bound = (mjcl_array*)((char*)model + slots[i].offset);
    *bound = *array;
    bound->name = name;
  }
  return MJCL_OK;
}

const void* mjcl_rows(const mjcl_array* array, int64_t first_row, int64_t row_count, int width) {
  if (first_row < 0 || row_count <= 0 || width <= 0 ||
      (uint64_t)(first_row + row_count) > array->count / (size_t)width) {
    return NULL;
  }
  return (const char*)array->data + (size_t)(first_row * width) * array->element_bytes;
}

mjcl_status mjcl_model_find(const mjcl_model* model, const mjcl_array* addresses, const char* kind,
                            const char* name, int32_t* id, mjcl_error* error) {
  if (!name && *id >= 0 && (size_t)*id < addresses->count) {
    return MJCL_OK;
  }
  char known[sizeof error->message - 256] = "";
  for (int32_t i = 0; (size_t)i < addresses->count; i++) {
    const char* own = mjcl_rows(&model->names, mjcl_int(addresses, i), 1, 1);
    if (own && *own) {
      if (name && strcmp(own, name) == 0) {
        *id = i;
        return MJCL_OK;
      }
      const size_t used = strlen(known);
      (void)snprintf(known + used, sizeof known - used, "%s\"%s\"", used ? ", " : ", named ", own);
    }
  }
  MJCL_REQUIRE(!name, "the model has no %s named \"%s\"; it has %zu%s", kind, name,
               addresses->count, known);
  return MJCL_REFUSE("the model has no %s with the id %d; it has %zu%s", kind, *id,
                     addresses->count, known);
}

void mjcl_model_name_bad_number(const mjcl_model* model, mjcl_error* error) {
  // Each has one element for every object of its kind, and the prefix of that kind's arrays.
  const mjcl_array* const kinds[] = {&model->geom_type, &model->site_type, &model->mat_emission,
                                     &model->light_mode, &model->cam_mode};
#define ARRAY(name) &model->name,
#define NO_MEMBER(name, path)
  const mjcl_array* const arrays[] = {MJCL_MODEL_ARRAYS(ARRAY, ARRAY, NO_MEMBER)};
  for (size_t k = 0; k < sizeof kinds / sizeof kinds[0]; k++) {
    const size_t prefix_length = strcspn(kinds[k]->name, "_") + 1;
    for (size_t a = 0; a < sizeof arrays / sizeof arrays[0]; a++) {
      const mjcl_array* array = arrays[a];
      const bool is_of_kind =
          array->name && strncmp(array->name, kinds[k]->name, prefix_length) == 0;
      for (size_t i = 0; is_of_kind && i < array->count; i++) {
        if (!isfinite(mjcl_real(array, (int64_t)i))) {
          mjcl_fail(error, MJCL_ERROR_ARGUMENT, "the model's %s[%zu] holds NaN or infinity",
                    array->name, i * kinds[k]->count / array->count);
          return;
        }
      }
    }
  }
}
