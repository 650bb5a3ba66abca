// From BRDF tables to how a packet's surfaces answer to light.

// The radiance toward the eye is the sum of these terms times the light's, plus `matte` times what
// a white Lambertian surface gives off.
typedef struct {
  lanef terms[3][TERMS];
  lane3 matte;
  int color_count;  // of the terms: 0 while they are all zero, 1 while they are grey
} response;

// A point of a surface. Directions have unit length.
typedef struct {
  lane3 normal, to_eye, albedo;
  lane3 brush;  // of any length, and not yet in the tangent plane
  lanef metallic, roughness;
  lanef blend;  // from the first layer to the last
} patch;

INLINE global const mjcl_finish* finish_at(const world* w, int index) {
  return (global const mjcl_finish*)((global const uchar*)w->job + LIGHTING(w)->finishes_at) +
         index;
}

// Its index, or -1 for a Lambertian instance.
INLINE int finish_of(const world* w, uint id) {
  const uint material = geom_of(w, id)->material.id;
  int index = (int)LIGHTING(w)->finish_count - 1;
  while (index >= 0 && finish_at(w, index)->material != material) {
    index--;
  }
  return index;
}

// MuJoCo marks these two as unset by a negative value.
INLINE float metallic_of(global const mjcl_material* material) {
  return clamp(material->metallic, 0.0f, 1.0f);
}
INLINE float roughness_of(global const mjcl_material* material) {
  return material->roughness < 0.0f ? 1.0f : material->roughness;
}

// In the instance's frame, as `point` is.
INLINE lane3 brush_at(global const mjcl_finish* finish, lane3 point) {
  return finish->is_brushed_around ? unit3(cross3(read3(finish->brush), point))
                                   : read3(finish->brush);
}

// `along`, laid in the tangent plane. Any tangent will do where it has none.
INLINE lane3 tangent_along(lane3 along, lane3 normal) {
  const lane3 side = cross3(normal, along);
  const lane3 any_side = pick3(lane_abs(normal.z) < 0.9f, make3(-normal.y, normal.x, 0.0f),
                               make3(0.0f, -normal.z, normal.y));
  return unit3(cross3(pick3(dot3(side, side) > 1e-10f, side, any_side), normal));
}

// Where the lanes look a table up.
typedef struct {
  lanei cell;  // -1 in idle lanes
  lanef weights[4];
} table_spot;

// On a flat surface a packet has a cell or two, whose corners are then read once for all lanes. On
// a curved one every lane has its own, and past this many it is quicker to go lane by lane.
#define SHARED_CELLS (LANE_COUNT > 1 ? 2 : 1)

STAGE void look_up_lobe(const world* w, global const mjcl_brdf_table* table, int lobe,
                        const table_spot* restrict at, lanef* restrict terms) {
  global const float* first = (global const float*)(w->mesh_pool + table->at) + lobe * TERMS;
  const int node_floats = table->lobe_count * TERMS, row_floats = table->columns * node_floats;
  const int row_count = table->rows > 1 ? 2 : 1;
  UNROLLED(k, TERMS) { terms[k] = 0.0f; }
  lane_array rest = {at->cell};
  for (int i = 0; i < SHARED_CELLS && lane_any(rest.all >= 0); i++) {
    const int cell = lane_highest(rest.all);
    const lanem mask = rest.all == cell;
    rest.all = mask ? (lanei)-1 : rest.all;
    for (int row = 0; row < row_count; row++) {
      global const float* left = first + cell * node_floats + row * row_floats;
      const lanef left_weight = mask ? at->weights[2 * row] : (lanef)0.0f;
      const lanef right_weight = mask ? at->weights[2 * row + 1] : (lanef)0.0f;
      UNROLLED(k, TERMS) {
        terms[k] = terms[k] + left_weight * left[k] + right_weight * left[node_floats + k];
      }
    }
  }
  if (!lane_any(rest.all >= 0)) {
    return;
  }
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    if (rest.each[lane] >= 0) {
      packed_terms sum = {{0.0f}};
      for (int row = 0; row < row_count; row++) {
        global const float* left = first + rest.each[lane] * node_floats + row * row_floats;
        add_row(left, IN_LANE(at->weights[2 * row], lane), &sum);
        add_row(left + node_floats, IN_LANE(at->weights[2 * row + 1], lane), &sum);
      }
      UNROLLED(k, TERMS) { IN_LANE(terms[k], lane) = sum.each[k]; }
    }
  }
}

// Makes *answer hold at least so many colours.
INLINE void widen_response(int color_count, response* answer) {
  for (int color = answer->color_count; color < color_count; color++) {
    for (int k = 0; k < TERMS; k++) {
      answer->terms[color][k] = color > 0 ? answer->terms[0][k] : (lanef)0.0f;
    }
    answer->color_count = color + 1;
  }
}

INLINE void add_terms(const lanef* terms, lane3 color, response* answer) {
  widen_response(lane_any((color.x != color.y) | (color.x != color.z)) ? 3 : 1, answer);
  for (int c = 0; c < answer->color_count; c++) {
    const lanef weight = component3(color, c);
    UNROLLED(k, TERMS) { answer->terms[c][k] += weight * terms[k]; }
  }
}

// Adds `share` of a table, which is 0 in idle lanes. `spot` is the view in the table's unit square.
STAGE void add_table(const world* w, global const mjcl_brdf_table* table, const patch* restrict p,
                     const angle* restrict spot, lanef share, response* restrict answer) {
  lanef right, lower;
  const lanei cell = find_interval(spot->c, table->columns, &right) +
                     find_interval(spot->s, table->rows, &lower) * (int)table->columns;
  const lanem active = share > 0.0f;
  const table_spot at = {active ? cell : (lanei)-1,
                         {(1.0f - right) * (1.0f - lower), right * (1.0f - lower),
                          (1.0f - right) * lower, right * lower}};
  const lanef metallic = !table->is_metallic_roughness ? (lanef)0.0f
                         : table->metallic < 0.0f      ? p->metallic
                                                       : (lanef)table->metallic;
  answer->matte = step3(answer->matte, p->albedo, share * table->matte * (1.0f - metallic));
  for (int lobe = 0; lobe < table->lobe_count; lobe++) {
    lane3 color = add3(read3(table->plain[lobe]), mul3(read3(table->tinted[lobe]), p->albedo));
    color = lobe == 0 ? mix3(color, p->albedo, metallic) : color;
    lanef terms[TERMS];
    look_up_lobe(w, table, lobe, &at, terms);
    add_terms(terms, pick3(active, scale3(color, share), grey3(0.0f)), answer);
  }
}

// Fills *answer, in the frame of the patch's directions. Lanes whose finish is -1 are Lambertian.
// Turning the table's entry out of the local frame gives the same product as turning the light into
// it, and takes a third of the work while the entry is grey.
STAGE void find_response(const world* w, lanei finishes, const patch* restrict p,
                         response* restrict answer) {
  answer->color_count = 0;
  answer->matte = pick3(finishes < 0, p->albedo, grey3(0.0f));
  lane3 tangents = make3(1.0f, 0.0f, 0.0f);
  FOR_DISTINCT(index, mask, finishes) {
    global const mjcl_finish* finish = finish_at(w, index);
    const lane3 tangent = tangent_along(finish->is_anisotropic ? p->brush : p->to_eye, p->normal);
    tangents = pick3(mask, tangent, tangents);
    const lanef flatten = 1.0f / (1.0f + lane_max(dot3(p->to_eye, p->normal), 0.0f));
    angle spot = {dot3(p->to_eye, tangent) * flatten, p->roughness};
    if (finish->is_anisotropic) {
      spot = (angle){0.5f + 0.5f * spot.c,
                     0.5f + 0.5f * flatten * dot3(p->to_eye, cross3(p->normal, tangent))};
    }
    const lanef place = lane_saturate(p->blend) * (float)(finish->layer_count - 1);
    for (int layer = 0; layer < finish->layer_count; layer++) {
      const lanef share = mask ? lane_saturate(1.0f - lane_abs(place - (float)layer)) : (lanef)0.0f;
      if (lane_any(share > 0.0f)) {
        add_table(w, finish->layers + layer, p, &spot, share, answer);
      }
    }
  }
  const rotation out_of_local = rotation_to(tangents, p->normal);
  for (int color = 0; color < answer->color_count; color++) {
    rotate_terms(&out_of_local, answer->terms[color]);
  }
}

INLINE const lanef* response_terms(const response* answer, int color) {
  return answer->terms[answer->color_count == 3 ? color : 0];
}

// These two give the glossy part. The response must have terms.
STAGE void reflect_shared(const response* restrict answer, shared_terms light,
                          lane3* restrict out) {
  const lanef *red = response_terms(answer, 0), *green = response_terms(answer, 1),
              *blue = response_terms(answer, 2);
  lane3 sum = grey3(0.0f);
  UNROLLED(k, TERMS) {
    sum = add3(sum, mul3(make3(red[k], green[k], blue[k]), shared_term(light, k)));
  }
  *out = sum;
}

// All that is reflected of a light that differs by lane, whose `matte` is its irradiance over pi.
INLINE lane3 reflect_own(const response* answer, const response* light) {
  lanef sums[3] = {0.0f, 0.0f, 0.0f};
  for (int color = 0; color < 3 && answer->color_count > 0; color++) {
    UNROLLED(k, TERMS) { sums[color] += response_terms(answer, color)[k] * light->terms[color][k]; }
  }
  return add3(make3(sums[0], sums[1], sums[2]), mul3(answer->matte, light->matte));
}

// Of a light in direction `dir` that gives an irradiance of 1.
STAGE void reflect_beam(const response* restrict answer, const lane3* dir, lane3* restrict out) {
  lanef basis[TERMS], sums[3];
  find_basis(*dir, basis);
  for (int color = 0; color < answer->color_count; color++) {
    lanef sum = 0.0f;
    UNROLLED(k, TERMS) { sum += answer->terms[color][k] * basis[k]; }
    sums[color] = lane_max(sum, 0.0f);
  }
  *out = answer->color_count == 3 ? make3(sums[0], sums[1], sums[2]) : grey3(sums[0]);
}

// The coordinates that a material's maps follow: a mesh's own, metres on an endless plane, and
// otherwise those of a texture.
INLINE chart finish_chart(const world* w, global const mjcl_instance* instance, const lane3* own,
                          lanei part) {
  chart c;
  facet unused;
  if (is_mesh(instance)) {
    read_triangle(w, instance, *own, part, &unused, &c);
  } else if (is_endless_plane(instance)) {
    c.u = own->x;
    c.v = -own->y;
  } else if (instance->shape == MJCL_SHAPE_BOX || instance->shape == MJCL_SHAPE_PLANE) {
    c = box_chart(instance, *own, part);
  } else {
    c = round_chart(instance, own, part);
  }
  return c;
}

// A material's map has a border of one texel from its other side, so that it repeats.
INLINE lane3 sample_tiled(const world* w, mjcl_map_place map, lanef u, lanef v) {
  lane3 texel;
  sample_map(w->mesh_pool, map,
             ((u - lane_floor(u)) * (map.columns - 2.0f) + 0.5f) / (map.columns - 1.0f),
             ((v - lane_floor(v)) * (map.rows - 2.0f) + 0.5f) / (map.rows - 1.0f), &texel);
  return texel;
}

// Sets the brush and the blend of *p, in the lanes `mask`, which are on instance `id` at `point`.
STAGE void read_maps(const world* w, global const mjcl_finish* finish, uint id, const lane3* point,
                     lanei part, lanem mask, patch* restrict p) {
  global const mjcl_instance* instance = instance_of(w, id);
  const lane3 own = into_axes(instance->axes, sub3(*point, read3(instance->pos)));
  lane3 brush = from_axes(instance->axes, brush_at(finish, own));
  if (finish->blend_map.columns || finish->brush_map.columns) {
    const chart c = finish_chart(w, instance, &own, mask ? part : (lanei)0);
    const lanef u = c.u * finish->map_repeat[0], v = c.v * finish->map_repeat[1];
    if (finish->blend_map.columns) {
      p->blend = mask ? sample_tiled(w, finish->blend_map, u, v).x : p->blend;
    }
    if (finish->brush_map.columns) {
      const lane3 texel = sample_tiled(w, finish->brush_map, u, v);
      const lane3 tangent = tangent_along(brush, p->normal);
      brush = step3(scale3(tangent, texel.x), cross3(p->normal, tangent), texel.y);
    }
  }
  p->brush = pick3(mask, brush, p->brush);
}

// Whether it depends on where a point is on its instance, or on how that is turned.
INLINE bool has_grain(global const mjcl_finish* finish) {
  return finish->is_anisotropic || finish->blend_map.columns;
}

// Completes a patch that has its normal. Returns each lane's finish, or -1.
INLINE lanei find_finishes(const world* w, const hit* found, const lane3* point, lanem active,
                           patch* p) {
  lanei finishes = -1;
  FOR_DISTINCT(id, mask, active ? found->instance : (lanei)-1) {
    const int index = finish_of(w, id);
    if (index < 0) {
      continue;
    }
    global const mjcl_finish* finish = finish_at(w, index);
    finishes = mask ? (lanei)index : finishes;
    p->metallic = mask ? (lanef)metallic_of(&geom_of(w, id)->material) : p->metallic;
    p->roughness = mask ? (lanef)roughness_of(&geom_of(w, id)->material) : p->roughness;
    if (has_grain(finish)) {
      read_maps(w, finish, id, point, found->part, mask, p);
    }
  }
  return finishes;
}
