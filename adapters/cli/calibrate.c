// mjcl calibrate: a camera's pose, from folders of pictures and a table of joint positions.
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "columns.h"
#include "commands.h"
#include "findings.h"
#include "model.h"
#include "pictures.h"
#include "report.h"

typedef struct {
  const cli_options* options;
  mjModel* model;
  cli_joints joints;
  cli_pictures pictures[PICTURE_KINDS];
  const cli_pictures* first;  // of those that are given
  mjcl_fit guess;
  char* foreground_names;
  mjcl_body_ref* foreground;
  mjcl_mujoco* renderer;
  cli_findings findings;
} calibration;

static bool parse_fitted(const char* text, uint32_t* flags_out) {
  static const char* const names[] = {"focal", "aspect", "principal", "distortion"};
  *flags_out = 0;
  for (const char* word = text; word && *word; word += strspn(word, ", ")) {
    const size_t length = strcspn(word, ", ");
    uint32_t flag = 0;
    for (int i = 0; i < 4; i++) {
      flag |= strlen(names[i]) == length && strncmp(word, names[i], length) == 0 ? 1u << i : 0;
    }
    if (!flag) {
      return report_error(
          "--fit is '%s'; it must list some of focal, aspect, principal and distortion", text);
    }
    *flags_out |= flag;
    word += length;
  }
  return true;
}

// 0 for none, or for an unknown one.
static double angle_unit_of(const char* text) {
  return !text ? 0 : strcmp(text, "rad") == 0 ? 1 : strcmp(text, "deg") == 0 ? CLI_DEGREE : 0;
}

static bool check(const cli_options* options) {
  const cli_calibration_options* o = &options->calibration;
  if (!o->masks_folder && !o->depth_folder && !o->rgb_folder) {
    return report_error("calibrate needs pictures: --masks, --depth or --rgb");
  }
  if (o->guess_path && options->camera) {
    return report_error("--guess and --camera each give the first guess; use one of them");
  }
  if (o->angle_unit && angle_unit_of(o->angle_unit) == 0) {
    return report_error("--angles is '%s'; it must be rad or deg", o->angle_unit);
  }
  if (o->start_count > MJCL_MAX_STARTS) {
    return report_error("--starts is %u; the limit is %d", o->start_count, MJCL_MAX_STARTS);
  }
  // No other ending is taken, which keeps a slip from writing over the model or the table.
  const char* ending = o->result_path ? strrchr(o->result_path, '.') : ".yaml";
  if (!ending || (strcasecmp(ending, ".yaml") != 0 && strcasecmp(ending, ".yml") != 0)) {
    return report_error("-o is '%s'; it must end in .yaml or .yml", o->result_path);
  }
  uint32_t flags;
  return parse_fitted(o->fitted, &flags);
}

static bool read_views(calibration* c) {
  const cli_calibration_options* o = &c->options->calibration;
  if (!joints_read(o->joints_path, c->model, angle_unit_of(o->angle_unit), &c->joints)) {
    return false;
  }
  const char* const folders[PICTURE_KINDS] = {o->masks_folder, o->depth_folder, o->rgb_folder};
  for (cli_picture_kind kind = 0; kind < PICTURE_KINDS; kind++) {
    cli_pictures* p = &c->pictures[kind];
    *p = (cli_pictures){.kind = kind, .folder = folders[kind], .depth_unit_m = o->depth_unit_m};
    if (!p->folder) {
      continue;
    }
    if (!pictures_read(p, &c->joints)) {
      return false;
    }
    c->first = c->first ? c->first : p;
    if (p->width_px != c->first->width_px || p->height_px != c->first->height_px) {
      return report_error(
          "the pictures in %s are %ux%u and those in %s are %ux%u; they must have one size",
          p->folder, p->width_px, p->height_px, c->first->folder, c->first->width_px,
          c->first->height_px);
    }
  }
  return c->first != NULL;
}

static bool choose_camera(calibration* c, mjcl_mujoco_camera* camera) {
  const cli_calibration_options* o = &c->options->calibration;
  mjcl_error error;
  *camera = model_choose_camera(c->model, c->options->camera);
  if (o->guess_path) {
    if (mjcl_fit_load(o->guess_path, &c->guess, &error) != MJCL_OK) {
      return report_error("%s", error.message);
    }
    *camera = (mjcl_mujoco_camera){.source = MJCL_CAMERA_POSED, .name = c->guess.body};
    memcpy(camera->camera_from_body, c->guess.camera_from_body, sizeof camera->camera_from_body);
  } else if (!c->options->camera && c->model->ncam != 1) {
    report_warning("no --camera is given, so the first guess is the model's %s camera",
                   c->model->ncam > 0 ? "first" : "free");
  }

  const char* path = o->lens_path ? o->lens_path : o->guess_path;
  mjcl_intrinsics lens = {0};
  if (path && mjcl_intrinsics_load(path, &lens, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  if (lens.width_px &&
      (lens.width_px != c->first->width_px || lens.height_px != c->first->height_px)) {
    return report_error("%s is for pictures of %ux%u, and those in %s are %ux%u", path,
                        lens.width_px, lens.height_px, c->first->folder, c->first->width_px,
                        c->first->height_px);
  }
  memcpy(camera->intrinsics, lens.matrix, sizeof lens.matrix);
  memcpy(camera->distortion, lens.distortion, sizeof lens.distortion);
  camera->fisheye = lens.is_fisheye;
  return true;
}

static bool make_renderer(calibration* c) {
  mjcl_mujoco_camera camera;
  mjcl_mujoco_desc desc = {.width_px = c->first->width_px,
                           .height_px = c->first->height_px,
                           .cameras = &camera,
                           .camera_count = 1,
                           .samples = 1,
                           .device = {.name = c->options->device}};
  const char* names = c->options->calibration.foreground;
  if (names) {
    c->foreground_names = strdup(names);
    desc.foreground = c->foreground = calloc(strlen(names) + 1, sizeof *c->foreground);
    if (!c->foreground_names || !c->foreground) {
      return report_error("no memory for --foreground");
    }
    for (char* rest = c->foreground_names; rest; desc.foreground_count++) {
      rest += strspn(rest, " ");
      c->foreground[desc.foreground_count].name = strsep(&rest, ",");
    }
  }
  mjcl_error error;
  return choose_camera(c, &camera) &&
         (mjcl_mujoco_create(c->model, &desc, &c->renderer, &error) == MJCL_OK ||
          report_error("%s", error.message));
}

static bool solve(calibration* c) {
  const cli_calibration_options* o = &c->options->calibration;
  cli_findings* found = &c->findings;
  found->view_count = c->joints.count;
  found->view_names = c->first->names;
  found->view_agreements = calloc(found->view_count, sizeof *found->view_agreements);
  const size_t overlay_bytes = (size_t)c->first->width_px * c->first->height_px * 3;
  // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): no picture is empty
  found->overlays = o->overlay_folder ? calloc(found->view_count, overlay_bytes) : NULL;
  if (!found->view_agreements || (o->overlay_folder && !found->overlays)) {
    return report_error("no memory for the overlays");
  }
  const mjcl_mujoco_states states = {.env_count = c->joints.count, .qpos = c->joints.qpos};
  mjcl_calibrate_desc desc = {.masks = c->pictures[PICTURE_MASK].pixels,
                              .depth = c->pictures[PICTURE_DEPTH].pixels,
                              .rgb = c->pictures[PICTURE_RGB].pixels,
                              .start_count = o->start_count,
                              .tolerance = o->tolerance,
                              .overlays = found->overlays,
                              .view_agreements = found->view_agreements};
  parse_fitted(o->fitted, &desc.intrinsics);
  report_progress("searching for the camera", 0);
  mjcl_error error;
  const mjcl_status status =
      mjcl_mujoco_calibrate(c->renderer, &states, &desc, &found->fit, &error);
  report_progress_end();
  model_report_warnings(c->renderer);
  if (status != MJCL_OK) {
    return report_error("%s", error.message);
  }
  findings_print(found);
  return findings_save(found, o) &&
         (found->fit.converged || report_error("the fit did not converge: %s", found->fit.reason));
}

static bool run(const cli_options* options) {
  if (!findings_check_paths(&options->calibration)) {
    return false;
  }
  calibration c = {.options = options, .model = model_load(options->model_path)};
  const bool ok = c.model && read_views(&c) && make_renderer(&c) && solve(&c);
  free(c.findings.view_agreements);
  free(c.findings.overlays);
  mjcl_mujoco_destroy(c.renderer);
  free(c.foreground);
  free(c.foreground_names);
  for (int kind = 0; kind < PICTURE_KINDS; kind++) {
    pictures_free(&c.pictures[kind]);
  }
  joints_free(&c.joints);
  mj_deleteModel(c.model);
  return ok;
}

const cli_command calibrate_command = {
    .name = "calibrate",
    .summary = "Find a camera from pictures of the robot at known joint positions",
    .syntax.takes_model = true,
    .syntax.options[OPTION_JOINTS] = {.accepted = true, .required = true},
    .syntax.options[OPTION_MASKS] = {.accepted = true},
    .syntax.options[OPTION_DEPTH] = {.accepted = true},
    .syntax.options[OPTION_RGB] = {.accepted = true},
    .syntax.options[OPTION_RESULT] = {.accepted = true},
    .syntax.options[OPTION_OVERLAYS] = {.accepted = true},
    .syntax.options[OPTION_LENS] = {.accepted = true},
    .syntax.options[OPTION_GUESS] = {.accepted = true},
    .syntax.options[OPTION_FOREGROUND] = {.accepted = true},
    .syntax.options[OPTION_FIT] = {.accepted = true},
    .syntax.options[OPTION_ANGLES] = {.accepted = true},
    .syntax.options[OPTION_DEPTH_UNIT] = {.accepted = true, .default_value = "0.001"},
    .syntax.options[OPTION_STARTS] = {.accepted = true},
    .syntax.options[OPTION_TOLERANCE] = {.accepted = true},
    .syntax.options[OPTION_CAMERA] = {.accepted = true},
    .syntax.options[OPTION_DEVICE] = {.accepted = true, .default_value = "auto"},
    .syntax.check = check,
    .run = run,
};
