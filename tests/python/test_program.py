"""The mjcl program and the render_batch example, run as a user would."""

import re
import resource
import signal
import subprocess
from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import mjcl
from support import posed

ROOT = Path(__file__).parents[2]
PACKAGE = Path(mjcl.__file__).parent
PENDULUM = ROOT / "examples" / "pendulum.xml"

CRANE = """
  <mujoco>
    <worldbody>
      <geom name="the floor #1" type="plane" size="1 2 0.1"/>
      <geom name="hidden" size="0.1" group="3"/>
      <site name="top" pos="0 0 2"/> <site name="side" pos="1 0 2" group="3"/>
      <body pos="0 0 1"><freejoint/><geom type="box" size="0.1 0.2 0.3"/><site name="hook"/></body>
    </worldbody>
    <tendon>
      <spatial name="rope">
        <site site="top"/><geom geom="hidden"/><site site="side"/><site site="hook"/>
      </spatial>
    </tendon>
  </mujoco>"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, program=PACKAGE / "bin" / "mjcl", status=0, **options):
    command = [str(part) for part in (program, *arguments)]
    result = subprocess.run(
        command, capture_output=True, text=True, timeout=300, check=False, **options
    )
    assert result.returncode == status, result.stderr
    return result


def files_here():
    return {path.name for path in Path().iterdir()}


def read_png(path):
    with Image.open(path) as image:
        return np.asarray(image)


def read_obj(path):
    rows = {"o": [], "v": [], "vn": [], "f": []}
    for line in Path(path).read_text().splitlines():
        keyword, *words = line.split()
        if keyword != "#":
            rows[keyword].append(words)
    corners = np.array([[word.split("//") for word in face] for face in rows["f"]], int) - 1
    return SimpleNamespace(
        names=[name for (name,) in rows["o"]],
        vertices=np.array(rows["v"], np.float32)[corners[..., 0]],
        normals=np.array(rows["vn"], np.float32)[corners[..., 1]],
    )


def test_help_and_version_go_to_standard_output():
    assert run("--version").stdout.startswith(f"mjcl {mjcl.__version__} (MuJoCo ")
    assert all(name in run("--help").stdout for name in ("render", "bench", "devices"))
    assert "OUT.obj" in run("render", "--help").stdout


def test_devices_are_those_that_python_sees():
    assert f"0: {mjcl.devices()[0].name}\n" in run("devices").stdout


def test_bench_reports_rates():
    result = run("bench", PENDULUM, "--envs", 2, "--steps", 2, "--size", "16x16")
    assert re.search(r" [1-9]\d* frames per second", result.stdout)


def test_the_picture_has_a_tile_of_the_librarys_frame_for_each_environment():
    run("render", PENDULUM, "-o", "out.png", "--envs", 3, "--size", "48x32", "--steps", 0)
    model = mujoco.MjModel.from_xml_path(str(PENDULUM))
    with mjcl.BatchRenderer(model, width=48, height=32) as renderer:
        frame = renderer.render(posed(model)).rgb[0, 0]
    assert np.ptp(frame) > 100
    expected = np.vstack([np.hstack([frame, frame]), np.hstack([frame, 0 * frame])])
    assert_array_equal(read_png("out.png"), expected)
    assert files_here() == {"out.png"}


def test_steps_set_environments_apart_in_the_same_way_each_time():
    for name in ("first.png", "second.png"):
        run("render", PENDULUM, "-o", name, "--envs", 2, "--size", "48x32", "--steps", 30)
    left, right = np.hsplit(read_png("first.png"), 2)
    assert (left != right).any()
    assert Path("first.png").read_bytes() == Path("second.png").read_bytes()


def test_the_obj_has_the_librarys_triangles_and_an_object_for_each_geom():
    Path("crane.xml").write_text(CRANE)
    run("render", "crane.xml", "-o", "scene.OBJ", "--steps", 0)
    model = mujoco.MjModel.from_xml_string(CRANE)
    with mjcl.BatchRenderer(model) as renderer:
        meshes = renderer.world_meshes(posed(model))
    is_used = meshes.normals[0, meshes.faces[:, 0]].any(axis=-1)
    assert not is_used.all()
    obj = read_obj("scene.OBJ")
    names = ["geom_0_the_floor__1", "geom_2", "site_0_top", "site_2_hook", "tendon_0_rope"]
    assert obj.names == names
    assert_array_equal(obj.vertices, meshes.vertices[0, meshes.faces[is_used]])
    assert_array_equal(obj.normals, meshes.normals[0, meshes.faces[is_used]])


def test_a_model_with_the_camera_sensor_loads():
    run("render", ROOT / "examples/camera_sensor.xml", "-o", "out.png", "--envs", 1, "--steps", 1)
    assert np.ptp(read_png("out.png")) > 100


def test_a_urdf_whose_shapes_mujoco_drops_gets_a_warning():
    Path("ball.urdf").write_text("""
      <robot name="ball">
        <link name="ball"><visual><geometry><sphere radius="1"/></geometry></visual></link>
      </robot>""")
    assert "discardvisual" in run("render", "ball.urdf", "-o", "out.png", "--steps", 0).stderr


def test_the_obj_shows_the_state_after_the_steps():
    for steps in (0, 30):
        run("render", PENDULUM, "-o", f"{steps}.obj", "--steps", steps)
    assert abs(read_obj("0.obj").vertices - read_obj("30.obj").vertices).max() > 0.01


def test_a_write_that_fails_leaves_the_old_file():
    # Megabytes of triangles, so that the limit leaves the driver's own files alone.
    quality = '<visual><quality numslices="256" numstacks="128"/></visual>'
    Path("fine.xml").write_text(PENDULUM.read_text().replace("<asset>", quality + "<asset>"))
    run("render", "fine.xml", "-o", "out.obj")
    old = Path("out.obj").read_bytes()

    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(old) // 2, len(old) // 2))

    result = run("render", "fine.xml", "-o", "out.obj", status=1, preexec_fn=limit_file_size)
    assert "cannot write out.obj: File too large" in result.stderr
    assert Path("out.obj").read_bytes() == old
    assert files_here() == {"fine.xml", "out.obj"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "a command is needed"),
        (("paint",), "'paint' is not a command"),
        (("render", "-o", "out.png"), "needs a MODEL"),
        (("render", PENDULUM), "needs -o"),
        (("render", PENDULUM, "-o"), "-o needs a value"),
        (("render", "model.xml", "-o", "model.xml"), "must end in .png or .obj"),
        (("render", PENDULUM, "-o", "out.jpg"), "must end in .png or .obj"),
        (("render", PENDULUM, "-o", "out.png", "--envs", 0), "--envs is '0'"),
        (("render", PENDULUM, "-o", "out.png", "--size", "84"), "--size is '84'"),
        (("render", PENDULUM, "-o", "out.obj", "--fast"), "'--fast' is not an option"),
        (("devices", "all"), "does not expect 'all'"),
    ],
)
def test_a_wrong_command_line_gives_status_2(arguments, message):
    result = run(*arguments, status=2)
    assert message in result.stderr
    assert "Usage: mjcl" in result.stderr
    assert not result.stdout
    assert not files_here()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("missing.xml", "-o", "out.png"), "cannot read missing.xml"),
        (("broken.xml", "-o", "out.png"), "cannot load broken.xml"),
        (("broken.xml", "-o", "out.obj"), "cannot load broken.xml"),
        (("empty.xml", "-o", "out.obj"), "the model shows nothing"),
        (("far.xml", "-o", "out.obj", "--steps", 0), "has diverged"),
        ((PENDULUM, "-o", "missing/out.obj"), "cannot write missing/out.obj"),
        ((PENDULUM, "-o", "folder.png"), "is not a regular file"),
        ((PENDULUM, "-o", "out.png", "--camera", "rear"), "rear"),
        ((PENDULUM, "-o", "out.obj", "--device", "abacus"), "abacus"),
    ],
)
def test_any_other_failure_gives_status_1_and_no_file(arguments, message):
    models = {
        "broken.xml": "<mujoco><worldbody>",
        "empty.xml": "<mujoco/>",
        "far.xml": """<mujoco><statistic extent="1" center="0 0 0"/>
                        <worldbody><body pos="1e11 0 0"><geom size="1"/></body></worldbody>
                      </mujoco>""",
    }
    for name, text in models.items():
        Path(name).write_text(text)
    Path("folder.png").mkdir()
    assert message in run("render", *arguments, status=1).stderr
    assert files_here() == {*models, "folder.png"}


@pytest.fixture
def render_batch():
    """From the development build that is being tested, else from the one that ./run makes."""
    for build in (PACKAGE.parents[1], ROOT / "build" / "release"):
        if (build / "examples" / "render_batch").exists():
            return build / "examples" / "render_batch"
    pytest.skip("the examples are not built; ./run test builds them")


def test_the_c_example_prints_what_its_camera_sees(render_batch):
    Path("ball.xml").write_text("""
      <mujoco>
        <statistic center="0 0 0" extent="2"/>
        <worldbody><geom size="1" rgba="1 0 0 1"/></worldbody>
      </mujoco>""")
    output = run("ball.xml", program=render_batch).stdout
    red, green, blue = map(int, re.search(r"colour (\d+) (\d+) (\d+)", output).groups())
    assert red > green + 100
    assert green == blue
    assert "is 2.00 m away" in output  # the free camera is 1.5 extents from the centre


def test_the_c_example_refuses_bad_input(render_batch):
    assert "usage" in run(program=render_batch, status=1).stderr
    assert "missing.xml" in run("missing.xml", program=render_batch, status=1).stderr
