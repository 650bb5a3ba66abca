// Takes a packet of rays through a shader's stages, which run lane by lane.

// Whether a ray may go on past the first surface that it meets.
#define SHADER_PEELS (SHADER_LAYERS > 1 || SHADER_HAS_PRIMITIVE_CHOOSER || SHADER_READS_KEEP)
#define MAX_OFFERS 64

// Where a packet is in its picture.
typedef struct {
  lanef x, y;     // of the pixels' centres, from the picture's top left corner
  lanef forward;  // the depth of a step along each ray
} pixel_places;

INLINE pixel_places places_of(const sight* look) {
  const bool is_radial =
      USES(LENSES) && look->view->calibration.projection == MJCL_PROJECTION_FISHEYE;
  return (pixel_places){
      look->corner_px.x + 0.5f + LANE_COLUMN, look->corner_px.y + 0.5f + LANE_ROW,
      is_radial ? dot3(look->rays.center.dir, read3(look->frustum->axes[2])) : (lanef)1.0f};
}

// The corners of the triangle that the last lane was on.
typedef struct {
  int triangle;
  shader_corner corners[3];
  float3 depths;
} corner_cache;

INLINE void load_corners(const shader_scene* scene, uint id, int triangle, corner_cache* cache) {
  const world* w = scene->w;
  float depths[3];
#pragma unroll
  for (int k = 0; k < 3; k++) {
    const shader_vertex vertex = vertex_at(w, id, original_of(w, id), 3 * triangle + k);
    cache->corners[k] = corner_of(scene, &vertex);
#if SHADER_MOVES
    depths[k] = inner(scene->eye - cache->corners[k].position, scene->back);
#else
    depths[k] = inner(scene->eye - vertex.position, scene->back);
#endif
  }
  cache->depths = scene->is_orthographic ? (float3)1.0f : (float3)(depths[0], depths[1], depths[2]);
  cache->triangle = triangle;
}

INLINE float3 weights_of(const shader_points* p, int lane) {
  return (float3)(FLOAT_OF(p->weights[0], lane), FLOAT_OF(p->weights[1], lane),
                  FLOAT_OF(p->weights[2], lane));
}

// A marched solid has no triangles, so each of its points is all three corners of one.
INLINE shader_vertex vertex_of_point(const shader_point* point) {
  shader_vertex vertex = {.position = point->position,
                          .normal = point->normal,
                          .object_position = point->object_position,
                          .color = point->color,
                          .object_id = point->object_id,
                          .object_type = point->object_type};
#if SHADER_READS_UV
  vertex.uv = point->uv;
#endif
  return vertex;
}

// Varyings are not stored: a picture has fewer pixels than a robot has vertices.
INLINE void interpolate_corners(const shader_scene* scene, uint id, int triangle, float3 weights,
                                corner_cache* cache, shader_point* point) {
  if (is_marched(scene->w, id)) {
    const shader_vertex vertex = vertex_of_point(point);
    cache->corners[0] = cache->corners[1] = cache->corners[2] = corner_of(scene, &vertex);
    cache->depths = 1.0f;
    weights = (float3)(1.0f, 0.0f, 0.0f);
  } else if (triangle != cache->triangle) {
    load_corners(scene, id, triangle, cache);
  }
  const shader_corner* c = cache->corners;
#define BLEND(type, name, size) \
  point->name = weights.x * c[0].name + weights.y * c[1].name + weights.z * c[2].name;
  SHADER_VARYINGS(BLEND)
#undef BLEND
  const float3 on_screen = weights * cache->depths / inner(weights, cache->depths);
  run_interpolate(STAGE_ARGUMENTS(scene), c, weights, on_screen, point);
}

// All but its varyings.
INLINE shader_point point_of(const shader_scene* scene, uint id, const shader_points* p,
                             const pixel_places* places, const hit* found, int lane) {
  global const mjcl_geom* geom = geom_of(scene->w, id);
  return (shader_point) {
    .position = vector_of(&p->position, lane), .normal = vector_of(&p->normal, lane),
    .object_position = vector_of(&p->object_position, lane),
#if SHADER_READS_UV
    .uv = (float2)(FLOAT_OF(p->map.u, lane), FLOAT_OF(p->map.v, lane)),
#endif
#if SHADER_READS_TANGENTS
    .tangent = vector_of(&p->tangent, lane), .bitangent = vector_of(&p->bitangent, lane),
    .normal_texel = vector_of(&p->normal_texel, lane),
#endif
#if SHADER_READS_SHADOW
    .is_shadowed = (INT_OF(p->shadow_bits, lane) >> scene->light_id & 1) != 0,
#endif
#if SHADER_READS_SHADOW_BITS
    .shadow_bits = INT_OF(p->shadow_bits, lane),
#endif
    .color = load3(geom->material.rgba), .texel = vector_of(&p->texel.rgb, lane),
    .alpha = geom->material.rgba[3] * FLOAT_OF(p->texel.alpha, lane),
    .emission = geom->material.emission, .specular = geom->material.specular,
    .exponent = FLOAT_OF(p->exponent, lane),
    .pixel = (float2)(FLOAT_OF(places->x, lane), FLOAT_OF(places->y, lane)),
    .depth = FLOAT_OF(found->t, lane) * FLOAT_OF(places->forward, lane),
    .is_front = INT_OF(p->is_front, lane) != 0, .object_id = geom->object_id,
    .object_type = geom->object_type
  };
}

// False if the fragment is not kept.
INLINE bool make_fragment(const shader_scene* scene, const shader_point* point,
                          shader_fragment* out) {
  *out = (shader_fragment){.color = point->color * point->texel, .alpha = point->alpha};
#if SHADER_READS_DEPTH
  out->depth = point->depth;
#endif
#if SHADER_READS_KEEP
  out->keep = true;
#endif
  run_fragment(STAGE_ARGUMENTS(scene), point, out);
#if SHADER_READS_KEEP
  return out->keep;
#else
  return true;
#endif
}

// The fragments that each lane has kept, from near to far.
typedef struct {
  shader_fragment fragments[LANE_COUNT][SHADER_LAYERS];
  lanei counts;
} fragment_lists;

// Offers the `active` lanes' hits, which are all on instance `id`.
STAGE void offer_points(const world* w, const sight* look, uint id, const ray* r, const hit* found,
                        lanem active, fragment_lists* restrict kept) {
  shader_points points;
  find_points(w, look, id, r, found, active, &points);
  const shader_scene scene = open_scene(w, look->view);
  const pixel_places places = places_of(look);
  corner_cache cache = {-1};
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    if (!INT_OF(active, lane)) {
      continue;
    }
    const int count = SHADER_PEELS ? INT_OF(kept->counts, lane) : 0;
    shader_point point = point_of(&scene, id, &points, &places, found, lane);
    if (SHADER_INTERPOLATES) {
      interpolate_corners(&scene, id, INT_OF(found->part, lane), weights_of(&points, lane), &cache,
                          &point);
    }
    shader_fragment made;
    if ((!SHADER_HAS_PRIMITIVE_CHOOSER ||
         run_primitive_chooser(STAGE_ARGUMENTS(&scene), &point, count)) &&
        make_fragment(&scene, &point, &made)) {
      kept->fragments[lane][count] = made;
      INT_OF(kept->counts, lane) = count + 1;
    }
  }
}

// What the stages make of a packet of rays.
typedef struct {
  lane3 color;
  lanef extra[SHADER_CHANNELS + 1];
  lanef depth_m;
  hit nearest;  // of those that were kept
} staged_pixels;

INLINE lane3 background_of(const world* w, const sight* look, lanem active) {
  paint color = {USES(BACKDROPS) ? look->backdrop : read3(w->job->look.background), 1.0f};
  if (look_has(w, MJCL_LOOK_SKY) && lane_any(active)) {
    const lanef t = sky_distance(sky_radius(w, look->view), look->rays.center.dir);
    paint_sky(w, look, t, active, &color);
  }
  return color.rgb;
}

// The default of `mix`.
INLINE shader_fragment nearest_fragment(const shader_fragment* fragments, int count,
                                        float3 background, float far_m) {
  shader_fragment nearest = {.color = background};
#if SHADER_READS_DEPTH
  nearest.depth = far_m;
  for (int i = 0; i < count; i++) {
    nearest = i == 0 || fragments[i].depth < nearest.depth ? fragments[i] : nearest;
  }
  return nearest;
#else
  return count > 0 ? fragments[0] : nearest;
#endif
}

// out->color holds the background.
INLINE void mix_fragments(const world* w, const sight* look, const pixel_places* places,
                          const fragment_lists* kept, lanem active, staged_pixels* restrict out) {
  const shader_scene scene = open_scene(w, look->view);
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    if (!INT_OF(active, lane)) {
      continue;
    }
    const int count = INT_OF(kept->counts, lane);
    const float3 background = vector_of(&out->color, lane);
    shader_fragment mixed = nearest_fragment(kept->fragments[lane], count, background, scene.far);
    run_mix(STAGE_ARGUMENTS(&scene), kept->fragments[lane], count, background,
            (float2)(FLOAT_OF(places->x, lane), FLOAT_OF(places->y, lane)), &mixed);
    set_vector(&out->color, lane, mixed.color);
#if SHADER_READS_DEPTH
    FLOAT_OF(out->depth_m, lane) = mixed.depth;
#endif
    int channel = 0;
#define SPREAD(type, name, size)                                            \
  for (int i = 0; i < (size); i++) {                                        \
    FLOAT_OF(out->extra[channel++], lane) = ((const float*)&mixed.name)[i]; \
  }
    SHADER_OUTPUTS(SPREAD)
#undef SPREAD
  }
}

// `first` is the nearest hit of `r`.
STAGE void run_stages(const world* w, const sight* look, const ray* r, const hit* first,
                      lanem active, staged_pixels* restrict out) {
  const float far_m = look->view->calibration.far_m;
  fragment_lists kept;
  kept.counts = 0;
  hit found = *first, nearest = no_hit(far_m);
  lanem open = active & (found.instance >= 0);
  for (int offer = 0; offer < MAX_OFFERS && lane_any(open); offer++) {
    FOR_DISTINCT(id, mask, open ? found.instance : (lanei)-1) {
      offer_points(w, look, id, r, &found, mask, &kept);
    }
    const lanem is_first = (kept.counts > 0) & (nearest.instance < 0);
    nearest = (hit){is_first ? found.t : nearest.t, is_first ? found.instance : nearest.instance,
                    is_first ? found.part : nearest.part};
    open &= kept.counts < SHADER_LAYERS;
    if (!SHADER_PEELS || !lane_any(open)) {
      break;
    }
    trace(w, look, ALL_OF_THEM, r, just_beyond(found.t), open ? (lanef)far_m : (lanef)-1.0f,
          &found);
    open &= found.instance >= 0;
  }

  const pixel_places places = places_of(look);
  const lanem on_surface = nearest.instance >= 0;
  const lanem is_mixed = SHADER_HAS_MIX ? active : on_surface;
  *out = (staged_pixels){
      .color = background_of(w, look, SHADER_HAS_MIX ? active : active & !on_surface),
      .depth_m = on_surface ? nearest.t * places.forward : (lanef)far_m,
      .nearest = nearest};
  if (lane_any(is_mixed)) {
    mix_fragments(w, look, &places, &kept, is_mixed, out);
  }
  const lane3 color = saturate3(out->color);
  out->color = pick3(on_surface, fogged(w, color, nearest.t), color);
}
