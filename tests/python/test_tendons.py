"""Spatial tendons and slider-crank rods."""

import mujoco
import numpy as np
import pytest

import mjcl
from moving_scenes import (
    assert_inputs_agree,
    assert_like_mujoco,
    draw,
    ids_of,
    make_scene,
    option_with,
)
from support import assert_same_frames, make_renderer, posed, random_qpos

TENDON = int(mujoco.mjtObj.mjOBJ_TENDON)
ACTUATOR = int(mujoco.mjtObj.mjOBJ_ACTUATOR)

WORLD = """
  <site name="left" pos="-1 0 0.5"/> <site name="low" pos="-0.8 0.1 -0.6"/>
  <site name="over" pos="0.1 0 0.9"/> <site name="under" pos="0.1 0 -0.9"/>
  <site name="above" pos="0.9 0 0.8"/>
  <geom name="ball" size="0.3" pos="0 0.05 0.35" group="3"/>
  <geom name="roller" type="cylinder" size="0.3 0.2" pos="0 0 -0.4" zaxis="0.2 1 0" group="3"/>
  <body name="load" pos="0.9 0 0.2">
    <joint type="slide" axis="0 0 1"/> <joint axis="0 1 0"/> <geom size="0.05"/>
    <site name="right"/> <site name="tip" pos="0.1 0.1 -0.4"/>
  </body>"""


def sites(*names):
    return "".join(f'<site site="{name}"/>' for name in names)


def spatial(path, attributes=""):
    return f'<spatial width="0.05" {attributes}>{path}</spatial>'


def with_tendons(*tendons, sections="", world=WORLD):
    return make_scene(world, f"<tendon>{''.join(tendons)}</tendon>{sections}")


SPAN = sites("left", "right")
BRANCHES = sites("left", "over", "right") + '<pulley divisor="2"/>' + sites("low", "tip")
OVER_BALL = sites("left") + '<geom geom="ball" sidesite="over"/>' + sites("right")
UNDER_ROLLER = sites("low") + '<geom geom="roller" sidesite="under"/>' + sites("tip")

needs_4_2 = pytest.mark.skipif(mujoco.mj_version() < 4002000, reason="a tendon of MuJoCo 4.2")


def test_branches_and_wraps_are_mujocos(lanes):
    model = with_tendons(
        spatial(sites("left", "low") + '<pulley divisor="2"/>' + sites("above", "right")),
        spatial(OVER_BALL, 'rgba="1 0 0 1"'),
        spatial(UNDER_ROLLER, 'material="green"'),
        '<fixed><joint joint="slide" coef="1"/></fixed>',
        sections='<asset><material name="green" rgba="0 1 0 1" emission="0.3"/></asset>',
        world=WORLD.replace('type="slide"', 'name="slide" type="slide"'),
    )
    picture = assert_like_mujoco(model, posed(model, [0.05, 0.3]), TENDON, lanes=lanes)
    assert ids_of(picture, TENDON) == {0, 1, 2}


@pytest.mark.parametrize(
    ("path", "attributes", "sections"),
    [
        (SPAN, 'range="0 2.8"', ""),
        (SPAN, 'range="0 2.8"', '<option gravity="3 0 -5"/>'),
        (SPAN, 'range="0 2.8"', '<option><flag gravity="disable"/></option>'),
        (SPAN, 'range="0 2.8" name="t"', '<actuator><motor tendon="t"/></actuator>'),
        (SPAN, 'range="0 2.8" damping="1"', ""),
        (SPAN, 'range="0 2.8" frictionloss="1"', ""),
        (SPAN, 'range="0.1 2.8"', ""),
        (SPAN, 'springlength="0 2.5" stiffness="1"', ""),
        (SPAN, 'springlength="0 2.5" stiffness="1" damping="1"', ""),
        (SPAN, 'springlength="0 1.5" stiffness="1" range="0 1"', ""),
        (sites("above", "right"), 'range="0 2"', ""),
    ],
)
def test_a_slack_tendon_hangs_when_mujocos_does(path, attributes, sections):
    model = with_tendons(spatial(path, attributes), sections=sections)
    assert_like_mujoco(model, posed(model), TENDON)


@pytest.mark.parametrize(
    ("path", "attributes", "sections"),
    [
        (SPAN, 'range="0 1.5"', ""),
        (SPAN, 'range="0 1.5" rgba="0 0 1 1"', ""),
        (SPAN, 'range="0 1.5"', '<option><flag limit="disable"/></option>'),
        (SPAN, 'range="2.3 3" solimplimit="0.1 0.9 1 0.5 3"', ""),
        (BRANCHES, 'range="0.1 3" margin="0.5" solimplimit="0.1 0.9 1 0.3 2"', ""),
        (OVER_BALL, 'range="0.1 1.5" solimplimit="0.1 0.9 1 0.5 1"', ""),
    ],
)
def test_a_tendon_past_its_limit_has_mujocos_colour(path, attributes, sections):
    model = with_tendons(spatial(path, attributes), sections=sections)
    assert_like_mujoco(model, posed(model), TENDON)


@needs_4_2
@pytest.mark.parametrize("idler", ["", '<geom geom="idler" sidesite="side"/>'])
def test_a_spool_holds_its_whole_turns(idler):
    world = """
      <site name="end" pos="-1.2 0 0.7"/> <site name="side" pos="-0.6 -1 0"/>
      <geom name="idler" type="cylinder" size="0.2 0.1" pos="-0.6 -0.4 0" group="3"/>
      <body pos="0.5 0 -0.6">
        <joint/> <geom name="drum" type="cylinder" size="0.3 0.1" group="3"/>
        <site name="anchor" pos="0.3 0 0"/>
      </body>"""
    path = f'<pulley divisor="2"/>{sites("anchor")}<geom geom="drum" turns="3"/>{idler}'
    model = with_tendons(spatial(path + sites("end")), world=world)
    for angle in (2, -30):
        assert_like_mujoco(model, posed(model, [angle]), TENDON)


@pytest.mark.parametrize("crank_length", [1.4, 0.5], ids=["whole", "broken"])
def test_a_slider_crank_is_mujocos(crank_length):
    model = make_scene(
        WORLD + '<site name="slider" pos="-1 0 -0.7" zaxis="1 0 0.1"/>',
        f"""<visual><scale slidercrank="1.5"/></visual>
            <actuator>
              <general cranksite="right" slidersite="slider" cranklength="{crank_length}"/>
            </actuator>""",
    )
    assert_like_mujoco(model, posed(model), ACTUATOR)
    assert_inputs_agree(model)


def test_groups_and_the_flag_hide_tendons():
    model = with_tendons(spatial(SPAN), spatial(sites("low", "tip"), 'group="4"'))
    data, option = posed(model), mujoco.MjvOption()
    assert ids_of(draw(model, data, option), TENDON) == {0}
    option.tendongroup[:] = [0, 0, 0, 0, 1, 0]
    assert ids_of(draw(model, data, option), TENDON) == {1}
    assert not ids_of(draw(model, data, option_with(TENDON=False)), TENDON)


def test_a_transparent_tendon_is_mujocos():
    model = with_tendons(spatial(SPAN), spatial(sites("low", "tip"), 'rgba="1 1 1 0"'))
    picture = assert_like_mujoco(model, posed(model), TENDON, option_with(TRANSPARENT=True))
    assert ids_of(picture, TENDON) == {0, 1}


def test_every_kind_of_state_gives_the_same_tendons():
    hanging, taut = spatial(SPAN, 'range="0 2.8"'), spatial(BRANCHES, 'range="0.1 2"')
    assert_inputs_agree(with_tendons(hanging, taut))
    assert_inputs_agree(with_tendons(hanging, spatial(OVER_BALL)), with_poses=False)


def test_data_without_wrap_points_is_wrapped_from_its_qpos():
    model = with_tendons(spatial(OVER_BALL))
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    with make_renderer(model) as renderer:
        assert_same_frames(renderer.render(data), renderer.render(posed(model)))


def test_a_long_batch_keeps_each_tendon_with_its_environment():
    # Room for their arcs makes the batch several parts long.
    model = with_tendons(*[spatial(OVER_BALL)] * 10, spatial(SPAN, 'range="0 1.95"'))
    qpos = random_qpos(model, 120)
    qpos[7] = np.nan
    with make_renderer(model) as renderer:
        frames = renderer.render(qpos=qpos)
        assert np.flatnonzero(frames.diverged).tolist() == [7]
        assert_same_frames(frames, renderer.render(qpos=qpos[:7:-1]), slice(None, 7, -1))


@needs_4_2
def test_tension_colours_are_named_as_left_out():
    path = sites("left") + '<site site="over" capstan="0.3"/>' + sites("right")
    model = with_tendons(spatial(path, 'stiffness="1"'))
    with pytest.warns(mjcl.RenderWarning, match="capstan"):
        draw(model, posed(model))


def test_a_plugins_own_drawing_is_named_as_left_out():
    model = make_scene(
        WORLD,
        """<extension><plugin plugin="mujoco.sensor.touch_grid"/></extension>
           <sensor><plugin plugin="mujoco.sensor.touch_grid" objtype="site" objname="tip">
             <config key="size" value="2 2"/> <config key="fov" value="45 45"/>
             <config key="gamma" value="0"/> <config key="nchannel" value="1"/>
           </plugin></sensor>""",
    )
    with pytest.warns(mjcl.RenderWarning, match="touch grid"):
        draw(model, posed(model))
