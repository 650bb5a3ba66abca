// The reverse of importing cameras and lights.
#include "adapters/mujoco/gradient/gradient.h"

// A tracking mount's offset is its position less the body's or its subtree's centre, in qpos0.
static void push_rest_origin(const mjcl_mapping_job* job, const mjcl_mount* mount, mjcl_vec force) {
  const mjcl_body* bodies = job->taken.scene.bodies;
  const bool is_center = mount->mode == MJCL_MOUNT_TRACK_COM;
  const uint32_t last = mount->body + (is_center ? bodies[mount->body].descendant_count : 0);
  mjcl_vec origin = {0};
  for (uint32_t body = mount->body; body <= last; body++) {
    const double share = is_center ? mjcl_mass_share(bodies, mount->body, body) : 1;
    const mjcl_pose rest = mjcl_rest_pose(job->model, body);
    const mjcl_vec arm =
        is_center ? mjcl_rotate(rest.quat, mjcl_load(bodies[body].center_of_mass)) : (mjcl_vec){0};
    mjcl_wrench_add(&job->resting[body], (mjcl_wrench){.force = mjcl_times(force, -share)}, arm);
    origin = mjcl_along(origin, mjcl_along(rest.pos, arm, 1), share);
  }
  const mjcl_vec place = mjcl_along(origin, mjcl_load(mount->pos), 1);
  mjcl_wrench_add(&job->resting[mount->body], (mjcl_wrench){.force = force},
                  mjcl_minus(place, mjcl_rest_pose(job->model, mount->body).pos));
}

// From the axes of the core's mount to those of its body.
static mjcl_wrench in_body(const mjcl_mapping_job* job, const mjcl_mount* mount, mjcl_wrench on) {
  if (!mjcl_is_tracking(mount)) {
    return on;
  }
  if (job->resting) {
    push_rest_origin(job, mount, on.force);
    mjcl_wrench_add(&job->resting[mount->body], (mjcl_wrench){.torque = on.torque}, (mjcl_vec){0});
  }
  const mjcl_quat rest = mjcl_rest_pose(job->model, mount->body).quat;
  return (mjcl_wrench){mjcl_unrotate(rest, on.force), mjcl_unrotate(rest, on.torque)};
}

static void add_vec(const mjcl_mapping_job* job, int field, int64_t row, mjcl_vec v) {
  float values[3];
  mjcl_store(v, values);
  mjcl_add_gradient(job, field, row, 3, values, 1);
}

static void map_lens(const mjcl_mapping_job* job, int64_t id, const mjcl_camera* camera,
                     const mjcl_camera_gradient* d) {
  const mjcl_model* m = job->model;
  mjcl_add_gradient(job, MJCL_BY_cam_distortion, id, 8, d->distortion, 1);
  if (camera->projection == MJCL_PROJECTION_ORTHOGRAPHIC) {
    // Its fovy is the picture's height in metres.
    const float zoom = d->focal_px[0] + d->focal_px[1];
    mjcl_add_gradient(job, MJCL_BY_cam_fovy, id, 1, &zoom,
                      -(double)camera->focal_px[1] * camera->focal_px[1] / camera->height_px);
  } else if (mjcl_real(&m->cam_sensorsize, 2 * id + 1) == 0) {
    mjcl_add_gradient(job, MJCL_BY_cam_fovy, id, 1, &d->fovy_rad, MJCL_RADIANS_PER_DEGREE);
  } else {
    for (int axis = 0; axis < 2; axis++) {
      const double px_per_m = (axis == 0 ? camera->width_px : camera->height_px) /
                              mjcl_real(&m->cam_sensorsize, 2 * id + axis);
      const double sign = axis == 1 && m->engine.version < MJCL_MUJOCO_3_6 ? 1 : -1;
      mjcl_add_gradient(job, MJCL_BY_cam_intrinsic, 4 * id + axis, 1, d->focal_px + axis, px_per_m);
      mjcl_add_gradient(job, MJCL_BY_cam_intrinsic, 4 * id + 2 + axis, 1, d->shift_px + axis,
                        sign * px_per_m);
    }
  }
}

void mjcl_map_cameras(const mjcl_mapping_job* job, const mjcl_camera_gradient* cameras) {
  for (uint32_t i = 0; i < job->taken.scene.camera_count; i++) {
    const int64_t id = job->note->camera_ids.items[i];
    if (id < 0) {
      continue;
    }
    const mjcl_camera* camera = &job->taken.scene.cameras[i];
    const mjcl_camera_gradient* d = &cameras[i];
    const mjcl_wrench on = in_body(
        job, &camera->mount,
        (mjcl_wrench){mjcl_load(d->pos), mjcl_torque_of(mjcl_load_quat(camera->quat), d->quat)});
    float quat[4];
    mjcl_quat_gradient(mjcl_given_quat(&job->model->cam_quat, id), on.torque, quat);
    add_vec(job, MJCL_BY_cam_pos, id, on.force);
    mjcl_add_gradient(job, MJCL_BY_cam_quat, id, 4, quat, 1);
    if (!job->note->has_own_lens.items[i]) {
      map_lens(job, id, camera, d);
    }
  }
}

static void map_colors(const mjcl_mapping_job* job, int ambient, int64_t id,
                       const mjcl_light_gradient* d) {
  mjcl_add_gradient(job, ambient, id, 3, d->ambient, 1);
  mjcl_add_gradient(job, ambient + 1, id, 3, d->diffuse, 1);
  mjcl_add_gradient(job, ambient + 2, id, 3, d->specular, 1);
}

// In the order of mjcl_import_lights.
void mjcl_map_lights(const mjcl_mapping_job* job, const mjcl_light_gradient* lights) {
  const mjcl_model* m = job->model;
  uint32_t next = 0;
  if (mjcl_real(&m->headlight_active, 0) != 0) {
    map_colors(job, MJCL_BY_vis_headlight_ambient, 0, &lights[next++]);
  }
  for (int64_t id = 0; (size_t)id < m->light_mode.count; id++) {
    if (mjcl_real(&m->light_active, id) == 0 || mjcl_real(&m->light_type, id) > MJ_LIGHT_POINT) {
      continue;
    }
    const mjcl_light* light = &job->taken.scene.lights[next];
    const mjcl_light_gradient* d = &lights[next++];
    const mjcl_wrench on =
        in_body(job, &light->mount,
                (mjcl_wrench){mjcl_load(d->pos),
                              mjcl_cross(mjcl_load(light->direction), mjcl_load(d->direction))});
    const mjcl_vec given = mjcl_vec_at(&m->light_dir, id);
    const double square = mjcl_dot(given, given);
    add_vec(job, MJCL_BY_light_pos, id, on.force);
    add_vec(job, MJCL_BY_light_dir, id,
            mjcl_times(mjcl_cross(on.torque, given), square > 0 ? 1 / square : 0));
    map_colors(job, MJCL_BY_light_ambient, id, d);
    mjcl_add_gradient(job, MJCL_BY_light_attenuation, id, 3, d->attenuation, 1);
    mjcl_add_gradient(job, MJCL_BY_light_exponent, id, 1, &d->exponent, 1);
  }
}
