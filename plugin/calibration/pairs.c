// Pairs the marks of a guess with what the given pictures show.
#include <string.h>

#include "calibration/solver.h"
#include "status.h"

enum {
  COARSE_QUERIES = 48,  // in a view, for each cue and direction
  // Counted as if they had no partner, so that a glimpse of the scene cannot score well.
  PHANTOM_MARKS = 10,
  BINS = 64,
};
// Limits as angles. Depth sensors are much coarser along their axis than across it.
#define EDGE_LIMIT_RAD 0.008
#define SURFACE_LIMIT_RAD 0.02
#define LEAST_LIMIT_PX 2.0
#define LEAST_SCALE_PX 1.5
// Tukey's 4.685 deviations, as medians of the distance.
#define SCALE_IN_MEDIANS 7
// An edge is a chain of points a pixel apart, so this far along it is still on it.
#define FREE_SLIDE_PX 0.75f

typedef struct {
  mjcl_solver* solver;
  const mjcl_level* level;
  mjcl_guess* guess;
  mjcl_optics optics;  // for the level's size
  uint32_t view;
  mjcl_cue cue;
  size_t first_mark, mark_count;
  double reach_px, limit_px;
} pairing;

double mjcl_limit_px(const mjcl_solver* solver, const mjcl_level* level, mjcl_cue cue) {
  // Colour edges lie everywhere, so with a wide limit they would agree by chance.
  const double angle_rad = cue == MJCL_CUE_SURFACE ? SURFACE_LIMIT_RAD
                           : cue == MJCL_CUE_COLOR ? EDGE_LIMIT_RAD / 2
                                                   : EDGE_LIMIT_RAD;
  return fmax(LEAST_LIMIT_PX, angle_rad * solver->first.focal_px[0] / level->factor);
}

static size_t stride_of(const pairing* p, size_t count) {
  return p->level->is_coarse ? 1 + count / COARSE_QUERIES : 1;
}

// `pair` is NULL for a query that found no partner. A NaN distance is a missing reading.
static mjcl_status record(const pairing* p, bool is_from_edge, const mjcl_pair* pair,
                          mjcl_error* error) {
  const double distance_px = pair ? pair->distance_px : INFINITY;
  const double share = fmin(distance_px / p->limit_px, 1);
  mjcl_tally* const tallies[] = {&p->guess->tallies[p->cue][is_from_edge],
                                 &p->solver->view_tallies.items[p->view]};
  for (int i = 0; i < 2; i++) {
    tallies[i]->count++;
    tallies[i]->unread += isnan(distance_px) != 0;
    tallies[i]->agreeing += share < 1;
    tallies[i]->loss += mjcl_biweight(share * share);
    tallies[i]->distance_px += isnan(distance_px) ? 0 : share * p->limit_px;
  }
  if (pair && distance_px < p->reach_px) {
    mjcl_pair* kept = MJCL_LIST_ADD(&p->solver->pairs);
    if (!kept) {
      return MJCL_NO_MEMORY("the pairs");
    }
    *kept = *pair;
    kept->view = p->view;
    kept->cue = p->cue;
  }
  return MJCL_OK;
}

// False for a mark that is out of the picture.
static bool locate(const pairing* p, mjcl_vec point_eye, double pixel[2]) {
  return mjcl_optics_project(&p->optics, point_eye, pixel) && pixel[0] >= 0 && pixel[1] >= 0 &&
         pixel[0] <= p->level->width_px - 1 && pixel[1] <= p->level->height_px - 1;
}

static float swell_of(const pairing* p) { return p->cue == MJCL_CUE_COLOR ? 0 : -1; }

static bool edge_of_mark(const pairing* p, size_t index, mjcl_edge* edge) {
  const mjcl_mark* mark = &p->guess->marks.items[p->first_mark + index];
  double pixel[2];
  if (!locate(p, mjcl_to_eye(&p->optics, mark->point), pixel)) {
    return false;
  }
  const mjcl_vec normal = mjcl_unrotate(p->optics.body_from_eye.quat, mjcl_load(mark->normal));
  const mjcl_vec unit = mjcl_unit((mjcl_vec){normal.x, normal.y, 0});
  const double swell_px = swell_of(p) * p->optics.swell_px;
  *edge = (mjcl_edge){(float)(pixel[0] + swell_px * unit.x),
                      (float)(pixel[1] + swell_px * unit.y),
                      {(float)unit.x, (float)unit.y},
                      (uint32_t)index};
  return true;
}

// Along the model's normal, since that of a ragged mask is noise. Either edge may be NULL.
static mjcl_status join(const pairing* p, bool is_from_edge, const mjcl_edge* drawn,
                        const mjcl_edge* given, mjcl_error* error) {
  if (!drawn || !given) {
    return record(p, is_from_edge, NULL, error);
  }
  const float *n = drawn->normal, dx = drawn->x - given->x, dy = drawn->y - given->y;
  const float across = n[0] * dx + n[1] * dy, along = fabsf(n[0] * dy - n[1] * dx);
  const float slide_px = along > FREE_SLIDE_PX ? along - FREE_SLIDE_PX : 0;
  const mjcl_pair pair = {.point = p->guess->marks.items[p->first_mark + drawn->source].point,
                          .offset = (double)n[0] * given->x + (double)n[1] * given->y,
                          .slope = {n[0], n[1], 0, swell_of(p)},
                          .slide_px = slide_px,
                          .distance_px = sqrtf(across * across + slide_px * slide_px)};
  return record(p, is_from_edge, &pair, error);
}

static mjcl_status pair_edges(const pairing* p, mjcl_error* error) {
  const mjcl_edges* given = &p->level->edges.items[p->view * MJCL_CUE_COUNT + p->cue];
  const bool is_signed = p->cue != MJCL_CUE_COLOR;
  const float reach_px = (float)p->reach_px;
  for (size_t i = 0; i < p->mark_count; i += stride_of(p, p->mark_count)) {
    mjcl_edge edge;
    const bool is_seen = edge_of_mark(p, i, &edge);
    MJCL_TRY(join(p, false, &edge,
                  is_seen ? mjcl_edges_nearest(given, &edge, reach_px, is_signed) : NULL, error));
  }
  if (!p->level->is_mutual[p->cue]) {
    return MJCL_OK;
  }

  mjcl_edges* drawn = &p->solver->edges;
  if (!MJCL_LIST_RESIZE(&drawn->all, p->mark_count)) {
    return MJCL_NO_MEMORY("the marks");
  }
  drawn->all.count = 0;
  for (size_t i = 0; i < p->mark_count; i++) {
    drawn->all.count += edge_of_mark(p, i, &drawn->all.items[drawn->all.count]);
  }
  MJCL_TRY(mjcl_edges_sort(drawn, p->level->height_px, &p->solver->edge_scratch, error));
  for (size_t i = 0; i < given->all.count; i += stride_of(p, given->all.count)) {
    const mjcl_edge* edge = &given->all.items[i];
    MJCL_TRY(join(p, true, mjcl_edges_nearest(drawn, edge, reach_px, is_signed), edge, error));
  }
  return MJCL_OK;
}

// The distance from the measured point to the mark's tangent plane, as so many pixels' widths.
static mjcl_pair surface_pair(const pairing* p, const mjcl_mark* mark, double depth_m,
                              const double pixel[2]) {
  const mjcl_solver* solver = p->solver;
  const double factor = p->level->factor;
  size_t whole[2];
  double along_plane_m = 0, off_plane_m = 0;
  for (int axis = 0; axis < 2; axis++) {
    whole[axis] = (size_t)((pixel[axis] + 0.5) * factor);
    const double read_at = ((double)whole[axis] + 0.5) / factor - 0.5;
    along_plane_m += mark->depth_slope_m[axis] * read_at;
    off_plane_m += mark->depth_slope_m[axis] * (read_at - pixel[axis]);
  }
  const size_t row =
      mjcl_level_view(solver, p->level, p->view) * solver->camera.height_px + whole[1];
  const float given_m = solver->desc.depth[row * solver->camera.width_px + whole[0]];
  const double gain = 1 / mjcl_length((mjcl_vec){mark->depth_slope_m[0], mark->depth_slope_m[1],
                                                 depth_m / p->optics.focal_px[0]});
  const double residual_px = gain * (depth_m + off_plane_m - given_m);
  return (mjcl_pair){.point = mark->point,
                     .offset = gain * (given_m - along_plane_m),
                     .slope = {(float)(-gain * mark->depth_slope_m[0]),
                               (float)(-gain * mark->depth_slope_m[1]), (float)gain},
                     .distance_px = mjcl_is_reading(given_m) ? (float)fabs(residual_px) : NAN};
}

static mjcl_status pair_surface(const pairing* p, mjcl_error* error) {
  for (size_t i = 0; i < p->mark_count; i += stride_of(p, p->mark_count)) {
    const mjcl_mark* mark = &p->guess->marks.items[p->first_mark + i];
    const mjcl_vec point_eye = mjcl_to_eye(&p->optics, mark->point);
    double pixel[2];
    if (locate(p, point_eye, pixel)) {
      const mjcl_pair pair = surface_pair(p, mark, point_eye.z, pixel);
      MJCL_TRY(record(p, false, &pair, error));
    } else {
      MJCL_TRY(record(p, false, NULL, error));
    }
  }
  return MJCL_OK;
}

// As wide as the noise of the pairs from `first` on calls for.
static double noise_scale_px(const pairing* p, size_t first) {
  size_t counts[BINS] = {0}, total = 0, bin = 0;
  for (size_t i = first; i < p->solver->pairs.count; i++) {
    const double share = p->solver->pairs.items[i].distance_px / p->limit_px;
    if (share < 1) {
      counts[(size_t)(share * BINS)]++;
      total++;
    }
  }
  for (size_t below = counts[0]; 2 * below < total; below += counts[bin]) {
    bin++;
  }
  const double median_px = ((double)bin + 0.5) / BINS * p->limit_px;
  return fmin(fmax(SCALE_IN_MEDIANS * median_px, LEAST_SCALE_PX), p->reach_px);
}

mjcl_status mjcl_pair_up(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guess,
                         double reach_px, mjcl_error* error) {
  solver->pairs.count = solver->view_tallies.count = 0;
  if (!MJCL_LIST_RESIZE(&solver->view_tallies, level->view_count)) {
    return MJCL_NO_MEMORY("the pairs");
  }
  memset(guess->tallies, 0, sizeof guess->tallies);
  pairing p = {solver, level, guess, .optics = mjcl_optics_shrunk(&guess->optics, level->factor)};
  double costs = 0, parts = 0;
  for (p.cue = 0; p.cue < MJCL_CUE_COUNT; p.cue++) {
    if (!solver->uses[p.cue]) {
      continue;
    }
    p.limit_px = mjcl_limit_px(solver, level, p.cue);
    // The loss must be wider than the limit to average a ragged mask well.
    p.reach_px = fmax(reach_px, (p.cue == MJCL_CUE_MASK && !level->is_coarse ? 2 : 1) * p.limit_px);
    const size_t first_pair = solver->pairs.count;
    for (p.view = 0; p.view < level->view_count; p.view++) {
      const size_t* starts = &guess->mark_starts.items[p.view * MJCL_CUE_COUNT + p.cue];
      p.mark_count = starts[1] - starts[0];
      p.first_mark = starts[0];
      MJCL_TRY(p.cue == MJCL_CUE_SURFACE ? pair_surface(&p, error) : pair_edges(&p, error));
    }
    solver->scale_px[p.cue] = fmax(reach_px, noise_scale_px(&p, first_pair));
    for (int i = 0; i <= level->is_mutual[p.cue]; i++, parts++) {
      const mjcl_tally* tally = &guess->tallies[p.cue][i];
      costs += (tally->loss + PHANTOM_MARKS) / (tally->count + PHANTOM_MARKS);
    }
  }
  guess->cost = costs / parts;
  return MJCL_OK;
}
