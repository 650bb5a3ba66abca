// All that the backward pass knows of how a surface gets its colour. Another shader brings its own
// paint_backward, and the geometry stays as it is.

// The paint of the `active` lanes, whose surface is *s, as paint_surfaces gives it before it is
// clamped. Adds to *d what follows from `d_color`, the gradient by the clamped paint.
INLINE paint paint_backward(const world* w, const sight* look, const surface* s, const hit* found,
                            bool is_opaque, lanem active, paint d_color, surface_gradient* d,
                            const tally* sums) {
#if USES(SHADER)
  return shader_backward(w, look, s, found, active, &d_color.rgb, d, sums);
#endif
  paint texel = {grey3(1.0f), 1.0f};
  FOR_DISTINCT(id, mask, active ? s->texture : (lanei)-1) {
    apply_texture(w, id, &s->texel, mask, !is_opaque, &texel);
  }
  const lanem is_lit = active & ((s->flags & MJCL_GEOM_UNLIT) == 0);
  const bool takes_shadows = is_opaque && !is_mirror_image(look);
  light_memory memory;
  const lane3 light = pick3(
      is_lit, light_and_remember(w, look, s, found->t, takes_shadows, is_lit, &memory, &d->lit_by),
      s->color.rgb);
  const paint color = {mul3(light, texel.rgb), s->color.alpha * texel.alpha};

  const lane3 d_rgb = only3(active, saturate_backward(color.rgb, d_color.rgb));
  const paint d_texel = {mul3(d_rgb, light), d_color.alpha * s->color.alpha};
  FOR_DISTINCT(id, mask, active ? s->texture : (lanei)-1) {
    texture_backward(w, sums, id, &s->texel, mask, &d_texel, d);
  }
  const lane3 d_light = only3(is_lit, mul3(d_rgb, texel.rgb));
  d->color = (paint){only3(!is_lit, mul3(d_rgb, texel.rgb)), d_color.alpha * texel.alpha};
  light_backward(w, look, s, found->t, takes_shadows, is_lit, &memory, &d_light, d, sums);
  return color;
}
