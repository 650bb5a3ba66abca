// Finds room for the instances that the vertex stage rebuilds, and for the rasteriser's bins.
#include <stdlib.h>

#include "shader/shading.h"
#include "status.h"

enum { UNIT_BYTES = 16 };

// The most that an instance needs in any environment.
typedef struct {
  size_t units, words;
} demand;

typedef struct {
  mjcl_shader_part* part;
  mjcl_renderer* renderer;
  demand* demands;
} survey;

// `geoms` are the instances from `first` on.
static mjcl_status add_demands(const survey* s, size_t first, const mjcl_geom* geoms, size_t count,
                               mjcl_error* error) {
  for (size_t i = 0; i < count; i++) {
    const mjcl_shape shape = geoms[i].shape;
    const bool is_mesh = shape == MJCL_SHAPE_MESH;
    if (shape == MJCL_SHAPE_NONE || (is_mesh && !s->part->traits.moves)) {
      continue;
    }
    MJCL_TRY(is_mesh ? MJCL_OK : mjcl_shader_cut_primitive(s->part, s->renderer, shape, error));
    const mjcl_mesh_asset* mesh = is_mesh ? &s->renderer->assets.meshes.items[geoms[i].mesh]
                                          : &s->part->primitives.meshes.items[shape];
    // After the mesh come its corners as they were.
    const size_t units = mesh->rigid_bytes / UNIT_BYTES + 3 * (size_t)mesh->triangle_count;
    const size_t words = (mesh->triangle_count + MJCL_WORD_BITS - 1) / MJCL_WORD_BITS;
    demand* most = &s->demands[first + i];
    *most = (demand){units > most->units ? units : most->units,
                     words > most->words ? words : most->words};
  }
  return MJCL_OK;
}

static mjcl_status find_demands(const survey* s, const mjcl_batch* batch, mjcl_error* error) {
  const size_t shared = s->renderer->geoms.count, extra = batch->extra_geom_count;
  MJCL_TRY(batch->geoms ? MJCL_OK : add_demands(s, 0, s->renderer->geoms.items, shared, error));
  for (size_t env = 0; env < batch->env_count; env++) {
    if (batch->geoms) {
      MJCL_TRY(
          add_demands(s, 0, batch->geoms + mjcl_batch_row(batch, env) * shared, shared, error));
    }
    MJCL_TRY(extra ? add_demands(s, shared, batch->extra_geoms + env * extra, extra, error)
                   : MJCL_OK);
  }
  return MJCL_OK;
}

static mjcl_status plan_places(const survey* s, const mjcl_batch* batch, size_t count,
                               mjcl_rebuilt_place* places, mjcl_plan* plan, mjcl_shading* shading,
                               mjcl_error* error) {
  MJCL_TRY(find_demands(s, batch, error));
  for (size_t i = 0; i < count; i++) {
    uint32_t at = 0;
    MJCL_TRY(mjcl_plan_add_scratch(plan, s->demands[i].units * UNIT_BYTES, &at, error));
    places[i] = (mjcl_rebuilt_place){(at - plan->job.skinned_at) / UNIT_BYTES, shading->word_count};
    shading->word_count += (uint32_t)s->demands[i].words;
  }
  MJCL_TRY(
      mjcl_plan_add_scratch(plan, count * sizeof(mjcl_instance), &shading->originals_at, error));
  return mjcl_plan_add_input(s->renderer, plan, places, count * sizeof *places, &shading->places_at,
                             error);
}

mjcl_status mjcl_rebuild_plan(mjcl_shader_part* part, mjcl_renderer* renderer,
                              const mjcl_batch* batch, mjcl_plan* plan, mjcl_shading* shading,
                              mjcl_error* error) {
  const size_t count = (size_t)plan->job.geom_count + plan->job.extra_count;
  const survey s = {part, renderer, calloc(count + 1, sizeof(demand))};
  mjcl_rebuilt_place* places = calloc(count + 1, sizeof *places);
  const mjcl_status status = s.demands && places
                                 ? plan_places(&s, batch, count, places, plan, shading, error)
                                 : MJCL_NO_MEMORY("the world-space meshes");
  free(s.demands);
  free(places);
  MJCL_TRY(status);

  plan->recipe.features |= MJCL_FEATURE_MESHES;
  for (size_t shape = 0; shape < part->primitives.meshes.count; shape++) {
    shading->primitives[shape] =
        (uint32_t)(part->primitives.meshes.items[shape].slot.at_bytes / UNIT_BYTES);
  }
  const size_t words =
      part->traits.rasterises ? (size_t)shading->word_count * plan->job.camera_count : 0;
  MJCL_TRY(mjcl_plan_add_scratch(plan, words * MJCL_WORD_BITS * sizeof(mjcl_screen_triangle),
                                 &shading->triangles_at, error));
  return mjcl_plan_add_scratch(plan, words * 2 * MJCL_INNER_BINS * sizeof(uint32_t),
                               &shading->bins_at, error);
}
