// What a viewer needs of a model beyond the scene: names, and what the run leaves out.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <mjcl/mujoco_publish.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

#define NO_ROW SIZE_MAX
enum { SPARE_CAMERA_HEIGHT_PX = 480 };

typedef MJCL_LIST(mjcl_label) label_list;

// These take the place of the adapter's own while the spares are imported.
typedef struct {
  mjcl_mujoco* adapter;
  mjcl_options options;  // it owns only the cameras
  MJCL_LIST(mjcl_geom) geoms;
  MJCL_LIST(mjcl_camera) cameras;
} spare_store;

static void free_store(void* context) {
  spare_store* store = context;
  free(store->options.cameras.items);
  free(store->geoms.items);
  free(store->cameras.items);
  free(store);
}

static void swap(void* first, void* second, size_t size_bytes) {
  char kept[sizeof(mjcl_options)];
  memcpy(kept, first, size_bytes);
  memcpy(first, second, size_bytes);
  memcpy(second, kept, size_bytes);
}

static void swap_store(spare_store* store) {
  swap(&store->options, &store->adapter->options, sizeof store->options);
  swap(&store->geoms, &store->adapter->geoms, sizeof store->geoms);
  swap(&store->cameras, &store->adapter->cameras, sizeof store->cameras);
}

static mjcl_status import_spares(mjcl_mujoco* adapter, mjcl_error* error) {
  adapter->geoms.count = 0;
  MJCL_TRY(mjcl_import_geoms(adapter, error));
  return mjcl_import_cameras(adapter, error);
}

static mjcl_status find_spares(void* context, size_t row, mjcl_spares* spares_out,
                               mjcl_error* error) {
  spare_store* store = context;
  mjcl_mujoco* adapter = store->adapter;
  mjcl_options options = adapter->options;
  options.cameras = store->options.cameras;
  for (size_t group = 0; group < sizeof options.shown.geomgroup; group++) {
    options.shown.geomgroup[group] = !options.shown.geomgroup[group];
    options.shown.sitegroup[group] = 0;
  }
  store->options = options;

  // What the run does not draw is nothing to warn it of.
  const size_t warning_count = adapter->warnings.count;
  mjcl_status status = row == NO_ROW
                           ? MJCL_OK
                           : mjcl_open_env(adapter, row, MJCL_ON_OBJECTS | MJCL_ON_CAMERAS, error);
  swap_store(store);
  status = status == MJCL_OK ? import_spares(adapter, error) : status;
  swap_store(store);
  if (row != NO_ROW) {
    mjcl_close_env(adapter);
  }
  adapter->warnings.count = warning_count;
  *spares_out = (mjcl_spares){store->geoms.items, (uint32_t)store->geoms.count,
                              store->cameras.items, (uint32_t)store->cameras.count};
  return status;
}

static mjcl_status choose_spare_cameras(spare_store* store, mjcl_error* error) {
  const mjcl_model* m = &store->adapter->model;
  const mjcl_options* own = &store->adapter->options;
  for (int64_t id = 0; (size_t)id < m->cam_mode.count; id++) {
    bool is_drawn = false;
    for (size_t i = 0; i < own->cameras.count; i++) {
      is_drawn |=
          own->cameras.items[i].source == MJCL_CAMERA_MODEL && own->cameras.items[i].id == id;
    }
    if (is_drawn) {
      continue;
    }
    mjcl_mujoco_camera* camera = MJCL_LIST_ADD(&store->options.cameras);
    if (!camera) {
      return MJCL_NO_MEMORY("the cameras");
    }
    double sensor_m[2];
    mjcl_reals(&m->cam_sensorsize, id, 2, sensor_m);
    const double width_px =
        SPARE_CAMERA_HEIGHT_PX * (sensor_m[1] > 0 ? sensor_m[0] / sensor_m[1] : 1);
    camera->id = (int32_t)id;
    camera->width_px = (uint32_t)fmin(fmax(round(width_px), 1), MJCL_MAX_SIDE_PX);
    camera->height_px = SPARE_CAMERA_HEIGHT_PX;
  }
  return MJCL_OK;
}

static mjcl_label label_of(const mjcl_model* m, int32_t type, const mjcl_array* addresses,
                           int64_t id) {
  mjcl_label label = {.object_type = type, .object_id = (int32_t)id, .group = -1};
  const uint64_t at = (uint64_t)mjcl_int(addresses, id);
  if ((uint64_t)id < addresses->count && at < m->names.count) {
    const size_t left = m->names.count - at;
    const char* name = (const char*)m->names.data + at;
    memcpy(label.name, name, strnlen(name, left < MJCL_LABEL_BYTES ? left : MJCL_LABEL_BYTES - 1));
  }
  if (type == MJ_OBJECT_GEOM) {
    const int64_t group = mjcl_int(&m->geom_group, id);
    label.group = (int32_t)(group < 0 ? 0 : group > 5 ? 5 : group);
  }
  return label;
}

static mjcl_status list_labels(const spare_store* store, label_list* labels, mjcl_error* error) {
  const mjcl_model* m = &store->adapter->model;
  const struct {
    int32_t type;
    const mjcl_array* addresses;
  } kinds[] = {{MJCL_LABEL_BODY, &m->name_bodyadr},       {MJ_OBJECT_GEOM, &m->name_geomadr},
               {MJ_OBJECT_SITE, &m->name_siteadr},        {MJ_OBJECT_FLEX, &m->name_flexadr},
               {MJ_OBJECT_SKIN, &m->name_skinadr},        {MJ_OBJECT_TENDON, &m->name_tendonadr},
               {MJ_OBJECT_ACTUATOR, &m->name_actuatoradr}};
  const size_t own_count = store->adapter->options.cameras.count;
  const size_t camera_count = own_count + store->options.cameras.count;
  if (!MJCL_LIST_RESIZE(labels, camera_count)) {
    return MJCL_NO_MEMORY("the labels");
  }
  for (size_t i = 0; i < camera_count; i++) {
    const mjcl_mujoco_camera* camera = i < own_count ? &store->adapter->options.cameras.items[i]
                                                     : &store->options.cameras.items[i - own_count];
    labels->items[i] = label_of(m, MJCL_LABEL_CAMERA, &m->name_camadr,
                                camera->source == MJCL_CAMERA_MODEL ? camera->id : -1);
    labels->items[i].object_id = (int32_t)i;
  }
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
    const size_t first = labels->count;
    if (!MJCL_LIST_RESIZE(labels, first + kinds[kind].addresses->count)) {
      return MJCL_NO_MEMORY("the labels");
    }
    for (size_t i = first; i < labels->count; i++) {
      labels->items[i] = label_of(m, kinds[kind].type, kinds[kind].addresses, (int64_t)(i - first));
    }
  }
  return MJCL_OK;
}

static mjcl_orbit free_camera_of(const mjcl_model* m) {
  const float extent = mjcl_float(&m->extent, 0);
  mjcl_orbit orbit = {
      .distance_m = 1.5f * extent,
      .azimuth_deg = mjcl_float(&m->free_azimuth, 0),
      .elevation_deg = mjcl_float(&m->free_elevation, 0),
      .fovy_deg = mjcl_int(&m->free_orthographic, 0) ? 0 : mjcl_float(&m->free_fovy, 0),
      .near_m = extent * mjcl_float(&m->map_znear, 0),
      .far_m = extent * mjcl_float(&m->map_zfar, 0)};
  mjcl_floats(&m->center, 0, 3, orbit.lookat);
  return orbit;
}

static mjcl_status publish(spare_store* store, mjcl_publish_desc desc, label_list* labels,
                           mjcl_error* error) {
  MJCL_TRY(choose_spare_cameras(store, error));
  MJCL_TRY(list_labels(store, labels, error));
  // This sets the hidden meshes now, and not in the middle of a render.
  mjcl_spares spares;
  MJCL_TRY(find_spares(store, NO_ROW, &spares, error));
  desc.labels = labels->items;
  desc.label_count = (uint32_t)labels->count;
  desc.free_camera = free_camera_of(&store->adapter->model);
  desc.spares = find_spares;
  desc.spares_context = store;
  desc.free_spares = free_store;
  return mjcl_publish(store->adapter->core, &desc, error);
}

mjcl_status mjcl_mujoco_publish(mjcl_mujoco* renderer, const mjcl_publish_desc* desc,
                                mjcl_error* error) {
  MJCL_REQUIRE(renderer, "the renderer is NULL");
  const mjcl_publish_desc own = desc ? *desc : (mjcl_publish_desc){0};
  MJCL_REQUIRE(!own.labels && !own.spares && own.free_camera.distance_m == 0,
               "desc has labels, spares or a free camera; they come from the model");
  spare_store* store = calloc(1, sizeof *store);
  if (!store) {
    return MJCL_NO_MEMORY("a publisher");
  }
  store->adapter = renderer;
  label_list labels = {0};
  const mjcl_status status = publish(store, own, &labels, error);
  free(labels.items);
  if (status != MJCL_OK) {
    free_store(store);
  }
  return status;
}
