// Pictures on which a person can check a fit.
#include <string.h>

#include "calibration/solver.h"

static const uint8_t mask_tint[3] = {60, 120, 255};
static const uint8_t fitting[3] = {0, 255, 0};
static const uint8_t missing[3] = {255, 0, 0};

// The colours; else the depth, with what is near bright. Masks tint it.
static void paint_given(const mjcl_calibrate_desc* given, size_t pixel, double distance_m) {
  const float depth_m = given->depth ? given->depth[pixel] : 0;
  const uint8_t grey =
      mjcl_is_reading(depth_m) ? (uint8_t)(255 * distance_m / (distance_m + depth_m)) : 0;
  for (size_t channel = 0; channel < 3; channel++) {
    const uint8_t value = given->rgb ? given->rgb[3 * pixel + channel] : grey;
    given->overlays[3 * pixel + channel] = given->masks && given->masks[pixel]
                                               ? (uint8_t)((3 * value + 2 * mask_tint[channel]) / 5)
                                               : value;
  }
}

static void paint_point(const mjcl_solver* solver, const mjcl_optics* optics, size_t view,
                        mjcl_vec point, const uint8_t color[3]) {
  const size_t width = solver->camera.width_px, height = solver->camera.height_px;
  double pixel[2];
  if (mjcl_optics_project(optics, mjcl_to_eye(optics, point), pixel) && pixel[0] >= 0 &&
      pixel[1] >= 0 && pixel[0] <= (double)(width - 1) && pixel[1] <= (double)(height - 1)) {
    const size_t row = view * height + (size_t)lround(pixel[1]);
    memcpy(solver->desc.overlays + 3 * (row * width + (size_t)lround(pixel[0])), color, 3);
  }
}

void mjcl_paint_overlays(const mjcl_solver* solver, const mjcl_level* full,
                         const mjcl_guess* best) {
  const size_t count = full->view_count * solver->camera.width_px * solver->camera.height_px;
  for (size_t pixel = 0; pixel < count; pixel++) {
    paint_given(&solver->desc, pixel, best->optics.distance_m);
  }
  for (size_t view = 0; view < full->view_count; view++) {
    const size_t* starts = &best->mark_starts.items[view * MJCL_CUE_COUNT];
    for (size_t i = starts[0]; i < starts[MJCL_CUE_COUNT]; i++) {
      paint_point(solver, &best->optics, view, best->marks.items[i].point, missing);
    }
  }
  for (size_t i = 0; i < solver->pairs.count; i++) {
    const mjcl_pair* pair = &solver->pairs.items[i];
    if (pair->distance_px < mjcl_limit_px(solver, full, pair->cue)) {
      paint_point(solver, &best->optics, pair->view, pair->point, fitting);
    }
  }
}
