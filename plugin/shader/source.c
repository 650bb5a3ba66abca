// From a shader to the text that goes before and after the kernels' source.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene/check.h"
#include "shader/shading.h"
#include "status.h"

enum { MAX_NAME_LENGTH = 63, MAX_FINENESS = 1024 };

typedef struct {
  const char* name;  // as the compiler's messages give it
  const char* macro;
  const char* body;
} stage;

enum { FORWARD_STAGES = 5, STAGE_COUNT = 7 };

static stage stage_of(const mjcl_shader* shader, int index) {
  const stage stages[STAGE_COUNT] = {
      {"vertex", "VERTEX", shader->vertex},
      {"primitive_chooser", "PRIMITIVE_CHOOSER", shader->primitive_chooser},
      {"interpolate", "INTERPOLATE", shader->interpolate},
      {"fragment", "FRAGMENT", shader->fragment},
      {"mix", "MIX", shader->mix},
      {"vertex_derivative", "VERTEX_DERIVATIVE", shader->vertex_derivative},
      {"fragment_derivative", "FRAGMENT_DERIVATIVE", shader->fragment_derivative}};
  return stages[index];
}

static bool holds(const char* text, const char* word) { return text && strstr(text, word); }

// What a shader does not mention is left out of its structs, so a miss here cannot go unnoticed.
static bool mentions(const mjcl_shader* shader, const char* word) {
  bool is_found = holds(shader->common, word);
  for (int i = 0; i < STAGE_COUNT; i++) {
    is_found |= holds(stage_of(shader, i).body, word);
  }
  return is_found;
}

static bool writes_in_vertex(const mjcl_shader* shader, const char* member) {
  return shader->vertex && (holds(shader->vertex, member) || holds(shader->common, member));
}

#define WITHOUT(stage) "it has a " stage " stage, but no " stage "_derivative"

static const char* stop_of_color_gradients(const mjcl_shader* shader) {
  return shader->fragment && !shader->fragment_derivative ? WITHOUT("fragment")
         : shader->vertex && !shader->vertex_derivative   ? WITHOUT("vertex")
         : shader->interpolate ? "only the default of interpolate has a derivative"
         : shader->mix         ? "only the default of mix has a derivative"
                               : NULL;
}

mjcl_shader_traits mjcl_shader_traits_of(const mjcl_shader* shader) {
  const bool displaces = writes_in_vertex(shader, "out->position");
  mjcl_shader_traits traits = {
      .interpolates = shader->interpolate || shader->varying_count > 0,
      .rasterises = shader->visibility == MJCL_VISIBILITY_RASTER ||
                    (shader->visibility == MJCL_VISIBILITY_AUTO && displaces),
      .reads_time = mentions(shader, "time"),
      .chooses = shader->primitive_chooser,
      .stops_color_gradients = stop_of_color_gradients(shader)};
  traits.moves = displaces || writes_in_vertex(shader, "out->normal") || shader->interpolate ||
                 traits.rasterises;
  traits.rebuilds = traits.moves || traits.interpolates || shader->vertex;
  traits.sees_all_pixels = traits.rebuilds || traits.reads_time || shader->mix;
  traits.stops_gradients = displaces && !shader->vertex_derivative ? WITHOUT("vertex")
                           : mentions(shader, "out->depth")        ? "it sets a depth of its own"
                                                                   : NULL;
  return traits;
}

uint32_t mjcl_shader_channels(const mjcl_shader* shader) {
  uint32_t channels = 0;
  for (uint32_t i = 0; i < shader->output_count; i++) {
    channels += shader->outputs[i].size;
  }
  return channels;
}

static mjcl_status check_name(const char* list, uint32_t index, const char* name,
                              mjcl_error* error) {
  MJCL_REQUIRE(name, "%s[%u] has no name", list, index);
  const size_t length = strlen(name);
  MJCL_REQUIRE(length > 0 && length <= MAX_NAME_LENGTH &&
                   strspn(name, MJCL_NAME_CHARACTERS) == length && name[0] > '9',
               "%s[%u] is named \"%.80s\"; it must be a C identifier of at most %d characters",
               list, index, name, MAX_NAME_LENGTH);
  return MJCL_OK;
}

static mjcl_status check_list(const char* list, const void* items, uint32_t count, uint32_t most,
                              mjcl_error* error) {
  MJCL_REQUIRE(items || count == 0, "there are %u %s, but their array is NULL", count, list);
  MJCL_REQUIRE(count <= most, "there are %u %s; the limit is %u", count, list, most);
  return MJCL_OK;
}

static mjcl_status check_fields(const char* list, const mjcl_shader_field* fields, uint32_t count,
                                uint32_t most, uint32_t largest, mjcl_error* error) {
  MJCL_TRY(check_list(list, fields, count, most, error));
  for (uint32_t i = 0; i < count; i++) {
    MJCL_TRY(check_name(list, i, fields[i].name, error));
    MJCL_REQUIRE(fields[i].size >= 1 && fields[i].size <= largest,
                 "among the %s, \"%s\" has %u floats; it must have from 1 to %u", list,
                 fields[i].name, fields[i].size, largest);
  }
  return MJCL_OK;
}

mjcl_status mjcl_shader_check(const mjcl_shader* shader, mjcl_error* error) {
  MJCL_TRY(check_fields("uniforms", shader->uniforms, shader->uniform_count,
                        MJCL_MAX_SHADER_BINDINGS, MJCL_MAX_UNIFORM_FLOATS, error));
  MJCL_TRY(check_fields("varyings", shader->varyings, shader->varying_count, MJCL_MAX_SHADER_FIELDS,
                        4, error));
  MJCL_TRY(check_fields("outputs", shader->outputs, shader->output_count, MJCL_MAX_SHADER_FIELDS, 4,
                        error));
  MJCL_TRY(check_list("textures", shader->textures, shader->texture_count, MJCL_MAX_SHADER_BINDINGS,
                      error));
  for (uint32_t i = 0; i < shader->texture_count; i++) {
    MJCL_TRY(check_name("textures", i, shader->textures[i], error));
  }
  MJCL_REQUIRE(!shader->background || mjcl_are_sane(shader->background, 3),
               "the shader's background must be finite");
  MJCL_REQUIRE(shader->layers <= MJCL_MAX_SHADER_LAYERS, "layers is %u; the limit is %d",
               shader->layers, MJCL_MAX_SHADER_LAYERS);
  MJCL_REQUIRE(shader->visibility <= MJCL_VISIBILITY_RASTER,
               "visibility is %u, which is no mjcl_visibility", shader->visibility);
  MJCL_REQUIRE((shader->slices == 0 || shader->slices >= 3) && shader->stacks != 1 &&
                   shader->slices <= MAX_FINENESS && shader->stacks <= MAX_FINENESS,
               "there are %u slices and %u stacks; it takes at least 3 and 2, and at most %d each",
               shader->slices, shader->stacks, MAX_FINENESS);
  return MJCL_OK;
}

// A failed write shows when the stream is closed.
#define PUT(...) ((void)fprintf(out, __VA_ARGS__))

static const char* type_of(uint32_t size) {
  return size == 2 ? "float2" : size == 3 ? "float3" : size == 4 ? "float4" : "float";
}

static void write_list(FILE* out, const char* macro, const mjcl_shader_field* fields,
                       uint32_t count) {
  PUT("#define SHADER_%s(each)", macro);
  for (uint32_t i = 0; i < count; i++) {
    PUT(" each(%s, %s, %u)", type_of(fields[i].size), fields[i].name, fields[i].size);
  }
  PUT("\n");
}

// Those that have a gradient, or all.
static void write_uniforms(FILE* out, const mjcl_shader* shader, bool are_derived) {
  for (uint32_t i = 0; i < shader->uniform_count; i++) {
    const mjcl_shader_field* field = &shader->uniforms[i];
    if (!are_derived || field->size <= MJCL_MAX_DERIVED_FLOATS) {
      PUT(" %s %s", type_of(field->size), field->name);
      if (field->size > 4) {
        PUT("[%u]", field->size);
      }
      PUT(" __attribute__((aligned(16)));");
    }
  }
}

static void write_members(FILE* out, const mjcl_shader* shader) {
  PUT("#line 1 \"declarations\"\n#define SHADER_DERIVED_UNIFORMS(each)");
  for (uint32_t i = 0, at = 0; i < shader->uniform_count; i++) {
    const mjcl_shader_field* field = &shader->uniforms[i];
    if (field->size <= MJCL_MAX_DERIVED_FLOATS) {
      PUT(" each(%s, %u, %u)", field->name, field->size, at);
      at += field->size;
    }
  }
  PUT("\n#define SHADER_UNIFORM_GRADIENTS");
  write_uniforms(out, shader, true);
  PUT("\n#define SHADER_UNIFORMS");
  write_uniforms(out, shader, false);
  PUT("\n#define SHADER_TEXTURES");
  for (uint32_t i = 0; i < shader->texture_count; i++) {
    PUT(" mjcl_image %s;", shader->textures[i]);
  }
  PUT("\n");
  write_list(out, "VARYINGS", shader->varyings, shader->varying_count);
  write_list(out, "OUTPUTS", shader->outputs, shader->output_count);
}

static void write_defines(FILE* out, const mjcl_shader* shader) {
  const mjcl_shader_traits traits = mjcl_shader_traits_of(shader);
  const struct {
    const char* name;
    uint32_t value;
  } numbers[] = {
      {"LAYERS", shader->layers ? shader->layers : 1},
      {"CHANNELS", mjcl_shader_channels(shader)},
      {"INTERPOLATES", traits.interpolates},
      {"MOVES", traits.moves},
      {"REBUILDS", traits.rebuilds},
      {"RASTERISES", traits.rasterises},
      {"READS_TIME", traits.reads_time},
      {"READS_UV", mentions(shader, "uv")},
      {"READS_TANGENTS", mentions(shader, "tangent") || mentions(shader, "normal_texel") ||
                             mentions(shader, "darboux_normal")},
      {"READS_SHADOW", mentions(shader, "is_shadowed")},
      {"READS_SHADOW_BITS", mentions(shader, "shadow_bits")},
      {"READS_DEPTH", mentions(shader, "depth")},
      {"READS_KEEP", mentions(shader, "keep")}};
  write_members(out, shader);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    PUT("#define SHADER_%s %u\n", numbers[i].name, numbers[i].value);
  }
  for (int i = 0; i < STAGE_COUNT; i++) {
    PUT("#define SHADER_HAS_%s %d\n", stage_of(shader, i).macro, stage_of(shader, i).body != NULL);
  }
}

// Until end_renaming, calls and definitions of each function in `text` get the prefix. A driver may
// have made macros of these names already.
static void start_renaming(FILE* out, const char* text, const char* prefix) {
  int n = 0;
  for (const char* name = text; (name = mjcl_next_function(name + n, &n));) {
    PUT("\n#pragma push_macro(\"%.*s\")\n#undef %.*s\n#define %.*s(...) %s%.*s(__VA_ARGS__)", n,
        name, n, name, n, name, prefix, n, name);
  }
}

static void end_renaming(FILE* out, const char* text) {
  int n = 0;
  for (const char* name = text; (name = mjcl_next_function(name + n, &n));) {
    PUT("#pragma pop_macro(\"%.*s\")\n", n, name);
  }
}

// A brace too few or too many shows only in what follows, which has no line of the caller's.
static void write_callers_text(FILE* out, const char* name, const char* text) {
  PUT("\n#line 1 \"%s\"\n%s\n\n#line 1 \"after %s (check its braces)\"\n", name, text, name);
}

static void write_source(FILE* out, const mjcl_shader* shader) {
  const char* common = shader->common ? shader->common : "";
  const char* quick = "dot() pow() length() distance() normalize()";  // kernels/shader/maths.cl
  start_renaming(out, quick, "quick_");
  // So that the caller's functions may have any names, those of the kernels' included.
  start_renaming(out, common, "common_");
  write_callers_text(out, "common", common);
  for (int i = 0; i < STAGE_COUNT; i++) {
    const stage s = stage_of(shader, i);
    PUT("#if %s\nSHADER_%s {", i < FORWARD_STAGES ? "1" : "USES(GRADIENT)", s.macro);
    write_callers_text(out, s.name, s.body ? s.body : "");
    PUT("%s}\n#endif\n", strcmp(s.name, "primitive_chooser") == 0 ? "return in->is_front;" : "");
  }
  end_renaming(out, common);
  end_renaming(out, quick);
}

static bool write_text(void (*write)(FILE*, const mjcl_shader*), const mjcl_shader* shader,
                       char** text_out) {
  size_t size;
  FILE* out = open_memstream(text_out, &size);
  if (!out) {
    return false;
  }
  write(out, shader);
  const bool is_whole = !ferror(out);
  return fclose(out) == 0 && is_whole;
}

mjcl_status mjcl_shader_write(const mjcl_shader* shader, char** defines_out, char** source_out,
                              mjcl_error* error) {
  return write_text(write_defines, shader, defines_out) &&
                 write_text(write_source, shader, source_out)
             ? MJCL_OK
             : MJCL_NO_MEMORY("a shader");
}
