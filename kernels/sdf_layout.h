// The tables of <mjcl/sdf.h> that host and kernels share.
#ifndef MJCL_KERNELS_SDF_LAYOUT_H_
#define MJCL_KERNELS_SDF_LAYOUT_H_

#include "layout.h"

// The bits of MJCL_SDF_USES, which the host defines. The rest compiles out.
#define MJCL_SDF_SOLIDS (1 << 0)
#define MJCL_SDF_VOLUMES (1 << 1)
#define MJCL_SDF_NOISE (1 << 2)
#define MJCL_SDF_FORMULAS (1 << 3)
#define MJCL_SDF_GRIDS (1 << 4)

// What fills a box.
typedef struct mjcl_filling {
  int32_t object_id;
  int32_t object_type;
  uint32_t is_volume;
  uint32_t is_height;
  int32_t formula;  // -1: it is a grid
  uint32_t reads_time;
  uint32_t steps;
  float inverse_slope;  // 0: fixed steps
  mjcl_row_place params;
  // In the mesh pool, in 16-byte units. An entry is a sample and the next one along y, so that one
  // read gives four corners of a cell. z runs fastest.
  uint32_t grid_at;
  uint32_t grid_size[3];
} mjcl_filling;

// A row of a noise texture's table.
typedef struct mjcl_noise_row {
  uint32_t seed;
  uint32_t octaves;
  float frequency;  // of the first octave, per metre
  float gain;
  float middle[3];  // the colour where the sum of the octaves is 0
  float swing[3];   // and its change with that sum
} mjcl_noise_row;

typedef struct mjcl_noise_place {
  uint32_t material_id;
  mjcl_row_place rows;
} mjcl_noise_place;

// Of one instance: an index into each table, or -1.
typedef struct mjcl_sdf_marks {
  int32_t filling;
  int32_t noise;
} mjcl_sdf_marks;

// Fields named *_at count bytes.
typedef struct mjcl_sdf_table {
  uint32_t filling_count;
  uint32_t noise_count;
  uint32_t fillings_at;  // in the input buffer
  uint32_t noises_at;
  uint32_t times_at;  // for each environment of the whole batch; 0: there are none
  uint32_t marks_at;  // in each environment's block of the scratch buffer
} mjcl_sdf_table;

#endif  // MJCL_KERNELS_SDF_LAYOUT_H_
