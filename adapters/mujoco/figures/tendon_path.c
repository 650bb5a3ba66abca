// Draws a spatial tendon in one environment.
#include "adapters/mujoco/adapter.h"

enum { WRAP_POINT_ON_PULLEY = -2 };

// MuJoCo keeps an impedance, and the midpoint of its curve, this far from 0 and 1.
#define IMPEDANCE_MARGIN 1e-4

//---------------------------------------------------------------------------- the colour at a limit

static double inside_margins(double value) {
  return fmin(fmax(value, IMPEDANCE_MARGIN), 1 - IMPEDANCE_MARGIN);
}

// The sigmoid under "Solver parameters" in MuJoCo's documentation.
static double impedance(const mjcl_model* m, int64_t id, double violation_m) {
  double solimp[5];
  mjcl_reals(&m->tendon_solimp_lim, id, 5, solimp);
  const double low = inside_margins(solimp[0]), high = inside_margins(solimp[1]);
  const double width_m = solimp[2], middle = inside_margins(solimp[3]), power = fmax(solimp[4], 1);
  if (!(width_m > 0)) {
    return (low + high) / 2;
  }
  const double x = fmin(violation_m / width_m, 1);
  const double y = x <= middle ? middle * pow(x / middle, power)
                               : 1 - (1 - middle) * pow((1 - x) / (1 - middle), power);
  return low + y * (high - low);
}

static mjcl_figure tinted(const mjcl_figure* figure, const mjcl_model* m, double length_m) {
  const int64_t id = figure->geom.object_id;
  const double margin_m = mjcl_real(&m->tendon_margin, id);
  const double over_m = length_m - mjcl_real(&m->tendon_range, 2 * id + 1) + margin_m;
  const double under_m = mjcl_real(&m->tendon_range, 2 * id) - length_m + margin_m;
  mjcl_figure result = *figure;
  if (figure->shows_limit && (over_m > 0 || under_m > 0)) {
    const float share = (float)impedance(m, id, over_m > 0 ? over_m : under_m);
    float* rgba = result.geom.material.rgba;
    for (int channel = 0; channel < 3; channel++) {
      rgba[channel] += share * (mjcl_float(&m->rgba_constraint, channel) - rgba[channel]);
    }
  }
  return result;
}

//-------------------------------------------------------------------------------- from site to site

// Returns the length. Only measures if `figure` is NULL.
static double follow_sites(const mjcl_figure* figure, int64_t id, mjcl_sketch* sketch) {
  const mjcl_model* m = &sketch->adapter->model;
  const int64_t first = mjcl_int(&m->tendon_adr, id);
  double length_m = 0, divisor = 1;
  mjcl_vec last = {0};
  bool has_last = false;
  for (int64_t i = first; i < first + mjcl_int(&m->tendon_num, id); i++) {
    if (mjcl_int(&m->wrap_type, i) == MJ_WRAP_PULLEY) {
      divisor = mjcl_real(&m->wrap_prm, i);
      has_last = false;
    } else if (mjcl_int(&m->wrap_type, i) == MJ_WRAP_SITE) {
      const mjcl_vec next = mjcl_site_position(sketch, mjcl_int(&m->wrap_objid, i));
      length_m += has_last ? mjcl_distance(last, next) / divisor : 0;
      if (has_last && figure) {
        mjcl_draw_link(sketch, figure, last, next);
      }
      last = next;
      has_last = true;
    }
  }
  return length_m;
}

static void draw_between_sites(const mjcl_figure* figure, mjcl_sketch* sketch) {
  const mjcl_model* m = &sketch->adapter->model;
  const int64_t id = figure->geom.object_id, first = mjcl_int(&m->tendon_adr, id);
  const double length_m = follow_sites(NULL, id, sketch);
  if (figure->is_cable || length_m < figure->hanging_length_m) {
    mjcl_draw_catenary(sketch, figure, mjcl_site_position(sketch, mjcl_int(&m->wrap_objid, first)),
                       mjcl_site_position(sketch, mjcl_int(&m->wrap_objid, first + 1)));
    return;
  }
  // Of a tendon that should wrap, this length is too short to judge by.
  const mjcl_figure colored = figure->wraps ? *figure : tinted(figure, m, length_m);
  follow_sites(&colored, id, sketch);
}

//-------------------------------------------------------------------------- through the wrap points

typedef struct {
  mjcl_array points;
  mjcl_array objects;  // per point: the geom that it is on, or below 0
  int64_t first, last;
  double length_m;
} path;

static path read_path(const mjcl_sketch* sketch, int64_t id) {
  const mjcl_model* m = &sketch->adapter->model;
  const void* data = sketch->data;
  const size_t most_points = 2 * m->wrap_type.count;
  const int64_t first = ((const int*)MJCL_DATA(m, data, ten_wrapadr))[id];
  return (path){
      MJCL_REALS((const double*)MJCL_DATA(m, data, wrap_xpos), 3 * most_points),
      {.data = MJCL_DATA(m, data, wrap_obj), .count = most_points, .element_bytes = sizeof(int)},
      first,
      first + ((const int*)MJCL_DATA(m, data, ten_wrapnum))[id] - 1,
      ((const double*)MJCL_DATA(m, data, ten_length))[id]};
}

// These three are about the piece from point i to the next.
static bool joins_branches(const path* p, int64_t i) {
  return mjcl_int(&p->objects, i) == WRAP_POINT_ON_PULLEY ||
         mjcl_int(&p->objects, i + 1) == WRAP_POINT_ON_PULLEY;
}

static bool is_on_geom(const path* p, int64_t i) {
  return mjcl_int(&p->objects, i) >= 0 && mjcl_int(&p->objects, i) == mjcl_int(&p->objects, i + 1);
}

// A piece that is not on a geom has only its ends set.
static mjcl_arc read_piece(const mjcl_sketch* sketch, const path* p, int64_t i) {
  mjcl_vec around[4];
  for (int k = 0; k < 4; k++) {
    around[k] = mjcl_vec_at(&p->points, i - 1 + k);
  }
  return is_on_geom(p, i) ? mjcl_arc_around(sketch, mjcl_int(&p->objects, i), around)
                          : (mjcl_arc){.from = around[1], .to = around[2]};
}

// The index in the model's wrap arrays of the tendon's next entry of a type, from `start` on.
static int64_t next_entry(const mjcl_model* m, int64_t start, int64_t type) {
  while ((size_t)start < m->wrap_type.count && mjcl_int(&m->wrap_type, start) != type) {
    start++;
  }
  return start;
}

// The wrap points do not show the whole turns on a spool, but the tendon's length does.
static double wound_angle(const mjcl_sketch* sketch, int64_t id, const path* p, int64_t on_spool) {
  const mjcl_model* m = &sketch->adapter->model;
  double left_m = p->length_m, divisor = 1, spool_divisor = 1;
  int64_t pulley = mjcl_int(&m->tendon_adr, id) - 1;
  for (int64_t i = p->first; i < p->last; i++) {
    if (mjcl_int(&p->objects, i) == WRAP_POINT_ON_PULLEY) {
      pulley = next_entry(m, pulley + 1, MJ_WRAP_PULLEY);
      divisor = mjcl_real(&m->wrap_prm, pulley);
    } else if (i == on_spool) {
      spool_divisor = divisor;
    } else if (!joins_branches(p, i)) {
      const mjcl_arc piece = read_piece(sketch, p, i);
      left_m -= (is_on_geom(p, i) ? mjcl_arc_length(&piece) : mjcl_distance(piece.from, piece.to)) /
                divisor;
    }
  }
  const mjcl_arc arc = read_piece(sketch, p, on_spool);
  const double wound_m = left_m * spool_divisor;
  const double angle_rad =
      sqrt(fmax(wound_m * wound_m - mjcl_dot(arc.rise, arc.rise), 0)) / mjcl_length(arc.outward);
  return arc.angle_rad + 2 * MJCL_PI * fmax(round((angle_rad - arc.angle_rad) / (2 * MJCL_PI)), 0);
}

static bool is_spool(const mjcl_figure* figure, const mjcl_model* m, int64_t geom) {
  const int64_t first = mjcl_int(&m->tendon_adr, figure->geom.object_id);
  return figure->winds && geom == mjcl_int(&m->wrap_objid, next_entry(m, first, MJ_WRAP_SPOOL));
}

static void draw_piece(const mjcl_figure* figure, mjcl_sketch* sketch, const path* p, int64_t i) {
  const mjcl_model* m = &sketch->adapter->model;
  mjcl_arc piece = read_piece(sketch, p, i);
  if (!is_on_geom(p, i)) {
    mjcl_draw_link(sketch, figure, piece.from, piece.to);
  } else if (m->engine.version < MJCL_MUJOCO_3_15) {
    mjcl_figure chord = *figure;
    chord.geom.size[0] = chord.geom.size[1] = figure->geom.size[0] / 2;
    mjcl_draw_link(sketch, &chord, piece.from, piece.to);
  } else if (is_spool(figure, m, mjcl_int(&p->objects, i))) {
    piece.angle_rad = wound_angle(sketch, figure->geom.object_id, p, i);
    const double links = ceil(mjcl_real(&m->numslices, 0) * piece.angle_rad / (2 * MJCL_PI));
    mjcl_draw_arc(sketch, figure, &piece, (int64_t)fmin(links, MJCL_MOST_SPOOL_LINKS));
  } else {
    const double half_turns = fmin(piece.angle_rad / MJCL_PI, 1);
    mjcl_draw_arc(sketch, figure, &piece, lround((double)mjcl_curve_links(m) * half_turns));
  }
}

void mjcl_draw_tendon(const mjcl_figure* figure, mjcl_sketch* sketch) {
  if (!figure->wraps || !sketch->data) {
    draw_between_sites(figure, sketch);
    return;
  }
  const path p = read_path(sketch, figure->geom.object_id);
  const mjcl_figure colored = tinted(figure, &sketch->adapter->model, p.length_m);
  for (int64_t i = p.first; i < p.last; i++) {
    if (!joins_branches(&p, i)) {
      draw_piece(&colored, sketch, &p, i);
    }
  }
}
