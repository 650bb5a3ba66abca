// The value of a box's filling at points in its frame: from a caller's formula, or from a grid.

// One environment's filling of one instance.
typedef struct {
  global const mjcl_filling* filling;
  global const float* params;
  global const uint2* grid;
  float3 half_size;
  float time;
  float diagonal_m;
} field;

INLINE field open_field(const world* w, uint id) {
  global const mjcl_filling* filling = filling_of(w, id);
  const float3 half_size = load3(instance_of(w, id)->size);
  return (field){filling,
                 own_row(w, filling->params),
                 (global const uint2*)(w->mesh_pool + filling->grid_at),
                 half_size,
                 time_for(w, w->env, filling),
                 2.0f * magnitude(half_size)};
}

#if SDF_USES(FORMULAS)
// The host writes it after the callers' formulas, with a FORMULA_CASE for each.
STAGE lanef formula_values(const field* f, const lane3* p);
#else
INLINE lanef formula_values(const field* f, const lane3* p) { return 0.0f; }
#endif

#define FORMULA_CASE(index, formula)                                                          \
  case index: {                                                                               \
    const lane_array x = {as_lanei(p->x)}, y = {as_lanei(p->y)}, z = {as_lanei(p->z)};        \
    lane_array values;                                                                        \
    _Pragma("clang loop vectorize_width(16)") for (int lane = 0; lane < MJCL_LANES; lane++) { \
      const float3 point = as_float3((int3)(x.each[lane], y.each[lane], z.each[lane]));       \
      values.each[lane] = as_int(formula(point, f->half_size, f->time, f->params));           \
    }                                                                                         \
    return as_lanef(values.all);                                                              \
  }

// The sample before `at` along an axis, and the share of the next.
INLINE lanei grid_cell(lanef at, float half_size, uint count, lanef* share) {
  const float last = count - 1;
  const lanef place = lane_saturate(at * (0.5f / half_size) + 0.5f) * last;
  const lanef cell = lane_min(lane_floor(place), GREATER(last - 1.0f, 0.0f));
  *share = place - cell;
  return to_lanei(cell);
}

INLINE lanef lane_mix(lanef a, lanef b, lanef share) { return a + (b - a) * share; }

INLINE lanef grid_square(const field* f, lanei entry, lane3 share) {
  lanei words[4];
  lane_load4(f->grid, entry, words);
  return lane_mix(lane_mix(as_lanef(words[0]), as_lanef(words[1]), share.y),
                  lane_mix(as_lanef(words[2]), as_lanef(words[3]), share.y), share.z);
}

STAGE lanef grid_values(const field* f, const lane3* p) {
  global const uint* size = f->filling->grid_size;
  lane3 share;
  const lanei x = grid_cell(p->x, f->half_size.x, size[0], &share.x);
  const lanei y = grid_cell(p->y, f->half_size.y, size[1], &share.y);
  const lanei z = grid_cell(p->z, f->half_size.z, size[2], &share.z);
  const lanei entry = (x * (int)size[1] + y) * (int)size[2] + z;
  return lane_mix(grid_square(f, entry, share),
                  grid_square(f, entry + (int)(size[1] * size[2]), share), share.x);
}

INLINE bool is_grid(const field* f) { return SDF_USES(GRIDS) && f->filling->formula < 0; }

// Small enough that its square is finite.
#define LARGEST_VALUE 1e15f

// Always finite: it is `otherwise` where the formula gives NaN or more than LARGEST_VALUE.
INLINE lanef field_values(const field* f, lane3 p, float otherwise) {
  const lanef z = p.z;
  p.z = f->filling->is_height ? (lanef)0.0f : z;
  lanef value = is_grid(f) ? grid_values(f, &p) : formula_values(f, &p);
  value = f->filling->is_height ? z - value : value;
  return value <= LARGEST_VALUE ? lane_max(value, -LARGEST_VALUE) : (lanef)otherwise;
}

// The part of a ray that is within a field's box. Distances along it are metres from its start,
// so that steps keep their precision however far off the camera is.
typedef struct {
  ray r;  // in the instance's frame
  lanef length_m;
  lanef start_t, t_per_m;  // along the ray that it is a part of
  lanei face;              // through which it enters; -1 if it starts inside
  lanem exists;
} passage;

// `own` is in the instance's frame.
INLINE passage find_passage(const field* f, ray own, lanef t_min, lanef t_max) {
  const span box = box_span(own, f->half_size);
  const lanef start_t = lane_max(box.enter, t_min), end_t = lane_min(box.leave, t_max);
  const lanef t_per_m = inverse_root(dot3(own.dir, own.dir));
  const lanem exists = box.crosses & (start_t <= end_t);
  return (passage){{ray_point(own, start_t), scale3(own.dir, t_per_m)},
                   exists ? (end_t - start_t) / t_per_m : (lanef)0.0f,
                   start_t,
                   t_per_m,
                   box.enter >= t_min ? box.part : (lanei)-1,
                   exists};
}
