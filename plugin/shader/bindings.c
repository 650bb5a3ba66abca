// A shader's uniforms and textures.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device/startup.h"
#include "render/submission.h"
#include "shader/shading.h"
#include "status.h"

enum { UNIT_FLOATS = 4, UNIT_BYTES = 16 };

static mjcl_status check_finite(const char* name, const float* values, size_t count,
                                mjcl_error* error) {
  for (size_t i = 0; values && i < count; i++) {
    MJCL_REQUIRE(isfinite(values[i]), "number %zu of \"%s\" is %g; it must be finite", i, name,
                 values[i]);
  }
  return MJCL_OK;
}

// Zeros if `values` is NULL.
static float* copy_of(const float* values, size_t rows, size_t size) {
  float* copy = calloc(rows, size * sizeof(float));
  return copy && values ? memcpy(copy, values, rows * size * sizeof(float)) : copy;
}

mjcl_status mjcl_bindings_open(mjcl_bindings* bindings, const mjcl_shader* shader,
                               mjcl_error* error) {
  bool is_made = MJCL_LIST_RESIZE(&bindings->uniforms, shader->uniform_count) &&
                 MJCL_LIST_RESIZE(&bindings->images, shader->texture_count);
  for (uint32_t i = 0; is_made && i < shader->uniform_count; i++) {
    const mjcl_shader_field* field = &shader->uniforms[i];
    MJCL_TRY(check_finite(field->name, field->values, field->size, error));
    mjcl_uniform* uniform = &bindings->uniforms.items[i];
    *uniform = (mjcl_uniform){.name = strdup(field->name),
                              .size = field->size,
                              .at = bindings->row_floats,
                              .own_values = copy_of(field->values, 1, field->size)};
    bindings->row_floats += ((size_t)field->size + UNIT_FLOATS - 1) / UNIT_FLOATS * UNIT_FLOATS;
    is_made = uniform->name && uniform->own_values;
  }
  for (uint32_t i = 0; is_made && i < shader->texture_count; i++) {
    bindings->images.items[i].name = strdup(shader->textures[i]);
    is_made = bindings->images.items[i].name;
  }
  return is_made ? MJCL_OK : MJCL_NO_MEMORY("a shader");
}

void mjcl_bindings_free(mjcl_bindings* bindings) {
  for (size_t i = 0; i < bindings->uniforms.count; i++) {
    free(bindings->uniforms.items[i].name);
    free(bindings->uniforms.items[i].own_values);
    free(bindings->uniforms.items[i].values);
  }
  for (size_t i = 0; i < bindings->images.count; i++) {
    free(bindings->images.items[i].name);
  }
  free(bindings->uniforms.items);
  free(bindings->images.items);
  free(bindings->table.items);
}

static mjcl_status find_part(mjcl_renderer* renderer, const char* name, mjcl_shader_part** part_out,
                             mjcl_error* error) {
  MJCL_REQUIRE(renderer && name, "the renderer or the name is NULL");
  *part_out = renderer->parts[MJCL_PART_SHADER].state;
  MJCL_REQUIRE(*part_out && (*part_out)->source,
               "\"%s\" is for a shader, and the renderer has none that takes it", name);
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_submission_join(renderer->submission);
  return MJCL_OK;
}

mjcl_status mjcl_renderer_set_uniform(mjcl_renderer* renderer, const char* name,
                                      const float* values, uint32_t size, size_t row_count,
                                      mjcl_error* error) {
  mjcl_shader_part* part = NULL;
  MJCL_TRY(find_part(renderer, name, &part, error));
  mjcl_uniform* uniform = NULL;
  for (size_t i = 0; i < part->bindings.uniforms.count; i++) {
    mjcl_uniform* known = &part->bindings.uniforms.items[i];
    uniform = strcmp(known->name, name) == 0 ? known : uniform;
  }
  MJCL_REQUIRE(uniform, "the shader has no uniform \"%s\"", name);
  float* copy = NULL;
  if (values) {
    const size_t rows = row_count ? row_count : 1;
    MJCL_REQUIRE(size == uniform->size, "the uniform \"%s\" is given %u floats; it has %u", name,
                 size, uniform->size);
    MJCL_REQUIRE(rows <= UINT32_MAX, "the uniform \"%s\" is given %zu rows; the limit is %u", name,
                 rows, UINT32_MAX);
    MJCL_TRY(check_finite(name, values, rows * size, error));
    copy = copy_of(values, rows, size);
    if (!copy) {
      return MJCL_NO_MEMORY("a uniform");
    }
  }
  free(uniform->values);
  uniform->values = copy;
  uniform->row_count = copy ? row_count : 0;
  part->bindings.table.count = 0;
  return MJCL_OK;
}

// Of each uniform, only the values that were set.
typedef struct {
  size_t count;
  mjcl_uniform uniforms[];
} remembered_uniforms;

void mjcl_uniforms_forget(void* remembered) {
  remembered_uniforms* old = remembered;
  for (size_t i = 0; i < old->count; i++) {
    free(old->uniforms[i].values);
  }
  free(old);
}

void* mjcl_uniforms_remember(const void* part) {
  const mjcl_bindings* bindings = &((const mjcl_shader_part*)part)->bindings;
  remembered_uniforms* old = malloc(sizeof *old + bindings->uniforms.count * sizeof(mjcl_uniform));
  if (!old) {
    return NULL;
  }
  for (old->count = 0; old->count < bindings->uniforms.count; old->count++) {
    const mjcl_uniform* now = &bindings->uniforms.items[old->count];
    float* values =
        now->values ? copy_of(now->values, now->row_count ? now->row_count : 1, now->size) : NULL;
    if (now->values && !values) {
      mjcl_uniforms_forget(old);
      return NULL;
    }
    old->uniforms[old->count] = (mjcl_uniform){.values = values, .row_count = now->row_count};
  }
  return old;
}

void mjcl_uniforms_exchange(void* part, void* remembered) {
  mjcl_bindings* bindings = &((mjcl_shader_part*)part)->bindings;
  remembered_uniforms* old = remembered;
  for (size_t i = 0; i < old->count; i++) {
    mjcl_uniform* now = &bindings->uniforms.items[i];
    const mjcl_uniform was = old->uniforms[i];
    old->uniforms[i] = (mjcl_uniform){.values = now->values, .row_count = now->row_count};
    now->values = was.values;
    now->row_count = was.row_count;
  }
  bindings->table.count = 0;
}

static mjcl_status store_image(mjcl_renderer* renderer, const mjcl_shader_texture* texture,
                               mjcl_slot* slot, mjcl_error* error) {
  const size_t count = (size_t)texture->width * texture->height;
  float(*texels)[UNIT_FLOATS] = calloc(count, sizeof *texels);
  if (!texels) {
    return MJCL_NO_MEMORY("a texture");
  }
  for (size_t i = 0; i < count; i++) {
    const float* given = texture->texels + i * texture->channels;
    for (int channel = 0; channel < 3; channel++) {
      texels[i][channel] = given[texture->channels == 1 ? 0 : channel];
    }
    texels[i][3] = texture->channels == 4 ? given[3] : 1;
  }
  const mjcl_status status = mjcl_pool_store(&renderer->assets.mesh_pool, &renderer->device, slot,
                                             texels, count * sizeof *texels, error);
  free(texels);
  return status;
}

mjcl_status mjcl_renderer_set_shader_texture(mjcl_renderer* renderer, const char* name,
                                             const mjcl_shader_texture* texture,
                                             mjcl_error* error) {
  mjcl_shader_part* part = NULL;
  MJCL_TRY(find_part(renderer, name, &part, error));
  size_t index = 0;
  while (index < part->bindings.images.count &&
         strcmp(part->bindings.images.items[index].name, name) != 0) {
    index++;
  }
  MJCL_REQUIRE(index < part->bindings.images.count, "the shader has no texture \"%s\"", name);
  MJCL_REQUIRE(texture && texture->texels, "the texture \"%s\" or its texels are NULL", name);
  MJCL_REQUIRE(texture->width - 1 < MJCL_MAX_SIDE_PX && texture->height - 1 < MJCL_MAX_SIDE_PX &&
                   (texture->channels == 1 || texture->channels == 3 || texture->channels == 4),
               "the texture \"%s\" is %u x %u with %u channels; a side must be from 1 to %d, and "
               "there must be 1, 3 or 4 channels",
               name, texture->width, texture->height, texture->channels, MJCL_MAX_SIDE_PX);
  MJCL_TRY(check_finite(name, texture->texels,
                        (size_t)texture->width * texture->height * texture->channels, error));
  if (index >= part->image_slots.count && !MJCL_LIST_RESIZE(&part->image_slots, index + 1)) {
    return MJCL_NO_MEMORY("a texture");
  }
  mjcl_slot* slot = &part->image_slots.items[index];
  MJCL_TRY(store_image(renderer, texture, slot, error));
  renderer->part_revisions[MJCL_PART_SHADER]++;
  part->bindings.images.items[index].image = (mjcl_image){
      (uint32_t)(slot->at_bytes / UNIT_BYTES), (int32_t)texture->width, (int32_t)texture->height};
  return MJCL_OK;
}

static mjcl_status fill_table(mjcl_bindings* bindings, const mjcl_batch* batch, mjcl_error* error) {
  const mjcl_uniform* end = bindings->uniforms.items + bindings->uniforms.count;
  const size_t population = mjcl_batch_row_count(batch);
  bindings->row_count = 0;
  for (const mjcl_uniform* uniform = bindings->uniforms.items; uniform < end; uniform++) {
    MJCL_REQUIRE(uniform->row_count == 0 || uniform->row_count == population,
                 "the uniform \"%s\" is set for %zu environments, but the batch has %zu",
                 uniform->name, uniform->row_count, population);
    bindings->row_count = uniform->row_count ? population : bindings->row_count;
  }
  const size_t rows = bindings->row_count ? bindings->row_count : 1;
  if (bindings->table.count > 0) {
    return MJCL_OK;
  }
  if (!MJCL_LIST_RESIZE(&bindings->table, rows * bindings->row_floats)) {
    return MJCL_NO_MEMORY("the uniforms");
  }
  for (const mjcl_uniform* uniform = bindings->uniforms.items; uniform < end; uniform++) {
    const float* values = uniform->values ? uniform->values : uniform->own_values;
    for (size_t row = 0; row < rows; row++) {
      memcpy(bindings->table.items + row * bindings->row_floats + uniform->at,
             values + (uniform->row_count ? row * uniform->size : 0),
             uniform->size * sizeof(float));
    }
  }
  return MJCL_OK;
}

static mjcl_status plan_uniforms(mjcl_shader_part* part, mjcl_renderer* renderer,
                                 const mjcl_batch* batch, mjcl_plan* plan, mjcl_shading* shading,
                                 mjcl_error* error) {
  mjcl_bindings* bindings = &part->bindings;
  MJCL_TRY(fill_table(bindings, batch, error));
  const size_t row_bytes = bindings->row_floats * sizeof(float);
  if (bindings->row_count == 0) {
    return mjcl_plan_add_input(renderer, plan, bindings->table.items, row_bytes,
                               &shading->uniforms_at, error);
  }
  plan->copies_nothing = true;
  const mjcl_row_source source = {"a uniform", bindings->table.items, bindings->row_count,
                                  row_bytes, NULL};
  return mjcl_rows_send(&part->own_uniforms, renderer, &source, batch, &shading->own_uniforms,
                        error);
}

mjcl_status mjcl_bindings_plan(mjcl_shader_part* part, mjcl_renderer* renderer,
                               const mjcl_batch* batch, mjcl_plan* plan, mjcl_shading* shading,
                               mjcl_error* error) {
  mjcl_image images[MJCL_MAX_SHADER_BINDINGS];
  for (size_t i = 0; i < part->bindings.images.count; i++) {
    const mjcl_image_binding* binding = &part->bindings.images.items[i];
    MJCL_REQUIRE(binding->image.width > 0, "the shader's texture \"%s\" has not been set",
                 binding->name);
    images[i] = binding->image;
  }
  MJCL_TRY(mjcl_plan_add_input(renderer, plan, images, part->bindings.images.count * sizeof *images,
                               &shading->images_at, error));
  return part->bindings.uniforms.count ? plan_uniforms(part, renderer, batch, plan, shading, error)
                                       : MJCL_OK;
}
