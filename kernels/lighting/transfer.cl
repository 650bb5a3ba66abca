// Precomputed radiance transfer, after Sloan, Kautz and Snyder (2002): reading a bake.

// The vertices' part of a bake, or of one bounce of it.
typedef struct {
  global const float* vectors;
  global const float* matrices;  // NULL: the transfer is diffuse
  size_t color_stride;           // in vertices; 0 if it is grey
} vertex_transfer;

INLINE global const float* baked_vector(const vertex_transfer* from, int vertex, int color) {
  return from->vectors + (color * from->color_stride + vertex) * TERMS;
}

INLINE global const float* baked_matrix(const vertex_transfer* from, int vertex, int color) {
  return from->matrices + (color * from->color_stride + vertex) * (TERMS * TERMS);
}

// Turns an answer to the light that arrives at each lane's vertex, or at none for -1, into one to
// the distant light. `adds_identity` is for the light that the matrices leave unchanged.
STAGE void pull_back(const vertex_transfer* restrict from, lanei vertices,
                     const response* restrict answer, bool adds_identity, response* restrict out) {
  const lane_array each_vertex = {vertices};
  const bool has_gloss = answer->color_count > 0 && from->matrices;
  const bool is_grey = answer->color_count == 1 && from->color_stride == 0;
  const lanef matte[3] = {answer->matte.x, answer->matte.y, answer->matte.z};
  for (int lane = 0; lane < LANE_COUNT; lane++) {
    const int vertex = each_vertex.each[lane];
    packed_terms gloss = {{0.0f}};
    for (int color = 0; color < 3; color++) {
      if (vertex >= 0 && has_gloss && (color == 0 || !is_grey)) {
        global const float* matrix = baked_matrix(from, vertex, color);
        const lanef* weights = response_terms(answer, color);
        gloss = (packed_terms){{0.0f}};
        for (int i = 0; i < TERMS; i++) {
          add_row(matrix + i * TERMS, IN_LANE(weights[i], lane), &gloss);
        }
      }
      packed_terms sum = gloss;
      if (vertex >= 0) {
        add_row(baked_vector(from, vertex, color), IN_LANE(matte[color], lane), &sum);
      }
      UNROLLED(k, TERMS) { IN_LANE(out->terms[color][k], lane) = sum.each[k]; }
    }
  }
  for (int color = 0; color < 3 && adds_identity && has_gloss; color++) {
    UNROLLED(k, TERMS) { out->terms[color][k] += response_terms(answer, color)[k]; }
  }
  out->color_count = 3;
  out->matte = grey3(0.0f);
}

// Every lane must have a vertex.
INLINE void read_sites(global const mjcl_site* sites, lanei index, lane3* point, lane3* normal,
                       lanef* least_cosine) {
  *point = load_corner((global const uint2*)sites, 2 * index, least_cosine);
  *normal = load_units((global const float4*)sites, 2 * index + 1);
}

// How the `active` lanes' vertices of instance `id` answer to light, all in the geom's frame.
INLINE void find_vertex_response(const world* w, uint id, lane3 point, lane3 normal, lane3 to_eye,
                                 lane3 albedo, lanem active, response* answer) {
  global const mjcl_material* material = &geom_of(w, id)->material;
  const int index = finish_of(w, id);
  answer->color_count = 0;
  answer->matte = albedo;
  if (HAS_GLOSS && index >= 0) {
    const patch p = {normal,
                     to_eye,
                     albedo,
                     brush_at(finish_at(w, index), point),
                     metallic_of(material),
                     roughness_of(material),
                     0.0f};
    find_response(w, active ? (lanei)index : (lanei)-1, &p, answer);
  }
}

// The vertices at the corners of each lane's triangle.
INLINE void read_corners(global const uint* corners, lanei triangle, lanei vertices[4]) {
  lane_load4((global const uint2*)corners, 2 * triangle, vertices);
}
