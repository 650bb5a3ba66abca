// The slider and the connecting rod of each slider-crank actuator.
#include "adapters/mujoco/adapter.h"
#include "status.h"

enum { MJ_TRANSMISSION_SLIDER_CRANK = 2 };

typedef struct {
  mjcl_vec base, pin, crank;
  bool is_broken;  // the rod is too short to reach
} linkage;

static linkage solve_linkage(const mjcl_sketch* sketch, int64_t id) {
  const mjcl_model* m = &sketch->adapter->model;
  const int64_t base_site = mjcl_int(&m->actuator_trnid, 2 * id + 1);
  const mjcl_vec crank = mjcl_site_position(sketch, mjcl_int(&m->actuator_trnid, 2 * id));
  const mjcl_vec base = mjcl_site_position(sketch, base_site);
  const mjcl_vec axis =
      mjcl_rotate(mjcl_body_pose(&sketch->poses, mjcl_int(&m->site_bodyid, base_site)).quat,
                  mjcl_rotate(mjcl_quat_at(&m->site_quat, base_site), (mjcl_vec){0, 0, 1}));

  // The pin is on the axis, a rod's length from the crank, or else as near to it as can be.
  const mjcl_vec foot = mjcl_along(base, axis, mjcl_dot(mjcl_minus(crank, base), axis));
  const double rod_m = mjcl_real(&m->actuator_cranklength, id), gap_m = mjcl_distance(crank, foot);
  const mjcl_vec pin = mjcl_along(foot, axis, -sqrt(fmax(rod_m * rod_m - gap_m * gap_m, 0)));
  return (linkage){base, pin, crank, gap_m > rod_m};
}

static void draw_slider(const mjcl_figure* slider, mjcl_sketch* sketch) {
  const linkage solved = solve_linkage(sketch, slider->geom.object_id);
  mjcl_draw_link(sketch, slider, solved.base, solved.pin);
}

static void draw_rod(const mjcl_figure* figure, mjcl_sketch* sketch) {
  const linkage solved = solve_linkage(sketch, figure->geom.object_id);
  mjcl_figure rod = *figure;
  if (solved.is_broken) {
    mjcl_floats(&sketch->adapter->model.rgba_crankbroken, 0, 4, rod.geom.material.rgba);
  }
  mjcl_draw_link(sketch, &rod, solved.pin, solved.crank);
}

static mjcl_status import_slider_crank(mjcl_mujoco* adapter, int64_t id, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const float radius_m = mjcl_float(&m->meansize, 0) * mjcl_float(&m->scale_slidercrank, 0);
  mjcl_figure slider = {.draw = draw_slider,
                        .geom = {.shape = MJCL_SHAPE_CYLINDER,
                                 .size = {radius_m, radius_m},
                                 .object_id = (int32_t)id,
                                 .object_type = MJ_OBJECT_ACTUATOR}};
  for (int k = 0; k < 2; k++) {
    slider.geom.flags |=
        mjcl_site_foreground_flag(adapter, mjcl_int(&m->actuator_trnid, 2 * id + k));
  }
  float rgba[4];
  mjcl_floats(&m->rgba_slidercrank, 0, 4, rgba);
  mjcl_import_material(adapter, -1, rgba, &slider.geom.material);
  MJCL_TRY(mjcl_add_figure(adapter, &slider, 1, error));

  mjcl_figure rod = slider;
  rod.draw = draw_rod;
  rod.geom.shape = MJCL_SHAPE_CAPSULE;
  rod.geom.size[0] = rod.geom.size[1] = radius_m / 2;
  return mjcl_add_figure(adapter, &rod, 1, error);
}

// No group or flag hides them.
mjcl_status mjcl_import_rods(mjcl_mujoco* adapter, mjcl_error* error) {
  const mjcl_array* types = &adapter->model.actuator_trntype;
  for (int64_t id = 0; (size_t)id < types->count; id++) {
    if (mjcl_int(types, id) == MJ_TRANSMISSION_SLIDER_CRANK) {
      MJCL_TRY(import_slider_crank(adapter, id, error));
    }
  }
  return MJCL_OK;
}
