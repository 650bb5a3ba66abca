// Draws guesses, and takes from their pictures the points of the scene that are to be compared.
#include <stdlib.h>
#include <string.h>

#include "calibration/solver.h"
#include "status.h"

enum {
  MOST_PIXELS_AT_ONCE = 1 << 21,
  // Above that for given pictures, so that what counts here is found there under other light too.
  COLOR_CONTRAST = 28,
  SURFACE_MARKS = 1500,  // in a view
  COARSE_SURFACE_MARKS = 150,
};

typedef struct {
  const mjcl_level* level;
  mjcl_optics optics;  // for its size
  const float *depth_m, *coverage;
  const uint8_t* rgb;
  float far_m;
  bool compares_all;
  mjcl_planes compared;  // the box round what is compared
  size_t foreground_px;
} picture;

static bool is_compared(const picture* p, ptrdiff_t at) {
  return p->depth_m[at] < p->far_m && (p->compares_all || p->coverage[at] > 0);
}

// The first plane is the coverage. The three after it are the colours.
static void fill_planes(picture* p, uint8_t* restrict planes) {
  const int width = p->level->width_px, height = p->level->height_px;
  mjcl_planes* box = &p->compared;
  *box = (mjcl_planes){planes, 1, width, height, .left = width, .top = height};
  for (int y = 0; y < height; y++) {
    const float* restrict shares = p->coverage + (ptrdiff_t)y * width;
    uint8_t* restrict row = planes + (ptrdiff_t)y * width;
    int count = 0;
    for (int x = 0; x < width; x++) {
      row[x] = shares[x] > 0 ? UINT8_MAX : 0;
      count += shares[x] > 0;
    }
    for (int x = 0; count > 0 && x < width; x++) {
      box->left = row[x] && x < box->left ? x : box->left;
      box->right = row[x] && x >= box->right ? x + 1 : box->right;
    }
    box->top = count > 0 && y < box->top ? y : box->top;
    box->bottom = count > 0 ? y + 1 : box->bottom;
    p->foreground_px += (size_t)count;
  }
  if (p->compares_all) {
    *box = (mjcl_planes){planes, 1, width, height, .right = width, .bottom = height};
  }
  const size_t count = (size_t)width * (size_t)height;
  for (size_t channel = 0; p->rgb && channel < 3; channel++) {
    for (size_t i = 0; i < count; i++) {
      planes[(channel + 1) * count + i] = p->rgb[3 * i + channel];
    }
  }
}

// `mark` has all but its point.
static mjcl_status add_mark(const picture* p, double x, double y, double depth_m, mjcl_mark mark,
                            mjcl_guess* guess, mjcl_error* error) {
  mjcl_vec ray;
  if (!(depth_m > 0) || !mjcl_optics_unproject(&p->optics, (const double[]){x, y}, &ray)) {
    return MJCL_OK;
  }
  mark.point = mjcl_pose_point(p->optics.body_from_eye, mjcl_times(ray, depth_m));
  mjcl_mark* added = MJCL_LIST_ADD(&guess->marks);
  if (!added) {
    return MJCL_NO_MEMORY("the marks");
  }
  *added = mark;
  return MJCL_OK;
}

// An edge belongs to the nearer of the surfaces that meet at it.
static mjcl_status mark_edges(const picture* p, mjcl_cue cue, const mjcl_edges* edges,
                              mjcl_guess* guess, mjcl_error* error) {
  const ptrdiff_t width = p->level->width_px;
  for (size_t i = 0; i < edges->all.count; i++) {
    const mjcl_edge* edge = &edges->all.items[i];
    const ptrdiff_t center = (ptrdiff_t)(edge->y + 0.5f) * width + (ptrdiff_t)(edge->x + 0.5f);
    ptrdiff_t nearest = center;
    for (ptrdiff_t k = 0; k < 9; k++) {
      const ptrdiff_t at = center + (k / 3 - 1) * width + k % 3 - 1;
      nearest = p->depth_m[at] < p->depth_m[nearest] ? at : nearest;
    }
    if (cue == MJCL_CUE_MASK ? p->depth_m[nearest] < p->far_m : is_compared(p, nearest)) {
      mjcl_mark mark;
      const mjcl_vec normal_eye = {edge->normal[0], edge->normal[1], 0};
      mjcl_store(mjcl_rotate(p->optics.body_from_eye.quat, normal_eye), mark.normal);
      MJCL_TRY(add_mark(p, edge->x, edge->y, p->depth_m[nearest], mark, guess, error));
    }
  }
  return MJCL_OK;
}

// On a grid, where the surface is smooth and is not seen from the side.
static mjcl_status mark_surface(const picture* p, mjcl_guess* guess, mjcl_error* error) {
  const int width = p->level->width_px, height = p->level->height_px;
  const double area_px = p->compares_all ? (double)width * height : (double)p->foreground_px;
  const int gap =
      1 + (int)sqrt(area_px / (p->level->is_coarse ? COARSE_SURFACE_MARKS : SURFACE_MARKS));
  for (int y = 1 + gap / 2; y < height - 1; y += gap) {
    for (int x = 1 + gap / 2; x < width - 1; x += gap) {
      const ptrdiff_t at = (ptrdiff_t)y * width + x;
      const float* z = p->depth_m + at;
      const double pixel_m = *z / p->optics.focal_px[0];
      const mjcl_mark mark = {.depth_slope_m = {(z[1] - z[-1]) / 2, (z[width] - z[-width]) / 2}};
      if (is_compared(p, at) &&
          fabsf(z[1] + z[-1] - 2 * *z) + fabsf(z[width] + z[-width] - 2 * *z) < 2 * pixel_m &&
          hypotf(mark.depth_slope_m[0], mark.depth_slope_m[1]) < 4 * pixel_m) {
        MJCL_TRY(add_mark(p, x, y, *z, mark, guess, error));
      }
    }
  }
  return MJCL_OK;
}

static mjcl_status mark_cue(mjcl_solver* solver, picture* p, mjcl_cue cue, mjcl_guess* guess,
                            mjcl_error* error) {
  if (cue == MJCL_CUE_SURFACE) {
    return mark_surface(p, guess, error);
  }
  if (cue == MJCL_CUE_STEP) {
    MJCL_TRY(mjcl_edges_find_steps(p->depth_m, p->level->width_px, p->level->height_px,
                                   &solver->edges, error));
  } else {
    // With the coverage among the colours, an outline counts whatever the model has behind it.
    p->compared.count = cue == MJCL_CUE_MASK ? 1 : 4;
    MJCL_TRY(mjcl_edges_find(&p->compared,
                             cue == MJCL_CUE_MASK ? MJCL_MASK_CONTRAST : COLOR_CONTRAST,
                             &solver->edge_scratch, &solver->edges, error));
  }
  return mark_edges(p, cue, &solver->edges, guess, error);
}

// Picture number n is view n % view_count of guess n / view_count.
static mjcl_status draw(mjcl_solver* solver, const mjcl_level* level, const mjcl_guess* guesses,
                        size_t first, size_t count, mjcl_error* error) {
  const mjcl_batch* views = solver->views;
  const size_t bodies = solver->scene.body_count, extras = views->extra_geom_count;
  const size_t pixels = count * (size_t)level->width_px * (size_t)level->height_px;
  if (!MJCL_LIST_RESIZE(&solver->poses, count * (7 * bodies + 1)) ||
      !MJCL_LIST_RESIZE(&solver->extra_geoms, count * extras) ||
      !MJCL_LIST_RESIZE(&solver->cameras, count) || !MJCL_LIST_RESIZE(&solver->depth, pixels) ||
      !MJCL_LIST_RESIZE(&solver->coverage, pixels) ||
      !MJCL_LIST_RESIZE(&solver->rgb, solver->desc.rgb ? 3 * pixels : 0) ||
      !MJCL_LIST_RESIZE(&solver->planes, 4 * pixels / count)) {
    return MJCL_NO_MEMORY("the pictures of the guesses");
  }
  float *pos = solver->poses.items, *quat = pos + count * 3 * bodies,
        *time = quat + count * 4 * bodies;
  for (size_t i = 0; i < count; i++) {
    const size_t view = mjcl_level_view(solver, level, (first + i) % level->view_count);
    memcpy(pos + i * 3 * bodies, views->body_pos + view * 3 * bodies, 3 * bodies * sizeof *pos);
    memcpy(quat + i * 4 * bodies, views->body_quat + view * 4 * bodies, 4 * bodies * sizeof *quat);
    time[i] = views->time ? views->time[view] : 0;
    for (size_t k = 0; k < extras; k++) {
      solver->extra_geoms.items[i * extras + k] = views->extra_geoms[view * extras + k];
    }
    mjcl_camera* camera = &solver->cameras.items[i];
    *camera = solver->camera;
    camera->width_px = (uint32_t)level->width_px;
    camera->height_px = (uint32_t)level->height_px;
    const mjcl_optics shrunk =
        mjcl_optics_shrunk(&guesses[(first + i) / level->view_count].optics, level->factor);
    mjcl_optics_to_camera(&shrunk, camera);
  }

  mjcl_scene scene = solver->scene;
  scene.cameras = solver->cameras.items;
  scene.camera_count = 1;
  scene.look.samples = 1;
  // No model has the real room's shadows and reflections.
  scene.look.flags |= MJCL_LOOK_NO_SHADOWS | MJCL_LOOK_NO_MIRROR;
  MJCL_TRY(mjcl_renderer_set_scene(solver->renderer, &scene, error));
  const mjcl_batch batch = {count,
                            pos,
                            quat,
                            solver->extra_geoms.items,
                            views->extra_geom_count,
                            time,
                            .cameras = solver->cameras.items};
  const mjcl_frames frames = {.rgb = solver->desc.rgb ? solver->rgb.items : NULL,
                              .depth = solver->depth.items,
                              .coverage = solver->coverage.items};
  return mjcl_render(solver->renderer, &batch, &frames, error);
}

static void measure_distance(mjcl_guess* guess) {
  double sum = 0, count = 0;
  for (size_t i = 0; i < guess->marks.count; i += 1 + guess->marks.count / 256, count++) {
    sum += log(mjcl_to_eye(&guess->optics, guess->marks.items[i].point).z);
  }
  guess->optics.distance_m = count > 0 ? exp(sum / count) : guess->optics.distance_m;
}

mjcl_status mjcl_take_marks(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guesses,
                            size_t count, mjcl_error* error) {
  const size_t pixels = (size_t)level->width_px * (size_t)level->height_px;
  const size_t total = count * level->view_count, at_once = 1 + MOST_PIXELS_AT_ONCE / pixels;
  for (size_t n = 0; n < total; n++) {
    if (n % at_once == 0) {
      MJCL_TRY(draw(solver, level, guesses, n, total - n < at_once ? total - n : at_once, error));
    }
    mjcl_guess* guess = &guesses[n / level->view_count];
    const size_t view = n % level->view_count, first = n % at_once * pixels;
    if (!MJCL_LIST_RESIZE(&guess->mark_starts, level->view_count * MJCL_CUE_COUNT + 1)) {
      return MJCL_NO_MEMORY("the marks");
    }
    guess->marks.count = view == 0 ? 0 : guess->marks.count;
    picture p = {.level = level,
                 .optics = mjcl_optics_shrunk(&guess->optics, level->factor),
                 .depth_m = solver->depth.items + first,
                 .coverage = solver->coverage.items + first,
                 .rgb = solver->desc.rgb ? solver->rgb.items + 3 * first : NULL,
                 .far_m = solver->camera.far_m,
                 .compares_all = solver->compares_all};
    fill_planes(&p, solver->planes.items);
    for (mjcl_cue cue = 0; cue < MJCL_CUE_COUNT; cue++) {
      MJCL_TRY(solver->uses[cue] ? mark_cue(solver, &p, cue, guess, error) : MJCL_OK);
      guess->mark_starts.items[view * MJCL_CUE_COUNT + cue + 1] = guess->marks.count;
    }
  }
  for (size_t i = 0; i < count; i++) {
    measure_distance(&guesses[i]);
  }
  return MJCL_OK;
}

void mjcl_guess_free(mjcl_guess* guess) {
  free(guess->marks.items);
  free(guess->mark_starts.items);
  *guess = (mjcl_guess){0};
}
