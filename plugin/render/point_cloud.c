// From depth pictures to world-space points.
#include "device/startup.h"
#include "render/submission.h"
#include "status.h"

enum { MAX_CHUNK_PICTURES = 1024, POINT_BYTES = 3 * sizeof(float) };

typedef struct {
  const mjcl_calibration* calibration;
  size_t picture_count;
  uint64_t first_pixels[MAX_CHUNK_PICTURES];
  size_t pixel_count;
  size_t width_px, height_px;  // the largest
} chunk;

// Takes as many of the `left` pictures as fit, and at least one.
static mjcl_status fill_chunk(chunk* c, size_t left, uint64_t chunk_bytes, mjcl_error* error) {
  do {
    const mjcl_calibration* camera = &c->calibration[c->picture_count];
    MJCL_REQUIRE(camera->width_px >= 1 && camera->width_px <= MJCL_MAX_SIDE_PX &&
                     camera->height_px >= 1 && camera->height_px <= MJCL_MAX_SIDE_PX,
                 "a calibration is for %u x %u pixels; each side must be from 1 to %d",
                 camera->width_px, camera->height_px, MJCL_MAX_SIDE_PX);
    const size_t pixel_count = c->pixel_count + (size_t)camera->width_px * camera->height_px;
    if (c->picture_count > 0 && pixel_count * (POINT_BYTES + sizeof(float)) > chunk_bytes) {
      break;
    }
    c->first_pixels[c->picture_count++] = c->pixel_count;
    c->pixel_count = pixel_count;
    c->width_px = camera->width_px > c->width_px ? camera->width_px : c->width_px;
    c->height_px = camera->height_px > c->height_px ? camera->height_px : c->height_px;
  } while (c->picture_count < left && c->picture_count < MAX_CHUNK_PICTURES);
  return MJCL_OK;
}

static mjcl_status enqueue_chunk(mjcl_renderer* renderer, cl_kernel kernel, const chunk* c,
                                 const float* depth, float* points, mjcl_buffer buffers[4],
                                 mjcl_error* error) {
  mjcl_device* device = &renderer->device;
  const void* inputs[3] = {c->calibration, c->first_pixels, depth};
  const size_t input_bytes[3] = {c->picture_count * sizeof *c->calibration,
                                 c->picture_count * sizeof *c->first_pixels,
                                 c->pixel_count * sizeof *depth};
  for (int i = 0; i < 3; i++) {
    MJCL_TRY(mjcl_buffer_reserve(device, &buffers[i], input_bytes[i], error));
    MJCL_TRY(mjcl_buffer_write(device, &buffers[i], 0, inputs[i], input_bytes[i], error));
  }
  MJCL_TRY(
      mjcl_buffer_for_output(device, &buffers[3], points, c->pixel_count * POINT_BYTES, error));
  const cl_mem arguments[4] = {buffers[0].memory, buffers[1].memory, buffers[2].memory,
                               buffers[3].memory};
  const size_t side = mjcl_is_wide(renderer) ? MJCL_PACKET_PX : 1;
  const mjcl_grid grid = mjcl_picture_grid(renderer, (c->width_px - 1) / side + 1,
                                           (c->height_px - 1) / side + 1, c->picture_count);
  MJCL_TRY(mjcl_device_launch(device, kernel, arguments, 4, grid, error));
  return mjcl_buffer_read(device, &buffers[3], points, c->pixel_count * POINT_BYTES, error);
}

mjcl_status mjcl_point_cloud(mjcl_renderer* renderer, size_t picture_count,
                             const mjcl_calibration* calibration, const float* depth, float* points,
                             mjcl_error* error) {
  MJCL_REQUIRE(renderer && (picture_count == 0 || (calibration && depth && points)),
               "the renderer, the calibration, the depth or the points are NULL");
  MJCL_TRY(mjcl_startup_check_process(error));
  mjcl_submission_join(renderer->submission);
  const mjcl_recipe recipe = {.features = MJCL_FEATURE_LENSES, .samples = 1};
  mjcl_program* program = NULL;
  cl_kernel kernel = NULL;
  MJCL_TRY(mjcl_programs_get(&renderer->stations[0].programs, &renderer->device, &recipe, &program,
                             error));
  MJCL_TRY(mjcl_program_kernel(program, "unproject", &kernel, error));

  mjcl_buffer buffers[4] = {0};
  mjcl_status status = MJCL_OK;
  for (size_t done = 0; done < picture_count && status == MJCL_OK;) {
    chunk c = {.calibration = calibration + done};
    status = fill_chunk(&c, picture_count - done, renderer->device.chunk_bytes, error);
    if (status == MJCL_OK) {
      status = enqueue_chunk(renderer, kernel, &c, depth, points, buffers, error);
    }
    status = mjcl_device_finish(&renderer->device, status, error);
    done += c.picture_count;
    depth += c.pixel_count;
    points += 3 * c.pixel_count;
  }
  for (int i = 0; i < 4; i++) {
    mjcl_buffer_release(&buffers[i]);
  }
  return status;
}
