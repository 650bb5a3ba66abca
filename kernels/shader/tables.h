// What the host stages for a shader. Compiled as C11 and as OpenCL C, after layout.h.
#ifndef MJCL_KERNELS_SHADER_TABLES_H_
#define MJCL_KERNELS_SHADER_TABLES_H_

// A texture of the shader's own: four floats a texel, in the mesh pool.
typedef struct mjcl_image {
  uint32_t at;  // in 16-byte units
  int32_t width;
  int32_t height;
} mjcl_image;

// The room of an instance that becomes a world-space mesh.
typedef struct mjcl_rebuilt_place {
  uint32_t at;          // among the environment's skins, in 16-byte units
  uint32_t first_word;  // of its triangles in the rasteriser, 32 to a word
} mjcl_rebuilt_place;

// A triangle as a camera sees it. With p = (x, y, 1) for a point of the picture, it covers p where
// every edge's product with p is positive.
typedef struct mjcl_screen_triangle {
  float edges[3][3];
  float plane[4];  // its normal in the camera's frame, and that times any of its points
} mjcl_screen_triangle;

// The part's table. Fields named *_at count bytes.
typedef struct mjcl_shading {
  mjcl_row_place own_uniforms;
  uint32_t primitives[MJCL_SHAPE_COUNT];  // the mesh of each, in the pool's 16-byte units
  uint32_t word_count;                    // of all triangles

  // In the input buffer.
  uint32_t uniforms_at;
  uint32_t images_at;
  uint32_t times_at;   // per environment of the batch; 0: none
  uint32_t places_at;  // per instance

  // In each environment's block of the scratch buffer.
  uint32_t originals_at;  // each instance as it was before it was rebuilt
  uint32_t triangles_at;  // per camera
  uint32_t bins_at;       // per camera, axis and bin: a bit for each triangle that reaches it
} mjcl_shading;

#endif  // MJCL_KERNELS_SHADER_TABLES_H_
