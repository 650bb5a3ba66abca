// The kernel that takes the gradients by the pictures to each environment's sums.

#define GRADIENT_TILE MJCL_GRADIENT_TILE(LANE_COUNT)

// Any may be NULL.
typedef struct {
  global const float *color, *depth, *coverage;
} pixel_gradients;

INLINE void load_rectangle(global const float* restrict in, uint row_px, int columns, int rows,
                           int count, lane_floats* values) {
  for (int row = 0; row < rows; row++) {
    for (int column = 0; column < columns; column++) {
      for (int channel = 0; channel < count; channel++) {
        values[channel].each[row * PACKET_SIDE + column] =
            in[(size_t)row * row_px * count + column * count + channel];
      }
    }
  }
}

// Unrolled, the compiler makes a few wide loads and shuffles of it.
INLINE void load_packet(global const float* restrict in, uint row_px, int count,
                        lane_floats* values) {
#pragma unroll
  for (int channel = 0; channel < count; channel++) {
    lane_floats read;
#pragma unroll
    for (int lane = 0; lane < LANE_COUNT; lane++) {
      read.each[lane] =
          in[((size_t)(lane / PACKET_SIDE) * row_px + lane % PACKET_SIDE) * count + channel];
    }
    values[channel].all = read.all;
  }
}

// The reverse of store_words.
INLINE void load_floats(global const float* input, placement at, int count, lane_floats* values) {
  if (input && at.columns == PACKET_SIDE && at.rows == PACKET_SIDE) {
    load_packet(input + at.first_pixel * count, at.row_px, count, values);
    return;
  }
  // Only this copy is indexed by lane, so that the values can stay in registers.
  lane_floats read[3];
  for (int channel = 0; channel < count; channel++) {
    read[channel].all = 0.0f;
  }
  if (input) {
    load_rectangle(input + at.first_pixel * count, at.row_px, at.columns, at.rows, count, read);
  }
  for (int channel = 0; channel < count; channel++) {
    values[channel].all = read[channel].all;
  }
}

INLINE channels load_channels(const pixel_gradients* given, placement at) {
  lane_floats color[3], depth, coverage;
  load_floats(USES(COLOR) ? given->color : 0, at, 3, color);
  load_floats(given->depth, at, 1, &depth);
  load_floats(given->coverage, at, 1, &coverage);
  return (channels){make3(color[0].all, color[1].all, color[2].all), depth.all, coverage.all};
}

// The bins of the packet at pixel (x, y), and of `margin` pixels around it.
INLINE region packet_region(global const mjcl_view* view, int x, int y, int margin) {
  const int shift = view->bin_shift, far = PACKET_SIDE - 1 + margin;
  return region_of_bins(((x - margin) >> shift) + 1, ((y - margin) >> shift) + 1,
                        ((x + far) >> shift) + 1, ((y + far) >> shift) + 1);
}

// Whether an instance with all of these flags may be in the packet or next to it.
INLINE bool may_show(const world* w, const sight* look, int x, int y, uint flags) {
  if (USES(LENSES) && look->view->is_distorted) {
    return true;
  }
  const region area = packet_region(look->view, x, y, 1);
  FOR_SIFTED(id, w, look->sieve, area, ALL_OF_THEM) {
    if ((instance_of(w, id)->flags & flags) == flags) {
      return true;
    }
  }
  return false;
}

INLINE void see_pixels(global const mjcl_calibration* camera, int x, int y, tally* sums) {
  sums->seen[0] = ((float)x + LANE_COLUMN - camera->intrinsics[2]) * (1.0f / camera->intrinsics[0]);
  sums->seen[1] = ((float)y + LANE_ROW - camera->intrinsics[5]) * (1.0f / camera->intrinsics[4]);
}

// Aims the first `count` sights at the packet at pixel (x, y). Returns the lanes that have a ray.
STAGE lanem aim_sights(sight* sights, int count, int x, int y, tally* sums) {
  global const mjcl_view* view = sights->view;
  global const mjcl_calibration* camera = &view->calibration;
  const lanef column = (float)x + LANE_COLUMN, row = (float)y + LANE_ROW;
  const beam own = pixel_beam(camera, view->is_distorted, column, row);
  see_pixels(camera, x, y, sums);
  const region area = USES(LENSES) && view->is_distorted ? distorted_region(sights->frustum, &own)
                                                         : packet_region(view, x, y, 0);
  for (int i = 0; i < count; i++) {
    sights[i].area = area;
    sights[i].corner_px = (int2)(x, y);
    beam_in_world(sights[i].frustum, &own, &sights[i].rays);
  }
  return own.exists & (column < (float)camera->width_px) & (row < (float)camera->height_px);
}

// `first_pixel` is the picture's among those of its environment.
INLINE void visit_packet(const world* w, sight sights[2], const pixel_gradients* given,
                         uint first_pixel, int x, int y, survey layers[LAYERS], tally* sums) {
  for (int i = 0; i < LAYERS; i++) {
    layers[i].found.instance = ABSENT;
    layers[i].throughout.x = ABSENT;
  }
  const int width = sights->view->calibration.width_px,
            height = sights->view->calibration.height_px;
  if (x < 0 || y < 0 || x >= width || y >= height) {
    return;
  }
  if (!USES(COLOR) && !may_show(w, sights, x, y, given->depth ? 0 : MJCL_GEOM_FOREGROUND)) {
    return;
  }
  const bool has_image =
      USES(MIRROR) && sights->view->mirror >= 0 && may_show(w, sights + 1, x, y, 0);
  const lanem active = aim_sights(sights, 1 + has_image, x, y, sums);
  placement at = {first_pixel + (size_t)y * width + x, width, LESSER(width - x, PACKET_SIDE),
                  LESSER(height - y, PACKET_SIDE)};
  if (USES(COLOR) && USES(BACKDROPS)) {
    sights[0].backdrop = only3(active, load_rgb(own_row(w, w->job->backdrops), at));
    sights[1].backdrop = grey3(0.0f);
  }
  at.first_pixel += (size_t)w->env * w->job->pixel_count;
  layers->d = load_channels(given, at);
  const lanef total = dot3(layers->d.color, grey3(1.0f)) + layers->d.depth + layers->d.coverage;
  if (lane_any(!(lane_abs(total) < MJCL_HUGE))) {
    atomic_or(sums->digits, 1);
  }
  survey_packet(w, sights, has_image, active, layers, sums);
  for (int i = 0; i < LAYERS; i++) {
    layers[i].throughout = find_throughout(layers + i);
  }
}

// Three rows of packets in turn, with one more packet at each end.
typedef survey survey_rows[3][GRADIENT_TILE + 2][LAYERS];

// `row` and `column` count from the packet beyond the tile's corner.
INLINE void pull_packet(const world* w, sight sights[2], survey_rows rows, int row, int column,
                        int x, int y, tally* sums) {
  int aimed = 0;
  see_pixels(&sights->view->calibration, x, y, sums);
  for (int i = 0; i < LAYERS; i++) {
    const survey* own = &rows[row % 3][column][i];
    const int which = i / SIGHT_LAYERS;
    if (own->throughout.x == ABSENT) {
      continue;
    }
    const survey* const around[4] = {&rows[row % 3][column - 1][i], &rows[row % 3][column + 1][i],
                                     &rows[(row + 2) % 3][column][i],
                                     &rows[(row + 1) % 3][column][i]};
    const int2 is_rough = is_amid_its_like(own, around)
                              ? (int2)0
                              : (int2)(!is_plain(0, own, around), !is_plain(1, own, around));
    if (aimed <= which && (is_rough.x || is_rough.y || wants_motion(sums) || !is_pinhole(sights))) {
      aimed = which + 1;
      aim_sights(sights, aimed, x, y, sums);
    }
    pull_layer(w, sights + which, own, around, is_rough, sums);
  }
}

// A camera's mirror image moves with the camera and with the mirror.
INLINE void reflect_wrench(const world* w, const sight sights[2], const tally* sums) {
  global const mjcl_view* view = sights->view;
  const wrench image = sums->camera->on_frustum[1];
  const lane3 normal = read3(view->mirror_normal);
  const lane3 force = step3(image.force, normal, -2.0f * dot3(image.force, normal));
  const lane3 torque =
      step3(scale3(image.torque, -1.0f), normal, 2.0f * dot3(image.torque, normal));
  wrench* real = sums->camera->on_frustum;
  *real = (wrench){add3(real->force, force), add3(real->torque, torque)};
  // Moving both the camera and the mirror moves the image alike.
  push_instance(w, view->mirror, read3(sights[1].frustum->origin), image.force, image.torque, 0,
                ALL_LANES, sums);
  push_instance(w, view->mirror, read3(sights[0].frustum->origin), scale3(force, -1.0f),
                scale3(torque, -1.0f), 0, ALL_LANES, sums);
}

STAGE void tally_camera(const world* w, const sight sights[2], uint camera, const tally* sums) {
  const bool has_mirror = USES(MIRROR) && sights->view->mirror >= 0;
  for (int i = 0; i <= has_mirror; i++) {
    // A mirror image's axes are left-handed.
    global const float(*axes)[3] = sights[i].frustum->axes;
    const wrench own = sums->camera->in_frustum[i];
    wrench* total = sums->camera->on_frustum + i;
    total->force = add3(total->force, from_axes(axes, own.force));
    total->torque = step3(total->torque, from_axes(axes, own.torque), i == 0 ? 1.0f : -1.0f);
  }
  if (has_mirror) {
    reflect_wrench(w, sights, sums);
  }
  const uint first = sums->ledger->first_camera + camera * CAMERA_SUMS;
  tally_wrench(sums, first, sums->camera->on_frustum[0]);
  for (int axis = 0; axis < 2; axis++) {
    tally1(sums, first + CAMERA_FOCAL + axis, sums->camera->focal[axis]);
    tally1(sums, first + CAMERA_SHIFT + axis, sums->camera->shift[axis]);
  }
  for (int i = 0; WANTS(sums, DISTORTION) && i < 8; i++) {
    tally1(sums, first + CAMERA_DISTORTION + i, sums->camera->distortion[i]);
  }
}

// The packets around the tile are looked at too, but their terms are another work item's.
STAGE void backward_tile(const world* w, uint camera, int left, int top,
                         const pixel_gradients* given, tally* sums) {
  global const mjcl_calibration* sizes = &view_of(w, camera)->calibration;
  const int columns = LESSER(((int)sizes->width_px - 1 - left) / PACKET_SIDE + 1, GRADIENT_TILE);
  const int row_count = LESSER(((int)sizes->height_px - 1 - top) / PACKET_SIDE + 1, GRADIENT_TILE);
  sight sights[2];
  for (int i = 0; i < 2; i++) {
    open_sight(w, camera, i, sights + i);
    sights[i].log = 0;
    sights[i].block = 0;
  }
  camera_sums unused = {0};
  tally muted = *sums;
  muted.camera = &unused;
  muted.wants = 0;
  muted.is_muted = true;

  survey_rows rows;
  for (int row = 0; row < row_count + 2; row++) {
    const int y = top + (row - 1) * PACKET_SIDE;
    const bool is_own_row = row > 0 && row <= row_count;
    for (int column = !is_own_row; column < columns + 1 + is_own_row; column++) {
      const int x = left + (column - 1) * PACKET_SIDE;
      const bool is_own_column = column > 0 && column <= columns;
      visit_packet(w, sights, given, INPUT(w, uint, first_pixels)[camera], x, y,
                   rows[row % 3][column], is_own_row && is_own_column ? sums : &muted);
      if (row > 1 && is_own_column) {
        pull_packet(w, sights, rows, row - 1, column, x, y - PACKET_SIDE, sums);
      }
    }
  }
  tally_camera(w, sights, camera, sums);
}

// Over tile columns x tile rows x (the cameras of each environment). `digits` starts as zeros.
kernel void backward(WORLD_PARAMETERS, global const float* color, global const float* depth,
                     global const float* coverage, global const mjcl_ledger* ledger,
                     global int* digits) {
  const world w = WORLD(get_global_id(2) / JOB->camera_count);
  const uint camera = get_global_id(2) % JOB->camera_count;
  global const mjcl_view* view = view_of(&w, camera);
  const uint left = get_global_id(0) * GRADIENT_TILE * PACKET_SIDE;
  const uint top = get_global_id(1) * GRADIENT_TILE * PACKET_SIDE;
  if (view->is_diverged || left >= view->calibration.width_px ||
      top >= view->calibration.height_px) {
    return;
  }
  const pixel_gradients given = {color, depth, coverage};
  camera_sums own = {0};
  tally sums = {{0.0f, 0.0f},
                ledger,
                digits + (size_t)w.env * ledger->sum_count * MJCL_SUM_DIGITS,
                &own,
                ledger->wants};
  backward_tile(&w, camera, left, top, &given, &sums);
}
