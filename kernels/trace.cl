// Casts a packet of rays at the instances that a sieve lets through.

#if USES(SHADER)
#include "shader/raster.cl"
#endif

INLINE void hit_shown(const world* w, const sight* look, uint id, const ray* r, lanef t_min,
                      hit* nearest) {
#if USES(SHADER)
  // MuJoCo's look shows the back of a plane faintly. To a shader it is a back face like any other.
  if (is_seen_from_behind(instance_of(w, id), load3(look->frustum->origin))) {
    return;
  }
#if SHADER_RASTERISES
  if (can_scan(w, look, id)) {
    scan_instance(w, look, id, r, t_min, nearest);
    return;
  }
#endif
#endif
  if (USES(WIREFRAME)) {
    hit_wires(w, look, id, r, t_min, nearest);
  } else {
    hit_instance(w, id, r, t_min, nearest);
  }
}

// Which instances of a sieve a trace is for.
typedef mjcl_sieve_row selection;
#define OPAQUE_ONES MJCL_SIEVE_OPAQUE
#define ALL_OF_THEM MJCL_SIEVE_ALL

// Whether no instance at all may be in the packet.
INLINE bool is_empty(const world* w, const sight* look) {
  FOR_SIFTED(id, w, look->sieve, look->area, ALL_OF_THEM) { return false; }
  return true;
}

INLINE void hit_unless_hidden(const world* w, const sight* look, uint id, const ray* r, lanef t_min,
                              hit* nearest) {
  if (lane_any(nearest->t >= look->bounds[id].near_m)) {
    hit_shown(w, look, id, r, t_min, nearest);
  }
}

// A mirror's image starts at the mirror.
INLINE lanef nearest_visible(const sight* look, const ray* r) {
  global const mjcl_view* view = look->view;
  if (!is_mirror_image(look)) {
    return view->calibration.near_m;
  }
  const lane3 normal = read3(view->mirror_normal);
  const lane3 from_eye = sub3(r->origin, read3(look->frustum->origin));
  const lanef t = (view->mirror_height_m - dot3(from_eye, normal)) / dot3(r->dir, normal);
  return lane_max(just_beyond(t), view->calibration.near_m);
}

// Meshes are traced last and from near to far, so that hidden ones cost next to nothing.
#define SORTED_MESHES 16

// Finds the nearest hit within [t_min, t_max]. A lane with t_max < 0 is idle.
INLINE void trace(const world* w, const sight* look, selection which, const ray* r, lanef t_min,
                  lanef t_max, hit* nearest) {
  *nearest = no_hit(t_max);
  uint meshes[SORTED_MESHES];
  int mesh_count = 0;
  FOR_SIFTED(id, w, look->sieve, look->area, which) {
    if (!is_mesh(instance_of(w, id)) || mesh_count == SORTED_MESHES) {
      hit_unless_hidden(w, look, id, r, t_min, nearest);
      continue;
    }
    int place = mesh_count++;
    for (; place > 0 && look->bounds[meshes[place - 1]].near_m > look->bounds[id].near_m; place--) {
      meshes[place] = meshes[place - 1];
    }
    meshes[place] = id;
  }
  for (int i = 0; i < mesh_count; i++) {
    hit_unless_hidden(w, look, meshes[i], r, t_min, nearest);
  }
}
