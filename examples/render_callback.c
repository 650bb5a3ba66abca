// Steps 1,024 environments on threads that know nothing of mjcl, and gets their frames in a
// callback.
//
//   render_callback examples/pendulum.xml
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <mjcl/mujoco.h>

enum { ENVS = 1024, THREADS = 4, STEPS = 40, EVERY = 8, WIDTH = 32, HEIGHT = 24 };

static mjModel* model;
static mjData* datas[ENVS];
static uint8_t rgb[ENVS][HEIGHT][WIDTH][3];

static mjcl_status on_frames(void* batch_count, const mjcl_frames* frames, mjcl_error* error) {
  (void)frames, (void)error;  // frames->rgb is `rgb`
  int unlike_first = 0;
  for (int env = 1; env < ENVS; env++) {
    unlike_first += memcmp(rgb[env], rgb[0], sizeof rgb[0]) != 0;
  }
  printf("batch %d: %d of %d frames differ from the first\n", ++*(int*)batch_count, unlike_first,
         ENVS);
  return MJCL_OK;
}

static void* step_share(void* share) {
  for (int step = 0; step < STEPS; step++) {
    for (int i = 0; i < ENVS / THREADS; i++) {
      mj_step(model, ((mjData**)share)[i]);
    }
  }
  return NULL;
}

static mjcl_status step_on_threads(mjcl_error* error) {
  pthread_t threads[THREADS];
  size_t started = 0;
  while (started < THREADS &&
         !pthread_create(&threads[started], NULL, step_share, datas + started * (ENVS / THREADS))) {
    started++;
  }
  for (size_t i = 0; i < started; i++) {
    pthread_join(threads[i], NULL);
  }
  return started == THREADS ? MJCL_OK : mjcl_fail(error, MJCL_ERROR_MEMORY, "no more threads");
}

static mjcl_status load_with_hook(const char* path, mjcl_error* error) {
  mjSpec* spec = mj_parseXML(path, NULL, error->message, sizeof error->message);
  if (!spec) {
    return MJCL_ERROR_ARGUMENT;
  }
  spec->memory = 1 << 16;  // each mjData would reserve megabytes
  mjcl_status status = mjcl_plugin_add_hook(spec, error);
  model = status == MJCL_OK ? mj_compile(spec, NULL) : NULL;
  if (status == MJCL_OK && !model) {
    status = mjcl_fail(error, MJCL_ERROR_ARGUMENT, "%s", mjs_getError(spec));
  }
  mj_deleteSpec(spec);
  return status;
}

static mjcl_status simulate(mjcl_mujoco* renderer, mjcl_error* error) {
  int batch_count = 0;
  const mjcl_callback_desc desc = {.every = EVERY,
                                   .frames = {.rgb = (uint8_t*)rgb},
                                   .on_frames = on_frames,
                                   .context = &batch_count};
  mjcl_callback* callback;
  mjcl_status status = mjcl_callback_attach(renderer, model, datas, ENVS, &desc, &callback, error);
  if (status == MJCL_OK) {
    status = step_on_threads(error);
  }
  // mj_step has no status, so a failure inside it comes out here.
  const mjcl_status callback_status = mjcl_callback_detach(callback, error);
  return callback_status != MJCL_OK ? callback_status : status;
}

int main(int argc, char** argv) {
  mjcl_error error = {"usage: render_callback MODEL.xml"};
  mjcl_status status = argc == 2 ? load_with_hook(argv[1], &error) : MJCL_ERROR_ARGUMENT;
  for (int env = 0; status == MJCL_OK && env < ENVS; env++) {
    datas[env] = mj_makeData(model);
    mju_fill(datas[env]->ctrl, 2.0 * env / ENVS - 1, (int)model->nu);
  }

  const mjcl_mujoco_camera camera = {.id = -1};
  const mjcl_mujoco_desc desc = {
      .width_px = WIDTH, .height_px = HEIGHT, .cameras = &camera, .camera_count = 1};
  mjcl_mujoco* renderer = NULL;
  if (status == MJCL_OK) {
    status = mjcl_mujoco_create(model, &desc, &renderer, &error);
  }
  if (status == MJCL_OK) {
    status = simulate(renderer, &error);
  }
  if (status != MJCL_OK) {
    fprintf(stderr, "%s\n", error.message);
  }

  mjcl_mujoco_destroy(renderer);
  for (int env = 0; env < ENVS; env++) {
    mj_deleteData(datas[env]);
  }
  mj_deleteModel(model);
  return status == MJCL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
