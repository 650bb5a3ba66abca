// One environment's part of the buffers.

#if MJCL_FEATURES & MJCL_FEATURE_PLACING
// Asking for a feature that is not among MJCL_PLACING_FEATURES does not compile.
#define USES(feature)                                                       \
  (sizeof(char[MJCL_PLACING_FEATURES & MJCL_FEATURE_##feature ? 1 : -1]) && \
   (MJCL_FEATURES & MJCL_FEATURE_##feature) != 0)
#else
#define USES(feature) ((MJCL_FEATURES & MJCL_FEATURE_##feature) != 0)
#endif

// Every kernel of a step starts with these.
#define WORLD_PARAMETERS                                               \
  global const uchar *restrict inputs, global uchar *restrict scratch, \
      global const float4 *restrict mesh_pool, global const uint2 *restrict texels
#define WORLD(env) open_world(inputs, scratch, mesh_pool, texels, env)
#define JOB ((global const mjcl_job*)inputs)

typedef struct {
  global const mjcl_job* job;
  global uchar* block;  // of the scratch buffer
  global const float4* mesh_pool;
  global const uint2* texels;
  global const mjcl_geom* geoms;
  global const mjcl_light* lights;
  global mjcl_instance* instances;
  uint env;
} world;

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define INPUT(w, type, table) \
  ((global const type*)((global const uchar*)(w)->job + (w)->job->table##_at))
#define SCRATCH(w, type, table) ((global type*)((w)->block + (w)->job->table##_at))
// The table that an optional part has staged.
#define PART(w, type, part) \
  ((global const type*)((global const uchar*)(w)->job + (w)->job->parts_at[MJCL_PART_##part]))
// An environment's own bodies, geoms, lights or cameras, if it has them; else the scene's.
#define OWN(w, type, table)                                                             \
  ((w)->job->own_##table.stride ? (global const type*)own_row(w, (w)->job->own_##table) \
                                : INPUT(w, type, table))
// NOLINTEND(bugprone-macro-parentheses)

INLINE global const void* own_row(const world* w, mjcl_row_place table) {
  return w->mesh_pool + table.at + (size_t)INPUT(w, uint, rows)[w->env] * table.stride;
}

INLINE world other_world(const world* w, uint env) {
  world other = *w;
  other.block += ((long)env - w->env) * w->job->env_bytes;
  other.env = env;
  other.geoms = OWN(&other, mjcl_geom, geoms);
  other.lights = OWN(&other, mjcl_light, lights);
  other.instances = SCRATCH(&other, mjcl_instance, instances);
  return other;
}

// `env` must be one of the job's.
INLINE world open_world(WORLD_PARAMETERS, uint env) {
  const world first = {JOB, scratch, mesh_pool, texels};
  return other_world(&first, env);
}

// Whether `bytes` of the environment's row, from `at_bytes` on, differ from the first one's.
static bool row_varies(const world* w, mjcl_row_place table, uint at_bytes, uint bytes) {
  if (!table.stride) {
    return false;
  }
  const world first = other_world(w, 0);
  global const uint* ours = own_row(w, table);
  global const uint* theirs = own_row(&first, table);
  uint difference = 0;
  for (uint i = at_bytes / 4; i < (at_bytes + bytes) / 4; i++) {
    difference |= ours[i] ^ theirs[i];
  }
  return difference != 0;
}

INLINE bool look_has(const world* w, uint flag) { return (w->job->look.flags & flag) != 0; }
INLINE uint instance_count(const world* w) { return w->job->geom_count + w->job->extra_count; }

INLINE global const mjcl_geom* geom_of(const world* w, uint id) {
  const uint shared = w->job->geom_count;
  return id < shared ? w->geoms + id
                     : INPUT(w, mjcl_geom, extras) + (w->env * w->job->extra_count + id - shared);
}

INLINE global const mjcl_light* light_of(const world* w, uint id) { return w->lights + id; }

INLINE global const mjcl_camera* camera_of(const world* w, uint id) {
  return OWN(w, mjcl_camera, cameras) + id;
}

INLINE global mjcl_instance* instance_of(const world* w, uint id) { return w->instances + id; }

INLINE global mjcl_view* view_of(const world* w, uint camera) {
  return SCRATCH(w, mjcl_view, views) + camera;
}

INLINE uint mirror_frustum(const world* w, uint camera) { return w->job->camera_count + camera; }
INLINE uint light_frustum(const world* w, uint light) { return 2 * w->job->camera_count + light; }

INLINE global mjcl_frustum* frustum_of(const world* w, uint frustum) {
  return SCRATCH(w, mjcl_frustum, frusta) + frustum;
}

INLINE global mjcl_bounds* bounds_of(const world* w, uint frustum) {
  return SCRATCH(w, mjcl_bounds, bounds) + frustum * instance_count(w);
}

INLINE global uint* sieve_of(const world* w, uint frustum) {
  return SCRATCH(w, uint, sieves) + frustum * w->job->word_count * MJCL_SIEVE_ROWS;
}

INLINE global const mjcl_mesh_header* mesh_of(const world* w,
                                              global const mjcl_instance* instance) {
  global const float4* base =
      instance->flags & MJCL_INSTANCE_SKINNED ? SCRATCH(w, const float4, skinned) : w->mesh_pool;
  return (global const mjcl_mesh_header*)(base + instance->mesh_at);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define MESH_TABLE(mesh, type, table) \
  ((global type*)((global const float4*)(mesh) + (mesh)->table##_at))

// NOLINTEND(bugprone-macro-parentheses)

INLINE bool is_mesh(global const mjcl_instance* instance) {
  return USES(MESHES) && instance->shape == MJCL_SHAPE_MESH;
}

INLINE bool is_endless_plane(global const mjcl_instance* instance) {
  return instance->shape == MJCL_SHAPE_PLANE &&
         GREATER(instance->size[0], instance->size[1]) == MJCL_HUGE;
}

typedef struct {
  float3 pos;
  float4 quat;
} pose;

INLINE pose body_pose(const world* w, uint body) {
  const uint row = w->env * w->job->body_count + body;
  return (pose){load3(INPUT(w, float, body_pos) + 3 * row),
                quat_unit(load4(INPUT(w, float, body_quat) + 4 * row))};
}

INLINE float3 pose_point(pose frame, float3 local_point) {
  return frame.pos + quat_rotate(frame.quat, local_point);
}
