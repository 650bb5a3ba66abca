// Runs a pass on a thread of its own, while the caller goes on.
#ifndef MJCL_RENDER_SUBMISSION_H_
#define MJCL_RENDER_SUBMISSION_H_

#include "render/pass.h"

typedef struct mjcl_submission mjcl_submission;

// As mjcl_pass_run, on copies of the pass and the poses. The last submission must be joined.
mjcl_status mjcl_pass_submit(mjcl_renderer* renderer, const mjcl_pass* pass,
                             const mjcl_batch* batch, mjcl_error* error);

// Waits for it, and keeps a failure for mjcl_wait. Both take NULL.
void mjcl_submission_join(mjcl_submission* submission);
void mjcl_submission_free(mjcl_submission* submission);

#endif  // MJCL_RENDER_SUBMISSION_H_
