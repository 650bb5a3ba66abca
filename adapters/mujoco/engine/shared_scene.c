#include "shared_scene.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "hash.h"
#include "model_copy.h"
#include "status.h"

struct mjcl_shared_scene {
  mjcl_shared_scene* next;  // these two are under list_lock
  size_t reference_count;
  uint64_t key;

  pthread_mutex_t lock;  // for the rest
  mjModel* model;
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view;
  mjcl_mujoco* renderer;  // made at the first picture
};

typedef enum {
  ARRAY_UNUSED,
  ARRAY_EDITABLE,  // copied before each picture
  ARRAY_FIXED,     // part of the key
} array_role;

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static mjcl_shared_scene* scenes;
static array_role roles[MJCL_MUJOCO_ARRAY_COUNT];  // every view lists its arrays in one order

static array_role role_of(const char* name) {
  static const char* const editable[] = {"body_", "geom_",   "site_", "mat_", "light_",
                                         "cam_",  "tendon_", "stat.", "vis.", "opt."};
  const char* const* used = mjcl_mujoco_array_names();
  while (*used && strcmp(*used, name) != 0) {
    used++;
  }
  for (size_t i = 0; *used && i < sizeof editable / sizeof *editable; i++) {
    if (strncmp(name, editable[i], strlen(editable[i])) == 0) {
      return ARRAY_EDITABLE;
    }
  }
  return *used ? ARRAY_FIXED : ARRAY_UNUSED;
}

static void assign_roles_once(const mjcl_model_view* view) {
  static bool is_assigned;
  pthread_mutex_lock(&list_lock);
  for (size_t i = 0; !is_assigned && i < view->array_count; i++) {
    roles[i] = role_of(view->arrays[i].name);
  }
  is_assigned = true;
  pthread_mutex_unlock(&list_lock);
}

static size_t bytes_of(const mjcl_array* array) { return array->count * array->element_bytes; }

static mjcl_status make_key(const mjModel* model, const char* device, uint64_t* key_out,
                            mjcl_error* error) {
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view = {0};
  MJCL_TRY(mjcl_mujoco_view(model, arrays, &view, error));
  assign_roles_once(&view);
  uint64_t key = mjcl_hash_bytes(0, device, strlen(device));
  key = mjcl_hash_bytes(key, model->paths, (size_t)model->npaths);  // of textures left on disk
  for (size_t i = 0; i < view.array_count; i++) {
    key = roles[i] == ARRAY_FIXED ? mjcl_hash_bytes(key, arrays[i].data, bytes_of(&arrays[i]))
                                  : mjcl_hash_word(key, arrays[i].count);
  }
  *key_out = key;
  return MJCL_OK;
}

// NULL if there is no memory.
static mjcl_shared_scene* retain_by_key(uint64_t key) {
  pthread_mutex_lock(&list_lock);
  mjcl_shared_scene* scene = scenes;
  while (scene && scene->key != key) {
    scene = scene->next;
  }
  if (!scene) {
    scene = malloc(sizeof *scene);
    if (scene) {
      *scene = (mjcl_shared_scene){.next = scenes, .key = key, .lock = PTHREAD_MUTEX_INITIALIZER};
      scenes = scene;
    }
  }
  if (scene) {
    scene->reference_count++;
  }
  pthread_mutex_unlock(&list_lock);
  return scene;
}

mjcl_status mjcl_shared_scene_find(const mjModel* model, const char* device,
                                   mjcl_shared_scene** scene, mjcl_error* error) {
  uint64_t key;
  MJCL_TRY(make_key(model, device, &key, error));
  mjcl_shared_scene* found = retain_by_key(key);
  if (!found) {
    return MJCL_NO_MEMORY("a scene");
  }
  mjcl_shared_scene_release(*scene);
  *scene = found;
  return MJCL_OK;
}

mjcl_shared_scene* mjcl_shared_scene_retain(mjcl_shared_scene* scene) {
  if (scene) {
    pthread_mutex_lock(&list_lock);
    scene->reference_count++;
    pthread_mutex_unlock(&list_lock);
  }
  return scene;
}

void mjcl_shared_scene_release(mjcl_shared_scene* scene) {
  if (!scene) {
    return;
  }
  pthread_mutex_lock(&list_lock);
  const bool is_unused = --scene->reference_count == 0;
  for (mjcl_shared_scene** link = &scenes; is_unused && *link; link = &(*link)->next) {
    if (*link == scene) {
      *link = scene->next;
      break;
    }
  }
  pthread_mutex_unlock(&list_lock);
  if (is_unused) {
    mjcl_mujoco_destroy(scene->renderer);
    free(scene->model);
    pthread_mutex_destroy(&scene->lock);
    free(scene);
  }
}

static mjcl_status copy_model(mjcl_shared_scene* scene, const mjModel* model, mjcl_error* error) {
  scene->model = mjcl_model_copy(model);
  if (!scene->model) {
    return MJCL_NO_MEMORY("a copy of the model");
  }
  return mjcl_mujoco_view(scene->model, scene->arrays, &scene->view, error);
}

static mjcl_status copy_edits(mjcl_shared_scene* scene, const mjModel* model, mjcl_error* error) {
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view = {0};
  MJCL_TRY(mjcl_mujoco_view(model, arrays, &view, error));
  for (size_t i = 0; i < view.array_count; i++) {
    if (roles[i] == ARRAY_EDITABLE && arrays[i].count > 0) {
      MJCL_REQUIRE(arrays[i].count == scene->arrays[i].count,
                   "the size of the model's %s has changed; make a new mjData for this model",
                   arrays[i].name);
      memcpy((void*)scene->arrays[i].data, arrays[i].data, bytes_of(&arrays[i]));
    }
  }
  return MJCL_OK;
}

static mjcl_status render_locked(mjcl_shared_scene* scene, const mjModel* model, const mjData* data,
                                 const mjcl_mujoco_desc* desc, const mjcl_frames* frames,
                                 mjcl_error* error) {
  MJCL_TRY(scene->model ? copy_edits(scene, model, error) : copy_model(scene, model, error));
  MJCL_TRY(scene->renderer
               ? mjcl_mujoco_configure(scene->renderer, desc, error)
               : mjcl_mujoco_create_from_view(&scene->view, desc, &scene->renderer, error));
  const void* const datas[] = {data};
  const mjcl_mujoco_states states = {.env_count = 1, .datas = datas};
  return mjcl_mujoco_render_states(scene->renderer, &states, frames, error);
}

// A program's warning handler may never return, so it is called without the lock.
static void pass_on_warnings(mjcl_shared_scene* scene) {
  for (;;) {
    mjcl_error copy;
    pthread_mutex_lock(&scene->lock);
    const char* warning = mjcl_mujoco_next_warning(scene->renderer);
    (void)snprintf(copy.message, sizeof copy.message, "%s", warning ? warning : "");
    pthread_mutex_unlock(&scene->lock);
    if (!copy.message[0]) {
      return;
    }
    mjcl_host_warn(copy.message);
  }
}

mjcl_status mjcl_shared_scene_render(mjcl_shared_scene* scene, const mjModel* model,
                                     const mjData* data, const mjcl_mujoco_desc* desc,
                                     const mjcl_frames* frames, mjcl_error* error) {
  pthread_mutex_lock(&scene->lock);
  const mjcl_status status = render_locked(scene, model, data, desc, frames, error);
  pthread_mutex_unlock(&scene->lock);
  if (status == MJCL_OK) {
    pass_on_warnings(scene);
  }
  return status;
}
