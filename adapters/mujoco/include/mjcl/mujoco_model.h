// Describes an mjModel to the library, and checks an mjData against it. <mjcl/mujoco.h> includes
// this, and says why it is all in a header.
#ifndef MJCL_MUJOCO_MODEL_VIEW_H_
#define MJCL_MUJOCO_MODEL_VIEW_H_

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <mujoco/mjxmacro.h>
#include <mujoco/mujoco.h>

#include <mjcl/mujoco_view.h>

// MuJoCo's lists of fields expand X for each, and wrap sizes in MJ_M. A caller may use both too.
#pragma push_macro("X")
#pragma push_macro("MJ_M")
#undef X
#undef MJ_M
#define MJ_M(size) model->size

// The members of mjModel that mjcl reads and MJMODEL_POINTERS does not list.
// clang-format off
#define MJCL_MEMBERS(SCALAR, VECTOR)                                                            \
  SCALAR(stat.extent) VECTOR(stat.center) VECTOR(opt.gravity) SCALAR(opt.disableflags)          \
  SCALAR(vis.global.fovy) SCALAR(vis.global.orthographic) SCALAR(vis.global.azimuth)            \
  SCALAR(vis.global.elevation) SCALAR(vis.global.linewidth)                                     \
  SCALAR(vis.quality.shadowsize) SCALAR(vis.quality.offsamples) SCALAR(vis.quality.numslices)   \
  SCALAR(vis.quality.numstacks) SCALAR(vis.quality.numquads)                                    \
  VECTOR(vis.headlight.ambient) VECTOR(vis.headlight.diffuse) VECTOR(vis.headlight.specular)    \
  SCALAR(vis.headlight.active)                                                                  \
  SCALAR(vis.map.alpha) SCALAR(vis.map.fogstart) SCALAR(vis.map.fogend) SCALAR(vis.map.znear)   \
  SCALAR(vis.map.zfar) SCALAR(vis.map.haze) SCALAR(vis.map.shadowclip)                          \
  SCALAR(vis.map.shadowscale)                                                                   \
  SCALAR(stat.meansize) SCALAR(vis.scale.slidercrank)                                           \
  VECTOR(vis.rgba.slidercrank) VECTOR(vis.rgba.crankbroken)                                     \
  VECTOR(vis.rgba.fog) VECTOR(vis.rgba.haze) VECTOR(vis.rgba.constraint)
// clang-format on

// Marks a function that names hundreds of members. Instrumenting one takes a compiler half a
// minute.
#define MJCL_FOR_EACH_ARRAY __attribute__((no_sanitize("address", "undefined")))

// How many arrays the view of an mjModel has.
#define X(...) +1  // NOLINT(bugprone-macro-parentheses): one term of the sum below
enum { MJCL_MUJOCO_ARRAY_COUNT = 0 MJMODEL_POINTERS MJCL_MEMBERS(X, X) };
#undef X

// mjcl_engine takes untyped pointers, and to call a function through another type is undefined.
static inline void* mjcl_call_make_data(const void* model) {
  return mj_makeData((const mjModel*)model);
}
static inline void mjcl_call_delete_data(void* data) { mj_deleteData((mjData*)data); }
static inline void mjcl_call_kinematics(const void* model, void* data) {
  mj_kinematics((const mjModel*)model, (mjData*)data);
}
static inline void mjcl_call_com_pos(const void* model, void* data) {
  mj_comPos((const mjModel*)model, (mjData*)data);
}
static inline void mjcl_call_tendon(const void* model, void* data) {
  mj_tendon((const mjModel*)model, (mjData*)data);
}
static inline void mjcl_call_flex(const void* model, void* data) {
  mj_flex((const mjModel*)model, (mjData*)data);
}
#if mjVERSION_HEADER >= 3017000
static inline int mjcl_call_load_texture(const void* model, int id, uint8_t** texels, int* width,
                                         int* height, int* colorspace, char* error,
                                         int error_size) {
  return mj_loadTexture((const mjModel*)model, id, texels, width, height, colorspace, error,
                        error_size);
}
#endif

// Fails unless the MuJoCo that is running has the structs that this file was compiled for.
static inline mjcl_status mjcl_mujoco_check_build(mjcl_error* error) {
  if (mj_version() != mjVERSION_HEADER) {
    return mjcl_fail(error, MJCL_ERROR_ARGUMENT,
                     "this program was compiled with the headers of MuJoCo version %d but runs "
                     "with version %d (%s); rebuild it with the headers and the library of one "
                     "release",
                     mjVERSION_HEADER, mj_version(), mj_versionString());
  }
#ifdef mjUSESINGLE
  return mjcl_fail(error, MJCL_ERROR_ARGUMENT,
                   "mjtNum is float, and mjcl needs double; rebuild MuJoCo and this program "
                   "without mjUSESINGLE, or use an official release");
#else
  return MJCL_OK;
#endif
}

static inline mjcl_engine mjcl_mujoco_engine(const mjModel* model) {
  mjcl_engine engine;
  memset(&engine, 0, sizeof engine);
  engine.version = mj_version();
  engine.model = model;
  engine.offsets.qpos = offsetof(mjData, qpos);
  engine.offsets.mocap_pos = offsetof(mjData, mocap_pos);
  engine.offsets.mocap_quat = offsetof(mjData, mocap_quat);
  engine.offsets.xpos = offsetof(mjData, xpos);
  engine.offsets.xquat = offsetof(mjData, xquat);
  engine.offsets.ten_length = offsetof(mjData, ten_length);
  engine.offsets.ten_wrapadr = offsetof(mjData, ten_wrapadr);
  engine.offsets.ten_wrapnum = offsetof(mjData, ten_wrapnum);
  engine.offsets.wrap_obj = offsetof(mjData, wrap_obj);
  engine.offsets.wrap_xpos = offsetof(mjData, wrap_xpos);
  engine.offsets.flexvert_xpos = offsetof(mjData, flexvert_xpos);
  engine.time_offset = offsetof(mjData, time);
  engine.enableflags_offset = offsetof(mjModel, opt.enableflags);
  engine.mj_makeData = mjcl_call_make_data;
  engine.mj_deleteData = mjcl_call_delete_data;
  engine.mj_kinematics = mjcl_call_kinematics;
  engine.mj_comPos = mjcl_call_com_pos;
  engine.mj_tendon = mjcl_call_tendon;
  engine.mj_flex = mjcl_call_flex;
  engine.mju_free = mju_free;
#if mjVERSION_HEADER >= 3017000
  engine.mj_loadTexture = mjcl_call_load_texture;
#endif
  return engine;
}

// Describes `model` in `arrays`, which the view points to. Both point into the model.
MJCL_FOR_EACH_ARRAY static inline mjcl_status mjcl_mujoco_view(
    const mjModel* model, mjcl_array arrays[MJCL_MUJOCO_ARRAY_COUNT], mjcl_model_view* view_out,
    mjcl_error* error) {
  if (!model) {
    return mjcl_fail(error, MJCL_ERROR_ARGUMENT, "model is NULL; it must be an mjModel");
  }
  const mjcl_status status = mjcl_mujoco_check_build(error);
  if (status != MJCL_OK) {
    return status;
  }

  // Only a real type keeps a half.
#define MJCL_ARRAY(name, data, count) \
  {name, data, count, sizeof *(data), (__typeof__(+*(data)))1 / 2 > 0},
#define MJCL_SCALAR(member) MJCL_ARRAY(#member, &model->member, 1)
#define MJCL_VECTOR(member) \
  MJCL_ARRAY(#member, model->member, sizeof model->member / sizeof *model->member)
#define X(type, name, rows, columns) \
  MJCL_ARRAY(#name, model->name, (size_t)model->rows*(size_t)(columns))
  const mjcl_array all[] = {MJMODEL_POINTERS MJCL_MEMBERS(MJCL_SCALAR, MJCL_VECTOR)};
#undef X
#undef MJCL_VECTOR
#undef MJCL_SCALAR
#undef MJCL_ARRAY

  memcpy(arrays, all, sizeof all);
  view_out->engine = mjcl_mujoco_engine(model);
  view_out->arrays = arrays;
  view_out->array_count = MJCL_MUJOCO_ARRAY_COUNT;
  return MJCL_OK;
}

// Whether `data` is laid out for the sizes of `model`. An mjData does not record its sizes, but its
// arrays follow each other in one buffer, each on a 64-byte boundary. A difference that hides in
// that padding goes unnoticed, and cannot lead a read out of bounds.
MJCL_FOR_EACH_ARRAY static inline bool mjcl_mujoco_data_fits(const mjModel* model,
                                                             const mjData* data) {
  const uintptr_t start = (uintptr_t)data->buffer;
  uintptr_t end = start;
  uintptr_t misplaced = 0;
#define X(type, name, rows, columns)                           \
  misplaced |= (uintptr_t)data->name ^ ((end + 63) / 64 * 64); \
  end = (uintptr_t)data->name + sizeof(type) * (size_t)model->rows * (size_t)(columns);
  MJDATA_POINTERS
#undef X
  return !misplaced && end - start <= (uintptr_t)data->nbuffer;
}

#undef MJCL_FOR_EACH_ARRAY
#undef MJCL_MEMBERS
#pragma pop_macro("MJ_M")
#pragma pop_macro("X")

#endif  // MJCL_MUJOCO_MODEL_VIEW_H_
