"""mjcl.brax with each of Brax's pipelines, against mujoco.Renderer."""

import functools
import runpy
import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
import pytest
from brax import envs
from brax.envs.wrappers import training
from brax.io import image, mjcf
from numpy.testing import assert_array_equal
from PIL import Image

import mjcl
from support import draw_with_mujoco, level_difference, make_renderer, make_robot, posed

# Brax fuses the jointless hand into the arm, which gives the bodies after it other ids.
XML = """
  <mujoco>
    <option timestep="0.02"/>
    <visual><quality offsamples="0" numslices="128" numstacks="64"/></visual>
    <statistic extent="2" center="0 0 0.5"/>
    <default><geom contype="0" conaffinity="0"/></default>
    <worldbody>
      <light pos="0.5 -0.5 3" dir="0 0 -1" directional="true"/>
      <camera name="side" pos="0.1 -2.5 1.6" xyaxes="1 0 0 0 1 2.5"/>
      <geom type="plane" size="3 3 0.1" rgba="0.4 0.5 0.4 1"/>
      <body pos="0 0 0.7">
        <freejoint/>
        <geom type="box" size="0.25 0.15 0.1" rgba="1 0 0 1"/>
        <camera name="chase" mode="trackcom" pos="2 0 1" xyaxes="0 1 0 -1 0 2"/>
        <body pos="0.25 0 0">
          <joint axis="0 1 0"/>
          <geom type="capsule" fromto="0 0 0 0.5 0 0" size="0.08" rgba="1 1 0 1"/>
          <body pos="0.5 0 0"><geom size="0.14" rgba="0 0 1 1"/></body>
        </body>
        <body pos="-0.25 0 0">
          <joint axis="0 0 1"/>
          <geom type="capsule" fromto="0 0 0 -0.4 0 0" size="0.06" rgba="1 0 1 1"/>
        </body>
      </body>
    </worldbody>
  </mujoco>"""
QPOS = np.array(
    [
        [0, 0, 0.7, 1, 0, 0, 0, 0, 0],
        [0.3, -0.4, 0.9, 0.8, 0.2, -0.4, 0.4, 0.9, -0.7],
        [-0.4, 0.2, 0.6, 0.6, 0, 0, -0.8, -1.1, 1.2],
    ],
    np.float32,
)
KEYS = jax.random.split(jax.random.PRNGKey(0), 3)  # Brax cannot batch typed keys
NO_ACTIONS = jnp.zeros((3, 0))


class Thrown(envs.PipelineEnv):
    """Starts in a random pose and at speed, and observes `q`."""

    def __init__(self, backend="spring", observe=lambda q: q):
        super().__init__(mjcf.loads(XML), backend=backend)
        self.observe = observe

    def reset(self, rng):
        q = jnp.asarray(QPOS[1]).at[-2:].set(jax.random.uniform(rng, 2, minval=-1, maxval=1))
        pipeline_state = self.pipeline_init(q, jnp.full(self.sys.qd_size(), 3.0))
        return envs.State(pipeline_state, self.observe(q), jnp.zeros(()), jnp.zeros(()))

    def step(self, state, action):
        pipeline_state = self.pipeline_step(state.pipeline_state, action)
        observation = self.observe(pipeline_state.q)
        assert jax.tree.structure(state.obs) == jax.tree.structure(observation)
        return state.replace(pipeline_state=pipeline_state, obs=observation)


@functools.cache
def states_at_qpos(backend):
    env = Thrown(backend)
    return env.sys, jax.jit(jax.vmap(lambda q: env.pipeline_init(q, jnp.zeros(8))))(QPOS)


def assert_alike(rgb, reference):
    assert (rgb.shape, rgb.dtype) == (reference.shape, reference.dtype)
    assert np.ptp(reference) > 0
    assert level_difference(np.asarray(rgb), reference).mean() <= 1


@pytest.mark.parametrize("backend", ["generalized", "spring", "positional", "mjx"])
def test_pipeline_state_looks_as_mujoco_draws_its_qpos(backend):
    system, states = states_at_qpos(backend)
    model = system.mj_model
    with make_renderer(model, width=96, height=72) as renderer:
        frames = mjcl.brax.render(renderer, states)
        traced = jax.jit(jax.vmap(lambda state: mjcl.brax.render(renderer, state).rgb))(states)
        assert_array_equal(traced, frames.rgb, strict=True)
    for env, camera in ((0, 0), (1, 0), (2, 1)):
        reference = draw_with_mujoco(model, 96, 72, posed(model, QPOS[env]), camera)
        assert (frames.segmentation[env, camera, ..., 0] == reference.ids).mean() >= 0.995
        assert_alike(frames.rgb[env, camera], reference.rgb)


def test_links_are_drawn_where_they_are_simulated_and_not_where_q_puts_them():
    system, states = states_at_qpos("spring")
    with make_renderer(system.mj_model) as renderer:
        rgb = mjcl.brax.render(renderer, states).rgb
        swapped = states.replace(x=jax.tree.map(lambda array: array[::-1], states.x))
        assert_array_equal(mjcl.brax.render(renderer, swapped).rgb, rgb[::-1])
    assert (rgb[0] != rgb[2]).any()


def test_the_model_from_before_brax_fused_it_is_refused():
    _, states = states_at_qpos("spring")
    with (
        make_renderer(mujoco.MjModel.from_xml_string(XML)) as renderer,
        pytest.raises(ValueError, match=r"3 links.* 4 bodies.*sys\.mj_model"),
    ):
        mjcl.brax.render(renderer, states)


@pytest.mark.parametrize("camera", [None, "chase"])
def test_render_array_stands_in_for_a_trajectory(camera):
    system, states = states_at_qpos("generalized")
    trajectory = [jax.tree.map(lambda array, i=i: array[i], states) for i in range(3)]
    pictures = mjcl.brax.render_array(system, trajectory, 72, 96, camera)
    references = image.render_array(system, trajectory, 72, 96, camera)
    assert isinstance(pictures, list)
    for picture, reference in zip(pictures, references, strict=True):
        assert_alike(picture, reference)
    assert mjcl.brax.render_array(system, []) == []


def test_render_array_stands_in_for_one_state_with_a_mocap_body():
    env = Thrown("mjx")
    env.sys = mjcf.load_model(make_robot())
    state = jax.jit(env.pipeline_init)(env.sys.init_q, jnp.zeros(7))
    moved = state.replace(
        mocap_pos=jnp.array([[0.4, -1.4, 1.1]]), mocap_quat=jnp.array([[0.8, 0, 0.6, 0]])
    )
    reference = image.render_array(env.sys, moved, camera="side")
    assert_alike(mjcl.brax.render_array(env.sys, moved, camera="side"), reference)


@pytest.mark.parametrize("pixels_go", ["inside", "outside"])
def test_pixel_observation_shows_the_new_episode_after_a_reset(pixels_go):
    add_pixels = functools.partial(mjcl.brax.PixelObservation, width=40, height=28, camera="side")
    batch = functools.partial(training.wrap, episode_length=2)
    env = batch(add_pixels(Thrown())) if pixels_go == "inside" else add_pixels(batch(Thrown()))
    step = jax.jit(env.step)
    first = jax.jit(env.reset)(KEYS)
    second = step(first, NO_ACTIONS)
    restarted = step(second, NO_ACTIONS)

    assert env.observation_size == {"state": (9,), "pixels/view_0": (28, 40, 3)}
    for state in (first, second, restarted):
        assert state.obs.keys() == {"state", "pixels/view_0"}
        assert state.obs["state"].shape == (3, 9)
        rgb = mjcl.brax.render(env.renderer, state.pipeline_state).rgb
        assert_array_equal(state.obs["pixels/view_0"], rgb[:, 0], strict=True)
    assert (second.obs["pixels/view_0"] != first.obs["pixels/view_0"]).any()
    assert restarted.done.all()
    assert_array_equal(restarted.obs["pixels/view_0"], first.obs["pixels/view_0"])


def test_pixel_observation_adds_each_camera_to_a_dict():
    cameras = [mjcl.Camera("side", width=24, height=16), "chase"]
    env = mjcl.brax.PixelObservation(Thrown(observe=lambda q: {"state": q}), camera=cameras)
    state = jax.jit(lambda key: env.step(env.reset(key), NO_ACTIONS[0]))(KEYS[0])

    shapes = {"state": (9,), "pixels/view_0": (16, 24, 3), "pixels/view_1": (84, 84, 3)}
    assert {key: array.shape for key, array in state.obs.items()} == shapes
    for view, rgb in enumerate(mjcl.brax.render(env.renderer, state.pipeline_state).rgb):
        assert_array_equal(state.obs[f"pixels/view_{view}"], rgb)


def test_pixel_observation_does_not_overwrite_pixels():
    env = mjcl.brax.PixelObservation(Thrown(observe=lambda q: {"pixels/view_1": q}))
    with pytest.raises(ValueError, match="pixels/view_1"):
        jax.eval_shape(env.reset, KEYS[0])


def test_the_ants_example(tmp_path, monkeypatch, capsys):
    script = Path(__file__).parents[2] / "examples" / "brax_ants.py"
    monkeypatch.setattr(sys, "argv", [str(script), str(tmp_path / "ants.png")])
    example = runpy.run_path(str(script))

    films = example["films"]
    assert "(30, 90, 84, 84, 3)" in capsys.readouterr().out
    assert len({picture.tobytes() for film in films for picture in film}) == 30 * 90
    assert_array_equal(np.asarray(Image.open(tmp_path / "ants.png"))[84:168, :84], films[6, -1])


def test_the_manuals_snippet():
    page = (Path(__file__).parents[2] / "docs" / "brax.md").read_text()
    names = {"brax": sys.modules["brax"], "jax": jax, "mjcl": mjcl}
    exec(page.split("```python")[1].split("```")[0], names)
    env = names["env"]
    states = jax.eval_shape(jax.vmap(env.reset), KEYS)
    _, pixels = jax.eval_shape(names["step"], states, np.zeros((len(KEYS), env.action_size)))
    assert pixels.shape == (len(KEYS), 1, 84, 84, 3)
