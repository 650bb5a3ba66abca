// Solids, terrain and smoke that a formula or a grid gives, and noise textures.
// docs/distance-fields.md has the library that formulas can use.
#ifndef MJCL_SDF_H_
#define MJCL_SDF_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  MJCL_MAX_SDF_STEPS = 16384,
  MJCL_MAX_SDF_PARAMS = 4096,
  MJCL_MAX_SDF_SAMPLES = 134217728,  // of a grid
  MJCL_MAX_NOISE_OCTAVES = 12,
};

// What the values mean.
typedef enum mjcl_sdf_kind {
  MJCL_SDF_DISTANCE,  // metres to a solid, negative inside
  MJCL_SDF_LEVEL,     // any continuous function that is negative inside a solid
  MJCL_SDF_HEIGHT,    // the z of a terrain's surface, over x and y
  MJCL_SDF_DENSITY,   // a volume's extinction per metre
  MJCL_SDF_KIND_COUNT
} mjcl_sdf_kind;

// Zero means "default" in every field. Give either `source` or `grid`.
typedef struct mjcl_sdf {
  mjcl_sdf_kind kind;
  // The body of an OpenCL C function that returns a float. It sees `float3 p`, in the box's frame
  // (with z = 0 for a height); `float3 size`, the box's half-sizes; `float time`, which is the
  // batch's; and `params`, if there are any.
  const char* source;
  const char* helpers;  // OpenCL C that goes before that function
  const float* params;  // (row_count x param_count), as mjcl_batch.rows counts them
  uint32_t param_count;
  size_t row_count;  // 0: all environments share one row

  // (x by y by z) Samples from one corner of the box to the other, at least 2 along each axis. A
  // height's has 1 along z.
  const float* grid;
  uint32_t grid_size[3];

  // The most that the value changes per metre, which lets rays take long steps through empty space.
  // Default: 1 for a distance; a level and a height take fixed steps. A density has none.
  float slope;
  // The shortest step is the box's diagonal over this, and anything thinner may be missed.
  // Default: 512 with a slope, 128 without, and 64 for a density.
  uint32_t steps;
} mjcl_sdf;

// Fills the scene's box that has these ids, in this scene and later ones; NULL empties it again.
// Everything is copied. New source is compiled at once, and a fault is reported with its line; to
// change only the rest builds nothing. After a refusal the box is as it was.
MJCL_API mjcl_status mjcl_renderer_set_sdf(mjcl_renderer* renderer, int32_t object_id,
                                           int32_t object_type, const mjcl_sdf* sdf,
                                           mjcl_error* error);

// Fractal simplex noise in a geom's frame.
typedef struct mjcl_noise {
  float colors[2][3];  // where the noise is -1 and 1
  uint32_t seed;
  float scale_m;     // the size of the first octave's features; default 0.1
  uint32_t octaves;  // each at half the scale of the last; default 3
  float gain;        // an octave's weight over the last one's, at most 1; default 0.5
} mjcl_noise;

// Puts noise in place of the texture of every geom whose material has this id; NULL takes it off.
// `noises` has a row for each member of the population, or with a `row_count` of 0, one for all.
MJCL_API mjcl_status mjcl_renderer_set_noise(mjcl_renderer* renderer, uint32_t material_id,
                                             const mjcl_noise* noises, size_t row_count,
                                             mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_SDF_H_
