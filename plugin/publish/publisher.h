// The run's side of shared memory.
#ifndef MJCL_PUBLISH_PUBLISHER_H_
#define MJCL_PUBLISH_PUBLISHER_H_

#include <sys/types.h>

#include "publish/shared.h"

typedef struct mjcl_publisher {
  char name[MJCL_RUN_NAME_BYTES];
  int file;
  mjcl_shared_header* header;  // and all that follows it
  size_t mapped_bytes;
  uint64_t memory_bytes;
  mjcl_spares_source* spares;
  void* spares_context;
  void (*free_spares)(void* context);
  pid_t viewer;  // 0: none was launched, or it has ended

  // The run reads nothing back that a viewer could have spoilt.
  pid_t pid;
  mjcl_shared_layout layout;
  size_t population;          // that the slots were made for
  MJCL_LIST(size_t) holders;  // each slot's environment + 1; 0: it is empty
  size_t empty_count;
  uint64_t render_count;

  // The render that is under way. Its records wait here, without their pictures, until it ends.
  MJCL_LIST(char) staged;
  mjcl_frames frames;
  uint32_t features;   // of its program
  size_t frame_count;  // 0: there is none
  size_t row_count;
  int64_t began_at_ns, ended_at_ns;
  double staging_s;
  size_t filled_count, shown_count, rest_count;

  // The time that copying may still take, for what viewers show and for the rest.
  double shown_credit_s, rest_credit_s;
  double copy_s;  // that one environment took the last time
  size_t cursor;  // in the batch: where the rest goes on
  bool copies_whole;
  bool has_fault;
} mjcl_publisher;

// schedule.c. These two stand round a render whose batch has been checked, and the second may be on
// the render's own thread. A failure in them is the viewer's to show, and none of the run's.
void mjcl_publisher_begin(mjcl_renderer* renderer, const mjcl_batch* batch,
                          const mjcl_frames* frames, uint32_t features);
void mjcl_publisher_end(mjcl_renderer* renderer, bool is_rendered);

// Fails unless the renderer publishes, and in a forked child.
mjcl_status mjcl_publisher_check(const mjcl_renderer* renderer, mjcl_error* error);
// The header moves.
mjcl_status mjcl_publisher_grow(mjcl_publisher* publisher, size_t size_bytes, mjcl_error* error);
void mjcl_shared_line_write(mjcl_shared_line* line, const char* text);

// record.c. Staging may lay the memory out anew, which empties every slot.
mjcl_status mjcl_publisher_stage(mjcl_renderer* renderer, const mjcl_batch* batch, size_t index,
                                 mjcl_error* error);
// Writes what is staged, with its pictures; or drops it.
mjcl_status mjcl_publisher_commit(mjcl_renderer* renderer, bool is_rendered, mjcl_error* error);

// assets.c
size_t mjcl_shared_assets_size(const mjcl_renderer* renderer);
mjcl_status mjcl_shared_assets_write(mjcl_renderer* renderer, char* to, mjcl_error* error);
mjcl_status mjcl_shared_assets_load(mjcl_renderer* renderer, const char* from, size_t size_bytes,
                                    mjcl_error* error);

// formulas.c. Returns the bytes that the environment's take; with `to` NULL it writes none.
size_t mjcl_shared_formulas_write(const mjcl_renderer* renderer, size_t env, char* to);

// launch.c
bool mjcl_publisher_has_viewer(mjcl_publisher* publisher);
// Leaves the viewer running, and sees to it that it leaves no zombie.
void mjcl_publisher_release_viewer(mjcl_publisher* publisher);

#endif  // MJCL_PUBLISH_PUBLISHER_H_
