// Draws the pictures, and all that lies over them.
#include <math.h>
#include <stdio.h>

#include "clock.h"
#include "palette.h"
#include "viewer.h"

enum { MARGIN = 14, LINE = 20, LEAST_NUMBERED_SIDE = 48, OBSERVATION_SIDE = 176 };
#define STALE_S 2.0
#define SLOW_PAINT_S 0.7

static box tile_box(const viewer* v, uint32_t index) {
  const sheet* s = v->sheet;
  box area = viewer_area(v);
  if (!s->view.is_open) {
    return grid_tile(&v->grid, index);
  }
  // The picture of a lens is narrower than the window.
  if (s->rendered_at_s[0] > 0 && s->tiles.width_px < s->view.width_px) {
    const int width = (int)((uint32_t)area.width * s->tiles.width_px / s->view.width_px) + 1;
    area.x = (area.width - width) / 2;
    area.width = width;
  }
  return area;
}

static uint32_t tile_count(const viewer* v) {
  const uint32_t count = v->sheet->view.wants_facts ? 0 : v->sheet->view.env_count;
  return count < v->grid.capacity ? count : v->grid.capacity;
}

probe screen_probe(const viewer* v) {
  const double x = v->canvas.pointer_x, y = v->canvas.pointer_y;
  for (uint32_t i = 0; i < tile_count(v) && !v->is_dragging && !v->shows_help; i++) {
    const box b = tile_box(v, i);
    if (box_holds(b, x, y)) {
      const double middle = 0.5 / v->canvas.scale;
      return (probe){(int32_t)i, (float)fmin((x + middle - b.x) / b.width, 1),
                     (float)fmin((y + middle - b.y) / b.height, 1)};
    }
  }
  return (probe){.tile = NO_TILE};
}

static void draw_tag(canvas* c, int x, int y, uint32_t ink, const char* text) {
  canvas_fill(c, (box){x, y, canvas_text_width(c, TEXT_SMALL, text) + 6, 13}, 0, 0, 0.8);
  canvas_text(c, x + 3, y + 6, TEXT_SMALL, ink, text);
}

static void draw_tile(viewer* v, uint32_t index) {
  const sheet* s = v->sheet;
  const box b = tile_box(v, index);
  if (s->rendered_at_s[index] > 0) {
    canvas_picture(&v->canvas, &s->tiles, index, b, s->view.is_open);
  } else {
    canvas_fill(&v->canvas, b, 0, INK_BAR, 1);
  }
  if (v->hides_overlays || b.width < LEAST_NUMBERED_SIDE || b.height < LEAST_NUMBERED_SIDE / 2) {
    return;
  }
  char text[32];
  const double age_s = v->sheet_run_s - s->rendered_at_s[index];
  if (s->rendered_at_s[index] > 0 && age_s > STALE_S) {
    (void)snprintf(text, sizeof text, "%.0f s old", age_s);
    draw_tag(&v->canvas, b.x, b.y + b.height - 13, INK_WARNING, text);
  }
  if (!s->view.is_open) {
    (void)snprintf(text, sizeof text, "%u", s->view.first_env + index);
    draw_tag(&v->canvas, b.x, b.y, INK_TEXT, text);
  }
}

static void draw_observation(viewer* v) {
  const pictures* p = &v->sheet->observation;
  const box area = viewer_area(v);
  const double most = fmin(OBSERVATION_SIDE, area.height / 3.0) / fmax(p->width_px, p->height_px);
  const double scale = most >= 1 ? floor(most) : most;
  const int width = (int)ceil(scale * p->width_px), height = (int)ceil(scale * p->height_px);
  const box b = {MARGIN, area.y + area.height - MARGIN - height, width, height};
  canvas_outline(&v->canvas, b, INK_BAR);
  canvas_picture(&v->canvas, p, 0, b, false);
  char text[48];
  (void)snprintf(text, sizeof text, "observation, %u × %u", p->width_px, p->height_px);
  draw_tag(&v->canvas, b.x - 2, b.y - 15, INK_TEXT, text);
}

static void draw_depth_legend(viewer* v) {
  enum { WIDTH = 200, STEP = 2 };
  canvas* c = &v->canvas;
  const box area = viewer_area(v);
  const int x = area.width - MARGIN - 10 - WIDTH, y = area.y + area.height - MARGIN - 38;
  canvas_fill(c, (box){x - 10, y - 10, WIDTH + 20, 48}, 6, INK_BAR, 0.92);
  for (int i = 0; i < WIDTH; i += STEP) {
    canvas_fill(c, (box){x + i, y, STEP, 10}, 0, palette_depth((float)i / (WIDTH - STEP)), 1);
  }
  for (int end = 0; end < 2; end++) {
    char text[32];
    (void)snprintf(text, sizeof text, "%.3g m", v->sheet->depth_range_m[end]);
    canvas_text(c, x + end * (WIDTH - canvas_text_width(c, TEXT_PLAIN, text)), y + 24, TEXT_PLAIN,
                INK_TEXT, text);
  }
}

static void describe(const viewer* v, int32_t type, int32_t id, char* text, size_t capacity) {
  static const char* const kinds[20] = {
      [1] = "body",  [5] = "geom",    [6] = "site",     [9] = "flex",
      [11] = "skin", [18] = "tendon", [19] = "actuator"};
  const char* kind = (uint32_t)type < 20 && kinds[type] ? kinds[type] : "object";
  const mjcl_label* label = mjcl_watch_label(v->watch, type, id);
  if (label && label->name[0]) {
    (void)snprintf(text, capacity, "%s %s", kind, label->name);
  } else {
    (void)snprintf(text, capacity, "%s %d", kind, id);
  }
}

static void draw_finding(viewer* v) {
  canvas* c = &v->canvas;
  const finding* f = &v->finding;
  char lines[3][MJCL_LABEL_BYTES + 16];
  int count = 0, width = 0;
  describe(v, f->object_type, f->object_id, lines[count++], sizeof *lines);
  if (f->body != NO_BODY) {
    describe(v, MJCL_LABEL_BODY, f->body, lines[count++], sizeof *lines);
  }
  (void)snprintf(lines[count++], sizeof *lines, "depth %.3f m", f->depth_m);
  for (int i = 0; i < count; i++) {
    width = (int)fmax(width, canvas_text_width(c, i ? TEXT_PLAIN : TEXT_BOLD, lines[i]));
  }
  box b = {(int)c->pointer_x + 16, (int)c->pointer_y + 16, width + 20, count * LINE + 12};
  b.x -= b.x + b.width > c->width ? b.width + 32 : 0;
  b.y -= b.y + b.height > c->height - BOTTOM_BAR ? b.height + 32 : 0;
  canvas_fill(c, b, 6, INK_BAR, 0.92);
  for (int i = 0; i < count; i++) {
    canvas_text(c, b.x + 10, b.y + 6 + i * LINE + LINE / 2, i ? TEXT_PLAIN : TEXT_BOLD,
                i ? INK_FAINT : INK_TEXT, lines[i]);
  }
}

// Banners go one below the other, from *y on. A long one is broken at spaces.
static void draw_banner(canvas* c, int* y, uint32_t ink, const char* text) {
  while (*text && *y < c->height) {
    char line[256];
    size_t length = strnlen(text, sizeof line - 1);
    int width;
    for (;;) {
      (void)snprintf(line, sizeof line, "%.*s", (int)length, text);
      width = canvas_text_width(c, TEXT_PLAIN, line) + 24;
      const char* space = strrchr(line, ' ');
      if (width <= c->width - 2 * MARGIN || !space || space == line) {
        break;
      }
      length = (size_t)(space - line);
    }
    canvas_fill(c, (box){(c->width - width) / 2, *y, width, 28}, 6, INK_BAR, 0.92);
    canvas_text(c, (c->width - width) / 2 + 12, *y + 14, TEXT_PLAIN, ink, line);
    *y += 32;
    text += length + (text[length] == ' ');
  }
}

static void draw_banners(viewer* v) {
  canvas* c = &v->canvas;
  const sheet* s = v->sheet;
  const double now_s = mjcl_now_s();
  const bool is_observed = !s->view.is_open && v->facts.modes >> s->view.mode & 1;
  int y = TOP_BAR + MARGIN;
  char text[MJCL_RUN_TEXT_BYTES + 64];
  if (v->facts.missing[0] && !is_observed) {
    (void)snprintf(text, sizeof text,
                   "Drawn without the run's %s, which only its observations show",
                   v->facts.missing);
    draw_banner(c, &y, INK_WARNING, text);
  }
  if (v->run.fault[0]) {
    (void)snprintf(text, sizeof text, "The run cannot publish: %s", v->run.fault);
    draw_banner(c, &y, INK_BAD, text);
  }
  draw_banner(c, &y, INK_BAD, s->error.message);
  if (v->run.has_ended) {
    draw_banner(c, &y, INK_WARNING, "The run has ended. This is the last that it published.");
  } else if (v->run.render_count == 0) {
    draw_banner(c, &y, INK_TEXT, "Waiting for the run's first render");
  } else if (s->view.is_open && s->facts.run_camera_count == 0) {
    draw_banner(c, &y, INK_TEXT, "The run has not published this environment");
  }
  if (v->ordered_at_s > 0 && now_s - v->ordered_at_s > SLOW_PAINT_S) {
    draw_banner(c, &y, INK_TEXT, "Preparing kernels…");
  }
  if (now_s < v->notice_until_s) {
    draw_banner(c, &y, v->notice_is_bad ? INK_BAD : INK_TEXT, v->notice.message);
  }
}

void screen_draw(viewer* v) {
  const sheet* s = v->sheet;
  canvas_clear(&v->canvas);
  for (uint32_t i = 0; i < tile_count(v); i++) {
    draw_tile(v, i);
  }
  const probe at = screen_probe(v);
  if (!s->view.is_open && at.tile != NO_TILE) {
    canvas_outline(&v->canvas, tile_box(v, (uint32_t)at.tile), INK_TEXT);
  }
  if (s->observation.width_px > 0 && !v->hides_overlays) {
    draw_observation(v);
  }
  if (s->view.mode == MODE_DEPTH && s->facts.run_camera_count > 0 && s->depth_range_m[1] > 0) {
    draw_depth_legend(v);
  }
  bars_draw(v);
  draw_banners(v);
  if (at.tile != NO_TILE && v->finding.is_valid && v->finding.object_id >= 0 &&
      v->finding.env == s->view.first_env + (uint32_t)at.tile) {
    draw_finding(v);
  }
  if (v->shows_help) {
    help_draw(v);
  }
}
