#include "loop.h"

#include <math.h>
#include <sched.h>

#include "clock.h"

// Of all cores, the share that following a run may take. The user's own actions are never held up.
#define CPU_SHARE 0.03
#define MOST_DEBT_S 1.5  // of waiting
#define FRAME_S (1.0 / 60)
#define IDLE_POLL_S 0.1
// While the mouse moves the camera, the picture shrinks until it is painted in this time.
#define MOVING_PAINT_S 0.02
#define LEAST_DETAIL 0.2
#define SETTLE_S 0.15

enum { SCOUTED_COUNT = 16 };

typedef struct {
  viewer* v;
  painter* painter;
  painter_order last_order;
  mjcl_run_status ordered;  // at the last repaint
  double repainted_at_s;
  double detail;  // the share of each side that is painted while the camera moves

  double cores;
  double credit_s, cpu_s, credited_at_s;
  mjcl_run_status counted;  // where the present measure of frames per second began
  mjcl_run_status drawn;
  double drawn_at_s;
  bool had_notice;
  int drawn_idle_s;
  char title[320];
} loop;

static void follow_run(loop* l) {
  viewer* v = l->v;
  v->run = mjcl_watch_poll(v->watch, v->view.first_env, v->view.env_count);
  const double passed_s = v->run.rendered_at_s - l->counted.rendered_at_s;
  if (passed_s >= 1 && l->counted.render_count > 0) {
    v->frames_per_s = (double)(v->run.frame_count - l->counted.frame_count) / passed_s;
    v->render_period_s =
        passed_s / fmax((double)(v->run.render_count - l->counted.render_count), 1);
  }
  if (passed_s >= 1 || l->counted.render_count == 0 || v->run.is_paused) {
    l->counted = v->run;
    l->counted.render_count *= !v->run.is_paused;
  }
}

static bool may_follow(loop* l) {
  const viewer* v = l->v;
  const double now_s = mjcl_now_s(), cpu_s = (double)clock() / CLOCKS_PER_SEC;
  const double rate = CPU_SHARE * l->cores;
  l->credit_s += rate * (now_s - l->credited_at_s) - (cpu_s - l->cpu_s);
  l->credit_s = fmin(fmax(l->credit_s, -rate * MOST_DEBT_S), rate * IDLE_POLL_S);
  l->cpu_s = cpu_s;
  l->credited_at_s = now_s;
  return l->credit_s > 0 || v->run.takes_commands || v->run.has_ended || v->has_full_speed ||
         v->recording.video;
}

static void take_facts(viewer* v) {
  const run_facts* facts = &v->sheet->facts;
  if (v->facts.run_camera_count == 0) {
    v->home = mjcl_watch_free_camera(v->watch);
    v->home = v->home.distance_m > 0 ? v->home : facts->whole;
    v->view.orbit = v->home;
    // It starts with something that the run renders.
    while (facts->modes && !(facts->modes >> v->view.mode & 1)) {
      v->view.mode = (v->view.mode + 1) % MODE_COUNT;
    }
  }
  v->facts = *facts;
}

static void collect(loop* l) {
  viewer* v = l->v;
  if (v->ordered_at_s == 0 || !painter_collect(l->painter, &v->finding)) {
    return;
  }
  v->ordered_at_s = 0;
  v->sheet_run_s = l->ordered.rendered_at_s;
  const sheet* s = painter_sheet(l->painter);
  v->must_draw |= s != v->sheet || l->last_order.probe.tile != NO_TILE;
  if (s == v->sheet) {
    return;
  }
  v->sheet = s;
  if (s->facts.run_camera_count > 0) {
    take_facts(v);
  }
  if (s->view.is_open) {
    // Half of the step that would get there, since one frame's time is noisy.
    const double painted = (double)s->view.height_px / (viewer_area(v).height * v->canvas.scale);
    const double fitting = painted * sqrt(MOVING_PAINT_S / s->paint_s);
    l->detail = fmin(fmax((l->detail + fitting) / 2, LEAST_DETAIL), 1);
  }
}

static uint32_t side_px(double length) { return (uint32_t)fmin(ceil(length), MJCL_MAX_SIDE_PX); }

static void complete_view(loop* l) {
  viewer* v = l->v;
  view* w = &v->view;
  const uint32_t env_count = (uint32_t)v->run.env_count;
  const box area = viewer_area(v);
  // Until it knows how large they are, it asks for any of the first environments.
  w->wants_facts = v->facts.run_camera_count == 0;
  v->grid = w->wants_facts ? (grid){.columns = 1, .capacity = SCOUTED_COUNT}
                           : grid_lay_out(area, v->facts.tile_width_px, v->facts.tile_height_px,
                                          env_count, v->zoom);
  v->env = v->env < env_count ? v->env : 0;
  const uint32_t size = w->is_open ? 1 : v->grid.capacity;
  w->first_env = v->env / size * size;
  w->env_count = env_count - w->first_env < size ? env_count - w->first_env : size;
  const double detail = mjcl_now_s() - v->moved_at_s < SETTLE_S ? l->detail : 1;
  w->width_px = side_px(detail * area.width * v->canvas.scale);
  w->height_px = side_px(detail * area.height * v->canvas.scale);
}

static void order(loop* l, bool follows) {
  viewer* v = l->v;
  const double now_s = mjcl_now_s();
  const probe* last = &l->last_order.probe;
  painter_order next = {.view = v->view, .probe = screen_probe(v)};
  next.repaints = !view_equals(&next.view, &l->last_order.view) ||
                  (follows && v->run.render_count != l->ordered.render_count &&
                   now_s >= l->repainted_at_s + FRAME_S);
  if (!next.repaints && next.probe.tile == last->tile && next.probe.x == last->x &&
      next.probe.y == last->y) {
    return;
  }
  if (next.repaints) {
    l->ordered = v->run;
    l->repainted_at_s = now_s;
  }
  l->last_order = next;
  v->ordered_at_s = now_s;
  painter_give(l->painter, &next);
}

// Whether something that the bars or the banners say has changed, without a new picture.
static bool has_news(const loop* l) {
  const viewer* v = l->v;
  const double now_s = mjcl_now_s();
  return v->run.has_ended != l->drawn.has_ended || v->run.is_paused != l->drawn.is_paused ||
         l->had_notice != (now_s < v->notice_until_s) ||
         (now_s > l->drawn_at_s + 1 &&
          (v->run.render_count != l->drawn.render_count || bars_idle_s(v) != l->drawn_idle_s ||
           v->ordered_at_s > 0 || strcmp(v->run.text, l->drawn.text) != 0));
}

static void draw(loop* l, GLFWwindow* window) {
  viewer* v = l->v;
  l->drawn = v->run;
  l->drawn_at_s = mjcl_now_s();
  l->drawn_idle_s = bars_idle_s(v);
  l->had_notice = l->drawn_at_s < v->notice_until_s;
  v->must_draw = false;
  screen_draw(v);
  window_present(window, &v->canvas);
  char title[sizeof l->title];
  bars_title(v, title, sizeof title);
  if (strcmp(title, l->title) != 0) {
    glfwSetWindowTitle(window, memcpy(l->title, title, sizeof title));
  }
}

static double patience_s(const loop* l, bool follows) {
  const viewer* v = l->v;
  const double now_s = mjcl_now_s();
  const bool is_lively = now_s - v->run.rendered_at_s < 1 || v->run.takes_commands;
  if (v->recording.video || now_s - v->moved_at_s < 2 * SETTLE_S || (follows && is_lively)) {
    return FRAME_S / 2;
  }
  return follows ? IDLE_POLL_S : fmin(IDLE_POLL_S, FRAME_S - l->credit_s / (CPU_SHARE * l->cores));
}

mjcl_status loop_run(viewer* v, GLFWwindow* window, painter* p,
                     const volatile sig_atomic_t* must_stop, mjcl_error* error) {
  cpu_set_t cores;
  loop l = {.v = v,
            .painter = p,
            .last_order.probe.tile = NO_TILE,
            .detail = 1,
            .cores = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1};
  v->sheet = painter_sheet(p);
  while (!*must_stop && !v->must_quit && !glfwWindowShouldClose(window)) {
    if (!window_fit_canvas(window, &v->canvas)) {
      return mjcl_fail(error, MJCL_ERROR_MEMORY, "no memory for a window of this size");
    }
    collect(&l);
    follow_run(&l);
    complete_view(&l);
    const bool follows = may_follow(&l) && !glfwGetWindowAttrib(window, GLFW_ICONIFIED);
    // First, so that the next picture is painted while this one goes to the screen.
    if (v->ordered_at_s == 0) {
      order(&l, follows);
    }
    if (v->must_draw || has_news(&l)) {
      draw(&l, window);
    }
    if (recording_advance(&v->recording, &v->canvas, error) != MJCL_OK) {
      viewer_notify(v, true, "%s", error->message);
    }
    glfwWaitEventsTimeout(patience_s(&l, follows));
  }
  return MJCL_OK;
}
