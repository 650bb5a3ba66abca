"""Faults that renderers have had when used from simulators' threads, steps and processes."""

import hashlib
from concurrent.futures import ThreadPoolExecutor

import mujoco
import pytest

from plugin_support import hooked_model, step_all, thrown
from support import assert_same_frames, make_renderer, make_robot, random_qpos, run_python


def test_two_renderers_made_on_the_main_thread_work_from_a_pool():
    models = [make_robot(), make_robot()]
    models[1].geom("base").rgba = [0, 1, 1, 1]
    qpos = random_qpos(models[0], 16)
    with make_renderer(models[0]) as first, make_renderer(models[1], width=24) as second:
        jobs = [(renderer, qpos[i : i + 3]) for i in range(14) for renderer in (first, second)]
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda job: job[0].render(qpos=job[1]), jobs))
        for (renderer, rows), frames in zip(jobs, results, strict=True):
            assert_same_frames(frames, renderer.render(qpos=rows))


@pytest.mark.engine_plugin
def test_one_batch_each_period_under_rk4_forward_reset_and_a_control_callback():
    model = hooked_model(integrator="RK4")
    datas = [thrown(model, seed) for seed in range(3)]
    batches, controls = [], []
    with make_renderer(model) as renderer:
        renderer.attach(datas, batches.append, every=4)
        assert mujoco.get_mjcb_control() is None
        mujoco.set_mjcb_control(lambda _model, _data: controls.append(None))
        try:
            for step in range(1, 18):
                step_all(model, datas)
                assert len(batches) == step // 4
                if step % 4 == 0:
                    assert_same_frames(batches[-1], renderer.render(datas))
                if step == 6:
                    mujoco.mj_resetData(model, datas[1])
                mujoco.mj_forward(model, datas[step % 3])
        finally:
            mujoco.set_mjcb_control(None)
    assert len(controls) == 17 * (3 * 4 + 1)


def test_eight_processes_render_their_first_frame_at_once(tmp_path):
    source = f"""
import hashlib, os, pathlib, time
from support import make_renderer, make_robot, random_qpos
model, start_line = make_robot(), pathlib.Path({str(tmp_path)!r})
(start_line / str(os.getpid())).touch()
while len(list(start_line.iterdir())) < 8:
    time.sleep(0.005)
print(hashlib.sha256(make_renderer(model).render(qpos=random_qpos(model, 2)).rgb).hexdigest())"""
    with ThreadPoolExecutor(8) as pool:
        digests = list(pool.map(run_python, [source] * 8))
    model = make_robot()
    with make_renderer(model) as renderer:
        rgb = renderer.render(qpos=random_qpos(model, 2)).rgb
    assert rgb.any()
    assert digests == [hashlib.sha256(rgb).hexdigest()] * 8
