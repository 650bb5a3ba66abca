#include "capture.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <spng.h>

#include "clock.h"
#include "draft.h"

enum { FRAMES_PER_S = 30, MOST_FRAMES_AT_ONCE = 6 };

static capture_path unused_path(const char* run_name, const char* ending) {
  const time_t now = time(NULL);
  struct tm local;
  char stamp[20] = "";
  (void)strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
  capture_path path;
  int number = 1;
  do {
    (void)snprintf(path.text, sizeof path.text, "mjcl-%s-%s-%d.%s", run_name, stamp, number++,
                   ending);
  } while (access(path.text, F_OK) == 0);
  return path;
}

static uint32_t width_px(const canvas* c) {
  return (uint32_t)cairo_image_surface_get_width(c->surface);
}

static uint32_t height_px(const canvas* c) {
  return (uint32_t)cairo_image_surface_get_height(c->surface);
}

// Free it. NULL if there is no memory.
static uint8_t* to_rgb(const canvas* c) {
  cairo_surface_flush(c->surface);
  const uint32_t* pixels = (const uint32_t*)cairo_image_surface_get_data(c->surface);
  const size_t count = (size_t)width_px(c) * height_px(c);
  uint8_t* rgb = malloc(3 * count);
  for (size_t i = 0; rgb && i < count; i++) {
    rgb[3 * i] = (uint8_t)(pixels[i] >> 16);
    rgb[3 * i + 1] = (uint8_t)(pixels[i] >> 8);
    rgb[3 * i + 2] = (uint8_t)pixels[i];
  }
  return rgb;
}

static const char* encode(FILE* file, const void* content) {
  const canvas* c = content;
  struct spng_ihdr header = {.width = width_px(c),
                             .height = height_px(c),
                             .bit_depth = 8,
                             .color_type = SPNG_COLOR_TYPE_TRUECOLOR};
  struct spng_text words = {.keyword = "Description",
                            .type = SPNG_ITXT,
                            .length = strlen(c->words),
                            .text = (char*)c->words,
                            .language_tag = "",
                            .translated_keyword = ""};
  uint8_t* rgb = to_rgb(c);
  spng_ctx* png = spng_ctx_new(SPNG_CTX_ENCODER);
  int code = rgb && png ? spng_set_png_file(png, file) : SPNG_EMEM;
  code = code ? code : spng_set_ihdr(png, &header);
  code = code ? code : spng_set_text(png, &words, 1);
  code = code ? code
              : spng_encode_image(png, rgb, (size_t)3 * header.width * header.height, SPNG_FMT_PNG,
                                  SPNG_ENCODE_FINALIZE);
  spng_ctx_free(png);
  free(rgb);
  return code == SPNG_OK ? NULL : spng_strerror(code);
}

mjcl_status capture_screenshot(const canvas* c, const char* run_name, capture_path* path_out,
                               mjcl_error* error) {
  *path_out = unused_path(run_name, "png");
  return mjcl_draft_write(path_out->text, encode, c, error);
}

static void drop(recording* r) {
  mjcl_video_destroy(r->video);
  canvas_free(&r->frame);
  *r = (recording){.path = r->path};
}

mjcl_status recording_start(recording* r, const canvas* c, const char* run_name,
                            mjcl_error* error) {
  r->path = unused_path(run_name, "mp4");
  const mjcl_video_desc desc = {.path = r->path.text,
                                .width_px = width_px(c),
                                .height_px = height_px(c),
                                .frames_per_s = FRAMES_PER_S};
  const mjcl_status status = canvas_resize(&r->frame, (int)desc.width_px, (int)desc.height_px, 1)
                                 ? mjcl_video_create(&desc, &r->video, error)
                                 : mjcl_fail(error, MJCL_ERROR_MEMORY, "no memory to record");
  if (status != MJCL_OK) {
    drop(r);
  }
  r->next_frame_s = mjcl_now_s();
  return status;
}

mjcl_status recording_advance(recording* r, const canvas* c, mjcl_error* error) {
  const double now_s = mjcl_now_s();
  if (!r->video || now_s < r->next_frame_s) {
    return MJCL_OK;
  }
  cairo_surface_flush(c->surface);
  const pictures window = {(uint32_t*)cairo_image_surface_get_data(c->surface), width_px(c),
                           height_px(c)};
  canvas_picture(&r->frame, &window, 0, (box){0, 0, r->frame.width, r->frame.height}, true);
  uint8_t* rgb = to_rgb(&r->frame);
  mjcl_status status = rgb ? MJCL_OK : mjcl_fail(error, MJCL_ERROR_MEMORY, "no memory to record");
  // Where ffmpeg cannot keep up, the video runs fast, and the window still answers.
  for (int i = 0; i < MOST_FRAMES_AT_ONCE && r->next_frame_s <= now_s && status == MJCL_OK; i++) {
    status = mjcl_video_write(r->video, rgb, error);
    r->next_frame_s += 1.0 / FRAMES_PER_S;
  }
  r->next_frame_s = r->next_frame_s > now_s ? r->next_frame_s : now_s;
  free(rgb);
  if (status != MJCL_OK) {
    drop(r);
  }
  return status;
}

mjcl_status recording_finish(recording* r, mjcl_error* error) {
  const mjcl_status status = r->video ? mjcl_video_finish(r->video, error) : MJCL_OK;
  drop(r);
  return status;
}
