"""Pixel observations for mujoco.batch, which MuJoCo has from release 3.17."""

from collections.abc import Iterable
from typing import Any

import mujoco
from mujoco.batch import MODEL_FIELDS, Batch
from numpy.typing import ArrayLike

from mjcl._arguments import describe
from mjcl._camera import CameraLike
from mjcl._feed_stepper import StepperFeed
from mjcl._feed_table import STATE

__all__ = ["PixelObservation"]


class PixelObservation(StepperFeed):
    """Pictures of a Batch's simulations, with the options of `mjcl.gym.PixelObservation`.

    Each shows its own model: the fields of `Batch.expand`, or the models of `Batch.set_models`.
    The default camera is the free one, and the state that `keep_state` keeps is `Batch.state`.
    """

    def __init__(
        self,
        batch: Batch,
        width: int = 84,
        height: int = 84,
        camera: CameraLike | Iterable[CameraLike] | None = None,
        **options: Any,
    ) -> None:
        if not isinstance(batch, Batch):
            raise TypeError(f"batch is {describe(batch)}; it must be a mujoco.batch.Batch")
        self.batch = batch
        super().__init__(self._present_models(), width, height, camera, **options)
        self._expandable = MODEL_FIELDS.intersection(self._table.layout.fields.names or ())

    def observe(self, starts: ArrayLike | None = None) -> Any:
        """Renders the present states. Call it once after each step or reset.

        Args:
            starts: Indices or a mask of the simulations whose frame stacks start afresh. Default:
                those whose time has not advanced since the last call.
        """
        batch = self.batch
        self._read_models(self._present_models())
        for name in self._expandable:
            if (values := batch.expanded(name)) is not None:
                self._table.now.fields[name] = values
        pixels = self._observe(batch.time, starts, **{name: batch.bind(name) for name in STATE})
        return self._feed.combine(pixels, batch.state.copy() if self._feed.keeps_state else None)

    def _present_models(self) -> list[mujoco.MjModel]:
        models = self.batch.models or self.batch.model
        return list(models) if isinstance(models, tuple) else [models] * self.batch.nsim
