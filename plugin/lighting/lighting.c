#include "lighting/lighting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device/startup.h"
#include "lighting/transfer.h"
#include "render/submission.h"
#include "status.h"

#define FIRST_RADIANCE 0.5
#define BUSY "a bake is under way; its progress function must not use the renderer"

_Static_assert((int)MJCL_MOST_BANDS == (int)MJCL_MAX_BANDS, "the kernels hold another count");

static mjcl_status plan_light(mjcl_lighting* lighting, mjcl_renderer* renderer,
                              const mjcl_batch* batch, mjcl_error* error) {
  mjcl_lighting_table* table = &lighting->table;
  const size_t light_bytes = sizeof(float[3]) * lighting->bands * lighting->bands;
  const mjcl_row_source light = {"the environment map",
                                 lighting->set.light_count ? lighting->set.coefficients : NULL,
                                 lighting->set.light_count, light_bytes, NULL};
  const mjcl_row_source quats = {"the environment's rotation",
                                 lighting->set.quat_count ? lighting->set.quats.items : NULL,
                                 lighting->set.quat_count, sizeof table->quat, NULL};
  MJCL_TRY(
      mjcl_rows_send(&lighting->light_rows, renderer, &light, batch, &table->own_light, error));
  MJCL_TRY(mjcl_rows_send(&lighting->quat_rows, renderer, &quats, batch, &table->own_quat, error));
  memcpy(table->light, lighting->set.coefficients, light_bytes);
  if (lighting->set.quats.count > 0) {
    memcpy(table->quat, lighting->set.quats.items, sizeof table->quat);
  }
  for (uint32_t l = 0; l < lighting->bands; l++) {
    table->window[l] =
        lighting->set.is_windowed ? (float)(0.5 + 0.5 * cos(MJCL_PI * l / lighting->bands)) : 1;
  }
  const uint32_t side = lighting->background_side;
  table->background = (mjcl_map_place){mjcl_slot_units(lighting->background_slot), side, side};
  table->background_stride = lighting->set.light_count ? side * side : 0;
  table->shows_background = lighting->set.is_background || lighting->is_probing;
  table->exposure = lighting->exposure;
  return MJCL_OK;
}

static mjcl_status plan_program(mjcl_lighting* lighting, mjcl_plan* plan, mjcl_error* error) {
  if (lighting->defined_bands != lighting->bands) {
    free(lighting->harmonic_defines);
    lighting->harmonic_defines = mjcl_harmonic_defines(lighting->bands);
    lighting->defined_bands = lighting->harmonic_defines ? lighting->bands : 0;
  }
  if (!lighting->harmonic_defines ||
      !MJCL_LIST_RESIZE(&lighting->defines, strlen(lighting->harmonic_defines) + 128)) {
    return MJCL_NO_MEMORY("a program");
  }
  // A bake always has gloss, so that all bakes share one program.
  (void)snprintf(lighting->defines.items, lighting->defines.count,
                 "%s\n#define HAS_GLOSS %d\n#define HAS_TRANSFER %d\n#define HAS_BAKE %d",
                 lighting->harmonic_defines,
                 lighting->table.finish_count > 0 || lighting->is_baking,
                 lighting->table.transfer_count > 0, lighting->is_baking);
  plan->recipe.defines[MJCL_PART_HARMONICS] = lighting->defines.items;
  plan->recipe.features |= MJCL_FEATURE_HARMONICS;

  // The mirror, the haze and lighting at corners are MuJoCo's look, and no part of a material.
  plan->recipe.features &= ~(uint32_t)MJCL_FEATURE_MIRROR;
  plan->job.look.flags |= MJCL_LOOK_NO_MIRROR | MJCL_LOOK_PIXEL_LIGHTING;
  plan->job.look.haze_ratio = 0;
  if (lighting->table.shows_background) {
    plan->job.look.flags &= ~(uint32_t)MJCL_LOOK_SKY;
  }
  return MJCL_OK;
}

static mjcl_status plan_lighting(void* state, mjcl_renderer* renderer, const mjcl_batch* batch,
                                 mjcl_plan* plan, mjcl_error* error) {
  mjcl_lighting* lighting = state;
  const uint32_t outputs = plan->recipe.features & (MJCL_FEATURE_COLOR | MJCL_FEATURE_GEOMETRY);
  MJCL_REQUIRE(!lighting->is_baking || !outputs, BUSY);
  if (!(outputs & MJCL_FEATURE_COLOR) && !lighting->is_baking) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(!(plan->recipe.features & MJCL_FEATURE_SHADER),
               "the renderer has both a shader and environment lighting; switch one of them off");
  mjcl_lighting_table* table = &lighting->table;
  // The probe comes first, since its render plans too.
  mjcl_row_place sampled = {0};
  MJCL_TRY(mjcl_probe_plan(lighting, renderer, batch, &sampled, error));
  *table = (mjcl_lighting_table){.sampled_light = sampled};
  MJCL_TRY(lighting->is_baking ? MJCL_OK : plan_light(lighting, renderer, batch, error));
  MJCL_TRY(mjcl_plan_add_scratch(plan, sizeof(mjcl_placed_light), &table->lights_at, error));
  MJCL_TRY(mjcl_finishes_plan(lighting, renderer, plan, error));
  MJCL_TRY(mjcl_transfers_plan(lighting, renderer, batch, plan, error));
  const bool map_varies = table->own_light.stride || table->own_quat.stride;
  table->varies = map_varies || sampled.stride || table->has_neighbourhoods;
  plan->copies_nothing |= map_varies && table->shows_background;
  MJCL_TRY(plan_program(lighting, plan, error));
  return mjcl_plan_add_input(renderer, plan, table, sizeof *table,
                             &plan->job.parts_at[MJCL_PART_HARMONICS], error);
}

static mjcl_status place_light(const void* state, const mjcl_chunk* chunk, mjcl_error* error) {
  const mjcl_lighting* lighting = state;
  if (!(chunk->program->features & MJCL_FEATURE_HARMONICS) || lighting->is_baking) {
    return MJCL_OK;
  }
  const mjcl_grid grid = {{chunk->env_count, 1, 1}, {mjcl_is_wide(chunk->renderer) ? 1 : 32, 1, 1}};
  MJCL_TRY(mjcl_chunk_launch(chunk, "place_environment", NULL, 0, grid, error));
  return mjcl_transfers_light(lighting, chunk, error);
}

static void destroy(void* state) {
  mjcl_lighting* lighting = state;
  mjcl_finishes_free(lighting);
  mjcl_transfers_free(lighting->transfers);
  mjcl_rows_free(&lighting->light_rows);
  mjcl_rows_free(&lighting->quat_rows);
  mjcl_rows_free(&lighting->sampled_rows);
  free(lighting->set.coefficients);
  free(lighting->set.quats.items);
  free(lighting->projector.weights.items);
  free(lighting->probe_projector.weights.items);
  free(lighting->sampled.items);
  free(lighting->harmonic_defines);
  free(lighting->defines.items);
  free(lighting);
}

static const mjcl_part_hooks hooks = {.plan = plan_lighting,
                                      .before_draw = place_light,
                                      .destroy = destroy,
                                      .remember = mjcl_lighting_remember,
                                      .exchange = mjcl_lighting_exchange,
                                      .forget = mjcl_lighting_forget};

static mjcl_status settle(mjcl_renderer* renderer, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_submission_join(renderer->submission);
  return MJCL_OK;
}

mjcl_status mjcl_lighting_enable(mjcl_renderer* renderer, bool is_on, mjcl_error* error) {
  MJCL_TRY(settle(renderer, error));
  mjcl_part* part = &renderer->parts[MJCL_PART_HARMONICS];
  if (is_on == (part->hooks != NULL)) {
    return MJCL_OK;
  }
  mjcl_lighting_changed(renderer);
  if (!is_on) {
    destroy(part->state);
    *part = (mjcl_part){0};
    return MJCL_OK;
  }
  mjcl_lighting* lighting = calloc(1, sizeof *lighting);
  float* coefficients = calloc((size_t)MJCL_DEFAULT_BANDS * MJCL_DEFAULT_BANDS, sizeof(float[3]));
  if (!lighting || !coefficients) {
    free(lighting);
    free(coefficients);
    return MJCL_NO_MEMORY("the lighting");
  }
  lighting->set.coefficients = coefficients;
  lighting->bands = MJCL_DEFAULT_BANDS;
  lighting->exposure = 1;
  for (int color = 0; color < 3; color++) {
    lighting->set.coefficients[color] = (float)(FIRST_RADIANCE * sqrt(4 * MJCL_PI));
  }
  *part = (mjcl_part){&hooks, lighting};
  return MJCL_OK;
}

mjcl_status mjcl_lighting_of(mjcl_renderer* renderer, mjcl_lighting** lighting_out,
                             mjcl_error* error) {
  MJCL_TRY(settle(renderer, error));
  *lighting_out = renderer->parts[MJCL_PART_HARMONICS].state;
  MJCL_REQUIRE(*lighting_out,
               "environment lighting is off; make the renderer with shader=\"sh\" (in C, call "
               "mjcl_lighting_enable)");
  MJCL_REQUIRE(!(*lighting_out)->is_baking, BUSY);
  return MJCL_OK;
}

mjcl_status mjcl_lighting_set_exposure(mjcl_renderer* renderer, float exposure, mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_REQUIRE(exposure > 0 && isfinite(exposure), "exposure is %g; it must be positive and finite",
               exposure);
  lighting->exposure = exposure;
  return MJCL_OK;
}
