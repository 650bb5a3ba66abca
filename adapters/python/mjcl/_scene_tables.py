"""An mjcl.Scene as the core's tables, and the values that environments have of their own."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mjcl._arguments import name_or_id, one_or_more, real_array, selection
from mjcl._camera import Fields
from mjcl._library import CData, ffi, lib
from mjcl._scene import WORLD_BODIES, Scene

_STRUCTS = {"geoms": "mjcl_geom", "lights": "mjcl_light", "cameras": "mjcl_camera"}

# For each field: its table, the path to it in that table's struct, and its width.
FIELDS: dict[str, tuple[str, tuple[str, ...], tuple[int, ...]]] = {
    "geom_scale": ("geoms", ("size",), (3,)),
    "geom_rgba": ("geoms", ("material", "rgba"), (4,)),
    "cam_pos": ("cameras", ("mount", "pos"), (3,)),
    "cam_quat": ("cameras", ("quat",), (4,)),
    "cam_fovy": ("cameras", ("fovy_rad",), ()),
    "light_pos": ("lights", ("mount", "pos"), (3,)),
    "light_dir": ("lights", ("direction",), (3,)),
    **{f"light_{term}": ("lights", (term,), (3,)) for term in ("ambient", "diffuse", "specular")},
    **{
        f"mat_{term}": ("geoms", ("material", term), ())
        for term in ("emission", "specular", "shininess", "metallic", "roughness")
    },
}


class SceneTables:
    """`scene` is the mjcl_scene; `pos` and `quat` are where its bodies rest."""

    def __init__(self, scene: Scene, plain: Fields, options: Mapping[str, object]) -> None:
        cameras, foreground = options["cameras"], options["foreground"]
        objects = scene._objects
        # The environment lights a scene under "sh", and the default light would wash it out.
        lights = scene._lights if options["shader"] == "sh" else scene._lights_or_default()
        self._names = {
            "geom": [item.name for item in objects],
            "light": [name for name, _ in lights],
            "camera": [name for name, _, _ in scene._cameras],
        }
        if not scene._cameras:
            raise ValueError("the scene has no camera; call its add_camera first")
        chosen = [scene._cameras[i] for i in self._ids("camera", "cameras", cameras)]
        self._fovx = [fovx for _, _, fovx in chosen]
        size = {name: plain[name] for name in ("width_px", "height_px")}
        geoms = [dict(item.geom) for item in objects]
        if foreground is not None:
            counted = self._ids("geom", "foreground", foreground)
            for index, geom in enumerate(geoms):
                geom["flags"] &= ~lib.MJCL_GEOM_FOREGROUND
                geom["flags"] |= lib.MJCL_GEOM_FOREGROUND * (index in counted)
        rows = {
            "geoms": geoms,
            "lights": [light for _, light in lights],
            "cameras": [size | camera for _, camera, _ in chosen],
        }
        self.unscaled = {name: _table(name, items) for name, items in rows.items()}
        self._scale = np.array([item.scale for item in objects], np.float32).reshape(-1, 3)
        self.values: dict[str, NDArray[np.float32]] = {}
        self.assets = scene._assets()
        self.row_count: int | None = None
        self._own: dict[str, NDArray[np.uint32]] = {}
        self._shared = {name: self._fill(name, {}, 1) for name in _STRUCTS}

        world = [[0.0, 0.0, 0.0]] * WORLD_BODIES, [[1.0, 0.0, 0.0, 0.0]] * WORLD_BODIES
        self.pos = np.array(world[0] + [item.pos for item in objects], np.float32)
        self.quat = np.array(world[1] + [item.quat for item in objects], np.float32)
        flags = (
            lib.MJCL_LOOK_NO_SHADOWS * plain["disable_shadows"]
            | lib.MJCL_LOOK_NO_MIRROR * plain["disable_reflections"]
            | lib.MJCL_LOOK_PIXEL_LIGHTING * plain["pixel_lighting"]
        )
        look = {"flags": flags, "samples": plain["samples"], "background": scene._background}
        counts = {f"{name[:-1]}_count": len(items) for name, items in rows.items()}
        self.scene = ffi.new(
            "mjcl_scene*",
            _pointers(self._shared) | counts | {"body_count": len(self.pos), "look": look},
        )

    def object_id(self, kind: str, wanted: object, argument: str | None = None) -> int:
        """An object is its own geom, body and material."""
        argument = argument or kind
        names = self._names.get("geom" if kind in ("body", "material") else kind, [])
        key = name_or_id(argument, wanted)
        if key not in (range(len(names)) if isinstance(key, int) else names):
            known = ", ".join(repr(name) for name in names if name) or "none"
            raise ValueError(
                f"{argument} is {key!r}; the scene has {len(names)} of the kind {kind}, "
                f"and of names {known}"
            )
        return key if isinstance(key, int) else names.index(key)

    def own_pointers(self) -> Fields:
        """Those of an mjcl_batch."""
        return _pointers(self._own)

    def set(self, fields: Mapping[str, object], envs: object) -> None:
        """Changes nothing unless all of the fields are right."""
        values = dict(self.values)
        for name, value in fields.items():
            if name not in FIELDS:
                raise ValueError(
                    f"{name} is no field of an mjcl.Scene; those are {', '.join(FIELDS)}"
                )
            if value is None and envs is None:
                values.pop(name, None)
            else:
                values[name] = self._checked(name, value, envs)
        counts = {name: len(value) for name, value in values.items()}
        count = agreed_count(counts) if counts else None
        tables = {FIELDS[name][0] for name in values}
        self._own = {table: self._fill(table, values, count or 0) for table in tables}
        self.values, self.row_count = values, count

    def _checked(self, name: str, value: object, envs: object) -> NDArray[np.float32]:
        shared = self._shared_value(name)
        array = shared[None] if value is None else real_array(name, value, np.float32)
        if array.shape[1:] != shared.shape:
            needed = ", ".join(map(str, ("N", *shared.shape)))
            raise ValueError(f"{name} has shape {array.shape}; it must be ({needed})")
        if not np.isfinite(array).all():
            raise ValueError(f"{name} holds NaN or an infinity; it must be finite")
        if envs is None:
            return array.copy()
        if self.row_count is None:
            raise ValueError("envs is given, but no field is set yet; set one for all first")
        rows = selection(envs, self.row_count)
        if not ((rows >= 0) & (rows < self.row_count)).all() or (
            value is not None and len(array) != len(rows)
        ):
            raise ValueError(
                f"envs holds {rows.tolist()}; it must have an index below {self.row_count} for "
                f"each of the {len(array)} rows of {name}"
            )
        whole = np.array(
            np.broadcast_to(self.values.get(name, shared), (self.row_count, *shared.shape))
        )
        whole[rows] = array
        return whole

    def _shared_value(self, name: str) -> NDArray[np.float32]:
        if name == "geom_scale":
            return self._scale
        value = column(self.unscaled[FIELDS[name][0]], name)
        return np.degrees(value) if name == "cam_fovy" else value

    def _fill(
        self, table: str, values: Mapping[str, NDArray[np.float32]], count: int
    ) -> NDArray[np.uint32]:
        rows = np.tile(self.unscaled[table], (count, 1, 1))
        for name, value in values.items():
            if FIELDS[name][0] == table and name != "geom_scale":
                column(rows, name)[...] = np.radians(value) if name == "cam_fovy" else value
        if table == "geoms":
            _scale_geoms(rows, values.get("geom_scale", self._scale))
        if table == "cameras":
            for index, fovx in enumerate(self._fovx):
                if fovx is not None:
                    _set_focal_lengths(rows[:, index], fovx)
        return rows

    def _ids(self, kind: str, argument: str, wanted: object) -> list[int]:
        if wanted is None:
            return list(range(len(self._names[kind])))
        items = enumerate(one_or_more(argument, wanted))
        return [self.object_id(kind, item, f"{argument}[{index}]") for index, item in items]


def agreed_count(counts: Mapping[str, int]) -> int:
    """The number of environments that all of these have. There must be at least one."""
    if len(set(counts.values())) > 1:
        found = ", ".join(f"{count} in {name}" for name, count in counts.items())
        raise ValueError(f"the numbers of environments differ: {found}")
    return next(iter(counts.values()))


def column(rows: NDArray[Any], field: str) -> NDArray[np.float32]:
    """A view of one field in rows of a table."""
    table, path, shape = FIELDS[field]
    return _words(rows, table, *path, shape=shape).view(np.float32)


def _words(rows: NDArray[Any], table: str, *path: str, shape: tuple[int, ...] = ()) -> NDArray[Any]:
    first = ffi.offsetof(_STRUCTS[table], *path) // 4
    return rows[..., first : first + shape[0]] if shape else rows[..., first]


def _table(name: str, items: list[Fields]) -> NDArray[np.uint32]:
    """The structs hold only 4-byte scalars, so each is a row of words."""
    structs = ffi.buffer(ffi.new(f"{_STRUCTS[name]}[]", items))
    return np.frombuffer(structs, np.uint32).reshape(len(items), ffi.sizeof(_STRUCTS[name]) // 4)


def _pointers(tables: Mapping[str, NDArray[np.uint32]]) -> dict[str, CData]:
    return {name: ffi.from_buffer(f"{_STRUCTS[name]}[]", rows) for name, rows in tables.items()}


def _scale_geoms(rows: NDArray[np.uint32], scale: NDArray[np.float32]) -> None:
    shapes, sizes = _words(rows, "geoms", "shape"), column(rows, "geom_scale")
    if not (scale > 0).all():
        raise ValueError(f"geom_scale holds {scale.min()}; a scale must be positive")
    sizes *= scale
    is_oval = sizes[..., 0] != sizes[..., 1]
    if (ovals := np.argwhere(is_oval & (shapes == lib.MJCL_SHAPE_CAPSULE))).size:
        raise ValueError(
            f"object {ovals[0, 1]} is a capsule, whose scale must be the same along x and y"
        )
    is_uneven = is_oval | (sizes[..., 0] != sizes[..., 2])
    shapes[is_uneven & (shapes == lib.MJCL_SHAPE_SPHERE)] = lib.MJCL_SHAPE_ELLIPSOID


def _set_focal_lengths(cameras: NDArray[np.uint32], fovx_rad: float) -> None:
    focal = _words(cameras, "cameras", "focal_px", shape=(2,)).view(np.float32)
    width, height = (_words(cameras, "cameras", side) for side in ("width_px", "height_px"))
    focal[:, 0] = width / 2 / math.tan(fovx_rad / 2)
    focal[:, 1] = height / 2 / np.tan(column(cameras, "cam_fovy") / 2)
