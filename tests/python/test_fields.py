"""Each field, set for one environment, gives the frame of a model compiled with that value."""

import importlib.util
from operator import attrgetter
from pathlib import Path

import mujoco
import numpy as np
import pytest

import mjcl
from field_scenes import QPOS, SIZE, assert_shows, compile_with, frames_of
from support import assert_same_frames, level_difference, make_renderer, posed, random_qpos

SPOT = 'cutoff="50"'
PAINT = 'rgba=".2 .8 .3 1"'
HEADLIGHT = 'diffuse=".3 .3 .3"/></visual>'
# The fields that an edit of the XML changes, and the edit.
CASES = [
    ("geom_rgba", 'rgba="1 0 0 1"', 'rgba="0 .4 1 .6"'),
    ("geom_rgba", 'material="paint"', 'material="paint" rgba="1 .2 0 1"'),
    ("geom_rgba", 'rgba="1 0 0 1"', 'rgba="1 0 0 0"'),
    ("geom_size", 'size=".2 .15 .1"', 'size=".4 .3 .2"'),
    ("geom_size", 'size=".08 .2"', 'size=".16 .4"'),
    ("geom_size", 'size=".15 .1"', 'size=".3 .1"'),
    ("geom_pos", 'name="box"', 'name="box" pos="0 -.2 .3"'),
    ("geom_pos", 'pos=".9 .5 1" ', 'pos=".8 .5 1.2" '),
    ("geom_quat", 'name="box"', 'name="box" euler="20 30 40"'),
    ("geom_matid", 'material="paint"', 'material="tiles"'),
    ("geom_dataid", 'mesh="wedge"', 'mesh="spike"'),
    ("geom_dataid", 'hfield="hill"', 'hfield="ramp"'),
    ("geom_type", 'name="box" type="box"', 'name="box" type="ellipsoid"'),
    ("geom_group", 'name="ball"', 'name="ball" group="4"'),
    ("site_rgba", 'rgba="1 0 1 1"', 'rgba="1 1 1 1"'),
    ("site_size", 'size=".2 .1 .15" pos', 'size=".4 .1 .3" pos'),
    ("site_pos", 'pos="-1 .3 1.1"', 'pos="-.6 0 1.3"'),
    ("site_pos", 'pos="0 .5 .2"', 'pos="-.3 .5 0"'),
    ("site_quat", 'name="goal"', 'name="goal" euler="0 40 0"'),
    ("site_matid", 'name="goal"', 'name="goal" material="tiles"'),
    ("site_type", 'name="goal" type="box"', 'name="goal" type="ellipsoid"'),
    ("site_group", 'name="goal"', 'name="goal" group="4"'),
    ("body_pos", 'pos="-1.2 .5 .3"', 'pos="-.9 .2 .5"'),
    ("body_pos", 'pos=".2 0 .1"', 'pos="-.2 0 .4"'),
    ("body_pos", 'pos="0 0 .7"', 'pos="-.3 0 .9"'),
    ("body_quat", 'euler="0 -10 0"', 'euler="10 -50 0"'),
    ("body_quat", 'name="base"', 'name="base" euler="0 0 25"'),
    ("body_mass", 'mass="2"', 'mass=".1"'),
    ("body_ipos", 'inertial pos=".2 0 0"', 'inertial pos="2 0 0"'),
    ("jnt_pos", 'name="hinge"', 'name="hinge" pos="0 0 .5"'),
    ("jnt_axis", 'axis="0 1 0"', 'axis="1 1 0"'),
    ("qpos0", 'name="hinge"', 'name="hinge" ref="30"'),
    ("hfield_data", "0 0 0  0 1 0  0 0 0", "1 0 .5  0 .2 0  1 0 1"),
    ("hfield_size", 'size=".4 .4 .4 .05"', 'size=".6 .3 .7 .05"'),
    ("mat_rgba", PAINT, 'rgba=".9 .1 .3 1"'),
    ("mat_emission", PAINT, PAINT + ' emission=".6"'),
    ("mat_specular", PAINT, PAINT + ' specular="0"'),
    ("mat_shininess", PAINT, PAINT + ' shininess=".02"'),
    ("mat_reflectance", 'reflectance="0.2"', 'reflectance="0.7"'),
    ("mat_texid", 'name="floor" texture="checks"', 'name="floor" texture="cross"'),
    ("mat_texrepeat", 'texrepeat="3 3"', 'texrepeat="1 5"'),
    ("mat_texuniform", 'texrepeat="3 3"', 'texrepeat="3 3" texuniform="true"'),
    ("tendon_rgba", 'rgba="1 .5 .5 1"', 'rgba="0 1 0 1"'),
    ("tendon_width", 'width=".04"', 'width=".1"'),
    ("tendon_matid", 'name="rope"', 'name="rope" material="tiles"'),
    ("light_pos", 'pos="0 -1 2.5"', 'pos="1 -1.5 2"'),
    ("light_pos", 'pos=".5 0 2"', 'pos="-.5 -.5 1.5"'),
    ("light_dir", 'dir="0 .3 -1"', 'dir=".5 0 -1"'),
    ("light_dir", 'dir="-.2 0 -1"', 'dir=".4 0 -1"'),
    ("light_ambient", SPOT, SPOT + ' ambient=".3 0 0"'),
    ("light_diffuse", SPOT, SPOT + ' diffuse="0 .2 .9"'),
    ("light_specular", 'specular=".6 .6 .6"', 'specular="0 0 1"'),
    ("light_attenuation", SPOT, SPOT + ' attenuation="1 .2 .2"'),
    ("light_cutoff", SPOT, 'cutoff="15"'),
    ("light_exponent", SPOT, SPOT + ' exponent="1"'),
    ("light_active", SPOT, SPOT + ' active="false"'),
    ("light_castshadow", SPOT, SPOT + ' castshadow="false"'),
    ("light_type", SPOT, SPOT + ' type="directional"'),
    ("light_mode light_targetbodyid", SPOT, SPOT + ' mode="targetbody" target="shelf"'),
    ("cam_pos", 'pos="0.1 -2.8 1.5"', 'pos="-.4 -2.4 1.2"'),
    ("cam_pos", 'pos="0 -2.5 .6"', 'pos=".5 -2 .8"'),
    ("cam_pos", 'pos="2.5 0 1"', 'pos="2 .4 1.2"'),
    ("cam_quat", 'xyaxes="1 0 0 0 1 2.5"', 'xyaxes="1 .2 0 0 1 2"'),
    ("cam_quat", 'xyaxes="0 1 0 -1 0 2"', 'xyaxes="0 1 .2 -1 0 3"'),
    ("cam_fovy", 'fovy="55"', 'fovy="35"'),
    ("cam_intrinsic", 'focal=".035 .035"', 'focal=".03 .04" principal=".004 -.002"'),
    ("cam_sensorsize", 'sensorsize=".04 .03"', 'sensorsize=".06 .03"'),
    ("cam_mode cam_targetbodyid", 'fovy="55"', 'fovy="55" mode="targetbody" target="shelf"'),
    ("vis.headlight.diffuse", HEADLIGHT, 'diffuse=".8 .1 .1"/></visual>'),
    ("vis.headlight.ambient", HEADLIGHT, 'ambient=".4 0 0" ' + HEADLIGHT),
    ("vis.headlight.specular", HEADLIGHT, 'specular="0 0 0" ' + HEADLIGHT),
    ("vis.headlight.active", HEADLIGHT, 'active="0" ' + HEADLIGHT),
    ("stat.extent", 'extent="2"', 'extent=".08"'),
]


@pytest.fixture(scope="module")
def model():
    return compile_with()


@pytest.fixture(scope="module")
def plain(model):
    return frames_of(model)


@pytest.fixture(scope="module")
def shared_renderer(model):
    with make_renderer(model, **SIZE) as made:
        yield made


@pytest.fixture
def renderer(shared_renderer):
    yield shared_renderer
    names = [*mjcl.model_fields(shared_renderer.model), "geom_scale", "geom_visible"]
    shared_renderer.set_fields(**dict.fromkeys(names))
    shared_renderer.set_models(None)


def assert_only_second_shows(frames, expected, plain):
    assert level_difference(expected.rgb, plain.rgb).max() > 3, "the edit does not show"
    assert_shows(frames, 0, plain)
    assert_shows(frames, 1, expected)


@pytest.mark.parametrize(("paths", "old", "new"), CASES, ids=[case[0] for case in CASES])
def test_field_gives_the_frame_of_a_recompiled_model(renderer, model, plain, paths, old, new):
    if paths == "light_type" and not hasattr(model, paths):
        pytest.skip("this MuJoCo has no types of light")
    other = compile_with((old, new))
    expected = frames_of(other)
    fields = {
        path.replace(".", "_"): [attrgetter(path)(each) for each in (model, other)]
        for path in paths.split()
    }

    renderer.set_fields(**fields)
    assert_only_second_shows(renderer.render(qpos=[QPOS, QPOS]), expected, plain)
    assert_only_second_shows(renderer.render([posed(model, QPOS)] * 2), expected, plain)

    renderer.set_fields(**dict.fromkeys(fields))
    renderer.set_models([model, other])
    datas = [posed(each, QPOS) for each in (model, other)]
    for frames in (renderer.render(datas), renderer.render(qpos=[QPOS, QPOS])):
        assert_same_frames(frames, plain, slice(0, 1))
        assert_same_frames(frames, expected, slice(1, 2))


def test_hidden_geom_is_gone_with_its_shadow_and_its_reflection(renderer, model, plain):
    visible = np.ones((2, model.ngeom), bool)
    visible[1, model.geom("ball").id] = False
    renderer.set_fields(geom_visible=visible)
    expected = frames_of(compile_with(('name="ball"', 'name="ball" group="4"')))
    assert_only_second_shows(renderer.render(qpos=[QPOS, QPOS]), expected, plain)


@pytest.mark.parametrize("stretch", [(2, 2, 2), (0.5, 1.5, 2)])
def test_geom_scale_stretches_a_mesh_with_its_texture_and_no_primitive(stretch):
    # About its centre and along its principal axes, so that the compiler leaves it in place.
    corners = " ".join(
        f"{x} {y} {z}" for x in (-0.1, 0.1) for y in (-0.2, 0.2) for z in (-0.3, 0.3)
    )
    brick = ('vertex="0 0 0  .5 0 0  0 .4 0  0 0 .6"', f'vertex="{corners}"')
    model = compile_with(brick)
    axes = np.empty(9)
    mujoco.mju_quat2Mat(axes, model.mesh_quat[0])
    scale = " ".join(map(str, np.abs(axes.reshape(3, 3)) @ stretch))
    other = compile_with(brick, ('name="wedge" vertex', f'name="wedge" scale="{scale}" vertex'))
    scales = np.ones((2, model.ngeom, 3))
    scales[1, model.geom_type != mujoco.mjtGeom.mjGEOM_HFIELD] = stretch
    with make_renderer(model, **SIZE) as renderer:
        renderer.set_fields(geom_scale=scales)
        frames = renderer.render(qpos=[QPOS, QPOS])
    assert_only_second_shows(frames, frames_of(other), frames_of(model))


def test_names_stand_for_ids(renderer, model, plain):
    meshes = np.array([model.geom_dataid] * 2, object)
    meshes[1, [model.geom("wedge").id, model.geom("hill").id]] = "spike", "ramp"
    materials = np.array([model.geom_matid] * 2, object)
    materials[1, model.geom("ball").id] = "tiles"
    renderer.set_fields(geom_dataid=meshes, geom_matid=materials)
    other = compile_with(
        ('mesh="wedge"', 'mesh="spike"'),
        ('hfield="hill"', 'hfield="ramp"'),
        ('material="paint"', 'material="tiles"'),
    )
    assert_only_second_shows(renderer.render(qpos=[QPOS, QPOS]), frames_of(other), plain)


def test_quaternions_may_have_any_length(renderer, model, plain):
    other = compile_with(('euler="0 -10 0"', 'euler="10 -50 0"'))
    renderer.set_fields(body_quat=[3 * model.body_quat, 0.5 * other.body_quat])
    assert_only_second_shows(renderer.render(qpos=[QPOS, QPOS]), frames_of(other), plain)


def test_scene_without_lights_keeps_its_glow(renderer, model, plain):
    dark = compile_with(
        (SPOT, SPOT + ' active="false"'),
        ('light name="chase"', 'light active="false"'),
        (HEADLIGHT, 'active="0" ' + HEADLIGHT),
    )
    renderer.set_fields(light_active=[[1, 1], [0, 0]], vis_headlight_active=[1, 0])
    assert_only_second_shows(renderer.render(qpos=[QPOS, QPOS]), frames_of(dark), plain)


def test_body_pos_moves_a_mocap_body_unless_the_state_places_it(renderer, model, plain):
    other = compile_with(('pos="1.2 1.2 .3"', 'pos=".3 1.2 .9"'))
    renderer.set_fields(body_pos=[model.body_pos, other.body_pos])
    assert_only_second_shows(renderer.render(qpos=[QPOS, QPOS]), frames_of(other), plain)
    assert_shows(renderer.render([posed(model, QPOS)] * 2), 1, plain)


@pytest.mark.skipif(
    "mjENBL_SLEEP" not in dir(mujoco.mjtEnableBit), reason="this MuJoCo has no sleep"
)
def test_body_pos_moves_a_static_body_in_a_model_that_sleeps():
    sleep = ("<asset>", '<option><flag sleep="enable"/></option><asset>')
    model = compile_with(sleep)
    other = compile_with(sleep, ('pos="-1.2 .5 .3"', 'pos="-.9 .2 .5"'))
    with make_renderer(model, **SIZE) as renderer:
        renderer.set_fields(body_pos=[model.body_pos, other.body_pos])
        frames = renderer.render(qpos=[QPOS, QPOS])
        renderer.set_fields(body_pos=None)
        plain = renderer.render(qpos=[QPOS])
    assert_only_second_shows(frames, frames_of(other), plain)


@pytest.mark.parametrize(
    ("package", "path"),
    [("gymnasium", "envs/mujoco/assets/hopper.xml"), ("dm_control", "suite/walker.xml")],
)
def test_tracking_cameras_and_lights_of_real_tasks_move(package, path):
    file = Path(importlib.util.find_spec(package).origin).parent / path
    models = []
    for shift in np.random.default_rng(0).uniform(-0.5, 0.5, (3, 3)):
        spec = mujoco.MjSpec.from_file(str(file))
        for mounted in (*spec.cameras, *spec.lights):
            mounted.pos += shift
        models.append(spec.compile())
    qpos = random_qpos(models[0], 3)
    options = SIZE | {"samples": 1, "reflections": False}
    with make_renderer(models[0], **options) as renderer:
        renderer.set_fields(
            cam_pos=[model.cam_pos for model in models],
            light_pos=[model.light_pos for model in models],
        )
        frames = renderer.render(qpos=qpos)
    for env, model in enumerate(models):
        with make_renderer(model, **options) as renderer:
            assert_shows(frames, env, renderer.render(qpos=qpos[env : env + 1]))
