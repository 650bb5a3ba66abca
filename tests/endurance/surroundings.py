"""Other libraries in the process, and machines that are set up otherwise."""

import itertools
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import run_python

ROBOT = """
import hashlib, numpy, support
model = support.make_robot()
rgb = support.make_renderer(model).render(qpos=support.random_qpos(model, 2)).rgb
assert numpy.ptp(rgb) > 100
print(hashlib.sha256(rgb).hexdigest())
"""

# Each is used as soon as it is imported, so that its compiler and threads start in that order too.
NEIGHBOURS = {
    "mjcl": ROBOT,
    "torch": """
import torch
assert (torch.ones(64, 64) @ torch.ones(64, 64)).sum() == 64**3
""",
    "jax": """
import jax
assert jax.jit(lambda x: (x @ x).sum())(jax.numpy.ones((64, 64))) == 64**3
""",
    "osmesa": """
import mujoco
ball = mujoco.MjModel.from_xml_string("<mujoco><worldbody><geom size='1'/></worldbody></mujoco>")
data = mujoco.MjData(ball)
mujoco.mj_forward(ball, data)
with mujoco.Renderer(ball, 16, 16) as reference:
    reference.update_scene(data)
    assert reference.render().max() > 50
""",
}


@pytest.fixture(scope="module")
def expected():
    return run_python(ROBOT)


@pytest.mark.parametrize("order", list(itertools.permutations(NEIGHBOURS)), ids="-".join)
def test_libraries_work_together_in_any_order(order, expected):
    script = "".join(NEIGHBOURS[name] for name in order)
    assert run_python(script * 2).split() == [expected] * 2


def test_sixteen_processes_fill_one_cache_together(tmp_path, expected):
    with ThreadPoolExecutor(16) as pool:
        starts = [pool.submit(run_python, ROBOT, POCL_CACHE_DIR=str(tmp_path)) for _ in range(16)]
    assert [start.result() for start in starts] == [expected] * 16


def test_a_home_that_cannot_be_written_costs_only_time(tmp_path, expected, monkeypatch):
    for name in ("POCL_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    temporary = tmp_path / "für später"
    temporary.mkdir()
    # Permissions would not stop root, and a file in place of a folder does.
    assert run_python(ROBOT, HOME=os.devnull, TMPDIR=str(temporary)) == expected
    (cache,) = temporary.glob("mjcl-kernels-*")
    assert cache.stat().st_mode & 0o077 == 0
    assert list(cache.rglob("*.so"))


EVERY_TEXT = """
import hashlib, locale, os, pathlib, mjcl, numpy, support
locale.setlocale(locale.LC_ALL, "")
folder = pathlib.Path(os.environ["FOLDER"])
model = support.make_robot()
qpos = support.random_qpos(model, 2)

with support.make_renderer(model, shader="sh") as renderer:
    renderer.set_sdf("target", "return length(p) - 0.125f;")
    renderer.bake_transfer("base", neighbourhood=4, directions=64)
    renderer.save_transfer("base", folder / "bäke 1")
    renderer.load_transfer("base", folder / "bäke 1")
    rgb = renderer.render(qpos=qpos).rgb
assert numpy.ptp(rgb) > 50
print(hashlib.sha256(rgb).hexdigest())

with mjcl.VideoWriter(folder / "vidéo 1.mkv", fps=12.5) as video:
    video.write(rgb[0, 0])

with support.make_renderer(model, cameras=["side"], outputs=["depth"]) as renderer:
    depth = renderer.render(qpos=qpos).depth[:, 0]
fit = mjcl.calibrate(model, qpos=qpos, camera="side", depth=depth, starts=1)
fit.save(folder / "カメラ 1.yaml")
print(mjcl.Fit.load(folder / "カメラ 1.yaml").pos.tolist(), fit.mjcf)
print(locale.localeconv()["decimal_point"])
"""


def test_a_decimal_comma_and_odd_paths_change_nothing(tmp_path):
    folder = tmp_path / "größe 1,5"
    folder.mkdir()
    subprocess.run(
        ["localedef", "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True
    )
    german = run_python(EVERY_TEXT, FOLDER=str(folder), LOCPATH=str(tmp_path), LC_ALL="de_DE.UTF-8")
    plain = run_python(EVERY_TEXT, FOLDER=str(folder), LC_ALL="C.UTF-8")
    assert (german[-1], plain[-1]) == (",", ".")
    assert german[:-1] == plain[:-1]
    assert {path.name for path in folder.iterdir()} == {"bäke 1", "vidéo 1.mkv", "カメラ 1.yaml"}
