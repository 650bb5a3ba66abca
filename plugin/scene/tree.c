// Top-down, by the binned surface area heuristic: Wald, "On fast Construction of SAH-based Bounding
// Volume Hierarchies" (2007).
#include "scene/tree.h"

#include <math.h>
#include <stdlib.h>

enum {
  BIN_COUNT = 16,
  MAX_LEAF_TRIANGLES = 8,
  // Below this level ranges are halved, so that no mesh can be deeper than the kernel's stack.
  HEURISTIC_LEVELS = MJCL_TREE_MAX_DEPTH - 14,
};

typedef struct {
  float low[3], high[3];
} box;

typedef struct {
  box bounds;
  uint32_t face;
} item;

typedef struct {
  uint32_t first, count;
  box bounds;
} range;

static const box empty_box = {{MJCL_HUGE, MJCL_HUGE, MJCL_HUGE},
                              {-MJCL_HUGE, -MJCL_HUGE, -MJCL_HUGE}};

static inline void extend(box* b, const float* low, const float* high) {
  for (int axis = 0; axis < 3; axis++) {
    b->low[axis] = low[axis] < b->low[axis] ? low[axis] : b->low[axis];
    b->high[axis] = high[axis] > b->high[axis] ? high[axis] : b->high[axis];
  }
}

static inline float half_area(const box* b) {
  const float x = b->high[0] - b->low[0], y = b->high[1] - b->low[1], z = b->high[2] - b->low[2];
  return x * y + y * z + z * x;
}

static inline float middle(const box* b, int axis) { return 0.5f * (b->low[axis] + b->high[axis]); }

static range make_range(const item* items, uint32_t first, uint32_t count) {
  range r = {first, count, empty_box};
  for (uint32_t i = first; i < first + count; i++) {
    extend(&r.bounds, items[i].bounds.low, items[i].bounds.high);
  }
  return r;
}

// Sorts items into bins by their middle along an axis.
typedef struct {
  int axis;
  float start;
  float per_metre;
} binning;

static inline int bin_of(binning by, const item* it) {
  const int bin = (int)((middle(&it->bounds, by.axis) - by.start) * by.per_metre);
  return bin < BIN_COUNT ? bin : BIN_COUNT - 1;
}

// The cost of the best cut along one axis; the bins from *cut_out on go to the second part.
static float best_cut(const item* items, uint32_t count, binning by, int* cut_out) {
  box bounds[BIN_COUNT];
  uint32_t counts[BIN_COUNT] = {0};
  for (int bin = 0; bin < BIN_COUNT; bin++) {
    bounds[bin] = empty_box;
  }
  for (uint32_t i = 0; i < count; i++) {
    const int bin = bin_of(by, &items[i]);
    extend(&bounds[bin], items[i].bounds.low, items[i].bounds.high);
    counts[bin]++;
  }

  float area_from[BIN_COUNT];
  box sweep = empty_box;
  for (int bin = BIN_COUNT - 1; bin > 0; bin--) {
    extend(&sweep, bounds[bin].low, bounds[bin].high);
    area_from[bin] = half_area(&sweep);
  }
  float best = INFINITY;
  uint32_t before = 0;
  sweep = empty_box;
  for (int cut = 1; cut < BIN_COUNT; cut++) {
    extend(&sweep, bounds[cut - 1].low, bounds[cut - 1].high);
    before += counts[cut - 1];
    const float cost = half_area(&sweep) * (float)before + area_from[cut] * (float)(count - before);
    if (before > 0 && before < count && cost < best) {
      best = cost;
      *cut_out = cut;
    }
  }
  return best;
}

// Reorders the items into two parts and returns the size of the first.
static uint32_t partition(item* items, uint32_t count) {
  box middles = empty_box;
  for (uint32_t i = 0; i < count; i++) {
    const box* b = &items[i].bounds;
    const float point[3] = {middle(b, 0), middle(b, 1), middle(b, 2)};
    extend(&middles, point, point);
  }
  float best = INFINITY;
  binning chosen = {0};
  int chosen_cut = 0;
  for (int axis = 0; axis < 3; axis++) {
    const float length = middles.high[axis] - middles.low[axis];
    if (length > 1e-20f) {
      const binning by = {axis, middles.low[axis], (float)BIN_COUNT / length};
      int cut = 0;
      const float cost = best_cut(items, count, by, &cut);
      if (cost < best) {
        best = cost;
        chosen = by;
        chosen_cut = cut;
      }
    }
  }
  if (chosen_cut == 0) {
    return count / 2;  // they all lie in one place
  }
  uint32_t front = 0;
  for (uint32_t i = 0; i < count; i++) {
    if (bin_of(chosen, &items[i]) < chosen_cut) {
      const item moved = items[i];
      items[i] = items[front];
      items[front++] = moved;
    }
  }
  return front;
}

// Splits a range into the children of a node, always the costliest part next. Returns how many.
static int split(item* items, range whole, bool by_heuristic, range parts[MJCL_NODE_WIDTH]) {
  int count = 1;
  parts[0] = whole;
  for (; count < MJCL_NODE_WIDTH; count++) {
    range* worst = NULL;
    float worst_cost = -1.0f;
    for (range* part = parts; part < parts + count; part++) {
      const float cost = (float)part->count * (by_heuristic ? half_area(&part->bounds) : 1.0f);
      if (part->count > 2 && cost > worst_cost) {
        worst = part;
        worst_cost = cost;
      }
    }
    if (!worst) {
      break;
    }
    const uint32_t front =
        by_heuristic ? partition(items + worst->first, worst->count) : worst->count / 2;
    parts[count] = make_range(items, worst->first + front, worst->count - front);
    *worst = make_range(items, worst->first, front);
  }
  return count;
}

static void order_slots(mjcl_node* node) {
  for (uint32_t octant = 0; octant < 8; octant++) {
    float distance[MJCL_NODE_WIDTH] = {0};
    for (int slot = 0; slot < MJCL_NODE_WIDTH; slot++) {
      for (int axis = 0; axis < 3; axis++) {
        const float twice_middle = node->box[slot][axis] + node->box[slot][3 + axis];
        distance[slot] += octant >> axis & 1 ? -twice_middle : twice_middle;
      }
    }
    for (uint32_t slot = 0; slot < MJCL_NODE_WIDTH; slot++) {
      uint32_t rank = 0;
      for (uint32_t other = 0; other < MJCL_NODE_WIDTH; other++) {
        rank +=
            distance[other] > distance[slot] || (distance[other] == distance[slot] && other < slot);
      }
      node->order[octant / 4] |= slot << (8 * (octant % 4) + 2 * rank);
    }
  }
}

typedef MJCL_LIST(range) range_list;

// Makes the node for ranges[id], and queues its children's ranges, whose index is their node's.
static bool add_node(mjcl_tree* tree, item* items, range_list* ranges, size_t id, float margin) {
  mjcl_node* node = MJCL_LIST_ADD(&tree->nodes);
  if (!node) {
    return false;
  }
  range parts[MJCL_NODE_WIDTH];
  const int count = split(items, ranges->items[id], tree->level_count < HEURISTIC_LEVELS, parts);
  for (int slot = 0; slot < MJCL_NODE_WIDTH; slot++) {
    const range part = slot < count ? parts[slot] : (range){0, 0, empty_box};
    for (int axis = 0; axis < 3; axis++) {
      node->box[slot][axis] = part.bounds.low[axis] - margin;
      node->box[slot][3 + axis] = part.bounds.high[axis] + margin;
    }
    if (part.count <= MAX_LEAF_TRIANGLES) {
      node->child[slot] = MJCL_LEAF | part.first << MJCL_LEAF_COUNT_BITS | part.count;
      continue;
    }
    node->child[slot] = (uint32_t)ranges->count;
    range* queued = MJCL_LIST_ADD(ranges);
    if (!queued) {
      return false;
    }
    *queued = part;
  }
  order_slots(node);
  return true;
}

static bool add_nodes(mjcl_tree* tree, item* items, range_list* ranges) {
  const box* all = &ranges->items[0].bounds;
  // Covers the rounding of the kernel's slab test, which grows with the coordinates.
  float margin = 0.0f;
  for (int axis = 0; axis < 3; axis++) {
    margin = fmaxf(margin, 2e-6f * fmaxf(fabsf(all->low[axis]), fabsf(all->high[axis])));
  }
  for (int axis = 0; axis < 3; axis++) {
    tree->center[axis] = middle(all, axis);
    tree->half_size[axis] = 0.5f * (all->high[axis] - all->low[axis]) + 8.0f * margin;
  }

  for (size_t id = 0; id < ranges->count; tree->level_count++) {
    const size_t level_end = ranges->count;
    for (; id < level_end; id++) {
      if (!add_node(tree, items, ranges, id, margin)) {
        return false;
      }
    }
    tree->level_end[tree->level_count] = (uint32_t)level_end;
  }
  return true;
}

bool mjcl_tree_build(mjcl_tree* tree, const mjcl_mesh* mesh) {
  *tree = (mjcl_tree){.faces = calloc(mesh->face_count, sizeof *tree->faces)};
  item* items = calloc(mesh->face_count, sizeof *items);
  range_list ranges = {0};
  bool is_built = tree->faces && items && MJCL_LIST_RESIZE(&ranges, 1);
  if (is_built) {
    for (uint32_t face = 0; face < mesh->face_count; face++) {
      items[face] = (item){empty_box, face};
      for (size_t k = 0; k < 3; k++) {
        const float* vertex = mesh->vertices + 3 * (size_t)mesh->faces[3 * (size_t)face + k];
        extend(&items[face].bounds, vertex, vertex);
      }
    }
    ranges.items[0] = make_range(items, 0, mesh->face_count);
    is_built = add_nodes(tree, items, &ranges);
    for (uint32_t i = 0; i < mesh->face_count; i++) {
      tree->faces[i] = items[i].face;
    }
  }
  free(items);
  free(ranges.items);
  return is_built;
}

void mjcl_tree_free(mjcl_tree* tree) {
  free(tree->nodes.items);
  free(tree->faces);
}
