// Draws an mjvScene, as mjr_render does, without OpenGL. The scene's structs are read through a
// list of named fields, so one build serves every release of MuJoCo from 3.3.0 on.
//
// C programs include <mjcl/mujoco.h>, which fills that list from MuJoCo's headers.
#ifndef MJCL_MUJOCO_SCENE_H_
#define MJCL_MUJOCO_SCENE_H_

#include <mjcl/mujoco_view.h>

#ifdef __cplusplus
extern "C" {
#endif

// A member of mjvScene, mjvGeom, mjvLight or mjvGLCamera, or one of the scene's flags.
typedef struct mjcl_field {
  const char* name;  // "mjvGeom.size", "mjvScene.flags[mjRND_FOG]"
  size_t offset;     // in bytes from the start of its struct
  size_t size_bytes;
  size_t element_bytes;  // of an array's element or a pointer's target; else as size_bytes
} mjcl_field;

typedef struct mjcl_scene_layout {
  const mjcl_field* fields;  // in any order; those that mjcl does not know are passed over
  size_t field_count;
} mjcl_scene_layout;

// Zero means "default" in every field.
typedef struct mjcl_visual_desc {
  uint32_t width_px;   // default 320
  uint32_t height_px;  // default 240
  mjcl_device_desc device;
} mjcl_visual_desc;

// What a pixel holds, as in mjcl_frames.
typedef enum mjcl_visual_output {
  MJCL_VISUAL_RGB,           // 3 uint8_t
  MJCL_VISUAL_DEPTH,         // 1 float
  MJCL_VISUAL_SEGMENTATION,  // 2 int32_t: the geom's objid and objtype
} mjcl_visual_output;

// Takes the place of an mjrContext.
typedef struct mjcl_visual mjcl_visual;

// The model must outlive the renderer. The view, the layout and `desc`, which may be NULL, are
// copied. On failure *renderer_out is NULL.
MJCL_API mjcl_status mjcl_visual_create_from_view(const mjcl_model_view* view,
                                                  const mjcl_scene_layout* layout,
                                                  const mjcl_visual_desc* desc,
                                                  mjcl_visual** renderer_out, mjcl_error* error);
MJCL_API void mjcl_visual_destroy(mjcl_visual* renderer);

// Draws `scene`, an mjvScene of the renderer's model, which it only reads. `pixels` is
// (height x width), with row 0 at the top.
MJCL_API mjcl_status mjcl_visual_render(mjcl_visual* renderer, const void* scene,
                                        mjcl_visual_output output, void* pixels, mjcl_error* error);

// As mjcl_mujoco_upload and mjcl_mujoco_next_warning.
MJCL_API mjcl_status mjcl_visual_upload(mjcl_visual* renderer, mjcl_asset asset, int32_t id,
                                        mjcl_error* error);
MJCL_API const char* mjcl_visual_next_warning(mjcl_visual* renderer);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_SCENE_H_
