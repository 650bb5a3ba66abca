// World-space meshes of a model's states.
//
// All environments share one topology. So whatever can differ between them is an extra geom, and
// the topology has a slot for each that any of them shows.
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// Where an infinite plane ends, in units of stat.extent.
#define PLANE_HALF_SIZE 10.0f

// Geoms are imported in this order, and so are figures.
static int64_t rank_of(const mjcl_geom* geom) {
  const int32_t type = geom->object_type;
  const int64_t kind = type == MJ_OBJECT_FLEX ? 0 : type == MJ_OBJECT_SKIN ? 1 : type;
  return (kind << 32) + geom->object_id;
}

static bool fits_slot(const mjcl_geom* geom, const mjcl_geom* slot) {
  return geom->shape == slot->shape && geom->mesh == slot->mesh && rank_of(geom) == rank_of(slot);
}

// Moves *at past the next slot that fits the geom, and adds that slot if there is none.
static mjcl_status find_room(mjcl_mujoco* adapter, const mjcl_geom* geom, size_t* at,
                             mjcl_error* error) {
  const size_t count = adapter->slots.count;
  for (; *at < count && rank_of(&adapter->slots.items[*at]) <= rank_of(geom); ++*at) {
    if (fits_slot(geom, &adapter->slots.items[*at])) {
      ++*at;
      return MJCL_OK;
    }
  }
  if (!MJCL_LIST_RESIZE(&adapter->slots, count + 1)) {
    return MJCL_NO_MEMORY("the world meshes");
  }
  mjcl_geom* slot = &adapter->slots.items[*at];
  memmove(slot + 1, slot, (count - *at) * sizeof *slot);
  *slot = *geom;
  ++*at;
  return MJCL_OK;
}

// Each figure gets room for the most geoms that it can have.
static mjcl_status list_figures(mjcl_mujoco* adapter, const mjcl_figures* figures, size_t at,
                                mjcl_error* error) {
  for (size_t i = 0; i < figures->all.count; i++) {
    for (size_t k = 0; k < figures->all.items[i].most_geoms; k++) {
      MJCL_TRY(find_room(adapter, &figures->all.items[i].geom, &at, error));
    }
  }
  return MJCL_OK;
}

static mjcl_status list_own_objects(mjcl_mujoco* adapter, const mjcl_envs* envs,
                                    mjcl_error* error) {
  for (size_t i = 0; i < mjcl_envs_count(envs); i++) {
    const mjcl_geom* geoms = mjcl_env_geoms(adapter, mjcl_envs_at(envs, i));
    for (size_t k = 0, at = 0; k < adapter->geoms.count; k++) {
      MJCL_TRY(geoms[k].shape ? find_room(adapter, &geoms[k], &at, error) : MJCL_OK);
    }
  }
  const size_t first_figure = adapter->slots.count;
  for (size_t i = 0; i < mjcl_envs_count(envs); i++) {
    const mjcl_figures figures = mjcl_env_figures(adapter, mjcl_envs_at(envs, i));
    MJCL_TRY(list_figures(adapter, &figures, first_figure, error));
  }
  return MJCL_OK;
}

// Until the scene is imported again.
static mjcl_status empty_scene(mjcl_mujoco* adapter, mjcl_error* error) {
  mjcl_scene scene = adapter->scene;
  scene.geom_count = 0;
  return mjcl_renderer_set_scene(adapter->core, &scene, error);
}

static uint32_t at_least(int64_t count, uint32_t least) {
  return count > least ? (uint32_t)count : least;
}

mjcl_status mjcl_mujoco_tessellate_envs(mjcl_mujoco* renderer, const mjcl_envs* envs,
                                        mjcl_topology* topology_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_envs_check(envs, error));
  MJCL_REQUIRE(envs->env_count > 0 || envs->selected_count == 0,
               "env_count is 0; it must be that of the whole population");
  MJCL_TRY(mjcl_import_envs(renderer, envs, error));
  renderer->slots.count = 0;
  renderer->has_slots_only = renderer->fields.effects & MJCL_ON_OBJECTS;
  if (renderer->has_slots_only) {
    MJCL_TRY(list_own_objects(renderer, envs, error));
    MJCL_TRY(empty_scene(renderer, error));
  } else {
    MJCL_TRY(list_figures(renderer, &renderer->figures, 0, error));
  }
  const mjcl_model* m = &renderer->model;
  const mjcl_topology_desc desc = {.slices = at_least(mjcl_int(&m->numslices, 0), 3),
                                   .stacks = at_least(mjcl_int(&m->numstacks, 0), 2),
                                   .plane_half_size_m = PLANE_HALF_SIZE * mjcl_float(&m->extent, 0),
                                   .extra_geoms = renderer->slots.items,
                                   .extra_geom_count = (uint32_t)renderer->slots.count};
  return mjcl_tessellate(renderer->core, &desc, topology_out, error);
}

mjcl_status mjcl_mujoco_tessellate(mjcl_mujoco* renderer, mjcl_topology* topology_out,
                                   mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  const mjcl_envs all = {.env_count = mjcl_population(&renderer->fields)};
  return mjcl_mujoco_tessellate_envs(renderer, &all, topology_out, error);
}

// Geoms come in the order of their slots, so each takes the next that fits it, from *at on.
static mjcl_status spread(const mjcl_mujoco* adapter, const mjcl_geom* packed, size_t count,
                          size_t* at, mjcl_geom* row, mjcl_error* error) {
  for (size_t i = 0; i < count; i++) {
    if (packed[i].shape == MJCL_SHAPE_NONE) {
      continue;
    }
    while (*at < adapter->slots.count && !fits_slot(&packed[i], &adapter->slots.items[*at])) {
      ++*at;
    }
    MJCL_REQUIRE(*at < adapter->slots.count,
                 "the topology has no room for a piece of object %d, of type %d; tessellate after "
                 "each edit, and use mjData of the renderer's own model",
                 packed[i].object_id, packed[i].object_type);
    row[(*at)++] = packed[i];
  }
  return MJCL_OK;
}

static mjcl_status spread_part(mjcl_mujoco* adapter, const mjcl_batch* packed, mjcl_error* error) {
  const size_t slot_count = adapter->slots.count, figure_count = packed->extra_geom_count;
  MJCL_REQUIRE(adapter->has_slots_only || !packed->geoms,
               "fields were set after the scene was tessellated; tessellate it again");
  adapter->spread_geoms.count = 0;  // so that resizing clears them all
  if (!MJCL_LIST_RESIZE(&adapter->spread_geoms, packed->env_count * slot_count + 1)) {
    return MJCL_NO_MEMORY("the world meshes");
  }
  for (size_t env = 0; env < packed->env_count; env++) {
    mjcl_geom* row = adapter->spread_geoms.items + env * slot_count;
    size_t at = 0;
    if (adapter->has_slots_only) {
      MJCL_TRY(spread(adapter, mjcl_env_geoms(adapter, packed->rows[env]), adapter->geoms.count,
                      &at, row, error));
    }
    if (figure_count > 0) {
      MJCL_TRY(
          spread(adapter, packed->extra_geoms + env * figure_count, figure_count, &at, row, error));
    }
  }
  return adapter->has_slots_only ? empty_scene(adapter, error) : MJCL_OK;
}

static mjcl_status take_part(mjcl_mujoco* adapter, const mjcl_batch* packed, size_t first,
                             const void* target, mjcl_error* error) {
  MJCL_TRY(spread_part(adapter, packed, error));
  mjcl_batch batch = *packed;
  batch.geoms = NULL;
  batch.backdrops = NULL;
  batch.extra_geoms = adapter->spread_geoms.items;
  batch.extra_geom_count = (uint32_t)adapter->slots.count;

  mjcl_vertices rest = *(const mjcl_vertices*)target;
  const size_t skipped = 3 * first * rest.vertex_count;
  rest.positions = rest.positions ? rest.positions + skipped : NULL;
  rest.normals = rest.normals ? rest.normals + skipped : NULL;
  rest.diverged = rest.diverged ? rest.diverged + first : NULL;
  return mjcl_world_meshes(adapter->core, &batch, &rest, error);
}

mjcl_status mjcl_mujoco_world_meshes(mjcl_mujoco* renderer, const mjcl_mujoco_states* states,
                                     const mjcl_vertices* vertices, mjcl_error* error) {
  MJCL_REQUIRE(renderer && states && vertices, "the renderer, the states or the vertices are NULL");
  return mjcl_feed_states(renderer, states, take_part, vertices, error);
}
