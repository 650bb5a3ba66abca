// What keys, buttons and the mouse do to the viewer's state.
#include <stdarg.h>
#include <stdio.h>

#include "clock.h"
#include "viewer.h"

void viewer_notify(viewer* v, bool is_bad, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(v->notice.message, sizeof v->notice.message, format, arguments);
  va_end(arguments);
  v->notice_is_bad = is_bad;
  v->notice_until_s = mjcl_now_s() + (is_bad ? 8 : 3);
  v->must_draw = true;
}

// Both ends lead round to the other.
static void turn_page(viewer* v, action what) {
  const uint32_t size = v->view.is_open ? 1 : v->grid.capacity;
  const uint32_t last = v->run.env_count > 0 ? (uint32_t)(v->run.env_count - 1) / size : 0;
  const uint32_t page = v->env / size;
  v->env = size * (what == ACTION_FIRST               ? 0
                   : what == ACTION_NEXT              ? (page < last ? page + 1 : 0)
                   : what == ACTION_LAST || page == 0 ? last
                                                      : page - 1);
}

static void open_env(viewer* v, uint32_t env) {
  v->env = env;
  v->view.is_open = true;
  v->view.camera = (int32_t)v->view.run_camera;
}

static void change_camera(viewer* v, int step) {
  view* w = &v->view;
  const int run_count = (int)v->facts.run_camera_count, count = (int)v->facts.camera_count + 1;
  if (w->is_open) {
    w->camera = (w->camera + 1 + step + count) % count - 1;
  }
  if (!w->is_open && run_count > 0) {
    w->run_camera = (uint32_t)(((int)w->run_camera + step + run_count) % run_count);
  } else if (w->camera >= 0 && w->camera < run_count) {
    w->run_camera = (uint32_t)w->camera;
  }
}

static void shift_lookat(viewer* v, float sign) {
  for (int axis = 0; axis < 3; axis++) {
    v->view.orbit.lookat[axis] += sign * v->facts.main_body_pos[axis];
  }
}

// The free camera takes over from where the model's camera is.
static void leave_model_camera(viewer* v) {
  view* w = &v->view;
  const sheet* s = v->sheet;
  if (w->camera == FREE_CAMERA) {
    return;
  }
  w->orbit = v->home;
  w->followed_body = NO_BODY;
  if (s->view.is_open && s->view.camera == w->camera && s->rendered_at_s[0] > 0) {
    orbit_adopt(&w->orbit, &s->calibration,
                v->facts.camera_moves ? v->facts.main_body_pos : v->home.lookat);
    if (v->facts.camera_moves) {
      w->followed_body = v->facts.main_body;
      shift_lookat(v, -1);
    }
  }
  w->camera = FREE_CAMERA;
}

static void toggle_following(viewer* v) {
  view* w = &v->view;
  const bool follows = w->camera == FREE_CAMERA && w->followed_body != NO_BODY;
  leave_model_camera(v);
  if (follows) {
    shift_lookat(v, 1);
  } else {
    memset(w->orbit.lookat, 0, sizeof w->orbit.lookat);
  }
  w->followed_body = follows ? NO_BODY : v->facts.main_body;
}

// The mosaic shows what the run draws, so these are for an open environment alone.
static void change_look(viewer* v, action what) {
  view* w = &v->view;
  if (!w->is_open) {
    viewer_notify(v, false, "The mosaic is the run's own; click an environment to change its view");
  } else if (what == ACTION_FREE_CAMERA) {
    w->camera = FREE_CAMERA;
    w->followed_body = NO_BODY;
    w->orbit = v->home;
  } else if (what == ACTION_FOLLOW) {
    toggle_following(v);
  } else if (what == ACTION_SHADOWS) {
    w->flips_shadows = !w->flips_shadows;
  } else {
    w->flipped_groups ^= 1u << (what - ACTION_GROUP);
  }
}

static void command(viewer* v, action what) {
  if (!v->run.takes_commands || v->run.has_ended) {
    viewer_notify(v, false, "This run cannot be paused, stepped or reset from here");
    return;
  }
  if (what == ACTION_PAUSE || (what == ACTION_STEP && !v->run.is_paused)) {
    mjcl_watch_command(v->watch, MJCL_RUN_PAUSE);
    v->run.is_paused = !v->run.is_paused;
  } else {
    mjcl_watch_command(v->watch, what == ACTION_STEP ? MJCL_RUN_STEP : MJCL_RUN_RESET);
  }
}

static void capture(viewer* v, action what) {
  mjcl_error error;
  capture_path path = v->recording.path;
  // An earlier notice is no part of the picture.
  v->notice_until_s = 0;
  screen_draw(v);
  const mjcl_status status =
      what == ACTION_SCREENSHOT ? capture_screenshot(&v->canvas, v->run_name, &path, &error)
      : v->recording.video      ? recording_finish(&v->recording, &error)
                                : recording_start(&v->recording, &v->canvas, v->run_name, &error);
  if (status != MJCL_OK) {
    viewer_notify(v, true, "%s", error.message);
  } else if (what == ACTION_SCREENSHOT || !v->recording.video) {
    viewer_notify(v, false, "Saved %s", path.text);
  }
}

void viewer_act(viewer* v, action what) {
  view* w = &v->view;
  v->must_draw = true;
  switch (what) {
    case ACTION_NONE:
      break;
    case ACTION_PREVIOUS:
    case ACTION_NEXT:
    case ACTION_FIRST:
    case ACTION_LAST:
      turn_page(v, what);
      break;
    case ACTION_OPEN:
      if (!w->is_open && v->facts.camera_count > 0) {
        open_env(v, v->env);
      }
      break;
    case ACTION_BACK:
      w->is_open = w->is_open && v->shows_help;
      v->shows_help = false;
      break;
    case ACTION_LARGER:
    case ACTION_SMALLER:
      if (w->is_open) {
        viewer_drag(v, ORBIT_ZOOM, 0,
                    (what == ACTION_LARGER ? 0.05 : -0.05) * viewer_area(v).height);
      } else {
        v->grid.zoom += what == ACTION_LARGER ? 1 : -1;
        v->zoom = v->grid.zoom;
      }
      break;
    case ACTION_NEXT_MODE:
      w->mode = (w->mode + 1) % (v->facts.modes >> MODE_COVERAGE ? MODE_COUNT : MODE_COVERAGE);
      break;
    case ACTION_PREVIOUS_CAMERA:
    case ACTION_NEXT_CAMERA:
      change_camera(v, what == ACTION_NEXT_CAMERA ? 1 : -1);
      break;
    case ACTION_PAUSE:
    case ACTION_STEP:
    case ACTION_RESET:
      command(v, what);
      break;
    case ACTION_FULL_SPEED:
      v->has_full_speed = !v->has_full_speed;
      viewer_notify(v, false,
                    v->has_full_speed ? "Full speed, which may slow the run down"
                                      : "Sparing the run's processors");
      break;
    case ACTION_SCREENSHOT:
    case ACTION_RECORD:
      capture(v, what);
      break;
    case ACTION_OVERLAYS:
      v->hides_overlays = !v->hides_overlays;
      break;
    case ACTION_HELP:
      v->shows_help = !v->shows_help;
      break;
    case ACTION_QUIT:
      v->must_quit = true;
      break;
    default:
      if (what >= ACTION_MODE && what < ACTION_GROUP) {
        w->mode = what - ACTION_MODE;
      } else {
        change_look(v, what);
      }
  }
}

void viewer_drag(viewer* v, orbit_move move, double right, double down) {
  const double height = viewer_area(v).height;
  leave_model_camera(v);
  orbit_drag(&v->view.orbit, &v->home, move, (float)(right / height), (float)(down / height));
  v->moved_at_s = mjcl_now_s();
}

void viewer_click(viewer* v) {
  const action hovered = (action)canvas_hovered_action(&v->canvas);
  const probe at = screen_probe(v);
  if (hovered != ACTION_NONE || v->shows_help) {
    viewer_act(v, hovered != ACTION_NONE ? hovered : ACTION_HELP);
  } else if (!v->sheet->view.is_open && at.tile != NO_TILE && v->facts.camera_count > 0) {
    open_env(v, v->sheet->view.first_env + (uint32_t)at.tile);
  }
}
