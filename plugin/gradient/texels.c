// The reverse of packing a texture: from the sums of each level, borders included, to the bytes
// that were given.
#include <stdlib.h>

#include "gradient/request.h"
#include "scene/level.h"
#include "status.h"

static mjcl_level level_of(const mjcl_texture_asset* asset, uint32_t index) {
  mjcl_level level = {(int)asset->place.width, (int)asset->place.height, asset->is_cube ? 6 : 1};
  for (uint32_t i = 0; i < index; i++) {
    level = mjcl_next_level(level);
  }
  return level;
}

// Where a level starts among the sums, in texels.
static size_t level_start(const mjcl_texture_asset* asset, uint32_t index) {
  size_t start = 0;
  for (uint32_t i = 0; i < index; i++) {
    const mjcl_level level = level_of(asset, i);
    start += mjcl_level_entry_count(level) + SPARE_ROWS * (size_t)(level.width + 2);
  }
  return start;
}

size_t mjcl_texture_sum_count(const mjcl_texture_asset* asset) {
  return TEXEL_SUMS * level_start(asset, asset->place.level_count);
}

mjcl_status mjcl_texture_slopes(mjcl_renderer* renderer, uint32_t id, float** slopes_out,
                                mjcl_error* error) {
  const mjcl_texture_asset* asset = &renderer->assets.textures.items[id];
  if (!asset->is_srgb) {
    return MJCL_OK;
  }
  const mjcl_level level = level_of(asset, 0);
  const size_t size_bytes = mjcl_level_entry_count(level) * sizeof(uint32_t[2]);
  uint32_t(*entries)[2] = malloc(size_bytes);
  float* slope = *slopes_out = malloc(mjcl_level_texel_count(level) * sizeof(float[3]));
  const mjcl_status status =
      !entries || !slope
          ? MJCL_NO_MEMORY("a texture")
          : mjcl_device_check(
                clEnqueueReadBuffer(renderer->device.queue,
                                    renderer->assets.texture_pool.buffer.memory, CL_TRUE,
                                    asset->slot.at_bytes, size_bytes, entries, 0, NULL, NULL),
                "clEnqueueReadBuffer", error);
  float slope_at[256];
  for (int decoded = 0; decoded < 256; decoded++) {
    slope_at[decoded] = (float)fmax(1 / 12.92, 2.4 / 1.055 * pow(decoded / 255.0, 1.4 / 2.4));
  }
  for (int row = 0; status == MJCL_OK && row < level.face_count * level.height; row++) {
    const size_t first = (size_t)(row + row / level.height) * (size_t)(level.width + 2) + 1;
    for (size_t x = 0; x < (size_t)level.width; x++) {
      for (int channel = 0; channel < 3; channel++) {
        *slope++ = slope_at[entries[first + x][1] >> 8 * channel & 0xff];
      }
    }
  }
  free(entries);
  return status;
}

typedef float texel[TEXEL_SUMS];

static void add_sums(mjcl_sums sums, size_t at, mjcl_level level, texel* texels) {
  for (int face = 0; face < level.face_count; face++) {
    for (int y = -1; y <= level.height; y++) {
      for (int x = -1; x <= level.width; x++) {
        float* target = texels[mjcl_texel_index(level, face, x, y)];
        for (int channel = 0; channel < TEXEL_SUMS; channel++) {
          target[channel] += (float)mjcl_sum(sums, at++);
        }
      }
    }
  }
}

// The reverse of halving `level`.
static void add_coarser(texel* coarse, mjcl_level level, texel* texels) {
  const mjcl_level next = mjcl_next_level(level);
  for (int row = 0; row < next.face_count * next.height; row++) {
    const mjcl_tap down = mjcl_find_tap(row % next.height, level.height, next.height);
    for (int x = 0; x < next.width; x++, coarse++) {
      const mjcl_tap right = mjcl_find_tap(x, level.width, next.width);
      for (int k = 0; k < 4; k++) {
        const uint32_t share =
            (k & 1 ? right.share : 256 - right.share) * (k & 2 ? down.share : 256 - down.share);
        float* target =
            texels[mjcl_texel_index(level, row / next.height, k & 1 ? right.second : right.first,
                                    k & 2 ? down.second : down.first)];
        for (int channel = 0; channel < TEXEL_SUMS; channel++) {
          target[channel] += (float)share * 0x1p-16f * (*coarse)[channel];
        }
      }
    }
  }
}

mjcl_status mjcl_fold_texels(mjcl_sums sums, size_t first_sum, const mjcl_texture_asset* asset,
                             const float* slopes, float* values, mjcl_error* error) {
  texel* texels = NULL;
  for (uint32_t index = asset->place.level_count; index-- > 0;) {
    const mjcl_level level = level_of(asset, index);
    texel* coarse = texels;
    texels = calloc(mjcl_level_texel_count(level), sizeof *texels);
    if (texels && coarse) {
      add_coarser(coarse, level, texels);
    }
    free(coarse);
    if (!texels) {
      return MJCL_NO_MEMORY("the gradient of a texture");
    }
    add_sums(sums, first_sum + TEXEL_SUMS * level_start(asset, index), level, texels);
  }
  // One square may stand for all faces of a cube, and one channel for all colours.
  const size_t given = (size_t)asset->place.width * asset->given_height;
  for (size_t i = 0; texels && i < mjcl_level_texel_count(level_of(asset, 0)); i++) {
    for (size_t channel = 0; channel < (asset->channels == 4 ? 4 : 3); channel++) {
      const float slope = slopes && channel < 3 ? slopes[3 * i + channel] : 1;
      values[i % given * asset->channels + channel % asset->channels] +=
          texels[i][channel] * slope / 255;
    }
  }
  free(texels);
  return MJCL_OK;
}
