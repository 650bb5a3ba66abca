"""Renders the cameras of many MuJoCo environments in one call, on any OpenCL device."""

from mjcl._batch_renderer import BatchRenderer
from mjcl._calibration import Calibration
from mjcl._camera import Camera, CameraInfo
from mjcl._devices import Device, devices
from mjcl._frames import Frames
from mjcl._library import DeviceError, RenderWarning, version
from mjcl._renderer import Renderer

__version__ = version()

__all__ = [
    "BatchRenderer",
    "Calibration",
    "Camera",
    "CameraInfo",
    "Device",
    "DeviceError",
    "Frames",
    "RenderWarning",
    "Renderer",
    "devices",
]
