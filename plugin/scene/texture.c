// Makes a texture's mipmaps, and packs them as the kernels read them (mjcl_texture_place).
#include <math.h>
#include <stdlib.h>

#include "scene/assets.h"
#include "scene/check.h"
#include "status.h"

// One level. A texel is red, green, blue and alpha, from the lowest byte up.
typedef struct {
  uint32_t* texels;
  int width, height;  // of one face
  int face_count;
} image;

static inline uint32_t* row_of(const image* level, int face, int y) {
  return level->texels + ((size_t)face * (size_t)level->height + (size_t)y) * (size_t)level->width;
}

static inline int clamped(int value, int last) {
  return value < 0 ? 0 : value > last ? last : value;
}
static int halved(int side) { return side > 1 ? side / 2 : 1; }

static size_t entry_count(int width, int height, int face_count) {
  return (size_t)(width + 2) * (size_t)(height + 1) * (size_t)face_count;
}

static void read_texels(const mjcl_texture* texture, image* level) {
  uint32_t linear[256];
  for (uint32_t value = 0; value < 256; value++) {
    const double x = value / 255.0;
    const double decoded = x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4);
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
  for (size_t i = given; level->texels + i < row_of(level, level->face_count, 0); i++) {
    level->texels[i] = level->texels[i - given];
  }
}

// Where a texel's centre falls between two texels of the level before.
typedef struct {
  int first, second;
  uint32_t share;  // of the second, in 256ths
} tap;

static inline tap find_tap(int index, int from_side, int to_side) {
  const int at = (int)(((int64_t)(2 * index + 1) * from_side * 128) / to_side) - 128;
  return (tap){at >> 8, clamped((at >> 8) + 1, from_side - 1), (uint32_t)at & 255};
}

// Spreads two channels of a texel, 32 bits apart, so that one product weighs both.
static inline uint64_t two_channels(uint32_t texel, int shift) {
  return (texel >> shift & 0xff) | (uint64_t)(texel >> (shift + 16) & 0xff) << 32;
}

// Halves the level in place, with one bilinear lookup a texel as OpenGL drivers do.
static void shrink(image* level) {
  const image from = *level;
  level->width = halved(from.width);
  level->height = halved(from.height);
  for (int face = 0; face < from.face_count; face++) {
    for (int y = 0; y < level->height; y++) {
      const tap down = find_tap(y, from.height, level->height);
      const uint32_t* upper = row_of(&from, face, down.first);
      const uint32_t* lower = row_of(&from, face, down.second);
      uint32_t* out = row_of(level, face, y);
      for (int x = 0; x < level->width; x++) {
        const tap right = find_tap(x, from.width, level->width);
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

// The directions across, down and out of each face of a cube.
static const int face_axes[6][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

static int along(const int axis[3], const int v[3]) {
  return axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2];
}

// The texel just over the edge of a cube's face, which belongs to a neighbour.
static uint32_t over_the_edge(const image* level, int face, int x, int y) {
  const int side = level->width;
  int point[3];  // in half texels from the cube's centre
  for (int axis = 0; axis < 3; axis++) {
    point[axis] = face_axes[face][0][axis] * (2 * x + 1 - side) +
                  face_axes[face][1][axis] * (2 * y + 1 - side) + face_axes[face][2][axis] * side;
  }
  int next = 0;
  while (along(face_axes[next][2], point) <= side) {
    next++;
  }
  const int column = clamped((along(face_axes[next][0], point) + side) / 2, side - 1);
  return row_of(level, next,
                clamped((along(face_axes[next][1], point) + side) / 2, side - 1))[column];
}

// x and y may be one step outside the face.
static inline uint32_t texel_at(const image* level, int face, int x, int y) {
  if (x >= 0 && x < level->width && y >= 0 && y < level->height) {
    return row_of(level, face, y)[x];
  }
  if (level->face_count > 1) {
    return over_the_edge(level, face, x, y);
  }
  return row_of(level, 0, (y + level->height) % level->height)[(x + level->width) % level->width];
}

static void write_entries(const image* level, uint32_t (*entries)[2]) {
  for (int face = 0; face < level->face_count; face++) {
    for (int y = 0; y <= level->height; y++) {
      for (int x = -1; x <= level->width; x++, entries++) {
        (*entries)[0] = texel_at(level, face, x, y - 1);
        (*entries)[1] = texel_at(level, face, x, y);
      }
    }
  }
}

// Returns the number of entries.
static size_t plan(image level, mjcl_texture_place* place) {
  *place = (mjcl_texture_place){.width = (uint32_t)level.width, .height = (uint32_t)level.height};
  size_t count = 0;
  for (;; level.width = halved(level.width), level.height = halved(level.height)) {
    place->level_at[place->level_count++] = (uint32_t)count;
    count += entry_count(level.width, level.height, level.face_count);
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

  image level = {NULL, (int)texture->width,
                 (int)(texture->is_cube ? texture->width : texture->height),
                 texture->is_cube ? 6 : 1};
  mjcl_texture_place place;
  const size_t count = plan(level, &place);
  uint32_t(*entries)[2] = calloc(count, sizeof *entries);
  level.texels = calloc((size_t)level.width * (size_t)level.height,
                        (size_t)level.face_count * sizeof(uint32_t));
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
  }
  free(entries);
  free(level.texels);
  return status;
}
