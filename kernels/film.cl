// The kernel that draws pictures, and the writing of each output.

typedef struct {
  global uchar* rgb;
  global float* depth;
  global int* segmentation;
  global float* normal;
  global float* color;
  global float* coverage;
} outputs;

// Where a packet lies in the outputs, and how much of it is inside the picture.
typedef struct {
  size_t first_pixel;
  uint row_px;
  int columns, rows;
} placement;

INLINE void store_words(global void* output, placement at, int channels, const lane_array* values) {
  global int* out = (global int*)output + at.first_pixel * channels;
  for (int row = 0; row < at.rows; row++) {
    for (int column = 0; column < at.columns; column++) {
      for (int channel = 0; channel < channels; channel++) {
        out[(row * at.row_px + column) * channels + channel] =
            values[channel].each[row * PACKET_SIDE + column];
      }
    }
  }
}

INLINE void store_floats(global float* output, placement at, lanef values) {
  const lane_array array = {as_lanei(values)};
  store_words(output, at, 1, &array);
}

INLINE void store_triples(global float* output, placement at, lane3 v) {
  const lane_array arrays[3] = {{as_lanei(v.x)}, {as_lanei(v.y)}, {as_lanei(v.z)}};
  store_words(output, at, 3, arrays);
}

INLINE void store_rgb(global uchar* output, placement at, lane3 color) {
  const lane3 level = step3(grey3(0.5f), color, 255.0f);
  const lane_array pixels = {to_lanei(level.x) | to_lanei(level.y) << 8 | to_lanei(level.z) << 16};
  global uchar* out = output + 3 * at.first_pixel;
  if (at.columns == PACKET_SIDE && at.rows == PACKET_SIDE) {
    lane_store_rgb(out, 3 * at.row_px, pixels.all);
    return;
  }
  for (int row = 0; row < at.rows; row++) {
    for (int column = 0; column < at.columns; column++) {
      for (int channel = 0; channel < 3; channel++) {
        out[3 * (row * at.row_px + column) + channel] =
            (uchar)(pixels.each[row * PACKET_SIDE + column] >> (8 * channel));
      }
    }
  }
}

// To these outputs, transparent instances are solid.
STAGE void trace_solid(const world* w, const sight* look, const ray* r, lanem active, hit* found) {
  global const mjcl_calibration* camera = &look->view->calibration;
  trace(w, look, ALL_OF_THEM, r, camera->near_m, active ? (lanef)camera->far_m : (lanef)-1.0f,
        found);
}

STAGE lanef foreground_share(const world* w, const sight* look, lanem active) {
  const int count = samples_needed(w, look);
  lanef share = 0.0f;
  for (int i = 0; i < count; i++) {
    ray storage;
    hit found;
    trace_solid(w, look, sample_ray(&look->rays, count, i, &storage), active, &found);
    FOR_DISTINCT(id, mask, found.instance) {
      if (instance_of(w, id)->flags & MJCL_GEOM_FOREGROUND) {
        share = mask ? share + 1.0f / count : share;
      }
    }
  }
  return share;
}

// `forward` is the depth of a step along each ray.
INLINE void store_geometry(const world* w, const sight* look, hit found, lanef forward,
                           const outputs* out, placement at) {
  if (out->depth) {
    const float far_m = look->view->calibration.far_m;
    store_floats(out->depth, at, found.instance >= 0 ? found.t * forward : (lanef)far_m);
  }
  if (!out->segmentation && !out->normal) {
    return;
  }
  lane_array ids[2] = {{(lanei)-1}, {(lanei)-1}};
  lane3 normal = grey3(0.0f);
  FOR_DISTINCT(id, mask, found.instance) {
    ids[0].all = mask ? (lanei)geom_of(w, id)->object_id : ids[0].all;
    ids[1].all = mask ? (lanei)geom_of(w, id)->object_type : ids[1].all;
    if (out->normal) {
      normal = pick3(mask,
                     exact_normal(w, id, &look->rays.center, found.t, mask ? found.part : (lanei)0),
                     normal);
    }
  }
  if (out->segmentation) {
    store_words(out->segmentation, at, 2, ids);
  }
  if (out->normal) {
    store_triples(out->normal, at, normal);
  }
}

// Adds what the mirror shows. `own` is the packet's beam in the camera's frame.
INLINE void add_mirror_image(const world* w, sight* image, const beam* own, canvas* picture) {
  uint unused;
  if (!lane_any(picture->mirror_share > 0.0f) || count_candidates(w, image, &unused) == 0) {
    return;
  }
  canvas painted;
  beam_in_world(image->frustum, own, &image->rays);
  paint_sight(w, image, picture->mirror_share > 0.0f, &painted, 0);
  picture->color = step3(picture->color, painted.color, picture->mirror_share);
}

// `sights` are the camera's and its mirror image's.
INLINE void draw_packet(const world* w, sight sights[2], int x, int y, const outputs* out,
                        placement at) {
  sight* look = sights;
  global const mjcl_view* view = look->view;
  const beam own = pixel_beam(&view->calibration, view->is_distorted, (float)x + LANE_COLUMN,
                              (float)y + LANE_ROW);
  const int bin_x = (x >> view->bin_shift) + 1, bin_y = (y >> view->bin_shift) + 1;
  const lanem active = own.exists & lanes_if(!view->is_diverged);
  look->area = USES(LENSES) && view->is_distorted ? distorted_region(look->frustum, &own)
                                                  : region_of_bins(bin_x, bin_y, bin_x, bin_y);
  beam_in_world(look->frustum, &own, &look->rays);
  hit solid;
  bool has_solid = false;

  if (USES(COLOR)) {
    canvas picture;
    has_solid = paint_sight(w, look, active, &picture, &solid);
    if (USES(MIRROR)) {
      sights[1].area = look->area;
      add_mirror_image(w, sights + 1, &own, &picture);
    }
    const lane3 color = saturate3(picture.color);
    if (out->rgb) {
      store_rgb(out->rgb, at, color);
    }
    if (out->color) {
      store_triples(out->color, at, color);
    }
  }

  if (USES(GEOMETRY) && (out->depth || out->segmentation || out->normal)) {
    if (!has_solid) {
      trace_solid(w, look, &look->rays.center, active, &solid);
    }
    store_geometry(w, look, solid, own.center.dir.z, out, at);
  }
  if (USES(GEOMETRY) && out->coverage) {
    store_floats(out->coverage, at, foreground_share(w, look, active));
  }
}

STAGE void draw_tile(WORLD_PARAMETERS, const outputs* out, uint picture, int left, int top) {
  const world w = WORLD(picture / JOB->camera_count);
  const uint camera = picture % JOB->camera_count;
  const int width = view_of(&w, camera)->calibration.width_px;
  const int height = view_of(&w, camera)->calibration.height_px;
  const size_t first_pixel =
      (size_t)w.env * JOB->pixel_count + INPUT(&w, uint, first_pixels)[camera];
  sight sights[2];
  open_sight(&w, camera, false, sights);
  open_sight(&w, camera, true, sights + 1);
  for (int y = top; y < LESSER(top + TILE_HEIGHT, height); y += PACKET_SIDE) {
    for (int x = left; x < LESSER(left + TILE_WIDTH, width); x += PACKET_SIDE) {
      const placement at = {first_pixel + (size_t)y * width + x, width,
                            LESSER(width - x, PACKET_SIDE), LESSER(height - y, PACKET_SIDE)};
      draw_packet(&w, sights, x, y, out, at);
    }
  }
}

// Over tile columns x tile rows x (the cameras of each environment).
kernel void draw(WORLD_PARAMETERS, global uchar* rgb, global float* depth, global int* segmentation,
                 global float* normal, global float* color, global float* coverage) {
  const outputs out = {rgb, depth, segmentation, normal, color, coverage};
  draw_tile(inputs, scratch, mesh_pool, texels, &out, get_global_id(2),
            get_global_id(0) * TILE_WIDTH, get_global_id(1) * TILE_HEIGHT);
}
