// What a shader's derivatives see, and those of the library and of the built-in shaders. Each takes
// the gradient by a result, named d_*, and adds to the gradients by what that was made from.

typedef struct {
  SHADER_UNIFORM_GRADIENTS
  char end_of_members;
} shader_uniform_gradients;

typedef struct {
  float3 eye;
  float3 right, up, back;
  shader_light light;

  const tally* sums;  // not for shaders
} shader_scene_gradient;

#define DERIVATIVE_RESULTS shader_scene_gradient *d_scene, shader_uniform_gradients *d_uniforms
#define SHADER_VERTEX_DERIVATIVE                                                     \
  INLINE void run_vertex_derivative(STAGE_INPUTS, const shader_vertex* in,           \
                                    const shader_corner* d_out, shader_vertex* d_in, \
                                    DERIVATIVE_RESULTS)
#define SHADER_FRAGMENT_DERIVATIVE                                                      \
  INLINE void run_fragment_derivative(STAGE_INPUTS, const shader_point* in,             \
                                      const shader_fragment* d_out, shader_point* d_in, \
                                      DERIVATIVE_RESULTS)

// NOLINTBEGIN(clang-diagnostic-undefined-internal)
SHADER_VERTEX_DERIVATIVE;
SHADER_FRAGMENT_DERIVATIVE;
// NOLINTEND(clang-diagnostic-undefined-internal)

// For a light that scene_light gave.
static void scene_light_derivative(const shader_scene* scene, int index,
                                   const shader_light* d_light, shader_scene_gradient* d_scene) {
  const tally* sums = d_scene->sums;
  if (index < 0 || index >= scene->light_count) {
    return;
  }
  const bool is_head = light_of(scene->w, index)->kind == MJCL_LIGHT_HEAD;
  d_scene->back -= is_head ? d_light->direction : (float3)0.0f;
  if (WANTS(sums, LIGHTS)) {
    const uint first = light_sums(sums, index);
    add_to_sums3(sums, first + LIGHT_POS, d_light->position);
    add_to_sums3(sums, first + LIGHT_FORWARD, is_head ? (float3)0.0f : d_light->direction);
    add_to_sums3(sums, first + LIGHT_AMBIENT, d_light->ambient);
    add_to_sums3(sums, first + LIGHT_DIFFUSE, d_light->diffuse);
    add_to_sums3(sums, first + LIGHT_SPECULAR, d_light->specular);
    add_to_sums3(sums, first + LIGHT_ATTENUATION, d_light->attenuation);
    add_to_sum(sums, first + LIGHT_EXPONENT, d_light->exponent);
  }
}

// The gradient by v, from that by normalize(v).
INLINE float3 normalize_derivative(float3 v, float3 d_unit) {
  return direction_backward(v, d_unit);
}

// Returns the gradient by `position`, as the next two do.
INLINE float3 to_light_derivative(const shader_light* light, float3 position, float3 d_toward,
                                  shader_light* d_light) {
  if (!has_position(light)) {
    d_light->direction -= d_toward;
    return 0.0f;
  }
  const float3 d_offset = normalize_derivative(light->position - position, d_toward);
  d_light->position += d_offset;
  return -d_offset;
}

// The gradients by the base and by the exponent.
INLINE float2 falloff_derivative(float base, float exponent, float d_power) {
  const float power = falloff(base, exponent);
  return power > 0.0f ? d_power * power * (float2)(exponent / base, log(base)) : (float2)0.0f;
}

INLINE float3 light_strength_derivative(const shader_light* light, float3 position,
                                        float d_strength, shader_light* d_light) {
  const float strength = light_strength(light, position);
  if (!has_position(light) || strength == 0.0f) {
    return 0.0f;
  }
  const float3 offset = position - light->position;
  const float range = magnitude(offset);
  const float3 powers = (float3)(1.0f, range, range * range);
  const float d_cone = d_strength / inner(light->attenuation, powers);
  d_light->attenuation -= d_cone * strength * powers;
  float3 d_offset =
      offset * (-d_cone * strength * (light->attenuation.y / range + 2.0f * light->attenuation.z));
  if (light->kind == MJCL_LIGHT_SPOT) {
    const float2 d =
        falloff_derivative(inner(offset, light->direction) / range, light->exponent, d_cone);
    d_light->exponent += d.y;
    d_light->direction += offset * (d.x / range);
    d_offset += normalize_derivative(offset, d.x * light->direction);
  }
  d_light->position -= d_offset;
  return d_offset;
}

INLINE float3 lambert_derivative(const shader_light* light, float3 position, float3 normal,
                                 float3 d_color, float3* d_normal, shader_light* d_light) {
  const float3 toward = to_light(light, position);
  const float strength = light_strength(light, position), incidence = inner(normal, toward);
  const float3 d_term = d_color * (strength * incidence);
  d_light->ambient += d_term;
  d_light->diffuse += d_term;
  d_light->specular += d_term;
  const float d_scale = inner(d_color, light->ambient + light->diffuse + light->specular);
  *d_normal += d_scale * strength * toward;
  return to_light_derivative(light, position, d_scale * strength * normal, d_light) +
         light_strength_derivative(light, position, d_scale * incidence, d_light);
}

// Returns the gradient by `depth`.
INLINE float window_depth_derivative(const shader_scene* scene, float depth, float2 range,
                                     float3 d_color, float2* d_range) {
  const float2 ends = depth_ends(scene, range);
  const float near = ends.x, far = ends.y;
  const float d_share = inner(d_color, 1.0f) / (far - near);
  const float2 bend = scene->is_orthographic ? (float2)1.0f : ends.yx / depth;
  const float2 d_ends = (float2)(depth - far, near - depth) * bend * (d_share / (far - near));
  *d_range += range != 0.0f ? d_ends : (float2)0.0f;
  return d_share * bend.x * bend.y;
}

// For in->color * in->texel * light. Returns the gradient by `light`.
INLINE float3 albedo_derivative(const shader_point* in, float3 light, float3 d_color,
                                shader_point* d_in) {
  d_in->color += d_color * light * in->texel;
  d_in->texel += d_color * light * in->color;
  return d_color * in->color * in->texel;
}

// Returns the gradient by `light`.
INLINE float3 facing_light_derivative(const shader_point* in, float3 light, float3 d_facing) {
  return facing_light(in, light) > 0.0f ? (in->is_front ? d_facing : -d_facing) : (float3)0.0f;
}

// Returns the gradient by `normal`.
INLINE float3 phong_derivative(const shader_scene* scene, const shader_point* in, float3 normal,
                               float3 d_color, shader_point* d_in, shader_scene_gradient* d_scene) {
  const float3 light = lambert(&scene->light, in->position, normal);
  const float3 d_light = albedo_derivative(in, GREATER(light, (float3)0.0f), d_color, d_in);
  float3 d_normal = 0.0f;
  d_in->position +=
      lambert_derivative(&scene->light, in->position, normal, light > 0.0f ? d_light : (float3)0.0f,
                         &d_normal, &d_scene->light);
  return d_normal;
}

#if SHADER_READS_TANGENTS
INLINE void darboux_normal_derivative(const shader_point* in, float3 d_normal, shader_point* d_in) {
  const float3 d_sum = normalize_derivative(in_darboux_frame(in, in->normal_texel), d_normal);
  d_in->tangent += in->normal_texel.x * d_sum;
  d_in->bitangent += in->normal_texel.y * d_sum;
  d_in->normal += in->normal_texel.z * d_sum;
  d_in->normal_texel +=
      (float3)(inner(d_sum, in->tangent), inner(d_sum, in->bitangent), inner(d_sum, in->normal));
}
#endif

// Returns the gradient by `lit`.
INLINE float3 phong_reflection_derivative(const shader_scene* scene, const shader_point* in,
                                          float3 lit, float3 d_color, shader_point* d_in,
                                          shader_scene_gradient* d_scene) {
  const shader_light* light = &scene->light;
  shader_light* d_light = &d_scene->light;
  const reflection r = phong_terms(scene, in);
  const float3 d_sum =
      albedo_derivative(in, light->ambient + lit * r.strength * r.direct, d_color, d_in);
  const float3 d_direct = d_sum * lit * r.strength;
  d_light->ambient += d_sum;
  d_light->diffuse += d_direct * GREATER(r.incidence, 0.0f);
  d_light->specular += d_direct * r.highlight;

  const float2 d_highlight = falloff_derivative(inner(r.mirrored, scene->back), in->exponent,
                                                inner(d_direct, light->specular));
  const float3 d_mirrored = d_highlight.x * scene->back;
  const float d_incidence = (r.incidence > 0.0f ? inner(d_direct, light->diffuse) : 0.0f) +
                            2.0f * inner(d_mirrored, in->normal);
  d_scene->back += d_highlight.x * r.mirrored;
  d_in->exponent += d_highlight.y;
  d_in->normal += d_incidence * r.toward + 2.0f * r.incidence * d_mirrored;
  d_in->position +=
      to_light_derivative(light, in->position, d_incidence * in->normal - d_mirrored, d_light) +
      light_strength_derivative(light, in->position, inner(d_sum * lit, r.direct), d_light);
  return d_sum * r.strength * r.direct;
}
