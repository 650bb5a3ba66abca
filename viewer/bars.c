// The tool bar, the status bar and the window's title.
#include <math.h>
#include <stdio.h>

#include "clock.h"
#include "viewer.h"

enum { EDGE = 12, GAP = 4, WIDE_GAP = 16, LONG_IDLE_S = 3 };

static const char* const mode_names[MODE_COUNT] = {"rgb", "depth", "segmentation", "normal",
                                                   "coverage"};

// A bar is filled from both ends. What has no room is left out; every button has a key too.
typedef struct {
  canvas* canvas;
  int left, right;
  int y;
} bar;

typedef enum { AT_LEFT, AT_RIGHT } bar_end;

typedef struct {
  char text[MJCL_LABEL_BYTES + 32];
} phrase;

static bar open_bar(canvas* c, int y, int height) {
  canvas_fill(c, (box){0, y, c->width + 1, height + (y > 0)}, 0, INK_BAR, 1);
  return (bar){c, EDGE, c->width - EDGE, y + height / 2};
}

// Returns where it starts, or -1.
static int take_room(bar* b, bar_end end, int width, int gap) {
  if (b->left + width > b->right) {
    return -1;
  }
  const int x = end == AT_LEFT ? b->left : b->right - width;
  b->left += end == AT_LEFT ? width + gap : 0;
  b->right -= end == AT_RIGHT ? width + gap : 0;
  return x;
}

static void add_button(bar* b, bar_end end, const char* label, bool is_on, int what) {
  const int width = canvas_button_width(b->canvas, label), x = take_room(b, end, width, GAP);
  if (x >= 0) {
    canvas_button(b->canvas, (box){x, b->y - BUTTON_HEIGHT / 2, width, BUTTON_HEIGHT}, label, is_on,
                  what);
  }
}

static bool add_text(bar* b, bar_end end, text_style style, uint32_t ink, const char* text,
                     int gap) {
  const int x = take_room(b, end, canvas_text_width(b->canvas, style, text), gap);
  if (x >= 0) {
    canvas_text(b->canvas, x, b->y, style, ink, text);
  }
  return x >= 0;
}

static phrase camera_name(const viewer* v, const view* w) {
  const int32_t camera = w->is_open ? w->camera : (int32_t)w->run_camera;
  const mjcl_label* label = mjcl_watch_label(v->watch, MJCL_LABEL_CAMERA, camera);
  phrase name = {"free camera"};
  if (label && label->name[0]) {
    (void)snprintf(name.text, sizeof name.text, "camera %s", label->name);
  } else if (camera != FREE_CAMERA) {
    (void)snprintf(name.text, sizeof name.text, "camera %d", camera);
  }
  return name;
}

static phrase place_name(const viewer* v) {
  const view* w = &v->sheet->view;
  phrase name = {"no environments yet"};
  if (w->wants_facts) {
    return name;
  }
  if (w->env_count == 1) {
    (void)snprintf(name.text, sizeof name.text, "environment %u of %zu", w->first_env,
                   v->run.env_count);
  } else if (w->env_count > 1) {
    (void)snprintf(name.text, sizeof name.text, "environments %u to %u of %zu", w->first_env,
                   w->first_env + w->env_count - 1, v->run.env_count);
  }
  return name;
}

static void add_look_buttons(bar* b, const viewer* v) {
  const view* w = &v->view;
  add_button(b, AT_LEFT, "follow", w->camera == FREE_CAMERA && w->followed_body != NO_BODY,
             ACTION_FOLLOW);
  add_button(b, AT_LEFT, "shadows", v->facts.has_shadows != w->flips_shadows, ACTION_SHADOWS);
  b->left += WIDE_GAP - GAP;
  if (!v->facts.groups || !add_text(b, AT_LEFT, TEXT_PLAIN, INK_FAINT, "groups", 2 * GAP)) {
    return;
  }
  for (int group = 0; group < GROUP_COUNT; group++) {
    if (v->facts.groups >> group & 1) {
      add_button(b, AT_LEFT, (char[]){(char)('0' + group), '\0'},
                 !((v->facts.hidden_groups ^ w->flipped_groups) >> group & 1),
                 ACTION_GROUP + group);
    }
  }
}

static void draw_tools(viewer* v) {
  const view* w = &v->view;
  bar b = open_bar(&v->canvas, 0, TOP_BAR);
  add_button(&b, AT_RIGHT, "help", v->shows_help, ACTION_HELP);
  add_button(&b, AT_RIGHT, v->recording.video ? "stop recording" : "record",
             v->recording.video != NULL, ACTION_RECORD);
  add_text(&b, AT_LEFT, TEXT_BOLD, INK_TEXT, v->run_name, WIDE_GAP);
  if (w->is_open) {
    add_button(&b, AT_LEFT, "‹ mosaic", false, ACTION_BACK);
    b.left += WIDE_GAP - GAP;
  }
  for (int mode = 0; mode < MODE_COVERAGE + (int)(v->facts.modes >> MODE_COVERAGE); mode++) {
    add_button(&b, AT_LEFT, mode_names[mode], w->mode == (uint32_t)mode, ACTION_MODE + mode);
  }
  b.left += WIDE_GAP - GAP;
  add_button(&b, AT_LEFT, camera_name(v, w).text, false, ACTION_NEXT_CAMERA);
  if (w->is_open) {
    add_look_buttons(&b, v);
  } else if (v->facts.run_camera_count > 0) {
    add_button(&b, AT_LEFT, "−", false, ACTION_SMALLER);
    add_button(&b, AT_LEFT, "+", false, ACTION_LARGER);
    b.left += WIDE_GAP - GAP;
    const bool is_observed = v->facts.modes >> w->mode & 1;
    phrase source;
    (void)snprintf(source.text, sizeof source.text, "%s, %u × %u",
                   is_observed ? "the run's observations" : "drawn by the viewer",
                   v->facts.tile_width_px, v->facts.tile_height_px);
    add_text(&b, AT_LEFT, TEXT_PLAIN, is_observed ? INK_FAINT : INK_WARNING, source.text, GAP);
  }
  add_button(&b, AT_RIGHT, "screenshot", false, ACTION_SCREENSHOT);
}

int bars_idle_s(const viewer* v) {
  const double idle_s = mjcl_now_s() - v->run.rendered_at_s;
  const bool is_usual = idle_s < LONG_IDLE_S + 2 * v->render_period_s;
  return v->run.has_ended || v->run.is_paused || is_usual ? 0 : (int)fmin(idle_s, 1e9);
}

static void add_state(bar* b, const viewer* v) {
  const int idle_s = bars_idle_s(v);
  phrase state = {"starting"};
  if (v->run.has_ended || v->run.is_paused) {
    state = v->run.has_ended ? (phrase){"the run has ended"} : (phrase){"paused"};
  } else if (idle_s > 0) {
    (void)snprintf(state.text, sizeof state.text, "no render for %d s", idle_s);
  } else if (v->frames_per_s > 0) {
    (void)snprintf(state.text, sizeof state.text, "%.*f frames/s", v->frames_per_s < 10,
                   v->frames_per_s);
  }
  const uint32_t ink = v->run.has_ended                 ? INK_BAD
                       : v->run.is_paused || idle_s > 0 ? INK_WARNING
                                                        : INK_GOOD;
  canvas_fill(b->canvas, (box){b->left, b->y - 4, 8, 8}, 4, ink, 1);
  b->left += 16;
  add_text(b, AT_LEFT, TEXT_PLAIN, v->run.has_ended ? ink : INK_TEXT, state.text, WIDE_GAP);
}

static void draw_status(viewer* v) {
  canvas* c = &v->canvas;
  bar b = open_bar(c, c->height - BOTTOM_BAR, BOTTOM_BAR);
  add_button(&b, AT_RIGHT, "›", false, ACTION_NEXT);
  add_button(&b, AT_RIGHT, "‹", false, ACTION_PREVIOUS);
  b.right -= 2 * GAP;
  add_text(&b, AT_RIGHT, TEXT_PLAIN, INK_TEXT, place_name(v).text, WIDE_GAP);
  if (v->run.takes_commands && !v->run.has_ended) {
    add_button(&b, AT_LEFT, "pause", v->run.is_paused, ACTION_PAUSE);
    add_button(&b, AT_LEFT, "step", false, ACTION_STEP);
    add_button(&b, AT_LEFT, "reset", false, ACTION_RESET);
    b.left += WIDE_GAP - GAP;
  }
  add_state(&b, v);
  cairo_save(c->pen);
  cairo_rectangle(c->pen, b.left, b.y - BOTTOM_BAR / 2.0, fmax(b.right - b.left, 0), BOTTOM_BAR);
  cairo_clip(c->pen);
  canvas_text(c, b.left, b.y, TEXT_PLAIN, INK_FAINT, v->run.text);
  cairo_restore(c->pen);
}

void bars_draw(viewer* v) {
  draw_tools(v);
  draw_status(v);
}

void bars_title(const viewer* v, char* title_out, size_t capacity) {
  const view* w = &v->sheet->view;
  (void)snprintf(title_out, capacity, "%s: %s, %s, %s%s - mjcl", v->run_name, place_name(v).text,
                 mode_names[w->mode], camera_name(v, w).text,
                 v->run.has_ended   ? ", ended"
                 : v->run.is_paused ? ", paused"
                                    : "");
}
