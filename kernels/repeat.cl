// Environments differ only where something moves. A packet that has exactly the inputs that it had
// in an earlier environment is copied from there, which gives the bytes that drawing it would.

// How much of what an environment's camera sees is as in the job's first environment.
typedef enum {
  SHARES_NOTHING,
  SHARES_SKY,         // the camera looks the same way
  SHARES_STILL_ONES,  // the camera and all lights are the same
} sharing;

static sharing find_sharing(const world* w, uint camera) {
  global const mjcl_view* view = view_of(w, camera);
  global const mjcl_frustum* frustum = frustum_of(w, camera);
  if (view->is_diverged || view->direction_varies || (frustum->varies && frustum->is_parallel)) {
    return SHARES_NOTHING;
  }
  bool varies = frustum->varies ||
                (view->mirror >= 0 && instance_of(w, view->mirror)->flags & MJCL_INSTANCE_VARIES);
  for (uint light = 0; light < w->job->light_count; light++) {
    varies |= frustum_of(w, light_frustum(w, light))->varies != 0;
  }
#if USES(HARMONICS)
  varies |= LIGHTING(w)->varies != 0;
#endif
  return varies ? SHARES_SKY : SHARES_STILL_ONES;
}

// A packet of a tile that is worth copying.
typedef struct {
  sharing needs;  // of the environment that copies it; SHARES_NOTHING if there is none yet
  uint env;
  shadow_log shadows;
} original;

// Whether a frustum sees the same instances in an area of both environments, and none that varies.
INLINE bool sees_the_same(const world* a, const world* b, uint frustum, region area) {
  global const uint* ours = sieve_of(a, frustum);
  global const uint* theirs = sieve_of(b, frustum);
  FOR_WORDS(word, a,
            sift_words(a, ours, area, ALL_OF_THEM, group) |
                sift_words(b, theirs, area, ALL_OF_THEM, group)) {
    const uint bits = sift(a, ours, area, ALL_OF_THEM, word);
    const size_t varying = sieve_index(a, MJCL_SIEVE_VARYING, word);
    if ((bits ^ sift(a, theirs, area, ALL_OF_THEM, word)) |
        (bits & (ours[varying] | theirs[varying]))) {
      return false;
    }
  }
  return true;
}

// For two environments that share the still instances. `shadows` is the log of either.
STAGE bool has_same_inputs(const world* a, const world* b, uint camera, region area,
                           const shadow_log* shadows) {
  const int mirror = view_of(a, camera)->mirror;
  if (!sees_the_same(a, b, camera, area) || shadows->lights >> LOGGED_LIGHTS ||
      mirror != view_of(b, camera)->mirror ||
      (USES(MIRROR) && mirror >= 0 && !sees_the_same(a, b, mirror_frustum(a, camera), area))) {
    return false;
  }
  FOR_BITS(light, 0, shadows->lights) {
    const char4 rows = shadows->rows[light];
    if (!sees_the_same(a, b, light_frustum(a, light),
                       (region){(int4)(rows.x, rows.y, rows.z, rows.w), false})) {
      return false;
    }
  }
  return true;
}

// What an environment must share for a packet to be a copy, judged by what may be seen in it.
INLINE sharing needed_sharing(const world* w, const sight* look) {
  uint seen = 0;
  FOR_SIFTED_WORDS(word, w, look->sieve, look->area, ALL_OF_THEM) {
    const uint bits = in_region(w, look->sieve, look->area, word);
    if (bits & look->sieve[sieve_index(w, MJCL_SIEVE_VARYING, word)]) {
      return SHARES_NOTHING;
    }
    seen |= bits;
  }
  return seen ? SHARES_STILL_ONES : SHARES_SKY;
}

// These two are for an environment that shares what the packet `needs`.
INLINE bool can_copy(const world* w, const sight* look, uint camera, sharing needs,
                     const original* from) {
  if (needs != from->needs) {
    return false;
  }
  const world other = other_world(w, from->env);
  return needs == SHARES_SKY || has_same_inputs(w, &other, camera, look->area, &from->shadows);
}

// Makes the packet that was just drawn the original, unless something that varies had a part in it.
INLINE void offer_copy(const world* w, const sight* look, uint camera, sharing needs,
                       original* from) {
  if (needs == SHARES_SKY) {
    from->needs = needs;
    from->env = w->env;
  } else if (has_same_inputs(w, w, camera, look->area, look->log)) {
    *from = (original){needs, w->env, *look->log};
  }
}
