"""Randomised MJX models, and fields that JAX traces."""

import copy
from functools import partial

import jax
import jax.numpy as jnp
import mujoco
import numpy as np
import pytest
from mujoco import mjx
from numpy.testing import assert_array_equal

import mjcl
from support import assert_same_frames, make_renderer, make_robot, random_qpos

MODEL = make_robot()
MJX_MODEL = mjx.put_model(MODEL)
COUNT = 4
RANDOM = np.random.default_rng(0)
FIELDS = {
    "geom_rgba": np.float32(RANDOM.uniform((0, 0, 0, 1), 1, (COUNT, MODEL.ngeom, 4))),
    "geom_size": np.float32(MODEL.geom_size * RANDOM.uniform(1, 1.5, (COUNT, 1, 1))),
}


@pytest.fixture
def renderer():
    with make_renderer(MODEL) as made:
        yield made


@pytest.fixture(scope="module")
def datas():
    new = mjx.make_data(MODEL)
    pose = jax.vmap(lambda qpos: mjx.kinematics(MJX_MODEL, new.replace(qpos=qpos)))
    return jax.jit(pose)(random_qpos(MODEL, COUNT))


def assert_edited(frames, datas, fields):
    for env in range(COUNT):
        model = copy.copy(MODEL)
        for name, rows in fields.items():
            getattr(model, name)[:] = rows[env]
        with make_renderer(model) as single:
            expected = single.render(xpos=datas.xpos, xquat=datas.xquat, envs=[env])
        assert_same_frames(jax.tree.map(np.asarray, frames), expected, [env])


def test_batched_model_sets_what_it_batches_and_what_it_edits(renderer, datas):
    batched = {name: jnp.asarray(rows) for name, rows in FIELDS.items()}
    moved = np.float32(MODEL.cam_pos + 0.25)
    friction = jnp.ones((COUNT, MODEL.ngeom, 3))
    renderer.set_models(MJX_MODEL.replace(**batched, cam_pos=moved, geom_friction=friction))
    render = jax.jit(jax.vmap(partial(mjcl.brax.render, renderer)))
    assert_edited(render(datas), datas, FIELDS | {"cam_pos": [moved] * COUNT})

    renderer.set_models(MJX_MODEL.replace(geom_friction=friction))
    assert_edited(render(datas), datas, {})


def test_batched_model_of_another_kind_is_refused(renderer):
    other = mjx.put_model(mujoco.MjModel.from_xml_string("<mujoco/>"))
    with pytest.raises(ValueError, match="has shape"):
        renderer.set_models(other)
    with pytest.raises(ValueError, match="body_parentid is batched, but cannot differ"):
        renderer.set_models(MJX_MODEL.replace(body_parentid=RANDOM.integers(9, size=(COUNT, 4))))


def test_traced_fields_take_effect_when_the_code_runs(renderer, datas):
    render = jax.jit(jax.vmap(lambda data, fields: mjcl.brax.render(renderer, data, **fields)))
    for fields in (FIELDS, {name: rows[::-1] for name, rows in FIELDS.items()}):
        frames = render(datas, fields)
        assert_edited(frames, datas, fields)
    assert_array_equal(mjcl.brax.render(renderer, datas, **fields).rgb, frames.rgb)


def test_field_needs_the_batch_axes_of_the_state(renderer, datas):
    with pytest.raises(
        ValueError, match=r"geom_rgba has shape \(2, 4, 4\); it must be \(4, 4, 4\)"
    ):
        mjcl.brax.render(renderer, datas, geom_rgba=FIELDS["geom_rgba"][:2])
