// Sets a model's meshes, height fields and textures on the core.
#include <stdlib.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

enum { MJ_COLORSPACE_SRGB = 2 };

// Without texture coordinates, MuJoCo shades a corner flat if its normal leans further than this.
#define CREASE_COSINE 0.8f

static mjcl_status set_model_mesh(mjcl_mujoco* adapter, int64_t id, bool is_hull, uint32_t core_id,
                                  mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const int64_t first_face = mjcl_int(&m->mesh_faceadr, id),
                face_count = mjcl_int(&m->mesh_facenum, id);
  mjcl_mesh mesh = {.vertex_count = (uint32_t)mjcl_int(&m->mesh_vertnum, id),
                    .normal_count = (uint32_t)mjcl_int(&m->mesh_normalnum, id),
                    .texcoord_count = (uint32_t)mjcl_int(&m->mesh_texcoordnum, id)};
  mesh.vertices = mjcl_rows(&m->mesh_vert, mjcl_int(&m->mesh_vertadr, id), mesh.vertex_count, 3);
  mesh.texcoords =
      mjcl_rows(&m->mesh_texcoord, mjcl_int(&m->mesh_texcoordadr, id), mesh.texcoord_count, 2);
  if (is_hull) {
    // The graph holds two counts, three numbers for each vertex and each face, and then the faces.
    const int64_t graph = mjcl_int(&m->mesh_graphadr, id);
    const int64_t vertices = mjcl_int(&m->mesh_graph, graph),
                  faces = mjcl_int(&m->mesh_graph, graph + 1);
    mesh.faces = mjcl_rows(&m->mesh_graph, graph + 2 + 3 * (vertices + faces), 3 * faces, 1);
    mesh.face_count = (uint32_t)faces;
    mesh.texcoords = mesh.texcoord_count >= mesh.vertex_count ? mesh.texcoords : NULL;
  } else {
    mesh.faces = mjcl_rows(&m->mesh_face, first_face, face_count, 3);
    mesh.face_count = (uint32_t)face_count;
    mesh.normals =
        mjcl_rows(&m->mesh_normal, mjcl_int(&m->mesh_normaladr, id), mesh.normal_count, 3);
    mesh.face_normals = mjcl_rows(&m->mesh_facenormal, first_face, face_count, 3);
    mesh.face_texcoords = mjcl_rows(&m->mesh_facetexcoord, first_face, face_count, 3);
    mesh.crease_cosine = mesh.texcoords ? 0 : CREASE_COSINE;
  }
  return mjcl_renderer_set_mesh(adapter->core, core_id, &mesh, error);
}

// Counter-clockwise.
static uint32_t* add_quad(uint32_t* faces, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t corners[6] = {a, b, c, a, c, d};
  for (int i = 0; i < 6; i++) {
    *faces++ = corners[i];
  }
  return faces;
}

// The vertices are the grid's, and then the same again at the bottom. Returns the faces' end.
static uint32_t* add_hfield_faces(uint32_t* faces, uint32_t rows, uint32_t columns) {
  const uint32_t below = rows * columns, last_row = below - columns;
  for (uint32_t row = 0; row < last_row; row += columns) {
    for (uint32_t at = row; at < row + columns - 1; at++) {
      faces = add_quad(faces, at, at + 1, at + columns + 1, at + columns);
    }
    const uint32_t right = row + columns - 1;
    faces = add_quad(faces, row, row + columns, below + row + columns, below + row);
    faces = add_quad(faces, right + columns, right, below + right, below + right + columns);
  }
  for (uint32_t at = 0; at < columns - 1; at++) {
    const uint32_t back = last_row + at;
    faces = add_quad(faces, at + 1, at, below + at, below + at + 1);
    faces = add_quad(faces, back, back + 1, below + back + 1, below + back);
  }
  return add_quad(faces, below, below + last_row, 2 * below - 1, below + columns - 1);
}

mjcl_status mjcl_set_hfield(mjcl_mujoco* adapter, int64_t id, uint32_t core_id, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  const int64_t rows = mjcl_int(&m->hfield_nrow, id), columns = mjcl_int(&m->hfield_ncol, id);
  const size_t count = (size_t)(rows * columns),
               most_faces = 2 * count + 4 * (size_t)(rows + columns);
  MJCL_REQUIRE(
      rows >= 2 && columns >= 2 && most_faces <= MJCL_MAX_TRIANGLES,
      "height field %d has %d x %d points; it needs at least 2 x 2, and at most %d triangles",
      (int)id, (int)rows, (int)columns, MJCL_MAX_TRIANGLES);
  float(*vertices)[3] = calloc(2 * count, sizeof *vertices);
  uint32_t* faces = calloc(most_faces, 3 * sizeof *faces);
  mjcl_status status = vertices && faces ? MJCL_OK : MJCL_NO_MEMORY("a height field");
  if (status == MJCL_OK) {
    double size[4];
    mjcl_reals(&m->hfield_size, id, 4, size);
    for (int64_t i = 0; i < rows * columns; i++) {
      const int64_t row = i / columns, column = i % columns;
      float* top = vertices[i];
      float* bottom = vertices[count + (size_t)i];
      top[0] = bottom[0] = (float)(size[0] * (2.0 * (double)column / (double)(columns - 1) - 1));
      top[1] = bottom[1] = (float)(size[1] * (2.0 * (double)row / (double)(rows - 1) - 1));
      top[2] = (float)(size[2] * mjcl_real(&m->hfield_data, mjcl_int(&m->hfield_adr, id) + i));
      bottom[2] = (float)-size[3];
    }
    const uint32_t* end = add_hfield_faces(faces, (uint32_t)rows, (uint32_t)columns);
    const mjcl_mesh mesh = {.vertices = vertices[0],
                            .vertex_count = (uint32_t)(2 * count),
                            .faces = faces,
                            .face_count = (uint32_t)((end - faces) / 3)};
    status = mjcl_renderer_set_mesh(adapter->core, core_id, &mesh, error);
  }
  free(vertices);
  free(faces);
  return status;
}

mjcl_status mjcl_import_mesh(mjcl_mujoco* adapter, mjcl_mesh_kind kind, int64_t id, bool again,
                             uint32_t* core_id_out, mjcl_error* error) {
  const bool is_hfield = kind == MJCL_MESH_HFIELD;
  const size_t count =
      is_hfield ? adapter->model.hfield_nrow.count : adapter->model.mesh_vertnum.count;
  MJCL_REQUIRE((uint64_t)id < count, "the model has no %s with the id %d; it has %zu",
               is_hfield ? "height field" : "mesh", (int)id, count);
  if (!MJCL_LIST_RESIZE(&adapter->mesh_ids[kind], count)) {
    return MJCL_NO_MEMORY("the meshes");
  }
  uint32_t* known = &adapter->mesh_ids[kind].items[id];
  *core_id_out = *known ? *known - 1 : adapter->mesh_count;
  if (again || !*known) {
    MJCL_TRY(is_hfield ? mjcl_set_hfield(adapter, id, *core_id_out, error)
                       : set_model_mesh(adapter, id, kind == MJCL_MESH_HULL, *core_id_out, error));
    *known = *known ? *known : ++adapter->mesh_count;
  }
  return MJCL_OK;
}

static mjcl_status set_texture(mjcl_mujoco* adapter, int64_t id, bool is_cube, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  int width = (int)mjcl_int(&m->tex_width, id), height = (int)mjcl_int(&m->tex_height, id);
  int colorspace = (int)mjcl_int(&m->tex_colorspace, id);
  const int64_t channels = mjcl_int(&m->tex_nchannel, id), address = mjcl_int(&m->tex_adr, id);
  uint8_t* loaded = NULL;
  if (address < 0 && m->engine.mj_loadTexture) {
    char reason[512] = "";
    MJCL_REQUIRE(m->engine.mj_loadTexture(m->engine.model, (int)id, &loaded, &width, &height,
                                          &colorspace, reason, sizeof reason) == 0,
                 "texture %d was left on disk, and cannot be loaded: %s", (int)id, reason);
  }
  const mjcl_texture texture = {
      .texels = loaded ? loaded : mjcl_rows(&m->tex_data, address, channels * width * height, 1),
      .width = (uint32_t)width,
      .height = (uint32_t)height,
      .channels = (uint32_t)channels,
      .is_cube = is_cube,
      .is_srgb = !is_cube && colorspace == MJ_COLORSPACE_SRGB};  // MuJoCo never decodes a cube
  const mjcl_status status =
      mjcl_renderer_set_texture(adapter->core, (uint32_t)id, &texture, error);
  m->engine.mju_free(loaded);
  return status;
}

mjcl_status mjcl_import_texture(mjcl_mujoco* adapter, int64_t id, bool again, bool* is_cube_out,
                                mjcl_error* error) {
  const size_t count = adapter->model.tex_type.count;
  MJCL_REQUIRE((uint64_t)id < count, "the model has no texture with the id %d; it has %zu", (int)id,
               count);
  if (!MJCL_LIST_RESIZE(&adapter->has_texture, count)) {
    return MJCL_NO_MEMORY("the textures");
  }
  *is_cube_out = mjcl_int(&adapter->model.tex_type, id) != MJ_TEXTURE_2D;
  if (again || !adapter->has_texture.items[id]) {
    MJCL_TRY(set_texture(adapter, id, *is_cube_out, error));
    adapter->has_texture.items[id] = true;
  }
  return MJCL_OK;
}

mjcl_status mjcl_mujoco_upload(mjcl_mujoco* renderer, mjcl_asset asset, int32_t id,
                               mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  if (asset != MJCL_ASSET_TEXTURE) {
    mjcl_forget_tables(&renderer->fields);
    renderer->fields.mesh_sizes.count = 0;
  }
  uint32_t core_id;
  bool is_cube;
  switch (asset) {
    case MJCL_ASSET_TEXTURE:
      return mjcl_import_texture(renderer, id, true, &is_cube, error);
    case MJCL_ASSET_HFIELD:
      return mjcl_import_mesh(renderer, MJCL_MESH_HFIELD, id, true, &core_id, error);
    case MJCL_ASSET_MESH:
      MJCL_TRY(mjcl_import_mesh(renderer, MJCL_MESH_PLAIN, id, true, &core_id, error));
      const bool has_hull = renderer->mesh_ids[MJCL_MESH_HULL].count > 0 &&
                            renderer->mesh_ids[MJCL_MESH_HULL].items[id];
      return has_hull ? mjcl_import_mesh(renderer, MJCL_MESH_HULL, id, true, &core_id, error)
                      : MJCL_OK;
  }
  return MJCL_REFUSE("the asset is %d, which is no mjcl_asset", (int)asset);
}
