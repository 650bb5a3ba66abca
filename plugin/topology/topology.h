// The triangles of a whole scene, and the anchors of its vertices.
#ifndef MJCL_TOPOLOGY_TOPOLOGY_H_
#define MJCL_TOPOLOGY_TOPOLOGY_H_

#include "scene/assets.h"

// All that the triangles and ids of a geom depend on.
typedef struct mjcl_geom_key {
  uint32_t shape;
  uint32_t mesh;
  uint32_t mesh_revision;
  int32_t object_id;
  int32_t object_type;
} mjcl_geom_key;

// Zeroed, it is empty.
typedef struct mjcl_tessellation {
  bool is_built;
  mjcl_topology_desc desc;  // only its numbers, with their defaults filled in
  MJCL_LIST(mjcl_geom_key) keys;

  mjcl_topology topology;  // points into the next three
  MJCL_LIST(mjcl_geom_span) spans;
  MJCL_LIST(uint32_t) faces;
  MJCL_LIST(int32_t) ids;
  mjcl_buffer vertex_count;
  mjcl_buffer anchors;
} mjcl_tessellation;

// The geom must be valid.
mjcl_geom_key mjcl_key_of(const mjcl_geom* geom, const mjcl_assets* assets);
bool mjcl_keys_match(mjcl_geom_key a, mjcl_geom_key b);

// Makes the rest from `desc` and `keys`.
mjcl_status mjcl_tessellation_build(mjcl_tessellation* tessellation, const mjcl_assets* assets,
                                    mjcl_device* device, mjcl_error* error);

// Frees the host's memory; the two buffers are released apart.
void mjcl_tessellation_free(mjcl_tessellation* tessellation);

#endif  // MJCL_TOPOLOGY_TOPOLOGY_H_
