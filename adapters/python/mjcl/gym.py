"""Pixel observations for Gymnasium's vector environments."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.vector import AsyncVectorEnv, AutoresetMode, SyncVectorEnv, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space

from mjcl._arguments import describe
from mjcl._camera import CameraLike
from mjcl._feed import Feed, FeedOwner
from mjcl._feed_probe import probe_vector
from mjcl._feed_spaces import observation_space

__all__ = ["PixelObservation"]


class PixelObservation(FeedOwner, VectorWrapper):
    """Makes pictures the observation of MuJoCo tasks, and renders them all in one call.

    The observation is uint8 (N, H, W, 3). With a list of cameras, with depth beside colour, or
    with the state, it is a dict of "pixels", "depth" and "state". A list of cameras has
    "pixels/view_0", "pixels/view_1" and so on. A state that is a dict keeps its own keys.

    Args:
        env: A SyncVectorEnv or an AsyncVectorEnv, bare or in wrappers, in any autoreset mode.
        width, height: In pixels.
        camera: A name, an id, an MjvCamera or an mjcl.Camera, or a list of them. Default: the one
            that the task's own `render` uses.
        rgb, depth: The pictures to observe. Depth is one float32 channel, in metres.
        grey: One channel in place of three.
        channels_first: (N, C, H, W) in place of (N, H, W, C).
        frame_stack: The last frames to keep, along the channels and the oldest first. An episode
            starts with copies of its first frame.
        keep_state: Keeps the task's own observation beside the pictures.
        record: An mjcl.Recorder, to film clips of the run.
        **options: Those of mjcl.BatchRenderer, such as `samples` and `device`.
    """

    def __init__(
        self,
        env: VectorEnv,
        width: int = 84,
        height: int = 84,
        camera: CameraLike | Iterable[CameraLike] | None = None,
        **options: Any,
    ) -> None:
        vector = getattr(env, "unwrapped", env)
        if not isinstance(vector, SyncVectorEnv | AsyncVectorEnv):
            raise TypeError(
                f"env is {describe(vector)}; it must be a SyncVectorEnv or an AsyncVectorEnv, as "
                "from gymnasium.make_vec. For Stable-Baselines3 use mjcl.sb3.PixelObservation"
            )
        super().__init__(env)
        task, table = probe_vector(vector, vector.set_attr, vector.call)
        resets_some = vector.autoreset_mode == AutoresetMode.DISABLED
        self._feed = Feed(task, table, resets_some, width, height, camera, **options)
        self.single_observation_space = observation_space(self._feed, env.single_observation_space)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        state, infos = self.env.reset(seed=seed, options=options)
        return self._feed.combine(self._feed.after_reset(), state), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        state, rewards, terminations, truncations, infos = self.env.step(actions)
        if not isinstance(infos, dict):
            raise TypeError(
                f"the infos are a {type(infos).__name__}; they must be a dict, so put "
                "DictInfoToList outside PixelObservation"
            )
        feed = self._feed
        if "final_obs" in infos:
            ended, finals = np.flatnonzero(infos["_final_obs"]), infos["final_obs"]
            for env, pixels in zip(ended, feed.finals(ended), strict=True):
                finals[env] = feed.combine(pixels, finals[env])
        return feed.combine(feed.after_step(), state), rewards, terminations, truncations, infos

    def close(self, **kwargs: Any) -> None:
        try:
            self._feed.close()
        finally:
            self.env.close(**kwargs)
