// The edges of the given pictures, at one size.
#include <stdlib.h>

#include "calibration/solver.h"
#include "status.h"

enum {
  COLOR_CONTRAST = 10,
  COARSE_COLOR_CONTRAST = 18,  // a faint edge would catch a mark on its way to the right one
  MOST_COARSE_VIEWS = 12,
  COMPARED_VIEWS = 4,
  LEAST_MOVING_EDGES = 20,  // in a view, on average
};

// The mean of each block of pixels, a plane for each channel.
static void shrink(const uint8_t* picture, size_t picture_width, size_t channels,
                   const mjcl_level* level, uint8_t* planes) {
  const size_t factor = (size_t)level->factor;
  for (size_t channel = 0; channel < channels; channel++) {
    for (size_t y = 0; y < (size_t)level->height_px; y++) {
      for (size_t x = 0; x < (size_t)level->width_px; x++) {
        const uint8_t* block = picture + factor * (y * picture_width + x) * channels + channel;
        uint32_t sum = 0;
        for (size_t row = 0; row < factor; row++) {
          for (size_t column = 0; column < factor; column++) {
            const uint8_t value = block[(row * picture_width + column) * channels];
            sum += channels == 1 && value ? UINT8_MAX : value;
          }
        }
        *planes++ = (uint8_t)(sum / (uint32_t)(factor * factor));
      }
    }
  }
}

static mjcl_status find_edges(mjcl_solver* solver, const mjcl_level* level, size_t view,
                              mjcl_cue cue, mjcl_edges* edges, mjcl_error* error) {
  const size_t width = solver->camera.width_px, first = view * width * solver->camera.height_px;
  const size_t count = (size_t)level->width_px * (size_t)level->height_px;
  if (!MJCL_LIST_RESIZE(&solver->planes, 3 * count) || !MJCL_LIST_RESIZE(&solver->depth, count)) {
    return MJCL_NO_MEMORY("a picture");
  }
  if (cue == MJCL_CUE_STEP) {
    const size_t factor = (size_t)level->factor;
    float* out = solver->depth.items;
    for (size_t y = 0; y < (size_t)level->height_px; y++) {
      const float* row = solver->desc.depth + first + (y * factor + factor / 2) * width;
      for (size_t x = 0; x < (size_t)level->width_px; x++) {
        const float depth_m = row[x * factor + factor / 2];
        *out++ = mjcl_is_reading(depth_m) ? depth_m : INFINITY;
      }
    }
    return mjcl_edges_find_steps(solver->depth.items, level->width_px, level->height_px, edges,
                                 error);
  }
  const bool is_mask = cue == MJCL_CUE_MASK;
  const mjcl_planes planes = {solver->planes.items,     is_mask ? 1 : 3,
                              level->width_px,          level->height_px,
                              .right = level->width_px, .bottom = level->height_px};
  shrink(is_mask ? solver->desc.masks + first : solver->desc.rgb + 3 * first, width,
         (size_t)planes.count, level, solver->planes.items);
  const int contrast = level->is_coarse ? COARSE_COLOR_CONTRAST : COLOR_CONTRAST;
  return mjcl_edges_find(&planes, is_mask ? MJCL_MASK_CONTRAST : contrast, &solver->edge_scratch,
                         edges, error);
}

static bool moves(const mjcl_level* level, size_t view, mjcl_cue cue, const mjcl_edge* edge) {
  const size_t others = level->view_count > COMPARED_VIEWS ? COMPARED_VIEWS : level->view_count - 1;
  size_t found = 0;
  for (size_t i = 1; i <= others; i++) {
    const size_t other = (view + i * level->view_count / (others + 1)) % level->view_count;
    found +=
        !!mjcl_edges_nearest(&level->edges.items[other * MJCL_CUE_COUNT + cue], edge, 0.6f, true);
  }
  return 2 * found < others;
}

// Before a camera that stands still, what moves is the robot. The rest of the room would only
// mislead the search.
static mjcl_status keep_moving_edges(mjcl_solver* solver, mjcl_level* level, mjcl_cue cue,
                                     mjcl_error* error) {
  size_t moving = 0;
  for (size_t view = 0; view < level->view_count; view++) {
    const mjcl_edges* edges = &level->edges.items[view * MJCL_CUE_COUNT + cue];
    for (size_t i = 0; i < edges->all.count; i++) {
      moving += edges->all.items[i].source = moves(level, view, cue, &edges->all.items[i]);
    }
  }
  level->is_mutual[cue] = moving >= LEAST_MOVING_EDGES * level->view_count;
  for (size_t view = 0; view < level->view_count && level->is_mutual[cue]; view++) {
    mjcl_edges* edges = &level->edges.items[view * MJCL_CUE_COUNT + cue];
    size_t kept = 0;
    for (size_t i = 0; i < edges->all.count; i++) {
      edges->all.items[kept] = edges->all.items[i];
      kept += edges->all.items[i].source;
    }
    edges->all.count = kept;
    MJCL_TRY(mjcl_edges_sort(edges, level->height_px, &solver->edge_scratch, error));
  }
  return MJCL_OK;
}

mjcl_status mjcl_level_make(mjcl_solver* solver, int factor, bool is_coarse, mjcl_level* level,
                            mjcl_error* error) {
  const size_t views = solver->views->env_count;
  *level =
      (mjcl_level){.factor = factor,
                   .width_px = (int)solver->camera.width_px / factor,
                   .height_px = (int)solver->camera.height_px / factor,
                   .view_count = is_coarse && views > MOST_COARSE_VIEWS ? MOST_COARSE_VIEWS : views,
                   .is_coarse = is_coarse,
                   .is_mutual[MJCL_CUE_MASK] = true};
  if (!MJCL_LIST_RESIZE(&level->edges, level->view_count * MJCL_CUE_COUNT)) {
    return MJCL_NO_MEMORY("the edges of the pictures");
  }
  for (mjcl_cue cue = 0; cue < MJCL_CUE_SURFACE; cue++) {
    for (size_t i = 0; i < level->view_count && solver->uses[cue]; i++) {
      mjcl_edges* edges = &level->edges.items[i * MJCL_CUE_COUNT + cue];
      MJCL_TRY(find_edges(solver, level, mjcl_level_view(solver, level, i), cue, edges, error));
      MJCL_TRY(mjcl_edges_sort(edges, level->height_px, &solver->edge_scratch, error));
    }
    if (cue != MJCL_CUE_MASK && is_coarse && solver->is_still) {
      MJCL_TRY(keep_moving_edges(solver, level, cue, error));
    }
  }
  return MJCL_OK;
}

void mjcl_level_free(mjcl_level* level) {
  for (size_t i = 0; i < level->edges.count; i++) {
    mjcl_edges_free(&level->edges.items[i]);
  }
  free(level->edges.items);
  *level = (mjcl_level){0};
}

size_t mjcl_level_edge_count(const mjcl_level* level, mjcl_cue cue) {
  size_t count = 0;
  for (size_t view = 0; view < level->view_count; view++) {
    count += level->edges.items[view * MJCL_CUE_COUNT + cue].all.count;
  }
  return count;
}
