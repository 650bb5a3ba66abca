// What the stages that draw a packet share.

// The bins in which a packet's shadow rays have looked, for each of the first lights.
#define LOGGED_LIGHTS 8
typedef struct {
  char4 rows[LOGGED_LIGHTS];  // as in region
  uint lights;  // a bit for each that has rows; the bit after those, if one is missing
} shadow_log;

// Four lines around where a light's shadows may fall on a plane, as the distances inside each.
typedef struct {
  float4 along_x, along_y, at_middle_m;
} fence;

// The light at 4 x 4 corners of a flat face's cells, a corner to a lane.
#define BLOCK_SHADOWS 4
typedef struct {
  lane3 unshadowed;
  lane3 terms[BLOCK_SHADOWS];  // of the lights with shadows that reach it
  int4 key;                    // the instance, its face, and the first corner along both axes
  fence fences[BLOCK_SHADOWS];
  float2 start_m;  // of cell 0
  uint lights[BLOCK_SHADOWS];
  int shadow_count;
} lit_block;

// A packet as a camera, or its mirror image, sees it.
typedef struct {
  beam rays;  // in the world
  region area;
  int2 corner_px;  // only with a shader
  lane3 backdrop;  // only with that feature
  bool is_mirrored;
  shadow_log* log;   // NULL if the packet will not be copied
  lit_block* block;  // the last one that was needed; NULL if the sight uses none
  global const mjcl_view* view;
  global const mjcl_frustum* camera;   // the real one
  global const mjcl_frustum* frustum;  // the one that the rays come from
  global const uint* sieve;
  global const mjcl_bounds* bounds;
} sight;

// Sets what holds for a whole picture.
INLINE void open_sight(const world* w, uint camera, bool is_mirrored, sight* look) {
  const uint frustum = is_mirrored ? mirror_frustum(w, camera) : camera;
  look->is_mirrored = is_mirrored;
  look->view = view_of(w, camera);
  look->camera = frustum_of(w, camera);
  look->frustum = frustum_of(w, frustum);
  look->sieve = sieve_of(w, frustum);
  look->bounds = bounds_of(w, frustum);
}

INLINE bool is_mirror_image(const sight* look) { return USES(MIRROR) && look->is_mirrored; }
