// A bake's file: a header, the coefficients as the kernels read them, and a checksum of both. All
// is little-endian. The sites are not in it, since they follow from the mesh.
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "draft.h"
#include "hash.h"
#include "lighting/product.h"
#include "lighting/transfer.h"
#include "scene/check.h"
#include "status.h"

enum { VERSION = 1 };
static const char magic[12] = "mjcl-prt\r\n\x1a\n";

typedef struct {
  char magic[sizeof magic];
  uint32_t version;
  mjcl_bake_facts facts;
} header;

_Static_assert(sizeof(header) == 80, "a header has no padding");

static uint64_t checksum_of(const header* head, const float* values, size_t count) {
  return mjcl_hash_bytes(mjcl_hash_bytes(0, head, sizeof *head), values, count * sizeof *values);
}

typedef struct {
  const header* head;
  const float* values;
  size_t count;
} contents;

static const char* encode(FILE* file, const void* content) {
  const contents* c = content;
  const uint64_t checksum = checksum_of(c->head, c->values, c->count);
  const bool is_written = fwrite(c->head, sizeof *c->head, 1, file) == 1 &&
                          fwrite(c->values, sizeof *c->values, c->count, file) == c->count &&
                          fwrite(&checksum, sizeof checksum, 1, file) == 1;
  return is_written ? NULL : strerror(errno);
}

mjcl_status mjcl_transfer_save(mjcl_renderer* renderer, mjcl_object geom, const char* path,
                               mjcl_error* error) {
  mjcl_bake* bake;
  MJCL_TRY(mjcl_bake_of(renderer, geom, &bake, error));
  MJCL_REQUIRE(path, "path is NULL");
  header head = {.version = VERSION, .facts = bake->facts};
  memcpy(head.magic, magic, sizeof magic);
  const size_t count = mjcl_bake_layout_of(&bake->facts).end;
  float* values = malloc(count * sizeof *values);
  if (!values) {
    return MJCL_NO_MEMORY("a bake");
  }
  const size_t at_bytes = bake->slot.at_bytes + (size_t)bake->coefficients_at * MJCL_UNIT_BYTES;
  mjcl_status status = mjcl_pool_read(&renderer->assets.mesh_pool, &renderer->device, at_bytes,
                                      values, count * sizeof *values, error);
  status = status == MJCL_OK
               ? mjcl_draft_write(path, encode, &(contents){&head, values, count}, error)
               : status;
  free(values);
  return status;
}

static bool are_possible(const mjcl_bake_facts* facts) {
  const uint32_t side = facts->grid_side;
  return mjcl_check_bands(facts->bands, NULL) == MJCL_OK && facts->is_glossy <= 1 &&
         (facts->color_count == 1 || facts->color_count == 3) &&
         (side ? side >= 4 && side <= MJCL_MAX_GRID_SIDE : facts->vertex_count > 0) &&
         mjcl_are_sane(facts->size, 3) && mjcl_are_sane(facts->grid_center, 3) &&
         mjcl_are_sane(facts->grid_half_size, 3);
}

// Free *values_out, whatever the status.
static mjcl_status read_file(const char* path, FILE* file, header* head, float** values_out,
                             mjcl_error* error) {
  MJCL_REQUIRE(
      fread(head, sizeof *head, 1, file) == 1 && memcmp(head->magic, magic, sizeof magic) == 0,
      "%s is no file of mjcl's radiance transfer, or is damaged at its start", path);
  MJCL_REQUIRE(head->version == VERSION,
               "%s is of version %u, and this mjcl reads version %d; bake it again", path,
               head->version, VERSION);
  MJCL_REQUIRE(are_possible(&head->facts), "%s is damaged: its header is not that of a bake", path);
  const size_t count = mjcl_bake_layout_of(&head->facts).end;
  uint64_t checksum;
  const size_t size_bytes = sizeof *head + count * sizeof(float) + sizeof checksum;
  struct stat status = {0};
  MJCL_REQUIRE(fstat(fileno(file), &status) == 0 && (size_t)status.st_size == size_bytes,
               "%s is damaged: it has %lld bytes, and its header calls for %zu", path,
               (long long)status.st_size, size_bytes);
  float* values = *values_out = malloc(count * sizeof *values);
  if (!values) {
    return MJCL_NO_MEMORY("a bake");
  }
  MJCL_REQUIRE(fread(values, sizeof *values, count, file) == count &&
                   fread(&checksum, sizeof checksum, 1, file) == 1 &&
                   checksum == checksum_of(head, values, count),
               "%s is damaged: its checksum does not match", path);
  return MJCL_OK;
}

static mjcl_status check_owner(const char* path, const mjcl_bake_facts* facts,
                               mjcl_renderer* renderer, const mjcl_geom* geom, mjcl_sites* sites,
                               mjcl_error* error) {
  mjcl_bake_facts own = *facts;
  MJCL_TRY(mjcl_sites_of_geom(renderer, geom, &own, sites, error));
  MJCL_REQUIRE(own.shape_hash == facts->shape_hash && own.vertex_count == facts->vertex_count,
               "%s belongs to another mesh or shape than that of geom %d", path, geom->object_id);
  MJCL_REQUIRE(mjcl_has_proportions(geom, facts->size),
               "%s was baked with the size (%g, %g, %g), and geom %d has other proportions", path,
               facts->size[0], facts->size[1], facts->size[2], geom->object_id);
  return MJCL_OK;
}

mjcl_status mjcl_transfer_load(mjcl_renderer* renderer, mjcl_object geom, const char* path,
                               mjcl_error* error) {
  mjcl_lighting* lighting;
  uint32_t index;
  MJCL_TRY(mjcl_lighting_of(renderer, &lighting, error));
  MJCL_TRY(mjcl_bakeable_geom(renderer, geom, &index, error));
  MJCL_REQUIRE(path, "path is NULL");
  FILE* file = fopen(path, "rbe");
  if (!file) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot open %s: %s", path, strerror(errno));
  }
  header head;
  float* values = NULL;
  mjcl_sites sites = {0};
  mjcl_status status = read_file(path, file, &head, &values, error);
  (void)fclose(file);
  if (status == MJCL_OK) {
    status = check_owner(path, &head.facts, renderer, &renderer->geoms.items[index], &sites, error);
  }
  if (status == MJCL_OK) {
    status = mjcl_bake_install(lighting, renderer, index, &head.facts, &sites, values, error);
  }
  mjcl_sites_free(&sites);
  free(values);
  return status;
}
