"""A small task that edits its own model, and what its pictures must be."""

import pickle

import gymnasium
import mujoco
import numpy as np

import mjcl
from support import make_model

WIDTH, HEIGHT = 40, 28
SIZE = {"width": WIDTH, "height": HEIGHT}
EDITED = ("geom_pos", "site_pos", "body_pos", "hfield_data")

_drawn = {}


def make_goal_model():
    return make_model(
        """
        <light pos="0.5 -0.5 3" dir="0 0 -1" directional="true"/>
        <camera name="side" pos="0 -2.2 1.6" xyaxes="1 0 0 0 1 1.6"/>
        <camera name="top" pos="0 0 3"/>
        <geom type="hfield" hfield="ground" rgba="0.4 0.5 0.4 1" contype="0" conaffinity="0"/>
        <body name="stand" pos="0.6 0 0.5">
          <geom name="goal" size="0.15" pos="0.01 0 0.3" rgba="0 0 1 1"/>
          <geom type="box" size="0.1 0.1 0.1"/>
          <site name="mark" size="0.12" pos="0 0.3 0" rgba="1 1 0 1"/>
        </body>
        <body name="hand" mocap="true" pos="0 0.6 0.6"><geom size="0.1" rgba="0 1 1 1"/></body>
        <body pos="-0.7 -0.3 0.5">
          <joint type="slide" axis="1 0 0"/>
          <geom size="0.2" rgba="1 0 0 1" contype="0" conaffinity="0"/>
        </body>""",
        """
        <option timestep="0.1"/>
        <asset><hfield name="ground" nrow="4" ncol="4" size="1.5 1.5 0.3 0.1"/></asset>""",
    )


class Goal(gymnasium.Env):
    """A ball slides for two to four steps. Each reset draws new values of the fields `edited`."""

    metadata = {"render_fps": 10}  # noqa: RUF012
    observation_space = gymnasium.spaces.Box(-10, 10, (1,), np.float64)
    action_space = gymnasium.spaces.Box(-1, 1, (1,), np.float32)

    def __init__(self, edited=EDITED):
        self.model = make_goal_model()
        self.data = mujoco.MjData(self.model)
        self.edited = edited

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        model, uniform = self.model, self.np_random.uniform
        rows = {
            "geom_pos": model.geom("goal").pos,
            "site_pos": model.site("mark").pos,
            "body_pos": model.body("stand").pos,
            "hfield_data": model.hfield_data,
        }
        for name in self.edited:
            rows[name][:] = uniform(0, 1 if name == "hfield_data" else 0.5, rows[name].shape)
        # No mj_forward follows, as in some real tasks.
        mujoco.mj_resetData(model, self.data)
        self.data.qpos, self.data.qvel = uniform(-0.2, 0.2), 2
        self.steps_left = self.np_random.integers(2, 5)
        return self.data.qpos.copy(), {}

    def step(self, action):
        self.data.qvel += action
        mujoco.mj_step(self.model, self.data)
        mujoco.mj_kinematics(self.model, self.data)
        self.steps_left -= 1
        return self.data.qpos.copy(), 1.0, bool(self.steps_left == 0), False, {}


def draw_alone(model, qpos, camera="side", output="rgb", **state):
    """By a renderer that is made for this one model, and knows nothing of feeds."""
    # Most tests play the same episodes, and a renderer takes far longer to make than to use.
    key = pickle.dumps((model, qpos, camera, output, state))
    if key not in _drawn:
        outputs = ("rgb", "depth") if output == "depth" else ("rgb",)
        with mjcl.BatchRenderer(model, cameras=camera, outputs=outputs, **SIZE) as renderer:
            frames = renderer.render(qpos=[qpos], **{name: [row] for name, row in state.items()})
        _drawn[key] = getattr(frames, output)[0, 0].copy()
    return _drawn[key].copy()


class DrawnAlone(gymnasium.ObservationWrapper):
    """The reference: each environment draws itself, and the library's own wrappers do the rest."""

    def __init__(self, env, camera="side", output="rgb"):
        super().__init__(env)
        self.view = camera, output
        self.observation_space = (
            gymnasium.spaces.Box(0, 255, (HEIGHT, WIDTH, 3), np.uint8)
            if output == "rgb"
            else gymnasium.spaces.Box(0, np.inf, (HEIGHT, WIDTH), np.float32)
        )

    def observation(self, _state):
        return draw_alone(self.unwrapped.model, self.unwrapped.data.qpos, *self.view)


def assert_same_pictures(pictures, expected):
    """But for a level: poses that arrive as float32 and from qpos round differently."""
    assert (pictures.shape, pictures.dtype) == (expected.shape, expected.dtype)
    assert np.ptp(expected) > 50, "blank pictures are equal whatever went wrong"
    np.testing.assert_allclose(pictures.astype(int), expected, rtol=0, atol=1)
