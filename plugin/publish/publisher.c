// A publisher's life, and what a run and its viewers tell each other.
#include "publish/publisher.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "publish/registry.h"
#include "render/submission.h"
#include "status.h"

enum { DEFAULT_MEMORY_BYTES = 256 << 20, MOST_DEFAULT_NAMES = 1000 };

mjcl_status mjcl_publisher_grow(mjcl_publisher* publisher, size_t size_bytes, mjcl_error* error) {
  if (size_bytes <= publisher->mapped_bytes) {
    return MJCL_OK;
  }
  // Without this, a write to a page that there is no room for would kill the run.
  const int code = posix_fallocate(publisher->file, 0, (off_t)size_bytes);
  void* memory =
      code ? MAP_FAILED
           : mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, publisher->file, 0);
  if (memory == MAP_FAILED) {
    return mjcl_fail(error, MJCL_ERROR_MEMORY, "shared memory has no room for %zu bytes",
                     size_bytes);
  }
  if (publisher->header) {
    munmap(publisher->header, publisher->mapped_bytes);
  }
  publisher->header = memory;
  publisher->mapped_bytes = size_bytes;
  return MJCL_OK;
}

// Others need shared memory too, and in a container there may be only 64 MiB of it.
static uint64_t default_memory_bytes(int file) {
  struct statvfs room;
  const uint64_t quarter = fstatvfs(file, &room) == 0 ? room.f_bavail * room.f_frsize / 4 : 0;
  return quarter < DEFAULT_MEMORY_BYTES ? quarter : DEFAULT_MEMORY_BYTES;
}

static mjcl_status take_name(mjcl_publisher* publisher, const char* name, mjcl_error* error) {
  if (name) {
    (void)snprintf(publisher->name, sizeof publisher->name, "%s", name);
    return mjcl_registry_enter(publisher->file, name, error);
  }
  mjcl_status status = MJCL_ERROR_ARGUMENT;
  for (int number = 1; number <= MOST_DEFAULT_NAMES && status == MJCL_ERROR_ARGUMENT; number++) {
    (void)snprintf(publisher->name, sizeof publisher->name, "run-%d", number);
    status = mjcl_registry_enter(publisher->file, publisher->name, error);
  }
  return status;
}

static mjcl_status open_publisher(mjcl_publisher* publisher, const mjcl_publish_desc* desc,
                                  mjcl_error* error) {
  mjcl_shared_owner owner;
  MJCL_TRY(mjcl_registry_create(&publisher->file, &owner, error));
  const size_t label_bytes = desc->label_count * sizeof(mjcl_label);
  publisher->layout.assets_at = mjcl_shared_align(sizeof(mjcl_shared_header) + label_bytes);
  MJCL_TRY(mjcl_publisher_grow(publisher, publisher->layout.assets_at, error));
  mjcl_shared_header* header = publisher->header;
  header->owner = owner;
  header->takes_commands = desc->takes_commands;
  header->label_count = desc->label_count;
  header->free_camera = desc->free_camera;
  header->rendered_at_ns = mjcl_now_ns();
  if (label_bytes > 0) {
    memcpy(header + 1, desc->labels, label_bytes);
  }
  publisher->memory_bytes =
      desc->memory_bytes ? desc->memory_bytes : default_memory_bytes(publisher->file);
  return take_name(publisher, desc->name, error);
}

static void free_publisher(mjcl_publisher* publisher) {
  if (publisher->header) {
    munmap(publisher->header, publisher->mapped_bytes);
  }
  if (publisher->file >= 0) {
    close(publisher->file);
  }
  if (publisher->free_spares) {
    publisher->free_spares(publisher->spares_context);
  }
  free(publisher->holders.items);
  free(publisher->staged.items);
  free(publisher);
}

mjcl_status mjcl_publish(mjcl_renderer* renderer, const mjcl_publish_desc* desc,
                         mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_REQUIRE(!renderer->publisher, "the renderer publishes already, as \"%s\"",
               renderer->publisher->name);
  const mjcl_publish_desc defaults = {0};
  desc = desc ? desc : &defaults;
  MJCL_REQUIRE(desc->labels || desc->label_count == 0, "label_count is %u, but labels is NULL",
               desc->label_count);
  mjcl_publisher* publisher = calloc(1, sizeof *publisher);
  if (!publisher) {
    return MJCL_NO_MEMORY("a publisher");
  }
  publisher->spares = desc->spares;
  publisher->spares_context = desc->spares_context;
  publisher->pid = getpid();
  publisher->file = -1;
  const mjcl_status status = open_publisher(publisher, desc, error);
  if (status != MJCL_OK) {
    free_publisher(publisher);
    return status;
  }
  publisher->free_spares = desc->free_spares;
  mjcl_submission_join(renderer->submission);
  renderer->publisher = publisher;
  return MJCL_OK;
}

void mjcl_unpublish(mjcl_renderer* renderer) {
  if (!renderer || !renderer->publisher) {
    return;
  }
  mjcl_publisher* publisher = renderer->publisher;
  mjcl_submission_join(renderer->submission);
  // The end of a forked child is not the end of the run.
  if (publisher->pid == getpid()) {
    publisher->header->has_ended = true;
    mjcl_registry_remove(publisher->file, publisher->name);
    mjcl_publisher_release_viewer(publisher);
  }
  free_publisher(publisher);
  renderer->publisher = NULL;
}

const char* mjcl_published_name(const mjcl_renderer* renderer) {
  return renderer && renderer->publisher ? renderer->publisher->name : NULL;
}

mjcl_status mjcl_publisher_check(const mjcl_renderer* renderer, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_REQUIRE(renderer->publisher, "the renderer does not publish; call mjcl_publish first");
  MJCL_REQUIRE(renderer->publisher->pid == getpid(),
               "this process is a fork of the one that publishes as \"%s\"",
               renderer->publisher->name);
  return MJCL_OK;
}

void mjcl_shared_line_write(mjcl_shared_line* line, const char* text) {
  mjcl_sequence_begin(&line->sequence);
  (void)snprintf(line->text, sizeof line->text, "%.*s", MJCL_RUN_TEXT_BYTES - 1, text);
  mjcl_sequence_end(&line->sequence);
}

mjcl_status mjcl_publish_text(mjcl_renderer* renderer, const char* text, mjcl_error* error) {
  MJCL_TRY(mjcl_publisher_check(renderer, error));
  MJCL_REQUIRE(text, "the text is NULL");
  MJCL_REQUIRE(strlen(text) < MJCL_RUN_TEXT_BYTES, "the text has %zu bytes; the limit is %d",
               strlen(text), MJCL_RUN_TEXT_BYTES - 1);
  mjcl_shared_line_write(&renderer->publisher->header->text, text);
  return MJCL_OK;
}

mjcl_status mjcl_publish_next_whole(mjcl_renderer* renderer, mjcl_error* error) {
  MJCL_TRY(mjcl_publisher_check(renderer, error));
  renderer->publisher->copies_whole = true;
  return MJCL_OK;
}

mjcl_status mjcl_publish_audience(mjcl_renderer* renderer, mjcl_audience* audience_out,
                                  mjcl_error* error) {
  MJCL_TRY(mjcl_publisher_check(renderer, error));
  MJCL_REQUIRE(audience_out, "audience_out is NULL");
  mjcl_audience audience = {.is_launched_open = mjcl_publisher_has_viewer(renderer->publisher)};
  const mjcl_shared_header* header = renderer->publisher->header;
  const int64_t now_ns = mjcl_now_ns();
  size_t first = SIZE_MAX, end = 0;
  for (const mjcl_seat* seat = header->seats; seat < header->seats + MJCL_SEAT_COUNT; seat++) {
    if (mjcl_is_seat_taken(seat->renewed_at_ns, now_ns)) {
      const size_t own_first = seat->first_env, own_end = own_first + seat->env_count;
      first = own_first < first ? own_first : first;
      end = own_end > end ? own_end : end;
      audience.viewer_count++;
    }
  }
  end = end < header->env_count ? end : header->env_count;
  if (first < end) {
    audience.first_env = first;
    audience.env_count = end - first;
  }
  for (int i = 0; i < MJCL_RUN_COMMAND_COUNT; i++) {
    audience.commands[i] = header->commands[i];
  }
  *audience_out = audience;
  return MJCL_OK;
}
