// Projects a BRDF times its cosine, for each view of a table.
//
// A lobe can be far narrower than any fixed set of directions, so each view is sampled by half
// vectors that crowd round the normal. The harmonics are smooth, so those samples can be spread
// onto one grid of directions, and then a single matrix product projects all views.
#include <stdlib.h>

#include "lighting/brdf.h"
#include "lighting/product.h"
#include "status.h"

// The grid spans the paraboloid map, and one more node beyond each edge.
enum { GRID_CELLS = 32, GRID_SIDE = GRID_CELLS + 3, GRID_NODES = GRID_SIDE * GRID_SIDE };
enum { AROUND_STEPS = 96, FINE_POLAR_STEPS = 128, COARSE_POLAR_STEPS = 48 };
enum { MOST_SAMPLES = AROUND_STEPS * FINE_POLAR_STEPS };

// Views on and beyond the map's rim are drawn in to here, about a degree above the surface.
#define RIM 0.98

typedef struct {
  size_t half_count;
  mjcl_vec halves[MOST_SAMPLES];
  double half_angles[MOST_SAMPLES];  // solid
  float lights[MOST_SAMPLES][3];
  double weights[MOST_SAMPLES];
  float values[MOST_SAMPLES][3];
  float basis[GRID_NODES][MJCL_MAX_TERMS];
} workspace;

static mjcl_vec from_paraboloid(double a, double b) {
  const double square = a * a + b * b;
  return mjcl_times((mjcl_vec){2 * a, 2 * b, 1 - square}, 1 / (1 + square));
}

static void prepare(bool is_anisotropic, workspace* work) {
  const int polar_steps = is_anisotropic ? COARSE_POLAR_STEPS : FINE_POLAR_STEPS;
  const double crowding = is_anisotropic ? 2 : 3;
  for (int ring = 0; ring < polar_steps; ring++) {
    const double share = (ring + 0.5) / polar_steps, polar = MJCL_PI / 2 * pow(share, crowding);
    for (int step = 0; step < AROUND_STEPS; step++, work->half_count++) {
      const double around = 2 * MJCL_PI * (step + 0.5) / AROUND_STEPS;
      work->halves[work->half_count] =
          (mjcl_vec){sin(polar) * cos(around), sin(polar) * sin(around), cos(polar)};
      work->half_angles[work->half_count] =
          sin(polar) * crowding * polar / (ring + 0.5) * 2 * MJCL_PI / AROUND_STEPS;
    }
  }
  const mjcl_basis basis = mjcl_basis_of(MJCL_MAX_BANDS);
  for (int node = 0; node < GRID_NODES; node++) {
    const int column = node % GRID_SIDE - 1, row = node / GRID_SIDE - 1;
    mjcl_basis_at(&basis,
                  from_paraboloid(2.0 * column / GRID_CELLS - 1, 2.0 * row / GRID_CELLS - 1),
                  work->basis[node]);
  }
}

// Returns how many directions toward the light lie above the surface.
static size_t mirror_view(mjcl_vec view, workspace* work) {
  size_t count = 0;
  for (size_t i = 0; i < work->half_count; i++) {
    const double cosine = mjcl_dot(view, work->halves[i]);
    const mjcl_vec light = mjcl_minus(mjcl_times(work->halves[i], 2 * cosine), view);
    if (cosine > 0 && light.z > 1e-6) {
      mjcl_store(light, work->lights[count]);
      work->weights[count++] = 4 * cosine * work->half_angles[i] * light.z;
    }
  }
  return count;
}

// Quadratic interpolation. Returns the first of the three nodes round a coordinate of the map.
static size_t find_shares(double coordinate, double shares[3]) {
  const double along = (coordinate + 1) * (GRID_CELLS / 2.0);
  const int nearest = (int)(along + 0.5);
  const double x = along - nearest;
  shares[0] = x * (x - 1) / 2;
  shares[1] = 1 - x * x;
  shares[2] = x * (x + 1) / 2;
  return (size_t)nearest;
}

// Adds the samples to (lobe_count x GRID_NODES) weights.
static void spread(const workspace* work, size_t count, size_t lobe_count, float* weights) {
  for (size_t i = 0; i < count; i++) {
    const float* light = work->lights[i];
    double across[3], down[3];
    const size_t first = find_shares(light[0] / (1.0 + light[2]), across) +
                         find_shares(light[1] / (1.0 + light[2]), down) * GRID_SIDE;
    for (size_t lobe = 0; lobe < lobe_count; lobe++) {
      const double value = work->values[i][lobe] * work->weights[i];
      for (size_t y = 0; y < 3; y++) {
        for (size_t x = 0; x < 3; x++) {
          weights[lobe * GRID_NODES + first + y * GRID_SIDE + x] +=
              (float)(value * down[y] * across[x]);
        }
      }
    }
  }
}

static mjcl_status sample_views(mjcl_open_brdf open, const mjcl_brdf_table* table, workspace* work,
                                float* weights, mjcl_error* error) {
  const bool is_anisotropic = mjcl_brdf_is_anisotropic(&open.brdf);
  prepare(is_anisotropic, work);
  for (uint32_t row = 0; row < table->rows; row++) {
    for (uint32_t column = 0; column < table->columns; column++) {
      const double u = column / (table->columns - 1.0), v = row / fmax(table->rows - 1.0, 1);
      const double a = is_anisotropic ? 2 * u - 1 : u, b = is_anisotropic ? 2 * v - 1 : 0;
      const double shrink = RIM / fmax(hypot(a, b), RIM);
      const mjcl_vec view = from_paraboloid(a * shrink, b * shrink);
      open.brdf.roughness = open.brdf.has_roughness ? open.brdf.roughness : (float)v;
      float stored[3];
      mjcl_store(view, stored);
      const size_t count = mirror_view(view, work);
      MJCL_TRY(mjcl_brdf_evaluate(&open, stored, work->lights[0], count, work->values[0], error));
      spread(work, count, table->lobe_count, weights);
      weights += (size_t)table->lobe_count * GRID_NODES;
    }
  }
  return MJCL_OK;
}

static mjcl_status project(const mjcl_open_brdf* open, mjcl_device* device,
                           const mjcl_brdf_table* table, float** entries_out, mjcl_error* error) {
  const size_t entry_count = (size_t)table->rows * table->columns * table->lobe_count;
  workspace* work = calloc(1, sizeof *work);
  float* weights = calloc(entry_count, GRID_NODES * sizeof *weights);
  float* entries = calloc(entry_count, MJCL_MAX_TERMS * sizeof *entries);
  mjcl_status status = work && weights && entries ? sample_views(*open, table, work, weights, error)
                                                  : MJCL_NO_MEMORY("a BRDF's table");
  if (status == MJCL_OK) {
    status = mjcl_multiply_on_host(device, entry_count, MJCL_MAX_TERMS, GRID_NODES, weights,
                                   work->basis[0], entries, error);
  }
  free(work);
  free(weights);
  if (status == MJCL_OK) {
    *entries_out = entries;
  } else {
    free(entries);
  }
  return status;
}

mjcl_status mjcl_brdf_project(const mjcl_brdf* brdf, mjcl_device* device,
                              mjcl_brdf_table* table_out, float** entries_out, mjcl_error* error) {
  *entries_out = NULL;
  mjcl_open_brdf open;
  mjcl_status status = mjcl_brdf_open(brdf, &open, table_out, error);
  if (status == MJCL_OK && table_out->lobe_count > 0) {
    status = project(&open, device, table_out, entries_out, error);
  }
  free(open.measured);
  return status;
}
