"""shader="sh": materials, against Monte Carlo integrals of the same band-limited light."""

import numpy as np
import pytest

import light_oracle as oracle
from light_scenes import ALBEDO, SMOOTH_MAP, SPHERE, make_model, make_renderer, on_sphere, picture
from mjcl import brdf

GOLD = [0.9, 0.6, 0.2]
BRUSHED = oracle.ashikhmin_shirley(ALBEDO, 0.6, 4, 40)
PLASTIC = oracle.phong(ALBEDO, 0.4, 8)


@pytest.fixture
def renderer():
    with make_renderer(make_model(SPHERE), everything=True) as made:
        made.set_environment(SMOOTH_MAP)
        yield made


def miss(renderer, function, **options):
    mask, normals, views = on_sphere(renderer.model)
    expected = oracle.reflected(function, normals, views, oracle.smooth_light, 32, **options)
    return oracle.relative_rms(picture(renderer)[mask], expected)


@pytest.mark.parametrize(
    ("given", "function"),
    [
        (brdf.Lambert(), oracle.lambert(ALBEDO)),
        (brdf.Phong(0.4, 8), PLASTIC),
        (brdf.Phong(GOLD, 40), oracle.phong(ALBEDO, GOLD, 40)),
        (brdf.AshikhminShirley(0.6, 4, 40), BRUSHED),
        (brdf.GGX(), oracle.ggx(ALBEDO, 1, 0.62)),
        (brdf.GGX(0.2, 0.45), oracle.ggx(ALBEDO, 0.2, 0.45)),
        (brdf.Function(PLASTIC, isotropic=True), PLASTIC),
    ],
)
def test_each_brdf_is_within_three_percent(renderer, given, function):
    renderer.set_brdf("own", given)
    assert miss(renderer, function) < 0.03


def test_a_function_may_be_anisotropic_and_lopsided(renderer):
    def lopsided(view, light):
        return (1 + light * (1 + view[..., [1]])).clip(0) / 6

    renderer.set_brdf("own", brdf.Function(lopsided), brush=(0.6, 0.8, 0))
    assert miss(renderer, lopsided, brush=(0.6, 0.8, 0)) < 0.01
    assert miss(renderer, lopsided, brush=(-0.6, -0.8, 0)) > 0.1


def test_the_brush_turns_with_the_body_round_an_axis_and_by_a_map(renderer):
    _, normals, _ = on_sphere(renderer.model)
    renderer.set_brdf("own", brdf.AshikhminShirley(0.6, 4, 40), brush=(0, 1, 0))
    along_y = picture(renderer, [0, 0, 0, 0.5**0.5, 0, 0, 0.5**0.5])
    renderer.set_brdf("own", brdf.AshikhminShirley(0.6, 4, 40))
    np.testing.assert_allclose(along_y, picture(renderer), atol=5e-3)
    circles = np.cross([1, 0, 0], normals)
    assert miss(renderer, BRUSHED, brush=circles) > 0.06
    for options in ({"brush_around": True}, {"brush_angle": [[np.pi / 2]]}):
        renderer.set_brdf("own", brdf.AshikhminShirley(0.6, 4, 40), **options)
        assert miss(renderer, BRUSHED, brush=circles) < 0.03


def test_ggx_follows_each_environments_material(renderer):
    renderer.set_brdf("own", brdf.GGX())
    renderer.set_fields(mat_metallic=[[0, 0]], mat_roughness=[[0.83, 0]])
    assert miss(renderer, oracle.ggx(ALBEDO, 0, 0.83)) < 0.01


def test_a_smooth_metal_mirrors_the_light(renderer):
    renderer.model.mat_rgba[0] = 1
    renderer.set_brdf("own", brdf.GGX(1, 0))
    mask, normals, views = on_sphere(renderer.model)
    mirrored = 2 * oracle.dot(normals, views) * normals - views
    assert oracle.relative_rms(picture(renderer)[mask], oracle.smooth_light(mirrored)) < 0.01


def test_a_map_blends_brdfs_from_pole_to_pole(renderer):
    layers = [brdf.Lambert(), brdf.GGX(1, 0.5), brdf.Phong(0.4, 8)]
    pure = []
    mask, normals, _ = on_sphere(renderer.model)
    for layer in layers:
        renderer.set_brdf("own", layer)
        pure.append(picture(renderer)[mask])
    renderer.set_brdf("own", layers, blend=(np.arange(200)[:, None] + 0.5) / 200)
    place = 2 * np.arccos(normals[:, 2:]) / np.pi
    expected = sum(np.maximum(1 - abs(place - i), 0) * pure[i] for i in range(3))
    np.testing.assert_allclose(picture(renderer)[mask], expected, atol=2e-3)


def test_the_models_lights_make_a_band_limited_highlight():
    sun = '<light directional="true" pos="0 0 5" dir="0 0 -1" diffuse="1 1 1"/>'
    renderer = make_renderer(make_model(SPHERE + sun), everything=True)
    renderer.set_environment(np.zeros((25, 3)))
    renderer.set_brdf("own", brdf.Phong(0.4, 2))
    mask, normals, views = on_sphere(renderer.model)
    lobe = np.maximum(2 * oracle.dot(normals, views) * normals - views, 0)[:, 2:] ** 2
    expected = (ALBEDO + 0.4 * 2 * lobe) * np.maximum(normals[:, 2:], 0)
    assert oracle.relative_rms(picture(renderer)[mask], expected) < 0.03


def test_a_measured_brdf_is_read_by_its_half_and_difference_angles(renderer, tmp_path):
    def measured(half_polar, polar, around):
        lobe = np.exp(-((half_polar / 0.4) ** 2)) * (1 + np.sin(polar) * np.cos(around) ** 2)
        return 0.05 + lobe * [0.6, 0.3, 0.1]

    def function(view, light):
        half = oracle.unit(view + light)
        side = oracle.unit(np.cross([0, 0, 1], half))
        around = np.arctan2(oracle.dot(light, side), oracle.dot(light, np.cross(side, half)))
        polar = np.arccos(np.minimum(oracle.dot(light, half), 1))
        return measured(np.arccos(half[..., 2:]), polar, around)

    i, j, k = (steps[..., None] + 0.5 for steps in np.ogrid[:90, :90, :180])
    values = measured((i / 90) ** 2 * np.pi / 2, j * np.pi / 180, k * np.pi / 180)
    planes = np.moveaxis(values * 1500 / [1, 1.15, 1.66], -1, 0)
    path = tmp_path / "made-up.binary"
    whole = np.array([90, 90, 180], "<i4").tobytes() + planes.astype("<f8").tobytes()
    path.write_bytes(whole)
    renderer.set_brdf("own", brdf.Measured(path))
    assert miss(renderer, function) < 0.01
    for content, message in ((whole[:-1], "cut short"), (b"90 90 180\n" * 9, "no MERL file")):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            renderer.set_brdf("own", brdf.Measured(path))


@pytest.mark.parametrize(
    ("given", "options", "kind", "message"),
    [
        ("phong", {}, TypeError, "mjcl.brdf"),
        (brdf.Phong(2), {}, ValueError, "specular is 2"),
        (brdf.GGX(roughness=np.nan), {}, ValueError, "roughness is nan"),
        (brdf.Phong(), {"brush": (0, 1, 0)}, ValueError, "same in all directions"),
        ([brdf.Phong(), brdf.GGX()], {}, ValueError, "without a blend map"),
        ([brdf.Phong(), brdf.GGX()], {"blend": [[1.5]]}, ValueError, "holds 1.5"),
        (brdf.Function(lambda v, s: -s[:, 2]), {}, ValueError, "not negative"),
        (brdf.Function(lambda v, s: s[:, :2]), {}, ValueError, "result has shape"),
        (brdf.Function(lambda v, s: 1 / 0), {}, ZeroDivisionError, "zero"),
    ],
)
def test_a_bad_brdf_is_named_and_changes_nothing(renderer, given, options, kind, message):
    renderer.set_brdf("own", brdf.Phong())
    before = picture(renderer)
    with pytest.raises(kind, match=message):
        renderer.set_brdf("own", given, **options)
    assert np.array_equal(picture(renderer), before)
