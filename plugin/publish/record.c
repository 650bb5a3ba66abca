// Writes environments into shared memory, and makes the room for that.
#include <stdio.h>
#include <string.h>

#include "publish/publisher.h"
#include "render/renderer.h"
#include "status.h"

static mjcl_record* record_at(const mjcl_publisher* publisher, size_t slot) {
  return (mjcl_record*)((char*)publisher->header + publisher->layout.records_at +
                        slot * publisher->layout.record_bytes);
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

// Nothing shrinks, and what grows gets room to spare, so this soon stops happening.
static mjcl_status lay_out(mjcl_publisher* publisher, size_t asset_bytes, size_t record_bytes,
                           size_t population, mjcl_error* error) {
  mjcl_shared_layout layout = publisher->layout;
  if (layout.assets_at + asset_bytes > layout.records_at) {
    layout.records_at = layout.assets_at + mjcl_shared_align(asset_bytes + asset_bytes / 8);
  }
  if (record_bytes > layout.record_bytes) {
    layout.record_bytes = mjcl_shared_align(record_bytes + record_bytes / 8);
  }
  population = population > publisher->population ? larger(population, 2 * publisher->population)
                                                  : publisher->population;
  const size_t fitting = larger(publisher->memory_bytes / layout.record_bytes, 1);
  layout.slot_count = population < fitting ? population : fitting;
  MJCL_TRY(mjcl_publisher_grow(publisher,
                               layout.records_at + layout.slot_count * layout.record_bytes, error));
  if (!MJCL_LIST_RESIZE(&publisher->holders, layout.slot_count)) {
    return MJCL_NO_MEMORY("the publisher's slots");
  }
  publisher->layout = layout;
  publisher->population = population;
  publisher->empty_count = layout.slot_count;
  for (size_t slot = 0; slot < layout.slot_count; slot++) {
    publisher->holders.items[slot] = 0;
    record_at(publisher, slot)->sequence = 0;
    record_at(publisher, slot)->render_number = 0;
  }
  return MJCL_OK;
}

// Brings the layout and the assets up to date.
static mjcl_status prepare(mjcl_renderer* renderer, size_t record_bytes, size_t population,
                           mjcl_error* error) {
  mjcl_publisher* publisher = renderer->publisher;
  mjcl_shared_layout* layout = &publisher->layout;
  const bool has_assets = layout->asset_revision == renderer->asset_revision;
  const bool has_slots =
      record_bytes <= layout->record_bytes && population <= publisher->population;
  if (has_assets && has_slots) {
    return MJCL_OK;
  }
  mjcl_sequence_begin(&publisher->header->layout_sequence);
  const size_t asset_bytes = mjcl_shared_assets_size(renderer);
  mjcl_status status = has_slots && layout->assets_at + asset_bytes <= layout->records_at
                           ? MJCL_OK
                           : lay_out(publisher, asset_bytes, record_bytes, population, error);
  if (status == MJCL_OK && !has_assets) {
    status =
        mjcl_shared_assets_write(renderer, (char*)publisher->header + layout->assets_at, error);
    layout->asset_bytes = status == MJCL_OK ? asset_bytes : 0;
    layout->asset_revision = status == MJCL_OK ? renderer->asset_revision : 0;
  }
  publisher->header->layout = *layout;
  mjcl_sequence_end(&publisher->header->layout_sequence);
  return status;
}

static void add_words(mjcl_record* record, const char* words) {
  const size_t used = strlen(record->missing);
  (void)snprintf(record->missing + used, sizeof record->missing - used, "%s%s", used ? ", " : "",
                 words);
}

// A viewer that drew without these, and did not say so, would mislead.
static void name_missing(uint32_t features, mjcl_record* record) {
  static const struct {
    uint32_t feature;
    const char* words;
  } names[] = {{MJCL_FEATURE_SHADER, "shader"},
               {MJCL_FEATURE_HARMONICS, "environment light"},
               {MJCL_FEATURE_BACKDROPS, "backgrounds"}};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    if (features & names[i].feature) {
      add_words(record, names[i].words);
    }
  }
}

typedef struct {
  const void* rows;  // NULL: the section is empty
  size_t row;
  size_t count;  // in a row
} section_source;

static section_source own_or_shared(const void* own, size_t env, const void* shared, size_t count) {
  return own ? (section_source){own, env, count} : (section_source){shared, 0, count};
}

// In the order of the sections from MJCL_SECTION_RGB on.
typedef struct {
  const char* host;
  cl_mem buffer;
} picture_source;

static picture_source picture_of(const mjcl_frames* frames, int section) {
#define OUTPUT(name) \
  { (const char*)frames->name, frames->on_device.name }
  const picture_source all[] = {OUTPUT(rgb),    OUTPUT(depth), OUTPUT(segmentation),
                                OUTPUT(normal), OUTPUT(color), OUTPUT(coverage)};
#undef OUTPUT
  // `color` shows what `rgb` does, in four times the bytes.
  const bool is_needless = section == MJCL_SECTION_COLOR && (all[0].host || all[0].buffer);
  return is_needless ? (picture_source){0} : all[section - MJCL_SECTION_RGB];
}

// `holder` is an environment + 1, or 0.
static void hold_slot(mjcl_publisher* publisher, size_t slot, size_t holder) {
  publisher->empty_count -= publisher->holders.items[slot] == 0;
  publisher->empty_count += holder == 0;
  publisher->holders.items[slot] = holder;
}

mjcl_status mjcl_publisher_stage(mjcl_renderer* renderer, const mjcl_batch* batch, size_t index,
                                 mjcl_error* error) {
  mjcl_publisher* publisher = renderer->publisher;
  const size_t env = mjcl_batch_row(batch, index);
  mjcl_spares spares = {0};
  if (publisher->spares) {
    MJCL_TRY(publisher->spares(publisher->spares_context, env, &spares, error));
  }
  const size_t bodies = renderer->bodies.count;
  const section_source sources[MJCL_SECTION_RGB] = {
      own_or_shared(batch->bodies, env, renderer->bodies.items, bodies),
      own_or_shared(batch->geoms, env, renderer->geoms.items, renderer->geoms.count),
      own_or_shared(batch->lights, env, renderer->lights.items, renderer->lights.count),
      own_or_shared(batch->cameras, env, renderer->cameras.items, renderer->cameras.count),
      {batch->body_pos, index, bodies},
      {batch->body_quat, index, bodies},
      {batch->extra_geoms, index, batch->extra_geom_count},
      {spares.geoms, 0, spares.geom_count},
      {spares.cameras, 0, spares.camera_count},
      {batch->time, index, 1}};
  // While it is staged, a record's sequence number is its place in the batch.
  mjcl_record record = {.sequence = index,
                        .env = env,
                        .render_number = publisher->render_count,
                        .look = renderer->look};
  for (int i = 0; i < MJCL_SECTION_RGB; i++) {
    record.counts[i] = sources[i].rows ? (uint32_t)sources[i].count : 0;
  }
  record.counts[MJCL_SECTION_FORMULAS] = (uint32_t)mjcl_shared_formulas_write(renderer, env, NULL);
  for (int i = MJCL_SECTION_RGB; i < MJCL_SECTION_COUNT; i++) {
    const picture_source picture = picture_of(&publisher->frames, i);
    record.counts[i] = picture.host || picture.buffer ? (uint32_t)renderer->pixel_count : 0;
  }
  name_missing(publisher->features, &record);
  size_t offsets[MJCL_SECTION_COUNT + 1];
  mjcl_record_offsets(&record, offsets);
  MJCL_TRY(prepare(renderer, offsets[MJCL_SECTION_COUNT], mjcl_batch_row_count(batch), error));

  const size_t at = publisher->staged.count;
  if (!MJCL_LIST_RESIZE(&publisher->staged, at + offsets[MJCL_SECTION_RGB])) {
    return MJCL_NO_MEMORY("an environment to publish");
  }
  char* to = memcpy(publisher->staged.items + at, &record, sizeof record);
  for (int i = 0; i < MJCL_SECTION_RGB; i++) {
    const size_t size_bytes = record.counts[i] * mjcl_section_item_bytes[i];
    if (sources[i].rows && size_bytes > 0) {
      memcpy(to + offsets[i], (const char*)sources[i].rows + sources[i].row * size_bytes,
             size_bytes);
    }
  }
  mjcl_shared_formulas_write(renderer, env, to + offsets[MJCL_SECTION_FORMULAS]);
  hold_slot(publisher, env % publisher->holders.count, env + 1);
  return MJCL_OK;
}

static mjcl_status write_pictures(const mjcl_renderer* renderer, const mjcl_record* staged,
                                  const size_t* offsets, char* to, mjcl_error* error) {
  const mjcl_frames* frames = &renderer->publisher->frames;
  const size_t index = staged->sequence;
  for (int i = MJCL_SECTION_RGB; i < MJCL_SECTION_COUNT; i++) {
    const picture_source picture = picture_of(frames, i);
    const size_t size_bytes = staged->counts[i] * mjcl_section_item_bytes[i];
    if (picture.buffer) {
      const cl_int code = clEnqueueReadBuffer(renderer->device.queue, picture.buffer, CL_TRUE,
                                              (frames->on_device.first_env + index) * size_bytes,
                                              size_bytes, to + offsets[i], 0, NULL, NULL);
      MJCL_TRY(mjcl_device_check(code, "clEnqueueReadBuffer", error));
    } else if (picture.host) {
      memcpy(to + offsets[i], picture.host + index * size_bytes, size_bytes);
    }
  }
  return MJCL_OK;
}

mjcl_status mjcl_publisher_commit(mjcl_renderer* renderer, bool is_rendered, mjcl_error* error) {
  mjcl_publisher* publisher = renderer->publisher;
  mjcl_status status = MJCL_OK;
  size_t offsets[MJCL_SECTION_COUNT + 1];
  for (size_t at = 0; at < publisher->staged.count; at += offsets[MJCL_SECTION_RGB]) {
    const mjcl_record* staged = (const mjcl_record*)(publisher->staged.items + at);
    mjcl_record_offsets(staged, offsets);
    const size_t slot = staged->env % publisher->holders.count;
    if (is_rendered && status == MJCL_OK) {
      mjcl_record* to = record_at(publisher, slot);
      const size_t first = offsetof(mjcl_record, env);
      mjcl_sequence_begin(&to->sequence);
      memcpy((char*)to + first, (const char*)staged + first, offsets[MJCL_SECTION_RGB] - first);
      status = write_pictures(renderer, staged, offsets, (char*)to, error);
      to->rendered_at_ns = publisher->ended_at_ns;
      to->render_number = status == MJCL_OK ? staged->render_number : 0;
      mjcl_sequence_end(&to->sequence);
    }
    hold_slot(publisher, slot, is_rendered && status == MJCL_OK ? staged->env + 1 : 0);
  }
  publisher->staged.count = 0;
  return status;
}
