// The inside of a renderer of mjvScenes, and the steps that turn one into the core's scene.
#ifndef MJCL_MUJOCO_VISUAL_INSIDE_H_
#define MJCL_MUJOCO_VISUAL_INSIDE_H_

#include "adapters/mujoco/adapter.h"
#include "adapters/mujoco/visual/layout.h"

// Which geoms a picture holds, and what their segmentation says.
typedef enum mjcl_pass {
  MJCL_PASS_COLOR,       // all
  MJCL_PASS_OPAQUE,      // those that OpenGL writes to its depth buffer
  MJCL_PASS_OBJECT_IDS,  // those with a segid
  MJCL_PASS_SEGIDS,      // the same, with the segid in place of the objid
} mjcl_pass;

struct mjcl_visual {
  mjcl_mujoco* adapter;  // for the core, the model's assets, the warnings and the list of lights
  mjcl_mjv_layout layout;
  uint32_t width_px;
  uint32_t height_px;
  uint32_t cone_mesh;  // the core's id + 1; 0: not set yet

  // The picture being drawn. It is in the model's space, which the scene's transform may scale.
  mjcl_mjv_scene scene;
  mjcl_pass pass;
  mjcl_camera camera;
  mjcl_vec forward;
  float room_scale;  // a length as the camera measures it, over the same in the model
  MJCL_LIST(mjcl_geom) geoms;
  MJCL_LIST(uint32_t) passing_meshes;  // ids in the core, which each picture uses again in order
  size_t used_passing_meshes;

  MJCL_LIST(uint32_t) counting;  // 0, 1, 2, ...: the faces of triangles that share no vertex
  MJCL_LIST(int32_t) segids;     // (height x width x 2)
  MJCL_LIST(float) depths;       // (height x width)
};

// camera.c. Sets camera, forward and room_scale. False if the pose holds NaN or infinity, or
// has no direction.
bool mjcl_visual_place_camera(mjcl_visual* visual);

// scene.c. Draws the scene that has been read, from the camera that has been placed.
mjcl_status mjcl_visual_draw(mjcl_visual* visual, mjcl_pass pass, const mjcl_frames* frames,
                             mjcl_error* error);

// film.c. The colour picture, or what the scene's flags put in its place, and its border.
mjcl_status mjcl_visual_draw_rgb(mjcl_visual* visual, uint8_t* rgb, mjcl_error* error);

// Whether the core takes these numbers; those of a simulation that has diverged it does not.
static inline bool mjcl_are_drawable(const float* values, size_t count) {
  bool are_drawable = true;
  for (size_t i = 0; i < count; i++) {
    are_drawable &= fabsf(values[i]) <= 1e10f;
  }
  return are_drawable;
}

// parts.c. An mjvGeom becomes any number of parts. Each starts as a copy of `base`, which
// has the geom's material, flags and ids, and no shape or pose.
mjcl_status mjcl_visual_add(mjcl_visual* visual, const mjcl_geom* part, mjcl_error* error);
mjcl_status mjcl_visual_add_rod(mjcl_visual* visual, const mjcl_geom* base, mjcl_vec from,
                                mjcl_vec to, double radius_m, mjcl_error* error);
// For a mesh that lasts one picture. Without faces, each three vertices are a triangle.
mjcl_status mjcl_visual_add_mesh(mjcl_visual* visual, const mjcl_geom* part, mjcl_mesh mesh,
                                 mjcl_error* error);
// Gives a part the pose of its mjvGeom.
mjcl_status mjcl_visual_pose(mjcl_visual* visual, const mjcl_mjv_geom* source, mjcl_geom* part,
                             mjcl_error* error);
mjcl_vec mjcl_visual_point(const mjcl_mjv_geom* source, mjcl_vec point_geom);
mjcl_texture_use mjcl_visual_texture(const mjcl_visual* visual, const mjcl_mjv_geom* source);
mjcl_status mjcl_visual_warn_undrawable(mjcl_visual* visual, mjcl_error* error);

// geoms.c
mjcl_status mjcl_visual_import_geoms(mjcl_visual* visual, mjcl_error* error);

// The parts of each type of geom.
typedef mjcl_status mjcl_part_maker(mjcl_visual* visual, const mjcl_mjv_geom* source,
                                    const mjcl_geom* base, mjcl_error* error);
mjcl_part_maker mjcl_visual_add_arrow, mjcl_visual_add_triangle, mjcl_visual_add_disc;  // markers
mjcl_part_maker mjcl_visual_add_line, mjcl_visual_add_line_box;                         // lines
mjcl_part_maker mjcl_visual_add_skin, mjcl_visual_add_flex;                             // soft

#endif  // MJCL_MUJOCO_VISUAL_INSIDE_H_
