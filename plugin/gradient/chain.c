// The reverse of the kernel `place`: from forces and torques in the world to the scene's fields.
#include "gradient/sums.h"
#include "render/renderer.h"

void mjcl_quat_gradient(mjcl_quat q, mjcl_vec torque, float gradient[4]) {
  const double scale = 2 / (q.w * q.w + mjcl_dot(q.axis, q.axis));
  gradient[0] = (float)(-scale * mjcl_dot(torque, q.axis));
  mjcl_store(mjcl_times(mjcl_along(mjcl_cross(torque, q.axis), torque, q.w), scale), gradient + 1);
}

mjcl_vec mjcl_torque_of(mjcl_quat q, const float gradient[4]) {
  const mjcl_vec d = mjcl_load(gradient + 1);
  return mjcl_times(mjcl_along(mjcl_along(mjcl_cross(q.axis, d), d, q.w), q.axis, -gradient[0]),
                    0.5);
}

typedef struct {
  mjcl_sums sums;
  const mjcl_taken_env* env;
  mjcl_wrench* bodies;
} chain;

static mjcl_vec sum3(const chain* c, size_t first) {
  return (mjcl_vec){mjcl_sum(c->sums, first), mjcl_sum(c->sums, first + 1),
                    mjcl_sum(c->sums, first + 2)};
}

static mjcl_wrench sum_wrench(const chain* c, size_t first) {
  return (mjcl_wrench){sum3(c, first + SUM_FORCE), sum3(c, first + SUM_TORQUE)};
}

static void read_sums(const chain* c, size_t first, size_t count, float* out) {
  for (size_t i = 0; i < count; i++) {
    out[i] = (float)mjcl_sum(c->sums, first + i);
  }
}

double mjcl_mass_share(const mjcl_body* bodies, uint32_t root, uint32_t body) {
  double total_kg = 0;
  for (uint32_t other = root; other <= root + bodies[root].descendant_count; other++) {
    total_kg += bodies[other].mass_kg;
  }
  return total_kg > 0 ? bodies[body].mass_kg / total_kg : body == root;
}

// Returns a body's position or its subtree's centre of mass, and applies `force` to that.
static mjcl_vec push_anchor(const chain* c, uint32_t root, bool is_center, mjcl_vec force) {
  if (!is_center) {
    c->bodies[root].force = mjcl_along(c->bodies[root].force, force, 1);
    return mjcl_taken_pose(c->env, root).pos;
  }
  const mjcl_body* bodies = c->env->scene.bodies;
  const uint32_t last = root + bodies[root].descendant_count;
  mjcl_vec center = {0};
  for (uint32_t body = root; body <= last; body++) {
    const double share = mjcl_mass_share(bodies, root, body);
    const mjcl_pose pose = mjcl_taken_pose(c->env, body);
    const mjcl_vec arm = mjcl_rotate(pose.quat, mjcl_load(bodies[body].center_of_mass));
    mjcl_wrench_add(&c->bodies[body], (mjcl_wrench){.force = mjcl_times(force, share)}, arm);
    center = mjcl_along(center, mjcl_along(pose.pos, arm, 1), share);
  }
  return center;
}

// Hands a wrench on something at `pos` in a body to that body, and returns it in the body's axes.
static mjcl_wrench push_body(const chain* c, uint32_t body, const float pos[3], mjcl_wrench on) {
  const mjcl_quat turn = mjcl_taken_pose(c->env, body).quat;
  mjcl_wrench_add(&c->bodies[body], on, mjcl_rotate(turn, mjcl_load(pos)));
  return (mjcl_wrench){mjcl_unrotate(turn, on.force), mjcl_unrotate(turn, on.torque)};
}

static bool has_target(const mjcl_mount* mount) {
  return mount->mode == MJCL_MOUNT_TARGET || mount->mode == MJCL_MOUNT_TARGET_COM;
}

// From a mount with a target to that target.
static mjcl_vec toward_target(const chain* c, const mjcl_mount* mount) {
  const mjcl_vec target =
      push_anchor(c, mount->target_body, mount->mode == MJCL_MOUNT_TARGET_COM, (mjcl_vec){0});
  return mjcl_minus(target,
                    mjcl_pose_point(mjcl_taken_pose(c->env, mount->body), mjcl_load(mount->pos)));
}

// As push_body, in the axes that the mount's position and direction are given in. Under a target,
// the torque must be one that turning the way to it can answer.
static mjcl_wrench push_mount(const chain* c, const mjcl_mount* mount, mjcl_wrench on) {
  if (mjcl_is_tracking(mount)) {
    if (c->sums.ledger->wants & MJCL_WANT_POSES) {
      push_anchor(c, mount->body, mount->mode == MJCL_MOUNT_TRACK_COM, on.force);
    }
    return on;
  }
  if (has_target(mount)) {
    const mjcl_vec way = toward_target(c, mount);
    const double square = mjcl_dot(way, way);
    const mjcl_vec on_target = mjcl_times(mjcl_cross(on.torque, way), square > 0 ? 1 / square : 0);
    push_anchor(c, mount->target_body, mount->mode == MJCL_MOUNT_TARGET_COM, on_target);
    on = (mjcl_wrench){.force = mjcl_minus(on.force, on_target)};
  }
  return push_body(c, mount->body, mount->pos, on);
}

static mjcl_camera_gradient chain_camera(const chain* c, uint32_t id) {
  const mjcl_camera camera = mjcl_camera_with_defaults(c->env->scene.cameras[id]);
  const size_t first = c->sums.ledger->first_camera + (size_t)id * CAMERA_SUMS;
  mjcl_wrench on = sum_wrench(c, first);
  if (has_target(&camera.mount)) {
    // Such a camera rolls so that its right stays level.
    const mjcl_vec way = toward_target(c, &camera.mount), level = {way.x, way.y, 0};
    const double square = mjcl_dot(level, level);
    on.torque = mjcl_along(on.torque, level, square > 0 ? -mjcl_dot(on.torque, way) / square : 0);
  }
  on = push_mount(c, &camera.mount, on);

  mjcl_camera_gradient d;
  mjcl_store(on.force, d.pos);
  mjcl_quat_gradient(mjcl_load_quat(camera.quat), on.torque, d.quat);
  read_sums(c, first + CAMERA_FOCAL, 2, d.focal_px);
  read_sums(c, first + CAMERA_SHIFT, 2, d.shift_px);
  read_sums(c, first + CAMERA_DISTORTION, 8, d.distortion);
  const double across = camera.focal_px[0] == camera.focal_px[1] ? d.focal_px[0] : 0;
  const double zoom = (across + d.focal_px[1]) * camera.focal_px[1];
  d.fovy_rad = (float)(-zoom / sin(2 * atan(0.5 * camera.height_px / camera.focal_px[1])));
  return d;
}

static mjcl_light_gradient chain_light(const chain* c, uint32_t id) {
  const mjcl_light* light = &c->env->scene.lights[id];
  const size_t first = c->sums.ledger->first_light + (size_t)id * LIGHT_SUMS;
  mjcl_light_gradient d = {0};
  read_sums(c, first + LIGHT_AMBIENT, 3, d.ambient);
  read_sums(c, first + LIGHT_DIFFUSE, 3, d.diffuse);
  read_sums(c, first + LIGHT_SPECULAR, 3, d.specular);
  read_sums(c, first + LIGHT_ATTENUATION, 3, d.attenuation);
  read_sums(c, first + LIGHT_EXPONENT, 1, &d.exponent);
  if (light->kind == MJCL_LIGHT_HEAD) {
    return d;
  }

  const mjcl_mount* mount = &light->mount;
  mjcl_vec given = mjcl_load(light->direction);
  given = mjcl_length(given) > 0 ? given : (mjcl_vec){0, 0, -1};
  const mjcl_vec way = has_target(mount) ? toward_target(c, mount)
                       : mjcl_is_tracking(mount)
                           ? given
                           : mjcl_rotate(mjcl_taken_pose(c->env, mount->body).quat, given);
  const mjcl_wrench on =
      push_mount(c, mount,
                 (mjcl_wrench){sum3(c, first + LIGHT_POS),
                               mjcl_cross(mjcl_unit(way), sum3(c, first + LIGHT_FORWARD))});
  mjcl_store(on.force, d.pos);
  mjcl_store(mjcl_times(mjcl_cross(on.torque, given), 1 / mjcl_dot(given, given)), d.direction);
  return d;
}

static mjcl_geom_gradient chain_geom(const chain* c, const mjcl_geom* geom, uint32_t id) {
  mjcl_geom_gradient d = {0};
  if (geom->shape == MJCL_SHAPE_NONE) {
    return d;
  }
  const size_t first = c->sums.ledger->first_geom + (size_t)id * GEOM_SUMS;
  const mjcl_wrench on = push_body(c, geom->body, geom->pos, sum_wrench(c, first));
  mjcl_store(on.force, d.pos);
  mjcl_quat_gradient(mjcl_load_quat(geom->quat), on.torque, d.quat);
  read_sums(c, first + GEOM_SIZE, 3, d.size);
  read_sums(c, first + GEOM_RGBA, 4, d.rgba);
  read_sums(c, first + GEOM_EMISSION, 1, &d.emission);
  read_sums(c, first + GEOM_SPECULAR, 1, &d.specular);
  read_sums(c, first + GEOM_SHININESS, 1, &d.shininess);
  read_sums(c, first + GEOM_REFLECTANCE, 1, &d.reflectance);
  return d;
}

void mjcl_chain_sums(mjcl_sums sums, const mjcl_taken_env* env, mjcl_wrench* bodies,
                     const mjcl_gradients* gradients, size_t row) {
  const chain c = {sums, env, bodies};
  const mjcl_scene* scene = &env->scene;
  const bool has_poses = sums.ledger->wants & MJCL_WANT_POSES;
  for (uint32_t id = 0; id < scene->body_count; id++) {
    bodies[id] = has_poses ? sum_wrench(&c, sums.ledger->first_body + (size_t)id * BODY_SUMS)
                           : (mjcl_wrench){0};
  }
  for (uint32_t id = 0; id < scene->camera_count; id++) {
    const mjcl_camera_gradient d = chain_camera(&c, id);
    if (gradients->cameras) {
      gradients->cameras[row * scene->camera_count + id] = d;
    }
  }
  for (uint32_t id = 0; sums.ledger->wants & MJCL_WANT_LIGHTS && id < scene->light_count; id++) {
    const mjcl_light_gradient d = chain_light(&c, id);
    if (gradients->lights) {
      gradients->lights[row * scene->light_count + id] = d;
    }
  }
  for (uint32_t id = 0; has_poses && id < scene->geom_count + env->extra_geom_count; id++) {
    const bool is_extra = id >= scene->geom_count;
    const mjcl_geom_gradient d = chain_geom(
        &c, is_extra ? &env->extra_geoms[id - scene->geom_count] : &scene->geoms[id], id);
    if (gradients->geoms && !is_extra) {
      gradients->geoms[row * scene->geom_count + id] = d;
    }
  }
  for (size_t id = 0, at = row * scene->body_count; id < scene->body_count; id++, at++) {
    if (gradients->body_pos) {
      mjcl_store(bodies[id].force, gradients->body_pos + 3 * at);
    }
    if (gradients->body_quat) {
      mjcl_quat_gradient(mjcl_taken_pose(env, id).quat, bodies[id].torque,
                         gradients->body_quat + 4 * at);
    }
  }
}
