"""The render callback, against BatchRenderer.render."""

import copy
import gc
import signal
import threading
import traceback
import weakref
from concurrent.futures import ThreadPoolExecutor

import mujoco
import mujoco.rollout
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from plugin_support import hooked_model, physics_state, sensor_model, step_all, thrown, xml
from support import assert_same_frames, make_renderer

pytestmark = pytest.mark.engine_plugin


@pytest.fixture
def model():
    return hooked_model()


@pytest.fixture
def datas(model):
    return [thrown(model, seed) for seed in range(4)]


def direct_batches(renderer, periods, every):
    """What a loop without the callback renders of the `datas` fixture."""
    twins = [thrown(renderer.model, seed) for seed in range(4)]
    batches = []
    for _ in range(periods):
        step_all(renderer.model, twins, every)
        batches.append(renderer.render(twins))
    return batches


def assert_same_batches(batches, expected):
    assert len(batches) == len(expected)
    for frames, expected_frames in zip(batches, expected, strict=True):
        assert_same_frames(frames, expected_frames)


def test_batch_goes_out_when_the_last_environment_ends_the_period(model, renderer, datas):
    batches = []
    renderer.attach(datas, batches.append, every=4)
    step_all(model, datas[:-1], 4)
    step_all(model, datas[-1:], 3)
    assert not batches
    step_all(model, datas[-1:])
    assert_same_batches(batches, [renderer.render(datas)])


def test_environments_that_run_ahead_show_as_they_were(model, renderer, datas):
    batches = []
    renderer.attach(datas, batches.append, every=2, max_lead=3)
    for steps in (6, 2, 4):
        for data in datas:
            mujoco.mj_step(model, data, steps)
    assert_same_batches(batches, direct_batches(renderer, 6, 2))


def test_threads_that_never_meet_get_every_batch_in_order(model, renderer, datas):
    batches = []
    renderer.attach(datas, batches.append, every=2, max_lead=2)
    with ThreadPoolExecutor(len(datas)) as pool:
        list(pool.map(lambda data: mujoco.mj_step(model, data, 60), datas))
    assert_same_batches(batches, direct_batches(renderer, 30, 2))


def test_wrapped_tendons_and_flexes_show_as_they_were():
    model = hooked_model(
        world="""<site name="start" pos="-1.2 0 0.5"/>
          <geom name="post" pos="-0.6 0 0.6" size="0.3" contype="0" conaffinity="0"/>
          <flexcomp name="cloth" type="grid" count="3 3 1" spacing="0.3 0.3 0.3" pos="1 0 1" dim="2"
                    radius="0.02"><edge equality="true"/></flexcomp>""",
        sections="""<tendon><spatial width="0.06" rgba="0 1 1 1">
          <site site="start"/><geom geom="post"/><site site="end"/></spatial></tendon>""",
    )
    datas, batches = [thrown(model, seed) for seed in range(4)], []
    with make_renderer(model) as renderer:
        renderer.attach(datas, batches.append, every=4)
        for data in datas:
            mujoco.mj_step(model, data, 12)
        assert_same_batches(batches, direct_batches(renderer, 3, 4))
    shown = set(batches[0].segmentation[..., 1].flat)
    assert {int(mujoco.mjtObj.mjOBJ_TENDON), int(mujoco.mjtObj.mjOBJ_FLEX)} <= shown


@pytest.mark.parametrize("integrator", ["Euler", "RK4", "implicitfast"])
def test_physics_is_the_same_bit_for_bit_even_after_an_exception(integrator):
    plain = mujoco.MjModel.from_xml_string(xml(integrator=integrator))
    hooked = hooked_model(integrator=integrator)
    reference, data, batches = thrown(plain), thrown(hooked), []

    def fail_at_the_end(frames):
        batches.append(frames)
        if len(batches) == 20:
            raise KeyError

    mujoco.mj_step(plain, reference, 120)
    with make_renderer(plain) as renderer:
        renderer.attach(data, fail_at_the_end, every=5)
        with pytest.raises(KeyError):
            mujoco.mj_step(hooked, data, 120)
    assert reference.qpos[2] < 0.6, "the box should have met the floor"
    assert physics_state(hooked, data) == physics_state(plain, reference)


def test_sensor_serves_as_the_hook():
    model = sensor_model()
    data, batches = thrown(model), []
    with make_renderer(model) as renderer:
        renderer.attach(data, batches.append)
        mujoco.mj_step(model, data)
    assert_array_equal(batches[0].rgb[0, 0].ravel(), data.sensordata)


def test_hook_is_added_once_and_survives_saving():
    spec = mjcl.add_hook(mjcl.add_hook(mujoco.MjSpec.from_string(xml())))
    assert spec.compile().nplugin == 1
    reloaded = mujoco.MjModel.from_xml_string(spec.to_xml())
    assert (reloaded.nplugin, reloaded.nsensor, reloaded.npluginstate) == (1, 0, 0)


def test_detach_ends_it_and_attach_starts_a_new_period(model, renderer, datas):
    first, second = [], []
    renderer.attach(datas, first.append, every=2)
    step_all(model, datas, 3)
    renderer.detach()
    renderer.detach()
    step_all(model, datas, 2)
    renderer.attach(datas, second.append, every=2)
    step_all(model, datas, 3)
    renderer.close()
    step_all(model, datas, 2)
    assert (len(first), len(second)) == (1, 1)


def test_function_may_detach(model, renderer, datas):
    calls = []
    renderer.attach(datas, lambda _: calls.append(renderer.detach()))
    step_all(model, datas, 3)
    assert len(calls) == 1


def test_detach_waits_for_a_delivery_on_another_thread(model, renderer, datas):
    entered, may_leave = threading.Event(), threading.Event()
    renderer.attach(datas, lambda _: (entered.set(), may_leave.wait(60)))
    with ThreadPoolExecutor(2) as pool:
        stepping = pool.submit(step_all, model, datas, 3)
        assert entered.wait(60)
        detaching = pool.submit(renderer.detach)
        with pytest.raises(TimeoutError):
            detaching.result(0.2)
        may_leave.set()
        detaching.result()
        stepping.result()


def test_callback_outlives_the_callers_references_until_detached(model, datas):
    batches = []
    renderer = make_renderer(model)
    renderer.attach(datas, batches.append)
    alive = weakref.ref(renderer)
    del renderer
    gc.collect()
    step_all(model, datas)
    alive().detach()
    assert len(batches) == 1
    assert alive() is None


def test_copy_of_an_attached_data_is_not_attached(model, renderer):
    data, batches = thrown(model), []
    renderer.attach(data, batches.append)
    mujoco.mj_step(model, copy.copy(data), 3)
    assert not batches
    mujoco.mj_step(model, data)
    assert len(batches) == 1


def test_running_too_far_ahead_is_an_error(model, renderer, datas):
    renderer.attach(datas, pytest.fail, every=2, max_lead=3)
    step_all(model, datas[:2], 7)
    with pytest.raises(ValueError, match=r"environment 1 is more than 3 periods ahead of env.* 2"):
        mujoco.mj_step(model, datas[1])


@pytest.mark.parametrize("detaches", [False, True])
@pytest.mark.parametrize("on_thread", [False, True])
def test_exception_comes_out_of_the_step_once(model, renderer, datas, on_thread, detaches):
    error = ZeroDivisionError("mine")

    def on_frames(_):
        mujoco.mj_forward(model, mujoco.MjData(model))  # this disarms MuJoCo's own error handler
        if detaches:
            renderer.detach()
        raise error

    renderer.attach(datas, on_frames)
    with ThreadPoolExecutor(1) as pool:
        run = (lambda *call: pool.submit(*call).result()) if on_thread else lambda f, *a: f(*a)
        step_all(model, datas[:-1])
        with pytest.raises(ZeroDivisionError) as caught:
            run(mujoco.mj_step, model, datas[-1])
    assert caught.value is error
    assert "on_frames" in [frame.name for frame in traceback.extract_tb(caught.tb)]

    step_all(model, datas)
    batches = []
    renderer.attach(datas, batches.append)
    step_all(model, datas)
    assert len(batches) == 1


def test_failure_on_a_thread_of_mujocos_own_is_not_lost(model, renderer):
    workers = [mujoco.MjData(model) for _ in range(4)]
    state = np.empty(mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS))
    mujoco.mj_getState(model, workers[0], state, mujoco.mjtState.mjSTATE_FULLPHYSICS)
    # Whichever workers step, the last environment stands still.
    renderer.attach([*workers, thrown(model)], pytest.fail, max_lead=1)
    # Closing raises it, unless this release lets the calling thread work too.
    with pytest.raises(ValueError, match="periods ahead"), renderer:
        mujoco.rollout.rollout(model, workers, np.tile(state, (8, 1)), nstep=3)


def test_signal_that_arrives_during_the_physics_is_not_lost(model, renderer):
    data = thrown(model)
    renderer.render(data)
    renderer.attach(data, pytest.fail, every=50_000)
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.02)
        with pytest.raises(KeyboardInterrupt):
            mujoco.mj_step(model, data, 50_000)
    finally:
        signal.signal(signal.SIGALRM, previous)


def test_stepping_from_the_function_is_an_error_and_no_deadlock(model, renderer, datas):
    renderer.attach(datas, lambda _: mujoco.mj_step(model, datas[0]))
    with pytest.raises(ValueError, match="environment 0 was stepped from inside"):
        step_all(model, datas)


def test_wrong_arguments_are_named_and_attach_nothing(model, renderer, datas):
    unhooked = mujoco.MjData(mujoco.MjModel.from_xml_string(xml()))
    larger = mujoco.MjData(hooked_model(world="<body/>"))
    batches = []
    for arguments, error, message in [
        (([], print), ValueError, "datas is empty"),
        (([unhooked], print), ValueError, r"datas\[0\] has no instance.*add_hook"),
        (([datas[0], larger], print), ValueError, r"datas\[1\].*nbody"),
        (([*datas, datas[1]], print), ValueError, r"datas\[4\] is also datas\[1\]"),
        (([model], print), TypeError, r"datas\[0\]"),
        ((datas, None), TypeError, "on_frames"),
        ((datas, print, 0), ValueError, "every is 0"),
    ]:
        with pytest.raises(error, match=message):
            renderer.attach(*arguments)
    with pytest.raises(TypeError, match="spec"):
        mjcl.add_hook(model)

    renderer.attach(datas, batches.append)
    with pytest.raises(ValueError, match="attached already"):
        renderer.attach(datas, print)
    with make_renderer(model) as other, pytest.raises(ValueError, match="another callback"):
        other.attach(datas, print)
    step_all(model, datas)
    assert len(batches) == 1
