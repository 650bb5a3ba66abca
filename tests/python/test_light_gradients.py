"""`backward` under shader="sh", against differences of forward renders."""

import runpy
import sys
from itertools import product
from pathlib import Path

import mujoco
import numpy as np
import pytest

from light_scenes import BOWL, SMOOTH_MAP, make_model, make_renderer
from mjcl import brdf

QUAT = np.array([0.5, -0.1, 0.7, 0.5])
# The sphere fills the picture, so no edge has a part in any gradient.
CLOSE_UP = """
<mujoco>
  <asset><material name="own" rgba="0.8 0.5 0.3 1" emission="0.1"/></asset>
  <worldbody>
    <camera pos="0 -2.4 3.2" xyaxes="1 0 0 0 0.8 0.6" fovy="{fovy}"/>
    <light pos="1 -2 4" dir="-1 2 -4" cutoff="80" exponent="2" ambient="0.1 0.1 0.1"/>
    <body><geom type="ellipsoid" size="1 1.1 1.2" material="own"/></body>
  </worldbody>
</mujoco>
"""


def close_up(fovy=16):
    renderer = make_renderer(mujoco.MjModel.from_xml_string(CLOSE_UP.format(fovy=fovy)))
    renderer.set_brdf("own", brdf.Phong(0.4, 6))
    renderer.set_environment(SMOOTH_MAP)
    return renderer


def check_light_gradient(renderer, **options):
    """Radiance is linear in the light, so one step in any direction is exact."""
    rng = np.random.default_rng(0)
    qpos = np.tile(renderer.model.qpos0, (2, 1))
    lights = renderer.environment * [[[1.0]], [[0.5]]]
    renderer.set_environment(lights, kind="coefficients", **options)
    renderer.rotate_environment([QUAT, QUAT[::-1]])
    frames = renderer.render(qpos=qpos)
    weights = rng.random(frames.color.shape) * (frames.color > 0.03)
    for _ in range(3):
        step = rng.normal(0, 0.005, lights.shape)
        renderer.set_environment(lights + step, kind="coefficients", **options)
        change = ((renderer.render(qpos=qpos).color - frames.color) * weights).reshape(2, -1).sum(1)
        gradient = renderer.backward(frames, color=weights, wrt="environment")["environment"]
        np.testing.assert_allclose((gradient * step).sum((1, 2)), change, rtol=2e-3, atol=2e-3)


def test_the_lights_gradient_passes_through_window_rotation_and_background():
    check_light_gradient(close_up(fovy=45), window=True, background=True)


@pytest.mark.parametrize("kind", ["diffuse", "glossy"])
def test_the_lights_gradient_passes_through_transfer(kind):
    floor = '<geom type="plane" size="9 9 1" pos="0 0 -1.1" material="own"/>'
    renderer = make_renderer(make_model(BOWL + floor, fovy=45, rings=4))
    renderer.set_environment(SMOOTH_MAP)
    renderer.set_brdf("own", brdf.Phong([0.4, 0.2, 0.1], 6))
    renderer.bake_transfer("bowl", kind, "interreflected", directions=64, neighbourhood=6)
    check_light_gradient(renderer)
    frames = renderer.render(qpos=np.tile(renderer.model.qpos0, (2, 1)))
    with pytest.raises(ValueError, match="with radiance transfer, only the environment"):
        renderer.backward(frames, color=frames.color, wrt="cam_pos")


@pytest.mark.parametrize("finish", [brdf.Phong(0.4, 6), brdf.AshikhminShirley(0.5, 2, 12)])
def test_other_gradients_match_differences(finish):
    renderer = close_up()
    renderer.set_brdf("own", finish)
    data = mujoco.MjData(renderer.model)
    frames = renderer.render(data)
    weights = np.random.default_rng(1).random(frames.color.shape)
    weights *= np.linspace(-1, 2, weights.shape[2])[:, None, None]
    fields = ["cam_pos", "geom_pos", "geom_quat", "mat_rgba", "light_pos", "light_diffuse"]
    for field, gradients in renderer.backward(frames, color=weights, wrt=fields).items():
        gradient = gradients[0, 0, : 4 if field == "geom_quat" else 3]
        expected = np.zeros_like(gradient)
        for axis, step in product(range(len(gradient)), (-0.01, 0.01)):
            value = getattr(renderer.model, field)[None].copy()
            value[0, 0, axis] += step
            renderer.set_fields(**{field: value})
            expected[axis] += (renderer.render(data).color * weights).sum() / (2 * step)
        renderer.set_fields(**{field: None})
        assert np.linalg.norm(gradient - expected) < 0.02 * np.linalg.norm(expected), field


def test_frames_that_outlive_their_materials_or_have_a_probe_are_refused():
    renderer = close_up()
    data = mujoco.MjData(renderer.model)
    frames = renderer.render(data)
    renderer.set_brdf("own", brdf.Phong(0.1, 6))
    with pytest.raises(ValueError, match="the lighting has changed"):
        renderer.backward(frames, color=frames.color, wrt="environment")
    renderer.sample_environment("world")
    frames = renderer.render(data)
    with pytest.raises(ValueError, match="sampled from the scene"):
        renderer.backward(frames, color=frames.color, wrt="environment")


def test_the_example_recovers_a_rooms_light(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["recover_room_light.py"])
    script = Path(__file__).parents[2] / "examples" / "recover_room_light.py"
    runpy.run_path(str(script), run_name="__main__")
    assert float(capsys.readouterr().out.split(": ")[1].split("%")[0]) < 1
