// From pixels to rays.

// The ray through a pixel's centre, and how it changes from one pixel to the next.
typedef struct {
  ray center;
  ray right;
  ray down;
  lanem exists;  // a lens may send no light to a pixel
} beam;

#define LENS_STEPS 20
#define LENS_TOLERANCE 2e-6f

INLINE beam beam_from_eye(lane3 dir, lane3 right, lane3 down, lanem exists) {
  const lane3 zero = grey3(0.0f);
  return (beam){{zero, dir}, {zero, right}, {zero, down}, exists};
}

// Undoes OpenCV's radial and tangential distortion by Newton's method.
static beam undistort(global const float* k, lanef seen_x, lanef seen_y, float2 pixel) {
  lanef x = seen_x, y = seen_y;
  lanef xx, xy, yy, determinant, gain;  // the Jacobian is symmetric
  lanem is_open = ALL_LANES;
  for (int i = 0; i < LENS_STEPS && lane_any(is_open); i++) {
    const lanef q = x * x + y * y;
    const lanef under = 1.0f / (1.0f + q * (k[5] + q * (k[6] + q * k[7])));
    gain = (1.0f + q * (k[0] + q * (k[1] + q * k[4]))) * under;
    const lanef slope = 2.0f * under *
                        (k[0] + q * (2.0f * k[1] + 3.0f * q * k[4]) -
                         gain * (k[5] + q * (2.0f * k[6] + 3.0f * q * k[7])));
    const lanef miss_x = gain * x + 2.0f * k[2] * x * y + k[3] * (q + 2.0f * x * x) - seen_x;
    const lanef miss_y = gain * y + k[2] * (q + 2.0f * y * y) + 2.0f * k[3] * x * y - seen_y;
    xx = gain + slope * x * x + 2.0f * k[2] * y + 6.0f * k[3] * x;
    xy = slope * x * y + 2.0f * (k[2] * x + k[3] * y);
    yy = gain + slope * y * y + 6.0f * k[2] * y + 2.0f * k[3] * x;
    determinant = xx * yy - xy * xy;
    is_open = !(lane_abs(miss_x) + lane_abs(miss_y) < LENS_TOLERANCE * (1.0f + q));
    x = is_open ? x - (yy * miss_x - xy * miss_y) / determinant : x;
    y = is_open ? y - (xx * miss_y - xy * miss_x) / determinant : y;
  }
  // Past the fold of the polynomial there are roots too, but they are no rays of a real lens.
  const lanem exists = !is_open & (determinant > 0.0f) & (gain > 0.0f);
  const lane3 ahead = make3(0.0f, 0.0f, 1.0f);
  const lane3 zero = grey3(0.0f);
  return beam_from_eye(pick3(exists, make3(x, y, 1.0f), ahead),
                       pick3(exists, scale3(make3(yy, -xy, 0.0f), pixel.x / determinant), zero),
                       pick3(exists, scale3(make3(-xy, xx, 0.0f), pixel.y / determinant), zero),
                       exists);
}

// Kannala and Brandt's model. Its rays have unit length, since some may go sideways or back.
static beam fisheye(global const float* k, lanef seen_x, lanef seen_y, float2 pixel) {
  const lanef radius = lane_sqrt(seen_x * seen_x + seen_y * seen_y);
  lanef angle = radius, slope;
  lanem is_open = ALL_LANES;
  for (int i = 0; i < LENS_STEPS && lane_any(is_open); i++) {
    const lanef q = angle * angle;
    const lanef miss = angle * (1.0f + q * (k[0] + q * (k[1] + q * (k[2] + q * k[3])))) - radius;
    slope = 1.0f + q * (3.0f * k[0] + q * (5.0f * k[1] + q * (7.0f * k[2] + q * 9.0f * k[3])));
    is_open = !(lane_abs(miss) < LENS_TOLERANCE);
    angle = is_open ? angle - miss / slope : angle;
  }
  const lanem exists = !is_open & (slope > 0.0f) & (angle >= 0.0f) & (angle < M_PI_F);
  angle = exists ? angle : (lanef)0.0f;

  const lanem on_axis = radius < 1e-9f;
  const lanef out_x = on_axis ? (lanef)1.0f : seen_x / radius;
  const lanef out_y = on_axis ? (lanef)0.0f : seen_y / radius;
  const lanef sine = sin(angle), cosine = cos(angle);
  const lane3 outward =
      scale3(make3(cosine * out_x, cosine * out_y, -sine), exists ? 1.0f / slope : (lanef)0.0f);
  const lane3 around = scale3(make3(-out_y, out_x, 0.0f), on_axis ? (lanef)1.0f : sine / radius);
  return beam_from_eye(make3(sine * out_x, sine * out_y, cosine),
                       scale3(step3(scale3(outward, out_x), around, -out_y), pixel.x),
                       scale3(step3(scale3(outward, out_y), around, out_x), pixel.y), exists);
}

// In the camera's own frame: x right, y down, z forward.
INLINE beam pixel_beam(global const mjcl_calibration* camera, bool is_distorted, lanef column,
                       lanef row) {
  const float2 pixel = 1.0f / (float2)(camera->intrinsics[0], camera->intrinsics[4]);
  const lanef x = (column - camera->intrinsics[2]) * pixel.x;
  const lanef y = (row - camera->intrinsics[5]) * pixel.y;
  const lane3 right = make3(pixel.x, 0.0f, 0.0f);
  const lane3 down = make3(0.0f, pixel.y, 0.0f);
  if (USES(LENSES) && camera->projection == MJCL_PROJECTION_ORTHOGRAPHIC) {
    const lane3 zero = grey3(0.0f);
    return (beam){
        {make3(x, y, 0.0f), make3(0.0f, 0.0f, 1.0f)}, {right, zero}, {down, zero}, ALL_LANES};
  }
  if (USES(LENSES) && is_distorted) {
    return camera->projection == MJCL_PROJECTION_FISHEYE
               ? fisheye(camera->distortion, x, y, pixel)
               : undistort(camera->distortion, x, y, pixel);
  }
  return beam_from_eye(make3(x, y, 1.0f), right, down, ALL_LANES);
}

INLINE ray ray_from_axes(global const float axes[3][3], ray r) {
  return (ray){from_axes(axes, r.origin), from_axes(axes, r.dir)};
}

INLINE void beam_in_world(global const mjcl_frustum* frustum, const beam* own, beam* out) {
  out->exists = own->exists;
  if (USES(LENSES)) {
    out->center = ray_from_axes(frustum->axes, own->center);
    out->center.origin = add3(out->center.origin, read3(frustum->origin));
    out->right = ray_from_axes(frustum->axes, own->right);
    out->down = ray_from_axes(frustum->axes, own->down);
    return;
  }
  // The same, less a pinhole's zeros. Nothing reads the origin's changes then.
  out->center = (ray){read3(frustum->origin), from_axes(frustum->axes, own->center.dir)};
  out->right.dir = scale3(read3(frustum->axes[0]), own->right.dir.x);
  out->down.dir = scale3(read3(frustum->axes[1]), own->down.dir.y);
}

// The ray through a point of the pixel, given from its centre.
INLINE ray beam_ray(const beam* b, lanef x_px, lanef y_px) {
  const lane3 origin =
      USES(LENSES) ? step3(step3(b->center.origin, b->right.origin, x_px), b->down.origin, y_px)
                   : b->center.origin;
  return (ray){origin, step3(step3(b->center.dir, b->right.dir, x_px), b->down.dir, y_px)};
}

// The bins that a distorted packet's pixels reach. `own` is in the camera's frame.
static region distorted_region(global const mjcl_frustum* frustum, const beam* own) {
  lanef low_x = MJCL_HUGE, low_y = MJCL_HUGE, high_x = -MJCL_HUGE, high_y = -MJCL_HUGE;
  lanem goes_aside = NO_LANES;
  for (int corner = 0; corner < 4; corner++) {
    const lane3 dir = beam_ray(own, (corner & 1) - 0.5f, (corner >> 1) - 0.5f).dir;
    const lanef x = frustum->bin_offset[0] + frustum->bin_scale[0] * dir.x / dir.z;
    const lanef y = frustum->bin_offset[1] + frustum->bin_scale[1] * dir.y / dir.z;
    goes_aside |= dir.z < 1e-3f;
    low_x = lane_min(x, low_x);
    low_y = lane_min(y, low_y);
    high_x = lane_max(x, high_x);
    high_y = lane_max(y, high_y);
  }
  region area = region_of_lanes(own->exists, low_x, low_y, high_x, high_y);
  area.is_everywhere = lane_any(goes_aside & own->exists);
  return area;
}
