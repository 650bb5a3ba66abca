"""Marched solids, terrain, volumes and noise textures, against closed forms and analytic shapes."""

import runpy
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from sdf_scene import AWAY, HEIGHT, SOURCE, WIDTH, Stage, case, fractal
from support import assert_same_frames, level_difference, posed


@pytest.fixture(scope="module")
def stages():
    made = {lanes: Stage(lanes=lanes) for lanes in (1, 16)}
    yield made
    for each in made.values():
        each.renderer.close()


@pytest.fixture
def stage(stages, lanes):
    stages[lanes].reset()
    return stages[lanes]


@pytest.fixture
def wide(stages):
    stages[16].reset()
    return stages[16]


@pytest.fixture(scope="module")
def usual_stage():
    made = Stage(has_volume=False, samples=4, lighting="vertex")
    yield made
    made.renderer.close()


@pytest.fixture
def usual(usual_stage):
    """With MuJoCo's default look, and no volume to keep environments from sharing pixels."""
    usual_stage.reset()
    return usual_stage


def degrees_between(a, b):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))


def assert_like_twin(stage, kind, size, depth_share=1e-3, degrees=1.0):
    """The colours hold the solid's light, its shadow, the shadows on it and its mirror image."""
    marched = stage.draw()
    stage.show_twin(kind, size)
    analytic = stage.draw()
    both = marched.on_field & analytic.on_twin
    assert both.sum() > 150
    assert (marched.on_field != analytic.on_twin).sum() <= 2
    assert np.abs(marched.depth - analytic.depth)[both].max() < depth_share * size[0]
    assert degrees_between(marched.normal, analytic.normal)[both].max() < degrees
    assert (level_difference(marched.rgb, analytic.rgb) > 2 * degrees).sum() <= 4


SHAPES = {
    "sphere": (0.3, 0, 0),
    "box": (0.2, 0.3, 0.25),
    "capsule": (0.18, 0.25, 0),
    "cylinder": (0.25, 0.3, 0),
    "ellipsoid": (0.25, 0.4, 0.3),
}


@pytest.mark.parametrize("slope", [1.0, None], ids=["traced", "fixed"])
@pytest.mark.parametrize("kind", SHAPES)
def test_a_marched_shape_matches_the_analytic_one(stage, kind, slope):
    stage.model.geom("roof").pos = (-0.3, -0.2, 1.4)
    stage.fill(kind, *SHAPES[kind], slope=slope, steps=None if slope else 400)
    assert_like_twin(stage, kind, SHAPES[kind])


def test_fixed_steps_show_no_slices_on_a_field_that_is_no_distance(stage):
    stage.fill("steep_sphere", 0.3, 500, slope=None)
    assert_like_twin(stage, "sphere", (0.3, 0, 0))


def test_the_box_cuts_a_solid_that_is_larger(stage):
    stage.fill("sphere", 5)
    assert_like_twin(stage, "box", (0.45, 0.45, 0.45))


def test_a_transparent_solid_blends_as_the_analytic_one(stage):
    stage.model.geom("field").rgba[3] = stage.model.geom("twin").rgba[3] = 0.4
    stage.fill("sphere", 0.3)
    assert_like_twin(stage, "sphere", (0.3, 0, 0))


def test_a_grid_stands_in_for_a_formula(stage):
    x, y, z = np.meshgrid(*(np.linspace(-0.45, 0.45, n) for n in (90, 100, 110)), indexing="ij")
    stage.renderer.set_sdf("field", np.sqrt(x**2 + y**2 + (z - z.clip(-0.2, 0.2)) ** 2) - 0.2)
    # Blending samples 0.01 apart moves the surface by up to 1e-4, and rays graze it at 1 in 40.
    assert_like_twin(stage, "capsule", (0.2, 0.2, 0), depth_share=0.02, degrees=2)


def test_a_solid_shadows_itself(stage):
    stage.model.body("holder").quat = (1, 1, 0, 0)  # one ball above the other
    stage.model.light("sun").dir = (0, 0, -1)
    stage.headlight(False)
    stage.fill("pair", 0.15, 0.25)
    picture = stage.draw()
    faces_up = picture.on_field & (picture.normal[..., 2] > 0.3)
    is_upper = picture.points[..., 2] > 0.5
    assert picture.rgb[faces_up & is_upper, 0].min() > 40
    assert picture.rgb[faces_up & ~is_upper].max() == 0


def test_a_camera_inside_a_solid_sees_its_next_surface(stage):
    stage.model.body("holder").quat = (1, 1, 0, 0)
    stage.model.cam("eye").pos, stage.model.cam("eye").quat = (0, 0, 0.75), (1, 0, 0, 0)
    stage.fill("pair", 0.15, 0.25)
    assert stage.draw().depth.min() == pytest.approx(0.35, abs=1e-3)


@pytest.mark.parametrize("slope", [1.0, None], ids=["traced", "fixed"])
@pytest.mark.parametrize(
    "field",
    [("quotient", 0, 0), ("quotient", 1, 0), ("constant", 1e-4), ("constant", 1e10)],
    ids=["nan", "infinite", "never-converges", "huge"],
)
def test_a_field_without_a_surface_ends_and_shows_nothing(stage, field, slope):
    stage.fill(*field, slope=slope)
    picture = stage.draw()
    stage.model.geom("field").pos = AWAY
    assert_array_equal(picture.color, stage.draw().color)


def test_nan_is_empty_space(stage):
    stage.look_down(2)
    stage.fill("half_nan", 0.3)
    picture = stage.draw()
    assert picture.on_field.sum() > 100
    assert picture.points[picture.on_field, 0].min() > -1e-3
    assert np.isfinite(picture.color).all()
    assert np.isfinite(picture.normal).all()


def smooth_min(a, b, width):
    share = np.clip(0.5 + 0.5 * (b - a) / width, 0, 1)
    return b + share * (a - b) - width * share * (1 - share)


def flat(x, y):
    return np.stack([x, y, 0 * x], -1)


LIBRARY = {
    ("torus", 0.2, 0.1): lambda x, y: abs(np.hypot(x, y) - 0.2) - 0.1,
    ("cone", 0.3, 0.2): lambda x, y: np.maximum(0.8 * (np.hypot(x, y) - 0.15), -0.2),
    ("plane", 0.1): lambda x, y: 0.6 * x - 0.1,
    ("union",): np.minimum,
    ("intersection",): np.maximum,
    ("subtraction",): lambda x, y: np.maximum(x, -y),
    ("smooth_union", 0.2): lambda x, y: smooth_min(x, y, 0.2),
    ("smooth_intersection", 0.2): lambda x, y: -smooth_min(-x, -y, 0.2),
    ("smooth_subtraction", 0.2): lambda x, y: -smooth_min(-x, y, 0.2),
    ("round", 0.05): lambda x, y: x - 0.05,
    ("shell", 0.1): lambda x, y: abs(x) - 0.05,
    ("repeat", 0.25, 1): lambda x, y: np.hypot((x + 0.125) % 0.25 - 0.125, y),
    ("twist", 20): lambda x, y: x * np.cos(20 * y) + 0.2 * np.sin(20 * y),
    ("noise", 8, 0.1): lambda x, y: 0.1 * fractal(8 * flat(x, y), 7, 1),
    ("fractal_noise", 4, 0.1): lambda x, y: 0.1 * fractal(4 * flat(x, y), 7, 5),
}


def terrain_picture(stage, source, **options):
    stage.look_down(1.7)
    stage.model.geom("field").size = (1, 1, 0.45)
    stage.renderer.set_terrain("field", source, **options)
    picture = stage.draw()
    x, y, z = np.moveaxis(picture.points - (0, 0, 0.5), -1, 0)
    shown = picture.on_field & (z < 0.44)
    assert shown.sum() > 1500
    return x[shown], y[shown], z[shown], picture.normal[shown]


@pytest.mark.parametrize("function", LIBRARY, ids=lambda function: function[0])
def test_terrain_has_the_height_that_the_library_gives(stage, function):
    x, y, z, _ = terrain_picture(stage, SOURCE, params=case(*function))
    assert_allclose(z, LIBRARY[function](x, y), atol=5e-5)


@pytest.mark.parametrize("slope", [None, 0.4])
def test_terrain_from_a_grid(stage, slope):
    heights = 0.3 * np.linspace(-1, 1, 9)[:, None] - 0.1 * np.linspace(-1, 1, 5)
    x, y, z, normals = terrain_picture(stage, heights, slope=slope)
    assert_allclose(z, 0.3 * x - 0.1 * y, atol=1e-5)
    assert degrees_between(normals, np.array([-0.3, 0.1, 1])).max() < 0.1


def glowing_floor(stage, height_m):
    stage.look_down(height_m)
    stage.headlight(False)
    stage.model.light("sun").diffuse = stage.model.light("sun").specular = 0
    floor = stage.model.mat("floor")
    floor.emission, floor.reflectance = 1, 1e-9


@pytest.mark.parametrize("floor_m", [0, 0.3], ids=["clear-of-it", "cut-by-the-floor"])
@pytest.mark.parametrize("density", [0.05, 0.7, 4])
def test_a_uniform_volume_follows_beer_lambert(stage, density, floor_m):
    glowing_floor(stage, 1.2)
    stage.model.geom("floor").pos[2] = floor_m
    stage.model.geom("field").size = (1, 1, 0.45)
    stage.renderer.set_volume("field", SOURCE, params=case("constant", density))
    picture = stage.draw()
    path_m = (0.95 - max(floor_m, 0.05)) * np.linalg.norm(picture.rays, axis=-1)
    assert_allclose(picture.color[..., 0], np.exp(-density * path_m), rtol=5e-3)
    assert not picture.on_field.any()
    assert_allclose(picture.depth, 1.2 - floor_m, rtol=1e-5)


def test_a_camera_inside_a_volume_sees_through_the_rest_of_it(stage):
    glowing_floor(stage, 0.67)
    stage.renderer.set_volume("field", SOURCE, params=case("ramp", 3))
    picture = stage.draw()
    depth = 3 * 0.6**2 / 2 * np.linalg.norm(picture.rays, axis=-1)  # from the near plane on
    assert_allclose(picture.color[..., 0], np.exp(-depth), rtol=5e-3)


def test_a_volume_is_lit_through_itself_and_shades_the_floor(stage):
    stage.look_down(1.2)
    stage.headlight(False)
    stage.model.light("sun").dir, stage.model.light("sun").specular = (0, 0, -1), 0
    stage.model.mat("floor").reflectance = 1e-9
    stage.model.geom("field").size = (1, 1, 0.45)
    stage.renderer.set_volume("field", SOURCE, params=case("constant", 1.5))
    picture = stage.draw()
    # Light comes straight down, and goes back up at a slant.
    slant = np.linalg.norm(picture.rays, axis=-1, keepdims=True)
    there_and_back = np.exp(-1.5 * 0.9 * (1 + slant))
    scattered = slant / (1 + slant) * (1 - there_and_back) * (1, 0.4, 0.2)
    assert_allclose(picture.color, 0.6 * (scattered + there_and_back), rtol=0.01)

    roof = stage.model.geom("roof")
    roof.pos, roof.size = (0, 0, 2), (2, 2, 0.01)
    assert stage.draw().color.max() == 0


def test_noise_is_continuous_in_range_and_the_same_at_both_lane_widths(stages):
    colors = np.array([(0.1, 1, 0), (0.9, 0, 1)])
    pictures = []
    for stage in stages.values():
        stage.reset()
        glowing_floor(stage, 1)
        stage.model.geom("field").pos = AWAY
        stage.renderer.set_noise("floor", colors, seed=2**32 - 5, scale=0.3, octaves=3, gain=0.7)
        pictures.append(stage.draw())
    share = 0.5 + 0.5 * fractal(pictures[0].points / 0.3, 2**32 - 5, 3, 0.7)[..., None]
    assert_allclose(pictures[0].color, colors[0] + share * (colors[1] - colors[0]), atol=2e-5)
    assert_allclose(pictures[0].color, pictures[1].color, atol=1e-5)

    # The reference, which the pictures match, along a line through a thousand cells.
    line = np.linspace(0, 600, 600_000)[:, None] * np.array([0.6, 0.64, -0.48])
    values = fractal(line, 1, 1)
    assert 0.6 < np.abs(values).max() <= 1
    assert np.abs(np.diff(values, 2)).max() < 1e-4


def flicker(picture, moved):
    """What a move by half a pixel changes, beyond moving the picture."""
    return np.abs(moved[:, :-1] - (picture[:, :-1] + picture[:, 1:]) / 2).mean()


def test_noise_fades_to_its_mean_where_it_would_shimmer(stage):
    stage.model.geom("field").pos = AWAY
    stage.model.geom("floor").size[:2] = 0
    stage.renderer.set_noise("floor", scale=0.1)
    contrasts = []
    for height_m in (0.5, 1, 2, 3, 5):
        glowing_floor(stage, height_m)
        pictures = []
        for x_m in (0, height_m / 150):  # half a pixel
            stage.model.cam("eye").pos[0] = x_m
            pictures.append(stage.draw())
        shown = [picture.color[..., 0] for picture in pictures]
        unfiltered = [0.5 + 0.5 * fractal(picture.points / 0.1, 0, 3) for picture in pictures]
        assert flicker(*shown) < flicker(*unfiltered) / (1 if height_m < 2 else 3)
        assert shown[0].mean() == pytest.approx(0.5, abs=0.02)
        contrasts.append(shown[0].std())
    assert contrasts[0] > 0.05
    assert contrasts[-1] < 1e-6


def test_noise_moves_with_its_geom(wide):
    glowing_floor(wide, 1)
    wide.model.geom("field").pos = AWAY
    wide.renderer.set_noise("floor")
    before = wide.draw().color
    for part in (wide.model.geom("floor"), wide.model.cam("eye")):
        part.pos[0], part.quat = 0.7, (0.8, 0, 0, 0.6)
    wide.model.geom("floor").sameframe = 0
    assert before.std() > 0.05
    assert_allclose(wide.draw().color, before, atol=1e-4)


@pytest.mark.parametrize("varying", ["params", "time", "noise"])
def test_each_environment_equals_a_render_of_its_own(usual, varying):
    count = 96  # enough for environments to copy each other's pixels
    steps = {name: np.arange(count) * (name == varying) for name in ("params", "time", "noise")}
    params = np.array([case("growing_sphere", 0.3 + step / 300) for step in steps["params"]])
    colors = np.random.default_rng(0).uniform(size=(count, 2, 3))[steps["noise"]]
    datas = [posed(usual.model) for _ in range(count)]
    for data, step in zip(datas, steps["time"], strict=True):
        data.time = step / 500

    def render(rows, **selection):
        usual.renderer.set_sdf("field", SOURCE, params=params[rows])
        usual.renderer.set_noise("floor", colors[rows], seed=steps["noise"][rows])
        return usual.renderer.render(datas[rows], **selection)

    batch = render(slice(None))
    assert not np.array_equal(batch.rgb[0], batch.rgb[40])
    assert_same_frames(render(slice(None), envs=[41, 3]), batch, expected_rows=[41, 3])
    for env in (1, 40, 95):
        assert_same_frames(render(env), batch, expected_rows=[env])


def test_a_marched_sphere_has_smooth_edges(usual):
    usual.fill("sphere", 0.3)
    marched = usual.draw()
    usual.show_twin("sphere", (0.3, 0, 0))
    difference = level_difference(marched.rgb, usual.draw().rgb)
    # The analytic one shades a pixel's centre where this shades the middle of four samples.
    assert (difference > 3).sum() <= 4


def pose_gradients(stage, geom, **weights):
    frames = stage.renderer.render(posed(stage.model))
    grads = stage.renderer.backward(frames, wrt=("geom_pos", "geom_quat", "cam_pos"), **weights)
    row = stage.model.geom(geom).id
    return grads["geom_pos"][0, row], grads["geom_quat"][0, row], grads["cam_pos"][0, 0]


RAMP = np.add.outer(np.linspace(0, 1, HEIGHT), np.linspace(-1, 2, WIDTH))[None, None]
COLOR_RAMP = RAMP[..., None] * (1, -0.5, 0.3)


def test_a_marched_shape_has_the_pose_gradients_of_the_analytic_one(usual):
    usual.fill("capsule", *SHAPES["capsule"])
    marched = pose_gradients(usual, "field", color=COLOR_RAMP, depth=RAMP)
    usual.show_twin("capsule", SHAPES["capsule"])
    analytic = pose_gradients(usual, "twin", color=COLOR_RAMP, depth=RAMP)
    for ours, theirs in zip(marched, analytic, strict=True):
        assert np.linalg.norm(ours - theirs) < 0.01 * np.linalg.norm(theirs)


def test_noise_has_the_slope_that_differences_give(usual):
    glowing_floor(usual, 1)
    usual.model.geom("field").pos = AWAY
    usual.renderer.set_noise("floor", scale=0.18)  # so the last octave is fading
    # Weights that follow the pattern and its slopes make all three terms large.
    shown = usual.draw().color - 0.5
    weights = (shown + np.roll(shown, 1, 0) + np.roll(shown, 1, 1))[None, None]
    found = pose_gradients(usual, "floor", color=weights, depth=0 * RAMP)[2]
    for axis, step in enumerate(1e-3 * np.eye(3)):
        losses = []
        for side in (1, -1):
            usual.model.cam("eye").pos = (0, 0, 1) + side * step
            losses.append((weights * usual.draw().color).sum())
        assert found[axis] == pytest.approx((losses[0] - losses[1]) / 2e-3, rel=0.02)


def test_a_colour_gradient_through_a_volume_is_refused(wide):
    with pytest.raises(ValueError, match="a volume is set"):
        pose_gradients(wide, "field", color=COLOR_RAMP)


@pytest.mark.parametrize(
    "change",
    [lambda stage: stage.fill("sphere", 0.2), lambda stage: stage.renderer.set_noise("floor")],
    ids=["params", "noise"],
)
def test_frames_from_before_a_change_have_no_gradient(usual, change):
    frames = usual.renderer.render(posed(usual.model))
    change(usual)
    with pytest.raises(ValueError, match="has changed since"):
        usual.renderer.backward(frames, depth=RAMP)


def test_a_shader_with_varyings_draws_solids_noise_and_smoke():
    stage = Stage(shader="gouraud_texture")
    stage.renderer.set_noise("floor", [(0, 1, 0), (0, 1, 0)])
    stage.fill("sphere", 0.3)
    marched = stage.draw()
    stage.renderer.set_volume("field", SOURCE, params=case("constant", 100))
    stage.model.geom("field").rgba[:3] = 0
    assert stage.draw().rgb[marched.on_field].max() == 0
    stage.show_twin("sphere", (0.3, 0, 0))
    analytic = stage.draw()
    both = marched.on_field & analytic.on_twin
    assert marched.rgb[both].std() > 20
    assert np.percentile(level_difference(marched.rgb, analytic.rgb)[both], 95) <= 2
    assert_array_equal(marched.rgb[marched.ids == 0].max(axis=0) > 0, [False, True, False])


def test_the_environment_lights_solids_and_smoke():
    stage = Stage(shader="sh")
    stage.renderer.set_environment(np.ones((8, 16, 3)) * np.linspace(0.9, 0.1, 8)[:, None, None])
    stage.renderer.set_volume("field", SOURCE, params=case("constant", 100))
    stage.model.light("sun").diffuse = 0
    assert_allclose(stage.draw().color[20, 35], 0.5 * np.array([1, 0.4, 0.2]), rtol=0.01)
    stage.reset()
    stage.fill("capsule", *SHAPES["capsule"])
    assert_like_twin(stage, "capsule", SHAPES["capsule"])


def test_the_example(tmp_path, monkeypatch):
    script = Path(__file__).parents[2] / "examples" / "distance_fields.py"
    monkeypatch.setattr(sys, "argv", [str(script), str(tmp_path)])
    for name in runpy.run_path(str(script))["EXHIBITS"]:
        first, second = np.hsplit(np.asarray(Image.open(tmp_path / f"sdf-{name}.png")), 2)
        assert 0.02 < (level_difference(first, second) > 5).mean() < 0.7


def test_a_compile_error_names_the_line_and_changes_nothing(wide):
    wide.fill("sphere", 0.3)
    before = wide.draw()
    with pytest.raises(ValueError, match=r"source:3:8: .*'radius'"):
        wide.renderer.set_sdf("field", "float d = length(p);\n\nreturn radius - d;")
    with pytest.raises(ValueError, match=r"helpers:2:\d+: (.|\n)*source:1:\d+: .*'params'"):
        wide.renderer.set_sdf("field", "return params[0];", helpers="\nfloat f() { return 1 }")
    assert_array_equal(wide.draw().color, before.color)


GRID = np.zeros((2, 2, 2))


@pytest.mark.parametrize(
    ("method", "arguments", "options", "message"),
    [
        ("set_sdf", ("twin", SOURCE), {}, "geom 5 is no box"),
        ("set_sdf", ("nobody", SOURCE), {}, "no geom named 'nobody'"),
        ("set_sdf", (99, SOURCE), {}, "no geom 99"),
        ("set_sdf", ("field", "sdf_sphere(p, 1)"), {}, "no `return`"),
        ("set_sdf", ("field", "return 0;\0"), {}, "NUL"),
        ("set_sdf", ("field", SOURCE), {"params": [0, 1, 2]}, r"params\[3\], but there are only 3"),
        ("set_sdf", ("field", SOURCE), {"params": [0, np.nan, 0, 0]}, "params holds NaN"),
        ("set_sdf", ("field", SOURCE), {"params": np.zeros((2, 2, 4))}, r"\(K,\) or \(N, K\)"),
        ("set_sdf", ("field", GRID), {"slope": 0}, "slope is 0"),
        ("set_sdf", ("field", GRID), {"steps": 10**6}, "steps is 1000000"),
        ("set_sdf", ("field", GRID), {"params": [1]}, "those are for a formula"),
        ("set_sdf", ("field", GRID[0]), {}, "3 axes"),
        ("set_volume", ("field", GRID[:1]), {}, "at least 2"),
        ("set_terrain", ("field", GRID[0] + np.inf), {}, "must be finite"),
        ("set_noise", (9,), {}, "material is 9"),
        ("set_noise", ("floor", [(0, 0, 0), (255, 0, 0)]), {}, "from 0 to 1"),
        ("set_noise", ("floor", (1, 0, 0)), {}, r"colors is .*\(2, 3\)"),
        ("set_noise", ("floor",), {"seed": -1}, "seed is -1"),
        ("set_noise", ("floor",), {"seed": [1, 2], "scale": [1, 2, 3]}, "scale is"),
        ("set_noise", ("floor",), {"scale": 0}, "scale is 0"),
        ("set_noise", ("floor",), {"gain": 2}, "gain of noise 0 is 2"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(wide, method, arguments, options, message):
    before = wide.draw()
    with pytest.raises(ValueError, match=message):
        getattr(wide.renderer, method)(*arguments, **options)
    assert_array_equal(wide.draw().color, before.color)


def test_rows_for_another_batch_size_are_refused(wide):
    wide.renderer.set_noise("floor", seed=[1, 2, 3])
    with pytest.raises(ValueError, match="set for 3 environments, but the batch has 1"):
        wide.draw()
    wide.renderer.set_sdf("field", SOURCE, params=[case("sphere")] * 2)
    with pytest.raises(ValueError, match="geom 4 are set for 2 environments"):
        wide.draw()
