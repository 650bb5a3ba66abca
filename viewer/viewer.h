// The viewer's state, which only its main thread touches.
#ifndef MJCL_VIEWER_VIEWER_H_
#define MJCL_VIEWER_VIEWER_H_

#include "capture.h"
#include "orbit.h"
#include "painter.h"

enum { TOP_BAR = 42, BOTTOM_BAR = 38 };

// What a key or a button does.
typedef enum action {
  ACTION_NONE,
  ACTION_PREVIOUS,
  ACTION_NEXT,
  ACTION_FIRST,
  ACTION_LAST,
  ACTION_OPEN,
  ACTION_BACK,
  ACTION_LARGER,
  ACTION_SMALLER,
  ACTION_NEXT_MODE,
  ACTION_PREVIOUS_CAMERA,
  ACTION_NEXT_CAMERA,
  ACTION_FREE_CAMERA,
  ACTION_FOLLOW,
  ACTION_SHADOWS,
  ACTION_OVERLAYS,
  ACTION_PAUSE,
  ACTION_STEP,
  ACTION_RESET,
  ACTION_FULL_SPEED,
  ACTION_SCREENSHOT,
  ACTION_RECORD,
  ACTION_HELP,
  ACTION_QUIT,
  ACTION_MODE,                              // plus a view_mode
  ACTION_GROUP = ACTION_MODE + MODE_COUNT,  // plus a geom group
} action;

typedef struct viewer {
  const char* run_name;
  mjcl_watch* watch;
  mjcl_run_status run;
  double frames_per_s;
  double render_period_s;
  const sheet* sheet;  // what is on screen, which may lag behind `view`
  run_facts facts;     // of the last sheet that had any
  double sheet_run_s;  // the run's rendered_at_s when the sheet was ordered
  finding finding;
  double ordered_at_s;  // 0: the painter is idle

  view view;
  uint32_t env;  // the open one, or one on the page
  int zoom;
  grid grid;
  mjcl_orbit home;
  double moved_at_s;  // when the mouse last moved the camera
  double notches;     // of the wheel, since the last page
  bool is_dragging;
  bool hides_overlays;
  bool shows_help;
  bool has_full_speed;
  bool must_quit;

  canvas canvas;
  bool must_draw;
  recording recording;
  mjcl_error notice;
  bool notice_is_bad;
  double notice_until_s;
} viewer;

static inline box viewer_area(const viewer* v) {
  const int height = v->canvas.height - TOP_BAR - BOTTOM_BAR;
  return (box){0, TOP_BAR, v->canvas.width, height > 0 ? height : 1};
}

// actions.c
void viewer_act(viewer* v, action what);
// `right` and `down` are in points.
void viewer_drag(viewer* v, orbit_move move, double right, double down);
void viewer_click(viewer* v);
void viewer_notify(viewer* v, bool is_bad, const char* format, ...)
    __attribute__((format(printf, 3, 4)));

// screen.c
void screen_draw(viewer* v);
probe screen_probe(const viewer* v);

// bars.c
void bars_draw(viewer* v);
void bars_title(const viewer* v, char* title_out, size_t capacity);
// For how long a run that is alive has not rendered, in whole seconds; 0 if that is not long.
int bars_idle_s(const viewer* v);

// help.c
void help_draw(viewer* v);

#endif  // MJCL_VIEWER_VIEWER_H_
