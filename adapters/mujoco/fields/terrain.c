// The height fields of environments that have their own. Each is a mesh on the core.
#include "adapters/mujoco/adapter.h"
#include "hash.h"
#include "status.h"

static void release(mjcl_fields* fields, uint32_t* users, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (users[i]) {
      fields->terrains.items[users[i] - 1].user_count--;
      users[i] = 0;
    }
  }
}

void mjcl_release_terrains(mjcl_fields* fields) {
  release(fields, fields->terrain_of.items, fields->terrain_of.count);
}

mjcl_status mjcl_open_terrains(mjcl_mujoco* adapter, size_t env, bool have_changed,
                               mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  const size_t count = fields->model.hfield_nrow.count;
  fields->own_terrains = NULL;
  if (!(fields->effects & MJCL_ON_HEIGHTS)) {
    return MJCL_OK;
  }
  if (!MJCL_LIST_RESIZE(&fields->terrain_of, fields->stale.count * count)) {
    return MJCL_NO_MEMORY("the height fields");
  }
  uint32_t* own = fields->terrain_of.items + env * count;
  release(fields, own, have_changed ? count : 0);
  const bool has_own = adapter->model.hfield_data.data != fields->model.hfield_data.data ||
                       adapter->model.hfield_size.data != fields->model.hfield_size.data;
  fields->own_terrains = has_own ? own : NULL;
  return MJCL_OK;
}

static uint64_t hash_heights(const mjcl_model* m, int64_t id) {
  const int64_t count = mjcl_int(&m->hfield_nrow, id) * mjcl_int(&m->hfield_ncol, id);
  const void* heights = mjcl_rows(&m->hfield_data, mjcl_int(&m->hfield_adr, id), count, 1);
  double size[4];
  mjcl_reals(&m->hfield_size, id, 4, size);
  return mjcl_hash_bytes(mjcl_hash_bytes((uint64_t)id, size, sizeof size), heights,
                         heights ? (size_t)count * m->hfield_data.element_bytes : 0);
}

// The index of a terrain with these heights, else of one that nobody uses, else the count.
static size_t find_terrain(const mjcl_fields* fields, uint64_t hash) {
  size_t unused = fields->terrains.count;
  for (size_t i = 0; i < fields->terrains.count; i++) {
    if (fields->terrains.items[i].hash == hash) {
      return i;
    }
    unused = fields->terrains.items[i].user_count == 0 ? i : unused;
  }
  return unused;
}

static mjcl_status take_terrain(mjcl_mujoco* adapter, int64_t id, mjcl_error* error) {
  mjcl_fields* fields = &adapter->fields;
  const uint64_t hash = hash_heights(&adapter->model, id) | 1;  // 0 is a terrain with no mesh
  const size_t index = find_terrain(fields, hash);
  if (index == fields->terrains.count) {
    if (!MJCL_LIST_RESIZE(&fields->terrains, index + 1)) {
      return MJCL_NO_MEMORY("the height fields");
    }
    fields->terrains.items[index].core_id = adapter->mesh_count++;
  }
  mjcl_terrain* terrain = &fields->terrains.items[index];
  if (terrain->hash != hash) {
    terrain->hash = 0;
    MJCL_TRY(mjcl_set_hfield(adapter, id, terrain->core_id, error));
    terrain->hash = hash;
  }
  terrain->user_count++;
  fields->own_terrains[id] = (uint32_t)index + 1;
  return MJCL_OK;
}

mjcl_status mjcl_import_terrain(mjcl_mujoco* adapter, int64_t id, uint32_t* core_id_out,
                                mjcl_error* error) {
  const uint32_t* own = adapter->fields.own_terrains;
  if (!own || (uint64_t)id >= adapter->model.hfield_nrow.count) {
    return mjcl_import_mesh(adapter, MJCL_MESH_HFIELD, id, false, core_id_out, error);
  }
  if (!own[id]) {
    MJCL_TRY(take_terrain(adapter, id, error));
  }
  *core_id_out = adapter->fields.terrains.items[own[id] - 1].core_id;
  return MJCL_OK;
}
