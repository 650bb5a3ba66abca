// Brings a renderer back to what a take has drawn, for a while.
#include "gradient/tape.h"
#include "render/renderer.h"
#include "status.h"

#define ADVICE "; call backward before that, or render again"

static mjcl_status check_texture(const mjcl_take* take, const mjcl_assets* assets, uint32_t id,
                                 mjcl_error* error) {
  MJCL_REQUIRE(id < assets->textures.count &&
                   assets->textures.items[id].revision == take->texture_revisions[id],
               "a texture has been replaced since the frames were drawn" ADVICE);
  return MJCL_OK;
}

static mjcl_status check_geoms(const mjcl_take* take, const mjcl_assets* assets,
                               const mjcl_geom* geoms, size_t count, mjcl_error* error) {
  for (size_t i = 0; i < count; i++) {
    const mjcl_geom* geom = &geoms[i];
    const mjcl_material* material = &geom->material;
    if (geom->shape == MJCL_SHAPE_NONE) {
      continue;
    }
    MJCL_REQUIRE(geom->shape != MJCL_SHAPE_MESH || (geom->mesh < assets->meshes.count &&
                                                    assets->meshes.items[geom->mesh].revision ==
                                                        take->mesh_revisions[geom->mesh]),
                 "a mesh or a height field has been replaced since the frames were drawn" ADVICE);
    const uint32_t maps[] = {material->mapping != MJCL_MAPPING_NONE ? material->texture + 1 : 0,
                             material->specular_map, material->normal_map};
    for (int k = 0; k < 3; k++) {
      MJCL_TRY(maps[k] ? check_texture(take, assets, maps[k] - 1, error) : MJCL_OK);
    }
  }
  return MJCL_OK;
}

static mjcl_status check_take(const mjcl_take* take, const mjcl_renderer* renderer,
                              mjcl_error* error) {
  const mjcl_assets* assets = &renderer->assets;
  const mjcl_batch* batch = &take->batch;
  for (size_t env = 0; env < (batch->geoms ? batch->env_count : 1); env++) {
    const mjcl_scene scene = mjcl_take_env(take, env).scene;
    MJCL_TRY(check_geoms(take, assets, scene.geoms, scene.geom_count, error));
  }
  MJCL_TRY(check_geoms(take, assets, batch->extra_geoms, batch->env_count * batch->extra_geom_count,
                       error));
  if (take->scene.look.flags & MJCL_LOOK_SKY) {
    MJCL_TRY(check_texture(take, assets, take->scene.look.sky_texture, error));
  }
  static const char* const names[MJCL_PART_COUNT] = {[MJCL_PART_SHADER] = "the shader",
                                                     [MJCL_PART_HARMONICS] = "the lighting",
                                                     [MJCL_PART_SDF] = "a distance field or noise"};
  for (int i = 0; i < MJCL_PART_COUNT; i++) {
    MJCL_REQUIRE(take->parts[i].hooks == renderer->parts[i].hooks &&
                     take->part_revisions[i] == renderer->part_revisions[i],
                 "%s has changed since the frames were drawn" ADVICE, names[i]);
  }
  return MJCL_OK;
}

mjcl_status mjcl_tape_check(const mjcl_tape* tape, const mjcl_renderer* renderer,
                            mjcl_error* error) {
  MJCL_REQUIRE(tape->takes.count == 0 || tape->renderer == renderer,
               "the frames were drawn by another renderer; they must come from this one");
  for (size_t i = 0; i < tape->takes.count; i++) {
    MJCL_TRY(check_take(&tape->takes.items[i], renderer, error));
  }
  return MJCL_OK;
}

static void exchange_parts(const mjcl_take* take, mjcl_renderer* renderer) {
  for (int i = 0; i < MJCL_PART_COUNT; i++) {
    if (take->parts[i].state) {
      take->parts[i].hooks->exchange(renderer->parts[i].state, take->parts[i].state);
    }
  }
}

mjcl_status mjcl_take_replay(const mjcl_take* take, mjcl_renderer* renderer, mjcl_take_work* work,
                             void* context, mjcl_error* error) {
  mjcl_take now = {0};
  if (!mjcl_take_copy_scene(&now, renderer)) {
    mjcl_take_free(&now);
    return MJCL_NO_MEMORY("the scene");
  }
  mjcl_status status = mjcl_renderer_set_scene(renderer, &take->scene, error);
  if (status == MJCL_OK) {
    exchange_parts(take, renderer);
    status = work(renderer, take, context, error);
    exchange_parts(take, renderer);
  }
  const mjcl_status restored =
      mjcl_renderer_set_scene(renderer, &now.scene, status == MJCL_OK ? error : NULL);
  mjcl_take_free(&now);
  return status == MJCL_OK ? restored : status;
}
