// The backward pass: from the gradient of a loss at each pixel to that of the scene.
//
// A pixel changes in two ways. The point of a surface that it shows changes its colour or depth,
// and that point moves across the picture. The first is the reverse of shading. The second needs
// the picture's slope: the exact one where it is smooth, and the jump at an edge.

// clang-format off
#include "gradient/layout.h"
#include "gradient/tally.cl"
#include "gradient/flow.cl"
#include "gradient/push.cl"
#include "gradient/texture.cl"
#include "gradient/noise.cl"
#include "gradient/surface.cl"
#include "gradient/lit.cl"
#include "gradient/light.cl"
#if USES(SHADER)
#include "shader/backward.cl"
#endif
#if USES(HARMONICS)
#include "gradient/harmonics.cl"
#else
#include "gradient/seam.cl"
#endif
#include "gradient/shade.cl"
#include "gradient/survey.cl"
#include "gradient/outline.cl"
#include "gradient/shadow.cl"
#include "gradient/edges.cl"
#include "gradient/backward.cl"
// clang-format on
