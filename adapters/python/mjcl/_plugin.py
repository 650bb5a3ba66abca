"""The engine plugin mjcl.camera, whose library is loaded only when it is asked for."""

import functools
from pathlib import Path
from typing import Any

import mujoco

from mjcl._arguments import describe
from mjcl._library import call, ffi


def plugin_path() -> Path:
    """The plugin's shared library, for `mj_loadPluginLibrary` in a program that lacks mjcl."""
    path = Path(__file__).parent / "lib" / "libmjcl_plugin.so"
    if not path.exists():
        raise RuntimeError(
            "mjcl was built without MuJoCo's headers, so it has no engine plugin; "
            "install mujoco, and then build mjcl again"
        )
    return path


@functools.cache
def plugin_library() -> Any:
    """The library, with its plugin registered."""
    library = ffi.dlopen(str(plugin_path()))
    try:
        call(library.mjcl_plugin_register)
    except ValueError as error:  # the installation is at fault, and no argument
        raise RuntimeError(str(error)) from None
    return library


def register_plugin() -> None:
    """Makes the sensor plugin mjcl.camera known to MuJoCo. Call it before compiling a model.

    Raises:
        RuntimeError: The plugin was built for another release of MuJoCo.
    """
    plugin_library()


def add_hook(spec: mujoco.MjSpec) -> mujoco.MjSpec:
    """Prepares a model for `BatchRenderer.attach`, and returns `spec`. Call it just before compile.

    It registers the plugin and, unless the model has an instance of it, adds one with no sensor.
    """
    if not isinstance(spec, mujoco.MjSpec):
        raise TypeError(f"spec is {describe(spec)}; it must be a mujoco.MjSpec")
    call(plugin_library().mjcl_plugin_add_hook, ffi.cast("struct mjSpec_*", spec._address))
    return spec
