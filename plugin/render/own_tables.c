// Sends the bodies, geoms, lights, cameras and backdrops that a batch's environments have of their
// own.
#include "render/job.h"
#include "scene/check.h"
#include "status.h"

static mjcl_status check_bodies(const mjcl_renderer* renderer, const void* row, mjcl_error* error) {
  return mjcl_check_bodies(row, (uint32_t)renderer->bodies.count, error);
}

static mjcl_status check_geoms(const mjcl_renderer* renderer, const void* row, mjcl_error* error) {
  return mjcl_check_geoms(row, renderer->geoms.count, (uint32_t)renderer->bodies.count,
                          &renderer->assets, error);
}

static mjcl_status check_lights(const mjcl_renderer* renderer, const void* row, mjcl_error* error) {
  for (uint32_t i = 0; i < renderer->lights.count; i++) {
    MJCL_TRY(
        mjcl_check_light((const mjcl_light*)row + i, i, (uint32_t)renderer->bodies.count, error));
  }
  return MJCL_OK;
}

static mjcl_status complete_lights(mjcl_renderer* renderer, const mjcl_batch* batch,
                                   mjcl_error* error) {
  const size_t count = renderer->lights.count;
  if (!MJCL_LIST_RESIZE(&renderer->completed_lights, mjcl_batch_row_count(batch) * count)) {
    return MJCL_NO_MEMORY("the lights");
  }
  for (size_t env = 0; env < batch->env_count; env++) {
    const size_t first = mjcl_batch_row(batch, env) * count;
    for (size_t i = first; i < first + count; i++) {
      renderer->completed_lights.items[i] =
          mjcl_light_with_defaults(batch->lights[i], &renderer->look);
    }
  }
  return MJCL_OK;
}

// They are checked here, since the defaults would hide a bad field of view.
static mjcl_status complete_cameras(mjcl_renderer* renderer, const mjcl_batch* batch,
                                    mjcl_plan* plan, mjcl_error* error) {
  const size_t count = renderer->cameras.count;
  if (!MJCL_LIST_RESIZE(&renderer->completed_cameras, mjcl_batch_row_count(batch) * count)) {
    return MJCL_NO_MEMORY("the cameras");
  }
  for (size_t env = 0; env < batch->env_count; env++) {
    const size_t row = mjcl_batch_row(batch, env);
    for (uint32_t i = 0; i < count; i++) {
      const mjcl_camera *own = &batch->cameras[row * count + i],
                        *shared = &renderer->cameras.items[i];
      mjcl_error cause;
      MJCL_REQUIRE(mjcl_check_camera(own, i, plan->job.body_count, &cause) == MJCL_OK,
                   "in environment %zu, %s", row, cause.message);
      MJCL_REQUIRE(
          own->width_px == shared->width_px && own->height_px == shared->height_px,
          "in environment %zu, camera %u is %u x %u pixels; it must be the scene's %u x %u", row, i,
          own->width_px, own->height_px, shared->width_px, shared->height_px);
      renderer->completed_cameras.items[row * count + i] = mjcl_camera_with_defaults(*own);
      plan->recipe.features |= mjcl_has_lens(own) ? MJCL_FEATURE_LENSES : 0;
    }
  }
  return MJCL_OK;
}

mjcl_status mjcl_job_send_own_tables(mjcl_renderer* renderer, const mjcl_batch* batch,
                                     mjcl_plan* plan, mjcl_error* error) {
  mjcl_job* job = &plan->job;
  const size_t row_count = mjcl_batch_row_count(batch);
  for (size_t env = 0; env < batch->env_count; env++) {
    MJCL_REQUIRE(mjcl_batch_row(batch, env) < row_count, "environment %zu has the row %zu, of %zu",
                 env, mjcl_batch_row(batch, env), row_count);
  }
  const mjcl_row_source bodies = {"bodies", batch->bodies, row_count,
                                  job->body_count * sizeof(mjcl_body), check_bodies};
  MJCL_TRY(
      mjcl_rows_send(&renderer->own_bodies, renderer, &bodies, batch, &job->own_bodies, error));
  const mjcl_row_source geoms = {"geoms", batch->geoms, row_count,
                                 job->geom_count * sizeof(mjcl_geom), check_geoms};
  MJCL_TRY(mjcl_rows_send(&renderer->own_geoms, renderer, &geoms, batch, &job->own_geoms, error));
  if (batch->lights) {
    MJCL_TRY(complete_lights(renderer, batch, error));
    const mjcl_row_source lights = {"lights", renderer->completed_lights.items, row_count,
                                    job->light_count * sizeof(mjcl_light), check_lights};
    MJCL_TRY(
        mjcl_rows_send(&renderer->own_lights, renderer, &lights, batch, &job->own_lights, error));
  }
  if (batch->cameras) {
    MJCL_TRY(complete_cameras(renderer, batch, plan, error));
    const mjcl_row_source cameras = {"cameras", renderer->completed_cameras.items, row_count,
                                     job->camera_count * sizeof(mjcl_camera), NULL};
    MJCL_TRY(mjcl_rows_send(&renderer->own_cameras, renderer, &cameras, batch, &job->own_cameras,
                            error));
  }
  if (batch->backdrops) {
    plan->recipe.features |= MJCL_FEATURE_BACKDROPS;
    plan->copies_nothing = true;
    job->look.flags &= ~(uint32_t)MJCL_LOOK_SKY;
  }
  const mjcl_row_source backdrops = {"backdrops", batch->backdrops, row_count,
                                     3 * renderer->pixel_count, NULL};
  return mjcl_rows_send(&renderer->backdrops, renderer, &backdrops, batch, &job->backdrops, error);
}
