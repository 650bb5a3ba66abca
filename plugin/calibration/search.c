// From many guesses on small pictures to a few on the given ones.
#include <stdlib.h>

#include "calibration/solver.h"
#include "status.h"

enum {
  COARSE_PIXELS = 160 * 120,
  LEAST_COARSE_EDGES = 80,  // of a mask, on average
  COARSE_ROUNDS = 4,
  MOST_FINE_ROUNDS = 8,
  MORE_STARTS = 4,  // times as many, at the second try
};
#define FIRST_REACH 0.2  // of the picture's height
#define SECOND_WIDENING 1.7
#define SETTLED_PX 0.1

typedef MJCL_LIST(mjcl_guess) field;

uint32_t mjcl_fitted_unknowns(const mjcl_solver* solver) {
  const uint32_t asked = solver->desc.intrinsics;
  const uint32_t terms = solver->first.is_fisheye ? 3 : 15;
  return MJCL_POSE_BITS | 1 << MJCL_SWELL | (asked & MJCL_FIT_FOCAL ? 1u << MJCL_FOCAL : 0) |
         (asked & MJCL_FIT_ASPECT ? 1u << MJCL_ASPECT : 0) |
         (asked & MJCL_FIT_PRINCIPAL ? 3u << MJCL_PRINCIPAL : 0) |
         (asked & MJCL_FIT_DISTORTION ? terms << MJCL_DISTORTION : 0);
}

// Sorts the guesses, and keeps at most `most`: those that cost at most `margin` more than the best,
// and lie at least `gap` from every better one.
static void thin_out(field* guesses, size_t most, double margin, double gap) {
  mjcl_guess* all = guesses->items;
  for (size_t i = 1; i < guesses->count; i++) {
    const mjcl_guess guess = all[i];
    size_t place = i;
    for (; place > 0 && all[place - 1].cost > guess.cost; place--) {
      all[place] = all[place - 1];
    }
    all[place] = guess;
  }
  size_t kept = 1;
  for (size_t i = 1; i < guesses->count; i++) {
    bool stays = kept < most && all[i].cost <= all[0].cost + margin;
    for (size_t k = 0; k < kept && stays; k++) {
      stays = mjcl_optics_gap(&all[k].optics, &all[i].optics) >= gap;
    }
    if (stays) {
      all[kept++] = all[i];
    } else {
      mjcl_guess_free(&all[i]);
    }
  }
  guesses->count = kept;
}

// *moved_out is the furthest that any guess went.
static mjcl_status run_round(mjcl_solver* solver, const mjcl_level* level, field* guesses,
                             uint32_t unknowns, double reach_px, double* moved_out,
                             mjcl_error* error) {
  MJCL_TRY(mjcl_take_marks(solver, level, guesses->items, guesses->count, error));
  *moved_out = 0;
  for (mjcl_guess* guess = guesses->items; guess < guesses->items + guesses->count; guess++) {
    const mjcl_optics before = guess->optics;
    MJCL_TRY(mjcl_descend(solver, level, guess, unknowns, reach_px, error));
    *moved_out = fmax(*moved_out, mjcl_optics_gap(&before, &guess->optics));
  }
  return MJCL_OK;
}

static mjcl_status search_coarsely(mjcl_solver* solver, const mjcl_level* level, field* guesses,
                                   mjcl_error* error) {
  const double side_px = fmin(level->width_px, level->height_px);
  const size_t start_count = guesses->count;
  for (int round = 0; round < COARSE_ROUNDS; round++) {
    double moved;
    MJCL_TRY(run_round(solver, level, guesses, MJCL_POSE_BITS, FIRST_REACH * side_px / (1 + round),
                       &moved, error));
    const size_t most = round + 1 < COARSE_ROUNDS ? start_count >> (round + 1) : 0;
    thin_out(guesses, most > MJCL_FINALISTS ? most : MJCL_FINALISTS, 1, 0.05);
  }
  return MJCL_OK;
}

// A guess that costs little more than the best stays to the end, as evidence against it.
static mjcl_status refine(mjcl_solver* solver, const mjcl_level* level, field* guesses,
                          mjcl_error* error) {
  const double pixel_rad = level->factor / solver->first.focal_px[0];
  const double settled = level->factor == 1 ? SETTLED_PX * pixel_rad : 2 * pixel_rad;
  double moved = INFINITY, before = INFINITY;
  thin_out(guesses, MJCL_FINALISTS, 0.15, solver->desc.tolerance);
  // Where it stops slowing down, noise in the pictures is all that moves it.
  for (int round = 0; round < MOST_FINE_ROUNDS && moved > settled &&
                      (moved > 2 * pixel_rad || moved < 0.7 * before);
       round++) {
    before = moved;
    const double reach_px = round == 0 ? 2 * mjcl_limit_px(solver, level, MJCL_CUE_MASK) : 0;
    MJCL_TRY(
        run_round(solver, level, guesses, mjcl_fitted_unknowns(solver), reach_px, &moved, error));
    thin_out(guesses, MJCL_FINALISTS, 0.15, solver->desc.tolerance);
  }
  return MJCL_OK;
}

// As small as leaves the robot a recognisable outline.
static mjcl_status make_coarse_level(mjcl_solver* solver, const mjcl_level* full, mjcl_level* level,
                                     mjcl_error* error) {
  const size_t outline = mjcl_level_edge_count(full, MJCL_CUE_MASK) / full->view_count;
  const int side_px = full->width_px < full->height_px ? full->width_px : full->height_px;
  int factor = (int)lround(sqrt((double)full->width_px * full->height_px / COARSE_PIXELS));
  while (factor > 1 && (side_px / factor < MJCL_MIN_CALIBRATION_SIDE_PX ||
                        (solver->desc.masks && outline / (size_t)factor < LEAST_COARSE_EDGES))) {
    factor--;
  }
  return mjcl_level_make(solver, factor > 1 ? factor : 1, true, level, error);
}

static mjcl_status try_starts(mjcl_solver* solver, const mjcl_level* full, bool is_second,
                              mjcl_level* level, field* guesses, mjcl_error* error) {
  const size_t count = solver->desc.start_count;
  if (!MJCL_LIST_RESIZE(guesses, is_second ? MORE_STARTS * count : count)) {
    return MJCL_NO_MEMORY("the starts");
  }
  MJCL_TRY(make_coarse_level(solver, full, level, error));
  mjcl_spread_starts(solver, level, is_second ? count : 0, is_second ? SECOND_WIDENING : 1,
                     guesses->items, guesses->count);
  MJCL_TRY(search_coarsely(solver, level, guesses, error));
  for (int factor = level->factor / 2; factor > 1; factor /= 2) {
    mjcl_level_free(level);
    MJCL_TRY(mjcl_level_make(solver, factor, false, level, error));
    MJCL_TRY(refine(solver, level, guesses, error));
  }
  return refine(solver, full, guesses, error);
}

// Adds what one try finds to the finalists.
static mjcl_status add_finalists(mjcl_solver* solver, const mjcl_level* full, bool is_second,
                                 mjcl_finalists* finalists, mjcl_error* error) {
  mjcl_level level = {0};
  field found = {0};
  const mjcl_status status = try_starts(solver, full, is_second, &level, &found, error);
  mjcl_guess all[2 * MJCL_FINALISTS];
  field both = {.items = all};
  for (size_t i = 0; i < finalists->count; i++) {
    all[both.count++] = finalists->all[i];
  }
  for (size_t i = 0; i < found.count; i++) {
    if (status == MJCL_OK) {
      all[both.count++] = found.items[i];
    } else {
      mjcl_guess_free(&found.items[i]);
    }
  }
  free(found.items);
  mjcl_level_free(&level);
  MJCL_TRY(status);
  thin_out(&both, MJCL_FINALISTS, 1, solver->desc.tolerance);
  for (finalists->count = 0; finalists->count < both.count; finalists->count++) {
    finalists->all[finalists->count] = all[finalists->count];
  }
  return MJCL_OK;
}

mjcl_status mjcl_find_finalists(mjcl_solver* solver, const mjcl_level* full, bool may_try_again,
                                mjcl_finalists* finalists, mjcl_error* error) {
  MJCL_TRY(add_finalists(solver, full, false, finalists, error));
  return may_try_again && !mjcl_is_convincing(&finalists->all[0])
             ? add_finalists(solver, full, true, finalists, error)
             : MJCL_OK;
}
