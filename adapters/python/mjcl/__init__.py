"""Renders the cameras of many MuJoCo environments in one call, on any OpenCL device."""

import importlib.util
from types import ModuleType
from typing import TYPE_CHECKING

from mjcl._batch_renderer import BatchRenderer
from mjcl._calibrate import calibrate
from mjcl._calibration import Calibration
from mjcl._camera import Camera, CameraInfo
from mjcl._devices import Device, devices
from mjcl._environment import read_radiance, rotate_harmonics
from mjcl._field_values import model_fields
from mjcl._fit import Fit, read_camera_file
from mjcl._frames import Frames
from mjcl._library import DeviceError, RenderWarning, version
from mjcl._memory import DeviceArray, OpenCLHandles
from mjcl._pending import Pending
from mjcl._plugin import add_hook, plugin_path, register_plugin
from mjcl._recorder import Recorder
from mjcl._renderer import Renderer
from mjcl._scene import Scene
from mjcl._shader import Shader
from mjcl._video import VideoWriter
from mjcl._world_meshes import WorldMeshes

if TYPE_CHECKING:
    from mjcl import brax as brax
    from mjcl import brdf as brdf

__version__ = version()

__all__ = [
    "BatchRenderer",
    "Calibration",
    "Camera",
    "CameraInfo",
    "Device",
    "DeviceArray",
    "DeviceError",
    "Fit",
    "Frames",
    "OpenCLHandles",
    "Pending",
    "Recorder",
    "RenderWarning",
    "Renderer",
    "Scene",
    "Shader",
    "VideoWriter",
    "WorldMeshes",
    "add_hook",
    "calibrate",
    "devices",
    "model_fields",
    "plugin_path",
    "read_camera_file",
    "read_radiance",
    "register_plugin",
    "rotate_harmonics",
]


def __getattr__(name: str) -> ModuleType:
    # Only on first use, because each imports a library that mjcl does not need.
    if not name.startswith("_") and importlib.util.find_spec(f"mjcl.{name}"):
        return importlib.import_module(f"mjcl.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
