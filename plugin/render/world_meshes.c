// From a batch to world-space vertices, and the topology that they share.
#include "render/pass.h"
#include "scene/check.h"
#include "status.h"

#define DEFAULT_PLANE_HALF_SIZE_M 10.0f
enum { DEFAULT_SLICES = 28, DEFAULT_STACKS = 16 };
enum { OUTPUT_VERTICES, OUTPUT_NORMALS };

static mjcl_topology_desc numbers_of(const mjcl_topology_desc* desc) {
  return (mjcl_topology_desc){.slices = desc->slices ? desc->slices : DEFAULT_SLICES,
                              .stacks = desc->stacks ? desc->stacks : DEFAULT_STACKS,
                              .plane_half_size_m = desc->plane_half_size_m != 0
                                                       ? desc->plane_half_size_m
                                                       : DEFAULT_PLANE_HALF_SIZE_M,
                              .extra_geom_count = desc->extra_geom_count};
}

static mjcl_status check_desc(const mjcl_renderer* renderer, const mjcl_topology_desc* desc,
                              mjcl_error* error) {
  const mjcl_topology_desc full = numbers_of(desc);
  MJCL_REQUIRE(full.slices >= 3 && full.slices <= MJCL_MAX_SLICES && full.stacks >= 2 &&
                   full.stacks <= MJCL_MAX_SLICES,
               "there are %u slices and %u stacks; it takes at least 3 and 2, and at most %d each",
               full.slices, full.stacks, MJCL_MAX_SLICES);
  MJCL_REQUIRE(full.plane_half_size_m > 0 && mjcl_are_sane(&full.plane_half_size_m, 1),
               "plane_half_size_m is %g; it must be positive and finite", full.plane_half_size_m);
  MJCL_TRY(mjcl_job_check_extras(renderer, desc->extra_geoms, desc->extra_geom_count, error));
  for (uint32_t i = 0; i < desc->extra_geom_count; i++) {
    MJCL_TRY(mjcl_check_geom(&desc->extra_geoms[i], "extra_geoms", i,
                             (uint32_t)renderer->bodies.count, &renderer->assets, error));
  }
  return MJCL_OK;
}

// Notes what the tessellation is to be built from. It stays built only if that is all as it was.
static mjcl_status note_sources(mjcl_renderer* renderer, const mjcl_topology_desc* desc,
                                mjcl_error* error) {
  mjcl_tessellation* t = &renderer->tessellation;
  const mjcl_topology_desc full = numbers_of(desc);
  const size_t shared = renderer->geoms.count, count = shared + desc->extra_geom_count;
  t->is_built &= count == t->keys.count && full.slices == t->desc.slices &&
                 full.stacks == t->desc.stacks &&
                 full.plane_half_size_m == t->desc.plane_half_size_m;
  t->desc = full;
  if (!MJCL_LIST_RESIZE(&t->keys, count)) {
    return MJCL_NO_MEMORY("the world meshes");
  }
  for (size_t i = 0; i < count; i++) {
    const mjcl_geom* geom = i < shared ? &renderer->geoms.items[i] : &desc->extra_geoms[i - shared];
    const mjcl_geom_key key = mjcl_key_of(geom, &renderer->assets);
    t->is_built &= mjcl_keys_match(key, t->keys.items[i]);
    t->keys.items[i] = key;
  }
  return MJCL_OK;
}

mjcl_status mjcl_tessellate(mjcl_renderer* renderer, const mjcl_topology_desc* desc,
                            mjcl_topology* topology_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer && topology_out, "the renderer or topology_out is NULL");
  *topology_out = (mjcl_topology){0};
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  const mjcl_topology_desc defaults = {0};
  desc = desc ? desc : &defaults;
  MJCL_TRY(check_desc(renderer, desc, error));
  MJCL_TRY(note_sources(renderer, desc, error));
  mjcl_tessellation* t = &renderer->tessellation;
  if (!t->is_built) {
    MJCL_TRY(mjcl_tessellation_build(t, &renderer->assets, &renderer->device, error));
  }
  *topology_out = t->topology;
  return MJCL_OK;
}

static mjcl_status check_topology(const mjcl_renderer* renderer, const mjcl_vertices* vertices,
                                  mjcl_error* error) {
  const mjcl_tessellation* t = &renderer->tessellation;
  MJCL_REQUIRE(t->is_built, "there is no topology; call mjcl_tessellate first");
  bool is_current = renderer->geoms.count + t->desc.extra_geom_count == t->keys.count;
  for (size_t i = 0; is_current && i < renderer->geoms.count; i++) {
    is_current = mjcl_keys_match(mjcl_key_of(&renderer->geoms.items[i], &renderer->assets),
                                 t->keys.items[i]);
  }
  MJCL_REQUIRE(is_current, "the scene's geoms or meshes have changed; tessellate it again");
  MJCL_REQUIRE(vertices->vertex_count == t->topology.vertex_count,
               "vertex_count is %u; it must be the topology's, %u", vertices->vertex_count,
               t->topology.vertex_count);
  return MJCL_OK;
}

static mjcl_status check_extras(const mjcl_renderer* renderer, const mjcl_batch* batch,
                                mjcl_error* error) {
  const mjcl_tessellation* t = &renderer->tessellation;
  const uint32_t count = batch->extra_geom_count;
  MJCL_REQUIRE(count == t->desc.extra_geom_count,
               "extra_geom_count is %u; it must be the topology's, %u", count,
               t->desc.extra_geom_count);
  for (size_t i = 0; i < batch->env_count * count; i++) {
    const mjcl_geom* geom = &batch->extra_geoms[i];
    MJCL_REQUIRE(geom->shape == MJCL_SHAPE_NONE ||
                     mjcl_keys_match(mjcl_key_of(geom, &renderer->assets),
                                     t->keys.items[renderer->geoms.count + i % count]),
                 "extra_geoms[%zu] (object %d) must be MJCL_SHAPE_NONE, or have the shape, mesh "
                 "and ids that the topology has for extra geom %zu",
                 i, geom->object_id, i % count);
  }
  return MJCL_OK;
}

static mjcl_status launch_kernels(const mjcl_chunk* chunk, mjcl_error* error) {
  const mjcl_tessellation* t = &chunk->renderer->tessellation;
  if (t->topology.vertex_count == 0) {
    return MJCL_OK;
  }
  MJCL_TRY(mjcl_chunk_place(chunk, NULL, error));
  MJCL_TRY(mjcl_chunk_skin(chunk, error));
  const cl_mem arguments[4] = {t->vertex_count.memory, t->anchors.memory,
                               chunk->outputs[OUTPUT_VERTICES], chunk->outputs[OUTPUT_NORMALS]};
  const mjcl_grid grid = {{t->topology.vertex_count, chunk->env_count, 1}, {64, 1, 1}};
  return mjcl_chunk_launch(chunk, "emit_vertices", arguments, 4, grid, error);
}

mjcl_status mjcl_world_meshes(mjcl_renderer* renderer, const mjcl_batch* batch,
                              const mjcl_vertices* vertices, mjcl_error* error) {
  MJCL_REQUIRE(renderer && batch && vertices, "the renderer, the batch or the vertices are NULL");
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  MJCL_TRY(check_topology(renderer, vertices, error));
  if (batch->env_count == 0) {
    return MJCL_OK;
  }
  mjcl_pass pass = {.diverged = vertices->diverged, .launch = launch_kernels};
  // A device has no empty buffers.
  if (vertices->vertex_count > 0) {
    const size_t env_bytes = 3 * sizeof(float) * vertices->vertex_count;
    pass.outputs[OUTPUT_VERTICES] =
        (mjcl_output){.host = vertices->positions, .env_bytes = env_bytes};
    pass.outputs[OUTPUT_NORMALS] = (mjcl_output){.host = vertices->normals, .env_bytes = env_bytes};
  }
  MJCL_TRY(mjcl_job_plan(renderer, batch, &pass.plan, error));
  MJCL_TRY(check_extras(renderer, batch, error));
  pass.plan.recipe = (mjcl_recipe){.features = MJCL_FEATURE_MESHES, .samples = 1};
  return mjcl_pass_run(renderer, &pass, batch, error);
}
