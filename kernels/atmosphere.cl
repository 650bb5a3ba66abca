// The sky, the haze on the horizon, and fog.

INLINE float sky_radius(const world* w, global const mjcl_view* view) {
  const float range = w->job->look.sky_range;
  return look_has(w, MJCL_LOOK_SKY) && range > 0.0f ? range * view->calibration.far_m : MJCL_HUGE;
}

// Where a ray from the middle of the sky's cylinder meets it.
INLINE lanef sky_distance(float radius_m, lane3 dir) {
  return radius_m * rough_inverse_root(lane_max(dir.x * dir.x + dir.y * dir.y, dir.z * dir.z));
}

INLINE lane3 sky_axes(lane3 v) { return make3(v.x, v.z, -v.y); }

// Paints the `active` lanes, which meet the sky at t.
STAGE void paint_sky(const world* w, const sight* look, lanef t, lanem active,
                     paint* restrict color) {
  global const mjcl_frustum* frustum = look->frustum;
  const beam* b = &look->rays;
  lane3 dir = b->center.dir, right = b->right.dir, down = b->down.dir;
  if (USES(LENSES) && frustum->is_parallel) {
    dir = sub3(ray_point(b->center, t), read3(frustum->origin));
    right = b->right.origin;
    down = b->down.origin;
  }
  const uint texture = w->job->look.sky_texture;
  const lookup texel =
      cube_lookup(texture_of(w, texture), sky_axes(dir), sky_axes(right), sky_axes(down));
  color->rgb = pick3(active, grey3(1.0f), color->rgb);
  apply_texture(w, texture, &texel, active, false, color);
}

// The opacity of MuJoCo's haze, a cone that stands on the plane and ends at the horizon, in front
// of what a ray meets at t.
INLINE lanef haze_opacity(const world* w, global const mjcl_view* view, lane3 dir, lanef t) {
  const float radius_m = sky_radius(w, view);
  const float ratio = w->job->look.haze_ratio;
  const lanef drop = -dot3(dir, read3(view->haze_normal));
  const lanef run = lane_sqrt(lane_max(dot3(dir, dir) - drop * drop, 1e-12f));
  const lanef steepness = radius_m * drop / (run * view->haze_height_m);
  const lanef down_the_cone = steepness / (1.0f + ratio * steepness);
  const lanef opacity =
      lane_saturate((1.0f + ratio) * lane_min(down_the_cone, (1.0f - down_the_cone) / ratio));
  const lanem is_behind = (drop > 0.0f) & (t * run >= radius_m * (1.0f - ratio * down_the_cone));
  return is_behind ? opacity : (lanef)0.0f;
}

INLINE lane3 fogged(const world* w, lane3 color, lanef depth_m) {
  global const mjcl_look* look = &w->job->look;
  if (!look_has(w, MJCL_LOOK_FOG)) {
    return color;
  }
  const lanef clear =
      lane_saturate((look->fog_end_m - depth_m) / (look->fog_end_m - look->fog_start_m));
  return mix3(read3(look->fog_color), color, clear);
}
