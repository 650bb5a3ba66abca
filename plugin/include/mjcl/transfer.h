// Precomputed radiance transfer: a geom's soft shadows and bounced light under <mjcl/lighting.h>.
//
// A bake is in its geom's frame, so it follows the geom's body. It knows that geom alone, and has
// the bands that the environment had when it was made. Zero means "default".
#ifndef MJCL_TRANSFER_H_
#define MJCL_TRANSFER_H_

#include <mjcl/lighting.h>

#ifdef __cplusplus
extern "C" {
#endif

// A geom, as `segmentation` names it.
typedef struct mjcl_object {
  int32_t id;
  int32_t type;
} mjcl_object;

typedef enum mjcl_transfer_light {
  MJCL_TRANSFER_SHADOWED,
  MJCL_TRANSFER_UNSHADOWED,
  MJCL_TRANSFER_INTERREFLECTED,  // with the colour and the BRDF that the geom has at the bake
  MJCL_TRANSFER_LIGHT_COUNT
} mjcl_transfer_light;

// Told how far a bake has come, from 0 to 1. Returning false ends it with an error.
typedef bool mjcl_progress(void* context, double share);

enum {
  MJCL_MAX_BOUNCES = 16,
  MJCL_MAX_BAKE_DIRECTIONS = 65536,
  MJCL_DEFAULT_GRID_SIDE = 16,
  MJCL_MAX_GRID_SIDE = 64,
};

typedef struct mjcl_transfer_desc {
  bool is_glossy;  // a matrix for each vertex of a mesh, beside its diffuse vector
  mjcl_transfer_light light;
  uint32_t bounces;     // with interreflection; default 3
  uint32_t directions;  // rays over the whole sphere, from each point; default 1024
  // With 4 or more, transfer is baked for a grid round the geom too, which shades other geoms.
  uint32_t grid_side;
  float reach_m;  // of the grid beyond the geom's box; default 3 times its middle half-size
  mjcl_progress* progress;  // it must not use the renderer
  void* context;
} mjcl_transfer_desc;

// Bakes on the renderer's first device. `desc` may be NULL. If it fails before the result is sent,
// the geom keeps the bake that it had.
MJCL_API mjcl_status mjcl_transfer_bake(mjcl_renderer* renderer, mjcl_object geom,
                                        const mjcl_transfer_desc* desc, mjcl_error* error);
MJCL_API mjcl_status mjcl_transfer_remove(mjcl_renderer* renderer, mjcl_object geom,
                                          mjcl_error* error);

// What stays the same from render to render, as the geom sees it. A mode changes only the cost of
// glossy transfer: pictures are right whatever moves.
typedef enum mjcl_transfer_mode {
  MJCL_TRANSFER_FREE,
  MJCL_TRANSFER_FIXED_LIGHT,
  MJCL_TRANSFER_FIXED_VIEW,
  MJCL_TRANSFER_MODE_COUNT
} mjcl_transfer_mode;

MJCL_API mjcl_status mjcl_transfer_set_mode(mjcl_renderer* renderer, mjcl_object geom,
                                            mjcl_transfer_mode mode, mjcl_error* error);

// The file is written whole or not at all.
MJCL_API mjcl_status mjcl_transfer_save(mjcl_renderer* renderer, mjcl_object geom, const char* path,
                                        mjcl_error* error);
// Refuses a file that is damaged, of another version, or of another shape than the geom's.
MJCL_API mjcl_status mjcl_transfer_load(mjcl_renderer* renderer, mjcl_object geom, const char* path,
                                        mjcl_error* error);

typedef struct mjcl_transfer_info {
  uint32_t bands;
  bool is_glossy;
  uint32_t vertex_count;
  const float* positions;  // (vertex_count x 3), in the geom's frame; they hold until its next bake
} mjcl_transfer_info;

MJCL_API mjcl_status mjcl_transfer_describe(mjcl_renderer* renderer, mjcl_object geom,
                                            mjcl_transfer_info* info_out, mjcl_error* error);

// Takes (count x bands^2 x 3) lights, in the geom's frame, through every vertex in one product.
// Diffuse transfer gives a white surface's radiance, (vertex_count x count x 3). Glossy transfer
// gives the light that arrives, (vertex_count x bands^2 x count x 3).
MJCL_API mjcl_status mjcl_transfer_apply(mjcl_renderer* renderer, mjcl_object geom,
                                         const float* lights, size_t count, float* out,
                                         mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_TRANSFER_H_
