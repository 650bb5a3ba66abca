#include "sdf/formulas.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "status.h"

#define TEXT_OF(value) #value
#define VALUE_TEXT(macro) TEXT_OF(macro)

mjcl_status mjcl_formula_check(const mjcl_sdf* sdf, mjcl_error* error) {
  MJCL_REQUIRE(strstr(sdf->source, "return"),
               "source has no `return`; it must be a function's body, such as "
               "\"return sdf_sphere(p, 0.3f);\"");
  static const char indexed[] = "params[";
  for (const char* at = sdf->source; sdf->param_count && (at = strstr(at, indexed)); at++) {
    char* end = NULL;
    const unsigned long index = strtoul(at + strlen(indexed), &end, 0);
    const bool is_whole_word =
        at == sdf->source || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
    MJCL_REQUIRE(!is_whole_word || *end != ']' || index < sdf->param_count,
                 "source reads params[%lu], but there are only %u", index, sdf->param_count);
  }
  return MJCL_OK;
}

static bool is_same_text(const char* a, const char* b) { return a && b ? !strcmp(a, b) : a == b; }

static bool has_same_helpers(const mjcl_filling_entry* a, const mjcl_filling_entry* b) {
  return is_same_text(a->helpers, b->helpers);
}

bool mjcl_formula_is_same(const mjcl_filling_entry* a, const mjcl_filling_entry* b) {
  return is_same_text(a->source, b->source) && has_same_helpers(a, b) &&
         a->has_params == b->has_params;
}

// The first entry that `entry` is like, which may be itself. Only that one is written out.
static int first_like(const mjcl_sdf_state* state, const mjcl_filling_entry* entry,
                      bool (*is_like)(const mjcl_filling_entry*, const mjcl_filling_entry*)) {
  int index = 0;
  while (!is_like(&state->fillings.items[index], entry)) {
    index++;
  }
  return index;
}

// The #line directives make the compiler count the caller's own lines. Without params, the name is
// left undeclared, so that using it is an error.
static void write_formula(FILE* out, const mjcl_sdf_state* state, int index) {
  const mjcl_filling_entry* entry = &state->fillings.items[index];
  if (entry->helpers && first_like(state, entry, has_same_helpers) == index) {
    (void)fprintf(out, "#line 1 \"helpers\"\n%s\n\n", entry->helpers);
  }
  (void)fprintf(out,
                "INLINE float formula_%d(float3 p, float3 size, float time, "
                "global const float* %s) {\n"
                "#line 1 \"source\"\n%s\n\n"
                "#line 1 \"after the source\"\n"
                "return NAN;\n}\n",
                index, entry->has_params ? "params" : "there_are_none", entry->source);
}

static bool is_written(const mjcl_sdf_state* state, int index) {
  const mjcl_filling_entry* entry = &state->fillings.items[index];
  return entry->source && first_like(state, entry, mjcl_formula_is_same) == index;
}

// False if there is no formula.
static bool write_program(FILE* out, const mjcl_sdf_state* state) {
  const int count = (int)state->fillings.count;
  bool has_any = false;
  for (int i = 0; i < count; i++) {
    if (is_written(state, i)) {
      write_formula(out, state, i);
      has_any = true;
    }
  }
  (void)fputs(
      "STAGE lanef formula_values(const field* f, const lane3* p) {\n"
      "switch (f->filling->formula) {\n",
      out);
  for (int i = 0; i < count; i++) {
    if (is_written(state, i)) {
      (void)fprintf(out, "FORMULA_CASE(%d, formula_%d)\n", i, i);
    }
  }
  (void)fputs("default: return 0.0f;\n}\n}\n", out);
  return has_any;
}

// A program that draws nothing is the quickest to build.
static mjcl_status compile(mjcl_renderer* renderer, const char* text, mjcl_error* error) {
  const mjcl_recipe recipe = {
      .features = MJCL_FEATURE_SDF,
      .samples = 1,
      .defines = {[MJCL_PART_SDF] = "#define MJCL_SDF_USES " VALUE_TEXT(MJCL_SDF_FORMULAS)},
      .sources = {[MJCL_PART_SDF] = text}};
  mjcl_program* program = NULL;
  return mjcl_programs_get(&renderer->stations[0].programs, &renderer->device, &recipe, &program,
                           error);
}

mjcl_status mjcl_formulas_update(mjcl_sdf_state* state, mjcl_renderer* renderer, bool compiles,
                                 mjcl_error* error) {
  char* text = NULL;
  size_t size = 0;
  FILE* out = open_memstream(&text, &size);
  if (!out) {
    return MJCL_NO_MEMORY("the formulas");
  }
  const bool has_any = write_program(out, state);
  const bool has_failed = ferror(out);
  mjcl_status status = fclose(out) != 0 || has_failed ? MJCL_NO_MEMORY("the formulas") : MJCL_OK;
  status = status == MJCL_OK && compiles ? compile(renderer, text, error) : status;
  if (status != MJCL_OK || !has_any) {
    free(text);
    text = NULL;
  }
  MJCL_TRY(status);
  free(state->program_text);
  state->program_text = text;
  for (size_t i = 0; i < state->fillings.count; i++) {
    mjcl_filling_entry* entry = &state->fillings.items[i];
    entry->filling.formula = entry->source ? first_like(state, entry, mjcl_formula_is_same) : -1;
  }
  return MJCL_OK;
}
