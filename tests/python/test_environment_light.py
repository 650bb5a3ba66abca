"""shader="sh": the light, from maps, files and the scene itself."""

import struct

import mujoco
import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

import mjcl
from light_oracle import lambert, map_directions, reflected, smooth_light, unit
from light_scenes import (
    ALBEDO,
    SMOOTH_MAP,
    SPHERE,
    camera_rays,
    make_model,
    make_renderer,
    on_sphere,
    picture,
)

QUAT = np.array([0.5, -0.1, 0.7, 0.5])
TURN = Rotation.from_quat(np.roll(QUAT, -1)).as_matrix()
SKY = '<texture type="skybox" builtin="gradient" rgb1="1 .6 .2" rgb2="0 .2 .8" width="32"/>'


@pytest.fixture(scope="module")
def model():
    return make_model(SPHERE)


@pytest.fixture
def renderer(model):
    with make_renderer(model) as made:
        yield made


def srgb(linear):
    linear = np.clip(linear, 0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def cube_directions(side):
    """OpenGL's faces, with its y as the world's z."""
    s, t = np.meshgrid(*[(np.arange(side) + 0.5) * 2 / side - 1] * 2)
    one = np.ones_like(s)
    faces = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return unit(np.array([np.stack([x, -z, y], -1) for x, y, z in faces]))


@pytest.mark.parametrize("shape", [(1, 1), (3, 5), (300, 700)])
def test_a_white_furnace_returns_the_albedo(renderer, shape):
    renderer.set_environment(np.ones((*shape, 3)))
    mask, _, _ = on_sphere(renderer.model)
    np.testing.assert_allclose(picture(renderer)[mask] / ALBEDO, 1, atol=2e-3)


def test_a_light_of_one_plus_z_gives_its_closed_form(renderer):
    renderer.set_environment(1 + map_directions()[..., [2, 2, 2]])
    mask, normals, _ = on_sphere(renderer.model)
    expected = ALBEDO * (1 + 2 * normals[:, 2:] / 3)
    np.testing.assert_allclose(picture(renderer)[mask], expected, atol=1e-3)


def test_coefficients_have_the_documented_order_and_signs(renderer):
    x, y, z = np.moveaxis(map_directions(), -1, 0)
    cubic = np.sqrt(35 / 32 / np.pi) * y * (3 * x * x - y * y)
    renderer.set_environment(np.stack([0.488603 * y, 1.092548 * x * z, cubic], -1))
    np.testing.assert_allclose(renderer.environment, np.eye(25)[:, [1, 7, 9]], atol=1e-3)


@pytest.mark.parametrize("bands", [2, 5, 10])
def test_rotating_coefficients_equals_projecting_the_rotated_map(renderer, bands):
    def spot(directions):
        return np.exp(12 * (directions @ np.eye(3)[[1, 2, 0]] - 1))

    renderer.set_environment(spot(map_directions()), bands)
    turned = mjcl.rotate_harmonics(renderer.environment, QUAT)
    renderer.set_environment(spot(map_directions() @ TURN), bands)
    np.testing.assert_allclose(turned, renderer.environment, atol=5e-4)


def test_ten_turned_bands_show_as_the_turned_map_and_light_a_marched_solid():
    def light(directions):
        return 1 + (directions @ TURN) ** 9

    model = make_model(SPHERE.replace('size="1"', 'type="box" size="1.1 1.1 1.1"'), fovy=70)
    renderer = make_renderer(model)
    renderer.set_sdf("ball", "return sdf_sphere(p, 1);")
    renderer.set_environment(1 + map_directions(256) ** 9, 10)
    renderer.set_environment(renderer.environment, background=True)
    renderer.rotate_environment(QUAT)
    seen, (eye, rays) = picture(renderer), camera_rays(model)
    is_sky = np.linalg.norm(np.cross(eye, rays), axis=-1) > 1.05
    np.testing.assert_allclose(seen[is_sky], light(rays[is_sky]), atol=3e-3)
    mask, normals, views = on_sphere(model)
    expected = reflected(lambert(ALBEDO), normals, views, light)
    np.testing.assert_allclose(seen[mask], expected, atol=5e-3)


@pytest.mark.parametrize("kind", ["equirectangular", "cube"])
def test_a_map_gives_the_same_light_and_background_in_either_layout(kind):
    renderer = make_renderer(make_model("", fovy=150))
    renderer.set_environment(SMOOTH_MAP)
    expected = renderer.environment
    directions = cube_directions(150) if kind == "cube" else map_directions(300)
    renderer.set_environment(smooth_light(directions), kind=kind, background=True)
    np.testing.assert_allclose(renderer.environment, expected, atol=2e-3)
    for quat in (QUAT, QUAT[::-1], QUAT * [1, 1, -1, 1]):
        renderer.rotate_environment(quat)
        turn = Rotation.from_quat(np.roll(quat, -1)).as_matrix()
        seen = smooth_light(camera_rays(renderer.model)[1] @ turn)
        np.testing.assert_allclose(picture(renderer), seen, atol=0.015)


def test_the_skybox_as_a_map_looks_as_the_skybox_does():
    model = make_model("", SKY, fovy=150)
    model.tex_data[:] = (100 * smooth_light(cube_directions(32))).ravel()
    renderer = make_renderer(model)
    own = picture(renderer)
    renderer.set_environment("skybox", background=True)
    np.testing.assert_allclose(picture(renderer), own, atol=0.025)
    light = renderer.environment
    renderer.set_environment(SMOOTH_MAP * 100 / 255)
    np.testing.assert_allclose(light, renderer.environment, atol=0.01)


def test_a_window_scales_each_band(renderer):
    renderer.set_environment(SMOOTH_MAP, window=True)
    windowed = picture(renderer)
    bands = np.floor(np.sqrt(np.arange(25)))[:, None]
    renderer.set_environment(renderer.environment * (1 + np.cos(np.pi * bands / 5)) / 2)
    np.testing.assert_allclose(picture(renderer), windowed, atol=1e-5)


def test_each_environment_has_its_own_map_and_rotation(renderer):
    rng = np.random.default_rng(0)
    maps, quats = rng.random((40, 6, 12, 3)), rng.normal(size=(40, 4))
    qpos = np.tile(renderer.model.qpos0, (40, 1))
    renderer.set_environment(maps, background=True)
    renderer.rotate_environment(quats)
    frames = renderer.render(qpos=qpos)
    assert np.array_equal(renderer.render(qpos=qpos, envs=[39, 3]).color, frames.color[[39, 3]])
    with pytest.raises(ValueError, match="set for 40 environments, but the batch has 2"):
        renderer.render(qpos=qpos[:2])
    for env in (0, 17, 39):
        renderer.set_environment(maps[env], background=True)
        renderer.rotate_environment(quats[env])
        assert np.array_equal(picture(renderer), frames.color[env, 0])


def test_rgb_is_the_exposed_radiance_in_srgb(renderer):
    renderer.set_environment(2 * SMOOTH_MAP, background=True)
    renderer.set_exposure(0.6)
    frames = renderer.render(qpos=[renderer.model.qpos0])
    assert frames.color.max() > 1.05
    assert np.abs(frames.rgb - 255 * srgb(0.6 * frames.color)).max() < 0.6


def test_the_models_lights_add_to_it_with_shadows_and_no_headlight():
    sun = '<light directional="true" pos="0 0 5" dir="0 0 -1" diffuse=".7 .7 .7"/>'
    floor = '<geom type="plane" size="9 9 1" pos="0 0 -1.2" rgba="1 1 1 1"/>'
    model = make_model(SPHERE + sun + floor, fovy=50)
    renderer = make_renderer(model)
    renderer.set_environment(np.full((1, 1, 3), 0.25))
    seen = picture(renderer)
    mask, normals, _ = on_sphere(model)
    expected = ALBEDO * (0.25 + 0.7 * np.maximum(normals[:, 2:], 0))
    np.testing.assert_allclose(seen[mask], expected, atol=2e-3)
    eye, rays = camera_rays(model)
    radius = np.linalg.norm((eye - rays * (eye[2] + 1.2) / rays[..., 2:])[..., :2], axis=-1)
    is_floor = np.linalg.norm(np.cross(eye, rays), axis=-1) > 1.01
    for where, level in ((radius < 0.99, 0.25), (radius > 1.01, 0.95)):
        assert (where & is_floor).sum() > 10
        np.testing.assert_allclose(seen[where & is_floor], level, atol=2e-3)


def test_a_probe_lights_each_environment_by_its_own_scene():
    """A glowing ball of angular radius a gives sin(a)^2 cos(angle) to a surface that faces it."""
    lamp = '<body><freejoint/><geom size="7" material="lamp"/></body>'
    model = make_model(SPHERE + lamp, '<material name="lamp" rgba="1 1 1 1" emission="1"/>')
    renderer = make_renderer(model)
    renderer.set_environment(np.zeros((1, 1, 3)))
    renderer.sample_environment("ball")
    toward = unit(np.array([[0.5, -0.7, 0.6], [-0.6, -0.2, 0.7]]))
    qpos = np.tile(model.qpos0, (2, 1))
    qpos[:, 7:10] = 14 * toward
    mask, normals, _ = on_sphere(model)
    for seen, direction in zip(renderer.render(qpos=qpos).color[:, 0], toward, strict=True):
        cosines = normals @ direction
        expected = 0.25 * cosines[:, None] * ALBEDO
        np.testing.assert_allclose(seen[mask][cosines > 0.6], expected[cosines > 0.6], atol=0.01)
    renderer.sample_environment(None)
    assert not picture(renderer, qpos[0])[mask].any()


def hdr_bytes(mantissas):
    """With one exponent, and in runs of literal bytes."""
    height, width, _ = mantissas.shape
    planes = np.dstack([mantissas, np.full((height, width), 130)]).astype(np.uint8)
    rows = [
        bytes([2, 2, 0, width]) + b"".join(bytes([width]) + plane.tobytes() for plane in row.T)
        for row in planes
    ]
    return f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n".encode() + b"".join(
        rows
    )


def exr_bytes(values):
    """Uncompressed scan lines of 32-bit floats."""
    height, width, _ = values.shape
    box = struct.pack("<4i", 0, 0, width - 1, height - 1)
    channels = b"".join(name + struct.pack("<x4i", 2, 0, 1, 1) for name in (b"B", b"G", b"R"))
    attributes = {
        "channels\0chlist": channels + b"\0",
        "compression\0compression": b"\0",
        "dataWindow\0box2i": box,
        "displayWindow\0box2i": box,
        "lineOrder\0lineOrder": b"\0",
        "pixelAspectRatio\0float": struct.pack("<f", 1),
        "screenWindowCenter\0v2f": bytes(8),
        "screenWindowWidth\0float": struct.pack("<f", 1),
    }
    head = b"v/1\x01\x02\0\0\0"
    for name, value in attributes.items():
        head += f"{name}\0".encode() + struct.pack("<i", len(value)) + value
    rows = [
        struct.pack("<2i", y, 12 * width) + row.T[::-1].astype("<f4").tobytes()
        for y, row in enumerate(values)
    ]
    offsets = len(head) + 1 + 8 * height + len(rows[0]) * np.arange(height)
    return head + b"\0" + offsets.astype("<u8").tobytes() + b"".join(rows)


@pytest.mark.parametrize("ending", ["hdr", "exr", "png"])
def test_files_are_read_as_linear_radiance_or_refused(renderer, tmp_path, ending):
    levels = np.random.default_rng(0).integers(128, 256, (8, 16, 3), np.uint8)
    path = tmp_path / f"räum 1.{ending}"
    if ending == "png":
        Image.fromarray(levels).save(path)
        expected = ((levels / 255 + 0.055) / 1.055) ** 2.4
    else:
        expected = levels / 64
        path.write_bytes(hdr_bytes(levels) if ending == "hdr" else exr_bytes(expected))
    np.testing.assert_allclose(mjcl.read_radiance(path), expected, rtol=1e-5)
    renderer.set_environment(expected)
    light = renderer.environment
    renderer.set_environment([path, str(path)])
    np.testing.assert_allclose(renderer.environment, [light, light], atol=1e-5)

    whole = path.read_bytes()
    for length in (0, 20, len(whole) // 2, len(whole) - 30):
        path.write_bytes(whole[:length])
        with pytest.raises(ValueError, match=r"räum 1\."):
            renderer.set_environment(path)


@pytest.mark.parametrize(
    ("use", "kind", "message"),
    [
        (lambda r: r.set_environment(SMOOTH_MAP, 11), ValueError, "bands is 11"),
        (lambda r: r.set_environment(SMOOTH_MAP[..., :2]), ValueError, r"\(H, W, 3\)"),
        (lambda r: r.set_environment(SMOOTH_MAP * np.nan), ValueError, "holds nan"),
        (lambda r: r.set_environment(np.ones((2, 4, 3), np.uint8)), TypeError, "linear radiance"),
        (lambda r: r.set_environment(np.ones((8, 3))), ValueError, "8 coefficients"),
        (lambda r: r.set_environment(np.ones((9, 3)), 5), ValueError, "9 coefficients"),
        (lambda r: r.set_environment(np.ones((2, 25, 3))), ValueError, "say which"),
        (lambda r: r.set_environment(np.ones((6, 2, 4, 3)), kind="cube"), ValueError, "6, S, S"),
        (lambda r: r.set_environment("skybox"), ValueError, "shows none"),
        (lambda r: r.set_environment("missing.hdr"), OSError, "missing.hdr"),
        (lambda r: r.rotate_environment([0, 0, 0, 0]), ValueError, "not zero"),
        (lambda r: r.set_exposure(-1), ValueError, "exposure is -1"),
        (lambda r: r.sample_environment(9), ValueError, "body 9"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(renderer, use, kind, message):
    before = picture(renderer)
    with pytest.raises(kind, match=message):
        use(renderer)
    assert np.array_equal(picture(renderer), before)


def test_it_needs_its_shader():
    renderer = mjcl.BatchRenderer(mujoco.MjModel.from_xml_string("<mujoco/>"))
    with pytest.raises(ValueError, match='shader="sh"'):
        renderer.set_environment(SMOOTH_MAP)
