#include "studio.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "orbit.h"

enum { OBJECT_SITE = 6 };

void studio_close(studio* s) { mjcl_renderer_destroy(s->renderer); }

static uint32_t group_bit(const studio* s, const mjcl_geom* geom) {
  const mjcl_label* label = mjcl_watch_label(s->watch, geom->object_type, geom->object_id);
  return label && label->group >= 0 && geom->shape != MJCL_SHAPE_NONE ? 1u << label->group : 0;
}

static uint32_t groups_of(const studio* s, const mjcl_geom* geoms, uint32_t count) {
  uint32_t groups = 0;
  for (uint32_t i = 0; i < count; i++) {
    groups |= group_bit(s, &geoms[i]);
  }
  return groups;
}

static const mjcl_camera* camera_at(const mjcl_snapshot* snapshot, uint32_t index) {
  const uint32_t own_count = snapshot->scene.camera_count;
  return index < own_count ? &snapshot->scene.cameras[index]
         : index - own_count < snapshot->spares.camera_count
             ? &snapshot->spares.cameras[index - own_count]
             : snapshot->scene.cameras;
}

// The body that a camera tracks, or else the first that is foreground.
static uint32_t main_body(const mjcl_scene* scene, const mjcl_mount* mount) {
  uint32_t body = mount->mode == MJCL_MOUNT_TRACK || mount->mode == MJCL_MOUNT_TRACK_COM
                      ? mount->body
                      : UINT32_MAX;
  for (uint32_t i = 0; i < scene->geom_count && (body == 0 || body == UINT32_MAX); i++) {
    body = scene->geoms[i].flags & MJCL_GEOM_FOREGROUND ? scene->geoms[i].body : body;
  }
  return body < scene->body_count ? body : scene->body_count - 1;
}

static mjcl_orbit whole_scene(const mjcl_snapshot* snapshot) {
  const mjcl_scene* scene = &snapshot->scene;
  mjcl_orbit orbit = {.azimuth_deg = 90,
                      .elevation_deg = -30,
                      .near_m = scene->cameras[0].near_m,
                      .far_m = scene->cameras[0].far_m};
  const float* pos = snapshot->batch.body_pos;
  for (uint32_t i = 0; i < 3 * scene->body_count; i++) {
    orbit.lookat[i % 3] += pos[i] / (float)scene->body_count;
  }
  float radius_m = 0;
  for (uint32_t i = 0; i < scene->geom_count; i++) {
    const mjcl_geom* geom = &scene->geoms[i];
    for (size_t axis = 0; axis < 3 && geom->body < scene->body_count; axis++) {
      const float size_m = geom->shape == MJCL_SHAPE_PLANE ? 0 : geom->size[axis];
      const float off_m = pos[3 * (size_t)geom->body + axis] + geom->pos[axis] - orbit.lookat[axis];
      radius_m = fmaxf(radius_m, fabsf(off_m) + size_m);
    }
  }
  orbit.distance_m = radius_m > 0 ? 4 * radius_m : 3;
  return orbit;
}

run_facts studio_facts(const studio* s, const mjcl_snapshot* snapshot, const view* v) {
  const mjcl_scene* scene = &snapshot->scene;
  const mjcl_frames* f = &snapshot->frames;
  const mjcl_camera* own =
      camera_at(snapshot, v->run_camera < scene->camera_count ? v->run_camera : 0);
  const mjcl_mount* mount = &camera_at(snapshot, (uint32_t)v->camera)->mount;
  run_facts facts = {
      .run_camera_count = scene->camera_count,
      .camera_count = scene->camera_count + snapshot->spares.camera_count,
      .tile_width_px = own->width_px,
      .tile_height_px = own->height_px,
      .modes = (f->rgb || f->color ? 1u << MODE_RGB : 0) | (f->depth ? 1u << MODE_DEPTH : 0) |
               (f->segmentation ? 1u << MODE_SEGMENTATION : 0) |
               (f->normal ? 1u << MODE_NORMAL : 0) | (f->coverage ? 1u << MODE_COVERAGE : 0),
      .hidden_groups = groups_of(s, snapshot->spares.geoms, snapshot->spares.geom_count),
      .has_shadows = !(scene->look.flags & MJCL_LOOK_NO_SHADOWS),
      .main_body = (uint32_t)v->followed_body < scene->body_count
                       ? v->followed_body
                       : (int32_t)main_body(scene, mount),
      .camera_moves = mount->body != 0,
      .whole = whole_scene(snapshot)};
  facts.groups = facts.hidden_groups | groups_of(s, scene->geoms, scene->geom_count);
  memcpy(facts.main_body_pos, snapshot->batch.body_pos + 3 * (size_t)facts.main_body,
         sizeof facts.main_body_pos);
  memcpy(facts.missing, snapshot->missing, sizeof facts.missing);
  return facts;
}

static mjcl_camera completed(mjcl_camera camera) {
  if (camera.focal_px[0] == 0) {
    const double fovy_rad = camera.fovy_rad != 0 ? camera.fovy_rad : atan(1);
    camera.focal_px[0] = camera.focal_px[1] = (float)(0.5 * camera.height_px / tan(fovy_rad / 2));
  }
  camera.far_m = camera.far_m != 0 ? camera.far_m : 100;
  return camera;
}

// It keeps its vertical field of view. A lens keeps its shape too: it is calibrated no further out.
static mjcl_camera enlarged(mjcl_camera camera, uint32_t width_px, uint32_t height_px) {
  bool has_lens = camera.projection == MJCL_PROJECTION_FISHEYE;
  for (int i = 0; i < 8; i++) {
    has_lens |= camera.distortion[i] != 0;
  }
  const float scale = (float)height_px / (float)camera.height_px;
  for (int axis = 0; axis < 2; axis++) {
    camera.focal_px[axis] *= scale;
    camera.shift_px[axis] *= scale;
  }
  const float own_width_px = ceilf(scale * (float)camera.width_px);
  camera.width_px = has_lens && own_width_px < (float)width_px ? (uint32_t)own_width_px : width_px;
  camera.height_px = height_px;
  return camera;
}

mjcl_camera studio_camera(const mjcl_snapshot* snapshot, const view* v) {
  if (!v->is_open) {
    return completed(
        *camera_at(snapshot, v->run_camera < snapshot->scene.camera_count ? v->run_camera : 0));
  }
  if (v->camera != FREE_CAMERA) {
    return completed(
        enlarged(*camera_at(snapshot, (uint32_t)v->camera), v->width_px, v->height_px));
  }
  const float* pos = snapshot->batch.body_pos;
  const bool follows = (uint32_t)v->followed_body < snapshot->scene.body_count;
  float shift[3];
  for (size_t axis = 0; axis < 3; axis++) {
    shift[axis] = (follows ? pos[3 * (size_t)v->followed_body + axis] : 0) - pos[axis];
  }
  return completed(orbit_camera(&v->orbit, shift, v->width_px, v->height_px));
}

// `geoms` and `lights` are room for the scene's changed lists.
static mjcl_scene flipped(const studio* s, const mjcl_snapshot* snapshot, const view* v,
                          mjcl_geom* geoms, mjcl_light* lights) {
  mjcl_scene scene = snapshot->scene;
  uint32_t count = 0;
  for (uint32_t i = 0; i < scene.geom_count; i++) {
    if (!(group_bit(s, &scene.geoms[i]) & v->flipped_groups)) {
      geoms[count++] = scene.geoms[i];
    }
  }
  for (uint32_t i = 0; i < snapshot->spares.geom_count; i++) {
    if (group_bit(s, &snapshot->spares.geoms[i]) & v->flipped_groups) {
      geoms[count++] = snapshot->spares.geoms[i];
    }
  }
  scene.geoms = geoms;
  scene.geom_count = count;
  if (v->flips_shadows) {
    // A run without shadows has not kept which lights would cast them.
    scene.look.flags ^= MJCL_LOOK_NO_SHADOWS;
    for (uint32_t i = 0; i < scene.light_count; i++) {
      lights[i] = scene.lights[i];
      lights[i].casts_shadow = true;
    }
    scene.lights = lights;
  }
  return scene;
}

mjcl_status studio_shoot(studio* s, const mjcl_snapshot* snapshot, const view* v,
                         const mjcl_camera* camera, const mjcl_frames* frames, mjcl_error* error) {
  mjcl_status status = s->renderer ? MJCL_OK
                                   : mjcl_renderer_create(&(mjcl_device_desc){.name = s->device},
                                                          &s->renderer, error);
  if (status == MJCL_OK) {
    status = mjcl_watch_load_assets(s->watch, s->renderer, &s->asset_revision, error);
  }
  if (status == MJCL_OK) {
    status = mjcl_snapshot_load_formulas(snapshot, s->renderer, error);
  }
  const size_t geom_count = (size_t)snapshot->scene.geom_count + snapshot->spares.geom_count;
  mjcl_geom* geoms = malloc((geom_count + 1) * sizeof *geoms);
  mjcl_light* lights = malloc(((size_t)snapshot->scene.light_count + 1) * sizeof *lights);
  if (!geoms || !lights) {
    status = mjcl_fail(error, MJCL_ERROR_MEMORY, "no memory for the scene");
  } else if (status == MJCL_OK) {
    mjcl_scene scene = v->is_open ? flipped(s, snapshot, v, geoms, lights) : snapshot->scene;
    scene.cameras = camera;
    scene.camera_count = 1;
    status = mjcl_renderer_set_scene(s->renderer, &scene, error);
  }
  free(geoms);
  free(lights);
  return status == MJCL_OK ? mjcl_render(s->renderer, &snapshot->batch, frames, error) : status;
}

static int32_t find_body(const mjcl_geom* geoms, uint32_t count, int32_t type, int32_t id) {
  for (uint32_t i = 0; i < count; i++) {
    if (geoms[i].object_type == type && geoms[i].object_id == id &&
        geoms[i].shape != MJCL_SHAPE_NONE) {
      return (int32_t)geoms[i].body;
    }
  }
  return NO_BODY;
}

int32_t studio_body_of(const mjcl_snapshot* snapshot, int32_t object_type, int32_t object_id) {
  // Skins, flexes and tendons belong to no one body.
  if (object_type > OBJECT_SITE) {
    return NO_BODY;
  }
  const int32_t body =
      find_body(snapshot->scene.geoms, snapshot->scene.geom_count, object_type, object_id);
  return body != NO_BODY ? body
                         : find_body(snapshot->spares.geoms, snapshot->spares.geom_count,
                                     object_type, object_id);
}
