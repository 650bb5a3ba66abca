"""Checks that a Python value fits the C type it is bound for. C checks what the value means."""

import math
import numbers
import os
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._library import lib

INT32_MAX = 2**31 - 1


def describe(value: object) -> str:
    """A value as an error message shows it."""
    if isinstance(value, np.ndarray):
        return f"an array of {value.dtype} with shape {value.shape}"
    if value is None or isinstance(value, str | numbers.Number | list | tuple):
        return reprlib.repr(value)
    return f"of type {type(value).__name__}"


def is_integer(value: object) -> bool:
    return isinstance(value, int | np.integer) and not isinstance(value, bool)


def integer(name: str, value: Any, lowest: int, highest: int = INT32_MAX) -> int:
    if not is_integer(value):
        raise TypeError(f"{name} is {describe(value)}; it must be an integer")
    if not lowest <= value <= highest:
        raise ValueError(f"{name} is {value}; it must be from {lowest} to {highest}")
    return int(value)


def distance(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} is {describe(value)}; it must be a number of metres")
    if not 0 < float(value) < math.inf:
        raise ValueError(f"{name} is {value}; it must be a positive, finite number of metres")
    return float(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise TypeError(f"{name} is {describe(value)}; it must be True or False")
    return bool(value)


def choice(name: str, value: object, choices: Iterable[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} is {describe(value)}; it must be one of {listed}")
    return value


def name_or_id(name: str, value: object, lowest_id: int = 0) -> str | int:
    if is_integer(value):
        return integer(name, value, lowest_id)
    if not isinstance(value, str):
        raise TypeError(f"{name} is {describe(value)}; it must be a name or an id")
    if not value or "\0" in value:
        raise ValueError(f"{name} is {value!r}; a name must not be empty or hold a NUL")
    return value


def one_or_more(name: str, value: object) -> list[Any]:
    """The items of a collection, or a list of one thing that is not a collection."""
    items = list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if not items:
        raise ValueError(f"{name} is empty; give at least one, or leave it out for the default")
    return items


def as_array(name: str, value: object) -> NDArray[Any]:
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} is {describe(value)}; it must be a regular array") from error


def numbers_of(name: str, value: object, count: int) -> list[float]:
    """`count` finite numbers, for which one may stand."""
    array = real_array(name, value, np.float64)
    if array.shape not in ((), (count,)) or not np.isfinite(array).all():
        needed = "a finite number" if count == 1 else f"one finite number or {count}"
        raise ValueError(f"{name} is {describe(value)}; it must be {needed}")
    return list(np.broadcast_to(array, count).tolist())


def real_array(name: str, value: object, dtype: type[np.floating[Any]]) -> NDArray[Any]:
    """The numbers as C can read them; a copy only if they are not so already."""
    array = as_array(name, value)
    if array.dtype == dtype and array.flags.c_contiguous and array.flags.aligned:
        return array
    if array.dtype == bool or not np.can_cast(array.dtype, np.float64, "same_kind"):
        raise TypeError(f"{name} is {describe(value)}; it must hold real numbers")
    # What overflows becomes infinite, and C reports that as it does any other infinity.
    with np.errstate(over="ignore", invalid="ignore"):
        return array.astype(dtype, order="C")


def vector(name: str, value: object, count: int) -> list[float]:
    array = real_array(name, value, np.float32)
    if array.shape != (count,):
        raise ValueError(f"{name} is {describe(value)}; it must be {count} numbers")
    return [float(item) for item in array]


def number(name: str, value: object) -> float:
    array = real_array(name, value, np.float32)
    if array.ndim != 0:
        raise TypeError(f"{name} is {describe(value)}; it must be a number")
    return float(array)


def c_string(name: str, value: object) -> bytes:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {describe(value)}; it must be a string")
    if "\0" in value:
        raise ValueError(f"{name} holds a NUL, where C would stop reading")
    return value.encode()


def c_path(name: str, path: object) -> bytes:
    if not isinstance(path, str | bytes | os.PathLike):
        raise TypeError(f"{name} is {describe(path)}; it must be a path")
    if b"\0" in os.fsencode(path):
        raise ValueError(f"{name} is {path!r}; a path must not hold a NUL")
    return os.fsencode(path)


def check_env_count(name: str, count: int) -> None:
    """C would say so too, but only after the rows have been copied and the frames allocated."""
    if count > lib.MJCL_MAX_ENVS:
        raise ValueError(f"{name} has {count} environments; the limit is {lib.MJCL_MAX_ENVS}")


def selection(envs: object, env_count: int | None) -> NDArray[np.int64]:
    """The indices that `envs` names. C checks their range."""
    array = as_array("envs", envs)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iub"):
        raise TypeError(f"envs is {describe(envs)}; it must be a list of indices, or a mask")
    check_env_count("envs", len(array))
    if array.dtype == bool:
        if env_count not in (None, len(array)):
            raise ValueError(
                f"envs is a mask of {len(array)}; it must have one entry for each of the "
                f"{env_count} environments"
            )
        array = np.flatnonzero(array)
    return array.astype(np.int64)
