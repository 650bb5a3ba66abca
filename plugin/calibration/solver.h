// The parts of the solver. It draws a guess, takes marks on the scene from that picture, pairs them
// with what the given pictures show, and moves the guess until the pairs meet.
#ifndef MJCL_CALIBRATION_SOLVER_H_
#define MJCL_CALIBRATION_SOLVER_H_

#include "calibration/edges.h"
#include "calibration/optics.h"
#include "render/renderer.h"

// What is compared. The first three are edges.
typedef enum mjcl_cue {
  MJCL_CUE_MASK,
  MJCL_CUE_STEP,  // in depth; only where there are no masks
  MJCL_CUE_COLOR,
  MJCL_CUE_SURFACE,  // the depth itself
  MJCL_CUE_COUNT
} mjcl_cue;

// The given pictures at one size.
typedef struct mjcl_level {
  int factor;  // one of its pixels is so many of theirs wide
  int width_px, height_px;
  size_t view_count;  // it may have only some of the views
  bool is_coarse;     // for the search, which needs a wide reach more than precision
  // The edges of such a cue are all the scene's, so they look for marks as marks look for them.
  bool is_mutual[MJCL_CUE_COUNT];
  MJCL_LIST(mjcl_edges) edges;  // (view_count x MJCL_CUE_COUNT)
} mjcl_level;

// A point of the scene that a guess shows. Both vectors are in the frame of the camera's body.
typedef struct mjcl_mark {
  mjcl_vec point;
  union {
    float normal[3];         // of an edge, at right angles to the camera's axis
    float depth_slope_m[2];  // of a surface, by column and by row
  };
} mjcl_mark;

typedef struct mjcl_tally {
  double count;        // of the marks or edges that looked for a partner
  double unread;       // of those, where the depth picture has no reading
  double agreeing;     // found one within the cue's limit
  double loss;         // the sum over all of them, from 0 to 1 each
  double distance_px;  // likewise, each up to that limit
} mjcl_tally;

typedef struct mjcl_guess {
  mjcl_optics optics;  // for pictures of the given size
  MJCL_LIST(mjcl_mark) marks;
  MJCL_LIST(size_t) mark_starts;          // (view_count x MJCL_CUE_COUNT + 1)
  double cost;                            // from 0 to 1, as last paired
  mjcl_tally tallies[MJCL_CUE_COUNT][2];  // of marks, and of edges
} mjcl_guess;

// Its residual, in the level's pixels, is slope . (column, row, depth, swell) - offset.
typedef struct mjcl_pair {
  mjcl_vec point;
  double offset;
  float slope[4];
  float slide_px;  // how far apart the two lie along the edge
  float distance_px;
  uint32_t view;
  uint32_t cue;
} mjcl_pair;

typedef struct mjcl_solver {
  mjcl_renderer* renderer;
  const mjcl_batch* views;
  mjcl_calibrate_desc desc;  // with its defaults filled in
  mjcl_scene scene;          // a copy of the renderer's
  mjcl_camera camera;
  mjcl_optics first;
  bool uses[MJCL_CUE_COUNT];
  bool compares_all;  // depth and colour count outside the foreground too
  bool is_still;      // the camera's body is at one place in all views

  // Of the last pairing.
  MJCL_LIST(mjcl_pair) pairs;
  MJCL_LIST(mjcl_tally) view_tallies;
  double scale_px[MJCL_CUE_COUNT];  // a pair that is further apart has no pull

  // Kept only to spare allocations.
  mjcl_edges edges;
  mjcl_edge_scratch edge_scratch;
  MJCL_LIST(uint8_t) planes;
  MJCL_LIST(float) poses;
  MJCL_LIST(mjcl_geom) extra_geoms;
  MJCL_LIST(mjcl_camera) cameras;
  MJCL_LIST(float) depth;
  MJCL_LIST(float) coverage;
  MJCL_LIST(uint8_t) rgb;
  MJCL_LIST(float) rows;
  mjcl_buffer device_rows, device_product;
} mjcl_solver;

enum { MJCL_MASK_CONTRAST = 80 };

static inline size_t mjcl_level_view(const mjcl_solver* solver, const mjcl_level* level, size_t i) {
  return i * solver->views->env_count / level->view_count;
}

static inline bool mjcl_is_reading(float depth_m) { return depth_m > 0 && depth_m < INFINITY; }

// level.c. After a failure, too, the level must be freed.
mjcl_status mjcl_level_make(mjcl_solver* solver, int factor, bool is_coarse, mjcl_level* level,
                            mjcl_error* error);
void mjcl_level_free(mjcl_level* level);
size_t mjcl_level_edge_count(const mjcl_level* level, mjcl_cue cue);

// marks.c. Draws the guesses as one batch, and replaces their marks.
mjcl_status mjcl_take_marks(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guesses,
                            size_t count, mjcl_error* error);
void mjcl_guess_free(mjcl_guess* guess);

// pairs.c
// The furthest apart that a mark and its partner can be and still agree.
double mjcl_limit_px(const mjcl_solver* solver, const mjcl_level* level, mjcl_cue cue);
// Replaces the solver's pairs, and sets the guess's cost. It looks at least as far as the limit.
mjcl_status mjcl_pair_up(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guess,
                         double reach_px, mjcl_error* error);
// Tukey's biweight, from 0 to 1, of a squared distance in units of its scale.
static inline double mjcl_biweight(double squared) {
  return squared < 1 ? 1 - (1 - squared) * (1 - squared) * (1 - squared) : 1;
}

// descent.c. `unknowns` has a bit for each mjcl_unknown that may change.
enum { MJCL_ROW = MJCL_UNKNOWNS + 1 };
// A pair's derivatives and then its residual, times the root of its weight. Returns that root.
double mjcl_pair_row(const mjcl_solver* solver, const mjcl_optics* shrunk, const mjcl_pair* pair,
                     uint32_t unknowns, double row[MJCL_ROW]);
// Moves a guess until its marks meet the pictures, with a reach that shrinks from `reach_px`.
mjcl_status mjcl_descend(mjcl_solver* solver, const mjcl_level* level, mjcl_guess* guess,
                         uint32_t unknowns, double reach_px, mjcl_error* error);

// starts.c
void mjcl_spread_starts(const mjcl_solver* solver, const mjcl_level* level, size_t first,
                        double widening, mjcl_guess* guesses, size_t count);

// spread.c: how well the last pairs determine a guess.
enum { MJCL_PROBES = 3 };
typedef struct mjcl_spread {
  bool is_finite;
  double covariance[MJCL_UNKNOWNS][MJCL_UNKNOWNS];
  double pose_covariance[36];  // as in mjcl_fit
  double shift_m, turn_rad;    // three deviations of the pose, each in its worst direction
  double weakest[MJCL_PROBES][MJCL_UNKNOWNS];  // unit steps that change the pictures least
} mjcl_spread;
mjcl_status mjcl_find_spread(const mjcl_solver* solver, const mjcl_level* level,
                             const mjcl_guess* guess, uint32_t unknowns, mjcl_spread* spread,
                             mjcl_error* error);

// probe.c. Whether the guess comes back when it is pushed the ways that it is held least.
mjcl_status mjcl_probe(mjcl_solver* solver, const mjcl_level* level, const mjcl_guess* guess,
                       const mjcl_spread* spread, bool* returns_out, mjcl_error* error);

// search.c
enum { MJCL_FINALISTS = 4 };
// The best guess comes first. Each has been paired at the full size.
typedef struct mjcl_finalists {
  mjcl_guess all[MJCL_FINALISTS];
  size_t count;
} mjcl_finalists;
uint32_t mjcl_fitted_unknowns(const mjcl_solver* solver);
mjcl_status mjcl_find_finalists(mjcl_solver* solver, const mjcl_level* full, bool may_try_again,
                                mjcl_finalists* finalists, mjcl_error* error);

// verdict.c
// Whether it fits so well that a wider search would be wasted.
bool mjcl_is_convincing(const mjcl_guess* guess);
// Sets the verdict, the reason and the measures of error.
mjcl_status mjcl_judge(mjcl_solver* solver, const mjcl_level* full, mjcl_finalists* finalists,
                       mjcl_fit* fit, mjcl_error* error);

// overlay.c. `best` was paired last.
void mjcl_paint_overlays(const mjcl_solver* solver, const mjcl_level* full, const mjcl_guess* best);

#endif  // MJCL_CALIBRATION_SOLVER_H_
