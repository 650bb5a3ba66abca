#include "render/submission.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "device/interrupt.h"
#include "device/startup.h"
#include "publish/publisher.h"
#include "status.h"

struct mjcl_submission {
  mjcl_renderer* renderer;
  mjcl_pass pass;
  mjcl_batch batch;
  MJCL_LIST(char) copies;  // of the arrays that staging reads
  pthread_t thread;
  bool is_running;
  bool heeds_interrupt;
  mjcl_status status;  // the first failure since the last mjcl_wait
  mjcl_error error;
};

static void* run(void* context) {
  mjcl_submission* s = context;
  mjcl_interrupt_heed(s->heeds_interrupt);
  if (s->status == MJCL_OK) {
    s->status = mjcl_pass_run(s->renderer, &s->pass, &s->batch, &s->error);
  }
  mjcl_publisher_end(s->renderer, s->status == MJCL_OK);
  return NULL;
}

static const void* copy_to(char** end, const void* source, size_t size_bytes) {
  if (!source || size_bytes == 0) {
    return source;
  }
  *end += size_bytes;
  return memcpy(*end - size_bytes, source, size_bytes);
}

static mjcl_status copy_batch(mjcl_submission* s, const mjcl_batch* batch, mjcl_error* error) {
  const size_t count = batch->env_count,
               floats = count * s->pass.plan.job.body_count * sizeof(float);
  if (!MJCL_LIST_RESIZE(&s->copies, count * s->pass.plan.row_bytes)) {
    return MJCL_NO_MEMORY("the poses");
  }
  char* end = s->copies.items;
  // Planning has sent the environments' own tables already.
  s->batch = (mjcl_batch){.env_count = count,
                          .extra_geom_count = batch->extra_geom_count,
                          .row_count = batch->row_count};
  s->batch.body_pos = copy_to(&end, batch->body_pos, 3 * floats);
  s->batch.body_quat = copy_to(&end, batch->body_quat, 4 * floats);
  s->batch.extra_geoms =
      copy_to(&end, batch->extra_geoms, count * batch->extra_geom_count * sizeof(mjcl_geom));
  s->batch.rows = copy_to(&end, batch->rows, count * sizeof *batch->rows);
  return MJCL_OK;
}

mjcl_status mjcl_pass_submit(mjcl_renderer* renderer, const mjcl_pass* pass,
                             const mjcl_batch* batch, mjcl_error* error) {
  if (!renderer->submission) {
    renderer->submission = calloc(1, sizeof *renderer->submission);
  }
  mjcl_submission* s = renderer->submission;
  if (!s) {
    return MJCL_NO_MEMORY("a submitted render");
  }
  s->renderer = renderer;
  s->pass = *pass;
  s->heeds_interrupt = mjcl_interrupt_is_heeded();
  MJCL_TRY(copy_batch(s, batch, error));
  s->is_running = pthread_create(&s->thread, NULL, run, s) == 0;
  if (!s->is_running) {
    run(s);
  }
  return MJCL_OK;
}

void mjcl_submission_join(mjcl_submission* submission) {
  // A forked child does not have the thread.
  if (submission && submission->is_running && mjcl_startup_check_process(NULL) == MJCL_OK) {
    pthread_join(submission->thread, NULL);
    submission->is_running = false;
  }
}

void mjcl_submission_free(mjcl_submission* submission) {
  if (submission) {
    mjcl_submission_join(submission);
    free(submission->copies.items);
    free(submission);
  }
}

mjcl_status mjcl_wait(mjcl_renderer* renderer, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_submission* s = renderer->submission;
  mjcl_submission_join(s);
  if (!s || s->status == MJCL_OK) {
    return MJCL_OK;
  }
  const mjcl_status status = mjcl_fail(error, s->status, "%s", s->error.message);
  s->status = MJCL_OK;
  return status;
}
