// Draws a packet with a shader.

// clang-format off
#include "shader/maths.cl"
#include "shader/interface.cl"
#include "shader/builtin.cl"
#include "shader/points.cl"
#include "shader/rebuild.cl"
#include "shader/stages.cl"
// clang-format on

// Whether depth, segmentation, normal and coverage depend on the stages.
#define SHADER_DECIDES (SHADER_PEELS || SHADER_READS_DEPTH)

// The mean over a pixel's samples.
typedef struct {
  lane3 color;
  lanef extra[SHADER_CHANNELS + 1];
  lanef coverage;
} shaded_sum;

INLINE void add_shaded(const world* w, const staged_pixels* s, lanef share, shaded_sum* sum) {
  sum->color = step3(sum->color, s->color, share);
  for (int channel = 0; channel < SHADER_CHANNELS; channel++) {
    sum->extra[channel] += share > 0.0f ? s->extra[channel] * share : (lanef)0.0f;
  }
  if (USES(GEOMETRY)) {
    sum->coverage += is_foreground(w, s->nearest.instance) ? share : (lanef)0.0f;
  }
}

// *last gets the last sample, which is the pixels' centres if there is only one.
INLINE shaded_sum shade_samples(const world* w, const sight* look, int count, lanem active,
                                staged_pixels* last) {
  shaded_sum sum = {0};
  hit hits[MJCL_SAMPLES];
  // Samples on one surface are shaded as one, unless what lies behind them may show.
  const bool is_grouped = SHADER_PEELS ? false : count > 1;
  for (int i = 0; i < count; i++) {
    ray storage;
    const ray* r = sample_ray(&look->rays, count, i, &storage);
    trace_solid(w, look, r, active, hits + i);
    if (!is_grouped) {
      run_stages(w, look, r, hits + i, active, last);
      if (SDF_USES(VOLUMES)) {
        hits[i] = last->nearest;
      }
      add_shaded(w, last, active ? (lanef)(1.0f / count) : (lanef)0.0f, &sum);
    }
  }
  lanei pending = active & lanes_if(is_grouped) ? (lanei)((1 << MJCL_SAMPLES) - 1) : (lanei)0;
  while (MJCL_SAMPLES > 1 && lane_any(pending != 0)) {
    fragment f;
    next_fragment(look, hits, &pending, &f);
    run_stages(w, look, &f.r, &f.found, f.share > 0.0f, last);
    add_shaded(w, last, f.share, &sum);
  }
  sum.color = pick3(active, behind_volumes(w, look, hits, count, sum.color), sum.color);
  return sum;
}

INLINE void store_channels(global float* extra, placement at, const shaded_sum* sum) {
  lane_array channels[SHADER_CHANNELS + 1];
  for (int channel = 0; channel < SHADER_CHANNELS; channel++) {
    channels[channel].all = as_lanei(sum->extra[channel]);
  }
  store_words(extra, at, SHADER_CHANNELS, channels);
}

INLINE void draw_shaded(const world* w, const sight* look, lanem active, const outputs* out,
                        placement at) {
  const int count = USES(COLOR) || out->coverage ? samples_needed(w, look) : 1;
  staged_pixels center;
  const shaded_sum sum = shade_samples(w, look, count, active, &center);
  store_color(w, out, at, sum.color);
  if (SHADER_CHANNELS > 0 && out->extra) {
    store_channels(out->extra, at, &sum);
  }
  if (USES(GEOMETRY) && out->coverage) {
    store_floats(out->coverage, at, sum.coverage);
  }
  if (!USES(GEOMETRY) || !(out->depth || out->segmentation || out->normal)) {
    return;
  }
  if (count > 1) {
    hit first;
    trace_solid(w, look, &look->rays.center, active, &first);
    center.nearest = first;
    if (SHADER_DECIDES) {
      run_stages(w, look, &look->rays.center, &first, active, &center);
    }
  }
  store_geometry(w, look, center.nearest, places_of(look).forward, out, at);
  if (SHADER_READS_DEPTH && out->depth) {
    store_floats(out->depth, at, center.depth_m);
  }
}
