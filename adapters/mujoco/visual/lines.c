// Lines, whose width is in pixels. Each is a chain of unlit rods that thicken with their depth.
#include "adapters/mujoco/visual/visual.h"
#include "status.h"

// The far end of a rod is at most this much deeper than its near end: 5% off in width at each.
#define ROD_DEPTH_RATIO 1.1
#define BOX_LINE_WIDTH 1.5

static double depth_of(const mjcl_visual* visual, mjcl_vec point) {
  return mjcl_dot(mjcl_minus(point, mjcl_load(visual->camera.mount.pos)), visual->forward);
}

// MuJoCo adds a pass for each shadow light, and an unlit line shows in full in every one.
static float pass_count(const mjcl_visual* visual, const mjcl_geom* line) {
  float count = 1;
  const bool takes_shadows =
      visual->scene.flags.SHADOW && line->material.rgba[3] >= MJ_OPAQUE_ALPHA;
  for (size_t i = 0; takes_shadows && i < visual->adapter->lights.count; i++) {
    count += visual->adapter->lights.items[i].casts_shadow ? 1 : 0;
  }
  return count;
}

static mjcl_geom unlit(const mjcl_visual* visual, const mjcl_geom* base) {
  mjcl_geom line = *base;
  line.flags = MJCL_GEOM_UNLIT | MJCL_GEOM_NO_SHADOW;
  const float passes = pass_count(visual, &line);
  for (int channel = 0; channel < 3; channel++) {
    line.material.rgba[channel] = fminf(passes * line.material.rgba[channel], 1);
  }
  return line;
}

// `near_end` is the less deep. `radius` is per metre of depth.
static mjcl_status add_rods(mjcl_visual* visual, const mjcl_geom* line, mjcl_vec near_end,
                            mjcl_vec far_end, double radius, mjcl_error* error) {
  const double near_m = depth_of(visual, near_end), far_m = depth_of(visual, far_end);
  const double first_m = fmax(near_m, visual->camera.near_m);
  const double last_m = fmin(far_m, visual->camera.far_m);
  if (!(first_m > 0 && first_m <= last_m)) {
    return MJCL_OK;
  }
  if (far_m - near_m < 1e-9 * far_m) {
    return mjcl_visual_add_rod(visual, line, near_end, far_end, radius * near_m, error);
  }
  const int count = (int)ceil(log(last_m / first_m) / log(ROD_DEPTH_RATIO));
  for (int i = 0; i < count; i++) {
    const double from_m = first_m * pow(last_m / first_m, (double)i / count);
    const double to_m = first_m * pow(last_m / first_m, (i + 1.0) / count);
    MJCL_TRY(mjcl_visual_add_rod(visual, line,
                                 mjcl_mix(near_end, far_end, (from_m - near_m) / (far_m - near_m)),
                                 mjcl_mix(near_end, far_end, (to_m - near_m) / (far_m - near_m)),
                                 radius * sqrt(from_m * to_m), error));
  }
  return MJCL_OK;
}

// `width` is in the model's line widths.
static mjcl_status add_segment(mjcl_visual* visual, const mjcl_geom* line, mjcl_vec from,
                               mjcl_vec to, double width, mjcl_error* error) {
  // OpenGL draws no line thinner than a pixel.
  const double width_px = fmax(width * mjcl_real(&visual->adapter->model.linewidth, 0), 1);
  const double radius = width_px / (visual->camera.focal_px[0] + visual->camera.focal_px[1]);
  if (visual->camera.projection == MJCL_PROJECTION_ORTHOGRAPHIC) {
    return mjcl_visual_add_rod(visual, line, from, to, radius, error);
  }
  return depth_of(visual, from) <= depth_of(visual, to)
             ? add_rods(visual, line, from, to, radius, error)
             : add_rods(visual, line, to, from, radius, error);
}

mjcl_status mjcl_visual_add_line(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                 const mjcl_geom* base, mjcl_error* error) {
  const mjcl_geom line = unlit(visual, base);
  return add_segment(visual, &line, mjcl_load(source->pos),
                     mjcl_visual_point(source, (mjcl_vec){0, 0, source->size[2]}), source->size[0],
                     error);
}

// Bit k of `corner` chooses the positive side of axis k.
static mjcl_vec box_corner(const mjcl_mjv_geom* source, unsigned corner) {
  const mjcl_vec size = mjcl_load(source->size);
  return mjcl_visual_point(source,
                           (mjcl_vec){corner & 1 ? size.x : -size.x, corner & 2 ? size.y : -size.y,
                                      corner & 4 ? size.z : -size.z});
}

mjcl_status mjcl_visual_add_line_box(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                     const mjcl_geom* base, mjcl_error* error) {
  const mjcl_geom line = unlit(visual, base);
  for (unsigned corner = 0; corner < 8; corner++) {
    for (unsigned axis_bit = 1; axis_bit < 8; axis_bit *= 2) {
      if (!(corner & axis_bit)) {
        MJCL_TRY(add_segment(visual, &line, box_corner(source, corner),
                             box_corner(source, corner | axis_bit), BOX_LINE_WIDTH, error));
      }
    }
  }
  return MJCL_OK;
}
