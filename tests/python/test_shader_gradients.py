"""`backward` through shaders, against central differences."""

from dataclasses import replace
from functools import cache

import mujoco
import numpy as np
import pytest

import mjcl
from gradient_support import Probe, cosine, mesh_xml, relative_error, waves

SMOOTH_ERROR, EDGE_COSINE = 0.01, 0.95
BODIES = [1, 2, 3]
FAMILIES = (
    ("depth", "phong", "phong_darboux", "phong_reflection", "phong_reflection_shadow"),
    ("gouraud", "gouraud_texture", "swelling"),
)
NAMES = [name for family in FAMILIES for name in family if name != "swelling"]

# It swells by an amount that depends on the height, and is coloured by where it has gone.
SWELLING = mjcl.Shader(
    vertex="out->position += uniforms->swell * in->position.z * in->normal;",
    vertex_derivative="""
    float outward = dot(d_out->position, in->normal);
    d_in->position.z += uniforms->swell * outward;
    d_in->normal += uniforms->swell * in->position.z * d_out->position;
    d_uniforms->swell = in->position.z * outward;""",
    fragment="out->color = uniforms->tint * (0.5f + 0.1f * (in->position + in->normal));",
    fragment_derivative="""
    d_in->position = d_in->normal = 0.1f * uniforms->tint * d_out->color;
    d_uniforms->tint = (0.5f + 0.1f * (in->position + in->normal)) * d_out->color;""",
    uniforms={"swell": 0.15, "tint": (0.9, 0.8, 0.7)},
)


def make_model():
    """Its maps are uniform, so that the picture is smooth; `paint` makes a pattern."""
    model = mujoco.MjModel.from_xml_string(f"""
      <mujoco>
        <visual><quality offsamples="0"/><map znear="0.7" zfar="5"/></visual>
        <statistic extent="2"/>
        <asset>
          {mesh_xml("pebble", 2, (0.5, 0.4, 0.35))}
          <mesh name="wedge" vertex="-.4 -.3 0  .4 -.3 0  0 .4 0  0 .1 .4"
                face="0 2 1  0 1 3  1 2 3  2 0 3" texcoord="0 0  1 .1  .3 1  .7 .6"/>
          <texture name="paint" type="2d" builtin="flat" width="6" height="6" rgb1=".8 .9 .7"/>
          <texture name="tilt" type="2d" builtin="flat" width="1" height="1" rgb1=".7 .6 .9"/>
          <material name="glazed" shininess="0.06">
            <layer texture="paint" role="rgb"/> <layer texture="tilt" role="normal"/>
          </material>
          <material name="painted" shininess="0.06" texture="paint"/>
        </asset>
        <worldbody>
          <light pos="1 -1.5 3" dir="-0.3 0.5 -1" cutoff="80" exponent="2"
                 attenuation="0.8 0.05 0.02"
                 ambient=".1 .1 .1" diffuse=".5 .45 .4" specular=".2 .2 .3"/>
          <camera pos="0.1 -2.4 1.9" xyaxes="1 0 0 0 2 3"/>
          <geom type="plane" size="3 3 1" euler="0 0 25" material="glazed" rgba=".6 .7 .6 1"/>
          <body pos="-0.55 0 0.5"><freejoint/>
            <geom type="mesh" mesh="pebble" material="painted" rgba=".9 .5 .3 1"/></body>
          <body pos="0.6 0 0.6" euler="20 30 0"><freejoint/>
            <geom type="ellipsoid" size=".4 .5 .45" material="glazed" rgba=".3 .5 .9 1"/></body>
          <body pos="0.05 -0.75 0.15" euler="0 0 15"><freejoint/>
            <geom type="mesh" mesh="wedge" material="glazed" rgba=".8 .8 .3 1"/></body>
        </worldbody>
      </mujoco>""")
    return model


@cache
def family_shader(family):
    """The shaders' own text in one program, which is slow to build. A uniform chooses one."""
    shaders = [SWELLING if name == "swelling" else mjcl.Shader.builtin(name) for name in family]
    stages = ("vertex", "vertex_derivative", "fragment", "fragment_derivative")

    def switch(stage):
        return "".join(
            f"if (uniforms->which == {i}) {{ {getattr(s, stage)} }}\n"
            for i, s in enumerate(shaders)
        )

    return replace(
        shaders[0],
        **{stage: switch(stage) for stage in stages if getattr(shaders[0], stage)},
        uniforms={"which": 0} | {k: v for s in shaders for k, v in s.uniforms.items()},
    )


def make_probe(name, model=None, width=128):
    (family,) = (family for family in FAMILIES if name in family)
    shader = family_shader(family)
    model = model or make_model()
    model.light_castshadow = "shadow" in name  # by itself, no other shader looks for shadows
    probe = Probe(model, shader=shader, width=width, height=width * 3 // 4)
    probe.renderer.set_uniforms(which=family.index(name))
    probe.frames = probe.renderer.render(qpos=probe.data.qpos[None])
    return probe


def compare(probe, field, *, smooth, step, rows=None, output="color"):
    return probe.compare(field, output, step, probe.directions(field, rows), smooth=smooth)


LIGHTING = ("light_diffuse", "light_specular", "light_ambient", "geom_rgba")


@pytest.mark.parametrize("name", NAMES[1:])
def test_colours_and_lights_match_differences(name):
    probe = make_probe(name)
    fields = LIGHTING + (() if "shadow" in name else ("light_pos", "light_dir"))
    for field in fields + (("mat_shininess",) if "reflection" in name else ()):
        found, expected = compare(probe, field, smooth=False, step=1e-3)
        assert relative_error(found, expected) < SMOOTH_ERROR, field


@pytest.mark.parametrize("name", [name for name in NAMES if "shadow" not in name])
def test_motion_matches_differences_where_the_picture_is_smooth(name):
    probe = make_probe(name, width=256)
    for field, rows in (("cam_pos", None), ("cam_quat", None), ("xpos", BODIES), ("xquat", BODIES)):
        found, expected = compare(probe, field, rows=rows, smooth=True, step=1e-3)
        assert relative_error(found, expected) < SMOOTH_ERROR, field


@pytest.mark.parametrize("name", NAMES)
def test_motion_follows_edges_and_texels(name):
    model = make_model()
    paint = model.tex_data[: model.tex_adr[1]]
    paint[:] = np.random.default_rng(0).integers(60, 255, paint.size)
    # Differences of point samples are steady only where an edge passes several pixels.
    probe = make_probe(name, model, width=480)
    for field, rows in (("cam_pos", None), ("cam_quat", None), ("xpos", BODIES)):
        assert cosine(*compare(probe, field, rows=rows, smooth=False, step=1e-2)) > EDGE_COSINE, (
            field
        )


@pytest.mark.parametrize("name", ["phong_darboux", "gouraud_texture"])
def test_texels_match_differences(name):
    probe = make_probe(name)
    directions = np.random.default_rng(0).integers(0, 2, (3, probe.model.tex_data.size))
    found, expected = probe.compare("tex_data", "color", 1, directions, smooth=False)
    assert relative_error(found, expected) < SMOOTH_ERROR


@pytest.mark.parametrize("name", ["phong_darboux", "gouraud"])
def test_shapes_match_differences(name):
    probe = make_probe(name, width=256)
    for field, rows in (("geom_size", [2]), ("geom_scale", [1, 3])):
        found, expected = compare(probe, field, rows=rows, smooth=True, step=1e-3)
        assert relative_error(found, expected) < SMOOTH_ERROR, field
    shears = probe.model.mesh_vert @ np.random.default_rng(0).normal(0, 0.3, (3, 3, 3))
    found, expected = probe.compare("mesh_vert", "color", 1e-3, shears + 1, smooth=True)
    assert relative_error(found, expected) < SMOOTH_ERROR


def test_derivatives_of_the_caller_s_own_stages_match_differences():
    probe = make_probe("swelling")
    for field in ("xpos", "xquat"):
        found, expected = compare(probe, field, rows=BODIES, smooth=True, step=3e-4)
        assert relative_error(found, expected) < SMOOTH_ERROR, field
    assert cosine(*compare(probe, "xpos", rows=BODIES, smooth=False, step=2e-2)) > EDGE_COSINE


def test_uniforms_have_the_gradient_of_their_own_render():
    probe = make_probe("swelling")
    renderer, weights = probe.renderer, waves(probe.frames.color.shape, 1) + 1
    steps = 0.03 * np.vstack([np.eye(4), -np.eye(4)]) + (0.15, 0.9, 0.8, 0.7)
    renderer.set_uniforms(swell=steps[:, 0], tint=steps[:, 1:])
    up, down = np.split(renderer.render(qpos=np.tile(probe.data.qpos, (8, 1))).color, 2)
    expected = ((up - down) * weights).reshape(4, -1).sum(axis=1, dtype=float) / 0.06
    found = renderer.backward(probe.frames, color=weights, wrt="uniforms")["uniforms"][0, 1:]
    assert relative_error(found[1:], expected[1:]) < SMOOTH_ERROR
    assert found[0] == pytest.approx(expected[0], rel=0.1), "it moves silhouettes"


@pytest.mark.parametrize(
    ("stages", "output", "missing"),
    [
        ({"fragment": "out->color = 1;"}, "color", "fragment_derivative"),
        ({"vertex": "out->position.z += 0.1f;"}, "color", "vertex_derivative"),
        ({"vertex": "out->position.z += 0.1f;"}, "coverage", "vertex_derivative"),
    ],
)
def test_a_missing_derivative_is_an_error(stages, output, missing):
    probe = Probe(make_model(), shader=mjcl.Shader(**stages))
    weights = np.ones_like(getattr(probe.frames, output))
    with pytest.raises(ValueError, match=f"no {missing}"):
        probe.renderer.backward(probe.frames, **{output: weights})
