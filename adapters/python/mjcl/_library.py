"""Loads libmjcl, and turns its statuses into exceptions."""

import _signal  # type: ignore[import-not-found]
import os
import signal
import threading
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


_EXCEPTIONS: dict[int, type[BaseException]] = {
    lib.MJCL_ERROR_ARGUMENT: ValueError,
    lib.MJCL_ERROR_DEVICE: DeviceError,
    lib.MJCL_ERROR_MEMORY: MemoryError,
    lib.MJCL_ERROR_SYSTEM: OSError,
    lib.MJCL_ERROR_INTERRUPTED: KeyboardInterrupt,
}


def text(characters: CData) -> str:
    # A message that was cut to fit its buffer can end inside a character.
    return str(ffi.string(characters), "utf-8", "replace")


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last parameter is an mjcl_error, without the GIL."""
    error = ffi.new("mjcl_error*")
    # Another handler might not raise, and its program would then want the call's result.
    stops_at_sigint = (
        threading.get_ident() == threading.main_thread().ident
        # signal.getsignal tries to make an enum of it, which takes 100 times as long.
        and _signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    try:
        if stops_at_sigint:
            lib.mjcl_watch_sigint(True)
        status = function(*arguments, error)
    finally:
        if stops_at_sigint:
            lib.mjcl_watch_sigint(False)
    if status != lib.MJCL_OK:
        raise _EXCEPTIONS[status](text(error.message))


def version() -> str:
    return text(lib.mjcl_version())
