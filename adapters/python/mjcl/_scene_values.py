"""Checks what a Scene is given, and converts it."""

import math
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import as_array, describe, distance, numbers_of, real_array

_UNBOUNDED_TERMS = ("emission", "specular")


def as_sizes(name: str, value: object, count: int) -> list[float]:
    return [distance(name, size) for size in numbers_of(name, value, count)]


def as_shares(name: str, value: object, count: int) -> list[float]:
    shares = numbers_of(name, value, count)
    if not 0 <= min(shares) <= max(shares) <= 1:
        hint = ", so divide an exponent by 128" if name == "shininess" else ""
        raise ValueError(f"{name} is {describe(value)}; it must be from 0 to 1{hint}")
    return shares


def as_term(name: str, value: object) -> float:
    (term,) = (numbers_of if name in _UNBOUNDED_TERMS else as_shares)(name, value, 1)
    if term < 0:
        raise ValueError(f"{name} is {term}; it must not be negative")
    return term


def as_angle(name: str, value: object) -> float:
    (degrees,) = numbers_of(name, value, 1)
    if not 0 < degrees < 180:
        raise ValueError(f"{name} is {degrees}; it must be between 0 and 180 degrees")
    return math.radians(degrees)


def as_rows(name: str, value: object, count: int | None, width: int) -> NDArray[Any]:
    array = real_array(name, value, np.float32)
    if array.shape[1:] != (width,) or not len(array) or count not in (None, len(array)):
        raise ValueError(f"{name} has shape {array.shape}; it must be ({count or 'V'}, {width})")
    if not np.isfinite(array).all():
        raise ValueError(f"{name} holds NaN or an infinity; it must be finite")
    return array.copy()


def as_faces(value: object, vertex_count: int) -> NDArray[np.uint32]:
    array = as_array("faces", value)
    if array.dtype.kind not in "iu" or array.shape[1:] != (3,) or not len(array):
        raise ValueError(f"faces is {describe(array)}; it must hold integers, with shape (F, 3)")
    if array.min() < 0 or array.max() >= vertex_count:
        raise ValueError(
            f"faces holds {array.min()} to {array.max()}; those must be vertices, which are "
            f"numbered from 0 to {vertex_count - 1}"
        )
    return np.array(array, np.uint32, order="C")


def as_texture(name: str, value: object) -> dict[str, NDArray[Any]]:
    """Integers are levels. Floats are shares of 255, but for the exponents of a specular map."""
    if isinstance(value, str | os.PathLike):
        raise TypeError(f"{name} is the path {value}; it must be an array, so read the file first")
    array = as_array(name, value)
    full = 255 if array.dtype.kind != "f" or name == "specular_map" else 1
    array = real_array(name, array, np.float32)
    array = array.reshape(*(array.shape or (1, 1)), 1) if array.ndim in (0, 2) else array
    channels = {"diffuse_map": (1, 3, 4), "specular_map": (1,), "normal_map": (3,)}[name]
    if array.ndim != 3 or array.shape[2] not in channels or not array.size:
        raise ValueError(
            f"{name} has shape {np.shape(as_array(name, value))}; "
            f"it must be (H, W, C), with C one of {channels}"
        )
    if not (array.min() >= 0 and array.max() <= full):
        raise ValueError(
            f"{name} has values from {array.min()} to {array.max()}; they must be from 0 to {full}"
        )
    return {"texels": np.rint(array * (255 / full)).astype(np.uint8, order="C")}
