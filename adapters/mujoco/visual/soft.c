// Skins and flexes, whose vertices an mjvScene holds in world space.
#include <string.h>

#include "adapters/mujoco/visual/visual.h"
#include "status.h"

static mjcl_status add_surface(mjcl_visual* visual, const mjcl_mjv_geom* source,
                               const mjcl_geom* base, const mjcl_mesh* mesh, mjcl_error* error) {
  mjcl_texture_use use = mjcl_visual_texture(visual, source);
  if (use.is_uniform) {
    use.repeat[0] *= source->size[0] > 0 ? source->size[0] : 1;
    use.repeat[1] *= MJ_UNSET_SIZE;
  }
  mjcl_geom surface = *base;
  surface.shape = MJCL_SHAPE_MESH;
  MJCL_TRY(mjcl_import_mapping(visual->adapter, use, (const float[3]){1, 1, 1}, mesh->texcoords,
                               &surface, error));
  return mjcl_visual_add_mesh(visual, &surface, *mesh, error);
}

mjcl_status mjcl_visual_add_skin(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                 const mjcl_geom* base, mjcl_error* error) {
  const mjcl_mjv_scene* scene = &visual->scene;
  const mjcl_model* m = &visual->adapter->model;
  const int32_t id = source->objid;
  MJCL_REQUIRE(id >= 0 && id < scene->nskin && (size_t)id < m->skin_faceadr.count,
               "a skin has the objid %d; the scene has %d skins, and the model %zu", id,
               scene->nskin, m->skin_faceadr.count);
  const uint32_t count = (uint32_t)scene->skinvertnum[id];
  const size_t first = (size_t)scene->skinvertadr[id];
  const mjcl_mesh mesh = {
      .vertices = scene->skinvert + 3 * first,
      .vertex_count = count,
      .normals = scene->skinnormal + 3 * first,
      .normal_count = count,
      .texcoords = mjcl_rows(&m->skin_texcoord, mjcl_int(&m->skin_texcoordadr, id), count, 2),
      .texcoord_count = count,
      .faces = mjcl_rows(&m->skin_face, mjcl_int(&m->skin_faceadr, id), scene->skinfacenum[id], 3),
      .face_count = (uint32_t)scene->skinfacenum[id]};
  MJCL_REQUIRE(mesh.faces, "skin %d has %u faces in the scene, which the model does not have", id,
               mesh.face_count);
  return add_surface(visual, source, base, &mesh, error);
}

static const float* flex_vertex(const mjcl_mjv_scene* scene, int32_t flex, int32_t vertex) {
  return scene->flexvert + 3 * ((size_t)scene->flexvertadr[flex] + (size_t)vertex);
}

static mjcl_status add_flex_vertices(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                     const mjcl_geom* base, mjcl_error* error) {
  mjcl_geom ball = *base;
  ball.shape = MJCL_SHAPE_SPHERE;
  ball.size[0] = source->size[0];
  for (int32_t i = 0; i < visual->scene.flexvertnum[source->objid]; i++) {
    memcpy(ball.pos, flex_vertex(&visual->scene, source->objid, i), sizeof ball.pos);
    MJCL_TRY(mjcl_visual_add(visual, &ball, error));
  }
  return MJCL_OK;
}

static mjcl_status add_flex_edges(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                  const mjcl_geom* base, mjcl_error* error) {
  const mjcl_mjv_scene* scene = &visual->scene;
  const int32_t id = source->objid;
  for (int32_t i = 0; i < scene->flexedgenum[id]; i++) {
    const int32_t* ends = scene->flexedge + 2 * ((size_t)scene->flexedgeadr[id] + (size_t)i);
    MJCL_TRY(mjcl_visual_add_rod(visual, base, mjcl_load(flex_vertex(scene, id, ends[0])),
                                 mjcl_load(flex_vertex(scene, id, ends[1])), source->size[0],
                                 error));
  }
  return MJCL_OK;
}

// A flex of several materials has a geom for each, whose size tells which faces are its own.
static mjcl_status add_flex_faces(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                  const mjcl_geom* base, mjcl_error* error) {
  const mjcl_mjv_scene* scene = &visual->scene;
  const int64_t used = scene->flexfaceused[source->objid];
  const bool is_slice = source->dataid >= 0;
  const int64_t skipped = is_slice ? (int64_t)source->size[1] : 0;
  const int64_t count = is_slice ? (int64_t)source->size[2] : used;
  MJCL_REQUIRE(skipped >= 0 && count >= 0 && skipped + count <= used,
               "a slice of flex %d has %lld faces from number %lld on; the flex has %lld",
               source->objid, (long long)count, (long long)skipped, (long long)used);
  if (count == 0) {
    return MJCL_OK;
  }
  const size_t first_corner = 3 * (size_t)(scene->flexfaceadr[source->objid] + skipped);
  const uint32_t corner_count = (uint32_t)(3 * count);
  const mjcl_mesh mesh = {
      .vertices = scene->flexface + 3 * first_corner,
      .vertex_count = corner_count,
      .normals = scene->flexnormal + 3 * first_corner,
      .normal_count = corner_count,
      .texcoords = source->texcoord ? scene->flextexcoord + 2 * first_corner : NULL,
      .texcoord_count = corner_count};
  return add_surface(visual, source, base, &mesh, error);
}

mjcl_status mjcl_visual_add_flex(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                 const mjcl_geom* base, mjcl_error* error) {
  const mjcl_mjv_scene* scene = &visual->scene;
  MJCL_REQUIRE(source->objid >= 0 && source->objid < scene->nflex,
               "a flex has the objid %d; the scene has %d flexes", source->objid, scene->nflex);
  const bool has_skin = scene->flexskinopt && scene->flexfaceused[source->objid] > 0;
  const bool shows_frame = source->size[0] > 0 && source->dataid <= 0 && !has_skin;
  if (shows_frame && scene->flexvertopt) {
    MJCL_TRY(add_flex_vertices(visual, source, base, error));
  }
  if (shows_frame && scene->flexedgeopt) {
    MJCL_TRY(add_flex_edges(visual, source, base, error));
  }
  return add_flex_faces(visual, source, base, error);
}
