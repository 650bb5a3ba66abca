"""How frames reach the caller: devices, DLPack, device buffers, and submit with wait."""

import gc

import mujoco
import numpy as np
import pytest

import mjcl
from mjcl._library import ffi, lib
from support import OUTPUTS, assert_same_frames, make_renderer, make_robot, posed, random_qpos


@pytest.fixture(scope="module")
def model():
    return make_robot()


@pytest.mark.parametrize("count", [1, 2, 7])
def test_several_devices_give_the_bytes_of_one(model, renderer, count):
    qpos = random_qpos(model, count)
    with make_renderer(model, device=["cpu", mjcl.devices()[0], 0], chunk_bytes=1) as split:
        assert lib.mjcl_renderer_device_count(split._core()) == 3
        assert_same_frames(split.render(qpos=qpos), renderer.render(qpos=qpos))
        with pytest.raises(ValueError, match="only where there is one"):
            split.render(qpos=qpos, readback=False)


@pytest.mark.parametrize(
    ("device", "message"), [([], "device is empty"), ([0, "abacus"], "abacus"), ([0] * 17, "17")]
)
def test_a_wrong_list_of_devices_is_refused(model, device, message):
    with pytest.raises(ValueError, match=message):
        make_renderer(model, device=device)


def test_frames_reach_torch_and_jax_without_a_copy(model, renderer):
    import jax
    import torch

    frames = renderer.render(qpos=random_qpos(model, 3))
    for name in OUTPUTS:
        array = getattr(frames, name)
        assert torch.from_dlpack(array).data_ptr() == array.ctypes.data
        assert jax.dlpack.from_dlpack(array).unsafe_buffer_pointer() == array.ctypes.data


def test_frames_outlive_their_renderer_and_are_never_reused(model, lanes):
    qpos = random_qpos(model, 2)
    with make_renderer(model, lanes) as renderer:
        view = renderer.render(qpos=qpos).rgb[1]
        expected = view.copy()
        for _ in range(4):
            renderer.render(qpos=qpos[::-1])
    gc.collect()
    np.testing.assert_array_equal(view, expected)


def test_host_memory_is_pinned_for_the_shape_of_a_gpu(model, lanes):
    with make_renderer(model, lanes) as renderer:
        created = ffi.new("mjcl_memory**")
        status = lib.mjcl_memory_create(
            renderer._core(), lib.MJCL_MEMORY_HOST, 99, created, ffi.NULL
        )
        assert status == lib.MJCL_OK
        assert bool(created[0].buffer) == (lanes == 1 or renderer.device.kind != "cpu")
        lib.mjcl_memory_release(created[0])


@pytest.mark.parametrize("chunk_bytes", [None, 1])
def test_frames_can_stay_on_the_device(model, lanes, chunk_bytes):
    qpos = random_qpos(model, 3)
    with make_renderer(model, lanes, chunk_bytes=chunk_bytes) as renderer:
        frames = renderer.render(qpos=qpos, readback=False)
        expected = renderer.render(qpos=qpos)
        assert renderer.opencl.context != 0
    assert isinstance(frames.rgb, mjcl.DeviceArray)
    for name in OUTPUTS:
        np.testing.assert_array_equal(getattr(frames, name).get(), getattr(expected, name))


def test_submit_shows_the_states_as_they_were(model, renderer):
    datas = [posed(model, row) for row in random_qpos(model, 5)]
    expected = [renderer.render(datas)]
    first = renderer.submit(datas)
    for data in datas:
        mujoco.mj_step(model, data, 30)
    renderer.submit(datas)
    expected.append(renderer.render(datas))
    assert not np.array_equal(expected[0].rgb, expected[1].rgb)

    assert_same_frames(renderer.wait(first), expected[0])
    assert_same_frames(renderer.wait(), expected[1])
    with pytest.raises(ValueError, match="call submit first"):
        renderer.wait()
    with pytest.raises(ValueError, match="not been waited for"):
        renderer.wait(first)


def test_a_submitted_render_survives_the_end_of_its_renderer(model, renderer):
    qpos = random_qpos(model, 64)
    make_renderer(model).submit(qpos=qpos)
    gc.collect()
    with make_renderer(model) as closed:
        closed.submit(qpos=qpos)
    assert_same_frames(closed.wait(), renderer.render(qpos=qpos))
