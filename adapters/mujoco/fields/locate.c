// Checks that a model differs from the renderer's only in fields, and finds those.
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

static bool is_field(const mjcl_model* model, const mjcl_array* array) {
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    if (mjcl_field_in(model, id) == array) {
      return true;
    }
  }
  return false;
}

// These do not show in a picture.
static bool may_differ(const mjcl_model* m, const mjcl_array* array) {
  return (array->name && strncmp(array->name, "name", 4) == 0) || array == &m->sensor_plugin ||
         array == &m->sensor_objtype || array == &m->body_plugin || array == &m->geom_sameframe ||
         array == &m->site_sameframe;
}

mjcl_status mjcl_mujoco_locate_model(const mjcl_mujoco* renderer, const mjcl_model_view* view,
                                     mjcl_located_model* located_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer && located_out, "the renderer or located_out is NULL");
  const mjcl_model* own = &renderer->fields.model;
  mjcl_model other;
  MJCL_TRY(mjcl_model_bind(&other, view, error));
  // All sizes come first, since they say best what is wrong.
  for (size_t i = 0; i < MJCL_MODEL_ARRAY_COUNT; i++) {
    const mjcl_array *ours = mjcl_model_array(own, i), *theirs = mjcl_model_array(&other, i);
    MJCL_REQUIRE(may_differ(own, ours) ||
                     (ours->count == theirs->count && ours->element_bytes == theirs->element_bytes),
                 "its %s has %zu elements; it must have the %zu of the renderer's model",
                 mjcl_mujoco_array_names()[i], theirs->count, ours->count);
  }
  for (size_t i = 0; i < MJCL_MODEL_ARRAY_COUNT; i++) {
    const mjcl_array *ours = mjcl_model_array(own, i), *theirs = mjcl_model_array(&other, i);
    MJCL_REQUIRE(ours->count == 0 || may_differ(own, ours) ||
                     memcmp(ours->data, theirs->data, mjcl_array_bytes(ours)) == 0 ||
                     is_field(own, ours),
                 "its %s is not that of the renderer's model, and cannot differ between "
                 "environments",
                 ours->name);
  }
  *located_out = (mjcl_located_model){0};
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    located_out->fields[id] = mjcl_field_in(&other, id)->data;
  }
  return MJCL_OK;
}
