// All that a shader's stages see (docs/shaders.md).

#define SHADER_MEMBER(type, name, size) type name;

typedef struct {
  SHADER_UNIFORMS
  char end_of_members;  // a struct must have one
} shader_uniforms;

typedef struct {
  SHADER_TEXTURES
  char end_of_members;
} shader_textures;

typedef struct {
  int kind;  // mjcl_light_kind
  float3 position;
  float3 direction;  // the way that it travels
  float3 ambient, diffuse, specular;
  float3 attenuation;
  float cos_cutoff, exponent;
} shader_light;

typedef struct {
  float3 eye;
  float3 right, up, back;  // the camera's axes
  float2 size_px;
  float near, far;
#if SHADER_READS_TIME
  float time;
#endif
  bool is_orthographic;
  shader_light light;  // the first that is no headlight, else the headlight, else a black one
  int light_count;
  global const shader_uniforms* uniforms;
  global const shader_textures* textures;

  // Not for shaders.
  const world* w;
  global const mjcl_frustum* camera;
  int light_id;
} shader_scene;

// Positions and directions are in the world, except for `object_position`.
typedef struct {
  float3 position, normal;
  float3 object_position;
#if SHADER_READS_UV
  float2 uv;
#endif
  float3 color;
  int object_id, object_type;
} shader_vertex;

typedef struct {
#if SHADER_MOVES
  float3 position, normal;
#endif
  SHADER_VARYINGS(SHADER_MEMBER)
  char end_of_members;
} shader_corner;

typedef struct {
  float3 position, normal;
  float3 object_position;
#if SHADER_READS_UV
  float2 uv;
#endif
#if SHADER_READS_TANGENTS
  float3 tangent, bitangent, normal_texel;
#endif
  float3 color, texel;
  float alpha;
  float emission, specular, exponent;
  float2 pixel;
  float depth;
  bool is_front;
  int object_id, object_type;
#if SHADER_READS_SHADOW
  bool is_shadowed;
#endif
#if SHADER_READS_SHADOW_BITS
  uint shadow_bits;
#endif
  SHADER_VARYINGS(SHADER_MEMBER)
} shader_point;

typedef struct {
  float3 color;
  float alpha;
#if SHADER_READS_DEPTH
  float depth;
#endif
#if SHADER_READS_KEEP
  bool keep;
#endif
  SHADER_OUTPUTS(SHADER_MEMBER)
} shader_fragment;

// Past the last light, a black one.
INLINE shader_light scene_light(const shader_scene* scene, int index) {
  if (index < 0 || index >= scene->light_count) {
    return (shader_light){.kind = MJCL_LIGHT_DIRECTIONAL, .direction = -scene->back};
  }
  global const mjcl_light* light = light_of(scene->w, index);
  global const mjcl_frustum* aim = light->kind == MJCL_LIGHT_HEAD
                                       ? scene->camera
                                       : frustum_of(scene->w, light_frustum(scene->w, index));
  return (shader_light){light->kind,
                        load3(aim->origin),
                        load3(aim->axes[2]),
                        load3(light->ambient),
                        load3(light->diffuse),
                        load3(light->specular),
                        load3(light->attenuation),
                        light->kind == MJCL_LIGHT_SPOT ? aim->cos_cutoff : -1.0f,
                        light->exponent};
}

INLINE bool has_position(const shader_light* light) {
  return light->kind == MJCL_LIGHT_SPOT || light->kind == MJCL_LIGHT_POINT;
}

// The unit vector towards a light.
INLINE float3 to_light(const shader_light* light, float3 position) {
  return has_position(light) ? unit_or(light->position - position, 0.0f) : -light->direction;
}

// base ^ exponent for a base up to 1, and 0 for one that is not positive.
INLINE float falloff(float base, float exponent) {
  // Below this bound the result is under 1e-7, which spares most pixels the power.
  return base > 0.0f && exponent - base * exponent < 16.0f ? quick_pow(base, exponent) : 0.0f;
}

// What its cone and its attenuation leave of a light.
INLINE float light_strength(const shader_light* light, float3 position) {
  if (!has_position(light)) {
    return 1.0f;
  }
  const float3 offset = position - light->position;
  const float range = magnitude(offset);
  const float cosine = inner(offset, light->direction) / range;
  const float cone = light->kind != MJCL_LIGHT_SPOT ? 1.0f
                     : cosine >= light->cos_cutoff  ? falloff(cosine, light->exponent)
                                                    : 0.0f;
  return cone / inner(light->attenuation, (float3)(1.0f, range, range * range));
}

// A vector of the world along the camera's right, up and back.
INLINE float3 in_eye_space(const shader_scene* scene, float3 v) {
  return (float3)(inner(v, scene->right), inner(v, scene->up), inner(v, scene->back));
}

// Textures repeat.
INLINE float4 texel_at(const shader_scene* scene, mjcl_image image, int column, int row) {
  const int x = column % image.width, y = row % image.height;
  return scene->w->mesh_pool[(size_t)image.at + (y < 0 ? y + image.height : y) * image.width +
                             (x < 0 ? x + image.width : x)];
}

// In texels, from 0 to the image's size. NaN gives 0.
INLINE float2 place_in_image(mjcl_image image, float2 uv) {
  return GREATER(uv - floor(uv), (float2)0.0f) * (float2)(image.width, image.height);
}

INLINE float4 sample_nearest(const shader_scene* scene, mjcl_image image, float2 uv) {
  const float2 at = place_in_image(image, uv);
  return texel_at(scene, image, (int)at.x, (int)at.y);
}

INLINE float4 sample_linear(const shader_scene* scene, mjcl_image image, float2 uv) {
  const float2 at = place_in_image(image, uv) + 0.5f;
  const int x = (int)at.x, y = (int)at.y;
  return mix(mix(texel_at(scene, image, x - 1, y - 1), texel_at(scene, image, x, y - 1), at.x - x),
             mix(texel_at(scene, image, x - 1, y), texel_at(scene, image, x, y), at.x - x),
             at.y - y);
}

// The host puts the caller's bodies under these heads, after the kernels' source. Each stage gets
// its default's result in *out.
#define STAGE_INPUTS                                                 \
  const shader_scene *scene, global const shader_uniforms *uniforms, \
      global const shader_textures *textures
#define STAGE_ARGUMENTS(scene) scene, (scene)->uniforms, (scene)->textures
#define SHADER_VERTEX \
  INLINE void run_vertex(STAGE_INPUTS, const shader_vertex* in, shader_corner* out)
#define SHADER_PRIMITIVE_CHOOSER \
  INLINE bool run_primitive_chooser(STAGE_INPUTS, const shader_point* in, int count)
#define SHADER_INTERPOLATE                                                                  \
  INLINE void run_interpolate(STAGE_INPUTS, const shader_corner corners[3], float3 weights, \
                              float3 screen_weights, shader_point* out)
#define SHADER_FRAGMENT \
  INLINE void run_fragment(STAGE_INPUTS, const shader_point* in, shader_fragment* out)
#define SHADER_MIX                                                                           \
  INLINE void run_mix(STAGE_INPUTS, const shader_fragment* in, int count, float3 background, \
                      float2 pixel, shader_fragment* out)

// NOLINTBEGIN(clang-diagnostic-undefined-internal)
SHADER_VERTEX;
SHADER_PRIMITIVE_CHOOSER;
SHADER_INTERPOLATE;
SHADER_FRAGMENT;
SHADER_MIX;
// NOLINTEND(clang-diagnostic-undefined-internal)

INLINE int main_light(const world* w) {
  int id = 0;
  while (id < w->job->light_count && light_of(w, id)->kind == MJCL_LIGHT_HEAD) {
    id++;
  }
  return id < w->job->light_count ? id : 0;
}

INLINE shader_scene open_scene(const world* w, global const mjcl_view* view) {
  global const mjcl_frustum* camera = frustum_of(w, view - view_of(w, 0));
  const mjcl_row_place own = SHADING(w)->own_uniforms;
  shader_scene scene = {
      .eye = load3(camera->origin),
      .right = load3(camera->axes[0]),
      .up = -load3(camera->axes[1]),
      .back = -load3(camera->axes[2]),
      .size_px = (float2)(view->calibration.width_px, view->calibration.height_px),
      .near = camera->near_m,
      .far = camera->far_m,
      .is_orthographic = camera->is_parallel,
      .light_count = w->job->light_count,
      .uniforms = own.stride ? own_row(w, own) : SHADER_INPUT(w, void, uniforms),
      .textures = SHADER_INPUT(w, shader_textures, images),
      .w = w,
      .camera = camera,
      .light_id = main_light(w)};
#if SHADER_READS_TIME
  scene.time =
      SHADING(w)->times_at ? SHADER_INPUT(w, float, times)[w->job->first_env + w->env] : 0.0f;
#endif
  scene.light = scene_light(&scene, scene.light_id);
  return scene;
}
