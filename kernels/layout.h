// The buffers that host and kernels share. Compiled as C11 and as OpenCL C, so it holds only 4-byte
// scalars: float3 is 16 bytes on a device, and bool has no fixed size there.
#ifndef MJCL_KERNELS_LAYOUT_H_
#define MJCL_KERNELS_LAYOUT_H_

#include <mjcl/types.h>

// Finite, so that no arithmetic on it needs a special case.
#define MJCL_HUGE 1e18f
#define MJCL_OPAQUE_ALPHA 0.995f

// What a program is built with. Macros, so that #if can leave whole files out.
#define MJCL_FEATURE_COLOR (1 << 0)     // rgb or color
#define MJCL_FEATURE_GEOMETRY (1 << 1)  // depth, segmentation, normal or coverage
#define MJCL_FEATURE_MESHES (1 << 2)
#define MJCL_FEATURE_MIRROR (1 << 3)
#define MJCL_FEATURE_LENSES (1 << 4)  // a camera that is no plain pinhole
#define MJCL_FEATURE_WIREFRAME (1 << 5)
#define MJCL_FEATURE_BACKDROPS (1 << 6)
#define MJCL_FEATURE_GRADIENT (1 << 7)
#define MJCL_FEATURE_SHADER (1 << 8)
#define MJCL_FEATURE_HARMONICS (1 << 9)
#define MJCL_FEATURE_SDF (1 << 10)
#define MJCL_FEATURE_CROWD (1 << 11)  // sieves have more than MJCL_FEW_WORDS words

// The kernels place, skin and cull take almost half of a build and depend on few features. So they
// are run from a program with only those, which serves every output, sample count and shader.
#define MJCL_FEATURE_PLACING (1 << 16)
#define MJCL_PLACING_FEATURES \
  (MJCL_FEATURE_MESHES | MJCL_FEATURE_MIRROR | MJCL_FEATURE_SDF | MJCL_FEATURE_CROWD)

// The optional parts of a renderer (plugin/render/part.h).
typedef enum mjcl_part_id {
  MJCL_PART_SHADER,
  MJCL_PART_HARMONICS,
  MJCL_PART_SDF,
  MJCL_PART_COUNT
} mjcl_part_id;

enum {
  MJCL_PACKET_PX = 4,       // the side of the 16 pixels of a packet
  MJCL_TILE_WIDTH_PX = 64,  // what a work item of 16 lanes walks
  MJCL_TILE_HEIGHT_PX = 16,
  MJCL_INNER_BINS = 64,             // across a picture or a shadow window
  MJCL_BINS = MJCL_INNER_BINS + 2,  // the first and the last take all that lies outside
  MJCL_WORD_BITS = 32,
  MJCL_FEW_WORDS = 6,
  MJCL_NODE_WIDTH = 4,
  MJCL_LEAF_COUNT_BITS = 4,
  MJCL_TREE_MAX_DEPTH = 32,
  MJCL_TEXTURE_MAX_LEVELS = 16,
};

//------------------------------------------------------------------------------------ the mesh pool

// A child is a node's index, or this bit | first triangle << MJCL_LEAF_COUNT_BITS | triangle count.
#define MJCL_LEAF 0x80000000u

typedef struct mjcl_node {
  float box[MJCL_NODE_WIDTH][6];  // low x y z, high x y z; inside out for an empty slot
  uint32_t child[MJCL_NODE_WIDTH];
  // A byte for each octant of ray directions: the slots from far to near, two bits each.
  uint32_t order[2];
  uint32_t unused[2];
} mjcl_node;

// Starts a mesh's block, and is followed by its nodes, level by level. Fields named *_at count
// 16-byte units from the start of the block.
typedef struct mjcl_mesh_header {
  float center[3];
  float half_size[3];
  uint32_t positions_at;  // per triangle corner: x y z, and the texture's u
  uint32_t normals_at;    // per triangle corner: x y z, and the texture's v
  uint32_t corners_at;    // per triangle: three vertices, and a bit for each corner that is flat
  uint32_t triangle_count;
  uint32_t level_count;
  uint32_t level_end[MJCL_TREE_MAX_DEPTH];
  // The rest is for skins. Each environment gets its own copy of all that lies before skin_at,
  // followed by a position and a normal for each vertex.
  uint32_t skin_at;
  uint32_t vertex_count;
  uint32_t first_influence_at;  // per vertex, and one more
  uint32_t influences_at;       // mjcl_influence
  uint32_t first_wedge_at;      // per vertex, and one more
  uint32_t wedges_at;           // per smoothing face at a vertex: the face's next two vertices
  uint32_t ignore_area;
  float inflate_m;
  uint32_t unused[13];
} mjcl_mesh_header;

// OpenCL C 1.2 has no _Static_assert. Nodes must stay aligned to cache lines.
typedef char mjcl_node_is_128_bytes[sizeof(mjcl_node) == 128 ? 1 : -1];
typedef char mjcl_mesh_header_is_256_bytes[sizeof(mjcl_mesh_header) == 256 ? 1 : -1];

// Where a mesh is, in 16-byte units.
typedef struct mjcl_mesh_place {
  uint32_t at;          // in the pool
  uint32_t is_skinned;  // then each environment has a copy...
  uint32_t skinned_at;  // ...here among its skins
} mjcl_mesh_place;

//--------------------------------------------------------------------------------- the texture pool

// An entry of the pool is a texel and the one below it, so that one 16-byte read gives all four
// texels of a bilinear lookup. A face of w x h texels has (w + 2) x (h + 1) entries, which include
// a border of its neighbours' texels.
typedef struct mjcl_texture_place {
  uint32_t level_at[MJCL_TEXTURE_MAX_LEVELS];  // in entries
  uint32_t width;
  uint32_t height;  // of one face
  uint32_t level_count;
} mjcl_texture_place;

//------------------------------------------------------------- what the kernels make per
// environment

// Beside the bits of mjcl_geom_flag.
// Here and below, "varies" means that it may differ from what it is in the job's first environment.
enum {
  MJCL_INSTANCE_SEE_THROUGH = 1 << 16,
  MJCL_INSTANCE_SKINNED = 1 << 17,
  MJCL_INSTANCE_VARIES = 1 << 18,
};

// A geom in the world.
typedef struct mjcl_instance {
  float axes[3][3];  // its x, y and z
  float pos[3];
  float size[3];  // half-sizes; a capsule's are radius, radius, half its axis; a mesh's, its scale
  float inverse_size[3];
  uint32_t shape;
  uint32_t flags;
  uint32_t mesh_at;
} mjcl_instance;

typedef enum mjcl_frustum_use {
  MJCL_FRUSTUM_IDLE,
  MJCL_FRUSTUM_VIEW,
  MJCL_FRUSTUM_SHADOW
} mjcl_frustum_use;

// The way that a camera, a camera's mirror image or a light sees the world.
typedef struct mjcl_frustum {
  float origin[3];
  float axes[3][3];    // right, down, forward
  float bin_scale[2];  // bin = scale * (x / z, or x if parallel) + offset
  float bin_offset[2];
  float near_m;
  float far_m;
  float cos_cutoff;  // of a spot light
  uint32_t is_parallel;
  uint32_t use;      // mjcl_frustum_use
  int32_t left_out;  // an instance that it does not see, or -1
  uint32_t varies;
} mjcl_frustum;

// The rest of what drawing one camera of one environment takes.
typedef struct mjcl_view {
  mjcl_calibration calibration;
  uint32_t is_distorted;
  uint32_t is_diverged;
  uint32_t direction_varies;
  uint32_t bin_shift;  // log2 of a bin's side in pixels
  int32_t mirror;      // an instance, or -1
  float mirror_normal[3];
  float mirror_height_m;  // of the camera above it
  float haze_normal[3];
  float haze_height_m;  // of the camera above the plane; 0: no haze
} mjcl_view;

// An instance as a frustum sees it.
typedef struct mjcl_bounds {
  float low[2];  // in bins
  float high[2];
  float near_m;
  float sort_m;  // the order of transparent instances
} mjcl_bounds;

// A sieve tells which instances a frustum may see where. Each of its rows has a bit for every
// instance, in word_count words. The first rows are four for each bin: an instance may cover the
// bins [x0, x1] x [y0, y1] if its bit is set in the rows 4 x1, 4 y1 + 1, 4 (LAST - x0) + 2 and
// 4 (LAST - y0) + 3. That needs no lists, and costs the same for a range of any size.
typedef enum mjcl_sieve_row {
  MJCL_SIEVE_ALL = 4 * MJCL_BINS,
  MJCL_SIEVE_OPAQUE,  // to a light: every caster
  MJCL_SIEVE_SEE_THROUGH,
  MJCL_SIEVE_VARYING,
  MJCL_SIEVE_PLANES,
  // Four rows of floats: low x y and high x y, around the bounds of all that are no planes.
  MJCL_SIEVE_EXTENT,
  MJCL_SIEVE_ROWS = MJCL_SIEVE_EXTENT + 7  // a multiple of four
} mjcl_sieve_row;

// What a sieve takes for each 32 instances.
typedef uint32_t mjcl_sieve[MJCL_SIEVE_ROWS];

//------------------------------------------------------------------------------------------ one job

// A table in the mesh pool with a row for each member of the population, in 16-byte units.
typedef struct mjcl_row_place {
  uint32_t at;
  uint32_t stride;  // 0: there is none
} mjcl_row_place;

// Starts the input buffer. Fields named *_at count bytes.
typedef struct mjcl_job {
  uint32_t env_count;
  uint32_t first_env;      // in the batch
  uint32_t envs_per_item;  // that one work item draws its tile of
  uint32_t body_count;
  uint32_t geom_count;
  uint32_t extra_count;
  uint32_t light_count;
  uint32_t camera_count;
  uint32_t skin_count;
  uint32_t word_count;   // in a row of a sieve
  uint32_t pixel_count;  // per environment
  mjcl_look look;

  // In the input buffer, shared by all environments.
  uint32_t bodies_at;
  uint32_t geoms_at;
  uint32_t lights_at;
  uint32_t cameras_at;
  uint32_t first_pixels_at;  // per camera
  uint32_t meshes_at;
  uint32_t skins_at;  // the ids of the meshes to skin
  uint32_t textures_at;
  uint32_t parts_at[MJCL_PART_COUNT];

  // Where these are set, they take the place of the shared ones.
  mjcl_row_place own_bodies;
  mjcl_row_place own_geoms;
  mjcl_row_place own_lights;
  mjcl_row_place own_cameras;
  mjcl_row_place backdrops;

  // In the input buffer, a row per environment.
  uint32_t body_pos_at;
  uint32_t body_quat_at;
  uint32_t extras_at;
  uint32_t diverged_at;
  uint32_t rows_at;  // its row in the population

  // In each environment's block of the scratch buffer.
  uint32_t env_bytes;
  uint32_t instances_at;
  uint32_t views_at;
  uint32_t frusta_at;  // the cameras', their mirror images', then the lights'
  uint32_t bounds_at;
  uint32_t sieves_at;
  uint32_t skinned_at;
} mjcl_job;

#endif  // MJCL_KERNELS_LAYOUT_H_
