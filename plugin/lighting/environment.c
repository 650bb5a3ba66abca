// Setting the environment's light.
#include <stdlib.h>
#include <string.h>

#include "lighting/lighting.h"
#include "lighting/product.h"
#include "scene/check.h"
#include "status.h"

// Fetches the sharpest level of the sky from the texture pool (see mjcl_texture_place).
static mjcl_status read_sky(mjcl_renderer* renderer, mjcl_environment* sky, float** texels_out,
                            mjcl_error* error) {
  MJCL_REQUIRE(renderer->look.flags & MJCL_LOOK_SKY,
               "the environment is to be the skybox, but the scene shows none");
  MJCL_REQUIRE(sky->count == 0, "count is %zu, but there is one sky for all", sky->count);
  const mjcl_texture_place* place =
      &renderer->assets.textures.items[renderer->look.sky_texture].place;
  const size_t side = place->width, entry_count = 6 * (side + 2) * (side + 1);
  uint32_t(*entries)[2] = malloc(entry_count * sizeof *entries);
  float* texels = *texels_out = malloc(6 * side * side * sizeof(float[3]));
  mjcl_status status = entries && texels ? MJCL_OK : MJCL_NO_MEMORY("the sky");
  if (status == MJCL_OK) {
    status = mjcl_pool_read(&renderer->assets.texture_pool, &renderer->device,
                            place->level_at[0] * sizeof *entries, entries,
                            entry_count * sizeof *entries, error);
  }
  for (size_t i = 0; status == MJCL_OK && i < 6 * side * side; i++) {
    const size_t row = i / side;
    const uint32_t texel = entries[(row + row / side) * (side + 2) + i % side + 1][1];
    for (size_t color = 0; color < 3; color++) {
      texels[3 * i + color] = (float)((texel >> (8 * color)) & 0xff) / 255;
    }
  }
  free(entries);
  sky->kind = MJCL_ENVIRONMENT_CUBE;
  sky->values = texels;
  sky->width = place->width;
  sky->height = 6 * place->width;
  return status;
}

static mjcl_status check_shape(const mjcl_environment* given, mjcl_panorama* shape,
                               mjcl_error* error) {
  const uint32_t faces = given->kind == MJCL_ENVIRONMENT_CUBE ? 6 : 1;
  *shape = (mjcl_panorama){faces, given->width, given->height / faces};
  MJCL_REQUIRE(faces == 1 || given->height == 6 * (uint64_t)given->width,
               "the cube is %u wide and %u high; it must be six squares, one above the other",
               given->width, given->height);
  MJCL_REQUIRE(shape->width > 0 && shape->height > 0 && shape->width <= MJCL_MAX_SIDE_PX &&
                   shape->height <= MJCL_MAX_SIDE_PX,
               "the environment map is %u x %u; each side must be from 1 to %d", shape->width,
               shape->height, MJCL_MAX_SIDE_PX);
  return MJCL_OK;
}

static mjcl_status check_values(const float* values, size_t count, size_t floats_each,
                                mjcl_error* error) {
  MJCL_REQUIRE(values, "the environment's values are NULL");
  MJCL_REQUIRE(count <= UINT32_MAX, "count is %zu; the limit is %u", count, UINT32_MAX);
  if (mjcl_are_sane(values, count * floats_each)) {
    return MJCL_OK;
  }
  size_t bad = 0;
  while (mjcl_are_sane(values + bad, 1)) {
    bad++;
  }
  return MJCL_REFUSE(
      "environment map %zu holds %g at entry %zu; all must be finite and within 1e10",
      bad / floats_each, values[bad], bad % floats_each / 3);
}

static mjcl_status send_backgrounds(mjcl_lighting* lighting, mjcl_renderer* renderer,
                                    mjcl_panorama shape, const float* pictures, size_t count,
                                    mjcl_error* error) {
  const size_t side = mjcl_background_side(shape), floats_each = 4 * side * side;
  float* texels = calloc(count, floats_each * sizeof *texels);
  if (!texels) {
    return MJCL_NO_MEMORY("the backgrounds");
  }
  for (size_t i = 0; i < count; i++) {
    mjcl_write_background(shape, pictures + i * mjcl_panorama_floats(shape),
                          texels + i * floats_each);
  }
  const mjcl_status status =
      mjcl_pool_store(&renderer->assets.mesh_pool, &renderer->device, &lighting->background_slot,
                      texels, count * floats_each * sizeof *texels, error);
  free(texels);
  return status;
}

static mjcl_status set_values(mjcl_lighting* lighting, mjcl_renderer* renderer,
                              const mjcl_environment* given, mjcl_error* error) {
  const bool is_picture = given->kind != MJCL_ENVIRONMENT_COEFFICIENTS;
  const size_t count = given->count ? given->count : 1;
  const size_t light_floats = (size_t)3 * given->bands * given->bands;
  mjcl_panorama shape = {0};
  MJCL_TRY(is_picture ? check_shape(given, &shape, error) : MJCL_OK);
  MJCL_TRY(check_values(given->values, count,
                        is_picture ? mjcl_panorama_floats(shape) : light_floats, error));
  float* coefficients = calloc(count, light_floats * sizeof *coefficients);
  if (!coefficients) {
    return MJCL_NO_MEMORY("the light");
  }
  mjcl_status status = MJCL_OK;
  if (is_picture) {
    status = mjcl_project(&lighting->projector, &renderer->device, shape, given->bands,
                          given->values, count, coefficients, error);
  } else {
    memcpy(coefficients, given->values, count * light_floats * sizeof *coefficients);
  }
  const bool shows_picture = is_picture && given->is_background;
  if (status == MJCL_OK && shows_picture) {
    status = send_backgrounds(lighting, renderer, shape, given->values, count, error);
  }
  free(status == MJCL_OK ? lighting->set.coefficients : coefficients);
  MJCL_TRY(status);
  if (given->bands != lighting->bands || shows_picture || lighting->background_side) {
    mjcl_lighting_changed(renderer);
  }
  lighting->set.coefficients = coefficients;
  lighting->set.light_count = given->count;
  lighting->bands = given->bands;
  lighting->set.is_windowed = given->is_windowed;
  lighting->set.is_background = given->is_background;
  lighting->background_side = shows_picture ? mjcl_background_side(shape) : 0;
  return MJCL_OK;
}

mjcl_status mjcl_lighting_set_environment(mjcl_renderer* renderer,
                                          const mjcl_environment* environment, mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_REQUIRE(environment, "the environment is NULL");
  mjcl_environment full = *environment;
  full.bands = full.bands ? full.bands : MJCL_DEFAULT_BANDS;
  MJCL_TRY(mjcl_check_bands(full.bands, error));
  MJCL_REQUIRE((unsigned)full.kind < MJCL_ENVIRONMENT_KIND_COUNT,
               "kind is %d; it must be an mjcl_environment_kind", full.kind);
  float* sky = NULL;
  mjcl_status status =
      full.kind == MJCL_ENVIRONMENT_SKY ? read_sky(renderer, &full, &sky, error) : MJCL_OK;
  status = status == MJCL_OK ? set_values(lighting, renderer, &full, error) : status;
  free(sky);
  return status;
}

mjcl_status mjcl_lighting_set_rotation(mjcl_renderer* renderer, const float* quats, size_t count,
                                       mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_REQUIRE(count <= UINT32_MAX, "count is %zu; the limit is %u", count, UINT32_MAX);
  const size_t floats = !quats ? 0 : count ? 4 * count : 4;
  for (size_t at = 0; at < floats; at += 4) {
    const float* q = quats + at;
    MJCL_REQUIRE(mjcl_is_rotation(q),
                 "rotation %zu is (%g, %g, %g, %g); a quaternion must be finite and not zero",
                 at / 4, q[0], q[1], q[2], q[3]);
  }
  if (!MJCL_LIST_RESIZE(&lighting->set.quats, floats)) {
    return MJCL_NO_MEMORY("the rotations");
  }
  if (quats) {
    memcpy(lighting->set.quats.items, quats, floats * sizeof *quats);
  }
  lighting->set.quat_count = quats ? count : 0;
  return MJCL_OK;
}

mjcl_status mjcl_lighting_coefficients(mjcl_renderer* renderer,
                                       mjcl_light_coefficients* coefficients_out,
                                       mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_REQUIRE(coefficients_out, "coefficients_out is NULL");
  *coefficients_out = (mjcl_light_coefficients){lighting->set.coefficients,
                                                lighting->set.light_count, lighting->bands};
  return MJCL_OK;
}
