#include "gradient/request.h"

#include <stdlib.h>
#include <string.h>

#include "status.h"

_Static_assert((int)MJCL_GRADIENT_SHADER == MJCL_PART_SHADER &&
                   (int)MJCL_GRADIENT_HARMONICS == MJCL_PART_HARMONICS &&
                   (int)MJCL_GRADIENT_PART_COUNT == MJCL_PART_COUNT,
               "the public names of the parts");

size_t mjcl_mesh_gradient_size(const mjcl_renderer* renderer, uint32_t id) {
  return 3 * (size_t)renderer->assets.meshes.items[id].vertex_count;
}

size_t mjcl_texture_gradient_size(const mjcl_renderer* renderer, uint32_t id) {
  const mjcl_texture_asset* asset = &renderer->assets.textures.items[id];
  return (size_t)asset->place.width * asset->given_height * asset->channels;
}

static uint32_t* first_of_meshes(const mjcl_request* request) {
  return (uint32_t*)(request->ledger + 1);
}

static uint32_t* first_of_textures(const mjcl_request* request) {
  return first_of_meshes(request) + request->ledger->mesh_count;
}

// Sets aside sums and returns the first, which is right if *end stays small.
static uint32_t reserve(size_t* end, size_t count) {
  *end += count;
  return (uint32_t)(*end - count);
}

static float* row_of(const mjcl_asset_gradient* entry, size_t row, size_t value_count) {
  return entry->values + row * (entry->env_stride ? entry->env_stride : value_count);
}

static mjcl_status clear_rows(const mjcl_asset_gradient* entry, const char* kind, size_t env_count,
                              size_t value_count, mjcl_error* error) {
  MJCL_REQUIRE(entry->values && (entry->env_stride == 0 || entry->env_stride >= value_count),
               "the gradient of %s %u needs values, with an env_stride of 0 or at least %zu", kind,
               entry->id, value_count);
  for (size_t row = 0; row < env_count; row++) {
    memset(row_of(entry, row, value_count), 0, value_count * sizeof(float));
  }
  return MJCL_OK;
}

static mjcl_status add_assets(mjcl_request* request, mjcl_renderer* renderer, size_t env_count,
                              size_t* end, mjcl_error* error) {
  const mjcl_assets* assets = &renderer->assets;
  const mjcl_gradients* gradients = request->gradients;
  for (uint32_t i = 0; i < gradients->mesh_count; i++) {
    const uint32_t id = gradients->meshes[i].id;
    MJCL_REQUIRE(id < assets->meshes.count && assets->meshes.items[id].revision > 0 &&
                     assets->meshes.items[id].skinned_bytes == 0,
                 "meshes[%u] has the id %u; it must be that of a rigid mesh", i, id);
    const size_t count = mjcl_mesh_gradient_size(renderer, id);
    MJCL_TRY(clear_rows(&gradients->meshes[i], "mesh", env_count, count, error));
    first_of_meshes(request)[id] = reserve(end, count);
  }
  for (uint32_t i = 0; i < gradients->texture_count; i++) {
    const uint32_t id = gradients->textures[i].id;
    MJCL_REQUIRE(id < assets->textures.count && assets->textures.items[id].revision > 0,
                 "textures[%u] has the id %u; it must be that of a texture", i, id);
    const mjcl_texture_asset* asset = &assets->textures.items[id];
    MJCL_TRY(clear_rows(&gradients->textures[i], "texture", env_count,
                        mjcl_texture_gradient_size(renderer, id), error));
    MJCL_TRY(mjcl_texture_slopes(renderer, id, &request->slopes[i], error));
    first_of_textures(request)[id] = reserve(end, mjcl_texture_sum_count(asset));
  }
  return MJCL_OK;
}

static uint32_t wants_of(const mjcl_gradients* gradients) {
  // A body carries geoms and lights.
  const bool has_bodies = gradients->body_pos || gradients->body_quat;
  return (gradients->geoms || has_bodies ? MJCL_WANT_POSES : 0) |
         (gradients->geoms ? MJCL_WANT_MATERIALS | MJCL_WANT_SIZES : 0) |
         (gradients->lights || has_bodies ? MJCL_WANT_LIGHTS : 0) |
         (gradients->cameras ? MJCL_WANT_DISTORTION : 0) |
         (gradients->mesh_count ? MJCL_WANT_VERTICES : 0) |
         (gradients->texture_count ? MJCL_WANT_TEXELS : 0) | MJCL_WANT_PARTS;
}

mjcl_status mjcl_request_open(mjcl_request* request, mjcl_renderer* renderer, const mjcl_tape* tape,
                              const mjcl_gradients* gradients, mjcl_error* error) {
  const mjcl_assets* assets = &renderer->assets;
  *request = (mjcl_request){.gradients = gradients};
  MJCL_REQUIRE((gradients->meshes || gradients->mesh_count == 0) &&
                   (gradients->textures || gradients->texture_count == 0),
               "mesh_count or texture_count is given, but meshes or textures is NULL");
  request->ledger_bytes =
      sizeof(mjcl_ledger) + (assets->meshes.count + assets->textures.count) * sizeof(uint32_t);
  mjcl_ledger* ledger = request->ledger = calloc(1, request->ledger_bytes);
  request->slopes = calloc((size_t)gradients->texture_count + 1, sizeof *request->slopes);
  if (!ledger || !request->slopes) {
    return MJCL_NO_MEMORY("the gradients");
  }

  const mjcl_scene* scene = &tape->takes.items[0].scene;
  size_t most_extras = 0, end = 1;
  for (const mjcl_take* take = tape->takes.items; take < tape->takes.items + tape->takes.count;
       take++) {
    most_extras =
        take->batch.extra_geom_count > most_extras ? take->batch.extra_geom_count : most_extras;
  }
  ledger->wants = wants_of(gradients);
  ledger->mesh_count = (uint32_t)assets->meshes.count;
  ledger->first_camera = reserve(&end, (size_t)scene->camera_count * CAMERA_SUMS);
  if (ledger->wants & MJCL_WANT_LIGHTS) {
    ledger->first_light = reserve(&end, (size_t)scene->light_count * LIGHT_SUMS);
  }
  if (ledger->wants & MJCL_WANT_POSES) {
    ledger->first_geom = reserve(&end, (scene->geom_count + most_extras) * GEOM_SUMS);
    ledger->first_body = reserve(&end, (size_t)scene->body_count * BODY_SUMS);
  }
  for (int part = 0; part < MJCL_PART_COUNT; part++) {
    ledger->part_counts[part] = gradients->parts[part].values ? gradients->parts[part].count : 0;
    ledger->first_of_part[part] = reserve(&end, ledger->part_counts[part]);
  }
  MJCL_TRY(add_assets(request, renderer, tape->env_count, &end, error));
  MJCL_REQUIRE(end <= INT32_MAX, "an environment's gradients take %zu sums; the limit is %d", end,
               INT32_MAX);
  ledger->sum_count = (uint32_t)end;
  return MJCL_OK;
}

void mjcl_request_close(mjcl_request* request) {
  for (uint32_t i = 0; request->slopes && i < request->gradients->texture_count; i++) {
    free(request->slopes[i]);
  }
  free(request->slopes);
  free(request->ledger);
}

mjcl_status mjcl_request_read(const mjcl_request* request, const mjcl_renderer* renderer,
                              mjcl_sums sums, size_t row, mjcl_error* error) {
  const mjcl_gradients* gradients = request->gradients;
  for (int part = 0; part < MJCL_PART_COUNT; part++) {
    const size_t count = request->ledger->part_counts[part];
    for (size_t i = 0; i < count; i++) {
      gradients->parts[part].values[row * count + i] =
          (float)mjcl_sum(sums, request->ledger->first_of_part[part] + i);
    }
  }
  for (uint32_t i = 0; i < gradients->mesh_count; i++) {
    const mjcl_asset_gradient* entry = &gradients->meshes[i];
    const size_t count = mjcl_mesh_gradient_size(renderer, entry->id);
    float* values = row_of(entry, row, count);
    for (size_t k = 0; k < count; k++) {
      values[k] += (float)mjcl_sum(sums, first_of_meshes(request)[entry->id] + k);
    }
  }
  for (uint32_t i = 0; i < gradients->texture_count; i++) {
    const mjcl_asset_gradient* entry = &gradients->textures[i];
    const mjcl_texture_asset* asset = &renderer->assets.textures.items[entry->id];
    MJCL_TRY(mjcl_fold_texels(
        sums, first_of_textures(request)[entry->id], asset, request->slopes[i],
        row_of(entry, row, mjcl_texture_gradient_size(renderer, entry->id)), error));
  }
  return MJCL_OK;
}
