// The life of a MuJoCo renderer, and its warnings.
#include "adapters/mujoco/adapter.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "status.h"

static mjcl_status open_adapter(mjcl_mujoco* adapter, const mjcl_model_view* view,
                                const mjcl_mujoco_desc* desc, mjcl_error* error) {
  MJCL_TRY(mjcl_model_bind(&adapter->model, view, error));
  adapter->fields.model = adapter->model;
  MJCL_TRY(mjcl_options_resolve(&adapter->options, &adapter->model, desc, error));
  MJCL_TRY(mjcl_renderer_create(&desc->device, &adapter->core, error));
  return mjcl_import_scene(adapter, error);
}

mjcl_status mjcl_mujoco_create_from_view(const mjcl_model_view* view, const mjcl_mujoco_desc* desc,
                                         mjcl_mujoco** renderer_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer_out, "renderer_out is NULL; it receives the renderer");
  *renderer_out = NULL;
  mjcl_mujoco* adapter = calloc(1, sizeof *adapter);
  if (!adapter) {
    return MJCL_NO_MEMORY("a renderer");
  }
  const mjcl_status status =
      open_adapter(adapter, view, desc ? desc : &(mjcl_mujoco_desc){0}, error);
  if (status != MJCL_OK) {
    mjcl_mujoco_destroy(adapter);
    return status;
  }
  *renderer_out = adapter;
  return MJCL_OK;
}

void mjcl_mujoco_destroy(mjcl_mujoco* renderer) {
  if (!renderer) {
    return;
  }
  mjcl_renderer_destroy(renderer->core);
  mjcl_options_free(&renderer->options);
  mjcl_drop_posers(renderer);
  for (int kind = 0; kind < MJCL_MESH_KINDS; kind++) {
    free(renderer->mesh_ids[kind].items);
  }
  free(renderer->has_texture.items);
  mjcl_deformables_free(&renderer->deformables);
  free(renderer->bodies.items);
  free(renderer->geoms.items);
  free(renderer->lights.items);
  free(renderer->cameras.items);
  free(renderer->figures.all.items);
  free(renderer->poses.items);
  free(renderer->figure_geoms.items);
  free(renderer->figure_geom_counts.items);
  free(renderer->times.items);
  free(renderer->rows.items);
  free(renderer->posers.items);
  mjcl_fields_free(&renderer->fields);
  free(renderer->slots.items);
  free(renderer->spread_geoms.items);
  free(renderer->warnings.items);
  free(renderer);
}

mjcl_status mjcl_mujoco_configure(mjcl_mujoco* renderer, const mjcl_mujoco_desc* desc,
                                  mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  mjcl_forget_tables(&renderer->fields);
  mjcl_options old = renderer->options;
  mjcl_status status = mjcl_options_resolve(&renderer->options, &renderer->model,
                                            desc ? desc : &(mjcl_mujoco_desc){0}, error);
  if (status == MJCL_OK) {
    status = mjcl_import_scene(renderer, error);
  }
  mjcl_options_free(status == MJCL_OK ? &old : &renderer->options);
  if (status != MJCL_OK) {
    renderer->options = old;
    // If the model itself is at fault this fails too, and the next render says so again.
    (void)mjcl_import_scene(renderer, NULL);
  }
  return status;
}

const mjcl_scene* mjcl_mujoco_scene(const mjcl_mujoco* renderer) { return &renderer->scene; }
mjcl_renderer* mjcl_mujoco_core(const mjcl_mujoco* renderer) { return renderer->core; }

mjcl_status mjcl_warn(mjcl_mujoco* adapter, mjcl_error* error, const char* format, ...) {
  mjcl_warning warning;
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(warning.text, sizeof warning.text, format, arguments);
  va_end(arguments);
  for (size_t i = 0; i < adapter->warnings.count; i++) {
    if (strcmp(adapter->warnings.items[i].text, warning.text) == 0) {
      return MJCL_OK;
    }
  }
  mjcl_warning* added = MJCL_LIST_ADD(&adapter->warnings);
  if (!added) {
    return MJCL_NO_MEMORY("a warning");
  }
  *added = warning;
  return MJCL_OK;
}

const char* mjcl_mujoco_next_warning(mjcl_mujoco* renderer) {
  return renderer && renderer->returned_warnings < renderer->warnings.count
             ? renderer->warnings.items[renderer->returned_warnings++].text
             : NULL;
}
