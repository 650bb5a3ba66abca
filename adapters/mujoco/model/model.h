// An mjModel as a set of arrays that are found by name and read in whatever type they have.
#ifndef MJCL_MUJOCO_MODEL_H_
#define MJCL_MUJOCO_MODEL_H_

#include <mjcl/mujoco_view.h>

// Every array that is read. NEED: all releases have it. MAYBE: it is empty in those that do not.
// MEMBER: as NEED, for a member of one of mjModel's structs. geom_scale and geom_visible are mjcl's
// own, and only an environment's fields fill them.
// clang-format off
#define MJCL_MODEL_ARRAYS(NEED, MAYBE, MEMBER)                                                     \
  NEED(qpos0) NEED(names) NEED(name_bodyadr) NEED(name_camadr)                                     \
  NEED(name_geomadr) NEED(name_siteadr) NEED(name_flexadr) NEED(name_skinadr)                      \
  NEED(name_tendonadr) NEED(name_actuatoradr)                                                      \
  NEED(body_parentid) NEED(body_rootid) NEED(body_weldid) NEED(body_mocapid) NEED(body_jntnum)     \
  NEED(body_pos) NEED(body_quat) NEED(body_ipos) NEED(body_mass) NEED(jnt_pos) NEED(jnt_axis)      \
  NEED(body_jntadr) NEED(jnt_type)                                                                 \
  NEED(geom_type) NEED(geom_bodyid) NEED(geom_dataid) NEED(geom_matid) NEED(geom_group)            \
  NEED(geom_size) NEED(geom_pos) NEED(geom_quat) NEED(geom_rgba) NEED(geom_contype)                \
  NEED(geom_conaffinity) MAYBE(geom_castshadow) NEED(geom_sameframe) NEED(site_sameframe)          \
  MAYBE(geom_scale) MAYBE(geom_visible)                                                            \
  NEED(site_type) NEED(site_bodyid) MAYBE(site_dataid) NEED(site_matid) NEED(site_group)           \
  NEED(site_size) NEED(site_pos) NEED(site_quat) NEED(site_rgba)                                   \
  NEED(cam_mode) NEED(cam_bodyid) NEED(cam_targetbodyid) NEED(cam_pos) NEED(cam_quat)              \
  NEED(cam_poscom0) NEED(cam_pos0) NEED(cam_mat0) NEED(cam_fovy) NEED(cam_sensorsize)              \
  NEED(cam_intrinsic) MAYBE(cam_projection) MAYBE(cam_orthographic) MAYBE(cam_distortion)          \
  NEED(light_mode) NEED(light_bodyid) NEED(light_targetbodyid) MAYBE(light_type)                   \
  MAYBE(light_directional) NEED(light_castshadow) NEED(light_active) NEED(light_pos)               \
  NEED(light_dir) NEED(light_poscom0) NEED(light_pos0) NEED(light_dir0) NEED(light_attenuation)    \
  NEED(light_cutoff) NEED(light_exponent) NEED(light_ambient) NEED(light_diffuse)                  \
  NEED(light_specular)                                                                             \
  NEED(mesh_vertadr) NEED(mesh_vertnum) NEED(mesh_faceadr) NEED(mesh_facenum) NEED(mesh_normaladr) \
  NEED(mesh_normalnum) NEED(mesh_texcoordadr) NEED(mesh_texcoordnum) NEED(mesh_graphadr)           \
  NEED(mesh_vert) NEED(mesh_normal) NEED(mesh_texcoord) NEED(mesh_face) NEED(mesh_facenormal)      \
  NEED(mesh_facetexcoord) NEED(mesh_graph) NEED(mesh_pos) NEED(mesh_quat)                          \
  NEED(hfield_size) NEED(hfield_nrow) NEED(hfield_ncol) NEED(hfield_adr) NEED(hfield_data)         \
  NEED(tex_type) MAYBE(tex_colorspace) NEED(tex_height) NEED(tex_width) NEED(tex_nchannel)         \
  NEED(tex_adr) NEED(tex_data)                                                                     \
  NEED(mat_texid) NEED(mat_texuniform) NEED(mat_texrepeat) NEED(mat_emission) NEED(mat_specular)   \
  NEED(mat_shininess) NEED(mat_reflectance) NEED(mat_rgba) NEED(mat_metallic) NEED(mat_roughness)  \
  NEED(skin_faceadr) NEED(skin_face) NEED(skin_texcoordadr) NEED(skin_texcoord)                    \
  MEMBER(numslices, "vis.quality.numslices") MEMBER(numstacks, "vis.quality.numstacks")            \
  MEMBER(linewidth, "vis.global.linewidth")                                                        \
  NEED(flex_dim) NEED(flex_matid) NEED(flex_group) NEED(flex_interp) NEED(flex_nodeadr)            \
  NEED(flex_nodenum) NEED(flex_vertadr) NEED(flex_vertnum) NEED(flex_edgeadr) NEED(flex_edgenum)   \
  NEED(flex_elemadr) NEED(flex_elemnum) NEED(flex_elemdataadr) NEED(flex_shellnum)                 \
  NEED(flex_shelldataadr) NEED(flex_texcoordadr) NEED(flex_nodebodyid) NEED(flex_vertbodyid)       \
  NEED(flex_edge) NEED(flex_elem) MAYBE(flex_elemtexcoord) NEED(flex_elemlayer) NEED(flex_shell)   \
  NEED(flex_vert) NEED(flex_node) NEED(flex_radius) NEED(flex_flatskin) NEED(flex_rgba)            \
  NEED(flex_texcoord)                                                                              \
  NEED(skin_matid) NEED(skin_group) NEED(skin_rgba) NEED(skin_inflate) NEED(skin_vertadr)          \
  NEED(skin_vertnum) NEED(skin_facenum) NEED(skin_boneadr) NEED(skin_bonenum) NEED(skin_vert)      \
  NEED(skin_bonevertadr) NEED(skin_bonevertnum) NEED(skin_bonebindpos) NEED(skin_bonebindquat)     \
  NEED(skin_bonebodyid) NEED(skin_bonevertid) NEED(skin_bonevertweight)                            \
  NEED(tendon_adr) NEED(tendon_num) NEED(tendon_matid) NEED(tendon_group) NEED(tendon_limited)     \
  NEED(tendon_width) NEED(tendon_solimp_lim) NEED(tendon_range) NEED(tendon_margin)                \
  NEED(tendon_stiffness) MAYBE(tendon_stiffnesspoly) NEED(tendon_damping)                          \
  MAYBE(tendon_dampingpoly) NEED(tendon_frictionloss) NEED(tendon_lengthspring)                    \
  MAYBE(tendon_plasticadr) NEED(tendon_rgba) NEED(wrap_type) NEED(wrap_objid) NEED(wrap_prm)       \
  MAYBE(wrap_capstan)                                                                              \
  NEED(actuator_trntype) NEED(actuator_trnid) NEED(actuator_cranklength) NEED(body_plugin)         \
  NEED(sensor_plugin) NEED(sensor_objtype)                                                         \
  MEMBER(gravity, "opt.gravity") MEMBER(disableflags, "opt.disableflags")                          \
  MEMBER(meansize, "stat.meansize") MEMBER(scale_slidercrank, "vis.scale.slidercrank")             \
  MEMBER(rgba_slidercrank, "vis.rgba.slidercrank")                                                 \
  MEMBER(rgba_crankbroken, "vis.rgba.crankbroken") MEMBER(rgba_constraint, "vis.rgba.constraint")  \
  MEMBER(extent, "stat.extent") MEMBER(center, "stat.center")                                      \
  MEMBER(free_fovy, "vis.global.fovy") MEMBER(free_orthographic, "vis.global.orthographic")        \
  MEMBER(free_azimuth, "vis.global.azimuth") MEMBER(free_elevation, "vis.global.elevation")        \
  MEMBER(shadowsize, "vis.quality.shadowsize") MEMBER(offsamples, "vis.quality.offsamples")        \
  MEMBER(numquads, "vis.quality.numquads")                                                         \
  MEMBER(headlight_ambient, "vis.headlight.ambient")                                               \
  MEMBER(headlight_diffuse, "vis.headlight.diffuse")                                               \
  MEMBER(headlight_specular, "vis.headlight.specular")                                             \
  MEMBER(headlight_active, "vis.headlight.active")                                                 \
  MEMBER(map_alpha, "vis.map.alpha") MEMBER(map_fogstart, "vis.map.fogstart")                      \
  MEMBER(map_fogend, "vis.map.fogend") MEMBER(map_znear, "vis.map.znear")                          \
  MEMBER(map_zfar, "vis.map.zfar") MEMBER(map_haze, "vis.map.haze")                                \
  MEMBER(map_shadowclip, "vis.map.shadowclip") MEMBER(map_shadowscale, "vis.map.shadowscale")      \
  MEMBER(rgba_fog, "vis.rgba.fog") MEMBER(rgba_haze, "vis.rgba.haze")
// clang-format on

typedef struct mjcl_model {
  mjcl_engine engine;
#define FIELD(name) mjcl_array name;
#define MEMBER_FIELD(name, path) mjcl_array name;
  MJCL_MODEL_ARRAYS(FIELD, FIELD, MEMBER_FIELD)
#undef FIELD
#undef MEMBER_FIELD
} mjcl_model;

enum { MJCL_MODEL_ARRAY_COUNT = (sizeof(mjcl_model) - sizeof(mjcl_engine)) / sizeof(mjcl_array) };

// In the order of mjcl_mujoco_array_names.
static inline const mjcl_array* mjcl_model_array(const mjcl_model* model, size_t index) {
  return (const mjcl_array*)((const char*)model + sizeof(mjcl_engine)) + index;
}

mjcl_status mjcl_model_bind(mjcl_model* model, const mjcl_model_view* view, mjcl_error* error);

// The releases that changed a picture, as mj_version() numbers them.
enum {
  MJCL_MUJOCO_3_3 = 330,
  MJCL_MUJOCO_3_3_5 = 335,
  MJCL_MUJOCO_3_3_6 = 336,
  MJCL_MUJOCO_3_3_7 = 337,
  MJCL_MUJOCO_3_6 = 3006000,
  MJCL_MUJOCO_3_12 = 3012000,
  MJCL_MUJOCO_3_15 = 3015000,
  MJCL_MUJOCO_3_17 = 3017000,
  MJCL_MUJOCO_4_0 = 4000000,
  MJCL_MUJOCO_4_1 = 4001000,
};

// Values of MuJoCo's enums, which are the same in all releases.
enum {
  MJ_PLANE,
  MJ_HFIELD,
  MJ_SPHERE,
  MJ_CAPSULE,
  MJ_ELLIPSOID,
  MJ_CYLINDER,
  MJ_BOX,
  MJ_MESH,
  MJ_SDF,
};
enum {
  MJ_OBJECT_GEOM = 5,
  MJ_OBJECT_SITE = 6,
  MJ_OBJECT_FLEX = 9,
  MJ_OBJECT_SKIN = 11,
  MJ_OBJECT_TENDON = 18,
  MJ_OBJECT_ACTUATOR = 19,
};
enum { MJ_WRAP_JOINT = 1, MJ_WRAP_PULLEY, MJ_WRAP_SITE, MJ_WRAP_SPOOL = 6 };
enum { MJ_LIGHT_SPOT, MJ_LIGHT_DIRECTIONAL, MJ_LIGHT_POINT, MJ_LIGHT_IMAGE };
enum { MJ_TEXTURE_2D, MJ_TEXTURE_CUBE, MJ_TEXTURE_SKYBOX };

// Of an mjvGeom that was given no size. It scales a uniform texture on a skin or a flex.
#define MJ_UNSET_SIZE 0.1f

// An index past the end reads as 0, so a model that was edited badly cannot lead out of bounds.
static inline int64_t mjcl_int(const mjcl_array* array, int64_t index) {
  if ((uint64_t)index >= array->count) {
    return 0;
  }
  return array->element_bytes == 4   ? ((const int32_t*)array->data)[index]
         : array->element_bytes == 8 ? ((const int64_t*)array->data)[index]
                                     : ((const uint8_t*)array->data)[index];
}

static inline double mjcl_real(const mjcl_array* array, int64_t index) {
  if (!array->is_real || (uint64_t)index >= array->count) {
    return (double)mjcl_int(array, index);
  }
  return array->element_bytes == 4 ? ((const float*)array->data)[index]
                                   : ((const double*)array->data)[index];
}

static inline float mjcl_float(const mjcl_array* array, int64_t index) {
  return (float)mjcl_real(array, index);
}

// Row `row` of an array that is `width` wide.
static inline void mjcl_floats(const mjcl_array* array, int64_t row, int width, float* out) {
  for (int i = 0; i < width; i++) {
    out[i] = mjcl_float(array, row * width + i);
  }
}

static inline void mjcl_reals(const mjcl_array* array, int64_t row, int width, double* out) {
  for (int i = 0; i < width; i++) {
    out[i] = mjcl_real(array, row * width + i);
  }
}

// `row_count` rows from `first_row` on, in place. NULL unless the array has them.
const void* mjcl_rows(const mjcl_array* array, int64_t first_row, int64_t row_count, int width);

// The id of the `kind` called `name` or, if that is NULL, `id` itself once it is checked.
// `addresses` is name_camadr or the like.
mjcl_status mjcl_model_find(const mjcl_model* model, const mjcl_array* addresses, const char* kind,
                            const char* name, int32_t* id, mjcl_error* error);

// If a number of a geom, site, material, light or camera is not finite, has `error` name it. The
// core refuses such a scene too, but does not know MuJoCo's names and ids.
void mjcl_model_name_bad_number(const mjcl_model* model, mjcl_error* error);

// An mjcl_projection.
static inline uint32_t mjcl_camera_projection(const mjcl_model* m, int64_t id) {
  return (uint32_t)mjcl_int(m->cam_projection.count ? &m->cam_projection : &m->cam_orthographic,
                            id);
}

// An array of an mjData, by its entry in mjcl_data_offsets.
#define MJCL_DATA(model, data, field) \
  (*(void* const*)((const char*)(data) + (model)->engine.offsets.field))

#endif  // MJCL_MUJOCO_MODEL_H_
