"""Pixel observations for Stable-Baselines3's VecEnv."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecEnv, VecEnvWrapper

from mjcl._arguments import describe
from mjcl._camera import CameraLike
from mjcl._feed import Feed, FeedOwner
from mjcl._feed_probe import probe_vector
from mjcl._feed_spaces import observation_space

__all__ = ["PixelObservation"]

_FINAL = "terminal_observation"


class PixelObservation(FeedOwner, VecEnvWrapper):
    """As `mjcl.gym.PixelObservation`, for a DummyVecEnv or a SubprocVecEnv, bare or in wrappers.

    An info's "terminal_observation" shows the episode that ended.
    """

    def __init__(
        self,
        venv: VecEnv,
        width: int = 84,
        height: int = 84,
        camera: CameraLike | Iterable[CameraLike] | None = None,
        **options: Any,
    ) -> None:
        vector = getattr(venv, "unwrapped", venv)
        if not isinstance(vector, DummyVecEnv | SubprocVecEnv):
            raise TypeError(
                f"venv is {describe(vector)}; it must be a DummyVecEnv or a SubprocVecEnv, as from "
                "make_vec_env. For Gymnasium's vector environments use mjcl.gym.PixelObservation"
            )

        def set_each(name: str, values: list[Any]) -> None:
            for index, value in enumerate(values):
                vector.set_attr(name, value, index)

        task, table = probe_vector(vector, set_each, vector.env_method)
        self._feed = Feed(task, table, False, width, height, camera, **options)
        super().__init__(venv, observation_space(self._feed, venv.observation_space))

    def reset(self) -> Any:
        state = self.venv.reset()
        return self._feed.combine(self._feed.after_reset(), state)

    def step_wait(self) -> Any:
        state, rewards, dones, infos = self.venv.step_wait()
        feed = self._feed
        if dones.any():
            ended = np.flatnonzero(dones)
            for env, pixels in zip(ended, feed.finals(ended), strict=True):
                infos[env][_FINAL] = feed.combine(pixels, infos[env][_FINAL])
        return feed.combine(feed.after_step(), state), rewards, dones, infos

    def close(self) -> None:
        try:
            self._feed.close()
        finally:
            self.venv.close()
