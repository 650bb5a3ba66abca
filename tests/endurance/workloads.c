#include "workloads.h"

#include <check.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <mjcl/lighting.h>
#include <mjcl/memory.h>
#include <mjcl/mujoco.h>
#include <mjcl/mujoco_gradient.h>
#include <mjcl/sdf.h>
#include <mjcl/shader.h>
#include <mjcl/transfer.h>

#include "hash.h"

enum { SIDE_PX = 16, PIXEL_COUNT = SIDE_PX * SIDE_PX, ENV_COUNT = 2 };
enum { BOX = 1, GEM = 2, GEOM_COUNT = 4, MOST_FLOATS = 1 << 15 };

static const char xml[] =
    "<mujoco><visual><quality offsamples='0' numslices='6' numstacks='4'/></visual><asset>"
    "<texture name='t' type='2d' builtin='checker' width='4' height='4'/>"
    "<texture type='skybox' builtin='gradient' width='4' height='4'/>"
    "<material name='m' texture='t'/><hfield name='h' nrow='3' ncol='3' size='1 1 .2 .1'/>"
    "<mesh name='gem' vertex='0 0 0 .5 0 0 0 .5 0 0 0 .5'/></asset><deformable>"
    "<skin vertex='0 0 1 .4 0 1 0 .4 1' face='0 1 2'><bone body='b' bindpos='0 0 0' "
    "bindquat='1 0 0 0' vertid='0 1 2' vertweight='1 1 1'/></skin>"
    "<flex dim='2' body='b b b' vertex='-1 0 1 -.6 0 1 -1 .4 1' element='0 1 2'/></deformable>"
    "<worldbody><light pos='0 0 3'/><camera pos='0 0 3'/><site name='a' pos='-1 -1 1'/>"
    "<geom type='hfield' hfield='h' material='m'/><body name='b'><joint type='slide'/>"
    "<geom type='box' size='.3 .3 .3' pos='.5 -.5 .5' material='m'/><site name='c' pos='1 -1 1'/>"
    "<geom type='mesh' mesh='gem' pos='-.5 -.5 .5'/><geom size='.2' pos='.6 .6 .5'/></body>"
    "</worldbody><tendon><spatial width='.1'><site site='a'/><site site='c'/></spatial></tendon>"
    "</mujoco>";
static const double qpos[ENV_COUNT] = {0, 0.2};
static const mjcl_mujoco_states states = {.env_count = ENV_COUNT, .qpos = qpos};
static const mjcl_envs all_envs = {.env_count = ENV_COUNT};
static mjModel* model;

typedef struct {
  mjcl_mujoco* renderer;
  mjcl_renderer* core;
  mjcl_device_desc device;
  mjcl_error error;
  outcome outcome;
  char path[32];  // of a file to play with
  uint8_t rgb[ENV_COUNT * PIXEL_COUNT * 3];
  float depth[ENV_COUNT * PIXEL_COUNT];
  float floats[MOST_FLOATS];
} job;

// Not ck_assert, which writes to a file each time it passes.
#define STEP(call)                                                             \
  for (int tries = 0; (j->error.message[0] = 0, (call) != MJCL_OK); tries++) { \
    j->outcome.failure_count++;                                                \
    if (tries > 0 || !j->error.message[0]) {                                   \
      ck_abort_msg("%s: \"%s\"", #call, j->error.message);                     \
    }                                                                          \
  }

static void note(job* j, const void* bytes, size_t size_bytes) {
  j->outcome.hash = mjcl_hash_bytes(j->outcome.hash, bytes, size_bytes);
}

static mjcl_status render_and_wait(job* j, const mjcl_frames* frames) {
  const mjcl_status status = mjcl_mujoco_render_states(j->renderer, &states, frames, &j->error);
  return status == MJCL_OK ? mjcl_wait(j->core, &j->error) : status;
}

static void draw(job* j, bool no_wait) {
  memset(j->rgb, 0, sizeof j->rgb);
  const mjcl_frames frames = {.rgb = j->rgb, .depth = j->depth, .no_wait = no_wait};
  STEP(render_and_wait(j, &frames));
  note(j, j->rgb, sizeof j->rgb);
  note(j, j->depth, sizeof j->depth);
}

static void plain(job* j) { draw(j, false); }

static void batches(job* j) {
  draw(j, true);
  const float sizes[ENV_COUNT][GEOM_COUNT][3] = {{{1, 1, 1}, {0.1F, 0.2F, 0.3F}}};
  const float places[ENV_COUNT][3] = {{0, 0, 3}, {0, 1, 4}};
  const mjcl_array fields[] = {{"geom_size", sizes, 24, sizeof(float), true},
                               {"cam_pos", places, 6, sizeof(float), true},
                               {"light_pos", places, 6, sizeof(float), true}};
  STEP(mjcl_mujoco_set_fields(j->renderer, &all_envs, fields, 3, &j->error));
  STEP(mjcl_mujoco_upload(j->renderer, MJCL_ASSET_HFIELD, 0, &j->error));
  draw(j, false);
  mjcl_memory* memory;
  STEP(mjcl_memory_create(j->core, MJCL_MEMORY_HOST, 64, &memory, &j->error));
  mjcl_memory_release(memory);
}

static void geometry(job* j) {
  mjcl_topology topology;
  STEP(mjcl_mujoco_tessellate(j->renderer, &topology, &j->error));
  ck_assert_uint_le((size_t)topology.vertex_count * 3 * ENV_COUNT, MOST_FLOATS);
  const mjcl_vertices vertices = {.vertex_count = topology.vertex_count, .positions = j->floats};
  STEP(mjcl_mujoco_world_meshes(j->renderer, &states, &vertices, &j->error));
  note(j, j->floats, sizeof j->floats);

  mjcl_memory* memory;
  mjcl_calibration cameras[ENV_COUNT];
  STEP(mjcl_memory_create(j->core, MJCL_MEMORY_DEVICE, sizeof j->depth, &memory, &j->error));
  const mjcl_frames frames = {
      .rgb = j->rgb, .on_device.depth = memory->buffer, .calibration = cameras};
  STEP(render_and_wait(j, &frames));
  STEP(mjcl_memory_read(memory, j->depth, &j->error));
  mjcl_memory_release(memory);
  STEP(mjcl_point_cloud(j->core, ENV_COUNT, cameras, j->depth, j->floats, &j->error));
}

static void stand_in(job* j) {
  mjData* data = mj_makeData(model);
  mj_forward(model, data);
  mjvScene scene;
  mjvOption option;
  mjv_defaultScene(&scene);
  mjv_defaultOption(&option);
  mjv_makeScene(model, &scene, 16);
  mjv_updateScene(model, data, &option, NULL, &(mjvCamera){.type = mjCAMERA_FIXED}, mjCAT_ALL,
                  &scene);
  mjcl_visual* visual;
  const mjcl_visual_desc desc = {SIDE_PX, SIDE_PX, j->device};
  STEP(mjcl_visual_create(model, &desc, &visual, &j->error));
  STEP(mjcl_visual_render(visual, &scene, MJCL_VISUAL_DEPTH, j->floats, &j->error));
  mjcl_visual_destroy(visual);
  mjv_freeScene(&scene);
  mj_deleteData(data);
}

static void publishing(job* j) {
  STEP(mjcl_mujoco_publish(j->renderer, NULL, &j->error));
  STEP(mjcl_publish_next_whole(j->core, &j->error));
  draw(j, true);
}

static void distance_fields(job* j) {
  const mjcl_sdf ball = {
      .source = "return length(p) - params[0];", .params = (const float[]){0.2F}, .param_count = 1};
  STEP(mjcl_renderer_set_sdf(j->core, BOX, mjOBJ_GEOM, &ball, &j->error));
  STEP(mjcl_renderer_set_noise(j->core, 1, &(mjcl_noise){.colors = {{1}}}, 0, &j->error));
  const mjcl_backgrounds picture = {.rgb = (const uint8_t*)xml, .width_px = 3, .height_px = 2};
  STEP(mjcl_mujoco_set_background(j->renderer, NULL, &picture, &j->error));
  draw(j, false);
}

static void shaders(job* j) {
  const mjcl_shader shader = {.vertex = "",
                              .uniforms = &(mjcl_shader_field){"tint", 1, NULL},
                              .uniform_count = 1,
                              .textures = (const char*[]){"paper"},
                              .texture_count = 1,
                              .slices = 6,
                              .stacks = 4};
  const float values[] = {0.5F, 1};
  STEP(mjcl_renderer_set_shader(j->core, &shader, &j->error));
  STEP(mjcl_renderer_set_uniform(j->core, "tint", values, 1, ENV_COUNT, &j->error));
  const mjcl_shader_texture paper = {values, 2, 1, 1};
  STEP(mjcl_renderer_set_shader_texture(j->core, "paper", &paper, &j->error));
  draw(j, false);
}

static void lighting(job* j) {
  const float sky[4 * 2 * 3] = {1, 2, 3, 4};
  const mjcl_environment environment = {.values = sky, .width = 4, .height = 2, .bands = 2};
  STEP(mjcl_lighting_enable(j->core, true, &j->error));
  STEP(mjcl_lighting_set_environment(j->core, &environment, &j->error));
  const mjcl_object gem = {GEM, mjOBJ_GEOM};
  const mjcl_transfer_desc bake = {
      .light = MJCL_TRANSFER_INTERREFLECTED, .bounces = 1, .directions = 64};
  STEP(mjcl_transfer_bake(j->core, gem, &bake, &j->error));
  STEP(mjcl_transfer_save(j->core, gem, j->path, &j->error));
  STEP(mjcl_transfer_load(j->core, gem, j->path, &j->error));
  STEP(mjcl_transfer_apply(j->core, gem, sky, 1, j->floats, &j->error));
  draw(j, false);
  // This takes longer than all the rest, and a run that has had its failure would learn nothing.
  if (j->outcome.failure_count == 0) {
    const mjcl_brdf_desc brdf = {.layers = &(mjcl_brdf){.kind = MJCL_BRDF_GGX}, .layer_count = 1};
    STEP(mjcl_lighting_set_brdf(j->core, 1, &brdf, &j->error));
  }
}

static void gradients(job* j) {
  mjcl_tape* tape;
  STEP(mjcl_tape_create(&tape, &j->error));
  const mjcl_frames frames = {.rgb = j->rgb, .depth = j->depth, .tape = tape};
  STEP((mjcl_tape_clear(tape), render_and_wait(j, &frames)));
  const mjcl_field_gradient fields[] = {{"geom_pos", j->floats, (size_t)ENV_COUNT * GEOM_COUNT * 3},
                                        {"mesh_vert", j->floats + 100, (size_t)ENV_COUNT * 4 * 3}};
  const mjcl_mujoco_gradients wanted = {.fields = fields, .field_count = 2};
  const mjcl_pixel_gradients pixels = {.depth = j->depth};
  STEP(mjcl_mujoco_backward(j->renderer, tape, &pixels, &wanted, &j->error));
  mjcl_tape_destroy(tape);
}

static void calibration(job* j) {
  draw(j, false);
  const mjcl_calibrate_desc desc = {.depth = j->depth, .start_count = 1};
  mjcl_fit fit;
  STEP(mjcl_mujoco_calibrate(j->renderer, &states, &desc, &fit, &j->error));
  STEP(mjcl_fit_save(&fit, j->path, &j->error));
  STEP(mjcl_fit_load(j->path, &fit, &j->error));
  note(j, fit.pos, sizeof fit.pos);
}

#define WORKLOAD(function, device_count) \
  { #function, function, device_count }
static const struct {
  const char* name;
  void (*run)(job* j);
  uint32_t device_count;
} workloads[WORKLOAD_COUNT] = {WORKLOAD(plain, 1),      WORKLOAD(batches, 2),
                               WORKLOAD(geometry, 1),   WORKLOAD(stand_in, 1),
                               WORKLOAD(publishing, 1), WORKLOAD(distance_fields, 1),
                               WORKLOAD(shaders, 1),    WORKLOAD(lighting, 1),
                               WORKLOAD(gradients, 1),  WORKLOAD(calibration, 1)};

const char* workload_name(int workload) { return workloads[workload].name; }

outcome workload_run(int workload, uint32_t lanes) {
  job* j = calloc(1, sizeof *j);
  snprintf(j->path, sizeof j->path, "/tmp/mjcl é XXXXXX");
  close(mkstemp(j->path));
  j->device = (mjcl_device_desc){.lanes = lanes,
                                 .names = (const char*[]){"0", "0"},
                                 .name_count = workloads[workload].device_count};
  const mjcl_mujoco_desc desc = {.width_px = SIDE_PX, .height_px = SIDE_PX, .device = j->device};
  STEP(mjcl_mujoco_create(model, &desc, &j->renderer, &j->error));
  j->core = mjcl_mujoco_core(j->renderer);
  workloads[workload].run(j);
  note(j, j->floats, sizeof j->floats);
  mjcl_mujoco_destroy(j->renderer);
  unlink(j->path);
  const outcome result = j->outcome;
  free(j);
  return result;
}

void workloads_prepare(void) {
  char message[256] = "";
  mjSpec* spec = mj_parseXMLString(xml, NULL, message, sizeof message);
  ck_assert_msg(spec, "%s", message);
  model = mj_compile(spec, NULL);
  ck_assert_msg(model, "%s", mjs_getError(spec));
  mj_deleteSpec(spec);
}
