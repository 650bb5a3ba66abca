#include "obj.h"

#include <string.h>

#include "output.h"
#include "report.h"

// The links that a tendon does not need in this state have no normals.
static bool is_used(const cli_meshes* meshes, mjcl_geom_span span) {
  const float* normals = meshes->vertices.normals + 3 * (size_t)span.first_vertex;
  for (size_t i = 0; i < 3 * (size_t)span.vertex_count; i++) {
    if (normals[i] != 0) {
      return true;
    }
  }
  return false;
}

// Such as geom_3_torso. Spaces, '#' and '\' mean something in the format.
static void write_name(FILE* file, const mjModel* model, int id, int type) {
  fprintf(file, "o %s_%d", mju_type2Str(type), id);
  const char* name = mj_id2name(model, type, id);
  if (name) {
    fputc('_', file);
    for (; *name; name++) {
      fputc((unsigned char)*name <= ' ' || strchr("#\\", *name) ? '_' : *name, file);
    }
  }
  fputc('\n', file);
}

// Nine digits give each float back exactly.
static void write_vectors(FILE* file, const char* keyword, const float* all, mjcl_geom_span span) {
  for (size_t i = span.first_vertex; i < span.first_vertex + span.vertex_count; i++) {
    fprintf(file, "%s %.9g %.9g %.9g\n", keyword, all[3 * i], all[3 * i + 1], all[3 * i + 2]);
  }
}

static void write_faces(FILE* file, const uint32_t* faces, mjcl_geom_span span,
                        uint32_t first_number) {
  for (size_t face = span.first_face; face < span.first_face + span.face_count; face++) {
    fputc('f', file);
    for (size_t k = 0; k < 3; k++) {
      const uint32_t number = faces[3 * face + k] - span.first_vertex + first_number;
      fprintf(file, " %u//%u", number, number);
    }
    fputc('\n', file);
  }
}

static const char* encode(FILE* file, const void* content) {
  const cli_meshes* meshes = content;
  const mjcl_topology* topology = &meshes->topology;
  fprintf(file, "# mjcl %s: metres, z up\n", mjcl_version());
  int32_t object[2] = {-1, -1};
  uint32_t next_number = 1;
  for (uint32_t geom = 0; geom < topology->geom_count && !ferror(file); geom++) {
    report_progress("writing the meshes", (double)geom / topology->geom_count);
    const mjcl_geom_span span = topology->spans[geom];
    if (!is_used(meshes, span)) {
      continue;
    }
    // The links of a tendon make one object.
    const int32_t* ids = topology->ids + 2 * (size_t)span.first_face;
    if (memcmp(ids, object, sizeof object) != 0) {
      memcpy(object, ids, sizeof object);
      write_name(file, meshes->model, object[0], object[1]);
    }
    write_vectors(file, "v", meshes->vertices.positions, span);
    write_vectors(file, "vn", meshes->vertices.normals, span);
    write_faces(file, topology->faces, span, next_number);
    next_number += span.vertex_count;
  }
  report_progress_end();
  return NULL;
}

bool obj_write(const char* path, const cli_meshes* meshes) {
  return output_write(path, encode, meshes);
}
