"""The feeds of Stable-Baselines3, dm_control and MuJoCo's own steppers."""

import copy
from functools import partial

import mujoco
import mujoco.rollout
import numpy as np
import pytest
from dm_control import suite
from dm_control.suite.wrappers import action_scale
from numpy.testing import assert_array_equal
from stable_baselines3.common.preprocessing import is_image_space
from stable_baselines3.common.vec_env import (
    DummyVecEnv,
    SubprocVecEnv,
    VecCheckNan,
    VecFrameStack,
    VecMonitor,
    VecTransposeImage,
)

import mjcl
from feed_support import (
    HEIGHT,
    SIZE,
    WIDTH,
    DrawnAlone,
    Goal,
    assert_same_pictures,
    draw_alone,
    make_goal_model,
)
from support import centroid, level_difference

COUNT = 3

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*multi-?threaded")


def play_sb3(envs):
    envs.seed(1)
    observations = list(envs.reset())
    for _ in range(6):
        batch, _, dones, infos = envs.step(np.zeros((COUNT, 1), np.float32))
        observations += [*batch, *(infos[i]["terminal_observation"] for i in np.flatnonzero(dones))]
    envs.close()
    assert len(observations) >= 8 * COUNT
    assert all(map(envs.observation_space.contains, observations))
    return np.stack(observations)


@pytest.mark.parametrize("kind", [DummyVecEnv, partial(SubprocVecEnv, start_method="fork")])
def test_sb3_shows_each_episode_and_its_terminal_observation(kind):
    envs = mjcl.sb3.PixelObservation(kind([Goal] * COUNT), camera="side", **SIZE)
    reference = DummyVecEnv([lambda: DrawnAlone(Goal())] * COUNT)
    assert_same_pictures(play_sb3(envs), play_sb3(reference))


def test_sb3s_wrappers_take_the_pictures_as_images():
    def wrapped(envs):
        assert is_image_space(envs.observation_space, check_channels=True)
        return VecCheckNan(VecFrameStack(VecTransposeImage(envs), 2), raise_exception=True)

    inner = VecMonitor(DummyVecEnv([Goal] * COUNT))
    envs = mjcl.sb3.PixelObservation(inner, camera="side", **SIZE)
    reference = DummyVecEnv([lambda: DrawnAlone(Goal())] * COUNT)
    assert_same_pictures(play_sb3(wrapped(envs)), play_sb3(wrapped(reference)))


def test_sb3_refuses_a_single_environment():
    with pytest.raises(TypeError, match="make_vec_env"):
        mjcl.sb3.PixelObservation(Goal())


def load_reacher(seed):
    return suite.load("reacher", "easy", {"random": seed, "time_limit": 0.04})


@pytest.fixture
def reachers():
    tasks = [load_reacher(seed) for seed in range(COUNT)]
    yield tasks
    for task in tasks:
        task.physics.free()  # its OpenGL context would hang in the cycle collector


@pytest.mark.parametrize("wrap", [lambda env: env, lambda env: action_scale.Wrapper(env, -2, 2)])
def test_every_reacher_shows_its_own_target(wrap, reachers):
    envs = mjcl.dm_control.PixelObservation(
        map(wrap, reachers), 96, 96, "fixed", keep_state=True, frame_stack=2
    )
    targets = set()
    steps = envs.reset()
    for _ in range(4):
        for task, step in zip(reachers, steps, strict=True):
            for key, spec in envs.observation_spec().items():
                spec.validate(step.observation[key])
            older, picture = np.split(step.observation["pixels"], 2, axis=-1)
            assert (older == picture).all() or not step.first()
            own = task.physics.render(96, 96, "fixed")
            assert level_difference(picture, own).mean() < 3
            place, own_place = (centroid(p[..., 0] > p[..., 1] + 40.0) for p in (picture, own))
            assert np.abs(place - own_place).max() < 2
            targets.add(tuple(task.physics.named.model.geom_pos["target"]))
        steps = envs.step(np.ones((COUNT, 2)))
    envs.close()
    assert len(targets) == 2 * COUNT


def test_dm_control_needs_a_list_and_an_action_for_each():
    task = load_reacher(0)
    for wrong in (task, [], [task, task]):
        with pytest.raises(TypeError, match="list of dm_control environments"):
            mjcl.dm_control.PixelObservation(wrong)
    with pytest.raises(ValueError, match="each of the 1 environments"):
        mjcl.dm_control.PixelObservation([task]).step(np.zeros(2))


def own_models():
    tasks = [Goal() for _ in range(COUNT)]
    for seed, task in enumerate(tasks):
        task.reset(seed=seed)
    tasks[1].model.body("hand").pos = (-0.5, 0.5, 0.8)
    return [task.model for task in tasks]


def roll_out(models, steps):
    start = np.array([[0, 0.1 * env, 2] for env in range(COUNT)])
    return mujoco.rollout.rollout(models, mujoco.MjData(models[0]), start, nstep=steps)[0]


def test_a_rollout_shows_each_state_with_its_own_model():
    models = own_models()
    states = roll_out(models, 4)
    pixels = mjcl.rollout.PixelObservation(models, camera="side", **SIZE)
    expected = np.array(
        [[draw_alone(m, s[1:2]) for s in row] for m, row in zip(models, states, strict=True)]
    )
    assert_same_pictures(pixels.observe(states), expected)
    assert_same_pictures(pixels.observe(states[:, 2]), expected[:, 2])

    models[2].geom("goal").rgba, hand = (1, 1, 1, 1), [[0.3, -0.5, 0.9]]
    moved = pixels.observe(states, mocap_pos=hand)
    assert_same_pictures(moved[2, 3], draw_alone(models[2], states[2, 3, 1:2], mocap_pos=hand))


def test_a_rollouts_stacks_go_on_while_its_time_does():
    models = own_models()
    states = roll_out(models, 4)
    pixels = mjcl.rollout.PixelObservation(models, camera="side", frame_stack=2, **SIZE)
    whole = pixels.observe(states)
    assert (whole[:, 1:, ..., :3] != whole[:, 1:, ..., 3:]).any()
    assert_array_equal(whole[:, 1:, ..., :3], whole[:, :-1, ..., 3:])
    assert_array_equal(pixels.observe(states[:, :2]), whole[:, :2])
    assert_array_equal(pixels.observe(states[:, 2]), whole[:, 2])
    last = pixels.observe(states[:, 3], starts=[1])
    assert_array_equal(last[[0, 2]], whole[[0, 2], 3])
    assert_array_equal(last[1, ..., :3], whole[1, 3, ..., 3:])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"state": np.zeros((COUNT, 5, 1))}, r"must be \(3, nstep, 3\)"),
        ({"state": np.zeros((COUNT, 0, 3))}, "at least one step"),
        ({"state": np.zeros((COUNT, 3)), "starts": [3]}, "from 0 to 2"),
        ({"state": np.zeros((COUNT, 3)), "mocap_pos": np.zeros(4)}, r"must be \(3, 1, 3\)"),
    ],
)
def test_a_wrong_rollout_is_refused(arguments, message):
    pixels = mjcl.rollout.PixelObservation([make_goal_model()] * COUNT, camera="side", **SIZE)
    with pytest.raises(ValueError, match=message):
        pixels.observe(**arguments)
    assert pixels.observe(np.zeros((COUNT, 3))).shape == (COUNT, HEIGHT, WIDTH, 3)


def assert_shows_batch(pictures, batch):
    expected = [
        draw_alone(batch.get_model(sim), batch.qpos[sim], mocap_pos=batch.mocap_pos[sim])
        for sim in range(COUNT)
    ]
    assert_same_pictures(pictures, np.array(expected))


def test_a_batch_shows_its_expanded_fields_and_restarts_the_stacks_of_a_reset():
    batch = pytest.importorskip("mujoco.batch").Batch(make_goal_model(), COUNT, 1)
    pixels = mjcl.batch.PixelObservation(
        batch, camera="side", frame_stack=2, keep_state=True, **SIZE
    )
    batch.qvel = 2
    batch.step(nstep=2)
    before = pixels.observe()["pixels"]
    for name in ("geom_pos", "site_pos", "body_pos"):
        batch.expand(name)[:] = [getattr(model, name) for model in own_models()]
    batch.mocap_pos[2] = (0.3, -0.5, 0.9)
    batch.step()
    batch.reset([1])
    after = pixels.observe()
    older, newer = np.split(after["pixels"], 2, axis=-1)
    assert_shows_batch(newer, batch)
    assert_array_equal(older, [before[0, ..., 3:], newer[1], before[2, ..., 3:]])
    assert_array_equal(after["state"], batch.state)


def test_a_batch_shows_the_models_that_it_is_given():
    models = own_models()
    batch = pytest.importorskip("mujoco.batch").Batch(copy.copy(models[0]), COUNT, 1)
    pixels = mjcl.batch.PixelObservation(batch, camera="side", **SIZE)
    for given in (models, models[2], None):
        batch.set_models(given)
        assert_shows_batch(pixels.observe(), batch)
