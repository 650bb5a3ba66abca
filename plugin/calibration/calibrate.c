// Checks a calibration's input, runs it, and leaves the renderer as it was.
#include <stdlib.h>
#include <string.h>

#include "calibration/solver.h"
#include "status.h"

enum { DEFAULT_STARTS = 24, ALL_INTRINSICS = 2 * MJCL_FIT_DISTORTION - 1 };
#define DEFAULT_SEARCH_RAD 0.52359877559829887
#define DEFAULT_TOLERANCE 0.01
#define FURTHEST 1e10  // as for a diverged environment

static mjcl_status check_desc(const mjcl_renderer* renderer, const mjcl_calibrate_desc* desc,
                              mjcl_error* error) {
  MJCL_REQUIRE(desc->masks || desc->depth || desc->rgb,
               "there are no pictures; give masks, depth or rgb");
  MJCL_REQUIRE(desc->camera < renderer->cameras.count, "camera is %u, but the renderer has %zu",
               desc->camera, renderer->cameras.count);
  const mjcl_camera* camera = &renderer->cameras.items[desc->camera];
  MJCL_REQUIRE(camera->mount.mode == MJCL_MOUNT_FIXED,
               "the camera tracks or targets a body; to be calibrated, its mode must be fixed");
  MJCL_REQUIRE(camera->projection != MJCL_PROJECTION_ORTHOGRAPHIC,
               "the camera is orthographic; to be calibrated, it must be perspective or fisheye");
  MJCL_REQUIRE(camera->width_px >= MJCL_MIN_CALIBRATION_SIDE_PX &&
                   camera->height_px >= MJCL_MIN_CALIBRATION_SIDE_PX,
               "the pictures are %u x %u pixels; each side must be at least %d", camera->width_px,
               camera->height_px, MJCL_MIN_CALIBRATION_SIDE_PX);
  MJCL_REQUIRE(desc->intrinsics <= ALL_INTRINSICS,
               "intrinsics is %u; it must be made of mjcl_fitted flags", desc->intrinsics);
  MJCL_REQUIRE(desc->start_count <= MJCL_MAX_STARTS, "%u starts are asked for; the limit is %d",
               desc->start_count, MJCL_MAX_STARTS);
  const double amounts[] = {desc->search_m, desc->search_rad, desc->tolerance};
  const char* const names[] = {"search_m", "search_rad", "tolerance"};
  for (int i = 0; i < 3; i++) {
    MJCL_REQUIRE(amounts[i] >= 0 && amounts[i] < 1e6, "%s is %g; it must be from 0 to 1e6",
                 names[i], amounts[i]);
  }
  return MJCL_OK;
}

static mjcl_status check_views(const mjcl_renderer* renderer, const mjcl_batch* views,
                               mjcl_error* error) {
  MJCL_REQUIRE(views->env_count > 0 && views->env_count <= UINT32_MAX,
               "there are %zu views; at least one is needed", views->env_count);
  MJCL_REQUIRE(
      views->body_pos && views->body_quat && (views->extra_geoms || !views->extra_geom_count),
      "the views' body_pos, body_quat or extra_geoms is NULL");
  MJCL_REQUIRE(
      !views->bodies && !views->geoms && !views->lights && !views->cameras && !views->backdrops,
      "the views have fields of their own; to calibrate, all must share the scene's");
  for (size_t i = 0; i < views->env_count * renderer->bodies.count; i++) {
    const float* quat = views->body_quat + 4 * i;
    const double length = hypot(quat[0], mjcl_length(mjcl_load(quat + 1)));
    MJCL_REQUIRE(mjcl_length(mjcl_load(views->body_pos + 3 * i)) < FURTHEST && length > 0 &&
                     length < FURTHEST,
                 "view %zu has no finite pose for body %zu; check its joint positions for NaN",
                 i / renderer->bodies.count, i % renderer->bodies.count);
  }
  return MJCL_OK;
}

static void* copy_of(const void* items, size_t count, size_t item_bytes) {
  void* copy = calloc(count + 1, item_bytes);
  return copy && count > 0 ? memcpy(copy, items, count * item_bytes) : copy;
}

static bool copy_scene(const mjcl_renderer* r, mjcl_scene* scene) {
#define COUNT_AND_COPY(list) \
  (uint32_t)(list).count, copy_of((list).items, (list).count, sizeof *(list).items)
  *scene = (mjcl_scene){COUNT_AND_COPY(r->bodies), COUNT_AND_COPY(r->geoms),
                        COUNT_AND_COPY(r->lights), COUNT_AND_COPY(r->cameras), r->look};
#undef COUNT_AND_COPY
  return scene->bodies && scene->geoms && scene->lights && scene->cameras;
}

static mjcl_status prepare(mjcl_solver* solver, mjcl_error* error) {
  mjcl_calibrate_desc* desc = &solver->desc;
  desc->start_count = desc->start_count ? desc->start_count : DEFAULT_STARTS;
  desc->search_rad = desc->search_rad > 0 ? desc->search_rad : DEFAULT_SEARCH_RAD;
  desc->tolerance = desc->tolerance > 0 ? desc->tolerance : DEFAULT_TOLERANCE;
  solver->camera = solver->scene.cameras[desc->camera];
  solver->first = mjcl_optics_from_camera(&solver->camera);
  solver->uses[MJCL_CUE_MASK] = desc->masks;
  solver->uses[MJCL_CUE_STEP] = desc->depth && !desc->masks;
  solver->uses[MJCL_CUE_COLOR] = desc->rgb;
  solver->uses[MJCL_CUE_SURFACE] = desc->depth;

  bool has_foreground = false;
  for (uint32_t i = 0; i < solver->scene.geom_count; i++) {
    has_foreground |= (solver->scene.geoms[i].flags & MJCL_GEOM_FOREGROUND) != 0;
  }
  const mjcl_batch* views = solver->views;
  for (size_t i = 0; i < views->env_count * views->extra_geom_count; i++) {
    has_foreground |= (views->extra_geoms[i].flags & MJCL_GEOM_FOREGROUND) != 0;
  }
  MJCL_REQUIRE(
      has_foreground || !desc->masks,
      "masks are given, but no visible geom is in the foreground; name the bodies that the "
      "masks show");
  solver->compares_all = desc->sees_surroundings || !has_foreground;

  const size_t bodies = solver->scene.body_count, own = solver->camera.mount.body;
  solver->is_still = true;
  for (size_t at = own; at < views->env_count * bodies; at += bodies) {
    for (size_t i = 0; i < 4; i++) {
      solver->is_still &= views->body_quat[4 * at + i] == views->body_quat[4 * own + i] &&
                          views->body_pos[3 * at + i % 3] == views->body_pos[3 * own + i % 3];
    }
  }
  return MJCL_OK;
}

static void report_camera(const mjcl_solver* solver, const mjcl_optics* optics, mjcl_fit* fit) {
  const mjcl_pose* pose = &optics->body_from_eye;
  const mjcl_quat quat = mjcl_optics_quat(optics);
  const double sign = quat.w < 0 ? -1 : 1;
  *fit = (mjcl_fit){
      .pos = {pose->pos.x, pose->pos.y, pose->pos.z},
      .quat = {sign * quat.w, sign * quat.axis.x, sign * quat.axis.y, sign * quat.axis.z},
      .intrinsics = {solver->camera.width_px,
                     solver->camera.height_px,
                     {optics->focal_px[0], 0, optics->center_px[0], 0, optics->focal_px[1],
                      optics->center_px[1], 0, 0, 1},
                     .is_fisheye = optics->is_fisheye}};
  memcpy(fit->intrinsics.distortion, optics->distortion, sizeof optics->distortion);
  for (size_t i = 0; i < 3; i++) {
    const mjcl_vec axis = mjcl_rotate(pose->quat, (mjcl_vec){i == 0, i == 1, i == 2});
    const double row[] = {axis.x, axis.y, axis.z, -mjcl_dot(axis, pose->pos)};
    memcpy(fit->camera_from_body + 4 * i, row, sizeof row);
  }
}

static mjcl_status run(mjcl_solver* solver, mjcl_level* full, mjcl_finalists* finalists,
                       mjcl_fit* fit, mjcl_error* error) {
  const bool may_try_again = solver->desc.start_count == 0;
  MJCL_TRY(prepare(solver, error));
  MJCL_TRY(mjcl_level_make(solver, 1, false, full, error));
  MJCL_TRY(mjcl_find_finalists(solver, full, may_try_again, finalists, error));
  mjcl_guess* best = &finalists->all[0];
  report_camera(solver, &best->optics, fit);
  MJCL_TRY(mjcl_pair_up(solver, full, best, 0, error));
  if (solver->desc.overlays) {
    mjcl_paint_overlays(solver, full, best);
  }
  return mjcl_judge(solver, full, finalists, fit, error);
}

static void free_solver(mjcl_solver* s) {
  const void* const blocks[] = {s->scene.bodies,  s->scene.geoms, s->scene.lights,
                                s->scene.cameras, s->pairs.items, s->view_tallies.items,
                                s->planes.items,  s->poses.items, s->extra_geoms.items,
                                s->cameras.items, s->depth.items, s->coverage.items,
                                s->rgb.items,     s->rows.items};
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) {
    free((void*)blocks[i]);
  }
  mjcl_edges_free(&s->edges);
  mjcl_edge_scratch_free(&s->edge_scratch);
  mjcl_buffer_release(&s->device_rows);
  mjcl_buffer_release(&s->device_product);
}

mjcl_status mjcl_calibrate(mjcl_renderer* renderer, const mjcl_batch* views,
                           const mjcl_calibrate_desc* desc, mjcl_fit* fit_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer && views && desc && fit_out,
               "the renderer, views, desc or fit_out is NULL");
  *fit_out = (mjcl_fit){.verdict = MJCL_FIT_EMPTY};
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  MJCL_TRY(check_desc(renderer, desc, error));
  MJCL_TRY(check_views(renderer, views, error));

  mjcl_solver solver = {.renderer = renderer, .views = views, .desc = *desc};
  if (!copy_scene(renderer, &solver.scene)) {
    free_solver(&solver);
    return MJCL_NO_MEMORY("the scene");
  }
  mjcl_level full = {0};
  mjcl_finalists finalists = {0};
  const mjcl_status status = run(&solver, &full, &finalists, fit_out, error);
  const mjcl_status restored =
      mjcl_renderer_set_scene(renderer, &solver.scene, status == MJCL_OK ? error : NULL);
  for (size_t i = 0; i < finalists.count; i++) {
    mjcl_guess_free(&finalists.all[i]);
  }
  mjcl_level_free(&full);
  free_solver(&solver);
  return status != MJCL_OK ? status : restored;
}
