"""Loads libmjcl, and turns its statuses into exceptions."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

from mjcl._declarations import ffi

__all__ = ["CData", "DeviceError", "RenderWarning", "call", "ffi", "lib", "text", "version"]

CData: TypeAlias = Any  # a C pointer, array or struct

_PATH = Path(__file__).parent / "lib" / "libmjcl.so"

try:
    # Never unloaded: at exit, Python may free this object before the renderers that still need it.
    lib = ffi.dlopen(str(_PATH), os.RTLD_NOW | os.RTLD_NODELETE)
except OSError as failure:
    raise ImportError(f"{failure}. The command `mjcl devices` says what to install") from None


class DeviceError(RuntimeError):
    """There is no OpenCL device, or it failed."""


class RenderWarning(UserWarning):
    """Something is drawn otherwise than the model or the options ask."""


_EXCEPTIONS: dict[int, type[Exception]] = {
    lib.MJCL_ERROR_ARGUMENT: ValueError,
    lib.MJCL_ERROR_DEVICE: DeviceError,
    lib.MJCL_ERROR_MEMORY: MemoryError,
    lib.MJCL_ERROR_SYSTEM: OSError,
}


def text(characters: CData) -> str:
    # A message that was cut to fit its buffer can end inside a character.
    return str(ffi.string(characters), "utf-8", "replace")


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last parameter is an mjcl_error, without the GIL."""
    error = ffi.new("mjcl_error*")
    status = function(*arguments, error)
    if status != lib.MJCL_OK:
        raise _EXCEPTIONS[status](text(error.message))


def version() -> str:
    return text(lib.mjcl_version())
