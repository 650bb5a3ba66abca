"""The C side of a BatchRenderer."""

from collections.abc import Callable

from mjcl._library import CData, call, ffi, lib, text
from mjcl._model_view import ModelView
from mjcl._options import Options
from mjcl._owner import Owner
from mjcl._pending import Pending


class Handle(Owner):
    """Hold `lock` while using a pointer from here."""

    def __init__(
        self, pointer: CData, destroy: Callable[[CData], None], core: CData, needed: object
    ) -> None:
        self.running: list[Pending] = []  # at most one
        self._core = core
        super().__init__(pointer, destroy, (needed, self.running))

    def pointer(self) -> CData:
        """Returns it once a submitted render has ended."""
        if self.owned is None:
            raise ValueError("the renderer is closed; make a new one")
        self.settle()
        return self.owned

    def settle(self) -> None:
        if self.running:
            self.running[0]._finish(self._core)
            self.running.clear()

    def core(self) -> CData:
        """The mjcl_renderer."""
        self.pointer()
        return self._core

    def refresh(self, *, reimport: bool = False) -> CData:
        return self.pointer()

    def new_warnings(self) -> list[str]:
        return []

    def close(self) -> None:
        with self.lock:
            self.settle()
            super().close()


class ModelHandle(Handle):
    """An mjcl_mujoco, kept up to date with its model and options."""

    def __init__(self, view: ModelView, options: Options) -> None:
        self._view = view
        self._options = options
        self._snapshot = options.snapshot()

        desc, _memory = options.desc(self._snapshot)
        created = ffi.new("mjcl_mujoco**")
        call(lib.mjcl_mujoco_create_from_view, view.pointer, desc, created)
        super().__init__(
            created[0], lib.mjcl_mujoco_destroy, lib.mjcl_mujoco_core(created[0]), view
        )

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
            pointer = self.owned
            while pointer is not None and (message := lib.mjcl_mujoco_next_warning(pointer)):
                messages.append(text(message))
            return messages
