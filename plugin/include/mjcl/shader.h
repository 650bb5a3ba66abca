// Programmable shaders, in place of MuJoCo's look. docs/shaders.md has what each stage sees.
#ifndef MJCL_SHADER_H_
#define MJCL_SHADER_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  MJCL_MAX_SHADER_LAYERS = 16,
  MJCL_MAX_SHADER_FIELDS = 16,     // varyings, and outputs
  MJCL_MAX_SHADER_BINDINGS = 256,  // uniforms, and textures
  MJCL_MAX_DERIVED_FLOATS = 16,    // a larger uniform has no gradient
  MJCL_MAX_UNIFORM_FLOATS = 16777216,
};

// One float is a `float`, two to four are a `float2` to `float4`, and more are an array, which only
// a uniform can be.
typedef struct mjcl_shader_field {
  const char* name;     // a C identifier
  uint32_t size;        // in floats
  const float* values;  // (size) a uniform's until it is set; NULL: zeros
} mjcl_shader_field;

// How a pixel finds its surfaces. Lenses and wireframes always take rays.
typedef enum mjcl_visibility {
  MJCL_VISIBILITY_AUTO,  // the rasteriser if the shader moves vertices, else rays
  MJCL_VISIBILITY_RAYS,
  MJCL_VISIBILITY_RASTER,
} mjcl_visibility;

// Zero means "default" in every field. Each stage is the body of a function in scalar OpenCL C.
typedef struct mjcl_shader {
  const char* vertex;
  const char* primitive_chooser;
  const char* interpolate;
  const char* fragment;
  const char* mix;
  // Gradients need the derivative of each of these two stages that is given. Those by the uniforms
  // are the values of the part MJCL_GRADIENT_SHADER: each in turn, without the larger ones.
  const char* vertex_derivative;
  const char* fragment_derivative;
  const char* common;  // functions and constants for all stages

  const mjcl_shader_field* uniforms;
  uint32_t uniform_count;
  const mjcl_shader_field* varyings;
  uint32_t varying_count;
  const mjcl_shader_field* outputs;  // in turn, the channels of mjcl_frames.extra
  uint32_t output_count;
  const char* const* textures;  // their names; each must be set before a render
  uint32_t texture_count;

  const float* background;  // (3) in place of the sky and the backdrops; NULL: as the scene has it
  uint32_t layers;          // the most fragments that `mix` gets at a pixel; default 1
  uint32_t visibility;      // mjcl_visibility
  // How finely primitives are cut for the vertex stage: round a curved shape (default 28), and from
  // pole to pole or across a plane (default 16).
  uint32_t slices;
  uint32_t stacks;
} mjcl_shader;

// The name of each built-in shader, and then NULL.
MJCL_API const char* mjcl_builtin_shader_name(uint32_t index);

// NULL if there is none of that name. A copy of it may have stages replaced.
MJCL_API const mjcl_shader* mjcl_builtin_shader(const char* name);

// Copies the shader; NULL brings MuJoCo's look back. The next render compiles it, and reports a
// fault as MJCL_ERROR_ARGUMENT, with the stage and the line in it.
MJCL_API mjcl_status mjcl_renderer_set_shader(mjcl_renderer* renderer, const mjcl_shader* shader,
                                              mjcl_error* error);

// `values` is (row_count x size): a row for each member of the population, or with a row_count of
// 0 one row for all. NULL brings the shader's own values back.
MJCL_API mjcl_status mjcl_renderer_set_uniform(mjcl_renderer* renderer, const char* name,
                                               const float* values, uint32_t size, size_t row_count,
                                               mjcl_error* error);

typedef struct mjcl_shader_texture {
  const float* texels;  // (height x width x channels); row 0 is v = 0
  uint32_t width;
  uint32_t height;
  uint32_t channels;  // 1 (grey), 3 or 4
} mjcl_shader_texture;

MJCL_API mjcl_status mjcl_renderer_set_shader_texture(mjcl_renderer* renderer, const char* name,
                                                      const mjcl_shader_texture* texture,
                                                      mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_SHADER_H_
