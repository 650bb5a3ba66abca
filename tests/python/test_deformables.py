"""Skins and flexes."""

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import mjcl
from moving_scenes import (
    HEIGHT,
    WIDTH,
    assert_inputs_agree,
    assert_like_mujoco,
    draw,
    ids_of,
    make_scene,
    option_with,
)
from support import assert_same_frames, make_renderer, posed

FLEX = int(mujoco.mjtObj.mjOBJ_FLEX)
SKIN = int(mujoco.mjtObj.mjOBJ_SKIN)

ASSETS = """
  <asset>
    <texture name="checks" type="2d" builtin="checker" width="64" height="64"
             rgb1="1 0.8 0.2" rgb2="0.6 0.7 0.9"/>
    <material name="checks" texture="checks" texrepeat="2 1"/>
    <material name="red" rgba="1 0.2 0.2 1"/> <material name="blue" rgba="0.2 0.2 1 1"/>
  </asset>"""

# A pyramid, whose base follows one bone and whose tip follows two.
PYRAMID = """
  <skin material="checks" inflate="0.05" face="0 1 4  1 2 4  2 3 4  3 0 4  0 2 1  0 3 2"
        vertex="-1.2 -0.3 -0.5  -0.5 -0.3 -0.5  -0.5 0.3 -0.5  -1.2 0.3 -0.5  -0.8 0 0.6"
        texcoord="0 0  1 0  1 1  0 1  0.5 0.5">
    <bone body="base" bindpos="-0.8 0 -0.5" bindquat="1 0 0 0" vertid="0 1 2 3 4"
          vertweight="1 1 1 1 0.3"/>
    <bone body="tip" bindpos="-0.8 0 0" bindquat="0.9 0.3 0 0.2" vertid="4" vertweight="0.7"/>
  </skin>"""
BONES = """
  <body name="base" pos="-0.8 0 -0.5"><freejoint/><geom size="0.01"/>
    <body name="tip" pos="0 0 0.5"><joint type="ball"/><geom size="0.01"/></body>
  </body>"""

SHEET = 'dim="2" count="4 4 1" spacing="0.3 0.3 0.3" euler="50 0 20" radius="0.04"'
BLOCK = 'dim="3" count="4 4 4" spacing="0.22 0.22 0.22" euler="10 20 30" radius="0.04"'
# Its ends are out of view: MuJoCo leaves them open, and mjcl closes them.
ROPE = 'dim="1" count="9 1 1" spacing="0.6 0.6 0.6" radius="0.06"'


def flexcomp(attributes, children="", name="flex"):
    # MuJoCo warns of a flex that nothing holds together.
    edge = '<edge damping="1"/>' if 'dof="' not in attributes else ""
    internal = 'internal="false"' if mujoco.mj_version() < 3012000 else ""
    return f"""<flexcomp name="{name}" type="grid" pos="0.4 0 0" {attributes}>
                 <contact selfcollide="none" {internal}/> {edge} {children}
               </flexcomp>"""


def with_flex(world, sections=""):
    """The textured ball makes these scenes share one kernel."""
    return make_scene(f'<geom size="0.01" material="checks"/>{world}', ASSETS + sections)


def with_skin(world=""):
    """Old releases of MuJoCo draw no flex beside a skin, so the two are compared apart."""
    return with_flex(BONES + world, f"<deformable>{PYRAMID}</deformable>")


def bent(model):
    return posed(model, model.qpos0 + np.random.default_rng(0).uniform(-0.06, 0.06, model.nq))


def test_a_skin_is_mujocos(lanes):
    model = with_skin()
    assert_like_mujoco(model, bent(model), SKIN, lanes=lanes)


def test_a_textured_sheet_is_mujocos(lanes):
    model = with_flex(flexcomp(f'{SHEET} material="checks"'))
    assert_like_mujoco(model, bent(model), FLEX, lanes=lanes)


@pytest.mark.parametrize(
    "attributes",
    [
        f'{SHEET} flatskin="true"',
        f'{BLOCK} flatskin="false"',
        f'{BLOCK} flatskin="true"',
        f'{BLOCK} dof="trilinear"',
        f'{BLOCK} rigid="true"',
        ROPE,
    ],
)
def test_a_flex_is_mujocos(attributes):
    model = with_flex(flexcomp(attributes))
    assert_like_mujoco(model, bent(model), FLEX)


@pytest.mark.skipif(mujoco.mj_version() < 4002000, reason="flexes of MuJoCo 4.2")
@pytest.mark.parametrize(
    ("attributes", "children"),
    [
        ('dof="quadratic"', '<pin id="0 1 2 3"/>'),
        ('dof="trilinear" cellcount="2 1 2"', '<pin id="0 1 2"/>'),
        (
            'dof="trilinear" cellcount="2 2 2"',
            '<pin id="0"/><elasticity young="1" thickness="0.01" elastic2d="stretch"/>',
        ),
    ],
)
def test_an_interpolated_flex_follows_a_body_that_turns(attributes, children):
    flex = flexcomp(f"{BLOCK} {attributes}", children)
    model = with_flex(f"""
      <body name="holder" euler="0 15 0"><joint axis="1 1 1"/><geom size="0.01"/>{flex}</body>""")
    qpos = bent(model).qpos
    qpos[0] = 0.7
    assert_like_mujoco(model, posed(model, qpos), FLEX)


@pytest.mark.skipif(mujoco.mj_version() < 4000000, reason="materials per element came in 4.0")
@pytest.mark.parametrize("attributes", [SHEET, BLOCK])
def test_each_element_has_its_own_material(attributes):
    model = with_flex(flexcomp(attributes))
    choices = [model.material("red").id, model.material("blue").id, -1]
    model.flex_matid[:] = np.resize(choices, model.flex_matid.shape)
    assert_like_mujoco(model, bent(model), FLEX)


@pytest.mark.parametrize("attributes", [SHEET, BLOCK])
@pytest.mark.parametrize(
    "flags",
    [
        {"FLEXFACE": True, "FLEXEDGE": False},
        {"FLEXVERT": True, "FLEXEDGE": False},
        {"FLEXVERT": True, "FLEXEDGE": True},
    ],
    ids=["faces", "vertices", "edges"],
)
def test_flags_show_the_parts_of_a_flex(attributes, flags):
    model = with_flex(flexcomp(attributes))
    assert_like_mujoco(model, bent(model), FLEX, option_with(FLEXSKIN=False, **flags))


def test_a_flex_that_no_blend_of_bodies_fits_is_named():
    holder = '<body name="holder"><joint axis="1 0 0"/><geom size="0.01"/></body>'
    model = with_flex(holder + flexcomp(f'{BLOCK} dof="trilinear"', '<pin id="0 1"/>'))
    model.flex_nodebodyid[4:6] = model.body("holder").id  # a second body with several nodes
    with pytest.warns(mjcl.RenderWarning, match="flex 0"):
        draw(model, posed(model))


def test_the_transparent_flag_fades_skins_and_flexes():
    for model, object_type in ((with_skin(), SKIN), (with_flex(flexcomp(BLOCK)), FLEX)):
        assert_like_mujoco(model, posed(model), object_type, option_with(TRANSPARENT=True))


def test_groups_flags_and_alpha_hide_skins_and_flexes():
    model = with_skin(flexcomp(SHEET) + flexcomp(ROPE, name="rope"))
    data = posed(model)

    def shown(option=None):
        picture = draw(model, data, option)
        return ids_of(picture, SKIN), ids_of(picture, FLEX)

    assert shown() == ({0}, {0, 1})
    assert shown(option_with(SKIN=False, FLEXEDGE=False)) == (set(), {0})
    model.flex_group[0] = 4
    assert shown() == ({0}, {1})
    model.flex_group[0], model.skin_group[0], model.flex_rgba[1, 3] = 0, 3, 0
    assert shown() == (set(), {0})
    model.skin_group[0], model.skin_rgba[0, 3] = 0, 0
    assert shown() == (set(), {0})


def test_edits_to_a_skin_or_flex_show_at_the_next_render():
    model = with_skin(flexcomp(SHEET))
    data = bent(model)
    with make_renderer(model) as renderer:
        for field in (model.skin_inflate, model.flex_radius, model.flex_flatskin):
            before = renderer.render(data).rgb.copy()
            field[0] += field.dtype.type(0.1 if field.dtype.kind == "f" else 1)
            with make_renderer(model) as fresh:
                expected = fresh.render(data)
            assert (expected.rgb != before).any()
            assert_same_frames(renderer.render(data), expected)


def test_what_follows_a_foreground_body_is_foreground():
    model = with_skin(flexcomp(ROPE))
    outputs = ("segmentation", "coverage")
    for foreground, object_type in (("tip", SKIN), ("flex_2", FLEX)):
        settings = {"outputs": outputs, "foreground": [foreground]}
        with make_renderer(model, None, WIDTH, HEIGHT, **settings) as renderer:
            frames = renderer.render(posed(model))
        assert frames.coverage.any()
        assert_array_equal(frames.coverage > 0, frames.segmentation[..., 1] == object_type)


def test_every_kind_of_state_gives_the_same_shapes():
    model = with_skin(flexcomp(f'{BLOCK} dof="trilinear"') + flexcomp(ROPE, name="b"))
    # They move nothing here, and MuJoCo 3.8 fails to make this model's.
    model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    assert_inputs_agree(model)
