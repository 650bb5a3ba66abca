// One bake while it is under way.
#ifndef MJCL_LIGHTING_BAKE_H_
#define MJCL_LIGHTING_BAKE_H_

#include "lighting/transfer.h"

typedef enum mjcl_bake_buffer {
  MJCL_BAKE_JOB,  // these three are BAKE_PARAMETERS in kernels/lighting/bake.cl
  MJCL_BAKE_SITES,
  MJCL_BAKE_DIRECTIONS,
  MJCL_BAKE_CORNERS,
  MJCL_BAKE_LAST_VECTORS,
  MJCL_BAKE_LAST_MATRICES,
  MJCL_BAKE_VECTORS,
  MJCL_BAKE_MATRICES,
  MJCL_BAKE_BLOCKED,
  MJCL_BAKE_SHADED,
  MJCL_BAKE_BASIS,
  MJCL_BAKE_WIDE_BASIS,
  MJCL_BAKE_WIDE_TERMS,
  MJCL_BAKE_TRIPLES,
  MJCL_BAKE_BUFFER_COUNT
} mjcl_bake_buffer;

typedef struct mjcl_baker {
  mjcl_transfer_desc desc;  // with its defaults, and the bounces that there are to be
  uint32_t geom;
  mjcl_bake_facts facts;
  mjcl_bake_layout layout;
  mjcl_sites sites;
  float* coefficients;  // until the end, the grid's matrices lie as the vertices' do
  mjcl_buffer buffers[MJCL_BAKE_BUFFER_COUNT];
  size_t done_sites;  // over all passes
} mjcl_baker;

// Some of the vertices, or some of the nodes.
typedef struct mjcl_site_run {
  mjcl_bake_job job;
  bool has_vectors, has_matrices;
  size_t vectors_at, matrices_at;  // of its first site, in the coefficients
  size_t color_stride;             // in sites
} mjcl_site_run;

// The run that starts at a site. Its site_count is 0 past the last.
mjcl_site_run mjcl_bake_run(const mjcl_baker* baker, size_t first_site);

// Waits for the device, and tells the caller that the run is done.
mjcl_status mjcl_bake_finish_run(mjcl_baker* baker, mjcl_device* device, const mjcl_site_run* run,
                                 mjcl_status so_far, mjcl_error* error);

// A direction of the bake. Each stands for an equal solid angle.
mjcl_vec mjcl_bake_direction(uint32_t count, uint32_t index);

// bake_shadows.c: writes what the geom takes from the light, in the first colour.
mjcl_status mjcl_bake_shadows(mjcl_baker* baker, const mjcl_chunk* chunk, mjcl_error* error);

// bake_bounces.c: adds the bounces to the direct light, which all three colours have.
mjcl_status mjcl_bake_bounces(mjcl_baker* baker, const mjcl_chunk* chunk, mjcl_error* error);

#endif  // MJCL_LIGHTING_BAKE_H_
