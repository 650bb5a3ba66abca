// Publishes a MuJoCo renderer for the viewer. The rest is in <mjcl/publish.h>, and takes
// mjcl_mujoco_core(renderer).
#ifndef MJCL_MUJOCO_PUBLISH_H_
#define MJCL_MUJOCO_PUBLISH_H_

#include <mjcl/mujoco_view.h>
#include <mjcl/publish.h>

#ifdef __cplusplus
extern "C" {
#endif

// As mjcl_publish. The labels, the free camera and the spares come from the model, so `desc` must
// have none: the spares are the geom groups and the cameras that the renderer leaves out.
MJCL_API mjcl_status mjcl_mujoco_publish(mjcl_mujoco* renderer, const mjcl_publish_desc* desc,
                                         mjcl_error* error);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_MUJOCO_PUBLISH_H_
