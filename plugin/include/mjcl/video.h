// Mosaics of many pictures, and video files of them, which the ffmpeg program encodes.
#ifndef MJCL_VIDEO_H_
#define MJCL_VIDEO_H_

#include <mjcl/core.h>

#ifdef __cplusplus
extern "C" {
#endif

// Pictures as the tiles of a near-square grid, which they fill row by row. Spare cells are black.
typedef struct mjcl_mosaic {
  uint32_t tile_count;  // 1 to INT32_MAX
  uint32_t tile_width_px;
  uint32_t tile_height_px;
} mjcl_mosaic;

MJCL_API uint32_t mjcl_mosaic_width_px(const mjcl_mosaic* mosaic);
MJCL_API uint32_t mjcl_mosaic_height_px(const mjcl_mosaic* mosaic);

// Copies row `y` of the mosaic of `rgb` (tile_count x height x width x 3) to `row_out`.
MJCL_API void mjcl_mosaic_row(const mjcl_mosaic* mosaic, const uint8_t* rgb, uint32_t y,
                              uint8_t* row_out);

// Zero means "default" in the last three fields.
typedef struct mjcl_video_desc {
  // Its ending chooses the format: .mp4, .webm, .gif, or .mkv, which is lossless. The first two
  // need even sides, so an odd one gains a black line at the right or the bottom.
  const char* path;
  uint32_t width_px;  // of one picture
  uint32_t height_px;
  uint32_t tile_count;  // the pictures of one frame, shown as a mosaic; default 1
  double frames_per_s;  // 0.01 to 1000; default 30
  bool bottom_up;       // the last row comes first, as glReadPixels gives it
} mjcl_video_desc;

typedef struct mjcl_video mjcl_video;

// Whether `path` has one of the endings above, in either case.
MJCL_API bool mjcl_video_has_ending(const char* path);

// Starts the ffmpeg on PATH. Nothing appears or changes at `path` before mjcl_video_finish.
MJCL_API mjcl_status mjcl_video_create(const mjcl_video_desc* desc, mjcl_video** video_out,
                                       mjcl_error* error);

// Adds a frame: (tile_count x height x width x 3). It waits while ffmpeg is behind.
MJCL_API mjcl_status mjcl_video_write(mjcl_video* video, const uint8_t* rgb, mjcl_error* error);

// Waits for ffmpeg and puts the whole file in place. The video takes no more frames.
MJCL_API mjcl_status mjcl_video_finish(mjcl_video* video, mjcl_error* error);

// Drops a video that was not finished.
MJCL_API void mjcl_video_destroy(mjcl_video* video);

#ifdef __cplusplus
}
#endif

#endif  // MJCL_VIDEO_H_
