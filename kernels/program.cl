// The whole program, in the order that each part needs. The host defines:
//   MJCL_LANES     1 or 16: the pixels that a work item draws at once
//   MJCL_SAMPLES   samples per pixel
//   MJCL_FEATURES  the MJCL_FEATURE_* bits that the scene and the caller use; the rest compiles out

// clang-format off
#include <mjcl/types.h>
#include "layout.h"
#include "lanes.h"
#include "vector.cl"
#include "world.cl"
#include "sdf_layout.h"
#include "sdf_table.cl"

#include "place_geom.cl"
#include "mount.cl"
#include "place_light.cl"
#include "place_camera.cl"
#include "place.cl"
#include "skin.cl"
#include "world_mesh.cl"
#include "sieve.cl"
#include "cull.cl"

#if !(MJCL_FEATURES & MJCL_FEATURE_PLACING)
#include "camera.cl"
#include "sight.cl"
#include "shapes.cl"
#include "mesh.cl"
#include "noise.cl"
#include "sdf_library.cl"
#include "field.cl"
#include "march.cl"
#include "hit.cl"

#include "texture.cl"
#include "mapping.cl"
#include "noise_texture.cl"
#include "cells.cl"
#include "surface.cl"
#include "wire.cl"
#include "trace.cl"
#include "shadow.cl"
#include "volume_shadow.cl"
#include "light.cl"
#include "fence.cl"
#include "block.cl"
#include "atmosphere.cl"
#include "shade.cl"

#include "volume.cl"
#include "samples.cl"
#include "patches.cl"
#include "paint.cl"
#include "repeat.cl"
#include "lens.cl"
#include "film.cl"
#include "draw.cl"
#include "point_cloud.cl"
#if USES(GRADIENT)
#include "gradient.cl"
#endif
#endif
// clang-format on
