// Makes a texture's mipmaps, and packs them as the kernels read them (mjcl_texture_place).
#include <math.h>
#include <stdlib.h>

#include "scene/assets.h"
#include "scene/check.h"
#include "scene/level.h"
#include "srgb.h"
#include "status.h"

// One level. A texel is red, green, blue and alpha, from the lowest byte up.
typedef struct {
  uint32_t* texels;
  mjcl_level size;
} image;

static inline uint32_t* row_of(const image* level, int face, int y) {
  return level->texels + mjcl_texel_index(level->size, face, 0, y);
}

static void read_texels(const mjcl_texture* texture, image* level) {
  uint32_t linear[256];
  for (uint32_t value = 0; value < 256; value++) {
    const double decoded = mjcl_linear_of_srgb(value / 255.0);
    linear[value] = texture->is_srgb ? (uint32_t)lround(255 * decoded) : value;
  }
  const size_t given = (size_t)texture->width * texture->height;
  const size_t channel_step = texture->channels == 1 ? 0 : 1;
  for (size_t i = 0; i < given; i++) {
    const uint8_t* texel = texture->texels + i * texture->channels;
    level->texels[i] = linear[texel[0]] | linear[texel[channel_step]] << 8 |
                       linear[texel[2 * channel_step]] << 16 |
                       (texture->channels == 4 ? texel[3] : 255u) << 24;
  }
  // One square may stand for all faces of a cube.
  for (size_t i = given; i < mjcl_level_texel_count(level->size); i++) {
    level->texels[i] = level->texels[i - given];
  }
}

// Spreads two channels of a texel, 32 bits apart, so that one product weighs both.
static inline uint64_t two_channels(uint32_t texel, int shift) {
  return (texel >> shift & 0xff) | (uint64_t)(texel >> (shift + 16) & 0xff) << 32;
}

// Halves the level in place, with one bilinear lookup a texel as OpenGL drivers do.
static void shrink(image* level) {
  const image from = *level;
  level->size = mjcl_next_level(from.size);
  for (int face = 0; face < from.size.face_count; face++) {
    for (int y = 0; y < level->size.height; y++) {
      const mjcl_tap down = mjcl_find_tap(y, from.size.height, level->size.height);
      const uint32_t* upper = row_of(&from, face, down.first);
      const uint32_t* lower = row_of(&from, face, down.second);
      uint32_t* out = row_of(level, face, y);
      for (int x = 0; x < level->size.width; x++) {
        const mjcl_tap right = mjcl_find_tap(x, from.size.width, level->size.width);
        uint32_t texel = 0;
        for (int shift = 0; shift <= 8; shift += 8) {
          const uint64_t sum = (two_channels(upper[right.first], shift) * (256 - right.share) +
                                two_channels(upper[right.second], shift) * right.share) *
                                   (256 - down.share) +
                               (two_channels(lower[right.first], shift) * (256 - right.share) +
                                two_channels(lower[right.second], shift) * right.share) *
                                   down.share +
                               0x800000008000;
          texel |= (uint32_t)((sum >> 16 & 0xff) | (sum >> 32 & 0xff0000)) << shift;
        }
        out[x] = texel;
      }
    }
  }
}

static void write_entries(const image* level, uint32_t (*entries)[2]) {
  for (int face = 0; face < level->size.face_count; face++) {
    for (int y = 0; y <= level->size.height; y++) {
      for (int x = -1; x <= level->size.width; x++, entries++) {
        (*entries)[0] = level->texels[mjcl_texel_index(level->size, face, x, y - 1)];
        (*entries)[1] = level->texels[mjcl_texel_index(level->size, face, x, y)];
      }
    }
  }
}

// Returns the number of entries.
static size_t plan(mjcl_level level, mjcl_texture_place* place) {
  *place = (mjcl_texture_place){.width = (uint32_t)level.width, .height = (uint32_t)level.height};
  size_t count = 0;
  for (;; level = mjcl_next_level(level)) {
    place->level_at[place->level_count++] = (uint32_t)count;
    count += mjcl_level_entry_count(level);
    if (level.width == 1 && level.height == 1) {
      return count;
    }
  }
}

mjcl_status mjcl_assets_set_texture(mjcl_assets* assets, mjcl_device* device, uint32_t id,
                                    const mjcl_texture* texture, mjcl_error* error) {
  MJCL_TRY(mjcl_check_texture(id, texture, error));
  if (id >= assets->textures.count && !MJCL_LIST_RESIZE(&assets->textures, (size_t)id + 1)) {
    return MJCL_NO_MEMORY("a texture");
  }
  mjcl_texture_asset* asset = &assets->textures.items[id];
  MJCL_REQUIRE(asset->slot.capacity_bytes == 0 || asset->is_cube == texture->is_cube,
               "texture %u is a %s texture, and can only be replaced by another", id,
               asset->is_cube ? "cube" : "2D");

  image level = {NULL,
                 {(int)texture->width, (int)(texture->is_cube ? texture->width : texture->height),
                  texture->is_cube ? 6 : 1}};
  mjcl_texture_place place;
  const size_t count = plan(level.size, &place);
  MJCL_TRY(mjcl_pool_check_room(&assets->texture_pool, device, &asset->slot,
                                count * sizeof(uint32_t[2]), error));
  uint32_t(*entries)[2] = calloc(count, sizeof *entries);
  level.texels = calloc(count, sizeof(uint32_t));
  mjcl_status status = entries && level.texels ? MJCL_OK : MJCL_NO_MEMORY("a texture");
  if (status == MJCL_OK) {
    read_texels(texture, &level);
    for (uint32_t i = 0; i < place.level_count; i++) {
      write_entries(&level, entries + place.level_at[i]);
      shrink(&level);
    }
    status = mjcl_pool_store(&assets->texture_pool, device, &asset->slot, entries,
                             count * sizeof *entries, error);
  }
  if (status == MJCL_OK) {
    for (uint32_t i = 0; i < place.level_count; i++) {
      place.level_at[i] += (uint32_t)(asset->slot.at_bytes / sizeof *entries);
    }
    asset->place = place;
    asset->is_cube = texture->is_cube;
    asset->is_srgb = texture->is_srgb;
    asset->given_height = texture->height;
    asset->channels = texture->channels;
    asset->revision++;
  }
  free(entries);
  free(level.texels);
  return status;
}
