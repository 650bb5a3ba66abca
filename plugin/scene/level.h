// The shape of one level of a texture: where its texels are, and which make the next level's.
#ifndef MJCL_SCENE_LEVEL_H_
#define MJCL_SCENE_LEVEL_H_

#include <stddef.h>
#include <stdint.h>

typedef struct mjcl_level {
  int width, height;  // of one face
  int face_count;
} mjcl_level;

static inline mjcl_level mjcl_next_level(mjcl_level level) {
  return (mjcl_level){level.width > 1 ? level.width / 2 : 1,
                      level.height > 1 ? level.height / 2 : 1, level.face_count};
}

static inline size_t mjcl_level_texel_count(mjcl_level level) {
  return (size_t)level.width * (size_t)level.height * (size_t)level.face_count;
}

// In the pool (mjcl_texture_place).
static inline size_t mjcl_level_entry_count(mjcl_level level) {
  return mjcl_level_texel_count((mjcl_level){level.width + 2, level.height + 1, level.face_count});
}

// Where a texel's centre falls between two texels of the level before.
typedef struct mjcl_tap {
  int first, second;
  uint32_t share;  // of the second, in 256ths
} mjcl_tap;

static inline mjcl_tap mjcl_find_tap(int index, int from_side, int to_side) {
  const int at = (int)(((int64_t)(2 * index + 1) * from_side * 128) / to_side) - 128;
  const int first = at >> 8;
  return (mjcl_tap){first, first + 1 < from_side ? first + 1 : first, (uint32_t)at & 255};
}

// The index of a texel that is one step outside its face.
size_t mjcl_border_index(mjcl_level level, int face, int x, int y);

// x and y may be one step outside the face.
static inline size_t mjcl_texel_index(mjcl_level level, int face, int x, int y) {
  return x >= 0 && x < level.width && y >= 0 && y < level.height
             ? (size_t)(face * level.height + y) * (size_t)level.width + (size_t)x
             : mjcl_border_index(level, face, x, y);
}

#endif  // MJCL_SCENE_LEVEL_H_
