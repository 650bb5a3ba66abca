// Feeds raw frames to an ffmpeg process. No text of the caller's reaches its command line.
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <mjcl/video.h>

#include "draft.h"
#include "status.h"

extern char** environ;

enum { MAX_FORMAT_WORDS = 11 };

typedef struct {
  const char* ending;
  const char* words[MAX_FORMAT_WORDS];  // ffmpeg's output options
} video_format;

// What browsers play. They take untagged video for BT.709, and ffmpeg's default is BT.601.
#define PLAYABLE                                                                      \
  "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709,format=yuv420p", \
      "-colorspace", "bt709"

static const video_format formats[] = {
    {".mp4", {"-f", "mp4", PLAYABLE, "-crf", "18", "-movflags", "+faststart"}},
    {".webm", {"-f", "webm", PLAYABLE, "-crf", "24", "-b:v", "0"}},
    {".gif", {"-f", "gif", "-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"}},
    {".mkv", {"-f", "matroska", "-c:v", "ffv1"}},
};

struct mjcl_video {
  mjcl_mosaic mosaic;
  bool bottom_up;
  uint8_t* frame;  // the mosaic
  bool has_frames;
  pid_t owner;   // a forked child has a copy of this struct, but ffmpeg is not its to stop
  pid_t ffmpeg;  // 0 once it has ended
  // ffmpeg's three streams. The input is a socket: unlike a pipe it can be written to without
  // SIGPIPE, and be ended although a forked child still holds it.
  int input, output, log;
  char target[PATH_MAX];
};

static const video_format* format_of(const char* path) {
  const char* ending = path ? strrchr(path, '.') : NULL;
  for (size_t i = 0; ending && i < sizeof formats / sizeof *formats; i++) {
    if (strcasecmp(ending, formats[i].ending) == 0) {
      return &formats[i];
    }
  }
  return NULL;
}

bool mjcl_video_has_ending(const char* path) { return format_of(path) != NULL; }

// Returns an errno, or 0.
static int spawn(const char* const* words, const int streams[3], pid_t* process_out) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  int code = posix_spawn_file_actions_init(&actions);
  if (code != 0) {
    return code;
  }
  code = posix_spawnattr_init(&attributes);
  if (code == 0) {
    // In a group of its own it misses a Ctrl-C, after which the caller can still finish the video.
    code = posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    for (int i = 0; i < 3 && code == 0; i++) {
      code = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    }
    if (code == 0) {
      code = posix_spawnp(process_out, *words, &actions, &attributes, (char* const*)words, environ);
    }
    posix_spawnattr_destroy(&attributes);
  }
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

static mjcl_status start_ffmpeg(mjcl_video* video, const mjcl_video_desc* desc, int its_input,
                                mjcl_error* error) {
  MJCL_TRY(mjcl_draft_open(video->target, &video->output, error));
  MJCL_TRY(mjcl_draft_open(video->target, &video->log, error));

  char size[32], rate[32];
  snprintf(size, sizeof size, "%ux%u", mjcl_mosaic_width_px(&video->mosaic),
           mjcl_mosaic_height_px(&video->mosaic));
  // As a fraction, since the locale may write a decimal comma.
  snprintf(rate, sizeof rate, "%.0f/1000",
           1000 * (desc->frames_per_s != 0 ? desc->frames_per_s : 30));
  const char* words[16 + MAX_FORMAT_WORDS] = {
      "ffmpeg", "-loglevel",   "error", "-y",         "-f", "rawvideo", "-pixel_format",
      "rgb24",  "-video_size", size,    "-framerate", rate, "-i",       "pipe:0"};
  size_t count = 0;
  while (words[count]) {
    count++;
  }
  for (const char* const* word = format_of(desc->path)->words; *word; word++) {
    words[count++] = *word;
  }
  words[count] = "file:/dev/fd/1";  // as a file, because ffmpeg does not seek in "pipe:1"

  const int code = spawn(words, (int[]){its_input, video->output, video->log}, &video->ffmpeg);
  if (code != 0) {
    video->ffmpeg = 0;
    return mjcl_fail(error, MJCL_ERROR_SYSTEM,
                     "cannot start ffmpeg: %s. A video needs that program on PATH "
                     "(on Debian or Ubuntu: apt install ffmpeg)",
                     strerror(code));
  }
  return MJCL_OK;
}

static mjcl_status start(mjcl_video* video, const mjcl_video_desc* desc, mjcl_error* error) {
  const uint32_t width = mjcl_mosaic_width_px(&video->mosaic);
  const uint32_t height = mjcl_mosaic_height_px(&video->mosaic);
  MJCL_REQUIRE(width <= MJCL_MAX_SIDE_PX && height <= MJCL_MAX_SIDE_PX,
               "%u pictures of %ux%u make a video of %ux%u; its sides must be at most %d",
               video->mosaic.tile_count, desc->width_px, desc->height_px, width, height,
               MJCL_MAX_SIDE_PX);
  video->frame = malloc((size_t)width * height * 3);
  if (!video->frame) {
    return MJCL_NO_MEMORY("a frame of the video");
  }
  MJCL_TRY(mjcl_draft_target(desc->path, video->target, error));

  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return mjcl_fail(error, MJCL_ERROR_SYSTEM, "cannot connect to ffmpeg: %s", strerror(errno));
  }
  video->input = ends[1];
  const mjcl_status status = start_ffmpeg(video, desc, ends[0], error);
  close(ends[0]);
  return status;
}

static mjcl_status check_desc(const mjcl_video_desc* desc, mjcl_error* error) {
  MJCL_REQUIRE(desc && desc->path, "the video's desc or its path is NULL");
  MJCL_REQUIRE(format_of(desc->path), "path is '%s'; it must end in .mp4, .webm, .gif or .mkv",
               desc->path);
  MJCL_REQUIRE(desc->width_px - 1 < MJCL_MAX_SIDE_PX && desc->height_px - 1 < MJCL_MAX_SIDE_PX,
               "a picture of the video is %ux%u; its sides must be from 1 to %d", desc->width_px,
               desc->height_px, MJCL_MAX_SIDE_PX);
  MJCL_REQUIRE(desc->tile_count <= INT32_MAX, "tile_count is %u; it must be at most %d",
               desc->tile_count, INT32_MAX);
  const double rate = desc->frames_per_s;
  MJCL_REQUIRE(rate == 0 || (rate >= 0.01 && rate <= 1000),
               "the video's frames per second are %g; they must be from 0.01 to 1000", rate);
  return MJCL_OK;
}

mjcl_status mjcl_video_create(const mjcl_video_desc* desc, mjcl_video** video_out,
                              mjcl_error* error) {
  MJCL_REQUIRE(video_out, "video_out is NULL");
  *video_out = NULL;
  MJCL_TRY(check_desc(desc, error));
  mjcl_video* video = malloc(sizeof *video);
  if (!video) {
    return MJCL_NO_MEMORY("a video");
  }
  *video = (mjcl_video){
      .mosaic = {desc->tile_count ? desc->tile_count : 1, desc->width_px, desc->height_px},
      .bottom_up = desc->bottom_up,
      .owner = getpid(),
      .input = -1,
      .output = -1,
      .log = -1};
  const mjcl_status status = start(video, desc, error);
  if (status == MJCL_OK) {
    *video_out = video;
  } else {
    mjcl_video_destroy(video);
  }
  return status;
}

// Returns whether ffmpeg succeeded.
static bool wait_for_ffmpeg(mjcl_video* video) {
  shutdown(video->input, SHUT_WR);
  int status = -1;
  while (waitpid(video->ffmpeg, &status, 0) < 0 && errno == EINTR) {
  }
  video->ffmpeg = 0;
  return status == 0;
}

static mjcl_status ffmpeg_failure(const mjcl_video* video, mjcl_error* error) {
  char said[1024];
  ssize_t length = pread(video->log, said, sizeof said, 0);
  while (length > 0 && said[length - 1] == '\n') {
    length--;
  }
  return mjcl_fail(error, MJCL_ERROR_SYSTEM, "ffmpeg failed to write %s%s%.*s", video->target,
                   length > 0 ? ": " : "", length > 0 ? (int)length : 0, said);
}

static mjcl_status check_running(const mjcl_video* video, mjcl_error* error) {
  MJCL_REQUIRE(video, "the video is NULL");
  MJCL_REQUIRE(video->owner == getpid(), "%s belongs to the process that this one was forked from",
               video->target);
  MJCL_REQUIRE(video->ffmpeg, "%s is finished or has failed; make a new video", video->target);
  return MJCL_OK;
}

mjcl_status mjcl_video_write(mjcl_video* video, const uint8_t* rgb, mjcl_error* error) {
  MJCL_TRY(check_running(video, error));
  MJCL_REQUIRE(rgb, "rgb is NULL");
  const size_t row_bytes = (size_t)mjcl_mosaic_width_px(&video->mosaic) * 3;
  const uint32_t height = mjcl_mosaic_height_px(&video->mosaic);
  const uint32_t tile_height = video->mosaic.tile_height_px;
  for (uint32_t y = 0; y < height; y++) {
    const uint32_t flipped_y = y + tile_height - 1 - 2 * (y % tile_height);
    mjcl_mosaic_row(&video->mosaic, rgb, video->bottom_up ? flipped_y : y,
                    video->frame + y * row_bytes);
  }
  for (size_t done = 0, total = height * row_bytes; done < total;) {
    const ssize_t sent = send(video->input, video->frame + done, total - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      wait_for_ffmpeg(video);
      return ffmpeg_failure(video, error);
    }
    done += sent > 0 ? (size_t)sent : 0;
  }
  video->has_frames = true;
  return MJCL_OK;
}

mjcl_status mjcl_video_finish(mjcl_video* video, mjcl_error* error) {
  MJCL_TRY(check_running(video, error));
  MJCL_REQUIRE(video->has_frames, "%s has no frames; write at least one", video->target);
  return wait_for_ffmpeg(video) ? mjcl_draft_publish(video->output, video->target, error)
                                : ffmpeg_failure(video, error);
}

void mjcl_video_destroy(mjcl_video* video) {
  if (!video) {
    return;
  }
  if (video->ffmpeg && video->owner == getpid()) {
    kill(video->ffmpeg, SIGKILL);
    wait_for_ffmpeg(video);
  }
  const int files[] = {video->input, video->output, video->log};
  for (size_t i = 0; i < 3; i++) {
    if (files[i] >= 0) {
      close(files[i]);
    }
  }
  free(video->frame);
  free(video);
}
