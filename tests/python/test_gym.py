"""mjcl.gym.PixelObservation, against environments that each draw themselves."""

from functools import partial

import gymnasium
import mujoco
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv
from numpy.testing import assert_allclose, assert_array_equal

import mjcl
from feed_support import EDITED, HEIGHT, SIZE, WIDTH, DrawnAlone, Goal, assert_same_pictures
from mjcl.gym import PixelObservation
from support import level_difference

COUNT = 3
ACTIONS = np.zeros((COUNT, 1), np.float32)

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*multi-?threaded")


def make(kind=SyncVectorEnv, mode=AutoresetMode.NEXT_STEP, task=Goal, camera="side", **options):
    envs = kind([task] * COUNT, autoreset_mode=mode)
    return PixelObservation(envs, camera=camera, **SIZE, **options)


def make_reference(wrap=DrawnAlone, mode=AutoresetMode.NEXT_STEP, task=Goal):
    return SyncVectorEnv([lambda: wrap(task())] * COUNT, autoreset_mode=mode)


def play(envs, steps=6):
    """Every observation in order, the final ones too."""
    observations = [envs.reset(seed=1)[0]]
    ended = 0
    for _ in range(steps):
        observation, _, terminated, _, infos = envs.step(ACTIONS)
        assert envs.observation_space.contains(observation)
        observations.append(observation)
        ended += terminated.sum()
        if "final_obs" in infos:
            observations.append(np.stack(infos["final_obs"][terminated]))
        if envs.metadata["autoreset_mode"] == AutoresetMode.DISABLED and terminated.any():
            observations.append(envs.reset(options={"reset_mask": terminated})[0])
    envs.close()
    assert ended >= COUNT
    return observations


def stacked_along_channels(env):
    frames = wrappers.FrameStackObservation(DrawnAlone(env), 3)
    space = gymnasium.spaces.Box(0, 255, (HEIGHT, WIDTH, 9), np.uint8)
    return wrappers.TransformObservation(frames, partial(np.concatenate, axis=-1), space)


@pytest.mark.parametrize("kind", [SyncVectorEnv, AsyncVectorEnv])
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(("frame_stack", "wrap"), [(1, DrawnAlone), (3, stacked_along_channels)])
def test_each_observation_shows_its_own_episode(kind, mode, frame_stack, wrap):
    observed = play(make(kind, mode, frame_stack=frame_stack))
    assert_same_pictures(np.concatenate(observed), np.concatenate(play(make_reference(wrap, mode))))


@pytest.mark.parametrize("field", EDITED)
def test_a_goal_that_a_reset_moves_is_followed(field):
    task = partial(Goal, [field])
    observed = np.stack(play(make(AsyncVectorEnv, task=task)))
    assert_same_pictures(observed, np.stack(play(make_reference(task=task))))


class Recompiled(Goal):
    """As dm_control's composer does."""

    def reset(self, **arguments):
        self.__init__()
        return super().reset(**arguments)


class LateGoal(Goal):
    """As Gymnasium-Robotics does, it puts its goal in place only for a render."""

    def reset(self, **arguments):
        result = super().reset(**arguments)
        self.goal = self.model.site_pos.copy()
        self.model.site_pos = 9
        return result

    def _render_callback(self):
        self.model.site_pos = self.goal


@pytest.mark.parametrize("task", [Recompiled, LateGoal])
def test_other_ways_to_move_a_goal_are_followed(task):
    assert_same_pictures(np.stack(play(make(task=task))), np.stack(play(make_reference())))


def test_spawned_workers_are_followed():
    observed = play(make(partial(AsyncVectorEnv, context="spawn")))
    assert_same_pictures(np.stack(observed), np.stack(play(make_reference())))


def test_an_edit_within_an_episode_shows_after_the_next_step():
    envs, reference = make(), make_reference()
    for each in (envs, reference):
        each.reset(seed=1)
        each.unwrapped.envs[1].unwrapped.model.geom("goal").rgba = (1, 1, 1, 1)
    assert_same_pictures(envs.step(ACTIONS)[0], reference.step(ACTIONS)[0])


def test_set_fields_outlasts_resets():
    def white_goal():
        env = Goal()
        env.model.geom("goal").rgba = (1, 1, 1, 1)
        return env

    envs = make()
    envs.renderer.set_fields(geom_rgba=[white_goal().model.geom_rgba] * COUNT)
    assert_same_pictures(np.stack(play(envs)), np.stack(play(make_reference(task=white_goal))))


def test_grey_frames_channels_first_are_gymnasiums():
    def wrap(env):
        return wrappers.FrameStackObservation(wrappers.GrayscaleObservation(DrawnAlone(env)), 4)

    observed = play(make(grey=True, frame_stack=4, channels_first=True))
    assert_same_pictures(np.stack(observed), np.stack(play(make_reference(wrap))))


@pytest.mark.parametrize("frame_stack", [1, 2])
@pytest.mark.parametrize("options", [{}, {"grey": True}, {"rgb": False, "depth": True}], ids=str)
def test_channels_first_only_moves_an_axis(frame_stack, options):
    last, first = (
        np.stack(play(make(frame_stack=frame_stack, channels_first=is_first, **options)))
        for is_first in (False, True)
    )
    assert np.ptp(last) > 1
    assert_array_equal(np.moveaxis(first, 2, -1), last, strict=True)


def test_cameras_depth_and_the_state_have_a_key_each():
    observed = play(make(camera=["side", "top"], depth=True, keep_state=True))
    assert len(observed[0]) == 5

    def all_of(key):
        return np.stack([observation[key] for observation in observed])

    assert_array_equal(all_of("state"), play(make_reference(lambda env: env)))
    for index, camera in enumerate(["side", "top"]):
        rgb = play(make_reference(partial(DrawnAlone, camera=camera)))
        assert_same_pictures(all_of(f"pixels/view_{index}"), np.stack(rgb))
        depth = play(make_reference(partial(DrawnAlone, camera=camera, output="depth")))
        assert_allclose(all_of(f"depth/view_{index}")[..., 0], depth, rtol=1e-4)


@pytest.mark.parametrize(
    ("task", "settings"),
    [
        ("Hopper-v5", {}),
        ("Reacher-v5", {"default_camera_config": {"distance": 0.6, "lookat": np.zeros(3)}}),
        ("InvertedPendulum-v5", {}),
    ],
)
def test_the_default_view_is_the_tasks_own(task, settings):
    settings |= {"render_mode": "rgb_array", "width": 96, "height": 64}
    envs = PixelObservation(gymnasium.make_vec(task, 1, "sync", **settings), 96, 64)
    envs.reset(seed=0)
    observed = envs.step(np.zeros(envs.action_space.shape))[0][0]
    own = envs.render()[0]
    envs.close()
    assert np.ptp(own) > 100
    assert level_difference(observed, own).mean() < 4


def test_gymnasiums_vector_wrappers_go_inside_and_outside():
    inner = wrappers.vector.RecordEpisodeStatistics(SyncVectorEnv([Goal] * COUNT))
    envs = wrappers.vector.GrayscaleObservation(PixelObservation(inner, camera="side", **SIZE))
    reference = make_reference(lambda env: wrappers.GrayscaleObservation(DrawnAlone(env)))
    assert_same_pictures(np.stack(play(envs)), np.stack(play(reference)))
    assert inner.episode_count >= COUNT


class Single(gymnasium.Env):
    """Gymnasium's checker is for single environments."""

    def __init__(self, **options):
        envs = SyncVectorEnv([Goal], autoreset_mode=AutoresetMode.DISABLED)
        self.envs = PixelObservation(envs, camera="side", **SIZE, **options)
        self.observation_space = self.envs.single_observation_space
        self.action_space = self.envs.single_action_space

    def first(self, batch):
        return next(gymnasium.vector.utils.iterate(self.envs.observation_space, batch))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.first(self.envs.reset(seed=seed)[0]), {}

    def step(self, action):
        observations, rewards, terminated, truncated, _ = self.envs.step(action[None])
        return self.first(observations), rewards[0], bool(terminated[0]), bool(truncated[0]), {}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"keep_state": True, "frame_stack": 2}], ids=str)
def test_gymnasiums_checker_passes(options):
    check_env(Single(**options), skip_render_check=True)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"camera": "rear"}, ValueError, "rear"),
        ({"frame_stack": 0}, ValueError, "frame_stack is 0"),
        ({"rgb": False}, ValueError, "rgb is False"),
        ({"outputs": "depth"}, TypeError, "use rgb and depth"),
        ({"gray": True}, TypeError, "gray"),
        ({"record": "run.mp4"}, TypeError, "mjcl.Recorder"),
    ],
)
def test_a_wrong_option_is_named_and_the_environments_still_work(options, error, message):
    envs = SyncVectorEnv([Goal] * COUNT)
    with pytest.raises(error, match=message):
        PixelObservation(envs, **options)
    observed = play(PixelObservation(envs, camera="side", **SIZE))
    assert_same_pictures(np.stack(observed), np.stack(play(make_reference())))


def test_a_single_environment_is_refused():
    with pytest.raises(TypeError, match="make_vec"):
        PixelObservation(Goal())


def with_another_tree():
    env = Goal()
    env.model.geom_bodyid[-1] = 0
    return env


def with_other_sizes():
    env = Goal()
    env.model = mujoco.MjModel.from_xml_string("<mujoco/>")
    return env


@pytest.mark.parametrize("kind", [SyncVectorEnv, AsyncVectorEnv])
@pytest.mark.parametrize(
    ("tasks", "error", "message"),
    [
        ([partial(gymnasium.make, "CartPole-v1")], TypeError, "must be a MuJoCo task"),
        ([Goal, with_another_tree], ValueError, "environment 1 has another geom_bodyid"),
        ([Goal, with_other_sizes], ValueError, "environment 1 has .* of shape"),
    ],
)
def test_environments_that_one_renderer_cannot_draw_are_refused(kind, tasks, error, message):
    envs = kind(tasks)
    with pytest.raises(error, match=message):
        mjcl.gym.PixelObservation(envs)
    envs.close()
