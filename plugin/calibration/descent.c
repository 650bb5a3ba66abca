// Levenberg-Marquardt under Tukey's loss, with new pairs before each step.
#include <string.h>

#include "calibration/eigen.h"
#include "calibration/solver.h"
#include "device/gemm.h"
#include "status.h"

enum { MOST_STEPS = 14, MOST_TRIES = 6, LEAST_PAIRS = 12 };
#define REACH_DECAY 0.7
#define LEAST_DAMPING 1e-6  // as a share of the largest eigenvalue
#define LONGEST_STEP 0.3
#define SETTLED_PX 0.01
#define MOST_SWELL_RAD 0.01
#define MOST_ZOOM 4.0

// False for a point behind the eye.
static bool find_residual(const mjcl_optics* optics, const mjcl_pair* pair, mjcl_vec point_eye,
                          double* residual_px) {
  double pixel[2];
  if (!mjcl_optics_project(optics, point_eye, pixel)) {
    return false;
  }
  *residual_px = pair->slope[0] * pixel[0] + pair->slope[1] * pixel[1] +
                 pair->slope[2] * point_eye.z + pair->slope[3] * optics->swell_px - pair->offset;
  return true;
}

static double squared_share(const mjcl_solver* solver, const mjcl_pair* pair, double residual_px) {
  const double scale_px = solver->scale_px[pair->cue];
  return (residual_px * residual_px + pair->slide_px * pair->slide_px) / (scale_px * scale_px);
}

double mjcl_pair_row(const mjcl_solver* solver, const mjcl_optics* shrunk, const mjcl_pair* pair,
                     uint32_t unknowns, double row[MJCL_ROW]) {
  const mjcl_vec point_eye = mjcl_to_eye(shrunk, pair->point);
  memset(row, 0, MJCL_ROW * sizeof *row);
  if (!find_residual(shrunk, pair, point_eye, &row[MJCL_UNKNOWNS])) {
    return 0;
  }
  const double rest = 1 - squared_share(solver, pair, row[MJCL_UNKNOWNS]);
  const double root = rest > 0 ? rest / solver->scale_px[pair->cue] : 0;
  mjcl_optics_derive(shrunk, point_eye, pair->slope, unknowns >> MJCL_DISTORTION, row);
  for (int i = 0; i < MJCL_ROW; i++) {
    row[i] *= root;
  }
  return root;
}

static double total_loss(const mjcl_solver* solver, const mjcl_optics* shrunk) {
  double sum = 0;
  for (size_t i = 0; i < solver->pairs.count; i++) {
    const mjcl_pair* pair = &solver->pairs.items[i];
    double residual_px;
    sum += find_residual(shrunk, pair, mjcl_to_eye(shrunk, pair->point), &residual_px)
               ? mjcl_biweight(squared_share(solver, pair, residual_px))
               : 1;
  }
  return sum;
}

// For the pose alone: the search has thousands of small systems, each done sooner than a launch.
static void multiply_on_host(const float* rows, size_t count, float* restrict product) {
  memset(product, 0, sizeof(float[MJCL_ROW][MJCL_ROW]));
  for (const float* row = rows; row < rows + count * MJCL_ROW; row += MJCL_ROW) {
    for (int i = 0; i < MJCL_POSE_UNKNOWNS; i++) {
      for (int k = 0; k < MJCL_ROW; k++) {
        product[i * MJCL_ROW + k] += row[i] * row[k];
      }
    }
  }
}

static mjcl_status enqueue_product(mjcl_solver* solver, size_t count, float* product,
                                   mjcl_error* error) {
  mjcl_device* device = &solver->renderer->device;
  const size_t row_bytes = sizeof(float[MJCL_ROW]);
  MJCL_TRY(mjcl_buffer_reserve(device, &solver->device_rows, count * row_bytes, error));
  MJCL_TRY(mjcl_buffer_reserve(device, &solver->device_product, MJCL_ROW * row_bytes, error));
  MJCL_TRY(mjcl_buffer_write(device, &solver->device_rows, 0, solver->rows.items, count * row_bytes,
                             error));
  const mjcl_product normal = {.rows = MJCL_ROW,
                               .columns = MJCL_ROW,
                               .depth = count,
                               .a = {solver->device_rows.memory, .is_transposed = true},
                               .b = {.memory = solver->device_rows.memory},
                               .c = {.memory = solver->device_product.memory}};
  MJCL_TRY(mjcl_gemm(device, &normal, error));
  return mjcl_buffer_read(device, &solver->device_product, product, MJCL_ROW * row_bytes, error);
}

// With the residuals as a last column, one product holds both sides of the normal equations.
static mjcl_status find_equations(mjcl_solver* solver, const mjcl_optics* shrunk, uint32_t unknowns,
                                  double equations[MJCL_ROW * MJCL_ROW], mjcl_error* error) {
  const size_t count = solver->pairs.count;
  if (!MJCL_LIST_RESIZE(&solver->rows, count * MJCL_ROW)) {
    return MJCL_NO_MEMORY("the normal equations");
  }
  for (size_t i = 0; i < count; i++) {
    double row[MJCL_ROW];
    mjcl_pair_row(solver, shrunk, &solver->pairs.items[i], unknowns, row);
    for (size_t k = 0; k < MJCL_ROW; k++) {
      solver->rows.items[i * MJCL_ROW + k] = (float)row[k];
    }
  }
  float product[MJCL_ROW * MJCL_ROW];
  if (unknowns == MJCL_POSE_BITS) {
    multiply_on_host(solver->rows.items, count, product);
  } else {
    MJCL_TRY(mjcl_device_finish(&solver->renderer->device,
                                enqueue_product(solver, count, product, error), error));
  }
  for (int i = 0; i < MJCL_ROW * MJCL_ROW; i++) {
    equations[i] = product[i];
  }
  return MJCL_OK;
}

// Returns the step's length.
static double solve(const mjcl_eigen* eigen, const double* equations, double damping,
                    double step[MJCL_UNKNOWNS]) {
  double squared = 0;
  memset(step, 0, MJCL_UNKNOWNS * sizeof *step);
  for (int i = 0; i < eigen->count; i++) {
    double pull = 0;
    for (int k = 0; k < MJCL_UNKNOWNS; k++) {
      pull -= eigen->vectors[i][k] * equations[k * MJCL_ROW + MJCL_UNKNOWNS];
    }
    pull /= fabs(eigen->values[i]) + damping * eigen->values[eigen->count - 1];
    for (int k = 0; k < MJCL_UNKNOWNS; k++) {
      step[k] += pull * eigen->vectors[i][k];
    }
    squared += pull * pull;
  }
  return sqrt(squared);
}

static bool is_plausible(const mjcl_solver* solver, const mjcl_optics* optics) {
  bool is = fabs(optics->swell_px) < fmax(2, MOST_SWELL_RAD * solver->first.focal_px[0]);
  for (int axis = 0; axis < 2; axis++) {
    is &= fabs(log(optics->focal_px[axis] / solver->first.focal_px[axis])) < log(MOST_ZOOM);
  }
  return is;
}

// *length_out is 0 if no step lowers the loss.
static mjcl_status take_step(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guess,
                             uint32_t unknowns, double* length_out, mjcl_error* error) {
  const mjcl_optics shrunk = mjcl_optics_shrunk(&guess->optics, level->factor);
  double equations[MJCL_ROW * MJCL_ROW];
  MJCL_TRY(find_equations(solver, &shrunk, unknowns, equations, error));
  const mjcl_eigen eigen = mjcl_eigen_of(equations, MJCL_ROW, unknowns);
  const double loss = total_loss(solver, &shrunk);
  double damping = LEAST_DAMPING;
  for (int i = 0; i < MOST_TRIES; i++, damping *= 30) {
    double step[MJCL_UNKNOWNS];
    *length_out = solve(&eigen, equations, damping, step);
    const mjcl_optics moved = mjcl_optics_moved(&guess->optics, step);
    const mjcl_optics moved_shrunk = mjcl_optics_shrunk(&moved, level->factor);
    if (*length_out < LONGEST_STEP && is_plausible(solver, &moved) &&
        total_loss(solver, &moved_shrunk) < loss) {
      guess->optics = moved;
      return MJCL_OK;
    }
  }
  *length_out = 0;
  return MJCL_OK;
}

mjcl_status mjcl_descend(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guess,
                         uint32_t unknowns, double reach_px, mjcl_error* error) {
  const double settled = SETTLED_PX * level->factor / guess->optics.focal_px[0];
  const double limit_px = mjcl_limit_px(solver, level, MJCL_CUE_COLOR);
  for (int i = 0; i < MOST_STEPS; i++, reach_px *= REACH_DECAY) {
    MJCL_TRY(mjcl_pair_up(solver, level, guess, reach_px, error));
    double length = 0;
    if (solver->pairs.count >= LEAST_PAIRS) {
      MJCL_TRY(take_step(solver, level, guess, unknowns, &length, error));
    }
    if (length < settled && reach_px <= limit_px) {
      break;
    }
  }
  return mjcl_pair_up(solver, level, guess, 0, error);
}
