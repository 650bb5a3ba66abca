// Renders a MuJoCo model that is given as a view of named arrays. Nothing here depends on the
// layout of MuJoCo's structs, so one build serves every release from 3.3.0 on.
//
// C programs include <mjcl/mujoco.h>, which fills the view from an mjModel.
#ifndef MJCL_MUJOCO_VIEW_H_
#define MJCL_MUJOCO_VIEW_H_

#include <mjcl/mjcl.h>

#ifdef __cplusplus
extern "C" {
#endif

//---------------------------------------------------------------------------------------- the view

// A field of one of MuJoCo's structs. Elements of one byte are unsigned; wider integers, signed.
typedef struct mjcl_array {
  const char* name;  // as in C: "geom_size", "vis.map.znear"
  const void* data;
  size_t count;  // elements, over all axes
  uint32_t element_bytes;
  bool is_real;
} mjcl_array;

// Where an mjData keeps its pointer to each of these arrays, in bytes from its start.
typedef struct mjcl_data_offsets {
  size_t qpos;
  size_t mocap_pos;
  size_t mocap_quat;
  size_t xpos;
  size_t xquat;
  size_t ten_length;
  size_t ten_wrapadr;
  size_t ten_wrapnum;
  size_t wrap_obj;
  size_t wrap_xpos;
  size_t flexvert_xpos;
} mjcl_data_offsets;

// The MuJoCo library that the model belongs to. It does all kinematics.
typedef struct mjcl_engine {
  int version;        // mj_version()
  const void* model;  // the mjModel
  mjcl_data_offsets offsets;
  size_t time_offset;         // of mjData.time; 0: not known
  size_t enableflags_offset;  // of mjModel.opt.enableflags; likewise
  void* (*mj_makeData)(const void* model);
  void (*mj_deleteData)(void* data);
  void (*mj_kinematics)(const void* model, void* data);
  void (*mj_comPos)(const void* model, void* data);
  void (*mj_tendon)(const void* model, void* data);
  void (*mj_flex)(const void* model, void* data);
  void (*mju_free)(void* memory);
  // NULL before MuJoCo 3.17.
  int (*mj_loadTexture)(const void* model, int id, uint8_t** texels, int* width, int* height,
                        int* colorspace, char* error, int error_size);
} mjcl_engine;

typedef struct mjcl_model_view {
  mjcl_engine engine;
  const mjcl_array* arrays;  // in any order; those that mjcl does not know are passed over
  size_t array_count;
} mjcl_model_view;

// The name of each array that mjcl reads, then NULL. Some exist only in some releases.
MJCL_API const char* const* mjcl_mujoco_array_names(void);

//----------------------------------------------------------------------------------------- options

typedef enum mjcl_camera_source {
  MJCL_CAMERA_MODEL,     // the model's camera `name`, else `id`; id -1 is its default free camera
  MJCL_CAMERA_FREE,      // looks at `lookat`, as an mjvCamera
  MJCL_CAMERA_TRACKING,  // looks at the centre of mass of the subtree of body `name`, else `id`
  MJCL_CAMERA_POSED,     // at `camera_from_body`, on body `name`, else `id`; 0 is the world
} mjcl_camera_source;

typedef struct mjcl_mujoco_camera {
  mjcl_camera_source source;
  const char* name;
  int32_t id;
  double lookat[3];  // these five: free and tracking cameras
  double distance;
  double azimuth_deg;
  double elevation_deg;
  bool orthographic;
  double camera_from_body[12];  // (3 x 4), row-major: OpenCV's [R | t]
  // The rest replaces, where it is not zero, what the source or the renderer gives.
  uint32_t width_px;
  uint32_t height_px;
  double near_m;
  double far_m;
  double intrinsics[9];  // OpenCV's (3 x 3) matrix. With it, the next two replace the lens too.
  double distortion[8];  // as in mjcl_camera
  bool fisheye;
} mjcl_mujoco_camera;

// The flags of mjvOption that change how a model itself is drawn.
typedef enum mjcl_show {
  MJCL_SHOW_TEXTURE = 1 << 0,
  MJCL_SHOW_TENDON = 1 << 1,
  MJCL_SHOW_STATIC = 1 << 2,
  MJCL_SHOW_SKIN = 1 << 3,
  MJCL_SHOW_FLEXVERT = 1 << 4,
  MJCL_SHOW_FLEXEDGE = 1 << 5,
  MJCL_SHOW_FLEXFACE = 1 << 6,
  MJCL_SHOW_FLEXSKIN = 1 << 7,
  MJCL_SHOW_TRANSPARENT = 1 << 8,
  MJCL_SHOW_CONVEXHULL = 1 << 9,
} mjcl_show;

// The part of an mjvOption that a batch follows.
typedef struct mjcl_scene_option {
  uint8_t geomgroup[6];
  uint8_t sitegroup[6];
  uint8_t tendongroup[6];
  uint8_t flexgroup[6];
  uint8_t skingroup[6];
  uint32_t show;  // mjcl_show
} mjcl_scene_option;

// A body, by name or, if that is NULL, by id.
typedef struct mjcl_body_ref {
  const char* name;
  int32_t id;
} mjcl_body_ref;

// Zero means "default" in every field.
typedef struct mjcl_mujoco_desc {
  uint32_t width_px;                  // default 84
  uint32_t height_px;                 // default 84
  const mjcl_mujoco_camera* cameras;  // default: all of the model's, else its free camera
  uint32_t camera_count;
  uint32_t samples;  // per pixel: 1, 2, 4, 8 or 16; default: the model's offsamples
  bool disable_shadows;
  bool disable_reflections;
  bool disable_skybox;
  bool disable_haze;
  bool fog;
  bool unlimited_shadows;                 // also outside MuJoCo's shadow window
  bool pixel_lighting;                    // MuJoCo lights vertices
  const mjcl_scene_option* scene_option;  // default: MuJoCo's
  // The subtrees that count as `coverage`. Default: each top-level tree with a joint.
  const mjcl_body_ref* foreground;
  uint32_t foreground_count;
  mjcl_device_desc device;
} mjcl_mujoco_desc;

//--------------------------------------------------------------------------------------- rendering

// The states of a batch: exactly one of `datas`, `qpos`, and `xpos` with `xquat`.
typedef struct mjcl_mujoco_states {
  size_t env_count;
  // (env_count) mjData pointers, of models with the same sizes. One that has no poses yet, being
  // new or just reset, is drawn from its qpos.
  const void* const* datas;
  const double* qpos;        // (env_count x nq)
  const double* mocap_pos;   // (env_count x nmocap x 3), with qpos; default: the model's
  const double* mocap_quat;  // (env_count x nmocap x 4), likewise
  const float* xpos;         // (env_count x nbody x 3)
  const float* xquat;        // (env_count x nbody x 4)
  // Render only these environments, in this order; the frames then hold `selected_count`.
  const int64_t* selected;
  size_t selected_count;
  const double* time;  // (env_count) seconds, for formulas that move; default: mjData's, else 0
} mjcl_mujoco_states;

typedef struct mjcl_mujoco mjcl_mujoco;

// The model must outlive the renderer, which reads its geom, site, material, light and camera
// arrays again at each render. The view and `desc`, which may be NULL, are copied.
MJCL_API mjcl_status mjcl_mujoco_create_from_view(const mjcl_model_view* view,
                                                  const mjcl_mujoco_desc* desc,
                                                  mjcl_mujoco** renderer_out, mjcl_error* error);
MJCL_API void mjcl_mujoco_destroy(mjcl_mujoco* renderer);

// Replaces every option but the device. After a failure the old ones still hold.
MJCL_API mjcl_status mjcl_mujoco_configure(mjcl_mujoco* renderer, const mjcl_mujoco_desc* desc,
                                           mjcl_error* error);

MJCL_API mjcl_status mjcl_mujoco_render_states(mjcl_mujoco* renderer,
                                               const mjcl_mujoco_states* states,
                                               const mjcl_frames* frames, mjcl_error* error);

// Cuts all that a render would show into triangles, by the model's numslices and numstacks. An
// infinite plane ends 10 times stat.extent from its centre. The state plays no part: a tendon gets
// the most links that it can have.
MJCL_API mjcl_status mjcl_mujoco_tessellate(mjcl_mujoco* renderer, mjcl_topology* topology_out,
                                            mjcl_error* error);

// Puts the vertices of the last topology into the world. After an edit that adds, removes or
// reshapes a geom it fails, until you tessellate again.
MJCL_API mjcl_status mjcl_mujoco_world_meshes(mjcl_mujoco* renderer,
                                              const mjcl_mujoco_states* states,
                                              const mjcl_vertices* vertices, mjcl_error* error);

typedef enum mjcl_asset { MJCL_ASSET_MESH, MJCL_ASSET_TEXTURE, MJCL_ASSET_HFIELD } mjcl_asset;

// Reads a mesh, texture or height field from the model again, after you have edited it.
MJCL_API mjcl_status mjcl_mujoco_upload(mjcl_mujoco* renderer, mjcl_asset asset, int32_t id,
                                        mjcl_error* error);

// The scene as last imported: its cameras give the number and sizes of the pictures. Valid until
// the next call that takes a renderer which is not const.
MJCL_API const mjcl_scene* mjcl_mujoco_scene(const mjcl_mujoco* renderer);

// The core renderer inside, for mjcl_renderer_device, mjcl_renderer_pixel_count and
// mjcl_point_cloud.
MJCL_API mjcl_renderer* mjcl_mujoco_core(const mjcl_mujoco* renderer);

// The next warning that has not been returned yet, or NULL. Each names something that is drawn
// otherwise than asked. Check after creating a renderer and after a render.
MJCL_API const char* mjcl_mujoco_next_warning(mjcl_mujoco* renderer);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_VIEW_H_
