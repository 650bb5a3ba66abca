// Asks the core for what the wanted fields need, and maps each environment's answer.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "adapters/mujoco/gradient/gradient.h"
#include "status.h"

const char* const* mjcl_mujoco_gradient_names(void) {
#define NAME(name, ...) #name,
  static const char* const names[] = {MJCL_GRADIENT_FIELDS(NAME) NULL};
#undef NAME
  return names;
}

typedef struct {
  size_t floats;  // for each environment
  uint32_t needs;
} field;

static field field_of(const mjcl_model* m, int id) {
#define FIELD(name, array, width, needs) {(width)*m->array.count, MJCL_NEEDS_##needs},
  const field fields[] = {MJCL_GRADIENT_FIELDS(FIELD)};
#undef FIELD
  return fields[id];
}

typedef struct {
  const mjcl_mujoco* adapter;
  const mjcl_tape* tape;
  float* values[MJCL_BY_COUNT];
  size_t floats[MJCL_BY_COUNT];
  uint32_t needs;
  mjcl_gradients core;
  MJCL_LIST(mjcl_asset_gradient) meshes, textures;
  mjcl_wrench* wrenches;
} errand;

static mjcl_status refuse_name(const char* name, mjcl_error* error) {
  char known[1024] = "";
  size_t at = 0;
  for (const char* const* other = mjcl_mujoco_gradient_names(); *other; other++) {
    at += (size_t)snprintf(known + at, sizeof known - at, "%s%s", at ? ", " : "", *other);
  }
  return MJCL_REFUSE("there is no gradient by %s; there is one by each of %s", name, known);
}

static mjcl_status check_frames(const errand* e, const char* name, int id, mjcl_error* error) {
  const mjcl_note* note = e->tape->note;
  bool has_model_camera = false;
  for (size_t i = 0; note && i < note->camera_ids.count; i++) {
    has_model_camera |= note->camera_ids.items[i] >= 0;
  }
  const uint32_t needs = field_of(&e->adapter->model, id).needs;
  MJCL_REQUIRE(!note || has_model_camera || needs != MJCL_NEEDS_CAMERAS,
               "the frames are by none of the model's cameras, so %s plays no part; take the "
               "gradient by the renderer's own, such as view_pos",
               name);
  for (size_t env = 0; note && needs == MJCL_NEEDS_TREE && env < note->envs.count; env++) {
    MJCL_REQUIRE(note->envs.items[env].has_joints,
                 "the frames were drawn from xpos and xquat, so %s plays no part; take the "
                 "gradient by those",
                 name);
  }
  return MJCL_OK;
}

static mjcl_status add_field(errand* e, const mjcl_field_gradient* wanted, mjcl_error* error) {
  MJCL_REQUIRE(wanted->name, "a field's name is NULL");
  int id = 0;
  while (id < MJCL_BY_COUNT && strcmp(wanted->name, mjcl_mujoco_gradient_names()[id]) != 0) {
    id++;
  }
  if (id == MJCL_BY_COUNT) {
    return refuse_name(wanted->name, error);
  }
  const field f = field_of(&e->adapter->model, id);
  const size_t count = e->tape->env_count * f.floats;
  MJCL_REQUIRE(
      wanted->count == count && (wanted->values || count == 0),
      "the gradient by %s has room for %zu floats; it needs %zu for each of %zu environments",
      wanted->name, wanted->values ? wanted->count : 0, f.floats, e->tape->env_count);
  MJCL_REQUIRE(!e->values[id], "the gradient by %s is asked for twice", wanted->name);
  MJCL_TRY(check_frames(e, wanted->name, id, error));
  if (count > 0) {
    e->values[id] = memset(wanted->values, 0, count * sizeof(float));
    e->floats[id] = f.floats;
    e->needs |= f.needs;
  }
  return MJCL_OK;
}

// Only those on the device can have been drawn. A convex hull has its mesh's vertices.
static mjcl_status list_meshes(errand* e, mjcl_error* error) {
  const mjcl_model* m = &e->adapter->model;
  for (int kind = MJCL_MESH_PLAIN; e->values[MJCL_BY_mesh_vert] && kind <= MJCL_MESH_HULL; kind++) {
    for (size_t id = 0; id < e->adapter->mesh_ids[kind].count; id++) {
      const uint32_t known = e->adapter->mesh_ids[kind].items[id];
      if (!known) {
        continue;
      }
      const int64_t first = mjcl_int(&m->mesh_vertadr, (int64_t)id);
      MJCL_REQUIRE(mjcl_rows(&m->mesh_vert, 3 * first,
                             (int64_t)mjcl_mesh_gradient_size(e->adapter->core, known - 1), 1),
                   "mesh %zu no longer fits mesh_vert", id);
      mjcl_asset_gradient* added = MJCL_LIST_ADD(&e->meshes);
      if (!added) {
        return MJCL_NO_MEMORY("the gradients");
      }
      *added = (mjcl_asset_gradient){known - 1, e->values[MJCL_BY_mesh_vert] + 3 * first,
                                     m->mesh_vert.count};
    }
  }
  return MJCL_OK;
}

static mjcl_status list_textures(errand* e, mjcl_error* error) {
  const mjcl_model* m = &e->adapter->model;
  for (size_t id = 0; e->values[MJCL_BY_tex_data] && id < e->adapter->has_texture.count; id++) {
    const int64_t first = mjcl_int(&m->tex_adr, (int64_t)id);
    // One that was left on disk has no place in tex_data.
    if (!e->adapter->has_texture.items[id] || first < 0) {
      continue;
    }
    const size_t count = mjcl_texture_gradient_size(e->adapter->core, (uint32_t)id);
    MJCL_REQUIRE(mjcl_rows(&m->tex_data, first, (int64_t)count, 1),
                 "texture %zu no longer fits tex_data", id);
    mjcl_asset_gradient* added = MJCL_LIST_ADD(&e->textures);
    if (!added) {
      return MJCL_NO_MEMORY("the gradients");
    }
    *added =
        (mjcl_asset_gradient){(uint32_t)id, e->values[MJCL_BY_tex_data] + first, m->tex_data.count};
  }
  return MJCL_OK;
}

static void* room_if(bool is_needed, size_t count, size_t item_bytes, bool* has_failed) {
  void* made = is_needed ? calloc(count + 1, item_bytes) : NULL;
  *has_failed |= is_needed && !made;
  return made;
}

static mjcl_status make_room(errand* e, mjcl_error* error) {
  const mjcl_scene* scene = &e->tape->takes.items[0].scene;
  const size_t envs = e->tape->env_count;
  const bool has_tree = e->values[MJCL_BY_body_pos] || e->values[MJCL_BY_body_quat];
  bool has_failed = false;
#define ROOM(table, what, count, width)                                                \
  e->core.table = room_if(e->needs & MJCL_NEEDS_##what, envs * scene->count * (width), \
                          sizeof *e->core.table, &has_failed)
  ROOM(cameras, CAMERAS, camera_count, 1);
  ROOM(lights, LIGHTS, light_count, 1);
  ROOM(geoms, GEOMS, geom_count, 1);
  ROOM(body_pos, BODIES, body_count, 3);
  ROOM(body_quat, BODIES, body_count, 4);
#undef ROOM
  e->core.diverged = room_if(true, envs, sizeof(bool), &has_failed);
  e->wrenches = room_if(has_tree, 2 * (size_t)scene->body_count, sizeof *e->wrenches, &has_failed);
  e->core.meshes = e->meshes.items;
  e->core.mesh_count = (uint32_t)e->meshes.count;
  e->core.textures = e->textures.items;
  e->core.texture_count = (uint32_t)e->textures.count;
  return has_failed ? MJCL_NO_MEMORY("the gradients") : MJCL_OK;
}

static void map_env(const errand* e, mjcl_model* model, mjcl_taken_env taken, size_t row) {
  const mjcl_note* note = e->tape->note;
  const mjcl_scene* scene = &taken.scene;
  mjcl_note_overlay(note, row, model);
  mjcl_mapping_job job = {
      .model = model, .note = note, .noted = note->envs.items[row], .taken = taken};
  for (int id = 0; id < MJCL_BY_COUNT; id++) {
    job.rows[id] = e->values[id] ? e->values[id] + row * e->floats[id] : NULL;
  }
  if (e->wrenches) {
    job.posed = memset(e->wrenches, 0, 2 * sizeof *e->wrenches * scene->body_count);
    job.resting = job.posed + scene->body_count;
  }
  if (e->core.cameras) {
    mjcl_map_cameras(&job, e->core.cameras + row * scene->camera_count);
  }
  if (e->core.lights) {
    mjcl_map_lights(&job, e->core.lights + row * scene->light_count);
  }
  if (e->core.geoms) {
    mjcl_map_geoms(&job, e->core.geoms + row * scene->geom_count);
  }
  if (e->core.body_pos) {
    mjcl_map_bodies(&job, e->core.body_pos + 3 * row * scene->body_count,
                    e->core.body_quat + 4 * row * scene->body_count);
  }
}

static mjcl_status run(errand* e, const mjcl_pixel_gradients* pixels,
                       const mjcl_mujoco_gradients* gradients, mjcl_error* error) {
  const mjcl_tape* tape = e->tape;
  for (size_t i = 0; i < gradients->field_count; i++) {
    MJCL_TRY(add_field(e, &gradients->fields[i], error));
  }
  e->needs |= gradients->cameras ? MJCL_NEEDS_CAMERAS : 0;
  memcpy(e->core.parts, gradients->parts, sizeof e->core.parts);
  if (tape->env_count > 0) {
    MJCL_TRY(list_meshes(e, error));
    MJCL_TRY(list_textures(e, error));
    MJCL_TRY(make_room(e, error));
  }
  MJCL_TRY(mjcl_backward(e->adapter->core, tape, pixels, &e->core, error));

  mjcl_model model = e->adapter->model;
  size_t row = 0;
  for (size_t i = 0; i < tape->takes.count; i++) {
    const mjcl_take* take = &tape->takes.items[i];
    for (size_t env = 0; env < take->batch.env_count; env++) {
      if (!e->core.diverged[row]) {
        map_env(e, &model, mjcl_take_env(take, env), row);
      }
      row++;
    }
  }
  if (gradients->cameras && e->core.cameras) {
    memcpy(gradients->cameras, e->core.cameras,
           row * tape->takes.items[0].scene.camera_count * sizeof *gradients->cameras);
  }
  return MJCL_OK;
}

mjcl_status mjcl_mujoco_backward(mjcl_mujoco* renderer, const mjcl_tape* tape,
                                 const mjcl_pixel_gradients* pixels,
                                 const mjcl_mujoco_gradients* gradients, mjcl_error* error) {
  MJCL_REQUIRE(renderer && tape && gradients, "the renderer, the tape or the gradients are NULL");
  MJCL_REQUIRE(gradients->fields || gradients->field_count == 0,
               "field_count is %zu, but fields is NULL", gradients->field_count);
  const mjcl_note* note = tape->note;
  MJCL_REQUIRE(tape->env_count == (note ? note->envs.count : 0) &&
                   (tape->env_count == 0 || tape->renderer == renderer->core),
               "the frames were drawn by another renderer; they must come from this one");
  errand e = {.adapter = renderer, .tape = tape};
  const mjcl_status status = run(&e, pixels, gradients, error);
  free(e.core.diverged);
  free(e.core.cameras);
  free(e.core.lights);
  free(e.core.geoms);
  free(e.core.body_pos);
  free(e.core.body_quat);
  free(e.meshes.items);
  free(e.textures.items);
  free(e.wrenches);
  return status;
}
