// Puts every geom, camera and light of every environment into the world.

INLINE bool is_diverged(const world* w) { return INPUT(w, uchar, diverged)[w->env] != 0; }

INLINE pose geom_pose(const world* w, global const mjcl_geom* geom) {
  const pose body = body_pose(w, geom->body);
  return (pose){pose_point(body, load3(geom->pos)),
                quat_product(body.quat, quat_unit(load4(geom->quat)))};
}

INLINE bool body_varies(const world* w, uint body) {
  const uint row = w->env * w->job->body_count + body;
  global const uint* pos = INPUT(w, uint, body_pos);
  global const uint* quat = INPUT(w, uint, body_quat);
  uint difference = quat[4 * row + 3] ^ quat[4 * body + 3];
  for (int i = 0; i < 3; i++) {
    difference |= (pos[3 * row + i] ^ pos[3 * body + i]) | (quat[4 * row + i] ^ quat[4 * body + i]);
  }
  return difference != 0;
}

INLINE float3 half_sizes(global const mjcl_geom* geom) {
  const float3 size = load3(geom->size);
  switch (geom->shape) {
    case MJCL_SHAPE_PLANE:
      return (float3)(size.xy > 0.0f ? size.xy : (float2)MJCL_HUGE, 0.0f);
    case MJCL_SHAPE_SPHERE:
      return size.xxx;
    case MJCL_SHAPE_CAPSULE:
      return size.xxz;
    case MJCL_SHAPE_MESH:
      return size > 0.0f ? size : (float3)1.0f;
    default:
      return size;
  }
}

static void place_geom(const world* w, uint id) {
  global const mjcl_geom* geom = geom_of(w, id);
  global mjcl_instance* instance = instance_of(w, id);
  instance->shape = is_diverged(w) ? MJCL_SHAPE_NONE : geom->shape;
  if (instance->shape == MJCL_SHAPE_NONE) {
    return;
  }

  pose frame = geom_pose(w, geom);
  float3 size = half_sizes(geom);
  uint flags = geom->flags;
  if (geom->material.rgba[3] < MJCL_OPAQUE_ALPHA) {
    flags |= MJCL_INSTANCE_SEE_THROUGH;
  }
  if (id >= w->job->geom_count || body_varies(w, geom->body)) {
    flags |= MJCL_INSTANCE_VARIES;
  }
  if (is_mesh(instance)) {
    const mjcl_mesh_place place = INPUT(w, mjcl_mesh_place, meshes)[geom->mesh];
    instance->mesh_at = place.is_skinned ? place.skinned_at : place.at;
    if (place.is_skinned) {
      flags |= MJCL_INSTANCE_SKINNED | MJCL_INSTANCE_VARIES;
      frame = (pose){(float3)0.0f, (float4)(1.0f, 0.0f, 0.0f, 0.0f)};
      size = 1.0f;
    }
  }

  float3 axes[3];
  quat_axes(frame.quat, axes);
  for (int axis = 0; axis < 3; axis++) {
    store3(instance->axes[axis], axes[axis]);
  }
  store3(instance->pos, frame.pos);
  store3(instance->size, size);
  store3(instance->inverse_size, 1.0f / GREATER(size, (float3)1e-9f));
  instance->flags = flags;
}

static float3 subtree_center(const world* w, uint root) {
  global const mjcl_body* bodies = INPUT(w, mjcl_body, bodies);
  // Summed from the root's own centre, which keeps the digits when it is far from the origin.
  const float3 own = pose_point(body_pose(w, root), load3(bodies[root].center_of_mass));
  float3 moment = 0.0f;
  float mass_kg = bodies[root].mass_kg;
  for (uint body = root + 1; body <= root + bodies[root].descendant_count; body++) {
    const float3 center = pose_point(body_pose(w, body), load3(bodies[body].center_of_mass));
    moment += bodies[body].mass_kg * (center - own);
    mass_kg += bodies[body].mass_kg;
  }
  return mass_kg > 0.0f ? own + moment / mass_kg : own;
}

INLINE bool is_tracking(global const mjcl_mount* mount) {
  return mount->mode == MJCL_MOUNT_TRACK || mount->mode == MJCL_MOUNT_TRACK_COM;
}

// The position of a mount, and the rotation of what is given in its frame.
static pose mount_pose(const world* w, global const mjcl_mount* mount) {
  const pose body = body_pose(w, mount->body);
  if (!is_tracking(mount)) {
    return (pose){pose_point(body, load3(mount->pos)), body.quat};
  }
  const float3 tracked =
      mount->mode == MJCL_MOUNT_TRACK ? body.pos : subtree_center(w, mount->body);
  return (pose){tracked + load3(mount->pos), (float4)(1.0f, 0.0f, 0.0f, 0.0f)};
}

INLINE bool has_target(global const mjcl_mount* mount) {
  return mount->mode == MJCL_MOUNT_TARGET || mount->mode == MJCL_MOUNT_TARGET_COM;
}

static bool mount_varies(const world* w, global const mjcl_mount* mount) {
  const uint first = has_target(mount) ? mount->target_body : mount->body;
  const bool follows_subtree =
      mount->mode == MJCL_MOUNT_TRACK_COM || mount->mode == MJCL_MOUNT_TARGET_COM;
  const uint last =
      first + (follows_subtree ? INPUT(w, mjcl_body, bodies)[first].descendant_count : 0);
  bool varies = body_varies(w, mount->body);
  for (uint body = first; body <= last && !varies; body++) {
    varies = body_varies(w, body);
  }
  return varies;
}

static float3 toward_target(const world* w, global const mjcl_mount* mount, float3 from) {
  const float3 target = mount->mode == MJCL_MOUNT_TARGET ? body_pose(w, mount->target_body).pos
                                                         : subtree_center(w, mount->target_body);
  return unit_or(target - from, (float3)(-1.0f, 0.0f, 0.0f));
}

INLINE void aim_frustum(global mjcl_frustum* frustum, float3 origin, float3 right, float3 forward) {
  store3(frustum->origin, origin);
  store3(frustum->axes[0], right);
  store3(frustum->axes[1], outer(forward, right));
  store3(frustum->axes[2], forward);
}

static void place_light(const world* w, uint id) {
  global const mjcl_light* light = INPUT(w, mjcl_light, lights) + id;
  global mjcl_frustum* frustum = frustum_of(w, light_frustum(w, id));
  frustum->use = light->casts_shadow ? MJCL_FRUSTUM_SHADOW : MJCL_FRUSTUM_IDLE;
  frustum->varies = light->kind != MJCL_LIGHT_HEAD && mount_varies(w, &light->mount);
  if (light->kind == MJCL_LIGHT_HEAD) {
    return;
  }

  const pose frame = mount_pose(w, &light->mount);
  const float3 forward =
      has_target(&light->mount)
          ? toward_target(w, &light->mount, frame.pos)
          : quat_rotate(frame.quat, unit_or(load3(light->direction), (float3)(0.0f, 0.0f, -1.0f)));
  // The window is square, so its turn about the axis shows: this is MuJoCo's.
  float3 side = outer(forward, (float3)(-1.0f, 0.0f, 0.0f));
  if (inner(side, side) <= 0.01f) {
    side = outer(forward, (float3)(0.0f, 1.0f, 0.0f));
  }
  aim_frustum(frustum, frame.pos, side / magnitude(side), forward);

  // Without a window the bins only help to cull, and any width is right.
  const bool is_parallel = light->kind == MJCL_LIGHT_DIRECTIONAL;
  const bool is_limited = light->shadow_window > 0.0f;
  const float half_width = is_limited ? light->shadow_window : is_parallel ? 8.0f : 1.5f;
  for (int axis = 0; axis < 2; axis++) {
    frustum->bin_scale[axis] = 0.5f * MJCL_INNER_BINS / half_width;
    frustum->bin_offset[axis] = 0.5f * MJCL_BINS;
  }
  frustum->near_m = is_limited ? light->shadow_near_m : -MJCL_HUGE;
  frustum->far_m = MJCL_HUGE;
  frustum->cos_cutoff = cos(light->cutoff_rad);
  frustum->is_parallel = is_parallel;
  frustum->left_out = -1;
}

// The top of a plane or a box: its normal, and how far above it `eye` is.
INLINE float height_over(const world* w, global const mjcl_geom* geom, float3 eye, float3* normal) {
  const pose frame = geom_pose(w, geom);
  *normal = quat_rotate(frame.quat, (float3)(0.0f, 0.0f, 1.0f));
  return inner(eye - frame.pos, *normal) - half_sizes(geom).z;
}

// A mirror shows what a camera on its other side would see.
static void place_mirror(const world* w, uint camera) {
  global mjcl_view* view = view_of(w, camera);
  global const mjcl_frustum* real = frustum_of(w, camera);
  global mjcl_frustum* image = frustum_of(w, mirror_frustum(w, camera));
  view->mirror = -1;
  image->use = MJCL_FRUSTUM_IDLE;
  for (uint id = 0; USES(MIRROR) && id < instance_count(w); id++) {
    global const mjcl_geom* geom = geom_of(w, id);
    const bool is_plane = geom->shape == MJCL_SHAPE_PLANE;
    if (!(is_plane || geom->shape == MJCL_SHAPE_BOX) || geom->material.reflectance <= 0.0f ||
        geom->material.rgba[3] < MJCL_OPAQUE_ALPHA) {
      continue;
    }
    float3 normal;
    const float height_m = height_over(w, geom, load3(real->origin), &normal);
    if (height_m < 0.0f) {
      if (is_plane) {
        continue;  // from behind it is transparent, so it is no candidate
      }
      return;
    }

    view->mirror = id;
    view->mirror_height_m = height_m;
    store3(view->mirror_normal, normal);
    *image = *real;
    image->left_out = id;
    store3(image->origin, load3(real->origin) - 2.0f * height_m * normal);
    for (int axis = 0; axis < 3; axis++) {
      const float3 direction = load3(real->axes[axis]);
      store3(image->axes[axis], direction - 2.0f * inner(direction, normal) * normal);
    }
    return;
  }
}

// Haze lies on the first infinite plane.
static void place_haze(const world* w, uint camera) {
  global mjcl_view* view = view_of(w, camera);
  global const mjcl_look* look = &w->job->look;
  view->haze_height_m = 0.0f;
  if (!look_has(w, MJCL_LOOK_SKY) || look->haze_ratio <= 0.0f || look->sky_range <= 0.0f) {
    return;
  }
  for (uint id = 0; id < instance_count(w); id++) {
    global const mjcl_geom* geom = geom_of(w, id);
    if (geom->shape == MJCL_SHAPE_PLANE && geom->size[0] == 0.0f && geom->size[1] == 0.0f) {
      float3 normal;
      const float height_m = height_over(w, geom, load3(frustum_of(w, camera)->origin), &normal);
      view->haze_height_m = GREATER(height_m, 0.0f);
      store3(view->haze_normal, normal);
      return;
    }
  }
}

static mjcl_calibration calibrate(global const mjcl_camera* camera,
                                  global const mjcl_frustum* frustum) {
  mjcl_calibration result = {.projection = camera->projection,
                             .width_px = camera->width_px,
                             .height_px = camera->height_px,
                             .near_m = camera->near_m,
                             .far_m = camera->far_m};
  result.intrinsics[0] = camera->focal_px[0];
  result.intrinsics[2] = 0.5f * (camera->width_px - 1) + camera->shift_px[0];
  result.intrinsics[4] = camera->focal_px[1];
  result.intrinsics[5] = 0.5f * (camera->height_px - 1) + camera->shift_px[1];
  result.intrinsics[8] = 1.0f;
  for (int i = 0; i < 8; i++) {
    result.distortion[i] = camera->distortion[i];
  }
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      result.camera_from_world[4 * row + column] = frustum->axes[row][column];
    }
    result.camera_from_world[4 * row + 3] =
        -inner(load3(frustum->axes[row]), load3(frustum->origin));
  }
  return result;
}

static void place_camera(const world* w, uint id) {
  global const mjcl_camera* camera = INPUT(w, mjcl_camera, cameras) + id;
  global mjcl_frustum* frustum = frustum_of(w, id);
  global mjcl_view* view = view_of(w, id);

  const pose frame = mount_pose(w, &camera->mount);
  float3 axes[3];
  quat_axes(quat_product(frame.quat, quat_unit(load4(camera->quat))), axes);
  float3 right = axes[0];
  float3 forward = -axes[2];
  if (has_target(&camera->mount)) {
    forward = toward_target(w, &camera->mount, frame.pos);
    right = unit_or(outer(forward, (float3)(0.0f, 0.0f, 1.0f)), (float3)(1.0f, 0.0f, 0.0f));
  }
  aim_frustum(frustum, frame.pos, right, forward);

  view->calibration = calibrate(camera, frustum);
  view->is_diverged = is_diverged(w);
  view->is_distorted = camera->projection == MJCL_PROJECTION_FISHEYE;
  for (int i = 0; i < 8; i++) {
    view->is_distorted |= camera->distortion[i] != 0.0f;
  }
  uint bin_px = MJCL_PACKET_PX;
  while (bin_px * MJCL_INNER_BINS < max(camera->width_px, camera->height_px)) {
    bin_px *= 2;
  }
  view->bin_shift = popcount(bin_px - 1);

  for (int axis = 0; axis < 2; axis++) {
    const float center_px = view->calibration.intrinsics[2 + 3 * axis];
    frustum->bin_scale[axis] = camera->focal_px[axis] / bin_px;
    frustum->bin_offset[axis] = (center_px + 0.5f) / bin_px + 1.0f;
  }
  frustum->near_m = camera->near_m;
  frustum->far_m = camera->far_m;
  frustum->is_parallel = camera->projection == MJCL_PROJECTION_ORTHOGRAPHIC;
  frustum->use = MJCL_FRUSTUM_VIEW;
  frustum->varies = mount_varies(w, &camera->mount);
  view->direction_varies = frustum->varies && !is_tracking(&camera->mount);
  frustum->left_out = -1;

  place_mirror(w, id);
  place_haze(w, id);
}

// Over (geoms, then cameras, then lights) x environments.
kernel void place(WORLD_PARAMETERS, global mjcl_calibration* calibration) {
  if (get_global_id(1) >= JOB->env_count) {
    return;
  }
  const world w = WORLD(get_global_id(1));
  const uint id = get_global_id(0);
  const uint camera = id - instance_count(&w);
  const uint light = camera - JOB->camera_count;
  if (id < instance_count(&w)) {
    place_geom(&w, id);
  } else if (camera < JOB->camera_count) {
    place_camera(&w, camera);
    if (calibration) {
      calibration[w.env * JOB->camera_count + camera] = view_of(&w, camera)->calibration;
    }
  } else if (light < JOB->light_count) {
    place_light(&w, light);
  }
}
