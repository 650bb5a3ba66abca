"""What a week of training asks of a process."""

import ctypes
import os
from pathlib import Path

import numpy as np

from support import make_renderer, make_robot, random_qpos

MODEL = make_robot()
QPOS = random_qpos(MODEL, 2)


def holdings():
    """Resident bytes, which on a CPU include the device's, then open files and threads."""
    ctypes.CDLL(None).malloc_trim(0)
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    counts = [len(list(Path("/proc/self", name).iterdir())) for name in ("fd", "task")]
    return np.array([pages * os.sysconf("SC_PAGE_SIZE"), *counts])


def assert_flat(step, count):
    expected = step(0).rgb.copy()
    for index in range(count // 20):
        step(index)
    before = holdings()
    for index in range(count):
        frames = step(index)
    grown_bytes, files, threads = holdings() - before
    print(f"after {count:,}: {grown_bytes:+,} bytes, {files:+} files, {threads:+} threads")
    assert grown_bytes < 2**20
    assert (files, threads) == (0, 0)
    assert np.ptp(expected) > 100
    assert (frames.rgb == expected).all()


def test_a_million_renders_hold_nothing():
    with make_renderer(MODEL, width=8, height=8, cameras=["side"]) as renderer:

        def step(index):
            if index % 100:
                return renderer.render(qpos=QPOS)
            return renderer.wait(renderer.submit(qpos=QPOS))

        assert_flat(step, 1_000_000)


def test_ten_thousand_renderers_hold_nothing():
    def step(index):
        with make_renderer(MODEL, width=8, height=8, cameras=["side"]) as renderer:
            return renderer.wait(renderer.submit(qpos=QPOS))

    assert_flat(step, 10_000)
