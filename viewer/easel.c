#include "easel.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clock.h"

static const size_t pixel_bytes[MODE_COUNT] = {3, 4, 8, 12, 4};

void easel_close(easel* e) {
  for (size_t i = 0; i < MOST_TILES; i++) {
    mjcl_snapshot_free(&e->snapshots[i]);
  }
  free(e->drawn);
  studio_close(&e->studio);
}

static size_t pixels_of(const pictures* p) { return (size_t)p->width_px * p->height_px; }

static mjcl_status resize(pictures* p, const mjcl_camera* camera, size_t count, mjcl_error* error) {
  uint32_t* pixels =
      realloc(p->pixels, count * camera->width_px * camera->height_px * sizeof *pixels);
  if (!pixels) {
    return mjcl_fail(error, MJCL_ERROR_MEMORY, "no memory for %zu pictures", count);
  }
  *p = (pictures){pixels, camera->width_px, camera->height_px};
  return MJCL_OK;
}

// The run's own pictures of one camera.
static mjcl_frames observed(const mjcl_snapshot* snapshot, uint32_t camera) {
  size_t at = 0;
  for (uint32_t i = 0; camera < snapshot->scene.camera_count && i < camera; i++) {
    at += (size_t)snapshot->scene.cameras[i].width_px * snapshot->scene.cameras[i].height_px;
  }
  const mjcl_frames* f = &snapshot->frames;
#define SKIP(name, channels) (f->name ? f->name + (channels)*at : NULL)
  return (mjcl_frames){.rgb = SKIP(rgb, 3),
                       .depth = SKIP(depth, 1),
                       .segmentation = SKIP(segmentation, 2),
                       .normal = SKIP(normal, 3),
                       .color = SKIP(color, 3),
                       .coverage = SKIP(coverage, 1)};
#undef SKIP
}

static bool has_mode(const mjcl_frames* f, view_mode mode) {
  const bool has[MODE_COUNT] = {f->rgb || f->color, f->depth, f->segmentation, f->normal,
                                f->coverage};
  return has[mode];
}

static mjcl_frames frames_for(view_mode mode, void* memory) {
  return (mjcl_frames){.rgb = mode == MODE_RGB ? memory : NULL,
                       .depth = mode == MODE_DEPTH ? memory : NULL,
                       .segmentation = mode == MODE_SEGMENTATION ? memory : NULL,
                       .normal = mode == MODE_NORMAL ? memory : NULL,
                       .coverage = mode == MODE_COVERAGE ? memory : NULL};
}

static mjcl_status gather_tiles(easel* e, sheet* out, mjcl_error* error) {
  const view* v = &e->view;
  const size_t tile_bytes = pixels_of(&out->tiles) * pixel_bytes[v->mode];
  char* drawn = realloc(e->drawn, v->env_count * tile_bytes);
  if (!drawn) {
    return mjcl_fail(error, MJCL_ERROR_MEMORY, "no memory for %u pictures", v->env_count);
  }
  e->drawn = drawn;
  for (uint32_t i = 0; i < v->env_count; i++) {
    const mjcl_snapshot* snapshot = &e->snapshots[i];
    if (snapshot->render_number == 0) {
      continue;
    }
    const mjcl_camera camera = studio_camera(snapshot, v);
    if (camera.width_px != out->tiles.width_px || camera.height_px != out->tiles.height_px) {
      continue;  // from before the run changed its cameras
    }
    raw_picture* raw = &e->raws[i];
    *raw = (raw_picture){observed(snapshot, v->run_camera), camera.far_m};
    if (v->is_open || !has_mode(&raw->frames, v->mode)) {
      raw->frames = frames_for(v->mode, drawn + i * tile_bytes);
      raw->frames.calibration = &out->calibration;
      const mjcl_status status =
          studio_shoot(&e->studio, snapshot, v, &camera, &raw->frames, error);
      if (status != MJCL_OK) {
        return status;
      }
    }
    out->rendered_at_s[i] = snapshot->rendered_at_s;
  }
  return MJCL_OK;
}

// `times` tells which of the pictures there are.
static void color_all(const raw_picture* raws, const double* times, size_t count, view_mode mode,
                      float range_m[2], pictures* to) {
  range_m[0] = INFINITY;
  range_m[1] = 0;
  for (size_t i = 0; i < count && mode == MODE_DEPTH; i++) {
    if (times[i] > 0) {
      palette_measure_depth(&raws[i], pixels_of(to), range_m);
    }
  }
  for (size_t i = 0; i < count; i++) {
    if (times[i] > 0) {
      palette_color(&raws[i], mode, range_m, pixels_of(to), to->pixels + i * pixels_of(to));
    }
  }
}

// In the view's mode if the run has that, and else in its first.
static mjcl_status paint_observation(const easel* e, sheet* out, mjcl_error* error) {
  view closed = e->view;
  closed.is_open = false;
  const mjcl_camera camera = studio_camera(e->snapshots, &closed);
  const raw_picture raw = {observed(e->snapshots, closed.run_camera), camera.far_m};
  view_mode mode = has_mode(&raw.frames, closed.mode) ? closed.mode : MODE_RGB;
  while (mode < MODE_COUNT && !has_mode(&raw.frames, mode)) {
    mode++;
  }
  const mjcl_status status =
      mode < MODE_COUNT ? resize(&out->observation, &camera, 1, error) : MJCL_OK;
  if (out->observation.width_px > 0) {
    color_all(&raw, &e->snapshots->rendered_at_s, 1, mode, (float[2]){0}, &out->observation);
  }
  return status;
}

static mjcl_status paint(easel* e, sheet* out, mjcl_error* error) {
  const view* v = &e->view;
  const mjcl_snapshot* newest = e->snapshots;
  for (uint32_t i = 1; i < v->env_count; i++) {
    newest = e->snapshots[i].render_number > newest->render_number ? &e->snapshots[i] : newest;
  }
  if (newest->render_number == 0) {
    return MJCL_OK;
  }
  out->facts = studio_facts(&e->studio, newest, v);
  if (v->wants_facts) {
    return MJCL_OK;
  }
  const mjcl_camera camera = studio_camera(newest, v);
  mjcl_status status = resize(&out->tiles, &camera, v->env_count, error);
  if (status == MJCL_OK) {
    status = gather_tiles(e, out, error);
  }
  color_all(e->raws, out->rendered_at_s, v->env_count, v->mode, out->depth_range_m, &out->tiles);
  return status == MJCL_OK && v->is_open ? paint_observation(e, out, error) : status;
}

bool easel_paint(easel* e, const view* v, sheet* sheet_out) {
  const double began_s = mjcl_now_s();
  bool has_changed = !view_equals(v, &e->view);
  for (uint32_t i = v->env_count; i < e->view.env_count; i++) {
    mjcl_snapshot_free(&e->snapshots[i]);
  }
  e->view = *v;
  mjcl_error error;
  mjcl_status status = MJCL_OK;
  for (uint32_t i = 0; i < v->env_count && status == MJCL_OK; i++) {
    const uint64_t before = e->snapshots[i].render_number;
    status = mjcl_watch_read(e->studio.watch, (size_t)v->first_env + i, &e->snapshots[i], &error);
    has_changed |= status != MJCL_OK || e->snapshots[i].render_number != before;
  }
  if (!has_changed) {
    return false;
  }
  sheet_out->view = *v;
  sheet_out->facts.run_camera_count = 0;
  sheet_out->observation.width_px = 0;
  memset(sheet_out->rendered_at_s, 0, sizeof sheet_out->rendered_at_s);
  status = status == MJCL_OK ? paint(e, sheet_out, &error) : status;
  sheet_out->error = status == MJCL_OK ? (mjcl_error){""} : error;
  sheet_out->paint_s = mjcl_now_s() - began_s;
  return true;
}

finding easel_probe(easel* e, probe at) {
  const view* v = &e->view;
  if ((uint32_t)at.tile >= v->env_count || e->snapshots[at.tile].render_number == 0) {
    return (finding){0};
  }
  const mjcl_snapshot* snapshot = &e->snapshots[at.tile];
  mjcl_camera camera = studio_camera(snapshot, v);
  const float width_px = (float)camera.width_px, height_px = (float)camera.height_px;
  const float x = fminf(floorf(at.x * width_px), width_px - 1);
  const float y = fminf(floorf(at.y * height_px), height_px - 1);
  mjcl_frames frames = observed(snapshot, v->run_camera);
  size_t pixel = (size_t)y * camera.width_px + (size_t)x;

  // A camera of that one pixel spares every frame its depth and its segmentation.
  float depth_m;
  int32_t ids[2];
  if (v->is_open || !frames.depth || !frames.segmentation) {
    camera.shift_px[0] -= x - (width_px - 1) / 2;
    camera.shift_px[1] -= y - (height_px - 1) / 2;
    camera.width_px = camera.height_px = 1;
    frames = (mjcl_frames){.depth = &depth_m, .segmentation = ids};
    pixel = 0;
    if (studio_shoot(&e->studio, snapshot, v, &camera, &frames, NULL) != MJCL_OK) {
      return (finding){0};
    }
  }
  const int32_t* id = frames.segmentation + 2 * pixel;
  return (finding){.is_valid = true,
                   .env = (uint32_t)snapshot->env,
                   .object_id = id[0],
                   .object_type = id[1],
                   .body = studio_body_of(snapshot, id[1], id[0]),
                   .depth_m = frames.depth[pixel]};
}
