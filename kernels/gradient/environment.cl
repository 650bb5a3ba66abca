// The gradient by the coefficients of the environment's light.

INLINE lane3 not_negative_backward(lane3 color, lane3 d) {
  return make3(only(color.x >= 0.0f, d.x), only(color.y >= 0.0f, d.y), only(color.z >= 0.0f, d.z));
}

// The reverse of place_environment. *total, which it spoils, is how the `active` lanes' radiance
// answers to the light in the world.
STAGE void tally_environment(const world* w, response* restrict total, const lane3* d_radiance,
                             lanem active, const tally* sums) {
  const rotation into_map = rotation_into_axes(placed_light(w)->axes);
  for (int color = 0; color < total->color_count; color++) {
    rotate_terms(&into_map, total->terms[color]);
  }
  for (int l = 0, k = 0; l < MJCL_BANDS; l++) {
    for (; k < (l + 1) * (l + 1); k++) {
      for (int color = 0; color < 3; color++) {
        const lanef term = response_terms(total, color)[k] * component3(*d_radiance, color);
        tally_part(sums, MJCL_PART_HARMONICS, 3 * k + color,
                   only(active, term * LIGHTING(w)->window[l]));
      }
    }
  }
}

// The reverse of paint_environment. Returns the slope.
STAGE pull background_backward(const world* w, const sight* look, lanem active, const paint* color,
                               const paint* d_color, const tally* sums) {
  const beam* b = &look->rays;
  const lane3 d_radiance = only3(active, not_negative_backward(color->rgb, d_color->rgb));
  if (wants_part(sums, MJCL_PART_HARMONICS) && !LIGHTING(w)->background.columns) {
    response total;
    total.color_count = 1;
    find_basis(unit3(b->center.dir), total.terms[0]);
    tally_environment(w, &total, &d_radiance, active, sums);
  }
  pull slope = {{0.0f, 0.0f}};
  for (int probe = 0; probe < 4 && wants_geometry(sums); probe++) {
    const float step_px = probe % 2 ? SLIDE_PROBE : -SLIDE_PROBE;
    const lane3 dir = step3(b->center.dir, probe < 2 ? b->right.dir : b->down.dir, step_px);
    paint seen = *color;
    paint_environment(w, &dir, active, &seen);
    slope.along[probe / 2] += only(active, dot3(d_radiance, seen.rgb) * (0.5f / step_px));
  }
  return slope;
}

#if HAS_TRANSFER

// Adds the lanes `mask` of an answer in an instance's frame, which it spoils, to *total.
STAGE void add_from_frame(global const mjcl_instance* instance, response* restrict own, lanem mask,
                          response* restrict total) {
  const rotation out_of_geom = rotation_from_axes(instance->axes);
  for (int color = 0; color < 3; color++) {
    rotate_terms(&out_of_geom, own->terms[color]);
    for (int k = 0; k < TERMS; k++) {
      total->terms[color][k] += only(mask, own->terms[color][k]);
    }
  }
}

// The reverse of light_vertices and read_vertices, for the lanes `mask` of one bake. It takes what
// that replaces out of *answer.
STAGE void add_vertex_answers(const world* w, const lit_hits* at, const patch* p,
                              global const mjcl_transfer_place* transfer, lanem mask,
                              response* restrict answer, response* restrict total) {
  const vertex_transfer from = vertex_transfer_of(w, transfer);
  global const mjcl_transfer_key* key =
      key_of(w, at->look->view - view_of(w, 0), transfer - transfer_at(w, 0));
  baked_corners corners;
  find_baked_corners(w, transfer, &at->look->rays.center, at->found, mask, &corners);
  for (int k = 0; k < 3; k++) {
    response at_vertex, pulled;
    at_vertex.color_count = 0;
    at_vertex.matte = answer->matte;
    if (from.matrices) {
      lane3 point, normal;
      lanef unused;
      read_sites(POOL(w, mjcl_site, transfer->sites_at), corners.vertices[k], &point, &normal,
                 &unused);
      find_vertex_response(w, transfer->geom, point, normal, toward_eye(key, point), p->albedo,
                           corners.is_baked, &at_vertex);
    }
    pull_back(&from, corners.is_baked ? corners.vertices[k] : (lanei)-1, &at_vertex, true, &pulled);
    for (int i = 0; i < 3 * TERMS; i++) {
      pulled.terms[i / TERMS][i % TERMS] *= corners.weights[k];
    }
    add_from_frame(instance_of(w, transfer->geom), &pulled, corners.is_baked, total);
  }
  answer->matte = only3(!corners.is_baked, answer->matte);
  for (int i = 0; from.matrices && i < answer->color_count * TERMS; i++) {
    answer->terms[i / TERMS][i % TERMS] =
        only(!corners.is_baked, answer->terms[i / TERMS][i % TERMS]);
  }
}

// The reverse of find_change.
STAGE void pull_through_nodes(const world* w, global const mjcl_transfer_place* transfer,
                              const lane3* restrict nodes, const response* restrict answer,
                              response* restrict out) {
  out->color_count = 0;
  widen_response(3, out);
  FOR_NODES(z, in_layer, nodes->z, 1.0f) {
    FOR_NODES(y, in_row, nodes->y, in_layer) {
      FOR_NODES(x, share, nodes->x, in_row) {
        for (int j = 0; j < 3 * TERMS; j++) {
          global const float* row =
              node_matrix(w, transfer, x, y, z, j / TERMS) + j % TERMS * TERMS;
          lanef sum = 0.0f;
          UNROLLED(i, TERMS) { sum += row[i] * response_terms(answer, j / TERMS)[i]; }
          out->terms[j / TERMS][j % TERMS] += share * sum;
        }
      }
    }
  }
}

INLINE void add_baked_answers(const world* w, const lit_hits* at, const patch* p, response* answer,
                              response* total) {
  for (uint index = 0; index < LIGHTING(w)->transfer_count; index++) {
    global const mjcl_transfer_place* transfer = transfer_at(w, index);
    lane3 nodes;
    const lanem inside =
        find_neighbours(w, transfer, at->found, at->s->corners.point[0], at->active, &nodes);
    if (lane_any(inside)) {
      response own, pulled;
      answer_in_frame(instance_of(w, transfer->geom), &p->normal, answer, &own);
      pull_through_nodes(w, transfer, &nodes, &own, &pulled);
      add_from_frame(instance_of(w, transfer->geom), &pulled, inside, total);
    }
  }
  FOR_DISTINCT(id, mask, at->active ? at->found->instance : (lanei)-1) {
    global const mjcl_transfer_place* transfer = USES(MESHES) ? transfer_of(w, id) : 0;
    if (transfer) {
      add_vertex_answers(w, at, p, transfer, mask, answer, total);
    }
  }
}

#endif

STAGE void environment_backward(const world* w, const lit_hits* at, const patch* p,
                                const response* answer, const tally* sums) {
  response rest = *answer, total;
  total.color_count = 0;
  widen_response(3, &total);
#if HAS_TRANSFER
  add_baked_answers(w, at, p, &rest, &total);
#endif
  lanef matte[TERMS];
  find_matte_terms(p->normal, matte);
  add_terms(matte, rest.matte, &rest);
  for (int color = 0; color < 3; color++) {
    for (int k = 0; k < TERMS; k++) {
      total.terms[color][k] += response_terms(&rest, color)[k];
    }
  }
  tally_environment(w, &total, &at->d_radiance, at->active, sums);
}
