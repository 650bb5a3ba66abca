// What bakes add to a packet of pixels: their vertices' light, and their neighbourhoods'.

// NULL unless the instance's vertices are baked.
INLINE global const mjcl_transfer_place* transfer_of(const world* w, uint id) {
  for (uint index = 0; index < LIGHTING(w)->transfer_count; index++) {
    global const mjcl_transfer_place* transfer = transfer_at(w, index);
    if (transfer->geom == id && transfer->vertex_count > 0) {
      return transfer;
    }
  }
  return 0;
}

// The vertices round a packet's hits on a baked mesh.
typedef struct {
  lanei vertices[4];
  lanef weights[3];
  lanem is_baked;  // the back of a two-sided mesh is not
} baked_corners;

INLINE void find_baked_corners(const world* w, global const mjcl_transfer_place* transfer,
                               const ray* r, const hit* found, lanem mask, baked_corners* out) {
  global const mjcl_instance* instance = instance_of(w, transfer->geom);
  const lanei triangle = mask ? found->part : (lanei)0;
  facet corners;
  chart unused;
  const lane3 facing = read_triangle(w, instance, point_in_instance(instance, r, found->t),
                                     triangle, &corners, &unused);
  out->is_baked = mask;
  if (instance->flags & MJCL_GEOM_TWO_SIDED) {
    out->is_baked &= dot3(from_axes(instance->axes, facing), r->dir) < 0.0f;
  }
  read_corners(POOL(w, uint, transfer->corners_at), triangle, out->vertices);
  UNROLLED(k, 3) { out->weights[k] = corners.weight[k]; }
}

INLINE lane3 blend_vertices(global const float4* values, const baked_corners* at) {
  lane3 sum = grey3(0.0f);
  UNROLLED(k, 3) { sum = step3(sum, load_units(values, at->vertices[k]), at->weights[k]); }
  return sum;
}

// Diffuse transfer replaces the irradiance. Glossy transfer adds to the radiance, and its lanes are
// returned.
STAGE lanem read_vertices(const world* w, const sight* look, const ray* r, const hit* found,
                          const lane3* texel, lanem active, lane3* restrict irradiance,
                          lane3* restrict radiance) {
  const uint camera = look->view - view_of(w, 0);
  lanem is_glossy = NO_LANES;
  FOR_DISTINCT(id, mask, active ? found->instance : (lanei)-1) {
    global const mjcl_transfer_place* transfer = USES(MESHES) ? transfer_of(w, id) : 0;
    if (!transfer) {
      continue;
    }
    baked_corners at;
    find_baked_corners(w, transfer, r, found, mask, &at);
    lane3 lit = blend_vertices(radiance_of(w, camera, 0, transfer), &at);
    if (pass_count(w, transfer) == 2) {
      const lane3 untinted = blend_vertices(radiance_of(w, camera, 1, transfer), &at);
      lit = add3(untinted, mul3(*texel, sub3(lit, untinted)));
    }
    if (transfer->matrices_at) {
      *radiance = pick3(at.is_baked, add3(*radiance, lit), *radiance);
      is_glossy |= at.is_baked;
    } else {
      *irradiance = pick3(at.is_baked, lit, *irradiance);
    }
  }
  return is_glossy;
}

// Where points lie among the nodes of a neighbourhood, which crowd toward its middle. Returns the
// lanes that are inside.
INLINE lanem find_nodes(const world* w, global const mjcl_transfer_place* transfer, lane3 point,
                        lanem active, lane3* nodes) {
  const lane3 own = sub3(baked_point(w, transfer, point), read3(transfer->grid_center));
  const lane3 reach = abs3(own), span = add3(reach, read3(transfer->grid_half_size));
  const lanem inside = active & (largest3(sub3(reach, read3(transfer->grid_half_size))) < 0.0f);
  const float last = transfer->grid_side - 1;
  *nodes =
      pick3(inside,
            step3(grey3(0.5f * last), make3(own.x / span.x, own.y / span.y, own.z / span.z), last),
            grey3(-2.0f));
  return inside;
}

// Visits each node along an axis that has a share in some lane, with `weight` times that share.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares `node` and `share`
#define FOR_NODES(node, share, along, weight)                                         \
  for (int node = 1; node < (int)transfer->grid_side - 1; node++)                     \
    for (lanef share = (weight)*lane_max(1.0f - lane_abs(along - (float)node), 0.0f); \
         lane_any(share > 0.0f); share = 0.0f)
// NOLINTEND(bugprone-macro-parentheses)

// Its rows are by the distant light's terms. The outermost nodes change nothing.
INLINE global const float* node_matrix(const world* w, global const mjcl_transfer_place* transfer,
                                       int x, int y, int z, int color) {
  const size_t side = transfer->grid_side, layer = transfer->color_count == 3 ? color * side : 0;
  return POOL(w, float, transfer->grid_at) +
         (((layer + z) * side + y) * side + x) * (TERMS * TERMS);
}

// What the geom adds to the light that arrives at the points, in its frame.
STAGE void find_change(const world* w, global const mjcl_transfer_place* transfer,
                       shared_terms light, const lane3* restrict nodes, response* restrict change) {
  change->color_count = 0;
  widen_response(3, change);
  FOR_NODES(z, in_layer, nodes->z, 1.0f) {
    FOR_NODES(y, in_row, nodes->y, in_layer) {
      FOR_NODES(x, share, nodes->x, in_row) {
        global const float* matrices[3];
        packed_terms sums[3] = {{{0.0f}}, {{0.0f}}, {{0.0f}}};
        UNROLLED(color, 3) { matrices[color] = node_matrix(w, transfer, x, y, z, color); }
        for (int j = 0; j < TERMS; j++) {
          UNROLLED(color, 3) {
            add_row(matrices[color] + j * TERMS, light[color][j], sums + color);
          }
        }
        for (int color = 0; color < 3; color++) {
          UNROLLED(k, TERMS) { change->terms[color][k] += share * sums[color].each[k]; }
        }
      }
    }
  }
}

// The same answer to light that is given in an instance's frame, with the matte part in its terms.
STAGE void answer_in_frame(global const mjcl_instance* instance, const lane3* normal,
                           const response* restrict answer, response* restrict out) {
  const rotation into_geom = rotation_into_axes(instance->axes);
  out->color_count = HAS_GLOSS ? answer->color_count : 0;
  for (int color = 0; color < out->color_count; color++) {
    for (int k = 0; k < TERMS; k++) {
      out->terms[color][k] = answer->terms[color][k];
    }
    rotate_terms(&into_geom, out->terms[color]);
  }
  lanef matte[TERMS];
  find_matte_terms(into_axes(instance->axes, *normal), matte);
  add_terms(matte, answer->matte, out);
  out->matte = grey3(0.0f);
}

// The `active` lanes that lie in the neighbourhood of a bake, on other instances than its own.
INLINE lanem find_neighbours(const world* w, global const mjcl_transfer_place* transfer,
                             const hit* found, lane3 point, lanem active, lane3* nodes) {
  return transfer->grid_side && is_placed(w, transfer)
             ? find_nodes(w, transfer, point, active & (found->instance != (int)transfer->geom),
                          nodes)
             : NO_LANES;
}

STAGE void add_neighbourhoods(const world* w, const hit* found, const lane3* point, const patch* p,
                              const response* answer, lanem active, lane3* restrict radiance) {
  for (uint index = 0; index < LIGHTING(w)->transfer_count; index++) {
    global const mjcl_transfer_place* transfer = transfer_at(w, index);
    lane3 nodes;
    const lanem inside = find_neighbours(w, transfer, found, *point, active, &nodes);
    if (lane_any(inside)) {
      response change, own;
      find_change(w, transfer, key_of(w, 0, index)->light, &nodes, &change);
      change.matte = grey3(0.0f);
      answer_in_frame(instance_of(w, transfer->geom), &p->normal, answer, &own);
      *radiance = pick3(inside, add3(*radiance, reflect_own(&own, &change)), *radiance);
    }
  }
}
