#include "adapters/mujoco/visual/layout.h"

#include <string.h>

#include "status.h"

typedef struct {
  mjcl_field own;
  bool is_needed;  // all releases have it
} member;

enum { MAYBE, NEED };

// OWN is our struct, and PREFIX starts the names of MuJoCo's.
// clang-format off
#define MEMBER(label, name, element, need) \
  {{PREFIX label, offsetof(OWN, name), sizeof(((OWN*)0)->name), sizeof(element)}, need}
#define SCALAR(need, name) MEMBER(#name, name, ((OWN*)0)->name, need)
#define ARRAY(need, name) MEMBER(#name, name, *((OWN*)0)->name, need)
#define FLAG(need, name) MEMBER("flags[mjRND_" #name "]", flags.name, uint8_t, need)

#define OWN mjcl_mjv_geom
#define PREFIX "mjvGeom."
static const member geom_members[] = {
    SCALAR(NEED, type), SCALAR(NEED, dataid), SCALAR(NEED, objtype), SCALAR(NEED, objid),
    SCALAR(NEED, category), SCALAR(NEED, matid), SCALAR(NEED, texcoord), SCALAR(NEED, segid),
    ARRAY(NEED, size), ARRAY(NEED, pos), ARRAY(NEED, mat), ARRAY(NEED, rgba), ARRAY(NEED, label),
    SCALAR(NEED, emission), SCALAR(NEED, specular), SCALAR(NEED, shininess),
    SCALAR(NEED, reflectance), SCALAR(MAYBE, texid), SCALAR(MAYBE, texuniform),
    ARRAY(MAYBE, texrepeat), SCALAR(MAYBE, castshadow)};
#undef OWN
#undef PREFIX

#define OWN mjcl_mjv_light
#define PREFIX "mjvLight."
static const member light_members[] = {
    ARRAY(NEED, pos), ARRAY(NEED, dir), ARRAY(NEED, attenuation), SCALAR(NEED, cutoff),
    SCALAR(NEED, exponent), ARRAY(NEED, ambient), ARRAY(NEED, diffuse), ARRAY(NEED, specular),
    SCALAR(NEED, castshadow), SCALAR(MAYBE, type), SCALAR(MAYBE, directional)};
#undef OWN
#undef PREFIX

#define OWN mjcl_mjv_camera
#define PREFIX "mjvGLCamera."
static const member camera_members[] = {
    ARRAY(NEED, pos), ARRAY(NEED, forward), ARRAY(NEED, up), SCALAR(NEED, frustum_center),
    SCALAR(NEED, frustum_width), SCALAR(NEED, frustum_bottom), SCALAR(NEED, frustum_top),
    SCALAR(NEED, frustum_near), SCALAR(NEED, frustum_far), SCALAR(NEED, orthographic),
    SCALAR(MAYBE, projection), ARRAY(MAYBE, distortion)};
#undef OWN
#undef PREFIX

#define OWN mjcl_mjv_scene
#define PREFIX "mjvScene."
static const member scene_members[] = {
    SCALAR(NEED, maxgeom), SCALAR(NEED, ngeom), SCALAR(NEED, nlight), SCALAR(NEED, stereo),
    SCALAR(NEED, nflex), ARRAY(NEED, flexedgeadr), ARRAY(NEED, flexedgenum),
    ARRAY(NEED, flexvertadr), ARRAY(NEED, flexvertnum), ARRAY(NEED, flexfaceadr),
    ARRAY(NEED, flexfaceused), ARRAY(NEED, flexedge), ARRAY(NEED, flexvert), ARRAY(NEED, flexface),
    ARRAY(NEED, flexnormal), ARRAY(NEED, flextexcoord), SCALAR(NEED, flexvertopt),
    SCALAR(NEED, flexedgeopt), SCALAR(NEED, flexskinopt),
    SCALAR(NEED, nskin), ARRAY(NEED, skinfacenum), ARRAY(NEED, skinvertadr),
    ARRAY(NEED, skinvertnum), ARRAY(NEED, skinvert), ARRAY(NEED, skinnormal),
    SCALAR(NEED, enabletransform), ARRAY(NEED, translate), ARRAY(NEED, rotate), SCALAR(NEED, scale),
    SCALAR(NEED, framewidth), ARRAY(NEED, framergb),
    FLAG(NEED, SHADOW), FLAG(NEED, WIREFRAME), FLAG(NEED, REFLECTION), FLAG(NEED, ADDITIVE),
    FLAG(NEED, SKYBOX), FLAG(NEED, FOG), FLAG(NEED, HAZE), FLAG(NEED, SEGMENT), FLAG(NEED, IDCOLOR),
    FLAG(NEED, CULL_FACE), FLAG(MAYBE, DEPTH)};
#undef OWN
#undef PREFIX
// clang-format on

#define COUNT(array) (sizeof(array) / sizeof *(array))
_Static_assert(COUNT(scene_members) <= MJCL_MOST_MEMBERS, "the longest list fits a map");

static const mjcl_field* find_field(const mjcl_scene_layout* given, const char* name) {
  for (size_t i = 0; i < given->field_count; i++) {
    if (given->fields[i].name && strcmp(given->fields[i].name, name) == 0) {
      return &given->fields[i];
    }
  }
  return NULL;
}

static mjcl_status bind_struct(mjcl_struct_map* map, const member* members, size_t count,
                               const mjcl_scene_layout* given, mjcl_error* error) {
  for (size_t i = 0; i < count; i++) {
    const mjcl_field* own = &members[i].own;
    const mjcl_field* field = find_field(given, own->name);
    if (!field) {
      MJCL_REQUIRE(!members[i].is_needed, "the layout has no %s, which mjcl needs", own->name);
      continue;
    }
    MJCL_REQUIRE(field->size_bytes == own->size_bytes && field->element_bytes == own->element_bytes,
                 "%s has %zu bytes, in elements of %zu; mjcl needs %zu, in elements of %zu",
                 own->name, field->size_bytes, field->element_bytes, own->size_bytes,
                 own->element_bytes);
    map->members[map->count].from = field->offset;
    map->members[map->count].to = own->offset;
    map->members[map->count++].size_bytes = own->size_bytes;
  }
  return MJCL_OK;
}

static mjcl_status bind_list(mjcl_field* list, const char* name, const mjcl_scene_layout* given,
                             mjcl_error* error) {
  const mjcl_field* field = find_field(given, name);
  MJCL_REQUIRE(field && field->element_bytes > 0, "the layout has no %s, which mjcl needs", name);
  *list = *field;
  list->name = name;
  return MJCL_OK;
}

mjcl_status mjcl_mjv_bind(mjcl_mjv_layout* layout, const mjcl_scene_layout* given,
                          mjcl_error* error) {
  MJCL_REQUIRE(given && given->fields, "the scene's layout or its fields are NULL");
  *layout = (mjcl_mjv_layout){.has_geom_textures = find_field(given, "mjvGeom.texid"),
                              .has_geom_castshadow = find_field(given, "mjvGeom.castshadow")};
  MJCL_TRY(bind_list(&layout->geoms, "mjvScene.geoms", given, error));
  MJCL_TRY(bind_list(&layout->lights, "mjvScene.lights", given, error));
  MJCL_TRY(bind_list(&layout->cameras, "mjvScene.camera", given, error));
  MJCL_TRY(bind_struct(&layout->scene, scene_members, COUNT(scene_members), given, error));
  MJCL_TRY(bind_struct(&layout->geom, geom_members, COUNT(geom_members), given, error));
  MJCL_TRY(bind_struct(&layout->light, light_members, COUNT(light_members), given, error));
  return bind_struct(&layout->camera, camera_members, COUNT(camera_members), given, error);
}

static void copy_struct(const mjcl_struct_map* map, const char* from, void* to) {
  for (size_t i = 0; i < map->count; i++) {
    memcpy((char*)to + map->members[i].to, from + map->members[i].from, map->members[i].size_bytes);
  }
}

mjcl_status mjcl_mjv_read_scene(const mjcl_mjv_layout* layout, const void* source,
                                mjcl_mjv_scene* scene, mjcl_error* error) {
  *scene = (mjcl_mjv_scene){.source = source};
  copy_struct(&layout->scene, source, scene);
  MJCL_REQUIRE(scene->ngeom >= 0 && scene->ngeom <= scene->maxgeom,
               "scene.ngeom is %d; it must be from 0 to scene.maxgeom, which is %d", scene->ngeom,
               scene->maxgeom);
  const size_t most_lights = layout->lights.size_bytes / layout->lights.element_bytes;
  MJCL_REQUIRE(scene->nlight >= 0 && (size_t)scene->nlight <= most_lights,
               "scene.nlight is %d; it must be from 0 to %zu", scene->nlight, most_lights);
  return MJCL_OK;
}

mjcl_mjv_geom mjcl_mjv_read_geom(const mjcl_mjv_layout* layout, const mjcl_mjv_scene* scene,
                                 size_t index) {
  const char* geoms;
  memcpy(&geoms, scene->source + layout->geoms.offset, sizeof geoms);
  mjcl_mjv_geom geom = {0};
  copy_struct(&layout->geom, geoms + index * layout->geoms.element_bytes, &geom);
  return geom;
}

static const char* item_of(const mjcl_mjv_scene* scene, const mjcl_field* array, size_t index) {
  return scene->source + array->offset + index * array->element_bytes;
}

mjcl_mjv_light mjcl_mjv_read_light(const mjcl_mjv_layout* layout, const mjcl_mjv_scene* scene,
                                   size_t index) {
  mjcl_mjv_light light = {0};
  copy_struct(&layout->light, item_of(scene, &layout->lights, index), &light);
  return light;
}

mjcl_mjv_camera mjcl_mjv_read_camera(const mjcl_mjv_layout* layout, const mjcl_mjv_scene* scene,
                                     size_t eye) {
  mjcl_mjv_camera camera = {0};
  copy_struct(&layout->camera, item_of(scene, &layout->cameras, eye), &camera);
  return camera;
}
