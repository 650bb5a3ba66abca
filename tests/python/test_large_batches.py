"""A large batch copies what its environments share, which must never show in a picture."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from support import make_model, make_renderer

ENV_COUNT = 240
OUTPUTS = ("rgb", "depth", "segmentation", "normal", "color", "coverage")
ASSETS = """
  <asset>
    <texture type="skybox" builtin="checker" rgb1="0 0 1" rgb2="1 1 0" width="16" height="16"/>
    <material name="shiny" reflectance="0.5"/>
  </asset>"""

# The flyer is often out of view while its shadow or its reflection is not.
WORLD = """
  <geom type="plane" size="3 3 0.4" material="shiny"/>
  <geom type="box" size="0.2 0.2 0.3" pos="-0.8 0 0.3" rgba="0 1 0 1"/>
  <camera name="fixed" pos="0 -3 0.9" xyaxes="1 0 0 0 0.25 1"/>
  <camera name="aimed" mode="targetbody" target="flyer" pos="0 -3 1"/>
  <body name="flyer" pos="0 0 2">
    <freejoint/> <geom size="0.25" rgba="1 0 0 1"/>
    <camera name="chase" mode="track" pos="0 -3 -0.5" xyaxes="1 0 0 0 0.1 1"/>
    {on_flyer}
  </body>
  {in_world}"""

STILL_LIGHT = '<light pos="0 0 6" dir="0 0 -1"/>'
LIGHTS = {
    "a still light": {"in_world": STILL_LIGHT, "on_flyer": ""},
    "a moving light": {"in_world": "", "on_flyer": '<light pos="0.5 0 2" castshadow="false"/>'},
    "an aimed light": {
        "in_world": '<light pos="1 0 6" mode="targetbodycom" target="flyer"/>',
        "on_flyer": "",
    },
    "a late shadow light": {
        "in_world": '<light diffuse="0.01 0 0" castshadow="false"/>' * 9 + STILL_LIGHT,
        "on_flyer": "",
    },
}


@pytest.mark.parametrize("lights", LIGHTS)
def test_each_environment_is_as_if_rendered_alone(lights):
    model = make_model(WORLD.format(**LIGHTS[lights]), ASSETS)
    qpos = np.tile(model.qpos0, (ENV_COUNT, 1))
    qpos[:, :3] += np.random.default_rng(0).uniform(-1.5, 1.5, (ENV_COUNT, 3))
    qpos[[7, 8, 30]] = qpos[0]  # nothing varies in these
    qpos[11] = np.nan
    with make_renderer(model, 16, 70, 50, outputs=OUTPUTS, samples=4) as renderer:
        batch = renderer.render(qpos=qpos)
        assert len(np.unique(batch.rgb[:, 0], axis=0)) > ENV_COUNT // 2
        for env in range(ENV_COUNT):
            alone = renderer.render(qpos=qpos, envs=[env])
            for name in OUTPUTS:
                assert_array_equal(getattr(batch, name)[env], getattr(alone, name)[0], name)
