"""A renderer among its process's signals, children and surroundings."""

import os
import signal
import threading

import numpy as np

import mjcl
from support import assert_same_frames, make_renderer, make_robot, random_qpos, run_python

MODEL = make_robot()
UNTOUCHED = -1


def render_with_sigint(submits=False, **options):
    """SIGINT comes early in 2,000 chunks. Returns how many were drawn, and what was raised."""
    qpos, failure = np.tile(MODEL.qpos0, (2000, 1)), None
    with make_renderer(MODEL, chunk_bytes=1, **options) as renderer:
        one = renderer.render(qpos=qpos[:1])
        out = mjcl.Frames(
            **{
                name: np.repeat(getattr(one, name), len(qpos), axis=0)
                for name in ("rgb", "depth", "segmentation", "normal")
            }
        )
        out.depth[:] = UNTOUCHED

        def press():
            while out.depth[20, 0, 0, 0] == UNTOUCHED:
                threading.Event().wait(0.001)
            os.kill(os.getpid(), signal.SIGINT)

        user = threading.Thread(target=press, daemon=True)
        user.start()
        try:
            if submits:
                renderer.wait(renderer.submit(qpos=qpos, out=out))
            else:
                renderer.render(qpos=qpos, out=out)
        except KeyboardInterrupt as interrupt:
            failure = interrupt
        user.join()
        assert_same_frames(renderer.render(qpos=qpos[:1]), one)
    return (out.depth[:, 0, 0, 0] != UNTOUCHED).sum(), failure


def test_ctrl_c_stops_a_long_call():
    # In a process of its own, as a test runner's workers have other threads and handlers.
    run_python("""
import signal, test_process
signal.signal(signal.SIGINT, signal.default_int_handler)
for options in ({}, {"submits": True}, {"device": [0, 0]}):
    drawn, failure = test_process.render_with_sigint(**options)
    assert failure and drawn < 1000, (options, drawn)

calls = []
signal.signal(signal.SIGINT, lambda *_: calls.append(1))
assert test_process.render_with_sigint() == (2000, None) and calls == [1]
""")


def robot_pictures():
    with make_renderer(MODEL) as renderer:
        return renderer.render(qpos=random_qpos(MODEL, 2)).rgb


def test_workers_make_their_own_renderers_under_each_start_method():
    run_python("""
import multiprocessing, numpy, test_process
results = []
for method in ("fork", "forkserver", "spawn"):
    with multiprocessing.get_context(method).Pool(1) as pool:
        results.append(pool.apply(test_process.robot_pictures))
    results.append(test_process.robot_pictures())
assert numpy.ptp(results[0]) > 100 and (numpy.array(results) == results[0]).all()
""")


def test_a_missing_linker_is_an_error(tmp_path):
    script = """
import mjcl, support
try:
    model = support.make_robot()
    support.make_renderer(model, device="Portable").render(support.posed(model))
except mjcl.DeviceError as error:
    print(error)
"""
    empty = str(tmp_path)
    assert "binutils" in run_python(script, PATH=empty, POCL_CACHE_DIR=empty, MUJOCO_GL="disable")
