// Bakes a geom's transfer: the direct light, its bounces, and then the forms that kernels read.
#include "lighting/bake.h"

#include <stdlib.h>
#include <string.h>

#include "lighting/product.h"
#include "status.h"

enum { DEFAULT_BOUNCES = 3, DEFAULT_DIRECTIONS = 1024, LEAST_DIRECTIONS = 16 };
enum { RUN_FLOATS = 1 << 21 };  // of the largest buffer of a run
#define DEFAULT_REACH 3.0f

mjcl_site_run mjcl_bake_run(const mjcl_baker* baker, size_t first_site) {
  const mjcl_bake_layout* layout = &baker->layout;
  const size_t vertices = baker->facts.vertex_count, entries = layout->terms * layout->terms;
  const bool is_grid = first_site >= vertices;
  const size_t left = (is_grid ? baker->sites.all.count : vertices) - first_site;
  const size_t most = RUN_FLOATS / (baker->desc.directions + entries) / 16 * 16;
  return (mjcl_site_run){.job = {.geom = baker->geom,
                                 .first_site = (uint32_t)first_site,
                                 .site_count = (uint32_t)(left < most ? left : most),
                                 .direction_count = baker->desc.directions,
                                 .vertex_count = (uint32_t)vertices,
                                 .is_glossy = baker->facts.is_glossy},
                         .has_vectors = !is_grid,
                         .has_matrices = is_grid || baker->facts.is_glossy,
                         .vectors_at = first_site * layout->terms,
                         .matrices_at = is_grid
                                            ? layout->grid_at + (first_site - vertices) * entries
                                            : layout->matrices_at + first_site * entries,
                         .color_stride = is_grid ? layout->node_count : vertices};
}

static mjcl_status report(const mjcl_baker* baker, double share, mjcl_error* error) {
  MJCL_REQUIRE(!baker->desc.progress || baker->desc.progress(baker->desc.context, share),
               "the bake was stopped by its progress function");
  return MJCL_OK;
}

mjcl_status mjcl_bake_finish_run(mjcl_baker* baker, mjcl_device* device, const mjcl_site_run* run,
                                 mjcl_status so_far, mjcl_error* error) {
  MJCL_TRY(mjcl_device_finish(device, so_far, error));
  baker->done_sites += run->job.site_count;
  const size_t total = baker->sites.all.count * (1 + baker->desc.bounces);
  return report(baker, (double)baker->done_sites / (double)total, error);
}

// A Fibonacci spiral.
mjcl_vec mjcl_bake_direction(uint32_t count, uint32_t index) {
  const double z = 1 - (2.0 * index + 1) / count, around = MJCL_PI * (3 - sqrt(5)) * index;
  return (mjcl_vec){sqrt(1 - z * z) * cos(around), sqrt(1 - z * z) * sin(around), z};
}

// Adds the unshadowed light to the vectors, and gives every colour the first one's coefficients.
static void complete_direct_light(mjcl_baker* baker) {
  const mjcl_bake_layout layout = baker->layout;
  const mjcl_basis basis = mjcl_basis_of(baker->facts.bands);
  for (size_t vertex = 0; vertex < baker->facts.vertex_count; vertex++) {
    float values[MJCL_MAX_TERMS];
    mjcl_basis_at(&basis, mjcl_load(baker->sites.all.items[vertex].normal), values);
    for (uint32_t l = 0, k = 0; l < basis.bands; l++) {
      for (const float factor = (float)mjcl_cosine_band(l); k < (l + 1) * (l + 1); k++) {
        baker->coefficients[vertex * layout.terms + k] += factor * values[k];
      }
    }
  }
  const size_t vectors = baker->facts.vertex_count * layout.terms;
  const size_t starts[] = {0, layout.matrices_at, layout.grid_at};
  const size_t floats[] = {vectors, baker->facts.is_glossy ? vectors * layout.terms : 0,
                           layout.node_count * layout.terms * layout.terms};
  for (int part = 0; part < 3; part++) {
    float* first = baker->coefficients + starts[part];
    for (size_t color = 1; color < baker->facts.color_count; color++) {
      memcpy(first + color * floats[part], first, floats[part] * sizeof *first);
    }
  }
}

// Fades the grid's matrices, and transposes them.
static void complete_grid(mjcl_baker* baker) {
  const size_t terms = baker->layout.terms, nodes = baker->layout.node_count;
  for (size_t index = 0; index < baker->facts.color_count * nodes; index++) {
    const float fade = (float)mjcl_grid_fade(baker->facts.grid_side, index % nodes);
    float* matrix = baker->coefficients + baker->layout.grid_at + index * terms * terms;
    for (size_t i = 0; i < terms; i++) {
      for (size_t j = 0; j <= i; j++) {
        const float below = matrix[i * terms + j];
        matrix[i * terms + j] = fade * matrix[j * terms + i];
        matrix[j * terms + i] = fade * below;
      }
    }
  }
}

static mjcl_status send_sites(mjcl_baker* baker, mjcl_device* device, mjcl_error* error) {
  const uint32_t count = baker->desc.directions;
  float(*directions)[4] = calloc(count, sizeof *directions);
  if (!directions) {
    return MJCL_NO_MEMORY("a bake's directions");
  }
  for (uint32_t i = 0; i < count; i++) {
    mjcl_store(mjcl_bake_direction(count, i), directions[i]);
    directions[i][3] = (float)(4 * MJCL_PI / count);
  }
  mjcl_status status = mjcl_buffer_fill(device, baker->buffers + MJCL_BAKE_DIRECTIONS, directions,
                                        count * sizeof *directions, error);
  if (status == MJCL_OK) {
    status = mjcl_buffer_fill(device, baker->buffers + MJCL_BAKE_SITES, baker->sites.all.items,
                              baker->sites.all.count * sizeof(mjcl_site), error);
  }
  status = mjcl_device_finish(device, status, error);
  free(directions);
  return status;
}

static mjcl_status cast_rays(const mjcl_chunk* chunk, mjcl_error* error) {
  mjcl_baker* baker = chunk->context;
  MJCL_TRY(mjcl_chunk_place(chunk, NULL, error));
  MJCL_TRY(send_sites(baker, chunk->station->device, error));
  MJCL_TRY(mjcl_bake_shadows(baker, chunk, error));
  complete_direct_light(baker);
  return mjcl_bake_bounces(baker, chunk, error);
}

// In one environment, with every body at the origin.
static mjcl_status run_pass(mjcl_baker* baker, mjcl_renderer* renderer, float* poses,
                            mjcl_error* error) {
  for (size_t body = 0; body < renderer->bodies.count; body++) {
    poses[4 * body] = 1;
  }
  const mjcl_batch batch = {
      .env_count = 1, .body_quat = poses, .body_pos = poses + 4 * renderer->bodies.count};
  mjcl_pass pass = {.launch = cast_rays, .context = baker};
  MJCL_TRY(mjcl_job_plan(renderer, &batch, &pass.plan, error));
  pass.plan.recipe.samples = 1;
  pass.plan.recipe.features &= MJCL_FEATURE_MESHES;
  // Only a box can be filled with a field, whose part then has to take part.
  const mjcl_part* own = &renderer->parts[MJCL_PART_HARMONICS];
  MJCL_TRY(renderer->geoms.items[baker->geom].shape == MJCL_SHAPE_BOX
               ? mjcl_job_plan_parts(renderer, &batch, &pass.plan, error)
               : own->hooks->plan(own->state, renderer, &batch, &pass.plan, error));
  return mjcl_pass_run(renderer, &pass, &batch, error);
}

static mjcl_status check_desc(mjcl_transfer_desc* desc, const mjcl_geom* geom, mjcl_error* error) {
  const bool has_bounces = desc->light == MJCL_TRANSFER_INTERREFLECTED;
  MJCL_REQUIRE((unsigned)desc->light < MJCL_TRANSFER_LIGHT_COUNT,
               "light is %d; it must be an mjcl_transfer_light", desc->light);
  MJCL_REQUIRE(desc->bounces <= (has_bounces ? MJCL_MAX_BOUNCES : 0),
               "bounces is %u; it goes with interreflection, and is at most %d", desc->bounces,
               MJCL_MAX_BOUNCES);
  desc->bounces = desc->bounces || !has_bounces ? desc->bounces : DEFAULT_BOUNCES;
  desc->directions = desc->directions ? desc->directions : DEFAULT_DIRECTIONS;
  MJCL_REQUIRE(desc->directions >= LEAST_DIRECTIONS && desc->directions <= MJCL_MAX_BAKE_DIRECTIONS,
               "directions is %u; it must be from %d to %d", desc->directions, LEAST_DIRECTIONS,
               MJCL_MAX_BAKE_DIRECTIONS);
  MJCL_REQUIRE(
      desc->grid_side == 0 || (desc->grid_side >= 4 && desc->grid_side <= MJCL_MAX_GRID_SIDE),
      "the neighbourhood's side is %u; it must be from 4 to %d", desc->grid_side,
      MJCL_MAX_GRID_SIDE);
  MJCL_REQUIRE(desc->reach_m >= 0 && desc->reach_m <= (desc->grid_side ? 1e9f : 0),
               "reach is %g; it goes with a neighbourhood, and must be positive and finite",
               desc->reach_m);
  MJCL_REQUIRE(!desc->grid_side || desc->light != MJCL_TRANSFER_UNSHADOWED,
               "a neighbourhood holds a geom's shadow, so it cannot be unshadowed");
  MJCL_REQUIRE(geom->shape == MJCL_SHAPE_MESH || desc->grid_side,
               "geom %d is no mesh, so it has no vertices to bake; ask for its neighbourhood",
               geom->object_id);
  // Light leaves a convex shape after one bounce.
  desc->bounces = geom->shape == MJCL_SHAPE_MESH ? desc->bounces : has_bounces;
  return MJCL_OK;
}

static mjcl_status prepare(mjcl_baker* baker, mjcl_renderer* renderer, mjcl_error* error) {
  const mjcl_geom* geom = &renderer->geoms.items[baker->geom];
  mjcl_bake_facts* facts = &baker->facts;
  facts->is_glossy = baker->desc.is_glossy;
  facts->color_count = baker->desc.bounces ? 3 : 1;
  facts->grid_side = baker->desc.grid_side;
  mjcl_instance_size(geom, facts->size);
  MJCL_TRY(mjcl_sites_of_geom(renderer, geom, facts, &baker->sites, error));
  float* half = facts->grid_half_size;
  const float middle = fmaxf(fminf(half[0], half[1]), fminf(fmaxf(half[0], half[1]), half[2]));
  const float reach_m = baker->desc.reach_m > 0 ? baker->desc.reach_m : DEFAULT_REACH * middle;
  for (int axis = 0; axis < 3; axis++) {
    half[axis] += reach_m;
  }
  baker->layout = mjcl_bake_layout_of(facts);
  MJCL_REQUIRE(baker->layout.end * sizeof(float) < renderer->device.choice.max_buffer_bytes,
               "the bake would have %zu bytes, more than a buffer of the device; use fewer bands, "
               "vertices or nodes",
               baker->layout.end * sizeof(float));
  return mjcl_sites_add_grid(facts, &baker->sites, error);
}

static mjcl_status bake(mjcl_baker* baker, mjcl_lighting* lighting, mjcl_renderer* renderer,
                        mjcl_error* error) {
  MJCL_TRY(prepare(baker, renderer, error));
  MJCL_TRY(report(baker, 0, error));
  const size_t floats = baker->layout.end;
  baker->coefficients = calloc(floats + 7 * renderer->bodies.count, sizeof(float));
  if (!baker->coefficients) {
    return MJCL_NO_MEMORY("a bake");
  }
  if (baker->desc.light == MJCL_TRANSFER_UNSHADOWED) {
    complete_direct_light(baker);
    MJCL_TRY(report(baker, 1, error));
  } else {
    MJCL_TRY(run_pass(baker, renderer, baker->coefficients + floats, error));
  }
  complete_grid(baker);
  return mjcl_bake_install(lighting, renderer, baker->geom, &baker->facts, &baker->sites,
                           baker->coefficients, error);
}

mjcl_status mjcl_transfer_bake(mjcl_renderer* renderer, mjcl_object geom,
                               const mjcl_transfer_desc* desc, mjcl_error* error) {
  mjcl_lighting* lighting;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  mjcl_baker baker = {.desc = desc ? *desc : (mjcl_transfer_desc){0},
                      .facts.bands = lighting->bands};
  MJCL_TRY(mjcl_bakeable_geom(renderer, geom, &baker.geom, error));
  const mjcl_geom* found = &renderer->geoms.items[baker.geom];
  MJCL_TRY(check_desc(&baker.desc, found, error));
  MJCL_TRY(baker.desc.is_glossy ? mjcl_check_glossy_bake(lighting, found, error) : MJCL_OK);
  lighting->is_baking = true;
  const mjcl_status status = bake(&baker, lighting, renderer, error);
  lighting->is_baking = false;
  for (int i = 0; i < MJCL_BAKE_BUFFER_COUNT; i++) {
    mjcl_buffer_release(baker.buffers + i);
  }
  mjcl_sites_free(&baker.sites);
  free(baker.coefficients);
  return status;
}
