// Looks at a ball of radius 0.5 m from 3 m away.
#include <cstdio>

#include <mjcl/mujoco.h>
#include <mjcl/mujoco_plugin.h>

int main() {
  mjSpec* spec = mj_parseXMLString(
      R"(<mujoco><worldbody><geom size="0.5"/><camera pos="0 0 3"/></worldbody></mujoco>)", nullptr,
      nullptr, 0);
  mjModel* model = mj_compile(spec, nullptr);
  mjData* data = mj_makeData(model);
  mj_forward(model, data);

  float depth_m = 0;
  mjcl_mujoco_desc desc{};
  desc.width_px = desc.height_px = 1;
  mjcl_frames frames{};
  frames.depth = &depth_m;

  mjcl_mujoco* renderer = nullptr;
  mjcl_error error;
  const bool failed = mjcl_plugin_register(&error) ||
                      mjcl_mujoco_create(model, &desc, &renderer, &error) ||
                      mjcl_mujoco_render(renderer, model, &data, 1, &frames, &error);
  if (failed) {
    std::puts(error.message);
  } else {
    std::printf("the ball is %.2f m away\n", depth_m);
  }
  mjcl_mujoco_destroy(renderer);
  mj_deleteData(data);
  mj_deleteModel(model);
  mj_deleteSpec(spec);
  return failed;
}
