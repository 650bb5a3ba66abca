// A renderer's life, and what is set on it.
#include "render/renderer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "device/startup.h"
#include "render/submission.h"
#include "scene/check.h"
#include "status.h"

#define DEFAULT_FOVY_RAD 0.78539816339744831
enum { DEFAULT_WIRE_SLICES = 28, DEFAULT_WIRE_STACKS = 16 };

static mjcl_status open_devices(mjcl_renderer* renderer, mjcl_device_desc desc, mjcl_error* error) {
  MJCL_REQUIRE(desc.name_count <= MJCL_MAX_DEVICES, "%u devices are given; the limit is %d",
               desc.name_count, MJCL_MAX_DEVICES);
  MJCL_REQUIRE(desc.name_count == 0 || (desc.names && !desc.name),
               "name_count is %u, so names must be given, and name must be NULL", desc.name_count);
  const mjcl_device_info* first = &renderer->device.choice.info;
  for (uint32_t rank = 0; rank == 0 || rank < desc.name_count; rank++) {
    mjcl_device* device = rank == 0 ? &renderer->device : &renderer->other_devices[rank - 1];
    device->rank = rank;
    if (rank > 0) {
      renderer->stations[rank - 1].device->next = device;
    }
    renderer->stations[renderer->station_count++].device = device;
    desc.name = desc.name_count ? desc.names[rank] : desc.name;
    MJCL_TRY(mjcl_device_open(device, &desc, error));
    const mjcl_device_info* info = &device->choice.info;
    MJCL_REQUIRE(info->lanes == first->lanes,
                 "%s has %u lanes and %s has %u, so their pictures would differ; list devices of "
                 "one kind, or set lanes",
                 first->name, first->lanes, info->name, info->lanes);
  }
  return mjcl_store_open(&renderer->device, &renderer->store, error);
}

mjcl_status mjcl_renderer_create(const mjcl_device_desc* device, mjcl_renderer** renderer_out,
                                 mjcl_error* error) {
  MJCL_REQUIRE(renderer_out, "renderer_out is NULL");
  *renderer_out = NULL;
  mjcl_renderer* renderer = calloc(1, sizeof *renderer);
  if (!renderer) {
    return MJCL_NO_MEMORY("a renderer");
  }
  const mjcl_status status =
      open_devices(renderer, device ? *device : (mjcl_device_desc){0}, error);
  if (status != MJCL_OK) {
    mjcl_renderer_destroy(renderer);
    return status;
  }
  *renderer_out = renderer;
  return MJCL_OK;
}

static void close_station(mjcl_station* station) {
  for (int i = 0; i < MJCL_OUTPUT_COUNT; i++) {
    mjcl_buffer_release(&station->outputs[i]);
  }
  mjcl_buffer_release(&station->inputs);
  mjcl_buffer_release(&station->scratch);
  mjcl_programs_release(&station->programs);
  mjcl_programs_release(&station->placing_programs);
  mjcl_device_close(station->device);
}

void mjcl_renderer_destroy(mjcl_renderer* renderer) {
  if (!renderer) {
    return;
  }
  mjcl_unpublish(renderer);
  mjcl_submission_free(renderer->submission);
  mjcl_store_close(renderer->store);
  for (const mjcl_part* part = renderer->parts; part < renderer->parts + MJCL_PART_COUNT; part++) {
    if (part->hooks && part->hooks->destroy) {
      part->hooks->destroy(part->state);
    }
  }
  // In a forked child the driver's objects are the parent's, and releasing them could hang.
  if (mjcl_startup_check_process(NULL) == MJCL_OK) {
    mjcl_pool_release(&renderer->assets.mesh_pool);
    mjcl_pool_release(&renderer->assets.texture_pool);
    mjcl_buffer_release(&renderer->tessellation.vertex_count);
    mjcl_buffer_release(&renderer->tessellation.anchors);
    for (uint32_t i = 0; i < renderer->station_count; i++) {
      close_station(&renderer->stations[i]);
    }
  }
  for (uint32_t i = 0; i < renderer->station_count; i++) {
    free(renderer->stations[i].staging.items);
  }
  mjcl_tessellation_free(&renderer->tessellation);
  free(renderer->assets.meshes.items);
  free(renderer->assets.textures.items);
  free(renderer->bodies.items);
  free(renderer->geoms.items);
  free(renderer->lights.items);
  free(renderer->cameras.items);
  mjcl_rows_free(&renderer->own_bodies);
  mjcl_rows_free(&renderer->own_geoms);
  mjcl_rows_free(&renderer->own_lights);
  mjcl_rows_free(&renderer->own_cameras);
  mjcl_rows_free(&renderer->backdrops);
  free(renderer->completed_lights.items);
  free(renderer->completed_cameras.items);
  free(renderer);
}

const mjcl_device_info* mjcl_renderer_device(const mjcl_renderer* renderer) {
  return &renderer->device.choice.info;
}

uint32_t mjcl_renderer_device_count(const mjcl_renderer* renderer) {
  return renderer->station_count;
}

mjcl_opencl mjcl_renderer_opencl(const mjcl_renderer* renderer) {
  return (mjcl_opencl){renderer->device.choice.id, renderer->device.context,
                       renderer->device.queue};
}

mjcl_status mjcl_memory_create(mjcl_renderer* renderer, mjcl_memory_kind kind, size_t size_bytes,
                               mjcl_memory** memory_out, mjcl_error* error) {
  MJCL_REQUIRE(renderer && memory_out, "the renderer or memory_out is NULL");
  *memory_out = NULL;
  MJCL_REQUIRE((kind == MJCL_MEMORY_HOST || kind == MJCL_MEMORY_DEVICE) && size_bytes > 0,
               "kind is %d and size_bytes is %zu; they must be an mjcl_memory_kind and positive",
               kind, size_bytes);
  return mjcl_store_take(renderer->store, kind, size_bytes, memory_out, error);
}

size_t mjcl_renderer_sent_rows(const mjcl_renderer* renderer) { return renderer->sent_row_count; }

size_t mjcl_renderer_pixel_count(const mjcl_renderer* renderer) { return renderer->pixel_count; }

mjcl_status mjcl_renderer_set_mesh(mjcl_renderer* renderer, uint32_t id, const mjcl_mesh* mesh,
                                   mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_submission_join(renderer->submission);
  renderer->asset_revision++;
  return mjcl_assets_set_mesh(&renderer->assets, &renderer->device, id, mesh, error);
}

mjcl_status mjcl_renderer_set_texture(mjcl_renderer* renderer, uint32_t id,
                                      const mjcl_texture* texture, mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_submission_join(renderer->submission);
  renderer->asset_revision++;
  return mjcl_assets_set_texture(&renderer->assets, &renderer->device, id, texture, error);
}

mjcl_light mjcl_light_with_defaults(mjcl_light light, const mjcl_look* look) {
  if (light.attenuation[0] == 0 && light.attenuation[1] == 0 && light.attenuation[2] == 0) {
    light.attenuation[0] = 1;
  }
  light.casts_shadow = light.casts_shadow && light.kind != MJCL_LIGHT_HEAD &&
                       !(look->flags & (MJCL_LOOK_NO_SHADOWS | MJCL_LOOK_WIREFRAME));
  if (light.kind == MJCL_LIGHT_POINT) {
    light.shadow_window = 0;  // it has no axis for one
  }
  return light;
}

mjcl_camera mjcl_camera_with_defaults(mjcl_camera camera) {
  if (camera.focal_px[0] == 0) {
    const double fovy_rad = camera.fovy_rad != 0 ? camera.fovy_rad : DEFAULT_FOVY_RAD;
    camera.focal_px[0] = camera.focal_px[1] = (float)(0.5 * camera.height_px / tan(0.5 * fovy_rad));
  }
  camera.near_m = camera.near_m != 0 ? camera.near_m : MJCL_DEFAULT_NEAR_M;
  camera.far_m = camera.far_m != 0 ? camera.far_m : MJCL_DEFAULT_FAR_M;
  return camera;
}

static mjcl_look look_with_defaults(mjcl_look look) {
  look.samples = look.samples ? look.samples : 1;
  look.wire_width_px = look.wire_width_px > 0 ? look.wire_width_px : 1;
  look.wire_slices = look.wire_slices ? look.wire_slices : DEFAULT_WIRE_SLICES;
  look.wire_stacks = look.wire_stacks ? look.wire_stacks : DEFAULT_WIRE_STACKS;
  return look;
}

mjcl_status mjcl_renderer_set_scene(mjcl_renderer* renderer, const mjcl_scene* scene,
                                    mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  MJCL_TRY(mjcl_check_scene(scene, &renderer->assets, error));
  mjcl_submission_join(renderer->submission);
  // They were checked against the old count.
  if (scene->body_count != renderer->bodies.count) {
    mjcl_rows_forget(&renderer->own_geoms);
    mjcl_rows_forget(&renderer->own_lights);
    mjcl_rows_forget(&renderer->own_cameras);
  }
  // Half a scene must not be drawn, so a failure leaves none.
  renderer->cameras.count = 0;
  renderer->pixel_count = 0;
  if (!MJCL_LIST_RESIZE(&renderer->bodies, scene->body_count) ||
      !MJCL_LIST_RESIZE(&renderer->geoms, scene->geom_count) ||
      !MJCL_LIST_RESIZE(&renderer->lights, scene->light_count) ||
      !MJCL_LIST_RESIZE(&renderer->cameras, scene->camera_count)) {
    return MJCL_NO_MEMORY("the scene");
  }
  for (uint32_t i = 0; i < scene->body_count; i++) {
    renderer->bodies.items[i] = scene->bodies ? scene->bodies[i] : (mjcl_body){0};
  }
  for (uint32_t i = 0; i < scene->geom_count; i++) {
    renderer->geoms.items[i] = scene->geoms[i];
  }
  for (uint32_t i = 0; i < scene->light_count; i++) {
    renderer->lights.items[i] = mjcl_light_with_defaults(scene->lights[i], &scene->look);
  }
  for (uint32_t i = 0; i < scene->camera_count; i++) {
    renderer->cameras.items[i] = mjcl_camera_with_defaults(scene->cameras[i]);
    renderer->pixel_count += (size_t)scene->cameras[i].width_px * scene->cameras[i].height_px;
  }
  renderer->look = look_with_defaults(scene->look);
  return MJCL_OK;
}

mjcl_status mjcl_renderer_check_ready(const mjcl_renderer* renderer, mjcl_error* error) {
  MJCL_REQUIRE(renderer->cameras.count > 0,
               "there is no scene; call mjcl_renderer_set_scene first");
  mjcl_submission_join(renderer->submission);
  return mjcl_startup_check_process(error);
}

mjcl_grid mjcl_picture_grid(const mjcl_renderer* renderer, size_t columns, size_t rows,
                            size_t pictures) {
  // A square group keeps a GPU's neighbouring threads on neighbouring rays.
  const size_t side = mjcl_is_wide(renderer) ? 1 : 8;
  return (mjcl_grid){{columns, rows, pictures}, {side, side, 1}};
}
