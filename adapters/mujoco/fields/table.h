// The fields that can differ between environments.
#ifndef MJCL_MUJOCO_FIELD_TABLE_H_
#define MJCL_MUJOCO_FIELD_TABLE_H_

#include <mjcl/mujoco_fields.h>

#include "adapters/mujoco/model/model.h"

// What must be done again for an environment when a field changes.
typedef enum mjcl_effect {
  MJCL_ON_OBJECTS = 1 << 0,  // geoms and figures
  MJCL_ON_LIGHTS = 1 << 1,
  MJCL_ON_CAMERAS = 1 << 2,
  MJCL_ON_MASSES = 1 << 3,
  MJCL_ON_HEIGHTS = 1 << 4,
  MJCL_ON_POSES = 1 << 5,  // MuJoCo's kinematics read it
  MJCL_ON_WRAPS = 1 << 6,  // they do if a tendon wraps

  MJCL_ON_MOUNTS = MJCL_ON_LIGHTS | MJCL_ON_CAMERAS,
  MJCL_ON_SCENE = MJCL_ON_OBJECTS | MJCL_ON_MOUNTS,
  MJCL_ON_FRAMES = MJCL_ON_POSES | MJCL_ON_MOUNTS,
  MJCL_ON_INERTIA = MJCL_ON_MASSES | MJCL_ON_MOUNTS,
  MJCL_ON_PLACES = MJCL_ON_OBJECTS | MJCL_ON_WRAPS,
  MJCL_ON_TERRAIN = MJCL_ON_OBJECTS | MJCL_ON_HEIGHTS,
} mjcl_effect;

// What a field's elements must be, beyond finite.
typedef enum mjcl_rule {
  MJCL_RULE_ANY,
  MJCL_RULE_SIZE,
  MJCL_RULE_POSITIVE,
  MJCL_RULE_QUAT,
  MJCL_RULE_AXIS,
  MJCL_RULE_FLAG,
  MJCL_RULE_SHAPE,
  MJCL_RULE_KIND,  // of a light, a projection or a mount
  MJCL_RULE_DATA,  // these four are ids, or -1
  MJCL_RULE_MATERIAL,
  MJCL_RULE_TEXTURE,
  MJCL_RULE_BODY,
} mjcl_rule;

// (member of mjcl_model, effect, rule). A MEMBER has its path in mjModel too.
// clang-format off
#define MJCL_FIELDS(FIELD, MEMBER)                                                                 \
  FIELD(geom_rgba, OBJECTS, ANY) FIELD(geom_size, PLACES, SIZE) FIELD(geom_pos, PLACES, ANY)       \
  FIELD(geom_quat, PLACES, QUAT) FIELD(geom_matid, OBJECTS, MATERIAL)                              \
  FIELD(geom_dataid, OBJECTS, DATA) FIELD(geom_type, OBJECTS, SHAPE)                               \
  FIELD(geom_group, OBJECTS, ANY) FIELD(geom_castshadow, OBJECTS, FLAG)                            \
  FIELD(geom_scale, OBJECTS, POSITIVE) FIELD(geom_visible, OBJECTS, FLAG)                          \
  FIELD(geom_contype, OBJECTS, ANY) FIELD(geom_conaffinity, OBJECTS, ANY)                          \
  FIELD(site_rgba, OBJECTS, ANY) FIELD(site_size, OBJECTS, SIZE) FIELD(site_pos, PLACES, ANY)      \
  FIELD(site_quat, PLACES, QUAT) FIELD(site_matid, OBJECTS, MATERIAL)                              \
  FIELD(site_dataid, OBJECTS, DATA) FIELD(site_type, OBJECTS, SHAPE)                               \
  FIELD(site_group, OBJECTS, ANY)                                                                  \
  FIELD(body_pos, FRAMES, ANY) FIELD(body_quat, FRAMES, QUAT) FIELD(body_mass, INERTIA, SIZE)      \
  FIELD(body_ipos, INERTIA, ANY) FIELD(qpos0, POSES, ANY)                                          \
  FIELD(jnt_pos, POSES, ANY) FIELD(jnt_axis, POSES, AXIS)                                          \
  FIELD(hfield_data, TERRAIN, ANY) FIELD(hfield_size, TERRAIN, SIZE)                               \
  FIELD(mat_rgba, OBJECTS, ANY) FIELD(mat_emission, OBJECTS, ANY)                                  \
  FIELD(mat_specular, OBJECTS, ANY) FIELD(mat_shininess, OBJECTS, ANY)                             \
  FIELD(mat_reflectance, OBJECTS, ANY) FIELD(mat_texid, OBJECTS, TEXTURE)                          \
  FIELD(mat_texrepeat, OBJECTS, ANY) FIELD(mat_texuniform, OBJECTS, FLAG)                          \
  FIELD(mat_metallic, OBJECTS, ANY) FIELD(mat_roughness, OBJECTS, ANY)                             \
  FIELD(skin_rgba, OBJECTS, ANY) FIELD(skin_matid, OBJECTS, MATERIAL)                              \
  FIELD(flex_rgba, OBJECTS, ANY)                                                                   \
  FIELD(tendon_rgba, OBJECTS, ANY) FIELD(tendon_matid, OBJECTS, MATERIAL)                          \
  FIELD(tendon_width, OBJECTS, SIZE) FIELD(tendon_limited, OBJECTS, FLAG)                          \
  FIELD(tendon_range, OBJECTS, ANY) FIELD(tendon_lengthspring, OBJECTS, ANY)                       \
  FIELD(tendon_stiffness, OBJECTS, ANY) FIELD(tendon_damping, OBJECTS, ANY)                        \
  FIELD(tendon_frictionloss, OBJECTS, ANY) FIELD(tendon_margin, OBJECTS, ANY)                      \
  FIELD(tendon_solimp_lim, OBJECTS, ANY) FIELD(actuator_cranklength, OBJECTS, SIZE)                \
  FIELD(light_pos, LIGHTS, ANY) FIELD(light_dir, LIGHTS, AXIS) FIELD(light_ambient, LIGHTS, ANY)   \
  FIELD(light_diffuse, LIGHTS, ANY) FIELD(light_specular, LIGHTS, ANY)                             \
  FIELD(light_attenuation, LIGHTS, ANY) FIELD(light_cutoff, LIGHTS, ANY)                           \
  FIELD(light_exponent, LIGHTS, ANY) FIELD(light_active, LIGHTS, FLAG)                             \
  FIELD(light_castshadow, LIGHTS, FLAG) FIELD(light_type, LIGHTS, KIND)                            \
  FIELD(light_directional, LIGHTS, FLAG) FIELD(light_mode, LIGHTS, KIND)                           \
  FIELD(light_targetbodyid, LIGHTS, BODY) FIELD(light_pos0, LIGHTS, ANY)                           \
  FIELD(light_poscom0, LIGHTS, ANY) FIELD(light_dir0, LIGHTS, ANY)                                 \
  FIELD(cam_pos, CAMERAS, ANY) FIELD(cam_quat, CAMERAS, QUAT) FIELD(cam_fovy, CAMERAS, POSITIVE)   \
  FIELD(cam_intrinsic, CAMERAS, ANY) FIELD(cam_sensorsize, CAMERAS, SIZE)                          \
  FIELD(cam_distortion, CAMERAS, ANY) FIELD(cam_projection, CAMERAS, KIND)                         \
  FIELD(cam_orthographic, CAMERAS, FLAG) FIELD(cam_mode, CAMERAS, KIND)                            \
  FIELD(cam_targetbodyid, CAMERAS, BODY) FIELD(cam_pos0, CAMERAS, ANY)                             \
  FIELD(cam_poscom0, CAMERAS, ANY) FIELD(cam_mat0, CAMERAS, ANY)                                   \
  MEMBER(headlight_ambient, "vis.headlight.ambient", LIGHTS, ANY)                                  \
  MEMBER(headlight_diffuse, "vis.headlight.diffuse", LIGHTS, ANY)                                  \
  MEMBER(headlight_specular, "vis.headlight.specular", LIGHTS, ANY)                                \
  MEMBER(headlight_active, "vis.headlight.active", LIGHTS, ANY)                                    \
  MEMBER(free_fovy, "vis.global.fovy", CAMERAS, POSITIVE)                                          \
  MEMBER(extent, "stat.extent", SCENE, POSITIVE) MEMBER(center, "stat.center", CAMERAS, ANY)       \
  MEMBER(meansize, "stat.meansize", OBJECTS, SIZE) MEMBER(gravity, "opt.gravity", OBJECTS, ANY)    \
  MEMBER(disableflags, "opt.disableflags", OBJECTS, ANY)
// clang-format on

typedef enum mjcl_field_id {
#define ID(member, ...) MJCL_FIELD_##member,
  MJCL_FIELDS(ID, ID)
#undef ID
      MJCL_FIELD_COUNT
} mjcl_field_id;

typedef struct mjcl_field_kind {
  size_t offset;     // in mjcl_model
  uint32_t effects;  // mjcl_effect
  mjcl_rule rule;
} mjcl_field_kind;

extern const mjcl_field_kind mjcl_field_table[MJCL_FIELD_COUNT];

static inline mjcl_array* mjcl_field_in(const mjcl_model* model, int id) {
  return (mjcl_array*)((const char*)model + mjcl_field_table[id].offset);
}

static inline size_t mjcl_array_bytes(const mjcl_array* array) {
  return array->count * array->element_bytes;
}

// How many elements make one rotation or direction; 0 for other fields.
static inline size_t mjcl_unit_width(int id) {
  const mjcl_rule rule = mjcl_field_table[id].rule;
  return rule == MJCL_RULE_QUAT ? 4 : rule == MJCL_RULE_AXIS ? 3 : 0;
}

// The model's array or, for a field that only mjcl has, the shape and type that it would have.
mjcl_array mjcl_field_layout(const mjcl_model* model, int id);
mjcl_status mjcl_field_find(const mjcl_model* model, const char* name, int* id_out,
                            mjcl_error* error);
// `values` has a row for each of `envs`.
mjcl_status mjcl_field_check(const mjcl_model* model, int id, const mjcl_array* values,
                             const mjcl_envs* envs, mjcl_error* error);

// Row `row` of `values`, as the model would hold it: in place, or in `spare`, which has room for
// it.
const void* mjcl_field_row(int id, const mjcl_array* values, size_t row, const mjcl_array* layout,
                           void* spare);

static inline size_t mjcl_envs_count(const mjcl_envs* envs) {
  return envs->selected ? envs->selected_count : envs->env_count;
}

static inline size_t mjcl_envs_at(const mjcl_envs* envs, size_t i) {
  return envs->selected ? (size_t)envs->selected[i] : i;
}

mjcl_status mjcl_envs_check(const mjcl_envs* envs, mjcl_error* error);

#endif  // MJCL_MUJOCO_FIELD_TABLE_H_
