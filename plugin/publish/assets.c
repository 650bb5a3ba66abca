// Takes meshes, textures and grids from one renderer to another, as they lie on the device.
#include <string.h>

#include "publish/publisher.h"
#include "sdf/state.h"
#include "status.h"

// The meshes, the textures, and then the filled boxes.
static size_t asset_count(const mjcl_renderer* renderer) {
  const mjcl_sdf_state* sdf = renderer->parts[MJCL_PART_SDF].state;
  return renderer->assets.meshes.count + renderer->assets.textures.count +
         (sdf ? sdf->fillings.count : 0);
}

static mjcl_shared_asset describe(const mjcl_renderer* renderer, size_t index) {
  const mjcl_assets* assets = &renderer->assets;
  if (index < assets->meshes.count) {
    return (mjcl_shared_asset){.id = (uint32_t)index, .mesh = assets->meshes.items[index]};
  }
  const uint32_t id = (uint32_t)(index - assets->meshes.count);
  if (id < assets->textures.count) {
    return (mjcl_shared_asset){
        .id = id, .kind = MJCL_SHARED_TEXTURE, .texture = assets->textures.items[id]};
  }
  const mjcl_sdf_state* sdf = renderer->parts[MJCL_PART_SDF].state;
  const mjcl_filling_entry* entry = &sdf->fillings.items[id - assets->textures.count];
  mjcl_shared_asset asset = {
      .kind = MJCL_SHARED_GRID,
      .grid = {entry->grid, entry->filling.object_id, entry->filling.object_type, {0}}};
  memcpy(asset.grid.size, entry->filling.grid_size, sizeof asset.grid.size);
  return asset;
}

static mjcl_slot slot_of(const mjcl_shared_asset* asset) {
  return asset->kind == MJCL_SHARED_MESH      ? asset->mesh.slot
         : asset->kind == MJCL_SHARED_TEXTURE ? asset->texture.slot
                                              : asset->grid.slot;
}

size_t mjcl_shared_assets_size(const mjcl_renderer* renderer) {
  size_t size_bytes = 0;
  for (size_t i = 0; i < asset_count(renderer); i++) {
    const mjcl_shared_asset asset = describe(renderer, i);
    size_bytes += sizeof asset + slot_of(&asset).capacity_bytes;
  }
  return size_bytes;
}

mjcl_status mjcl_shared_assets_write(mjcl_renderer* renderer, char* to, mjcl_error* error) {
  const mjcl_assets* assets = &renderer->assets;
  for (size_t i = 0; i < asset_count(renderer); i++) {
    const mjcl_shared_asset asset = describe(renderer, i);
    const mjcl_slot slot = slot_of(&asset);
    const mjcl_pool* pool =
        asset.kind == MJCL_SHARED_TEXTURE ? &assets->texture_pool : &assets->mesh_pool;
    memcpy(to, &asset, sizeof asset);
    to += sizeof asset;
    if (slot.capacity_bytes > 0) {
      const cl_int code =
          clEnqueueReadBuffer(renderer->device.queue, pool->buffer.memory, CL_TRUE, slot.at_bytes,
                              slot.capacity_bytes, to, 0, NULL, NULL);
      MJCL_TRY(mjcl_device_check(code, "clEnqueueReadBuffer", error));
    }
    to += slot.capacity_bytes;
  }
  return MJCL_OK;
}

static mjcl_status load_mesh(mjcl_renderer* renderer, mjcl_shared_asset asset, const char* block,
                             mjcl_error* error) {
  mjcl_assets* assets = &renderer->assets;
  if (asset.id >= assets->meshes.count &&
      !MJCL_LIST_RESIZE(&assets->meshes, (size_t)asset.id + 1)) {
    return MJCL_NO_MEMORY("a mesh");
  }
  mjcl_mesh_asset* own = &assets->meshes.items[asset.id];
  MJCL_TRY(mjcl_pool_store(&assets->mesh_pool, &renderer->device, &own->slot, block,
                           asset.mesh.slot.capacity_bytes, error));
  asset.mesh.slot = own->slot;
  asset.mesh.revision = own->revision + 1;
  *own = asset.mesh;
  return MJCL_OK;
}

static mjcl_status load_texture(mjcl_renderer* renderer, mjcl_shared_asset asset, const char* block,
                                mjcl_error* error) {
  mjcl_assets* assets = &renderer->assets;
  if (asset.id >= assets->textures.count &&
      !MJCL_LIST_RESIZE(&assets->textures, (size_t)asset.id + 1)) {
    return MJCL_NO_MEMORY("a texture");
  }
  mjcl_texture_asset* own = &assets->textures.items[asset.id];
  MJCL_TRY(mjcl_pool_store(&assets->texture_pool, &renderer->device, &own->slot, block,
                           asset.texture.slot.capacity_bytes, error));
  // The levels' places count from the start of the pool, in entries of two texels.
  const size_t entry_bytes = 2 * sizeof(uint32_t);
  for (int level = 0; level < MJCL_TEXTURE_MAX_LEVELS; level++) {
    asset.texture.place.level_at[level] +=
        (uint32_t)(own->slot.at_bytes / entry_bytes - asset.texture.slot.at_bytes / entry_bytes);
  }
  asset.texture.slot = own->slot;
  *own = asset.texture;
  return MJCL_OK;
}

static mjcl_status load_grid(mjcl_renderer* renderer, mjcl_shared_asset asset, const char* block,
                             mjcl_error* error) {
  mjcl_sdf_state* state = NULL;
  MJCL_TRY(mjcl_sdf_add_part(renderer, &state, error));
  // Boxes without a grid take their places too. In the run's order, its programs serve again.
  mjcl_filling_entry* entry =
      mjcl_sdf_filling_of(state, asset.grid.object_id, asset.grid.object_type);
  if (!entry || asset.grid.slot.capacity_bytes == 0) {
    return entry ? MJCL_OK : MJCL_NO_MEMORY("a grid");
  }
  const uint32_t* size = asset.grid.size;
  MJCL_REQUIRE((double)size[0] * size[1] * size[2] <= MJCL_MAX_SDF_SAMPLES &&
                   mjcl_sdf_pairs_bytes(size) <= asset.grid.slot.capacity_bytes,
               "the run's grids are damaged");
  return mjcl_sdf_store_pairs(renderer, entry, size, block, error);
}

mjcl_status mjcl_shared_assets_load(mjcl_renderer* renderer, const char* from, size_t size_bytes,
                                    mjcl_error* error) {
  renderer->asset_revision++;
  mjcl_shared_asset asset;
  for (size_t at = 0; size_bytes - at >= sizeof asset;) {
    memcpy(&asset, from + at, sizeof asset);
    at += sizeof asset;
    const size_t block_bytes = slot_of(&asset).capacity_bytes;
    MJCL_REQUIRE(asset.id < MJCL_MAX_ASSETS && block_bytes <= size_bytes - at,
                 "the run's meshes and textures are damaged");
    if (asset.kind == MJCL_SHARED_GRID) {
      MJCL_TRY(load_grid(renderer, asset, from + at, error));
    } else if (block_bytes > 0) {
      MJCL_TRY((asset.kind == MJCL_SHARED_TEXTURE ? load_texture : load_mesh)(renderer, asset,
                                                                              from + at, error));
    }
    at += block_bytes;
  }
  return MJCL_OK;
}
