// The structs of an mjvScene in one fixed layout, and how to copy a release's own into them.
// Members have MuJoCo's names and types. One that the release lacks reads as zero.
#ifndef MJCL_MUJOCO_VISUAL_LAYOUT_H_
#define MJCL_MUJOCO_VISUAL_LAYOUT_H_

#include <mjcl/mujoco_scene.h>

// More of mjtGeom, and mjCAT_DECOR. These too are the same in all releases that have them.
enum {
  MJ_ARROW = 100,
  MJ_ARROW_WITHOUT_WEDGES,
  MJ_ARROW_BOTH_WAYS,
  MJ_LINE,
  MJ_LINE_BOX,
  MJ_VISUAL_FLEX,
  MJ_VISUAL_SKIN,
  MJ_LABEL,
  MJ_TRIANGLE,
  MJ_DISC,
  MJ_NO_GEOM = 1001,
};
enum { MJ_CATEGORY_DECOR = 4 };
#define MJ_OPAQUE_ALPHA 0.995f  // a geom with less is transparent

typedef struct mjcl_mjv_geom {
  int32_t type, dataid, objtype, objid, category, matid, texid, texuniform, texcoord, segid;
  float size[3], pos[3], mat[9];
  float rgba[4], emission, specular, shininess, reflectance, texrepeat[2];
  uint8_t castshadow;
  char label[100];
} mjcl_mjv_geom;

typedef struct mjcl_mjv_light {
  int32_t type;
  float pos[3], dir[3], attenuation[3], cutoff, exponent, ambient[3], diffuse[3], specular[3];
  uint8_t directional, castshadow;
} mjcl_mjv_light;

typedef struct mjcl_mjv_camera {
  float pos[3], forward[3], up[3];
  float frustum_center, frustum_width, frustum_bottom, frustum_top, frustum_near, frustum_far;
  int32_t orthographic, projection;
  float distortion[8];
} mjcl_mjv_camera;

typedef struct mjcl_mjv_scene {
  int32_t maxgeom, ngeom, nlight, nflex, nskin, stereo, framewidth;
  const int32_t *flexedgeadr, *flexedgenum, *flexvertadr, *flexvertnum, *flexfaceadr;
  const int32_t *flexfaceused, *flexedge, *skinfacenum, *skinvertadr, *skinvertnum;
  const float *flexvert, *flexface, *flexnormal, *flextexcoord, *skinvert, *skinnormal;
  uint8_t flexvertopt, flexedgeopt, flexskinopt, enabletransform;
  float translate[3], rotate[4], scale, framergb[3];
  struct {
    uint8_t SHADOW, WIREFRAME, REFLECTION, ADDITIVE, SKYBOX, FOG, HAZE, DEPTH, SEGMENT, IDCOLOR;
    uint8_t CULL_FACE;
  } flags;
  const char* source;  // the mjvScene itself
} mjcl_mjv_scene;

enum { MJCL_MOST_MEMBERS = 48 };

// The copies that turn one of a release's structs into ours.
typedef struct mjcl_struct_map {
  struct {
    size_t from, to, size_bytes;
  } members[MJCL_MOST_MEMBERS];
  size_t count;
} mjcl_struct_map;

typedef struct mjcl_mjv_layout {
  mjcl_struct_map scene, geom, light, camera;
  mjcl_field geoms, lights, cameras;  // where the scene keeps them
  bool has_geom_textures;             // else a geom's material has its texture
  bool has_geom_castshadow;
} mjcl_mjv_layout;

mjcl_status mjcl_mjv_bind(mjcl_mjv_layout* layout, const mjcl_scene_layout* given,
                          mjcl_error* error);

// Fails if the scene counts more geoms or lights than it has room for.
mjcl_status mjcl_mjv_read_scene(const mjcl_mjv_layout* layout, const void* source,
                                mjcl_mjv_scene* scene, mjcl_error* error);
mjcl_mjv_geom mjcl_mjv_read_geom(const mjcl_mjv_layout* layout, const mjcl_mjv_scene* scene,
                                 size_t index);
mjcl_mjv_light mjcl_mjv_read_light(const mjcl_mjv_layout* layout, const mjcl_mjv_scene* scene,
                                   size_t index);
mjcl_mjv_camera mjcl_mjv_read_camera(const mjcl_mjv_layout* layout, const mjcl_mjv_scene* scene,
                                     size_t eye);

#endif  // MJCL_MUJOCO_VISUAL_LAYOUT_H_
