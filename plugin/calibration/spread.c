// The covariance of a guess. Neighbouring pairs err together, and so do those of one view, so it is
// the sandwich estimate over such clusters (Liang and Zeger, 1986) and not that of plain least
// squares, which would be many times too small.
#include <stdlib.h>
#include <string.h>

#include "calibration/eigen.h"
#include "calibration/solver.h"
#include "status.h"

enum { N = MJCL_UNKNOWNS, CELLS_ACROSS = 24, CELLS = CELLS_ACROSS * CELLS_ACROSS };
// What is left where the pictures are met exactly: edges lie on whole pixels.
#define LEAST_NOISE_PX 0.3
#define LEAST_EIGENVALUE 1e-10  // as a share of the largest
#define DIFFERENCE_STEP 1e-6

typedef struct {
  double curvature[N][N];
  double scatter[N][N];  // of the gradient
  // The loss flattens far from 0, so it curves less than its weights say.
  double weight, true_weight;
} sums;

static void add_outer(double sum[N][N], const double* a, double scale) {
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < N; k++) {
      sum[i][k] += scale * a[i] * a[k];
    }
  }
}

static size_t cell_of(const mjcl_level* level, const mjcl_optics* optics, const mjcl_pair* pair) {
  double pixel[2] = {0, 0};
  mjcl_optics_project(optics, mjcl_to_eye(optics, pair->point), pixel);
  const double column = fmin(fmax(pixel[0] / level->width_px, 0), 0.999) * CELLS_ACROSS;
  const double row = fmin(fmax(pixel[1] / level->height_px, 0), 0.999) * CELLS_ACROSS;
  return (size_t)row * CELLS_ACROSS + (size_t)column;
}

// A cell spans all views, since what stands still errs alike in each.
static mjcl_status add_pairs(const mjcl_solver* solver, const mjcl_level* level,
                             const mjcl_optics* optics, uint32_t unknowns, sums* s,
                             mjcl_error* error) {
  const size_t clusters = CELLS + level->view_count;
  double(*gradients)[N] = calloc(clusters, sizeof *gradients);
  if (!gradients) {
    return MJCL_NO_MEMORY("the covariance");
  }
  for (size_t i = 0; i < solver->pairs.count; i++) {
    const mjcl_pair* pair = &solver->pairs.items[i];
    double row[MJCL_ROW];
    const double root = mjcl_pair_row(solver, optics, pair, unknowns, row);
    const double rest = root * solver->scale_px[pair->cue];
    add_outer(s->curvature, row, 1);
    add_outer(s->scatter, row, root * root * LEAST_NOISE_PX * LEAST_NOISE_PX);
    s->weight += rest * rest;
    s->true_weight += rest * (5 * rest - 4);
    const size_t cell = cell_of(level, optics, pair);
    for (int k = 0; k < N; k++) {
      gradients[cell][k] += row[k] * row[N];
      gradients[CELLS + pair->view][k] += row[k] * row[N];
    }
  }
  for (size_t i = 0; i < clusters; i++) {
    add_outer(s->scatter, gradients[i], 1);
  }
  free(gradients);
  return MJCL_OK;
}

// out = scale * outer * inner * transpose(outer), where `outer` has `rows` rows.
static void sandwich(int rows, double (*outer)[N], double inner[N][N], double scale, double* out) {
  for (int i = 0; i < rows * rows; i++) {
    out[i] = 0;
    for (int k = 0; k < N * N; k++) {
      out[i] += scale * outer[i / rows][k / N] * inner[k / N][k % N] * outer[i % rows][k % N];
    }
  }
}

// How the position, and the orientation in the body's frame, change with each unknown.
static void derive_pose(const mjcl_optics* optics, double slopes[6][N]) {
  memset(slopes, 0, sizeof(double[6][N]));
  for (int k = 0; k < MJCL_POSE_UNKNOWNS; k++) {
    double step[N] = {0};
    step[k] = DIFFERENCE_STEP;
    const mjcl_vec moved = mjcl_optics_moved(optics, step).body_from_eye.pos;
    const mjcl_vec shift = mjcl_minus(moved, optics->body_from_eye.pos);
    const mjcl_vec turn =
        mjcl_rotate(optics->body_from_eye.quat, (mjcl_vec){-step[0], -step[1], -step[2]});
    const double change[] = {shift.x, shift.y, shift.z, turn.x, turn.y, turn.z};
    for (int i = 0; i < 6; i++) {
      slopes[i][k] = change[i] / DIFFERENCE_STEP;
    }
  }
}

mjcl_status mjcl_find_spread(const mjcl_solver* solver, const mjcl_level* level,
                             const mjcl_guess* guess, uint32_t unknowns, mjcl_spread* spread,
                             mjcl_error* error) {
  sums s = {0};
  MJCL_TRY(add_pairs(solver, level, &guess->optics, unknowns, &s, error));
  // Colour alone has no swell, and it costs nothing to leave out what nothing depends on.
  unknowns &= s.curvature[MJCL_SWELL][MJCL_SWELL] > 0 ? ~0u : ~(1u << MJCL_SWELL);
  const mjcl_eigen eigen = mjcl_eigen_of(&s.curvature[0][0], N, unknowns);
  *spread = (mjcl_spread){.shift_m = INFINITY, .turn_rad = INFINITY};
  memcpy(spread->weakest, eigen.vectors, sizeof spread->weakest);
  spread->is_finite = eigen.values[0] > LEAST_EIGENVALUE * eigen.values[eigen.count - 1];
  if (!spread->is_finite) {
    return MJCL_OK;
  }

  double inverse[N][N] = {{0}}, slopes[6][N];
  for (int i = 0; i < eigen.count; i++) {
    add_outer(inverse, eigen.vectors[i], 1 / eigen.values[i]);
  }
  const double flattening = fmax(s.true_weight / s.weight, 0.2);
  sandwich(N, inverse, s.scatter, 1 / (flattening * flattening), (double*)spread->covariance);
  derive_pose(&guess->optics, slopes);
  sandwich(6, slopes, spread->covariance, 1, spread->pose_covariance);
  spread->shift_m = 3 * sqrt(mjcl_eigen_of(spread->pose_covariance, 6, 007).values[2]);
  spread->turn_rad = 3 * sqrt(mjcl_eigen_of(spread->pose_covariance, 6, 070).values[2]);
  return MJCL_OK;
}
