"""What the feeds of MuJoCo's own steppers share. Those give states, and have no episodes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import as_array, describe
from mjcl._feed import Feed, FeedOwner
from mjcl._feed_reader import ModelReader
from mjcl._feed_table import Layout, Table
from mjcl._feed_task import Task


class StepperFeed(FeedOwner):
    def __init__(
        self, models: Sequence[mujoco.MjModel], /, *arguments: Any, **options: Any
    ) -> None:
        self._table = Table(Layout(models[0]), len(models))
        self._table.has_poses = False
        self._times_s = np.full(len(models), np.inf)
        self._models: list[mujoco.MjModel] = []
        self._readers: list[tuple[ModelReader, list[int]]] = []
        self._read_models(models)
        self._feed = Feed(Task(models[0]), self._table, False, *arguments, **options)

    def close(self) -> None:
        self._feed.close()

    def _read_models(self, models: Sequence[mujoco.MjModel]) -> None:
        """Writes every row's fields. A model that many rows share is read once."""
        if self._models != (models := list(models)):
            users = defaultdict(list)
            for env, model in enumerate(models):
                users[model].append(env)
            layout = self._table.layout
            self._readers = [(ModelReader(layout, m, envs[0]), envs) for m, envs in users.items()]
            self._models = models
        for reader, envs in self._readers:
            reader.read_scalars()
            fields = np.frombuffer(b"".join(reader.buffers), np.uint8)
            self._table.now.field_bytes[envs, : len(fields)] = fields

    def _observe(
        self, times_s: NDArray[Any], starts: object, **state: NDArray[Any]
    ) -> dict[str, NDArray[Any]]:
        """An episode starts at `starts`, or else wherever the time has not advanced."""
        table = self._table
        if starts is None:
            table.starts[:] = times_s <= self._times_s
        else:
            table.starts[:] = np.isinf(self._times_s)
            table.starts[_selection(starts, table.count)] = True
        for name, value in state.items():
            table.now.poses[name] = value
        self._times_s[:] = times_s
        return self._feed.after_step()


def _selection(starts: object, count: int) -> NDArray[Any]:
    array = as_array("starts", starts)
    if array.dtype == bool and array.shape == (count,):
        return array
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise TypeError(
            f"starts is {describe(starts)}; it must be a list of indices, or a mask of {count}"
        )
    if ((array < 0) | (array >= count)).any():
        raise ValueError(f"starts is {array.tolist()}; an index must be from 0 to {count - 1}")
    return array.astype(np.int64)
