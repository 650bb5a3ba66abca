#include "export.h"

#include <stdlib.h>

#include "model.h"
#include "obj.h"
#include "report.h"
#include "rollout.h"

// Free the positions afterwards, whether this fails or not.
static bool make_meshes(mjcl_mujoco* renderer, const mjtNum* qpos, cli_meshes* meshes) {
  mjcl_error error;
  if (mjcl_mujoco_tessellate(renderer, &meshes->topology, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  const uint32_t count = meshes->topology.vertex_count;
  if (count == 0) {
    return report_error("the model shows nothing, so there is no mesh to write");
  }
  float* vectors = calloc(count, 6 * sizeof *vectors);
  if (!vectors) {
    return report_error("no memory for %u vertices", count);
  }
  meshes->vertices = (mjcl_vertices){count, vectors, vectors + 3 * (size_t)count, NULL};

  bool has_diverged = false;
  mjcl_vertices target = meshes->vertices;
  target.diverged = &has_diverged;
  const mjcl_mujoco_states states = {.env_count = 1, .qpos = qpos};
  const mjcl_status status = mjcl_mujoco_world_meshes(renderer, &states, &target, &error);
  model_report_warnings(renderer);
  if (status != MJCL_OK) {
    return report_error("%s", error.message);
  }
  return !has_diverged || report_error("the environment has diverged; lower --steps");
}

static bool export_state(const cli_options* options, const mjModel* model, const mjtNum* qpos) {
  const mjcl_mujoco_desc desc = {.device = {.name = options->device}};
  mjcl_mujoco* renderer;
  mjcl_error error;
  if (mjcl_mujoco_create(model, &desc, &renderer, &error) != MJCL_OK) {
    return report_error("%s", error.message);
  }
  printf("device     %s\n", mjcl_renderer_device(mjcl_mujoco_core(renderer))->name);
  cli_meshes meshes = {.model = model};
  const bool ok = make_meshes(renderer, qpos, &meshes) && obj_write(options->output_path, &meshes);
  free(meshes.vertices.positions);
  mjcl_mujoco_destroy(renderer);
  return ok;
}

static void take_steps(cli_rollout* rollout, uint32_t count) {
  for (uint32_t step = 0; step < count; step++) {
    report_progress("stepping", (double)step / count);
    rollout_step(rollout);
  }
  report_progress_end();
}

bool export_meshes(const cli_options* options) {
  mjModel* model = model_load(options->model_path);
  cli_rollout* rollout = model ? rollout_create(model, 1) : NULL;
  if (rollout) {
    take_steps(rollout, options->step_count);
  }
  const bool ok = rollout && export_state(options, model, rollout_qpos(rollout));
  rollout_destroy(rollout);
  mj_deleteModel(model);
  return ok;
}
