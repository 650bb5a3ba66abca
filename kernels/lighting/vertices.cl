// Lights the vertices of baked meshes, before the pictures are drawn.
//
// A fixed mode keeps half of the product for the light, or the view, of a job's first environment.
// Any other environment computes that half by the same steps, so the cache never shows in a result.

// The entries of mjcl_transfer_key.view.
enum { KEY_IS_SET, KEY_EYE, KEY_EYE_W = 4, KEY_RGB, KEY_FINISH = 8, KEY_SIZE = 12 };

#define POOL(w, type, at) ((global const type*)((w)->mesh_pool + (at)))  // NOLINT: it is a type

INLINE global const mjcl_transfer_place* transfer_at(const world* w, uint index) {
  return (global const mjcl_transfer_place*)((global const uchar*)w->job +
                                             LIGHTING(w)->transfers_at) +
         index;
}

INLINE global mjcl_transfer_key* key_of(const world* w, uint camera, uint index) {
  return LIGHTING_SCRATCH(w, mjcl_transfer_key, keys) + camera * LIGHTING(w)->transfer_count +
         index;
}

// Those for a texel of 1, or in the second `pass` of 0.
INLINE global float4* radiance_of(const world* w, uint camera, int pass,
                                  global const mjcl_transfer_place* transfer) {
  return LIGHTING_SCRATCH(w, float4, radiance) + (2 * camera + pass) * LIGHTING(w)->vertex_count +
         transfer->first_vertex;
}

INLINE bool is_placed(const world* w, global const mjcl_transfer_place* transfer) {
  return instance_of(w, transfer->geom)->shape != MJCL_SHAPE_NONE;
}

// From the world into the frame and the size that the geom was baked with.
INLINE lane3 baked_point(const world* w, global const mjcl_transfer_place* transfer, lane3 point) {
  global const mjcl_instance* instance = instance_of(w, transfer->geom);
  return scale3(into_axes(instance->axes, sub3(point, read3(instance->pos))),
                transfer->size_x * instance->inverse_size[0]);
}

INLINE vertex_transfer vertex_transfer_of(const world* w,
                                          global const mjcl_transfer_place* transfer) {
  return (vertex_transfer){POOL(w, float, transfer->vectors_at),
                           transfer->matrices_at ? POOL(w, float, transfer->matrices_at) : 0,
                           transfer->color_count == 3 ? transfer->vertex_count : 0};
}

INLINE int pass_count(const world* w, global const mjcl_transfer_place* transfer) {
  return transfer->matrices_at && is_textured(w, transfer->geom) ? 2 : 1;
}

// Over bakes x cameras x environments.
kernel void place_transfers(WORLD_PARAMETERS) {
  const world w = WORLD(get_global_id(2));
  global const mjcl_transfer_place* transfer = transfer_at(&w, get_global_id(0));
  global mjcl_transfer_key* key = key_of(&w, get_global_id(1), get_global_id(0));
  if (!is_placed(&w, transfer)) {
    return;
  }
  global const mjcl_instance* instance = instance_of(&w, transfer->geom);
  const rotation into_geom = rotation_into_axes(instance->axes);
  for (int color = 0; color < 3; color++) {
    lanef terms[TERMS];
    for (int k = 0; k < TERMS; k++) {
      terms[k] = placed_light(&w)->light[color][k];
    }
    rotate_terms(&into_geom, terms);
    for (int k = 0; k < 8 * PARTS; k++) {
      key->light[color][k] = k < TERMS ? first_lane(terms[k]) : 0.0f;
    }
  }

  global const mjcl_frustum* camera = frustum_of(&w, get_global_id(1));
  global const mjcl_material* material = &geom_of(&w, transfer->geom)->material;
  const lane3 eye = camera->is_parallel
                        ? into_axes(instance->axes, scale3(read3(camera->axes[2]), -1.0f))
                        : baked_point(&w, transfer, read3(camera->origin));
  key->view[KEY_IS_SET] = 1.0f;
  store3(key->view + KEY_EYE, (float3)(first_lane(eye.x), first_lane(eye.y), first_lane(eye.z)));
  key->view[KEY_EYE_W] = camera->is_parallel ? 0.0f : 1.0f;
  store3(key->view + KEY_RGB, load3(material->rgba));
  store3(key->view + KEY_FINISH, (float3)(material->metallic, material->roughness, material->id));
  key->view[KEY_FINISH + 3] = 2 * transfer->revision + pass_count(&w, transfer);
}

INLINE lane3 toward_eye(global const mjcl_transfer_key* key, lane3 point) {
  return unit3(step3(read3(key->view + KEY_EYE), point, -key->view[KEY_EYE_W]));
}

// A lane's worth of a bake's vertices, as one camera sees them.
typedef struct {
  global const mjcl_transfer_place* transfer;
  global const mjcl_transfer_key* key;
  uint first;
  lanei vertices;  // -1 where no face round it can be seen
  lanem exists;
  lane3 point, normal, to_eye;
} vertex_group;

// False if there is none, or its geom is not drawn.
INLINE bool open_group(const world* w, uint camera, uint group, vertex_group* g) {
  uint index = LIGHTING(w)->transfer_count - 1;
  while (transfer_at(w, index)->first_vertex > group * LANE_COUNT) {
    index--;
  }
  g->transfer = transfer_at(w, index);
  g->key = key_of(w, camera, index);
  g->first = group * LANE_COUNT - g->transfer->first_vertex;
  if (g->first >= g->transfer->vertex_count || !is_placed(w, g->transfer)) {
    return false;
  }
  const lanei wanted = (int)g->first + LANE_INDEX;
  g->exists = wanted < (int)g->transfer->vertex_count;
  lanef least_cosine;
  read_sites(POOL(w, mjcl_site, g->transfer->sites_at), g->exists ? wanted : (lanei)0, &g->point,
             &g->normal, &least_cosine);
  g->to_eye = toward_eye(g->key, g->point);
  g->vertices = (g->exists & (dot3(g->to_eye, g->normal) > least_cosine)) ? wanted : (lanei)-1;
  return true;
}

INLINE bool is_cached(const world* w, global const mjcl_transfer_place* transfer,
                      global const mjcl_transfer_key* key) {
  global const mjcl_transfer_key* held = POOL(w, mjcl_transfer_key, transfer->cache_at);
  const bool is_light = transfer->mode == MJCL_CACHES_LIGHT;
  uint difference = held->view[KEY_IS_SET] == 0.0f;
  for (int color = 0; color < 3 && is_light; color++) {
    for (int k = 0; k < TERMS; k++) {
      difference |= as_uint(held->light[color][k]) ^ as_uint(key->light[color][k]);
    }
  }
  for (int i = 0; i < KEY_SIZE && !is_light; i++) {
    difference |= as_uint(held->view[i]) ^ as_uint(key->view[i]);
  }
  return !difference;
}

// In lane values from the bake's cache_at.
INLINE size_t cache_offset(const vertex_group* g, int pass) {
  const size_t first = MJCL_CACHE_KEY_BYTES / sizeof(lanef), group = g->first / LANE_COUNT;
  const size_t group_count = (g->transfer->vertex_count + LANE_COUNT - 1) / LANE_COUNT;
  return first + (pass * group_count + group) * (3 * TERMS + 3);
}

// A white Lambertian surface's radiance at the lanes' vertices.
INLINE lane3 find_matte(const vertex_transfer* from, lanei vertices, shared_terms light) {
  const lane_array each_vertex = {vertices};
  lanef sums[3] = {0.0f, 0.0f, 0.0f};
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    for (int color = 0; color < 3 && each_vertex.each[lane] >= 0; color++) {
      IN_LANE(sums[color], lane) =
          dot_row(baked_vector(from, each_vertex.each[lane], color), light[color]);
    }
  }
  return make3(sums[0], sums[1], sums[2]);
}

// The half that a fixed light keeps: as terms the light that arrives, and as `matte` its
// irradiance.
STAGE void transfer_light(const world* w, const vertex_group* restrict g, response* restrict out) {
  const vertex_transfer from = vertex_transfer_of(w, g->transfer);
  const lane_array each_vertex = {g->exists ? (int)g->first + LANE_INDEX : (lanei)g->first};
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    for (int color = 0; color < 3; color++) {
      global const float* matrix = baked_matrix(&from, each_vertex.each[lane], color);
      global const float* light = g->key->light[color];
      for (int i = 0; i < TERMS; i++) {
        IN_LANE(out->terms[color][i], lane) = light[i] + dot_row(matrix + i * TERMS, light);
      }
    }
  }
  out->matte = find_matte(&from, each_vertex.all, g->key->light);
}

STAGE void find_group_response(const world* w, const vertex_group* restrict g, int pass,
                               response* restrict answer) {
  find_vertex_response(w, g->transfer->geom, g->point, g->normal, g->to_eye,
                       pass == 0 ? read3(g->key->view + KEY_RGB) : grey3(0.0f), g->vertices >= 0,
                       answer);
}

// The half that a fixed view keeps.
STAGE void transfer_view(const world* w, const vertex_group* restrict g, int pass,
                         response* restrict out) {
  const vertex_transfer from = vertex_transfer_of(w, g->transfer);
  response answer;
  find_group_response(w, g, pass, &answer);
  pull_back(&from, g->vertices, &answer, true, out);
}

// Over groups of vertices. `pool` is the mesh pool again.
kernel void fill_caches(WORLD_PARAMETERS, global float4* pool) {
  const world w = WORLD(0);
  vertex_group g;
  if (!open_group(&w, 0, get_global_id(0), &g) || !g.transfer->mode ||
      is_cached(&w, g.transfer, g.key)) {
    return;
  }
  const bool is_light = g.transfer->mode == MJCL_CACHES_LIGHT;
  for (int pass = 0; pass < (is_light ? 1 : pass_count(&w, g.transfer)); pass++) {
    response kept;
    if (is_light) {
      transfer_light(&w, &g, &kept);
    } else {
      transfer_view(&w, &g, pass, &kept);
    }
    global lanef* cache = (global lanef*)(pool + g.transfer->cache_at) + cache_offset(&g, pass);
    for (int k = 0; k < 3 * TERMS; k++) {
      cache[k] = kept.terms[k / TERMS][k % TERMS];
    }
    for (int color = 0; color < 3; color++) {
      cache[3 * TERMS + color] = component3(kept.matte, color);
    }
  }
}

// Over bakes.
kernel void label_caches(WORLD_PARAMETERS, global float4* pool) {
  const world w = WORLD(0);
  global const mjcl_transfer_place* transfer = transfer_at(&w, get_global_id(0));
  if (transfer->mode && is_placed(&w, transfer)) {
    *(global mjcl_transfer_key*)(pool + transfer->cache_at) = *key_of(&w, 0, get_global_id(0));
  }
}

INLINE void read_cache(const world* w, const vertex_group* g, int pass, response* out) {
  global const lanef* cache = POOL(w, lanef, g->transfer->cache_at) + cache_offset(g, pass);
  for (int color = 0; color < 3; color++) {
    UNROLLED(k, TERMS) { out->terms[color][k] = cache[color * TERMS + k]; }
  }
  out->matte = make3(cache[3 * TERMS], cache[3 * TERMS + 1], cache[3 * TERMS + 2]);
  out->color_count = 3;
}

INLINE lane3 light_glossy_group(const world* w, const vertex_group* g, int pass) {
  const bool is_light = g->transfer->mode == MJCL_CACHES_LIGHT;
  response kept;
  if (g->transfer->mode && is_cached(w, g->transfer, g->key)) {
    read_cache(w, g, is_light ? 0 : pass, &kept);
  } else if (is_light) {
    transfer_light(w, g, &kept);
  } else {
    transfer_view(w, g, pass, &kept);
  }
  lane3 radiance;
  if (!is_light) {
    reflect_shared(&kept, g->key->light, &radiance);
    return radiance;
  }
  response answer;
  find_group_response(w, g, pass, &answer);
  return reflect_own(&answer, &kept);
}

// Over groups of vertices x cameras x environments.
kernel void light_vertices(WORLD_PARAMETERS) {
  const world w = WORLD(get_global_id(2));
  vertex_group g;
  if (!open_group(&w, get_global_id(1), get_global_id(0), &g)) {
    return;
  }
  const vertex_transfer from = vertex_transfer_of(&w, g.transfer);
  for (int pass = 0; pass < pass_count(&w, g.transfer); pass++) {
    lane3 radiance = grey3(0.0f);
    if (lane_any(g.vertices >= 0)) {
      radiance = from.matrices ? light_glossy_group(&w, &g, pass)
                               : find_matte(&from, g.vertices, g.key->light);
    }
    global float4* out = radiance_of(&w, get_global_id(1), pass, g.transfer) + g.first;
    UNROLLED(lane, LANE_COUNT) {
      out[lane] = (float4)(IN_LANE(radiance.x, lane), IN_LANE(radiance.y, lane),
                           IN_LANE(radiance.z, lane), 0.0f);
    }
  }
}
