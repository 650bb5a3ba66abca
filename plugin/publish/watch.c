// Attaching to a run, and its status and labels.
#include "publish/watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "publish/registry.h"
#include "status.h"

enum { MOST_LABELS = MJCL_MAX_BODIES + 4 * MJCL_MAX_GEOMS };

bool mjcl_watch_copy(const mjcl_watch* watch, uint64_t at_bytes, void* to, size_t size_bytes) {
  for (size_t done = 0; done < size_bytes;) {
    const ssize_t count =
        pread(watch->file, (char*)to + done, size_bytes - done, (off_t)(at_bytes + done));
    if (count <= 0) {
      return false;
    }
    done += (size_t)count;
  }
  return true;
}

static int compare_labels(const void* first, const void* second) {
  const mjcl_label *a = first, *b = second;
  return a->object_type != b->object_type
             ? (a->object_type > b->object_type) - (a->object_type < b->object_type)
             : (a->object_id > b->object_id) - (a->object_id < b->object_id);
}

static mjcl_status read_labels(mjcl_watch* watch, uint32_t count, mjcl_error* error) {
  if (count == 0) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(count <= MOST_LABELS && MJCL_LIST_RESIZE(&watch->labels, count) &&
                   mjcl_watch_copy(watch, sizeof(mjcl_shared_header), watch->labels.items,
                                   count * sizeof(mjcl_label)),
               "the %u labels of the run \"%s\" cannot be read", count, watch->name);
  for (mjcl_label* label = watch->labels.items; label < watch->labels.items + count; label++) {
    label->name[MJCL_LABEL_BYTES - 1] = '\0';
    label->group = label->group >= 0 && label->group <= 5 ? label->group : -1;
  }
  qsort(watch->labels.items, count, sizeof(mjcl_label), compare_labels);
  return MJCL_OK;
}

static mjcl_status attach(mjcl_watch* watch, const char* name, mjcl_error* error) {
  MJCL_TRY(mjcl_registry_open(name, &watch->file, error));
  (void)snprintf(watch->name, sizeof watch->name, "%s", name);
  mjcl_shared_header header;
  MJCL_REQUIRE(mjcl_watch_copy(watch, 0, &header, sizeof header) &&
                   header.owner.build == mjcl_shared_build(),
               "the run \"%s\" uses another build of mjcl; use the viewer that came with that one",
               name);
  void* memory = mmap(NULL, sizeof header, PROT_READ | PROT_WRITE, MAP_SHARED, watch->file, 0);
  if (memory == MAP_FAILED) {
    return MJCL_NO_MEMORY("the run's shared memory");
  }
  watch->header = memory;
  return read_labels(watch, header.label_count, error);
}

mjcl_status mjcl_watch_open(const char* name, mjcl_watch** watch_out, mjcl_error* error) {
  MJCL_REQUIRE(watch_out, "watch_out is NULL");
  *watch_out = NULL;
  mjcl_watch* watch = calloc(1, sizeof *watch);
  if (!watch) {
    return MJCL_NO_MEMORY("a watch");
  }
  watch->file = -1;
  const mjcl_status status = attach(watch, name, error);
  if (status != MJCL_OK) {
    mjcl_watch_close(watch);
    return status;
  }
  *watch_out = watch;
  return MJCL_OK;
}

// Fails if the seat was left for so long that another viewer has it now.
static bool renew_seat(mjcl_watch* watch, int64_t at_ns) {
  int64_t expected = watch->renewed_at_ns;
  watch->renewed_at_ns = at_ns;
  return watch->seat &&
         atomic_compare_exchange_strong(&watch->seat->renewed_at_ns, &expected, at_ns);
}

void mjcl_watch_close(mjcl_watch* watch) {
  if (!watch) {
    return;
  }
  renew_seat(watch, 0);
  if (watch->header) {
    munmap(watch->header, sizeof *watch->header);
  }
  if (watch->file >= 0) {
    close(watch->file);
  }
  free(watch->labels.items);
  free(watch);
}

// With every seat taken, a viewer sees only what the run copies anyway.
static mjcl_seat* take_seat(mjcl_shared_header* header, int64_t now_ns) {
  for (mjcl_seat* seat = header->seats; seat < header->seats + MJCL_SEAT_COUNT; seat++) {
    int64_t renewed_at_ns = seat->renewed_at_ns;
    if (!mjcl_is_seat_taken(renewed_at_ns, now_ns) &&
        atomic_compare_exchange_strong(&seat->renewed_at_ns, &renewed_at_ns, now_ns)) {
      return seat;
    }
  }
  return NULL;
}

// During a write, the last text stays.
static void read_line(const mjcl_shared_line* line, char text_out[MJCL_RUN_TEXT_BYTES]) {
  char text[MJCL_RUN_TEXT_BYTES - 1];
  const uint64_t sequence = line->sequence;
  memcpy(text, line->text, sizeof text);
  if (mjcl_is_undisturbed(&line->sequence, sequence)) {
    memcpy(text_out, text, sizeof text);
  }
}

mjcl_run_status mjcl_watch_poll(mjcl_watch* watch, size_t first_env, size_t env_count) {
  mjcl_shared_header* header = watch->header;
  const int64_t now_ns = mjcl_now_ns();
  if (!renew_seat(watch, now_ns)) {
    watch->seat = take_seat(header, now_ns);
  }
  if (watch->seat) {
    watch->seat->first_env = first_env;
    watch->seat->env_count = env_count;
    watch->seat->pid = getpid();
  }

  mjcl_run_status* status = &watch->status;
  if (!status->has_ended && (header->has_ended || !mjcl_registry_is_alive(watch->file))) {
    status->has_ended = true;
    mjcl_registry_remove(watch->file, watch->name);
  }
  status->takes_commands = header->takes_commands;
  status->is_paused = header->commands[MJCL_RUN_PAUSE] % 2;
  status->render_count = header->render_count;
  status->env_count = header->env_count;
  status->frame_count = header->frame_count;
  status->rendered_at_s = 1e-9 * (double)header->rendered_at_ns;
  read_line(&header->text, status->text);
  read_line(&header->fault, status->fault);
  return *status;
}

const mjcl_label* mjcl_watch_label(const mjcl_watch* watch, int32_t object_type,
                                   int32_t object_id) {
  const mjcl_label key = {.object_type = object_type, .object_id = object_id};
  return watch->labels.count == 0
             ? NULL
             : bsearch(&key, watch->labels.items, watch->labels.count, sizeof key, compare_labels);
}

mjcl_orbit mjcl_watch_free_camera(const mjcl_watch* watch) { return watch->header->free_camera; }

bool mjcl_watch_takes_commands(const mjcl_watch* watch) { return watch->header->takes_commands; }

void mjcl_watch_command(mjcl_watch* watch, mjcl_run_command command) {
  if ((unsigned)command < MJCL_RUN_COMMAND_COUNT) {
    watch->header->commands[command]++;
  }
}
