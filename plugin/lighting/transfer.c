// Which geoms have a bake, and what can be done with one.
#include "lighting/transfer.h"

#include <stdlib.h>
#include <string.h>

#include "lighting/product.h"
#include "scene/check.h"
#include "status.h"

// Kernels read whole vectors of 8, past the last coefficient.
enum { SPARE_FLOATS = 8 };

mjcl_bake_layout mjcl_bake_layout_of(const mjcl_bake_facts* facts) {
  const size_t terms = (size_t)facts->bands * facts->bands, side = facts->grid_side;
  const size_t vectors = terms * facts->color_count * facts->vertex_count;
  // Each part starts on a unit of the pool.
  mjcl_bake_layout layout = {terms, side * side * side, (vectors + 3) / 4 * 4, 0, 0};
  layout.grid_at = layout.matrices_at + (facts->is_glossy ? (vectors * terms + 3) / 4 * 4 : 0);
  layout.end = layout.grid_at + terms * terms * facts->color_count * layout.node_count;
  return layout;
}

int64_t mjcl_find_object(const mjcl_renderer* renderer, mjcl_object object) {
  for (size_t index = 0; index < renderer->geoms.count; index++) {
    const mjcl_geom* geom = &renderer->geoms.items[index];
    if (geom->object_id == object.id && geom->object_type == object.type &&
        geom->shape != MJCL_SHAPE_NONE) {
      return (int64_t)index;
    }
  }
  return -1;
}

mjcl_status mjcl_bakeable_geom(const mjcl_renderer* renderer, mjcl_object object,
                               uint32_t* index_out, mjcl_error* error) {
  const int64_t index = mjcl_find_object(renderer, object);
  MJCL_REQUIRE(index >= 0, "the scene shows no geom %d (of object type %d)", object.id,
               object.type);
  const mjcl_geom* geom = &renderer->geoms.items[index];
  MJCL_REQUIRE(geom->shape != MJCL_SHAPE_PLANE,
               "geom %d is a plane; to shade it, bake the neighbourhood of what stands on it",
               object.id);
  MJCL_REQUIRE(geom->shape != MJCL_SHAPE_MESH ||
                   renderer->assets.meshes.items[geom->mesh].skinned_bytes == 0,
               "geom %d deforms; only rigid shapes can be baked", object.id);
  MJCL_REQUIRE(geom->shape == MJCL_SHAPE_MESH || geom->size[0] > 0,
               "geom %d has no size, and so nothing to bake", object.id);
  *index_out = (uint32_t)index;
  return MJCL_OK;
}

bool mjcl_has_proportions(const mjcl_geom* geom, const float size[3]) {
  float own[3];
  mjcl_instance_size(geom, own);
  return mjcl_distance(mjcl_unit(mjcl_load(own)), mjcl_unit(mjcl_load(size))) < 1e-3;
}

mjcl_status mjcl_check_glossy_bake(const mjcl_lighting* lighting, const mjcl_geom* geom,
                                   mjcl_error* error) {
  const mjcl_held_finish* held = mjcl_finish_of(lighting, geom->material.id);
  MJCL_REQUIRE(!held || !(held->finish.blend_map.columns || held->finish.brush_map.columns),
               "geom %d has glossy transfer, which is lit by vertex, and a BRDF that varies by a "
               "map; bake it as diffuse, or give it a plain BRDF",
               geom->object_id);
  return MJCL_OK;
}

// Also one that has been removed, whose slots are kept for the next.
static mjcl_bake* find_bake(const mjcl_lighting* lighting, mjcl_object object) {
  for (size_t i = 0; lighting->transfers && i < lighting->transfers->bakes.count; i++) {
    mjcl_bake* bake = &lighting->transfers->bakes.items[i];
    if (bake->object.id == object.id && bake->object.type == object.type) {
      return bake;
    }
  }
  return NULL;
}

mjcl_status mjcl_bake_of(mjcl_renderer* renderer, mjcl_object object, mjcl_bake** bake_out,
                         mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  *bake_out = find_bake(lighting, object);
  MJCL_REQUIRE(*bake_out && (*bake_out)->is_set, "geom %d has no transfer; bake or load one first",
               object.id);
  return MJCL_OK;
}

static mjcl_status send_bake(mjcl_bake* bake, mjcl_renderer* renderer, const mjcl_sites* sites,
                             const float* coefficients, mjcl_error* error) {
  static const float zeros[SPARE_FLOATS];
  const void* parts[] = {sites->all.items, sites->corners.items, coefficients, zeros};
  const size_t bytes[] = {bake->facts.vertex_count * sizeof(mjcl_site),
                          sites->corners.count * sizeof(uint32_t),
                          mjcl_bake_layout_of(&bake->facts).end * sizeof(float), sizeof zeros};
  mjcl_pool* pool = &renderer->assets.mesh_pool;
  MJCL_TRY(mjcl_pool_reserve(pool, &renderer->device, &bake->slot,
                             bytes[0] + bytes[1] + bytes[2] + bytes[3], error));
  bake->corners_at = (uint32_t)(bytes[0] / MJCL_UNIT_BYTES);
  bake->coefficients_at = (uint32_t)((bytes[0] + bytes[1]) / MJCL_UNIT_BYTES);
  for (size_t i = 0, at = bake->slot.at_bytes; i < 4; at += bytes[i++]) {
    MJCL_TRY(bytes[i] ? mjcl_pool_write(pool, &renderer->device, at, parts[i], bytes[i], error)
                      : MJCL_OK);
  }
  return MJCL_OK;
}

mjcl_status mjcl_bake_install(mjcl_lighting* lighting, mjcl_renderer* renderer, uint32_t index,
                              const mjcl_bake_facts* facts, const mjcl_sites* sites,
                              const float* coefficients, mjcl_error* error) {
  const mjcl_geom* geom = &renderer->geoms.items[index];
  const mjcl_object object = {geom->object_id, geom->object_type};
  if (!lighting->transfers) {
    lighting->transfers = calloc(1, sizeof *lighting->transfers);
  }
  mjcl_bake* bake = find_bake(lighting, object);
  bake = bake || !lighting->transfers ? bake : MJCL_LIST_ADD(&lighting->transfers->bakes);
  if (!bake || !MJCL_LIST_RESIZE(&bake->positions, 3 * (size_t)facts->vertex_count)) {
    return MJCL_NO_MEMORY("a bake");
  }
  for (size_t i = 0; i < facts->vertex_count; i++) {
    memcpy(bake->positions.items + 3 * i, sites->all.items[i].pos, sizeof(float[3]));
  }
  bake->object = object;
  bake->key = mjcl_key_of(geom, &renderer->assets);
  bake->facts = *facts;
  bake->is_cache_ready = false;
  const mjcl_status status = mjcl_pool_finish(
      &renderer->device, send_bake(bake, renderer, sites, coefficients, error), error);
  bake->is_set = status == MJCL_OK;
  mjcl_lighting_changed(renderer);
  return status;
}

mjcl_status mjcl_transfer_remove(mjcl_renderer* renderer, mjcl_object geom, mjcl_error* error) {
  mjcl_bake* bake;
  MJCL_TRY(mjcl_bake_of(renderer, geom, &bake, error));
  bake->is_set = false;
  mjcl_lighting_changed(renderer);
  bake->mode = MJCL_TRANSFER_FREE;
  return MJCL_OK;
}

mjcl_status mjcl_transfer_set_mode(mjcl_renderer* renderer, mjcl_object geom,
                                   mjcl_transfer_mode mode, mjcl_error* error) {
  mjcl_bake* bake;
  MJCL_TRY(mjcl_bake_of(renderer, geom, &bake, error));
  MJCL_REQUIRE((unsigned)mode < MJCL_TRANSFER_MODE_COUNT,
               "mode is %d; it must be an mjcl_transfer_mode", mode);
  bake->is_cache_ready &= mode == bake->mode;
  bake->mode = mode;
  return MJCL_OK;
}

mjcl_status mjcl_transfer_describe(mjcl_renderer* renderer, mjcl_object geom,
                                   mjcl_transfer_info* info_out, mjcl_error* error) {
  mjcl_bake* bake;
  MJCL_TRY(mjcl_bake_of(renderer, geom, &bake, error));
  MJCL_REQUIRE(info_out, "info_out is NULL");
  *info_out = (mjcl_transfer_info){bake->facts.bands, bake->facts.is_glossy,
                                   bake->facts.vertex_count, bake->positions.items};
  return MJCL_OK;
}

// `columns` has room for a (terms x 3 count) matrix for each colour of the bake. With three, each
// has zeros for the other two, so that the products add up.
static mjcl_status enqueue_products(const mjcl_bake* bake, mjcl_renderer* renderer,
                                    const float* lights, size_t count, float* columns,
                                    mjcl_buffer buffers[2], float* out, mjcl_error* error) {
  const mjcl_bake_facts* facts = &bake->facts;
  const mjcl_bake_layout layout = mjcl_bake_layout_of(facts);
  const size_t terms = layout.terms, floats = terms * 3 * count;
  const size_t rows = facts->vertex_count * (facts->is_glossy ? terms : 1);
  for (size_t i = 0; i < floats; i++) {
    const size_t color = i % 3, term = i / 3 % terms, light = i / 3 / terms;
    columns[color % facts->color_count * floats + (term * count + light) * 3 + color] = lights[i];
  }
  mjcl_device* device = &renderer->device;
  MJCL_TRY(mjcl_buffer_fill(device, buffers, columns, facts->color_count * floats * sizeof *columns,
                            error));
  const size_t out_bytes = rows * 3 * count * sizeof *out;
  MJCL_TRY(mjcl_buffer_for_output(device, buffers + 1, out, out_bytes, error));
  const size_t first = 4 * ((size_t)mjcl_slot_units(bake->slot) + bake->coefficients_at) +
                       (facts->is_glossy ? layout.matrices_at : 0);
  for (size_t color = 0; color < facts->color_count; color++) {
    const mjcl_product product = {
        rows,
        3 * count,
        terms,
        {.memory = renderer->assets.mesh_pool.buffer.memory, .first = first + color * rows * terms},
        {.memory = buffers[0].memory, .first = color * floats},
        {.memory = buffers[1].memory},
        color > 0};
    MJCL_TRY(mjcl_multiply(device, &product, error));
  }
  MJCL_TRY(mjcl_device_finish(device, mjcl_buffer_read(device, buffers + 1, out, out_bytes, error),
                              error));
  // The matrices are kept without their identity.
  for (size_t vertex = 0; facts->is_glossy && vertex < facts->vertex_count; vertex++) {
    for (const float* column = columns; column < columns + facts->color_count * floats;
         column += floats) {
      for (size_t i = 0; i < floats; i++) {
        out[vertex * floats + i] += column[i];
      }
    }
  }
  return MJCL_OK;
}

mjcl_status mjcl_transfer_apply(mjcl_renderer* renderer, mjcl_object geom, const float* lights,
                                size_t count, float* out, mjcl_error* error) {
  mjcl_bake* bake;
  MJCL_TRY(mjcl_bake_of(renderer, geom, &bake, error));
  MJCL_REQUIRE(bake->facts.vertex_count > 0, "geom %d is no mesh, so its bake has no vertices",
               geom.id);
  MJCL_REQUIRE(lights && out && count > 0 && count <= UINT32_MAX,
               "count is %zu; it must be from 1 to %u, and lights and out must be given", count,
               UINT32_MAX);
  const size_t floats = mjcl_bake_layout_of(&bake->facts).terms * 3 * count;
  MJCL_REQUIRE(mjcl_are_sane(lights, floats), "the lights must be finite and within 1e10");
  float* columns = calloc(bake->facts.color_count, floats * sizeof *columns);
  if (!columns) {
    return MJCL_NO_MEMORY("the lights");
  }
  mjcl_buffer buffers[2] = {0};
  const mjcl_status status = mjcl_device_finish(
      &renderer->device,
      enqueue_products(bake, renderer, lights, count, columns, buffers, out, error), error);
  mjcl_buffer_release(buffers);
  mjcl_buffer_release(buffers + 1);
  free(columns);
  return status;
}
