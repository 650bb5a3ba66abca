"""What the parts of BatchRenderer, each a class in a file of its own, have in common."""

import warnings

import mujoco

from mjcl._frame_layout import FrameLayout
from mjcl._handle import Handle
from mjcl._library import CData, RenderWarning
from mjcl._model_view import object_id


class RendererBase:
    _model: mujoco.MjModel
    _handle: Handle
    _layout: FrameLayout

    def _core(self) -> CData:
        """The mjcl_renderer. Hold `_handle.lock` while using it."""
        self._handle.refresh()
        return self._handle.core()

    def _object_id(self, kind: str, name_or_id: object) -> int:
        """The id of a "geom", "mesh", "material", ... C checks an id's range."""
        return object_id(self._model, kind, name_or_id)

    def _warn(self) -> None:
        for message in self._handle.new_warnings():
            warnings.warn(message, RenderWarning, stacklevel=3)
