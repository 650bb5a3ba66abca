// The viewer's own renderer, which draws what the run has published in ways that the run does not.
#ifndef MJCL_VIEWER_STUDIO_H_
#define MJCL_VIEWER_STUDIO_H_

#include "view.h"

// Zeroed but for the first two fields, it is ready. OpenCL starts with the first shot.
typedef struct studio {
  const mjcl_watch* watch;
  const char* device;
  mjcl_renderer* renderer;
  uint64_t asset_revision;
} studio;

void studio_close(studio* s);

run_facts studio_facts(const studio* s, const mjcl_snapshot* snapshot, const view* v);

// The view's camera, with its focal lengths and its far plane filled in.
mjcl_camera studio_camera(const mjcl_snapshot* snapshot, const view* v);

mjcl_status studio_shoot(studio* s, const mjcl_snapshot* snapshot, const view* v,
                         const mjcl_camera* camera, const mjcl_frames* frames, mjcl_error* error);

// The body that carries what `segmentation` calls so, or NO_BODY.
int32_t studio_body_of(const mjcl_snapshot* snapshot, int32_t object_type, int32_t object_id);

#endif  // MJCL_VIEWER_STUDIO_H_
