// BRDFs, and their projection into tables (mjcl_brdf_table).
#ifndef MJCL_LIGHTING_BRDF_H_
#define MJCL_LIGHTING_BRDF_H_

#include "lighting/lighting.h"

// A BRDF that is ready to be evaluated.
typedef struct mjcl_open_brdf {
  mjcl_brdf brdf;
  float* measured;  // a MERL file's values; free them
} mjcl_open_brdf;

// Checks it, reads its file, and fills in all of the table but its place.
mjcl_status mjcl_brdf_open(const mjcl_brdf* brdf, mjcl_open_brdf* open_out,
                           mjcl_brdf_table* table_out, mjcl_error* error);

bool mjcl_brdf_is_anisotropic(const mjcl_brdf* brdf);

// As mjcl_brdf_function, but the values are those of the table's lobes.
mjcl_status mjcl_brdf_evaluate(const mjcl_open_brdf* open, const float view[3], const float* lights,
                               size_t count, float* values, mjcl_error* error);

// brdf_table.c. After a success, free *entries_out, which has MJCL_MAX_TERMS for each lobe.
mjcl_status mjcl_brdf_project(const mjcl_brdf* brdf, mjcl_device* device,
                              mjcl_brdf_table* table_out, float** entries_out, mjcl_error* error);

// merl.c. Free *values_out, whatever the status.
mjcl_status mjcl_merl_read(const char* path, float** values_out, mjcl_error* error);
mjcl_vec mjcl_merl_at(const float* values, mjcl_vec view, mjcl_vec light);

#endif  // MJCL_LIGHTING_BRDF_H_
