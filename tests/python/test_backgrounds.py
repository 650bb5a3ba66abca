"""Pictures behind the scene."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from field_scenes import QPOS, SIZE, compile_with, frames_of
from support import assert_same_frames, make_renderer

MODEL = compile_with()
SHAPE = (SIZE["height"], SIZE["width"], 3)


@pytest.fixture(scope="module")
def plain():
    return frames_of(MODEL)


@pytest.fixture
def renderer():
    with make_renderer(MODEL, **SIZE) as made:
        yield made


def noise(*counts, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (*counts, *SHAPE), np.uint8)


def assert_behind(frames, env, pictures, plain):
    """The floor mirrors the sky, but no background."""
    ids = plain.segmentation[0, ..., 0]
    is_empty, is_object = ids < 0, ids > MODEL.geom("floor").id
    assert is_empty.any()
    assert is_object.any()
    expected = np.broadcast_to(pictures, frames.rgb[env].shape)
    assert_array_equal(frames.rgb[env][is_empty], expected[is_empty])
    assert_array_equal(frames.rgb[env][is_object], plain.rgb[0][is_object])
    assert_array_equal(frames.depth[env], plain.depth[0])


def test_each_frame_of_a_video_shows_where_nothing_is_hit(lanes):
    with make_renderer(MODEL, lanes, **SIZE) as renderer:
        plain = renderer.render(qpos=[QPOS])
        for pictures in noise(2, 3):
            renderer.set_background(pictures)
            frames = renderer.render(qpos=[QPOS] * 3)
            for env in range(3):
                assert_behind(frames, env, pictures[env], plain)
        assert_behind(renderer.render(qpos=[QPOS] * 3, envs=[2]), 0, pictures[2], plain)


def test_each_camera_may_have_its_own(renderer, plain):
    pictures = noise(2, MODEL.ncam)
    renderer.set_background(pictures)
    assert_behind(renderer.render(qpos=[QPOS] * 2), 1, pictures[1], plain)


def test_one_picture_serves_any_number_of_environments(renderer, plain):
    shared, own = noise(2)
    renderer.set_background(shared)
    assert_behind(renderer.render(qpos=[QPOS] * 5), 4, shared, plain)
    renderer.set_background(own, envs=[1])
    frames = renderer.render(qpos=[QPOS] * 3)
    for env, picture in enumerate((shared, own, shared)):
        assert_behind(frames, env, picture, plain)


def test_environments_without_one_keep_the_sky(renderer, plain):
    pictures = noise(4)
    renderer.set_background(pictures)
    renderer.set_background(None, envs=[0, 2])
    frames = renderer.render(qpos=[QPOS] * 4)
    for env in (0, 2):
        assert_same_frames(frames, plain, [env])
        assert_behind(frames, env + 1, pictures[env + 1], plain)
    renderer.set_background(None)
    assert_same_frames(renderer.render(qpos=[QPOS]), plain)


def test_picture_is_stretched_over_cameras_of_any_size():
    rows, columns = (np.indices((200, 100)) + 0.5) / np.array([200, 100])[:, None, None]
    ramps = np.rint(255 * np.stack([rows, columns, 0 * rows], axis=-1)).astype(np.uint8)
    cameras = [mjcl.Camera("fixed", width=w, height=h) for w, h in ((20, 30), (150, 16))]
    with make_renderer(MODEL, cameras=cameras) as renderer:
        renderer.set_fields(geom_visible=np.zeros((1, MODEL.ngeom), bool))
        renderer.set_background(ramps)
        frames = renderer.render(qpos=[QPOS])
    for rgb, segmentation in zip(frames.rgb, frames.segmentation, strict=True):
        size = np.array(rgb.shape[1:3])
        expected = 255 * np.moveaxis((np.indices(size) + 0.5) / size[:, None, None], 0, -1)
        is_empty = segmentation[0, ..., 0] < 0
        assert np.abs(rgb[0, ..., :2] - expected)[is_empty].max() < 2


def test_bad_background_is_named_and_changes_nothing(renderer, plain):
    pictures = noise(2)
    renderer.set_background(pictures)
    with pytest.raises(TypeError, match="must be of uint8"):
        renderer.set_background(pictures / 255)
    for bad in (pictures[..., :1], noise(2, 3), pictures[0, 0]):
        with pytest.raises(ValueError, match=r"it must be \(H, W, 3\)"):
            renderer.set_background(bad)
    with pytest.raises(ValueError, match="48 x 0 pixels"):
        renderer.set_background(pictures[:, :0])
    with pytest.raises(ValueError, match="selects environment 2"):
        renderer.set_background(pictures[:1], envs=[2])
    with pytest.raises(ValueError, match="background is set for 2 environments, but there are 3"):
        renderer.render(qpos=[QPOS] * 3)
    assert_behind(renderer.render(qpos=[QPOS] * 2), 1, pictures[1], plain)
