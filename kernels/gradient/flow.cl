// How a point's place in the picture depends on the point, the camera and its lens. A "pull" is the
// gradient by that place, in pixels right and down.

typedef struct {
  lanef along[2];
} pull;

// How the point at t changes from one pixel to the next, right (0) or down (1).
INLINE lane3 pixel_step(const sight* look, int axis, lanef t) {
  const ray* change = axis == 0 ? &look->rays.right : &look->rays.down;
  return USES(LENSES) ? step3(change->origin, change->dir, t) : scale3(change->dir, t);
}

// The change of t from one pixel to the next, on a surface.
INLINE lanef distance_slope(const sight* look, int axis, lanef t, lane3 facing) {
  return -dot3(pixel_step(look, axis, t), facing) *
         lane_inverse(dot3(facing, look->rays.center.dir));
}

INLINE lane3 surface_step(const sight* look, int axis, lanef t, lane3 facing) {
  return step3(pixel_step(look, axis, t), look->rays.center.dir,
               distance_slope(look, axis, t, facing));
}

// The force on the point at t.
INLINE lane3 force_of_pull(const sight* look, lane3 dir, lanef t, pull p) {
  const lane3 right = pixel_step(look, 0, t), down = pixel_step(look, 1, t);
  const lane3 across = cross3(step3(scale3(down, p.along[0]), right, -p.along[1]), dir);
  return scale3(across, lane_inverse(dot3(right, cross3(down, dir))));
}

// `dir` is in the camera's frame, and `x` and `y` are the gradient by the distorted coordinates.
INLINE void distortion_backward(global const mjcl_calibration* camera, const lane3* dir, lanef x,
                                lanef y, lanef d[8]) {
  global const float* k = camera->distortion;
  const lanef q = dir->x * dir->x + dir->y * dir->y, outward = x * dir->x + y * dir->y;
  if (USES(LENSES) && camera->projection == MJCL_PROJECTION_FISHEYE) {
    const lanef angle = atan2(lane_sqrt(q), dir->z);
    lanef term = outward * inverse_root(q) * angle;
    for (int i = 0; i < 4; i++) {
      term *= angle * angle;
      d[i] += term;
    }
  } else if (camera->projection == MJCL_PROJECTION_PERSPECTIVE) {
    const lanef under =
        USES(LENSES) ? 1.0f / (1.0f + q * (k[5] + q * (k[6] + q * k[7]))) : (lanef)1.0f;
    const lanef gain = USES(LENSES) ? (1.0f + q * (k[0] + q * (k[1] + q * k[4]))) * under : under;
    lanef term = outward * under;
#pragma unroll
    for (int i = 0; i < 3; i++) {
      term *= q;
      d[i < 2 ? i : 4] += term;
      d[5 + i] -= term * gain;
    }
    d[2] += 2.0f * outward * dir->y + y * q;
    d[3] += 2.0f * outward * dir->x + x * q;
  }
}

INLINE wrench* frustum_sums(const tally* sums, const sight* look) {
  return sums->camera->on_frustum + is_mirror_image(look);
}

INLINE bool is_pinhole(const sight* look) {
  return !USES(LENSES) || !(look->view->is_distorted || look->frustum->is_parallel);
}

// The camera's answer to `force` on the point at `arm` from it. Both are in its own axes.
INLINE void push_back(const sight* look, lane3 arm, lane3 force, lanem is_sky, const tally* sums) {
  wrench* total = sums->camera->in_frustum + is_mirror_image(look);
  total->force = sub3(total->force, only3(!is_sky, force));
  total->torque = sub3(total->torque, cross3(arm, force));
}

// The camera's share of a pull on r(t). The sky stays around the camera, so only turns move it. A
// pinhole's rays follow from sums->seen, and are not read.
STAGE void pull_camera(const sight* look, const ray* r, lanef t, const pull* given, lanem is_sky,
                       lanem active, const tally* sums) {
  global const mjcl_calibration* camera = &look->view->calibration;
  const pull p = {{only(active, given->along[0]), only(active, given->along[1])}};
  const lanef x = p.along[0] * camera->intrinsics[0], y = p.along[1] * camera->intrinsics[4];
  lane3 dir = make3(sums->seen[0], sums->seen[1], 1.0f);
  if (is_pinhole(look)) {
    const lanef depth_m = active ? t : (lanef)1.0f;
    push_back(look, scale3(dir, depth_m),
              scale3(make3(x, y, -x * dir.x - y * dir.y), 1.0f / depth_m), is_sky, sums);
  } else {
    global const float(*axes)[3] = look->frustum->axes;
    const lane3 arm = step3(sub3(r->origin, read3(look->frustum->origin)), r->dir, t);
    dir = only3(active, into_axes(axes, r->dir));
    push_back(look, only3(active, into_axes(axes, arm)),
              only3(active, into_axes(axes, force_of_pull(look, r->dir, t, p))), is_sky, sums);
  }
#pragma unroll
  for (int axis = 0; axis < 2; axis++) {
    sums->camera->shift[axis] += p.along[axis];
    sums->camera->focal[axis] += p.along[axis] * sums->seen[axis];
  }
  if (WANTS(sums, DISTORTION)) {
    distortion_backward(camera, &dir, x, y, sums->camera->distortion);
  }
}

// For what depends on the hit's t itself.
INLINE void distance_backward(const sight* look, lanef t, lanef d_t, surface_gradient* d) {
  const ray r = look->rays.center;
  const bool is_radial =
      USES(LENSES) && look->view->calibration.projection == MJCL_PROJECTION_FISHEYE;
  const lane3 force = scale3(is_radial ? r.dir : read3(look->frustum->axes[2]), d_t);
  const lane3 arm = step3(sub3(r.origin, read3(look->frustum->origin)), r.dir, t);
  d->point = add3(d->point, force);
  d->eye = sub3(d->eye, force);
  d->frustum_turn = sub3(d->frustum_turn, cross3(arm, force));
}
