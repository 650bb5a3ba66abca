// What a run keeps in shared memory, as one file: the header, the labels, the assets, and then a
// record for each of some environments. Environment e has the slot e % slot_count.
//
// Only the run writes those, and it takes no lock. Each part that changes has a sequence number
// that is odd during a write, so a reader copies the part and then sees whether it was disturbed.
#ifndef MJCL_PUBLISH_SHARED_H_
#define MJCL_PUBLISH_SHARED_H_

#include <stdatomic.h>

#include <mjcl/publish.h>

#include "clock.h"
#include "scene/assets.h"

enum { MJCL_SEAT_COUNT = 8, MJCL_SHARED_ALIGNMENT = 64 };

// A seat that its viewer has not renewed for this long is free.
#define MJCL_SEAT_HOLD_NS 2000000000

typedef _Atomic uint64_t mjcl_sequence;

// What one viewer shows.
typedef struct mjcl_seat {
  _Atomic int64_t renewed_at_ns;
  _Atomic int64_t pid;
  _Atomic uint64_t first_env;
  _Atomic uint64_t env_count;
} mjcl_seat;

typedef struct mjcl_shared_layout {
  uint64_t asset_revision;
  uint64_t assets_at;
  uint64_t asset_bytes;
  uint64_t records_at;
  uint64_t record_bytes;
  uint64_t slot_count;
} mjcl_shared_layout;

typedef struct mjcl_shared_line {
  mjcl_sequence sequence;
  char text[MJCL_RUN_TEXT_BYTES];
} mjcl_shared_line;

// Every release starts its header with this.
typedef struct mjcl_shared_owner {
  uint64_t build;  // mjcl_shared_build
  int64_t pid;
  uint64_t pid_namespace;
} mjcl_shared_owner;

typedef struct mjcl_shared_header {
  mjcl_shared_owner owner;
  uint32_t takes_commands;
  uint32_t label_count;
  mjcl_orbit free_camera;

  _Atomic uint64_t env_count;
  _Atomic uint64_t render_count;
  _Atomic uint64_t frame_count;
  _Atomic int64_t rendered_at_ns;
  mjcl_shared_line text;
  mjcl_shared_line fault;
  mjcl_sequence layout_sequence;  // guards the assets too
  mjcl_shared_layout layout;
  _Atomic uint32_t has_ended;

  // Viewers write these.
  mjcl_seat seats[MJCL_SEAT_COUNT];
  _Atomic uint32_t commands[MJCL_RUN_COMMAND_COUNT];
} mjcl_shared_header;

// Each is followed by its bytes in the device's pool, so that a viewer builds no tree again.
typedef struct mjcl_shared_asset {
  uint32_t id;
  enum { MJCL_SHARED_MESH, MJCL_SHARED_TEXTURE, MJCL_SHARED_GRID } kind;
  mjcl_mesh_asset mesh;
  mjcl_texture_asset texture;
  struct {
    mjcl_slot slot;
    int32_t object_id, object_type;
    uint32_t size[3];
  } grid;
} mjcl_shared_asset;

typedef enum mjcl_section {
  MJCL_SECTION_BODIES,
  MJCL_SECTION_GEOMS,
  MJCL_SECTION_LIGHTS,
  MJCL_SECTION_CAMERAS,
  MJCL_SECTION_BODY_POS,
  MJCL_SECTION_BODY_QUAT,
  MJCL_SECTION_EXTRA_GEOMS,
  MJCL_SECTION_SPARE_GEOMS,
  MJCL_SECTION_SPARE_CAMERAS,
  MJCL_SECTION_TIME,
  MJCL_SECTION_FORMULAS,
  MJCL_SECTION_RGB,
  MJCL_SECTION_DEPTH,
  MJCL_SECTION_SEGMENTATION,
  MJCL_SECTION_NORMAL,
  MJCL_SECTION_COLOR,
  MJCL_SECTION_COVERAGE,
  MJCL_SECTION_COUNT
} mjcl_section;

// Of a body, a geom and so on; of a pixel, from MJCL_SECTION_RGB on.
extern const size_t mjcl_section_item_bytes[MJCL_SECTION_COUNT];

// The sections follow it in their order, each aligned.
typedef struct mjcl_record {
  mjcl_sequence sequence;
  uint64_t env;
  uint64_t render_number;  // 0: the slot is empty
  int64_t rendered_at_ns;
  uint32_t counts[MJCL_SECTION_COUNT];
  mjcl_look look;
  char missing[128];
} mjcl_record;

static inline size_t mjcl_shared_align(size_t size_bytes) {
  return (size_bytes + MJCL_SHARED_ALIGNMENT - 1) / MJCL_SHARED_ALIGNMENT * MJCL_SHARED_ALIGNMENT;
}

// Where each section starts, and last where the record ends.
void mjcl_record_offsets(const mjcl_record* record, size_t offsets_out[MJCL_SECTION_COUNT + 1]);

static inline void mjcl_sequence_begin(mjcl_sequence* sequence) {
  atomic_fetch_or(sequence, 1);
  atomic_thread_fence(memory_order_seq_cst);
}
static inline void mjcl_sequence_end(mjcl_sequence* sequence) { atomic_fetch_add(sequence, 1); }

// Differs between builds whose shared memory or kernels differ.
uint64_t mjcl_shared_build(void);

static inline bool mjcl_is_seat_taken(int64_t renewed_at_ns, int64_t now_ns) {
  return renewed_at_ns > 0 && now_ns - renewed_at_ns < MJCL_SEAT_HOLD_NS;
}

#endif  // MJCL_PUBLISH_SHARED_H_
