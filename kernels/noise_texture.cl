// Fractal noise as a solid texture.

// An octave fades out between these sizes of a pixel, in its own cells. Beyond, it would shimmer.
#define FADE_START 0.2f
#define FADE_END 0.4f

INLINE global const mjcl_noise_row* noise_of(const world* w, uint id) {
  return own_row(w, SDF_INPUT(w, mjcl_noise_place, noises)[marks_of(w, id)->noise].rows);
}

// The colour at f->point.
STAGE lane3 noise_color(const world* w, uint id, const footprint* f) {
  global const mjcl_noise_row* noise = noise_of(w, id);
  const lanef square = lane_max(dot3(f->right, f->right), dot3(f->down, f->down)) + 1e-30f;
  lanef pixel = noise->frequency * square * rough_inverse_root(square);
  lane3 p = scale3(f->point, noise->frequency);
  lanef sum = 0.0f;
  float weight = 1.0f;
  for (uint octave = 0; octave < noise->octaves; octave++) {
    const lanem shows = pixel < FADE_END;
    if (!lane_any(shows)) {
      break;
    }
    const lanef fade = lane_min((FADE_END - pixel) * (1.0f / (FADE_END - FADE_START)), 1.0f);
    const lanef value = lane_simplex(p.x, p.y, p.z, OCTAVE_KEY(noise->seed, octave));
    sum = shows ? sum + weight * fade * value : sum;
    p = step3(grey3(OCTAVE_SHIFT), p, 2.0f);
    pixel *= 2.0f;
    weight *= noise->gain;
  }
  return step3(read3(noise->middle), read3(noise->swing), sum);
}
