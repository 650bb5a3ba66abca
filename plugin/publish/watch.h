// The viewer's side of shared memory.
#ifndef MJCL_PUBLISH_WATCH_H_
#define MJCL_PUBLISH_WATCH_H_

#include <mjcl/watch.h>

#include "publish/shared.h"

// Only the header is mapped. The rest is read from the file, so a wrong offset is only an error.
struct mjcl_watch {
  char name[MJCL_RUN_NAME_BYTES];
  int file;
  mjcl_shared_header* header;
  mjcl_seat* seat;
  int64_t renewed_at_ns;
  MJCL_LIST(mjcl_label) labels;  // sorted
  mjcl_run_status status;
};

bool mjcl_watch_copy(const mjcl_watch* watch, uint64_t at_bytes, void* to, size_t size_bytes);

// Whether no write has touched what was copied since `sequence` had the value `before`.
static inline bool mjcl_is_undisturbed(const mjcl_sequence* sequence, uint64_t before) {
  atomic_thread_fence(memory_order_seq_cst);
  return before % 2 == 0 && *sequence == before;
}

#endif  // MJCL_PUBLISH_WATCH_H_
