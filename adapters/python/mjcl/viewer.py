"""Shows a renderer's environments in a window, which is a process of its own."""

import warnings
import weakref
from types import TracebackType

from mjcl._arguments import c_string, describe, integer
from mjcl._handle import Handle, ModelHandle
from mjcl._library import CData, call, ffi, lib, text
from mjcl._renderer_base import RendererBase
from mjcl._scene import GEOM_TYPE
from mjcl._scene_renderer import SceneRenderer

__all__ = ["Viewer", "launch", "publish"]


class Viewer:
    """A renderer that publishes, and its window if it has one.

    Publishing lasts until this or the renderer is closed, whether this object is kept or not.
    """

    def __init__(self, handle: Handle) -> None:
        # Weak, so that it does not keep a renderer alive.
        self._handle = weakref.ref(handle)
        self._name = text(lib.mjcl_published_name(handle.core()))
        self._text = ""
        # At exit too, where a renderer may never be destroyed.
        self._finalizer = weakref.finalize(handle, _unpublish, self._handle)

    @property
    def name(self) -> str:
        """What `mjcl view --attach` takes."""
        return self._name

    @property
    def text(self) -> str:
        """A line that viewers show, of up to 255 bytes. Set it whenever you like."""
        return self._text

    @text.setter
    def text(self, line: str) -> None:
        encoded = c_string("text", line)
        handle = self._open_handle()
        if handle is None:
            raise ValueError("the viewer or its renderer is closed; launch or publish again")
        with handle.lock:
            call(lib.mjcl_publish_text, handle.core(), encoded)
        self._text = line

    @property
    def viewer_count(self) -> int:
        """How many viewers are watching, attached ones included."""
        return int(self._audience().viewer_count)

    def is_running(self) -> bool:
        """Whether the window that `launch` opened is still open."""
        return bool(self._audience().is_launched_open)

    def close(self) -> None:
        """Closes the launched window, and ends publishing. The renderer goes on working."""
        handle = self._open_handle()
        if handle is not None:
            with handle.lock:
                lib.mjcl_viewer_close(handle.core())
                self._finalizer()
                del _viewers[handle]

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def _open_handle(self) -> Handle | None:
        handle = self._handle()
        return handle if handle and handle.owned is not None and self._finalizer.alive else None

    def _audience(self) -> CData:
        audience = ffi.new("mjcl_audience*")
        handle = self._open_handle()
        if handle is not None:
            with handle.lock:
                call(lib.mjcl_publish_audience, handle.core(), audience)
        return audience


_viewers: "weakref.WeakKeyDictionary[Handle, Viewer]" = weakref.WeakKeyDictionary()


def publish(
    renderer: RendererBase, name: str | None = None, *, memory_bytes: int | None = None
) -> Viewer:
    """Lets `mjcl view --attach NAME` show every render from now on, and opens no window.

    Args:
        renderer: A BatchRenderer.
        name: Letters, digits, "-", "_" and ".". Default: "run-" and a number.
        memory_bytes: The most shared memory for environments. Default: 256 MiB, or a quarter of
            what is free. Those that do not fit are copied when a viewer asks for them.
    """
    handle = _handle_of(renderer)
    own_name = ffi.NULL if name is None else ffi.new("char[]", c_string("name", name))
    desc = ffi.new("mjcl_publish_desc*", {"name": own_name})
    if memory_bytes is not None:
        desc.memory_bytes = integer("memory_bytes", memory_bytes, 1, 2**62)
    if isinstance(renderer, SceneRenderer):
        labels = _scene_labels(renderer._tables._names["geom"])
        desc.labels, desc.label_count = labels, len(labels)
    with handle.lock:
        has_model = isinstance(handle, ModelHandle)
        call(lib.mjcl_mujoco_publish if has_model else lib.mjcl_publish, handle.refresh(), desc)
        _viewers[handle] = Viewer(handle)
        return _viewers[handle]


def launch(renderer: RendererBase, name: str | None = None) -> Viewer:
    """Opens a window that follows every render from now on, and publishes if that has not begun.

    Where no window can open, it warns and still publishes: the run goes on.
    """
    handle = _handle_of(renderer)
    with handle.lock:
        viewer = _viewers.get(handle)
        if viewer is None or name not in (None, viewer.name):
            viewer = publish(renderer, name)
        try:
            call(lib.mjcl_viewer_launch, handle.core())
        except OSError as error:
            warnings.warn(str(error), RuntimeWarning, stacklevel=2)
    return viewer


def _handle_of(renderer: object) -> Handle:
    if not isinstance(renderer, RendererBase):
        raise TypeError(
            f"renderer is {describe(renderer)}; it must be an mjcl.BatchRenderer, such as the "
            "`renderer` of a PixelObservation"
        )
    return renderer._handle


def _scene_labels(names: list[str | None]) -> CData:
    """Each object is a geom on a body of its own, which follows the world's."""
    fields = [
        (kind, first + index, -1, name.encode()[: lib.MJCL_LABEL_BYTES - 1])
        for index, name in enumerate(names)
        for kind, first in ((GEOM_TYPE, 0), (lib.MJCL_LABEL_BODY, 1))
        if name
    ]
    return ffi.new("mjcl_label[]", fields)


def _unpublish(reference: "weakref.ref[Handle]") -> None:
    handle = reference()
    # A thread that is still rendering at exit keeps the lock; the next run then clears up.
    if handle is not None and handle.lock.acquire(timeout=1):
        try:
            if handle.owned is not None:
                lib.mjcl_unpublish(handle.core())
        finally:
            handle.lock.release()
