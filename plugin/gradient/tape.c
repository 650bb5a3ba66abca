#include "gradient/tape.h"

#include <stdlib.h>
#include <string.h>

#include "render/renderer.h"
#include "status.h"

mjcl_status mjcl_tape_create(mjcl_tape** tape_out, mjcl_error* error) {
  MJCL_REQUIRE(tape_out, "tape_out is NULL; it receives the tape");
  *tape_out = calloc(1, sizeof **tape_out);
  return *tape_out ? MJCL_OK : MJCL_NO_MEMORY("a tape");
}

void mjcl_take_free(mjcl_take* take) {
  for (const mjcl_part* part = take->parts; part < take->parts + MJCL_PART_COUNT; part++) {
    if (part->state) {
      part->hooks->forget(part->state);
    }
  }
  for (size_t i = 0; i < take->blocks.count; i++) {
    free(take->blocks.items[i]);
  }
  free(take->blocks.items);
}

void mjcl_tape_clear(mjcl_tape* tape) {
  if (!tape) {
    return;
  }
  for (size_t i = 0; i < tape->takes.count; i++) {
    mjcl_take_free(&tape->takes.items[i]);
  }
  free(tape->takes.items);
  if (tape->note) {
    tape->free_note(tape->note);
  }
  *tape = (mjcl_tape){0};
}

void mjcl_tape_destroy(mjcl_tape* tape) {
  mjcl_tape_clear(tape);
  free(tape);
}

size_t mjcl_tape_env_count(const mjcl_tape* tape) { return tape ? tape->env_count : 0; }

// A take that is being made. Copying goes on after a failure, and is checked once at the end.
typedef struct {
  mjcl_take take;
  bool has_failed;
} copier;

static void* room(copier* c, size_t size_bytes) {
  void** block = MJCL_LIST_ADD(&c->take.blocks);
  void* made = block ? * block = malloc(size_bytes + 1) : NULL;
  c->has_failed |= !made;
  return made;
}

static void* copy(copier* c, const void* items, size_t count, size_t item_bytes) {
  void* made = items ? room(c, count * item_bytes) : NULL;
  return made ? memcpy(made, items, count * item_bytes) : NULL;
}

// Only the rows that are drawn are ever touched.
static void* copy_rows(copier* c, const mjcl_batch* batch, const void* rows, size_t row_bytes) {
  char* made = rows ? room(c, mjcl_batch_row_count(batch) * row_bytes) : NULL;
  for (size_t env = 0; made && env < batch->env_count; env++) {
    const size_t at = mjcl_batch_row(batch, env) * row_bytes;
    memcpy(made + at, (const char*)rows + at, row_bytes);
  }
  return made;
}

static void copy_scene(copier* c, const mjcl_renderer* renderer) {
#define TABLE(name)                \
  (uint32_t) renderer->name.count, \
      copy(c, renderer->name.items, renderer->name.count, sizeof *renderer->name.items)
  c->take.scene =
      (mjcl_scene){TABLE(bodies), TABLE(geoms), TABLE(lights), TABLE(cameras), renderer->look};
#undef TABLE
  const mjcl_assets* assets = &renderer->assets;
  uint32_t* meshes = room(c, assets->meshes.count * sizeof *meshes);
  for (size_t i = 0; meshes && i < assets->meshes.count; i++) {
    meshes[i] = assets->meshes.items[i].revision;
  }
  uint32_t* textures = room(c, assets->textures.count * sizeof *textures);
  for (size_t i = 0; textures && i < assets->textures.count; i++) {
    textures[i] = assets->textures.items[i].revision;
  }
  c->take.mesh_revisions = meshes;
  c->take.texture_revisions = textures;
}

bool mjcl_take_copy_scene(mjcl_take* take, const mjcl_renderer* renderer) {
  copier c = {*take, false};
  copy_scene(&c, renderer);
  *take = c.take;
  return !c.has_failed;
}

static void copy_batch(copier* c, const mjcl_batch* batch, size_t pixel_count) {
  const mjcl_scene* scene = &c->take.scene;
  const size_t count = batch->env_count;
  mjcl_batch* own = &c->take.batch;
  *own = *batch;
  own->body_pos = copy(c, batch->body_pos, count * scene->body_count, 3 * sizeof(float));
  own->body_quat = copy(c, batch->body_quat, count * scene->body_count, 4 * sizeof(float));
  own->extra_geoms =
      copy(c, batch->extra_geoms, count * batch->extra_geom_count, sizeof(mjcl_geom));
  own->time = copy(c, batch->time, count, sizeof(float));
  own->rows = copy(c, batch->rows, count, sizeof(uint32_t));
  own->bodies = copy_rows(c, batch, batch->bodies, scene->body_count * sizeof(mjcl_body));
  own->geoms = copy_rows(c, batch, batch->geoms, scene->geom_count * sizeof(mjcl_geom));
  own->lights = copy_rows(c, batch, batch->lights, scene->light_count * sizeof(mjcl_light));
  own->cameras = copy_rows(c, batch, batch->cameras, scene->camera_count * sizeof(mjcl_camera));
  own->backdrops = copy_rows(c, batch, batch->backdrops, 3 * pixel_count);
}

static void copy_parts(copier* c, const mjcl_renderer* renderer) {
  for (int i = 0; i < MJCL_PART_COUNT; i++) {
    const mjcl_part* part = &renderer->parts[i];
    const bool remembers = part->hooks && part->hooks->remember;
    c->take.parts[i] = *part;
    c->take.part_revisions[i] = renderer->part_revisions[i];
    c->take.parts[i].state = remembers ? part->hooks->remember(part->state) : NULL;
    c->has_failed |= remembers && !c->take.parts[i].state;
  }
}

static bool suits(const mjcl_tape* tape, const mjcl_renderer* renderer) {
  const mjcl_scene* first = &tape->takes.items[0].scene;
  return tape->renderer == renderer && tape->pixel_count == renderer->pixel_count &&
         first->body_count == renderer->bodies.count &&
         first->geom_count == renderer->geoms.count &&
         first->light_count == renderer->lights.count &&
         first->camera_count == renderer->cameras.count;
}

mjcl_status mjcl_tape_record(mjcl_tape* tape, const mjcl_renderer* renderer,
                             const mjcl_batch* batch, mjcl_error* error) {
  MJCL_REQUIRE(tape->takes.count == 0 || suits(tape, renderer),
               "the tape holds a render by another renderer, or of a scene of other sizes; clear "
               "it first");
  copier c = {0};
  copy_scene(&c, renderer);
  copy_batch(&c, batch, renderer->pixel_count);
  copy_parts(&c, renderer);
  mjcl_take* added = c.has_failed ? NULL : MJCL_LIST_ADD(&tape->takes);
  if (!added) {
    mjcl_take_free(&c.take);
    return MJCL_NO_MEMORY("the tape");
  }
  *added = c.take;
  tape->renderer = renderer;
  tape->pixel_count = renderer->pixel_count;
  tape->env_count += batch->env_count;
  return MJCL_OK;
}

mjcl_taken_env mjcl_take_env(const mjcl_take* take, size_t env) {
  const mjcl_batch* batch = &take->batch;
  const size_t row = mjcl_batch_row(batch, env);
  mjcl_scene scene = take->scene;
  scene.bodies = batch->bodies ? batch->bodies + row * scene.body_count : scene.bodies;
  scene.geoms = batch->geoms ? batch->geoms + row * scene.geom_count : scene.geoms;
  scene.lights = batch->lights ? batch->lights + row * scene.light_count : scene.lights;
  scene.cameras = batch->cameras ? batch->cameras + row * scene.camera_count : scene.cameras;
  return (mjcl_taken_env){
      scene, batch->body_pos + 3 * env * scene.body_count,
      batch->body_quat + 4 * env * scene.body_count,
      batch->extra_geom_count ? batch->extra_geoms + env * batch->extra_geom_count : NULL,
      batch->extra_geom_count};
}
