// Interreflection: in each pass every site gathers what the vertices were sent in the last.
#include <stdlib.h>
#include <string.h>

#include "lighting/bake.h"
#include "lighting/product.h"
#include "status.h"

// Sends the vertices' part of some coefficients, to be gathered from.
static mjcl_status send_last(mjcl_baker* baker, mjcl_device* device, const float* coefficients,
                             size_t color_count, mjcl_error* error) {
  // Kernels read whole vectors of 8, and make no use of what lies past the end.
  const size_t spare_bytes = sizeof(float[8]);
  size_t size_bytes = color_count * baker->facts.vertex_count * baker->layout.terms * sizeof(float);
  for (uint32_t part = 0; size_bytes > 0 && part <= baker->facts.is_glossy; part++) {
    mjcl_buffer* buffer = baker->buffers + MJCL_BAKE_LAST_VECTORS + part;
    MJCL_TRY(mjcl_buffer_reserve(device, buffer, size_bytes + spare_bytes, error));
    MJCL_TRY(mjcl_buffer_write(device, buffer, 0, coefficients + part * baker->layout.matrices_at,
                               size_bytes, error));
    size_bytes *= baker->layout.terms;
  }
  return MJCL_OK;
}

// `gathered` has the run's vectors and then its matrices, in three colours each.
static mjcl_status enqueue_run(mjcl_baker* baker, const mjcl_chunk* chunk, const mjcl_site_run* run,
                               float* gathered, mjcl_error* error) {
  mjcl_device* device = chunk->station->device;
  mjcl_buffer* buffers = baker->buffers;
  const size_t vectors = 3 * baker->layout.terms * run->job.site_count;
  const size_t bytes[] = {vectors * sizeof(float), vectors * baker->layout.terms * sizeof(float)};
  MJCL_TRY(mjcl_buffer_fill(device, buffers + MJCL_BAKE_JOB, &run->job, sizeof run->job, error));
  for (size_t part = 0; part <= run->has_matrices; part++) {
    memset(gathered + part * vectors, 0, bytes[part]);
    MJCL_TRY(mjcl_buffer_fill(device, buffers + MJCL_BAKE_VECTORS + part, gathered + part * vectors,
                              bytes[part], error));
  }
  cl_mem arguments[MJCL_BAKE_MATRICES + 1];
  for (int i = 0; i <= MJCL_BAKE_MATRICES; i++) {
    arguments[i] = i < MJCL_BAKE_MATRICES || run->has_matrices ? buffers[i].memory : NULL;
  }
  MJCL_TRY(mjcl_chunk_launch(chunk, "gather_bounce", arguments, MJCL_BAKE_MATRICES + 1,
                             mjcl_lane_grid(chunk->renderer, run->job.site_count, 1, 1), error));
  for (size_t part = 0; part <= run->has_matrices; part++) {
    MJCL_TRY(mjcl_buffer_read(device, buffers + MJCL_BAKE_VECTORS + part, gathered + part * vectors,
                              bytes[part], error));
  }
  return MJCL_OK;
}

// Adds one part of a run to the bake, and keeps it in `bounce` if that is given.
static void keep(mjcl_baker* baker, const mjcl_site_run* run, const float* gathered, size_t first,
                 size_t floats_each, float* bounce) {
  const size_t count = run->job.site_count * floats_each;
  for (size_t color = 0; color < 3; color++, gathered += count) {
    const size_t at = first + color * run->color_stride * floats_each;
    for (size_t i = 0; i < count; i++) {
      baker->coefficients[at + i] += gathered[i];
    }
    if (bounce) {
      memcpy(bounce + at, gathered, count * sizeof *bounce);
    }
  }
}

static mjcl_status gather_all(mjcl_baker* baker, const mjcl_chunk* chunk, float* bounce,
                              float* gathered, mjcl_error* error) {
  mjcl_device* device = chunk->station->device;
  const size_t terms = baker->layout.terms;
  if (baker->sites.corners.count > 0) {
    MJCL_TRY(mjcl_buffer_fill(device, baker->buffers + MJCL_BAKE_CORNERS,
                              baker->sites.corners.items,
                              baker->sites.corners.count * sizeof(uint32_t), error));
  }
  for (uint32_t pass = 0; pass < baker->desc.bounces; pass++) {
    MJCL_TRY(send_last(baker, device, pass ? bounce : baker->coefficients, pass ? 3 : 1, error));
    for (size_t first = 0; first < baker->sites.all.count;) {
      mjcl_site_run run = mjcl_bake_run(baker, first);
      run.job.is_first_bounce = pass == 0;
      MJCL_TRY(mjcl_bake_finish_run(baker, device, &run,
                                    enqueue_run(baker, chunk, &run, gathered, error), error));
      if (run.has_vectors) {
        keep(baker, &run, gathered, run.vectors_at, terms, bounce);
      }
      if (run.has_matrices) {
        keep(baker, &run, gathered + 3 * terms * run.job.site_count, run.matrices_at, terms * terms,
             run.has_vectors ? bounce : NULL);
      }
      first += run.job.site_count;
    }
  }
  return MJCL_OK;
}

mjcl_status mjcl_bake_bounces(mjcl_baker* baker, const mjcl_chunk* chunk, mjcl_error* error) {
  if (baker->desc.bounces == 0) {
    return MJCL_OK;
  }
  const size_t terms = baker->layout.terms;
  const size_t most_sites = (size_t)mjcl_bake_run(baker, 0).job.site_count +
                            mjcl_bake_run(baker, baker->facts.vertex_count).job.site_count;
  float* bounce =
      calloc(baker->layout.grid_at + 3 * most_sites * terms * (1 + terms), sizeof *bounce);
  const mjcl_status status =
      bounce ? mjcl_device_finish(
                   chunk->station->device,
                   gather_all(baker, chunk, bounce, bounce + baker->layout.grid_at, error), error)
             : MJCL_NO_MEMORY("a bake's bounces");
  free(bounce);
  return status;
}
