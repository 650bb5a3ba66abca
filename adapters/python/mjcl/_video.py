"""Video files, which the ffmpeg program encodes."""

import numbers
import os
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mjcl._arguments import as_array, describe
from mjcl._library import CData, call, ffi, lib


class VideoWriter:
    """Writes pictures to a video file, which appears whole when the writer is closed.

    Args:
        path: Its ending chooses the format: .mp4, .webm, .gif, or .mkv, which is lossless.
        fps: Frames per second.
    """

    def __init__(self, path: str | os.PathLike[str], fps: float = 30) -> None:
        self._path = video_path("path", path)
        self._fps = frame_rate(fps)
        self._video: CData = None
        self._shape: tuple[int, ...] = ()
        self._is_closed = False

    def write(self, rgb: ArrayLike) -> None:
        """Adds a frame: uint8 (H, W, 3). With more axes in front, the pictures form a mosaic."""
        if self._is_closed:
            raise ValueError("the video is closed; make a new one")
        pictures = as_array("rgb", rgb)
        if pictures.dtype != np.uint8 or pictures.ndim < 3 or pictures.shape[-1] != 3:
            error = ValueError if pictures.dtype == np.uint8 else TypeError
            raise error(f"rgb is {describe(pictures)}; it must be uint8 of shape (..., H, W, 3)")
        if self._video is None:
            self._start(pictures.shape)
        if pictures.shape != self._shape:
            raise ValueError(
                f"rgb has shape {pictures.shape}; it must be {self._shape}, as the first frame was"
            )
        pointer = ffi.from_buffer("uint8_t[]", np.ascontiguousarray(pictures))
        call(lib.mjcl_video_write, self._video, pointer)

    def close(self) -> None:
        """Waits for ffmpeg and puts the file in place."""
        if self._is_closed:
            return
        try:
            if self._video is None:
                raise ValueError(f"{os.fsdecode(self._path)} has no frames; write at least one")
            call(lib.mjcl_video_finish, self._video)
        finally:
            self.discard()

    def discard(self) -> None:
        """Closes the writer and leaves the path as it was."""
        self._video, self._is_closed = None, True

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is None:
            self.close()
        else:
            self.discard()

    def _start(self, shape: tuple[int, ...]) -> None:
        if 0 in shape:
            raise ValueError(f"rgb has shape {shape}; it must hold at least one pixel")
        *tiles, height, width, _ = shape
        path = ffi.new("char[]", self._path)
        desc = ffi.new("mjcl_video_desc*", (path, width, height, int(np.prod(tiles)), self._fps))
        created = ffi.new("mjcl_video**")
        call(lib.mjcl_video_create, desc, created)
        self._video, self._shape = ffi.gc(created[0], lib.mjcl_video_destroy), shape


def video_path(name: str, value: Any) -> bytes:
    if not isinstance(value, str | bytes | os.PathLike):
        raise TypeError(f"{name} is {describe(value)}; it must be a path")
    path = os.fsencode(value)
    if b"\0" in path or not lib.mjcl_video_has_ending(path):
        raise ValueError(
            f"{name} is {os.fsdecode(path)!r}; it must be a path that ends in .mp4, .webm, .gif "
            "or .mkv"
        )
    return path


def frame_rate(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"fps is {describe(value)}; it must be a number")
    if not 0.01 <= float(value) <= 1000:
        raise ValueError(f"fps is {value}; it must be from 0.01 to 1000")
    return float(value)
