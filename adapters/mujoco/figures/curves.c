// The curves of a tendon: around a geom, and hanging.
#include "adapters/mujoco/adapter.h"

enum { MOST_CURVE_LINKS = 63 };  // as in recent releases of MuJoCo

// An arc that ends less than this before its start is rounding, and not a whole turn.
#define LEAST_TURN_BACK_RAD 1e-6
// A tendon so many times longer than the gap that it spans hangs as a V.
#define STEEPEST_CATENARY 100

int64_t mjcl_curve_links(const mjcl_model* m) {
  const int64_t slices = mjcl_int(&m->numslices, 0);
  return slices < 2 ? 2 : slices > MOST_CURVE_LINKS ? MOST_CURVE_LINKS : slices;
}

mjcl_arc mjcl_arc_around(const mjcl_sketch* sketch, int64_t geom, const mjcl_vec path[4]) {
  const mjcl_model* m = &sketch->adapter->model;
  const mjcl_pose body = mjcl_body_pose(&sketch->poses, mjcl_int(&m->geom_bodyid, geom));
  mjcl_arc arc = {.from = path[1],
                  .to = path[2],
                  .center = mjcl_pose_point(body, mjcl_vec_at(&m->geom_pos, geom))};

  // The straight pieces on either side tell which way round it goes.
  const mjcl_vec entry = mjcl_minus(arc.from, arc.center), exit = mjcl_minus(arc.to, arc.center);
  mjcl_vec axis = mjcl_unit(mjcl_along(mjcl_cross(entry, mjcl_minus(path[1], path[0])),
                                       mjcl_cross(exit, mjcl_minus(path[3], path[2])), 1));
  if (mjcl_int(&m->geom_type, geom) == MJ_CYLINDER) {
    const mjcl_vec z =
        mjcl_rotate(body.quat, mjcl_rotate(mjcl_quat_at(&m->geom_quat, geom), (mjcl_vec){0, 0, 1}));
    axis = mjcl_times(z, mjcl_dot(z, axis) < 0 ? -1 : 1);
    arc.center = mjcl_along(arc.center, axis, mjcl_dot(entry, axis));
    arc.rise = mjcl_times(axis, mjcl_dot(mjcl_minus(exit, entry), axis));
  }
  arc.outward = mjcl_minus(arc.from, arc.center);
  arc.onward = mjcl_cross(axis, arc.outward);
  const mjcl_vec end = mjcl_minus(arc.to, arc.center);
  const double angle_rad = atan2(mjcl_dot(end, arc.onward), mjcl_dot(end, arc.outward));
  arc.angle_rad = angle_rad < -LEAST_TURN_BACK_RAD ? angle_rad + 2 * MJCL_PI : fmax(angle_rad, 0);
  return arc;
}

double mjcl_arc_length(const mjcl_arc* arc) {
  return hypot(arc->angle_rad * mjcl_length(arc->outward), mjcl_length(arc->rise));
}

void mjcl_draw_arc(mjcl_sketch* sketch, const mjcl_figure* figure, const mjcl_arc* arc,
                   int64_t link_count) {
  mjcl_vec last = arc->from;
  for (int64_t i = 1; i < link_count; i++) {
    const double share = (double)i / (double)link_count;
    mjcl_vec next = mjcl_along(arc->center, arc->rise, share);
    next = mjcl_along(next, arc->outward, cos(share * arc->angle_rad));
    next = mjcl_along(next, arc->onward, sin(share * arc->angle_rad));
    mjcl_draw_link(sketch, figure, last, next);
    last = next;
  }
  mjcl_draw_link(sketch, figure, last, arc->to);
}

// The x > 0 with sinh(x) = ratio * x, for a ratio above 1. The first guess is too large and the
// function is convex, so Newton's steps go down until rounding stops them.
static double solve_sinh(double ratio) {
  double x = sqrt(6 * (ratio - 1));
  for (int step = 0; step < 64; step++) {
    const double next = x - (sinh(x) - ratio * x) / (cosh(x) - ratio);
    if (!(next < x && next > 0)) {
      break;
    }
    x = next;
  }
  return x;
}

void mjcl_draw_catenary(mjcl_sketch* sketch, const mjcl_figure* figure, mjcl_vec from,
                        mjcl_vec to) {
  const mjcl_model* m = &sketch->adapter->model;
  const mjcl_vec up = mjcl_times(mjcl_unit(mjcl_vec_at(&m->gravity, 0)), -1);
  const double length_m = figure->hanging_length_m, rise_m = mjcl_dot(mjcl_minus(to, from), up);
  const mjcl_vec gap = mjcl_along(mjcl_minus(to, from), up, -rise_m);
  const double gap_m = mjcl_length(gap);
  const double ratio = sqrt(length_m * length_m - rise_m * rise_m) / gap_m;

  mjcl_vec last = from;
  if (ratio > 1 && length_m > STEEPEST_CATENARY * gap_m) {
    const double fall_m = sqrt(length_m * length_m - gap_m * gap_m), drop_m = (fall_m - rise_m) / 2;
    last = mjcl_along(mjcl_along(from, up, -drop_m), gap, drop_m / fall_m);
    mjcl_draw_link(sketch, figure, from, last);
  } else if (ratio > 1) {
    // The height is scale * cosh((x - lowest) / scale), plus a constant.
    const double scale_m = gap_m / (2 * solve_sinh(ratio));
    const double lowest_m = gap_m / 2 - scale_m * atanh(rise_m / length_m);
    const int64_t link_count = mjcl_curve_links(m);
    for (int64_t i = 1; i < link_count; i++) {
      const double share = (double)i / (double)(link_count + 1);  // MuJoCo's last link is double
      const double height_m =
          scale_m * (cosh((share * gap_m - lowest_m) / scale_m) - cosh(lowest_m / scale_m));
      const mjcl_vec next = mjcl_along(mjcl_along(from, gap, share), up, height_m);
      mjcl_draw_link(sketch, figure, last, next);
      last = next;
    }
  }
  mjcl_draw_link(sketch, figure, last, to);
}
