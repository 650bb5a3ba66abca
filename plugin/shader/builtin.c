// The built-in shaders. Their functions are in kernels/shader/builtin.cl.
#include <mjcl/shader.h>
#include <string.h>

static const mjcl_shader_field depth_range = {"depth_range", 2, NULL};
static const mjcl_shader_field shadow_strength = {"shadow_strength", 3,
                                                  (const float[]){0.6f, 0.6f, 0.6f}};
static const mjcl_shader_field light = {"light", 3, NULL};

#define GOURAUD                                                                                   \
  .vertex = "out->light = lambert(&scene->light, in->position, in->normal);", .varyings = &light, \
  .varying_count = 1

static const struct {
  const char* name;
  mjcl_shader shader;
} builtins[] = {
    {"depth",
     {.fragment = "out->color = window_depth(scene, in->depth, uniforms->depth_range);",
      .mix = "if (count == 0) out->color = 1.0f;",
      .uniforms = &depth_range,
      .uniform_count = 1}},
    {"gouraud", {GOURAUD, .fragment = "out->color = in->color * facing_light(in, in->light);"}},
    {"gouraud_texture",
     {GOURAUD, .fragment = "out->color = in->color * in->texel * facing_light(in, in->light);"}},
    {"phong", {.fragment = "out->color = phong(scene, in, in->normal);"}},
    {"phong_darboux", {.fragment = "out->color = phong(scene, in, darboux_normal(in));"}},
    {"phong_reflection", {.fragment = "out->color = phong_reflection(scene, in, 1.0f);"}},
    {"phong_reflection_shadow",
     {.fragment = "float3 lit = in->is_shadowed ? 1.0f - uniforms->shadow_strength : 1.0f;\n"
                  "out->color = phong_reflection(scene, in, lit);",
      .uniforms = &shadow_strength,
      .uniform_count = 1}},
};

enum { BUILTIN_COUNT = sizeof builtins / sizeof *builtins };

const char* mjcl_builtin_shader_name(uint32_t index) {
  return index < BUILTIN_COUNT ? builtins[index].name : NULL;
}

const mjcl_shader* mjcl_builtin_shader(const char* name) {
  for (int i = 0; name && i < BUILTIN_COUNT; i++) {
    if (strcmp(name, builtins[i].name) == 0) {
      return &builtins[i].shader;
    }
  }
  return NULL;
}
