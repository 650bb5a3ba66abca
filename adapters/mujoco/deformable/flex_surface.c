// The triangles of a 2D or 3D flex, as a mesh that follows its bodies.
#include <stdlib.h>

#include "adapters/mujoco/adapter.h"
#include "status.h"

// A 2D flex has every vertex twice, so that inflating moves one copy to each side.
enum { FRONT, BACK, SIDES };

typedef struct {
  int64_t vertex;
  int64_t texcoord;
  int side;
} corner;

typedef struct {
  const mjcl_model* m;
  const mjcl_deformables* deformables;
  mjcl_flex_part part;
  int64_t dimension, vertex_count, texcoord_count;
  bool has_inward_normals;
  MJCL_LIST(uint32_t) copies;  // per vertex and side: its place in the mesh + 1; 0: none yet
  // For each vertex, a chain of the element corners at it: their index + 1, ended by 0.
  MJCL_LIST(int64_t) first_use;
  MJCL_LIST(int64_t) next_use;

  MJCL_LIST(float) vertices;
  mjcl_pulls pulls;
  mjcl_binding binding;
  MJCL_LIST(uint32_t) faces;
  MJCL_LIST(uint32_t) face_texcoords;
  MJCL_LIST(uint32_t) smoothing_faces;
  size_t smooth_face_count;  // the faces before the rim
} surface;

int64_t mjcl_element_material(const mjcl_model* m, int64_t flex, int64_t element) {
  const bool is_per_element = m->flex_matid.count > m->flex_dim.count;
  return mjcl_int(&m->flex_matid,
                  is_per_element ? mjcl_int(&m->flex_elemadr, flex) + element : flex);
}

static bool is_in_part(const surface* s, int64_t element) {
  return mjcl_element_material(s->m, s->part.flex, element) == s->part.material;
}

static corner element_corner(const surface* s, int64_t element, int64_t k, int side) {
  const mjcl_model* m = s->m;
  const int64_t at =
      mjcl_int(&m->flex_elemdataadr, s->part.flex) + element * (s->dimension + 1) + k;
  const int64_t vertex = mjcl_int(&m->flex_elem, at);
  return (corner){vertex, m->flex_elemtexcoord.count ? mjcl_int(&m->flex_elemtexcoord, at) : vertex,
                  side};
}

// A fragment is an edge of the rim of a 2D flex, or a triangle of the outside of a 3D one.
static corner fragment_corner(const surface* s, int64_t fragment, int64_t k, int side) {
  const int64_t first = mjcl_int(&s->m->flex_shelldataadr, s->part.flex);
  const int64_t vertex = mjcl_int(&s->m->flex_shell, first + fragment * s->dimension + k);
  return (corner){vertex, vertex, side};
}

static mjcl_status check_vertex(const surface* s, int64_t vertex, mjcl_error* error) {
  MJCL_REQUIRE(vertex >= 0 && vertex < s->vertex_count, "flex %d uses vertex %d, of %d",
               (int)s->part.flex, (int)vertex, (int)s->vertex_count);
  return MJCL_OK;
}

static mjcl_status copy_vertex(surface* s, int64_t flex_vertex, mjcl_error* error) {
  const mjcl_binding* binding = &s->deformables->flex_binding;
  const size_t from = (size_t)(mjcl_int(&s->m->flex_vertadr, s->part.flex) + flex_vertex);
  const size_t to = s->vertices.count / 3;
  if (!MJCL_LIST_RESIZE(&s->vertices, 3 * (to + 1))) {
    return MJCL_NO_MEMORY("a flex");
  }
  for (size_t axis = 0; axis < 3; axis++) {
    s->vertices.items[3 * to + axis] = s->deformables->flex_rest_pose.items[3 * from + axis];
  }
  for (uint32_t i = binding->first.items[from]; i < binding->first.items[from + 1]; i++) {
    mjcl_pull* pull = MJCL_LIST_ADD(&s->pulls);
    if (!pull) {
      return MJCL_NO_MEMORY("a flex");
    }
    *pull = (mjcl_pull){(uint32_t)to, binding->influences.items[i]};
  }
  return MJCL_OK;
}

#define APPEND(list, value)              \
  do {                                   \
    uint32_t* end = MJCL_LIST_ADD(list); \
    if (!end) {                          \
      return MJCL_NO_MEMORY("a flex");   \
    }                                    \
    *end = (uint32_t)(value);            \
  } while (0)

// A face of another material is not drawn, but smooths, so that the parts meet without a seam.
enum { DRAWN = 1, SMOOTHS = 2 };

// A face's own normal cannot point inwards, but that of vertices which no other face uses can.
static bool shares_vertices(const surface* s) {
  return s->part.is_smooth &&
         !(s->has_inward_normals && mjcl_int(&s->m->flex_flatskin, s->part.flex));
}

static void turn_last_face(uint32_t* end) {
  const uint32_t last = end[-1];
  end[-1] = end[-2];
  end[-2] = last;
}

static mjcl_status add_face(surface* s, const corner corners[3], int roles, mjcl_error* error) {
  for (const corner* c = corners; roles && c < corners + 3; c++) {
    MJCL_TRY(check_vertex(s, c->vertex, error));
    uint32_t* copy = &s->copies.items[SIDES * c->vertex + c->side];
    if (!*copy || !shares_vertices(s)) {
      MJCL_TRY(copy_vertex(s, c->vertex, error));
      *copy = (uint32_t)(s->vertices.count / 3);
    }
    if (roles & SMOOTHS) {
      APPEND(&s->smoothing_faces, *copy - 1);
    }
    if (roles & DRAWN) {
      APPEND(&s->faces, *copy - 1);
      // A rim takes the coordinates that have its vertices' numbers, and those need not exist.
      APPEND(&s->face_texcoords,
             c->texcoord >= 0 && c->texcoord < s->texcoord_count ? c->texcoord : 0);
    }
  }
  if (s->has_inward_normals && (roles & SMOOTHS)) {
    turn_last_face(s->smoothing_faces.items + s->smoothing_faces.count);
  }
  return MJCL_OK;
}

// Both sides of each triangle, or the four faces of each tetrahedron of the outer layer.
static mjcl_status add_elements(surface* s, mjcl_error* error) {
  static const int64_t orders[2][4][3] = {{{0, 1, 2}, {0, 2, 1}},
                                          {{0, 1, 2}, {0, 2, 3}, {0, 3, 1}, {1, 3, 2}}};
  const mjcl_model* m = s->m;
  const bool is_solid = s->dimension == 3;
  const int64_t first = mjcl_int(&m->flex_elemadr, s->part.flex);
  for (int64_t element = 0; element < mjcl_int(&m->flex_elemnum, s->part.flex); element++) {
    const bool is_inside = is_solid && mjcl_int(&m->flex_elemlayer, first + element) != 0;
    const int roles =
        (is_in_part(s, element) && !is_inside ? DRAWN : 0) | (s->part.is_smooth ? SMOOTHS : 0);
    for (int face = 0; face < (is_solid ? 4 : 2); face++) {
      corner corners[3];
      for (int k = 0; k < 3; k++) {
        corners[k] = element_corner(s, element, orders[is_solid][face][k], face % SIDES);
      }
      MJCL_TRY(add_face(s, corners, roles, error));
    }
  }
  return MJCL_OK;
}

static mjcl_status chain_uses(surface* s, mjcl_error* error) {
  const int64_t width = s->dimension + 1;
  const int64_t count = width * mjcl_int(&s->m->flex_elemnum, s->part.flex);
  if (!MJCL_LIST_RESIZE(&s->first_use, (size_t)s->vertex_count) ||
      !MJCL_LIST_RESIZE(&s->next_use, (size_t)count)) {
    return MJCL_NO_MEMORY("a flex");
  }
  for (int64_t use = 0; use < count; use++) {
    const int64_t vertex = element_corner(s, use / width, use % width, FRONT).vertex;
    MJCL_TRY(check_vertex(s, vertex, error));
    s->next_use.items[use] = s->first_use.items[vertex];
    s->first_use.items[vertex] = use + 1;
  }
  return MJCL_OK;
}

// The element that has all the vertices of a fragment.
static int64_t fragment_element(const surface* s, int64_t fragment) {
  int64_t use = s->first_use.items[fragment_corner(s, fragment, 0, FRONT).vertex];
  for (; use > 0; use = s->next_use.items[use - 1]) {
    const int64_t element = (use - 1) / (s->dimension + 1);
    int64_t shared = 0;
    for (int64_t i = 0; i < s->dimension; i++) {
      for (int64_t k = 0; k <= s->dimension; k++) {
        shared += fragment_corner(s, fragment, i, FRONT).vertex ==
                  element_corner(s, element, k, FRONT).vertex;
      }
    }
    if (shared == s->dimension) {
      return element;
    }
  }
  return 0;
}

static mjcl_status add_fragment(surface* s, int64_t fragment, mjcl_error* error) {
  const corner a = fragment_corner(s, fragment, 0, FRONT),
               b = fragment_corner(s, fragment, 1, FRONT);
  MJCL_TRY(check_vertex(s, a.vertex, error));
  const int drawn = is_in_part(s, fragment_element(s, fragment)) ? DRAWN : 0;
  if (s->dimension == 3) {
    const corner c = fragment_corner(s, fragment, 2, FRONT);
    return add_face(s, (corner[]){a, b, c}, drawn | SMOOTHS, error);
  }
  const corner back_a = fragment_corner(s, fragment, 0, BACK),
               back_b = fragment_corner(s, fragment, 1, BACK);
  MJCL_TRY(add_face(s, (corner[]){a, back_b, b}, drawn, error));
  return add_face(s, (corner[]){back_b, a, back_a}, drawn, error);
}

static mjcl_status add_faces(surface* s, mjcl_error* error) {
  if (!MJCL_LIST_RESIZE(&s->copies, SIDES * (size_t)s->vertex_count)) {
    return MJCL_NO_MEMORY("a flex");
  }
  if (!s->part.is_smooth) {
    return add_elements(s, error);
  }
  if (s->dimension == 2) {
    MJCL_TRY(add_elements(s, error));
  }
  const size_t element_face_count = s->faces.count / 3;
  MJCL_TRY(chain_uses(s, error));
  for (int64_t fragment = 0; fragment < mjcl_int(&s->m->flex_shellnum, s->part.flex); fragment++) {
    MJCL_TRY(add_fragment(s, fragment, error));
  }
  if (!mjcl_int(&s->m->flex_flatskin, s->part.flex) || s->has_inward_normals) {
    s->smooth_face_count = s->dimension == 2 ? element_face_count : s->faces.count / 3;
  }
  return MJCL_OK;
}

static mjcl_status set_mesh(surface* s, mjcl_renderer* core, uint32_t core_id, mjcl_error* error) {
  const mjcl_model* m = s->m;
  MJCL_TRY(mjcl_bind(&s->binding, &s->pulls, s->vertices.count / 3, error));
  const mjcl_skin skin = {.first_influence = s->binding.first.items,
                          .influences = s->binding.influences.items,
                          .smoothing_faces = s->smoothing_faces.items,
                          .smoothing_face_count = (uint32_t)(s->smoothing_faces.count / 3),
                          .ignore_area = true,
                          .flat_face_count = (uint32_t)(s->faces.count / 3 - s->smooth_face_count),
                          .inflate_m = mjcl_float(&m->flex_radius, s->part.flex)};
  const float* texcoords = mjcl_rows(
      &m->flex_texcoord, mjcl_int(&m->flex_texcoordadr, s->part.flex), s->texcoord_count, 2);
  const mjcl_mesh mesh = {.vertices = s->vertices.items,
                          .vertex_count = (uint32_t)(s->vertices.count / 3),
                          .faces = s->faces.items,
                          .face_count = (uint32_t)(s->faces.count / 3),
                          .texcoords = texcoords,
                          .texcoord_count = texcoords ? (uint32_t)s->texcoord_count : 0,
                          .face_texcoords = texcoords ? s->face_texcoords.items : NULL,
                          .skin = &skin};
  return mjcl_renderer_set_mesh(core, core_id, &mesh, error);
}

mjcl_status mjcl_set_flex_mesh(mjcl_mujoco* adapter, mjcl_flex_part part, uint32_t core_id,
                               bool* is_empty_out, mjcl_error* error) {
  const mjcl_model* m = &adapter->model;
  surface s = {.m = m,
               .deformables = &adapter->deformables,
               .part = part,
               .dimension = mjcl_int(&m->flex_dim, part.flex) == 2 ? 2 : 3,
               .vertex_count = mjcl_int(&m->flex_vertnum, part.flex),
               // The model does not say where a flex's own end.
               .texcoord_count = (int64_t)(m->flex_texcoord.count / 2) -
                                 mjcl_int(&m->flex_texcoordadr, part.flex)};
  // Older releases take the side that a normal points to from the sign of the radius.
  s.has_inward_normals = m->engine.version < MJCL_MUJOCO_3_17 && s.dimension == 3 &&
                         part.is_smooth && mjcl_real(&m->flex_radius, part.flex) == 0;
  mjcl_status status = add_faces(&s, error);
  *is_empty_out = s.faces.count == 0;
  if (status == MJCL_OK && !*is_empty_out) {
    status = set_mesh(&s, adapter->core, core_id, error);
  }
  free(s.copies.items);
  free(s.first_use.items);
  free(s.next_use.items);
  free(s.vertices.items);
  free(s.pulls.items);
  mjcl_binding_free(&s.binding);
  free(s.faces.items);
  free(s.face_texcoords.items);
  free(s.smoothing_faces.items);
  return status;
}
