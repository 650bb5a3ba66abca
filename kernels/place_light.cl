// Puts a light into the world, with the frustum of its shadows.

static void place_light(const world* w, uint id) {
  global const mjcl_light* light = light_of(w, id);
  global mjcl_frustum* frustum = frustum_of(w, light_frustum(w, id));
  frustum->use = light->casts_shadow ? MJCL_FRUSTUM_SHADOW : MJCL_FRUSTUM_IDLE;
  frustum->varies = (light->kind != MJCL_LIGHT_HEAD && mount_varies(w, &light->mount)) ||
                    row_varies(w, w->job->own_lights, id * sizeof *light, sizeof *light);
  if (light->kind == MJCL_LIGHT_HEAD) {
    return;
  }

  const pose frame = mount_pose(w, &light->mount);
  const float3 forward =
      has_target(&light->mount)
          ? toward_target(w, &light->mount, frame.pos)
          : quat_rotate(frame.quat, unit_or(load3(light->direction), (float3)(0.0f, 0.0f, -1.0f)));
  // The window is square, so its turn about the axis shows: this is MuJoCo's.
  float3 side = outer(forward, (float3)(-1.0f, 0.0f, 0.0f));
  if (inner(side, side) <= 0.01f) {
    side = outer(forward, (float3)(0.0f, 1.0f, 0.0f));
  }
  aim_frustum(frustum, frame.pos, side / magnitude(side), forward);

  // Without a window the bins only help to cull, and any width is right.
  const bool is_parallel = light->kind == MJCL_LIGHT_DIRECTIONAL;
  const bool is_limited = light->shadow_window > 0.0f;
  const float half_width = is_limited ? light->shadow_window : is_parallel ? 8.0f : 1.5f;
  for (int axis = 0; axis < 2; axis++) {
    frustum->bin_scale[axis] = 0.5f * MJCL_INNER_BINS / half_width;
    frustum->bin_offset[axis] = 0.5f * MJCL_BINS;
  }
  frustum->near_m = is_limited ? light->shadow_near_m : -MJCL_HUGE;
  frustum->far_m = MJCL_HUGE;
  frustum->cos_cutoff = cos(light->cutoff_rad);
  frustum->is_parallel = is_parallel;
  frustum->left_out = -1;
}
