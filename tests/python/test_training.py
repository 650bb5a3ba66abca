"""What a long training run asks of a renderer, and a short run of the example."""

import re
import sys

import numpy as np

from support import assert_same_frames, make_renderer, make_robot, random_qpos, run_python
from test_program import ROOT, read_png, run


def test_two_of_64_environments_are_those_rows_of_a_full_render():
    model = make_robot()
    qpos = random_qpos(model, 64)
    with make_renderer(model) as renderer:
        some, whole = renderer.render(qpos=qpos, envs=[3, 17]), renderer.render(qpos=qpos)
    assert_same_frames(some, whole, expected_rows=[3, 17])


def test_memory_stays_flat_over_500_renderers():
    # On a CPU device, the device's memory is the process's too.
    printed = run_python("""
import os, support
model = support.make_robot()
qpos = support.random_qpos(model, 2)
for count in range(1, 501):
    with support.make_renderer(model) as renderer:
        renderer.render(qpos=qpos)
    if count in (50, 500):
        pages = int(open("/proc/self/statm").read().split()[1])
        print(pages * os.sysconf("SC_PAGE_SIZE"), len(os.listdir("/proc/self/fd")))
""")
    (early_bytes, early_files), (late_bytes, late_files) = np.loadtxt(printed.splitlines())
    assert late_bytes - early_bytes < 450 * 4096
    assert late_files == early_files


def test_the_example_starts_to_learn_and_its_policy_carries_over(tmp_path):
    curve = tmp_path / "curve.png"
    options = ("--steps", 12_000, "--episodes", 2, "--curve", curve)
    result = run(ROOT / "examples/train_pixels.py", *options, program=sys.executable)
    chance, ours, theirs = map(float, re.findall(r"return .*: ([\d.]+)", result.stdout))
    assert min(ours, theirs) > 3 * chance
    assert "100%" in result.stderr
    assert np.ptp(read_png(curve)) > 100
