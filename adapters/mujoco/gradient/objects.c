// The reverse of importing geoms and materials, and of placing bodies in their parents.
#include "adapters/mujoco/gradient/gradient.h"

enum { MJ_JOINT_FREE };

static bool is_static(const mjcl_model* m, int64_t body) {
  return mjcl_int(&m->body_weldid, body) == 0 &&
         mjcl_int(&m->body_mocapid, mjcl_int(&m->body_rootid, body)) < 0;
}

// `field` is the object's own colour, or -1. That takes the gradient by the colour shown even where
// it is the default and leaves that to the material, since any change to it would show.
static void map_material(const mjcl_mapping_job* job, const mjcl_geom* geom, int field,
                         const mjcl_array* own_rgbas, bool fades, mjcl_geom_gradient d) {
  if (fades && job->note->shows_transparent) {
    d.rgba[3] *= mjcl_float(&job->model->map_alpha, 0);
  }
  if (field >= 0) {
    mjcl_add_gradient(job, field, geom->object_id, 4, d.rgba, 1);
  }
  if (geom->material.id == 0) {
    return;
  }
  const int64_t id = geom->material.id - 1;
  float own[4];
  mjcl_floats(own_rgbas, geom->object_id, 4, own);
  mjcl_add_gradient(job, MJCL_BY_mat_rgba, id, 4, d.rgba, mjcl_is_default_rgba(own));
  mjcl_add_gradient(job, MJCL_BY_mat_emission, id, 1, &d.emission, 1);
  mjcl_add_gradient(job, MJCL_BY_mat_specular, id, 1, &d.specular, 1);
  mjcl_add_gradient(job, MJCL_BY_mat_shininess, id, 1, &d.shininess, 1);
  mjcl_add_gradient(job, MJCL_BY_mat_reflectance, id, 1, &d.reflectance, 1);
}

// `pos` is geom_pos or site_pos, which the quaternion, the size and the colour follow.
static void map_solid(const mjcl_mapping_job* job, const mjcl_geom* geom, int pos,
                      const mjcl_array* own_rgbas, const mjcl_geom_gradient* d) {
  const int64_t id = geom->object_id;
  mjcl_add_gradient(job, pos, id, 3, d->pos, 1);
  mjcl_add_gradient(job, pos + 1, id, 4, d->quat, 1);
  const float* size = d->size;
  const float as_sphere[3] = {size[0] + size[1] + size[2]},
              as_rod[3] = {size[0] + size[1], size[2]};
  const bool is_rod = geom->shape == MJCL_SHAPE_CAPSULE || geom->shape == MJCL_SHAPE_CYLINDER;
  if (geom->shape != MJCL_SHAPE_MESH) {
    mjcl_add_gradient(job, pos + 2, id, 3,
                      geom->shape == MJCL_SHAPE_SPHERE ? as_sphere
                      : is_rod                         ? as_rod
                                                       : size,
                      1);
  } else if (pos == MJCL_BY_geom_pos) {
    mjcl_add_gradient(job, MJCL_BY_geom_scale, id, 3, size, 1);
  }
  map_material(job, geom, pos + 3, own_rgbas, !is_static(job->model, geom->body), *d);
}

void mjcl_map_geoms(const mjcl_mapping_job* job, const mjcl_geom_gradient* geoms) {
  const mjcl_model* m = job->model;
  for (uint32_t i = 0; i < job->taken.scene.geom_count; i++) {
    const mjcl_geom* geom = &job->taken.scene.geoms[i];
    const int32_t type = geom->shape == MJCL_SHAPE_NONE ? -1 : geom->object_type;
    if (type == MJ_OBJECT_GEOM) {
      map_solid(job, geom, MJCL_BY_geom_pos, &m->geom_rgba, &geoms[i]);
    } else if (type == MJ_OBJECT_SITE) {
      map_solid(job, geom, MJCL_BY_site_pos, &m->site_rgba, &geoms[i]);
    } else if (type == MJ_OBJECT_SKIN) {
      map_material(job, geom, MJCL_BY_skin_rgba, &m->skin_rgba, true, geoms[i]);
    } else if (type == MJ_OBJECT_FLEX) {
      map_material(job, geom, -1, &m->flex_rgba, true, geoms[i]);
    }
  }
}

// Whether the state gives its pose, and the model's plays no part.
static bool is_free(const mjcl_mapping_job* job, int64_t body) {
  const mjcl_model* m = job->model;
  return (mjcl_int(&m->body_mocapid, body) >= 0 && !job->noted.has_mocap) ||
         (mjcl_int(&m->body_jntnum, body) > 0 &&
          mjcl_int(&m->jnt_type, mjcl_int(&m->body_jntadr, body)) == MJ_JOINT_FREE);
}

// A body's position and rotation in its parent move its whole subtree, before any joint does.
static void map_tree(const mjcl_mapping_job* job, bool is_posed) {
  const mjcl_model* m = job->model;
  mjcl_wrench* wrenches = is_posed ? job->posed : job->resting;
  for (int64_t body = (int64_t)job->taken.scene.body_count - 1; body > 0; body--) {
    const int64_t parent = mjcl_int(&m->body_parentid, body);
    const mjcl_wrench on = wrenches[body];
    if (parent < 0 || parent >= body ||
        mjcl_dot(on.force, on.force) + mjcl_dot(on.torque, on.torque) == 0) {
      continue;
    }
    const mjcl_pose above =
        is_posed ? mjcl_taken_pose(&job->taken, (size_t)parent) : mjcl_rest_pose(m, parent);
    const mjcl_vec origin = mjcl_pose_point(above, mjcl_vec_at(&m->body_pos, body));
    const mjcl_vec at = is_posed ? mjcl_taken_pose(&job->taken, (size_t)body).pos : origin;
    mjcl_wrench_add(&wrenches[parent], on, mjcl_minus(at, above.pos));
    if (is_posed && is_free(job, body)) {
      continue;
    }
    mjcl_wrench own = {0};
    mjcl_wrench_add(&own, on, mjcl_minus(at, origin));
    float pos[3], quat[4];
    mjcl_store(mjcl_unrotate(above.quat, own.force), pos);
    mjcl_quat_gradient(mjcl_given_quat(&m->body_quat, body), mjcl_unrotate(above.quat, own.torque),
                       quat);
    mjcl_add_gradient(job, MJCL_BY_body_pos, body, 3, pos, 1);
    mjcl_add_gradient(job, MJCL_BY_body_quat, body, 4, quat, 1);
  }
}

void mjcl_map_bodies(const mjcl_mapping_job* job, const float* pos, const float* quat) {
  for (uint32_t body = 0; body < job->taken.scene.body_count; body++, pos += 3, quat += 4) {
    mjcl_add_gradient(job, MJCL_BY_xpos, body, 3, pos, 1);
    mjcl_add_gradient(job, MJCL_BY_xquat, body, 4, quat, 1);
    if (job->posed) {
      job->posed[body] = (mjcl_wrench){
          mjcl_load(pos), mjcl_torque_of(mjcl_taken_pose(&job->taken, body).quat, quat)};
    }
  }
  if (job->posed) {
    map_tree(job, true);
    map_tree(job, false);
  }
}
