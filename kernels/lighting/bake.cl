// The kernels that bake transfer. Neighbouring sites share a packet, and each packet a direction.

// After WORLD_PARAMETERS. A direction's fourth float is its solid angle.
#define BAKE_PARAMETERS                                                              \
  global const mjcl_bake_job *restrict bake, global const mjcl_site *restrict sites, \
      global const float4 *restrict directions

typedef struct {
  int first, count;  // among the job's sites
  lane3 point, normal;
  lanem exists;
} site_group;

INLINE site_group open_sites(global const mjcl_bake_job* bake, global const mjcl_site* sites) {
  site_group g = {get_global_id(0) * LANE_COUNT};
  g.count = LESSER((int)bake->site_count - g.first, LANE_COUNT);
  g.exists = LANE_INDEX < g.count;
  lanef unused;
  read_sites(sites + bake->first_site, g.exists ? g.first + LANE_INDEX : (lanei)0, &g.point,
             &g.normal, &unused);
  return g;
}

// The lanes that see along `dir`: all but the vertices that have it below their horizon.
INLINE lanem faces_toward(const site_group* g, float3 dir) {
  return g->exists & (dot3(g->normal, spread3(dir)) >= 0.0f);
}

// Where rays from the `active` sites meet the geom. A mesh stops them from either side.
STAGE void cast_from_sites(const world* w, uint id, const site_group* g, float3 dir,
                           bool any_will_do, lanem active, hit* restrict found) {
  global const mjcl_instance* instance = instance_of(w, id);
  const ray own = {g->point, spread3(dir)};
  *found = no_hit(active ? (lanef)1e9f : (lanef)-1.0f);
  lanem is_hit;
  if (is_mesh(instance)) {
    is_hit = hits_mesh(mesh_of(w, instance), ray_scaled(own, read3(instance->inverse_size)), true,
                       any_will_do, 0.0f, &found->t, &found->part);
  } else {
    ray r = ray_from_axes(instance->axes, own);
    r.origin = add3(r.origin, read3(instance->pos));
    if (!any_will_do) {
      hit_instance(w, id, &r, 0.0f, found);
      return;
    }
    is_hit = is_blocked_by(w, id, &r, found->t) & lanes_if(!is_volume(w, id));
  }
  found->instance = is_hit ? (lanei)id : (lanei)-1;
}

// Over groups of sites x runs of MJCL_BAKE_RUN directions. Both outputs are (sites x directions):
// what the geom takes from the light, and from a white Lambertian surface's radiance.
kernel void find_blocked(WORLD_PARAMETERS, BAKE_PARAMETERS, global float* restrict blocked,
                         global float* restrict shaded) {
  const world w = WORLD(0);
  const site_group g = open_sites(bake, sites);
  const uint first = get_global_id(1) * MJCL_BAKE_RUN;
  for (uint s = first; s < min(first + MJCL_BAKE_RUN, bake->direction_count); s++) {
    const float4 dir = directions[s];
    hit found = no_hit(0.0f);
    if (lane_any(faces_toward(&g, dir.xyz))) {
      cast_from_sites(&w, bake->geom, &g, dir.xyz, true, faces_toward(&g, dir.xyz), &found);
    }
    lanef lost = found.instance >= 0 ? (lanef)-dir.w : (lanef)0.0f;
    lanef weighed = lost * dot3(g.normal, spread3(dir.xyz)) * M_1_PI_F;
    for (int lane = 0; lane < g.count; lane++) {
      blocked[(size_t)(g.first + lane) * bake->direction_count + s] = IN_LANE(lost, lane);
      shaded[(size_t)(g.first + lane) * bake->direction_count + s] = IN_LANE(weighed, lane);
    }
  }
}

// The geom's colour, times the mean of its texture.
INLINE lane3 mean_albedo(const world* w, uint id) {
  global const mjcl_material* material = &geom_of(w, id)->material;
  paint color = {read3(material->rgba), 1.0f};
  if (material->mapping != MJCL_MAPPING_NONE) {
    const lookup coarsest = {0.5f, 0.5f, 0, MJCL_HUGE};
    apply_texture(w, material->texture, &coarsest, ALL_LANES, false, &color);
  }
  return color.rgb;
}

// The points that rays hit, and on a mesh the vertices nearest to them.
INLINE lanei find_bounce(const world* w, uint id, global const mjcl_site* sites,
                         global const uint* corners, const ray* own, const hit* found, lane3* point,
                         lane3* normal) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lanem is_hit = found->instance >= 0;
  const lanei part = is_hit ? found->part : (lanei)0;
  *point = ray_point(*own, is_hit ? found->t : (lanef)0.0f);
  if (!is_mesh(instance)) {
    const ray at = {add3(from_axes(instance->axes, *point), read3(instance->pos)),
                    from_axes(instance->axes, own->dir)};
    *normal = into_axes(instance->axes, exact_normal(w, id, &at, 0.0f, part));
    return is_hit ? (lanei)0 : (lanei)-1;
  }
  facet triangle;
  chart unused;
  const lane3 facing = read_triangle(w, instance, *point, part, &triangle, &unused);
  lanei vertices[4];
  read_corners(corners, part, vertices);
  const lanef* weight = triangle.weight;
  const lanei nearest = weight[0] >= lane_max(weight[1], weight[2]) ? vertices[0]
                        : weight[1] >= weight[2]                    ? vertices[1]
                                                                    : vertices[2];
  *normal = load_units((global const float4*)sites, 2 * nearest + 1);
  return (is_hit & (dot3(facing, own->dir) < 0.0f)) ? nearest : (lanei)-1;
}

// Adds light that arrives along `dir` to the outputs of the sites whose `vertices` are not -1.
STAGE void add_bounce(global const mjcl_bake_job* bake, const site_group* g, float4 dir,
                      lanei vertices, const response* restrict sent, global float* restrict vectors,
                      global float* restrict matrices) {
  const lane_array each_vertex = {vertices};
  lanef basis[TERMS], cosine = dot3(g->normal, spread3(dir.xyz)) * (dir.w * M_1_PI_F);
  find_basis(spread3(dir.xyz), basis);
  for (int lane = 0; lane < g->count; lane++) {
    for (int color = 0; color < 3 && each_vertex.each[lane] >= 0; color++) {
      const size_t site = color * bake->site_count + g->first + lane;
      float terms[TERMS];
      UNROLLED(k, TERMS) { terms[k] = IN_LANE(sent->terms[color][k], lane); }
      UNROLLED(k, TERMS) { vectors[site * TERMS + k] += IN_LANE(cosine, lane) * terms[k]; }
      for (int i = 0; matrices && i < TERMS; i++) {
        const float weight = dir.w * IN_LANE(basis[i], 0);
        UNROLLED(k, TERMS) { matrices[(site * TERMS + i) * TERMS + k] += weight * terms[k]; }
      }
    }
  }
}

// Over groups of sites: one more bounce of what the vertices had from the last. The outputs have
// three colours and start as zeros. Either matrices may be NULL.
kernel void gather_bounce(WORLD_PARAMETERS, BAKE_PARAMETERS, global const uint* corners,
                          global const float* last_vectors, global const float* last_matrices,
                          global float* vectors, global float* matrices) {
  const world w = WORLD(0);
  const site_group g = open_sites(bake, sites);
  const vertex_transfer last = {last_vectors, last_matrices,
                                bake->is_first_bounce ? 0 : bake->vertex_count};
  const lane3 albedo = mean_albedo(&w, bake->geom);
  for (uint s = 0; s < bake->direction_count; s++) {
    const float4 dir = directions[s];
    if (!lane_any(faces_toward(&g, dir.xyz))) {
      continue;
    }
    hit found;
    cast_from_sites(&w, bake->geom, &g, dir.xyz, false, faces_toward(&g, dir.xyz), &found);
    if (!lane_any(found.instance >= 0)) {
      continue;
    }
    const ray own = {g.point, spread3(dir.xyz)};
    lane3 point, normal;
    const lanei vertices =
        find_bounce(&w, bake->geom, sites, corners, &own, &found, &point, &normal);
    response answer, sent;
    find_vertex_response(&w, bake->geom, point, normal, spread3(-dir.xyz), albedo,
                         (vertices >= 0) & lanes_if(bake->is_glossy), &answer);
    if (bake->vertex_count > 0) {
      pull_back(&last, vertices, &answer, bake->is_first_bounce, &sent);
    } else {
      lanef matte[TERMS];
      find_matte_terms(normal, matte);
      add_terms(matte, answer.matte, &answer);
      widen_response(3, &answer);
    }
    add_bounce(bake, &g, dir, vertices, bake->vertex_count > 0 ? &sent : &answer, vectors,
               matrices);
  }
}
