"""What frames remember of their render, for `backward`."""

from typing import Any

from mjcl._library import CData, call, ffi, lib

DIFFERENTIABLE = ("color", "depth", "coverage")


class Tape:
    """An mjcl_tape. It is of use only to the renderer that filled it, so a pickle leaves it out."""

    def __init__(self, owner: object) -> None:
        created = ffi.new("mjcl_tape**")
        call(lib.mjcl_tape_create, created)
        self.pointer: CData = ffi.gc(created[0], lib.mjcl_tape_destroy)
        self.owner = owner

    def __deepcopy__(self, _memo: object) -> "Tape":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return type(None), ()
