// The guesses that the search begins with.
#include "calibration/solver.h"
#include "halton.h"

#define SEARCH_SHARE_OF_DISTANCE 0.25

// From -1 to 1.
static double halton(size_t index, size_t base) { return 2 * mjcl_halton(index, base) - 1; }

// The cube of three such numbers, squeezed into the unit ball.
static mjcl_vec in_ball(size_t index, const size_t bases[3]) {
  const mjcl_vec v = {halton(index, bases[0]), halton(index, bases[1]), halton(index, bases[2])};
  return mjcl_times(mjcl_unit(v), fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z))));
}

static mjcl_pose body_pose(const mjcl_solver* solver, size_t view, uint32_t body) {
  const size_t at = view * solver->scene.body_count + body;
  const float* quat = solver->views->body_quat + 4 * at;
  return (mjcl_pose){mjcl_load(solver->views->body_pos + 3 * at), {quat[0], mjcl_load(quat + 1)}};
}

// The middle of the geoms that are compared, over all views, in the frame of the camera's body.
static bool find_middle(const mjcl_solver* solver, mjcl_vec* middle) {
  const bool takes_all = solver->compares_all && !solver->desc.masks;
  mjcl_vec sum = {0};
  double count = 0;
  for (size_t view = 0; view < solver->views->env_count; view++) {
    const mjcl_pose carrier = body_pose(solver, view, solver->camera.mount.body);
    for (const mjcl_geom* geom = solver->scene.geoms;
         geom && geom < solver->scene.geoms + solver->scene.geom_count; geom++) {
      if (geom->shape > MJCL_SHAPE_PLANE && (takes_all || geom->flags & MJCL_GEOM_FOREGROUND)) {
        const mjcl_vec world =
            mjcl_pose_point(body_pose(solver, view, geom->body), mjcl_load(geom->pos));
        sum = mjcl_along(sum, mjcl_unrotate(carrier.quat, mjcl_minus(world, carrier.pos)), 1);
        count++;
      }
    }
  }
  *middle = mjcl_times(sum, 1 / fmax(count, 1));
  return count > 0;
}

// Where the eye sees the middle of the edges of the best cue that has any.
static mjcl_vec find_target(const mjcl_solver* solver, const mjcl_level* level) {
  const mjcl_optics optics = mjcl_optics_shrunk(&solver->first, level->factor);
  for (mjcl_cue cue = 0; cue < MJCL_CUE_SURFACE; cue++) {
    const double count = (double)mjcl_level_edge_count(level, cue);
    double pixel[2] = {0, 0};
    for (size_t view = 0; view < level->view_count; view++) {
      const mjcl_edges* edges = &level->edges.items[view * MJCL_CUE_COUNT + cue];
      for (size_t i = 0; i < edges->all.count; i++) {
        pixel[0] += edges->all.items[i].x / count;
        pixel[1] += edges->all.items[i].y / count;
      }
    }
    mjcl_vec ray;
    if (count > 0 && mjcl_optics_unproject(&optics, pixel, &ray)) {
      return mjcl_unit(ray);
    }
  }
  return (mjcl_vec){0, 0, 1};
}

// Turns the eye the shortest way until it sees `middle` in the direction `target`.
static void aim(mjcl_optics* optics, mjcl_vec middle, mjcl_vec target) {
  const mjcl_vec seen = mjcl_unit(mjcl_to_eye(optics, middle)), axis = mjcl_cross(target, seen);
  mjcl_optics_turn(optics,
                   mjcl_times(mjcl_unit(axis), atan2(mjcl_length(axis), mjcl_dot(target, seen))));
}

// Start 0 is the first guess, and start 1 is that, aimed. A turn soon loses the robot from view, so
// most of the others are aimed at it too, and keep only their roll. A wrist camera sees only a part
// of the scene, which may not be its middle, so there it is half of them; without masks, none.
void mjcl_spread_starts(const mjcl_solver* solver, const mjcl_level* level, size_t first,
                        double widening, mjcl_guess* guesses, size_t count) {
  static const size_t bases[] = {3, 5, 7, 11, 13, 2};
  mjcl_vec middle;
  const bool has_middle = find_middle(solver, &middle);
  const bool can_aim =
      has_middle && (solver->is_still || solver->desc.masks || !solver->compares_all);
  const mjcl_vec target = find_target(solver, level), eye = solver->first.body_from_eye.pos;
  const double distance_m =
      has_middle ? fmax(mjcl_distance(eye, middle), solver->camera.near_m) : 1;
  const double search_m =
      solver->desc.search_m > 0 ? solver->desc.search_m : SEARCH_SHARE_OF_DISTANCE * distance_m;
  for (size_t i = first; i < first + count; i++) {
    mjcl_optics* optics = &guesses[i - first].optics;
    *optics = solver->first;
    optics->distance_m = distance_m;
    // Counted so that the aimed starts skip no point of the sequence.
    const size_t index = !can_aim ? i : solver->is_still ? i - i / 4 : i / 2;
    const double extent = i <= (size_t)can_aim ? 0 : widening;
    mjcl_vec turn = mjcl_times(in_ball(index, bases + 3), extent * solver->desc.search_rad);
    optics->body_from_eye.pos = mjcl_along(eye, in_ball(index, bases), extent * search_m);
    const bool is_aimed = can_aim && (solver->is_still ? i % 4 != 0 : i % 2 != 0);
    if (is_aimed) {
      turn = (mjcl_vec){0, 0, halton(index, 2) * extent * solver->desc.search_rad};
    }
    mjcl_optics_turn(optics, turn);
    if (is_aimed) {
      aim(optics, middle, target);
    }
  }
}
