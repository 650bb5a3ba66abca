// Light that is sampled from the scene itself, by a small cube of pictures.
#include <stdlib.h>
#include <string.h>

#include "lighting/lighting.h"
#include "scene/check.h"
#include "status.h"

enum { FACES = 6, SIDE_PX = 16, CUBE_PX = FACES * SIDE_PX * SIDE_PX };

mjcl_status mjcl_lighting_set_probe(mjcl_renderer* renderer, const mjcl_light_probe* probe,
                                    mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  if (probe) {
    MJCL_REQUIRE(
        mjcl_are_sane(probe->pos, 3) && mjcl_are_sane(&probe->near_m, 1) && probe->near_m >= 0,
        "the probe's pos is (%g, %g, %g) and its near_m %g; all must be finite, and the "
        "last not negative",
        probe->pos[0], probe->pos[1], probe->pos[2], probe->near_m);
    MJCL_REQUIRE(probe->body < renderer->bodies.count, "the probe is on body %u, of %zu",
                 probe->body, renderer->bodies.count);
    lighting->probe = *probe;
  }
  lighting->has_probe = probe != NULL;
  mjcl_lighting_changed(renderer);
  return MJCL_OK;
}

static mjcl_status aim_cameras(const mjcl_light_probe* probe, const mjcl_renderer* renderer,
                               mjcl_camera cameras[FACES], mjcl_error* error) {
  for (uint32_t face = 0; face < FACES; face++) {
    mjcl_camera camera = {.mount = {.mode = MJCL_MOUNT_TRACK, .body = probe->body},
                          .width_px = SIDE_PX,
                          .height_px = SIDE_PX,
                          .focal_px = {SIDE_PX / 2.0f, SIDE_PX / 2.0f},
                          .near_m = probe->near_m,
                          .far_m = renderer->cameras.items[0].far_m};
    const float origin[3] = {0};
    float ahead[3], up[3];
    mjcl_store(mjcl_cube_direction(face, 0, 0), ahead);
    mjcl_store(mjcl_minus(mjcl_load(ahead), mjcl_cube_direction(face, 0, 1)), up);
    MJCL_TRY(mjcl_look_at(&camera, origin, ahead, up, error));
    memcpy(camera.mount.pos, probe->pos, sizeof probe->pos);
    cameras[face] = mjcl_camera_with_defaults(camera);
    MJCL_TRY(mjcl_check_camera(cameras + face, face, (uint32_t)renderer->bodies.count, error));
  }
  return MJCL_OK;
}

// Renders with the probe's cameras in place of the scene's.
static mjcl_status draw_cubes(mjcl_lighting* lighting, mjcl_renderer* renderer, mjcl_batch batch,
                              float* cubes, mjcl_error* error) {
  mjcl_camera cameras[FACES];
  mjcl_error cause;
  MJCL_REQUIRE(aim_cameras(&lighting->probe, renderer, cameras, &cause) == MJCL_OK,
               "for the environment's probe, %s", cause.message);
  mjcl_camera* const own_cameras = renderer->cameras.items;
  const size_t camera_count = renderer->cameras.count, pixel_count = renderer->pixel_count;
  renderer->cameras.items = cameras;
  renderer->cameras.count = FACES;
  renderer->pixel_count = CUBE_PX;
  batch.cameras = NULL;
  batch.backdrops = NULL;
  // A viewer is to see the run's own pictures.
  struct mjcl_publisher* const publisher = renderer->publisher;
  renderer->publisher = NULL;
  lighting->is_probing = true;
  const mjcl_status status = mjcl_render(renderer, &batch, &(mjcl_frames){.color = cubes}, error);
  lighting->is_probing = false;
  renderer->publisher = publisher;
  renderer->cameras.items = own_cameras;
  renderer->cameras.count = camera_count;
  renderer->pixel_count = pixel_count;
  return status;
}

// A cube's faces are as seen from outside.
static void mirror_rows(float* cubes, size_t row_count) {
  for (float(*row)[3] = (float(*)[3])cubes; row_count > 0; row_count--, row += SIDE_PX) {
    for (int x = 0; x < SIDE_PX / 2; x++) {
      const mjcl_vec left = mjcl_load(row[x]);
      memcpy(row[x], row[SIDE_PX - 1 - x], sizeof row[x]);
      mjcl_store(left, row[SIDE_PX - 1 - x]);
    }
  }
}

// `memory` has room for the batch's cubes and then their coefficients.
static mjcl_status sample(mjcl_lighting* lighting, mjcl_renderer* renderer, const mjcl_batch* batch,
                          size_t light_floats, float* memory, mjcl_error* error) {
  float* lights = memory + batch->env_count * CUBE_PX * 3;
  MJCL_TRY(draw_cubes(lighting, renderer, *batch, memory, error));
  mirror_rows(memory, batch->env_count * FACES * SIDE_PX);
  MJCL_TRY(mjcl_project(&lighting->probe_projector, &renderer->device,
                        (mjcl_panorama){FACES, SIDE_PX, SIDE_PX}, lighting->bands, memory,
                        batch->env_count, lights, error));
  for (size_t env = 0; env < batch->env_count; env++) {
    memcpy(lighting->sampled.items + mjcl_batch_row(batch, env) * light_floats,
           lights + env * light_floats, light_floats * sizeof *lights);
  }
  return MJCL_OK;
}

mjcl_status mjcl_probe_plan(mjcl_lighting* lighting, mjcl_renderer* renderer,
                            const mjcl_batch* batch, mjcl_row_place* place_out, mjcl_error* error) {
  if (!lighting->has_probe || lighting->is_probing || lighting->is_baking) {
    return MJCL_OK;
  }
  const size_t light_floats = (size_t)3 * lighting->bands * lighting->bands;
  const size_t row_count = mjcl_batch_row_count(batch);
  float* memory = calloc(batch->env_count, ((size_t)CUBE_PX * 3 + light_floats) * sizeof *memory);
  if (!memory || !MJCL_LIST_RESIZE(&lighting->sampled, row_count * light_floats)) {
    free(memory);
    return MJCL_NO_MEMORY("the probe's pictures");
  }
  // What the plan has staged so far is set aside, since the cubes' render stages its own.
  mjcl_station* station = renderer->stations;
  const mjcl_station before = *station;
  memset(&station->staging, 0, sizeof station->staging);
  const mjcl_status status = sample(lighting, renderer, batch, light_floats, memory, error);
  free(station->staging.items);
  station->staging = before.staging;
  free(memory);
  MJCL_TRY(status);
  const mjcl_row_source source = {"the probe's light", lighting->sampled.items, row_count,
                                  light_floats * sizeof(float), NULL};
  return mjcl_rows_send(&lighting->sampled_rows, renderer, &source, batch, place_out, error);
}
