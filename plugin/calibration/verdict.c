// Whether the best guess can be trusted. Each check tries to show that it cannot.
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "calibration/solver.h"
#include "status.h"

enum { LEAST_MARKS = 30, LENS_ROUNDS = 2 };
#define DEGREES (180 / MJCL_PI)
#define CONVINCING_AGREEMENT 0.85
#define LEAST_LIFT 0.4  // of the way from chance to full agreement
#define MORE_VIEWS "add views in which the robot stands differently and fills more of the picture"

// What must fit: of the model's marks, and of the given edges, which also run round whatever hides
// a part of the robot.
static const struct requirement {
  mjcl_cue cue;
  bool is_from_edges;
  double least_agreement;
  const char* subject;
} requirements[] = {
    {MJCL_CUE_MASK, false, 0.65, "the model's outline"},
    {MJCL_CUE_MASK, true, 0.45, "the masks' outline"},
    {MJCL_CUE_STEP, false, 0.5, "the edges in depth"},
    {MJCL_CUE_COLOR, false, 0.6, "the edges in colour"},
    {MJCL_CUE_SURFACE, false, 0.7, "the depth"},
};

typedef struct {
  mjcl_solver* solver;
  const mjcl_level* level;
  mjcl_guess* best;
  mjcl_fit* fit;
} trial;

// The first objection stands.
__attribute__((format(printf, 3, 4))) static void object(mjcl_fit* fit, mjcl_verdict verdict,
                                                         const char* format, ...) {
  if (fit->verdict == MJCL_FIT_CONVERGED) {
    fit->verdict = verdict;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fit->reason, sizeof fit->reason, format, arguments);
    va_end(arguments);
  }
}

static double agreement_of(const mjcl_tally* tally) {
  return tally->count > tally->unread ? tally->agreeing / (tally->count - tally->unread) : NAN;
}

// The first that a guess does not meet, or NULL. Each is raised to at least `least`.
static const struct requirement* find_unmet(const mjcl_guess* guess, double least) {
  for (size_t i = 0; i < sizeof requirements / sizeof *requirements; i++) {
    const struct requirement* r = &requirements[i];
    const mjcl_tally* tally = &guess->tallies[r->cue][r->is_from_edges];
    if (tally->count - tally->unread >= LEAST_MARKS &&
        agreement_of(tally) < fmax(least, r->least_agreement)) {
      return r;
    }
  }
  return NULL;
}

bool mjcl_is_convincing(const mjcl_guess* guess) {
  return guess->marks.count >= LEAST_MARKS && !find_unmet(guess, CONVINCING_AGREEMENT);
}

static void measure(const trial* t) {
  const mjcl_solver* solver = t->solver;
  mjcl_tally all = {0};
  for (size_t view = 0; view < t->level->view_count; view++) {
    const mjcl_tally* tally = &solver->view_tallies.items[view];
    all.count += tally->count - tally->unread;
    all.agreeing += tally->agreeing;
    all.distance_px += tally->distance_px;
    if (solver->desc.view_agreements) {
      solver->desc.view_agreements[view] = agreement_of(tally);
    }
  }
  t->fit->agreement = all.count > 0 ? all.agreeing / all.count : 0;
  t->fit->residual_px = all.count > 0 ? all.distance_px / all.count : INFINITY;

  if (solver->desc.masks && mjcl_level_edge_count(t->level, MJCL_CUE_MASK) == 0) {
    object(t->fit, MJCL_FIT_EMPTY,
           "every mask is empty or full, so there is no outline to compare");
  } else if (t->best->marks.count < LEAST_MARKS) {
    object(t->fit, MJCL_FIT_EMPTY,
           "no start sees enough of the foreground; check the first guess, the foreground and the "
           "model's visible geoms");
  } else if (all.count < LEAST_MARKS) {
    object(t->fit, MJCL_FIT_EMPTY, "the depth pictures have no readings where the model is");
  }
}

static void report_spread(const trial* t, const mjcl_spread* spread) {
  const double* focal_px = t->best->optics.focal_px;
  const double(*c)[MJCL_UNKNOWNS] = spread->covariance;
  double* deviation = t->fit->intrinsics_deviation;
  memcpy(t->fit->covariance, spread->pose_covariance, sizeof t->fit->covariance);
  deviation[0] = focal_px[0] * sqrt(c[MJCL_FOCAL][MJCL_FOCAL]);
  deviation[1] = focal_px[1] * sqrt(c[MJCL_FOCAL][MJCL_FOCAL] + 2 * c[MJCL_FOCAL][MJCL_ASPECT] +
                                    c[MJCL_ASPECT][MJCL_ASPECT]);
  for (int i = 0; i < 6; i++) {
    const int k = MJCL_PRINCIPAL + i;
    deviation[2 + i] = (i < 2 ? focal_px[i] : 1) * sqrt(c[k][k]);
  }
  const uint32_t unknowns = mjcl_fitted_unknowns(t->solver);
  for (int i = 0; i < 8 && !spread->is_finite; i++) {
    deviation[i] = unknowns & (i == 1 ? 3u << MJCL_FOCAL : 1u << (MJCL_FOCAL + i)) ? INFINITY : 0;
  }
}

static double millimetres(const mjcl_optics* a, const mjcl_optics* b) {
  return 1000 * mjcl_distance(a->body_from_eye.pos, b->body_from_eye.pos);
}

// A wrong focal length is made up for by distance, and a wrong centre by a turn, so well that the
// pictures seem to fit. It shows once they are set free.
static mjcl_status check_lens(const trial* t, uint32_t suspects, mjcl_error* error) {
  const uint32_t fitted = mjcl_fitted_unknowns(t->solver), unknowns = fitted | suspects;
  if (unknowns == fitted || t->fit->verdict != MJCL_FIT_CONVERGED) {
    return MJCL_OK;
  }
  mjcl_guess freed = *t->best;  // it borrows the marks
  for (int i = 0; i < LENS_ROUNDS; i++) {
    const double reach_px = i == 0 ? 3 * mjcl_limit_px(t->solver, t->level, MJCL_CUE_MASK) : 0;
    MJCL_TRY(mjcl_descend(t->solver, t->level, &freed, unknowns, reach_px, error));
  }
  mjcl_spread spread;
  MJCL_TRY(mjcl_find_spread(t->solver, t->level, &freed, unknowns, &spread, error));
  const mjcl_optics *given = &t->best->optics, *other = &freed.optics;
  const double noise = fmax(spread.turn_rad, spread.shift_m / given->distance_m);
  if (freed.cost < t->best->cost && !find_unmet(&freed, 0) &&
      mjcl_optics_gap(given, other) > fmax(noise, t->solver->desc.tolerance / 2)) {
    object(t->fit, MJCL_FIT_WRONG_LENS,
           "other intrinsics explain the pictures better, from a pose %.0f mm away: fx %.1f, fy "
           "%.1f, cx %.1f, cy %.1f in place of %.1f, %.1f, %.1f, %.1f; give the camera's true "
           "intrinsics or have them fitted, and check the joint positions and the first guess",
           millimetres(given, other), other->focal_px[0], other->focal_px[1], other->center_px[0],
           other->center_px[1], given->focal_px[0], given->focal_px[1], given->center_px[0],
           given->center_px[1]);
  }
  return MJCL_OK;
}

// In a picture full of edges, any pose agrees. So does this one, shifted, if that is why.
static mjcl_status check_chance(const trial* t, mjcl_error* error) {
  mjcl_guess shifted = *t->best;  // it borrows the marks
  const double shift_px = 3 * mjcl_limit_px(t->solver, t->level, MJCL_CUE_COLOR);
  shifted.optics.center_px[0] += shift_px;
  shifted.optics.center_px[1] += 1.3 * shift_px;
  MJCL_TRY(mjcl_pair_up(t->solver, t->level, &shifted, 0, error));
  const double chance = agreement_of(shifted.tallies[MJCL_CUE_COLOR]);
  if (agreement_of(t->best->tallies[MJCL_CUE_COLOR]) < chance + LEAST_LIFT * (1 - chance) &&
      chance > 0.4) {
    object(
        t->fit, MJCL_FIT_POOR,
        "the pictures have so many edges that %.0f%% fit by chance, and the best pose does little "
        "better; give masks or depth, or pictures with less noise",
        100 * chance);
  }
  return MJCL_OK;
}

static void check_agreement(const trial* t) {
  const struct requirement* unmet = find_unmet(t->best, 0);
  if (unmet) {
    const double agreement = agreement_of(&t->best->tallies[unmet->cue][unmet->is_from_edges]);
    object(t->fit, MJCL_FIT_POOR,
           "the best pose fits only %.0f%% of %s, and %.0f%% is needed; check the joint positions "
           "and their order, the foreground, the intrinsics%s and the first guess",
           floor(100 * agreement), unmet->subject, 100 * unmet->least_agreement,
           t->solver->desc.depth ? ", the depth's unit" : "");
  }
}

static mjcl_status check_hold(const trial* t, mjcl_spread* spread, mjcl_error* error) {
  MJCL_TRY(spread->is_finite
               ? mjcl_probe(t->solver, t->level, t->best, spread, &spread->is_finite, error)
               : MJCL_OK);
  const double tolerance = t->solver->desc.tolerance,
               most_m = tolerance * t->best->optics.distance_m;
  if (!spread->is_finite) {
    object(t->fit, MJCL_FIT_UNDETERMINED,
           "the views do not determine the camera: it can move without changing them; " MORE_VIEWS);
  } else if (!(spread->shift_m <= most_m && spread->turn_rad <= tolerance)) {
    object(t->fit, MJCL_FIT_UNDETERMINED,
           "the views determine the camera only to %.1f mm and %.2f degrees, and the tolerance is "
           "%.1f mm and %.2f degrees; " MORE_VIEWS,
           1000 * spread->shift_m, DEGREES * spread->turn_rad, 1000 * most_m, DEGREES * tolerance);
  }
  return MJCL_OK;
}

static void check_rival(const trial* t, const mjcl_guess* rival) {
  if (rival->cost < 1.1 * t->best->cost + 0.01) {
    object(t->fit, MJCL_FIT_UNDETERMINED,
           "the views do not determine the camera: another pose, %.0f mm away, explains them about "
           "as well; " MORE_VIEWS,
           millimetres(&t->best->optics, &rival->optics));
  }
}

mjcl_status mjcl_judge(mjcl_solver* solver, const mjcl_level* full, mjcl_finalists* finalists,
                       mjcl_fit* fit, mjcl_error* error) {
  const trial t = {solver, full, &finalists->all[0], fit};
  mjcl_spread spread;
  measure(&t);
  MJCL_TRY(mjcl_find_spread(solver, full, t.best, mjcl_fitted_unknowns(solver), &spread, error));
  MJCL_TRY(solver->desc.masks || solver->desc.depth ? MJCL_OK : check_chance(&t, error));
  // The focal length by itself is measured more finely.
  MJCL_TRY(check_lens(&t, 1 << MJCL_FOCAL, error));
  MJCL_TRY(check_lens(&t, 3 << MJCL_FOCAL | 3 << MJCL_PRINCIPAL, error));
  check_agreement(&t);
  MJCL_TRY(fit->verdict == MJCL_FIT_CONVERGED ? check_hold(&t, &spread, error) : MJCL_OK);
  for (size_t i = 1; i < finalists->count; i++) {
    check_rival(&t, &finalists->all[i]);
  }
  report_spread(&t, &spread);
  for (int i = 0; i < 36 && !spread.is_finite; i++) {
    fit->covariance[i] = i % 7 == 0 ? INFINITY : 0;
  }
  fit->converged = fit->verdict == MJCL_FIT_CONVERGED;
  object(fit, MJCL_FIT_CONVERGED,
         "%.0f%% of the points fit, and the pose is determined to %.2f mm and %.3f degrees",
         floor(100 * fit->agreement), 1000 * spread.shift_m, DEGREES * spread.turn_rad);
  return MJCL_OK;
}
