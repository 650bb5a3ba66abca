"""Loads the benchmarks' C modules."""

import ctypes
from pathlib import Path

import numpy as np

_FOLDER = Path(__file__).parents[2] / "build/release/tests/bench"


def load_module(name: str, *makers: str) -> ctypes.CDLL:
    """`makers` are its functions that return a pointer."""
    path = _FOLDER / f"lib{name}.so"
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing; `./run bench` builds it")
    module = ctypes.CDLL(str(path))
    for maker in makers:
        getattr(module, maker).restype = ctypes.c_void_p
    return module


def pointer(array: np.ndarray) -> ctypes.c_void_p:
    if not array.flags.c_contiguous:
        raise ValueError("the array must be contiguous")
    return ctypes.c_void_p(array.ctypes.data)
