// What the host defines for a shader (plugin/shader/source.c). The values here are only for the
// linter, which has no host: they leave nothing out.
#ifndef SHADER_LAYERS

// The members of the two structs.
#define SHADER_UNIFORMS float gain;
#define SHADER_TEXTURES mjcl_image ramp;
// These apply a macro to the type, the name and the size of each.
#define SHADER_VARYINGS(each) each(float3, light, 3)
#define SHADER_OUTPUTS(each) each(float2, flow, 2)
// The uniforms that have a gradient: as members, and with their size and their place among all.
#define SHADER_UNIFORM_GRADIENTS float gain;
#define SHADER_DERIVED_UNIFORMS(each) each(gain, 1, 0)
#define SHADER_CHANNELS 2
#define SHADER_LAYERS 4

// As in mjcl_shader_traits.
#define SHADER_INTERPOLATES 1
#define SHADER_MOVES 1
#define SHADER_REBUILDS 1
#define SHADER_RASTERISES 1

// Which of the costly inputs its text mentions.
#define SHADER_READS_UV 1
#define SHADER_READS_TANGENTS 1
#define SHADER_READS_SHADOW 1
#define SHADER_READS_SHADOW_BITS 1
#define SHADER_READS_DEPTH 1
#define SHADER_READS_KEEP 1
#define SHADER_READS_TIME 1

// There is one of these for each stage.
#define SHADER_HAS_PRIMITIVE_CHOOSER 1
#define SHADER_HAS_FRAGMENT 1
#define SHADER_HAS_MIX 1

#endif
