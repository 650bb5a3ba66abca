"""Shows an MjModel to C as named arrays, so that nothing depends on one release's structs."""

import keyword
import math
import operator
from collections.abc import Iterator
from functools import cache
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import describe, name_or_id
from mjcl._engine import fill_engine
from mjcl._library import CData, ffi, lib, text


def unwrap_model(model: object) -> mujoco.MjModel:
    """The MjModel itself; dm_control keeps it in `ptr`."""
    inner = getattr(model, "ptr", model)
    if not isinstance(inner, mujoco.MjModel):
        raise TypeError(f"model is {describe(model)}; it must be a mujoco.MjModel")
    return inner


def object_id(model: mujoco.MjModel, kind: str, value: object) -> int:
    """The id of a "mesh", "texture", ... that is given by name or id. C checks an id's range."""
    reference = name_or_id(kind, value)
    if isinstance(reference, int):
        return reference
    object_type = mujoco.mju_str2Type(kind)
    found: int = mujoco.mj_name2id(model, object_type, reference)
    if found < 0:
        count = getattr(model, {"texture": "ntex", "material": "nmat"}.get(kind, f"n{kind}"))
        names = [name for i in range(count) if (name := mujoco.mj_id2name(model, object_type, i))]
        raise ValueError(f"the model has no {kind} named {reference!r}; its names are {names}")
    return found


def name_list(names: CData) -> Iterator[CData]:
    """The strings of a list that ends with NULL."""
    while names[0]:
        yield names[0]
        names += 1


def c_array(name: CData, array: NDArray[Any]) -> dict[str, Any]:
    """An mjcl_array. Keep both arguments alive."""
    return {
        "name": name,
        "data": ffi.cast("void*", array.ctypes.data),
        "count": array.size,
        "element_bytes": array.itemsize,
        "is_real": array.dtype.kind == "f",
    }


def _offset_of(mark: float, ctype: str, address: int) -> int:
    """Where in a struct a member is that alone holds `mark`. The search ends there."""
    items = ffi.cast(f"{ctype}(*)[{1 << 20}]", address)[0]
    return operator.indexOf(items, mark) * int(ffi.sizeof(ctype))


@cache
def _scalar_offsets() -> tuple[int, int]:
    """Of mjData.time and mjModel.opt.enableflags, for which Python gives no address."""
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    data = mujoco.MjData(model)
    data.time = math.pi
    model.opt.enableflags = 0x6D6A636C
    return (
        _offset_of(data.time, "double", data._address),
        _offset_of(model.opt.enableflags, "int", model._address),
    )


def locate_field(model: mujoco.MjModel, path: str) -> tuple[Any, str]:
    """The object that holds a field such as "vis.global.fovy", and the field's Python name."""
    *parents, attribute = (f"{p}_" if keyword.iskeyword(p) else p for p in path.split("."))
    owner = model
    for parent in parents:
        owner = getattr(owner, parent, None)
    return owner, attribute


class ModelView:
    """An mjcl_model_view, with everything that it points to."""

    def __init__(self, model: mujoco.MjModel, engine: CData = None) -> None:
        """`engine` is that of another view. It saves time, for a view that is only read."""
        self.model = model
        self.arrays: dict[str, NDArray[Any]] = {}
        # Python gives no address for a scalar, so C reads a copy: (copy, owner, attribute).
        self.scalars: dict[str, tuple[memoryview, Any, str]] = {}

        entries = []
        for name in name_list(lib.mjcl_mujoco_array_names()):
            array = self._read(text(name))
            if array is not None:
                self.arrays[text(name)] = array
                entries.append(c_array(name, array))
        self._entries = ffi.new("mjcl_array[]", entries)
        self.pointer = ffi.new(
            "mjcl_model_view*", {"arrays": self._entries, "array_count": len(entries)}
        )
        if engine is None:
            engine = self.pointer.engine
            fill_engine(engine, model)
            engine.time_offset, engine.enableflags_offset = _scalar_offsets()
        else:
            self.pointer.engine = engine

    def refresh(self) -> None:
        """Takes up edits to scalars such as vis.map.znear. C sees the arrays' edits by itself."""
        for copy, owner, attribute in self.scalars.values():
            copy[0] = getattr(owner, attribute)

    def _read(self, path: str) -> NDArray[Any] | None:
        """A field's elements, or None if this release has no such field."""
        owner, attribute = locate_field(self.model, path)
        value = getattr(owner, attribute, None)
        if value is None or isinstance(value, np.ndarray):
            return value
        if isinstance(value, bytes):
            return np.frombuffer(value, np.uint8)
        copy = np.array([value], np.float64 if isinstance(value, float) else np.int64)
        if owner is not self.model:  # the model's own scalars are its sizes
            self.scalars[path] = (copy.data, owner, attribute)
        return copy
