#include "host.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

#include "status.h"

// clang-format off
#if mjVERSION_HEADER >= 3017000
#define NEWER_FUNCTIONS(VALUE)                                                                   \
  VALUE(int, mj_loadTexture,                                                                     \
        (const mjModel* m, int id, uint8_t** texels, int* width, int* height, int* colorspace,   \
         char* error, int error_size),                                                           \
        (m, id, texels, width, height, colorspace, error, error_size))
#else
#define NEWER_FUNCTIONS(VALUE)
#endif

// What this library and <mjcl/mujoco.h> call.
#define FUNCTIONS(VALUE, VOID)                                                                   \
  VALUE(int, mj_version, (void), ())                                                             \
  VALUE(const char*, mj_versionString, (void), ())                                               \
  VALUE(mjData*, mj_makeData, (const mjModel* m), (m))                                           \
  VALUE(const char*, mj_getPluginConfig, (const mjModel* m, int id, const char* key),            \
        (m, id, key))                                                                            \
  VALUE(const char*, mj_id2name, (const mjModel* m, int type, int id), (m, type, id))            \
  VALUE(const mjpPlugin*, mjp_getPlugin, (const char* name, int* slot), (name, slot))            \
  VALUE(int, mjp_registerPlugin, (const mjpPlugin* plugin), (plugin))                            \
  VALUE(int, mjs_activatePlugin, (mjSpec* s, const char* name), (s, name))                       \
  VALUE(mjsPlugin*, mjs_addPlugin, (mjSpec* s), (s))                                             \
  VALUE(mjsPlugin*, mjs_asPlugin, (mjsElement* element), (element))                              \
  VALUE(const char*, mjs_getString, (const mjString* string), (string))                          \
  VOID(void, mjs_setString, (mjString* string, const char* text), (string, text))                \
  VOID(void, mj_deleteData, (mjData* d), (d))                                                    \
  VOID(void, mj_kinematics, (const mjModel* m, mjData* d), (m, d))                               \
  VOID(void, mj_comPos, (const mjModel* m, mjData* d), (m, d))                                   \
  VOID(void, mj_tendon, (const mjModel* m, mjData* d), (m, d))                                   \
  VOID(void, mj_flex, (const mjModel* m, mjData* d), (m, d))                                     \
  VOID(void, mju_free, (void* memory), (memory))                                                 \
  NEWER_FUNCTIONS(VALUE)
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists
#define POINTER(type, name, parameters, arguments) __typeof__(name)* name;
#define FORWARD_VALUE(type, name, parameters, arguments) \
  type name parameters { return host.name arguments; }
#define FORWARD_VOID(type, name, parameters, arguments) \
  type name parameters { host.name arguments; }
// NOLINTEND(bugprone-macro-parentheses)

static struct {
  FUNCTIONS(POINTER, POINTER)
  __typeof__(mjs_firstElement)* mjs_firstElement;
  __typeof__(mjs_nextElement)* mjs_nextElement;
  __typeof__(mju_error)* mju_error;
  __typeof__(mju_warning)* mju_warning;
} host;

FUNCTIONS(FORWARD_VALUE, FORWARD_VOID)

mjsElement* mjcl_host_next_instance(mjSpec* spec, mjsElement* previous) {
  return previous ? host.mjs_nextElement(spec, previous)
                  : host.mjs_firstElement(spec, mjOBJ_PLUGIN);
}

void mjcl_host_raise(const char* message) { host.mju_error("mjcl.camera: %s", message); }

void mjcl_host_warn(const char* message) {
  if (host.mju_warning) {
    host.mju_warning("mjcl.camera: %s", message);
  }
}

enum { MAX_COPIES = 8 };

typedef struct {
  const char* paths[MAX_COPIES];
  size_t count;
} copy_list;

static int note_if_mujoco(struct dl_phdr_info* object, size_t size, void* context) {
  (void)size;
  copy_list* copies = context;
  // Tools that repair wheels rename it to libmujoco-<hash>.
  const char* name = basename(object->dlpi_name);
  if (strstr(name, "libmujoco.") == name || strstr(name, "libmujoco-") == name) {
    copies->paths[copies->count++] = object->dlpi_name;
  }
  return copies->count == MAX_COPIES;
}

// 0 if the library has no MuJoCo.
static int version_in(void* library) {
  int (*version)(void) = library ? (int (*)(void))dlsym(library, "mj_version") : NULL;
  return version ? version() : 0;
}

// Of several copies, the first of the right release. Each is kept open, so that it stays loaded.
static void* open_loaded_mujoco(void) {
  // A program has it among its global symbols. Python loads it privately.
  void* best = dlopen(NULL, RTLD_NOW);
  copy_list copies = {0};
  dl_iterate_phdr(note_if_mujoco, &copies);
  for (size_t i = 0; i < copies.count && version_in(best) != mjVERSION_HEADER; i++) {
    best = dlopen(copies.paths[i], RTLD_NOW | RTLD_NOLOAD);
  }
  return version_in(best) ? best : NULL;
}

static mjcl_status check_release(void* library, mjcl_error* error) {
  const char* (*release)(void) = (const char* (*)(void))dlsym(library, "mj_versionString");
  MJCL_REQUIRE(version_in(library) == mjVERSION_HEADER,
               "the plugin was built for MuJoCo " MJCL_MUJOCO_VERSION
               ", but this process runs MuJoCo %s, whose structs differ. Rebuild it in mjcl's "
               "source folder: for Python, with `pip install scikit-build-core cffi` and then `pip "
               "install --no-build-isolation --no-deps --force-reinstall .`; for C, with `cmake "
               "-DMuJoCo_ROOT=<that release>`",
               release ? release() : "of another release");
  return MJCL_OK;
}

static mjcl_status look_up_functions(mjcl_error* error) {
  void* library = open_loaded_mujoco();
  MJCL_REQUIRE(library, "this process has not loaded MuJoCo; link or load libmujoco first");
#define LOOK_UP(name)                                       \
  host.name = (__typeof__(host.name))dlsym(library, #name); \
  MJCL_REQUIRE(host.name, "the MuJoCo in this process lacks " #name "; use an official release");
#define LOOK_UP_LISTED(type, name, parameters, arguments) LOOK_UP(name)
  LOOK_UP(mju_warning)
  MJCL_TRY(check_release(library, error));
  LOOK_UP(mju_error)
  LOOK_UP(mjs_firstElement)
  LOOK_UP(mjs_nextElement)
  FUNCTIONS(LOOK_UP_LISTED, LOOK_UP_LISTED)
#undef LOOK_UP_LISTED
#undef LOOK_UP
  return mjcl_mujoco_check_build(error);
}

mjcl_status mjcl_host_bind(mjcl_error* error) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static bool is_bound;
  pthread_mutex_lock(&lock);
  const mjcl_status status = is_bound ? MJCL_OK : look_up_functions(error);
  is_bound = status == MJCL_OK;
  pthread_mutex_unlock(&lock);
  return status;
}
