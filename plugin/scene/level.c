#include "scene/level.h"

// The directions across, down and out of each face of a cube.
static const int face_axes[6][3][3] = {
    {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}},
    {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}},
    {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};

static int along(const int axis[3], const int v[3]) {
  return axis[0] * v[0] + axis[1] * v[1] + axis[2] * v[2];
}

static int clamped(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

// A 2D texture repeats. Over the edge of a cube's face lies its neighbour.
size_t mjcl_border_index(mjcl_level level, int face, int x, int y) {
  const int side = level.width;
  if (level.face_count == 1) {
    return (size_t)((y + level.height) % level.height) * (size_t)side + (size_t)((x + side) % side);
  }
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
  const int row = clamped((along(face_axes[next][1], point) + side) / 2, side - 1);
  return (size_t)(next * side + row) * (size_t)side + (size_t)column;
}
