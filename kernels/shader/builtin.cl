// The built-in shaders, which see no more than any other. plugin/shader/builtin.c makes their
// stages of these functions, and a caller's shader may use them too.

// OpenGL's window depth: 0 at `range`.x and 1 at `range`.y. A zero there is the camera's plane.
INLINE float window_depth(const shader_scene* scene, float depth, float2 range) {
  const float near = range.x != 0.0f ? range.x : scene->near;
  const float far = range.y != 0.0f ? range.y : scene->far;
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
// The normal that the material's normal map gives in the surface's Darboux frame.
INLINE float3 darboux_normal(const shader_point* in) {
  const float3 along = in->normal_texel;
  return unit_or(along.x * in->tangent + along.y * in->bitangent + along.z * in->normal,
                 in->normal);
}
#endif

// Phong's three terms for a viewer at infinity. `lit` scales the two that a shadow takes away.
INLINE float3 phong_reflection(const shader_scene* scene, const shader_point* in, float3 lit) {
  const shader_light* light = &scene->light;
  const float3 toward = to_light(light, in->position);
  const float incidence = inner(in->normal, toward);
  const float3 mirrored = 2.0f * incidence * in->normal - toward;
  const float3 direct = light->diffuse * GREATER(incidence, 0.0f) +
                        light->specular * falloff(inner(mirrored, scene->back), in->exponent);
  return in->color * in->texel *
         (light->ambient + lit * light_strength(light, in->position) * direct);
}
