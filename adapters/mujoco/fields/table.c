#include "adapters/mujoco/fields/table.h"

#include <math.h>
#include <string.h>

#include "status.h"

// The core's limit for any number.
#define LARGEST 1e10

_Static_assert((int)MJCL_FIELD_COUNT <= (int)MJCL_MAX_FIELDS, "mjcl_located_model is too small");

#define ENTRY(member, effect, rule) \
  {offsetof(mjcl_model, member), MJCL_ON_##effect, MJCL_RULE_##rule},
#define MEMBER_ENTRY(member, path, effect, rule) ENTRY(member, effect, rule)
const mjcl_field_kind mjcl_field_table[MJCL_FIELD_COUNT] = {MJCL_FIELDS(ENTRY, MEMBER_ENTRY)};

const char* const* mjcl_mujoco_field_names(void) {
#define NAME(member, ...) #member,
#define PATH(member, path, ...) path,
  static const char* const names[] = {MJCL_FIELDS(NAME, PATH) NULL};
  return names;
}

mjcl_array mjcl_field_layout(const mjcl_model* model, int id) {
  const char* name = mjcl_mujoco_field_names()[id];
  if (id == MJCL_FIELD_geom_scale) {
    return (mjcl_array){name, NULL, 3 * model->geom_type.count, sizeof(float), true};
  }
  if (id == MJCL_FIELD_geom_visible) {
    return (mjcl_array){name, NULL, model->geom_type.count, 1, false};
  }
  if (id == MJCL_FIELD_cam_distortion && !model->cam_distortion.name) {
    return (mjcl_array){name, NULL, 8 * model->cam_mode.count, sizeof(float), true};
  }
  return *mjcl_field_in(model, id);
}

static bool is_named(const char* path, const char* name) {
  while (*path && (*path == *name || (*path == '.' && *name == '_'))) {
    path++;
    name++;
  }
  return *path == *name;
}

mjcl_status mjcl_field_find(const mjcl_model* model, const char* name, int* id_out,
                            mjcl_error* error) {
  MJCL_REQUIRE(name, "a field's name is NULL");
  for (int id = 0; id < MJCL_FIELD_COUNT; id++) {
    if (is_named(mjcl_mujoco_field_names()[id], name)) {
      MJCL_REQUIRE(mjcl_field_layout(model, id).name, "MuJoCo version %d has no field %s",
                   model->engine.version, name);
      *id_out = id;
      return MJCL_OK;
    }
  }
  return MJCL_REFUSE(
      "%s is no field that can differ between environments; docs/randomisation.md "
      "lists them",
      name);
}

typedef struct {
  double lowest, highest;
} range;

static range ids_of(const mjcl_array* objects) { return (range){-1, (double)objects->count - 1}; }

static range allowed_range(const mjcl_model* m, int id) {
  switch (mjcl_field_table[id].rule) {
    case MJCL_RULE_SIZE:
      return (range){0, LARGEST};
    case MJCL_RULE_POSITIVE:
      return (range){1 / LARGEST, LARGEST};
    case MJCL_RULE_FLAG:
      return (range){0, 1};
    case MJCL_RULE_SHAPE:
      return (range){MJ_PLANE, MJ_SDF};
    case MJCL_RULE_KIND:
      return (range){0, id == MJCL_FIELD_cam_projection ? MJCL_PROJECTION_COUNT - 1
                        : id == MJCL_FIELD_light_type   ? MJ_LIGHT_IMAGE
                                                        : MJCL_MOUNT_COUNT - 1};
    case MJCL_RULE_DATA:
      return ids_of(m->mesh_vertnum.count > m->hfield_nrow.count ? &m->mesh_vertnum
                                                                 : &m->hfield_nrow);
    case MJCL_RULE_MATERIAL:
      return ids_of(&m->mat_emission);
    case MJCL_RULE_TEXTURE:
      return ids_of(&m->tex_type);
    case MJCL_RULE_BODY:
      return ids_of(&m->body_parentid);
    default:
      return mjcl_field_layout(m, id).is_real             ? (range){-LARGEST, LARGEST}
             : mjcl_field_layout(m, id).element_bytes > 1 ? (range){INT32_MIN, INT32_MAX}
                                                          : (range){0, UINT8_MAX};
  }
}

// The index of the first element outside the range, or the count.
static size_t first_outside(const mjcl_array* values, range allowed) {
  size_t i = 0;
  for (; i < values->count; i++) {
    const double value = mjcl_real(values, (int64_t)i);
    if (!(value >= allowed.lowest && value <= allowed.highest)) {
      break;
    }
  }
  return i;
}

static mjcl_status check_units(const mjcl_array* layout, size_t width, const mjcl_array* values,
                               const mjcl_envs* envs, mjcl_error* error) {
  for (size_t i = 0; i < values->count; i += width) {
    double v[4] = {0};
    mjcl_reals(values, (int64_t)(i / width), (int)width, v);
    MJCL_REQUIRE(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + v[3] * v[3] > 1 / LARGEST,
                 "in environment %zu, %s[%zu] is zero; it must be a %s",
                 mjcl_envs_at(envs, i / layout->count), layout->name, i % layout->count / width,
                 width == 4 ? "rotation" : "direction");
  }
  return MJCL_OK;
}

// The fovy of an orthographic camera is a length.
static mjcl_status check_fovy(const mjcl_model* m, const mjcl_array* values, const mjcl_envs* envs,
                              mjcl_error* error) {
  const size_t width = m->cam_fovy.count;
  for (size_t i = 0; i < values->count; i++) {
    const double fovy = mjcl_real(values, (int64_t)i);
    MJCL_REQUIRE(fovy < 180 ||
                     mjcl_camera_projection(m, (int64_t)(i % width)) != MJCL_PROJECTION_PERSPECTIVE,
                 "in environment %zu, cam_fovy[%zu] is %g; it must be between 0 and 180",
                 mjcl_envs_at(envs, i / width), i % width, fovy);
  }
  return MJCL_OK;
}

mjcl_status mjcl_field_check(const mjcl_model* model, int id, const mjcl_array* values,
                             const mjcl_envs* envs, mjcl_error* error) {
  const mjcl_array layout = mjcl_field_layout(model, id);
  const size_t width = layout.count, rows = mjcl_envs_count(envs);
  const uint32_t bytes = values->element_bytes;
  MJCL_REQUIRE(bytes == 4 || bytes == 8 || (bytes == 1 && !values->is_real),
               "%s has elements of %u bytes; they must have 4 or 8, or 1 if they are integers",
               layout.name, bytes);
  const bool is_flag = mjcl_field_table[id].rule == MJCL_RULE_FLAG;
  MJCL_REQUIRE(layout.is_real || !values->is_real || is_flag,
               "%s holds real numbers; it needs integers", layout.name);
  MJCL_REQUIRE(values->count == rows * width,
               "%s has %zu elements; it needs %zu for each of %zu environments", layout.name,
               values->count, width, rows);
  const range allowed = allowed_range(model, id);
  const size_t bad = first_outside(values, allowed);
  MJCL_REQUIRE(bad == values->count,
               "in environment %zu, element %zu of %s is %g; it must be from %g to %g",
               mjcl_envs_at(envs, bad / width), bad % width, layout.name,
               mjcl_real(values, (int64_t)bad), allowed.lowest, allowed.highest);
  for (size_t i = 0; is_flag && values->is_real && i < values->count; i++) {
    const double value = mjcl_real(values, (int64_t)i);
    MJCL_REQUIRE(value == 0 || value == 1,
                 "in environment %zu, element %zu of %s is %g; it must be 0 or 1",
                 mjcl_envs_at(envs, i / width), i % width, layout.name, value);
  }
  if (mjcl_unit_width(id) > 0) {
    return check_units(&layout, mjcl_unit_width(id), values, envs, error);
  }
  return id == MJCL_FIELD_cam_fovy ? check_fovy(model, values, envs, error) : MJCL_OK;
}

// MuJoCo's kinematics count on its compiler for this. The core does it by itself.
static void normalise(double* values, size_t count, size_t width) {
  for (double* v = values; v < values + count; v += width) {
    const double length =
        sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2] + (width > 3 ? v[3] * v[3] : 0));
    for (size_t i = 0; i < width && fabs(length - 1) > 1e-14; i++) {
      v[i] /= length;
    }
  }
}

const void* mjcl_field_row(int id, const mjcl_array* values, size_t row, const mjcl_array* layout,
                           void* spare) {
  const size_t first = row * layout->count;
  const bool is_unit = mjcl_unit_width(id) > 0 && layout->element_bytes == sizeof(double) &&
                       (mjcl_field_table[id].effects & (MJCL_ON_POSES | MJCL_ON_WRAPS));
  if (!is_unit && values->is_real == layout->is_real &&
      values->element_bytes == layout->element_bytes) {
    return (const char*)values->data + first * values->element_bytes;
  }
  for (size_t i = 0; i < layout->count; i++) {
    const double value = mjcl_real(values, (int64_t)(first + i));
    if (layout->is_real && layout->element_bytes == 4) {
      ((float*)spare)[i] = (float)value;
    } else if (layout->is_real) {
      ((double*)spare)[i] = value;
    } else if (layout->element_bytes == 4) {
      ((int32_t*)spare)[i] = (int32_t)value;
    } else if (layout->element_bytes == 8) {
      ((int64_t*)spare)[i] = (int64_t)value;
    } else {
      ((uint8_t*)spare)[i] = (uint8_t)value;
    }
  }
  if (is_unit) {
    normalise(spare, layout->count, mjcl_unit_width(id));
  }
  return spare;
}

mjcl_status mjcl_envs_check(const mjcl_envs* envs, mjcl_error* error) {
  MJCL_REQUIRE(envs, "envs is NULL; it must say how many environments there are");
  MJCL_REQUIRE(envs->env_count <= MJCL_MAX_FIELD_ENVS,
               "there are %zu environments; the limit is %d", envs->env_count, MJCL_MAX_FIELD_ENVS);
  MJCL_REQUIRE(envs->selected || envs->selected_count == 0,
               "selected_count is %zu, but selected is NULL", envs->selected_count);
  const size_t end = envs->env_count ? envs->env_count : MJCL_MAX_FIELD_ENVS;
  for (size_t i = 0; i < envs->selected_count; i++) {
    MJCL_REQUIRE((uint64_t)envs->selected[i] < end,
                 "envs[%zu] selects environment %lld; it must be from 0 to %zu", i,
                 (long long)envs->selected[i], end - 1);
  }
  return MJCL_OK;
}
