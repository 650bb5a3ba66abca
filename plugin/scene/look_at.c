// Aims a camera.
#include "space.h"
#include "status.h"

mjcl_status mjcl_look_at(mjcl_camera* camera, const float pos[3], const float target[3],
                         const float up[3], mjcl_error* error) {
  MJCL_REQUIRE(camera && pos && target && up, "the camera, pos, target or up is NULL");
  const mjcl_vec back = mjcl_unit(mjcl_minus(mjcl_load(pos), mjcl_load(target)));
  const mjcl_vec side = mjcl_cross(mjcl_unit(mjcl_load(up)), back);
  MJCL_REQUIRE(mjcl_length(side) > 1e-6,
               "a camera at %g %g %g cannot look at %g %g %g with %g %g %g up; the target must be "
               "elsewhere, and up must not be along the line to it",
               pos[0], pos[1], pos[2], target[0], target[1], target[2], up[0], up[1], up[2]);
  const mjcl_vec right = mjcl_unit(side);
  const mjcl_vec above = mjcl_cross(back, right);
  const double rows[9] = {right.x, above.x, back.x,  right.y, above.y,
                          back.y,  right.z, above.z, back.z};
  mjcl_quat_from_matrix(rows, camera->quat);
  mjcl_store(mjcl_load(pos), camera->mount.pos);
  return MJCL_OK;
}
