// From a tape and the gradients by its pixels to the gradients by its scenes.
#include <stdlib.h>

#include "gradient/request.h"
#include "lighting/lighting.h"
#include "render/pass.h"
#include "status.h"

// The arguments of the kernel, which borrow a station's buffers for outputs.
enum { COLOR, DEPTH, COVERAGE, LEDGER, DIGITS, ARGUMENT_COUNT };

typedef struct {
  const mjcl_request* request;
  const float* pixels[LEDGER];
  const mjcl_take* take;
  size_t first_row;  // the take's, on the tape
} errand;

static size_t env_floats(const mjcl_renderer* renderer, int output) {
  return (output == COLOR ? 3 : 1) * renderer->pixel_count;
}

static size_t env_digit_bytes(const mjcl_request* request) {
  return (size_t)request->ledger->sum_count * MJCL_SUM_DIGITS * sizeof(int32_t);
}

// The kernel only reads it.
static mjcl_status send(const mjcl_chunk* chunk, int argument, const void* host, size_t size_bytes,
                        cl_mem arguments[ARGUMENT_COUNT], mjcl_error* error) {
  mjcl_device* device = chunk->station->device;
  mjcl_buffer* buffer = &chunk->station->outputs[argument];
  MJCL_TRY(mjcl_buffer_for_output(device, buffer, (void*)host, size_bytes, error));
  arguments[argument] = buffer->memory;
  return buffer->is_borrowed ? MJCL_OK
                             : mjcl_buffer_write(device, buffer, 0, host, size_bytes, error);
}

static mjcl_grid backward_grid(const mjcl_chunk* chunk) {
  const mjcl_renderer* renderer = chunk->renderer;
  const bool is_wide = mjcl_is_wide(renderer);
  const size_t side_px = (size_t)MJCL_GRADIENT_TILE(renderer->device.choice.info.lanes) *
                         (is_wide ? MJCL_PACKET_PX : 1);
  size_t width = 1, height = 1;
  for (size_t i = 0; i < renderer->cameras.count; i++) {
    const mjcl_camera* camera = &renderer->cameras.items[i];
    width = camera->width_px > width ? camera->width_px : width;
    height = camera->height_px > height ? camera->height_px : height;
  }
  const size_t group = is_wide ? 1 : 4;
  return (mjcl_grid){{(width - 1) / side_px + 1, (height - 1) / side_px + 1,
                      chunk->env_count * renderer->cameras.count},
                     {group, group, 1}};
}

static mjcl_status read_chunk(const mjcl_chunk* chunk, const int32_t* digits, mjcl_error* error) {
  const errand* e = chunk->context;
  const mjcl_ledger* ledger = e->request->ledger;
  mjcl_wrench* bodies = malloc((chunk->job->body_count + 1) * sizeof *bodies);
  mjcl_status status = bodies ? MJCL_OK : MJCL_NO_MEMORY("the gradients");
  for (size_t i = 0; status == MJCL_OK && i < chunk->env_count; i++) {
    const mjcl_sums sums = {ledger, digits + i * ledger->sum_count * MJCL_SUM_DIGITS};
    const size_t row = e->first_row + chunk->first + i;
    if (sums.digits[0]) {
      status = MJCL_REFUSE(
          "in environment %zu, color, depth or coverage holds NaN or an infinity, or is so large "
          "that a term passes 1e14; the gradient by each pixel must be finite",
          row);
      break;
    }
    // The staged poses are the take's, but zeros where it has diverged.
    const char* staged = chunk->station->staging.items;
    mjcl_taken_env env = mjcl_take_env(e->take, chunk->first + i);
    env.body_pos = (const float*)(staged + chunk->job->body_pos_at) + 3 * i * env.scene.body_count;
    env.body_quat =
        (const float*)(staged + chunk->job->body_quat_at) + 4 * i * env.scene.body_count;
    env.extra_geoms = (const mjcl_geom*)(staged + chunk->job->extras_at) + i * env.extra_geom_count;
    mjcl_chain_sums(sums, &env, bodies, e->request->gradients, row);
    status = mjcl_request_read(e->request, chunk->renderer, sums, row, error);
  }
  free(bodies);
  return status;
}

static mjcl_status launch_kernels(const mjcl_chunk* chunk, mjcl_error* error) {
  const errand* e = chunk->context;
  cl_mem arguments[ARGUMENT_COUNT] = {0};
  for (int i = 0; i < LEDGER; i++) {
    const size_t floats = env_floats(chunk->renderer, i);
    MJCL_TRY(e->pixels[i] ? send(chunk, i, e->pixels[i] + (e->first_row + chunk->first) * floats,
                                 chunk->env_count * floats * sizeof(float), arguments, error)
                          : MJCL_OK);
  }
  MJCL_TRY(send(chunk, LEDGER, e->request->ledger, e->request->ledger_bytes, arguments, error));
  mjcl_device* device = chunk->station->device;
  const size_t size_bytes = chunk->env_count * env_digit_bytes(e->request);
  MJCL_TRY(mjcl_buffer_reserve(device, &chunk->station->outputs[DIGITS], size_bytes, error));
  arguments[DIGITS] = chunk->station->outputs[DIGITS].memory;
  MJCL_TRY(mjcl_device_check(clEnqueueFillBuffer(device->queue, arguments[DIGITS], &(cl_int4){0},
                                                 sizeof(cl_int4), 0, size_bytes, 0, NULL, NULL),
                             "clEnqueueFillBuffer", error));

  MJCL_TRY(mjcl_chunk_place(chunk, NULL, error));
  MJCL_TRY(mjcl_chunk_skin(chunk, error));
  MJCL_TRY(mjcl_chunk_cull(chunk, error));
  MJCL_TRY(
      mjcl_chunk_launch(chunk, "backward", arguments, ARGUMENT_COUNT, backward_grid(chunk), error));

  cl_int code;
  int32_t* digits = clEnqueueMapBuffer(device->queue, arguments[DIGITS], CL_TRUE, CL_MAP_READ, 0,
                                       size_bytes, 0, NULL, NULL, &code);
  MJCL_TRY(mjcl_device_check(code, "clEnqueueMapBuffer", error));
  const mjcl_status status = read_chunk(chunk, digits, error);
  code = clEnqueueUnmapMemObject(device->queue, arguments[DIGITS], digits, 0, NULL, NULL);
  return status == MJCL_OK ? mjcl_device_check(code, "clEnqueueUnmapMemObject", error) : status;
}

static mjcl_status run_take(mjcl_renderer* renderer, const mjcl_take* take, void* context,
                            mjcl_error* error) {
  errand* e = context;
  e->take = take;
  MJCL_REQUIRE(!(take->scene.look.flags & MJCL_LOOK_WIREFRAME), "a wireframe has no gradient");
  bool* diverged = e->request->gradients->diverged;
  mjcl_pass pass = {.diverged = diverged ? diverged + e->first_row : NULL,
                    .launch = launch_kernels,
                    .context = e,
                    .other_env_bytes = env_digit_bytes(e->request),
                    .uses_all_devices = true};
  for (int i = 0; i < LEDGER; i++) {
    pass.other_env_bytes += e->pixels[i] ? env_floats(renderer, i) * sizeof(float) : 0;
  }
  MJCL_TRY(mjcl_job_plan(renderer, &take->batch, &pass.plan, error));
  mjcl_recipe* recipe = &pass.plan.recipe;
  recipe->features = e->pixels[COLOR] ? recipe->features | MJCL_FEATURE_COLOR
                                      : recipe->features & ~(uint32_t)MJCL_FEATURE_MIRROR;
  recipe->features |= MJCL_FEATURE_GRADIENT;
  recipe->samples = 1;
  MJCL_TRY(mjcl_job_plan_parts(renderer, &take->batch, &pass.plan, error));
  if (recipe->features & MJCL_FEATURE_HARMONICS) {
    MJCL_TRY(mjcl_lighting_check_gradient(renderer, e->request->ledger, error));
  }
  return mjcl_pass_run(renderer, &pass, &take->batch, error);
}

mjcl_status mjcl_backward(mjcl_renderer* renderer, const mjcl_tape* tape,
                          const mjcl_pixel_gradients* pixels, const mjcl_gradients* gradients,
                          mjcl_error* error) {
  MJCL_REQUIRE(renderer && tape && pixels && gradients,
               "the renderer, the tape, the pixels or the gradients are NULL");
  MJCL_REQUIRE(pixels->color || pixels->depth || pixels->coverage,
               "none of color, depth and coverage is given; at least one is needed");
  MJCL_TRY(mjcl_renderer_check_ready(renderer, error));
  MJCL_TRY(mjcl_tape_check(tape, renderer, error));
  if (tape->env_count == 0) {
    return MJCL_OK;
  }
  mjcl_request request;
  mjcl_status status = mjcl_request_open(&request, renderer, tape, gradients, error);
  errand e = {.request = &request, .pixels = {pixels->color, pixels->depth, pixels->coverage}};
  for (size_t i = 0; status == MJCL_OK && i < tape->takes.count; i++) {
    status = mjcl_take_replay(&tape->takes.items[i], renderer, run_take, &e, error);
    e.first_row += tape->takes.items[i].batch.env_count;
  }
  mjcl_request_close(&request);
  return status;
}
