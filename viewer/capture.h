// Screenshots and recordings of the window, into new files in the current folder.
#ifndef MJCL_VIEWER_CAPTURE_H_
#define MJCL_VIEWER_CAPTURE_H_

#include <mjcl/video.h>

#include "canvas.h"

typedef struct capture_path {
  char text[MJCL_RUN_NAME_BYTES + 64];
} capture_path;

// Zeroed, it is not recording.
typedef struct recording {
  mjcl_video* video;
  capture_path path;
  canvas frame;  // of the size that the window had at the start
  double next_frame_s;
} recording;

// The file has the window's words as its description.
mjcl_status capture_screenshot(const canvas* c, const char* run_name, capture_path* path_out,
                               mjcl_error* error);

mjcl_status recording_start(recording* r, const canvas* c, const char* run_name, mjcl_error* error);
// Writes the canvas for each frame that has come due. A failure ends the recording.
mjcl_status recording_advance(recording* r, const canvas* c, mjcl_error* error);
mjcl_status recording_finish(recording* r, mjcl_error* error);

#endif  // MJCL_VIEWER_CAPTURE_H_
