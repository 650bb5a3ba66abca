"""The built-in shaders, a shader's stages, and the examples, against closed forms."""

import runpy
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from support import make_model, pixel_rays, posed

SIZE = 41
TOWARD = np.array([0.48, 0.36, 0.8])  # the light
COLOR = np.array([0.9, 0.6, 0.3])
QUAD = {
    "vertices": [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)],
    "faces": [(0, 1, 2), (0, 2, 3)],
    "uvs": [(0, 0), (1, 0), (1, 1), (0, 1)],
}
TEXELS = np.array([[(1, 0.2, 0.2), (0.2, 1, 0.2)], [(0.2, 0.2, 1), (1, 1, 0.2)]])


def from_above(**camera):
    """Its mesh, out of sight, lets the built-in shaders share the programs of other tests."""
    scene = mjcl.Scene(background=0.25)
    scene.add_mesh(**QUAD, pos=(0, 0, -5000))
    scene.add_camera((0, 0, 5), up=(0, 1, 0), **camera)
    scene.add_light(-TOWARD, ambient=0.2, diffuse=0.5, specular=0.3)
    return scene


def make(scene, shader, **options):
    return mjcl.BatchRenderer(scene, shader=shader, **{"width": SIZE, "height": SIZE} | options)


def draw(scene, shader, **uniforms):
    with make(scene, shader) as renderer:
        renderer.set_uniforms(**uniforms)
        return renderer.render().rgb[0, 0] / 255


def sphere_hits(radius):
    """The depth and the normal of a sphere at the origin, and the pixels well inside it."""
    rays = pixel_rays(SIZE, SIZE, 45)
    square, along = (rays**2).sum(axis=-1), 5.0
    room = along**2 - square * (25 - radius**2)
    depth = (along - np.sqrt(np.maximum(room, 0))) / square
    return depth, ((0, 0, 5) + depth[..., None] * rays) / radius, room > 0.4


def floor_points():
    return 5 * pixel_rays(SIZE, SIZE, 45)[..., :2]


def lambert(normals):
    return np.maximum(normals @ TOWARD, 0)[..., None]


def reflection(normals, exponent, lit=1):
    incidence = (normals @ TOWARD)[..., None]
    mirrored_z = (2 * incidence * normals - TOWARD)[..., 2:]
    return 0.2 + lit * (0.5 * lambert(normals) + 0.3 * np.maximum(mirrored_z, 0) ** exponent)


@pytest.mark.parametrize(
    ("shader", "light", "tolerance"),
    [
        ("phong", lambert, 0.003),
        ("phong_darboux", lambert, 0.003),
        ("gouraud", lambert, 0.03),
        ("gouraud_texture", lambert, 0.03),
        ("phong_reflection", lambda normals: reflection(normals, 16), 0.003),
    ],
)
def test_a_sphere_is_lit_by_the_formula(shader, light, tolerance):
    scene = from_above()
    scene.add_sphere(1.5, color=COLOR, shininess=16 / 128)
    _, normals, inside = sphere_hits(1.5)
    picture = draw(scene, shader)
    assert_allclose(picture[inside], (COLOR * light(normals))[inside], atol=tolerance)
    assert_allclose(picture[0, 0], 0.25, atol=0.003)


def test_depth_is_grey_over_its_range_and_white_beyond():
    scene = from_above(near=2, far=8)
    scene.add_sphere(1.5, color=COLOR)
    depth, _, inside = sphere_hits(1.5)
    for near, far, uniforms in ((2, 8, {}), (3, 5, {"depth_range": (3, 5)})):
        picture = draw(scene, "depth", **uniforms)
        grey = far * (depth - near) / (depth * (far - near))
        assert_allclose(picture[inside], grey[inside, None].repeat(3, 1), atol=0.003)
        assert_array_equal(picture[0, 0], 1)


@pytest.mark.parametrize("shader", ["phong", "gouraud_texture", "gouraud"])
@pytest.mark.parametrize("is_mesh", [True, False], ids=["mesh", "plane"])
def test_textures_show_their_nearest_texel(shader, is_mesh):
    scene = from_above()
    if is_mesh:
        scene.add_mesh(**QUAD, diffuse_map=TEXELS)
    else:
        scene.add_plane(1, diffuse_map=TEXELS)
    corners = draw(scene, shader)[19:22:2, 19:22:2]
    assert_allclose(corners, TOWARD[2] * (1 if shader == "gouraud" else TEXELS), atol=0.003)


def test_a_normal_map_tilts_towards_u_and_up_the_picture():
    scene = from_above()
    quarter_turn = (1, 0, 0, 1)
    scene.add_mesh(**QUAD, quat=quarter_turn, normal_map=[[(204, 153, 230)]])
    along_u, along_v, out = 2 * np.array([204, 153, 230]) / 255 - 1
    normal = np.array([-along_v, along_u, out])
    expected = lambert(normal / np.linalg.norm(normal))
    assert_allclose(draw(scene, "phong_darboux")[20, 20], expected[0], atol=0.003)


def test_mujoco_gives_its_first_active_light_and_its_normal_map():
    model = make_model(
        """<light active="false" directional="true" dir="1 0 0"/>
        <light directional="true" dir="-0.6 0 -0.8" diffuse="1 0.5 0" specular="0 0 0"/>
        <light directional="true" dir="0 0 -1"/>
        <camera pos="0 0 5"/> <geom type="mesh" mesh="tip" pos="0 0 9"/>
        <geom type="plane" size="1 1 1" material="bumpy"/>""",
        """<asset><mesh name="tip" vertex="0 0 0 1 0 0 0 1 0 0 0 1"/>
        <texture name="tilt" type="2d" builtin="flat" width="2" height="2"/>
        <material name="bumpy"><layer texture="tilt" role="normal"/></material></asset>""",
    )
    model.tex_data[:] = np.resize([204, 128, 230], model.tex_data.size)  # (0.6, 0, 0.8)
    with make(model, "phong_darboux") as renderer:
        assert_allclose(renderer.render(posed(model)).rgb[0, 0, 20, 20], (255, 127, 0), atol=1)
    with make(model, "phong") as renderer:
        assert_allclose(renderer.render(posed(model)).rgb[0, 0, 20, 20], (204, 102, 0), atol=1)
        model.light_active[:] = 0
        headlight = 255 * (0.1 + 0.4 + 0.5)
        assert_allclose(renderer.render(posed(model)).rgb[0, 0, 20, 20], headlight, atol=1)


def test_a_shadow_takes_its_strength_from_the_direct_light():
    scene = from_above()
    scene.add_plane(specular_map=[[4]])
    center = 10 * TOWARD
    scene.add_sphere(0.5, pos=center)
    up = np.array([0, 0, 1.0])
    for lit, uniforms in ((0.4, {}), (np.array([1, 0.5, 0]), {"shadow_strength": (0, 0.5, 1)})):
        picture = draw(scene, "phong_reflection_shadow", **uniforms)
        assert_allclose(picture[20, 20], np.ones(3) * reflection(up, 4, lit), atol=0.003)
        assert_allclose(picture[2, 2], np.ones(3) * reflection(up, 4), atol=0.003)


# One program for many tests: its uniforms choose what each stage does.
PROBE = mjcl.Shader(
    common="""
    #define DOUBLE(v) (2 * (v))
    /* The kernels have functions of these two names :( */
    float2 phong(float2 v) { return DOUBLE(v); }  // }
    __attribute__((const)) float2 shade (float2 v) { return phong(v); }""",
    vertex="""
    out->position.z += uniforms->lift * scene->time + uniforms->tilt * in->object_position.y;
    out->place = in->position.xy;""",
    primitive_chooser="""
    return in->object_id != uniforms->hidden && (in->is_front || uniforms->backs);""",
    interpolate="""
    float3 xs = (float3)(corners[0].place.x, corners[1].place.x, corners[2].place.x);
    out->affine_x = dot(xs, screen_weights);""",
    fragment="""
    out->keep = in->uv.x >= uniforms->cut;
    out->depth += uniforms->table[5];
    out->color = uniforms->tint;
    out->place = shade(in->place);
    out->affine_x = in->affine_x;
    out->pixel = in->pixel;
    out->sampled = (float2)(sample_nearest(scene, textures->ramp, in->uv).x,
                            sample_linear(scene, textures->ramp, in->uv).x);
    out->power = pow(in->uv.x * uniforms->table[0], uniforms->table[1]);""",
    mix="out->count = count;",
    uniforms={"lift": 0, "tilt": 0, "hidden": -1, "backs": 0, "cut": -1}
    | {"tint": (1, 0.5, 0), "table": np.zeros(6)},
    textures={"ramp": [[0.0, 2.0, 4.0, 6.0]]},
    varyings={"place": 2, "affine_x": 1},
    outputs={"place": 2, "affine_x": 1, "pixel": 2, "sampled": 2, "power": 1, "count": 1},
    layers=3,
)
PROBED = ("color", "depth", "segmentation", "normal", "coverage")


def probe(scene, lanes=None, time=0, size=SIZE, **uniforms):
    """The first picture of each output, by name."""
    with make(scene, PROBE, outputs=PROBED, lanes=lanes, width=size, height=size) as renderer:
        renderer.set_uniforms(**uniforms)
        frames = renderer.render(time=time)
    named = {name: frames.extra[0, 0, ..., where] for name, where in PROBE.channels.items()}
    named |= {name: getattr(frames, name)[0, 0] for name in PROBED}
    return {name: np.squeeze(picture) for name, picture in named.items()}


def quads(*heights, **surface):
    scene = from_above()
    for height in heights:
        scene.add_mesh(**QUAD, pos=(0, 0, height), **surface)
    return scene


def test_a_fragment_gets_its_varyings_uniforms_and_textures(lanes):
    seen = probe(quads(0), lanes)
    points = floor_points()
    inside = (abs(points) < 1).all(axis=-1)
    u = (points[inside, 0] + 1) / 2
    assert_array_equal(seen["count"], inside)
    assert_allclose(seen["place"], 2 * points * inside[..., None], atol=1e-5)
    assert_allclose(seen["color"], np.where(inside[..., None], (1, 0.5, 0), 0.25))
    assert_array_equal(seen["pixel"][inside], np.argwhere(inside)[:, ::-1] + 0.5)
    off_edge = abs(u - 0.5) > 0.01
    assert_array_equal(seen["sampled"][inside, 0][off_edge], 2 * np.floor(4 * u)[off_edge])
    blend = np.interp(u, (np.arange(4) + 0.5) / 4, [0, 2, 4, 6], period=1)
    assert_allclose(seen["sampled"][inside, 1], blend, atol=1e-4)


@pytest.mark.parametrize(("scale", "exponent"), [(1, 0.45), (1, 20), (900, -1), (-3, 2), (0, 0)])
def test_pow_keeps_its_precision_and_its_special_cases(scale, exponent):
    seen = probe(quads(0), table=[scale, exponent, 0, 0, 0, 0])
    inside = (seen["count"] > 0) & (floor_points()[..., 0] > -0.5)
    u = (floor_points()[inside, 0] + 1) / 2
    assert_allclose(seen["power"][inside], (scale * u) ** exponent, rtol=2e-5)


def test_moved_vertices_move_every_output(lanes):
    seen = probe(quads(0), lanes, time=2, lift=0.5)
    inside = (abs(floor_points() * 4 / 5) < 1).all(axis=-1)
    assert_array_equal(seen["segmentation"][..., 0], np.where(inside, 1, -1))
    assert_allclose(seen["depth"], np.where(inside, 4, 1000), rtol=1e-6)
    assert_array_equal(seen["coverage"], inside)


def test_screen_weights_are_linear_in_the_picture():
    seen = probe(quads(0), tilt=1.5)
    # The triangle (-1, -1), (1, -1), (1, 1), whose depths are 6.5, 6.5 and 3.5.
    corners = np.array([(-1 / 6.5, -1 / 6.5, 1), (1 / 6.5, -1 / 6.5, 1), (1 / 3.5, 1 / 3.5, 1)])
    weights = (pixel_rays(SIZE, SIZE, 45) * (1, 1, -1)) @ np.linalg.inv(corners)
    inside = (weights > 0.01).all(axis=-1)
    assert inside.sum() > 100
    assert_allclose(seen["affine_x"][inside], weights[inside] @ (-1, 1, 1), atol=1e-4)


def test_what_is_not_chosen_or_not_kept_shows_what_is_behind_it(lanes):
    scene = quads(1, 0.5, 0, -0.5)
    for uniforms, depth, count in (({}, 4, 3), ({"hidden": 1}, 4.5, 3)):
        seen = probe(scene, lanes, **uniforms)
        assert_allclose([seen["depth"][20, 20], seen["count"][20, 20]], [depth, count], rtol=1e-6)
    scene = quads(1)
    scene.add_mesh(**QUAD, pos=(-0.8, 0, 0))
    assert probe(scene, lanes, cut=0.6)["segmentation"][20, 20, 0] == 2


def test_a_chooser_is_offered_back_faces():
    scene = from_above()
    scene.add_sphere(1)
    assert [probe(scene, backs=backs)["count"][20, 21] for backs in (0, 1)] == [1, 2]


def test_a_fragment_can_set_its_depth():
    assert_allclose(probe(quads(0), table=[0, 0, 0, 0, 0, 2])["depth"][20, 20], 7, rtol=1e-6)


def test_a_vertex_that_is_not_finite_hides_its_triangles():
    scene = quads(0)
    assert probe(scene, time=1e30, lift=1e30)["count"].max() == 0


def test_uniforms_differ_between_environments_and_can_be_reset():
    tints = np.random.default_rng(0).random((3, 3))
    xpos = np.zeros((3, 2, 3))
    with make(quads(0), PROBE, outputs=PROBED, chunk_bytes=1) as renderer:
        renderer.set_uniforms(tint=tints, lift=1)
        frames = renderer.render(xpos=xpos, time=[0, 1, 2], envs=[2, 0])
        assert_allclose(frames.color[:, 0, 20, 20], tints[[2, 0]], rtol=1e-6)
        assert_allclose(frames.depth[:, 0, 20, 20], [3, 5], rtol=1e-6)
        with pytest.raises(ValueError, match=r'"tint" is set for 3 environments, but .* 2'):
            renderer.render(xpos=xpos[:2])
        renderer.set_uniforms(tint=None)
        renderer.set_textures(ramp=np.full((1, 1), 51, np.uint8))
        frames = renderer.render(xpos=xpos[:2])
        assert_allclose(frames.color[:, 0, 20, 20], [(1, 0.5, 0)] * 2)
        assert_allclose(frames.extra[:, 0, 20, 20, PROBE.channels["sampled"]], 0.2, rtol=1e-6)


def test_shared_edges_have_no_gap(lanes):
    """Every vertex and edge of the grid passes exactly through the centres of pixels."""
    rows, columns = np.indices((9, 9)).reshape(2, -1)
    first = np.flatnonzero((rows < 8) & (columns < 8))[:, None]
    faces = np.vstack([np.add(first, (0, 1, 10)), np.add(first, (0, 10, 9))])
    scene = mjcl.Scene()
    scene.add_mesh(np.stack([columns - 4, rows - 4, 0 * rows], axis=-1), faces)
    scene.add_camera((0, 0, 4), up=(0, 1, 0), fovy=np.degrees(2 * np.arctan(15.5 / 16)))
    assert_array_equal(probe(scene, lanes, size=31)["count"], 1)


@pytest.mark.parametrize(
    "camera",
    [
        {"pos": (3, 2, 2)},
        {"pos": (0.2, 0.1, 0.1), "target": (1, 1, 0), "fovy": 120},
        {"pos": (1.1, 0, 0), "target": (1, 1, 0), "fovy": 100, "near": 0.5, "far": 1.5},
    ],
    ids=["outside", "inside", "cut by both planes"],
)
def test_rasteriser_and_ray_caster_agree(camera, lanes):
    random = np.random.default_rng(1)
    sizes = np.repeat([0.02, 0.2, 1.5], [500, 300, 12])[:, None, None]
    soup = random.uniform(-1, 1, (812, 1, 3)) + sizes * random.normal(size=(812, 3, 3))
    scene = mjcl.Scene()
    for triangles in (soup[::2], soup[1::2]):
        scene.add_mesh(triangles.reshape(-1, 3), np.arange(3 * 406).reshape(-1, 3))
    scene.add_camera(**camera)
    raster = probe(scene, lanes, size=150)
    outputs = ("rgb", "depth", "segmentation", "normal")
    with make(scene, "mujoco", outputs=outputs, width=150, height=150) as renderer:
        rays = renderer.render()
    assert (rays.segmentation[..., 0] >= 0).mean() > 0.1
    is_same = (raster["segmentation"] == rays.segmentation[0, 0]).all(axis=-1)
    is_same &= np.isclose(raster["depth"], rays.depth[0, 0], rtol=1e-4)
    is_same &= np.isclose(raster["normal"], rays.normal[0, 0], atol=1e-3).all(axis=-1)
    assert is_same.mean() >= 0.999


@pytest.mark.parametrize("stage", ["common", "vertex", "primitive_chooser", "fragment", "mix"])
def test_a_compile_error_names_the_stage_and_its_line(stage):
    broken = mjcl.Shader(**{stage: "\n// the second line\nconstant float x = mistyped;"})
    with make(quads(0), broken) as renderer:
        with pytest.raises(ValueError, match=rf"{stage}:3:\d+.*mistyped"):
            renderer.render()
        assert renderer.world_meshes().faces.shape == (4, 3)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"uniforms": {"a; b": 1}}, "must be a C identifier"),
        ({"uniforms": {"gain": np.nan}}, '"gain" is nan'),
        ({"uniforms": {"gain": []}}, '"gain" has 0 floats'),
        ({"uniforms": ["gain"]}, "must be a dict"),
        ({"varyings": {"big": 5}}, '"big" has 5 floats'),
        ({"textures": {"ramp": [1.0]}}, r"ramp has shape \(1,\)"),
        ({"textures": {"ramp": np.ones((1, 1, 2))}}, "with 2 channels"),
        ({"fragment": 3}, "fragment is 3"),
        ({"fragment": "if (1) {"}, r"after fragment \(check its braces\)"),
        ({"fragment": "\0"}, "fragment holds a NUL"),
        ({"layers": 17}, "layers is 17"),
        ({"slices": 2}, "2 slices"),
        ({"visibility": "fast"}, "visibility is 'fast'"),
    ],
)
def test_a_wrong_shader_is_named(changes, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(quads(0), replace(mjcl.Shader(), **changes)).render()


def test_wrong_names_and_shapes_are_named():
    with pytest.raises(ValueError, match=r"shader is 'blinn'.*'phong_darboux'"):
        make(quads(0), "blinn")
    with make(quads(0), "phong_reflection_shadow") as renderer:
        with pytest.raises(ValueError, match="no uniform 'strength'; it has shadow_strength"):
            renderer.set_uniforms(strength=1)
        with pytest.raises(ValueError, match=r"has shape \(2,\); it must be \(3,\)"):
            renderer.set_uniforms(shadow_strength=(1, 1))
        with pytest.raises(ValueError, match='no texture "ramp"'):
            renderer.set_textures(ramp=[[1.0]])


@pytest.fixture
def run_example(tmp_path, monkeypatch):
    def run(name):
        monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "picture.png")])
        names = runpy.run_path(str(Path(__file__).parents[2] / "examples" / f"{name}.py"))
        assert (tmp_path / "picture.png").stat().st_size > 0
        return names

    return run


def test_the_toon_example_has_three_bands_and_ink(run_example):
    colors = np.unique(run_example("toon")["picture"].reshape(-1, 3), axis=0).astype(int)
    for band in (0, 0.45, 0.7, 1):
        assert abs(colors - 255 * band * np.array([1, 0.35, 0.25])).max(axis=1).min() <= 1
    assert len(colors) <= 2 + 4 * 3


def test_the_flag_example_bends_the_cloth_and_its_shadow(run_example):
    calm, _, windy = run_example("flag")["pictures"].astype(int)
    changed = abs(windy - calm).max(axis=-1) > 20
    assert changed[:135].sum() > 1000, "the cloth"
    assert changed[135:].sum() > 100, "its shadow"
    assert not changed[:, :28].any(), "nothing left of the pole"


def test_the_transparency_example_blends_its_layers(run_example):
    frames = run_example("transparency")["frames"]
    counts, rgb = frames.extra[0, 0, ..., 0], frames.rgb[0, 0].astype(int)
    assert counts.max() == 6
    # The sphere alone: two layers with an alpha of 0.35 leave 0.65^2 of the white behind them.
    sphere = (counts == 2) & (rgb[..., 0] > rgb[..., 2]) & (rgb[..., 2] > 50)
    most_blue = 0.1 * (1 - 0.65**2) * 1.05
    assert sphere.sum() > 1000
    assert 0.65**2 < np.median(rgb[sphere, 2]) / 255 < 0.65**2 + most_blue
