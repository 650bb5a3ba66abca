// Where cameras and lights are, and what they point at.

static float3 subtree_center(const world* w, uint root) {
  global const mjcl_body* bodies = OWN(w, mjcl_body, bodies);
  // Summed from the root's own centre, which keeps the digits when it is far from the origin.
  const float3 own = pose_point(body_pose(w, root), load3(bodies[root].center_of_mass));
  float3 moment = 0.0f;
  float mass_kg = bodies[root].mass_kg;
  for (uint body = root + 1; body <= root + bodies[root].descendant_count; body++) {
    const float3 center = pose_point(body_pose(w, body), load3(bodies[body].center_of_mass));
    moment += bodies[body].mass_kg * (center - own);
    mass_kg += bodies[body].mass_kg;
  }
  return mass_kg > 0.0f ? own + moment / mass_kg : own;
}

INLINE bool is_tracking(global const mjcl_mount* mount) {
  return mount->mode == MJCL_MOUNT_TRACK || mount->mode == MJCL_MOUNT_TRACK_COM;
}

// The position of a mount, and the rotation of what is given in its frame.
static pose mount_pose(const world* w, global const mjcl_mount* mount) {
  const pose body = body_pose(w, mount->body);
  if (!is_tracking(mount)) {
    return (pose){pose_point(body, load3(mount->pos)), body.quat};
  }
  const float3 tracked =
      mount->mode == MJCL_MOUNT_TRACK ? body.pos : subtree_center(w, mount->body);
  return (pose){tracked + load3(mount->pos), (float4)(1.0f, 0.0f, 0.0f, 0.0f)};
}

INLINE bool has_target(global const mjcl_mount* mount) {
  return mount->mode == MJCL_MOUNT_TARGET || mount->mode == MJCL_MOUNT_TARGET_COM;
}

static bool mount_varies(const world* w, global const mjcl_mount* mount) {
  const uint first = has_target(mount) ? mount->target_body : mount->body;
  const bool follows_subtree =
      mount->mode == MJCL_MOUNT_TRACK_COM || mount->mode == MJCL_MOUNT_TARGET_COM;
  const uint last =
      first + (follows_subtree ? OWN(w, mjcl_body, bodies)[first].descendant_count : 0);
  bool varies = body_varies(w, mount->body);
  for (uint body = first; body <= last && !varies; body++) {
    varies = body_varies(w, body) ||
             (follows_subtree &&
              row_varies(w, w->job->own_bodies, body * sizeof(mjcl_body), sizeof(mjcl_body)));
  }
  return varies;
}

static float3 toward_target(const world* w, global const mjcl_mount* mount, float3 from) {
  const float3 target = mount->mode == MJCL_MOUNT_TARGET ? body_pose(w, mount->target_body).pos
                                                         : subtree_center(w, mount->target_body);
  return unit_or(target - from, (float3)(-1.0f, 0.0f, 0.0f));
}

INLINE void aim_frustum(global mjcl_frustum* frustum, float3 origin, float3 right, float3 forward) {
  store3(frustum->origin, origin);
  store3(frustum->axes[0], right);
  store3(frustum->axes[1], outer(forward, right));
  store3(frustum->axes[2], forward);
}
