// Chooses the environments of a render that are copied.
//
// Copying every picture would slow a fast run down. So copying earns a share of the time that
// passes, and stops when it has spent that. A run that renders seldom is copied whole.
#include <math.h>

#include "publish/publisher.h"
#include "render/renderer.h"
#include "status.h"

#define SHOWN_SHARE 0.02  // for what viewers show
#define REST_SHARE 0.003  // keeps the others fresh, for a viewer that comes while the run pauses
#define MOST_CREDIT_S 0.005

typedef struct {
  size_t first, count;
} env_range;

typedef struct {
  mjcl_renderer* renderer;
  const mjcl_batch* batch;
  env_range shown[MJCL_SEAT_COUNT];
  size_t viewer_count;
} render;

static bool is_shown(const render* r, size_t env) {
  bool is = false;
  for (size_t i = 0; i < r->viewer_count; i++) {
    is |= env - r->shown[i].first < r->shown[i].count;
  }
  return is;
}

// The environment that has the slot of `env`, plus one; or 0.
static size_t holder(const mjcl_publisher* publisher, size_t env) {
  return publisher->holders.count ? publisher->holders.items[env % publisher->holders.count] : 0;
}

static mjcl_status stage(const render* r, size_t index, size_t* count, mjcl_error* error) {
  ++*count;
  return mjcl_publisher_stage(r->renderer, r->batch, index, error);
}

static mjcl_status fill_empty_slots(const render* r, mjcl_error* error) {
  mjcl_publisher* publisher = r->renderer->publisher;
  for (size_t i = 0; i < r->batch->env_count; i++) {
    const bool has_grown = publisher->row_count > publisher->population;
    if (!has_grown && publisher->empty_count == 0) {
      break;
    }
    if (has_grown || !holder(publisher, mjcl_batch_row(r->batch, i))) {
      MJCL_TRY(stage(r, i, &publisher->filled_count, error));
    }
  }
  return MJCL_OK;
}

static mjcl_status stage_rest(const render* r, mjcl_error* error) {
  mjcl_publisher* publisher = r->renderer->publisher;
  const size_t count = r->batch->env_count;
  double credit_s = publisher->copies_whole ? INFINITY : publisher->rest_credit_s;
  for (size_t n = 0; n < count && credit_s > 0; n++) {
    publisher->cursor = (publisher->cursor + 1) % count;
    const size_t env = mjcl_batch_row(r->batch, publisher->cursor);
    if (holder(publisher, env) == env + 1 && !is_shown(r, env)) {
      MJCL_TRY(stage(r, publisher->cursor, &publisher->rest_count, error));
      credit_s -= publisher->copy_s;
    }
  }
  return MJCL_OK;
}

// All or none of them, so that a page is of one moment.
static mjcl_status stage_shown(const render* r, mjcl_error* error) {
  mjcl_publisher* publisher = r->renderer->publisher;
  if (r->viewer_count == 0 || !(publisher->shown_credit_s > 0 || publisher->copies_whole)) {
    return MJCL_OK;
  }
  for (size_t i = 0; i < r->batch->env_count; i++) {
    if (is_shown(r, mjcl_batch_row(r->batch, i))) {
      MJCL_TRY(stage(r, i, &publisher->shown_count, error));
    }
  }
  return MJCL_OK;
}

// Of two that share a slot, the later one stays.
static mjcl_status stage_some(const render* r, mjcl_error* error) {
  MJCL_TRY(stage_rest(r, error));
  MJCL_TRY(fill_empty_slots(r, error));
  return stage_shown(r, error);
}

static double seconds_since(int64_t then_ns) { return 1e-9 * (double)(mjcl_now_ns() - then_ns); }

static void report(mjcl_publisher* publisher, mjcl_status status, const mjcl_error* error) {
  if (status != MJCL_OK || publisher->has_fault) {
    mjcl_shared_line_write(&publisher->header->fault, status != MJCL_OK ? error->message : "");
  }
  publisher->has_fault = status != MJCL_OK;
}

void mjcl_publisher_begin(mjcl_renderer* renderer, const mjcl_batch* batch,
                          const mjcl_frames* frames, uint32_t features) {
  mjcl_publisher* publisher = renderer->publisher;
  const int64_t now_ns = mjcl_now_ns();
  const double passed_s = 1e-9 * (double)(now_ns - publisher->began_at_ns);
  publisher->began_at_ns = now_ns;
  publisher->shown_credit_s =
      fmin(publisher->shown_credit_s + SHOWN_SHARE * passed_s, MOST_CREDIT_S);
  publisher->rest_credit_s = fmin(publisher->rest_credit_s + REST_SHARE * passed_s, MOST_CREDIT_S);
  publisher->render_count++;
  publisher->frames = *frames;
  publisher->features = features;
  publisher->frame_count = batch->env_count * renderer->cameras.count;
  publisher->row_count = mjcl_batch_row_count(batch);
  publisher->filled_count = publisher->shown_count = publisher->rest_count = 0;

  render r = {.renderer = renderer, .batch = batch};
  const mjcl_seat* seats = publisher->header->seats;
  for (const mjcl_seat* seat = seats; seat < seats + MJCL_SEAT_COUNT; seat++) {
    if (mjcl_is_seat_taken(seat->renewed_at_ns, now_ns)) {
      r.shown[r.viewer_count++] = (env_range){seat->first_env, seat->env_count};
    }
  }
  // After a fault, trying again must be paid for too.
  if (!publisher->has_fault || publisher->rest_credit_s > 0) {
    mjcl_error error;
    report(publisher, stage_some(&r, &error), &error);
  }
  publisher->copies_whole = false;
  publisher->staging_s = seconds_since(now_ns);
}

static void charge(mjcl_publisher* publisher, double spent_s) {
  const size_t count = publisher->filled_count + publisher->shown_count + publisher->rest_count;
  if (count == 0) {
    return;
  }
  publisher->copy_s = spent_s / (double)count;
  if (publisher->has_fault) {
    publisher->rest_credit_s = -spent_s;
  } else if (publisher->filled_count == 0) {  // filling happens once for each slot, and is free
    publisher->shown_credit_s -= publisher->copy_s * (double)publisher->shown_count;
    publisher->rest_credit_s -= publisher->copy_s * (double)publisher->rest_count;
  }
}

void mjcl_publisher_end(mjcl_renderer* renderer, bool is_rendered) {
  mjcl_publisher* publisher = renderer->publisher;
  if (!publisher || publisher->frame_count == 0) {
    return;
  }
  publisher->ended_at_ns = mjcl_now_ns();
  mjcl_error error;
  const mjcl_status status = mjcl_publisher_commit(renderer, is_rendered, &error);
  if (status != MJCL_OK) {
    report(publisher, status, &error);
  }
  charge(publisher, publisher->staging_s + seconds_since(publisher->ended_at_ns));
  if (is_rendered) {
    mjcl_shared_header* header = publisher->header;
    header->env_count = publisher->row_count;
    header->frame_count += publisher->frame_count;
    header->rendered_at_ns = publisher->ended_at_ns;
    header->render_count = publisher->render_count;
  }
  publisher->frame_count = 0;
}
