// The reverse of the vertex stage: from its corners to the instance as it was before.
#include "shader/derivatives.cl"

// What the lanes of a packet add up for the scene and for the uniforms.
typedef struct {
  shader_scene_gradient scene;
  shader_uniform_gradients uniforms;
} shared_gradient;

// A derivative starts from zeros of its own, so it may assign to them.
INLINE shared_gradient no_shared_gradient(const tally* sums) {
  return (shared_gradient){.scene.sums = sums};
}

#define FLOATS_OF(member) ((float*)&(member))

INLINE void add_shared(shared_gradient d, shared_gradient* total) {
#define ADD(member) total->scene.member += d.scene.member
  ADD(eye), ADD(right), ADD(up), ADD(back);
  ADD(light.position), ADD(light.direction), ADD(light.attenuation), ADD(light.exponent);
  ADD(light.ambient), ADD(light.diffuse), ADD(light.specular);
#undef ADD
#define ADD(name, size, at)                                              \
  for (int i = 0; i < (size); i++) {                                     \
    FLOATS_OF(total->uniforms.name)[i] += FLOATS_OF(d.uniforms.name)[i]; \
  }
  SHADER_DERIVED_UNIFORMS(ADD)
#undef ADD
}

static void tally_shared(const shader_scene* scene, shared_gradient* d) {
  const tally* sums = d->scene.sums;
  scene_light_derivative(scene, scene->light_id, &d->scene.light, &d->scene);
  if (sums->is_muted) {
    return;
  }
  const uint camera = scene->camera - frustum_of(scene->w, 0);
  const uint first = sums->ledger->first_camera + camera * CAMERA_SUMS;
  add_to_sums3(sums, first + SUM_FORCE, d->scene.eye);
  add_to_sums3(sums, first + SUM_TORQUE,
               outer(scene->right, d->scene.right) + outer(scene->up, d->scene.up) +
                   outer(scene->back, d->scene.back));
#define TALLY(name, size, at)                                                                      \
  for (int i = 0;                                                                                  \
       i < (size) && WANTS(sums, PARTS) && (at) + i < sums->ledger->part_counts[MJCL_PART_SHADER]; \
       i++) {                                                                                      \
    add_to_sum(sums, sums->ledger->first_of_part[MJCL_PART_SHADER] + (at) + i,                     \
               FLOATS_OF(d->uniforms.name)[i]);                                                    \
  }
  SHADER_DERIVED_UNIFORMS(TALLY)
#undef TALLY
}

// *d_vertex holds what passes straight through the stage.
INLINE void vertex_stage_backward(const shader_scene* scene, const shader_vertex* vertex,
                                  shader_corner d_corner, shader_vertex* d_vertex,
                                  shared_gradient* total) {
#if SHADER_MOVES
  d_corner.position = d_vertex->position;
  d_corner.normal = d_vertex->normal;
#endif
  shared_gradient d = no_shared_gradient(total->scene.sums);
  run_vertex_derivative(STAGE_ARGUMENTS(scene), vertex, &d_corner, d_vertex, &d.scene, &d.uniforms);
  add_shared(d, total);
}

// `d_varyings` is by the blend that moved->weight makes; it may be NULL. The points and normals of
// *moved are the gradients by the corners' own.
STAGE void vertices_backward(const world* w, global const mjcl_view* view, uint id, lanei part,
                             const facet* moved, const shader_corner* d_varyings, lanem mask,
                             const tally* sums) {
  const shader_scene scene = open_scene(w, view);
  const world before = before_rebuilding(w, id);
  global const mjcl_instance* original = instance_of(&before, id);
  shared_gradient total = no_shared_gradient(sums);
  float3 d_color = 0.0f;
  triangle d_shape = {0};
  for (int k = 0; k < 3; k++) {
    lane3 point = grey3(0.0f), normal = point, force = point, d_normal = point, d_own = point;
    FOR_LANES(lane, mask) {
      const shader_vertex vertex = vertex_at(w, id, original, 3 * lanei_at(part, lane) + k);
      shader_corner d_corner = {0};
#define WEIGH(type, name, size) \
  d_corner.name = d_varyings ? FLOAT_OF(moved->weight[k], lane) * d_varyings[lane].name : (type)0;
      SHADER_VARYINGS(WEIGH)
#undef WEIGH
      shader_vertex d = {vector_of(moved->point + k, lane), vector_of(moved->normal + k, lane)};
      vertex_stage_backward(&scene, &vertex, d_corner, &d, &total);
      set_vector(&point, lane, vertex.position);
      set_vector(&normal, lane, vertex.normal);
      set_vector(&force, lane, d.position);
      set_vector(&d_normal, lane, d.normal);
      set_vector(&d_own, lane, d.object_position);
      d_color += d.color;
    }
    const lane3 own_force = from_axes(original->axes, d_own);
    const lane3 stretch = sub3(stretch_of(original, sub3(point, read3(original->pos)), own_force),
                               stretch_of(original, normal, unit_backward(normal, 1.0f, d_normal)));
    push_instance(&before, id, point, force, cross3(normal, d_normal), &stretch, mask, sums);
    d_shape.corners.point[k] = add3(force, own_force);
    d_shape.corners.normal[k] = d_normal;
  }
  if (wants_corners(&before, id, sums)) {
    triangle shape;
    const lane3 anywhere = read3(original->pos);
    find_triangle(&before, id, &anywhere, part, &shape);
    push_mesh_corners(&before, id, &shape, part, &d_shape, mask, sums);
  }
  if (WANTS(sums, MATERIALS)) {
    add_to_sums3(sums, geom_sums(sums, id) + GEOM_RGBA, d_color);
  }
  tally_shared(&scene, &total);
}

// As push_corners, on a mesh that the first camera's vertex stage made.
STAGE void push_rebuilt(const world* w, uint id, const triangle* shape, lanei part, triangle* d,
                        lanem mask, const tally* sums) {
  add_facing_forces(shape, d);
  for (int k = 0; k < 3; k++) {
    const lane3 normal = shape->corners.normal[k];
    d->corners.normal[k] = scale3(d->corners.normal[k], inverse_root(dot3(normal, normal)));
  }
  vertices_backward(w, view_of(w, 0), id, part, &d->corners, 0, mask, sums);
}
