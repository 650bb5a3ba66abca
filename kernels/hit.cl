// Where a packet of rays meets one instance.

typedef struct {
  lanef t;
  lanei instance;  // -1: nothing
  lanei part;      // a mesh's triangle, MARCHED_PART, or as in span
} hit;

// At equal depth the later instance shows. The slack keeps rounding from deciding that.
#define DEPTH_SLACK 1.000002f

INLINE hit no_hit(lanef t_max) { return (hit){t_max, -1, 0}; }

INLINE lanef depth_to_beat(const hit* nearest, uint id) {
  return nearest->t *
         (nearest->instance < (int)id ? (lanef)DEPTH_SLACK : (lanef)(1.0f / DEPTH_SLACK));
}

// Makes *nearest the hit on an instance, in the lanes where that is within [t_min, nearest->t].
STAGE void hit_instance(const world* w, uint id, const ray* r, lanef t_min, hit* nearest) {
  global const mjcl_instance* instance = instance_of(w, id);
  const bool two_sided = instance->flags & MJCL_GEOM_TWO_SIDED;
  const ray own = ray_in_instance(instance, *r);
  lanef t = depth_to_beat(nearest, id);
  lanei part;
  lanem is_nearer;
  if (is_mesh(instance)) {
    is_nearer = hits_mesh(mesh_of(w, instance), ray_scaled(own, read3(instance->inverse_size)),
                          two_sided, false, t_min, &t, &part);
  } else if (is_marched(w, id)) {
    is_nearer = hits_field(w, id, &own, false, t_min, &t, &part);
  } else if (is_volume(w, id)) {
    return;
  } else {
    span s = primitive_span(instance, own);
    if (two_sided) {
      lanef either_t = s.enter;
      lanei either_part = s.part;
      take_back_faces(instance, r, t_min, &either_t, &either_part);
      s.enter = either_t;
      s.part = either_part;
    }
    is_nearer = s.crosses & (s.enter >= t_min) & (s.enter <= t);
    t = s.enter;
    part = s.part;
  }
  nearest->t = is_nearer ? t : nearest->t;
  nearest->part = is_nearer ? part : nearest->part;
  nearest->instance = is_nearer ? (lanei)id : nearest->instance;
}

// Front faces of one mesh along a ray, when each counts; any more add nothing that shows.
#define MAX_PEELS 32

// Where to look for the face that comes after one at t.
INLINE lanef just_beyond(lanef t) { return t * 1.00001f; }
