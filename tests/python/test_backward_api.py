"""What backward remembers, repeats and refuses, its wrappers, and its examples."""

import copy
import os
import pickle
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mjcl
from gradient_scenes import still_life
from gradient_support import OUTPUTS, relative_error, waves

EXAMPLES = Path(__file__).parents[2] / "examples"
FIELDS = ("cam_pos", "cam_quat", "light_diffuse", "geom_rgba", "xpos", "mesh_vert", "tex_data")


@pytest.fixture
def model():
    return still_life()


def make(model, **options):
    defaults = {"width": 50, "height": 37, "outputs": OUTPUTS, "samples": 1}
    return mjcl.BatchRenderer(model, **defaults | options)


@pytest.fixture
def renderer(model):
    with make(model) as made:
        yield made


def states(model, count):
    return model.qpos0 + np.random.default_rng(0).normal(0, 0.1, (count, model.nq))


def backward(renderer, frames, wrt=FIELDS):
    given = {name: waves(getattr(frames, name).shape, 0) for name in ("color", "depth", "coverage")}
    return renderer.backward(frames, wrt=wrt, **given)


def assert_same(found, expected, rows=slice(None)):
    for name, value in found.items():
        assert value.any()
        np.testing.assert_array_equal(value, expected[name][rows], name)


def test_the_same_bytes_in_any_run_batch_chunk_or_company(model, renderer):
    qpos = states(model, 5)
    expected = backward(renderer, renderer.render(qpos=qpos))
    assert_same(backward(renderer, renderer.render(qpos=qpos)), expected)
    assert_same(backward(renderer, renderer.render(qpos=qpos, envs=[3, 1])), expected, [3, 1])
    assert_same(backward(renderer, renderer.wait(renderer.submit(qpos=qpos))), expected)
    for name in FIELDS:
        assert_same(backward(renderer, renderer.render(qpos=qpos), name), expected)
    for options in ({"chunk_bytes": 1}, {"device": ["cpu", "cpu"]}):
        with make(model, **options) as other:
            assert_same(backward(other, other.render(qpos=qpos)), expected)


def test_one_lane_agrees_with_sixteen(model):
    found = []
    for lanes in (1, 16):
        with make(model, width=110, height=101, lanes=lanes) as renderer:
            found.append(backward(renderer, renderer.render(qpos=states(model, 2))))
    for name in FIELDS:
        assert relative_error(found[0][name], found[1][name]) < 0.01, name


def test_frames_remember_their_poses_and_fields(model, renderer):
    qpos = states(model, 3)
    cam_quat = -2 * np.tile(model.cam_quat, (3, 1, 1))
    renderer.set_fields(cam_quat=cam_quat, light_active=[[1, 1], [0, 1], [1, 0]])
    frames = renderer.render(qpos=qpos)
    expected = backward(renderer, frames)
    is_lit = expected["light_diffuse"].any(axis=2)
    np.testing.assert_array_equal(is_lit, [[1, 1], [0, 1], [1, 0]])

    qpos[:] = cam_quat[:] = 1
    renderer.set_fields(
        cam_quat=None, light_active=None, geom_visible=np.eye(2, model.ngeom, dtype=bool)
    )
    model.cam_pos += 1
    model.geom_rgba[:] = 0.2
    later = renderer.render(qpos=states(model, 2))
    assert_same(backward(renderer, copy.deepcopy(frames)), expected)
    np.testing.assert_array_equal(renderer.render(qpos=states(model, 2)).color, later.color)


def test_gradients_are_shaped_as_set_fields_takes_them(model, renderer):
    names = ("cam_fovy", "cam_distortion", "geom_scale", "mat_shininess", "vis_headlight_ambient")
    found = backward(renderer, renderer.render(qpos=states(model, 2)), names)
    assert tuple(found) == names
    renderer.set_fields(**{name: np.full_like(value, 0.5) for name, value in found.items()})
    empty = backward(renderer, renderer.render(qpos=states(model, 2), envs=[]))
    assert empty["cam_pos"].shape == (0, 1, 3)


def test_cameras_of_different_sizes_and_of_the_renderers_own(model, renderer):
    qpos = states(model, 2)
    frames = renderer.render(qpos=qpos)
    weights = waves(frames.color.shape, 0)
    expected = renderer.backward(frames, color=weights, wrt="cam_pos")["cam_pos"]
    with make(model, cameras=[mjcl.Camera(-1, width=20, height=30), 0]) as both:
        given = np.ones((2, 30, 20, 3)), weights[:, 0]
        found = both.backward(both.render(qpos=qpos), color=given, wrt=("cam_pos", "view_pos"))
    np.testing.assert_array_equal(found["cam_pos"], expected)
    np.testing.assert_array_equal(found["view_pos"][:, 1:], expected)
    assert found["view_pos"][:, 0].all()


def test_a_diverged_environment_has_zeros(model, renderer):
    qpos = states(model, 2)
    qpos[0, 0] = np.nan
    found = backward(renderer, renderer.render(qpos=qpos), (*FIELDS, "body_quat", "xquat"))
    for name, value in found.items():
        assert not value[0].any(), name
        assert value[1].any(), name
        assert np.isfinite(value).all(), name


def test_bad_arguments_are_named_and_the_renderer_works_after(model, renderer):
    frames = renderer.render(qpos=states(model, 2))
    expected = backward(renderer, frames)
    depth = np.ones(frames.depth.shape)
    posed = renderer.render(xpos=np.zeros((2, model.nbody, 3)), xquat=np.ones((2, model.nbody, 4)))
    with make(model, cameras=-1, outputs="depth") as other:
        foreign = other.render(qpos=states(model, 2))
        with pytest.raises(ValueError, match="none of the model's cameras"):
            other.backward(foreign, depth=depth)
        with pytest.raises(ValueError, match='make the renderer with "coverage"'):
            other.backward(foreign, coverage=depth)
    for error, message, given, arguments in [
        (ValueError, "at least one", frames, {}),
        (ValueError, r"depth has shape \(1, 37, 50\)", frames, {"depth": depth[0]}),
        (ValueError, "environment 0.*NaN", frames, {"depth": depth * np.nan}),
        (ValueError, "'cam_poss'.*cam_pos,", frames, {"depth": depth, "wrt": "cam_poss"}),
        (ValueError, "wrt is empty", frames, {"depth": depth, "wrt": ()}),
        (ValueError, "drawn from xpos", posed, {"depth": depth, "wrt": "body_pos"}),
        (ValueError, "another renderer", foreign, {"depth": depth}),
        (ValueError, "remembers no render", pickle.loads(pickle.dumps(frames)), {"depth": depth}),
        (TypeError, "must be the mjcl.Frames", depth, {"depth": depth}),
        (TypeError, "real numbers", frames, {"depth": depth > 0}),
    ]:
        with pytest.raises(error, match=message):
            renderer.backward(given, **arguments)
    assert_same(backward(renderer, frames), expected)
    renderer.upload_mesh("egg")
    with pytest.raises(ValueError, match=r"mesh .* has been replaced"):
        backward(renderer, frames)


def wrapped_case(model, renderer):
    """Inputs, weights for color, and the gradients that a wrapper must give."""
    qpos = states(model, 2).astype(np.float32)
    inputs = {
        "cam_pos": np.tile(model.cam_pos + 0.1, (2, 1, 1)).astype(np.float32),
        "mesh_vert": 1.1 * model.mesh_vert,
    }
    changed = copy.copy(model)
    changed.mesh_vert = inputs["mesh_vert"]
    with make(changed) as other:
        other.set_fields(cam_pos=inputs["cam_pos"])
        frames = other.render(qpos=qpos)
        weights = waves(frames.color.shape, 0)
        expected = other.backward(frames, color=weights, wrt=inputs)
    return qpos, inputs, weights, expected | {"mesh_vert": expected["mesh_vert"].sum(axis=0)}


def test_torch(model, renderer):
    torch = pytest.importorskip("torch")
    qpos, inputs, weights, expected = wrapped_case(model, renderer)
    tensors = {name: torch.tensor(value, requires_grad=True) for name, value in inputs.items()}
    frames = mjcl.torch.render(renderer, qpos=qpos, **tensors)
    mjcl.torch.render(renderer, qpos=qpos[:1], mesh_vert=0.5 * tensors["mesh_vert"])
    assert frames.color.requires_grad
    assert not frames.normal.requires_grad
    (frames.color * torch.tensor(weights)).sum().backward()
    assert_same({name: tensor.grad.numpy() for name, tensor in tensors.items()}, expected)


def test_jax(model, renderer):
    jax = pytest.importorskip("jax")
    qpos, inputs, weights, expected = wrapped_case(model, renderer)

    def loss(inputs):
        return (mjcl.jax.render(renderer, qpos=qpos, **inputs).color * weights).sum()

    for gradient in (jax.grad(loss), jax.jit(jax.grad(loss))):
        assert_same(jax.tree.map(np.asarray, gradient(inputs)), expected)
    twice = jax.vmap(jax.grad(loss))(jax.tree.map(lambda x: np.stack([x, x]), inputs))
    assert_same({name: np.asarray(value[1]) for name, value in twice.items()}, expected)
    with pytest.raises(ValueError, match="'geom_group', which has no gradient"):
        jax.grad(loss)({"geom_group": np.zeros((2, model.ngeom))})


def test_example_recovers_a_light():
    result = runpy.run_path(str(EXAMPLES / "recover_light.py"))
    np.testing.assert_allclose(result["guess"][0], result["model"].light_diffuse, atol=2e-3)


def test_example_fits_a_mesh(tmp_path):
    pytest.importorskip("torch")
    # In a process without OSMesa, after which the Triton of PyTorch's optimisers crashes.
    printed = subprocess.check_output(
        [sys.executable, EXAMPLES / "fit_mesh.py", tmp_path / "fit.png"],
        env=os.environ | {"MUJOCO_GL": "disable"},
        text=True,
    )
    start, end = map(float, re.findall(r"\d\.\d+", printed))
    assert start < 0.7
    assert end > 0.96
    assert (tmp_path / "fit.png").exists()
