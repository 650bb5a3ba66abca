"""Lays frames out as C writes them: for each environment, the picture of each camera in turn."""

import itertools
import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, real_array
from mjcl._calibration import CALIBRATION_DTYPE
from mjcl._frames import OUTPUTS, Frames
from mjcl._library import CData, ffi
from mjcl._memory import DeviceArray, host_array
from mjcl._tape import DIFFERENTIABLE, Tape

Pictures: TypeAlias = NDArray[Any] | tuple[NDArray[Any], ...]

_POINTER_TYPES = {name: field.type for name, field in ffi.typeof("mjcl_frames").fields}
_BOOL = np.dtype(np.bool_)


class FrameLayout:
    """The arrays that one renderer fills. C checks no pointer, so all that is checked here."""

    def __init__(
        self, sizes: Sequence[tuple[int, int]], outputs: Sequence[str], extra_channels: int = 0
    ) -> None:
        """`sizes` holds each camera's (height, width)."""
        self.sizes = tuple(sizes)
        self.outputs = (*outputs, "extra") if extra_channels else tuple(outputs)
        self.kinds = OUTPUTS | {"extra": (np.dtype(np.float32), (extra_channels,))}
        self._is_differentiable = any(name in DIFFERENTIABLE for name in outputs)
        self._is_uniform = len(set(sizes)) == 1
        self._first_pixels = [0, *itertools.accumulate(h * w for h, w in sizes)]
        self.pixel_count = self._first_pixels.pop()

    def split(self, pixels: NDArray[Any]) -> Pictures:
        """Views (N, pixel_count, ...) as pictures."""
        count, _, *pixel_shape = pixels.shape
        if self._is_uniform:
            return pixels.reshape(count, len(self.sizes), *self.sizes[0], *pixel_shape)
        return tuple(
            pixels[:, first : first + height * width].reshape(count, height, width, *pixel_shape)
            for first, (height, width) in zip(self._first_pixels, self.sizes, strict=True)
        )

    def join_depth(self, name: str, depth: Any, count: int) -> NDArray[np.float32]:
        """Depth pictures in C's layout, however they lie in memory."""
        self._check_pictures(name, depth, count, *OUTPUTS["depth"])
        if self._is_uniform:
            return real_array(name, depth, np.float32)
        rows = [d.reshape(count, math.prod(d.shape[1:])) for d in depth]
        return np.ascontiguousarray(np.concatenate(rows, axis=1))

    def check_calibration(self, calibration: NDArray[np.void]) -> None:
        """C takes the size of each depth picture from its calibration."""
        sizes = np.stack([calibration["height_px"], calibration["width_px"]], axis=-1)
        if sizes.shape[1] != len(self.sizes) or (sizes != self.sizes).any():
            raise ValueError(
                "frames was taken by other cameras, or its render failed; it must come from "
                f"cameras of this renderer's (height, width), {self.sizes}"
            )

    def allocate(self, core: CData, count: int, readback: bool) -> Frames:
        frames = Frames()
        for name in self.outputs:
            dtype, pixel_shape = self.kinds[name]
            flat = (count, self.pixel_count, *pixel_shape)
            shape = (count, len(self.sizes), *self.sizes[0], *pixel_shape)
            if readback:
                setattr(frames, name, self.split(host_array(core, flat, dtype)))
            else:
                setattr(frames, name, DeviceArray(core, shape if self._is_uniform else flat, dtype))
        return frames

    def check_out(self, out: object, count: int) -> Frames:
        """Returns `out` if C can write `count` environments into it."""
        if not isinstance(out, Frames):
            raise TypeError(
                f"out is {describe(out)}; it must be an mjcl.Frames, such as an earlier result or "
                f"mjcl.Frames({self.outputs[0]}=array)"
            )
        spans = []
        for name, (dtype, pixel_shape) in self.kinds.items():
            pictures = getattr(out, name)
            if name in self.outputs:
                self._check_pictures(f"out.{name}", pictures, count, dtype, pixel_shape)
                spans.append(self._writable_span(f"out.{name}", pictures))
            elif pictures is not None:
                raise ValueError(
                    f"out.{name} is given; it must be None, as the outputs are {self.outputs}"
                )
        if out.diverged is not None:
            _check_array("out.diverged", out.diverged, _BOOL, (count,))
            spans.append(self._writable_span("out.diverged", out.diverged))
        for (_, end, name), (start, _, other) in itertools.pairwise(sorted(spans)):
            if start < end:
                raise ValueError(f"{name} and {other} overlap; each needs memory of its own")
        return out

    def bind(self, frames: Frames, count: int) -> CData:
        """The mjcl_frames that fills `frames`, which gains the arrays that every render has."""
        if frames.diverged is None:
            frames.diverged = np.empty(count, _BOOL)
        frames._calibration = np.zeros((count, len(self.sizes)), CALIBRATION_DTYPE)
        target = ffi.new("mjcl_frames*")
        if self._is_differentiable:
            frames._tape = Tape(self)
            target.tape = frames._tape.pointer
        target.calibration = ffi.from_buffer("mjcl_calibration[]", frames._calibration)
        for name in (*self.outputs, "diverged"):
            array = getattr(frames, name)
            if isinstance(array, DeviceArray):
                setattr(target.on_device, name, ffi.cast("void*", array.int_ptr))
            else:
                setattr(target, name, ffi.cast(_POINTER_TYPES[name], _start(array)))
        return target

    def _check_pictures(
        self, name: str, value: Any, count: int, dtype: np.dtype[Any], pixel_shape: tuple[int, ...]
    ) -> None:
        if self._is_uniform:
            _check_array(name, value, dtype, (count, len(self.sizes), *self.sizes[0], *pixel_shape))
            return
        if not isinstance(value, tuple) or len(value) != len(self.sizes):
            raise TypeError(
                f"{name} is {describe(value)}; it must be a tuple of {len(self.sizes)} arrays, "
                "since the cameras differ in size"
            )
        for camera, size in enumerate(self.sizes):
            _check_array(f"{name}[{camera}]", value[camera], dtype, (count, *size, *pixel_shape))

    def _writable_span(self, name: str, pictures: Pictures) -> tuple[int, int, str]:
        """The addresses that C writes from and up to, then `name`."""
        arrays = pictures if isinstance(pictures, tuple) else (pictures,)
        if not all(array.flags.writeable for array in arrays):
            raise ValueError(f"{name} is read-only; it must be writable")
        if not all(array.flags.aligned for array in arrays):
            raise ValueError(f"{name} is not aligned; it must start at a multiple of its item size")
        if isinstance(pictures, tuple):
            if not self._share_one_block(pictures):
                raise ValueError(
                    f"{name} holds separate arrays; with cameras of different sizes it must be "
                    "the tuple of an earlier render, whose arrays share one block of memory"
                )
        elif not pictures.flags.c_contiguous:
            raise ValueError(f"{name} has strides {pictures.strides}; it must be C-contiguous")
        start = _start(pictures)
        return start, start + sum(array.nbytes for array in arrays), name

    def _share_one_block(self, arrays: tuple[NDArray[Any], ...]) -> bool:
        """Whether the arrays lie as `split` lays them."""
        count = len(arrays[0])
        pixel_bytes = arrays[0].itemsize * math.prod(arrays[0].shape[3:])
        start = _start(arrays)
        return count == 0 or all(
            array.ctypes.data == start + first_pixel * pixel_bytes
            and array[0].flags.c_contiguous
            and (count == 1 or array.strides[0] == self.pixel_count * pixel_bytes)
            for array, first_pixel in zip(arrays, self._first_pixels, strict=True)
        )


def _start(pictures: Pictures) -> int:
    if isinstance(pictures, tuple):
        return pictures[0].ctypes.data
    return int(ffi.cast("uintptr_t", ffi.from_buffer(pictures)))  # faster than ndarray.ctypes


def _check_array(name: str, value: object, dtype: np.dtype[Any], shape: tuple[int, ...]) -> None:
    if not isinstance(value, np.ndarray) or value.dtype != dtype or value.shape != shape:
        error = ValueError if isinstance(value, np.ndarray) else TypeError
        raise error(f"{name} is {describe(value)}; it must be a {dtype} array of shape {shape}")
