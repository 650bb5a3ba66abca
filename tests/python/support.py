"""Small scenes, one picture of them from mjcl or from MuJoCo, and ways to compare pictures."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import mujoco
import numpy as np
from numpy.testing import assert_array_equal

import mjcl

# Each other set of outputs is another kernel to build, so most tests ask for this one.
OUTPUTS = ("rgb", "depth", "segmentation", "normal")
GEOM = int(mujoco.mjtObj.mjOBJ_GEOM)
SITE = int(mujoco.mjtObj.mjOBJ_SITE)
NEAR, FAR = 0.02, 100.0  # of make_model


def make_model(world, sections="", extent=2):
    """A model that MuJoCo draws with one sample and nearly exact shapes."""
    statistic = f'<statistic extent="{extent}" center="0 0 0"/>' if extent else ""
    return mujoco.MjModel.from_xml_string(f"""
      <mujoco>
        <visual><quality offsamples="0" numslices="128" numstacks="64"/></visual>
        {statistic} {sections} <worldbody>{world}</worldbody>
      </mujoco>""")


def make_robot():
    """A free base with an arm, a mocap target, a shadow, and a fixed and a tracking camera."""
    return make_model("""
      <light pos="0.5 -0.5 3" dir="0 0 -1" directional="true"/>
      <camera name="side" pos="0.1 -2.5 1.6" xyaxes="1 0 0 0 1 2.5"/>
      <geom name="floor" type="plane" size="3 3 0.1" rgba="0.4 0.5 0.4 1"/>
      <body name="target" mocap="true" pos="-0.7 0 0.3">
        <geom name="target" type="box" size="0.2 0.1 0.15" rgba="0 0 1 1"/>
      </body>
      <body name="base" pos="0 0 0.7">
        <freejoint/>
        <geom name="base" size="0.25" rgba="1 0 0 1"/>
        <camera name="chase" mode="trackcom" pos="2 0 1" xyaxes="0 1 0 -1 0 2"/>
        <body name="arm" pos="0.25 0 0">
          <joint axis="0 1 0"/>
          <geom name="arm" type="capsule" fromto="0 0 0 0.5 0 0" size="0.08" rgba="1 1 0 1"/>
        </body>
      </body>""")


def posed(model, qpos=None):
    data = mujoco.MjData(model)
    if qpos is not None:
        data.qpos = qpos
    mujoco.mj_forward(model, data)
    return data


def random_qpos(model, count):
    """Rows that differ from each other, and are the same in every run."""
    return model.qpos0 + np.random.default_rng(0).uniform(-0.3, 0.3, (count, model.nq))


def make_renderer(model, lanes=None, width=40, height=28, **options):
    options.setdefault("outputs", OUTPUTS)
    return mjcl.BatchRenderer(model, width=width, height=height, lanes=lanes, **options)


def picture_of(frames, env=0, camera=0):
    picture = SimpleNamespace(**{name: getattr(frames, name)[env, camera] for name in OUTPUTS})
    picture.ids = picture.segmentation[..., 0]
    return picture


def draw(model, lanes, width, height, data=None, **options):
    """The first camera's picture."""
    with make_renderer(model, lanes, width, height, **options) as renderer:
        return picture_of(renderer.render(data or posed(model)))


def draw_with_mujoco(model, width, height, data=None, camera=0, scene_option=None):
    data = data or posed(model)
    with mujoco.Renderer(model, height, width) as renderer:
        # MuJoCo centres an infinite plane on the camera of the update before.
        for _ in range(2):
            renderer.update_scene(data, camera, scene_option)
        rgb = renderer.render()
        renderer.enable_segmentation_rendering()
        segmentation = renderer.render()
    return SimpleNamespace(rgb=rgb, segmentation=segmentation, ids=segmentation[..., 0])


def pixel_rays(width, height, fovy_deg, offset_px=(0, 0)):
    """(H, W, 3) directions in the camera's frame, scaled so that distance along them is depth."""
    focal_px = height / 2 / np.tan(np.radians(fovy_deg) / 2)
    rows, columns = np.indices((height, width)) + 0.5
    x = (columns + offset_px[0] - width / 2) / focal_px
    y = (height / 2 - rows - offset_px[1]) / focal_px
    return np.stack([x, y, -np.ones_like(x)], axis=-1)


def bounds(mask):
    """The first row, last row + 1, first column and last column + 1 of what is set."""
    rows, columns = np.nonzero(mask)
    return rows.min(), rows.max() + 1, columns.min(), columns.max() + 1


def centroid(weights):
    """(x, y), with pixel centres at whole numbers."""
    rows, columns = np.indices(weights.shape)
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum()


def level_difference(rgb, other):
    """For each pixel, the largest difference over the channels."""
    return np.abs(rgb.astype(int) - other).max(axis=-1)


def assert_same_frames(frames, expected, rows=slice(None), expected_rows=slice(None)):
    assert np.ptp(expected.rgb) > 0, "blank pictures are equal whatever went wrong"
    for name in OUTPUTS:
        assert_array_equal(
            getattr(frames, name)[rows], getattr(expected, name)[expected_rows], name, strict=True
        )


def run_python(source, **environment):
    """Runs a script, which can import this module, in a new process. Returns what it printed."""
    path = [str(Path(__file__).parent), str(Path(mjcl.__file__).parents[1]), *sys.path]
    result = subprocess.run(
        [sys.executable, "-c", source],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(path)} | environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()
