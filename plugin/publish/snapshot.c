// Copies an environment or the assets out of shared memory, while the run may be writing there.
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "publish/publisher.h"
#include "publish/watch.h"
#include "status.h"

// A write takes microseconds. After so many that came in between, the last copy stays.
enum { ATTEMPTS = 4 };

// False during a change. *sequence_out then shows whether the layout has held since.
static bool read_layout(const mjcl_watch* watch, mjcl_shared_layout* layout,
                        uint64_t* sequence_out) {
  *sequence_out = watch->header->layout_sequence;
  *layout = watch->header->layout;
  return mjcl_is_undisturbed(&watch->header->layout_sequence, *sequence_out);
}

static bool fits_file(const mjcl_watch* watch, uint64_t size_bytes) {
  struct stat status;
  return fstat(watch->file, &status) == 0 && size_bytes <= (uint64_t)status.st_size;
}

// All that the viewer itself indexes by. A renderer checks the rest when it is given the scene.
static bool is_whole(const mjcl_record* record, const mjcl_camera* cameras) {
  const uint32_t* counts = record->counts;
  const uint32_t bodies = counts[MJCL_SECTION_BODIES];
  bool is = bodies > 0 && counts[MJCL_SECTION_BODY_POS] == bodies &&
            counts[MJCL_SECTION_BODY_QUAT] == bodies && counts[MJCL_SECTION_CAMERAS] > 0;
  uint64_t pixel_count = 0;
  for (const mjcl_camera* c = cameras; c < cameras + counts[MJCL_SECTION_CAMERAS]; c++) {
    is &= c->width_px - 1 < MJCL_MAX_SIDE_PX && c->height_px - 1 < MJCL_MAX_SIDE_PX;
    pixel_count += (uint64_t)c->width_px * c->height_px;
  }
  for (int i = MJCL_SECTION_RGB; i < MJCL_SECTION_COUNT; i++) {
    is &= counts[i] == 0 || counts[i] == pixel_count;
  }
  return is;
}

static bool unpack(char* memory, const mjcl_record* record, const size_t* offsets,
                   mjcl_snapshot* snapshot) {
  const uint32_t* counts = record->counts;
  void* at[MJCL_SECTION_COUNT];
  for (int i = 0; i < MJCL_SECTION_COUNT; i++) {
    at[i] = counts[i] ? memory + offsets[i] : NULL;
  }
  if (!at[MJCL_SECTION_CAMERAS] || !is_whole(record, at[MJCL_SECTION_CAMERAS])) {
    return false;
  }
  mjcl_snapshot_free(snapshot);
#define COUNTED(section) counts[MJCL_SECTION_##section], at[MJCL_SECTION_##section]
  *snapshot = (mjcl_snapshot){
      .env = record->env,
      .render_number = record->render_number,
      .rendered_at_s = 1e-9 * (double)record->rendered_at_ns,
      .scene = {COUNTED(BODIES), COUNTED(GEOMS), COUNTED(LIGHTS), COUNTED(CAMERAS), record->look},
      .batch = {.env_count = 1,
                .body_pos = at[MJCL_SECTION_BODY_POS],
                .body_quat = at[MJCL_SECTION_BODY_QUAT],
                .extra_geoms = at[MJCL_SECTION_EXTRA_GEOMS],
                .extra_geom_count = counts[MJCL_SECTION_EXTRA_GEOMS],
                .time = at[MJCL_SECTION_TIME]},
      .formulas = at[MJCL_SECTION_FORMULAS],
      .formula_bytes = counts[MJCL_SECTION_FORMULAS],
      .spares = {at[MJCL_SECTION_SPARE_GEOMS], counts[MJCL_SECTION_SPARE_GEOMS],
                 at[MJCL_SECTION_SPARE_CAMERAS], counts[MJCL_SECTION_SPARE_CAMERAS]},
      .frames = {.rgb = at[MJCL_SECTION_RGB],
                 .depth = at[MJCL_SECTION_DEPTH],
                 .segmentation = at[MJCL_SECTION_SEGMENTATION],
                 .normal = at[MJCL_SECTION_NORMAL],
                 .color = at[MJCL_SECTION_COLOR],
                 .coverage = at[MJCL_SECTION_COVERAGE]},
      .memory = memory};
#undef COUNTED
  memcpy(snapshot->missing, record->missing, sizeof snapshot->missing - 1);
  return true;
}

typedef enum { SETTLED, DISTURBED, DAMAGED, NO_MEMORY } outcome;

static outcome try_read(const mjcl_watch* watch, size_t env, mjcl_snapshot* snapshot) {
  mjcl_shared_layout layout;
  uint64_t layout_sequence, before, after;
  if (!read_layout(watch, &layout, &layout_sequence)) {
    return DISTURBED;
  }
  if (layout.slot_count == 0) {
    return SETTLED;
  }
  const uint64_t at = layout.records_at + env % layout.slot_count * layout.record_bytes;
  mjcl_record record;
  if (!mjcl_watch_copy(watch, at, &before, sizeof before) ||
      !mjcl_watch_copy(watch, at, &record, sizeof record)) {
    return DAMAGED;
  }
  if (before % 2) {
    return DISTURBED;
  }
  if (record.render_number == 0 || record.env != env ||
      record.render_number == snapshot->render_number) {
    return SETTLED;
  }

  size_t offsets[MJCL_SECTION_COUNT + 1];
  mjcl_record_offsets(&record, offsets);
  const size_t size_bytes = offsets[MJCL_SECTION_COUNT];
  const bool fits = size_bytes <= layout.record_bytes && fits_file(watch, size_bytes);
  char* memory = fits ? malloc(size_bytes) : NULL;
  const bool is_copied = memory && mjcl_watch_copy(watch, at, memory, size_bytes);
  atomic_thread_fence(memory_order_seq_cst);
  outcome result = fits && !memory ? NO_MEMORY : DAMAGED;
  if (!mjcl_watch_copy(watch, at, &after, sizeof after) || after != before ||
      !mjcl_is_undisturbed(&watch->header->layout_sequence, layout_sequence)) {
    result = DISTURBED;
  } else if (is_copied && unpack(memory, &record, offsets, snapshot)) {
    return SETTLED;
  }
  free(memory);
  return result;
}

mjcl_status mjcl_watch_read(const mjcl_watch* watch, size_t env, mjcl_snapshot* snapshot,
                            mjcl_error* error) {
  MJCL_REQUIRE(watch && snapshot, "the watch or the snapshot is NULL");
  if (snapshot->env != env) {
    mjcl_snapshot_free(snapshot);
  }
  outcome result = DISTURBED;
  for (int attempt = 0; attempt < ATTEMPTS && result == DISTURBED; attempt++) {
    result = try_read(watch, env, snapshot);
  }
  MJCL_REQUIRE(result != DAMAGED, "environment %zu is damaged in shared memory", env);
  return result == NO_MEMORY ? MJCL_NO_MEMORY("an environment") : MJCL_OK;
}

void mjcl_snapshot_free(mjcl_snapshot* snapshot) {
  if (snapshot) {
    free(snapshot->memory);
    *snapshot = (mjcl_snapshot){0};
  }
}

mjcl_status mjcl_watch_load_assets(const mjcl_watch* watch, mjcl_renderer* renderer,
                                   uint64_t* revision, mjcl_error* error) {
  MJCL_REQUIRE(watch && renderer && revision, "the watch, the renderer or the revision is NULL");
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    mjcl_shared_layout layout;
    uint64_t sequence;
    if (!read_layout(watch, &layout, &sequence)) {
      continue;
    }
    if (layout.asset_revision == *revision || layout.asset_bytes == 0) {
      return MJCL_OK;
    }
    MJCL_REQUIRE(fits_file(watch, layout.asset_bytes), "the run's meshes and textures are damaged");
    char* memory = malloc(layout.asset_bytes);
    if (!memory) {
      return MJCL_NO_MEMORY("the run's meshes and textures");
    }
    mjcl_status status = MJCL_OK;
    if (mjcl_watch_copy(watch, layout.assets_at, memory, layout.asset_bytes) &&
        mjcl_is_undisturbed(&watch->header->layout_sequence, sequence)) {
      status = mjcl_shared_assets_load(renderer, memory, layout.asset_bytes, error);
      *revision = status == MJCL_OK ? layout.asset_revision : 0;
    }
    free(memory);
    MJCL_TRY(status);
  }
  return MJCL_OK;
}
