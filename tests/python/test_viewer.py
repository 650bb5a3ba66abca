"""The viewer's window under Xvfb, worked with real key and mouse events."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from desktop import Desktop, wait_for
from support import random_qpos
from viewer_support import TOP_BAR, Window, find, make_scene, new_name, shared_file

PROGRAM = Path(mjcl.__file__).parent / "bin" / "mjcl"
ENV_COUNT = 400
SMALL = (640, 400)  # a window that is cheap to draw
VIEW = {"width": 640, "height": 320}  # between its bars


@pytest.fixture(scope="module")
def desktop(tmp_path_factory):
    made = Desktop(tmp_path_factory.mktemp("screen"))
    yield made
    made.close()


@pytest.fixture(autouse=True)
def _on_the_desktop(desktop, tmp_path, monkeypatch):
    monkeypatch.setenv("DISPLAY", desktop.display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def start(desktop):
    """Starts processes, and ends them and their windows after the test."""
    started = []

    def popen(*command, **options):
        started.append(subprocess.Popen(list(map(str, command)), text=True, **options))
        return started[-1]

    yield popen
    for process in started:
        process.terminate()
        process.communicate()
    wait_for(lambda: not desktop.window(".*"), "a window stays open")


@pytest.fixture
def run(start):
    """It has rendered nothing yet."""
    model = make_scene()
    with mjcl.BatchRenderer(model, width=40, height=28, cameras="side") as renderer:
        made = SimpleNamespace(model=model, renderer=renderer, qpos=random_qpos(model, ENV_COUNT))
        made.name = new_name()
        made.render = lambda: renderer.render(qpos=made.qpos).rgb[:, 0]
        yield made


@pytest.fixture
def window(run, desktop, tmp_path):
    with mjcl.viewer.launch(run.renderer, run.name) as run.viewer:
        run.render()
        made = Window(desktop, run.name, tmp_path, run.render)
        made.resize(*SMALL)
        made.press("o")
        made.wait_for_title("environments 0 to 34 of 400")
        yield made


def large(run, env, camera="side", output="rgb", **options):
    with mjcl.BatchRenderer(run.model, cameras=camera, outputs=output, **VIEW, **options) as own:
        return getattr(own.render(qpos=run.qpos[env : env + 1]), output)[0, 0]


def test_the_mosaic_holds_the_observations_through_paging_and_resizing(run, window):
    rgb = run.render()
    places = [window.wait_for_tile(rgb[env], 2) for env in range(35)]
    assert places == sorted(set(places), key=lambda place: place[::-1])

    window.press("Right")
    window.wait_for_title("environments 35 to 69 of 400")
    assert window.wait_for_tile(rgb[35], 2) == places[0]
    assert find(window.view(), rgb[0], 2) is None
    window.press("End")
    window.wait_for_title("environments 385 to 399 of 400")
    window.do("click", 5)
    window.wait_for_title("environments 0 to 34")

    run.qpos = run.qpos[::-1]
    assert window.wait_for_tile(rgb[-1], 2) == places[0]
    window.press("plus")
    window.wait_for_tile(rgb[-1], 3)
    window.resize(1280, 720)
    window.wait_for_title("environments 0 to 69 of 400")
    window.wait_for_tile(rgb[-70], 3)


def test_a_click_opens_an_environment_with_any_camera_and_group(run, window):
    window.do("mousemove", *window.wait_for_tile(run.render()[17], 2), "click", 1)
    window.park()
    window.wait_for_title("environment 17 of 400, rgb, camera side")
    window.wait_for_view(large(run, 17))
    window.press("Right", "bracketright")
    window.wait_for_title("environment 18 of 400, rgb, camera top")
    window.wait_for_view(large(run, 18, "top"))

    option = mujoco.MjvOption()
    option.geomgroup[[1, 3]] = 0, 1
    window.press("1", "3")
    window.wait_for_view(large(run, 18, "top", scene_option=option))
    window.press("s")
    window.wait_for_view(large(run, 18, "top", scene_option=option, shadows=False))
    window.press("Escape")
    window.wait_for_tile(run.render()[17], 2)


def test_an_environment_shows_its_own_fields_on_what_the_run_leaves_out_too(run, window):
    rgba = np.tile(run.model.geom_rgba, (ENV_COUNT, 1, 1))
    cam_pos = np.tile(run.model.cam_pos, (ENV_COUNT, 1, 1))
    rgba[1, [1, 3]] = 0, 1, 0, 1
    cam_pos[1, 1] = 0.5, 0, 3
    run.renderer.set_fields(geom_rgba=rgba, cam_pos=cam_pos)
    own = SimpleNamespace(model=make_scene(), qpos=run.qpos)
    own.model.geom_rgba, own.model.cam_pos = rgba[1], cam_pos[1]
    option = mujoco.MjvOption()
    option.geomgroup[3] = 1
    window.press("Return", "Right", "bracketright", "3")
    window.wait_for_view(large(own, 1, "top", scene_option=option))


def test_the_mouse_moves_the_free_camera_as_mujoco_does(run, window):
    camera = mujoco.MjvCamera()
    mujoco.mjv_defaultFreeCamera(run.model, camera)
    window.press("Return", "f")
    window.wait_for_view(large(run, 0, camera))
    mouse = mujoco.mjtMouse
    for button, move, (right, down) in [
        (1, mouse.mjMOUSE_ROTATE_V, (70, -30)),
        (2, mouse.mjMOUSE_ZOOM, (0, 20)),
        (3, mouse.mjMOUSE_MOVE_V, (40, 25)),
    ]:
        window.do("mousemove", 300, 200, "mousedown", button)
        window.do("mousemove", 300 + right, 200 + down, "mouseup", button)
        window.park()
        mujoco.mjv_moveCamera(run.model, move, right / 320, down / 320, camera)
        window.wait_for_view(large(run, 0, camera))


def test_dragging_a_model_camera_starts_from_its_view(run, window):
    window.press("Return")
    window.wait_for_view(large(run, 0))
    window.do("mousemove", 300, 200, "mousedown", 1, "mousemove", 340, 200)
    window.wait_for_title("free camera")
    window.do("mousemove", 300, 200, "mouseup", 1)
    window.park()
    window.wait_for_view(large(run, 0))


def test_the_pointer_names_what_is_under_it_and_each_mode_shows_its_output(run, window):
    ids, depth = large(run, 0, output="segmentation")[..., 0], large(run, 0, output="depth")
    window.press("Return")
    window.wait_for_title("environment 0 of")
    for geom, body in [("belly", "trunk"), ("rock", "world")]:
        y, x = np.median(np.argwhere(ids == run.model.geom(geom).id), axis=0).astype(int)
        window.do("mousemove", x, y + TOP_BAR)
        lines = window.wait_for_words(f"geom {geom}", f"body {body}")
        assert float(lines[-1].split()[1]) == pytest.approx(depth[y, x], abs=1e-3)

    window.park()
    window.press("m")
    hit = ids >= 0
    window.wait_for_words(f"{depth[hit].min():.3g} m", f"{depth[hit].max():.3g} m")
    brightness = window.view()[:200].sum(-1)[hit[:200]][np.argsort(depth[:200][hit[:200]])]
    # Above the legend, nearer is brighter. A banner covers a few of those pixels.
    assert np.corrcoef(brightness, np.arange(len(brightness)))[0, 1] < -0.9

    def has_a_colour_for_each_geom():
        colors = window.view().astype(int) @ [65536, 256, 1]
        pairs = np.unique(colors * 8 + ids + 1)
        return len(pairs) == len(np.unique(colors)) == len(np.unique(ids))

    window.press("m")
    window.wait(has_a_colour_for_each_geom, "segmentation")
    window.press("m")
    window.wait_for_view(hit[..., None] * 127.5 * (large(run, 0, output="normal") + 1))


def test_words_screenshots_and_recordings(run, window, tmp_path):
    run.viewer.text = "return 12.5 ± 3 %s"
    window.wait_for_words("return 12.5 ± 3 %s", "frames/s")
    window.press("h")
    window.wait_for_words("geom groups", "start or stop recording")
    window.press("h", "v")
    picture = np.array(window.screenshot())
    assert picture.shape == (400, 640, 3)
    assert find(picture, run.render()[34], 2)

    window.press("v")
    (video,) = window.wait(lambda: list(tmp_path.glob("mjcl-*[0-9].mp4")), "a video")
    decode = ["ffmpeg", "-i", video, "-frames:v", "1", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    frame = subprocess.run(decode, capture_output=True, check=True).stdout
    frame = np.frombuffer(frame, np.uint8).reshape(picture.shape)
    assert np.abs(frame.astype(int) - picture).mean() < 8  # the encoding is lossy


def test_what_only_the_run_can_draw_is_in_the_mosaic_and_named_elsewhere(run, window):
    run.renderer.set_background(np.full((28, 40, 3), 200, np.uint8))
    window.wait_for_tile(run.render()[3], 2)
    window.press("Return")
    window.wait_for_words("Drawn without the run's backgrounds")


def test_a_killed_viewer_leaves_the_run_alone_and_another_attaches(run, window, start):
    before = run.render()
    os.kill(window.pid(), signal.SIGKILL)
    window.wait(lambda: not run.viewer.is_running() and not window.title(), "the viewer's end")
    assert_array_equal(run.render(), before)

    for _ in range(2):
        attached = start(PROGRAM, "view", "--attach", run.name)
        window = Window(window.desktop, run.name, window.folder, run.render)
        window.press("o")
        window.wait_for_tile(before[149], 2)
        window.press("q")
        assert attached.wait() == 0


@pytest.mark.parametrize("is_killed", [False, True])
def test_the_viewer_says_when_the_run_has_ended(is_killed, desktop, start, tmp_path):
    name = new_name()
    source = f"""if True:
        import sys, mjcl, viewer_support
        model = viewer_support.make_scene()
        renderer = mjcl.BatchRenderer(model, width=40, height=28)
        mjcl.viewer.publish(renderer, "{name}")
        renderer.render(qpos=[model.qpos0] * 3)
        sys.stdin.read()"""
    path = os.pathsep.join([str(Path(__file__).parent), str(Path(mjcl.__file__).parents[1])])
    environment = os.environ | {"PYTHONPATH": path}
    process = start(sys.executable, "-c", source, stdin=subprocess.PIPE, env=environment)
    wait_for(shared_file(name).exists, "the run does not publish")
    start(PROGRAM, "view", "--attach", name)
    window = Window(desktop, name, tmp_path)
    window.wait_for_title("environments 0 to 2 of 3")
    if is_killed:
        process.kill()
    process.communicate()
    process.stdin = None
    window.wait_for_words("the run has ended")
    assert not shared_file(name).exists()
    window.press("Return")
    window.wait_for_title("environment 0 of 3, rgb, camera side, ended")


def test_view_steps_a_model_with_pause_step_and_reset(desktop, start, tmp_path):
    model = make_scene()
    mujoco.mj_saveModel(model, "scene.mjb")
    process = start(PROGRAM, "view", "scene.mjb", "--envs", 200, "--size", "40x28")
    window = Window(desktop, "run-[0-9]*", tmp_path)
    name = window.wait_for_title("environments 0 to 149 of 200").split(":")[0]
    window.wait(lambda: not re.search("step 0,", str(window.wait_for_words("step "))), "a step")

    window.press("space", "o")
    window.wait_for_title("paused")
    window.press("BackSpace")
    window.wait_for_words("step 0, 0.000 s")
    with mjcl.BatchRenderer(model, width=40, height=28, cameras="side") as renderer:
        window.wait_for_tile(renderer.render(qpos=[model.qpos0]).rgb[0, 0], 2)
    window.press("period", "period", "period")
    window.wait_for_words("step 3, 0.006 s")
    window.press("q")
    assert process.wait() == 0
    assert not shared_file(name).exists()
