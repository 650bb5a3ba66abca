// The kernel that draws pictures.

// To these outputs, transparent instances are solid.
STAGE void trace_solid(const world* w, const sight* look, const ray* r, lanem active, hit* found) {
  global const mjcl_calibration* camera = &look->view->calibration;
  trace(w, look, ALL_OF_THEM, r, camera->near_m, active ? (lanef)camera->far_m : (lanef)-1.0f,
        found);
}

INLINE lanem is_foreground(const world* w, lanei instances) {
  lanem counts = NO_LANES;
  FOR_DISTINCT(id, mask, instances) {
    counts |= mask & lanes_if(instance_of(w, id)->flags & MJCL_GEOM_FOREGROUND);
  }
  return counts;
}

STAGE lanef foreground_share(const world* w, const sight* look, lanem active) {
  const int count = samples_needed(w, look);
  lanef share = 0.0f;
  for (int i = 0; i < count; i++) {
    ray storage;
    hit found;
    trace_solid(w, look, sample_ray(&look->rays, count, i, &storage), active, &found);
    share = is_foreground(w, found.instance) ? share + 1.0f / count : share;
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

#if USES(SHADER)
#include "shader/packet.cl"
#endif

// Adds what the mirror shows. `own` is the packet's beam in the camera's frame.
INLINE void add_mirror_image(const world* w, sight* image, const beam* own, canvas* picture) {
  if (!lane_any(picture->mirror_share > 0.0f) || is_empty(w, image)) {
    return;
  }
  canvas painted;
  beam_in_world(image->frustum, own, &image->rays);
  paint_sight(w, image, picture->mirror_share > 0.0f, &painted, 0);
  picture->color = step3(picture->color, painted.color, picture->mirror_share);
}

// `sights` are the camera's and its mirror image's. `bent` is only read for a distorted view.
STAGE void draw_packet(const world* w, sight sights[2], int x, int y, const bent_packet* bent,
                       const outputs* out, const placement* where) {
  const placement at = *where;
  sight* look = sights;
  global const mjcl_view* view = look->view;
  const beam own =
      has_distortion(view)
          ? beam_from_eye(bent->dir, bent->right, bent->down, bent->exists)
          : pixel_beam(&view->calibration, false, (float)x + LANE_COLUMN, (float)y + LANE_ROW);

  const lanem active = own.exists & lanes_if(!view->is_diverged);
  beam_in_world(look->frustum, &own, &look->rays);
  if (USES(COLOR) && USES(BACKDROPS)) {
    placement in_row = at;
    in_row.first_pixel -= (size_t)w->env * w->job->pixel_count;
    look->backdrop = pick3(active, load_rgb(own_row(w, w->job->backdrops), in_row), grey3(0.0f));
    sights[1].backdrop = grey3(0.0f);
  }
#if USES(SHADER)
  if (USES(COLOR) || SHADER_DECIDES) {
    look->corner_px = (int2)(x, y);
    draw_shaded(w, look, active, out, at);
    return;
  }
#endif

  hit solid;
  bool has_solid = false;
  if (USES(COLOR)) {
    canvas picture;
    has_solid = paint_sight(w, look, active, &picture, &solid);
    if (USES(MIRROR)) {
      sights[1].area = look->area;
      add_mirror_image(w, sights + 1, &own, &picture);
    }
    store_color(w, out, at, picture.color);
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

// Neighbouring packets that are copies from one environment, to be copied at once.
typedef struct {
  placement at;
  uint env;
} pending_copy;

STAGE void finish_copy(const world* w, const outputs* out, const pending_copy* copy) {
  copy_packets(out, copy->at, (size_t)(w->env - copy->env) * w->job->pixel_count);
}

INLINE void extend_copy(const world* w, const outputs* out, placement at, uint env,
                        pending_copy* copy) {
  if (env == copy->env && at.first_pixel == copy->at.first_pixel + copy->at.columns &&
      copy->at.rows > 0) {
    copy->at.columns += at.columns;
    return;
  }
  finish_copy(w, out, copy);
  *copy = (pending_copy){at, env};
}

#define TILE_PACKETS (TILE_WIDTH * TILE_HEIGHT / (PACKET_SIDE * PACKET_SIDE))

// `is_first` tells that the two arrays hold nothing of the environment before this one.
INLINE void draw_tile(const world* w, uint camera, int left, int top, const outputs* out,
                      original* originals, bent_packet* bent_packets, bool is_first) {
  global const mjcl_view* view = view_of(w, camera);
  const int width = view->calibration.width_px, height = view->calibration.height_px;
  const size_t first_pixel =
      (size_t)w->env * w->job->pixel_count + INPUT(w, uint, first_pixels)[camera];
  const sharing shares = w->job->envs_per_item > 1 ? find_sharing(w, camera) : SHARES_NOTHING;
  const bool is_bent_anew = has_distortion(view) && (is_first || !keeps_optics(w, camera));
  shadow_log log;
  sight sights[2];
  open_sight(w, camera, false, sights);
  open_sight(w, camera, true, sights + 1);

  sights[1].log = 0;
  lit_block block;
  block.key = -1;
  sights[0].block = shadow_light_count(w) <= BLOCK_SHADOWS ? &block : 0;
  sights[1].block = 0;

  original* from = originals;
  pending_copy copy = {{0}, 0};
  for (int y = top; y < LESSER(top + TILE_HEIGHT, height); y += PACKET_SIDE) {
    for (int x = left; x < LESSER(left + TILE_WIDTH, width); x += PACKET_SIDE, from++) {
      const placement at = {first_pixel + (size_t)y * width + x, width,
                            LESSER(width - x, PACKET_SIDE), LESSER(height - y, PACKET_SIDE)};
      const int bin_x = (x >> view->bin_shift) + 1, bin_y = (y >> view->bin_shift) + 1;
      bent_packet* bent = bent_packets + (USES(LENSES) ? from - originals : 0);
      if (is_bent_anew) {
        bend_packet(sights, x, y, bent);
      }
      sights[0].area =
          has_distortion(view) ? bent->area : region_of_bins(bin_x, bin_y, bin_x, bin_y);
      const sharing needs = shares == SHARES_NOTHING ? shares : needed_sharing(w, sights);
      const bool is_shared = needs != SHARES_NOTHING && needs <= shares;
      if (is_shared && can_copy(w, sights, camera, needs, from)) {
        extend_copy(w, out, at, from->env, &copy);
        continue;
      }
      log.lights = 0;
      sights[0].log = is_shared ? &log : 0;
      draw_packet(w, sights, x, y, bent, out, &at);
      if (is_shared) {
        offer_copy(w, sights, camera, needs, from);
      }
    }
  }
  finish_copy(w, out, &copy);
}

// A backward program never draws, and builds sooner without this.
#if !USES(GRADIENT)
// Over tile columns x tile rows x (the cameras of each run of envs_per_item environments).
kernel void draw(WORLD_PARAMETERS, global uchar* rgb, global float* depth, global int* segmentation,
                 global float* normal, global float* color, global float* coverage,
                 global float* extra) {
  const outputs out = {rgb, depth, segmentation, normal, color, coverage, extra};
  const uint camera = get_global_id(2) % JOB->camera_count;
  const uint first_env = get_global_id(2) / JOB->camera_count * JOB->envs_per_item;
  original originals[TILE_PACKETS];
  bent_packet bent_packets[USES(LENSES) ? TILE_PACKETS : 1];
  for (int i = 0; i < TILE_PACKETS; i++) {
    originals[i].needs = SHARES_NOTHING;
  }
  for (uint env = first_env; env < min(first_env + JOB->envs_per_item, JOB->env_count); env++) {
    const world w = WORLD(env);
    draw_tile(&w, camera, get_global_id(0) * TILE_WIDTH, get_global_id(1) * TILE_HEIGHT, &out,
              originals, bent_packets, env == first_env);
  }
}
#endif
