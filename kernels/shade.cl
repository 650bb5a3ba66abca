// The colour of one surface in each pixel of a packet.

// A packet as a camera, or its mirror image, sees it.
typedef struct {
  uint camera;
  uint frustum;
  bool is_mirrored;
  region area;
  beam rays;  // in the world
} sight;

// Lifts a point off its surface by more than it may be off through rounding.
INLINE lane3 lifted(lane3 point, lane3 facing, lanef t) {
  return step3(point, facing, 1e-6f * largest3(abs3(point)) + 1e-5f * t);
}

// `found` lies on `r`. Active lanes that hit nothing show the sky.
INLINE paint shade(const world* w, const sight* look, ray r, hit found, bool is_opaque,
                   lanem active) {
  global const mjcl_view* view = view_of(w, look->camera);
  global const mjcl_frustum* frustum = frustum_of(w, look->frustum);
  const lanem on_surface = active & (found.instance >= 0);
  paint result = {read3(w->job->look.background), 1.0f};
  lanei textures = -1;
  lookup texel = {0.0f, 0.0f, 0, 0.0f};

  if (lane_any(on_surface)) {
    surface s = no_surface();
    const float3 real_eye = load3(frustum_of(w, look->camera)->origin);
    FOR_DISTINCT(id, mask, on_surface ? found.instance : (lanei)-1) {
      add_surface(w, id, &look->rays, r, found.t, found.part, mask, real_eye, &s);
    }
    if (USES(MIRROR) && look->is_mirrored) {
      s.color.rgb = scale3(s.color.rgb, geom_of(w, view->mirror)->material.reflectance);
    }
    const lanem is_lit = on_surface & ((s.flags & MJCL_GEOM_UNLIT) == 0);
    const lane3 light = light_surface(w, look->camera, load3(frustum->origin), &s,
                                      lifted(ray_point(r, found.t), s.facing, found.t),
                                      is_opaque && !look->is_mirrored, is_lit);
    result.rgb = pick3(is_lit, light, pick3(on_surface, s.color.rgb, result.rgb));
    result.alpha = s.color.alpha;
    textures = s.texture;
    texel = s.texel;
  }

  const lanem on_sky = active & !on_surface & lanes_if(look_has(w, MJCL_LOOK_SKY));
  if (lane_any(on_sky)) {
    result.rgb = pick3(on_sky, grey3(1.0f), result.rgb);
    textures = on_sky ? (lanei)w->job->look.sky_texture : textures;
    texel = pick_lookup(on_sky, sky_lookup(w, frustum, &look->rays, found.t), texel);
  }

  FOR_DISTINCT(id, mask, textures) {
    const paint tint = sample_texture(w, id, texel, mask, !is_opaque);
    result.rgb = pick3(mask, mul3(result.rgb, tint.rgb), result.rgb);
    result.alpha = mask ? result.alpha * tint.alpha : result.alpha;
  }
  result.rgb = saturate3(result.rgb);
  result.rgb = pick3(on_surface | on_sky, fogged(w, result.rgb, found.t), result.rgb);
  return result;
}
