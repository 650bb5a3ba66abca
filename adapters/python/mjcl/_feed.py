"""What all the pixel wrappers share: from a table of environments to their observations."""

import copy
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, flag, integer, one_or_more
from mjcl._batch_renderer import BatchRenderer
from mjcl._camera import CameraLike
from mjcl._feed_stack import Stack
from mjcl._feed_table import Table
from mjcl._feed_task import Task
from mjcl._feed_view import View
from mjcl._recorder import Recorder, Recording

_STATE = "state"
_Entry = TypeVar("_Entry")


class Feed:
    """Renders a table. `mjcl.gym.PixelObservation` describes the options."""

    def __init__(
        self,
        task: Task,
        table: Table,
        resets_some: bool,
        /,
        width: int,
        height: int,
        camera: CameraLike | Iterable[CameraLike] | None,
        *,
        rgb: bool = True,
        depth: bool = False,
        grey: bool = False,
        channels_first: bool = False,
        frame_stack: int = 1,
        keep_state: bool = False,
        record: Recorder | None = None,
        **options: Any,
    ) -> None:
        kinds = _kinds(flag("rgb", rgb), flag("grey", grey), flag("depth", depth))
        frame_stack = integer("frame_stack", frame_stack, 1)
        channels_first = flag("channels_first", channels_first)
        self.keeps_state = flag("keep_state", keep_state)
        if record is not None and not isinstance(record, Recorder):
            raise TypeError(f"record is {describe(record)}; it must be an mjcl.Recorder")
        for name, remedy in (("cameras", "camera"), ("outputs", "rgb and depth")):
            if name in options:
                raise TypeError(f"{name} is not an option of a pixel wrapper; use {remedy}")

        self._table = table
        cameras = one_or_more("camera", task.camera() if camera is None else camera)
        options = {"scene_option": task.scene_option(), "width": width, "height": height} | options
        outputs = ["depth" if kind == "depth" else "rgb" for kind in kinds.values()]
        # A copy, which no environment edits: what differs from it is that environment's own.
        model = copy.copy(task.model)
        self._view = View(model, table, cameras=cameras, outputs=outputs, **options)
        self.renderer = self._view.renderer

        is_list = isinstance(camera, Iterable) and not isinstance(camera, str)
        self.stacks = {
            f"{key}/view_{index}" if is_list else key: Stack(
                kind,
                index,
                info,
                env_count=table.count,
                frame_count=frame_stack,
                channels_first=channels_first,
                remembers=resets_some,
            )
            for key, kind in kinds.items()
            for index, info in enumerate(self.renderer.cameras)
        }
        self._is_dict = is_list or len(kinds) > 1 or self.keeps_state
        self._remembers = resets_some or frame_stack > 1
        self._recording = record and Recording(
            record, task, table, model, options | {"cameras": cameras[0]}, rgb
        )

    def combine(self, pixels: dict[str, _Entry], state: Any) -> Any:
        """An observation, or its space, from the pictures' entries and the task's own."""
        if not self._is_dict:
            return next(iter(pixels.values()))
        if not self.keeps_state:
            return pixels
        entries = dict(state) if isinstance(state, Mapping) else {_STATE: state}
        if shared := entries.keys() & pixels.keys():
            raise ValueError(
                f"the task's observation already has {sorted(shared)}; "
                "with keep_state, it must leave these keys to the pictures"
            )
        return entries | pixels

    def after_step(self) -> dict[str, NDArray[Any]]:
        """Every environment's pictures, with the present frame added."""
        frames = self._view.render(self._table.now, None)
        starts = self._take_starts()
        pixels = {key: stack.push(frames, None, starts) for key, stack in self.stacks.items()}
        if self._recording:
            self._recording.add(frames)
        return pixels

    def after_reset(self) -> dict[str, NDArray[Any]]:
        """Likewise, but the environments that were not reset keep the pictures they had."""
        starts = self._table.starts
        envs = np.flatnonzero(starts) if self._remembers and not starts.all() else None
        frames = self._view.render(self._table.now, envs)
        starts = self._take_starts()[slice(None) if envs is None else envs]
        pixels = {key: stack.push(frames, envs, starts) for key, stack in self.stacks.items()}
        if envs is None:
            return pixels
        return {key: np.array(stack.history) for key, stack in self.stacks.items()}

    def finals(self, envs: NDArray[np.int64]) -> list[dict[str, NDArray[Any]]]:
        """The last pictures of episodes that a step has both ended and reset. Call it first."""
        frames = self._view.render(self._table.final, envs)
        starts = np.zeros(len(envs), np.bool_)
        pixels = {key: stack.push(frames, envs, starts) for key, stack in self.stacks.items()}
        return [{key: stacks[row] for key, stacks in pixels.items()} for row in range(len(envs))]

    def close(self) -> None:
        try:
            if self._recording:
                self._recording.close()
        finally:
            self.renderer.close()

    def _take_starts(self) -> NDArray[np.bool_]:
        starts = self._table.starts.copy()
        self._table.starts[:] = False
        return starts


class FeedOwner:
    """What each pixel wrapper offers."""

    _feed: Feed

    @property
    def renderer(self) -> BatchRenderer:
        """The renderer, for `set_fields` and the like."""
        return self._feed.renderer


def _kinds(rgb: bool, grey: bool, depth: bool) -> dict[str, str]:
    """The kind of picture under each key."""
    if not rgb and (grey or not depth):
        given = "grey is True" if grey else "so is depth"
        raise ValueError(f"rgb is False and {given}; rgb=False is for observing only depth")
    kinds = {"pixels": "grey" if grey else "rgb"} if rgb else {}
    return kinds | ({"depth": "depth"} if depth else {})
