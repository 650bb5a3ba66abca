"""Films clips of a training run."""

import os
import shutil
import warnings
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from mjcl._arguments import integer, one_or_more
from mjcl._camera import CameraLike, picture_side
from mjcl._feed_stack import camera_pictures
from mjcl._feed_table import Table
from mjcl._feed_task import Task
from mjcl._feed_view import View
from mjcl._frames import Frames
from mjcl._video import VideoWriter, frame_rate, video_path

_DEFAULT_ENV_COUNT = 16


class Recorder:
    """Says which clips a pixel wrapper films: `PixelObservation(envs, record=Recorder(...))`.

    Args:
        path: Such as "videos/run.mp4". A clip that starts at step 2000 is "videos/run-002000.mp4".
        every, length: A clip of `length` steps starts every `every` steps of the whole batch.
        first_step: Where the count in the clips' names starts, for a run that is resumed.
        envs: The indices of the environments in the mosaic. Default: the first 16.
        width, height, camera: With none of these, the clip shows what the first camera observes.
            With any, it is rendered by itself.
        fps: Default: the task's steps per second, else 30.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        every: int = 10_000,
        length: int = 500,
        first_step: int = 0,
        envs: list[int] | int | None = None,
        width: int | None = None,
        height: int | None = None,
        camera: CameraLike | None = None,
        fps: float | None = None,
    ) -> None:
        self.path = Path(os.fsdecode(video_path("path", path))).absolute()
        self.length = integer("length", length, 1)
        self.every = integer("every", every, 1, 2**63 - 1)
        if self.every < self.length:
            raise ValueError(f"every is {every}; it must be at least length, which is {length}")
        self.first_step = integer("first_step", first_step, 0, 2**63 - 1)
        self.envs = None if envs is None else one_or_more("envs", envs)
        self.fps = None if fps is None else frame_rate(fps)
        sides = {"width": width, "height": height}
        self.view: dict[str, Any] = {
            name: picture_side(name, side) for name, side in sides.items() if side is not None
        }
        if camera is not None:
            self.view["cameras"] = [camera]

    def clip_path(self, step: int) -> Path:
        """Of the clip that starts at this step since the wrapper was made."""
        return self.path.with_stem(f"{self.path.stem}-{self.first_step + step:06}")


class Recording:
    """A Recorder at work on one feed, whose renderer has `options`."""

    def __init__(
        self,
        recorder: Recorder,
        task: Task,
        table: Table,
        model: mujoco.MjModel,
        options: dict[str, Any],
        feed_has_rgb: bool,
    ) -> None:
        self._recorder, self._table = recorder, table
        envs = recorder.envs or range(min(table.count, _DEFAULT_ENV_COUNT))
        self._envs = np.array([integer("envs", env, 0, table.count - 1) for env in envs], np.int64)
        self._fps = recorder.fps or min(task.steps_per_s or 30, 1000)
        if shutil.which("ffmpeg") is None:
            raise OSError("record needs the ffmpeg program on PATH, and there is none")
        recorder.path.parent.mkdir(parents=True, exist_ok=True)
        if (first := recorder.clip_path(0)).exists():
            warnings.warn(
                f"{first} and the clips after it will be replaced; to keep them, give the "
                "recorder another path or a first_step",
                RuntimeWarning,
                stacklevel=4,
            )
        self._view = None
        if recorder.view or not feed_has_rgb:
            self._view = View(model, table, **options | recorder.view)
        self._step = 0
        self._clip: VideoWriter | None = None

    def add(self, observed: Frames) -> None:
        """Counts a step, and films it if a clip is due."""
        frame = self._step % self._recorder.every
        if frame == 0:
            self._clip = VideoWriter(self._recorder.clip_path(self._step), self._fps)
        self._step += 1
        if self._clip is None:
            return
        if self._view is None:
            pictures = camera_pictures(observed.rgb, 0)[self._envs]
        else:
            pictures = camera_pictures(self._view.render(self._table.now, self._envs).rgb, 0)
        # After a failure, the run can go on without this clip.
        clip, self._clip = self._clip, None
        clip.write(pictures)
        if frame + 1 == self._recorder.length:
            clip.close()
        else:
            self._clip = clip

    def close(self) -> None:
        """Keeps the clip that is under way."""
        clip, self._clip = self._clip, None
        if self._view is not None:
            self._view.renderer.close()
        if clip is not None:
            clip.close()
