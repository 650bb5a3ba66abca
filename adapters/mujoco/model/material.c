// Colours, and how each release of MuJoCo lays a texture on a shape.
#include <string.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

enum { TEXTURE_ROLES = 10, ROLE_RGB = 1, ROLE_NORMAL = 5 };

bool mjcl_is_default_rgba(const float rgba[4]) {
  return rgba[0] == 0.5f && rgba[1] == 0.5f && rgba[2] == 0.5f && rgba[3] == 1.0f;
}

mjcl_texture_use mjcl_import_material(const mjcl_mujoco* adapter, int64_t material_id,
                                      const float own_rgba[4], mjcl_material* material) {
  const mjcl_model* m = &adapter->model;
  *material = (mjcl_material){.specular = 0.5f, .shininess = 0.5f};
  memcpy(material->rgba, own_rgba, sizeof material->rgba);
  if (material_id < 0) {
    return (mjcl_texture_use){.texture = -1};
  }

  // An object's own colour wins, unless it is MuJoCo's default.
  if (mjcl_is_default_rgba(own_rgba)) {
    mjcl_floats(&m->mat_rgba, material_id, 4, material->rgba);
  }
  material->emission = mjcl_float(&m->mat_emission, material_id);
  material->specular = mjcl_float(&m->mat_specular, material_id);
  material->shininess = mjcl_float(&m->mat_shininess, material_id);
  material->reflectance = mjcl_float(&m->mat_reflectance, material_id);
  material->metallic = mjcl_float(&m->mat_metallic, material_id);
  material->roughness = mjcl_float(&m->mat_roughness, material_id);
  material->id = (uint32_t)material_id + 1;
  const bool shows_textures = adapter->options.shown.show & MJCL_SHOW_TEXTURE;
  mjcl_texture_use use = {
      .texture =
          shows_textures ? mjcl_int(&m->mat_texid, material_id * TEXTURE_ROLES + ROLE_RGB) : -1,
      .is_uniform = mjcl_int(&m->mat_texuniform, material_id)};
  mjcl_floats(&m->mat_texrepeat, material_id, 2, use.repeat);
  const int64_t normals = mjcl_int(&m->mat_texid, material_id * TEXTURE_ROLES + ROLE_NORMAL);
  if (shows_textures && normals >= 0 && mjcl_int(&m->tex_type, normals) == MJ_TEXTURE_2D) {
    use.normal_map = (uint32_t)normals + 1;
  }
  return use;
}

mjcl_texture_use mjcl_import_moving_material(const mjcl_mujoco* adapter, int64_t material_id,
                                             const mjcl_array* own_rgbas, int64_t row,
                                             mjcl_material* material) {
  float rgba[4];
  mjcl_floats(own_rgbas, row, 4, rgba);
  const mjcl_texture_use use = mjcl_import_material(adapter, material_id, rgba, material);
  if (adapter->options.shown.show & MJCL_SHOW_TRANSPARENT) {
    material->rgba[3] *= mjcl_float(&adapter->model.map_alpha, 0);
  }
  return use;
}

// Only a texture gives a geom a mapping, so a normal map that has none beside it gets a white one.
static mjcl_status import_textures(mjcl_mujoco* adapter, mjcl_texture_use use, bool* is_cube_out,
                                   mjcl_material* material, mjcl_error* error) {
  material->normal_map = use.normal_map;
  if (use.normal_map) {
    MJCL_TRY(mjcl_import_texture(adapter, use.normal_map - 1, false, is_cube_out, error));
  }
  if (use.texture >= 0) {
    material->texture = (uint32_t)use.texture;
    return mjcl_import_texture(adapter, use.texture, false, is_cube_out, error);
  }
  material->texture = (uint32_t)adapter->model.tex_type.count;
  if (!adapter->has_white_texture) {
    const mjcl_texture white = {&(uint8_t){255}, .width = 1, .height = 1, .channels = 1};
    MJCL_TRY(mjcl_renderer_set_texture(adapter->core, material->texture, &white, error));
    adapter->has_white_texture = true;
  }
  return MJCL_OK;
}

mjcl_status mjcl_import_mapping(mjcl_mujoco* adapter, mjcl_texture_use use, const float size[3],
                                bool has_texcoords, mjcl_geom* geom, mjcl_error* error) {
  if (use.texture < 0 && !use.normal_map) {
    return MJCL_OK;
  }
  mjcl_material* material = &geom->material;
  bool is_cube = false;
  MJCL_TRY(import_textures(adapter, use, &is_cube, material, error));
  const bool is_plane = geom->shape == MJCL_SHAPE_PLANE, is_mesh = geom->shape == MJCL_SHAPE_MESH;

  if (is_cube) {
    // MuJoCo draws primitives by scaling a unit shape, and looks the texture up on that.
    material->mapping = MJCL_MAPPING_CUBE;
    for (int axis = 0; axis < 3; axis++) {
      const float drawn_scale = is_plane || is_mesh || size[axis] <= 0 ? 1 : size[axis];
      material->texture_scale[axis] = (use.is_uniform ? size[axis] : 1) / drawn_scale;
    }
    return MJCL_OK;
  }

  // Before 3.12 a texture was projected along z, unless a mesh had coordinates of its own.
  const bool has_charts = adapter->model.engine.version >= MJCL_MUJOCO_3_12;
  const bool is_finite_plane = is_plane && size[0] > 0 && size[1] > 0;
  const bool follows_surface = has_texcoords || (has_charts && !is_plane && !is_mesh);
  material->mapping = follows_surface ? MJCL_MAPPING_SURFACE : MJCL_MAPPING_PLANAR;
  for (int axis = 0; axis < 2; axis++) {
    const float half_size = size[axis] > 0 ? size[axis] : 1;
    const float repeat = use.repeat[axis] * (use.is_uniform ? half_size : 1);
    if (follows_surface) {
      material->texture_scale[axis] = has_charts ? repeat : 1;
    } else {
      material->texture_scale[axis] = (axis == 0 ? 0.5f : -0.5f) * repeat / half_size;
      // A chart starts at the edge of a finite axis, even if the plane's other axis has none.
      const bool starts_at_edge = has_charts && is_plane && size[axis] > 0;
      material->texture_offset[axis] =
          (starts_at_edge ? 0.5f * repeat : 0) - (has_charts && is_finite_plane ? 0 : 0.5f);
    }
  }
  return MJCL_OK;
}
