#include "scene/check.h"

#include <math.h>

#include "space.h"
#include "status.h"

#define SANE(array) mjcl_are_sane(array, sizeof(array) / sizeof(float))

bool mjcl_are_sane(const float* values, size_t count) {
  int are_sane = 1;
  for (size_t i = 0; i < count; i++) {
    are_sane &= fabsf(values[i]) <= 1e10f;
  }
  return are_sane;
}

static bool is_sane(float value) { return mjcl_are_sane(&value, 1); }

static mjcl_status check_indices(uint32_t id, const char* name, const uint32_t* indices,
                                 size_t face_count, uint32_t end, mjcl_error* error) {
  for (size_t i = 0; i < 3 * face_count; i++) {
    MJCL_REQUIRE(indices[i] < end, "mesh %u: %s[%zu] has the index %u; it must be below %u", id,
                 name, i / 3, indices[i], end);
  }
  return MJCL_OK;
}

// Vertices, normals or texture coordinates, and the indices into them.
static mjcl_status check_corners(uint32_t id, const char* name, const float* values, uint32_t count,
                                 size_t width, const char* index_name, const uint32_t* indices,
                                 const mjcl_mesh* mesh, mjcl_error* error) {
  if (!values) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(mjcl_are_sane(values, count * width), "mesh %u: its %s hold NaN or infinity", id,
               name);
  return check_indices(id, index_name, indices ? indices : mesh->faces, mesh->face_count, count,
                       error);
}

static mjcl_status check_skin(uint32_t id, const mjcl_mesh* mesh, mjcl_error* error) {
  const mjcl_skin* skin = mesh->skin;
  MJCL_REQUIRE(skin->first_influence && skin->influences, "mesh %u: its skin has no influences",
               id);
  MJCL_REQUIRE(skin->flat_face_count <= mesh->face_count,
               "mesh %u: flat_face_count is %u, of %u faces", id, skin->flat_face_count,
               mesh->face_count);
  MJCL_REQUIRE(is_sane(skin->inflate_m), "mesh %u: inflate_m is NaN or infinite", id);
  for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
    MJCL_REQUIRE(skin->first_influence[vertex] <= skin->first_influence[vertex + 1],
                 "mesh %u: first_influence falls after vertex %u", id, vertex);
  }
  for (uint32_t i = 0; i < skin->first_influence[mesh->vertex_count]; i++) {
    const mjcl_influence* influence = &skin->influences[i];
    MJCL_REQUIRE(influence->body < MJCL_MAX_BODIES,
                 "mesh %u: influences[%u] is on body %u; the limit is %d bodies", id, i,
                 influence->body, MJCL_MAX_BODIES);
    MJCL_REQUIRE(is_sane(influence->weight) && SANE(influence->pos),
                 "mesh %u: influences[%u] holds NaN or infinity", id, i);
  }
  return check_indices(id, "smoothing_faces", skin->smoothing_faces,
                       skin->smoothing_faces ? skin->smoothing_face_count : 0, mesh->vertex_count,
                       error);
}

mjcl_status mjcl_check_mesh(uint32_t id, const mjcl_mesh* mesh, mjcl_error* error) {
  MJCL_REQUIRE(id < MJCL_MAX_ASSETS, "the mesh id is %u; it must be below %d", id, MJCL_MAX_ASSETS);
  MJCL_REQUIRE(mesh && mesh->vertices && mesh->faces, "mesh %u, its vertices or its faces are NULL",
               id);
  MJCL_REQUIRE(mesh->face_count >= 1 && mesh->face_count <= MJCL_MAX_TRIANGLES,
               "mesh %u has %u faces; it needs from 1 to %d", id, mesh->face_count,
               MJCL_MAX_TRIANGLES);
  MJCL_TRY(check_corners(id, "vertices", mesh->vertices, mesh->vertex_count, 3, "faces", NULL, mesh,
                         error));
  MJCL_TRY(check_corners(id, "normals", mesh->normals, mesh->normal_count, 3, "face_normals",
                         mesh->face_normals, mesh, error));
  MJCL_TRY(check_corners(id, "texcoords", mesh->texcoords, mesh->texcoord_count, 2,
                         "face_texcoords", mesh->face_texcoords, mesh, error));
  return mesh->skin ? check_skin(id, mesh, error) : MJCL_OK;
}

mjcl_status mjcl_check_texture(uint32_t id, const mjcl_texture* texture, mjcl_error* error) {
  MJCL_REQUIRE(id < MJCL_MAX_ASSETS, "the texture id is %u; it must be below %d", id,
               MJCL_MAX_ASSETS);
  MJCL_REQUIRE(texture && texture->texels, "texture %u or its texels are NULL", id);
  const uint32_t width = texture->width, height = texture->height;
  MJCL_REQUIRE(width >= 1 && width <= MJCL_MAX_SIDE_PX && height >= 1 &&
                   (texture->is_cube || height <= MJCL_MAX_SIDE_PX),
               "texture %u has width %u and height %u; each must be from 1 to %d", id, width,
               height, MJCL_MAX_SIDE_PX);
  MJCL_REQUIRE(!texture->is_cube || height == width || height == 6 * width,
               "cube texture %u is %u x %u; its height must be one or six times its width", id,
               width, height);
  MJCL_REQUIRE(texture->channels == 1 || texture->channels == 3 || texture->channels == 4,
               "texture %u has %u channels; it needs 1, 3 or 4", id, texture->channels);
  return MJCL_OK;
}

// NULL if the texture will do, else why not.
static const char* texture_fault(const mjcl_assets* assets, uint32_t id, bool needs_cube) {
  if (id >= assets->textures.count || assets->textures.items[id].slot.capacity_bytes == 0) {
    return "which has not been set";
  }
  if (assets->textures.items[id].is_cube != needs_cube) {
    return needs_cube ? "which is no cube texture"
                      : "which is a cube texture and needs MJCL_MAPPING_CUBE";
  }
  return NULL;
}

bool mjcl_is_geom_sane(const mjcl_geom* geom) {
  return geom->shape == MJCL_SHAPE_NONE ||
         (SANE(geom->pos) && SANE(geom->quat) && SANE(geom->size));
}

mjcl_status mjcl_check_geom(const mjcl_geom* geom, const char* list, size_t index,
                            uint32_t body_count, const mjcl_assets* assets, mjcl_error* error) {
  if (geom->shape == MJCL_SHAPE_NONE) {
    return MJCL_OK;
  }
#define GEOM_REQUIRE(condition, format, ...) \
  MJCL_REQUIRE(condition, "%s[%zu] (object %d) " format, list, index, geom->object_id, __VA_ARGS__)
  GEOM_REQUIRE(geom->shape < MJCL_SHAPE_COUNT, "has the shape %u, which is no mjcl_shape",
               geom->shape);
  GEOM_REQUIRE(geom->body < body_count, "is on body %u, of %u", geom->body, body_count);
  GEOM_REQUIRE(geom->flags < 2 * MJCL_GEOM_TWO_SIDED, "has unknown flags in %#x", geom->flags);
  GEOM_REQUIRE(!(geom->size[0] < 0 || geom->size[1] < 0 || geom->size[2] < 0),
               "has the size %g %g %g; none may be negative", geom->size[0], geom->size[1],
               geom->size[2]);
  if (geom->shape == MJCL_SHAPE_MESH) {
    GEOM_REQUIRE(geom->mesh < assets->meshes.count &&
                     assets->meshes.items[geom->mesh].slot.capacity_bytes > 0,
                 "uses mesh %u, which has not been set", geom->mesh);
  }

  const mjcl_material* m = &geom->material;
  GEOM_REQUIRE(SANE(m->rgba) && SANE(m->texture_scale) && SANE(m->texture_offset) &&
                   is_sane(m->emission) && is_sane(m->specular) && is_sane(m->shininess) &&
                   is_sane(m->reflectance) && is_sane(m->metallic) && is_sane(m->roughness) &&
                   SANE(geom->cell_m) && SANE(geom->cell_snap_m),
               "holds NaN or infinity in its %s", "material or cells");
  GEOM_REQUIRE(m->mapping < MJCL_MAPPING_COUNT, "has the mapping %u, which is no mjcl_mapping",
               m->mapping);
  const char* fault =
      m->mapping ? texture_fault(assets, m->texture, m->mapping == MJCL_MAPPING_CUBE) : NULL;
  GEOM_REQUIRE(!fault, "uses texture %u, %s", m->texture, fault);
  fault = m->specular_map ? texture_fault(assets, m->specular_map - 1, false) : NULL;
  GEOM_REQUIRE(!fault, "has texture %u as its specular map, %s", m->specular_map - 1, fault);
  fault = m->normal_map ? texture_fault(assets, m->normal_map - 1, false) : NULL;
  GEOM_REQUIRE(!fault, "has texture %u as its normal map, %s", m->normal_map - 1, fault);
#undef GEOM_REQUIRE
  return MJCL_OK;
}

mjcl_status mjcl_check_bodies(const mjcl_body* bodies, uint32_t count, mjcl_error* error) {
  for (uint32_t i = 0; i < count; i++) {
    MJCL_REQUIRE(bodies[i].descendant_count < count - i,
                 "body %u has %u descendants, but only %u bodies follow it", i,
                 bodies[i].descendant_count, count - i - 1);
    MJCL_REQUIRE(isfinite(bodies[i].mass_kg) && SANE(bodies[i].center_of_mass),
                 "body %u holds NaN or infinity", i);
  }
  return MJCL_OK;
}

mjcl_status mjcl_check_geoms(const mjcl_geom* geoms, size_t count, uint32_t body_count,
                             const mjcl_assets* assets, mjcl_error* error) {
  for (size_t i = 0; i < count; i++) {
    MJCL_REQUIRE(mjcl_is_geom_sane(&geoms[i]),
                 "geoms[%zu] (object %d) holds NaN or infinity in its pose or size", i,
                 geoms[i].object_id);
    MJCL_TRY(mjcl_check_geom(&geoms[i], "geoms", i, body_count, assets, error));
  }
  return MJCL_OK;
}

static mjcl_status check_mount(const mjcl_mount* mount, const char* owner, uint32_t index,
                               uint32_t body_count, mjcl_error* error) {
  MJCL_REQUIRE(mount->mode < MJCL_MOUNT_COUNT, "%s %u has the mode %u, which is no mjcl_mount_mode",
               owner, index, mount->mode);
  MJCL_REQUIRE(mount->body < body_count && mount->target_body < body_count,
               "%s %u is on body %u and targets body %u, of %u", owner, index, mount->body,
               mount->target_body, body_count);
  MJCL_REQUIRE(SANE(mount->pos), "%s %u holds NaN or infinity in its position", owner, index);
  return MJCL_OK;
}

mjcl_status mjcl_check_light(const mjcl_light* light, uint32_t index, uint32_t body_count,
                             mjcl_error* error) {
  MJCL_REQUIRE(light->kind < MJCL_LIGHT_COUNT,
               "light %u has the kind %u, which is no mjcl_light_kind", index, light->kind);
  MJCL_REQUIRE(SANE(light->direction) && SANE(light->ambient) && SANE(light->diffuse) &&
                   SANE(light->specular) && SANE(light->attenuation) &&
                   is_sane(light->cutoff_rad) && is_sane(light->exponent) &&
                   is_sane(light->shadow_window) && is_sane(light->shadow_near_m),
               "light %u holds NaN or infinity", index);
  return check_mount(&light->mount, "light", index, body_count, error);
}

mjcl_status mjcl_check_camera(const mjcl_camera* camera, uint32_t index, uint32_t body_count,
                              mjcl_error* error) {
  MJCL_REQUIRE(camera->width_px >= 1 && camera->width_px <= MJCL_MAX_SIDE_PX &&
                   camera->height_px >= 1 && camera->height_px <= MJCL_MAX_SIDE_PX,
               "camera %u has width %u and height %u; each must be from 1 to %d pixels", index,
               camera->width_px, camera->height_px, MJCL_MAX_SIDE_PX);
  MJCL_REQUIRE(camera->projection < MJCL_PROJECTION_COUNT,
               "camera %u has the projection %u, which is no mjcl_projection", index,
               camera->projection);
  MJCL_REQUIRE(SANE(camera->quat) && SANE(camera->focal_px) && SANE(camera->shift_px) &&
                   SANE(camera->distortion) && is_sane(camera->fovy_rad) &&
                   is_sane(camera->near_m) && is_sane(camera->far_m),
               "camera %u holds NaN or infinity", index);
  const bool is_orthographic = camera->projection == MJCL_PROJECTION_ORTHOGRAPHIC;
  if (is_orthographic || camera->focal_px[0] != 0 || camera->focal_px[1] != 0) {
    MJCL_REQUIRE(camera->focal_px[0] > 0 && camera->focal_px[1] > 0,
                 "camera %u has the focal lengths %g and %g px; both must be positive", index,
                 camera->focal_px[0], camera->focal_px[1]);
  } else {
    MJCL_REQUIRE(camera->fovy_rad >= 0 && camera->fovy_rad < MJCL_PI,
                 "camera %u has a fovy of %g degrees; it must be between 0 and 180", index,
                 camera->fovy_rad * 180 / MJCL_PI);
  }
  const int term_count = is_orthographic                                 ? 0
                         : camera->projection == MJCL_PROJECTION_FISHEYE ? 4
                                                                         : 8;
  for (int i = term_count; i < 8; i++) {
    MJCL_REQUIRE(camera->distortion[i] == 0,
                 "camera %u has distortion[%d] = %g; its projection has %d terms", index, i,
                 camera->distortion[i], term_count);
  }
  const float near_m = camera->near_m != 0 ? camera->near_m : MJCL_DEFAULT_NEAR_M;
  const float far_m = camera->far_m != 0 ? camera->far_m : MJCL_DEFAULT_FAR_M;
  MJCL_REQUIRE(near_m > 0 && far_m > near_m,
               "camera %u has near %g m and far %g m; it needs 0 < near < far", index, near_m,
               far_m);
  return check_mount(&camera->mount, "camera", index, body_count, error);
}

static mjcl_status check_look(const mjcl_look* look, const mjcl_assets* assets, mjcl_error* error) {
  MJCL_REQUIRE(look->samples <= 16 && (look->samples & (look->samples - 1)) == 0,
               "samples is %u; it must be 1, 2, 4, 8 or 16", look->samples);
  MJCL_REQUIRE(is_sane(look->ambient) && SANE(look->background) && is_sane(look->sky_range) &&
                   is_sane(look->haze_ratio) && SANE(look->haze_color) &&
                   is_sane(look->fog_start_m) && is_sane(look->fog_end_m) && SANE(look->fog_color),
               "the look holds NaN or infinity");
  MJCL_REQUIRE(!(look->flags & MJCL_LOOK_FOG) || look->fog_end_m > look->fog_start_m,
               "fog starts at %g m and ends at %g m; it must end later", look->fog_start_m,
               look->fog_end_m);
  const char* fault =
      look->flags & MJCL_LOOK_SKY ? texture_fault(assets, look->sky_texture, true) : NULL;
  MJCL_REQUIRE(!fault, "the sky uses texture %u, %s", look->sky_texture, fault);
  return MJCL_OK;
}

static mjcl_status check_count(const char* name, uint32_t count, uint32_t least, uint32_t most,
                               bool has_array, mjcl_error* error) {
  MJCL_REQUIRE(count >= least && count <= most, "%s_count is %u; it must be from %u to %u", name,
               count, least, most);
  MJCL_REQUIRE(has_array || count == 0, "%s_count is %u, but its array is NULL", name, count);
  return MJCL_OK;
}

mjcl_status mjcl_check_env_count(size_t count, mjcl_error* error) {
  MJCL_REQUIRE(count <= MJCL_MAX_ENVS, "there are %zu environments; the limit is %d", count,
               MJCL_MAX_ENVS);
  return MJCL_OK;
}

mjcl_status mjcl_check_scene(const mjcl_scene* scene, const mjcl_assets* assets,
                             mjcl_error* error) {
  MJCL_REQUIRE(scene, "the scene is NULL");
  MJCL_TRY(check_count("body", scene->body_count, 1, MJCL_MAX_BODIES, true, error));
  MJCL_TRY(check_count("geom", scene->geom_count, 0, MJCL_MAX_GEOMS, scene->geoms, error));
  MJCL_TRY(check_count("light", scene->light_count, 0, MJCL_MAX_LIGHTS, scene->lights, error));
  MJCL_TRY(check_count("camera", scene->camera_count, 1, MJCL_MAX_CAMERAS, scene->cameras, error));
  MJCL_TRY(scene->bodies ? mjcl_check_bodies(scene->bodies, scene->body_count, error) : MJCL_OK);
  MJCL_TRY(mjcl_check_geoms(scene->geoms, scene->geom_count, scene->body_count, assets, error));
  for (uint32_t i = 0; i < scene->light_count; i++) {
    MJCL_TRY(mjcl_check_light(&scene->lights[i], i, scene->body_count, error));
  }
  uint64_t pixel_count = 0;
  for (uint32_t i = 0; i < scene->camera_count; i++) {
    MJCL_TRY(mjcl_check_camera(&scene->cameras[i], i, scene->body_count, error));
    pixel_count += (uint64_t)scene->cameras[i].width_px * scene->cameras[i].height_px;
  }
  MJCL_REQUIRE(pixel_count <= INT32_MAX, "the cameras have %llu pixels together; the limit is %d",
               (unsigned long long)pixel_count, INT32_MAX);
  return check_look(&scene->look, assets, error);
}
