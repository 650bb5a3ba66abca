"""Compares scenes whose shapes depend on the state: with MuJoCo, and between kinds of state."""

import mujoco
import numpy as np

from support import (
    assert_same_frames,
    level_difference,
    make_model,
    make_renderer,
    picture_of,
    posed,
    random_qpos,
)

WIDTH, HEIGHT = 160, 120
CAMERA = '<camera pos="0.4 -2.6 0.9" xyaxes="2.6 0.4 0 0 0.9 2.6"/>'


def make_scene(world, sections=""):
    return make_model(CAMERA + world, sections)


def option_with(**flags):
    option = mujoco.MjvOption()
    for name, value in flags.items():
        option.flags[getattr(mujoco.mjtVisFlag, f"mjVIS_{name}")] = value
    return option


def draw(model, data, option=None, lanes=None):
    with make_renderer(model, lanes, WIDTH, HEIGHT, scene_option=option) as renderer:
        return picture_of(renderer.render(data))


def ids_of(picture, object_type):
    return set(picture.ids[picture.segmentation[..., 1] == int(object_type)].tolist())


def assert_like_mujoco(model, data, object_type, option=None, lanes=None, most_off=0.03):
    """Judges each object of a type by its own pixels, so that a thin one counts. Returns ours."""
    with mujoco.Renderer(model, HEIGHT, WIDTH) as renderer:
        renderer.update_scene(data, 0, option)
        rgb = renderer.render()
        renderer.enable_depth_rendering()
        depth = renderer.render()
        renderer.enable_segmentation_rendering()
        segmentation = renderer.render()
    ours = draw(model, data, option, lanes)
    is_off = (
        (ours.segmentation != segmentation).any(axis=-1)
        | (np.abs(ours.depth - depth) > 0.005)
        | (level_difference(ours.rgb, rgb) > 8)
    )
    ids = ids_of(ours, object_type) | set(segmentation[segmentation[..., 1] == object_type][:, 0])
    assert ids, "nothing of that type is in view"
    for object_id in ids:
        label = (object_id, int(object_type))
        shown = (ours.segmentation == label).all(axis=-1) | (segmentation == label).all(axis=-1)
        assert is_off[shown].mean() <= most_off, f"object {object_id}, of {shown.sum()} pixels"
    return ours


def assert_inputs_agree(model, with_poses=True):
    qpos = model.qpos0 + 0.2 * (random_qpos(model, 3) - model.qpos0)
    datas = [posed(model, row) for row in qpos]
    with make_renderer(model, None, WIDTH, HEIGHT) as renderer:
        expected = renderer.render(datas)
        assert (expected.rgb[0] != expected.rgb[1]).any()
        assert_same_frames(renderer.render(qpos=qpos), expected)
        assert_same_frames(renderer.render(datas[2:]), expected, expected_rows=slice(2, 3))
        if with_poses:
            poses = {"xpos": [d.xpos for d in datas], "xquat": [d.xquat for d in datas]}
            assert_same_frames(renderer.render(**poses), expected)
