// Decides how each spatial tendon is drawn.
#include "adapters/mujoco/adapter.h"
#include "status.h"

enum { MJ_TRANSMISSION_TENDON = 3 };
enum { MJ_DISABLE_CONSTRAINT = 1 << 0, MJ_DISABLE_LIMIT = 1 << 3 };

// What the path of a tendon holds.
typedef struct {
  int64_t geom_count, spool_count;
  bool has_capstan;
  uint32_t foreground_flag;
} survey;

static survey survey_path(const mjcl_mujoco* adapter, int64_t id) {
  const mjcl_model* m = &adapter->model;
  const int64_t first = mjcl_int(&m->tendon_adr, id);
  survey s = {0};
  for (int64_t i = first; i < first + mjcl_int(&m->tendon_num, id); i++) {
    const int64_t type = mjcl_int(&m->wrap_type, i);
    s.geom_count += type > MJ_WRAP_SITE;
    s.spool_count += type == MJ_WRAP_SPOOL;
    s.has_capstan |= mjcl_real(&m->wrap_capstan, i) > 0;
    if (type == MJ_WRAP_SITE) {
      s.foreground_flag |= mjcl_site_foreground_flag(adapter, mjcl_int(&m->wrap_objid, i));
    }
  }
  return s;
}

// Of a stiffness or a damping.
static bool has_term(const mjcl_array* linear, const mjcl_array* higher, int64_t id) {
  const int64_t width = (int64_t)(higher->count / linear->count);
  bool has = mjcl_real(linear, id) != 0;
  for (int64_t i = 0; i < width; i++) {
    has |= mjcl_real(higher, id * width + i) != 0;
  }
  return has;
}

static bool is_actuated(const mjcl_model* m, int64_t id) {
  for (int64_t actuator = 0; (size_t)actuator < m->actuator_trntype.count; actuator++) {
    if (mjcl_int(&m->actuator_trntype, actuator) == MJ_TRANSMISSION_TENDON &&
        mjcl_int(&m->actuator_trnid, 2 * actuator) == id) {
      return true;
    }
  }
  return false;
}

static bool has_gravity(const mjcl_model* m) {
  const int64_t disable_gravity = m->engine.version < MJCL_MUJOCO_3_3_6 ? 1 << 6 : 1 << 7;
  return !(mjcl_int(&m->disableflags, 0) & disable_gravity) &&
         mjcl_length(mjcl_vec_at(&m->gravity, 0)) > 0;
}

// A tendon between two sites hangs if it exerts no force while it is slack.
static void decide_hanging(const mjcl_model* m, int64_t id, mjcl_figure* figure) {
  const bool is_spring = has_term(&m->tendon_stiffness, &m->tendon_stiffnesspoly, id);
  const mjcl_array* slack_range = is_spring ? &m->tendon_lengthspring : &m->tendon_range;
  const bool goes_slack = (is_spring || mjcl_int(&m->tendon_limited, id)) &&
                          mjcl_real(slack_range, 2 * id) == 0 &&
                          mjcl_real(slack_range, 2 * id + 1) > 0;
  const bool damps_when_slack = has_term(&m->tendon_damping, &m->tendon_dampingpoly, id) &&
                                !(is_spring && m->engine.version >= MJCL_MUJOCO_4_1);
  if (goes_slack && !damps_when_slack && mjcl_int(&m->tendon_num, id) == 2 &&
      mjcl_real(&m->tendon_frictionloss, id) == 0 && has_gravity(m) && !is_actuated(m, id)) {
    figure->is_cable = is_spring;
    figure->hanging_length_m = mjcl_real(slack_range, 2 * id + 1);
  }
}

// Only then does MuJoCo colour a tendon by its state.
static bool has_default_color(const mjcl_model* m, int64_t id) {
  float rgba[4];
  mjcl_floats(&m->tendon_rgba, id, 4, rgba);
  return mjcl_int(&m->tendon_matid, id) < 0 && mjcl_is_default_rgba(rgba);
}

static bool shows_limit(const mjcl_model* m, int64_t id) {
  return m->engine.version >= MJCL_MUJOCO_3_3_7 && mjcl_int(&m->tendon_limited, id) &&
         !(mjcl_int(&m->disableflags, 0) & (MJ_DISABLE_CONSTRAINT | MJ_DISABLE_LIMIT)) &&
         has_default_color(m, id);
}

static mjcl_status warn_of_differences(mjcl_mujoco* adapter, const mjcl_figure* figure,
                                       const survey* s, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const int64_t id = figure->geom.object_id;
  if (s->has_capstan && has_default_color(m, id)) {
    MJCL_TRY(mjcl_warn(adapter, error,
                       "a tendon with capstan friction is drawn grey, and not coloured by its "
                       "tension; give it an rgba or a material to get MuJoCo's picture"));
  }
  if (s->spool_count > 1) {
    MJCL_TRY(mjcl_warn(adapter, error,
                       "a tendon on several spools is drawn without its whole turns on them"));
  }
  if (figure->is_cable && m->tendon_plasticadr.count > 0 &&
      mjcl_int(&m->tendon_plasticadr, id) >= 0) {
    MJCL_TRY(mjcl_warn(adapter, error,
                       "a plastic tendon hangs at its springlength, even after it has yielded"));
  }
  return MJCL_OK;
}

static mjcl_status import_tendon(mjcl_mujoco* adapter, int64_t id, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const survey s = survey_path(adapter, id);
  const float radius_m = mjcl_float(&m->tendon_width, id);
  mjcl_figure figure = {.draw = mjcl_draw_tendon,
                        .geom = {.shape = MJCL_SHAPE_CAPSULE,
                                 .flags = s.foreground_flag,
                                 .size = {radius_m, radius_m, 1},
                                 .object_id = (int32_t)id,
                                 .object_type = MJ_OBJECT_TENDON},
                        .wraps = s.geom_count > 0,
                        .winds = s.spool_count == 1,
                        .shows_limit = shows_limit(m, id)};
  // Unlike all else, a tendon with alpha 0 stays in depth and segmentation.
  const mjcl_texture_use use = mjcl_import_moving_material(
      adapter, mjcl_int(&m->tendon_matid, id), &m->tendon_rgba, id, &figure.geom.material);
  MJCL_TRY(mjcl_import_mapping(adapter, use, figure.geom.size, false, &figure.geom, error));
  figure.stretches_texture = figure.geom.material.mapping == MJCL_MAPPING_CUBE && !use.is_uniform;
  decide_hanging(m, id, &figure);
  MJCL_TRY(warn_of_differences(adapter, &figure, &s, error));
  if (figure.wraps) {
    adapter->figures.wrapping_tendon = id;
  }
  const int64_t curve_count = s.geom_count + (figure.hanging_length_m > 0);
  return mjcl_add_figure(adapter, &figure,
                         mjcl_int(&m->tendon_num, id) - 1 + curve_count * mjcl_curve_links(m) +
                             (figure.winds ? MJCL_MOST_SPOOL_LINKS : 0),
                         error);
}

mjcl_status mjcl_import_tendons(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const mjcl_scene_option* shown = &adapter->options.shown;
  for (int64_t id = 0; (size_t)id < m->tendon_adr.count && (shown->show & MJCL_SHOW_TENDON); id++) {
    const bool is_spatial = mjcl_int(&m->wrap_type, mjcl_int(&m->tendon_adr, id)) != MJ_WRAP_JOINT;
    if (is_spatial && mjcl_is_group_shown(shown->tendongroup, mjcl_int(&m->tendon_group, id))) {
      MJCL_TRY(import_tendon(adapter, id, error));
    }
  }
  return MJCL_OK;
}
