"""Scenes from arrays with light and gradients, and all that PyTorch and JAX can differentiate."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from gradient_support import waves
from light_scenes import make_renderer
from test_gradients import OUTPUTS
from test_light_gradients import close_up
from test_shader_gradients import make_probe

CORNERS = np.array([(0, -1, -1), (1.5, -1, 1), (0.2, 1, 1)])
MAP = np.random.default_rng(0).integers(0, 256, (3, 3, 3))


def cube_and_triangle(corners=CORNERS, texels=MAP):
    scene = mjcl.Scene(background=0.3)
    scene.add_cube(0.6, pos=(-0.8, 0, 0), diffuse_map=texels, specular=0.3)
    scene.add_mesh(corners, [(0, 1, 2)], color=(0.8, 0.5, 0.2), two_sided=True)
    scene.add_light(pos=(2, -3, 3), ambient=0.2, diffuse=0.5)
    scene.add_camera((1, -4, 2))
    return scene


def by_torch(renderer, state, inputs, weights):
    torch = pytest.importorskip("torch")
    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in inputs.items()}
    color = mjcl.torch.render(renderer, **state, **tensors).color
    (color * torch.tensor(weights)).sum().backward()
    return color.numpy(force=True), {name: t.grad.numpy() for name, t in tensors.items()}


def by_jax(renderer, state, inputs, weights):
    jax = pytest.importorskip("jax")
    color, pull = jax.vjp(lambda own: mjcl.jax.render(renderer, **state, **own).color, inputs)
    return jax.tree.map(np.asarray, (color, pull(weights.astype(np.float32))[0]))


each_framework = pytest.mark.parametrize("differentiate", [by_torch, by_jax])


@each_framework
def test_a_scene_takes_new_vertices_and_texels(differentiate):
    options = {"outputs": OUTPUTS, "samples": 16, "shadows": False}
    first, second = cube_and_triangle(), cube_and_triangle(1.5 * CORNERS, 255 - MAP)
    inputs = {"mesh_vert": second.mesh_vert, "tex_data": second.tex_data.astype(np.float32)}
    with mjcl.BatchRenderer(second, **options) as renderer:
        frames = renderer.render()
        weights = waves(frames.color.shape, 0)
        expected = renderer.backward(frames, color=weights, wrt=inputs)
    with mjcl.BatchRenderer(first, **options) as renderer:
        state = {"xquat": np.tile([1.0, 0, 0, 0], (1, 2, 1))}
        color, found = differentiate(renderer, state, inputs, weights)
    assert_array_equal(color, frames.color)
    for name in inputs:
        assert expected[name].any()
        assert_array_equal(found[name], expected[name][0])
    assert_array_equal(first.mesh_vert, CORNERS.astype(np.float32))
    assert_array_equal(first.tex_data, MAP.ravel())


@each_framework
def test_uniforms_go_by_their_names(differentiate):
    probe = make_probe("swelling")
    renderer, state = probe.renderer, {"qpos": probe.data.qpos[None]}
    inputs = {"tint": np.float32([[0.2, 0.5, 0.4]]), "swell": np.float32([0.1])}
    weights = waves(probe.frames.color.shape, 1)
    color, found = differentiate(renderer, state, inputs, weights)
    assert_array_equal(renderer.render(**state).color, probe.frames.color)
    renderer.set_uniforms(**inputs)
    frames = renderer.render(**state)
    expected = renderer.backward(frames, color=weights, wrt="uniforms")["uniforms"]
    assert_allclose(color, frames.color, atol=1e-5)
    assert_allclose(found["swell"], expected[:, 1], rtol=1e-3)
    assert_allclose(found["tint"], expected[:, 2:], rtol=1e-3)
    with pytest.raises(ValueError, match=r"tint has shape \(3,\); it must have 2 axes"):
        mjcl.torch.render(renderer, **state, tint=np.ones(3))


@each_framework
def test_the_environment_has_a_gradient(differentiate):
    """Radiance is linear in the light."""
    renderer = close_up()
    state, light = {"qpos": renderer.model.qpos0[None]}, renderer.environment[None]
    before = renderer.render(**state).color
    weights = np.ones_like(before)
    color, found = differentiate(renderer, state, {"environment": 1.5 * light}, weights)
    change = (color - before).sum()
    assert (found["environment"] * 0.5 * light).sum() == pytest.approx(change, rel=2e-3)


def test_the_maps_alone_light_a_scene_and_say_how_many_environments_it_has():
    scene = mjcl.Scene()
    scene.add_mesh([(-9, -9, 0), (9, -9, 0), (0, 9, 0)], [(0, 1, 2)], color=0.8)
    scene.add_camera((0, 0, 2), up=(0, 1, 0))
    with make_renderer(scene) as renderer:
        renderer.set_environment(np.ones((2, 8, 16, 3)) * np.reshape([1, 0.5], (2, 1, 1, 1)))
        assert_allclose(renderer.render().color.mean(axis=(1, 2, 3, 4)), [0.8, 0.4], rtol=0.01)
        renderer.set_environment(np.ones((8, 16, 3)))
        renderer.rotate_environment(np.eye(4))
        assert len(renderer.render().color) == 4
        renderer.rotate_environment(None)
        assert len(renderer.render().color) == 1

        for shape in [(6, 8, 8, 3), (2, 6, 8, 8, 3), (48, 8, 3)]:
            with pytest.raises(ValueError, match='kind="cube" or kind="equirectangular"'):
                renderer.set_environment(np.ones(shape))
        with pytest.raises(ValueError, match="also if it is grey"):
            renderer.set_environment(np.ones((8, 16)))
        with pytest.raises(TypeError, match="the class GGX; it must be an instance"):
            renderer.set_brdf(0, mjcl.brdf.GGX)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (lambda _: mjcl.Scene(background=255), "background is 255; it must be from 0 to 1"),
        (lambda scene: scene.add_cube(color=(255, 0, 0)), "color is .* from 0 to 1"),
        (lambda scene: scene.add_cube(shininess=64), "divide an exponent by 128"),
        (lambda scene: scene.add_cube(roughness=2), "roughness is 2"),
        (lambda scene: scene.add_cube(emission=-1), "must not be negative"),
        (lambda scene: scene.add_cube(repeat=0), "repeat holds 0"),
        (lambda scene: scene.add_cube(diffuse_map="wood.png"), "read the file first"),
        (lambda scene: scene.add_mesh(CORNERS, [(1, 2, 3)]), "numbered from 0 to 2"),
        (lambda scene: scene.add_mesh(CORNERS * np.nan, [(0, 1, 2)]), "vertices holds NaN"),
        (lambda scene: scene.add_light((0, 0, -1), cutoff=30), "give both pos and direction"),
        (lambda scene: scene.add_camera((1, 0, 0), near=2, far=1), "near must be the smaller"),
        (lambda scene: mjcl.calibrate(scene, qpos=[[]]), "must be a mujoco.MjModel"),
    ],
)
def test_a_scene_refuses_a_slip_where_it_is_made(wrong, message):
    with pytest.raises((ValueError, TypeError), match=message):
        wrong(mjcl.Scene())
