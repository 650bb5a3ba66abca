"""Arrays in the memory of <mjcl/memory.h>."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mjcl._library import CData, call, ffi, lib


@dataclass(frozen=True)
class OpenCLHandles:
    """The addresses of a renderer's cl_device_id, cl_context and cl_command_queue.

    They are valid until it is closed. PyOpenCL's `from_int_ptr` methods take them.
    """

    device: int
    context: int
    queue: int


class DeviceArray:
    """A C-contiguous array that has stayed on the OpenCL device. It lasts while this does."""

    def __init__(self, core: CData, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.shape = shape
        self.dtype = dtype
        self.nbytes = math.prod(shape) * dtype.itemsize
        memory = _create(core, lib.MJCL_MEMORY_DEVICE, max(self.nbytes, 1))
        self._memory = ffi.gc(memory, lib.mjcl_memory_release)

    @property
    def int_ptr(self) -> int:
        """The address of its cl_mem."""
        return address(self._memory.buffer)

    def get(self) -> NDArray[Any]:
        """A copy on the host."""
        array = np.empty(self.shape, self.dtype)
        if self.nbytes:
            call(lib.mjcl_memory_read, self._memory, ffi.from_buffer(array))
        return array

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a DeviceArray is on the device, so the host can only have a copy")
        return np.asarray(self.get(), dtype)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"


def host_array(core: CData, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
    size = math.prod(shape) * dtype.itemsize
    if size == 0:
        return np.empty(shape, dtype)
    memory = _create(core, lib.MJCL_MEMORY_HOST, size)
    start = ffi.gc(memory.host, lambda _, release=lib.mjcl_memory_release: release(memory))
    return np.ndarray(shape, dtype, ffi.buffer(start, size))


def read_handles(core: CData) -> OpenCLHandles:
    handles = lib.mjcl_renderer_opencl(core)
    return OpenCLHandles(*map(address, (handles.device, handles.context, handles.queue)))


def address(pointer: CData) -> int:
    return int(ffi.cast("uintptr_t", pointer))


def _create(core: CData, kind: int, size: int) -> CData:
    created = ffi.new("mjcl_memory**")
    call(lib.mjcl_memory_create, core, kind, size, created)
    return created[0]
