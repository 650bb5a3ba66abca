// The reverse of noise_color, by differences.

// Shares of a pixel, or of the finest octave's scale where that is more.
#define NOISE_PROBE_PX 0.02f
#define NOISE_PROBE_CELLS 0.004f

// From the colour's gradient, which is in the u, v and step_square of *d (see known_texel), to the
// geometry, in the lanes that hit instance `id`.
STAGE void noise_backward(const world* w, const sight* look, uint id, const surface* s, lanef t,
                          lanem mask, surface_gradient* restrict d, const tally* sums) {
  global const mjcl_instance* instance = instance_of(w, id);
  global const mjcl_noise_row* noise = noise_of(w, id);
  const ray* r = &look->rays.center;
  const footprint f = find_footprint(instance, &look->rays, r->dir, t,
                                     point_in_instance(instance, r, t), s->facing);
  const lanef square = lane_max(dot3(f.right, f.right), dot3(f.down, f.down));
  const lanef reach_m =
      lane_max(NOISE_PROBE_PX * lane_sqrt(square),
               NOISE_PROBE_CELLS / (noise->frequency * (float)(1 << (noise->octaves - 1))));

  // Along the instance's three axes, and then by the pixel's size, on which the octaves fade.
  lanef changes[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  for (int probe = 0; probe < 8; probe++) {
    const int axis = probe / 2;
    const float side = probe % 2 ? 1.0f : -1.0f;
    const float growth = axis == 3 ? 1.0f + side * NOISE_PROBE_PX : 1.0f;
    const lane3 way = spread3(side * (float3)(axis == 0, axis == 1, axis == 2));
    const footprint moved = {step3(f.point, way, reach_m), scale3(f.right, growth),
                             scale3(f.down, growth)};
    changes[axis] += side * dot3(make3(d->u, d->v, d->step_square), noise_color(w, id, &moved));
  }
  const lane3 slope = scale3(make3(changes[0], changes[1], changes[2]), 0.5f / reach_m);
  d->own = add3(d->own, only3(mask, from_axes(instance->axes, slope)));

  const lanem fades = mask & (changes[3] != 0.0f);
  if (lane_any(fades)) {
    const lane3 across = unit3(from_axes(instance->axes, f.right));
    d->step_square = fades ? changes[3] / (4.0f * NOISE_PROBE_PX * square) : d->step_square;
    detail_backward(instance, look, t, s->facing, across, cross3(s->facing, across), fades, d,
                    sums);
  }
}
