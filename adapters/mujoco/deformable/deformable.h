// What skins and flexes share: vertices that follow bodies, and meshes that are made of them.
#ifndef MJCL_MUJOCO_DEFORMABLE_H_
#define MJCL_MUJOCO_DEFORMABLE_H_

#include "adapters/mujoco/vector.h"
#include "list.h"

typedef struct mjcl_pull {
  uint32_t vertex;
  mjcl_influence influence;
} mjcl_pull;

typedef MJCL_LIST(mjcl_pull) mjcl_pulls;

// Pulls, sorted by vertex as in mjcl_skin.
typedef struct mjcl_binding {
  MJCL_LIST(uint32_t) first;
  MJCL_LIST(mjcl_influence) influences;
} mjcl_binding;

// A mesh on the core that is a skin, or the part of a flex that has one material.
typedef struct mjcl_bound_mesh {
  int32_t object_type, object_id;
  size_t part;
  uint32_t core_id;
  bool is_empty;  // it has no faces, and so is not on the core after all
  // What it was made from. If the model or the options come to differ, it is made again.
  float inflate_m;
  uint64_t faces_hash;
} mjcl_bound_mesh;

typedef struct mjcl_deformables {
  MJCL_LIST(mjcl_bound_mesh) meshes;
  mjcl_binding flex_binding;          // of the vertices of all flexes
  MJCL_LIST(float) flex_rest_pose;    // the same vertices in qpos0; empty until they are bound
  MJCL_LIST(int64_t) flex_materials;  // of the flex being imported
} mjcl_deformables;

// deformable.c
void mjcl_deformables_free(mjcl_deformables* deformables);
mjcl_status mjcl_add_pull(mjcl_pulls* pulls, int64_t vertex, int64_t body, double weight,
                          mjcl_vec point_body, mjcl_error* error);
// After a failure, too, the binding must be freed.
mjcl_status mjcl_bind(mjcl_binding* binding, const mjcl_pulls* pulls, size_t vertex_count,
                      mjcl_error* error);
void mjcl_binding_free(mjcl_binding* binding);
mjcl_vec mjcl_bound_vertex(const mjcl_binding* binding, const mjcl_poses* poses, int64_t vertex);
// Sets mesh->core_id. True if the core has the mesh as described. If not, set it and then note it.
bool mjcl_find_bound_mesh(const mjcl_mujoco* adapter, mjcl_bound_mesh* mesh);
mjcl_status mjcl_note_bound_mesh(mjcl_mujoco* adapter, const mjcl_bound_mesh* mesh,
                                 mjcl_error* error);

// skins.c
mjcl_status mjcl_import_skins(mjcl_mujoco* adapter, mjcl_error* error);

// flexes.c
mjcl_status mjcl_import_flexes(mjcl_mujoco* adapter, mjcl_error* error);

// flex_binding.c. Fills flex_binding and flex_rest_pose, the first time that it is called.
mjcl_status mjcl_bind_flexes(mjcl_mujoco* adapter, mjcl_error* error);

// flex_surface.c
typedef struct mjcl_flex_part {
  int64_t flex;
  int64_t material;
  bool is_smooth;  // one closed surface, and not each element's own faces
} mjcl_flex_part;

int64_t mjcl_element_material(const mjcl_model* m, int64_t flex, int64_t element);
// *is_empty_out is set, and no mesh is, if all elements of the material are hidden inside.
mjcl_status mjcl_set_flex_mesh(mjcl_mujoco* adapter, mjcl_flex_part part, uint32_t core_id,
                               bool* is_empty_out, mjcl_error* error);

#endif  // MJCL_MUJOCO_DEFORMABLE_H_
