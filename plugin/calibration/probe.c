// The covariance knows only the marks that it has. A sphere's outline seems to hold its turn, since
// marks move with it; draw again, and the outline is where it was. This finds such hidden freedom.
#include <string.h>

#include "calibration/solver.h"
#include "status.h"

enum { MOST_PUSHES = 3 };
#define PUSH 0.03
#define LEAST_PUSH_PX 8
// Shares of a push that remain after the way back.
#define RETURNED 0.15
#define STAYED 0.6
// A probe that is stuck at so much worse a fit is no evidence against the guess.
#define WORSE_COST 0.1

static double length_of(const double step[MJCL_UNKNOWNS]) {
  double length = 0;
  for (int k = 0; k < MJCL_UNKNOWNS; k++) {
    length = hypot(length, step[k]);
  }
  return length;
}

// Replaces `direction` by what remains of a push that way, and gives that as a share of the push.
static mjcl_status push(mjcl_solver* solver, const mjcl_level* level, const mjcl_guess* guess,
                        mjcl_guess* probe, double direction[MJCL_UNKNOWNS], double* share_out,
                        mjcl_error* error) {
  const double focal_px = guess->optics.focal_px[0], length = fmax(PUSH, LEAST_PUSH_PX / focal_px);
  direction[MJCL_SWELL] = 0;
  const double scale = length / fmax(length_of(direction), 1e-9);
  for (int k = 0; k < MJCL_UNKNOWNS; k++) {
    direction[k] *= scale;
  }
  probe->optics = mjcl_optics_moved(&guess->optics, direction);
  MJCL_TRY(mjcl_take_marks(solver, level, probe, 1, error));
  MJCL_TRY(mjcl_descend(solver, level, probe, mjcl_fitted_unknowns(solver), length * focal_px / 2,
                        error));
  mjcl_optics_step(&guess->optics, &probe->optics, direction);
  *share_out = probe->cost > guess->cost + WORSE_COST ? 0 : length_of(direction) / length;
  return MJCL_OK;
}

// What remains of a push points the way that is free, if there is one, so that way is tried next.
static mjcl_status push_all(mjcl_solver* solver, const mjcl_level* level, const mjcl_guess* guess,
                            const mjcl_spread* spread, mjcl_guess* probe, bool* returns_out,
                            mjcl_error* error) {
  double most = 0, freest[MJCL_UNKNOWNS] = {0};
  for (int i = 0; i < MJCL_PROBES; i++) {
    double direction[MJCL_UNKNOWNS], share;
    memcpy(direction, spread->weakest[i], sizeof direction);
    MJCL_TRY(push(solver, level, guess, probe, direction, &share, error));
    if (share > most) {
      most = share;
      memcpy(freest, direction, sizeof freest);
    }
  }
  for (int i = 1; i < MOST_PUSHES && most > RETURNED && most < STAYED; i++) {
    MJCL_TRY(push(solver, level, guess, probe, freest, &most, error));
  }
  *returns_out = most < STAYED;
  return MJCL_OK;
}

mjcl_status mjcl_probe(mjcl_solver* solver, const mjcl_level* level, const mjcl_guess* guess,
                       const mjcl_spread* spread, bool* returns_out, mjcl_error* error) {
  mjcl_guess probe = {0};
  const mjcl_status status = push_all(solver, level, guess, spread, &probe, returns_out, error);
  mjcl_guess_free(&probe);
  return status;
}
