// A renderer's shader: the optional part MJCL_PART_SHADER.
#ifndef MJCL_SHADER_SHADING_H_
#define MJCL_SHADER_SHADING_H_

#include <mjcl/shader.h>

#include "kernels/layout.h"
#include "kernels/shader/tables.h"
#include "render/pass.h"

// What follows from a shader's text.
typedef struct mjcl_shader_traits {
  bool interpolates;  // it needs the corners of triangles
  bool moves;         // those have positions and normals of their own
  bool rebuilds;      // primitives become meshes
  bool rasterises;
  bool reads_time;
  bool chooses;          // among back faces too
  bool sees_all_pixels;  // so that none is a copy of another environment's
  // Why the gradient of any output, and that of colour, cannot be had; NULL if it can.
  const char *stops_gradients, *stops_color_gradients;
} mjcl_shader_traits;

typedef struct mjcl_uniform {
  char* name;
  uint32_t size;
  size_t at;  // in a row, in floats
  float* own_values;
  float* values;     // NULL until it is set
  size_t row_count;  // of `values`; 0: one row for all
} mjcl_uniform;

typedef struct mjcl_image_binding {
  char* name;
  mjcl_image image;  // without a width until it is set
} mjcl_image_binding;

// What the caller gives a shader. Zeroed, it is empty.
typedef struct mjcl_bindings {
  MJCL_LIST(mjcl_uniform) uniforms;
  MJCL_LIST(mjcl_image_binding) images;
  size_t row_floats;
  MJCL_LIST(float) table;  // of all uniforms; empty when one has changed
  size_t row_count;        // of the table; 0: one row for all
} mjcl_bindings;

typedef struct mjcl_shader_part {
  char* defines;  // NULL while there is no shader
  char* source;
  mjcl_shader_traits traits;
  mjcl_bindings bindings;
  bool has_background;
  float background[3];
  mjcl_topology_desc fineness;
  bool is_cut[MJCL_SHAPE_COUNT];  // that finely

  // These outlast a shader, because their places in the pool cannot be given back.
  mjcl_rows own_uniforms;
  MJCL_LIST(mjcl_slot) image_slots;
  mjcl_assets primitives;  // their meshes, by shape
} mjcl_shader_part;

// source.c. The caller frees both texts, also after a failure.
mjcl_status mjcl_shader_check(const mjcl_shader* shader, mjcl_error* error);
mjcl_shader_traits mjcl_shader_traits_of(const mjcl_shader* shader);
uint32_t mjcl_shader_channels(const mjcl_shader* shader);
mjcl_status mjcl_shader_write(const mjcl_shader* shader, char** defines_out, char** source_out,
                              mjcl_error* error);

// names.c. The next name that is followed by a parenthesis and lies outside all brackets, or NULL.
#define MJCL_NAME_CHARACTERS "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
const char* mjcl_next_function(const char* at, int* length_out);

// bindings.c. After a failure, too, they must be freed.
mjcl_status mjcl_bindings_open(mjcl_bindings* bindings, const mjcl_shader* shader,
                               mjcl_error* error);
void mjcl_bindings_free(mjcl_bindings* bindings);
mjcl_status mjcl_bindings_plan(mjcl_shader_part* part, mjcl_renderer* renderer,
                               const mjcl_batch* batch, mjcl_plan* plan, mjcl_shading* shading,
                               mjcl_error* error);

// The hooks of mjcl_part_hooks for the backward pass, which keep the uniforms.
void* mjcl_uniforms_remember(const void* part);
void mjcl_uniforms_exchange(void* part, void* remembered);
void mjcl_uniforms_forget(void* remembered);

// rebuild.c: room for the world-space meshes, and for the rasteriser.
mjcl_status mjcl_rebuild_plan(mjcl_shader_part* part, mjcl_renderer* renderer,
                              const mjcl_batch* batch, mjcl_plan* plan, mjcl_shading* shading,
                              mjcl_error* error);

// primitives.c. Adds the shape to part->primitives, unless it is there.
mjcl_status mjcl_shader_cut_primitive(mjcl_shader_part* part, mjcl_renderer* renderer,
                                      mjcl_shape shape, mjcl_error* error);

#endif  // MJCL_SHADER_SHADING_H_
