"""Bad input gets a clear error or warning, and neither the renderer nor the process suffers."""

import copy
import pickle

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from support import (
    FAR,
    assert_same_frames,
    make_model,
    make_renderer,
    make_robot,
    posed,
    random_qpos,
    run_python,
)

MODEL = make_robot()  # nq 8, nbody 4, nmocap 1
DATA = posed(MODEL)
QPOS = random_qpos(MODEL, 2)
XPOS, XQUAT = np.tile(DATA.xpos, (2, 1, 1)), np.tile(DATA.xquat, (2, 1, 1))
OTHER_DATA = posed(make_model('<body><freejoint/><geom size="1"/></body>'))
MATRIX = [[50, 0, 20], [0, 50, 14], [0, 0, 1]]


@pytest.fixture
def renderer():
    """A renderer that must draw the same after the test as before it."""
    with make_renderer(MODEL) as renderer:
        before = renderer.render(qpos=QPOS)
        yield renderer
        assert_same_frames(renderer.render(qpos=QPOS), before)


def each_case(*cases):
    """Each case is the arguments, the exception, and a pattern for its message."""
    ids = [pattern for _, _, pattern in cases]
    return pytest.mark.parametrize(("arguments", "error", "pattern"), cases, ids=ids)


@each_case(
    ({"width": 0}, ValueError, "width is 0.*from 1 to 16384"),
    ({"height": 0}, ValueError, "height is 0"),
    ({"height": -4}, ValueError, "height is -4"),
    ({"width": 2**32 + 5}, ValueError, "width is 4294967301"),
    ({"width": 64.0}, TypeError, "width is 64.0.*integer"),
    ({"cameras": ["front"]}, ValueError, "front.*side.*chase"),
    ({"cameras": [7]}, ValueError, "camera.*7"),
    ({"cameras": [-2]}, ValueError, "camera is -2"),
    ({"cameras": ["side\0"]}, ValueError, "NUL"),
    ({"cameras": [0, 1.5]}, TypeError, r"cameras\[1\] is 1.5"),
    ({"cameras": []}, ValueError, "cameras is empty"),
    ({"cameras": [mjcl.Camera(0, near=2, far=1)]}, ValueError, "near"),
    ({"cameras": [mjcl.Camera(pose=np.eye(4), body="leg")]}, ValueError, "leg"),
    ({"cameras": [mjcl.Camera(pose=np.zeros((3, 4)))]}, ValueError, "rotation"),
    ({"cameras": [mjcl.Camera(matrix=np.transpose(MATRIX))]}, ValueError, "matrix|intrinsics"),
    ({"outputs": ["rgb", "flow"]}, ValueError, "flow.*'depth'"),
    ({"outputs": []}, ValueError, "outputs is empty"),
    ({"samples": 3}, ValueError, "samples.*3"),
    ({"samples": -1}, ValueError, "samples is -1"),
    ({"shadows": "no"}, TypeError, "shadows is 'no'"),
    ({"lighting": "flat"}, ValueError, "lighting is 'flat'.*'pixel'"),
    ({"shader": "glossy"}, ValueError, "shader is 'glossy'.*'mujoco'"),
    ({"scene_option": {}}, TypeError, "scene_option.*dict.*MjvOption"),
    ({"foreground": ["wheel"]}, ValueError, "wheel"),
    ({"foreground": [99]}, ValueError, "99"),
    ({"lanes": 3}, ValueError, "lanes.*3"),
    ({"chunk_bytes": 0}, ValueError, "chunk_bytes is 0"),
    ({"device": "abacus"}, (ValueError, mjcl.DeviceError), "abacus"),
    ({"device": 1.5}, TypeError, "device is 1.5"),
)
def test_a_wrong_option_is_named(arguments, error, pattern):
    with pytest.raises(error, match=pattern):
        mjcl.BatchRenderer(MODEL, **arguments)


def test_a_path_is_not_a_model():
    with pytest.raises(TypeError, match=r"model is 'ant.xml'.*MjModel"):
        mjcl.BatchRenderer("ant.xml")


@each_case(
    ({"width": 0}, ValueError, "width is 0"),
    ({"near": 0}, ValueError, "near is 0.*positive"),
    ({"far": np.nan}, ValueError, "far is nan"),
    ({"matrix": np.eye(4)}, ValueError, r"matrix has shape \(4, 4\).*\(3, 3\)"),
    ({"matrix": np.zeros((3, 3))}, ValueError, "matrix is all zeros"),
    ({"matrix": MATRIX, "distortion": [0] * 6}, ValueError, "6 numbers.*4, 5 or 8"),
    ({"matrix": MATRIX, "distortion": [0] * 5, "fisheye": True}, ValueError, "fisheye takes 4"),
    ({"matrix": MATRIX, "distortion": [np.inf] * 4}, ValueError, "distortion holds NaN or inf"),
    ({"distortion": [0] * 4}, ValueError, "distortion is given without matrix"),
    ({"fisheye": True}, ValueError, "fisheye is given without matrix"),
    ({"pose": np.eye(3)}, ValueError, r"pose has shape \(3, 3\)"),
    ({"pose": np.ones((4, 4))}, ValueError, "last row"),
    ({"pose": np.eye(4), "source": "side"}, ValueError, "both source and pose"),
    ({"body": "arm"}, ValueError, "needs a pose"),
)
def test_a_wrong_camera_setting_is_named(arguments, error, pattern):
    with pytest.raises(error, match=pattern):
        mjcl.Camera(**arguments)


@each_case(
    ({}, ValueError, "no states"),
    ({"datas": DATA, "qpos": QPOS}, ValueError, "datas and qpos.*exactly one"),
    ({"xpos": XPOS}, ValueError, "xpos with xquat"),
    ({"datas": DATA, "mocap_pos": XPOS[:, :1]}, ValueError, "mocap_pos.*without qpos"),
    ({"qpos": QPOS[:, 1:]}, ValueError, r"qpos has shape \(2, 7\).*\(N, 8\)"),
    ({"qpos": QPOS[0]}, ValueError, r"qpos has shape \(8,\).*\(N, 8\)"),
    ({"qpos": 1.0}, ValueError, r"qpos has shape \(\)"),
    ({"qpos": [[0] * 8, [0]]}, ValueError, "qpos.*regular"),
    ({"qpos": QPOS.astype(complex)}, TypeError, "qpos.*complex128.*real"),
    ({"qpos": "home"}, TypeError, "qpos is 'home'"),
    ({"qpos": QPOS, "mocap_pos": XPOS[:1, :1]}, ValueError, r"\(1, 1, 3\).*\(2, 1, 3\)"),
    ({"qpos": QPOS, "mocap_quat": XQUAT}, ValueError, r"mocap_quat.*\(2, 1, 4\)"),
    ({"xpos": XPOS[:, 1:], "xquat": XQUAT[:, 1:]}, ValueError, r"xpos.*\(N, 4, 3\)"),
    ({"xpos": XPOS, "xquat": XQUAT[:1]}, ValueError, r"xquat.*\(2, 4, 4\)"),
    ({"datas": QPOS}, TypeError, "datas is an array.*qpos="),
    ({"datas": MODEL}, TypeError, "datas.*MjModel.*MjData"),
    ({"datas": [DATA, None]}, TypeError, r"datas\[1\] is None"),
    ({"datas": [DATA, OTHER_DATA]}, ValueError, r"datas\[1\].*nq = 7.*nq = 8"),
    ({"qpos": QPOS, "envs": [0, 2]}, ValueError, "2"),
    ({"qpos": QPOS, "envs": [-1]}, ValueError, "-1"),
    ({"qpos": QPOS[:0], "envs": [0]}, ValueError, "0"),
    ({"qpos": QPOS, "envs": [0.5]}, TypeError, r"envs is \[0.5\]"),
    ({"qpos": QPOS, "envs": 1}, TypeError, "envs is 1"),
    ({"qpos": QPOS, "envs": [True]}, ValueError, "mask of 1.*2 environments"),
    ({"qpos": QPOS, "out": XPOS}, TypeError, "out is an array.*Frames"),
)
def test_a_wrong_input_is_named(renderer, arguments, error, pattern):
    with pytest.raises(error, match=pattern):
        renderer.render(**arguments)


@each_case(
    (lambda out: {"rgb": out.rgb[:1]}, ValueError, r"out.rgb.*\(1, 2, 28, 40, 3\).*\(2, 2, 28, 40"),
    (lambda out: {"depth": out.depth.astype(float)}, ValueError, "out.depth.*float64.*float32"),
    (lambda out: {"depth": out.depth.astype(">f4")}, ValueError, "out.depth.*>f4"),
    (lambda out: {"rgb": out.rgb[..., ::-1]}, ValueError, "out.rgb.*contiguous"),
    (lambda out: {"rgb": np.broadcast_to(out.rgb, out.rgb.shape)}, ValueError, "read-only"),
    (lambda out: {"normal": None}, TypeError, "out.normal is None"),
    (lambda out: {"color": out.normal.copy()}, ValueError, "out.color.*must be None"),
    (lambda out: {"diverged": out.diverged[:1]}, ValueError, r"out.diverged.*\(2,\)"),
    (
        lambda out: {"depth": out.normal.ravel()[-out.depth.size :].reshape(out.depth.shape)},
        ValueError,
        "out.normal and out.depth overlap",
    ),
)
def test_a_wrong_out_is_named_and_left_alone(renderer, arguments, error, pattern):
    out = renderer.render(qpos=QPOS)
    untouched = out.segmentation.copy()
    for name, value in arguments(out).items():
        setattr(out, name, value)
    with pytest.raises(error, match=pattern):
        renderer.render(qpos=QPOS[::-1], out=out)
    assert_array_equal(out.segmentation, untouched)


def test_out_for_cameras_of_different_sizes_must_be_one_block():
    with make_renderer(MODEL, cameras=[0, mjcl.Camera(1, width=9)]) as renderer:
        out = renderer.render(qpos=QPOS)
        out.rgb = (out.rgb[0], out.rgb[1].copy())
        with pytest.raises(ValueError, match=r"out\.rgb holds separate arrays"):
            renderer.render(qpos=QPOS, out=out)


def test_a_point_cloud_needs_depth_from_the_same_cameras(renderer):
    frames = renderer.render(qpos=QPOS)
    with make_renderer(MODEL, width=64) as wider:
        others = wider.render(qpos=QPOS)
    with pytest.raises(ValueError, match=r"frames.depth.*\(2, 2, 28, 64\)"):
        renderer.point_cloud(others)
    others.depth = frames.depth
    with pytest.raises(ValueError, match="other cameras"):
        renderer.point_cloud(others)
    frames.depth = None
    with pytest.raises(ValueError, match='"depth" in outputs'):
        renderer.point_cloud(frames)
    with pytest.raises(ValueError, match="result of a render"):
        renderer.calibration(mjcl.Frames())


@pytest.mark.parametrize("kind", ["mesh", "texture", "hfield"])
@pytest.mark.parametrize("asset", ["missing", 0, -1])
def test_an_unknown_asset_is_named(renderer, kind, asset):
    with pytest.raises(ValueError, match=str(asset)):
        getattr(renderer, f"upload_{kind}")(asset)


def test_a_wrong_edit_to_an_mjv_camera_can_be_taken_back():
    camera = mujoco.MjvCamera()
    with make_renderer(MODEL, cameras=[camera]) as renderer:
        before = renderer.render(DATA)
        camera.type, camera.trackbodyid = mujoco.mjtCamera.mjCAMERA_TRACKING, 99
        for _ in range(2):
            with pytest.raises(ValueError, match="99"):
                renderer.render(DATA)
        camera.type = mujoco.mjtCamera.mjCAMERA_FREE
        assert_same_frames(renderer.render(DATA), before)


@pytest.mark.parametrize("duplicate", [pickle.dumps, copy.copy, copy.deepcopy])
def test_a_renderer_cannot_be_duplicated(renderer, duplicate):
    with pytest.raises(TypeError, match=r"cannot be pickled or copied.*model"):
        duplicate(renderer)


def test_a_closed_renderer_says_so():
    with make_renderer(MODEL) as renderer:
        frames = renderer.render(DATA)
    for use in (
        lambda: renderer.render(DATA),
        lambda: renderer.point_cloud(frames),
        lambda: renderer.upload_mesh(0),
        lambda: renderer.cameras,
    ):
        with pytest.raises(ValueError, match="closed"):
            use()


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, 1e300])
def test_a_diverged_environment_is_flagged_and_its_neighbours_untouched(value, lanes):
    qpos = random_qpos(MODEL, 5)
    datas = [posed(MODEL, row) for row in qpos]
    xpos, xquat = np.array([d.xpos for d in datas]), np.array([d.xquat for d in datas])
    with make_renderer(MODEL, lanes) as renderer:
        healthy = renderer.render(datas)
        qpos[1, 0] = qpos[4, 2] = value
        xpos[1, 3, 0] = xquat[4, 2, 1] = value
        datas[1].xquat[3, 0] = datas[4].xpos[2, 2] = value
        for states in ({"datas": datas}, {"qpos": qpos}, {"xpos": xpos, "xquat": xquat}):
            frames = renderer.render(**states)
            assert_array_equal(frames.diverged, [False, True, False, False, True])
            assert_same_frames(frames, healthy, [0, 2, 3], [0, 2, 3])
            assert not frames.rgb[[1, 4]].any()
            assert not frames.normal[[1, 4]].any()
            assert (frames.depth[[1, 4]] == FAR).all()
            assert (frames.segmentation[[1, 4]] == -1).all()

        renderer.render(qpos=random_qpos(MODEL, 5), out=frames)
        assert not frames.diverged.any()
        assert_same_frames(frames, healthy)


@pytest.mark.parametrize(("field", "row"), [("light_diffuse", 0), ("geom_rgba", 2), ("cam_pos", 0)])
def test_nan_in_the_model_is_named_as_mujoco_names_it(field, row):
    model = make_robot()
    with make_renderer(model) as renderer:
        getattr(model, field)[row, 1] = np.nan
        with pytest.raises(ValueError, match=rf"{field}\[{row}\] holds NaN"):
            renderer.render(DATA)


def test_a_tendon_that_cannot_be_wrapped_warns_once():
    model = make_model(
        """<site name="a" pos="-1 0 0"/> <geom name="drum" size="0.3" pos="0 0 0.1"/>
           <body pos="1 0 0"><joint/><geom size="0.1"/><site name="b"/></body>""",
        """<tendon><spatial width="0.05">
             <site site="a"/> <geom geom="drum"/> <site site="b"/>
           </spatial></tendon>""",
    )
    data = posed(model)
    poses = {"xpos": [data.xpos], "xquat": [data.xquat]}
    with make_renderer(model) as renderer:
        renderer.render(data)
        with pytest.warns(mjcl.RenderWarning, match="tendon") as caught:
            frames = renderer.render(**poses)
        assert caught[0].filename == __file__
        assert (frames.segmentation[..., 1] == int(mujoco.mjtObj.mjOBJ_TENDON)).any()
        renderer.render(**poses)  # a second warning would be an error


def test_each_decoration_that_is_left_out_warns_once():
    option = mujoco.MjvOption()
    option.flags[mujoco.mjtVisFlag.mjVIS_JOINT] = 1
    with pytest.warns(mjcl.RenderWarning, match="mjVIS_JOINT"):
        renderer = make_renderer(MODEL, scene_option=option)
    with renderer:
        for name in ("label", "frame"):
            renderer.render(DATA)  # a second warning would be an error
            setattr(option, name, 1)
            with pytest.warns(mjcl.RenderWarning, match=name):
                renderer.render(DATA)


def test_without_a_device_the_error_says_what_to_install(tmp_path):
    script = """
import mjcl, support
for start in (mjcl.devices, lambda: mjcl.BatchRenderer(support.make_robot())):
    try:
        start()
    except mjcl.DeviceError as error:
        print(repr(str(error)))
"""
    messages = run_python(script, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="").splitlines()
    assert len(messages) == 2
    assert all("install" in text.lower() and "pocl" in text.lower() for text in messages)


def test_opencl_does_not_start_before_the_first_renderer(tmp_path):
    # The loader reads its list of drivers once, so an early start would find none for good.
    script = f"""
import os
environment = dict(os.environ)
os.environ.update(OCL_ICD_VENDORS={str(tmp_path)!r}, OCL_ICD_FILENAMES="")
import mjcl, support
model, camera = support.make_robot(), mjcl.Camera("side")
del os.environ["OCL_ICD_VENDORS"], os.environ["OCL_ICD_FILENAMES"]
os.environ.update(environment)
print(mjcl.BatchRenderer(model, cameras=[camera]).device.name)
"""
    assert run_python(script) in [device.name for device in mjcl.devices()]


def test_signal_handlers_stay_as_they_were():
    script = """
import ctypes, signal, support

def handlers():
    # Python's own record would miss what C does. A struct sigaction starts with its handler.
    actions = {number: (ctypes.c_void_p * 32)() for number in range(1, 32)}
    for number, action in actions.items():
        ctypes.CDLL(None).sigaction(number, None, action)
    return {number: action[0] for number, action in actions.items()}

signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
before = handlers()
model = support.make_robot()
renderer = support.make_renderer(model)
renderer.render(support.posed(model))
assert handlers() == before, set(handlers().items()) - set(before.items())
signal.raise_signal(signal.SIGUSR1)
"""
    assert run_python(script) == "handled"


def test_a_forked_child_fails_at_once_with_the_remedy():
    script = """
import os, signal, mjcl, support
model = support.make_robot()
data = support.posed(model)
renderer = support.make_renderer(model)
before = renderer.render(data)
if os.fork() == 0:
    signal.alarm(20)
    for use in (lambda: renderer.render(data), lambda: support.make_renderer(model)):
        try:
            use()
        except mjcl.DeviceError as error:
            print(repr(str(error)), flush=True)
    renderer.close()
    os._exit(0)
assert os.wait()[1] == 0
support.assert_same_frames(renderer.render(data), before)
"""
    messages = run_python(script).splitlines()
    assert len(messages) == 2
    assert all("fork" in text and "spawn" in text for text in messages)
