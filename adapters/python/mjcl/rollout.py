"""Pixel observations for the states that mujoco.rollout returns."""

from collections.abc import Iterable
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike, NDArray

from mjcl._arguments import describe, real_array
from mjcl._camera import CameraLike
from mjcl._feed_stepper import StepperFeed
from mjcl._model_view import unwrap_model

__all__ = ["PixelObservation"]


class PixelObservation(StepperFeed):
    """Pictures of trajectories, with the options of `mjcl.gym.PixelObservation`.

    `models` has the model of each trajectory, such as `[model] * nbatch`. The default camera is the
    free one.
    """

    def __init__(
        self,
        models: Iterable[mujoco.MjModel],
        width: int = 84,
        height: int = 84,
        camera: CameraLike | Iterable[CameraLike] | None = None,
        **options: Any,
    ) -> None:
        listed = list(map(unwrap_model, models)) if isinstance(models, Iterable) else []
        if not listed:
            raise TypeError(
                f"models is {describe(models)}; it must be a list with an MjModel for each "
                "trajectory, such as [model] * nbatch"
            )
        super().__init__(listed, width, height, camera, **options)

    def observe(
        self,
        state: ArrayLike,
        starts: ArrayLike | None = None,
        *,
        mocap_pos: ArrayLike | None = None,
        mocap_quat: ArrayLike | None = None,
    ) -> Any:
        """Renders each state. The pictures have the leading axes of `state`.

        Args:
            state: mjSTATE_FULLPHYSICS, as (nbatch, nstep, nstate) or (nbatch, nstate).
            starts: Indices or a mask of the trajectories whose frame stacks start afresh at the
                first step. Default: those whose time has not advanced since the last call.
            mocap_pos, mocap_quat: (nmocap, 3) and (nmocap, 4) for each state, or what broadcasts to
                that. A state does not hold them. Default: those of each trajectory's model.
        """
        model, count = self._models[0], len(self._models)
        given = real_array("state", state, np.float64)
        size = mujoco.mj_stateSize(model, mujoco.mjtState.mjSTATE_FULLPHYSICS)
        if given.ndim not in (2, 3) or given.shape != (count, *given.shape[1:-1], size):
            raise ValueError(
                f"state has shape {given.shape}; it must be ({count}, nstep, {size}) or "
                f"({count}, {size}): mjSTATE_FULLPHYSICS, for each of the models"
            )
        if given.size == 0:
            raise ValueError(f"state has shape {given.shape}; it must hold at least one step")
        states = given.reshape(count, -1, size)
        self._read_models(self._models)
        positions = self._mocap("mocap_pos", mocap_pos, "body_pos", given)
        rotations = self._mocap("mocap_quat", mocap_quat, "body_quat", given)

        pixels: dict[str, NDArray[Any]] = {
            key: np.empty((*states.shape[:2], *stack.shape), stack.dtype)
            for key, stack in self._feed.stacks.items()
        }
        for step in range(states.shape[1]):
            # A state starts with the time, and qpos follows.
            frames = self._observe(
                states[:, step, 0],
                starts if step == 0 else [],
                qpos=states[:, step, 1 : 1 + model.nq],
                mocap_pos=positions[:, step],
                mocap_quat=rotations[:, step],
            )
            for key, pictures in frames.items():
                pixels[key][:, step] = pictures
        if given.ndim == 2:
            pixels = {key: pictures[:, 0] for key, pictures in pixels.items()}
        return self._feed.combine(pixels, given)

    def _mocap(self, name: str, value: object, field: str, state: NDArray[Any]) -> NDArray[Any]:
        """(nbatch, nstep, nmocap, 3 or 4)."""
        at_rest = self._table.now.fields[field][:, self._models[0].body_mocapid >= 0]
        steps = state.shape[1] if state.ndim == 3 else 1
        shape = (len(state), steps, *at_rest.shape[1:])
        if value is None:
            return np.broadcast_to(at_rest[:, None], shape)
        array, needed = real_array(name, value, np.float64), (*state.shape[:-1], *shape[2:])
        try:
            return np.broadcast_to(array, needed).reshape(shape)
        except ValueError:
            raise ValueError(
                f"{name} has shape {array.shape}; it must be {needed}, or broadcast to that"
            ) from None
