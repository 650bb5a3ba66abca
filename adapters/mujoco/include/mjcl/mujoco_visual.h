// Draws an mjvScene from C or C++, in place of mjr_makeContext, mjr_render and mjr_readPixels.
//
// <mjcl/mujoco.h> includes this header, which is compiled with your program, against your MuJoCo.
// The rest of the renderer is in <mjcl/mujoco_scene.h>.
#ifndef MJCL_MUJOCO_VISUAL_H_
#define MJCL_MUJOCO_VISUAL_H_

#include <mjcl/mujoco_model.h>
#include <mjcl/mujoco_scene.h>

// The layout of this release's mjvScene. It lasts as long as the program.
static inline mjcl_scene_layout mjcl_visual_layout(void) {
  // clang-format off
#define MJCL_FIELD(type, name, element) \
  {#type "." #name, offsetof(type, name), sizeof(__typeof__(((type*)0)->name)), sizeof(element)},
#define MJCL_ONE(type, name) MJCL_FIELD(type, name, ((type*)0)->name)
#define MJCL_MANY(type, name) MJCL_FIELD(type, name, *((type*)0)->name)
#define MJCL_FLAG(name) {"mjvScene.flags[" #name "]", offsetof(mjvScene, flags) + (name), 1, 1},
  static const mjcl_field fields[] = {
      MJCL_ONE(mjvGeom, type) MJCL_ONE(mjvGeom, dataid) MJCL_ONE(mjvGeom, objtype)
      MJCL_ONE(mjvGeom, objid) MJCL_ONE(mjvGeom, category) MJCL_ONE(mjvGeom, matid)
      MJCL_ONE(mjvGeom, texcoord) MJCL_ONE(mjvGeom, segid) MJCL_MANY(mjvGeom, size)
      MJCL_MANY(mjvGeom, pos) MJCL_MANY(mjvGeom, mat) MJCL_MANY(mjvGeom, rgba)
      MJCL_ONE(mjvGeom, emission) MJCL_ONE(mjvGeom, specular) MJCL_ONE(mjvGeom, shininess)
      MJCL_ONE(mjvGeom, reflectance) MJCL_MANY(mjvGeom, label)

      MJCL_MANY(mjvLight, pos) MJCL_MANY(mjvLight, dir) MJCL_MANY(mjvLight, attenuation)
      MJCL_ONE(mjvLight, cutoff) MJCL_ONE(mjvLight, exponent) MJCL_MANY(mjvLight, ambient)
      MJCL_MANY(mjvLight, diffuse) MJCL_MANY(mjvLight, specular) MJCL_ONE(mjvLight, castshadow)

      MJCL_MANY(mjvGLCamera, pos) MJCL_MANY(mjvGLCamera, forward) MJCL_MANY(mjvGLCamera, up)
      MJCL_ONE(mjvGLCamera, frustum_center) MJCL_ONE(mjvGLCamera, frustum_width)
      MJCL_ONE(mjvGLCamera, frustum_bottom) MJCL_ONE(mjvGLCamera, frustum_top)
      MJCL_ONE(mjvGLCamera, frustum_near) MJCL_ONE(mjvGLCamera, frustum_far)
      MJCL_ONE(mjvGLCamera, orthographic)

      MJCL_ONE(mjvScene, maxgeom) MJCL_ONE(mjvScene, ngeom) MJCL_MANY(mjvScene, geoms)
      MJCL_ONE(mjvScene, nlight) MJCL_MANY(mjvScene, lights) MJCL_MANY(mjvScene, camera)
      MJCL_ONE(mjvScene, nflex) MJCL_MANY(mjvScene, flexedgeadr) MJCL_MANY(mjvScene, flexedgenum)
      MJCL_MANY(mjvScene, flexvertadr) MJCL_MANY(mjvScene, flexvertnum)
      MJCL_MANY(mjvScene, flexfaceadr) MJCL_MANY(mjvScene, flexfaceused)
      MJCL_MANY(mjvScene, flexedge) MJCL_MANY(mjvScene, flexvert) MJCL_MANY(mjvScene, flexface)
      MJCL_MANY(mjvScene, flexnormal) MJCL_MANY(mjvScene, flextexcoord)
      MJCL_ONE(mjvScene, flexvertopt) MJCL_ONE(mjvScene, flexedgeopt)
      MJCL_ONE(mjvScene, flexskinopt) MJCL_ONE(mjvScene, nskin) MJCL_MANY(mjvScene, skinfacenum)
      MJCL_MANY(mjvScene, skinvertadr) MJCL_MANY(mjvScene, skinvertnum)
      MJCL_MANY(mjvScene, skinvert) MJCL_MANY(mjvScene, skinnormal)
      MJCL_ONE(mjvScene, enabletransform) MJCL_MANY(mjvScene, translate)
      MJCL_MANY(mjvScene, rotate) MJCL_ONE(mjvScene, scale) MJCL_ONE(mjvScene, stereo)
      MJCL_ONE(mjvScene, framewidth) MJCL_MANY(mjvScene, framergb)

      MJCL_FLAG(mjRND_SHADOW) MJCL_FLAG(mjRND_WIREFRAME) MJCL_FLAG(mjRND_REFLECTION)
      MJCL_FLAG(mjRND_ADDITIVE) MJCL_FLAG(mjRND_SKYBOX) MJCL_FLAG(mjRND_FOG) MJCL_FLAG(mjRND_HAZE)
      MJCL_FLAG(mjRND_SEGMENT) MJCL_FLAG(mjRND_IDCOLOR) MJCL_FLAG(mjRND_CULL_FACE)
#if mjVERSION_HEADER >= 333
      MJCL_ONE(mjvLight, type)
#else
      MJCL_ONE(mjvLight, directional)
#endif
#if mjVERSION_HEADER >= 3005000
      MJCL_FLAG(mjRND_DEPTH)
#endif
#if mjVERSION_HEADER >= 3011000
      MJCL_ONE(mjvGeom, texid) MJCL_ONE(mjvGeom, texuniform) MJCL_MANY(mjvGeom, texrepeat)
#endif
#if mjVERSION_HEADER > 3017000
      MJCL_ONE(mjvGeom, castshadow)
#endif
#ifdef mjNDISTCOEF
      MJCL_ONE(mjvGLCamera, projection) MJCL_MANY(mjvGLCamera, distortion)
#endif
  };
#undef MJCL_FLAG
#undef MJCL_MANY
#undef MJCL_ONE
#undef MJCL_FIELD
  // clang-format on
  const mjcl_scene_layout layout = {fields, sizeof fields / sizeof *fields};
  return layout;
}

// The model must outlive the renderer; free that with mjcl_visual_destroy. `desc` may be NULL. On
// failure *renderer_out is NULL.
static inline mjcl_status mjcl_visual_create(const mjModel* model, const mjcl_visual_desc* desc,
                                             mjcl_visual** renderer_out, mjcl_error* error) {
  if (renderer_out) {
    *renderer_out = NULL;
  }
  mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT];
  mjcl_model_view view;
  const mjcl_status status = mjcl_mujoco_view(model, arrays, &view, error);
  if (status != MJCL_OK) {
    return status;
  }
  const mjcl_scene_layout layout = mjcl_visual_layout();
  return mjcl_visual_create_from_view(&view, &layout, desc, renderer_out, error);
}

#endif  // MJCL_MUJOCO_VISUAL_H_
