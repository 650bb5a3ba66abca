// A YAML, JSON or XML file as its top-level keys, each with the values under it in one flat list.
// Of a matrix, as ROS and OpenCV write one, those are its `data`.
#ifndef MJCL_CALIBRATION_ENTRIES_H_
#define MJCL_CALIBRATION_ENTRIES_H_

#include <mjcl/calibrate.h>

#include "list.h"

typedef struct mjcl_entry {
  size_t key_at;  // in `text`, where its values follow it
  size_t count;
  size_t line;
} mjcl_entry;

typedef struct mjcl_entries {
  const char* path;
  MJCL_LIST(mjcl_entry) all;
  MJCL_LIST(char) text;  // a NUL after each key and value
} mjcl_entries;

// After a failure, too, the entries must be freed.
mjcl_status mjcl_entries_load(const char* path, mjcl_entries* entries, mjcl_error* error);
void mjcl_entries_free(mjcl_entries* entries);

// The entry with one of these keys, in any case, or NULL. They end with a NULL.
mjcl_status mjcl_entries_find(const mjcl_entries* entries, const char* const* keys,
                              const mjcl_entry** entry_out, mjcl_error* error);
// Its first value, or "".
const char* mjcl_entry_text(const mjcl_entries* entries, const mjcl_entry* entry);
// It must have exactly `count`.
mjcl_status mjcl_entry_numbers(const mjcl_entries* entries, const mjcl_entry* entry, size_t count,
                               double* numbers, mjcl_error* error);

// camera_file.c. It refuses a saved fit whose format is newer than this release knows.
mjcl_status mjcl_entries_intrinsics(const mjcl_entries* entries, mjcl_intrinsics* intrinsics,
                                    mjcl_error* error);
#define MJCL_FORMAT_KEY "mjcl_calibration"

#endif  // MJCL_CALIBRATION_ENTRIES_H_
