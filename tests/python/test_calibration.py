"""mjcl.calibrate, on pictures that mujoco.Renderer draws."""

import copy
import dataclasses
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import mujoco
import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

import mjcl

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "tests" / "bench"))
import arms  # noqa: E402

ARM = ROOT / "examples" / "arm.xml"
WIDTH, HEIGHT = 320, 240
FOCAL = HEIGHT / 2 / np.tan(np.radians(45 / 2))
FAR_STEP = np.array([0.2, 0.15, -0.16, -0.3, 0.35, 0.24])  # 30 cm and 30 degrees
NEAR_STEP = FAR_STEP / 6


def photograph(model, camera, qpos, foreground, kinds=("masks", "depth", "rgb")):
    photographer = arms.Photographer(model, foreground, WIDTH, HEIGHT)
    pictures = {kind: getattr(photographer, kind)(qpos, camera) for kind in kinds}
    photographer.close()
    return SimpleNamespace(model=model, camera=camera, qpos=qpos, **pictures)


@pytest.fixture(scope="module")
def front():
    qpos = np.random.default_rng(0).uniform(-0.6, 0.6, (6, 4))
    return photograph(mujoco.MjModel.from_xml_path(str(ARM)), "front", qpos, "base")


@pytest.fixture(scope="module")
def wrist(front):
    qpos = np.random.default_rng(0).uniform((-0.35, 0, -0.4, -0.2), (0.35, 0.3, 0, 0.4), (6, 4))
    return photograph(front.model, "wrist", qpos, "blocks")


def solve(views, step=NEAR_STEP, *, fovy=None, **arguments):
    """The fit from a first guess that is `step` from the truth, and its error."""
    model = copy.copy(views.model)
    camera, truth = model.camera(views.camera), views.model.camera(views.camera)
    camera.pos, camera.quat = arms.displace(truth.pos, truth.quat, step)
    camera.fovy = fovy or camera.fovy
    fit = mjcl.calibrate(model, views.camera, **{"qpos": views.qpos} | arguments)
    return fit, arms.difference(fit.pos, fit.quat, truth.pos, truth.quat)


def assert_found(fit, error, millimetres, degrees):
    assert fit.converged, fit.reason
    assert 1000 * np.linalg.norm(error[:3]) < millimetres
    assert np.degrees(np.linalg.norm(error[3:])) < degrees


@pytest.fixture(scope="module")
def fit(front):
    return solve(front, masks=front.masks)[0]


def test_masks_find_a_camera_from_far_away(front, lanes):
    assert_found(*solve(front, FAR_STEP, masks=front.masks, lanes=lanes), 1, 0.1)


def test_depth_alone_finds_it_through_noise_and_holes(front):
    random = np.random.default_rng(1)
    depth = front.depth * random.normal(1, 0.005, front.depth.shape)
    depth[random.random(depth.shape) < 0.05] = 0
    depth[random.random(depth.shape) < 0.05] = np.nan
    assert_found(*solve(front, FAR_STEP, depth=depth), 2, 0.1)


def test_colour_alone_finds_it_although_the_colours_are_not_the_models(front):
    assert_found(*solve(front, FAR_STEP, rgb=(front.rgb[..., ::-1] / 255) ** 0.7), 3, 0.15)


def test_all_three_work_together(front):
    pictures = {"masks": front.masks, "depth": front.depth, "rgb": front.rgb}
    assert_found(*solve(front, FAR_STEP, **pictures), 1, 0.1)


@pytest.mark.parametrize("kind", ["masks", "depth", "rgb"])
def test_a_wrist_camera_is_found_in_its_bodys_frame(wrist, kind):
    foreground = "blocks" if kind == "masks" else None
    fit, error = solve(wrist, foreground=foreground, **{kind: getattr(wrist, kind)})
    assert_found(fit, error, 1, 0.1)
    assert fit.body == "hand"


def test_masks_that_are_fat_all_round_do_not_bring_the_camera_nearer(front):
    fat = np.array([cv2.dilate(mask.view(np.uint8), np.ones((3, 3))) for mask in front.masks])
    assert_found(*solve(front, masks=fat), 4.5, 0.2)  # a pixel's width at the arm


def test_the_covariance_has_the_size_of_the_errors_under_spoiled_masks(front):
    random = np.random.default_rng(2)
    runs = [solve(front, masks=arms.spoil(front.masks, random, 0.5), starts=2) for _ in range(9)]
    assert all(fit.converged for fit, _ in runs)
    assert np.median([np.linalg.norm(error[:3]) for _, error in runs]) < 0.005
    # Its median is 5.3 for six degrees of freedom. The bounds are a factor of two in deviation.
    chi_squares = [error @ np.linalg.solve(fit.covariance, error) for fit, error in runs]
    assert 5.3 / 4 < np.median(chi_squares) < 5.3 * 4


def test_one_wrong_view_is_outvoted_and_shown(front):
    masks = front.masks[[0, 1, 4, 3, 4, 5]]
    fit, error = solve(front, masks=masks, starts=8)
    assert_found(fit, error, 1, 0.1)
    assert list(fit.view_agreements > 0.9) == [True, True, False, True, True, True]
    red, green = ((fit.overlays == rgb).all(-1).sum((1, 2)) for rgb in ((255, 0, 0), (0, 255, 0)))
    assert red[2] > 100
    assert green.min() > 100
    assert np.delete(red, 2).max() < 10


def test_intrinsics_are_found_if_asked(front):
    fit, error = solve(front, fovy=52, masks=front.masks, intrinsics=True)
    assert_found(fit, error, 4, 0.2)
    assert_allclose(fit.matrix, [[FOCAL, 0, 159.5], [0, FOCAL, 119.5], [0, 0, 1]], atol=1)
    assert (fit.intrinsics_deviation > 0).tolist() == [True] * 4 + [False] * 4


def test_distortion_is_found_in_masks_that_opencv_has_bent(front):
    matrix = np.array([[FOCAL, 0, 159.5], [0, FOCAL, 119.5], [0, 0, 1]])
    pixels = np.mgrid[:HEIGHT, :WIDTH][::-1].transpose(1, 2, 0).astype(np.float32)
    sources = cv2.undistortPoints(pixels.reshape(-1, 1, 2), matrix, np.r_[0.3, 0, 0, 0], P=matrix)
    masks = [
        cv2.remap(mask.astype(np.float32), sources.reshape(pixels.shape), None, cv2.INTER_LINEAR)
        for mask in front.masks
    ]
    fit, error = solve(front, masks=masks, intrinsics="distortion", tolerance=0.02)
    assert_found(fit, error, 5, 0.3)
    assert abs(fit.distortion[0] - 0.3) < 3 * fit.intrinsics_deviation[4] < 0.2


def test_the_same_input_gives_the_same_bytes(front, fit):
    again, _ = solve(front, masks=front.masks * np.uint8(7))
    for name in ("pos", "quat", "covariance", "overlays"):
        assert_array_equal(getattr(again, name), getattr(fit, name))


def test_opencv_projects_a_point_to_where_the_true_camera_sees_it(front, fit):
    point, camera = np.array([0.1, 0.2, 0.3]), front.model.camera("front")
    x, y, z = arms.rotation(camera.quat).inv().apply(point - camera.pos)
    turn, _ = cv2.Rodrigues(fit.extrinsics[:, :3])
    pixel, _ = cv2.projectPoints(point, turn, fit.extrinsics[:, 3], fit.matrix, fit.distortion)
    assert_allclose(pixel.ravel(), (159.5 - FOCAL * x / z, 119.5 + FOCAL * y / z), atol=0.1)


def test_the_mjcf_and_the_camera_draw_the_pictures_again(front):
    lens = 'resolution="320 240" sensorsize="4 3" focalpixel="280 300" principalpixel="12 -9"'
    text = ARM.read_text().replace('name="front"', f'name="a &quot;b&lt;" {lens}')
    views = photograph(mujoco.MjModel.from_xml_string(text), 'a "b<', front.qpos, "base", ["masks"])
    fit, _ = solve(views, masks=views.masks)

    model = mujoco.MjModel.from_xml_string(ARM.read_text().replace("<light", fit.mjcf + "<light"))
    by_mjcf = photograph(model, views.camera, front.qpos, "base", ["masks"]).masks
    with mjcl.BatchRenderer(model, cameras=fit.camera(), outputs="coverage", samples=1) as renderer:
        by_camera = renderer.render(qpos=front.qpos).coverage[:, 0] > 0
    for masks in (by_mjcf, by_camera):
        assert (masks != views.masks).sum() < 0.005 * views.masks.sum()


@pytest.mark.parametrize("kind", ["masks", "depth", "rgb"])
def test_views_in_the_wrong_order_do_not_converge(front, kind):
    fit, _ = solve(front, starts=8, **{kind: getattr(front, kind)[::-1]})
    assert (fit.converged, fit.verdict) == (False, "poor")
    assert "joint positions and their order" in fit.reason


def test_a_picture_of_noise_does_not_converge(front):
    fit, _ = solve(front, rgb=np.random.default_rng(3).random(front.rgb.shape), starts=2)
    assert not fit.converged
    assert "by chance" in fit.reason


@pytest.mark.parametrize("value", [False, True])
def test_masks_without_an_outline_do_not_converge(front, value):
    fit, _ = solve(front, masks=np.full_like(front.masks, value), starts=2)
    assert (fit.converged, fit.verdict) == (False, "empty")
    assert np.isinf(fit.covariance.diagonal()).all()


def test_a_wrong_field_of_view_is_not_passed_off_as_distance(front):
    fit, error = solve(front, fovy=46, masks=front.masks)
    assert np.linalg.norm(error[:3]) > 0.02
    assert fit.agreement > 0.95
    assert (fit.converged, fit.verdict) == (False, "wrong_lens")


@pytest.mark.parametrize("kind", ["masks", "depth"])
@pytest.mark.parametrize("shape", ["sphere", "cylinder", "capsule", "box"])
def test_only_a_shape_without_an_axis_determines_the_camera(shape, kind):
    model = mujoco.MjModel.from_xml_string(f"""
      <mujoco><worldbody>
        <camera name="eye" pos="1.2 0 .6" xyaxes="0 1 0 -.45 0 .9"/>
        <body name="lift" euler="0 0 20">
          <joint type="slide"/><geom type="{shape}" size=".15 .2 .2"/>
        </body>
      </worldbody></mujoco>""")
    views = photograph(model, "eye", np.array([[-0.1], [0], [0.1]]), "lift", [kind])
    # One start finds no rival, so the solver must see the freedom by itself.
    fit, _ = solve(views, starts=1, **{kind: getattr(views, kind)})
    assert fit.verdict == ("converged" if shape == "box" else "undetermined"), fit.reason


def test_a_tolerance_that_the_views_cannot_meet_is_reported(front):
    fit, _ = solve(front, masks=front.masks, tolerance=1e-5, starts=2)
    assert fit.verdict == "undetermined"
    assert "the tolerance is" in fit.reason


@pytest.mark.parametrize(
    ("arguments", "exception", "message"),
    [
        ({"masks": None}, ValueError, "give masks, depth or rgb"),
        ({"masks": np.ones((32, 32))}, ValueError, r"must be \(K, H, W\)"),
        ({"masks": np.ones((3, 32, 32))}, ValueError, "qpos has 2 rows and there are 3 views"),
        ({"masks": np.ones((2, 8, 32))}, ValueError, "each side must be at least 16"),
        ({"masks": -np.ones((2, 32, 32), int)}, ValueError, "masks holds -1"),
        ({"depth": np.ones((2, 32, 32), np.uint16)}, TypeError, "floats, in metres"),
        ({"depth": np.ones((2, 32, 33))}, ValueError, "the same views, height and width"),
        ({"rgb": np.full((2, 32, 32, 3), 200.0)}, ValueError, "floats from 0 to 1"),
        ({"qpos": np.zeros((2, 5))}, ValueError, "nq is 4"),
        ({"qpos": [[0, 0, 0, 0], [0, np.nan, 0, 0]]}, ValueError, "view 1 has no finite pose"),
        ({"camera": None}, ValueError, "the model has 2; name one"),
        ({"camera": "back"}, ValueError, 'no camera named "back"'),
        ({"camera": mjcl.Camera("front", width=64)}, ValueError, "must have one size"),
        ({"intrinsics": "zoom"}, ValueError, "must be one of 'focal'"),
        ({"starts": 0}, ValueError, "starts is 0"),
        ({"tolerance": -1}, ValueError, "tolerance is -1"),
    ],
)
def test_a_wrong_argument_is_named(front, arguments, exception, message):
    usual = {"camera": "front", "qpos": np.zeros((2, 4)), "masks": np.ones((2, 32, 32))}
    with pytest.raises(exception, match=message):
        mjcl.calibrate(front.model, **usual | arguments)


@pytest.mark.parametrize(
    ("attribute", "message"),
    [('mode="track"', "mode must be fixed"), ("", "no visible geom is in the foreground")],
)
def test_a_model_that_cannot_be_calibrated_is_refused(attribute, message):
    model = mujoco.MjModel.from_xml_string(
        f'<mujoco><worldbody><geom size="1"/><camera {attribute}/></worldbody></mujoco>'
    )
    with pytest.raises(ValueError, match=message):
        mjcl.calibrate(model, qpos=np.zeros((1, 0)), masks=np.ones((1, 32, 32)))


def test_a_saved_fit_comes_back_exactly_and_is_plain_yaml(fit, tmp_path):
    covariance = np.diag([np.inf, 1e-5, 1 / 3, 1, 2, 3])
    odd = dataclasses.replace(fit, body="hånd: 'x' #1\n", covariance=covariance)
    odd.save(tmp_path / "fit.yaml")
    loaded = mjcl.Fit.load(tmp_path / "fit.yaml")
    for field in dataclasses.fields(fit):
        if field.name not in ("overlays", "view_agreements"):
            assert_array_equal(getattr(loaded, field.name), getattr(odd, field.name))
    plain = yaml.safe_load((tmp_path / "fit.yaml").read_bytes())
    assert (plain["mjcl_calibration"], plain["body"]) == (1, odd.body)
    assert plain["covariance"]["data"] == covariance.ravel().tolist()
    assert [path.name for path in tmp_path.iterdir()] == ["fit.yaml"]
    with pytest.raises(OSError, match="missing"):
        fit.save(tmp_path / "missing" / "fit.yaml")


def test_the_example_finds_its_camera(tmp_path):
    command = [sys.executable, ROOT / "examples" / "calibrate_arm.py", tmp_path / "views.png"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert float(printed.splitlines()[-1].split()[0]) < 1
    assert cv2.imread(str(tmp_path / "views.png")).shape == (2 * HEIGHT, 3 * WIDTH, 3)
