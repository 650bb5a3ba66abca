// Pictures that stand behind the scene.
#include <stb_image_resize.h>
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

static size_t camera_bytes(const mjcl_mujoco_camera* camera) {
  return 3 * (size_t)camera->width_px * camera->height_px;
}

static size_t env_bytes(const mjcl_options* options) {
  size_t bytes = 0;
  for (size_t i = 0; i < options->cameras.count; i++) {
    bytes += camera_bytes(&options->cameras.items[i]);
  }
  return bytes;
}

// Lays one environment's pictures out as its frames are.
static mjcl_status fit_row(const mjcl_options* options, const mjcl_backgrounds* given, size_t index,
                           uint8_t* row, mjcl_error* error) {
  const size_t count = options->cameras.count;
  const size_t bytes = 3 * (size_t)given->width_px * given->height_px;
  for (size_t i = 0; i < count; i++) {
    const mjcl_mujoco_camera* camera = &options->cameras.items[i];
    const uint8_t* picture = given->rgb + bytes * (given->per_camera ? index * count + i : index);
    if (camera->width_px == given->width_px && camera->height_px == given->height_px) {
      memcpy(row, picture, bytes);
    } else if (!stbir_resize_uint8(picture, (int)given->width_px, (int)given->height_px, 0, row,
                                   (int)camera->width_px, (int)camera->height_px, 0, 3)) {
      return MJCL_NO_MEMORY("resizing a background");
    }
    row += camera_bytes(camera);
  }
  return MJCL_OK;
}

static mjcl_status set_shared(mjcl_mujoco* adapter, const mjcl_backgrounds* given,
                              mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  if (!MJCL_LIST_RESIZE(&fields->shared_background, given ? env_bytes(&adapter->options) : 0)) {
    return MJCL_NO_MEMORY("a background");
  }
  mjcl_sheet_free(&fields->backgrounds);
  return given ? fit_row(&adapter->options, given, 0, fields->shared_background.items, error)
               : MJCL_OK;
}

static mjcl_status check_size(const mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_fields* fields = &adapter->fields;
  const size_t bytes = fields->backgrounds.is_set.count ? fields->backgrounds.row_bytes
                                                        : fields->shared_background.count;
  MJCL_REQUIRE(bytes == 0 || bytes == env_bytes(&adapter->options),
               "the cameras' sizes have changed since the background was set; set all of it again");
  return MJCL_OK;
}

mjcl_status mjcl_mujoco_set_background(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                       const mjcl_backgrounds* backgrounds, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  const mjcl_backgrounds* given = backgrounds;
  MJCL_REQUIRE(!given || (given->rgb && given->width_px - 1 < MJCL_MAX_SIDE_PX &&
                          given->height_px - 1 < MJCL_MAX_SIDE_PX),
               "the background is NULL or %u x %u pixels; each side must be from 1 to %d",
               given->width_px, given->height_px, MJCL_MAX_SIDE_PX);
  if (!envs || (!given && !envs->selected)) {
    return set_shared(renderer, given, error);
  }
  mjcl_sheet* sheet = &renderer->fields.backgrounds;
  mjcl_envs whole = *envs;
  whole.env_count = envs->env_count || !envs->selected ? envs->env_count : sheet->env_count;
  MJCL_TRY(mjcl_envs_check(&whole, error));
  MJCL_REQUIRE(envs->selected || envs->env_count > 0, "there are 0 backgrounds; give at least one");
  if (envs->selected) {
    MJCL_TRY(check_size(renderer, error));
    MJCL_TRY(mjcl_doubt_envs(renderer, envs, error));
    MJCL_TRY(whole.env_count ? mjcl_sheet_check(sheet, "the background", whole.env_count, error)
                             : MJCL_OK);
  } else {
    renderer->fields.shared_background.count = 0;
  }
  MJCL_TRY(mjcl_sheet_reserve(sheet, &whole, env_bytes(&renderer->options), error));
  for (size_t i = 0; i < mjcl_envs_count(envs); i++) {
    const size_t env = mjcl_envs_at(envs, i);
    uint8_t* row = (uint8_t*)sheet->rows.items + env * sheet->row_bytes;
    MJCL_TRY(given ? fit_row(&renderer->options, given, i, row, error) : MJCL_OK);
    sheet->is_set.items[env] = given != NULL;
  }
  mjcl_sheet_settle(sheet, &whole);
  return MJCL_OK;
}

static bool has_background(const mjcl_fields* fields, size_t env) {
  return fields->shared_background.count > 0 || mjcl_sheet_row(&fields->backgrounds, env);
}

size_t mjcl_background_run(const mjcl_fields* fields, const mjcl_envs* envs, size_t first,
                           size_t count) {
  size_t run = fields->backgrounds.is_set.count ? 1 : count;
  while (run < count && has_background(fields, mjcl_envs_at(envs, first + run)) ==
                            has_background(fields, mjcl_envs_at(envs, first))) {
    run++;
  }
  return run;
}

mjcl_status mjcl_attach_backgrounds(mjcl_mujoco* adapter, mjcl_batch* batch, mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  if (!has_background(fields, batch->rows[0])) {
    return MJCL_OK;
  }
  MJCL_TRY(check_size(adapter, error));
  mjcl_sheet* sheet = &fields->backgrounds;
  const size_t bytes = env_bytes(&adapter->options);
  // Rows past the population are not set, or the render would have been refused.
  if (!MJCL_LIST_RESIZE(&sheet->rows, batch->row_count * bytes)) {
    return MJCL_NO_MEMORY("the backgrounds");
  }
  for (size_t i = 0; fields->shared_background.count > 0 && i < batch->env_count; i++) {
    const size_t env = batch->rows[i];
    if (env >= sheet->is_set.count || !sheet->is_set.items[env]) {
      memcpy(sheet->rows.items + env * bytes, fields->shared_background.items, bytes);
    }
  }
  batch->backdrops = (const uint8_t*)sheet->rows.items;
  return MJCL_OK;
}
