// The meshes and textures of a renderer, on its device.
#ifndef MJCL_SCENE_ASSETS_H_
#define MJCL_SCENE_ASSETS_H_

#include "device/pool.h"
#include "kernels/layout.h"
#include "list.h"

typedef struct mjcl_mesh_asset {
  mjcl_slot slot;
  uint32_t triangle_count;
  size_t rigid_bytes;    // of its block, without what only a skin has
  size_t skinned_bytes;  // that each environment needs for it; 0 for a rigid mesh
  uint32_t body_end;     // one past the highest body that its skin follows
  uint32_t vertex_count;
  uint32_t revision;  // how often it has been set
} mjcl_mesh_asset;

typedef struct mjcl_texture_asset {
  mjcl_slot slot;
  mjcl_texture_place place;
  bool is_cube;
  bool is_srgb;
  uint32_t given_height;
  uint32_t channels;
  uint32_t revision;
} mjcl_texture_asset;

// An id that was never set has a slot without capacity.
typedef struct mjcl_assets {
  MJCL_LIST(mjcl_mesh_asset) meshes;
  MJCL_LIST(mjcl_texture_asset) textures;
  mjcl_pool mesh_pool;
  mjcl_pool texture_pool;
} mjcl_assets;

mjcl_status mjcl_assets_set_mesh(mjcl_assets* assets, mjcl_device* device, uint32_t id,
                                 const mjcl_mesh* mesh, mjcl_error* error);
// Fetches the block of a mesh that has been set. After a success, free *block_out.
mjcl_status mjcl_assets_read_mesh(const mjcl_assets* assets, mjcl_device* device, uint32_t id,
                                  mjcl_mesh_header** block_out, mjcl_error* error);
mjcl_status mjcl_assets_set_texture(mjcl_assets* assets, mjcl_device* device, uint32_t id,
                                    const mjcl_texture* texture, mjcl_error* error);

#endif  // MJCL_SCENE_ASSETS_H_
