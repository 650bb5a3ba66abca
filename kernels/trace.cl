// Casts a packet of rays at the instances that a sieve lets through.

INLINE void hit_shown(const world* w, const sight* look, uint id, const ray* r, lanef t_min,
                      hit* nearest) {
  if (USES(WIREFRAME)) {
    hit_wires(w, look, id, r, t_min, nearest);
  } else {
    hit_instance(w, id, r, t_min, nearest);
  }
}

// Which instances of a sieve a trace is for.
typedef enum { OPAQUE_ONES, ALL_OF_THEM } selection;

INLINE uint selected_bits(global const mjcl_sieve* sieve, region area, selection which) {
  return sift(sieve, area) &
         (which == ALL_OF_THEM ? sieve->opaque | sieve->see_through : sieve->opaque);
}

// Whether no instance at all may be in the packet.
INLINE bool is_empty(const world* w, const sight* look) {
  uint word = 0;
  do {
    if (selected_bits(look->sieves + word, look->area, ALL_OF_THEM)) {
      return false;
    }
  } while (++word < w->job->word_count);
  return true;
}

// Finds the nearest hit within [t_min, t_max]. A lane with t_max < 0 is idle.
INLINE void trace(const world* w, const sight* look, selection which, const ray* r, lanef t_min,
                  lanef t_max, hit* nearest) {
  *nearest = no_hit(t_max);
  for (uint word = 0; word < w->job->word_count; word++) {
    FOR_BITS(id, word, selected_bits(look->sieves + word, look->area, which)) {
      if (lane_any(nearest->t >= look->bounds[id].near_m)) {
        hit_shown(w, look, id, r, t_min, nearest);
      }
    }
  }
}
