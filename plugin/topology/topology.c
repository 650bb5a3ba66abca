#include "topology/topology.h"

#include <stdlib.h>

#include "status.h"
#include "topology/surface.h"

mjcl_geom_key mjcl_key_of(const mjcl_geom* geom, const mjcl_assets* assets) {
  const bool is_mesh = geom->shape == MJCL_SHAPE_MESH;
  return (mjcl_geom_key){.shape = geom->shape,
                         .mesh = is_mesh ? geom->mesh : 0,
                         .mesh_revision = is_mesh ? assets->meshes.items[geom->mesh].revision : 0,
                         .object_id = geom->object_id,
                         .object_type = geom->object_type};
}

bool mjcl_keys_match(mjcl_geom_key a, mjcl_geom_key b) {
  return a.shape == b.shape && a.mesh == b.mesh && a.mesh_revision == b.mesh_revision &&
         a.object_id == b.object_id && a.object_type == b.object_type;
}

typedef struct {
  mjcl_tessellation* result;
  const mjcl_assets* assets;
  mjcl_device* device;
  MJCL_LIST(mjcl_surface) surfaces;  // of each primitive, then of each mesh; made on first use
  MJCL_LIST(mjcl_anchor) anchors;
} builder;

static mjcl_surface* surface_of(const builder* b, mjcl_geom_key key) {
  return &b->surfaces.items[key.shape == MJCL_SHAPE_MESH ? MJCL_SHAPE_COUNT + key.mesh : key.shape];
}

static mjcl_status make_surface(const builder* b, mjcl_geom_key key, mjcl_error* error) {
  mjcl_surface* surface = surface_of(b, key);
  bool is_made = surface->corners.count > 0;
  if (!is_made && key.shape == MJCL_SHAPE_MESH) {
    mjcl_mesh_header* mesh;
    MJCL_TRY(mjcl_assets_read_mesh(b->assets, b->device, key.mesh, &mesh, error));
    is_made = mjcl_surface_of_mesh(surface, mesh);
    free(mesh);
  } else if (!is_made) {
    is_made = mjcl_surface_of_primitive(surface, key.shape, &b->result->desc);
  }
  return is_made ? MJCL_OK : MJCL_NO_MEMORY("the triangles of a geom");
}

// Gives each geom its span, and sets the topology's counts.
static mjcl_status lay_out(const builder* b, mjcl_error* error) {
  mjcl_tessellation* t = b->result;
  size_t vertex_count = 0, face_count = 0;
  for (size_t i = 0; i < t->keys.count; i++) {
    const mjcl_geom_key key = t->keys.items[i];
    MJCL_TRY(make_surface(b, key, error));
    const mjcl_surface* surface = surface_of(b, key);
    t->spans.items[i] = (mjcl_geom_span){.first_vertex = (uint32_t)vertex_count,
                                         .vertex_count = (uint32_t)surface->anchors.count,
                                         .first_face = (uint32_t)face_count,
                                         .face_count = (uint32_t)(surface->corners.count / 3)};
    vertex_count += surface->anchors.count;
    face_count += surface->corners.count / 3;
    MJCL_REQUIRE(vertex_count <= MJCL_MAX_WORLD_FACES && face_count <= MJCL_MAX_WORLD_FACES,
                 "with %u slices and %u stacks, an environment has more than %d faces or vertices",
                 t->desc.slices, t->desc.stacks, MJCL_MAX_WORLD_FACES);
  }
  t->topology = (mjcl_topology){.vertex_count = (uint32_t)vertex_count,
                                .face_count = (uint32_t)face_count,
                                .geom_count = (uint32_t)t->keys.count};
  return MJCL_OK;
}

static void fill_span(const builder* b, uint32_t geom) {
  const mjcl_tessellation* t = b->result;
  const mjcl_geom_key key = t->keys.items[geom];
  const mjcl_geom_span span = t->spans.items[geom];
  const mjcl_surface* surface = surface_of(b, key);
  for (size_t i = 0; i < span.vertex_count; i++) {
    b->anchors.items[span.first_vertex + i] = surface->anchors.items[i];
    b->anchors.items[span.first_vertex + i].instance = geom;
  }
  for (size_t i = 0; i < surface->corners.count; i++) {
    t->faces.items[3 * (size_t)span.first_face + i] = span.first_vertex + surface->corners.items[i];
  }
  for (size_t face = span.first_face; face < span.first_face + span.face_count; face++) {
    t->ids.items[2 * face] = key.object_id;
    t->ids.items[2 * face + 1] = key.object_type;
  }
}

static mjcl_status upload(mjcl_device* device, mjcl_buffer* buffer, const void* host,
                          size_t size_bytes, mjcl_error* error) {
  if (size_bytes == 0) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_buffer_reserve(device, buffer, size_bytes, error));
  return mjcl_device_finish(device, mjcl_buffer_write(device, buffer, 0, host, size_bytes, error),
                            error);
}

static mjcl_status build(builder* b, mjcl_error* error) {
  mjcl_tessellation* t = b->result;
  mjcl_topology* topology = &t->topology;
  if (!MJCL_LIST_RESIZE(&b->surfaces, MJCL_SHAPE_COUNT + b->assets->meshes.count) ||
      !MJCL_LIST_RESIZE(&t->spans, t->keys.count)) {
    return MJCL_NO_MEMORY("the world meshes");
  }
  MJCL_TRY(lay_out(b, error));
  if (!MJCL_LIST_RESIZE(&b->anchors, topology->vertex_count) ||
      !MJCL_LIST_RESIZE(&t->faces, 3 * (size_t)topology->face_count) ||
      !MJCL_LIST_RESIZE(&t->ids, 2 * (size_t)topology->face_count)) {
    return MJCL_NO_MEMORY("the world meshes");
  }
  for (uint32_t geom = 0; geom < topology->geom_count; geom++) {
    fill_span(b, geom);
  }
  topology->spans = t->spans.items;
  topology->faces = t->faces.items;
  topology->ids = t->ids.items;
  MJCL_TRY(upload(b->device, &t->vertex_count, &topology->vertex_count, sizeof(uint32_t), error));
  return upload(b->device, &t->anchors, b->anchors.items, b->anchors.count * sizeof(mjcl_anchor),
                error);
}

mjcl_status mjcl_tessellation_build(mjcl_tessellation* tessellation, const mjcl_assets* assets,
                                    mjcl_device* device, mjcl_error* error) {
  builder b = {.result = tessellation, .assets = assets, .device = device};
  const mjcl_status status = build(&b, error);
  tessellation->is_built = status == MJCL_OK;
  for (size_t i = 0; i < b.surfaces.count; i++) {
    free(b.surfaces.items[i].anchors.items);
    free(b.surfaces.items[i].corners.items);
  }
  free(b.surfaces.items);
  free(b.anchors.items);
  return status;
}

void mjcl_tessellation_free(mjcl_tessellation* tessellation) {
  free(tessellation->keys.items);
  free(tessellation->spans.items);
  free(tessellation->faces.items);
  free(tessellation->ids.items);
}
