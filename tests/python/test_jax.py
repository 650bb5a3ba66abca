"""mjcl.brax with MJX, and under JAX's transformations. Brax itself is in tests/brax."""

import gc
import weakref
from functools import partial
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
import pytest
from mujoco import mjx
from numpy.testing import assert_array_equal

import mjcl
from mjcl import _jax_callback
from support import (
    OUTPUTS,
    assert_same_frames,
    draw_with_mujoco,
    level_difference,
    make_renderer,
    make_robot,
    posed,
    random_qpos,
    run_python,
)

MODEL = make_robot()
MJX_MODEL = mjx.put_model(MODEL)
NEW_DATA = mjx.make_data(MODEL)
QPOS = random_qpos(MODEL, 6)


@pytest.fixture(scope="module")
def renderer():
    with make_renderer(MODEL) as renderer:
        yield renderer


@pytest.fixture(scope="module")
def datas():
    """An mjx.Data with a batch axis of 6."""
    pose = jax.vmap(lambda qpos: mjx.kinematics(MJX_MODEL, NEW_DATA.replace(qpos=qpos)))
    return jax.jit(pose)(QPOS)


@pytest.fixture(scope="module")
def expected(renderer, datas):
    return renderer.render(xpos=datas.xpos, xquat=datas.xquat)


@pytest.fixture
def batch_sizes(monkeypatch):
    """Gains the number of environments of each render."""
    sizes = []
    render = mjcl.BatchRenderer.render

    def counted(self, **arguments):
        sizes.append(len(arguments["xpos"]))
        return render(self, **arguments)

    monkeypatch.setattr(mjcl.BatchRenderer, "render", counted)
    return sizes


def reshaped(tree, *batch_shape):
    """With other axes in place of the first."""
    return jax.tree.map(lambda array: array.reshape(batch_shape + array.shape[1:]), tree)


def links(pos, rot):
    return SimpleNamespace(x=SimpleNamespace(pos=pos, rot=rot))


def assert_same(frames, expected):
    assert_same_frames(jax.device_get(frames), expected)


def test_mjx_data_looks_as_mujoco_draws_its_qpos(datas):
    with make_renderer(MODEL, width=96, height=72) as renderer:
        frames = mjcl.brax.render(renderer, datas)
    for env, camera in ((0, 0), (1, 1), (5, 0)):
        reference = draw_with_mujoco(MODEL, 96, 72, posed(MODEL, QPOS[env]), camera)
        ids = frames.segmentation[env, camera, ..., 0]
        assert (ids == reference.ids).mean() >= 0.995
        assert level_difference(frames.rgb[env, camera], reference.rgb).mean() <= 2


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["plain", "jit"])
@pytest.mark.parametrize("batch_shape", [(6,), (2, 3), (3, 1, 2)])
def test_batch_axes_stand_in_place_of_n(renderer, datas, expected, transform, batch_shape):
    frames = transform(partial(mjcl.brax.render, renderer))(reshaped(datas, *batch_shape))
    assert_same(frames, reshaped(expected, *batch_shape))
    assert frames.diverged.shape == batch_shape
    assert frames.color is None


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["plain", "jit"])
@pytest.mark.parametrize("index", [4, slice(0)], ids=["single", "empty"])
def test_single_state_and_empty_batch(renderer, datas, expected, transform, index):
    some = jax.tree.map(lambda array: array[index], datas)
    frames = transform(partial(mjcl.brax.render, renderer))(some)
    for name in (*OUTPUTS, "diverged"):
        assert_array_equal(getattr(frames, name), getattr(expected, name)[index], strict=True)


def test_plain_frames_keep_their_calibration(renderer, datas, expected):
    frames = mjcl.brax.render(renderer, reshaped(datas, 2, 3))
    extrinsics = renderer.calibration(expected).extrinsics
    assert_array_equal(renderer.calibration(frames).extrinsics, reshaped(extrinsics, 2, 3))


@pytest.mark.parametrize("memory", ["host", "accelerator"])
def test_nested_vmaps_make_one_render(renderer, datas, expected, batch_sizes, monkeypatch, memory):
    if memory == "accelerator":
        monkeypatch.setattr(_jax_callback, "_in_place", _jax_callback._by_copy)
    render = jax.jit(jax.vmap(jax.vmap(partial(mjcl.brax.render, renderer)), in_axes=1, out_axes=1))
    assert_same(render(reshaped(datas, 2, 3, 1)), reshaped(expected, 2, 3, 1))
    assert batch_sizes == [6]


def test_vmap_over_positions_alone(renderer, datas):
    def render(pos):
        return mjcl.brax.render(renderer, links(pos, datas.xquat[0, 1:]))

    xquat = np.broadcast_to(datas.xquat[0], datas.xquat.shape)
    assert_same(jax.vmap(render)(datas.xpos[:, 1:]), renderer.render(xpos=datas.xpos, xquat=xquat))


def test_scan_under_vmap_renders_once_a_step(renderer, datas, expected, batch_sizes):
    def film(trajectory):
        return jax.lax.scan(lambda _, d: (None, mjcl.brax.render(renderer, d)), None, trajectory)[1]

    assert_same(jax.jit(jax.vmap(film))(reshaped(datas, 2, 3)), reshaped(expected, 2, 3))
    assert batch_sizes == [2, 2, 2]


def test_mocap_box_jumps_through_four_poses(renderer):
    # Every number is exact in 32 bits, so MJX and MuJoCo agree on the poses to the last bit.
    positions = np.array([[-0.75, 0, 0.25], [0.75, -0.5, 0.5], [0, -1, 1], [-1, 0.5, 1.25]])
    quats = np.array([[1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5], [0, 0, 0, 1], [0.5, -0.5, 0.5, 0.5]])

    def jump(data, pose):
        moved = data.replace(mocap_pos=pose[0][None], mocap_quat=pose[1][None])
        moved = mjx.kinematics(MJX_MODEL, moved)
        return moved, mjcl.brax.render(renderer, moved)

    @jax.jit
    def unrolled(data):
        films = []
        for pose in zip(positions, quats, strict=True):
            data, frames = jump(data, jax.tree.map(jnp.asarray, pose))
            films.append(frames)
        return jax.tree.map(lambda *arrays: jnp.stack(arrays), *films)

    scanned = jax.jit(lambda data: jax.lax.scan(jump, data, (positions, quats))[1])
    plain_calls = [
        renderer.render(qpos=[MODEL.qpos0], mocap_pos=[[pos]], mocap_quat=[[quat]])
        for pos, quat in zip(positions, quats, strict=True)
    ]
    plain = jax.tree.map(lambda *arrays: np.concatenate(arrays), *plain_calls)
    assert len({picture.tobytes() for picture in plain.rgb}) == 4
    assert_same(unrolled(NEW_DATA), plain)
    assert_same(scanned(NEW_DATA), plain)


def test_cameras_of_different_sizes(datas):
    cameras = [mjcl.Camera("side", width=24, height=16), "chase"]
    with make_renderer(MODEL, cameras=cameras) as renderer:
        direct = renderer.render(xpos=datas.xpos, xquat=datas.xquat)
        frames = jax.vmap(partial(mjcl.brax.render, renderer))(reshaped(datas, 2, 3))
        for picture, needed in zip(frames.rgb, reshaped(direct.rgb, 2, 3), strict=True):
            assert np.ptp(needed) > 0
            assert_array_equal(picture, needed, strict=True)


def test_float64_states(renderer, datas, expected):
    with jax.enable_x64():
        pos, rot = (jnp.asarray(rows[:, 1:], jnp.float64) for rows in (datas.xpos, datas.xquat))
        frames = jax.jit(lambda *x: mjcl.brax.render(renderer, links(*x)))(pos, rot)
    assert_same(frames, expected)


def test_a_diverged_environment_is_flagged(renderer, datas):
    broken = datas.replace(xpos=datas.xpos.at[2, -1].set(jnp.nan))
    frames = jax.jit(partial(mjcl.brax.render, renderer))(broken)
    assert frames.diverged.tolist() == [False, False, True, False, False, False]


def test_compiled_code_sees_edits_to_the_model(datas):
    model = make_robot()
    with make_renderer(model) as renderer:
        render = jax.jit(partial(mjcl.brax.render, renderer))
        before = np.asarray(render(datas).rgb)
        model.geom("base").rgba = [0, 1, 1, 1]
        after = render(datas)
        assert_same(after, renderer.render(xpos=datas.xpos, xquat=datas.xquat))
    assert (before != after.rgb).any()


def test_a_derivative_passes_by_integer_pictures_and_refuses_real_ones(renderer, datas):
    def loss(renderer, xpos):
        frames = mjcl.brax.render(renderer, datas.replace(xpos=xpos))
        return xpos.sum() * frames.rgb.max()

    with make_renderer(MODEL, outputs="rgb") as rgb_only:
        brightest = mjcl.brax.render(rgb_only, datas).rgb.max()
        assert_array_equal(jax.grad(partial(loss, rgb_only))(datas.xpos), brightest)
    with pytest.raises(ValueError, match="JVP"):
        jax.grad(partial(loss, renderer))(datas.xpos)


def test_a_closed_renderer_is_an_error(datas):
    with make_renderer(MODEL) as renderer:
        render = jax.jit(partial(mjcl.brax.render, renderer))
        jax.block_until_ready(render(datas))
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="the renderer is closed"):
        jax.block_until_ready(render(datas))


def test_compiled_code_keeps_its_renderer_alive(datas, expected):
    renderer = make_renderer(MODEL)
    reference = weakref.ref(renderer)
    render = jax.jit(lambda state: mjcl.brax.render(reference(), state)).lower(datas).compile()
    del renderer
    gc.collect()
    assert_same(render(datas), expected)

    del render
    jax.clear_caches()
    gc.collect()
    assert reference() is None


def test_new_mjx_data_names_the_missing_call(renderer, datas, expected):
    render = jax.jit(partial(mjcl.brax.render, renderer))
    with pytest.raises(ValueError, match=r"mjx\.kinematics"):
        mjcl.brax.render(renderer, NEW_DATA)
    with pytest.raises(jax.errors.JaxRuntimeError, match=r"mjx\.kinematics"):
        jax.block_until_ready(render(NEW_DATA))
    assert_same(render(datas), expected)


@pytest.mark.parametrize(
    ("make_state", "error", "words"),
    [
        (lambda d: d.qpos, TypeError, "must be an mjx.Data or a Brax pipeline state"),
        (lambda d: SimpleNamespace(pipeline_state=d), TypeError, "such as its pipeline_state"),
        (lambda d: links(d.xpos, d.xquat), ValueError, "4 links, but the model has 3 bodies"),
        (lambda d: links(d.xpos[:, 1:], d.xquat[0, 1:]), ValueError, r"state.x.rot \(3, 4\)"),
        (lambda d: links(d.xquat, d.xpos), ValueError, r"state.x.pos has shape \(6, 4, 4\)"),
        (
            lambda d: d.replace(xpos=d.xpos[:, 1:], xquat=d.xquat[:, 1:]),
            ValueError,
            "3 bodies, but the renderer's model has 4",
        ),
    ],
)
def test_a_wrong_state_fails_while_it_is_traced(renderer, datas, make_state, error, words):
    with pytest.raises(error, match=words):
        jax.eval_shape(lambda data: mjcl.brax.render(renderer, make_state(data)), datas)


def test_a_model_in_place_of_the_renderer_is_refused():
    with pytest.raises(TypeError, match="renderer is of type MjModel"):
        mjcl.brax.render(MODEL, mujoco.MjData(MODEL))


def test_jax_and_brax_are_imported_only_when_needed():
    printed = run_python("""
import sys, mjcl
print("jax" in sys.modules, callable(mjcl.brax.render), "jax" in sys.modules, "brax" in sys.modules)
""")
    assert printed == "False True True False"
