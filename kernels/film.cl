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
INLINE hit trace_solid(const world* w, const sight* look, ray r, lanem active) {
  global const mjcl_calibration* camera = &view_of(w, look->camera)->calibration;
  return trace(w, look->frustum, look->area, LAYER_ALL, r, camera->near_m,
               active ? (lanef)camera->far_m : (lanef)-1.0f);
}

static lanef foreground_share(const world* w, const sight* look, lanem active) {
  const int count = samples_needed(w, look);
  lanef share = 0.0f;
  for (int i = 0; i < count; i++) {
    FOR_DISTINCT(id, mask,
                 trace_solid(w, look, sample_ray(&look->rays, count, i), active).instance) {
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
    const float far_m = view_of(w, look->camera)->calibration.far_m;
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
      global const mjcl_instance* instance = instance_of(w, id);
      const lane3 point = ray_point(ray_in_instance(instance, look->rays.center), found.t);
      facet unused;
      const patch p = find_patch(w, instance, point, mask ? found.part : (lanei)0, &unused);
      normal = pick3(mask, unit3(from_axes(instance->axes, p.normal)), normal);
    }
  }
  if (out->segmentation) {
    store_words(out->segmentation, at, 2, ids);
  }
  if (out->normal) {
    store_triples(out->normal, at, normal);
  }
}

INLINE sight open_sight(const world* w, uint camera, bool is_mirrored, const beam* own,
                        region area) {
  const uint frustum = is_mirrored ? mirror_frustum(w, camera) : camera;
  return (sight){camera, frustum, is_mirrored, area, beam_in_world(frustum_of(w, frustum), own)};
}

INLINE bool mirror_shows_anything(const world* w, uint camera, region area) {
  global const mjcl_sieve* sieves = sieves_of(w, mirror_frustum(w, camera));
  uint bits = 0;
  for (uint word = 0; word < w->job->word_count; word++) {
    bits |= layer_bits(sieves + word, area, LAYER_ALL);
  }
  return bits != 0;
}

INLINE void draw_packet(const world* w, uint camera, int x, int y, const outputs* out,
                        placement at) {
  global const mjcl_view* view = view_of(w, camera);
  const beam own = pixel_beam(&view->calibration, view->is_distorted, (float)x + LANE_COLUMN,
                              (float)y + LANE_ROW);
  const int bin_x = (x >> view->bin_shift) + 1, bin_y = (y >> view->bin_shift) + 1;
  const region area = USES(LENSES) && view->is_distorted
                          ? distorted_region(frustum_of(w, camera), &own)
                          : region_of_bins(bin_x, bin_y, bin_x, bin_y);
  const lanem active = own.exists & lanes_if(!view->is_diverged);
  hit solid;
  bool has_solid = false;

  if (USES(COLOR)) {
    // A loop, so that the large function in it is compiled once.
    lane3 color = grey3(0.0f);
    lanef share = active ? (lanef)1.0f : (lanef)0.0f;
    for (int pass = 0; pass < (USES(MIRROR) ? 2 : 1); pass++) {
      const sight look = open_sight(w, camera, pass == 1, &own, area);
      const canvas painted = paint_sight(w, &look, share > 0.0f, &solid, &has_solid);
      color = step3(color, painted.color, share);
      share = painted.mirror_share;
      if (!USES(MIRROR) || !lane_any(share > 0.0f) || !mirror_shows_anything(w, camera, area)) {
        break;
      }
    }
    color = saturate3(color);
    if (out->rgb) {
      store_rgb(out->rgb, at, color);
    }
    if (out->color) {
      store_triples(out->color, at, color);
    }
  }

  if (USES(GEOMETRY)) {
    const sight look = open_sight(w, camera, false, &own, area);
    if (out->depth || out->segmentation || out->normal) {
      if (!has_solid) {
        solid = trace_solid(w, &look, look.rays.center, active);
      }
      store_geometry(w, &look, solid, own.center.dir.z, out, at);
    }
    if (out->coverage) {
      store_floats(out->coverage, at, foreground_share(w, &look, active));
    }
  }
}

// A function of its own, so that a profiler can be given its line numbers.
static __attribute__((noinline)) void draw_tile(WORLD_PARAMETERS, const outputs* out, uint picture, int left, int top) {
  const world w = WORLD(picture / JOB->camera_count);
  const uint camera = picture % JOB->camera_count;
  const int width = view_of(&w, camera)->calibration.width_px;
  const int height = view_of(&w, camera)->calibration.height_px;
  const size_t first_pixel = (size_t)w.env * JOB->pixel_count + INPUT(&w, uint, first_pixels)[camera];
  for (int y = top; y < LESSER(top + TILE_HEIGHT, height); y += PACKET_SIDE) {
    for (int x = left; x < LESSER(left + TILE_WIDTH, width); x += PACKET_SIDE) {
      const placement at = {first_pixel + (size_t)y * width + x, width, LESSER(width - x, PACKET_SIDE),
                            LESSER(height - y, PACKET_SIDE)};
      draw_packet(&w, camera, x, y, out, at);
    }
  }
}

// Over tile columns x tile rows x (the cameras of each environment).
__attribute__((nodebug)) kernel void draw(WORLD_PARAMETERS, global uchar* rgb, global float* depth,
                 global int* segmentation, global float* normal,
                 global float* color, global float* coverage) {
  const outputs out = {rgb, depth, segmentation, normal, color, coverage};
  draw_tile(inputs, scratch, mesh_pool, texels, &out, get_global_id(2), get_global_id(0) * TILE_WIDTH, get_global_id(1) * TILE_HEIGHT);
}
