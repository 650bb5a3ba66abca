// The built-in shaders. Their functions are in kernels/shader/builtin.cl.
#include <mjcl/shader.h>
#include <string.h>

static const mjcl_shader_field depth_range = {"depth_range", 2, NULL};
static const mjcl_shader_field shadow_strength = {"shadow_strength", 3,
                                                  (const float[]){0.6f, 0.6f, 0.6f}};
static const mjcl_shader_field light = {"light", 3, NULL};

// clang-format off
#define GOURAUD                                                                                 \
  .vertex = "out->light = lambert(&scene->light, in->position, in->normal);",                   \
  .vertex_derivative =                                                                          \
      "d_in->position += lambert_derivative(&scene->light, in->position, in->normal,\n"         \
      "                                     d_out->light, &d_in->normal, &d_scene->light);",    \
  .varyings = &light, .varying_count = 1

#define LIT "float3 lit = in->is_shadowed ? 1.0f - uniforms->shadow_strength : 1.0f;\n"

static const struct {
  const char* name;
  mjcl_shader shader;
} builtins[] = {
  {"depth", {
    .fragment = "out->color = window_depth(scene, in->depth, uniforms->depth_range);",
    .fragment_derivative =
        "d_in->depth = window_depth_derivative(scene, in->depth, uniforms->depth_range,\n"
        "                                      d_out->color, &d_uniforms->depth_range);",
    .uniforms = &depth_range, .uniform_count = 1,
    .background = (const float[]){1, 1, 1}}},
  {"gouraud", {
    GOURAUD,
    .fragment = "out->color = in->color * facing_light(in, in->light);",
    .fragment_derivative =
        "d_in->color = d_out->color * facing_light(in, in->light);\n"
        "d_in->light = facing_light_derivative(in, in->light, d_out->color * in->color);"}},
  {"gouraud_texture", {
    GOURAUD,
    .fragment = "out->color = in->color * in->texel * facing_light(in, in->light);",
    .fragment_derivative =
        "float3 d_light = albedo_derivative(in, facing_light(in, in->light), d_out->color, d_in);\n"
        "d_in->light = facing_light_derivative(in, in->light, d_light);"}},
  {"phong", {
    .fragment = "out->color = phong(scene, in, in->normal);",
    .fragment_derivative =
        "d_in->normal = phong_derivative(scene, in, in->normal, d_out->color, d_in, d_scene);"}},
  {"phong_darboux", {
    .fragment = "out->color = phong(scene, in, darboux_normal(in));",
    .fragment_derivative =
        "float3 d = phong_derivative(scene, in, darboux_normal(in), d_out->color, d_in, d_scene);\n"
        "darboux_normal_derivative(in, d, d_in);"}},
  {"phong_reflection", {
    .fragment = "out->color = phong_reflection(scene, in, 1.0f);",
    .fragment_derivative =
        "phong_reflection_derivative(scene, in, 1.0f, d_out->color, d_in, d_scene);"}},
  {"phong_reflection_shadow", {
    .fragment = LIT "out->color = phong_reflection(scene, in, lit);",
    .fragment_derivative = LIT
        "float3 d_lit = phong_reflection_derivative(scene, in, lit, d_out->color, d_in, d_scene);\n"
        "d_uniforms->shadow_strength = in->is_shadowed ? -d_lit : 0.0f;",
    .uniforms = &shadow_strength, .uniform_count = 1}},
};
// clang-format on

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
