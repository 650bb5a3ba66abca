// From Brax's links to body poses.
#include <string.h>

#include <mjcl/brax.h>

#include "status.h"

static void prepend_world(const mjcl_brax_links* links, const float* link_rows,
                          const float* world_row, size_t row_floats, float* body_rows) {
  const size_t link_floats = links->link_count * row_floats;
  for (size_t env = 0; env < links->env_count; env++) {
    float* bodies = body_rows + env * (row_floats + link_floats);
    memcpy(bodies, world_row, row_floats * sizeof *bodies);
    if (link_floats > 0) {
      memcpy(bodies + row_floats, link_rows + env * link_floats, link_floats * sizeof *bodies);
    }
  }
}

mjcl_status mjcl_brax_poses(const mjcl_brax_links* links, size_t body_count, float* body_pos_out,
                            float* body_quat_out, mjcl_error* error) {
  MJCL_REQUIRE(links, "links is NULL; it must point to an mjcl_brax_links");
  MJCL_REQUIRE(body_count > 0, "body_count is 0; it must be at least 1, for the world");
  MJCL_REQUIRE(
      links->link_count == body_count - 1,
      "the state has %zu links, but the model has %zu bodies besides the world; Brax fuses "
      "bodies without joints, so make the renderer from sys.mj_model",
      links->link_count, body_count - 1);
  if (links->env_count == 0) {
    return MJCL_OK;
  }
  MJCL_REQUIRE(links->link_count == 0 || (links->pos && links->rot),
               "links.%s is NULL; it must hold a row for each link", links->pos ? "rot" : "pos");
  MJCL_REQUIRE(body_pos_out && body_quat_out, "%s is NULL; it receives a row for each body",
               body_pos_out ? "body_quat_out" : "body_pos_out");

  prepend_world(links, links->pos, (const float[]){0, 0, 0}, 3, body_pos_out);
  prepend_world(links, links->rot, (const float[]){1, 0, 0, 0}, 4, body_quat_out);
  return MJCL_OK;
}
