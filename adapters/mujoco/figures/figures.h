// Figures: tendons, rods, and the edges and vertices of flexes. No one body carries them, so their
// geoms are made on the host for each environment.
#ifndef MJCL_MUJOCO_FIGURES_H_
#define MJCL_MUJOCO_FIGURES_H_

#include "adapters/mujoco/vector.h"
#include "list.h"

// The geoms of one environment's figures, while they are being made.
typedef struct mjcl_sketch {
  const mjcl_mujoco* adapter;
  mjcl_poses poses;  // as floats, so that every kind of state gives the same picture
  const void* data;  // an mjData with wrap points, or NULL
  mjcl_geom* geoms;  // (most_geoms)
  size_t count;
} mjcl_sketch;

typedef struct mjcl_figure {
  void (*draw)(const struct mjcl_figure* figure, mjcl_sketch* sketch);
  mjcl_geom geom;     // all but the pose and the length
  size_t most_geoms;  // set by mjcl_add_figure; all have the shape and the ids of `geom`
  // The rest is for tendons.
  bool stretches_texture;  // a cube texture spans each link, whatever its length
  bool wraps;
  bool winds;  // on exactly one spool
  bool shows_limit;
  bool is_cable;            // it hangs from a spring, and not from a limit
  double hanging_length_m;  // 0: it never hangs
} mjcl_figure;

typedef struct mjcl_figures {
  MJCL_LIST(mjcl_figure) all;
  size_t most_geoms;        // of one environment
  int64_t wrapping_tendon;  // one that is drawn, or -1
} mjcl_figures;

// figures.c
mjcl_status mjcl_add_figure(mjcl_mujoco* adapter, const mjcl_figure* figure, int64_t most_geoms,
                            mjcl_error* error);
void mjcl_draw_figures(mjcl_sketch* sketch);
// Adds the figure's geom, with its z axis running between two points.
void mjcl_draw_link(mjcl_sketch* sketch, const mjcl_figure* figure, mjcl_vec from, mjcl_vec to);
mjcl_vec mjcl_site_position(const mjcl_sketch* sketch, int64_t site);
uint32_t mjcl_site_foreground_flag(const mjcl_mujoco* adapter, int64_t site);

// tendons.c
mjcl_status mjcl_import_tendons(mjcl_mujoco* adapter, mjcl_error* error);

// tendon_path.c
void mjcl_draw_tendon(const mjcl_figure* figure, mjcl_sketch* sketch);

// curves.c
enum { MJCL_MOST_SPOOL_LINKS = 511 };  // as in MuJoCo

// A piece of a helix. On a sphere it does not rise.
typedef struct mjcl_arc {
  mjcl_vec from, to;
  mjcl_vec center;           // level with `from`
  mjcl_vec outward, onward;  // at `from`, each as long as the radius
  mjcl_vec rise;
  double angle_rad;
} mjcl_arc;

// The most links of a catenary, or of an arc that is not on a spool.
int64_t mjcl_curve_links(const mjcl_model* m);
// `path` is the point before the geom, the two on it, and the point after it.
mjcl_arc mjcl_arc_around(const mjcl_sketch* sketch, int64_t geom, const mjcl_vec path[4]);
double mjcl_arc_length(const mjcl_arc* arc);
void mjcl_draw_arc(mjcl_sketch* sketch, const mjcl_figure* figure, const mjcl_arc* arc,
                   int64_t link_count);
void mjcl_draw_catenary(mjcl_sketch* sketch, const mjcl_figure* figure, mjcl_vec from, mjcl_vec to);

// rods.c
mjcl_status mjcl_import_rods(mjcl_mujoco* adapter, mjcl_error* error);

#endif  // MJCL_MUJOCO_FIGURES_H_
