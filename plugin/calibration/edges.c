// Canny's detector without its hysteresis, with the peak of a parabola for the position.
#include "calibration/edges.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "status.h"

enum {
  RADIUS_PX = 2,    // of the 5 x 5 Sobel filter
  STEP_SLOPE = 48,  // its answer to a step of one level
};
#define LEAST_SIGNED_COSINE 0.5f
#define LEAST_UNSIGNED_COSINE 0.85f

typedef struct {
  int left, top, width, height;
  int16_t *across, *down;
  int32_t* strength;  // their squared length
} gradients;

// Keeps, for each pixel of one row, this plane's gradient if it is the strongest so far.
static void filter_row(const uint8_t* center, ptrdiff_t stride, int width, int16_t* restrict smooth,
                       int16_t* restrict slope, int16_t* restrict across, int16_t* restrict down,
                       int32_t* restrict strength) {
  for (int x = 0; x < width + 2 * RADIUS_PX; x++) {
    const uint8_t* p = center + x - RADIUS_PX;
    smooth[x] =
        (int16_t)(p[-2 * stride] + 4 * p[-stride] + 6 * p[0] + 4 * p[stride] + p[2 * stride]);
    slope[x] = (int16_t)(p[2 * stride] - p[-2 * stride] + 2 * (p[stride] - p[-stride]));
  }
  for (int x = 0; x < width; x++) {
    const int16_t *a = smooth + x, *b = slope + x;
    const int16_t by_x = (int16_t)(a[4] - a[0] + 2 * (a[3] - a[1]));
    const int16_t by_y = (int16_t)(b[0] + 4 * b[1] + 6 * b[2] + 4 * b[3] + b[4]);
    const int32_t squared = by_x * by_x + by_y * by_y, before = strength[x];
    const int16_t old_x = across[x], old_y = down[x];
    across[x] = (int16_t)(squared > before ? by_x : old_x);
    down[x] = (int16_t)(squared > before ? by_y : old_y);
    strength[x] = squared > before ? squared : before;
  }
}

static mjcl_status add_peaks(const gradients* g, int32_t least, mjcl_edges* edges,
                             mjcl_error* error) {
  for (int y = 1; y < g->height - 1; y++) {
    for (int x = 1; x < g->width - 1; x++) {
      const ptrdiff_t at = (ptrdiff_t)y * g->width + x;
      const int32_t* strength = g->strength + at;
      if (*strength < least) {
        continue;
      }
      const bool is_upright = abs(g->across[at]) >= abs(g->down[at]);
      const ptrdiff_t next = is_upright ? 1 : g->width;
      if (strength[-next] >= *strength || strength[next] > *strength) {
        continue;
      }
      const double before = sqrt(strength[-next]), peak = sqrt(*strength);
      const double after = sqrt(strength[next]);
      const double offset_px = 0.5 * (before - after) / (before - 2 * peak + after);
      mjcl_edge* edge = MJCL_LIST_ADD(&edges->all);
      if (!edge) {
        return MJCL_NO_MEMORY("the edges of a picture");
      }
      *edge = (mjcl_edge){.x = (float)(g->left + x + (is_upright ? offset_px : 0)),
                          .y = (float)(g->top + y + (is_upright ? 0 : offset_px)),
                          .normal = {(float)(g->across[at] / peak), (float)(g->down[at] / peak)}};
    }
  }
  return MJCL_OK;
}

static int clamp(int value, int least, int most) {
  return value < least ? least : value > most ? most : value;
}

mjcl_status mjcl_edges_find(const mjcl_planes* planes, int contrast, mjcl_edge_scratch* scratch,
                            mjcl_edges* edges, mjcl_error* error) {
  const int width = planes->width_px, height = planes->height_px, margin = RADIUS_PX + 2;
  gradients g = {.left = clamp(planes->left - margin, RADIUS_PX, width),
                 .top = clamp(planes->top - margin, RADIUS_PX, height)};
  g.width = clamp(planes->right + margin, 0, width - RADIUS_PX) - g.left;
  g.height = clamp(planes->bottom + margin, 0, height - RADIUS_PX) - g.top;
  edges->all.count = 0;
  if (g.width < 3 || g.height < 3) {
    return MJCL_OK;
  }

  const size_t count = (size_t)g.width * (size_t)g.height;
  scratch->strengths.count = 0;  // so that all are zeroed
  if (!MJCL_LIST_RESIZE(&scratch->slopes, 2 * (count + (size_t)width)) ||
      !MJCL_LIST_RESIZE(&scratch->strengths, count)) {
    return MJCL_NO_MEMORY("the gradients of a picture");
  }
  g.across = scratch->slopes.items;
  g.down = g.across + count;
  g.strength = scratch->strengths.items;
  int16_t* rows = g.down + count;
  for (ptrdiff_t y = 0; y < g.height; y++) {
    for (ptrdiff_t plane = 0; plane < planes->count; plane++) {
      filter_row(planes->levels + (plane * height + g.top + y) * width + g.left, width, g.width,
                 rows, rows + width, g.across + y * g.width, g.down + y * g.width,
                 g.strength + y * g.width);
    }
  }
  return add_peaks(&g, contrast * STEP_SLOPE * contrast * STEP_SLOPE, edges, error);
}

static int row_of(float y, int height_px) {
  return y < 0 ? 0 : y < (float)(height_px - 1) ? (int)(y + 0.5f) : height_px - 1;
}

mjcl_status mjcl_edges_sort(mjcl_edges* edges, int height_px, mjcl_edge_scratch* scratch,
                            mjcl_error* error) {
  const size_t count = edges->all.count;
  edges->row_ends.count = 0;
  if (!MJCL_LIST_RESIZE(&edges->row_ends, (size_t)height_px) ||
      !MJCL_LIST_RESIZE(&scratch->unsorted, count)) {
    return MJCL_NO_MEMORY("the edges of a picture");
  }
  mjcl_edge* sorted = edges->all.items;
  uint32_t* ends = edges->row_ends.items;
  for (size_t i = 0; i < count; i++) {
    scratch->unsorted.items[i] = sorted[i];
    ends[row_of(sorted[i].y, height_px)]++;
  }
  for (uint32_t row = 0, start = 0; row < (uint32_t)height_px; row++) {
    start += ends[row];
    ends[row] = start - ends[row];
  }
  for (size_t i = 0; i < count; i++) {
    sorted[ends[row_of(scratch->unsorted.items[i].y, height_px)]++] = scratch->unsorted.items[i];
  }
  // By insertion, since they come nearly in order.
  for (uint32_t row = 0, start = 0; row < (uint32_t)height_px; start = ends[row++]) {
    for (uint32_t i = start + 1; i < ends[row]; i++) {
      const mjcl_edge edge = sorted[i];
      uint32_t place = i;
      for (; place > start && sorted[place - 1].x > edge.x; place--) {
        sorted[place] = sorted[place - 1];
      }
      sorted[place] = edge;
    }
  }
  return MJCL_OK;
}

typedef struct {
  const mjcl_edge* query;
  bool is_signed;
  const mjcl_edge* nearest;
  float reach_px;  // shrinks to the distance of the nearest
} search;

static void search_row(const mjcl_edges* edges, int row, search* s) {
  const mjcl_edge* all = edges->all.items;
  const uint32_t end = edges->row_ends.items[row];
  uint32_t first = row > 0 ? edges->row_ends.items[row - 1] : 0;
  for (uint32_t last = end; last - first > 8;) {
    const uint32_t middle = first + (last - first) / 2;
    *(all[middle].x < s->query->x - s->reach_px ? &first : &last) = middle;
  }
  for (uint32_t i = first; i < end && all[i].x < s->query->x + s->reach_px; i++) {
    const float dx = all[i].x - s->query->x, dy = all[i].y - s->query->y;
    const float cosine =
        all[i].normal[0] * s->query->normal[0] + all[i].normal[1] * s->query->normal[1];
    if (dx * dx + dy * dy < s->reach_px * s->reach_px &&
        (s->is_signed ? cosine > LEAST_SIGNED_COSINE : fabsf(cosine) > LEAST_UNSIGNED_COSINE)) {
      s->nearest = &all[i];
      s->reach_px = sqrtf(dx * dx + dy * dy);
    }
  }
}

const mjcl_edge* mjcl_edges_nearest(const mjcl_edges* edges, const mjcl_edge* query, float reach_px,
                                    bool is_signed) {
  const int height_px = (int)edges->row_ends.count;
  if (edges->all.count == 0) {
    return NULL;
  }
  search s = {query, is_signed, NULL, reach_px};
  const int row = row_of(query->y, height_px);
  search_row(edges, row, &s);
  for (int away = 1; (float)(away - 1) < s.reach_px && away < height_px; away++) {
    if (row - away >= 0) {
      search_row(edges, row - away, &s);
    }
    if (row + away < height_px) {
      search_row(edges, row + away, &s);
    }
  }
  return s.nearest;
}

void mjcl_edges_free(mjcl_edges* edges) {
  free(edges->all.items);
  free(edges->row_ends.items);
}

void mjcl_edge_scratch_free(mjcl_edge_scratch* scratch) {
  free(scratch->slopes.items);
  free(scratch->strengths.items);
  free(scratch->unsorted.items);
}
