// Real spherical harmonics on the host.
#ifndef MJCL_LIGHTING_HARMONICS_H_
#define MJCL_LIGHTING_HARMONICS_H_

#include <mjcl/lighting.h>

#include "space.h"

// A product of two functions has nearly twice their bands.
enum {
  MJCL_MAX_TERMS = MJCL_MAX_BANDS * MJCL_MAX_BANDS,
  MJCL_MAX_BASIS_BANDS = 2 * MJCL_MAX_BANDS - 1,
};

typedef struct mjcl_basis {
  uint32_t bands;
  double steps[MJCL_MAX_BASIS_BANDS][MJCL_MAX_BASIS_BANDS];  // of Legendre's recurrence, at [m][l]
} mjcl_basis;

mjcl_basis mjcl_basis_of(uint32_t bands);

// Writes bands^2 values. `dir` has unit length.
void mjcl_basis_at(const mjcl_basis* basis, mjcl_vec dir, float* values);

// The clamped cosine's factor for a band, over pi.
double mjcl_cosine_band(uint32_t band);

// Node `index` of side^2 that integrate any polynomial of a degree below `side` over the sphere.
// Returns its weight.
double mjcl_sphere_node(uint32_t side, uint32_t index, mjcl_vec* dir_out);

// What kernels/lighting/harmonics.cl needs defined. Free it; NULL if there is no memory.
char* mjcl_harmonic_defines(uint32_t bands);

mjcl_status mjcl_check_bands(uint32_t bands, mjcl_error* error);

// Whether it is finite and not zero.
bool mjcl_is_rotation(const float quat[4]);

#endif  // MJCL_LIGHTING_HARMONICS_H_
