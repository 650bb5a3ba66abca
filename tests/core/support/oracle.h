// What the rig's camera 0 should see, from closed forms in double precision. That camera must be
// on a body at the origin.
#ifndef MJCL_TESTS_ORACLE_H_
#define MJCL_TESTS_ORACLE_H_

#include "rig.h"

typedef struct ray {
  vec origin;
  vec direction;
} ray;

typedef struct hit {
  const mjcl_geom* geom;  // NULL: nothing
  double distance;        // in lengths of the ray's direction, which for a camera's ray is depth
  vec point;
  vec normal;
  vec point_geom;  // in the geom's frame
  vec normal_geom;
} hit;

// Through a place in the picture, in pixels from its top left corner.
ray ray_through(double x_px, double y_px);
// Through a pixel's centre, or that far to its right and below it.
ray ray_of_pixel(size_t pixel, double right_px, double down_px);

hit first_hit(ray r);

// False where an edge is so near the pixel's centre that rounding may decide what it shows.
bool clear_hit(size_t pixel, hit* hit_out);

// The Blinn-Phong term of one light at a hit, before any clamp or shadow.
vec light_term(const mjcl_light* light, const hit* h);
bool is_shadowed(const mjcl_light* light, const hit* h);

// These render the rig and compare every clear pixel. They return how many of those show a geom.
size_t assert_geometry_matches(void);  // segmentation; depth and normals to 1e-4
size_t assert_shading_matches(void);   // of opaque geoms without textures, lit at every pixel

// How many pixels of a geom face the light and are in its shadow.
size_t shadowed_pixel_count(const mjcl_geom* geom, const mjcl_light* light);

#endif  // MJCL_TESTS_ORACLE_H_
