// Sets a renderer's shader, and takes part in its batches.
#include <stdlib.h>
#include <string.h>

#include "render/submission.h"
#include "shader/shading.h"
#include "status.h"

enum { DEFAULT_SLICES = 28, DEFAULT_STACKS = 16 };

// A shader takes the place of the mirror, the haze and the sky's cylinder.
static void plan_look(const mjcl_shader_part* part, mjcl_plan* plan) {
  mjcl_look* look = &plan->job.look;
  plan->recipe.features &= ~(uint32_t)MJCL_FEATURE_MIRROR;
  look->haze_ratio = look->sky_range = 0;
  // The backward pass then gets the corners of each triangle.
  look->flags &= ~(uint32_t)MJCL_LOOK_PIXEL_LIGHTING;
  if (part->has_background) {
    plan->recipe.features &= ~(uint32_t)MJCL_FEATURE_BACKDROPS;
    look->flags &= ~(uint32_t)MJCL_LOOK_SKY;
    memcpy(look->background, part->background, sizeof look->background);
  }
}

static mjcl_status check_derivatives(const mjcl_shader_traits* traits, uint32_t features,
                                     mjcl_error* error) {
  const char* cause = traits->stops_gradients || !(features & MJCL_FEATURE_COLOR)
                          ? traits->stops_gradients
                          : traits->stops_color_gradients;
  MJCL_REQUIRE(!(features & MJCL_FEATURE_GRADIENT) || !cause,
               "gradients cannot pass through this shader: %s", cause);
  return MJCL_OK;
}

static mjcl_status plan_batch(void* state, mjcl_renderer* renderer, const mjcl_batch* batch,
                              mjcl_plan* plan, mjcl_error* error) {
  mjcl_shader_part* part = state;
  if (!part->source) {
    return MJCL_OK;
  }
  mjcl_recipe* recipe = &plan->recipe;
  MJCL_TRY(check_derivatives(&part->traits, recipe->features, error));
  plan_look(part, plan);
  recipe->features |= MJCL_FEATURE_SHADER;
  recipe->defines[MJCL_PART_SHADER] = part->defines;
  recipe->sources[MJCL_PART_SHADER] = part->source;
  plan->copies_nothing |= part->traits.sees_all_pixels;

  mjcl_shading shading = {0};
  if (part->traits.reads_time && batch->time) {
    MJCL_TRY(mjcl_plan_add_input(renderer, plan, batch->time, batch->env_count * sizeof(float),
                                 &shading.times_at, error));
  }
  MJCL_TRY(mjcl_bindings_plan(part, renderer, batch, plan, &shading, error));
  MJCL_TRY(part->traits.rebuilds ? mjcl_rebuild_plan(part, renderer, batch, plan, &shading, error)
                                 : MJCL_OK);
  return mjcl_plan_add_input(renderer, plan, &shading, sizeof shading,
                             &plan->job.parts_at[MJCL_PART_SHADER], error);
}

static mjcl_status prepare_instances(const void* state, const mjcl_chunk* chunk,
                                     mjcl_error* error) {
  const mjcl_shader_part* part = state;
  const mjcl_shader_traits* traits = &part->traits;
  const size_t count = (size_t)chunk->job->geom_count + chunk->job->extra_count;
  const size_t envs = chunk->env_count;
  if (count == 0 || !(traits->rebuilds || traits->chooses)) {
    return MJCL_OK;
  }
  // The items of a group share the work on one instance.
  const size_t group = mjcl_is_wide(chunk->renderer) ? 1 : 64;
  const mjcl_grid meshes = {{count * group, envs, 1}, {group, 1, 1}};
  const mjcl_grid instances = {{count, envs, 1}, {8, 1, 1}};
  const mjcl_grid bins = {{count * chunk->job->camera_count, envs, group}, {1, 1, group}};
  MJCL_TRY(traits->rebuilds ? mjcl_chunk_launch(chunk, "rebuild_meshes", NULL, 0, meshes, error)
                            : MJCL_OK);
  MJCL_TRY(mjcl_chunk_launch(chunk, "prepare_instances", NULL, 0, instances, error));
  return traits->rasterises ? mjcl_chunk_launch(chunk, "bin_triangles", NULL, 0, bins, error)
                            : MJCL_OK;
}

static void free_shader(mjcl_shader_part* part) {
  free(part->defines);
  free(part->source);
  mjcl_bindings_free(&part->bindings);
}

static void destroy(void* state) {
  mjcl_shader_part* part = state;
  free_shader(part);
  mjcl_rows_free(&part->own_uniforms);
  free(part->image_slots.items);
  free(part->primitives.meshes.items);
  free(part);
}

static const mjcl_part_hooks hooks = {.plan = plan_batch,
                                      .before_cull = prepare_instances,
                                      .destroy = destroy,
                                      .remember = mjcl_uniforms_remember,
                                      .exchange = mjcl_uniforms_exchange,
                                      .forget = mjcl_uniforms_forget};

static mjcl_status read_shader(const mjcl_shader* shader, mjcl_shader_part* part,
                               mjcl_error* error) {
  MJCL_TRY(mjcl_shader_check(shader, error));
  part->traits = mjcl_shader_traits_of(shader);
  part->has_background = shader->background;
  if (shader->background) {
    memcpy(part->background, shader->background, sizeof part->background);
  }
  part->fineness = (mjcl_topology_desc){.slices = shader->slices ? shader->slices : DEFAULT_SLICES,
                                        .stacks = shader->stacks ? shader->stacks : DEFAULT_STACKS};
  MJCL_TRY(mjcl_bindings_open(&part->bindings, shader, error));
  return mjcl_shader_write(shader, &part->defines, &part->source, error);
}

mjcl_status mjcl_renderer_set_shader(mjcl_renderer* renderer, const mjcl_shader* shader,
                                     mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  mjcl_submission_join(renderer->submission);
  mjcl_part* slot = &renderer->parts[MJCL_PART_SHADER];
  if (!slot->state) {
    slot->state = calloc(1, sizeof(mjcl_shader_part));
    if (!slot->state) {
      return MJCL_NO_MEMORY("a shader");
    }
    slot->hooks = &hooks;
  }
  mjcl_shader_part* part = slot->state;
  mjcl_shader_part fresh = {.own_uniforms = part->own_uniforms,
                            .image_slots = part->image_slots,
                            .primitives = part->primitives};
  const mjcl_status status = shader ? read_shader(shader, &fresh, error) : MJCL_OK;
  free_shader(status == MJCL_OK ? part : &fresh);
  if (status == MJCL_OK) {
    *part = fresh;
    renderer->part_revisions[MJCL_PART_SHADER]++;
    renderer->extra_channels = shader ? mjcl_shader_channels(shader) : 0;
  }
  return status;
}
