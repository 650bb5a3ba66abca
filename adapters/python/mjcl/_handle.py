"""Owns an mjcl_mujoco: its lifetime, its lock and its warnings."""

import os
import threading
import weakref

from mjcl._library import CData, call, ffi, lib, text
from mjcl._model_view import ModelView
from mjcl._options import Options

_handles: "weakref.WeakSet[Handle]" = weakref.WeakSet()


class Handle:
    """Hold `lock` while using a pointer from here."""

    def __init__(self, view: ModelView, options: Options) -> None:
        # Reentrant, because a signal handler may close the renderer in the middle of a render.
        self.lock = threading.RLock()
        self._view = view
        self._options = options
        self._snapshot = options.snapshot()

        desc, _memory = options.desc(self._snapshot)
        created = ffi.new("mjcl_mujoco**")
        call(lib.mjcl_mujoco_create_from_view, view.pointer, desc, created)

        def destroy(pointer: CData, _model_outlives_renderer: ModelView = view) -> None:
            lib.mjcl_mujoco_destroy(pointer)

        # Destroyed with the last reference to it, so never under a call that is using it.
        self._pointer = ffi.gc(created[0], destroy)
        _handles.add(self)

    def pointer(self) -> CData:
        if self._pointer is None:
            raise ValueError("the renderer is closed; make a new one")
        return self._pointer

    def refresh(self, *, reimport: bool = False) -> CData:
        """Returns the pointer, once C knows of every edit to the model and the options."""
        pointer = self.pointer()
        self._view.refresh()
        if reimport or self._options.can_change:
            snapshot = self._options.snapshot()
            if reimport or snapshot != self._snapshot:
                desc, _memory = self._options.desc(snapshot)
                call(lib.mjcl_mujoco_configure, pointer, desc)
                self._snapshot = snapshot
        return pointer

    def new_warnings(self) -> list[str]:
        with self.lock:
            messages = self._options.new_warnings()
            pointer = self._pointer
            while pointer is not None and (message := lib.mjcl_mujoco_next_warning(pointer)):
                messages.append(text(message))
            return messages

    def close(self) -> None:
        with self.lock:
            self._pointer = None


def _renew_locks() -> None:
    """A thread that was rendering does not exist in a forked child, and would never unlock."""
    for handle in _handles:
        handle.lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)
