// Puts a camera into the world, with its mirror image and its haze.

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
        geom->material.rgba[3] < MJCL_OPAQUE_ALPHA || find_filling(w, geom) >= 0) {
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
  global const mjcl_camera* camera = camera_of(w, id);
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
  const uint at = id * sizeof *camera, optics_at = at + sizeof camera->mount;
  const bool moves = mount_varies(w, &camera->mount);
  frustum->varies = moves || row_varies(w, w->job->own_cameras, at, sizeof *camera);
  // A tracking camera looks the same way from anywhere.
  view->direction_varies =
      (frustum->varies && !is_tracking(&camera->mount)) ||
      row_varies(w, w->job->own_cameras, at, sizeof camera->mount.mode) ||
      row_varies(w, w->job->own_cameras, optics_at, sizeof *camera - sizeof camera->mount);
  frustum->left_out = -1;

  place_mirror(w, id);
  place_haze(w, id);
}
