// What the host stages for environment lighting. Compiled as C11 and as OpenCL C.
//
// Fields named *_at count 16-byte units of the mesh pool, unless they say otherwise.
#ifndef MJCL_KERNELS_LIGHTING_TABLES_H_
#define MJCL_KERNELS_LIGHTING_TABLES_H_

enum {
  MJCL_MOST_BANDS = 10,
  MJCL_MOST_TERMS = 104,  // their square, rounded up to whole vectors of 8
  MJCL_MOST_LOBES = 3,
  MJCL_MOST_LAYERS = 8,
};

// Texels of four floats that stand on the corners of a grid over the unit square.
typedef struct mjcl_map_place {
  uint32_t at;
  uint32_t columns;  // 0: there is none
  uint32_t rows;
} mjcl_map_place;

// A BRDF times its cosine, as (rows x columns x lobes x terms) coefficients. An anisotropic table
// spans the paraboloid map of view directions. An isotropic one is the same all round, so its
// columns are one radius of that map, and its rows, if it has several, are roughnesses.
typedef struct mjcl_brdf_table {
  uint32_t at;
  uint32_t columns;
  uint32_t rows;
  uint32_t lobe_count;
  float plain[MJCL_MOST_LOBES][3];   // a lobe's colour is this...
  float tinted[MJCL_MOST_LOBES][3];  // ...plus this times the albedo
  uint32_t is_metallic_roughness;    // then its two lobes' colours follow from the next two
  float metallic;                    // negative: the material's
  float matte;                       // the share of the albedo that is Lambertian
} mjcl_brdf_table;

typedef struct mjcl_finish {
  uint32_t material;  // as mjcl_material.id
  uint32_t layer_count;
  mjcl_brdf_table layers[MJCL_MOST_LAYERS];
  uint32_t is_anisotropic;
  uint32_t is_brushed_around;
  float brush[3];
  float map_repeat[2];
  mjcl_map_place blend_map;  // x goes through the layers
  mjcl_map_place brush_map;  // x and y are the cosine and the sine of a turn about the normal
} mjcl_finish;

// A point at which transfer is baked, in a geom's frame.
typedef struct mjcl_site {
  float pos[3];
  // Some face round it is seen only from where the cosine with the normal is above this.
  float least_cosine;
  float normal[3];  // 0 in the space round a geom
  float unused;
} mjcl_site;

// A bake. It has one colour, or three after interreflection. Entry [i][j] of a vertex's matrix,
// and [j][i] of a node's, is what term j of the distant light adds to term i of that which arrives.
typedef struct mjcl_transfer_place {
  uint32_t geom;
  uint32_t color_count;
  float size_x;  // of the instance that was baked

  uint32_t vertex_count;
  uint32_t first_vertex;  // among those of all bakes; a multiple of 16
  uint32_t sites_at;
  uint32_t corners_at;   // per triangle: three vertices, and a spare word
  uint32_t vectors_at;   // (colours x vertices x terms)
  uint32_t matrices_at;  // (colours x vertices x terms x terms), less the identity; 0: none
  uint32_t mode;         // as mjcl_transfer_mode
  uint32_t cache_at;     // an mjcl_transfer_key, then what the mode keeps
  uint32_t revision;     // of the renderer's BRDFs

  uint32_t grid_side;  // 0: it has no neighbourhood
  uint32_t grid_at;    // (colours x side^3 x terms x terms), less the identity
  float grid_center[3];
  float grid_half_size[3];
} mjcl_transfer_place;

enum {
  MJCL_CACHES_LIGHT = 1,        // as a mode
  MJCL_CACHE_KEY_BYTES = 1344,  // a multiple of 64
  MJCL_BAKE_RUN = 64,           // directions that one work item tests
};

// Some of the sites of a bake.
typedef struct mjcl_bake_job {
  uint32_t geom;
  uint32_t first_site;
  uint32_t site_count;
  uint32_t direction_count;
  uint32_t vertex_count;  // of the whole bake
  uint32_t is_glossy;
  uint32_t is_first_bounce;
} mjcl_bake_job;

typedef struct mjcl_lighting_table {
  uint32_t shows_background;
  uint32_t varies;  // a surface that stands still may be lit otherwise in each environment
  float exposure;
  float window[MJCL_MOST_BANDS];
  float light[MJCL_MOST_TERMS][3];
  float quat[4];
  mjcl_row_place own_light;  // these take the place of the shared ones
  mjcl_row_place own_quat;
  mjcl_row_place sampled_light;  // and this of both, for all but the background
  mjcl_map_place background;     // octahedral; without one the coefficients are shown
  uint32_t background_stride;    // from one member of the population to the next

  uint32_t finish_count;
  uint32_t transfer_count;
  uint32_t vertex_count;  // of all bakes
  uint32_t has_neighbourhoods;
  uint32_t finishes_at;  // these two in bytes of the input buffer
  uint32_t transfers_at;
  uint32_t lights_at;    // in bytes of an environment's scratch block: an mjcl_placed_light
  uint32_t keys_at;      // likewise: an mjcl_transfer_key for each bake
  uint32_t radiance_at;  // likewise: (cameras x 2 x vertices) float4
} mjcl_lighting_table;

// An environment's light, along the world's axes.
typedef struct mjcl_placed_light {
  float axes[3][3];  // of the map
  float light[3][MJCL_MOST_TERMS];
  float matte[3][MJCL_MOST_TERMS];  // of what a white Lambertian surface gives off
  float background[3][MJCL_MOST_TERMS];
} mjcl_placed_light;

// All that the light off a bake's vertices depends on, in the geom's frame.
typedef struct mjcl_transfer_key {
  float light[3][MJCL_MOST_TERMS];
  float view[12];  // the eye and the material
} mjcl_transfer_key;

#endif  // MJCL_KERNELS_LIGHTING_TABLES_H_
