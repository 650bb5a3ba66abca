#include "render/job.h"

#include <string.h>

#include "scene/check.h"
#include "status.h"

enum { TABLE_ALIGNMENT = 64, ITEMS_PER_CORE = 32, MAX_ENVS_PER_ITEM = 64 };

// Sets aside room for a table and returns where it starts, which is right if *end stays small.
static uint32_t reserve(size_t* end, size_t count, size_t item_bytes) {
  const size_t at = *end;
  *end += (count * item_bytes + TABLE_ALIGNMENT - 1) / TABLE_ALIGNMENT * TABLE_ALIGNMENT;
  return (uint32_t)at;
}

static void* staged(mjcl_station* station, uint32_t at) { return station->staging.items + at; }

static void stage_copy(mjcl_station* station, uint32_t at, const void* items, size_t count,
                       size_t item_bytes) {
  if (count > 0) {
    memcpy(staged(station, at), items, count * item_bytes);
  }
}

bool mjcl_has_lens(const mjcl_camera* camera) {
  bool is_distorted = false;
  for (int i = 0; i < 8; i++) {
    is_distorted |= camera->distortion[i] != 0;
  }
  return is_distorted || camera->projection != MJCL_PROJECTION_PERSPECTIVE;
}

static mjcl_status stage_shared(mjcl_renderer* renderer, mjcl_plan* plan, mjcl_error* error) {
  const mjcl_assets* assets = &renderer->assets;
  mjcl_job* job = &plan->job;
  size_t* end = &plan->shared_bytes;
  reserve(end, 1, sizeof *job);
  job->bodies_at = reserve(end, job->body_count, sizeof(mjcl_body));
  job->geoms_at = reserve(end, job->geom_count, sizeof(mjcl_geom));
  job->lights_at = reserve(end, job->light_count, sizeof(mjcl_light));
  job->cameras_at = reserve(end, job->camera_count, sizeof(mjcl_camera));
  job->first_pixels_at = reserve(end, job->camera_count, sizeof(uint32_t));
  job->meshes_at = reserve(end, assets->meshes.count, sizeof(mjcl_mesh_place));
  job->skins_at = reserve(end, assets->meshes.count, sizeof(uint32_t));
  job->textures_at = reserve(end, assets->textures.count, sizeof(mjcl_texture_place));
  if (!MJCL_LIST_RESIZE(&renderer->stations[0].staging, *end)) {
    return MJCL_NO_MEMORY("the scene");
  }

  stage_copy(renderer->stations, job->bodies_at, renderer->bodies.items, job->body_count,
             sizeof(mjcl_body));
  stage_copy(renderer->stations, job->geoms_at, renderer->geoms.items, job->geom_count,
             sizeof(mjcl_geom));
  stage_copy(renderer->stations, job->lights_at, renderer->lights.items, job->light_count,
             sizeof(mjcl_light));
  stage_copy(renderer->stations, job->cameras_at, renderer->cameras.items, job->camera_count,
             sizeof(mjcl_camera));
  uint32_t* first_pixels = staged(renderer->stations, job->first_pixels_at);
  for (uint32_t i = 0; i < job->camera_count; i++) {
    const mjcl_camera* camera = &renderer->cameras.items[i];
    first_pixels[i] = job->pixel_count;
    job->pixel_count += camera->width_px * camera->height_px;
    plan->recipe.features |= mjcl_has_lens(camera) ? MJCL_FEATURE_LENSES : 0;
  }
  mjcl_mesh_place* meshes = staged(renderer->stations, job->meshes_at);
  for (size_t i = 0; i < assets->meshes.count; i++) {
    meshes[i] = (mjcl_mesh_place){.at = (uint32_t)(assets->meshes.items[i].slot.at_bytes / 16)};
  }
  mjcl_texture_place* textures = staged(renderer->stations, job->textures_at);
  for (size_t i = 0; i < assets->textures.count; i++) {
    textures[i] = assets->textures.items[i].place;
  }
  return MJCL_OK;
}

// Notes the features that a geom needs, and gives its skin a place if it is the first to use it.
static mjcl_status plan_geom(mjcl_renderer* renderer, const mjcl_geom* geom, mjcl_plan* plan,
                             size_t* skinned_bytes, mjcl_error* error) {
  if ((geom->shape == MJCL_SHAPE_PLANE || geom->shape == MJCL_SHAPE_BOX) &&
      geom->material.reflectance > 0 && !(renderer->look.flags & MJCL_LOOK_NO_MIRROR)) {
    plan->recipe.features |= MJCL_FEATURE_MIRROR;
  }
  if (geom->shape != MJCL_SHAPE_MESH) {
    return MJCL_OK;
  }
  plan->recipe.features |= MJCL_FEATURE_MESHES;
  const mjcl_mesh_asset* asset = &renderer->assets.meshes.items[geom->mesh];
  mjcl_mesh_place* place =
      (mjcl_mesh_place*)staged(renderer->stations, plan->job.meshes_at) + geom->mesh;
  if (asset->skinned_bytes > 0 && !place->is_skinned) {
    MJCL_REQUIRE(asset->body_end <= plan->job.body_count,
                 "the skin of mesh %u follows body %u, of %u", geom->mesh, asset->body_end - 1,
                 plan->job.body_count);
    place->is_skinned = 1;
    place->skinned_at = reserve(skinned_bytes, asset->skinned_bytes, 1) / 16;
    ((uint32_t*)staged(renderer->stations, plan->job.skins_at))[plan->job.skin_count++] =
        geom->mesh;
  }
  return MJCL_OK;
}

static mjcl_status plan_scratch(mjcl_job* job, size_t skinned_bytes, mjcl_error* error) {
  const size_t instance_count = (size_t)job->geom_count + job->extra_count;
  const size_t frustum_count = 2 * (size_t)job->camera_count + job->light_count;
  job->word_count = instance_count ? (uint32_t)((instance_count - 1) / MJCL_WORD_BITS + 1) : 1;
  size_t end = 0;
  job->views_at = reserve(&end, job->camera_count, sizeof(mjcl_view));
  job->frusta_at = reserve(&end, frustum_count, sizeof(mjcl_frustum));
  job->instances_at = reserve(&end, instance_count, sizeof(mjcl_instance));
  job->bounds_at = reserve(&end, frustum_count * instance_count, sizeof(mjcl_bounds));
  job->sieves_at = reserve(&end, frustum_count * job->word_count, sizeof(mjcl_sieve));
  job->skinned_at = reserve(&end, skinned_bytes, 1);
  MJCL_REQUIRE(end <= INT32_MAX,
               "one environment, with %zu geoms, %u cameras, %u lights and %u skins, needs %zu "
               "bytes on the device; the limit is 2 GiB",
               instance_count, job->camera_count, job->light_count, job->skin_count, end);
  job->env_bytes = (uint32_t)end;
  return MJCL_OK;
}

mjcl_status mjcl_job_check_extras(const mjcl_renderer* renderer, const mjcl_geom* extra_geoms,
                                  uint32_t count, mjcl_error* error) {
  MJCL_REQUIRE(extra_geoms || count == 0, "extra_geom_count is %u, but extra_geoms is NULL", count);
  MJCL_REQUIRE(renderer->geoms.count + count <= MJCL_MAX_GEOMS,
               "an environment has %zu geoms and %u extra ones; the limit is %d together",
               renderer->geoms.count, count, MJCL_MAX_GEOMS);
  return MJCL_OK;
}

mjcl_status mjcl_job_plan(mjcl_renderer* renderer, const mjcl_batch* batch, mjcl_plan* plan,
                          mjcl_error* error) {
  MJCL_REQUIRE(batch->body_pos && batch->body_quat, "body_pos or body_quat is NULL");
  MJCL_TRY(mjcl_check_env_count(batch->env_count, error));
  MJCL_TRY(mjcl_check_env_count(batch->row_count, error));
  MJCL_TRY(mjcl_job_check_extras(renderer, batch->extra_geoms, batch->extra_geom_count, error));
  *plan = (mjcl_plan){.job = {.body_count = (uint32_t)renderer->bodies.count,
                              .geom_count = (uint32_t)renderer->geoms.count,
                              .extra_count = batch->extra_geom_count,
                              .light_count = (uint32_t)renderer->lights.count,
                              .camera_count = (uint32_t)renderer->cameras.count,
                              .look = renderer->look}};
  plan->row_bytes = renderer->bodies.count * 7 * sizeof(float) +
                    batch->extra_geom_count * sizeof(mjcl_geom) + sizeof(uint32_t) + 1;
  plan->recipe.features = renderer->look.flags & MJCL_LOOK_WIREFRAME ? MJCL_FEATURE_WIREFRAME : 0;
  MJCL_TRY(stage_shared(renderer, plan, error));

  MJCL_TRY(mjcl_job_send_own_tables(renderer, batch, plan, error));

  size_t skinned_bytes = 0;
  const size_t geom_count = renderer->geoms.count;
  // The scene's count even where they are replaced, so that hiding a geom builds no other program.
  for (size_t i = 0; i < geom_count; i++) {
    MJCL_TRY(plan_geom(renderer, &renderer->geoms.items[i], plan, &skinned_bytes, error));
  }
  for (size_t env = 0; batch->geoms && env < batch->env_count; env++) {
    const mjcl_geom* geoms = batch->geoms + mjcl_batch_row(batch, env) * geom_count;
    for (size_t i = 0; i < geom_count; i++) {
      MJCL_TRY(plan_geom(renderer, &geoms[i], plan, &skinned_bytes, error));
    }
  }
  for (size_t i = 0; i < batch->env_count * batch->extra_geom_count; i++) {
    const mjcl_geom* geom = &batch->extra_geoms[i];
    MJCL_TRY(
        mjcl_check_geom(geom, "extra_geoms", i, plan->job.body_count, &renderer->assets, error));
    MJCL_TRY(plan_geom(renderer, geom, plan, &skinned_bytes, error));
  }
  const bool is_crowd =
      geom_count + batch->extra_geom_count > (size_t)MJCL_FEW_WORDS * MJCL_WORD_BITS;
  plan->recipe.features |= is_crowd ? MJCL_FEATURE_CROWD : 0;
  return plan_scratch(&plan->job, skinned_bytes, error);
}

mjcl_status mjcl_job_plan_parts(mjcl_renderer* renderer, const mjcl_batch* batch, mjcl_plan* plan,
                                mjcl_error* error) {
  for (const mjcl_part* part = renderer->parts; part < renderer->parts + MJCL_PART_COUNT; part++) {
    if (part->hooks && part->hooks->plan) {
      MJCL_TRY(part->hooks->plan(part->state, renderer, batch, plan, error));
    }
  }
  return MJCL_OK;
}

mjcl_status mjcl_plan_add_input(mjcl_renderer* renderer, mjcl_plan* plan, const void* data,
                                size_t size_bytes, uint32_t* at_out, mjcl_error* error) {
  MJCL_REQUIRE(size_bytes <= INT32_MAX && plan->shared_bytes + size_bytes <= INT32_MAX,
               "a batch needs a table of %zu bytes; the limit for all of them is 2 GiB",
               size_bytes);
  *at_out = reserve(&plan->shared_bytes, size_bytes, 1);
  if (!MJCL_LIST_RESIZE(&renderer->stations[0].staging, plan->shared_bytes)) {
    return MJCL_NO_MEMORY("the scene");
  }
  stage_copy(renderer->stations, *at_out, data, size_bytes, 1);
  return MJCL_OK;
}

mjcl_status mjcl_plan_add_scratch(mjcl_plan* plan, size_t size_bytes, uint32_t* at_out,
                                  mjcl_error* error) {
  size_t end = plan->job.env_bytes;
  MJCL_REQUIRE(size_bytes <= INT32_MAX && end + size_bytes <= INT32_MAX,
               "one environment needs %zu bytes on the device beside its %zu; the limit is 2 GiB",
               size_bytes, end);
  *at_out = reserve(&end, size_bytes, 1);
  plan->job.env_bytes = (uint32_t)end;
  return MJCL_OK;
}

static bool has_diverged(const mjcl_job* job, const float* pos, const float* quat,
                         const mjcl_geom* extras) {
  bool is_sane = mjcl_are_sane(pos, 3 * (size_t)job->body_count) &&
                 mjcl_are_sane(quat, 4 * (size_t)job->body_count);
  for (const float* q = quat; q < quat + 4 * (size_t)job->body_count; q += 4) {
    is_sane &= q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] > 1e-30f;
  }
  for (uint32_t i = 0; i < job->extra_count; i++) {
    is_sane &= mjcl_is_geom_sane(&extras[i]);
  }
  return !is_sane;
}

// How many environments one work item draws its tile of.
static uint32_t envs_per_item(const mjcl_device_info* info, const mjcl_job* job) {
  // The more there are, the more packets are copies; but every core needs items enough to even out.
  // A GPU's threads would each copy a single pixel, and wait for those that draw.
  const size_t env_count = job->env_count;
  const size_t tiles =
      env_count * job->pixel_count / ((size_t)MJCL_TILE_WIDTH_PX * MJCL_TILE_HEIGHT_PX);
  const size_t most =
      info->lanes > 1 ? tiles / ((size_t)ITEMS_PER_CORE * info->compute_units + 1) : 1;
  if (most <= 1) {
    return 1;
  }
  // PoCL hands each core an equal count of items at the start, so the runs must be equal too.
  const size_t per_round =
      (most < MAX_ENVS_PER_ITEM ? most : MAX_ENVS_PER_ITEM) * (size_t)info->compute_units;
  const size_t runs = ((env_count - 1) / per_round + 1) * info->compute_units;
  return (uint32_t)((env_count - 1) / runs + 1);
}

mjcl_status mjcl_job_stage(mjcl_station* station, const mjcl_plan* plan, const mjcl_batch* batch,
                           size_t first, size_t count, bool* diverged, mjcl_job* job_out,
                           mjcl_error* error) {
  mjcl_job job = plan->job;
  const size_t pos_floats = 3 * (size_t)job.body_count, quat_floats = 4 * (size_t)job.body_count;
  size_t end = plan->shared_bytes;
  job.env_count = (uint32_t)count;
  job.first_env = (uint32_t)first;
  job.envs_per_item = plan->copies_nothing ? 1 : envs_per_item(&station->device->choice.info, &job);
  job.body_pos_at = reserve(&end, count * pos_floats, sizeof(float));
  job.body_quat_at = reserve(&end, count * quat_floats, sizeof(float));
  job.extras_at = reserve(&end, count * job.extra_count, sizeof(mjcl_geom));
  job.diverged_at = reserve(&end, count, 1);
  job.rows_at = reserve(&end, count, sizeof(uint32_t));
  if (!MJCL_LIST_RESIZE(&station->staging, end)) {
    return MJCL_NO_MEMORY("the poses");
  }

  *job_out = job;
  stage_copy(station, 0, &job, 1, sizeof job);
  stage_copy(station, job.body_pos_at, batch->body_pos + first * pos_floats, count * pos_floats,
             sizeof(float));
  stage_copy(station, job.body_quat_at, batch->body_quat + first * quat_floats, count * quat_floats,
             sizeof(float));
  if (job.extra_count > 0) {
    stage_copy(station, job.extras_at, batch->extra_geoms + first * job.extra_count,
               count * job.extra_count, sizeof(mjcl_geom));
  }

  bool* flags = staged(station, job.diverged_at);
  for (size_t env = 0; env < count; env++) {
    float* pos = (float*)staged(station, job.body_pos_at) + env * pos_floats;
    float* quat = (float*)staged(station, job.body_quat_at) + env * quat_floats;
    mjcl_geom* extras = (mjcl_geom*)staged(station, job.extras_at) + env * job.extra_count;
    ((uint32_t*)staged(station, job.rows_at))[env] = (uint32_t)mjcl_batch_row(batch, first + env);
    flags[env] = has_diverged(&job, pos, quat, extras);
    // No kernel ever sees the bad numbers.
    if (flags[env]) {
      memset(pos, 0, pos_floats * sizeof(float));
      memset(quat, 0, quat_floats * sizeof(float));
      memset(extras, 0, job.extra_count * sizeof(mjcl_geom));
    }
  }
  if (diverged) {
    memcpy(diverged, flags, count);
  }
  return MJCL_OK;
}
