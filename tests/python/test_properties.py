"""What holds for any scene, tried on seeded random ones."""

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support import assert_same_frames, level_difference, make_model, make_renderer

ENV_COUNT, BODY_COUNT = 6, 5
ASSETS = """
  <asset>
    <texture name="squares" type="cube" builtin="checker" width="16" rgb2="0.4 0.4 0.4"/>
    <material name="plain" specular="0.4"/> <material name="squares" texture="squares"/>
    <mesh name="stone" vertex="{}"/>
  </asset>"""


def random_model(rng):
    def numbers(low, high, count):
        return " ".join(map(str, rng.uniform(low, high, count)))

    def geom():
        kind = rng.choice(["sphere", "capsule", "ellipsoid", "cylinder", "box", "mesh"])
        shape = 'mesh="stone"' if kind == "mesh" else f'size="{numbers(0.05, 0.5, 3)}"'
        return f"""<geom type="{kind}" {shape} material="{rng.choice(["plain", "squares"])}"
            pos="{numbers(-0.5, 0.5, 3)}" quat="{numbers(-1, 1, 4)}"
            rgba="{numbers(0.2, 1, 3)} {rng.choice([0.5, 1, 1, 1])}"/>"""

    bodies = [f"<body>{geom()}{geom()}</body>" for _ in range(BODY_COUNT - 1)]
    lights = [
        f"""<light directional="{directional}" pos="{numbers(-2, 2, 2)} 4"
            dir="{numbers(-0.5, 0.5, 2)} -1" diffuse="{numbers(0.1, 0.4, 3)}"/>"""
        for directional in ("true", "false")
    ]
    world = f"""
      <camera pos="{numbers(-0.5, 0.5, 1)} -3 2" euler="{numbers(45, 65, 1)} {numbers(-9, 9, 2)}"
              fovy="{numbers(30, 80, 1)}"/>
      <geom type="plane" size="{numbers(1, 3, 3)}" pos="0 0 -0.8"/>
      <geom type="mesh" mesh="stone"/> {"".join(bodies + lights)}"""
    return make_model(world, ASSETS.format(numbers(-0.4, 0.4, 60)))


def random_poses(rng):
    xpos = rng.uniform(-0.8, 0.8, (ENV_COUNT, BODY_COUNT, 3))
    xquat = rng.normal(size=(ENV_COUNT, BODY_COUNT, 4))
    xpos[:, 0], xquat[:, 0] = 0, (1, 0, 0, 0)
    return {"xpos": xpos, "xquat": xquat / np.linalg.norm(xquat, axis=-1, keepdims=True)}


@pytest.fixture(params=range(12))
def rng(request):
    return np.random.default_rng(request.param)


def random_renderer(rng, lanes):
    # MuJoCo's shadow window is square to the world's axes, and would not turn with the scene.
    return make_renderer(random_model(rng), lanes, *rng.integers(24, 48, 2), unlimited_shadows=True)


def assert_alike(frames, expected):
    """Rounding may move an edge past a pixel's centre."""
    assert len(np.unique(expected.segmentation[..., 0])) > 4
    is_off = (frames.segmentation != expected.segmentation).any(axis=-1)
    is_off |= level_difference(frames.rgb, expected.rgb) > 1
    is_off |= ~np.isclose(frames.depth, expected.depth, rtol=1e-4)
    is_off |= np.abs(frames.normal - expected.normal).max(axis=-1) > 5e-3
    assert is_off.mean() < 1e-3


def test_the_order_of_a_batch_does_not_matter(rng, lanes):
    poses, order = random_poses(rng), rng.integers(0, ENV_COUNT, 2 * ENV_COUNT)
    with random_renderer(rng, lanes) as renderer:
        shuffled = renderer.render(**{name: rows[order] for name, rows in poses.items()})
        assert_same_frames(shuffled, renderer.render(**poses), expected_rows=order)


def test_moving_scene_and_camera_together_changes_nothing(rng, lanes):
    poses, turn = random_poses(rng), Rotation.random(rng=rng)
    moved = {"xpos": poses["xpos"] @ turn.as_matrix().T + rng.uniform(-3, 3, 3)}
    moved["xquat"] = np.empty_like(poses["xquat"])
    for index in np.ndindex(ENV_COUNT, BODY_COUNT):
        quat = turn.as_quat(scalar_first=True)
        mujoco.mju_mulQuat(moved["xquat"][index], quat, poses["xquat"][index])
    with random_renderer(rng, lanes) as renderer:
        frames = renderer.render(**moved)
        frames.normal[:] = frames.normal @ turn.as_matrix()
        assert_alike(frames, renderer.render(**poses))


def test_both_lane_widths_agree(rng):
    poses, seed = random_poses(rng), rng.integers(1000)
    with (
        random_renderer(np.random.default_rng(seed), 1) as narrow,
        random_renderer(np.random.default_rng(seed), 16) as wide,
    ):
        assert_alike(narrow.render(**poses), wide.render(**poses))
