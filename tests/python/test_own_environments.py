"""Setting fields and models for batches: parts of them, resets, what is sent, and bad input."""

import copy
import pickle

import mujoco
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from field_scenes import QPOS, SIZE, compile_with, frames_of
from mjcl._library import lib
from support import GEOM, assert_same_frames, make_renderer, posed, random_qpos, run_python

COUNT = 9


@pytest.fixture
def model():
    return compile_with()


@pytest.fixture
def renderer(model):
    with make_renderer(model, **SIZE) as made:
        yield made


def random_fields(model, count, seed=0):
    random = np.random.default_rng(seed)
    fields = {}
    for name in ("geom_rgba", "mat_rgba", "light_diffuse", "hfield_data"):
        fields[name] = random.uniform(0.2, 1, (count, *getattr(model, name).shape))
    fields["geom_rgba"][..., 3] = fields["mat_rgba"][..., 3] = 1
    fields["cam_fovy"] = random.uniform(40, 60, (count, model.ncam))
    return fields


def edited(model, fields, env):
    other = copy.copy(model)
    for name, rows in fields.items():
        getattr(other, name)[:] = rows[env]
    return other


def sent_rows(renderer):
    return lib.mjcl_renderer_sent_rows(renderer._handle.core())


def test_each_environment_equals_a_single_render_of_its_model(model):
    fields, qpos = random_fields(model, COUNT), random_qpos(model, COUNT)
    with make_renderer(model, **SIZE, chunk_bytes=1) as renderer:
        renderer.set_fields(**fields)
        frames = renderer.render(qpos=qpos)
        assert_same_frames(renderer.render(qpos=qpos, envs=[7, 2]), frames, expected_rows=[7, 2])
        assert_same_frames(renderer.wait(renderer.submit(qpos=qpos)), frames)
    for env in range(COUNT):
        with make_renderer(edited(model, fields, env), **SIZE) as single:
            assert_same_frames(frames, single.render(qpos=qpos[env : env + 1]), [env])


def test_threads_pose_each_environment_with_its_own_bodies(model, renderer):
    count = 300
    shifts = np.random.default_rng(0).uniform(-0.2, 0.2, (count, model.nbody, 3))
    renderer.set_fields(body_pos=model.body_pos + shifts)
    qpos = random_qpos(model, count)
    chosen = [0, 151, 299]
    assert_same_frames(renderer.render(qpos=qpos), renderer.render(qpos=qpos, envs=chosen), chosen)


def test_change_to_two_environments_sends_two_rows(model, renderer):
    fields, qpos = random_fields(model, COUNT), random_qpos(model, COUNT)
    renderer.set_fields(**fields)
    before = renderer.render(qpos=qpos)
    sent = sent_rows(renderer)
    renderer.set_fields(**fields)
    assert_same_frames(renderer.render(qpos=qpos), before)
    assert sent_rows(renderer) == sent

    fields["geom_rgba"][[3, 7], :, :3] /= 2
    renderer.set_fields(envs=[7, 3], geom_rgba=fields["geom_rgba"][[7, 3]])
    after = renderer.render(qpos=qpos)
    assert sent_rows(renderer) == sent + 2
    assert np.flatnonzero((after.rgb != before.rgb).any(axis=(1, 2, 3, 4))).tolist() == [3, 7]
    renderer.set_fields(**fields)
    assert_same_frames(renderer.render(qpos=qpos), after)
    assert sent_rows(renderer) == sent + 2


def test_fields_build_no_program(tmp_path):
    source = """
import os, pathlib, support
model = support.make_robot()
with support.make_renderer(model, outputs="rgb") as renderer:
    for _ in range(2):
        renderer.render(qpos=support.random_qpos(model, 4))
        print(len(list(pathlib.Path(os.environ["POCL_CACHE_DIR"]).rglob("program.bc"))))
        renderer.set_fields(
            envs=[2],
            geom_visible=[[0, 1, 1, 0]],
            light_active=[[0]],
            cam_pos=[model.cam_pos + 1],
            body_pos=[model.body_pos + 1],
        )
"""
    before, after = map(int, run_python(source, POCL_CACHE_DIR=str(tmp_path)).split())
    assert before == after > 0


def test_environments_that_were_never_set_follow_the_model(model, renderer):
    renderer.set_fields(envs=[1], mat_rgba=np.ones((1, model.nmat, 4)))
    for count in (2, 4):
        model.geom("box").rgba = (count / 4, 0, 1, 1)
        frames = renderer.render(qpos=[QPOS] * count)
        assert_same_frames(frames, frames_of(model), [0])
        assert_same_frames(frames, frames_of(edited(model, {"mat_rgba": [1]}, 0)), [1])


def test_none_resets_some_environments_or_all(model, renderer):
    fields = random_fields(model, 3)
    renderer.set_fields(**fields)
    before = renderer.render(qpos=[QPOS] * 3)
    renderer.set_fields(envs=[False, True, False], **dict.fromkeys(fields))
    frames = renderer.render(qpos=[QPOS] * 3)
    assert_same_frames(frames, frames_of(model), [1])
    assert_same_frames(frames, before, [0, 2], [0, 2])
    renderer.set_fields(**dict.fromkeys(fields))
    assert_same_frames(renderer.render(qpos=[QPOS]), frames_of(model))


def test_values_are_copied_and_may_have_any_type_and_stride(model, renderer):
    fields = {name: rows.astype(np.float16) for name, rows in random_fields(model, 4).items()}
    expected = frames_of(edited(model, fields, 2))
    renderer.set_fields(**{name: rows[::2] for name, rows in fields.items()})
    fields["geom_rgba"][:] = 0
    assert_same_frames(renderer.render(qpos=[QPOS] * 2), expected, [1])


@pytest.mark.parametrize("sent_as", ["models", "fields", "mapping"])
def test_models_are_read_again_at_each_call(model, renderer, sent_as):
    models = [model, copy.copy(model), copy.copy(model)]
    for seed in range(2):
        for env, own in enumerate(models):
            for name, rows in random_fields(model, 3, seed).items():
                getattr(own, name)[:] = rows[env]
            own.body("shelf").pos[2] += 0.1 * env
            own.vis.headlight.active = seed
        rows = pickle.loads(pickle.dumps([mjcl.model_fields(own) for own in models]))
        stacked = {name: np.stack([row[name] for row in rows]) for name in rows[0]}
        renderer.set_models({"models": models, "fields": rows, "mapping": stacked}[sent_as])
        frames = renderer.render([posed(own, QPOS) for own in models])
        for env, own in enumerate(models):
            assert_same_frames(frames, frames_of(own), [env])


def test_fields_lie_over_models(model, renderer):
    moved = ('pos="0 0 .7"', 'pos="-.3 0 .9"')
    other, both = compile_with(moved), compile_with(moved, ('fovy="55"', 'fovy="35"'))
    renderer.set_models([other], envs=[1])
    renderer.set_fields(cam_fovy=[model.cam_fovy, both.cam_fovy])
    frames = renderer.render(qpos=[QPOS] * 2)
    assert_same_frames(frames, frames_of(model), [0])
    assert_same_frames(frames, frames_of(both), [1])


def test_poses_are_drawn_as_given(model, renderer):
    model.tendon_group[:] = 5  # it wraps, which poses cannot tell
    other = copy.copy(model)
    other.body("shelf").pos = (0, -1, 1)
    other.geom("shelf").rgba = (1, 1, 1, 1)
    datas = [posed(each, QPOS) for each in (model, other)]
    poses = {"xpos": [data.xpos for data in datas], "xquat": [data.xquat for data in datas]}
    renderer.set_models([model, other])
    assert_same_frames(renderer.render(**poses), frames_of(other), [1])
    renderer.set_fields(body_pos=[model.body_pos] * 2)
    with pytest.warns(mjcl.RenderWarning, match="whatever body_pos"):
        assert_array_equal(renderer.render(**poses).depth[1, 0], frames_of(other).depth[0, 0])


def triangles(meshes, env):
    """Those that are not all zeros, with their ids."""
    corners = meshes.vertices[env][meshes.faces]
    is_shown = corners.any(axis=(1, 2))
    return corners[is_shown], meshes.ids[is_shown]


def test_world_meshes_show_each_environment_s_own_shapes(model, renderer):
    models = [
        compile_with(('name="ball"', 'name="ball" group="4"'), ('width=".04"', 'width=".1"')),
        compile_with(
            ('mesh="wedge"', 'mesh="spike"'), ("0 0 0  0 1 0  0 0 0", "1 0 1 0 0 0 1 1 1")
        ),
        compile_with(('name="box" type="box"', 'name="box" type="ellipsoid"')),
    ]
    before = renderer.render(qpos=[QPOS])
    renderer.set_models(models)
    meshes = renderer.world_meshes(qpos=[QPOS] * 3)
    for env, own in enumerate(models):
        with make_renderer(own) as single:
            corners, ids = triangles(single.world_meshes(qpos=[QPOS]), 0)
        assert_allclose(triangles(meshes, env)[0], corners, atol=1e-6)
        assert_array_equal(triangles(meshes, env)[1], ids)

    first = renderer.world_meshes(qpos=[QPOS] * 3, envs=[0])
    assert [model.geom("ball").id, GEOM] not in first.ids.tolist()
    assert_array_equal(triangles(first, 0)[0], triangles(meshes, 0)[0])
    renderer.set_models(None)
    assert_same_frames(renderer.render(qpos=[QPOS]), before)


def spoiled(array, index, value):
    rows = np.array([array] * 2)
    rows[1][index] = value
    return rows


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda m: {"geom_friction": [m.geom_friction] * 2},
            "geom_friction is no field.*geom_rgba",
        ),
        (lambda m: {"geom_rgba": m.geom_rgba}, r"shape \(9, 4\); it must be \(N, 9, 4\)"),
        (lambda m: {"cam_pos": [m.cam_pos] * 3}, "cam_pos has 3 rows and light_pos has 2"),
        (lambda m: {"envs": [0]}, "selects 1 environments, and 2 rows"),
        (lambda m: {"envs": [0, 2]}, "selects environment 2"),
        (lambda m: {"envs": [-1, 0]}, "selects environment -1"),
        (lambda m: {"cam_pos": spoiled(m.cam_pos, 0, np.nan)}, "environment 1.*cam_pos is nan"),
        (lambda m: {"geom_size": spoiled(m.geom_size, 0, -1)}, "geom_size is -1"),
        (lambda m: {"geom_quat": spoiled(m.geom_quat, 2, 0)}, r"geom_quat\[2\] is zero"),
        (lambda m: {"geom_matid": spoiled(m.geom_matid, 0, 3)}, "is 3; it must be from -1 to 2"),
        (lambda m: {"geom_matid": np.zeros((2, m.ngeom))}, "needs integers"),
        (lambda m: {"geom_matid": np.full((2, m.ngeom), "oak")}, "no material named 'oak'"),
        (lambda m: {"cam_fovy": spoiled(m.cam_fovy, 0, 180)}, "between 0 and 180"),
        (lambda m: {"geom_scale": np.zeros((2, m.ngeom, 3))}, "geom_scale is 0"),
    ],
)
def test_bad_field_is_named_and_changes_nothing(model, renderer, make, message):
    renderer.set_fields(**random_fields(model, 2))
    before = renderer.render(qpos=[QPOS] * 2)
    with pytest.raises(ValueError, match=message):
        renderer.set_fields(light_pos=np.zeros((2, model.nlight, 3)), **make(model))
    assert_same_frames(renderer.render(qpos=[QPOS] * 2), before)


def test_another_number_of_environments_is_refused_until_a_reset(model, renderer):
    renderer.set_fields(cam_pos=[model.cam_pos] * 2)
    with pytest.raises(ValueError, match="cam_pos is set for 2 environments, but there are 3"):
        renderer.render(qpos=[QPOS] * 3)
    with pytest.raises(ValueError, match="cam_pos is set for 2 environments, but there are 3"):
        renderer.set_models([model] * 3)
    renderer.set_fields(cam_pos=None)
    renderer.set_fields(envs=[5], cam_pos=[model.cam_pos])
    with pytest.raises(ValueError, match="cam_pos is set for environment 5, but there are 3"):
        renderer.render(qpos=[QPOS] * 3)
    renderer.set_fields(cam_fovy=None, cam_pos=[model.cam_pos] * 3)
    assert len(renderer.render(qpos=[QPOS] * 3).rgb) == 3


def test_mesh_geom_without_a_mesh_fails_only_until_it_is_mended(model, renderer):
    renderer.set_fields(geom_dataid=spoiled(model.geom_dataid, model.geom("wedge").id, -1))
    with pytest.raises(ValueError, match="in environment 1, the model has no mesh with the id -1"):
        renderer.render(qpos=[QPOS] * 2)
    renderer.set_fields(envs=[1], geom_dataid=None)
    assert_same_frames(renderer.render(qpos=[QPOS] * 2), frames_of(model), [1])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (('<geom name="ball"', '<geom size="1"/><geom name="ball"'), "geom.* has 10 elements"),
        (('rgb1="1 .5 0"', 'rgb1="0 .5 1"'), "tex_data is not that of the renderer's model"),
    ],
)
def test_model_that_differs_in_more_than_fields_is_refused(model, renderer, edit, message):
    with pytest.raises(ValueError, match=rf"models\[1\].*{message}"):
        renderer.set_models([model, compile_with(edit)])


def test_models_must_be_a_list_of_models(model, renderer):
    with pytest.raises(TypeError, match="must be a list"):
        renderer.set_models(model)
    with pytest.raises(TypeError, match=r"models\[1\] is of type MjData"):
        renderer.set_models([model, mujoco.MjData(model)])
    with pytest.raises(ValueError, match="0 environments"):
        renderer.set_models([])
