"""One entry of an observation: a camera's last frames, in the layout that the learner wants."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._camera import CameraInfo
from mjcl._frames import Frames
from mjcl._library import call, ffi, lib

# The output that each kind is made from, its channels and their type, and its name in C.
_KINDS = {
    "rgb": ("rgb", 3, np.uint8, lib.MJCL_STACK_RGB),
    "grey": ("rgb", 1, np.uint8, lib.MJCL_STACK_GREY),
    "depth": ("depth", 1, np.float32, lib.MJCL_STACK_DEPTH),
}


class Stack:
    """`history` holds every environment's latest stack, if `remembers` or frames are stacked."""

    def __init__(
        self,
        kind: str,
        camera: int,
        info: CameraInfo,
        *,
        env_count: int,
        frame_count: int,
        channels_first: bool,
        remembers: bool,
    ) -> None:
        self._output, channels, dtype, pixels = _KINDS[kind]
        self._camera = camera
        self._desc = ffi.new(
            "mjcl_stack_desc*", (pixels, info.height * info.width, frame_count, channels_first)
        )
        self._is_as_rendered = kind == "depth" or (kind == "rgb" and not channels_first)
        size, channels = (info.height, info.width), channels * frame_count
        self.shape = (channels, *size) if channels_first else (*size, channels)
        self.dtype: np.dtype[Any] = np.dtype(dtype)
        self.highest = np.inf if kind == "depth" else 255
        self.history: NDArray[Any] | None = None
        if remembers or frame_count > 1:
            self.history = np.zeros((env_count, *self.shape), dtype)

    def push(
        self, frames: Frames, envs: NDArray[np.int64] | None, starts: NDArray[np.bool_]
    ) -> NDArray[Any]:
        """Adds the frames of `envs`, or of all, and returns their stacks for the caller to keep."""
        pictures = camera_pictures(getattr(frames, self._output), self._camera)
        count = len(pictures)
        if self.history is None and self._is_as_rendered:
            return np.ascontiguousarray(pictures).reshape(count, *self.shape)

        stacks = np.empty((count, *self.shape), self.dtype)
        new = ffi.new("mjcl_stack_frames*", {"count": count, "stride_bytes": pictures.strides[0]})
        new.pictures = ffi.from_buffer(pictures[0])
        if self.history is None:
            call(lib.mjcl_stack_push, self._desc, new, ffi.from_buffer(stacks), count, ffi.NULL)
            return stacks
        new.starts = ffi.from_buffer("bool[]", starts)
        if envs is not None:
            new.envs = ffi.from_buffer("int64_t[]", envs)
        history, copies = ffi.from_buffer(self.history), ffi.from_buffer(stacks)
        call(lib.mjcl_stack_push, self._desc, new, history, len(self.history), copies)
        return stacks


def camera_pictures(pictures: Any, camera: int) -> NDArray[Any]:
    """One camera's part of a field of Frames."""
    return np.asarray(pictures[camera] if isinstance(pictures, tuple) else pictures[:, camera])
