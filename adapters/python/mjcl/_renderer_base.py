"""What the parts of BatchRenderer, each a class in a file of its own, have in common."""

import warnings

import mujoco

from mjcl._frame_layout import FrameLayout
from mjcl._handle import Handle
from mjcl._library import RenderWarning


class RendererBase:
    _model: mujoco.MjModel
    _handle: Handle
    _layout: FrameLayout

    def _warn(self) -> None:
        for message in self._handle.new_warnings():
            warnings.warn(message, RenderWarning, stacklevel=3)
