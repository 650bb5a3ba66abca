// The built-in shaders, which see no more than any other. plugin/shader/builtin.c makes their
// stages of these functions, and a caller's shader may use them too.

// A zero in `range` stands for the camera's near or far plane.
INLINE float2 depth_ends(const shader_scene* scene, float2 range) {
  return range != 0.0f ? range : (float2)(scene->near, scene->far);
}

// OpenGL's window depth: from 0 to 1 over the range.
INLINE float window_depth(const shader_scene* scene, float depth, float2 range) {
  const float near = depth_ends(scene, range).x, far = depth_ends(scene, range).y;
  return (depth - near) / (far - near) * (scene->is_orthographic ? 1.0f : far / depth);
}

// The whole of a light's colour, by Lambert's law. It is negative on the unlit side.
INLINE float3 lambert(const shader_light* light, float3 position, float3 normal) {
  return (light->ambient + light->diffuse + light->specular) *
         (light_strength(light, position) * inner(normal, to_light(light, position)));
}

// What a point gets of the light that `lambert` gave the front of its surface.
INLINE float3 facing_light(const shader_point* in, float3 light) {
  return GREATER(in->is_front ? light : -light, (float3)0.0f);
}

INLINE float3 phong(const shader_scene* scene, const shader_point* in, float3 normal) {
  const float3 light = lambert(&scene->light, in->position, normal);
  return in->color * in->texel * GREATER(light, (float3)0.0f);
}

#if SHADER_READS_TANGENTS
INLINE float3 in_darboux_frame(const shader_point* in, float3 v) {
  return v.x * in->tangent + v.y * in->bitangent + v.z * in->normal;
}

// The normal that the material's normal map gives.
INLINE float3 darboux_normal(const shader_point* in) {
  return unit_or(in_darboux_frame(in, in->normal_texel), in->normal);
}
#endif

typedef struct {
  float3 toward, mirrored;
  float incidence, highlight, strength;
  float3 direct;  // the diffuse and the specular term
} reflection;

// For a viewer at infinity.
INLINE reflection phong_terms(const shader_scene* scene, const shader_point* in) {
  const shader_light* light = &scene->light;
  reflection r = {to_light(light, in->position), .strength = light_strength(light, in->position)};
  r.incidence = inner(in->normal, r.toward);
  r.mirrored = 2.0f * r.incidence * in->normal - r.toward;
  r.highlight = falloff(inner(r.mirrored, scene->back), in->exponent);
  r.direct = light->diffuse * GREATER(r.incidence, 0.0f) + light->specular * r.highlight;
  return r;
}

// Phong's three terms. `lit` scales the two that a shadow takes away.
INLINE float3 phong_reflection(const shader_scene* scene, const shader_point* in, float3 lit) {
  const reflection r = phong_terms(scene, in);
  return in->color * in->texel * (scene->light.ambient + lit * r.strength * r.direct);
}
