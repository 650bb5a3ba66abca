"""Calls CLBlast's product on a renderer's queue, as libmjcl does, so that it can be timed alone."""

import ctypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_float, c_size_t, c_uint64, c_void_p
from ctypes.util import find_library

import numpy as np

import mjcl

_COPY_HOST_MEMORY = 1 << 5
_ROW_MAJOR, _NOT_TRANSPOSED = 101, 111
_MOST_MULTIPLICATIONS = 1 << 25  # of one call, as in plugin/lighting/product.c


@contextmanager
def product_call(
    handles: mjcl.OpenCLHandles, *matrices: np.ndarray
) -> Iterator[Callable[[], None]]:
    """A call that sets a copy of the third float32 matrix to the product of the first two."""
    opencl, clblast = (ctypes.CDLL(find_library(name)) for name in ("OpenCL", "clblast"))
    opencl.clCreateBuffer.restype = c_void_p
    queue, flags = c_void_p(handles.queue), c_uint64(_COPY_HOST_MEMORY)
    buffers = [
        c_void_p(
            opencl.clCreateBuffer(
                c_void_p(handles.context), flags, c_size_t(m.nbytes), c_void_p(m.ctypes.data), None
            )
        )
        for m in matrices
    ]
    (rows, depth), columns = matrices[0].shape, matrices[1].shape[1]
    step = max(_MOST_MULTIPLICATIONS // (columns * depth) // 32, 1) * 32

    def multiply() -> None:
        for row in range(0, rows, step):
            a, b, c = (
                (buffer, c_size_t(first * width), c_size_t(width))
                for buffer, first, width in zip(
                    buffers, (row, 0, row), (depth, columns, columns), strict=True
                )
            )
            sides = map(c_size_t, (min(step, rows - row), columns, depth))
            layout = (_ROW_MAJOR, _NOT_TRANSPOSED, _NOT_TRANSPOSED)
            status = clblast.CLBlastSgemm(
                *layout, *sides, c_float(1), *a, *b, c_float(0), *c, byref(queue), None
            )
            if status != 0:
                raise RuntimeError(f"CLBlastSgemm failed with status {status}")
        opencl.clFinish(queue)

    try:
        yield multiply
    finally:
        for buffer in buffers:
            opencl.clReleaseMemObject(buffer)
