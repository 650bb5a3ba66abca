// World-space meshes of a model's states.
#include "adapters/mujoco/adapter.h"
#include "status.h"

// Where an infinite plane ends, in units of stat.extent.
#define PLANE_HALF_SIZE 10.0f

// All environments share one topology, so each figure gets room for the most geoms it can have.
static mjcl_status list_slots(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_figures* figures = &adapter->figures;
  if (!MJCL_LIST_RESIZE(&adapter->figure_slots, figures->most_geoms)) {
    return MJCL_NO_MEMORY("the tendons");
  }
  size_t slot = 0;
  for (size_t i = 0; i < figures->all.count; i++) {
    for (size_t k = 0; k < figures->all.items[i].most_geoms; k++) {
      adapter->figure_slots.items[slot++] = figures->all.items[i].geom;
    }
  }
  return MJCL_OK;
}

static uint32_t at_least(int64_t count, uint32_t least) {
  return count > least ? (uint32_t)count : least;
}

mjcl_status mjcl_mujoco_tessellate(mjcl_mujoco* renderer, mjcl_topology* topology_out,
                                   mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_import_scene(renderer, error));
  MJCL_TRY(list_slots(renderer, error));
  const mjcl_model* m = &renderer->model;
  const mjcl_topology_desc desc = {.slices = at_least(mjcl_int(&m->numslices, 0), 3),
                                   .stacks = at_least(mjcl_int(&m->numstacks, 0), 2),
                                   .plane_half_size_m = PLANE_HALF_SIZE * mjcl_float(&m->extent, 0),
                                   .extra_geoms = renderer->figure_slots.items,
                                   .extra_geom_count = (uint32_t)renderer->figure_slots.count};
  return mjcl_tessellate(renderer->core, &desc, topology_out, error);
}

static bool fits_slot(const mjcl_geom* geom, const mjcl_geom* slot) {
  return geom->shape == slot->shape && geom->object_id == slot->object_id &&
         geom->object_type == slot->object_type;
}

// Figures are drawn in the order of their slots, so each geom takes the next that fits it.
static mjcl_status spread_row(const mjcl_mujoco* adapter, const mjcl_geom* packed, uint32_t count,
                              mjcl_geom* row, mjcl_error* error) {
  const size_t slot_count = adapter->figure_slots.count;
  size_t slot = 0;
  for (uint32_t i = 0; i < count && packed[i].shape != MJCL_SHAPE_NONE; i++) {
    while (slot < slot_count && !fits_slot(&packed[i], &adapter->figure_slots.items[slot])) {
      slot++;
    }
    MJCL_REQUIRE(slot < slot_count,
                 "the topology has no room for a piece of object %d, of type %d; tessellate after "
                 "each edit, and use mjData of the renderer's own model",
                 packed[i].object_id, packed[i].object_type);
    row[slot++] = packed[i];
  }
  return MJCL_OK;
}

static mjcl_status take_part(mjcl_mujoco* adapter, const mjcl_batch* packed, size_t first,
                             const void* target, mjcl_error* error) {
  const size_t slot_count = adapter->figure_slots.count;
  adapter->spread_geoms.count = 0;  // so that resizing clears them all
  if (!MJCL_LIST_RESIZE(&adapter->spread_geoms, packed->env_count * slot_count)) {
    return MJCL_NO_MEMORY("the tendons");
  }
  for (size_t env = 0; env < packed->env_count && packed->extra_geom_count > 0; env++) {
    MJCL_TRY(spread_row(adapter, packed->extra_geoms + env * packed->extra_geom_count,
                        packed->extra_geom_count, adapter->spread_geoms.items + env * slot_count,
                        error));
  }
  mjcl_batch batch = *packed;
  batch.extra_geoms = adapter->spread_geoms.items;
  batch.extra_geom_count = (uint32_t)slot_count;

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
