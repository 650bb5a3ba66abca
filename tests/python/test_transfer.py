"""shader="sh": precomputed radiance transfer, against paths traced in an exact bowl."""

import numpy as np
import pytest

import light_oracle as oracle
from light_scenes import (
    ALBEDO,
    BOWL,
    SMOOTH_MAP,
    SPHERE,
    camera_rays,
    make_model,
    make_renderer,
    on_sphere,
    picture,
)
from mjcl import brdf

MODES = ["free", "fixed_light", "fixed_view"]
QUAT = oracle.unit(np.array([1, 0.1, 0.2, 0.6]))
FLOOR = '<geom name="floor" type="plane" size="9 9 1" pos="0 0 -2" rgba="1 1 1 1"/>'


def bowl_renderer(rings=6, more=""):
    renderer = make_renderer(make_model(BOWL + more, rings=rings), everything=True)
    renderer.set_environment(SMOOTH_MAP)
    return renderer


@pytest.fixture
def renderer():
    with bowl_renderer() as made:
        made.set_brdf("own", brdf.Phong(0.4, 8))
        made.bake_transfer("bowl", "glossy", directions=128)
        yield made


@pytest.mark.parametrize(("light", "bounces"), [("shadowed", 0), ("interreflected", 2)])
@pytest.mark.parametrize(
    ("kind", "given", "function"),
    [
        ("diffuse", brdf.Lambert(), oracle.lambert(ALBEDO)),
        ("glossy", brdf.Phong(0.4, 8), oracle.phong(ALBEDO, 0.4, 8)),
    ],
)
def test_a_bowl_is_within_three_percent(kind, given, function, light, bounces):
    renderer = bowl_renderer(rings=16)
    renderer.set_brdf("own", given)
    renderer.bake_transfer("bowl", kind, light, bounces=bounces or None)
    mask, points, views = on_sphere(renderer.model, inside=True)
    expected = oracle.in_bowl(function, points[::9], views[::9], bounces, side=56)
    for mode in MODES:
        renderer.set_transfer_mode("bowl", mode)
        assert oracle.relative_rms(picture(renderer)[mask][::9], expected) < 0.03
    renderer.remove_transfer("bowl")
    assert oracle.relative_rms(picture(renderer)[mask][::9], expected) > 0.15


def test_in_a_furnace_each_bounce_of_a_bowl_adds_its_closed_form():
    """From inside a sphere, half of it takes half of the light, wherever one stands."""
    renderer = bowl_renderer(rings=12)
    renderer.bake_transfer("bowl", light="interreflected", bounces=3, directions=512)
    furnace = np.eye(25)[None, :, [0, 0, 0]] * np.sqrt(4 * np.pi)
    radiance = renderer.apply_transfer("bowl", furnace)[0]
    assert radiance.shape == renderer.transfer_vertices("bowl").shape
    expected = sum((ALBEDO / 2) ** bounce for bounce in range(4)) / 2
    np.testing.assert_allclose(np.median(radiance, 0), expected, rtol=0.02)


def test_the_matrices_give_the_light_that_arrives(renderer):
    """At the bottom of the bowl, only what lies from 45 degrees down to the horizon is blocked."""
    lights = np.eye(25)[None, :, [0, 0, 0]] * [[[1, 2, 3]], [[4, 5, 6]]]
    renderer.bake_transfer("bowl", "glossy", directions=2048)
    arriving = renderer.apply_transfer("bowl", lights)
    vertices = renderer.transfer_vertices("bowl")
    bottom = np.linalg.norm(vertices - vertices.mean(0), axis=1).argmin()
    open_share = 0.5 + (1 - np.sqrt(0.5)) / 2
    np.testing.assert_allclose(arriving[:, bottom, 0], open_share * lights[:, 0], rtol=0.02)


@pytest.mark.parametrize("kind", ["diffuse", "glossy"])
def test_unshadowed_transfer_is_plain_lighting_with_its_texture(kind):
    checks = '<texture name="t" type="cube" builtin="checker" width="16" rgb2=".1 .9 .2"/>'
    model = make_model(
        BOWL.replace("own", "checked"), checks + '<material name="checked" texture="t"/>'
    )
    renderer = make_renderer(model, everything=True)
    renderer.set_environment(SMOOTH_MAP)
    renderer.set_brdf("checked", brdf.GGX(0.5, 0.6))
    plain = picture(renderer)
    renderer.bake_transfer("bowl", kind, "unshadowed")
    for mode in MODES:
        renderer.set_transfer_mode("bowl", mode)
        assert oracle.relative_rms(picture(renderer), plain) < 0.01


def test_a_bake_follows_its_body():
    """Moving the bowl, the camera and the light alike changes nothing."""
    renderer = bowl_renderer()
    renderer.set_brdf("own", brdf.Phong(0.4, 8))
    renderer.bake_transfer("bowl", "glossy", directions=128)
    still = picture(renderer)
    renderer.model.cam_bodyid[0] = 1
    renderer.rotate_environment(QUAT)
    assert oracle.relative_rms(picture(renderer, [1, 2, 3, *QUAT]), still) < 1e-3


@pytest.mark.parametrize("mode", MODES[1:])
def test_a_modes_cache_never_shows(renderer, mode):
    qpos = np.array([[0, 0, 0, 1, 0, 0, 0], [0, 0, 0, *QUAT], [0.2, 0, 0, 1, 0, 0, 0]])
    changes = [
        lambda: None,
        lambda: renderer.rotate_environment(QUAT),
        lambda: renderer.set_brdf("own", brdf.GGX()),
        lambda: renderer.model.mat_roughness.fill(0.3),
        lambda: renderer.model.mat_rgba[0, :2].fill(0.1),
    ]
    renderer.set_transfer_mode("bowl", mode)
    seen = []
    for change in changes:
        change()
        frames = renderer.render(qpos=qpos).color
        assert np.array_equal(renderer.render(qpos=qpos[::-1]).color, frames[::-1])
        assert np.array_equal(renderer.render(qpos=qpos).color, frames)
        seen.append(frames)

    renderer = bowl_renderer()
    renderer.set_brdf("own", brdf.Phong(0.4, 8))
    renderer.bake_transfer("bowl", "glossy", directions=128)
    for change, frames in zip(changes, seen, strict=True):
        change()
        np.testing.assert_allclose(renderer.render(qpos=qpos).color, frames, atol=1e-5)


@pytest.mark.parametrize("light", ["shadowed", "interreflected"])
def test_a_ball_shades_the_floor_wherever_it_is(light):
    """It hides r^2 h / d^3 of a furnace, and gives back as much times its albedo."""
    model = make_model(SPHERE + FLOOR, eye="0 -5 0", xyaxes="1 0 0 0 0.37 0.93", fovy=40)
    renderer = make_renderer(model, everything=True)
    renderer.set_environment(np.ones((1, 1, 3)))
    renderer.bake_transfer("ball", light=light, neighbourhood=20, reach=4, directions=256)
    eye, rays = camera_rays(model)
    for center in ([0, 0, 0], [1, 0.5, -0.4]):
        offsets = center - (eye - rays * (eye[2] + 2) / rays[..., 2:])
        distances = np.linalg.norm(offsets, axis=-1, keepdims=True)
        hidden = offsets[..., 2:] / distances**3
        expected = 1 - hidden * (1 - ALBEDO if light == "interreflected" else np.ones(3))
        mask = (distances[..., 0] < 3) & (np.linalg.norm(np.cross(eye - center, rays), axis=-1) > 1)
        assert expected[mask].min() < 0.85
        seen = picture(renderer, [*center, *QUAT])
        np.testing.assert_allclose(seen[mask], expected[mask], atol=0.03)


def test_a_saved_bake_loads_and_a_bad_file_is_refused(renderer, tmp_path):
    path = tmp_path / "bowl.prt"
    renderer.save_transfer("bowl", path)
    assert list(tmp_path.iterdir()) == [path]
    baked, whole = picture(renderer), path.read_bytes()
    renderer.remove_transfer("bowl")
    renderer.load_transfer("bowl", path)
    assert np.array_equal(picture(renderer), baked)

    with pytest.raises(ValueError, match="another mesh"):
        bowl_renderer(rings=7).load_transfer("bowl", path)
    with pytest.raises(OSError, match="cannot write"):
        renderer.save_transfer("bowl", tmp_path / "missing" / "bowl.prt")

    def flipped(at):
        return whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :]

    for content, message in [
        (b"", "no file of mjcl's"),
        (flipped(12), "of version 3"),
        (flipped(38), "damaged"),
        (flipped(60), "checksum"),
        (flipped(len(whole) // 2), "checksum"),
        (whole[:-1], "damaged"),
        (whole + b"\0", "damaged"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            renderer.load_transfer("bowl", path)
    assert np.array_equal(picture(renderer), baked)


def test_progress_is_shown_and_can_stop_a_bake(renderer, capsys):
    before, shares = picture(renderer), []

    def interrupt(share):
        if share > 0:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        renderer.bake_transfer("bowl", light="interreflected", progress=interrupt)
    assert np.array_equal(picture(renderer), before)
    renderer.bake_transfer("bowl", light="interreflected", directions=64, progress=shares.append)
    assert shares == [0, 0.25, 0.5, 0.75, 1]
    renderer.bake_transfer("bowl", directions=64, progress=True)
    assert capsys.readouterr().err.endswith("#] 100%\n")


def test_a_bake_that_no_longer_fits_is_refused(renderer):
    scales = np.ones((1, renderer.model.ngeom, 3))
    before = picture(renderer)
    renderer.set_fields(
        geom_scale=2 * scales,
        **{name: 2 * getattr(renderer.model, name)[None] for name in ("geom_pos", "cam_pos")},
    )
    assert oracle.relative_rms(picture(renderer), before) < 1e-3
    renderer.set_fields(geom_scale=scales * [1, 1, 2])
    with pytest.raises(ValueError, match="another shape"):
        picture(renderer)
    renderer.set_fields(geom_scale=None)
    renderer.set_environment(SMOOTH_MAP, 3)
    with pytest.raises(ValueError, match="5 bands and the environment 3"):
        picture(renderer)


@pytest.mark.parametrize(
    ("geom", "options", "message"),
    [
        ("floor", {}, "is a plane"),
        ("ball", {}, "ask for its neighbourhood"),
        (99, {}, "no geom 99"),
        ("bowl", {"bounces": 2}, "goes with interreflection"),
        ("bowl", {"directions": 3}, "directions is 3"),
        ("bowl", {"reach": 1}, "goes with a neighbourhood"),
        ("bowl", {"kind": "shiny"}, "'diffuse', 'glossy'"),
    ],
)
def test_a_bad_bake_is_named(geom, options, message):
    with pytest.raises(ValueError, match=message):
        bowl_renderer(more=FLOOR + SPHERE).bake_transfer(geom, **options)
