// Takes meshes and textures from one renderer to another, as they lie on the device.
#include <string.h>

#include "publish/publisher.h"
#include "render/renderer.h"
#include "status.h"

// The meshes, and then the textures.
static size_t asset_count(const mjcl_assets* assets) {
  return assets->meshes.count + assets->textures.count;
}

static mjcl_shared_asset describe(const mjcl_assets* assets, size_t index) {
  if (index < assets->meshes.count) {
    return (mjcl_shared_asset){.id = (uint32_t)index, .mesh = assets->meshes.items[index]};
  }
  const uint32_t id = (uint32_t)(index - assets->meshes.count);
  return (mjcl_shared_asset){.id = id, .is_texture = true, .texture = assets->textures.items[id]};
}

static mjcl_slot slot_of(const mjcl_shared_asset* asset) {
  return asset->is_texture ? asset->texture.slot : asset->mesh.slot;
}

size_t mjcl_shared_assets_size(const mjcl_renderer* renderer) {
  size_t size_bytes = 0;
  for (size_t i = 0; i < asset_count(&renderer->assets); i++) {
    const mjcl_shared_asset asset = describe(&renderer->assets, i);
    size_bytes += sizeof asset + slot_of(&asset).capacity_bytes;
  }
  return size_bytes;
}

mjcl_status mjcl_shared_assets_write(mjcl_renderer* renderer, char* to, mjcl_error* error) {
  const mjcl_assets* assets = &renderer->assets;
  for (size_t i = 0; i < asset_count(assets); i++) {
    const mjcl_shared_asset asset = describe(assets, i);
    const mjcl_slot slot = slot_of(&asset);
    const mjcl_pool* pool = asset.is_texture ? &assets->texture_pool : &assets->mesh_pool;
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
    if (block_bytes > 0) {
      MJCL_TRY((asset.is_texture ? load_texture : load_mesh)(renderer, asset, from + at, error));
    }
    at += block_bytes;
  }
  return MJCL_OK;
}
