"""Owns a renderer of the C library: its lifetime and its lock."""

import os
import threading
import weakref
from collections.abc import Callable

from mjcl._library import CData, ffi

_owners: "weakref.WeakSet[Owner]" = weakref.WeakSet()


class Owner:
    """Hold `lock` while using `owned`, which is None once it is closed.

    `needed` is what C reads or writes until then.
    """

    def __init__(self, pointer: CData, destroy: Callable[[CData], None], needed: object) -> None:
        # Reentrant, because a signal handler may close the renderer in the middle of a render.
        self.lock = threading.RLock()

        def finish(pointer: CData, _outlives_renderer: object = needed) -> None:
            destroy(pointer)

        # Destroyed with the last reference to it, so never under a call that is using it.
        self.owned = ffi.gc(pointer, finish)
        _owners.add(self)

    def close(self) -> None:
        with self.lock:
            self.owned = None


def pickling_error(class_name: str) -> TypeError:
    return TypeError(
        f"a {class_name} holds device memory, so it cannot be pickled or copied; "
        "pass the model instead, and make a renderer from it where it is needed"
    )


def _renew_locks() -> None:
    """A thread that was rendering does not exist in a forked child, and would never unlock."""
    for owner in _owners:
        owner.lock = threading.RLock()


os.register_at_fork(after_in_child=_renew_locks)
