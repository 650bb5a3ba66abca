"""Pixel observations for a list of dm_control environments."""

from collections.abc import Iterable, Sequence, Sized
from typing import Any

from dm_env import Environment, TimeStep, specs  # type: ignore[import-untyped]
from numpy.typing import NDArray

from mjcl._arguments import describe
from mjcl._camera import CameraLike
from mjcl._feed import Feed, FeedOwner
from mjcl._feed_probe import probe_here

__all__ = ["PixelObservation"]


class PixelObservation(FeedOwner):
    """Steps the environments together, with the options of `mjcl.gym.PixelObservation`.

    `reset` and `step` return a TimeStep for each environment. As in dm_env, the step after an
    episode's last one starts the next. The default camera is the free one, as in `physics.render`.
    """

    def __init__(
        self,
        envs: Iterable[Environment],
        width: int = 84,
        height: int = 84,
        camera: CameraLike | Iterable[CameraLike] | None = None,
        **options: Any,
    ) -> None:
        self.envs = tuple(envs) if isinstance(envs, Iterable) else ()
        if not self.envs or len(set(map(id, self.envs))) < len(self.envs):
            raise TypeError(
                f"envs is {describe(envs)}; it must be a list of dm_control environments, each "
                "loaded by itself"
            )
        # No hooks: they would leave an environment to the cycle collector, in which the OpenGL
        # context of `physics.render` hangs.
        task, table, self._probes = probe_here(self.envs)
        self._feed = Feed(task, table, False, width, height, camera, **options)
        self.observation_spec()

    def observation_spec(self) -> Any:
        """Of one environment."""
        pixels = {
            key: specs.BoundedArray(stack.shape, stack.dtype, 0, stack.highest, key)
            for key, stack in self._feed.stacks.items()
        }
        return self._feed.combine(pixels, self.envs[0].observation_spec())

    def action_spec(self) -> Any:
        """Of one environment."""
        return self.envs[0].action_spec()

    def reset(self) -> list[TimeStep]:
        steps = [probe.reset() for probe in self._probes]
        return self._with_pixels(steps, self._feed.after_reset())

    def step(self, actions: Sequence[Any] | NDArray[Any]) -> list[TimeStep]:
        if not isinstance(actions, Sized) or len(actions) != len(self.envs):
            raise ValueError(
                f"actions is {describe(actions)}; it must have an action for each of the "
                f"{len(self.envs)} environments"
            )
        steps = []
        for probe, action in zip(self._probes, actions, strict=True):
            probe.find_simulation()  # the caller may have reset this one by itself
            steps.append(probe.step(action))
            if steps[-1].first():
                probe.start_episode()
        return self._with_pixels(steps, self._feed.after_step())

    def close(self) -> None:
        try:
            self._feed.close()
        finally:
            for env in self.envs:
                env.close()

    def _with_pixels(
        self, steps: list[TimeStep], pixels: dict[str, NDArray[Any]]
    ) -> list[TimeStep]:
        return [
            step._replace(
                observation=self._feed.combine(
                    {key: pictures[env] for key, pictures in pixels.items()}, step.observation
                )
            )
            for env, step in enumerate(steps)
        ]
