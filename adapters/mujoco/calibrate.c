// Calibration from a model's states, and its result as MJCF.
#include <stdio.h>
#include <string.h>

#include <mjcl/mujoco_calibrate.h>

#include "adapters/mujoco/adapter.h"
#include "calibration/numbers.h"
#include "status.h"

// MJCF takes intrinsics only with a sensor. Any size of pixel gives the same picture.
#define PIXEL_M 1e-5

typedef struct {
  const mjcl_calibrate_desc* desc;
  size_t view_count;
  mjcl_fit* fit;
} request;

static const char* name_of(const mjcl_model* m, const mjcl_array* addresses, int64_t id) {
  const char* name = id >= 0 ? mjcl_rows(&m->names, mjcl_int(addresses, id), 1, 1) : NULL;
  return name ? name : "";
}

static void print_name(FILE* out, const char* name) {
  for (const char* c = name; *c; c++) {
    (void)fputs(c == name ? " name=\"" : "", out);
    (void)fprintf(out, strchr("\"&<>\t\n\r", *c) ? "&#%d;" : "%c", *c);
    (void)fputs(c[1] ? "" : "\"", out);
  }
}

static void print_attribute(FILE* out, const char* name, const double* values, int count) {
  (void)fprintf(out, " %s=\"", name);
  for (int i = 0; i < count; i++) {
    (void)fprintf(out, i + 1 < count ? "%.8g " : "%.8g\"", values[i] + 0.0);
  }
}

static void print_camera(FILE* out, const mjcl_model* m, const char* name, const mjcl_fit* fit) {
  const mjcl_intrinsics* lens = &fit->intrinsics;
  const double* k = lens->matrix;
  const double size[] = {lens->width_px, lens->height_px};
  const double down = m->engine.version < MJCL_MUJOCO_3_6 ? -1 : 1;
  const double principal[] = {(size[0] - 1) / 2 - k[2], down * ((size[1] - 1) / 2 - k[5])};
  bool has_lens = lens->is_fisheye;
  for (int i = 0; i < 8; i++) {
    has_lens |= lens->distortion[i] != 0;
  }
  (void)fputs("<camera", out);
  print_name(out, name);
  print_attribute(out, "pos", fit->pos, 3);
  print_attribute(out, "quat", fit->quat, 4);
  if (k[0] == k[4] && principal[0] == 0 && principal[1] == 0 && !has_lens) {
    const double fovy_deg = 2 * atan(size[1] / 2 / k[4]) / MJCL_RADIANS_PER_DEGREE;
    (void)fprintf(out, " fovy=\"%.6g\"", fovy_deg);
  } else {
    print_attribute(out, "resolution", size, 2);
    print_attribute(out, "sensorsize", (const double[]){size[0] * PIXEL_M, size[1] * PIXEL_M}, 2);
    print_attribute(out, "focalpixel", (const double[]){k[0], k[4]}, 2);
    print_attribute(out, "principalpixel", principal, 2);
  }
  if (has_lens && m->cam_distortion.count > 0) {
    (void)fputs(lens->is_fisheye ? " projection=\"fisheye\"" : "", out);
    print_attribute(out, "distortion", lens->distortion, lens->is_fisheye ? 4 : 8);
  }
  (void)fputs("/>", out);
}

static mjcl_status write_mjcf(const mjcl_model* m, const char* name, mjcl_fit* fit,
                              mjcl_error* error) {
  FILE* out = fmemopen(fit->mjcf, sizeof fit->mjcf, "w");
  if (!out) {
    return MJCL_NO_MEMORY("the MJCF");
  }
  const locale_t before = mjcl_plain_numbers_begin();
  print_camera(out, m, name, fit);
  mjcl_plain_numbers_end(before);
  (void)fclose(out);
  return MJCL_OK;
}

static mjcl_status take_views(mjcl_mujoco* adapter, const mjcl_batch* batch, size_t first,
                              const void* target, mjcl_error* error) {
  const request* r = target;
  const mjcl_model* m = &adapter->model;
  MJCL_REQUIRE(first == 0 && batch->env_count == r->view_count,
               "there are %zu views; the limit for this model is %zu", r->view_count,
               batch->env_count);
  MJCL_REQUIRE(r->desc->camera < adapter->cameras.count, "camera is %u, but the renderer has %zu",
               r->desc->camera, adapter->cameras.count);
  const mjcl_mujoco_camera* source = &adapter->options.cameras.items[r->desc->camera];
  const uint32_t body = adapter->cameras.items[r->desc->camera].mount.body;
  const char* body_name = name_of(m, &m->name_bodyadr, body);
  const char* name =
      name_of(m, &m->name_camadr, source->source == MJCL_CAMERA_MODEL ? source->id : -1);
  MJCL_REQUIRE(strlen(body_name) < sizeof r->fit->body && strlen(name) < sizeof r->fit->body,
               "the name of the camera or of its body is longer than %zu bytes",
               sizeof r->fit->body - 1);

  mjcl_calibrate_desc desc = *r->desc;
  desc.sees_surroundings |= !desc.masks && adapter->options.desc.foreground_count == 0 &&
                            adapter->options.is_foreground.items[body];
  MJCL_TRY(mjcl_calibrate(adapter->core, batch, &desc, r->fit, error));
  (void)snprintf(r->fit->body, sizeof r->fit->body, "%s", body_name);
  return write_mjcf(m, name, r->fit, error);
}

mjcl_status mjcl_mujoco_calibrate(mjcl_mujoco* renderer, const mjcl_mujoco_states* views,
                                  const mjcl_calibrate_desc* desc, mjcl_fit* fit_out,
                                  mjcl_error* error) {
  MJCL_REQUIRE(renderer && views && desc && fit_out,
               "the renderer, views, desc or fit_out is NULL");
  const request r = {desc, views->selected ? views->selected_count : views->env_count, fit_out};
  MJCL_REQUIRE(r.view_count > 0, "there are 0 views; at least one is needed");
  return mjcl_feed_states(renderer, views, take_views, &r, error);
}
