// Turns each kind of output into colours.
#ifndef MJCL_VIEWER_PALETTE_H_
#define MJCL_VIEWER_PALETTE_H_

#include "view.h"

// One picture, in whichever output its mode needs.
typedef struct raw_picture {
  mjcl_frames frames;
  float far_m;
} raw_picture;

// Widens `range_m`, which starts as infinity and 0, to the depths at which something is hit.
void palette_measure_depth(const raw_picture* raw, size_t pixel_count, float range_m[2]);

void palette_color(const raw_picture* raw, view_mode mode, const float depth_range_m[2],
                   size_t pixel_count, uint32_t* pixels_out);

// `share` runs from 0, the nearest, to 1.
uint32_t palette_depth(float share);

#endif  // MJCL_VIEWER_PALETTE_H_
