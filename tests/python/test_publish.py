"""Publishing, as far as it needs no display."""

import gc
import os
import stat
import subprocess
from pathlib import Path

import mujoco
import pytest
from numpy.testing import assert_array_equal

import mjcl
from support import random_qpos, run_python
from viewer_support import make_scene, new_name, shared_file

PROGRAM = Path(mjcl.__file__).parent / "bin" / "mjcl"


@pytest.fixture(autouse=True)
def _without_a_display(monkeypatch, tmp_path):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def renderer():
    with mjcl.BatchRenderer(make_scene(), width=40, height=28) as made:
        yield made


def view(*arguments):
    return subprocess.run(
        [PROGRAM, "view", *arguments], capture_output=True, text=True, timeout=300
    )


def test_without_a_display_the_run_is_told_the_alternatives_and_goes_on(renderer):
    qpos = random_qpos(renderer.model, 3)
    before = renderer.render(qpos=qpos).rgb
    name = new_name()
    with pytest.warns(RuntimeWarning, match=f"no window can open.*--attach {name}.*mjcl render"):
        viewer = mjcl.viewer.launch(renderer, name)
    assert not viewer.is_running()
    assert viewer.viewer_count == 0
    assert_array_equal(renderer.render(qpos=qpos).rgb, before)
    assert stat.S_IMODE(shared_file(name).stat().st_mode) == 0o600

    mujoco.mj_saveModel(renderer.model, "scene.mjb")
    for result in view("--attach", name), view("scene.mjb"):
        assert result.returncode == 1
        assert "no window can open" in result.stderr


def test_publishing_ends_with_the_viewer_or_with_the_renderer(renderer):
    name = new_name()
    with mjcl.viewer.publish(renderer, name) as viewer:
        assert viewer.name == name
    assert not shared_file(name).exists()
    with pytest.raises(ValueError, match="closed"):
        viewer.text = "late"

    mjcl.viewer.publish(renderer, name)
    viewer.close()
    gc.collect()
    assert shared_file(name).exists()
    renderer.close()
    assert not shared_file(name).exists()


def test_the_next_run_removes_what_a_killed_one_left(renderer):
    name = new_name()
    left = run_python(f"""if True:
        import os, mjcl, viewer_support
        renderer = mjcl.BatchRenderer(viewer_support.make_scene())
        mjcl.viewer.publish(renderer, "{name}")
        print(viewer_support.shared_file("{name}").exists(), flush=True)
        os._exit(0)""")
    assert left == "True"
    mjcl.viewer.publish(renderer, new_name())
    assert not shared_file(name).exists()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_the_end_of_a_forked_child_is_not_the_end_of_the_run(renderer):
    viewer = mjcl.viewer.publish(renderer, new_name())
    if (child := os.fork()) == 0:
        try:
            viewer.close()
        finally:
            os._exit(0)
    os.waitpid(child, 0)
    assert shared_file(viewer.name).exists()


def test_a_scene_from_arrays_publishes_its_names():
    scene = mjcl.Scene()
    scene.add_sphere(1, name="ball")
    scene.add_camera((0, -4, 0), target=(0, 0, 0))
    with mjcl.BatchRenderer(scene) as renderer, mjcl.viewer.publish(renderer, new_name()) as viewer:
        assert shared_file(viewer.name).read_bytes().count(b"ball\0") == 2  # geom and body


def test_wrong_arguments_are_named(renderer):
    with pytest.raises(TypeError, match="renderer is"):
        mjcl.viewer.launch(renderer.model)
    for name in ["", "a/b", "../a", "a b", "x" * 64]:
        with pytest.raises(ValueError, match="must be 1 to 63 letters"):
            mjcl.viewer.publish(renderer, name)
    viewer = mjcl.viewer.publish(renderer, new_name())
    with pytest.raises(ValueError, match=f'publishes already, as "{viewer.name}"'):
        mjcl.viewer.launch(renderer, "another")
    with (
        mjcl.BatchRenderer(renderer.model) as other,
        pytest.raises(ValueError, match="another run"),
    ):
        mjcl.viewer.publish(other, viewer.name)
    with pytest.raises(ValueError, match="256 bytes; the limit is 255"):
        viewer.text = "x" * 256
    with pytest.raises(TypeError, match="must be a str"):
        viewer.text = 3

    result = view("--attach", "nobody")
    assert result.returncode == 1
    assert viewer.name in result.stderr
    for arguments in [(), ("a.xml", "--attach", "a"), ("--attach", "a", "--envs", "3")]:
        assert view(*arguments).returncode == 2
