"""The backward pass against central differences and closed forms."""

import functools

import mujoco
import numpy as np
import pytest

import mjcl
from gradient_scenes import still_life
from gradient_support import OUTPUTS, Probe, cosine, mesh_xml, relative_error, waves

# A step of each field that moves the picture about as much as a metre does.
CAMERA = {"cam_pos": 1, "cam_quat": 0.25, "cam_fovy": 20, "cam_distortion": 3}
POSES = dict.fromkeys(("geom_pos", "geom_quat", "xpos", "xquat", "body_pos", "body_quat"), 1)
GEOMETRY = CAMERA | POSES | {"geom_size": 1, "geom_scale": 3}
LIGHT_TERMS = ("pos", "dir", "ambient", "diffuse", "specular", "attenuation")
SHADING = {
    **{f"light_{term}": 10 for term in LIGHT_TERMS},
    **{f"mat_{term}": 10 for term in ("rgba", "emission", "specular", "shininess")},
    **{"light_exponent": 60, "vis_headlight_diffuse": 10, "geom_rgba": 10},
}
STEPS = GEOMETRY | SHADING | {"cam_intrinsic": 0.01, "mat_reflectance": 10}
SMOOTH_STEP, EDGE_STEP = 3e-4, 1e-2


@functools.cache
def probe(samples=1, lighting="vertex", fog=False, shadows=False, **scene):
    model = still_life(**scene)
    qpos = model.qpos0 + 0.1 * (np.arange(model.nq) < 2)
    return Probe(model, qpos, samples=samples, lighting=lighting, fog=fog, shadows=shadows)


def directions(p, name):
    """Each element of the field that can move both ways and means the same."""
    value = p.value(name)
    is_free = np.ones(value.shape, bool)
    if name.endswith("rgba"):
        is_free[:, 3] = value[:, 3] < 1
    if name == "geom_rgba":
        is_free[p.model.geom_matid >= 0] = False
    if name in ("geom_size", "mat_reflectance"):
        is_free = value > 0
    if name in ("geom_size", "body_pos", "body_quat"):
        is_free[0] = False
    return p.directions(name)[is_free.ravel()]


def assert_smooth(p, name, output="color"):
    step = SMOOTH_STEP * STEPS[name]
    assert relative_error(*p.compare(name, output, step, directions(p, name), smooth=True)) < 0.01


def assert_across_edges(found, expected):
    assert cosine(found, expected) > 0.95
    assert 0.85 < np.linalg.norm(found) / np.linalg.norm(expected) < 1.15


def assert_edges(p, name, output, step=EDGE_STEP):
    assert_across_edges(
        *p.compare(name, output, step * STEPS[name], directions(p, name), smooth=False)
    )


@pytest.mark.parametrize("name", GEOMETRY | SHADING)
def test_color_within_a_percent_where_smooth(name):
    assert_smooth(probe(), name)


@pytest.mark.parametrize("name", GEOMETRY)
def test_depth_within_a_percent_where_smooth(name):
    assert_smooth(probe(), name, "depth")


@pytest.mark.parametrize("name", ["cam_pos", "cam_quat", "light_pos", "geom_quat", "geom_size"])
def test_pixel_lighting_and_fog(name):
    assert_smooth(probe(lighting="pixel", fog=True), name)


@pytest.mark.parametrize("output", ["color", "coverage"])
@pytest.mark.parametrize("name", [name for name in GEOMETRY if name != "cam_fovy"])
def test_across_silhouettes(name, output):
    assert_edges(probe(16), name, output, step=0.02)


@pytest.mark.parametrize("output", ["color", "coverage"])
def test_field_of_view_across_silhouettes(output):
    """It is one number, so several losses make the vector."""
    p, move = probe(16), np.ones((1, 1))
    pairs = [p.compare("cam_fovy", output, 0.5, move, smooth=False, seed=seed) for seed in range(6)]
    assert_across_edges(*np.concatenate(pairs, axis=1))


@pytest.mark.parametrize("name", ["cam_quat", "geom_pos", "geom_quat", "geom_size"])
def test_depth_across_silhouettes(name):
    # Depth has one sample a pixel, so only a step of more than a pixel sees an edge move.
    assert_edges(probe(), name, "depth", step=0.03)


@pytest.mark.parametrize(
    "name", ["cam_pos", "cam_quat", "geom_pos", "geom_quat", "light_pos", "light_dir"]
)
def test_mirror_transparency_and_shadows_across_edges(name):
    # A shadow has one sample a pixel.
    assert_edges(
        probe(16, shadows=True, reflectance=0.4, alpha=0.5),
        name,
        "color",
        step=0.01 if "light" in name else 0.03,
    )


def test_shadow_of_a_distant_light_moves():
    p = probe(16, shadows=True, light='directional="true"')
    assert_edges(p, "light_dir", "color", step=0.006)


@pytest.mark.parametrize("name", ["geom_rgba", "mat_reflectance", "light_diffuse"])
def test_colors_through_mirror_transparency_and_shadows(name):
    p = probe(shadows=True, reflectance=0.4, alpha=0.5)
    assert relative_error(*p.compare(name, "color", 3e-3, directions(p, name), smooth=False)) < 0.01


@pytest.mark.parametrize("mode", ["fixed", "track", "trackcom", "targetbody", "targetbodycom"])
@pytest.mark.parametrize("name", ["cam_pos", "light_pos", "xpos", "xquat", "body_pos", "body_quat"])
def test_cameras_and_lights_on_bodies(mode, name):
    attributes = f'mode="{mode}"' + (' target="egg"' if "target" in mode else "")
    p = probe(camera=attributes, light=attributes, mount="arm")
    assert_smooth(p, name)
    if "target" not in mode and name.endswith("_pos"):
        assert_smooth(p, {"cam_pos": "cam_quat"}.get(name, "light_dir"))


SENSOR = 'resolution="128 96" sensorsize=".02 .015" focal=".02 .021" principal=".001 -.002"'


@pytest.mark.parametrize("output", ["color", "depth"])
def test_focal_length_and_principal_point(output):
    assert_smooth(probe(camera=SENSOR), "cam_intrinsic", output)
    assert_edges(probe(16, camera=SENSOR), "cam_intrinsic", "coverage")


@pytest.mark.parametrize("lens", ["distorted", "orthographic", "fisheye"])
def test_lenses(lens):
    p = probe()
    fields = {"cam_distortion": np.array([[-0.2, 0.05, 0.01, -0.02, 0.01, 0.1, 0.02, 0.01]])}
    fields["cam_distortion"][:, {"distorted": 8, "fisheye": 4, "orthographic": 0}[lens] :] = 0
    if lens != "distorted":
        kind = "cam_projection" if hasattr(p.model, "cam_projection") else "cam_orthographic"
        fields |= {kind: np.array([1 if lens == "orthographic" else 2])}
    if lens == "orthographic":
        fields |= {"cam_fovy": np.array([2.5])}
    with p.holding(**fields):
        for output in ("color", "depth"):
            for name in ("cam_pos", "cam_quat", "cam_fovy", "geom_pos"):
                assert_smooth(p, name, output)
            if lens != "orthographic":
                terms = p.directions("cam_distortion")[fields["cam_distortion"][0] != 0]
                assert (
                    relative_error(*p.compare("cam_distortion", output, 1e-3, terms, smooth=True))
                    < 0.01
                )


@pytest.mark.parametrize("output", ["color", "depth"])
def test_vertices_where_smooth(output):
    p = probe()
    moves = np.random.default_rng(0).normal(size=(8, *p.model.mesh_vert.shape))
    assert relative_error(*p.compare("mesh_vert", output, 5e-5, moves, smooth=True)) < 0.01


@pytest.mark.parametrize("output", ["color", "coverage"])
def test_vertices_across_silhouettes(output):
    model = mujoco.MjModel.from_xml_string(f"""
      <mujoco><asset>{mesh_xml("gem", 0, [0.5, 0.5, 0.5])}</asset><worldbody>
        <light pos="2 -1 3" dir="-2 1 -3"/><camera pos="0 0 2"/>
        <body euler="10 20 30"><joint/><geom type="mesh" mesh="gem" rgba=".8 .4 .6 1"/></body>
      </worldbody></mujoco>""")
    model.mesh_normal[:] = 0  # flat faces, whose normals follow the vertices
    p = Probe(model, samples=16)
    assert_across_edges(
        *p.compare("mesh_vert", output, 0.01, p.directions("mesh_vert"), smooth=False)
    )


@pytest.mark.parametrize("colorspace", ["linear", "sRGB"])
def test_texels(colorspace):
    model = still_life()
    model.tex_colorspace[1] = 1 + (colorspace == "sRGB")
    model.tex_data[:] = model.tex_data.clip(90, 220)
    p = Probe(model, samples=1, shadows=False)
    # Smooth changes, since each level of a texture is rounded to bytes again.
    turns = np.random.default_rng(0).uniform(0.001, 0.01, (6, 1))
    moves = np.rint(20 * np.sin(turns * np.arange(model.ntexdata) + np.arange(model.ntexdata) % 3))
    assert relative_error(*p.compare("tex_data", "color", 1, moves, smooth=False)) < 0.01


@pytest.mark.parametrize("kind", ["2d", "cube"])
def test_fine_textures_on_round_shapes_under_a_level_camera(kind):
    model = mujoco.MjModel.from_xml_string(f"""
      <mujoco><asset>{mesh_xml("egg", 2, [0.4, 0.3, 0.5])}
        <texture name="t" type="{kind}" builtin="flat" width="256" height="256"/>
        <material name="m" texture="t"/></asset>
      <worldbody><camera pos="0 -2.5 .5" xyaxes="1 0 0 0 0 1"/><light pos="1 -2 3"/>
        <geom type="plane" size="3 3 .5"/>
        <geom type="ellipsoid" size=".4 .3 .5" pos="-.9 0 .6" euler="20 30 10" material="m"/>
        <geom type="cylinder" size=".3 .4" pos="0 0 .6" euler="20 10 10" material="m"/>
        <geom type="mesh" mesh="egg" pos=".9 0 .6" euler="20 30 10" material="m"/>
      </worldbody></mujoco>""")
    # Fine enough for the level of detail to matter, and without steps.
    row, column = np.divmod(np.arange(model.ntexdata) // 3, 256)
    model.tex_data[:] = 128 + 50 * (np.sin(row * np.pi / 32) + np.sin(column * np.pi / 32))
    p = Probe(model, samples=1, shadows=False)
    for name in ("cam_pos", "cam_quat", "geom_pos", "geom_quat"):
        # Slow weights would cancel over such a texture, so the loss is the way to a moved picture.
        moves = p.directions(name, slice(1, None) if "geom" in name else None)
        moved = p.render(name, p.value(name)[None] + 2e-3 * STEPS[name] * moves.sum(axis=0))
        weights = moved.color - p.frames.color
        pair = p.compare(name, "color", 3e-5 * STEPS[name], moves, smooth=True, weights=weights)
        assert relative_error(*pair) < 0.01


def test_skin_follows_its_bodies():
    model = mujoco.MjModel.from_xml_string("""
      <mujoco><worldbody><light pos="1 0 3" dir="-1 0 -3"/><camera pos="0 0 1.2"/>
        <flexcomp name="cloth" type="grid" count="4 4 1" spacing=".2 .2 .2" dim="2" radius=".01"
                  rgba=".7 .5 .3 1"><edge equality="true"/></flexcomp>
      </worldbody></mujoco>""")
    qpos = np.random.default_rng(0).normal(0, 0.02, model.nq)
    p = Probe(model, qpos, samples=1, shadows=False)
    moves = np.random.default_rng(1).normal(size=(8, model.nbody, 3))
    for output in ("color", "depth"):
        assert relative_error(*p.compare("xpos", output, 1e-4, moves, smooth=True)) < 0.01
    p = Probe(model, qpos, samples=16, shadows=False)
    assert_across_edges(*p.compare("xpos", "coverage", 5e-3, moves, smooth=False))


def test_area_of_a_sphere_has_its_closed_form_and_spin_has_none():
    """At distance D it covers pi r^2 / (D^2 - r^2) of the plane at distance 1."""
    scene = mjcl.Scene()
    scene.add_sphere(1)
    scene.add_camera((0, 0, 3), target=(0, 0, 0), up=(0, 1, 0), fovy=60)
    with mjcl.BatchRenderer(scene, width=96, height=96, outputs="coverage") as renderer:
        frames = renderer.render()
        pixel_area = (np.tan(np.radians(30)) / 48) ** 2
        by_pixel = np.full(frames.coverage.shape, pixel_area)
        found = renderer.backward(frames, coverage=by_pixel, wrt=("cam_pos", "xpos", "geom_scale"))
        uneven = renderer.backward(frames, coverage=waves(by_pixel.shape, 0), wrt=("xpos", "xquat"))
    np.testing.assert_allclose(found["cam_pos"][0, 0], (0, 0, -6 * np.pi / 64), atol=0.006)
    np.testing.assert_allclose(found["xpos"], -found["cam_pos"], atol=1e-5)
    assert found["geom_scale"].sum() == pytest.approx(18 * np.pi / 64, rel=0.02)
    assert np.linalg.norm(uneven["xquat"]) / 2 < 0.05 * np.linalg.norm(uneven["xpos"])


def test_fields_of_a_scene_from_arrays():
    rng = np.random.default_rng(0)
    scene = mjcl.Scene(background=0.3)
    scene.add_cube(0.6, pos=(-0.8, 0, 0), diffuse_map=rng.random((3, 3, 3)), specular=0.3)
    scene.add_mesh(
        [(0, -1, -1), (1.5, -1, 1), (0.2, 1, 1)], [(0, 1, 2)], color=(0.8, 0.5, 0.2), two_sided=True
    )
    scene.add_light(pos=(2, -3, 3), ambient=0.2, diffuse=0.5)
    scene.add_camera((1, -4, 2), target=(0, 0, 0))
    fields = {
        "cam_pos": np.array([[1, -4, 2.0]]),
        "cam_fovy": np.array([45.0]),
        "geom_scale": np.ones((2, 3)),
        "light_pos": np.array([[2, -3, 3.0]]),
        "mat_emission": np.full(2, 0.1),
    }
    with mjcl.BatchRenderer(scene, outputs=OUTPUTS, samples=16, shadows=False) as renderer:
        renderer.set_fields(**{name: value[None] for name, value in fields.items()})
        frames = renderer.render()
        weights = waves(frames.color.shape, 0)
        found = renderer.backward(
            frames, color=weights, wrt=[*fields, "mesh_vert", "xpos", "tex_data"]
        )
        for name, value in fields.items():
            step = 0.5 if name == "cam_fovy" else 0.03
            expected = []
            for move in step * np.eye(value.size).reshape(-1, 1, *value.shape):
                renderer.set_fields(**{name: value + move})
                up = renderer.render().color
                renderer.set_fields(**{name: value - move})
                expected.append(((up - renderer.render().color) * weights).sum() / (2 * step))
            renderer.set_fields(**{name: value[None]})
            assert_across_edges(found[name].ravel(), np.array(expected))
    # Moving all of its vertices moves a mesh.
    np.testing.assert_allclose(found["mesh_vert"][0].sum(axis=0), found["xpos"][0, 1], rtol=1e-3)
    assert found["tex_data"].shape == (1, 27)
    assert found["tex_data"].any()
