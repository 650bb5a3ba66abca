// A rasteriser in 2D homogeneous coordinates: Olano and Greer, "Triangle Scan Conversion Using 2D
// Homogeneous Coordinates" (1997). Nothing is divided by a vertex's depth, so a triangle that
// reaches behind the eye needs no clipping.
#include "shader/settings.h"
#include "shader/tables.h"

#define SHADING(w) PART(w, mjcl_shading, SHADER)
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define SHADER_INPUT(w, type, table) \
  ((global const type*)((global const uchar*)(w)->job + SHADING(w)->table##_at))
#define SHADER_SCRATCH(w, type, table) ((global type*)((w)->block + SHADING(w)->table##_at))
// NOLINTEND(bugprone-macro-parentheses)

// Beside the bits of mjcl_geom_flag: kernels/shader/rebuild.cl has made it a world-space mesh.
enum { INSTANCE_REBUILT = 1 << 24 };

INLINE bool is_rebuilt(global const mjcl_instance* instance) {
  return SHADER_REBUILDS && instance->flags & INSTANCE_REBUILT;
}

#if SHADER_RASTERISES

INLINE global mjcl_screen_triangle* screen_triangles(const world* w, uint camera, uint word) {
  return SHADER_SCRATCH(w, mjcl_screen_triangle, triangles) +
         ((size_t)camera * SHADING(w)->word_count + word) * MJCL_WORD_BITS;
}

INLINE global uint* bin_words(const world* w, uint camera, int axis, int bin) {
  return SHADER_SCRATCH(w, uint, bins) +
         ((size_t)(2 * camera + axis) * MJCL_INNER_BINS + bin) * SHADING(w)->word_count;
}

// Both triangles at an edge compute it from the same end, and so get exactly opposite values.
// Taking the difference first keeps small, far triangles exact.
INLINE float3 edge_between(float3 a, float3 b) {
#pragma OPENCL FP_CONTRACT OFF
  const bool is_ordered = a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
  const float3 from = is_ordered ? a : b, along = is_ordered ? b - a : a - b;
  const float3 edge = from.yzx * along.zxy - from.zxy * along.yzx;
  return is_ordered ? edge : -edge;
}

// For rounding, which differs between the bounds and the edges.
#define BIN_MARGIN 0.004f

// Fills *triangle and gives its low and high corner in bins. False if the camera cannot see it.
INLINE bool set_up_triangle(global const mjcl_frustum* camera, global const float4* corners,
                            float bin_px, bool two_sided, global mjcl_screen_triangle* triangle,
                            float4* bins) {
  float3 p[3];
  for (int k = 0; k < 3; k++) {
    p[k] = seen_from(camera, corners[k].xyz - load3(camera->origin));
  }
  const float3 normal = outer(p[1] - p[0], p[2] - p[0]);
  const float offset = inner(normal, p[0]);
  const float turn = camera->is_parallel ? normal.z : offset;  // negative from the front
  const float nearest_m = LESSER(LESSER(p[0].z, p[1].z), p[2].z);
  if (!(turn < 0.0f || (two_sided && turn > 0.0f)) || nearest_m > camera->far_m ||
      GREATER(GREATER(p[0].z, p[1].z), p[2].z) < camera->near_m) {
    return false;
  }

  float2 low = MJCL_HUGE, high = -MJCL_HUGE;
  for (int k = 0; k < 3; k++) {
    p[k].z = camera->is_parallel ? 1.0f : p[k].z;
    low = LESSER(p[k].xy / p[k].z, low);
    high = GREATER(p[k].xy / p[k].z, high);
  }
  const float2 scale = vload2(0, camera->bin_scale), shift = vload2(0, camera->bin_offset) - 1.0f;
  // The corners' projections bound a triangle only if all are in front of the eye.
  *bins = camera->is_parallel || nearest_m > 0.0f
              ? (float4)(shift + scale * low - BIN_MARGIN, shift + scale * high + BIN_MARGIN)
              : (float4)(0.0f, 0.0f, MJCL_HUGE, MJCL_HUGE);
  *bins = LESSER(GREATER(*bins, (float4)0.0f), (float4)MJCL_INNER_BINS);
  // In a small picture most triangles lie between the centres of pixels.
  const float4 centers = *bins * bin_px + 0.5f;
  const bool is_between = (int)centers.x == (int)centers.z || (int)centers.y == (int)centers.w;
  if (is_between & (MJCL_SAMPLES == 1)) {
    return false;
  }
  for (int k = 0; k < 3; k++) {
    const float3 edge = edge_between(p[(k + 1) % 3], p[(k + 2) % 3]);
    store3(triangle->edges[k], turn < 0.0f ? -edge : edge);
  }
  vstore4((float4)(normal, offset), 0, triangle->plane);
  return true;
}

// Over (instances x cameras) x environments x the items that share an instance's words.
kernel void bin_triangles(WORLD_PARAMETERS) {
  const world w = WORLD(get_global_id(1));
  const uint id = get_global_id(0) / JOB->camera_count;
  const uint camera = get_global_id(0) % JOB->camera_count;
  global const mjcl_instance* instance = instance_of(&w, id);
  if (instance->shape == MJCL_SHAPE_NONE || !is_rebuilt(instance)) {
    return;
  }
  global const mjcl_mesh_header* mesh = mesh_of(&w, instance);
  global const mjcl_view* view = view_of(&w, camera);
  const int2 last =
      ((int2)(view->calibration.width_px, view->calibration.height_px) - 1) >> (int)view->bin_shift;
  for (uint first = get_global_id(2) * MJCL_WORD_BITS; first < mesh->triangle_count;
       first += get_global_size(2) * MJCL_WORD_BITS) {
    const uint word =
        SHADER_INPUT(&w, mjcl_rebuilt_place, places)[id].first_word + first / MJCL_WORD_BITS;
    // A triangle's bit flips where it starts and after it ends.
    uint flips[2][MJCL_INNER_BINS + 1] = {{0}};
    for (uint i = 0; i < min(mesh->triangle_count - first, (uint)MJCL_WORD_BITS); i++) {
      float4 bins;
      if (set_up_triangle(frustum_of(&w, camera),
                          MESH_TABLE(mesh, const float4, positions) + 3 * (first + i),
                          1 << view->bin_shift, instance->flags & MJCL_GEOM_TWO_SIDED,
                          screen_triangles(&w, camera, word) + i, &bins)) {
        bins.zw = LESSER(bins.zw + 1.0f, (float2)MJCL_INNER_BINS);
        flips[0][(int)bins.x] ^= 1u << i;
        flips[1][(int)bins.y] ^= 1u << i;
        flips[0][(int)bins.z] ^= 1u << i;
        flips[1][(int)bins.w] ^= 1u << i;
      }
    }
    for (int axis = 0; axis < 2; axis++) {
      uint bits = 0;
      for (int bin = 0; bin <= (axis == 0 ? last.x : last.y); bin++) {
        bits ^= flips[axis][bin];
        bin_words(&w, camera, axis, bin)[word] = bits;
      }
    }
  }
}

// A point exactly on an edge belongs to just one of the two triangles there.
INLINE lanem is_inside_edge(global const float* edge, lanef x, lanef y) {
#pragma OPENCL FP_CONTRACT OFF
  const lanef side = edge[0] * x + edge[1] * y + edge[2];
  const bool owns_edge = edge[0] > 0.0f || (edge[0] == 0.0f && edge[1] > 0.0f);
  return side > (owns_edge ? -FLT_MIN : 0.0f);
}

INLINE bool can_scan(const world* w, const sight* look, uint id) {
  return !USES(WIREFRAME) && is_rebuilt(instance_of(w, id)) && !look->view->is_distorted;
}

// As hit_instance, for rays of the camera that lie in one bin.
STAGE void scan_instance(const world* w, const sight* look, uint id, const ray* r, lanef t_min,
                         hit* nearest) {
  global const mjcl_frustum* frustum = look->frustum;
  const bool is_parallel = USES(LENSES) && frustum->is_parallel;
  const lane3 seen =
      into_axes(frustum->axes, is_parallel ? sub3(r->origin, read3(frustum->origin)) : r->dir);
  const lanef x = seen.x, y = seen.y;

  const uint camera = look->view - view_of(w, 0);
  const uint first = SHADER_INPUT(w, mjcl_rebuilt_place, places)[id].first_word;
  global const uint* column = bin_words(w, camera, 0, look->area.rows.x - 1) + first;
  global const uint* row = bin_words(w, camera, 1, look->area.rows.y - 1) + first;
  global const mjcl_screen_triangle* triangles = screen_triangles(w, camera, first);
  const uint triangle_count = mesh_of(w, instance_of(w, id))->triangle_count;

  lanef t_max = depth_to_beat(nearest, id);
  lanei part = -1;
  for (uint word = 0; word * MJCL_WORD_BITS < triangle_count; word++) {
    FOR_BITS(i, word, column[word] & row[word]) {
      global const mjcl_screen_triangle* triangle = triangles + i;
      const lanem is_inside = is_inside_edge(triangle->edges[0], x, y) &
                              is_inside_edge(triangle->edges[1], x, y) &
                              is_inside_edge(triangle->edges[2], x, y);
      global const float* plane = triangle->plane;
      const lanef across = plane[0] * x + plane[1] * y;
      const lanef t = is_parallel ? (plane[3] - across) / plane[2] : plane[3] / (across + plane[2]);
      const lanem is_nearer = is_inside & (t >= t_min) & (t <= t_max);
      t_max = is_nearer ? t : t_max;
      part = is_nearer ? (lanei)i : part;
    }
  }
  *nearest = (hit){part >= 0 ? t_max : nearest->t, part >= 0 ? (lanei)id : nearest->instance,
                   part >= 0 ? part : nearest->part};
}

#endif
