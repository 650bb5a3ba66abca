"""Shows an MjvScene to C as named fields, so that nothing depends on one release's structs."""

import ctypes
import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import mujoco

from mjcl._library import CData, ffi

_STRUCTS = ("mjvScene", "mjvGeom", "mjvLight", "mjvGLCamera")
_SCALARS = {
    "char": ctypes.c_char,
    "mjtByte": ctypes.c_uint8,
    "mjtBool": ctypes.c_uint8,
    "int": ctypes.c_int,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "mjtNum": ctypes.c_double,
    "mjtSize": ctypes.c_int64,
}


class _Field(NamedTuple):
    """An mjcl_field."""

    name: str
    offset: int
    size_bytes: int
    element_bytes: int


def _unknown_layout(reason: str) -> RuntimeError:
    return RuntimeError(
        f"mjcl cannot read the mjvScene of MuJoCo {mujoco.mj_versionString()}: {reason}; "
        "install a newer mjcl or an older MuJoCo"
    )


def _c_type(described: Any) -> Any:
    """The ctypes type of a type in mujoco.introspect."""
    if hasattr(described, "inner_type"):
        inner = _c_type(described.inner_type)
        if not hasattr(described, "extents"):
            return ctypes.POINTER(inner)
        for extent in reversed(described.extents):
            inner *= extent
        return inner
    if described.name in _SCALARS:
        return _SCALARS[described.name]
    is_enum = hasattr(getattr(mujoco, described.name, None), "__members__")
    return ctypes.c_int if is_enum else _struct(described.name)


@functools.cache
def _struct(name: str) -> Any:
    """A struct as the C compiler lays it out."""
    # Imported here, as it is large and a batch has no use for it.
    from mujoco.introspect.structs import STRUCTS

    if name not in STRUCTS:
        raise _unknown_layout(f"it has a member of the unknown type {name}")
    members = [(field.name, _c_type(field.type)) for field in STRUCTS[name].fields]
    return type(name, (ctypes.Structure,), {"_fields_": members})


def _fields() -> Iterator[_Field]:
    for name in _STRUCTS:
        struct = _struct(name)
        for member, c_type in struct._fields_:
            has_elements = issubclass(c_type, ctypes.Array | ctypes._Pointer)
            element = c_type._type_ if has_elements else c_type
            place = getattr(struct, member)
            yield _Field(f"{name}.{member}", place.offset, place.size, ctypes.sizeof(element))
    flags_offset = _struct("mjvScene").flags.offset
    for name, flag in mujoco.mjtRndFlag.__members__.items():
        if name.startswith("mjRND_"):
            yield _Field(f"mjvScene.flags[{name}]", flags_offset + int(flag), 1, 1)


def scene_address(scene: mujoco.MjvScene) -> int:
    """Of the mjvScene itself. Python gives none, but `flags` is a view into it."""
    return int(scene.flags.ctypes.data - _struct("mjvScene").flags.offset)


def _check_against_bindings(model: mujoco.MjModel) -> None:
    """Compares addresses in a small scene, since `geoms` makes an object for each of maxgeom."""
    scene = mujoco.MjvScene(model, maxgeom=2)
    raw = _struct("mjvScene").from_address(scene_address(scene))
    for name, member in (("lights", "specular"), ("camera", "up"), ("geoms", "rgba")):
        computed = ctypes.addressof(getattr(getattr(raw, name)[1], member))
        if computed != getattr(getattr(scene, name)[1], member).ctypes.data:
            raise _unknown_layout(f"its {name} are not where mujoco.introspect has them")


class SceneLayout:
    """An mjcl_scene_layout, with everything that it points to."""

    def __init__(self, model: mujoco.MjModel) -> None:
        _check_against_bindings(model)
        self._entries = [(ffi.new("char[]", name.encode()), *rest) for name, *rest in _fields()]
        self._array = ffi.new("mjcl_field[]", self._entries)
        self.pointer: CData = ffi.new("mjcl_scene_layout*", (self._array, len(self._entries)))
