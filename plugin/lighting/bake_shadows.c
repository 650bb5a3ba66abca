// The direct part of a bake: rays find what is blocked, and matrix products project that.
//
// A matrix is the integral of what is blocked times two harmonics. Their product has twice their
// bands, so what is blocked is projected onto that many, and the integrals of all triples of
// harmonics make the matrix from those. That takes a fifth of the work of going there at once.
#include <stdlib.h>

#include "lighting/bake.h"
#include "lighting/product.h"
#include "status.h"

enum { MAX_WIDE_TERMS = MJCL_MAX_BASIS_BANDS * MJCL_MAX_BASIS_BANDS };

static uint32_t wide_bands(const mjcl_baker* baker) { return 2 * baker->facts.bands - 1; }
static size_t wide_terms(const mjcl_baker* baker) {
  return (size_t)wide_bands(baker) * wide_bands(baker);
}

static mjcl_status send(mjcl_device* device, mjcl_buffer* buffer, const float* values, size_t count,
                        mjcl_error* error) {
  return mjcl_device_finish(
      device, mjcl_buffer_fill(device, buffer, values, count * sizeof *values, error), error);
}

// (directions x bands^2)
static mjcl_status send_basis(const mjcl_baker* baker, uint32_t bands, mjcl_device* device,
                              mjcl_buffer* buffer, mjcl_error* error) {
  const mjcl_basis basis = mjcl_basis_of(bands);
  const size_t terms = (size_t)bands * bands, count = baker->desc.directions;
  float* values = calloc(count, terms * sizeof *values);
  if (!values) {
    return MJCL_NO_MEMORY("a bake's directions");
  }
  for (uint32_t i = 0; i < count; i++) {
    mjcl_basis_at(&basis, mjcl_bake_direction(baker->desc.directions, i), values + i * terms);
  }
  const mjcl_status status = send(device, buffer, values, count * terms, error);
  free(values);
  return status;
}

// (wide terms x terms^2)
static mjcl_status send_triples(mjcl_baker* baker, mjcl_device* device, mjcl_error* error) {
  const mjcl_basis basis = mjcl_basis_of(wide_bands(baker));
  const uint32_t side = 2 * basis.bands - 1;
  const size_t nodes = (size_t)side * side, wide = wide_terms(baker), terms = baker->layout.terms;
  const size_t entries = terms * terms;
  float* weighted = calloc(wide * nodes + (nodes + wide) * entries, sizeof *weighted);
  if (!weighted) {
    return MJCL_NO_MEMORY("a bake's integrals");
  }
  float *pairs = weighted + wide * nodes, *triples = pairs + nodes * entries;
  for (uint32_t node = 0; node < nodes; node++) {
    mjcl_vec dir;
    const double weight = mjcl_sphere_node(side, node, &dir);
    float values[MAX_WIDE_TERMS];
    mjcl_basis_at(&basis, dir, values);
    for (size_t k = 0; k < wide; k++) {
      weighted[k * nodes + node] = (float)(weight * values[k]);
    }
    for (size_t entry = 0; entry < entries; entry++) {
      pairs[node * entries + entry] = values[entry / terms] * values[entry % terms];
    }
  }
  mjcl_status status =
      mjcl_multiply_on_host(device, wide, entries, nodes, weighted, pairs, triples, error);
  if (status == MJCL_OK) {
    status = send(device, baker->buffers + MJCL_BAKE_TRIPLES, triples, wide * entries, error);
  }
  free(weighted);
  return status;
}

// Buffer c becomes a times b. With `host`, it is read there too.
static mjcl_status multiply(mjcl_baker* baker, mjcl_device* device, const size_t sides[3],
                            const mjcl_bake_buffer abc[3], float* host, mjcl_error* error) {
  mjcl_buffer* c = baker->buffers + abc[2];
  const size_t size_bytes = sides[0] * sides[1] * sizeof(float);
  MJCL_TRY(mjcl_buffer_reserve(device, c, size_bytes, error));
  const mjcl_product product = {.rows = sides[0],
                                .columns = sides[1],
                                .depth = sides[2],
                                .a.memory = baker->buffers[abc[0]].memory,
                                .b.memory = baker->buffers[abc[1]].memory,
                                .c.memory = c->memory};
  MJCL_TRY(mjcl_multiply(device, &product, error));
  return host ? mjcl_buffer_read(device, c, host, size_bytes, error) : MJCL_OK;
}

static mjcl_status enqueue_run(mjcl_baker* baker, const mjcl_chunk* chunk, const mjcl_site_run* run,
                               mjcl_error* error) {
  mjcl_device* device = chunk->station->device;
  mjcl_buffer* buffers = baker->buffers;
  const size_t sites = run->job.site_count, rays = baker->desc.directions;
  const size_t terms = baker->layout.terms, wide = wide_terms(baker);
  MJCL_TRY(mjcl_buffer_fill(device, buffers + MJCL_BAKE_JOB, &run->job, sizeof run->job, error));
  for (int i = MJCL_BAKE_BLOCKED; i <= MJCL_BAKE_SHADED; i++) {
    MJCL_TRY(mjcl_buffer_reserve(device, buffers + i, sites * rays * sizeof(float), error));
  }
  const cl_mem arguments[] = {buffers[MJCL_BAKE_JOB].memory, buffers[MJCL_BAKE_SITES].memory,
                              buffers[MJCL_BAKE_DIRECTIONS].memory,
                              buffers[MJCL_BAKE_BLOCKED].memory, buffers[MJCL_BAKE_SHADED].memory};
  const mjcl_grid grid = mjcl_lane_grid(chunk->renderer, sites, (rays - 1) / MJCL_BAKE_RUN + 1, 1);
  MJCL_TRY(mjcl_chunk_launch(chunk, "find_blocked", arguments, 5, grid, error));

  typedef const mjcl_bake_buffer three[3];
  if (run->has_vectors) {
    MJCL_TRY(multiply(baker, device, (size_t[]){sites, terms, rays},
                      (three){MJCL_BAKE_SHADED, MJCL_BAKE_BASIS, MJCL_BAKE_VECTORS},
                      baker->coefficients + run->vectors_at, error));
  }
  if (!run->has_matrices) {
    return MJCL_OK;
  }
  MJCL_TRY(multiply(baker, device, (size_t[]){sites, wide, rays},
                    (three){MJCL_BAKE_BLOCKED, MJCL_BAKE_WIDE_BASIS, MJCL_BAKE_WIDE_TERMS}, NULL,
                    error));
  return multiply(baker, device, (size_t[]){sites, terms * terms, wide},
                  (three){MJCL_BAKE_WIDE_TERMS, MJCL_BAKE_TRIPLES, MJCL_BAKE_MATRICES},
                  baker->coefficients + run->matrices_at, error);
}

mjcl_status mjcl_bake_shadows(mjcl_baker* baker, const mjcl_chunk* chunk, mjcl_error* error) {
  mjcl_device* device = chunk->station->device;
  MJCL_TRY(send_basis(baker, baker->facts.bands, device, baker->buffers + MJCL_BAKE_BASIS, error));
  if (baker->facts.is_glossy || baker->facts.grid_side) {
    MJCL_TRY(
        send_basis(baker, wide_bands(baker), device, baker->buffers + MJCL_BAKE_WIDE_BASIS, error));
    MJCL_TRY(send_triples(baker, device, error));
  }
  for (size_t first = 0; first < baker->sites.all.count;) {
    const mjcl_site_run run = mjcl_bake_run(baker, first);
    MJCL_TRY(
        mjcl_bake_finish_run(baker, device, &run, enqueue_run(baker, chunk, &run, error), error));
    first += run.job.site_count;
  }
  return MJCL_OK;
}
